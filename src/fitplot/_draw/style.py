"""Default colours, markers, hatches and dashes, and checks of the user's own."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.cbook import normalize_kwargs
from matplotlib.colors import to_rgb
from matplotlib.typing import ColorType, LineStyleType, MarkerType

Color = ColorType
Marker = MarkerType
RGB = tuple[float, float, float]
Style = dict[str, Any]  # keywords for a matplotlib artist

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


def default_look(index: int, is_dark: bool) -> Look:
    """Return the look that follows `index` others; a lighter one on dark paper."""
    color = COLORS[index % len(COLORS)]
    return Look(
        tint(color, "white", 0.65) if is_dark else color,
        LINE_STYLES[index % len(LINE_STYLES)],
        MARKERS[index % len(MARKERS)],
    )


def tint(color: Color, paper: Color, strength: float) -> RGB:
    """Mix a colour into the paper's. Unlike transparency, this survives in EPS."""
    mixed = np.dot([strength, 1 - strength], [to_rgb(color), to_rgb(paper)])
    red, green, blue = mixed.clip(0, 1).tolist()
    return red, green, blue


def checked_style(style: Style | None, sample: Artist, what: str) -> Style:
    """Try a style on an artist that is never drawn, so that errors leave no trace.

    Returns the style without aliases (``lw`` becomes ``linewidth``) and Nones.
    """
    style = full_names(style, sample, what)
    if unknown := [key for key in style if not hasattr(sample, f"set_{key}")]:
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
