"""Each class's colour, marker, hatch and name."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, ListedColormap, is_color_like
from matplotlib.markers import MarkerStyle

from fitplot._drawing.palette import COLORS, HATCHES, MARKERS, default_color, repeated
from fitplot._drawing.text import legend_label, literal, purposeful
from fitplot._inputs.labels import as_text, listing


class Look(NamedTuple):
    """How one class is drawn."""

    color: Any
    marker: Any
    hatch: str | None
    name: str


UNLABELLED = Look("#8c8c8c", ".", None, "no label")


def choose_looks(
    ax: Axes | None,
    classes: list[Any],
    colors: Any,
    markers: Any,
    hatches: Any,
    names: Any,
) -> list[Look]:
    """Give each class what the user chose for it, and the defaults otherwise."""
    n = len(classes)
    if hatches is True:
        hatches = repeated(HATCHES, n)
    all_colors = _by_class(
        "colors",
        _from_colormap(colors, n),
        classes,
        [default_color(ax, k) for k in range(n)],
    )
    for color in all_colors:
        if not is_color_like(color):
            raise ValueError(f"colors must be colours or a colormap. Got {color!r}.")
    all_markers = _by_class("markers", markers, classes, repeated(MARKERS, n))
    for marker in () if markers is None else all_markers:
        MarkerStyle(marker)  # raises before anything is drawn
    all_hatches = _by_class("hatches", hatches or None, classes, [None] * n)
    if not all(isinstance(hatch, str | None) for hatch in all_hatches):
        raise ValueError(f"hatches must be True or strings like '//'. Got {hatches!r}.")
    all_names = [
        legend_label(literal(as_text(label)) if name is None else purposeful(name))
        for label, name in zip(
            classes, _by_class("class_names", names, classes, [None] * n), strict=True
        )
    ]
    return list(map(Look, all_colors, all_markers, all_hatches, all_names))


def _from_colormap(colors: Any, n: int) -> Any:
    if isinstance(colors, str) and colors in mpl.colormaps:
        colors = mpl.colormaps[colors]
    if not isinstance(colors, Colormap):
        return colors
    is_palette = isinstance(colors, ListedColormap) and n <= colors.N <= len(COLORS)
    return list(colors(np.arange(n) if is_palette else np.linspace(0, 1, n)))


def _by_class(
    argument: str, chosen: Any, classes: list[Any], defaults: list[Any]
) -> list[Any]:
    """Read a sequence in class order, a dict by label, or one string for all."""
    if chosen is None:
        return defaults
    if isinstance(chosen, Mapping):
        if chosen and not any(label in chosen for label in classes):
            raise ValueError(
                f"{argument} must have the classes {listing(classes)} as keys. Got "
                f"{listing(chosen)}."
            )
        return [
            chosen.get(c, default) for c, default in zip(classes, defaults, strict=True)
        ]
    if isinstance(chosen, str):
        is_a_letter_each = argument == "markers" and len(chosen) >= len(classes)
        chosen = (
            chosen
            if is_a_letter_each and "$" not in chosen
            else [chosen] * len(classes)
        )
    if len(chosen) < len(classes):
        raise ValueError(
            f"{argument} must have a value for each of the {len(classes)} classes "
            f"({listing(classes)}). Got {len(chosen)}. Use a dict to set only some."
        )
    return list(chosen)[: len(classes)]
