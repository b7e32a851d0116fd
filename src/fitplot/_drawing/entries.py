"""Legend entries. They live on the artists, so a plain `ax.legend()` finds them too."""

from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from fitplot._drawing.axes import ink_color, paper_color
from fitplot._drawing.palette import tint
from fitplot._drawing.text import literal

_KEY, _RANK = "fitplot_key", "fitplot_rank"

Entry = tuple[Artist, str, Sequence[Artist]]  # with its label and its key's layers


def read_entries(ax: Axes) -> tuple[list[Any], list[str], list[Any]]:
    """Return the labelled artists in order, their labels and their keys."""
    artists, labels = ax.get_legend_handles_labels()
    order = sorted(range(len(artists)), key=lambda k: getattr(artists[k], _RANK, k))
    keys = [getattr(artists[k], _KEY, artists[k]) for k in order]
    return [artists[k] for k in order], [labels[k] for k in order], keys


def set_key(artist: Artist, *layers: Artist) -> None:
    """Show `layers`, one over the other, as the artist's key in fitplot's legends."""
    setattr(artist, _KEY, layers)


def add_entries(ax: Axes, entries: Iterable[Entry]) -> None:
    """Make artists the next entries, except where there is one with that label."""
    taken = ax.get_legend_handles_labels()[1]
    for artist, label, key in entries:
        if label not in taken:
            artist.set_label(label)
            setattr(artist, _RANK, len(taken))
            set_key(artist, *key)
            taken.append(label)


def explain(ax: Axes, artists: list[Any], text: str) -> None:
    """Give these artists, and any like them from earlier calls, one legend entry."""
    if not artists:
        return
    label = literal(text)
    earlier = [other for other in ax.get_children() if other.get_label() == label]
    for other in earlier:
        other.set_label(None)
    artists[-1].set_label(label)
    if len(artists) + len(earlier) > 1:
        set_key(artists[-1], _neutral_key(ax, artists[0]))


def _neutral_key(ax: Axes, artist: Any) -> Artist:
    ink = ink_color(ax)
    if isinstance(artist, Line2D):
        size = 0.8 * artist.get_markersize()
        return Line2D([], [], linestyle="None", marker="o", markersize=size, color=ink)
    return Patch(facecolor=tint(ink, paper_color(ax), 0.4 * artist.get_alpha()), lw=0)
