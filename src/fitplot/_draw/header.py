"""Stacking the strip above the Axes: the note, then any legend, then the title."""

from functools import partial
from typing import NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.transforms import Bbox, Transform, blended_transform_factory

from fitplot._draw.axes import other_panels, shifted
from fitplot._draw.memory import MODELS, Register, recall, remember
from fitplot._draw.notes import GAP, note_height

_SAME_HEIGHT = 0.01  # of the figure, within which two panels are in one row


class Outside(NamedTuple):
    """The room that a legend takes outside its Axes, in points."""

    beside: float = 0
    above: float = 0
    x: float = 0  # where one above is anchored, in the coordinates of `transform`
    transform: Transform | None = None


INSIDE = Outside()  # a legend that takes no room
OUTSIDE: Register[Legend, Outside] = Register("outside")
_SPACER: Register[Artist, None] = Register("spacer")  # the Axes that lifts the title


def taken_by_legend(ax: Axes) -> Outside:
    """Return the room that our legend takes; none if it is inside or was replaced."""
    legend = ax.get_legend()
    return recall(ax, OUTSIDE).get(legend, INSIDE) if legend else INSIDE


def arrange_header(ax: Axes) -> None:
    """Keep any legend above the note, and the titles above both."""
    legend = ax.get_legend()
    taken = taken_by_legend(ax)
    if legend and taken.transform:
        over_note = shifted(ax, 0, GAP + note_height(ax) - 1)
        transform = blended_transform_factory(taken.transform, over_note)
        legend.set_bbox_to_anchor((taken.x, 1), transform)
    if _header_height(ax):
        for panel in _row(ax):
            _lift_title(panel)


def _lift_title(ax: Axes) -> None:
    """Add an empty inset, over which matplotlib lifts a title, even a later one."""
    if not recall(ax, _SPACER):
        spacer = ax.inset_axes((0, 0, 1, 1), xticks=[], yticks=[])
        spacer.set(axes_locator=partial(_top_of_header, ax), navigate=False)
        spacer.set_axis_off()
        remember(ax, _SPACER, spacer, None)


def _top_of_header(ax: Axes, *_: object) -> Bbox:
    """Locate the empty inset at each draw, as the user may have moved the legend."""
    height = _header_height(ax)
    lift = height + GAP if height else 0
    to_figure = shifted(ax, 0, lift) - ax.figure.transSubfigure
    return Bbox.from_bounds(0, 0.999, 1, 0.001).transformed(to_figure)


def _header_height(ax: Axes) -> float:
    """Return the points of the tallest strip in the row, so that titles are level."""
    return max(note_height(panel) + taken_by_legend(panel).above for panel in _row(ax))


def _row(ax: Axes) -> list[Axes]:
    """Return the Axes, and the other panels with models whose tops are level."""
    ours = [panel for panel in other_panels(ax) if recall(panel, MODELS)]
    level = [panel for panel in ours if abs(_top(panel) - _top(ax)) < _SAME_HEIGHT]
    return [ax, *level]


def _top(ax: Axes) -> float:
    return ax.get_position(original=True).y1
