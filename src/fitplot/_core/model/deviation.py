"""A model's own standard deviation, with the noise counted once or not at all."""

import inspect
from copy import copy

import numpy as np

from fitplot._core.model.anatomy import is_a
from fitplot._core.model.model import Model
from fitplot._core.model.refit import NoBandError
from fitplot._core.sampling import strided
from fitplot._core.types import Floats, Part, Rows

_ROWS_IN_BLOCK = 100  # a kernel gives every pair of rows, and only its diagonal is used
_ROWS_FOR_SCALE = 200  # any rows whose predictions differ would do


def is_process(model: Model) -> bool:
    """Whether it is a Gaussian process, whose noise can be told from its posterior."""
    return is_a(model.final, "GaussianProcessRegressor")


def has_noise_by_row(model: Model) -> bool:
    """Whether it is a Gaussian process that was told each training row's noise."""
    return is_process(model) and np.size(model.final.alpha) > 1


def has_deviation(model: Model) -> bool:
    """Whether `predict` has a `return_std` that can be used."""
    final = model.final
    if is_process(model) and not hasattr(final, "kernel_"):
        raise NoBandError(
            f"band needs a fitted model. Got a {model.name} that is not fitted, and "
            "predicts from its prior. Fit it, or draw the prior's edges as functions."
        )
    # The dummy's is a placeholder of zeros, and the other two leave out the intercept.
    is_wrong = is_a(final, "DummyRegressor", "ARDRegression", "BayesianRidge")
    if is_wrong or not hasattr(final, "predict"):
        return False
    return "return_std" in inspect.signature(final.predict).parameters


def deviation(model: Model, with_noise: bool, rows: Rows) -> Floats:
    """Return the standard deviation of the fit at each row, or of a new y there."""
    final = model.final
    columns = model.transform(rows)
    _, deviations = final.predict(columns, return_std=True)
    own = np.ravel(deviations)
    if not is_process(model):
        return own

    # A process's own deviation includes its kernel's white noise, but not its `alpha`.
    noise = np.mean(final.alpha) if with_noise else -_white_noise(final, columns)
    scale = _target_scale(final) if final.normalize_y else 1.0
    variance = own**2 + scale**2 * noise
    return np.sqrt(variance.clip(0))


def _white_noise(process: Part, columns: Rows) -> Floats:
    """Return the variance at each row that the kernel gives to white noise.

    It is in the kernel's diagonal, but not between two equal sets of rows.
    """
    rows = np.asarray(columns, dtype=float)
    blocks = np.split(rows, range(_ROWS_IN_BLOCK, len(rows), _ROWS_IN_BLOCK))
    signal = [process.kernel_(block, block).diagonal() for block in blocks]
    return process.kernel_.diag(rows) - np.concatenate(signal)


def _target_scale(process: Part) -> float:
    """Return what `normalize_y` divided by, which has no public attribute.

    It is the ratio of the predictions' range to that of the process's scaled ones.
    """
    nameless = copy(process)
    vars(nameless).pop("feature_names_in_", None)  # X_train_ has no names
    rows = strided(process.X_train_, _ROWS_FOR_SCALE)
    scaled = process.kernel_(rows, process.X_train_) @ process.alpha_
    spread = np.ptp(scaled)
    return np.ptp(nameless.predict(rows)) / spread if spread else 1.0
