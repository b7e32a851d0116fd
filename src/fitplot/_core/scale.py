"""One axis of a picture: its limits, and the way between the data and the page."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np

from fitplot._core.arrays import Default
from fitplot._core.labels import as_array, as_floats, codes_among
from fitplot._core.messages import warn
from fitplot._core.prose import level_name, listing
from fitplot._core.table import Table, as_dates
from fitplot._core.types import Array, AskedLimits, Bools, Floats, Label, Limits

_PADDING = 0.06  # of the data's range, on each side
_SPREAD = 0.6  # the share of a level's width that its rows cover
_SMALL_STEP = 1e-3  # in the units that are even on the page, such as decades
_DAY = np.timedelta64(1, "D")


class Transform(NamedTuple):
    """The functions of an axis that is not linear, such as the logarithm and back."""

    forward: Callable[[Floats], Floats]
    back: Callable[[Floats], Floats]


LINEAR = Transform(np.asarray, np.asarray)


@dataclass(frozen=True)
class AxisState:
    """What an axis that exists already asks of a picture."""

    fixed: Limits | None = None  # limits that the user has set
    shown: Limits | None = None  # the extent of what is drawn already
    transform: Transform = LINEAR
    names: dict[float, str] = field(default_factory=dict)  # of its levels, by place
    has_categories: bool = False  # whether those are matplotlib's, not just ticks
    takes_dates: bool = True  # whether it places them at matplotlib's date numbers

    def can_show(self, values: Floats) -> Bools:
        """Flag the values that have a place on it: on a log scale, the positive."""
        if self.transform == LINEAR:
            return np.isfinite(values)
        with np.errstate(all="ignore"):
            # A value has a place if a small step down the page leads to a lesser one.
            nudged = self.transform.back(self.transform.forward(values) - _SMALL_STEP)
            return np.isfinite(values) & (nudged < values)


FREE = AxisState()  # an axis that is still to be made


@dataclass(frozen=True)
class Scale:
    """An axis of numbers, of a category's levels, or of dates.

    Levels lie at 0, 1, ..., and dates at matplotlib's date numbers. Unit coordinates
    run from 0 to 1, evenly on the page.
    """

    low: float = np.nan  # until it is framed
    high: float = np.nan
    transform: Transform = LINEAR
    levels: tuple[Label, ...] = ()
    epoch: np.datetime64 | None = None  # the date at 0, in the unit of the column
    zone: str | None = None  # in which dates are shown; their coordinates are in UTC

    @classmethod
    def of(cls, table: Table, column: int) -> Self:
        """Make an axis for numbers, or for dates from matplotlib's present epoch."""
        if not table.is_date(column):
            return cls()
        dates = sys.modules.get("matplotlib.dates")  # which every Axes has loaded
        epoch = np.datetime64(dates.get_epoch() if dates else "1970")
        unit = np.datetime_data(as_dates(table.column(column)).dtype)[0]
        # A date number is too coarse for nanoseconds, and months have no one length.
        unit = {"ns": "us", "W": "D", "M": "D", "Y": "D"}.get(unit, unit)
        return cls(epoch=epoch.astype(f"datetime64[{unit}]"), zone=table.zone(column))

    @property
    def discrete(self) -> bool:
        return bool(self.levels)

    @property
    def is_date(self) -> bool:
        return self.epoch is not None

    @property
    def is_number(self) -> bool:
        return not (self.discrete or self.is_date)

    @property
    def names(self) -> list[str]:
        """The levels as text."""
        return [level_name(level) for level in self.levels]

    def encode(self, values: Array) -> Floats:
        """Return the coordinates of a column's values; NaN where there is none."""
        if self.epoch is not None:
            return (as_dates(values).astype("datetime64[us]") - self.epoch) / _DAY
        if not self.discrete:
            return as_floats(values)
        return codes_among(values, self.levels, absent=np.nan)

    def decode(self, coordinates: Floats) -> Array:
        """Return the nearest level, or the nearest date that the column can hold."""
        if self.epoch is not None:
            unit: Any = np.datetime_data(self.epoch.dtype)
            tick = np.timedelta64(1, unit)
            return self.epoch + np.rint(coordinates * (_DAY / tick)).astype(tick.dtype)
        if not self.discrete:
            return coordinates
        nearest = np.rint(coordinates).astype(int)
        return as_array(self.levels).take(nearest, mode="clip")

    def snapped(self, coordinates: Floats) -> Floats:
        """Move coordinates to the nearest that the column can hold."""
        return self.encode(self.decode(coordinates))

    def spread(self, coordinates: Floats, axis: int = 0) -> Floats:
        """Spread each level's rows evenly across it, differently for x (0) and y."""
        placed = coordinates.astype(float)
        for level in range(len(self.levels)):
            rows = np.flatnonzero(coordinates == level)
            # Shuffled, so that the order of the rows draws no pattern.
            order = np.random.default_rng(axis).permutation(len(rows))
            placed[rows] += _SPREAD * ((order + 0.5) / len(rows) - 0.5)
        return placed

    @property
    def limits(self) -> Limits:
        return (self.low, self.high)

    @property
    def is_linear(self) -> bool:
        return self.transform == LINEAR

    @property
    def _ends(self) -> Floats:
        """The limits in the units that are even on the page, such as logarithms."""
        return self.transform.forward(np.array(self.limits))

    def to_data(self, unit: Floats) -> Floats:
        start, stop = self._ends
        values = self.transform.back(start + unit * (stop - start))
        values[unit <= 0] = self.low  # in spite of rounding
        values[unit >= 1] = self.high
        return values.clip(*self.limits)

    def to_unit(self, values: Floats) -> Floats:
        start, stop = self._ends
        return (self.transform.forward(values) - start) / (stop - start)

    def check(self, state: AxisState, axis: str) -> None:
        """Refuse an existing "x" or "y" axis whose labels would be false for this."""
        if self.discrete and state.transform != LINEAR:
            raise ValueError(
                f"ax must have a linear {axis} axis for a category. Got a log or other "
                f"scale, on which the levels {listing(self.names)} have no place."
            )
        if self.is_date and not state.takes_dates:
            raise ValueError(
                f"ax must count days on its {axis} axis, as matplotlib does. Got one "
                "in other units, such as pandas' months. Pass x_compat=True to "
                "pandas' plot."
            )
        if self._clashes(state):
            shown = ", ".join(f"{name!r} at {at:g}" for at, name in state.names.items())
            wanted = f"numbers on its {axis} axis"
            if self.discrete:
                names = listing(self.names)
                wanted = f"the levels of X on its {axis} axis: {names} at 0, 1, ..."
            raise ValueError(
                f"ax must have {wanted}. Got one that shows or shares {shown:.200}. "
                "Give the other plot the same places and names, as with boxplot's "
                "positions=; or pass all the rows and pick some with at=; or use an "
                "Axes of its own."
            )

    def _clashes(self, state: AxisState) -> bool:
        """Whether an axis names any place otherwise than this scale does."""
        shown = state.names.items()
        if not self.discrete:  # the categories "0" and "1" are true of numbers too
            return state.has_categories and any(name != f"{at:g}" for at, name in shown)
        # Another plot may have added levels after ours.
        first = [*shown][: len(self.levels)]
        return bool(shown) and first != [*enumerate(self.names)]

    def framed(
        self, values: Floats, asked: AskedLimits, state: AxisState, axis: str
    ) -> Self:
        """Frame finite values on "x" or "y": as `asked`, as fixed, or with padding."""
        self.check(state, axis)
        values = _showable(values, state, axis)
        if state.fixed:
            low, high = state.fixed
        elif self.discrete:
            low = -0.5
            high = len(self.levels) - 0.5
        else:
            low, high = _padded(values, state, self.is_date)
        if asked is not None:
            low, high = self._asked_limits(asked, (low, high))
        if low == high or not state.can_show(np.array([low, high])).all():
            raise ValueError(
                f"{axis}lim must be two different finite numbers that the axis' scale "
                f"can show. Got {(low, high) if asked is None else asked!r}."
            )
        low, high = sorted([float(low), float(high)])
        return replace(self, low=low, high=high, transform=state.transform)

    def _asked_limits(self, asked: Sequence[object], default: Limits) -> Limits:
        """Read xlim or ylim, where None is the `default`. NaN if it cannot be read."""
        try:
            first, last = asked
            start, stop = map(self._limit, (first, last), default)
        except (TypeError, ValueError):
            return np.nan, np.nan
        # A level that is given by its name shows whole.
        half = np.copysign(0.5, stop - start) if self.discrete else 0
        start -= 0 if isinstance(first, Real | None) else half
        stop += 0 if isinstance(last, Real | None) else half
        return start, stop

    def as_coordinates(self, asked: AskedLimits) -> AskedLimits:
        """Read limits that `framed` has accepted, so that they can be compared."""
        if asked is None:
            return None
        return [self._limit(end, None) for end in asked]

    def _limit(self, end: Any, default: Default) -> float | Default:
        """Read a limit: a coordinate, a date, a level's name, or None for `default`."""
        if end is None:
            return default
        if self.is_number or isinstance(end, Real):
            return float(end)
        return self.encode(np.array([end], dtype=object))[0]


def _showable(values: Floats, state: AxisState, axis: str) -> Floats:
    """Return the values that have a place on the axis, and warn of the others."""
    shown = state.can_show(values)
    if shown.all():
        return values
    message = f"rows are off the {axis} axis' scale, as 0 is off a log scale"
    if not shown.any():
        raise ValueError(f"X must suit the Axes. All {len(values)} {message}.")
    warn(f"{np.count_nonzero(~shown)} of {len(values)} {message}, and do not show.")
    return values[shown]


def _padded(values: Floats, state: AxisState, is_date: bool) -> Limits:
    """Return limits a little beyond the values, and round what is drawn already."""
    least = values.min()
    most = values.max()
    start, stop = state.transform.forward(np.array([least, most]))
    if stop > start:
        padding = _PADDING * (stop - start)
    else:  # one value: a tenth of it each way, or else one unit
        padding = 1.0 if is_date or start == 0 else 0.1 * abs(start)
    low, high = state.transform.back(np.array([start - padding, stop + padding]))
    # Counts, and whatever goes into a logarithm, must keep their sign.
    if least >= 0 >= low:
        low = least / 2
    elif most <= 0 <= high:
        high = most / 2
    if state.shown and state.can_show(np.array(state.shown)).all():
        return (min(low, *state.shown), max(high, *state.shown))
    return (low, high)
