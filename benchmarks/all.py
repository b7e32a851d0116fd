"""Print the tables of docs/benchmarks.md: all, or those of the named scripts."""

import importlib
import sys

SCRIPTS = (
    *("boundary", "curves", "regression"),
    *("roc_coverage", "curves_coverage", "regression_coverage"),
)

if __name__ == "__main__":
    for name in sys.argv[1:] or SCRIPTS:
        print(f"\n## {name}")
        importlib.import_module(name).main()
