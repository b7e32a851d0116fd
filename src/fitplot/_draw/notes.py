"""The note above an Axes: at most two small lines, which all calls share."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.text import Text

from fitplot._draw.axes import size_in_points
from fitplot._draw.header import NOTE, arrange_header
from fitplot._draw.memory import Register, recall, remember
from fitplot._draw.paper import Paper
from fitplot._draw.text import PAUSES, break_line, literal, small_font, text_width

_USABLE_WIDTH = 0.95  # of the Axes, which a layout engine may still narrow


class Remark(NamedTuple):
    """One part of a note."""

    wordings: Sequence[str]  # escaped, and ever shorter
    leads: bool  # whether it comes before the others


Remarks = dict[Hashable, Remark]  # by topic
_REMARKS: Register[Text, Remarks] = Register("remarks")


class NotesMixin(Paper):
    """The note of a `Canvas`."""

    @property
    def note_text(self) -> Text | None:
        """The Axes' note, if it has one."""
        return next(iter(recall(self.ax, NOTE)), None)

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
    return next(iter(recall(ax, _REMARKS).values()), {})


def write_note(ax: Axes, remarks: Remarks) -> Text:
    """Make the Axes' note say just these remarks."""
    note = next(iter(recall(ax, NOTE)), None)
    if note is None:
        note = Text(0, 1, size=small_font(), va="bottom", linespacing=1.1)
        note.set_clip_on(False)
        ax.add_artist(note)
        remember(ax, NOTE, note, None)
    remember(ax, _REMARKS, note, remarks)
    note.set_text(fit_remarks(remarks.values(), size_in_points(ax)[0]))
    arrange_header(ax)
    return note


def fit_remarks(remarks: Iterable[Remark], width: float) -> str:
    """Join remarks in two lines of `width` points, shortening the longest as needed."""
    ordered = sorted(remarks, key=lambda remark: not remark.leads)
    choices = [list(remark.wordings) for remark in ordered]
    is_warning = any(remark.leads for remark in ordered)
    while True:
        text = ". ".join(wordings[0] for wordings in choices)
        broken = break_line(text, _USABLE_WIDTH * width, small_font())
        first_line, *others = broken.split("\n")
        # No phrase is parted while it can be shortened, unless it warns.
        is_tidy = is_warning or not others or first_line[-1] in PAUSES
        fits = is_tidy and text_width(broken, small_font()) <= width
        shortenable = [wordings for wordings in choices if wordings[1:]]
        if fits or not shortenable:
            return broken
        longest = max(shortenable, key=lambda wordings: len(wordings[0]))
        longest.pop(0)
