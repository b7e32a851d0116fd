"""A legend's entries and their keys. Labels live on the artists, for `ax.legend()`."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from fitplot._draw.axes import fit_margins, other_panels
from fitplot._draw.memory import memory_of, recall, remember
from fitplot._draw.notes import NotesMixin, align_headers, arrange_header
from fitplot._draw.placing import ANCHORS, Layout, Place, choose_place
from fitplot._draw.style import Style
from fitplot._draw.text import ZERO_WIDTH, font_points, literal, small_font

# The length and height of keys, and the gap between rows, in font sizes.
_MARKER_KEY, _LINE_KEY, _HATCH_KEY, _ROW_GAP = (1.4, 0.9), (2.0, 0.9), (2.6, 1.7), 0.3
_TIGHT_KEY, _TIGHT_GAP = (1.7, 0.7), 0.05  # of the last resort
_LEAST_MARKER = 0.5  # font sizes; the shape and colour of a smaller one would not show
_SMALLEST_FONT = 7.0


class Entry(NamedTuple):
    """What a legend needs to know of an artist, beyond its label."""

    wordings: Sequence[str]  # the best first
    key: tuple[Artist, ...]  # drawn one over the other
    topic: str | None = None  # each is listed once
    notes: Sequence[str] = ("",)  # what each wording leaves to a note above the Axes


class _Request(NamedTuple):
    """The entries by artist, and the arguments of `LegendMixin.legend`."""

    entries: dict[Any, Entry]
    where: bool | str
    prefer: str
    shrink: bool


def check_legend(legend: object) -> None:
    """Refuse a `legend=` that is neither a truth value nor a location."""
    choices = None, True, False, "best", *ANCHORS
    if not np.isscalar(legend or 0) or legend not in choices:
        raise ValueError(
            f"legend must be True, False or a location: {', '.join(ANCHORS)}. Got "
            f"{legend!r}."
        )


class HasLegend:
    """A display, whose legend a later model or panel may replace."""

    ax_: Axes
    _legend: Legend | None

    @property
    def legend_(self) -> Legend | None:
        return self._legend and self.ax_.get_legend()


class LegendMixin(NotesMixin):
    """The legend of a `Canvas`."""

    def entry(
        self,
        artist: Artist,
        label: str | Sequence[str],
        *key: Artist,
        topic: str | None = None,
        notes: Sequence[str] = ("",),
    ) -> None:
        """Make an artist the legend's next entry.

        `label` is escaped text, or several wordings of it with the best first. `key`
        is drawn in layers in place of the artist. An entry is left out if its `topic`
        has one, as a class has from an earlier model. `notes` has, for each wording,
        what must be said above the Axes if that one is used.
        """
        if topic is None or not self._entries_on(topic):
            wordings = [label] if isinstance(label, str) else label
            artist.set_label(wordings[0])
            entry = Entry(wordings, key or (artist,), topic, notes)
            remember(self.ax, "entry", artist, entry)

    def reword(self, artist: Artist, wordings: Sequence[str]) -> None:
        """Change an entry where it stands, unless the user has relabelled it."""
        entries = memory_of(self.ax).roles["entry"]
        if artist.get_label() in entries[artist].wordings:
            entries[artist] = entries[artist]._replace(wordings=wordings)
            artist.set_label(wordings[0])

    def explain(self, artists: Sequence[Any], text: str) -> None:
        """Give these artists, and any like them from earlier calls, one last entry."""
        if not artists:
            return
        topic, key = f"explained: {text}", artists[-1]
        for other in (earlier := self._entries_on(topic)):
            other.set_label(None)
        if len({*artists, *earlier}) > 1:
            key = self._neutral_key(artists[0])
        self.entry(artists[-1], literal(text), key, topic=topic)

    def legend(
        self, where: bool | str, prefer: str = "upper right", shrink: bool = False
    ) -> Legend | None:
        """List the labelled artists, in the first wording that hides no data.

        `where` is the user's `legend=`, which `check_legend` has seen. If it names no
        location, the legend goes to `prefer`, to another free place, or outside. With
        `shrink`, smaller fonts are tried before it leaves the Axes. It keeps the title
        of the legend that it replaces. Call it last, as it also settles the margins.
        """
        fit_margins(self.ax)
        align_headers(self.ax)
        if not where or not (entries := _entries(self.ax)):
            return None
        request = _Request(entries, where, prefer, shrink)
        place = _place(self.ax, request)
        for artist, label in zip(entries, place.layout.labels, strict=True):
            artist.set_label(label)  # so that a plain ax.legend() fits as well
        legend = self._draw_legend(request, place)
        for panel in other_panels(self.ax) if any(place.taken) else ():
            LegendMixin(panel)._place_again()
        return legend

    def _place_again(self) -> None:
        """Move a legend that is inside, now that a neighbour's shrinks this panel."""
        legend = self.ax.get_legend()
        old, request = recall(self.ax, "legend").get(legend, (None, None))
        if not legend or not old or any(old.taken):
            return
        if (place := _place(self.ax, request)) != old:
            self._draw_legend(request, place).set_alignment(legend.get_alignment())

    def _draw_legend(self, request: _Request, place: Place) -> Legend:
        ax, entries, layout = self.ax, request.entries, place.layout
        style = layout.style() | _key_style(entries, layout) | place.style
        for note, topic in recall(ax, "note").items():
            if topic == "legend":  # of an earlier wording
                note.remove()
        if layout.note:
            self.note([layout.note], topic="legend")
        keys = [_merged(entry.key, layout) for entry in entries.values()]
        legend = ax.legend(keys, layout.labels, **style)
        legend.get_frame().set_linewidth(0.5)
        for text in legend.get_texts():
            text.set_text(text.get_text().removeprefix(ZERO_WIDTH))
        for points in legend.findobj(PathCollection):
            least = (_LEAST_MARKER * layout.font) ** 2
            points.set_sizes(np.maximum(points.get_sizes(), least))
        for patch in legend.findobj(Patch):
            if patch.get_hatch() and not patch.get_linewidth():
                patch.set_linewidth(0.4)  # or a few strokes would pass for a line's key
        remember(ax, "legend", legend, (place, request))
        if place.taken[1] or recall(ax, "header"):
            arrange_header(ax)
        return legend

    def _entries_on(self, topic: str) -> list[Artist]:
        entries = recall(self.ax, "entry").items()
        return [a for a, entry in entries if entry.topic == topic and a.get_label()]

    def _neutral_key(self, artist: Line2D | PathCollection | Patch) -> Artist:
        """Return a key in ink, to stand for artists of several colours."""
        key = Line2D([], [], ls="None", marker="o", color=self.ink)
        if isinstance(artist, PathCollection):
            faces = np.reshape(artist.get_facecolor(), (-1, 4))[:, :3]
            face = "none" if np.allclose(faces, self.paper) else self.ink
            key.set(ms=0.75 * mpl.rcParams["lines.markersize"], mew=0.6, mfc=face)
        elif not isinstance(artist, Line2D):  # a paler band gets a paler key
            *fill, alpha = np.ravel(artist.get_facecolor())[:4]
            depth = np.abs(np.subtract(fill, self.paper)).max()
            return Patch(facecolor=self.tint(self.ink, 0.8 * depth * alpha), lw=0)
        elif artist.get_linestyle() == "None":
            key.set_markersize(0.8 * artist.get_markersize())
        else:
            key.update_from(artist)  # for its width and dashes
            key.set_color(self.tint(self.ink, 0.45))
        return key


def _entries(ax: Axes) -> dict[Any, Entry]:
    """List the labelled artists. Ours swap places into the order of their entries."""
    artists, known = ax.get_legend_handles_labels()[0], recall(ax, "entry")
    ours, entries = (artist for artist in known if artist in artists), {}
    for artist in (next(ours) if artist in known else artist for artist in artists):
        label = str(artist.get_label())
        entry = known.get(artist) or Entry([label], (artist,))
        entries[artist] = (
            entry if label in entry.wordings else Entry([label], entry.key)
        )
    return entries


def _place(ax: Axes, request: _Request) -> Place:
    """Rank each wording in each font, and find the best that has a place."""
    (by_artist, where, prefer, shrink), earlier, layouts = request, ax.get_legend(), []
    entries, key = by_artist.values(), _key_size(by_artist)
    title = earlier.get_title().get_text() if earlier else ""
    n_wordings = max(len(entry.wordings) for entry in entries)
    is_few = sum(len(entry.wordings) > 1 for entry in entries) < 3
    for font, k in product(_font_sizes(shrink), range(n_wordings)):
        labels = [entry.wordings[: k + 1][-1] for entry in entries]
        note = max(entry.notes[: k + 1][-1] for entry in entries)
        # The last two wordings leave out most, and a few entries should need no note.
        is_late = k >= n_wordings - 2 and any(any(entry.notes) for entry in entries)
        is_last = is_late and k == n_wordings - 1
        spacing = (_TIGHT_KEY, _TIGHT_GAP) if is_last else (key, _ROW_GAP)
        rank = (is_few and bool(note)) + is_late
        layouts.append(Layout(labels, font, *spacing, title, note, rank))
    layouts.sort(key=lambda layout: layout.rank)
    # The space under score curves is blank, so there a legend may cover more.
    place = choose_place(ax, layouts, where, prefer, 0.7 if shrink else 0.45)
    if place.is_poor and not shrink:
        return _place(ax, request._replace(shrink=True))
    return place


def _font_sizes(shrink: bool) -> list[float]:
    chosen = mpl.rcParams["legend.fontsize"]
    sizes = [small_font() if chosen == "medium" else font_points(chosen)]
    while shrink and sizes[-1] > _SMALLEST_FONT:
        sizes.append(max(_SMALLEST_FONT, 0.9 * sizes[-1]))
    return sizes


def _key_size(entries: dict[Any, Entry]) -> tuple[float, float]:
    """A hatch needs room to show around its marker."""
    layers = [layer for entry in entries.values() for layer in entry.key]
    if any(isinstance(layer, Patch) and layer.get_hatch() for layer in layers):
        return _HATCH_KEY
    is_flat = getattr(getattr(next(iter(entries)), "axes", None), "name", "") != "3d"
    has_lines = not all(isinstance(artist, PathCollection) for artist in entries)
    return _LINE_KEY if is_flat and has_lines else _MARKER_KEY


def _key_style(entries: dict[Any, Entry], layout: Layout) -> Style:
    """Return the keywords for `Axes.legend` that keep the keys legible."""
    has_points = any(isinstance(artist, PathCollection) for artist in entries)
    height = layout.key[1]
    sunk = 0.35 * (height - 0.7)  # matplotlib lowers a tall key, but not its marker
    return {
        "framealpha": 1.0,
        # With no frame, the keys of points would pass for data.
        "frameon": has_points or mpl.rcParams["legend.frameon"],
        "markerscale": 1.0,
        "numpoints": 1,
        "scatterpoints": 1,
        "scatteryoffsets": [0.5 - sunk / (height - sunk)],
    }


def _merged(key: tuple[Any, ...], layout: Layout) -> tuple[Artist, ...]:
    """Turn a marker on a plain fill into one wide line with that marker.

    Of a key in layers, only the first reaches a legend built from `legend_handles`.
    """
    match key:
        case (LineCollection() as lines,) if not len(lines.get_edgecolor()):
            return (Line2D([], [], color="none"),)  # matplotlib's key needs a colour
        case (Patch() as fill, PathCollection() as points) if not fill.get_hatch():
            if points.get_array() is None and len(points.get_sizes()) == 1:
                shape = points.get_paths()[0]
                width = max(points.get_sizes()[0] ** 0.5, _LEAST_MARKER * layout.font)
                # Line2D scales a marker's path to fit the unit square.
                size = 2 * np.abs(shape.vertices).max() * width
                line = Line2D([], [], marker=shape, ms=size, color=fill.get_facecolor())
                line.set(
                    linewidth=0.92 * layout.key[1] * layout.font,
                    solid_capstyle="butt",
                    linestyle="-",
                    markerfacecolor=[*points.get_facecolor(), "none"][0],
                    markeredgecolor=[*points.get_edgecolor(), "none"][0],
                    markeredgewidth=np.max(points.get_linewidth()),
                )
                return (line,)
    return key
