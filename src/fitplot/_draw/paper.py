"""The colours that suit an Axes, and the looks that its models have used up."""

from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb, to_rgba

from fitplot._draw.memory import recall, remember
from fitplot._draw.style import RGB, Color, Look, default_look, tint


def paper_color(ax: Axes | None) -> RGB:
    """Return the colour that shows behind what is drawn on the Axes, or a new one."""
    if ax is None:
        layers = [mpl.rcParams["axes.facecolor"], mpl.rcParams["figure.facecolor"]]
    else:
        layers = [ax.get_facecolor(), ax.figure.patch.get_facecolor()]
    return to_rgb(next((color for color in layers if to_rgba(color)[3]), "white"))


def is_dark(ax: Axes | None) -> bool:
    """Whether the Axes, or a new one, has a dark background."""
    return sum(paper_color(ax)) < 1.2


class Paper:
    """What all parts of a `Canvas` share."""

    def __init__(self, ax: Axes, notes: bool = True) -> None:
        self.ax, self.notes = ax, notes
        self.paper, self.is_dark = paper_color(ax), is_dark(ax)
        self.ink = "#f0f0f0" if self.is_dark else "#1f1f1f"

    def tint(self, color: Color, strength: float) -> RGB:
        """Mix a colour into the paper's."""
        return tint(color, self.paper, strength)

    def fade(self, color: Color, strength: float) -> RGB:
        """Tint a colour; less so on dark paper, where it would vanish."""
        return self.tint(color, strength**0.5 if self.is_dark else strength)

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

    def add_model(self, artist: Artist) -> None:
        """Use up a look for as long as this artist stays on the Axes."""
        remember(self.ax, "model", artist, self.n_looks)
