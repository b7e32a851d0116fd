"""Slices: one or two columns vary, and the others follow them or are held."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from fitplot._core.labels import listing, plain
from fitplot._core.model import Model
from fitplot._core.sampling import sample_rows
from fitplot._core.scale import Scale
from fitplot._core.table import Table
from fitplot._core.types import At, Features, Floats, Ints, Label, Points
from fitplot._core.view import Values, View, placed_rows
from fitplot._core.view.columns import categories, constant_columns, one_hot_blocks
from fitplot._core.view.followers import Rule, Search, likely_bases, telling_rows
from fitplot._core.view.holding import (
    has_levels,
    hold,
    is_by_name,
    levels_at,
    read_at,
    with_best_categories,
)
from fitplot._core.view.relations import Function

_MOST_LEVELS = 30
_TREND_CELLS = 4_000_000


@dataclass(frozen=True)
class Slice(View):
    """The plotted columns come first in `columns`, and then their followers."""

    rules: list[Rule]  # for the followers, in order
    held_rules: list[Rule]  # for held columns that are made from other held ones
    rule_scales: dict[int, Scale]  # of every column in a rule

    def locate(self, table: Table) -> Points:
        axes = zip(self.columns, self.scales[: len(self.names)], strict=False)
        return np.column_stack([scale.encode(table.column(j)) for j, scale in axes])

    def values(self, points: Points) -> Floats:
        if not self.rules:
            return points[:, : len(self.names)]
        known = dict(self._in_template)
        for j, x in zip(self.columns, points.T[: len(self.names)], strict=False):
            scale = self.coded.get(j, Scale())
            known[j] = scale.encode(scale.decode(x))  # as the model will see it
        for rule in self.rules:
            rule.apply(known)
        return np.column_stack([known[j] for j in self.columns])

    def holding(self, values: Values) -> Self:
        view = View.holding(self, values)
        known, made = dict(view._in_template), {}
        for rule in self.held_rules:
            rule.apply(known)
            scale = self.rule_scales[j := rule.targets[0]]
            if np.isfinite(known[j]).all() and not scale.is_date:
                made[j] = plain(scale.decode(known[j])[0])
        return View.holding(view, made)

    @property
    def decided(self) -> set[int]:
        followers = {j for rule in self.rules + self.held_rules for j in rule.targets}
        return super().decided | followers

    @property
    def is_whole(self) -> bool:
        return not self.held and not self.trending

    @property
    def is_affine(self) -> bool:
        return len(self.rules) == bool(self.trending) and not self.coded

    @property
    def has_powers(self) -> bool:
        followers = self.rules[bool(self.trending) :]
        return bool(followers) and all(rule.is_product for rule in followers)

    @cached_property
    def _in_template(self) -> dict[int, Floats]:
        used = {j for rule in self.rules + self.held_rules for j in rule.sources}
        return {j: self.rule_scales[j].encode(self.template.column(j)) for j in used}


def choose_slice(
    model: Model,
    table: Table,
    features: Features,
    at: At,
    *,
    also: Values | None = None,
    shown: View | None = None,
    prefer_curve: bool = False,
) -> Slice | None:
    """Slice along `features`, or the obvious columns; None if none are obvious.

    With `prefer_curve`, for regression, the two columns x and x**2 count as one, and
    categories are held at their commonest level. A view that is `shown` on the same
    Axes sets the levels instead.
    """
    fixed = _fixed(table, at, also)
    if features is None:
        plotted = _obvious_columns(model, table, fixed, prefer_curve)
    else:
        plotted = _read_features(model, table, features, fixed)
    if plotted is None:
        return None
    view = make_slice(model, table, plotted, at, also)
    if prefer_curve:
        return view
    # The border of a logic gate, such as XOR, is wanted between its 0s and 1s.
    is_gate = features is None and table.n_columns == len(table.flags) == 2
    is_gate &= len(plotted) == 2 and not model.encoded_columns(table, at_once=True)
    if is_gate or (shown and not any(scale.discrete for scale in shown.scales)):
        view = view.on_numbers()
    return with_best_categories(model, table, view, at, shown)


def make_slice(
    model: Model, table: Table, plotted: list[int], at: At, also: Values | None = None
) -> Slice:
    """Slice along some columns. Those in `also` are held as if `at` named them."""
    levelled = categories(model, table, range(table.n_columns))
    axes = {j: _scale(table, j, j in levelled, "features") for j in plotted}
    chosen = np.flatnonzero(
        has_levels(table, levels_at(model, table, at) | (also or {}))
    )
    fixed, given = _fixed(table, at, also), read_at(table, at)
    search = _search(model, table, axes, levelled, fixed, chosen)
    with np.errstate(all="ignore"):
        bases = search.follow_held(fixed, one_hot_blocks(table))
    trending = [j for j in bases if search.scales[j].is_number and isinstance(at, str)]
    used = {j for rule in search.rules for j in rule.sources}
    rules = [_trend(table, axes, trending, chosen, used)] if trending else []
    columns, held_rules = dict.fromkeys([*plotted, *trending]), []
    for rule in search.rules:
        if not columns.keys().isdisjoint(rule.sources):
            rules.append(rule)
            columns |= dict.fromkeys(rule.targets)
        elif rule.targets[0] not in given and rule.targets[0] not in rule.sources:
            held_rules.append(rule)
    # A one-hot column that makes way for a plotted one has a held value too.
    yielding = {rule.targets[0] for rule in rules if rule.targets[0] in rule.sources}
    made = [rule.targets[0] for rule in held_rules]
    return Slice(
        **hold(model, table, columns.keys() - yielding, at, also, made)._asdict(),
        columns=list(columns),
        names=tuple(map(table.name, plotted)),
        scales=tuple(axes.values()),
        coded={j: search.scales[j] for j in columns if not search.scales[j].is_number},
        trending=len(trending),
        rules=rules,
        held_rules=held_rules,
        rule_scales={
            j: search.scales[j] for r in rules + held_rules for j in r.columns
        },
    ).holding({})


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


def _fixed(table: Table, at: At, also: Values | None) -> list[int]:
    """List the columns that are held by name, and so are neither axes nor followers."""
    if isinstance(at, str) and table.is_wide_and_sparse:
        raise ValueError(
            f"at must keep sparse rows sparse. Got {at!r} for {table.n_columns:,} "
            "columns, which would all be filled. Leave at out."
        )
    given = read_at(table, at)
    return [*(given if is_by_name(at) else ()), *(also or ())]


def _scale(table: Table, column: int, is_category: bool, argument: str = "") -> Scale:
    """Make a column's scale, with few levels if an `argument` makes it an axis."""
    if is_category:
        most = _MOST_LEVELS if argument else table.n_rows
        return Scale(levels=levels_of(table, column, argument, most))
    if table.is_date(column):
        return Scale.of_dates(table.column(column), table.zone(column))
    return Scale()


def _search(
    model: Model,
    table: Table,
    axes: dict[int, Scale],
    levelled: set[int],
    fixed: list[int],
    chosen: Ints,
) -> Search:
    """Find the followers of the axes, in a search that can go on to held columns."""
    others = set() if table.is_wide_and_sparse else set(range(table.n_columns))
    others -= {*axes, *model.unused_columns(table), *constant_columns(table, others)}
    points = [scale.encode(table.column(j)) for j, scale in axes.items() if others]
    sample, scales = telling_rows(table, points, chosen), dict(axes)
    for j in sorted(others):
        with suppress(TypeError, ValueError):  # lists in its cells, or nothing at all
            is_flag = j in table.flags  # whose 1 may be too rare for the sample
            scales[j] = _scale(table if is_flag else sample, j, j in levelled)
    with np.errstate(all="ignore"):
        search = Search(table, sample, scales, list(axes), fixed)
        search.follow_axes()
    return search


def _trend(
    table: Table,
    axes: dict[int, Scale],
    columns: list[int],
    rows: Ints,
    bounded: set[int],
) -> Rule:
    """Fit each column on the axes by least squares, over the rows where it is known.

    The `bounded` stay within their range, outside which their followers may not exist.
    """
    rows = rows if len(rows) else np.arange(table.n_rows)
    sample = table.take(sample_rows(rows, max(200, _TREND_CELLS // table.n_columns)))
    points = [scale.encode(sample.column(j)) for j, scale in axes.items()]
    terms = partial(_linear_terms, [len(scale.levels) for scale in axes.values()])
    design, values = terms(*points), sample.numbers(columns)
    if not (is_placed := np.isfinite(sum(points))).any():
        placed_rows(np.column_stack(points), list(map(table.name, axes)))  # raises
    mean, size = design[is_placed].mean(axis=0), design[is_placed].std(axis=0)
    terms = partial(_standardised, terms, mean, np.where(size > 0, size, np.inf))
    design, values = terms(*points)[is_placed], values[is_placed]
    is_known = np.isfinite(values)
    squares = np.tensordot(is_known, design[:, :, None] * design[:, None], (0, 0))
    products = np.where(is_known, values, 0).T @ design
    weights = (np.linalg.pinv(squares, 1e-10) @ products[..., None])[..., 0]
    weights[~is_known.any(axis=0)] = np.nan
    ends = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
    ends = np.where(np.isin(columns, list(bounded)), ends, [[-np.inf], [np.inf]])
    return Rule(columns, list(axes), partial(_on_trend, weights, ends, terms))


def _linear_terms(n_levels: list[int], *x: Floats) -> Floats:
    """Take a number as it is, and a category as a column for each level."""
    pairs = zip(n_levels, x, strict=True)
    return np.column_stack([v[:, None] == range(n) if n > 2 else v for n, v in pairs])


def _standardised(terms: Function, mean: Floats, size: Floats, *x: Floats) -> Floats:
    return np.column_stack([np.ones(len(x[0])), (terms(*x) - mean) / size])


def _on_trend(weights: Floats, ends: Floats, terms: Function, *x: Floats) -> Floats:
    return (terms(*x) @ weights.T).clip(*ends).T


def _read_features(
    model: Model, table: Table, features: Any, fixed: Sequence[int]
) -> list[int]:
    keys = [features] if np.ndim(features) == 0 else list(features)
    plotted = [table.position(key, "features") for key in keys]
    if len(plotted) not in (1, 2) or len(set(plotted)) < len(plotted):
        raise ValueError(
            f"features must be one column or two different ones. Got {features!r}."
        )
    for j in plotted:
        if j in model.unused_columns(table):
            raise ValueError(
                f"features must be columns that the model uses. Got {table.keys[j]!r}, "
                "which is not in its formula."
            )
        if j in fixed:
            raise ValueError(
                f"at must leave out the plotted columns. Got {table.keys[j]!r} in both "
                "at and features."
            )
    return plotted


def _obvious_columns(
    model: Model, table: Table, fixed: list[int], prefer_curve: bool
) -> list[int] | None:
    """Take the numbers and dates, or else the numbers alone; or else the categories."""
    free = sorted(set(range(table.n_columns)) - {*fixed, *model.unused_columns(table)})
    if not free:
        raise ValueError(
            f"at must leave a column of X to draw. Got all of {listing(table.keys)}."
        )
    levelled = categories(model, table, range(table.n_columns))
    columns = [j for j in free if j not in levelled]
    if len(columns) == table.n_columns == 2 and not prefer_curve:
        return columns
    constant = constant_columns(table, free)
    varying = [j for j in free if j not in constant] or free[:2]
    columns = [j for j in varying if j not in levelled]
    for bases in likely_bases(table, columns):
        axes = {j: _scale(table, j, False) for j in bases}
        search = _search(model, table, axes, levelled, fixed, np.arange(0))
        # A product with a category that is held follows too.
        products = {j for j, factor in search.factors.items() if factor not in columns}
        if set(columns) <= {*search.settled, *products}:
            return bases
    numbers = [j for j in columns if not table.is_date(j)]
    return next((c for c in (columns or varying, numbers) if 0 < len(c) <= 2), None)
