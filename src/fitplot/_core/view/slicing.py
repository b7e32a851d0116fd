"""Slices: one or two columns vary, and the others follow them or are held."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fitplot._core.data import read_table
from fitplot._core.labels import is_missing, listing, plain
from fitplot._core.model import Model
from fitplot._core.powers import monomials
from fitplot._core.scale import Scale
from fitplot._core.table import Table
from fitplot._core.types import At, Bools, Column, Features, Floats, Ints, Label, Points
from fitplot._core.view import View
from fitplot._core.view.followers import (
    constant_columns,
    find_bases,
    find_followers,
    flag_columns,
)

_MOST_LEVELS = 30


@dataclass(frozen=True)
class Slice(View):
    """The plotted columns come first in `columns`, and then their followers."""

    powers: Ints  # of the plotted columns, for each of `columns`

    def locate(self, table: Table) -> Points:
        axes = zip(self.columns, self.scales[: len(self.names)], strict=False)
        return np.column_stack([scale.encode(table.column(j)) for j, scale in axes])

    def values(self, points: Points) -> Floats:
        return monomials(points[:, : len(self.names)], self.powers)

    @property
    def is_whole(self) -> bool:
        return not self.held

    @property
    def is_affine(self) -> bool:
        return len(self.columns) == len(self.names) and not self.coded


def choose_slice(
    model: Model,
    table: Table,
    features: Features,
    at: At,
    *,
    prefer_curve: bool = False,
) -> Slice | None:
    """Slice along `features`, or the obvious columns; None if none are obvious.

    With `prefer_curve`, the two columns x and x**2 (or x and 1) count as one.
    """
    given = read_at(table, at)
    fixed = given if is_by_name(at) else {}
    if features is not None:
        return make_slice(model, table, _read_features(table, features, fixed), at)
    free = [j for j in range(table.n_columns) if j not in fixed]
    if not free:
        raise ValueError(
            f"at must leave a column of X to draw. Got all of {listing(table.keys)}."
        )
    levelled = categories(model, table, free)
    dates = [j for j in free if j not in levelled and table.is_date(j)]
    numbers = [j for j in free if j not in levelled and j not in dates]
    for columns in (sorted(numbers + dates), numbers) if numbers or dates else (free,):
        if plotted := _obvious_columns(table, columns, prefer_curve):
            return make_slice(model, table, plotted, at)
    return None


def categories(model: Model, table: Table, columns: Sequence[int]) -> set[int]:
    """Pick the columns of text, categoricals, booleans or 0/1, or that are encoded."""
    encoded = model.encoded_columns(table, at_once=True)
    numbers = {j for j in columns if table.kind(j) == "number"}
    others = {j for j in columns if j not in numbers and not table.is_date(j)}
    return others | encoded & set(columns) | set(flag_columns(table, sorted(numbers)))


def levels_of(
    table: Table, column: int, argument: str, most: int = _MOST_LEVELS
) -> tuple[Label, ...]:
    """Return a column's levels in their own order, unless a figure cannot show them."""
    levels = table.levels(column)
    if not 0 < len(levels) <= most:
        raise ValueError(
            f"{argument} must name a category of 1 to {most} levels. Got "
            f"{table.keys[column]!r}, which has {len(levels):,}. Pass the rows of "
            "fewer levels, or choose another column."
        )
    return tuple(levels)


def rows_at(model: Model, table: Table, at: At) -> Ints:
    """Return the rows that have the levels which the dict `at` names."""
    given = read_at(table, at) if is_by_name(at) else {}
    named = {j: given[j] for j in categories(model, table, list(given))}
    is_chosen = np.ones(table.n_rows, dtype=bool)
    for j, level in named.items():
        is_chosen &= _has_level(table, j, level)
    return np.flatnonzero(is_chosen)


def _has_level(table: Table, column: int, level: object) -> Bools:
    values = table.column(column)
    if is_missing(np.array([level], dtype=object))[0]:
        return is_missing(values)
    if not (has_level := Scale(levels=(level,)).encode(values) == 0).any():
        raise ValueError(
            f"at must give a level that occurs in {table.keys[column]!r}. Got "
            f"{level!r}. Choose from {listing(table.levels(column), most=40)}."
        )
    return has_level


def _scale(table: Table, column: int, is_category: bool) -> Scale:
    if is_category:
        return Scale(levels=levels_of(table, column, "features"))
    if table.is_date(column):
        return Scale.of_dates(table.column(column), table.zone(column))
    return Scale()


def amounts(model: Model, table: Table) -> list[int]:
    """List the columns that mean something between their values, as an axis must."""
    encoded = model.encoded_columns(table, at_once=True)
    return [j for j in _numeric(table) if j not in encoded]


def make_slice(model: Model, table: Table, plotted: list[int], at: At) -> Slice:
    """Slice along some columns."""
    given = read_at(table, at)
    taken = {*plotted, *(given if is_by_name(at) else ())}
    free = [j for j in _numeric(table) if j not in taken]
    constant = set(constant_columns(table, free))
    rows_at(model, table, at)
    levelled = categories(model, table, plotted)
    scales = tuple(_scale(table, j, j in levelled) for j in plotted)
    coded = {j: s for j, s in zip(plotted, scales, strict=True) if not s.is_number}
    others = [] if coded else [j for j in free if j not in constant]
    followers = find_followers(table, plotted, others)
    columns = [*plotted, *followers]
    template, held = hold(table, columns, given, constant)
    names = tuple(table.name(j) for j in plotted)
    powers = np.vstack([np.eye(len(plotted), dtype=int), *followers.values()])
    return Slice(template, columns, held, names, scales, powers, coded=coded)


def hold(
    table: Table, varying: Sequence[int], given: dict[int, object], constant: set[int]
) -> tuple[Table, dict[Column, object]]:
    """Fix every column that does not vary; return the row, and the values to report."""
    others = sorted(set(range(table.n_columns)) - set(varying))
    template = table.typical_row([j for j in others if j not in given])
    if chosen := {j: given[j] for j in others if j in given}:
        template = _with_values(table, template, chosen)
    values, usual = template.first_row(), table.first_row()
    moved = [j for j in others if j not in constant or values[j] != usual[j]]
    return template, {table.keys[j]: values[j] for j in moved}


def is_by_name(at: At) -> bool:
    """Whether `at` picks some columns, rather than giving a whole row."""
    return isinstance(at, Mapping)


def read_at(table: Table, at: Any) -> dict[int, object]:
    """Read `at`, a dict or a whole row, as values by position."""
    if at is None:
        return {}
    is_table = len(at.shape if hasattr(at, "shape") else np.shape(at)) == 2
    is_pandas_row = hasattr(at, "items") and not is_table
    if is_by_name(at) or (is_pandas_row and table.is_named):
        return {table.position(key, "at"): plain(value) for key, value in at.items()}
    row = read_table(at if is_table else np.array([at], dtype=object).reshape(1, -1))
    if (row.n_rows, row.n_columns) != (1, table.n_columns):
        raise ValueError(
            f"at must be a dict, or one row of {table.n_columns} values. Got shape "
            f"{(row.n_rows, row.n_columns)}."
        )
    keys = row.keys if table.is_named else range(row.n_columns)
    return read_at(table, dict(zip(keys, row.first_row(), strict=True)))


def _numeric(table: Table) -> list[int]:
    return [j for j in range(table.n_columns) if table.kind(j) != "other"]


def _with_values(table: Table, template: Table, values: dict[int, object]) -> Table:
    for j, value in values.items():
        if isinstance(value, str) and table.kind(j) != "other":
            raise ValueError(
                f"at must give a number for {table.keys[j]!r}. Got {value!r}."
            )
    try:
        return template.with_values(values)
    except Exception as error:  # each frame library has exceptions of its own
        shown = {table.keys[j]: value for j, value in values.items()}
        raise ValueError(
            f"at must give values that the columns of X can hold. Got {shown}: {error}"
        ) from error


def _read_features(table: Table, features: Any, fixed: dict[int, object]) -> list[int]:
    keys = [features] if np.ndim(features) == 0 else list(features)
    plotted = [table.position(key, "features") for key in keys]
    if len(plotted) not in (1, 2) or len(set(plotted)) < len(plotted):
        raise ValueError(
            f"features must be one column or two different ones. Got {features!r}."
        )
    for j in plotted:
        if j in fixed:
            raise ValueError(
                f"at must leave out the plotted columns. Got {table.keys[j]!r} in both "
                "at and features."
            )
    return plotted


def list_columns(table: Table, columns: list[int]) -> str:
    """List columns for a message."""
    return listing((table.keys[j] for j in columns), most=40)


def _obvious_columns(
    table: Table, columns: list[int], prefer_curve: bool
) -> list[int] | None:
    if table.n_columns == 2 and not prefer_curve:
        return columns
    if any(table.kind(j) == "other" for j in columns):
        return columns if len(columns) <= 2 else None
    constant = constant_columns(table, columns)
    columns = [j for j in columns if j not in constant] or columns[:2]
    return find_bases(table, columns) or (columns if len(columns) <= 2 else None)
