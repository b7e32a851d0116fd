"""Choosing which rows and points to ask about, and asking in bounded memory."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from fitplot._core.progress import counted
from fitplot._core.types import Array, Ints, Points

Sliceable = TypeVar("Sliceable", Array, Sequence[Any])

_CELLS_IN_BATCH = 4_000_000  # 32 MB of floats
_ROWS_IN_BATCH = 20_000  # kernel models hold a value for each of them and training row


def sample_rows(rows: Ints, most: int, seed: int = 0) -> Ints:
    """Return the rows, or the same random `most` of them every time."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))


def sample_range(n: int, most: int) -> Ints:
    """Return the positions from 0 up to `n`, or the same random `most` of them."""
    return sample_rows(np.arange(n), most)


def strided(items: Sliceable, most: int) -> Sliceable:
    """Keep every item, or every second, or third, so that at most `most` are left."""
    return items[:: len(items) // most + 1]


def sample_by_class(rows: Ints, codes: Ints, most: int, seed: int = 0) -> Ints:
    """Return a stratified sample, given each row's code: as many of each class.

    A class with fewer rows gives them all, and leaves its share to the others.
    """
    by_class = [rows.compress(codes == code) for code in np.unique(codes)]
    chosen = rows[:0]
    for n_done, own in enumerate(sorted(by_class, key=len)):
        share = (most - len(chosen)) // (len(by_class) - n_done)
        chosen = np.append(chosen, sample_rows(own, max(share, 1), seed))
    return np.sort(chosen)


def spread(n: int) -> Points:
    """Return a Fibonacci lattice: even over the unit square, no coordinate twice."""
    steps = np.arange(n) + 0.5
    golden = steps * (5**0.5 - 1) / 2
    return np.column_stack([steps / n, golden % 1])


def in_batches(
    function: Callable[[Array], object], items: Array, width: int, rows_each: int = 1
) -> Array:
    """Call a model on the `items`, a batch at a time, and join its answers.

    Each item becomes `rows_each` rows of `width` values, which sets a batch's size.
    With no items the model is not called, and the answers are empty.
    """
    n_rows = min(_ROWS_IN_BATCH, _CELLS_IN_BATCH // width)
    size = max(1, n_rows // rows_each)
    starts = range(0, len(items), size)
    outputs = []
    for start in counted(starts, "Predicting", len(starts)):
        batch = items[start : start + size]
        output = np.asarray(function(batch))
        if output.shape[:1] != (len(batch),):
            raise ValueError(
                "estimator must return one answer for each row. Got shape "
                f"{output.shape} for {len(batch)} rows. Several outputs "
                "(multi-label or multi-output models) are drawn one at a time."
            )
        outputs.append(output)
    return np.concatenate(outputs) if outputs else np.empty(0)
