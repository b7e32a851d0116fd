"""Slices: one or two columns vary, and the others follow them or are held."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fitplot._core.data import read_table
from fitplot._core.labels import listing, plain
from fitplot._core.model import Model
from fitplot._core.powers import monomials
from fitplot._core.scale import Scale
from fitplot._core.table import Table
from fitplot._core.types import At, Column, Features, Floats, Ints, Points
from fitplot._core.view import View
from fitplot._core.view.followers import constant_columns, find_bases, find_followers


@dataclass(frozen=True)
class Slice(View):
    """The plotted columns come first in `columns`, and then their followers."""

    powers: Ints  # of the plotted columns, for each of `columns`

    def locate(self, table: Table) -> Points:
        return table.numbers(self.columns[: len(self.names)])

    def values(self, points: Points) -> Floats:
        return monomials(points[:, : len(self.names)], self.powers)

    @property
    def is_whole(self) -> bool:
        return not self.held

    @property
    def is_affine(self) -> bool:
        return len(self.columns) == len(self.names)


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
    choices = amounts(model, table)
    if features is not None:
        return make_slice(table, _read_features(table, features, fixed, choices), at)
    plotted = _obvious_columns(
        table, [j for j in choices if j not in fixed], prefer_curve
    )
    return None if plotted is None else make_slice(table, plotted, at)


def amounts(model: Model, table: Table) -> list[int]:
    """List the columns that mean something between their values, as an axis must."""
    encoded = model.encoded_columns(table, at_once=True)
    return [j for j in _numeric(table) if j not in encoded]


def make_slice(table: Table, plotted: list[int], at: At) -> Slice:
    """Slice along some columns."""
    given = read_at(table, at)
    taken = {*plotted, *(given if is_by_name(at) else ())}
    free = [j for j in _numeric(table) if j not in taken]
    constant = set(constant_columns(table, free))
    followers = find_followers(table, plotted, [j for j in free if j not in constant])
    columns = [*plotted, *followers]
    template, held = hold(table, columns, given, constant)
    names = tuple(table.name(j) for j in plotted)
    powers = np.vstack([np.eye(len(plotted), dtype=int), *followers.values()])
    return Slice(template, columns, held, names, (Scale(),) * len(names), powers)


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


def _read_features(
    table: Table, features: Any, fixed: dict[int, object], choices: list[int]
) -> list[int]:
    keys = [features] if np.ndim(features) == 0 else list(features)
    plotted = [table.position(key, "features") for key in keys]
    if len(plotted) not in (1, 2) or len(set(plotted)) < len(plotted):
        raise ValueError(
            f"features must be one column or two different ones. Got {features!r}."
        )
    for j in plotted:
        if j not in choices:
            fault = (
                "holds text, categories or dates"
                if table.kind(j) == "other"
                else "the model encodes as categories"
            )
            raise ValueError(
                f"features must be numeric columns. Got {table.keys[j]!r}, which "
                f"{fault}. Choose from {list_columns(table, choices)}."
            )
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
    if not columns:
        raise ValueError(
            "X must have a numeric column to draw. Got only text, categories, dates "
            f"or columns held by at: {listing(table.keys)}. Encode them first, and "
            "pass the part of the model that takes the numbers."
        )
    if table.n_columns == 2 and not prefer_curve:
        return columns
    constant = constant_columns(table, columns)
    columns = [j for j in columns if j not in constant] or columns[:2]
    return find_bases(table, columns) or (columns if len(columns) <= 2 else None)
