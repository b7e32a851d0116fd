"""Check an installed fitplot: the README's example runs, and the style is found."""

import re
import sys
from pathlib import Path

import matplotlib.pyplot as plt

import fitplot

assert Path(fitplot.__file__).is_relative_to(sys.prefix), fitplot.__file__
assert Path(fitplot.__file__).with_name("py.typed").exists()
plt.style.use("fitplot.paper")
readme = (Path(__file__).parent.parent / "README.md").read_text(encoding="utf-8")
exec(re.findall(r"```python\n(.*?)```", readme, flags=re.DOTALL)[0])
assert plt.figure(1).axes[0].patches, "the example drew no regions"
assert plt.rcParams["pdf.fonttype"] == 42
print("Installed and working in", Path(sys.prefix).name)
