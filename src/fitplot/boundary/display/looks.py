"""Each class's colour, marker, hatch and name."""

from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from typing import NamedTuple, TypeAlias, TypeVar, cast

import matplotlib as mpl
import numpy as np
from matplotlib.colors import Colormap, ListedColormap, is_color_like
from matplotlib.markers import MarkerStyle

from fitplot._core.labels import as_text, listing, read_class_names
from fitplot._core.types import Label
from fitplot._draw.style import COLORS, HATCHES, Color, Marker, default_look
from fitplot._draw.text import literal, with_math

T = TypeVar("T")
ByClass: TypeAlias = Sequence[T] | Mapping[Label, T] | None  # in order, or by label
Colors: TypeAlias = ByClass[Color] | Colormap


class ClassLook(NamedTuple):
    """How one class is drawn."""

    color: Color
    marker: Marker
    hatch: str | None
    name: str  # escaped


Looks = dict[Label, ClassLook]  # in class order
UNLABELLED = ClassLook("#8c8c8c", ".", None, "no label")


def choose_looks(
    classes: list[Label],
    is_dark: bool,
    colors: Colors,
    markers: ByClass[Marker],
    hatches: ByClass[str] | bool,
    class_names: ByClass[str],
) -> Looks:
    """Give each class what the user chose for it, and the defaults otherwise."""
    if isinstance(hatches, bool):
        hatches = list(islice(cycle(HATCHES), len(classes))) if hatches else None
    if isinstance(markers, str) and len(markers) >= len(classes) and "$" not in markers:
        markers = list(markers)  # a letter each
    own_colors = _by_label("colors", _from_colormap(colors, len(classes)), classes)
    own_markers = _by_label("markers", markers, classes)
    own_hatches = _by_label("hatches", hatches or None, classes)
    names = read_class_names(class_names, classes)
    looks = {}
    for k, label in enumerate(classes):
        usual = default_look(k, is_dark)
        looks[label] = color, marker, hatch, _ = ClassLook(
            own_colors.get(label, usual.color),
            own_markers.get(label, usual.marker),
            own_hatches.get(label),
            with_math(names[label]) if label in names else literal(as_text(label)),
        )
        if not is_color_like(color):
            raise ValueError(f"colors must be colours or a colormap. Got {color!r}.")
        if not isinstance(hatch, str | None):
            raise ValueError(
                f"hatches must be True or strings like '//'. Got {hatch!r}."
            )
        MarkerStyle(marker)  # raises before anything is drawn
    return looks


def _from_colormap(colors: Colors, n: int) -> ByClass[Color]:
    if isinstance(colors, str) and colors in mpl.colormaps:
        colors = mpl.colormaps[colors]
    if not isinstance(colors, Colormap):
        return colors
    is_palette = isinstance(colors, ListedColormap) and n <= colors.N <= len(COLORS)
    return list(colors(np.arange(n) if is_palette else np.linspace(0, 1, n)))


def _by_label(
    argument: str, chosen: ByClass[T], classes: list[Label]
) -> Mapping[Label, T]:
    """Read a sequence in class order, a dict by label, or one string for all."""
    if chosen is None or isinstance(chosen, Mapping):
        if chosen and not any(label in chosen for label in classes):
            raise ValueError(
                f"{argument} must have the classes {listing(classes)} as keys. Got "
                f"{listing(chosen)}."
            )
        return chosen or {}
    values = [cast(T, chosen)] * len(classes) if isinstance(chosen, str) else chosen
    if len(values) < len(classes):
        raise ValueError(
            f"{argument} must have a value for each of the {len(classes)} classes "
            f"({listing(classes)}). Got {len(values)}. Use a dict to set only some."
        )
    return dict(zip(classes, values, strict=False))
