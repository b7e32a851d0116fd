"""Stacking the strip above the Axes: the note, then any legend, then the title."""

from functools import partial
from typing import NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import (
    Bbox,
    Transform,
    blended_transform_factory,
)

from fitplot._draw.axes import other_panels, shifted
from fitplot._draw.memory import MODELS, Register, recall, remember
from fitplot._draw.text import small_font

_GAP = 3.0  # points between the Axes and the strip
_LINE_HEIGHT = 1.3  # font sizes
_SAME_HEIGHT = 0.01  # of the figure, within which two panels are in one row


class Outside(NamedTuple):
    """The room that a legend takes outside its Axes, in points."""

    beside: float = 0
    above: float = 0
    x: float = 0  # where one above is anchored, in the coordinates of `transform`
    transform: Transform | None = None


NOTE: Register[Text, None] = Register("note")
OUTSIDE: Register[Legend, Outside] = Register("outside")
_SPACER: Register[Artist, None] = Register("spacer")  # the Axes that lifts the title


def note_height(ax: Axes) -> float:
    """Return the points that the note takes above the Axes."""
    n_lines = sum(len(note.get_text().splitlines()) for note in recall(ax, NOTE))
    return n_lines * _LINE_HEIGHT * small_font()


def taken_by_legend(ax: Axes) -> Outside:
    """Return the room that our legend takes; none if it is inside or was replaced."""
    legend = ax.get_legend()
    return recall(ax, OUTSIDE).get(legend, Outside()) if legend else Outside()


def arrange_header(ax: Axes) -> None:
    """Stack the note and any legend upwards, and keep the titles above them."""
    for note in recall(ax, NOTE):
        note.set_transform(shifted(ax, 0, _GAP))
    legend = ax.get_legend()
    taken = taken_by_legend(ax)
    if legend and taken.transform:
        over_note = shifted(ax, 0, _GAP + note_height(ax) - 1)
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
    lift = height + _GAP if height else 0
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
