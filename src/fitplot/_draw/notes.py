"""The strip above the Axes: small lines of notes, then any legend, then the title."""

from collections.abc import Hashable, Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.text import Text
from matplotlib.transforms import (
    Bbox,
    ScaledTranslation,
    Transform,
    blended_transform_factory,
)

from fitplot._draw.axes import other_panels, size_in_points
from fitplot._draw.memory import recall, remember
from fitplot._draw.paper import Paper
from fitplot._draw.text import literal, small_font, text_width

_GAP = 3.0  # points
LINE_HEIGHT = 1.3  # font sizes


class NotesMixin(Paper):
    """The notes of a `Canvas`."""

    def note(
        self, wordings: Sequence[str], is_escaped: bool = False, topic: Hashable = None
    ) -> Text:
        """Write the first wording that fits, once; or rewrite the note on a `topic`."""
        ax, size = self.ax, small_font()
        room = 0.95 * size_in_points(ax)[0]
        texts = wordings if is_escaped else [*map(literal, wordings)]
        text = next((t for t in texts if text_width(t, size) <= room), texts[-1])
        notes = {known: note for note, known in recall(ax, "note").items()}
        if (note := notes.get(topic or text)) is None:
            note = Text(0, 1, size=size, va="bottom", linespacing=1.1, clip_on=False)
            ax.add_artist(note)
        if topic or text not in notes:  # One that is rewritten moves to the top.
            remember(ax, "note", note, topic or text)
        note.set_text(text)
        arrange_header(ax)
        return note


def notes_height(ax: Axes) -> float:
    """Return the points that the notes above the Axes take up."""
    return sum(map(_height, recall(ax, "note")))


def taken_by_legend(ax: Axes) -> tuple[float, float]:
    """Return the points that our legend takes up beside the Axes, and above it."""
    known = recall(ax, "legend").get(ax.get_legend())
    return known[0].taken if known else (0, 0)


def _height(note: Text) -> float:
    return (note.get_text().count("\n") + 1) * LINE_HEIGHT * float(note.get_fontsize())


def _raised(ax: Axes, points: float) -> Transform:
    """Return Axes coordinates, moved up by some points."""
    return ax.transAxes + ScaledTranslation(0, points / 72, ax.figure.dpi_scale_trans)


def arrange_header(ax: Axes) -> None:
    """Stack the notes and any legend upwards, and keep the title above them."""
    height, legend = _GAP, ax.get_legend()
    for note in recall(ax, "note"):
        note.set_transform(_raised(ax, height))
        height += _height(note)
    if legend and taken_by_legend(ax)[1]:
        style = recall(ax, "legend")[legend][0].style
        over = blended_transform_factory(
            style["bbox_transform"], _raised(ax, height - 1)
        )
        legend.set_bbox_to_anchor(style["bbox_to_anchor"], over)
    align_headers(ax)


def align_headers(ax: Axes) -> None:
    """Lift the titles of a row of our panels to one height, above all their notes.

    matplotlib lifts a title, even a later one, over any inset Axes. So an empty one
    holds the place.
    """
    for panel in _row(ax) if _header_height(ax) else ():
        if not recall(panel, "header"):
            spacer = panel.inset_axes((0, 0, 1, 1), xticks=[], yticks=[])
            spacer.set(axes_locator=partial(_top_of_header, panel), navigate=False)
            spacer.set_axis_off()
            remember(panel, "header", spacer)


def _row(ax: Axes) -> list[Axes]:
    """Return the Axes, and the other panels with models whose tops are level."""
    top = ax.get_position(original=True).y1
    ours = [panel for panel in other_panels(ax) if recall(panel, "model")]
    return [ax, *(p for p in ours if abs(p.get_position(True).y1 - top) < 0.01)]


def _header_height(ax: Axes) -> float:
    return max(notes_height(panel) + taken_by_legend(panel)[1] for panel in _row(ax))


def _top_of_header(ax: Axes, *_: object) -> Bbox:
    """Locate the empty Axes at each draw, as the user may have moved the legend."""
    height = _header_height(ax)
    place = _raised(ax, height and height + _GAP) - ax.figure.transSubfigure
    return Bbox.from_bounds(0, 0.999, 1, 0.001).transformed(place)
