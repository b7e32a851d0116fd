"""The colours that suit an Axes, and the looks that its models have used up."""

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb, to_rgba

from fitplot._draw.memory import MODELS, recall, remember
from fitplot._draw.style import RGB, Color, Look, default_look, tint

_DARK = 1.2  # red, green and blue together, of 3


def paper_color(ax: Axes | None) -> RGB:
    """Return the colour that shows behind what is drawn on the Axes, or a new one."""
    if ax:
        layers = [ax.get_facecolor(), ax.figure.patch.get_facecolor()]
    else:
        layers = [mpl.rcParams["axes.facecolor"], mpl.rcParams["figure.facecolor"]]
    return to_rgb(next((color for color in layers if to_rgba(color)[3]), "white"))


def is_dark(ax: Axes | None) -> bool:
    """Whether the Axes, or a new one, has a dark background."""
    return sum(paper_color(ax)) < _DARK


class Paper:
    """What all parts of a `Canvas` share."""

    def __init__(self, ax: Axes, notes: bool = True) -> None:
        self.ax = ax
        self.notes = notes  # whether the user wants a note
        self.paper = paper_color(ax)
        self.is_dark = is_dark(ax)
        self.ink = "#f0f0f0" if self.is_dark else "#1f1f1f"
        # The usual sizes in the user's style, in points.
        self.line_width: float = mpl.rcParams["lines.linewidth"]
        self.marker_size: float = mpl.rcParams["lines.markersize"]

    def tint(self, color: Color, strength: float) -> RGB:
        """Mix a colour into the paper's."""
        return tint(color, self.paper, strength)

    def fade(self, color: Color, strength: float) -> RGB:
        """Tint a colour; less so on dark paper, where it would vanish."""
        return self.tint(color, strength**0.5 if self.is_dark else strength)

    @property
    def models(self) -> list[Artist]:
        """The artist of each model that is on the Axes."""
        return list(recall(self.ax, MODELS))

    @property
    def n_looks(self) -> int:
        """How many looks are used up. Removing a model frees only the last."""
        return max(recall(self.ax, MODELS).values(), default=-1) + 1

    def look(self, number: int) -> Look:
        """Return the colour, dash and marker of the model or level with this number."""
        return default_look(number, self.is_dark)

    def next_look(self, ahead: int = 0) -> Look:
        """Return a look that no model has; or a later one."""
        return self.look(self.n_looks + ahead)

    def add_model(self, artist: Artist, look: int | None = None) -> None:
        """Use up the next look, or this one, while the artist stays on the Axes."""
        remember(self.ax, MODELS, artist, self.n_looks if look is None else look)
