"""Choosing the values of the columns that do not vary over a picture."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from fitplot._core.arrays import plain
from fitplot._core.data import read_table
from fitplot._core.labels import codes_among, is_missing, is_missing_value
from fitplot._core.model.model import Model
from fitplot._core.prose import listing
from fitplot._core.scale import Scale
from fitplot._core.table import Table, as_dates
from fitplot._core.types import At, Bools, Column, Native
from fitplot._core.view.view import Reason, Values

_FLAG_TYPES = {"boolean": bool, "number": int}


class Held(NamedTuple):
    """The fields of a `View` that say what is held."""

    template: Table
    held: dict[Column, object]
    asked: Values
    reasons: dict[Column, Reason]


def categories(model: Model, table: Table, columns: Collection[int]) -> set[int]:
    """Pick the columns of text, categoricals, booleans or 0/1, or that are encoded."""
    found = {*model.encoded_columns(table), *table.flags}
    if not table.is_sparse:  # which has only numbers, and may have very many columns
        others = {j for j in columns if table.kind(j) != "number"}
        found |= others - dates(table, others)
    return found.intersection(columns)


def dates(table: Table, columns: Collection[int]) -> set[int]:
    """Pick the columns that hold dates or times."""
    return set(filter(table.is_date, () if table.is_sparse else columns))


def scale_of_levels(table: Table, column: int) -> Scale:
    """Return a category's scale. It has no levels if the cells are lists or missing."""
    with suppress(TypeError):  # its cells cannot be hashed
        return Scale(levels=tuple(table.levels(column)))
    return Scale()


def is_by_name(at: At) -> bool:
    """Whether `at` picks some columns, rather than giving a whole row."""
    return isinstance(at, Mapping)


def is_whole_row(at: At) -> bool:
    """Whether `at` gives a value for every column."""
    return not isinstance(at, Mapping | str | None)


def is_average(at: At) -> bool:
    """Whether `at` asks for partial dependence."""
    return isinstance(at, str) and at == "average"


def read_at(table: Table, at: Native) -> Values:
    """Read `at`, a dict or a whole row, as values by position."""
    if is_average(at):
        raise ValueError(
            "at must hold the other columns of a boundary, since classes have no "
            "mean. Got 'average'. Leave at out, or draw the average risk with "
            "plot_regression(..., at='average')."
        )
    wrong = (
        f"at must be 'trend', a dict, one row of {table.n_columns} values, or in a "
        "regression 'average'."
    )
    if isinstance(at, str | None):
        if at in (None, "trend"):
            return {}
        raise ValueError(f"{wrong} Got {at!r}.")

    is_table = len(np.shape(at)) == 2
    is_pandas_row = hasattr(at, "items") and not is_table
    if is_by_name(at) or (is_pandas_row and table.is_named):
        pairs = at.items()
    else:
        row = read_table(
            at if is_table else np.array([at], dtype=object).reshape(1, -1)
        )
        shape = (row.n_rows, row.n_columns)
        if shape != (1, table.n_columns):
            raise ValueError(f"{wrong} Got shape {shape}.")
        keys = row.keys if table.is_named else table.keys
        pairs = zip(keys, row.first_row(), strict=True)
    return {table.position(key, "at"): plain(value) for key, value in pairs}


def levels_at(model: Model, table: Table, at: At) -> Values:
    """Return the categories that a dict `at` names. Their levels must occur in X."""
    given = read_at(table, at)
    is_dict = is_by_name(at)
    named = {j: given[j] for j in sorted(categories(model, table, given))}
    for j, level in named.items():
        # A whole row may be one of means, with shares in its columns of 0 and 1.
        is_checked = is_dict or table.kind(j) == "other"
        if is_checked and not has_levels(table, {j: level}).any():
            raise ValueError(
                f"at must give a level that occurs in {table.keys[j]!r}. Got "
                f"{level!r}. Choose from {listing(table.levels(j), most=40)}."
            )
    return named if is_dict else {}


def has_levels(table: Table, levels: Values) -> Bools:
    """Flag the rows that have all these values; None stands for a missing one."""
    has_all = np.ones(table.n_rows, dtype=bool)
    for j, level in levels.items():
        values = table.column(j)
        wanted = np.array([level], dtype=object)
        if is_missing(wanted).all():
            has_level = is_missing(values)
        elif values.dtype.kind == "M":
            has_level = values == as_dates(wanted)
        elif values.dtype == float and isinstance(level, float):  # may be all distinct
            has_level = values == level
        else:
            has_level = codes_among(values, [level]) == 0
        has_all &= has_level
    return has_all


def has_named_levels(model: Model, table: Table, at: At, also: Values) -> Bools:
    """Flag the rows that have the levels which `at` names, and those in `also`."""
    return has_levels(table, levels_at(model, table, at) | also)


def hold(
    model: Model,
    table: Table,
    varying: Collection[int],
    at: At,
    also: Values,
    made: Collection[int] = (),
) -> Held:
    """Fix each column that is not `varying` at its median or commonest level.

    `at` and `also` overrule that. Each one-hot block holds one category, which is
    none of the columns that will be `made` from others.
    """
    named = read_at(table, at) | also
    given = {j: value for j, value in named.items() if j not in varying}
    others = table.every_column.difference(varying)
    free = [*others.difference(given)]
    levelled = categories(model, table, free)

    row = table.typical_row(free, levelled)
    chosen = given
    decided = {*varying, *given, *made}
    for block in table.blocks:
        chosen = chosen | _commonest_in_block(table, block, decided, given)
    if chosen:
        row = _with_values(table, row, chosen)

    # A constant is not worth reporting, unless the user has moved it.
    values = row.first_row()
    known = [j for j in table.constants if not is_missing_value(values[j])]
    unmoved = {j for j in known if values[j] == table.column(j)[0]}
    held = {}
    reasons = {}
    for j in sorted(others.difference(unmoved, model.unused_columns(table))):
        reason: Reason = "median"
        if j in given:
            reason = "set by the user"
        elif j in levelled and table.column(j).dtype.kind != "m":  # not a duration
            reason = "commonest level"
        key = table.keys[j]
        held[key] = values[j]
        reasons[key] = reason
    return Held(row, held, given if is_by_name(at) else also, reasons)


def _commonest_in_block(
    table: Table, block: list[int], decided: Collection[int], given: Values
) -> Values:
    """Set the columns of a one-hot block, but for the `decided`, to one category."""
    free = [j for j in block if j not in decided]
    hot = None  # as for a dropped level, or where the user has set another to 1
    if 1 not in map(given.get, block):
        counts: dict[int | None, int] = {j: table.flags[j].size for j in free}
        counts[None] = table.count_without_level(block)
        hot = max(counts, key=counts.__getitem__)
    return {j: _FLAG_TYPES[table.kind(j)](j == hot) for j in free}


def _with_values(table: Table, row: Table, values: Values) -> Table:
    """Put values into a table's typical row, or say why its columns refuse them."""
    for j, value in values.items():
        if isinstance(value, str) and table.kind(j) != "other":
            raise ValueError(
                f"at must give a number for {table.keys[j]!r}. Got {value!r}."
            )
    try:
        return row.with_values(values)
    except Exception as error:  # each frame library has exceptions of its own
        shown = {table.keys[j]: value for j, value in values.items()}
        raise ValueError(
            f"at must give values that the columns of X can hold. Got {shown}: {error}"
        ) from error
