"""Slices: one or two columns vary, and the others follow them or are held."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from fitplot._core.arrays import finite_rows, grouped, plain
from fitplot._core.messages import warn
from fitplot._core.model.model import Model
from fitplot._core.prose import series
from fitplot._core.scale import Scale
from fitplot._core.table import Table
from fitplot._core.types import At, Column, Features, Floats, Ints, Points, Rows
from fitplot._core.view.encoding import Encoding
from fitplot._core.view.follower_evidence import least_squares
from fitplot._core.view.follower_formulas import unless_taken
from fitplot._core.view.follower_search import Follower, Search, affordable, downstream
from fitplot._core.view.holding import (
    categories,
    has_named_levels,
    hold,
    is_by_name,
    is_whole_row,
    read_at,
)
from fitplot._core.view.slice_axes import axis_scale, obvious_columns, read_features
from fitplot._core.view.view import Known, Values, View, read_columns

_MISSING = np.array([np.nan])


@dataclass(frozen=True)
class Slice(View):
    """The plotted columns come first in `columns`, and then those that follow them."""

    plotted: list[int]
    followers: list[Follower]  # in order, also held ones that are made from held ones
    column_scales: dict[int, Scale]  # of all that are plotted, named, or in a formula
    ties: list[str]  # a sentence for each formula in X that the slice breaks

    def locate(self, table: Table) -> Points:
        axes = zip(self.plotted, self.scales, strict=False)
        return np.column_stack([scale.encode(table.column(j)) for j, scale in axes])

    def rows(self, points: Points) -> Rows:
        if self._varying:
            return self._rows_with(self._follow(points, self._in_template))
        return self._rows_with(points[:, : len(self.names)])

    def sentences(self) -> list[str]:
        return [*super().sentences(), *self._describe_followers(), *self.ties]

    @property
    def plotted_keys(self) -> list[Column]:
        """What `features` must be to ask for the same axes."""
        return self.keys_of(self.plotted)

    @property
    def is_whole(self) -> bool:
        return not (self.held or self.trending)

    @property
    def is_affine(self) -> bool:
        return not (self._made or self.coded)

    @property
    def has_powers(self) -> bool:
        return {follower.is_polynomial for follower in self._made} == {True}

    def on_numbers(self) -> Self:
        scales = dict(self.column_scales)
        for j in self.plotted:
            if scales[j].levels == (0, 1):
                scales[j] = Scale()
        return replace(
            self,
            scales=tuple(scales[j] for j in self.plotted),
            column_scales=scales,
            coded=coded_among(self.columns, scales),
        )

    def _follow(self, points: Points, others: Known) -> Floats:
        """Return (n, columns) values at n points, given the `others` that are read."""
        known = others | dict(zip(self.plotted, self.snapped(points).T, strict=False))
        for follower in self._varying:
            known[follower.target] = follower(known)
        return np.column_stack([known[j] for j in self.columns])

    def _with_held_followers(self) -> Self:
        """Compute the held columns that are made from other held ones."""
        known = dict(self._in_template)
        made: Values = {}
        for follower in self.followers:
            j = follower.target
            if j in self.columns:
                continue
            value = follower(known)
            known[j] = value
            scale = self.column_scales[j]
            if np.isfinite(value).all() and not scale.is_date:
                made[j] = plain(*scale.decode(value))
        return self.holding(made, "computed from the others") if made else self

    def _describe_followers(self) -> Iterator[str]:
        """Name the columns that follow, together if they are made from the same."""
        name = self.template.name
        if self.trending:
            trends = sorted(trend.target for trend in self.followers[: self.trending])
            listed = series(map(name, trends))
            yield f"A least-squares trend on {series(self.names)} sets {listed}."

        roots: dict[int, set[str]] = {}  # the columns from which each is made at last
        for target, sources, *_ in self._made:
            each = (roots.get(j, {name(j)}) for j in sources if j != target)
            roots[target] = set().union(*each)
        by_roots = grouped((series(sorted(own)), name(j)) for j, own in roots.items())
        for made_from, names in by_roots.items():
            verb = "follows as a function" if len(names) == 1 else "follow as functions"
            yield f"{series(names)} {verb} of {made_from}."

    @cached_property
    def _varying(self) -> list[Follower]:
        """The followers that are among `columns`. The trends come first."""
        columns = set(self.columns)
        return [follower for follower in self.followers if follower.target in columns]

    @property
    def _made(self) -> list[Follower]:
        """Those of them that are no trends."""
        return self._varying[self.trending :]

    @cached_property
    def _in_template(self) -> Known:
        return read_columns(self.template, self.column_scales)


def choose_slice(
    model: Model,
    table: Table,
    features: Features,
    at: At,
    *,
    also: Values | None = None,
    prefer_curve: bool = False,
) -> Slice | None:
    """Slice along `features`, or the obvious columns; None if none are obvious.

    The columns in `also` are held as if `at` named them. With `prefer_curve`, for
    regression, the two columns x and x**2 count as one.
    """
    also = also or {}
    given = read_at(table, at)
    named = [*given, *also] if is_by_name(at) else [*also]
    if isinstance(at, str) and table.is_wide_and_sparse:
        raise ValueError(
            f"at must keep sparse rows sparse. Got {at!r} for {table.n_columns:,} "
            "columns, which would all be filled. Leave at out."
        )
    if features is not None:
        plotted = read_features(table, features, named)
        return _make_slice(model, table, plotted, named, at, also)

    plotted = obvious_columns(model, table, named, prefer_curve)
    if not plotted:
        return None
    view = _make_slice(model, table, plotted, named, at, also)
    # The border of a logic gate, such as XOR, is wanted between its 0s and 1s.
    is_gate = table.n_columns == len(plotted) == 2 == len(table.flags)
    if is_gate and not (prefer_curve or model.encoded_columns(table)):
        return view.on_numbers()
    return view


def _make_slice(
    model: Model,
    table: Table,
    plotted: list[int],
    named: list[int],
    at: At,
    also: Values,
) -> Slice:
    """Slice along the `plotted` columns. The `named` ones never follow."""
    levelled = categories(model, table, plotted)
    axes = {j: axis_scale(table, j, j in levelled) for j in plotted}
    shown = np.flatnonzero(has_named_levels(model, table, at, also))

    # Functions of the plotted or named columns follow, and so do products of any two.
    search = Search(model, table, axes, shown)
    search.close(named)
    search.settle(plotted)
    search.settle(sorted(named, key=table.name))
    relations = search.relations()
    products = search.products(relations)
    made = {follower.target for follower in [*search.followers, *products]}

    # Of the rest, dummies make way, and under at="trend" numbers follow a line.
    free = [j for j in search.open if j not in made]
    yielding = [*_yielding_dummies(table, search.known, free)]
    numbers = [j for j in free if search.scales[j].is_number]
    trends = []
    if numbers and isinstance(at, str):
        trends = _trends(table, axes, numbers, shown)
    followers = [*trends, *search.followers, *yielding, *products]
    varying = downstream(followers, plotted)
    columns = [*plotted, *(follower.target for follower in varying)]

    # A whole row is the user's: none of its held values is computed, or warned of.
    ties = []
    if is_whole_row(at):
        followers = varying
    else:
        ties = _ties(table, relations, columns, search.open)
    if ties:
        warn(f"{' '.join(ties)} Name one in at, and the other will follow.")

    # A dummy has a held value, which it keeps until it has to make way.
    unheld = {*columns} - {dummy.target for dummy in yielding}
    held = hold(model, table, unheld, at, also, made)

    # A named column that the search has passed over has just its one value.
    scales = {j: Scale(levels=(value,)) for j, value in also.items()} | search.scales
    read = {j for target, sources, *_ in followers for j in (target, *sources)}
    view = Slice(
        **held._asdict(),
        columns=columns,
        names=tuple(map(table.name, plotted)),
        scales=tuple(axes.values()),
        coded=coded_among(columns, scales),
        trending=len(trends),
        plotted=plotted,
        followers=followers,
        column_scales={j: scales[j] for j in (*plotted, *also, *read)},
        ties=ties,
    )
    return view._with_held_followers()


def coded_among(columns: list[int], scales: dict[int, Scale]) -> dict[int, Scale]:
    """Pick the scales of those `columns` that hold levels or dates."""
    return {j: scales[j] for j in columns if not scales[j].is_number}


def _ties(
    table: Table, relations: list[Follower], varying: list[int], free: list[int]
) -> list[str]:
    """Word each formula that joins a `varying` column to two `free` ones that stay."""
    sentences: dict[str, str] = {}  # one for each pair
    for target, sources, *_ in relations:
        tied = {target, *sources}
        moving = tied.intersection(varying)
        still = (tied - moving).intersection(free)
        if moving and len(still) == 2:
            pair = series(sorted(map(table.name, still)))
            sentences.setdefault(
                pair,
                f"{pair} are tied to {table.name(*moving)} by a formula. Either could "
                "follow it, so neither does.",
            )
    return [*sentences.values()]


def _yielding_dummies(
    table: Table, known: list[int], free: list[int]
) -> Iterator[Follower]:
    """Let the `free` columns of each one-hot block make way for the `known` ones."""
    for block in table.blocks:
        taken = [j for j in block if j in known]
        rest = [j for j in block if j in free]
        if not (taken and rest):
            continue
        # If every row needs a level, the commonest is 1 wherever no other is.
        fallback = []
        if not table.count_without_level(block):
            commonest = max(rest, key=lambda j: table.flags[j].size)
            rest.remove(commonest)
            fallback = [Follower(commonest, [*taken, *rest], partial(unless_taken, 1))]
        yield from (Follower(j, [j, *taken], unless_taken) for j in rest)
        yield from fallback


def _trends(
    table: Table, axes: dict[int, Scale], columns: list[int], shown: Ints
) -> list[Follower]:
    """Fit each column on the axes by least squares, over the `shown` rows or all."""
    rows = shown if shown.size else table.every_row
    sample = table.take(affordable(table, rows))
    formula = Encoding([*axes], axes).of  # a category has a term for each level
    design = formula(*read_columns(sample, axes).values())
    is_placed = finite_rows(design)

    trends = []
    for j, values in zip(columns, sample.numbers(columns).T, strict=True):
        is_known = is_placed & np.isfinite(values)
        if is_known.any():
            fitted = least_squares(design[is_known], values[is_known])
        else:  # it stays missing
            fitted = least_squares(np.zeros_like(design[:1]), _MISSING)
        trends.append(Follower(j, [*axes], formula, fitted))
    return trends
