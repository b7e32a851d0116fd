"""Default colours, markers, hatches and dashes, and checks of the user's own."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.cbook import normalize_kwargs
from matplotlib.colors import Colormap, ListedColormap, is_color_like, to_rgb
from matplotlib.typing import ColorType, LineStyleType, MarkerType

from fitplot._core.prose import listing
from fitplot._core.types import Label

T = TypeVar("T")
Color = ColorType
Marker = MarkerType
RGB = tuple[float, float, float]
Style = dict[str, Any]  # keywords for a matplotlib artist
ByLabel: TypeAlias = Sequence[T] | Mapping[Label, T] | None  # in order, or by label
Colors: TypeAlias = ByLabel[Color] | Colormap

# The first three differ in lightness too, for black-and-white print. From the sixth
# on, each is the mid-tone farthest from all before it in CAM02-UCS, under normal
# vision and the three kinds of dichromacy at once.
COLORS = (
    *("#1f64ad", "#f0a11a", "#1a9e78", "#b3304a", "#a58be0", "#5e3900"),
    *("#97d0e3", "#848400", "#715571", "#b3d08e", "#c6a1aa", "#7b0068"),
    *("#71848e", "#422fa1", "#005e2f", "#b37155", "#e368aa", "#68b35e"),
    *("#845e13", "#6871e3", "#97aad0", "#4c715e", "#d9aaff", "#97398e"),
    *("#00e3c6", "#7b3955", "#b368bd", "#b3972f", "#8e2f26", "#97687b"),
)
# Eleven share no factor with thirty, so a colour and marker pair repeats after 330.
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "p", "<", ">", "h")
# Lines come first: dots look like data, and weigh several times as much in a file.
HATCHES = ("///", "\\\\\\", "---", "|||", "xxx", "+++", "...", "oo", "**", "OO")
LINE_STYLES: tuple[LineStyleType, ...] = (
    "-",
    (0, (4, 1.6)),
    (0, (1, 1.3)),
    (0, (5, 1.4, 1, 1.4)),
    (0, (8, 2)),
    (0, (4, 1.3, 1, 1.3, 1, 1.3)),
    (0, (2, 2.4)),
)


class Look(NamedTuple):
    """What tells one model's curve from the others, also without colour."""

    color: Color
    linestyle: LineStyleType
    marker: str

    @property
    def line(self) -> Style:
        """The keywords for a line, which has no markers."""
        return {"color": self.color, "linestyle": self.linestyle}


def cycled(choices: Sequence[T], index: int) -> T:
    """Take a choice by its index, starting over when they run out."""
    return choices[index % len(choices)]


def default_look(index: int, is_dark: bool) -> Look:
    """Return the look that follows `index` others; a lighter one on dark paper."""
    color = cycled(COLORS, index)
    return Look(
        tint(color, "white", 0.65) if is_dark else color,
        cycled(LINE_STYLES, index),
        cycled(MARKERS, index),
    )


def tint(color: Color, paper: Color, strength: float) -> RGB:
    """Mix a colour into the paper's. Unlike transparency, this survives in EPS."""
    mixed = np.dot([strength, 1 - strength], [to_rgb(color), to_rgb(paper)])
    red, green, blue = mixed.clip(0, 1).tolist()
    return red, green, blue


def read_colors(
    colors: Colors, labels: Sequence[Label], noun: str = "classes"
) -> Mapping[Label, Color]:
    """Read `colors=` for the labels of some classes, levels or models (the `noun`)."""
    if noun == "models" and isinstance(colors, Mapping):  # whose names became text
        colors = {k if k in labels else str(k): color for k, color in colors.items()}
    chosen = by_label("colors", _from_colormap(colors, len(labels)), labels, noun)
    for color in chosen.values():
        if not is_color_like(color):
            raise ValueError(f"colors must be colours or a colormap. Got {color!r}.")
    return chosen


def by_label(
    argument: str, chosen: ByLabel[T], labels: Sequence[Label], noun: str = "classes"
) -> Mapping[Label, T]:
    """Read a sequence in the labels' order, a dict of some, or one string for all."""
    if chosen is None:
        return {}
    if isinstance(chosen, str):
        return dict.fromkeys(labels, cast(T, chosen))
    if isinstance(chosen, Mapping):
        known = {label: chosen[label] for label in labels if label in chosen}
        if chosen and not known:
            raise ValueError(
                f"{argument} must have the {noun} {listing(labels)} as keys. Got "
                f"{listing(chosen)}."
            )
        return known
    if len(chosen) < len(labels):
        raise ValueError(
            f"{argument} must have a value for each of the {len(labels)} {noun} "
            f"({listing(labels)}). Got {len(chosen)}. Use a dict to set only some."
        )
    return dict(zip(labels, chosen, strict=False))


def _from_colormap(colors: Colors, n: int) -> ByLabel[Color]:
    """Take `n` colours: the first of a palette, or evenly from any other colormap."""
    if isinstance(colors, str) and colors in mpl.colormaps:
        colors = mpl.colormaps[colors]
    if not isinstance(colors, Colormap):
        return colors
    is_palette = isinstance(colors, ListedColormap) and n <= colors.N <= len(COLORS)
    return list(colors(np.arange(n) if is_palette else np.linspace(0, 1, n)))


def checked_style(style: Style | None, sample: Artist, what: str) -> Style:
    """Try a style on an artist that is never drawn, so that errors leave no trace.

    Returns the style without aliases (``lw`` becomes ``linewidth``) and Nones.
    """
    style = full_names(style, sample, what)
    unknown = [key for key in style if not hasattr(sample, f"set_{key}")]
    if unknown:
        raise TypeError(
            f"Got the keyword {unknown[0]!r}, which is neither an option here nor a "
            f"property of {what}."
        )
    sample.set(**style)
    return style


def full_names(style: Style | None, sample: Artist, what: str) -> Style:
    """Spell out the aliases in a style, and drop its Nones."""
    if not isinstance(style, Mapping | None):
        raise TypeError(f"The keywords for {what} must be a dict. Got {style!r}.")
    named = normalize_kwargs(dict(style or {}), sample)
    return {key: value for key, value in named.items() if value is not None}
