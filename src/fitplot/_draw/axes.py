"""Getting and reading an Axes, and framing it without undoing what the user has set."""

from collections.abc import Sequence
from typing import Literal

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryFormatter
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import AutoLocator, FixedFormatter, FixedLocator

from fitplot._core.scale import FREE, LINEAR, AxisState, Scale, Transform
from fitplot._core.types import AskedLimits, Floats, Limits, Points
from fitplot._draw.memory import recall, remember
from fitplot._draw.text import font_points, literal, text_width

_PAGE_MARGIN = 0.04  # inches
_FITTING_FONT = 2.1  # points for each inch of height, which the usual margins hold


def check_axes(ax: object, call: str, *, flat: bool = True) -> None:
    """Refuse a first argument that is no suitable Axes; `call` shows the right call."""
    if not isinstance(ax, Axes | None):
        raise TypeError(
            "ax must be one matplotlib Axes, or None for a new figure. Got "
            f"{type(ax).__name__}. The Axes comes first: {call}."
        )
    if flat and ax is not None and ax.name in ("3d", "polar"):
        raise ValueError(f"ax must be flat and rectangular. Got a {ax.name} Axes.")


def get_axes(ax: Axes | None, projection: Literal["3d"] | None = None) -> Axes:
    """Return the given Axes, or that of a new pyplot figure."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt  # picks a backend, so only when it is needed

    ax = plt.figure().add_subplot(projection=projection)
    if projection is None:
        remember(ax, "own figure", ax.patch)
    return ax


def axis_states(ax: Axes | None) -> tuple[AxisState, ...]:
    """Read the fixed limits, the contents and the scale of x and of y."""
    return tuple(FREE if ax is None else _axis_state(ax, name) for name in "xy")


def _axis_state(ax: Axes, name: str) -> AxisState:
    siblings = getattr(ax, f"get_shared_{name}_axes")().get_siblings(ax)
    ends = np.ravel(
        [_axis(a, name).get_data_interval() for a in siblings if a.has_data()]
    )
    ends = ends[np.isfinite(ends)]
    to_page = _axis(ax, name).get_transform()
    both_ways = Transform(to_page.transform, to_page.inverted().transform)
    return AxisState(
        fixed=getattr(ax, f"get_{name}lim")() if _is_fixed(ax, name) else None,
        shown=(ends.min(), ends.max()) if len(ends) else None,
        transform=LINEAR if to_page.is_affine else both_ways,
        levels=max((_levels_shown(a, _axis(a, name)) for a in siblings), key=len),
    )


def _levels_shown(ax: Axes, axis: Axis) -> tuple[str, ...]:
    """Return the names at 0, 1, ..., which we or matplotlib's categories put there."""
    if isinstance(formatter := axis.get_major_formatter(), StrCategoryFormatter):
        return tuple(formatter.format_ticks(list(axis.get_majorticklocs())))
    return recall(ax, "levels").get(axis, ())


def size_in_points(box: Axes | Figure | SubFigure) -> Floats:
    """Return the width and height of an Axes or a figure."""
    if isinstance(box, Axes):
        box.get_position()  # which shrinks it to its aspect, if it has one
    return np.array(box.bbox.size) * 72 / box.figure.dpi


def other_panels(ax: Axes) -> list[Axes]:
    """Return the other Axes of the same figure or subfigure."""
    return [other for other in ax.figure.axes if other is not ax]


def to_shares(ax: Axes, xy: Points) -> Points:
    """Turn data coordinates into shares of the Axes' width and height."""
    ax.get_xlim()  # settles any pending autoscaling
    return (ax.transScale + ax.transLimits).transform(xy)


def from_shares(ax: Axes, shares: Points) -> Points:
    return (ax.transScale + ax.transLimits).inverted().transform(shares)


def label_axes(ax: Axes, *labels: str) -> None:
    """Label x, y and z in turn, unless they have a label. Long ones break at ": "."""
    font, sides = font_points(mpl.rcParams["axes.labelsize"]), size_in_points(ax)
    for name, text in zip("xyz", map(literal, labels), strict=False):
        if ": " in text and text_width(text, font) > sides[int(name != "x")]:
            text = text.replace(": ", ":\n", 1)
        if not _axis(ax, name).get_label_text():
            _axis(ax, name).set_label_text(text)


def few_ticks(axis: Axis, most_gaps: int) -> None:
    """Ask for a few round ticks, unless the user has chosen a locator.

    The locator stays matplotlib's default, so that dates can still replace it.
    """
    if isinstance(locator := axis.get_major_locator(), AutoLocator):
        locator.set_params(nbins=most_gaps, steps=[1, 2, 5, 10], min_n_ticks=3)


def scale_ticks(ax: Axes, scales: Sequence[Scale]) -> None:
    """Name the levels or dates along x and y, unless the user has chosen ticks."""
    for name, scale in zip("xy", scales, strict=False):
        axis = _axis(ax, name)
        remember(ax, "levels", axis, tuple(scale.names))
        if scale.is_number or not isinstance(axis.get_major_locator(), AutoLocator):
            continue
        if scale.is_date:
            window = ax.dataLim.get_points().copy()
            axis.axis_date(scale.zone)  # New units make matplotlib forget the window.
            ax.dataLim.set_points(window)
            most = min(7, max(4, axis.get_tick_space()))
            locator = AutoDateLocator(scale.zone, minticks=2, maxticks=most)
            axis.set_major_locator(locator)
            axis.set_major_formatter(ConciseDateFormatter(locator, scale.zone))
        else:
            _level_ticks(ax, axis, [literal(level) for level in scale.names])


def _level_ticks(ax: Axes, axis: Axis, names: list[str]) -> None:
    """Write a name at each of 0, 1, ...; along x aslant, if they would collide."""
    axis.set_major_locator(FixedLocator(range(len(names))))
    axis.set_major_formatter(FixedFormatter(names))
    font = font_points(mpl.rcParams["xtick.labelsize"])
    widest = max(text_width(name, font) for name in names)
    if axis is ax.xaxis and widest + font / 2 > size_in_points(ax)[0] / len(names):
        for label in axis.get_ticklabels():
            label.set(rotation=40, ha="right", rotation_mode="anchor")


def fit_margins(ax: Axes) -> None:
    """Widen the margins of a figure that we made, where they would cut off a label.

    A layout engine would refuse the user's later `subplots_adjust` or `tight_layout`.
    """
    figure = ax.figure.figure
    sizes = mpl.rcParams["axes.labelsize"], mpl.rcParams["xtick.labelsize"]
    is_large = max(map(font_points, sizes)) > _FITTING_FONT * figure.get_figheight()
    may_overflow = is_large or any(recall(ax, "levels").values())  # measuring is slow
    if may_overflow and recall(ax, "own figure") and not figure.get_layout_engine():
        box = figure.get_tightbbox(bbox_extra_artists=[]).padded(_PAGE_MARGIN)
        low, high = box.get_points() / figure.get_size_inches()
        (left, bottom), (right, top) = low.clip(-0.25, 0), (high - 1).clip(0, 0.15)
        if left or bottom or right or top:
            old = figure.subplotpars
            figure.subplots_adjust(
                old.left - left, old.bottom - bottom, old.right - right, old.top - top
            )


def show_limits(ax: Axes, limits: Sequence[Limits], xy: Points | None) -> None:
    """Widen the view to the limits of x and y, except where the user has fixed it.

    Autoscaling stays on, so that later calls and shared axes can widen the view
    further. Only points beyond the limits, which would do so too, turn it off.
    """
    ax.update_datalim(np.transpose(limits))
    ax.autoscale_view()
    for name, (low, high), values in zip(
        "xy", limits, () if xy is None else xy.T, strict=False
    ):
        if not _is_fixed(ax, name) and ((values < low) | (values > high)).any():
            _set_limits(ax, name, (low, high))


def obey_limits(
    ax: Axes, asked: Sequence[AskedLimits], limits: Sequence[Limits]
) -> None:
    """Fix each axis for which the call gave limits; high before low inverts it."""
    for name, given, ends in zip("xy", asked, limits, strict=False):
        if given is not None:
            _set_limits(ax, name, ends)
            first, last = given
            if first is not None and last is not None and first > last:
                _axis(ax, name).set_inverted(True)


def _set_limits(ax: Axes, name: str, limits: Limits) -> None:
    is_inverted = bool(_axis(ax, name).get_inverted())
    getattr(ax, f"set_{name}lim")(sorted(limits, reverse=is_inverted))


def _axis(ax: Axes, name: str) -> Axis:
    return getattr(ax, f"{name}axis")


def _is_fixed(ax: Axes, name: str) -> bool:
    return not getattr(ax, f"get_autoscale{name}_on")()
