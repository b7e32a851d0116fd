"""The strip above the Axes: small lines of notes, then any legend, then the title."""

from collections.abc import Hashable, Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.text import Text
from matplotlib.transforms import Bbox, ScaledTranslation, Transform

from fitplot._draw.axes import size_in_points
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
            remember(ax, "note", ax.add_artist(note), topic or text)
        note.set_text(text)
        height = _GAP
        for each in recall(ax, "note"):  # They stack upwards.
            each.set_transform(raised(ax, height))
            height += _height(each)
        lift_title(ax)
        return note

    def caption(self, topic: str, text: str) -> None:
        """Write a note, or rewrite the one that an earlier call left on this topic."""
        self.note([text], topic=topic)


def notes_height(ax: Axes) -> float:
    """Return the points that the notes above the Axes take up."""
    return sum(map(_height, recall(ax, "note")))


def taken_by_legend(ax: Axes) -> tuple[float, float]:
    """Return the points that our legend takes up beside the Axes, and above it."""
    known = recall(ax, "legend").get(ax.get_legend())
    return known[0].taken if known else (0, 0)


def _height(note: Text) -> float:
    return (note.get_text().count("\n") + 1) * LINE_HEIGHT * float(note.get_fontsize())


def raised(ax: Axes, points: float) -> Transform:
    """Return Axes coordinates, moved up by some points."""
    return ax.transAxes + ScaledTranslation(0, points / 72, ax.figure.dpi_scale_trans)


def lift_title(ax: Axes) -> None:
    """Keep the title, even one set later, above the notes and a legend.

    matplotlib lifts a title over any inset Axes, so an empty one holds the place.
    """
    if not recall(ax, "header"):
        spacer = ax.inset_axes((0, 0, 1, 1), xticks=[], yticks=[], navigate=False)
        spacer.set_axes_locator(partial(_top_of_header, ax))
        spacer.set_axis_off()
        remember(ax, "header", spacer)


def _top_of_header(ax: Axes, *_: object) -> Bbox:
    """Locate the empty Axes at each draw, as the user may have moved the legend."""
    height = notes_height(ax) + taken_by_legend(ax)[1]
    place = raised(ax, height and height + _GAP) - ax.figure.transSubfigure
    return Bbox.from_bounds(0, 0.999, 1, 0.001).transformed(place)
