"""The way between the picture and the model's rows."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from numbers import Number
from typing import ClassVar, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from fitplot._core.arrays import finite_rows
from fitplot._core.messages import warn
from fitplot._core.prose import as_text, count, listing, series
from fitplot._core.sampling import in_batches, sample_range
from fitplot._core.scale import FREE, LINEAR, AxisState, Scale
from fitplot._core.table import Cells, Table
from fitplot._core.types import (
    Array,
    Ask,
    AskedLimits,
    Bools,
    Column,
    Floats,
    Ints,
    Points,
    Rows,
)

_MOST_FILLED = 2000  # cells that a sparse row is taken to have, in sizing batches
_PROBES = 8  # points that are tried alone, to tell whether an error is the window's
_FEW_HELD = 3  # a note has room to give so many values, whatever they are
_MOST_NOTED_LEVELS = 6
_MOST_ITEMS = 6  # that are printed of a held list; an embedding has hundreds
_SHORT_NUMBER = 6  # letters
_MOST_LISTED = 100  # more medians than this would drown a caption

Values = dict[int, object]  # by the position of their column
Known = dict[int, Floats]  # some columns of n rows, in the numbers of their scales
# Why a column is held at its value, in the order in which a caption gives them.
Reason = Literal[
    "set by the user", "commonest level", "median", "computed from the others"
]
_PLURALS = {"commonest level": "commonest levels", "median": "medians"}


@dataclass(frozen=True)
class View(ABC):
    """A line or sheet through feature space, and the window on it that is drawn.

    It holds no model and one row of data. A boundary along one feature has a second
    scale, for its height, which the rows do not depend on.
    """

    template: Table  # one row, with the value of every column that does not vary
    columns: list[int]  # the columns that vary over the picture
    held: dict[Column, object]  # those of the others that a figure reports
    names: tuple[str, ...]  # of the axes along which the rows vary
    scales: tuple[Scale, ...]
    # The scales of those of `columns` that hold levels or dates, by column.
    coded: dict[int, Scale] = field(default_factory=dict, kw_only=True)
    asked: Values = field(kw_only=True)  # the held values that the user has named
    reasons: dict[Column, Reason] = field(kw_only=True)  # for each of `held`
    trending: int = field(default=0, kw_only=True)  # columns that follow their trend
    is_average: ClassVar[bool] = False

    @abstractmethod
    def locate(self, table: Table) -> Points:
        """Return where each row lies in the picture, as (rows, axes)."""

    @abstractmethod
    def rows(self, points: Points) -> Rows:
        """Build rows for the model, in the kind of container that X was."""

    @property
    def has_one_feature(self) -> bool:
        """Whether the rows vary along x alone."""
        return len(self.names) == 1

    @property
    def has_category(self) -> bool:
        """Whether some axis shows levels."""
        return any(scale.discrete for scale in self.scales)

    @property
    def x_scale(self) -> Scale:
        return self.scales[0]

    @property
    def labels(self) -> tuple[str, ...]:
        """What a figure writes along the axes."""
        return self.names

    @property
    def where(self) -> str:
        """What a caption says after "Decision regions of the model"."""
        return f"along {series(self.names)}"

    def can_judge(self, points: Points) -> Bools:
        """Flag the places of the rows on which the picture can fairly be judged."""
        return np.ones(len(points), dtype=bool)

    def fair_places(self, sample: Table, rows: Ints) -> Points:
        """Locate `sample`, X at `rows`, with NaN for rows that would flatter a view."""
        return self.locate(sample)

    @property
    def is_whole(self) -> bool:
        """Whether a row's place in the picture says all that the model sees of it."""
        return False

    @property
    def is_affine(self) -> bool:
        """Whether the columns are linear in the picture's coordinates."""
        return False

    @property
    def has_powers(self) -> bool:
        """Whether some columns are products of powers, as those of a polynomial are."""
        return False

    @property
    def floats(self) -> list[int]:
        """The columns that are floats in the rows that are built."""
        return [j for j in self.columns if j not in self.coded]

    def keys_of(self, columns: Iterable[int]) -> list[Column]:
        """Return what users call the columns at these positions."""
        return self.template.keys_of(columns)

    def unreported(self, columns: Iterable[int]) -> Self:
        """Leave some columns out of `held`. The rows that are built stay the same."""
        keys = self.keys_of(columns)
        held = {key: value for key, value in self.held.items() if key not in keys}
        return replace(self, held=held)

    def holding(self, values: Values, reason: Reason = "set by the user") -> Self:
        """Hold some columns at other values."""
        template = self.template.with_values(values)
        row = dict(zip(template.keys, template.first_row(), strict=True))
        return replace(
            self,
            template=template,
            held={key: row[key] for key in self.held},
            reasons=self.reasons | dict.fromkeys(self.keys_of(values), reason),
        )

    def thinned(self, n_rows: int) -> Self:
        """Return a view that asks the model about at most `n_rows` for each point."""
        return self

    def on_numbers(self) -> Self:
        """Let any axes of 0 and 1 take the values between, before it is framed."""
        return self

    def snapped(self, points: Points) -> Points:
        """Move points to the nearest level or date, where the model will see them."""
        return np.column_stack([*map(Scale.snapped, self.scales, points.T)])

    def _rows_with(self, values: Floats) -> Rows:
        """Build rows that have `values` (n, columns), and the template's elsewhere."""
        return self.template.repeat_with(self.columns, values, self._decoded(values))

    def _decoded(self, values: Floats) -> Cells:
        """Return the levels and dates that some of `values` (n, columns) stand for."""
        return {
            j: scale.decode(values[:, self.columns.index(j)])
            for j, scale in self.coded.items()
        }

    def to_features(self, points: ArrayLike) -> Rows:
        """Like `rows`, for points that a user gives."""
        values = np.asarray(points, dtype=float)
        n_axes = len(self.scales)
        if values.shape[1:] != (n_axes,):
            raise ValueError(
                f"points must have the shape (m, {n_axes}). Got {values.shape}."
            )
        return self.rows(values)

    def evaluate(self, function: Ask, points: Points) -> Array:
        """Call a model at some points (n, axes), and return its n answers.

        Its exceptions pass. They name the window if it answers in a part of that.
        """
        try:
            return self._ask(function, points)
        except Exception as error:
            if np.isfinite(self.limits).all() and self._has_answers(function, points):
                error.add_note(
                    f"The model answers in only a part of the window {self.window}. "
                    "Pass limits within that part."
                )
            raise

    def evaluate_unit(self, function: Ask, unit: Points) -> Array:
        """Like `evaluate`, for points (n, axes) of the unit square."""
        return self.evaluate(function, self.to_data(unit))

    def _ask(self, function: Ask, points: Points) -> Array:
        return in_batches(lambda part: function(self.rows(part)), points, self._width)

    def _has_answers(self, function: Ask, points: Points) -> bool:
        """Whether a model that has failed on `points` succeeds on one of them."""
        for point in points[sample_range(len(points), _PROBES)]:
            # Repeated, so that a wrong shape of the answers is still an error.
            with suppress(Exception):  # the caller raises the first of its kind
                self._ask(function, np.tile(point, (_PROBES, 1)))
                return True
        return False

    @property
    def _width(self) -> int:
        """The cells that a row takes in memory."""
        if self.template.is_sparse:
            return min(len(self.columns), _MOST_FILLED) + self.template.data.nnz
        return self.template.n_columns

    def answers(self, function: Ask, table: Table, rows: Ints) -> Array:
        """Call a model on real rows, with the dtypes of the rows that are built."""
        return table.evaluate(function, rows, self.floats)

    def framed(
        self,
        points: Points,
        asked: Sequence[AskedLimits],
        states: Sequence[AxisState] = (FREE, FREE),
    ) -> Self:
        """Set the window round finite points, given (xlim, ylim) and the Axes."""
        scales = map(Scale.framed, self.scales, points.T, asked, states, "xy")
        return replace(self, scales=tuple(scales))

    def linear(self) -> Self:
        """Return the same window without log scales, where lines are straight."""
        scales = (replace(scale, transform=LINEAR) for scale in self.scales)
        return replace(self, scales=tuple(scales))

    @property
    def is_linear(self) -> bool:
        return all(scale.is_linear for scale in self.scales)

    @property
    def limits(self) -> Floats:
        """A row (low, high) for each axis."""
        return np.array([scale.limits for scale in self.scales])

    @property
    def window(self) -> str:
        """The limits, for a message."""
        axes = zip("xy", self.limits, strict=False)
        return ", ".join(f"{k}lim=({low:.8g}, {high:.8g})" for k, (low, high) in axes)

    @property
    def epsilon(self) -> float:
        """The relative precision with which the model is told of a point."""
        return self.template.epsilon(self.columns)

    @property
    def precision(self) -> float:
        """The smallest step that the model can notice, as a share of a side."""
        sizes = np.abs(self.limits).max(axis=1) / np.ptp(self.limits, axis=1)
        return self.epsilon * sizes.max(initial=1)

    def to_data(self, unit: Points) -> Points:
        """Map the unit square onto the window."""
        return np.column_stack([*map(Scale.to_data, self.scales, unit.T)])

    def to_unit(self, points: Points) -> Points:
        """Map the window onto the unit square."""
        return np.column_stack([*map(Scale.to_unit, self.scales, points.T)])

    def contains(self, points: Points) -> Bools:
        """Flag the points that lie in the window."""
        axes = zip(points.T, self.limits, strict=True)
        return np.all([(v >= low) & (v <= high) for v, (low, high) in axes], axis=0)

    def sentences(self) -> list[str]:
        """Give every held value and its reason, for a caption."""
        groups = []
        for reason in get_args(Reason):
            keys = self._held_as(reason)
            n_keys = len(keys)
            listed = self._settings(keys)
            if n_keys > 1 and reason in _PLURALS:
                reason = _PLURALS[reason]
                if n_keys > _MOST_LISTED:
                    listed = f"{n_keys:,} other columns"
            if keys:
                groups.append(f"{listed} ({reason})")
        return [f"Held: {'; '.join(groups)}."] if groups else []

    def describe_held(self) -> list[str]:
        """Word a note on the columns that are not plotted, ever more briefly."""
        wordings = [*self._held_wordings()]
        if not self.trending:
            return wordings
        if wordings:
            return [f"{text}; others follow their trend" for text in wordings]
        return ["Other features follow a linear trend", "Others follow their trend"]

    def _held_wordings(self) -> Iterator[str]:
        """Give what the user set, ever fewer categories, and a count of the rest."""
        n_held = len(self.held)
        asked = self.asked_keys
        # A one-hot column at 0 tells little.
        commonest = self._held_as("commonest level")
        levels = [key for key in commonest if not _is_zero(self.held[key])]
        listed = asked + levels[:_MOST_NOTED_LEVELS]

        n_rest = n_held - len(listed)
        if n_rest and n_held <= _FEW_HELD:
            yield f"Held: {self._settings(dict.fromkeys([*listed, *self.held]))}"
        while listed:
            rest = f" and {n_rest:,} more" if n_rest else ""
            yield f"Held: {self._settings(listed)}{rest}"
            if listed == asked:
                return
            listed.pop()
            n_rest += 1
        if n_held:
            yield f"{count(n_held, 'feature')} held"

    @property
    def asked_keys(self) -> list[Column]:
        """Those of `held` that the user has named."""
        return [key for key in self.keys_of(self.asked) if key in self.held]

    def _held_as(self, reason: Reason) -> list[Column]:
        return [key for key in self.held if self.reasons[key] == reason]

    def _settings(self, keys: Iterable[Column]) -> str:
        """Write some held columns as "a = 1, b = low"."""
        prefix = "" if self.template.is_named else "x"
        return ", ".join(
            f"{prefix}{as_text(k)} = {value_text(self.held[k])}" for k in keys
        )


def read_columns(table: Table, scales: dict[int, Scale]) -> Known:
    """Read the columns that have `scales`, in the numbers of those."""
    return {j: scale.encode(table.column(j)) for j, scale in scales.items()}


def placed_rows(points: Points, names: Sequence[str]) -> Ints:
    """Return the rows that have a place in the picture, and warn of the others."""
    n_rows = len(points)
    if np.isfinite(points).all():
        return np.arange(n_rows)
    check_finite(points, names)
    rows = np.flatnonzero(finite_rows(points))
    missing = f"a missing value in {' or '.join(map(repr, names))}"
    if not rows.size:
        raise ValueError(f"X must have a row to draw. Every row has {missing}.")
    warn(f"{n_rows - rows.size} of {n_rows} rows are left out: {missing}.")
    return rows


def check_finite(points: Points, names: Iterable[str]) -> None:
    """Refuse infinite values, which have no place in any window."""
    for name, infinite in zip(names, np.isinf(points).sum(axis=0), strict=True):
        if infinite:
            raise ValueError(
                f"X and y must be finite where they are drawn. Got {infinite} infinite "
                f"value(s) in {name!r}. Drop those rows or make the values NaN."
            )


def value_text(value: object) -> str:
    """Print a value in full if that is short, and else to four digits."""
    if isinstance(value, list | np.ndarray):
        more = ", ..." if len(value) > _MOST_ITEMS else ""
        return f"[{listing(value[:_MOST_ITEMS])}{more}]"
    if not isinstance(value, float):
        return as_text(value)
    text = f"{value:z.7g}"
    if len(text) <= _SHORT_NUMBER:
        return text
    # In this range, four digits would need an exponent, or be no shorter.
    return f"{value:.0f}" if 1e3 <= abs(value) < 1e7 else f"{value:.4g}"


def _is_zero(value: object) -> bool:
    """Compare only numbers: with an array or pandas' NA, == gives no truth value."""
    return isinstance(value, Number) and value == 0
