"""The words around a boundary: its title, its axes' labels and its legend."""

from matplotlib.artist import Artist
from matplotlib.collections import PathCollection
from matplotlib.patches import PathPatch

from fitplot._core.types import Label
from fitplot._draw.axes import label_axes
from fitplot._draw.canvas import Canvas
from fitplot._draw.memory import recall
from fitplot._draw.naming import Identity, name_models
from fitplot._draw.text import legend_label, literal, with_math
from fitplot._draw.ticks import scale_ticks
from fitplot.boundary.display.earlier import DRAWN_MODELS
from fitplot.boundary.display.looks import UNLABELLED, Palette
from fitplot.boundary.result import Boundary

_PROBABILITY_TICKS = 0, 0.25, 0.5, 0.75, 1


def title(name: str, boundary: Boundary) -> str:
    """Return the escaped words for a model's `name`, or for its level of `by`."""
    return literal(boundary._level) if boundary._level else with_math(name)


def name_axes(canvas: Canvas, boundary: Boundary, palette: Palette) -> None:
    """Name the features. Along a single one, y shows classes or their probability."""
    ax = canvas.ax
    label_axes(ax, *boundary._view.labels)
    scale_ticks(ax, boundary._view.scales)
    lanes = boundary._lanes
    if lanes is None:
        return
    if not lanes.has_curves:
        names = [look.name for look in palette.of_rows(boundary)]
        ax.set_yticks(range(len(names)), names)
        return
    low, high = boundary.ylim
    if low <= 0 and high >= 1:  # or the rows under the curves would get ticks too
        ax.set_yticks(_PROBABILITY_TICKS)
    curves = boundary._overlays.curves
    _, *others = curves.values if curves else boundary._shapes.classes
    label = "Probability"
    if len(others) == 1 and not boundary._groups:
        label = f"Probability of {palette.classes[others[0]].name}"
    ax.set_ylabel(ax.get_ylabel() or label)


def list_classes(
    canvas: Canvas,
    boundary: Boundary,
    palette: Palette,
    patches: list[tuple[Label, PathPatch]],
    points: dict[int, PathCollection],
) -> None:
    """Give each class and group one entry, of its patches and its `points` by code."""
    region_looks = palette.of_regions(boundary)
    row_looks = [*palette.of_rows(boundary), UNLABELLED]  # which the code -1 picks
    keys: dict[str, list[Artist]] = {
        look.name: [] for look in [*region_looks.values(), *row_looks]
    }
    for label, patch in patches:
        keys[region_looks[label].name].append(patch)
    for code, artist in points.items():
        keys[row_looks[code].name].append(artist)
    for name, key in keys.items():
        if key:
            # A later `ax.legend()` shows just this artist: the points, if any.
            last = key[-1]
            labelled = last if isinstance(last, PathCollection) else key[0]
            canvas.entry(labelled, legend_label(name), *key, topic=f"class: {name}")


def list_models(canvas: Canvas) -> dict[Artist, str]:
    """Name all the Axes' models. Unnamed ones get entries unless they are all alike."""
    models = recall(canvas.ax, DRAWN_MODELS)
    known: dict[Artist, Identity] = {
        lines: model.identity for lines, model in models.items()
    }
    names = name_models(known)
    unnamed = [identity.model for identity in known.values() if identity.name is None]
    are_unlike = any(model != unnamed[0] for model in unnamed)
    for lines, name in names.items():
        label = legend_label(name)
        has_users_label = not str(lines.get_label()).startswith("_")
        if canvas.has_entry(lines):
            canvas.reword(lines, [label])
        elif known[lines].name is not None:
            canvas.entry(lines, label, topic=name)
        elif are_unlike and not has_users_label:
            canvas.entry(lines, label)
    return names
