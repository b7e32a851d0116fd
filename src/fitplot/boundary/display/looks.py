"""Each class's colour, marker, hatch and name, the same all over a figure."""

from collections.abc import Iterable, Mapping
from itertools import cycle
from typing import NamedTuple

from matplotlib.markers import MarkerStyle

from fitplot._core.labels import read_class_names
from fitplot._core.prose import as_text
from fitplot._core.types import Label
from fitplot._draw.style import (
    HATCHES,
    ByLabel,
    Color,
    Colors,
    Marker,
    by_label,
    default_look,
    read_colors,
)
from fitplot._draw.text import literal, with_math
from fitplot.boundary.result import Boundary


class ClassLook(NamedTuple):
    """How one class is drawn."""

    color: Color
    marker: Marker
    hatch: str | None
    name: str  # escaped


Looks = dict[Label, ClassLook]  # in class order
UNLABELLED = ClassLook("#8c8c8c", ".", None, "No label")


class Palette(NamedTuple):
    """The looks of a figure. A cluster never shares one with a class."""

    classes: Looks
    groups: Looks  # clusters, inliers and outliers, by their names
    given_names: dict[Label, str]  # as the user wrote them

    def of_regions(self, boundary: Boundary) -> Looks:
        """Return the look of each label that a model may predict."""
        if boundary._groups:
            return {k: self.groups[name] for k, name in boundary._groups.items()}
        return self.classes

    def of_rows(self, boundary: Boundary) -> list[ClassLook]:
        """Return the look of each code that a row may have."""
        labelling = boundary._markers.labelling
        looks = self.of_regions(boundary) if labelling.are_groups else self.classes
        return [looks[label] for label in labelling.labels]


def choose_palette(
    boundaries: Iterable[Boundary],
    is_dark: bool,
    colors: Colors,
    markers: ByLabel[Marker],
    hatches: ByLabel[str] | bool,
    class_names: ByLabel[str],
) -> Palette:
    """Give each class what the user chose for it, and the defaults otherwise.

    Groups take the looks that come next. The user's choices are for them only if there
    are no classes, or if a dict names one, as in ``{"Cluster 0": "red"}``.
    """
    classes, groups = _list_labels(boundaries)
    names = [*classes, *groups]
    # What the user's choices go by: a sequence's order, and a dict's keys.
    ordered = classes or list(groups.values())
    labels = names if classes else ordered
    if hatches is True:
        hatches = dict(zip(labels, cycle(HATCHES)))
    if isinstance(markers, str) and len(markers) >= len(ordered) and "$" not in markers:
        markers = list(markers)  # a letter each

    def keys(chosen: object) -> list[Label]:
        return labels if isinstance(chosen, Mapping | str) else ordered

    own_colors = read_colors(colors, keys(colors))
    own_markers = by_label("markers", markers, keys(markers))
    own_hatches = by_label("hatches", hatches or None, keys(hatches))
    own_names = read_class_names(class_names, keys(class_names))

    looks = []
    for k, (label, name) in enumerate(zip(labels, names, strict=True)):
        usual = default_look(k, is_dark)
        escaped = literal(as_text(name))
        if label in own_names:
            escaped = with_math(own_names[label])
        look = ClassLook(
            color=own_colors.get(label, usual.color),
            marker=own_markers.get(label, usual.marker),
            hatch=own_hatches.get(label),
            name=escaped,
        )
        _check(look)
        looks.append(look)
    return Palette(
        classes=dict(zip(classes, looks, strict=False)),
        groups=dict(zip(groups, looks[len(classes) :], strict=True)),
        given_names=own_names,
    )


def _list_labels(
    boundaries: Iterable[Boundary],
) -> tuple[list[Label], dict[Label, Label]]:
    """Return all the classes in order, and the label of each group by its name."""
    classes: list[Label] = []
    groups: dict[Label, Label] = {}
    for boundary in boundaries:
        labelling = boundary._markers.labelling
        groups |= {name: label for label, name in boundary._groups.items()}
        if not boundary._groups:
            classes += boundary._shapes.classes
        if not labelling.are_groups:
            classes += labelling.labels
    return list(dict.fromkeys(classes)), groups


def _check(look: ClassLook) -> None:
    """Refuse what matplotlib would refuse only once drawing has begun."""
    if not isinstance(look.hatch, str | None):
        raise ValueError(
            f"hatches must be True or strings like '//'. Got {look.hatch!r}."
        )
    MarkerStyle(look.marker)
