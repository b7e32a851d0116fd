"""The part of the plane that is drawn."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError

from fitplot._inputs.calling import warn
from fitplot._inputs.plane import Plane

_PADDING = 0.06

Transform = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class AxisView:
    """What an existing axis asks of the window."""

    fixed: tuple[float, float] | None = None  # limits that the user has set
    shown: tuple[float, float] | None = None  # the extent of what is drawn already
    scale: tuple[Transform, Transform] | None = None  # to the page and back


@dataclass(frozen=True)
class Span:
    """One axis of the window. Unit coordinates run from 0 to 1 evenly on the page."""

    low: float
    high: float
    scale: tuple[Transform, Transform] | None = None

    @property
    def limits(self) -> tuple[float, float]:
        return (self.low, self.high)

    def to_data(self, unit: np.ndarray) -> np.ndarray:
        if self.scale is None:
            values = self.low + unit * (self.high - self.low)
        else:
            start, stop = self.scale[0](np.array(self.limits))
            values = self.scale[1](start + unit * (stop - start))
            values[unit <= 0] = self.low
        values[unit >= 1] = self.high  # exactly, in spite of rounding
        return np.minimum(np.maximum(values, self.low), self.high)

    def to_unit(self, values: np.ndarray) -> np.ndarray:
        forward = self.scale[0] if self.scale else np.asarray
        start, stop = forward(np.array(self.limits))
        return (forward(values) - start) / (stop - start)


@dataclass(frozen=True)
class Window:
    """One span for each axis of the picture."""

    spans: tuple[Span, ...]

    @property
    def limits(self) -> np.ndarray:
        """A row (low, high) for each axis."""
        return np.array([span.limits for span in self.spans])

    @property
    def is_linear(self) -> bool:
        return all(span.scale is None for span in self.spans)

    def to_data(self, unit: np.ndarray) -> np.ndarray:
        return np.column_stack(
            [s.to_data(unit[:, k]) for k, s in enumerate(self.spans)]
        )

    def to_unit(self, points: np.ndarray) -> np.ndarray:
        return np.column_stack(
            [s.to_unit(points[:, k]) for k, s in enumerate(self.spans)]
        )

    def contains(self, points: np.ndarray) -> np.ndarray:
        inside = (
            (v >= s.low) & (v <= s.high)
            for v, s in zip(points.T, self.spans, strict=True)
        )
        return reduce(np.logical_and, inside)

    def precision(self, plane: Plane) -> float:
        """Return the smallest step that the model can notice, as a share of a side."""
        sizes = np.abs(self.limits).max(axis=1) / np.diff(self.limits)[:, 0]
        return float(plane.epsilon * max(1.0, sizes.max()))

    def describe(self) -> str:
        return ", ".join(
            f"{axis}lim=({span.low:.8g}, {span.high:.8g})"
            for axis, span in zip("xy", self.spans, strict=False)
        )

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Let a model's own exception through, with the window that caused it."""
        try:
            yield
        except NotFittedError:
            raise
        except Exception as error:
            error.add_note(
                f"fitplot was asking the model about the window {self.describe()}. If "
                "the model is defined in only a part of it, pass limits within that."
            )
            raise


def spread(n: int) -> np.ndarray:
    """Return points that cover the unit square evenly and share no coordinate."""
    steps = np.arange(n) + 0.5
    return np.column_stack([steps / n, np.modf(steps * (5**0.5 - 1) / 2)[0]])


def nearby_order(unit: np.ndarray) -> np.ndarray:
    """Order points so that each lies near the last: trees then answer twice as fast."""
    return np.argsort(np.floor(12 * unit[:, 0]) + unit[:, 1])


def make_window(
    points: np.ndarray, limits: Sequence[Any], views: Sequence[AxisView] = ()
) -> Window:
    """Frame finite points: by `limits` (xlim, ylim), by the Axes, or with padding."""
    axes = zip(points.T, limits, views or [AxisView()] * 2, "xy", strict=False)
    return Window(tuple(make_span(*axis) for axis in axes))


def make_span(values: np.ndarray, limits: Any, view: AxisView, axis: str) -> Span:
    """Frame the values on one axis, "x" or "y"."""
    if view.scale and not (shown := can_show(values, view)).all():
        message = f"rows are off the {axis} axis' scale, as 0 is off a log scale"
        if not shown.any():
            raise ValueError(f"X must suit the Axes. All {len(values)} {message}.")
        warn(f"{np.count_nonzero(~shown)} of {len(values)} {message}, and do not show.")
        values = values[shown]
    low, high = view.fixed or _padded(values, view)
    if limits is not None:
        try:
            low, high = (
                default if given is None else float(given)
                for given, default in zip(limits, (low, high), strict=True)
            )
        except (TypeError, ValueError):
            low = high = np.nan
    if low == high or not can_show(np.array([low, high]), view).all():
        raise ValueError(
            f"{axis}lim must be two different finite numbers that the axis' scale can "
            f"show. Got {(low, high) if limits is None else limits!r}."
        )
    return Span(float(min(low, high)), float(max(low, high)), view.scale)


def _padded(values: np.ndarray, view: AxisView) -> tuple[float, float]:
    forward, back = view.scale or (np.asarray, np.asarray)
    least, most = values.min(), values.max()
    start, stop = forward(np.array([least, most]))
    padding = _PADDING * (stop - start) or 0.1 * abs(start) or 1.0
    low, high = back(np.array([start - padding, stop + padding]))
    # Counts, and whatever goes into a logarithm, must keep their sign.
    if least >= 0 >= low:
        low = least / 2
    elif most <= 0 <= high:
        high = most / 2
    if view.shown and can_show(np.array(view.shown), view).all():
        return (min(low, view.shown[0]), max(high, view.shown[1]))
    return (low, high)


def can_show(values: np.ndarray, view: AxisView) -> np.ndarray:
    """Flag the values that have a place on the axis: on a log scale, the positive."""
    if view.scale is None:
        return np.isfinite(values)
    forward, back = view.scale
    with np.errstate(all="ignore"):
        nudged = back(forward(values) - 1e-3)
        return np.isfinite(values) & (nudged < values)
