"""Which columns a slice plots: those that the user names, or else the obvious ones."""

import numpy as np

from fitplot._core.data import MOST_LEVELS
from fitplot._core.model.model import Model
from fitplot._core.prose import listing
from fitplot._core.scale import Scale
from fitplot._core.table import MOST_HAND_MADE, Table
from fitplot._core.types import Native
from fitplot._core.view.follower_formulas import bilinear
from fitplot._core.view.follower_search import Search
from fitplot._core.view.holding import categories, dates

_FEW_PAIRS = 300  # compared in choosing the axes, which every default call pays for


def read_features(table: Table, features: Native, named: list[int]) -> list[int]:
    """Return the positions of one or two `features`, none of which may be `named`."""
    keys = features if np.ndim(features) else [features]
    plotted = [table.position(key, "features") for key in keys]
    if not 0 < len(plotted) == len(set(plotted)) <= 2:
        raise ValueError(
            f"features must be one column or two different ones. Got {features!r}."
        )
    for j in plotted:
        if j in named:
            raise ValueError(
                f"at and by must leave out the plotted columns. Got {table.keys[j]!r} "
                "in features too."
            )
    return plotted


def obvious_columns(
    model: Model, table: Table, named: list[int], prefer_curve: bool
) -> list[int]:
    """Take the numbers and dates, or else the numbers alone; or else the categories.

    Columns that are made from others do not count. The list is empty if more than two
    are left.
    """
    every = table.every_column
    free = every.difference(named, model.unused_columns(table))
    if not free:
        raise ValueError(
            f"at must leave a column of X to draw. Got all of {listing(table.keys)}."
        )
    levelled = categories(model, table, free)
    if free == every == {0, 1} and not (levelled or prefer_curve):
        return [0, 1]

    varying = free - table.constants
    if not varying:
        varying = set(sorted(free)[:2])
    amounts = varying - levelled
    if 1 < len(amounts) <= MOST_HAND_MADE and not table.is_wide_and_sparse:
        amounts = _bases(model, table, amounts)
    for columns in amounts or varying, amounts - dates(table, amounts):
        if len(columns) <= 2:
            return sorted(columns)
    return []


def _bases(model: Model, table: Table, columns: set[int]) -> set[int]:
    """Return one or two of `columns` from which the rest were made, or else all."""
    search = Search(model, table, {}, np.arange(0))
    # A quadratic in another column may as well be what that is a root of.
    relations = [
        follower
        for follower in search.relations(_FEW_PAIRS)
        if follower.formula is not bilinear or len(set(follower.sources)) == 2
    ]
    unmade = columns - {product.target for product in search.products(relations)}

    def rank(j: int) -> tuple[bool, int]:
        # No column has more distinct values than the one that it is a function of.
        return table.is_date(j), np.unique(search.values[j]).size

    bases: set[int] = set()
    for j in sorted(filter(unmade.__contains__, search.open), key=rank, reverse=True):
        if j in search.open:
            if len(bases) == 2:
                return columns
            bases.add(j)
            search.settle([j])
    return bases or columns


def axis_scale(table: Table, column: int, is_category: bool) -> Scale:
    """Make the scale of a plotted column, unless a figure cannot show its levels."""
    if not is_category:
        return Scale.of(table, column)
    levels = tuple(table.levels(column))
    n_levels = len(levels)
    if not 0 < n_levels <= MOST_LEVELS:
        raise ValueError(
            f"features must name a category of 1 to {MOST_LEVELS} levels. Got "
            f"{table.keys[column]!r}, which has {n_levels:,}. Pass the rows of fewer "
            "levels, or choose another column."
        )
    return Scale(levels=levels)
