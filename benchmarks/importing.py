"""What `import fitplot` costs once its dependencies are loaded."""

import compileall
import subprocess
import sys
from statistics import median

import fitplot

from timing import print_table

SCRIPT = """
import time
start = time.perf_counter()
import contourpy, joblib, matplotlib.figure, narwhals, numpy, scipy, shapely, sklearn
loaded = time.perf_counter()
import fitplot
imported = time.perf_counter()
from fitplot import *
print(loaded - start, imported - loaded, time.perf_counter() - imported)
"""


def main():
    compileall.compile_dir(fitplot.__path__[0], quiet=1)  # as installing does
    runs = [subprocess.check_output([sys.executable, "-c", SCRIPT]) for _ in range(5)]
    times = zip(*(map(float, run.split()) for run in runs), strict=True)
    print_table(
        ["Dependencies (s)", "`import fitplot` (s)", "Then every public name (s)"],
        [[f"{median(t):.3f}" for t in times]],
    )


if __name__ == "__main__":
    main()
