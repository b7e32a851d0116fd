"""Turning columns of any kind into numeric features, and features back into columns."""

from typing import Any, TypeAlias

import numpy as np

from fitplot._core.arrays import rank_among_equals
from fitplot._core.scale import Scale
from fitplot._core.table import Table
from fitplot._core.types import Floats
from fitplot._core.view.holding import dates, scale_of_levels
from fitplot._core.view.view import check_finite

Matrix: TypeAlias = Any  # a dense or a sparse array, with a row for each row of X

_MOST_LEVELS = 200  # a column with more is an id or free text, and is held
_NUMBER = Scale()


class Encoding:
    """A feature for each number or date, and an indicator for each category's level.

    A category of two levels has just the indicator of the second, as a column of 0
    and 1 has.
    """

    def __init__(self, columns: list[int], coded: dict[int, Scale]) -> None:
        self.columns = columns  # of X
        self.coded = coded  # the scales of those that hold levels or dates
        n_levels = np.zeros_like(columns)  # there may be many, of which few are coded
        for j, scale in coded.items():
            n_levels[columns.index(j)] = len(scale.levels)
        is_split = n_levels > 2  # into several features
        widths = np.where(is_split, n_levels, 1)
        self._starts = np.cumsum(widths) - widths  # each column's first feature

        # For each feature: its column's position in `columns`, and its level's. A
        # column's only feature counts as level 1, so that `decode` keeps its value.
        self.sources = np.repeat(np.arange(n_levels.size), widths)
        ranks = rank_among_equals(self.sources)
        self._levels = np.where(is_split[self.sources], ranks, 1)
        self.is_indicator = np.repeat(n_levels > 0, widths)

    def features(self, table: Table, fill: Floats | float) -> Matrix:
        """Return (rows, features) floats, with `fill` for missing values."""
        values = coordinates(table, self.columns, self.coded)
        if table.is_sparse:
            return values
        features = self._of_matrix(values) if self.coded else values
        return np.where(np.isnan(features), fill, features)

    def of(self, *columns: Floats) -> Floats:
        """Turn each column's coordinates (n,) into (n, features)."""
        return self._of_matrix(np.column_stack(columns))

    def _of_matrix(self, values: Floats) -> Floats:
        """Turn dense `coordinates` into (n, features). What is missing stays NaN."""
        values = values[:, self.sources]
        is_level = self.is_indicator & ~np.isnan(values)
        return np.where(is_level, values == self._levels, values)

    def decode(self, features: Floats) -> Floats:
        """Turn features, whose indicators are all 0 or 1, into `coordinates`."""
        return np.add.reduceat(features * self._levels, self._starts, axis=1)

    def describe(self) -> str:
        """Say for a caption how dense columns are turned into features."""
        levels = {scale.levels for scale in self.coded.values()}
        if levels - {(), (0, 1)}:
            return "numbers standardised and an indicator for each level"
        if (0, 1) in levels:
            return "numbers standardised except in columns of 0 and 1"
        return "numbers standardised"

    def name(self, table: Table, feature: int) -> str:
        """Name a feature as "age" or "city = Oslo"."""
        column = self.columns[self.sources[feature]]
        name = table.name(column)
        scale = self.coded.get(column, _NUMBER)
        if scale.levels in ((), (0, 1)):
            return name
        return f"{name} = {scale.names[self._levels[feature]]}"


def coordinates(table: Table, columns: list[int], coded: dict[int, Scale]) -> Matrix:
    """Return (rows, columns) floats: a level's position, and NaN if missing."""
    if table.is_sparse:
        return table.data[:, columns].astype(float)
    encoded = [coded.get(j, _NUMBER).encode(table.column(j)) for j in columns]
    values = np.column_stack(encoded)
    check_finite(values, map(table.name, columns))
    return values


def make_encoding(sample: Table, columns: set[int], levelled: set[int]) -> Encoding:
    """Encode some columns, those in `levelled` as categories.

    A category is left out if it has one level or too many, or cells such as lists.
    """
    coded = {j: Scale.of(sample, j) for j in dates(sample, columns)}
    for j in levelled:
        scale = scale_of_levels(sample, j)
        if 1 < len(scale.levels) <= _MOST_LEVELS:
            coded[j] = scale
    usable = sorted(columns - levelled.difference(coded))
    n_usable = len(usable)
    if n_usable < 2:
        raise ValueError(
            f"projection needs two columns that vary. Got {n_usable}. Leave "
            "projection out, or choose the axes with features=."
        )
    # Sorted by their contents, so that the order in X settles no sign and no tie.
    values = coordinates(sample, usable, coded)
    mixture = np.random.default_rng(0).random(sample.n_rows)
    order = np.argsort(np.nan_to_num(values).T @ mixture)
    return Encoding([usable[k] for k in order], coded)
