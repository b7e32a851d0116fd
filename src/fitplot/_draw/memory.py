"""What fitplot remembers of an Axes, kept in one artist that draws nothing."""

from collections import defaultdict
from typing import Any, Literal

from matplotlib.artist import Artist, getp
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase

from fitplot._draw.shapes import bend
from fitplot._draw.style import Style

# What an artist can be remembered as, and the fact that is kept with it.
Role = Literal[
    "model",  # a model's curve, surface or borders: the number of its look
    "baseline",  # a line that all models share, such as chance: its name
    "foot",  # the labels of a calibration figure's histograms
    "curve",  # a score curve: what later calls must know to word their entries
    "fit",  # what bears a regression's label: what its wording needs
    "level rows",  # the points of a level under by=: where all its rows lie
    "partial",  # points that an axis or colorbar calls partial residuals
    "side",  # the key for the points above a surface, or below it
    "own figure",  # the background of an Axes whose figure we made
    "levels",  # an axis: the names of the levels at 0, 1, ...
    "window",  # a model's borders: their display, name and Boundary
    "words",  # a model's borders: what its entry and its note are made of
    "refresh",  # a function that is called before each draw
    "bar",  # the background of a colorbar's Axes: the key that it shows
    "stripes",  # the colours of the classes on such a bar: their key, and its top
    "scores",  # shading on the scale that all panels share
    "veil",  # what fades a map where no rows are near
    "points",  # a checksum of the rows, and their PointSet
    "grey",  # grey points: the colour that they take beside another set
    "entry",  # its Entry in the legend
    "legend",  # its Place, and the request that led to it
    "note",  # its topic, by which later calls rewrite it
    "header",  # the empty Axes that lifts the title
    "label",  # of a point
    "coverable",  # a legend may hide it
    "straight",  # its edges are straight in the data, so a log axis bends them
    "postscript",  # the properties that it has only in such a file
]


class Memory(Artist):
    """Artists by role. As a child of the Axes, it is cleared and pickled with it.

    It comes first in each draw, and then suits the other artists to the scales and
    the file format, which are not known any earlier.
    """

    def __init__(self) -> None:
        super().__init__()
        self.set_zorder(-1e9)
        self.set_in_layout(False)
        self.roles: dict[Role, dict[Any, Any]] = defaultdict(dict)
        self._before_postscript: dict[Artist, Style] = {}

    def draw(self, renderer: RendererBase) -> None:
        ax: Any = self.axes
        for artist in recall(ax, "straight"):
            bend(artist, ax)
        for refresh in recall(ax, "refresh").values():
            refresh()
        while self._before_postscript:
            artist, usual = self._before_postscript.popitem()
            artist.set(**usual)
        # PostScript neither compresses an image nor sees through it: rasterized
        # points would blank out all below, and resampled shading take megabytes.
        if (changes := recall(ax, "postscript")) and _is_postscript(ax):
            for artist, change in changes.items():
                self._before_postscript[artist] = {k: getp(artist, k) for k in change}
                artist.set(**change)


def _is_postscript(ax: Axes) -> bool:
    """`savefig` gives the figure the canvas of the file's format while it draws."""
    from matplotlib.backends.backend_ps import FigureCanvasPS  # slow, and seldom needed

    return isinstance(ax.figure.canvas, FigureCanvasPS)


def memory_of(ax: Axes) -> Memory:
    """Return the Axes' memory, which is added on first use."""
    memory = _find(ax) or Memory()
    if memory.axes is None:
        ax.add_artist(memory)
    return memory


def remember(ax: Axes, role: Role, artist: Artist, fact: object = None) -> None:
    """Remember an artist as the latest in a role."""
    artists = memory_of(ax).roles[role]
    artists.pop(artist, None)
    artists[artist] = fact


def recall(ax: Axes | None, role: Role) -> dict[Any, Any]:
    """Return the artists in a role with their facts, less those since removed."""
    if ax is None or (memory := _find(ax)) is None:
        return {}
    # Removing an artist takes it out of its figure.
    return {a: fact for a, fact in memory.roles[role].items() if a.figure is not None}


def _find(ax: Axes) -> Memory | None:
    return next((a for a in ax.artists if isinstance(a, Memory)), None)
