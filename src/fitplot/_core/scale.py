"""One axis of a picture: its limits, and the way between the data and the page."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from fitplot._core.messages import warn
from fitplot._core.types import AskedLimits, Bools, Floats, Limits

_PADDING = 0.06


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

    def can_show(self, values: Floats) -> Bools:
        """Flag the values that have a place on it: on a log scale, the positive."""
        if self.transform == LINEAR:
            return np.isfinite(values)
        with np.errstate(all="ignore"):
            nudged = self.transform.back(self.transform.forward(values) - 1e-3)
            return np.isfinite(values) & (nudged < values)


FREE = AxisState()  # an axis that is still to be made


@dataclass(frozen=True)
class Scale:
    """An axis of numbers. Unit coordinates run from 0 to 1, evenly on the page."""

    low: float = np.nan  # until it is framed
    high: float = np.nan
    transform: Transform = LINEAR

    @property
    def limits(self) -> Limits:
        return (self.low, self.high)

    @property
    def is_linear(self) -> bool:
        return self.transform == LINEAR

    def to_data(self, unit: Floats) -> Floats:
        start, stop = self.transform.forward(np.array(self.limits))
        values = self.transform.back(start + unit * (stop - start))
        values[unit <= 0], values[unit >= 1] = self.limits  # in spite of rounding
        return values.clip(*self.limits)

    def to_unit(self, values: Floats) -> Floats:
        start, stop = self.transform.forward(np.array(self.limits))
        return (self.transform.forward(values) - start) / (stop - start)

    def framed(
        self, values: Floats, asked: AskedLimits, state: AxisState, axis: str
    ) -> Self:
        """Frame finite values on "x" or "y": as `asked`, as fixed, or with padding."""
        values = _showable(values, state, axis)
        low, high = state.fixed or _padded(values, state)
        if asked is not None:
            try:
                ends = zip(asked, (low, high), strict=True)
                low, high = (own if end is None else float(end) for end, own in ends)
            except (TypeError, ValueError):
                low = high = np.nan
        if low == high or not state.can_show(np.array([low, high])).all():
            raise ValueError(
                f"{axis}lim must be two different finite numbers that the axis' scale "
                f"can show. Got {(low, high) if asked is None else asked!r}."
            )
        low, high = sorted([float(low), float(high)])
        return replace(self, low=low, high=high, transform=state.transform)


def _showable(values: Floats, state: AxisState, axis: str) -> Floats:
    if state.transform == LINEAR or (shown := state.can_show(values)).all():
        return values
    message = f"rows are off the {axis} axis' scale, as 0 is off a log scale"
    if not shown.any():
        raise ValueError(f"X must suit the Axes. All {len(values)} {message}.")
    warn(f"{np.count_nonzero(~shown)} of {len(values)} {message}, and do not show.")
    return values[shown]


def _padded(values: Floats, state: AxisState) -> Limits:
    least, most = values.min(), values.max()
    start, stop = state.transform.forward(np.array([least, most]))
    padding = _PADDING * (stop - start) or 0.1 * abs(start) or 1.0
    low, high = state.transform.back(np.array([start - padding, stop + padding]))
    # Counts, and whatever goes into a logarithm, must keep their sign.
    if least >= 0 >= low:
        low = least / 2
    elif most <= 0 <= high:
        high = most / 2
    if state.shown and state.can_show(np.array(state.shown)).all():
        return (min(low, state.shown[0]), max(high, state.shown[1]))
    return (low, high)
