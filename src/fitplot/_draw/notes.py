"""The note above an Axes: at most two small lines, which all calls share."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.text import Text

from fitplot._core.arrays import first_or
from fitplot._draw.axes import shifted, size_in_points
from fitplot._draw.memory import Register, recall, remember
from fitplot._draw.paper import Paper
from fitplot._draw.text import PAUSES, break_line, literal, small_font, text_width

GAP = 3.0  # points between the Axes and the note
_LINE_HEIGHT = 1.3  # font sizes
_USABLE_WIDTH = 0.95  # of the Axes, which a layout engine may still narrow


class Remark(NamedTuple):
    """One part of a note."""

    wordings: Sequence[str]  # escaped, and ever shorter
    leads: bool  # whether it comes before the others


Remarks = dict[Hashable, Remark]  # by topic
NOTE: Register[Text, Remarks] = Register("note")


class NotesMixin(Paper):
    """The note of a `Canvas`."""

    @property
    def note_text(self) -> Text | None:
        """The Axes' note, if it has one."""
        return first_or(recall(self.ax, NOTE), None)

    def note(
        self,
        wordings: Sequence[str],
        is_escaped: bool = False,
        topic: Hashable = None,
        leads: bool = False,
    ) -> Text:
        """Add a remark to the note, once; or rewrite the remark on a `topic`.

        `wordings` are ever shorter single lines, with no full stop.
        """
        texts = [text if is_escaped else literal(text) for text in wordings]
        remarks = remarks_of(self.ax) | {topic or texts[0]: Remark(texts, leads)}
        return write_note(self.ax, remarks)


def remarks_of(ax: Axes) -> Remarks:
    """Return what the Axes' note says."""
    return first_or(recall(ax, NOTE).values(), {})


def note_height(ax: Axes) -> float:
    """Return the points that the note takes above the Axes."""
    n_lines = sum(len(note.get_text().splitlines()) for note in recall(ax, NOTE))
    return n_lines * _LINE_HEIGHT * small_font()


def write_note(ax: Axes, remarks: Remarks) -> Text:
    """Make the Axes' note say just these remarks."""
    note = first_or(recall(ax, NOTE), None)
    if note is None:
        note = Text(0, 1, size=small_font(), va="bottom", linespacing=1.1)
        note.set(transform=shifted(ax, 0, GAP), clip_on=False)
        ax.add_artist(note)
    remember(ax, NOTE, note, remarks)
    note.set_text(fit_remarks(remarks.values(), size_in_points(ax)[0]))
    return note


def fit_remarks(remarks: Iterable[Remark], width: float) -> str:
    """Join remarks in two lines of `width` points, shortening the longest as needed."""
    ordered = sorted(remarks, key=lambda remark: not remark.leads)
    choices = [list(remark.wordings) for remark in ordered]
    is_warning = any(remark.leads for remark in ordered)
    font = small_font()
    while True:
        text = ". ".join(wordings[0] for wordings in choices)
        broken = break_line(text, _USABLE_WIDTH * width, font)
        first_line, *others = broken.split("\n")
        # No phrase is parted while it can be shortened, unless it warns.
        is_tidy = is_warning or not others or first_line[-1] in PAUSES
        fits = is_tidy and text_width(broken, font) <= width
        shortenable = [wordings for wordings in choices if wordings[1:]]
        if fits or not shortenable:
            return broken
        longest = max(shortenable, key=lambda wordings: len(wordings[0]))
        longest.pop(0)
