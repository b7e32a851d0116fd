"""Sorting the columns of X: constants, categories, and blocks of one-hot columns."""

from collections.abc import Iterable, Sequence

import numpy as np

from fitplot._core.labels import as_floats
from fitplot._core.model import Model
from fitplot._core.table import Table
from fitplot._core.types import Bools

_OPEN_BLOCKS = 20  # the latest, which a column may still join


def constant_columns(table: Table, columns: Iterable[int]) -> set[int]:
    """Pick the numeric columns that have one value on every row."""
    if table.n_rows < 2 or table.is_wide_and_sparse:
        return set()
    found = {j for j in columns if j not in table.flags and table.kind(j) != "other"}
    for part in (table.few_rows(), table):
        found = {j for j in found if ((v := as_floats(part.column(j))) == v[0]).all()}
    return found


def categories(model: Model, table: Table, columns: Sequence[int]) -> set[int]:
    """Pick the columns of text, categoricals, booleans or 0/1, or that are encoded."""
    others = {j for j in columns if table.kind(j) != "number" and not table.is_date(j)}
    numbers = {*model.encoded_columns(table, at_once=True), *table.flags}
    return others | numbers.intersection(columns)


def one_hot_blocks(table: Table) -> list[list[int]]:
    """Group the 0/1 columns of which no row has two, by first fit from the latest."""
    blocks: list[tuple[list[int], Bools]] = []
    for j, rows in table.flags.items():
        fitting = (b for b in reversed(blocks[-_OPEN_BLOCKS:]) if not b[1][rows].any())
        if (found := next(fitting, None)) is None:
            blocks.append(found := ([], np.zeros(table.n_rows, dtype=bool)))
        found[0].append(j)
        found[1][rows] = True
    return [block for block, _ in blocks if len(block) > 1]
