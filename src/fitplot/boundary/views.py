"""The strata of a boundary figure, and the one view that all its panels share."""

from typing import NamedTuple, cast

import numpy as np

from fitplot._core.data import read_grouping
from fitplot._core.messages import warn
from fitplot._core.model.model import Model
from fitplot._core.prose import as_text, listing
from fitplot._core.table import Table
from fitplot._core.types import Bools, Label
from fitplot._core.view.choice import choose_view
from fitplot._core.view.holding import has_levels, hold, read_at
from fitplot._core.view.projection import Projection, is_as_asked
from fitplot._core.view.slicing import Slice, choose_slice
from fitplot._core.view.survey import ModelsWithData
from fitplot._core.view.view import Values, View
from fitplot.boundary.options import BoundaryOptions


class Level(NamedTuple):
    """One level of `by`."""

    column: str  # the name of `by`
    value: Label
    n_missing: int  # rows that are in no panel, as they have no value of `by`

    def __str__(self) -> str:
        """Name it. A value that is no word would mean nothing without its column."""
        text = as_text(self.value)
        return text if isinstance(self.value, str) else f"{self.column} = {text}"


class Stratum(NamedTuple):
    """The rows of one level of `by`, or else all the rows."""

    level: Level | None
    held: Values  # the level's value under the position of its column, if X has that
    has_row: Bools  # (rows of X,)


def read_strata(table: Table, named: Values, options: BoundaryOptions) -> list[Stratum]:
    """List the levels of `by` that have rows to show, or else one stratum of all.

    Only rows with the levels that `at` has `named` are shown.
    """
    is_shown = has_levels(table, named)
    if options.by is None:
        return [Stratum(None, {}, is_shown)]
    by = read_grouping(options.by, table, "by")
    by.check_levels()
    if by.position in read_at(table, options.at):
        raise ValueError(
            f"by and at must name different columns. Got {by.name!r} in both. Leave it "
            "out of at, which must then be a dict."
        )
    if by.position is None and options.test is not None:
        raise ValueError(
            "by must be a column of X, to split the test rows too. Got other values."
        )

    column = by.name or "group"
    n_missing = int(np.sum(is_shown & (by.codes < 0)))
    strata = []
    for code, value in enumerate(by.levels):
        has_row = is_shown & (by.codes == code)
        held: Values = {} if by.position is None else {by.position: value}
        if has_row.any():
            strata.append(Stratum(Level(column, value, n_missing), held, has_row))
    if not strata:
        raise ValueError(
            f"at must leave some rows for by to split. Got {options.at!r}, which no "
            "row of any level has. Name fewer categories in it."
        )
    if n_missing:
        warn(f"{n_missing} of {table.n_rows} rows are left out: a missing value in by.")
    return strata


def choose_views(
    inputs: ModelsWithData,
    strata: list[Stratum],
    options: BoundaryOptions,
    shown: View | None,
) -> list[View]:
    """Choose the view, and hold each stratum's level in it. The window is not yet set.

    `shown` is the view of an earlier call on the same Axes, if there was one.
    """
    model, data = inputs[0]
    views: list[View] = []
    earlier = shown  # which all later views must match
    for stratum in strata:
        if views and isinstance(earlier, Projection):
            view = _at_level(earlier, model, data.X, stratum.held)
        else:  # other columns may follow the level, so each has a slice of its own
            view = _choose_view(inputs, options, earlier, stratum.held)
        # Only numbers have an equation; an earlier call may have made 0 and 1 numbers.
        if options.method == "analytic" or (earlier and not earlier.coded):
            view = view.on_numbers()
        # All of a panel's rows have its level, so that is no loss to be reported.
        views.append(view.unreported(stratum.held))
        earlier = views[0]
    return views


def _at_level(view: Projection, model: Model, table: Table, level: Values) -> View:
    """Hold another level. If its column is a dummy, the others of its block adapt."""
    for block in table.blocks:
        if level.keys() & block:
            held = hold(model, table, view.columns, None, view.asked | level)
            row = held.template.first_row()
            dummies = {j: row[j] for j in block if j not in view.asked}
            view = view.holding(dummies, "commonest level")
    return view.holding(level)


def _choose_view(
    inputs: ModelsWithData,
    options: BoundaryOptions,
    shown: View | None,
    level: Values,
) -> View:
    """Slice or project, keeping every row where a view that is `shown` has put it."""
    model, data = inputs[0]
    table = data.X
    features = options.features
    at = options.at
    kind = options.projection

    # Nothing of this table is drawn yet, so the view is free.
    if shown is None or list(shown.template.keys) != list(table.keys):
        if features is not None:
            return cast(View, choose_slice(model, table, features, at, also=level))
        is_analytic = options.method == "analytic"
        has_contours = options.levels is not None or options.margins
        return choose_view(
            inputs, at, kind, is_analytic, level, has_contours=has_contours
        )

    # Otherwise it must be the one that is shown, perhaps with other values held.
    if isinstance(shown, Projection):
        can_hold = level.keys().isdisjoint(shown.columns)
        if is_as_asked(shown, kind) and features is None and at is None and can_hold:
            return _at_level(shown, model, table, level)
    elif isinstance(shown, Slice) and kind is None:
        asked = shown.plotted_keys if features is None else features
        view = choose_slice(model, table, asked, at, also=level)
        if view and view.names == shown.names:
            return view
    raise ValueError(
        f"ax already shows X along {listing(shown.names)}. Got features={features!r}, "
        f"projection={kind!r:.40}, by={options.by!r:.40} and at={at!r}, which would "
        "put its rows elsewhere. Leave those out, or use another Axes."
    )
