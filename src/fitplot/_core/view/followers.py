"""Finding columns that the user made by hand from others, such as x**2 and x*y."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from fitplot._core.powers import exponents, monomials
from fitplot._core.sampling import sample_rows
from fitplot._core.table import Table
from fitplot._core.types import Bools, Floats, Ints

MOST_DEGREE = 20
_MOST_COLUMNS = (MOST_DEGREE + 1) * (MOST_DEGREE + 2) // 2
_TOLERANCE = 1e-5  # float32, or a trip through a CSV file, keeps about six digits


def constant_columns(table: Table, columns: Sequence[int]) -> list[int]:
    """List the numeric columns that have one value on every row."""
    if table.n_rows < 2 or _is_wide_and_sparse(table):
        return []
    columns = list(columns)
    for part in (_few_rows(table), table):
        if columns:
            numbers = part.numbers(columns)
            columns = np.array(columns)[(numbers == numbers[0]).all(axis=0)].tolist()
    return columns


def flag_columns(table: Table, columns: Sequence[int]) -> list[int]:
    """List the numeric columns that hold both 0 and 1, and no other number."""
    if _is_wide_and_sparse(table):
        return []
    columns = list(columns)
    for part in (_few_rows(table), table):
        if columns:
            numbers = part.numbers(columns)
            zeros, ones = numbers == 0, numbers == 1
            is_flag = (zeros | ones | np.isnan(numbers)).all(axis=0)
            if part is table:
                is_flag &= zeros.any(axis=0) & ones.any(axis=0)
            columns = np.array(columns)[is_flag].tolist()
    return columns


def find_followers(
    table: Table, plotted: Sequence[int], others: Sequence[int]
) -> dict[int, Ints]:
    """Find which of `others` are products of powers of `plotted`, and the powers."""
    if not len(others) or _is_wide_and_sparse(table):
        return {}
    powers = exponents(len(plotted), MOST_DEGREE)[1:]
    few = _few_rows(table)
    products = monomials(few.numbers(plotted), powers)
    columns = few.numbers(others)
    # One telling row rules out nearly every pairing, however wide the table is.
    row = np.nan_to_num(np.abs(products[:, : len(plotted)])).min(axis=1).argmax()
    hopeful = _are_close(columns[row, :, None], products[row])
    bases = table.numbers(plotted) if hopeful.any() else np.empty(0)
    followers: dict[int, Ints] = {}
    for k in np.flatnonzero(hopeful.any(axis=1)).tolist():
        fitting = _are_close(columns[:, [k]], products[:, hopeful[k]]).all(axis=0)
        for power in powers[hopeful[k]][fitting]:
            if _follows(table.numbers([others[k]]), monomials(bases, power[None])):
                followers[others[k]] = power
                break
    return followers


def find_bases(table: Table, columns: Sequence[int]) -> list[int] | None:
    """Find one or two columns of which all the rest are products of powers."""
    if not 1 < len(columns) <= _MOST_COLUMNS:
        return None
    with np.errstate(divide="ignore"):
        logs = np.log(np.abs(_few_rows(table).numbers(columns)))
    logs = logs[np.isfinite(logs).all(axis=1)]
    for size in (1, 2)[: len(columns) - 1]:
        # Products of powers are sums of logarithms, which have a low rank.
        spread = np.linalg.svd(logs, compute_uv=False)
        if len(spread) <= size or spread[size] > 1e-4 * spread[0]:
            continue
        for chosen in combinations(range(len(columns)), size):
            if np.linalg.lstsq(logs[:, chosen], logs)[0].min() < -0.01:
                continue
            bases = [columns[k] for k in chosen]
            others = [j for j in columns if j not in bases]
            if len(find_followers(table, bases, others)) == len(others):
                return bases
    return None


def _is_wide_and_sparse(table: Table) -> bool:
    """Columns of words are not made by hand, and their zeros match by chance."""
    return table.is_sparse and table.n_columns > _MOST_COLUMNS


def _few_rows(table: Table) -> Table:
    return table.take(sample_rows(np.arange(table.n_rows), 64))


def _follows(values: Floats, products: Floats) -> bool:
    """Far from zero any two columns are close, so they must also vary together."""
    if not _are_close(values, products).all():
        return False
    known = np.isfinite(products)
    gaps = np.abs(values[known] - products[known])
    return not known.any() or bool(gaps.max() <= 0.01 * np.ptp(values[known]))


def _are_close(values: Floats, products: Floats) -> Bools:
    """Compare, passing over rows whose product is unknown."""
    with np.errstate(invalid="ignore"):
        close = np.abs(values - products) <= _TOLERANCE * np.abs(values)
    return close | np.isnan(products)
