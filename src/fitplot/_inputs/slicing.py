"""Slices: one or two columns vary, and the others follow them or are held."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fitplot._inputs.categories import encoded_columns
from fitplot._inputs.expansion import (
    constant_columns,
    find_bases,
    find_followers,
    monomials,
)
from fitplot._inputs.labels import as_text, listing, plain
from fitplot._inputs.plane import Plane
from fitplot._inputs.reading import read_table
from fitplot._inputs.table import Table


@dataclass(frozen=True)
class Slice(Plane):
    """The plotted columns come first in `columns`, and then their followers."""

    powers: np.ndarray  # of the plotted columns, for each of `columns`

    def locate(self, table: Table) -> np.ndarray:
        return table.numbers(self.columns[: len(self.names)])

    def values(self, points: np.ndarray) -> np.ndarray:
        return monomials(points[:, : len(self.names)], self.powers)

    @property
    def is_whole(self) -> bool:
        return not self.held

    @property
    def is_affine(self) -> bool:
        return len(self.columns) == len(self.names)


def choose_slice(
    estimator: Any, table: Table, features: Any, at: Any, *, prefer_curve: bool = False
) -> Slice | None:
    """Slice along `features`, or the obvious columns; None if none are obvious.

    With `prefer_curve`, the two columns x and x**2 (or x and 1) count as one.
    """
    given = read_at(table, at)
    fixed = given if is_by_name(at) else {}
    choices = amounts(estimator, table)
    if features is not None:
        return make_slice(table, _read_features(table, features, fixed, choices), at)
    plotted = _obvious_columns(
        table, [j for j in choices if j not in fixed], prefer_curve
    )
    return None if plotted is None else make_slice(table, plotted, at)


def amounts(estimator: Any, table: Table) -> list[int]:
    """List the columns that mean something between their values, as an axis must."""
    encoded = encoded_columns(estimator, table, at_once=True)
    return [j for j in table.plottable() if j not in encoded]


def make_slice(table: Table, plotted: list[int], at: Any) -> Slice:
    """Slice along some columns."""
    given = read_at(table, at)
    taken = {*plotted, *(given if is_by_name(at) else ())}
    free = [j for j in table.plottable() if j not in taken]
    constant = set(constant_columns(table, free))
    followers = find_followers(table, plotted, [j for j in free if j not in constant])
    columns = [*plotted, *followers]
    template, held = hold(table, columns, given, constant)
    names = tuple(table.name(j) for j in plotted)
    powers = np.vstack([np.eye(len(plotted), dtype=int), *followers.values()])
    return Slice(template, columns, names, held, powers)


def hold(
    table: Table, varying: Sequence[int], given: dict[int, Any], constant: set[int]
) -> tuple[Table, dict[Hashable, Any]]:
    """Fix every column that does not vary; return the row, and the values to report."""
    others = sorted(set(range(table.n_columns)) - set(varying))
    template = table.typical_row([j for j in others if j not in given])
    if chosen := {j: given[j] for j in others if j in given}:
        template = _with_values(table, template, chosen)
    values, usual = template.values(), table.take(np.arange(1)).values()
    moved = [j for j in others if j not in constant or values[j] != usual[j]]
    return template, {table.keys[j]: values[j] for j in moved}


def is_by_name(at: Any) -> bool:
    """Whether `at` picks some columns, rather than giving a whole row."""
    return isinstance(at, Mapping)


def read_at(table: Table, at: Any) -> dict[int, Any]:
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
    return read_at(table, dict(zip(keys, row.values(), strict=True)))


def describe_held(plane: Plane) -> list[str]:
    """Say what is held, in ever shorter words."""
    n = len(plane.held)
    if not n:
        return []
    prefix = "" if plane.template.is_named else "x"
    first = list(plane.held.items())[:6]
    items = [f"{prefix}{as_text(key)} = {_shown(value)}" for key, value in first]
    lists = [
        "Held: " + ", ".join(items[:k]) + (f" and {n - k} more" if k < n else "")
        for k in range(len(items), 0, -1)
    ]
    return [*lists, f"{n:,} feature{'s' * (n > 1)} held"]


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if 1e3 <= abs(value) < 1e7 else f"{value:.4g}"
    return as_text(value)


def _with_values(table: Table, template: Table, values: dict[int, Any]) -> Table:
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
    table: Table, features: Any, fixed: dict[int, Any], choices: list[int]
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
