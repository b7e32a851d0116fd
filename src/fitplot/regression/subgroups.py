"""Choosing a model's slices: one, or one for each value of `by`."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from fitplot._core.data import MOST_LEVELS, Grouping, read_grouping
from fitplot._core.labels import as_floats
from fitplot._core.model.model import Model
from fitplot._core.prose import level_name, listing
from fitplot._core.table import Table
from fitplot._core.types import At, Column, Features, Floats, Ints, Label, Vector
from fitplot._core.view.holding import has_levels, levels_at
from fitplot._core.view.slicing import Slice, choose_slice
from fitplot._core.view.view import Values, View, value_text
from fitplot.regression.result import Tag, TagKind

PERCENTILES = (10, 50, 90)  # at which a number in `by` is held


class Subgroup(NamedTuple):
    """The slice of one curve or surface, and the levels that its rows have."""

    view: Slice
    levels: Values
    tags: tuple[Tag, ...] = ()  # its value of `by`, if it has one


def holds_other_than(view: View, columns: Iterable[int]) -> bool:
    """Whether a view holds any column besides those at these positions."""
    return bool(view.unreported(columns).held)


def subgroup_of(table: Table, subgroups: list[Subgroup], by: int | None) -> Ints:
    """Return each row's position in `subgroups`, of shape (n,); -1 if it has none."""
    positions = np.full(table.n_rows, -1)
    for position, part in enumerate(subgroups):
        positions[has_levels(table, part.levels)] = position
    if by is None or by in subgroups[0].levels:
        return positions

    # `by` is a number, and each row goes with the nearest of its values.
    numbers = as_floats(table.column(by))
    values = np.array([part.tags[0].value for part in subgroups])
    nearest = np.abs(numbers[:, None] - values).argmin(axis=1)
    return np.where((positions >= 0) & ~np.isnan(numbers), nearest, -1)


def choose_subgroups(
    model: Model, table: Table, features: Features, at: At, by: Column | Vector
) -> tuple[Grouping | None, list[Subgroup]]:
    """Return what splits the figure, if anything does, and the slices.

    That is `by`, or else a category that is plotted beside another feature.
    """
    if by is None:
        view = _slice(model, table, features, at)
        plotted = view.plotted_keys
        if view.has_one_feature or not view.has_category:
            return None, [Subgroup(view, levels_at(model, table, at))]
        by = plotted.pop(1 if view.scales[1].discrete else 0)
        features = plotted

    grouping = read_grouping(by, table, "by")
    column = grouping.position
    model.check_by(table, column)
    at, asked = _without_list(table, at, column)
    named = levels_at(model, table, at)

    subgroups = []
    for tag in _tags(grouping, asked):
        held: Values = {} if column is None else {column: tag.value}
        levels = named | held if tag.kind == "level" else named
        if has_levels(table, levels).any():
            view = _slice(model, table, features, at, held)
            subgroups.append(Subgroup(view, levels, (tag,)))
            features = view.plotted_keys  # which saves the next one its search

    if not subgroups or (view.has_category and not view.has_one_feature):
        raise ValueError(
            "by needs one other column in features, or two numbers, and some rows. "
            f"Got by={grouping.name!r}, features={features!r} and at={at!r:.60}."
        )
    return grouping, subgroups


def _slice(
    model: Model, table: Table, features: Features, at: At, also: Values | None = None
) -> Slice:
    """Slice along `features` or the obvious columns, and hold `also` some others."""
    view = choose_slice(model, table, features, at, also=also, prefer_curve=True)
    if view is None:
        raise ValueError(
            f"features must pick one or two of the {table.n_columns} columns of X. "
            f"Got None. Choose from {listing(table.keys, most=40)}."
        )
    return _with_range_of_flags(model, table, view)


def _with_range_of_flags(model: Model, table: Table, view: Slice) -> Slice:
    """Let zeros and ones be the edges of a surface, or the two ends of a curve."""
    is_range = table.n_rows == 2 or not view.has_one_feature
    if not is_range or model.encoded_columns(table).intersection(view.plotted):
        return view
    numeric = view.on_numbers()
    return view if numeric.has_category else numeric


def _without_list(
    table: Table, at: At, by: int | None
) -> tuple[At, list[Label] | None]:
    """Split `at` into the held columns, and the numbers that it lists for `by`."""
    if not isinstance(at, Mapping):
        return at, None
    others = dict(at)
    for key in at:
        if table.position(key, "at") != by:
            continue
        listed = np.asarray(others.pop(key))
        is_list = listed.ndim == 1 and 0 < len(listed) <= MOST_LEVELS
        is_numeric = table.kind(by) == "number" and listed.dtype.kind in "iuf"
        if not (is_list and is_numeric and np.isfinite(listed).all()):
            raise ValueError(
                f"by must not be in at, unless it is a number and at lists 1 to "
                f"{MOST_LEVELS} values for it. Got {key!r}: {at[key]!r:.60}."
            )
        return others, listed.tolist()
    return at, None


def _tags(by: Grouping, asked: list[Label] | None) -> list[Tag]:
    """List the values of `by`: those asked for, a number's percentiles, or levels."""
    kind: TagKind
    if asked is not None:
        kind = "number"
        values = asked
    elif len(by.levels) <= MOST_LEVELS:
        kind = "level"
        # Unused categories keep their numbers, and so the others their colours.
        values = by.all_levels if len(by.all_levels) <= MOST_LEVELS else by.levels
    elif by.position is not None and by.table.kind(by.column) == "number":
        kind = "percentile"
        values = _percentiles(as_floats(by.values))
    else:
        raise ValueError(
            f"by must be a category of 1 to {MOST_LEVELS} levels, or a column of "
            f"numbers in X. Got {by.name or 'values'!r}, which has {len(by.levels):,}. "
            "Pass the rows of fewer levels, or choose another column."
        )

    write = value_text if kind == "percentile" else level_name
    return [
        Tag(kind, by.name, value, write(value), number)
        for number, value in enumerate(dict.fromkeys(values))
        if kind != "level" or value in by.levels
    ]


def _percentiles(numbers: Floats) -> list[Label]:
    """Return the `PERCENTILES` of some numbers, rounded if all of those are whole."""
    numbers = numbers[np.isfinite(numbers)]
    found = np.percentile(numbers, PERCENTILES).tolist()
    return found if (numbers % 1).any() else [round(value) for value in found]
