"""Converting between probabilities, logits and columns of scores. No model is asked."""

from typing import Literal

import numpy as np
from scipy.special import expit, log_expit, logsumexp, softmax

from fitplot._core.sampling import strided
from fitplot._core.types import Array, Floats

ResponseMethod = Literal["auto", "predict_proba", "decision_function"]

_ROUNDING = 1e-6  # some steps of a float32 near 1
_SUM_ROUNDING = 1e-3  # of probabilities that were stored with a few digits
_ROWS_FOR_SUM = 10_000  # enough to see whether the sum of two columns is fixed


def are_in_unit_range(values: Array) -> bool:
    """Whether none lies below 0 or above 1, but for rounding."""
    return not ((values < -_ROUNDING) | (values > 1 + _ROUNDING)).any()


def are_probabilities(values: Array) -> bool:
    """Whether all lie from 0 to 1, and any columns add up to 1, but for rounding."""
    if not are_in_unit_range(values):
        return False
    if values.ndim == 1:
        return True
    is_off = abs(values.sum(axis=1) - 1) > _SUM_ROUNDING
    return not is_off.any()


def without_overshoot(risks: Array) -> Array:
    """Clip risks such as 1 + 2e-16, unless some lie further out than rounding goes."""
    return risks.clip(0, 1) if are_in_unit_range(risks) else risks


def squeezed(answers: Array) -> Array:
    """Read a single column as a vector."""
    return answers[:, 0] if answers.shape[1:] == (1,) else answers


def as_columns(values: Array, is_probability: bool) -> Array:
    """Give each class a column. By convention, a single score is for the second."""
    values = squeezed(values)
    if values.ndim == 2:
        return values
    total = 1.0 if is_probability else 0.0
    return np.column_stack([total - values, values])


def leads(values: Array) -> Array:
    """Turn scores (n, k) into each later class's lead over the first, (n, k - 1).

    A single score, of shape (n,), is such a lead already.
    """
    values = values.reshape(len(values), -1)
    with np.errstate(invalid="ignore"):
        return values if values.shape[1] == 1 else values[:, 1:] - values[:, :1]


def log_odds(logits: Array) -> Floats:
    """Turn a softmax's logits (n, k) into each class's against all the rest, (n, k).

    A single logit is that already, and comes back as a vector.
    """
    logits = squeezed(logits).astype(float)
    if logits.ndim == 1:
        return logits
    _, n_classes = logits.shape
    if n_classes == 2:  # the same, many times faster
        return logits - logits[:, ::-1]
    others = (np.delete(logits, k, axis=1) for k in range(n_classes))
    return logits - np.column_stack([logsumexp(rest, axis=1) for rest in others])


def from_logits(logits: Array) -> Floats:
    """Return probabilities: the sigmoid of one logit, or the softmax of several."""
    return expit(log_odds(logits))


def are_two_logits(values: Array) -> bool:
    """Whether these are two columns of no fixed sum, whose difference counts."""
    if values.shape[1:] != (2,):
        return False
    sums = strided(values, _ROWS_FOR_SUM).sum(axis=1)
    return np.ptp(sums) > _SUM_ROUNDING


def log_odds_behind(probabilities: Array, scores: Array) -> Array | None:
    """Turn a model's `scores` into some that rank rows as its probabilities do.

    Both have the shape (rows, classes). Return None if the two are not related so.
    """
    if probabilities.shape[1] == 2:
        in_order = probabilities[scores[:, 1].argsort(), 1]
        is_rising = (np.diff(in_order) > -_ROUNDING).all()
        return scores if is_rising else None
    # Several classes' probabilities are a softmax, or sigmoids scaled to add up to 1.
    for logs in scores, log_expit(scores):
        if np.allclose(softmax(logs, axis=1), probabilities, atol=10 * _ROUNDING):
            return log_odds(logs)
    return None
