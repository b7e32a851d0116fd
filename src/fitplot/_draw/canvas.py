"""Drawing on one Axes, in accord with what earlier calls have drawn there."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import matplotlib as mpl
import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import (
    FillBetweenPolyCollection,
    LineCollection,
    PathCollection,
    QuadMesh,
)
from matplotlib.colors import Colormap, Normalize
from matplotlib.contour import ContourSet
from matplotlib.image import AxesImage
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox, TransformedBbox

from fitplot._core.types import Floats, Ints, Limits, Points
from fitplot._draw import axes
from fitplot._draw.legend import (
    NOTE_GAP,
    Entry,
    draw_legend,
    notes_height,
    raised,
    reserve_header,
)
from fitplot._draw.memory import memory_of, recall, remember
from fitplot._draw.points import (
    COLOR_KEYS,
    MOST_VECTORS,
    Mark,
    PointSet,
    marker_width,
    scatter,
)
from fitplot._draw.room import spots_along, spots_beside, survey
from fitplot._draw.shapes import bend, line_vertices, region_path
from fitplot._draw.style import LINE_STYLES, RGB, Color, Look, Style, default_look, tint
from fitplot._draw.text import literal, small_font, text_width

if TYPE_CHECKING:
    from fitplot._core.view import View

_FILL_ZORDER = 0.3  # under the grid and all else
_DEEP_LOOKS = (3, 13, 5, 14, 11)  # whose colours stand out on the pale regions
_MOST_LEVEL_LABELS = 8
_LABEL_PADDING = 3.0  # points


def shown_view(ax: Axes | None) -> "View | None":
    """Return the view in which an earlier call has drawn on the Axes."""
    return next(iter(recall(ax, "view").values()), None)


class Canvas:
    """One Axes, with all that fitplot has drawn on it.

    Any number of canvases of one Axes agree, because the Axes holds their `Memory`.
    Making one changes nothing. Styles must have no aliases, as `checked_style` returns
    them. Frame the Axes first, since points are sized and thinned for the view. A note
    tells of thinning, unless `notes` is False.
    """

    def __init__(self, ax: Axes, notes: bool = True) -> None:
        self.ax, self.notes = ax, notes
        self.paper, self.ink = axes.paper_color(ax), axes.ink_color(ax)
        self.is_dark = axes.is_dark(ax)
        self.dot: Floats | None = None  # to which regions and borders are thinned

    # ---- Looks

    @property
    def models(self) -> list[Any]:
        """The artist of each model that is on the Axes."""
        return list(recall(self.ax, "model"))

    @property
    def n_looks(self) -> int:
        """How many looks are used up. Removing a model frees only the last."""
        return max(recall(self.ax, "model").values(), default=-1) + 1

    def next_look(self, ahead: int = 0) -> Look:
        """Return a colour, dash and marker that no model has; or a later one."""
        return default_look(self.n_looks + ahead, self.is_dark)

    def add_model(self, artist: Artist, view: "View | None" = None) -> None:
        """Use up a look for as long as this artist stays on the Axes."""
        remember(self.ax, "model", artist, self.n_looks)
        if view is not None:
            remember(self.ax, "view", artist, view)

    def tint(self, color: Color, strength: float) -> RGB:
        """Mix a colour into the paper's."""
        return tint(color, self.paper, strength)

    def fade(self, color: Color, strength: float) -> RGB:
        """Tint a colour; less so on dark paper, where it would vanish."""
        return self.tint(color, strength**0.5 if self.is_dark else strength)

    # ---- The frame

    def frame(
        self, limits: Sequence[Limits], xy: Points | None = None, most_gaps: int = 7
    ) -> None:
        """Show the limits of x and y with no margin, even if `xy` lie beyond."""
        edges = memory_of(self.ax).sticky_edges
        for axis, sticky, ends in zip(
            (self.ax.xaxis, self.ax.yaxis), (edges.x, edges.y), limits, strict=True
        ):
            axes.few_ticks(axis, min(most_gaps, max(3, axis.get_tick_space())))
            sticky.extend(ends)
        axes.show_limits(self.ax, limits, xy)

    # ---- Points

    def points(
        self,
        xy: Points,
        marks: Mark | Mapping[int, Mark],
        codes: Ints | None = None,
        user: Style | None = None,
        *,
        once: bool = False,
        crowd: int | None = None,
        favoured: Sequence[Ints] = (),
        over_frame: bool = False,
        **style: Any,
    ) -> PointSet:
        """Draw rows of two or three coordinates: sized, thinned and layered.

        Parameters
        ----------
        marks : Mark, or a dict of them by the rows' `codes`
        user : dict
            From `checked_point_style`. It wins over `style`, the caller's own keywords
            for `Axes.scatter`. Both may hold a value for each row.
        once : bool
            Return the artists that show these rows already, unless `user` has a style.
        crowd : int
            Size the markers as for this many rows.
        favoured : list of arrays
            Sets of rows that thinning spares, as it does a rare class.
        over_frame : bool
            Keep the frame from halving points that rest on it, as counts of zero do.
        """
        ax, is_flat = self.ax, self.ax.name != "3d"
        codes = np.zeros(len(xy), dtype=np.intp) if codes is None else codes
        checksum = [
            zlib.crc32(np.ascontiguousarray(a).data) for a in (xy, codes) if once
        ]
        for known, drawn in recall(ax, "points").values():
            if once and known == checksum and not user:
                return drawn
        is_cloud = (
            is_flat and len(xy) > MOST_VECTORS and "rasterized" not in (user or {})
        )
        drawn = scatter(
            ax,
            xy,
            codes,
            {0: marks} if isinstance(marks, Mark) else marks,
            marker_width(ax, crowd or len(xy)),
            {"zorder": 2, "rasterized": is_cloud} | style,
            user or {},
            favoured,
        )
        for artist in drawn.artists:
            if is_cloud:
                remember(ax, "postscript", artist, {"rasterized": False})
            if once:
                remember(ax, "points", artist, (checksum, drawn))
        if drawn.n_drawn < len(xy) and self.notes:
            self.note(["Overlapping points are thinned"])
        if over_frame and drawn.artists:
            self._lift_over_frame(drawn.artists)
        return drawn

    def grey_points(
        self, xy: Points, color: Color, user: Style | None = None, **style: Any
    ) -> PointSet:
        """Draw rows in grey, once for all models; different sets take their `color`."""
        grey = self.tint(self.ink, 0.55 if len(xy) < 2000 else 0.35)
        drawn = self.points(xy, Mark(grey), None, user, once=True, **style)
        for artist in drawn.artists:
            if artist not in recall(self.ax, "grey") and not COLOR_KEYS & {
                *(user or ())
            }:
                remember(self.ax, "grey", artist, self.tint(color, 0.7))
        if len({tuple(known) for known, _ in recall(self.ax, "points").values()}) > 1:
            for artist, own in recall(self.ax, "grey").items():
                artist.set_facecolor(own)
        return drawn

    def _lift_over_frame(self, artists: list[PathCollection]) -> None:
        xy = np.vstack([artist.get_offsets() for artist in artists])
        shares = axes.to_shares(self.ax, xy)
        if -1e-9 <= np.nanmin(np.minimum(shares, 1 - shares)) < 0.01:
            box = TransformedBbox(Bbox.unit().padded(0.02), self.ax.transAxes)
            for artist in artists:
                zorder = artist.get_zorder() + 0.6 * (artist.get_zorder() < 2.5)
                artist.set(clip_box=box, zorder=zorder, in_layout=False)

    # ---- Lines and fills. None of them moves the view.

    def line(
        self,
        x: Floats,
        y: Floats,
        *,
        straight: bool = False,
        coverable: bool = False,
        **style: Any,
    ) -> Line2D:
        """Draw a line. A `straight` one has pieces that a log axis must bend."""
        line = Line2D(x, y, **style)
        self._note_roles(self.ax.add_artist(line), straight, coverable)
        return line

    def baseline(self, name: str, x: Floats, y: Floats, **style: Any) -> Line2D:
        """Draw a faint line that all models share, unless one has this `name`."""
        for line, known in recall(self.ax, "baseline").items():
            if known == name:
                return line
        faint: Style = {
            "color": self.tint(self.ink, 0.45),
            "linewidth": 0.55 * mpl.rcParams["lines.linewidth"],
            "linestyle": (0, (5, 4)),
            "marker": "None",
            "zorder": 1.8,
            "coverable": True,
        }
        line = self.line(x, y, straight=True, **faint | style)
        remember(self.ax, "baseline", line, name)
        return line

    def lines(
        self,
        vertices: Iterable[Points],
        *,
        straight: bool = False,
        coverable: bool = False,
        **style: Any,
    ) -> LineCollection:
        """Draw many lines as one artist. If `rasterized`, they are not so in EPS."""
        lines = LineCollection(list(vertices), **style)
        self.ax.add_collection(lines, autolim=False)
        self._note_roles(lines, straight, coverable)
        if style.get("rasterized"):
            remember(self.ax, "postscript", lines, {"rasterized": False})
        return lines

    def band(
        self,
        x: Floats,
        lower: Floats,
        upper: Floats,
        color: Color,
        strength: float = 0.5,
        **style: Any,
    ) -> FillBetweenPolyCollection:
        """Fill between two curves, with gaps where either is not finite.

        A light colour at half opacity still shows the curve in EPS, which is opaque.
        """
        face, is_known = self.fade(color, strength), np.isfinite(upper - lower).tolist()
        own: Style = {"facecolor": face, "alpha": 0.5, "linewidth": 0, "zorder": 1.6}
        style = own | style
        band = FillBetweenPolyCollection("x", x, lower, upper, where=is_known, **style)
        self.ax.add_collection(band, autolim=False)
        return band

    def region(self, shape: shapely.Geometry, color: Color, user: Style) -> PathPatch:
        """Fill polygons with a pale colour, or with the colour at the user's alpha."""
        style: Style = {"linewidth": 0, "zorder": _FILL_ZORDER, "snap": False}
        if "color" not in user:
            pale = self.tint(color, 0.286 if self.is_dark else 0.22)
            style["facecolor"] = color if "alpha" in user else pale
        patch = self._patch(shape, style | user)
        is_opaque = mpl.colors.to_rgba(patch.get_facecolor())[3] == 1
        if is_opaque and not {"edgecolor", "linewidth", "hatch"} & user.keys():
            # Anti-aliasing would let the paper show between neighbours.
            patch.set(edgecolor=patch.get_facecolor(), linewidth=0.5, joinstyle="round")
        return patch

    def hatch(self, shape: shapely.Geometry, color: Color, pattern: str) -> PathPatch:
        """Hatch polygons. Only a patch of their own shows hatches in every viewer."""
        style = {
            "facecolor": "none",
            "edgecolor": self.tint(color, 0.6),
            "linewidth": 0,
        }
        return self._patch(
            shape, style | {"hatch": pattern, "zorder": _FILL_ZORDER + 0.1}
        )

    def borders(
        self, shapes: Iterable[shapely.Geometry], limits: Sequence[Limits], user: Style
    ) -> LineCollection:
        """Draw a model's borders: in ink for the first model, and then in colours."""
        shapes, sides, n = list(shapes), np.ptp(limits, axis=1), self.n_looks
        length = shapely.length(shapely.transform(shapes, lambda xy: xy / sides)).sum()
        # Full-width lines would black out a forest's slivers.
        thinning = np.clip(3 / max(length, 1), 0.04, 1) ** 0.55
        # Dashes need more weight than a solid line to be as plain, and dots still more.
        weight = 0.7 if n == 0 else 1.3 if n % len(LINE_STYLES) == 2 else 0.875
        style: Style = {
            "linewidth": weight * mpl.rcParams["lines.linewidth"] * thinning,
            "linestyle": [self.next_look().linestyle],
            "joinstyle": "round",
            "zorder": 2.65,
            "snap": False,
        }
        if not {"color", "colors", "edgecolor"} & user.keys():
            look = default_look(_DEEP_LOOKS[(n - 1) % len(_DEEP_LOOKS)], self.is_dark)
            style["color"] = look.color if n else self.ink
        return self.lines(line_vertices(shapes, self.dot), straight=True, **style | user)

    def shade(
        self,
        x: Floats,
        y: Floats,
        values: Floats,
        colors: Colormap,
        norm: Normalize,
        region: PathPatch,
    ) -> AxesImage | QuadMesh:
        """Shade a region by smooth `values`, which have a row for each x."""
        ax, zorder = self.ax, _FILL_ZORDER + 0.05
        image: AxesImage | QuadMesh
        if all(np.allclose(np.diff(v), v[1] - v[0], rtol=1e-3, atol=0) for v in (x, y)):
            dx, dy = (x[1] - x[0]) / 2, (y[1] - y[0]) / 2
            extent = (x[0] - dx, x[-1] + dx, y[0] - dy, y[-1] + dy)
            image = AxesImage(
                ax, origin="lower", extent=extent, interpolation="bilinear"
            )
            image.set_data(values.T)
            remember(ax, "postscript", ax.add_image(image), {"interpolation": "none"})
        else:  # computed for a log axis, so evenly spaced only on the page
            image = ax.pcolormesh(x, y, values.T, shading="gouraud", rasterized=True)
        image.set(cmap=colors, norm=norm, zorder=zorder, clip_path=region)
        image.set_clip_box(ax.bbox)
        return image

    def _patch(self, shape: shapely.Geometry, style: Style) -> PathPatch:
        patch = PathPatch(region_path(shape, self.dot), **style)
        self.ax.add_artist(patch)  # add_patch would visit each edge for the limits
        self._note_roles(patch, straight=True, coverable=False)
        return patch

    def _note_roles(self, artist: Artist, straight: bool, coverable: bool) -> None:
        if straight:
            remember(self.ax, "straight", artist)
            self.ax.get_xlim()  # settles any pending autoscaling
            bend(artist, self.ax)
        if coverable:
            remember(self.ax, "coverable", artist)

    # ---- Words

    def note(self, wordings: Sequence[str], is_escaped: bool = False) -> Text:
        """Write the first wording that fits, once, in small lines above the Axes."""
        ax, size, earlier = self.ax, small_font(), recall(self.ax, "note")
        room = 0.95 * axes.size_in_points(ax)[0]
        texts = wordings if is_escaped else [*map(literal, wordings)]
        text = next((t for t in texts if text_width(t, size) <= room), texts[-1])
        for note in earlier:
            if note.get_text() == text:
                return note
        note = Text(0, 1, text, size=size, va="bottom", linespacing=1.1, clip_on=False)
        note.set_transform(raised(ax, notes_height(ax) + NOTE_GAP))
        top = max(earlier.values(), default=0) + text.count("\n") + 1
        remember(ax, "note", ax.add_artist(note), top)
        reserve_header(ax)
        return note

    def caption(self, topic: str, text: str) -> None:
        """Write a note, or rewrite the one that an earlier call left on this topic."""
        notes = {known: note for note, known in recall(self.ax, "caption").items()}
        if topic in notes:
            notes[topic].set_text(literal(text))
        else:
            remember(self.ax, "caption", self.note([text]), topic)

    def label_points(self, labels: Iterable[tuple[Limits, str]]) -> list[Annotation]:
        """Label places (x, y), and move earlier labels that a new curve may cross."""
        ax, new = self.ax, [self._annotate(place, text) for place, text in labels]
        if not (
            every := [label for label in recall(ax, "label") if label.get_visible()]
        ):
            return new
        for label in every:
            label.set_visible(False)  # It then takes up no room.
        room = survey(ax)
        anchors = (
            axes.to_shares(ax, np.array([label.xy for label in every])) * room.size
        )
        sizes = [_text_size(label.get_text(), label.get_fontsize()) for label in every]
        spots = spots_beside(room, anchors, np.array(sizes))
        for label, spot in zip(every, spots, strict=True):
            label.set(position=tuple(spot.offset), visible=True)
            label.arrow_patch.set_visible(spot.needs_leader)
        return new

    def _annotate(self, place: Limits, text: str) -> Annotation:
        label = self.ax.annotate(
            literal(text),
            place,
            xytext=(0, 0),
            textcoords="offset points",
            size=small_font(),
            ha="center",
            va="center_baseline",
            color=self.ink,
            bbox={"boxstyle": "square,pad=0.1", "fc": "none", "ec": "none"},
            arrowprops={"arrowstyle": "-", "color": self.ink, "lw": 0.5, "shrinkA": 0},
            in_layout=False,
        )
        remember(self.ax, "label", label)
        return label

    def label_levels(self, contours: ContourSet, color: Color) -> list[Text]:
        """Write its level into each of the longest contour lines, where it is clear."""
        lines = [line for level in contours.allsegs for line in level if len(line)]
        shares = [axes.to_shares(self.ax, line) for line in lines]
        lengths = np.array([np.hypot(*np.diff(xy, axis=0).T).sum() for xy in shares])
        longest = [
            k for k in np.argsort(-lengths)[:_MOST_LEVEL_LABELS] if lengths[k] > 0.25
        ]
        if not longest:
            return []
        room, font = survey(self.ax), small_font()
        size = _text_size(f"{max(contours.levels):g}", font)
        spots = spots_along(room, [shares[k] * room.size for k in longest], size)
        places = [tuple(lines[k][spot]) for k, spot in zip(longest, spots, strict=True)]
        style: Style = {"colors": [color], "fontsize": font, "inline_spacing": 2}
        return contours.clabel(fmt="%g", manual=places, **style)

    # ---- The legend. Labels live on the artists, so `ax.legend()` finds them too.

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
        axes.fit_margins(self.ax)
        return draw_legend(self.ax, where, prefer, shrink, self.caption)

    def _entries_on(self, topic: str) -> list[Artist]:
        entries = recall(self.ax, "entry").items()
        return [a for a, entry in entries if entry.topic == topic and a.get_label()]

    def _neutral_key(self, artist: Line2D | PathCollection | Patch) -> Artist:
        """Return a key in ink, to stand for artists of several colours."""
        if isinstance(artist, Line2D) and artist.get_linestyle() != "None":
            key = Line2D([], [])
            key.update_from(artist)  # for its width and dashes
            key.set_color(self.tint(self.ink, 0.45))
            return key
        if isinstance(artist, Line2D):
            size = 0.8 * artist.get_markersize()
            return Line2D(
                [], [], ls="None", marker="o", markersize=size, color=self.ink
            )
        if isinstance(artist, PathCollection):
            face = self.ink if len(artist.get_facecolor()) else "none"
            size = 0.75 * mpl.rcParams["lines.markersize"]
            return Line2D(
                [],
                [],
                ls="None",
                marker="o",
                ms=size,
                mew=0.6,
                color=self.ink,
                mfc=face,
            )
        *fill, alpha = np.ravel(artist.get_facecolor())[:4]
        depth = np.abs(np.subtract(fill, self.paper)).max()  # a paler band, a paler key
        return Patch(facecolor=self.tint(self.ink, 0.8 * depth * alpha), lw=0)


def _text_size(text: str, font: float) -> Floats:
    """Return the width and height of a label, with its padding."""
    height = font * (1 + 1.2 * text.count("\n"))
    return np.array([text_width(text, font), height]) + _LABEL_PADDING
