"""An Axes' legend. Labels live on the artists, so that `ax.legend()` works too."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.legend import Legend

from fitplot._draw.axes import fit_margins, other_panels
from fitplot._draw.header import OUTSIDE, arrange_header
from fitplot._draw.keys import Entry, key_size, legend_arguments, neutral_key, polish
from fitplot._draw.labels import arrange_labels
from fitplot._draw.memory import Register, memory_of, recall, remember
from fitplot._draw.notes import NotesMixin
from fitplot._draw.placing import (
    ANCHORS,
    Layout,
    Place,
    choose_place,
    coming_size,
    make_room,
)
from fitplot._draw.text import SMALLEST_FONT, legend_font, literal

_FONT_STEP = 0.85
_MOST_COVERED = 0.45  # by a legend, of an Axes whose regions show something


class LegendRequest(NamedTuple):
    """A legend that is still to be placed: its entries, and `LegendMixin.legend`'s."""

    entries: list[Entry]
    where: bool | str
    prefer: str
    on_blank: bool
    title: str

    def layouts(self, font: float) -> list[Layout]:
        """List the entries in their first wordings, and then in any second ones."""
        first = [entry.label for entry in self.entries]
        second = [entry.wordings[-1] for entry in self.entries]
        choices = [first] if first == second else [first, second]
        key = key_size(self.entries)
        return [Layout(labels, font, key, self.title) for labels in choices]


_ENTRIES: Register[Artist, Entry] = Register("entry")
_INSIDE: Register[Legend, tuple[Place, LegendRequest]] = Register("inside")
# While an Axes is drawn as a panel, its legend waits with those of the other panels.
# They are kept under its background.
WAITING: Register[Artist, dict[Axes, LegendRequest]] = Register("waiting")


def check_legend(legend: object) -> None:
    """Refuse a `legend=` that is neither a truth value nor a location."""
    is_scalar = legend is None or np.isscalar(legend)
    if not is_scalar or legend not in (None, True, False, "best", *ANCHORS):
        raise ValueError(
            f"legend must be True, False or a location: {', '.join(ANCHORS)}. Got "
            f"{legend!r}."
        )


class LegendMixin(NotesMixin):
    """The legend of a `Canvas`."""

    @property
    def is_panel(self) -> bool:
        """Whether it is one of several Axes of a call, whose title names its model."""
        return bool(recall(self.ax, WAITING))

    def entry(
        self,
        artist: Artist,
        label: str | Sequence[str],
        *key: Artist,
        topic: str | None = None,
        explains: bool = False,
    ) -> None:
        """Make an artist the legend's next entry.

        `label` is escaped text, or two layouts of it with the best first. `key` is
        drawn in layers in place of the artist. An entry is left out if its `topic` has
        one, as a class has from an earlier model.
        """
        if topic is not None and self._artists_on(topic):
            return
        wordings = [label] if isinstance(label, str) else label
        entry = Entry(artist, wordings, key or (artist,), topic, explains)
        artist.set_label(entry.label)
        remember(self.ax, _ENTRIES, artist, entry)

    def has_entry(self, artist: Artist) -> bool:
        return artist in recall(self.ax, _ENTRIES)

    def reword(self, artist: Artist, wordings: Sequence[str]) -> None:
        """Change an entry where it stands, unless the user has relabelled it."""
        entries = memory_of(self.ax).facts_in(_ENTRIES)
        entry = entries[artist]
        if artist.get_label() in entry.wordings:
            entries[artist] = entry._replace(wordings=wordings)
            artist.set_label(wordings[0])

    def explain(self, artists: Sequence[Artist], text: str) -> None:
        """Give these artists, and any like them from earlier calls, one last entry."""
        if not artists:
            return
        topic = f"explained: {text}"
        earlier = self._artists_on(topic)
        for other in earlier:
            other.set_label(None)
        are_several = len({*artists, *earlier}) > 1
        latest = artists[-1]
        key = neutral_key(self, artists[0]) if are_several else latest
        self.entry(latest, literal(text), key, topic=topic, explains=True)

    def legend(
        self,
        where: bool | str,
        prefer: str = "upper right",
        on_blank: bool = False,
        title: str | None = None,
    ) -> Legend | None:
        """List the labelled artists. Call it last, as it also settles the margins.

        `where` is the user's `legend=`, which `check_legend` has seen. If it names no
        location, the legend goes to `prefer`, to another free place, or outside.
        `on_blank` says that the space between the artists shows nothing. Without a
        `title`, it keeps that of the legend which it replaces.
        """
        ax = self.ax
        arrange_header(ax)
        fit_margins(ax)
        entries = _labelled(ax) if where else []
        if not entries:
            return None
        if title is None:
            earlier = ax.get_legend()
            title = earlier.get_title().get_text() if earlier else ""
        request = LegendRequest(entries, where, prefer, on_blank, title)
        waiting = recall(ax, WAITING).get(ax.patch)
        if waiting is not None:
            waiting[ax] = request
            return None
        return draw_legend(ax, request)

    def _artists_on(self, topic: str) -> list[Artist]:
        """List the artists whose entry has this topic, and is still shown."""
        entries = recall(self.ax, _ENTRIES).values()
        artists = [entry.artist for entry in entries if entry.topic == topic]
        return [artist for artist in artists if artist.get_label()]


def draw_legend(ax: Axes, request: LegendRequest) -> Legend:
    """Draw a legend where it hides no data."""
    place = _place(ax, request)
    for entry, label in zip(request.entries, place.layout.labels, strict=True):
        if entry.artist.get_label() in entry.wordings:
            entry.artist.set_label(label)  # so that a plain ax.legend() fits as well
    legend = _draw_at(ax, request, place)
    if place.is_outside:
        for panel in other_panels(ax):
            place_again(panel)  # as this legend shrinks its neighbours too
    return legend


def place_again(ax: Axes, outside: bool = False) -> None:
    """Move a legend that is inside its Axes to the best place now, or `outside`."""
    for legend, (old, request) in recall(ax, _INSIDE).items():
        if legend is not ax.get_legend():
            continue
        if outside:
            place = _place_in_font(ax, request, old.layout.font, most=0)
        else:
            place = _place(ax, request)
        if place != old:
            _draw_at(ax, request, place)


def _place(ax: Axes, request: LegendRequest) -> Place:
    """Find a place; in smaller fonts only while there is no good one, even outside."""
    most = 1 if request.on_blank else _MOST_COVERED
    font = legend_font()
    while True:
        place = _place_in_font(ax, request, font, most)
        if place.is_good or font <= SMALLEST_FONT:
            return place
        font = max(SMALLEST_FONT, _FONT_STEP * font)


def _place_in_font(ax: Axes, request: LegendRequest, font: float, most: float) -> Place:
    """Find a place. Inside, the legend may cover the share `most` of the Axes."""
    return choose_place(ax, request.layouts(font), request.where, request.prefer, most)


def _draw_at(ax: Axes, request: LegendRequest, place: Place) -> Legend:
    legend = ax.legend(**legend_arguments(request.entries, place.layout) | place.style)
    polish(legend, place.layout.font)
    if place.is_outside:
        remember(ax, OUTSIDE, legend, place.taken)
        make_room(ax, place.taken)
        engine = ax.figure.figure.get_layout_engine()
        arrange_labels(ax, coming_size(ax, place) if engine else None)
    else:
        remember(ax, _INSIDE, legend, (place, request))
    arrange_header(ax)
    return legend


def _labelled(ax: Axes) -> list[Entry]:
    """List the labelled artists. Ours swap places into the order of their entries."""
    artists, _ = ax.get_legend_handles_labels()
    known = recall(ax, _ENTRIES)
    ours = (entry for artist, entry in known.items() if artist in artists)
    entries = []
    for artist in artists:
        entry = next(ours) if artist in known else Entry(artist, [], (artist,))
        label = str(entry.artist.get_label())
        if label not in entry.wordings:  # someone else has labelled it
            entry = entry._replace(wordings=[label])
        entries.append(entry)
    return entries
