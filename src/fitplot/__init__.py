"""Decision boundaries, score curves and regression fits of any fitted estimator."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fitplot.boundary.compute import compute_boundary as compute_boundary
    from fitplot.boundary.display.display import BoundaryDisplay as BoundaryDisplay
    from fitplot.boundary.display.display import plot_boundary as plot_boundary
    from fitplot.boundary.result import Boundary as Boundary
    from fitplot.curves.calibration import Calibration as Calibration
    from fitplot.curves.calibration import compute_calibration as compute_calibration
    from fitplot.curves.display.calibration import (
        CalibrationDisplay as CalibrationDisplay,
    )
    from fitplot.curves.display.calibration import plot_calibration as plot_calibration
    from fitplot.curves.display.net_benefit import (
        NetBenefitDisplay as NetBenefitDisplay,
    )
    from fitplot.curves.display.net_benefit import plot_net_benefit as plot_net_benefit
    from fitplot.curves.display.precision_recall import (
        PrecisionRecallDisplay as PrecisionRecallDisplay,
    )
    from fitplot.curves.display.precision_recall import (
        plot_precision_recall as plot_precision_recall,
    )
    from fitplot.curves.display.roc import RocDisplay as RocDisplay
    from fitplot.curves.display.roc import plot_roc as plot_roc
    from fitplot.curves.net_benefit import NetBenefit as NetBenefit
    from fitplot.curves.net_benefit import compute_net_benefit as compute_net_benefit
    from fitplot.curves.precision_recall import PrecisionRecall as PrecisionRecall
    from fitplot.curves.precision_recall import (
        compute_precision_recall as compute_precision_recall,
    )
    from fitplot.curves.roc import Roc as Roc
    from fitplot.curves.roc import compare_roc as compare_roc
    from fitplot.curves.roc import compute_roc as compute_roc
    from fitplot.regression.compute import compute_regression as compute_regression
    from fitplot.regression.display.display import (
        RegressionDisplay as RegressionDisplay,
    )
    from fitplot.regression.display.display import plot_regression as plot_regression
    from fitplot.regression.result import Regression as Regression

__version__ = "0.4.1"

# Each name loads on first use, so that numbers alone never import matplotlib. Type
# checkers read the imports above instead.
_NAMES = {
    "boundary.compute": ["compute_boundary"],
    "boundary.display.display": ["BoundaryDisplay", "plot_boundary"],
    "boundary.result": ["Boundary"],
    "curves.calibration": ["Calibration", "compute_calibration"],
    "curves.net_benefit": ["NetBenefit", "compute_net_benefit"],
    "curves.precision_recall": ["PrecisionRecall", "compute_precision_recall"],
    "curves.roc": ["Roc", "compare_roc", "compute_roc"],
    "curves.display.calibration": ["CalibrationDisplay", "plot_calibration"],
    "curves.display.net_benefit": ["NetBenefitDisplay", "plot_net_benefit"],
    "curves.display.precision_recall": [
        "PrecisionRecallDisplay",
        "plot_precision_recall",
    ],
    "curves.display.roc": ["RocDisplay", "plot_roc"],
    "regression.compute": ["compute_regression"],
    "regression.display.display": ["RegressionDisplay", "plot_regression"],
    "regression.result": ["Regression"],
}
_HOMES = {name: f"fitplot.{home}" for home, names in _NAMES.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fitplot' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
