"""What fitplot remembers of an Axes, kept in one artist that draws nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar, cast

from matplotlib.artist import Artist, getp
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase

from fitplot._draw.shapes import bend
from fitplot._draw.style import Style

A = TypeVar("A", bound=Artist)
Fact = TypeVar("Fact")


@dataclass(frozen=True)
class Register(Generic[A, Fact]):
    """One thing that an Axes remembers: artists of type `A`, each with a `Fact`.

    A register is declared, with its types, in the module that knows what it means.
    """

    name: str


# A model's curve, surface or borders, with the number of its look.
MODELS: Register[Artist, int] = Register("model")
# Artists whose edges are straight in the data, so that a log axis must bend them.
STRAIGHT: Register[Artist, None] = Register("straight")
# Artists that a legend may hide.
COVERABLE: Register[Artist, None] = Register("coverable")
# The properties that an artist has only in a PostScript file.
IN_POSTSCRIPT: Register[Artist, Style] = Register("postscript")
# Functions to call before each draw, for as long as their artist is there.
REFRESHERS: Register[Artist, Callable[[], None]] = Register("refresh")


class Memory(Artist):
    """Artists by register. As a child of the Axes, it is cleared and pickled with it.

    It comes first in each draw, and then suits the other artists to the scales and
    the file format, which are not known any earlier.
    """

    def __init__(self) -> None:
        super().__init__()
        self.set(zorder=-1e9, in_layout=False)
        self._registers: dict[str, object] = {}
        self._before_postscript: dict[Artist, Style] = {}

    def facts_in(self, register: Register[A, Fact]) -> dict[A, Fact]:
        """Return the stored facts of a register, by artist."""
        return cast(dict[A, Fact], self._registers.setdefault(register.name, {}))

    def draw(self, renderer: RendererBase) -> None:
        ax = cast(Axes, self.axes)
        for artist in recall(ax, STRAIGHT):
            bend(artist, ax)
        for refresh in recall(ax, REFRESHERS).values():
            refresh()
        self._suit_format(ax)

    def _suit_format(self, ax: Axes) -> None:
        """Undo the changes for any earlier PostScript file, and make those for this.

        PostScript neither compresses an image nor sees through it: rasterized points
        would blank out all below, and resampled shading take megabytes.
        """
        while self._before_postscript:
            artist, usual = self._before_postscript.popitem()
            artist.set(**usual)
        changes = recall(ax, IN_POSTSCRIPT)
        if changes and _is_postscript(ax):
            for artist, change in changes.items():
                self._before_postscript[artist] = {k: getp(artist, k) for k in change}
                artist.set(**change)


def memory_of(ax: Axes) -> Memory:
    """Return the Axes' memory, which is added on first use."""
    memory = _find(ax)
    if memory is None:
        memory = Memory()
        ax.add_artist(memory)
    return memory


def remember(ax: Axes, register: Register[A, Fact], artist: A, fact: Fact) -> None:
    """Remember an artist, with its fact, as the latest in a register."""
    facts = memory_of(ax).facts_in(register)
    facts.pop(artist, None)
    facts[artist] = fact


def recall(ax: Axes | None, register: Register[A, Fact]) -> dict[A, Fact]:
    """Return the artists in a register with their facts, less those since removed."""
    memory = _find(ax) if ax else None
    if memory is None:
        return {}
    facts = memory.facts_in(register).items()
    # Removing an artist takes it out of its figure.
    return {artist: fact for artist, fact in facts if artist.figure is not None}


def _find(ax: Axes) -> Memory | None:
    return next((a for a in ax.artists if isinstance(a, Memory)), None)


def _is_postscript(ax: Axes) -> bool:
    """`savefig` gives the figure the canvas of the file's format while it draws."""
    from matplotlib.backends.backend_ps import FigureCanvasPS  # slow, and seldom needed

    return isinstance(ax.figure.canvas, FigureCanvasPS)
