"""Trying a model on rows that no picture needs, to learn how it behaves."""

from collections.abc import Callable
from math import ceil

import numpy as np

from fitplot._core.labels import encode, is_missing
from fitplot._core.model.probabilities import are_in_unit_range
from fitplot._core.sampling import sample_range, sample_rows
from fitplot._core.table import Table
from fitplot._core.types import Array, Ask, Bools, Ints

AskRows = Callable[[Ints], object]  # a model's answers at rows of X, by their positions

_ROWS_TRIED = 200  # enough to move a mean, and cheap for any model
_END_SHARE = 0.1  # of the rows, which stay as they are while the rest are replaced
_UNSEEN = 1e-3  # of the answers' range: less than the width of a line
_ROUNDINGS = 100  # of the answers' dtype, which their sums may gather
_REPEATS = 8  # in all of which a random answer is the same 1 time in 30,000
_FAR = 50  # times a row's distance from the mean, where a weak margin leaves [0, 1]


def check_row_by_row(name: str, ask: AskRows, rows: Ints) -> None:
    """Refuse a model whose answer for a row depends on the other rows of the call.

    The rows with the lowest answers stay in their places, and copies of them replace
    all others; then likewise those with the highest. That moves any mean or scale of
    the call, but not noise that is drawn by position from a fixed seed.
    """
    rows = sample_rows(rows, _ROWS_TRIED)
    usual = attempt(ask, rows)
    if usual is None:
        return

    # Sort by the last column of the answers, through codes since they may be text.
    n_rows = len(rows)
    last_column = usual.reshape(n_rows, -1)[:, -1]
    _, ranks = encode(last_column)
    order = np.argsort(ranks, kind="stable")
    n_kept = ceil(_END_SHARE * n_rows)
    for kept in order[:n_kept], order[-n_kept:]:
        staying = rows[kept]
        crowd = np.resize(staying, n_rows)
        crowd[kept] = staying
        moved = attempt(ask, crowd)
        if moved is None or not _differ(usual, moved)[kept].any():
            continue
        if _is_repeatable(ask, rows, usual) and _is_repeatable(ask, crowd, moved):
            raise ValueError(
                "estimator must answer for each row by itself. Got "
                f"{name}, whose answer for a row changes with the other rows of the "
                "call, as with x - x.mean() in a formula or a scaler that is fitted "
                "inside a function. Compute such values once, from the training rows: "
                "use center(x) or a ready column in a formula, and transform in place "
                "of fit_transform. A score curve also takes ready scores, as y_score."
            )


def complete_rows(table: Table) -> Ints:
    """Sample rows with the fewest missing values, which any model should take."""
    rows = sample_range(table.n_rows, table.afford(_ROWS_TRIED))
    if table.is_sparse:
        return rows
    some = table.take(rows)
    gaps = [is_missing(some.column(j)) for j in range(some.n_columns)]
    n_missing = np.sum(gaps, axis=0)
    return rows[n_missing == n_missing.min()]


def stays_in_unit_range(predict: Ask, table: Table) -> bool:
    """Whether answers lie in [0, 1] far outside the data, as no margin does."""
    columns = [j for j in range(table.n_columns) if table.kind(j) == "number"]
    if not columns or table.is_wide_and_sparse:
        return True
    rows = complete_rows(table)
    values = table.take(rows).numbers(columns)
    far = values + _FAR * (values - values.mean(axis=0))
    answers = attempt(lambda own: predict(table.take_with(own, columns, far, {})), rows)
    return answers is None or are_in_unit_range(answers)


def attempt(ask: AskRows, rows: Ints) -> Array | None:
    """Return an answer for each row, or None if the model fails to give them.

    It need not be defined at rows that are not drawn, so a failure shows nothing here.
    If it fails at those that the picture needs, it raises there.
    """
    try:
        with np.errstate(all="ignore"):
            answers = np.asarray(ask(rows))
    except Exception:  # of any kind, since the code is the user's
        return None
    return answers if answers.shape[:1] == rows.shape else None


def _is_repeatable(ask: AskRows, rows: Ints, answers: Array) -> bool:
    """Whether the same call always gives these answers, as no random model's does."""
    for _ in range(_REPEATS):
        again = attempt(ask, rows)
        if again is None or _differ(answers, again).any():
            return False
    return True


def _differ(usual: Array, other: Array) -> Bools:
    """Flag the answers that differ: labels at all, and floats visibly."""
    if usual.dtype.kind != "f" or other.dtype.kind != "f":
        return usual.astype(str) != other.astype(str)
    finite = usual[np.isfinite(usual)]
    unseen = _UNSEEN * np.ptp(finite) if len(finite) else 0
    rounding = _ROUNDINGS * np.finfo(usual.dtype).eps
    return ~np.isclose(other, usual, rtol=rounding, atol=unseen, equal_nan=True)
