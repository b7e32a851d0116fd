"""Decision boundaries, ROC curves and regression fits of any fitted estimator."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fitplot.boundary.compute import compute_boundary as compute_boundary
    from fitplot.boundary.display import BoundaryDisplay as BoundaryDisplay
    from fitplot.boundary.display import plot_boundary as plot_boundary
    from fitplot.boundary.result import Boundary as Boundary
    from fitplot.curves.display_roc import RocDisplay as RocDisplay
    from fitplot.curves.display_roc import plot_roc as plot_roc
    from fitplot.curves.roc import Roc as Roc
    from fitplot.curves.roc import compare_roc as compare_roc
    from fitplot.curves.roc import compute_roc as compute_roc
    from fitplot.regression.compute import compute_regression as compute_regression
    from fitplot.regression.display import RegressionDisplay as RegressionDisplay
    from fitplot.regression.display import plot_regression as plot_regression
    from fitplot.regression.result import Regression as Regression

__version__ = "0.2.0"

# Each name loads on first use, so that numbers alone never import matplotlib.
_HOMES = {
    "plot_boundary": "boundary.display",
    "BoundaryDisplay": "boundary.display",
    "compute_boundary": "boundary.compute",
    "Boundary": "boundary.result",
    "plot_roc": "curves.display_roc",
    "RocDisplay": "curves.display_roc",
    "compute_roc": "curves.roc",
    "compare_roc": "curves.roc",
    "Roc": "curves.roc",
    "plot_regression": "regression.display",
    "RegressionDisplay": "regression.display",
    "compute_regression": "regression.compute",
    "Regression": "regression.result",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fitplot' has no attribute {name!r}")
    return getattr(import_module(f"fitplot.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
