"""Checking, making, measuring and labelling the Axes of a call."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, TypeGuard, cast

import numpy as np
from matplotlib.artist import Artist, getp
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryLocator
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import FixedLocator
from matplotlib.transforms import Bbox, ScaledTranslation, Transform
from numpy.typing import NDArray

from fitplot._core.arrays import first_or
from fitplot._core.types import Bools, Floats, Points
from fitplot._draw.memory import Register, recall, remember
from fitplot._draw.text import label_font, literal, text_width, tick_font

AxesGrid: TypeAlias = Sequence[Axes] | Sequence[Sequence[Axes]] | NDArray[np.object_]
AxesArgument: TypeAlias = Axes | AxesGrid | None  # what a user may pass as `ax`

POINTS_PER_INCH = 72
_PAGE_MARGIN = 0.04  # inches
_FITTING_FONT = 2.1  # points for each inch of height, which the usual margins hold

_OWN_FIGURE: Register[Artist, None] = Register("own figure")  # by its Axes' background


def is_grid(ax: AxesArgument) -> TypeGuard[AxesGrid]:
    """Whether `ax` asks for panels."""
    return isinstance(ax, list | tuple | np.ndarray)


def list_axes(ax: AxesArgument) -> list[Axes]:
    """List the Axes that were given, row by row: none, one or those of a grid."""
    if is_grid(ax):
        return list(np.array(ax, dtype=object).flat)
    return [] if ax is None else [cast(Axes, ax)]


def first_axes(ax: AxesArgument) -> Axes | None:
    return first_or(list_axes(ax), None)


def check_axes(ax: AxesArgument, call: str, *, flat: bool = True) -> None:
    """Refuse a first argument that is no suitable Axes; `call` shows the right call."""
    if ax is None:
        return
    panels = list_axes(ax)
    if not panels or not all(isinstance(one, Axes) for one in panels):
        raise TypeError(
            "ax must be a matplotlib Axes, a list or array of them, or None for a new "
            f"figure. Got {type(ax).__name__}. The Axes comes first: {call}."
        )
    kinds = {(one.figure, one.name) for one in panels}
    if len(kinds) > 1 or len(set(panels)) < len(panels):
        raise ValueError(
            "ax must be different Axes of one figure and one projection. Got "
            f"{panels!r:.100}."
        )
    projection = panels[0].name
    if flat and projection in ("3d", "polar"):
        raise ValueError(f"ax must be flat and rectangular. Got a {projection} Axes.")


def get_axes(ax: Axes | None, projection: Literal["3d"] | None = None) -> Axes:
    """Return the given Axes, or that of a new pyplot figure."""
    if ax:
        return ax
    import matplotlib.pyplot as plt  # picks a backend, so only when it is needed

    ax = plt.figure().add_subplot(projection=projection)
    if projection is None:
        remember(ax, _OWN_FIGURE, ax.patch, None)
    return ax


def size_in_points(box: Axes | Figure | SubFigure) -> Floats:
    """Return the width and height of an Axes or a figure."""
    if isinstance(box, Axes):
        box.get_position()  # which shrinks it to its aspect, if it has one
    return np.array(box.bbox.size) * POINTS_PER_INCH / box.figure.dpi


def other_panels(ax: Axes) -> list[Axes]:
    """Return the other Axes of the same figure or subfigure."""
    return [
        other for other in ax.figure.axes if other is not ax and other.get_visible()
    ]


def is_next_to(ax: Axes, other: Axes) -> Bools:
    """Tell whether `other` lies straight to the right of `ax`, and straight above."""
    low, high = ax.get_position(original=True).get_points()
    start, end = other.get_position(original=True).get_points()
    overlaps_in_x, overlaps_in_y = (start < high) & (low < end)
    return (start + 1e-9 >= high) & (overlaps_in_y, overlaps_in_x)


def sharing(ax: Axes, name: str) -> list[Axes]:
    """List the Axes that share the axis "x" or "y" with this one, itself included."""
    return getp(ax, f"shared_{name}_axes").get_siblings(ax)


def move(ax: Axes, box: Bbox | tuple[float, float, float, float]) -> None:
    """Set an Axes' position, but leave a layout engine free to change it."""
    ax.set_position(box)
    ax.set_in_layout(True)


def shifted(ax: Axes, right: float, up: float) -> Transform:
    """Return Axes coordinates, moved by some points."""
    x, y = np.divide([right, up], POINTS_PER_INCH)
    return ax.transAxes + ScaledTranslation(x, y, ax.figure.dpi_scale_trans)


def to_shares(ax: Axes, xy: Points) -> Points:
    """Turn data coordinates into shares of the Axes' width and height."""
    ax.get_xlim()  # settles any pending autoscaling
    return (ax.transScale + ax.transLimits).transform(xy)


def from_shares(ax: Axes, shares: Points) -> Points:
    return (ax.transScale + ax.transLimits).inverted().transform(shares)


def label_axes(ax: Axes, *labels: str) -> None:
    """Label x, y and z in turn, unless they have a label. Long ones break at ": "."""
    font = label_font()
    width, height = size_in_points(ax)
    sides = width, height, height
    for name, side, text in zip("xyz", sides, map(literal, labels), strict=False):
        if ": " in text and text_width(text, font) > side:
            text = text.replace(": ", ":\n", 1)
        axis = axis_named(ax, name)
        if not axis.get_label_text():
            axis.set_label_text(text)


def fit_margins(ax: Axes) -> None:
    """Widen the margins of a figure that we made, where they would cut off a label.

    A layout engine would refuse the user's later `subplots_adjust` or `tight_layout`.
    """
    figure = ax.figure.figure
    is_large = max(label_font(), tick_font()) > _FITTING_FONT * figure.get_figheight()
    locators = ax.xaxis.get_major_locator(), ax.yaxis.get_major_locator()
    has_names = any(
        isinstance(one, StrCategoryLocator | FixedLocator) for one in locators
    )
    may_overflow = is_large or has_names  # measuring is slow
    if may_overflow and recall(ax, _OWN_FIGURE) and not figure.get_layout_engine():
        box = figure.get_tightbbox(bbox_extra_artists=[]).padded(_PAGE_MARGIN)
        low, high = box.get_points() / figure.get_size_inches()
        left, bottom = low.clip(-0.25, 0)  # shares of the page, which must keep most
        right, top = (high - 1).clip(0, 0.15)
        if left or bottom or right or top:
            old = figure.subplotpars
            figure.subplots_adjust(
                old.left - left, old.bottom - bottom, old.right - right, old.top - top
            )


def axis_named(ax: Axes, name: str) -> Axis:
    return getattr(ax, f"{name}axis")


def is_fixed(ax: Axes, name: str) -> bool:
    return not getp(ax, f"autoscale{name}_on")
