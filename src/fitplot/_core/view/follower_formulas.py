"""The formulas by which people make one column from others.

Each takes an array (n,) for each source column, and returns (n,) values, or the
(n, k) parts of a weighted sum.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import TypeAlias

import numpy as np

from fitplot._core.scale import Scale
from fitplot._core.table import Table
from fitplot._core.types import Floats

Function: TypeAlias = Callable[..., Floats]

_MOST_DEGREE = 20
_EPOCH = np.datetime64("1970")
# Each part of a date counts one of numpy's units within another, from a first number.
_CALENDAR = {
    "year": ("Y", "", 1970),
    "month": ("M", "Y", 1),
    "weekday": ("D", "W", 0),
    "hour": ("h", "D", 0),
    "day of the month": ("D", "M", 1),
    "day of the year": ("D", "Y", 1),
}


def monomial(powers: Sequence[float], *columns: Floats) -> Floats:
    """Multiply the columns, each raised to its power."""
    return reduce(np.multiply, map(pow, columns, powers))


def bilinear(u: Floats, v: Floats) -> Floats:
    """List the parts of a sum, or of a product of centred or standardised columns."""
    return np.column_stack(np.broadcast_arrays(u, v, u * v))


def is_positive(x: Floats) -> Floats:
    """Flag an amount that is not zero, as "smoker" does beside cigarettes a day."""
    return np.heaviside(x, 0)


def unless_taken(own: Floats | int, *others: Floats) -> Floats:
    """Keep a one-hot column's `own` value, unless another of its block has a 1."""
    return own * (1 - np.max(np.broadcast_arrays(*others), axis=0))


def calendar(row: Table, column: int, scale: Scale) -> list[Function]:
    """List the year, month and so on of a column, if it holds dates."""
    parts = _CALENDAR.values() if scale.is_date else ()
    return [partial(_date_part, row, column, scale, *part) for part in parts]


def _date_part(
    row: Table, column: int, scale: Scale, unit: str, within: str, first: int, x: Floats
) -> Floats:
    """Count years, or the months within a year and so on, by the local clock."""
    dates = row.local_times(column, scale.decode(x))
    if within == "W":  # numpy's weeks begin on Thursday
        dates = dates + np.timedelta64(3, "D")
    start = dates.astype(f"datetime64[{within}]") if within else _EPOCH
    passed = dates.astype(f"datetime64[{unit}]") - start
    return np.where(np.isnan(x), np.nan, passed.astype(float) + first)


OF_ONE: list[Function] = [
    *(partial(monomial, [degree]) for degree in range(1, _MOST_DEGREE + 1)),
    *(np.log, np.log1p, np.sqrt, np.exp, np.reciprocal, np.abs, is_positive),
]
PRODUCT = partial(monomial, (1, 1))
# With a square too: weight is the body-mass index times height squared.
PRODUCTS: list[Function] = [
    PRODUCT,
    partial(monomial, (1, 2)),
    partial(monomial, (2, 1)),
]
# The same, solved for either factor.
RATIOS: list[Function] = [
    partial(monomial, powers)
    for powers in [(1, -1), (-1, 1), (1, -2), (-2, 1), (0.5, -0.5), (-0.5, 0.5)]
]
