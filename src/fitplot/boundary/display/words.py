"""The words of a boundary figure: its axes' labels, its notes and its models' names."""

from typing import NamedTuple

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.text import Text

from fitplot._core.names import Description, distinct_names
from fitplot._draw.axes import label_axes, scale_ticks
from fitplot._draw.canvas import Canvas
from fitplot._draw.memory import recall, remember
from fitplot._draw.text import legend_label, literal
from fitplot.boundary.display.looks import Looks
from fitplot.boundary.result import Boundary

_MUCH_LOWER = 0.1  # than the share of all predictions that are reproduced


class _Facts(NamedTuple):
    """What an Axes remembers of a model, since a later one may change its name."""

    name: str | None  # the user's, escaped
    model: Description
    held: list[str]  # ever shorter wordings, as are those of the agreement
    agreement: list[str]


def name_axes(canvas: Canvas, boundary: Boundary, looks: Looks) -> None:
    """Name the features. Along a single one, y shows classes or their probability."""
    ax, curves, features = canvas.ax, boundary._overlays.curves, boundary._view.names
    label_axes(ax, *boundary._view.labels)
    scale_ticks(ax, boundary._view.scales)
    if curves:
        low, high = boundary.ylim
        if low <= 0 and high >= 1:  # or the rows under the curves would get ticks too
            ax.set_yticks(np.linspace(0, 1, 5))
        _, *others = (looks[label].name for label in curves.values)
        own = f"Probability of {others[0]}" if len(others) == 1 else "Probability"
        ax.set_ylabel(ax.get_ylabel() or own)
    elif len(features) == 1:
        names = tuple(look.name for look in looks.values())
        ax.set_yticks(range(len(names)), names)
        remember(ax, "levels", ax.yaxis, names)


def describe_models(
    canvas: Canvas,
    models: dict[LineCollection, tuple[str | None, Boundary]],
    looks: Looks,
) -> Text | None:
    """Give these borders their entries and notes. Return the first model's note.

    A note says what is held, and how far a slice or a projection can be trusted.
    """
    ax, note = canvas.ax, None
    for lines, (name, boundary) in models.items():
        held = [*map(literal, boundary._view.describe_held())]
        is_said = held in [facts.held for facts in recall(ax, "words").values()]
        held = held if canvas.notes and not is_said else []
        agreement = _reproduced(boundary, looks) if canvas.notes else []
        remember(ax, "words", lines, _Facts(name, boundary._model, held, agreement))
    known = recall(ax, "words")
    names = _name_models(canvas, known)
    # Notes stack upwards, so the first model's comes last.
    for lines, facts in reversed(known.items()):
        wordings = _wordings(
            facts, names[lines] if facts.name or len(known) > 1 else ""
        )
        if wordings and (lines in models or lines in recall(ax, "note").values()):
            written = canvas.note(wordings, is_escaped=True, topic=lines)
            note = written if lines in models else note
    return note


def _name_models(
    canvas: Canvas, known: dict[LineCollection, _Facts]
) -> dict[LineCollection, str]:
    """Name all models. Unnamed ones get entries too, unless they are all of a kind."""
    unnamed = [facts.model for facts in known.values() if facts.name is None]
    defaults, names = map(literal, distinct_names(unnamed)), {}
    are_unlike = any(model != unnamed[0] for model in unnamed)
    for lines, facts in known.items():
        names[lines] = name = next(defaults) if facts.name is None else facts.name
        if lines in recall(canvas.ax, "entry"):
            canvas.reword(lines, [legend_label(name)])
        elif facts.name is not None:
            canvas.entry(lines, legend_label(name), topic=name)
        elif are_unlike and str(lines.get_label()).startswith("_"):  # not the user's
            canvas.entry(lines, legend_label(name))
    return names


def _wordings(facts: _Facts, name: str) -> list[str]:
    """Join what is held and the agreement: in one line, in two, or only the second."""
    held, shares = facts.held, [f"{name}: " * bool(name) + t for t in facts.agreement]
    if not (held and shares):
        return held or shares
    lines = [f"{what}\n{share}" for what in held for share in shares]
    return [f"{held[0]}. {shares[0]}", *lines, shares[-1]]


def _reproduced(boundary: Boundary, looks: Looks) -> list[str]:
    """Word the agreement, ever shorter, so that no reader takes it for accuracy."""
    if boundary._view.is_whole or not (by_class := boundary.class_agreement):
        return []
    share, label = _percent(boundary.agreement), min(by_class, key=by_class.__getitem__)
    worst = ""
    if by_class[label] < boundary.agreement - _MUCH_LOWER and label in looks:
        worst = f" ({_percent(by_class[label])} for class {looks[label].name})"
    return [
        f"This view reproduces {share} of the model's predictions{worst}",
        f"{share} of predictions reproduced{worst}",
        f"{share} of predictions reproduced" + worst.replace(" (", "\n(", 1),
    ]


def _percent(share: float) -> str:
    """Round a share, but never up to a perfect score."""
    return literal(f"{min(round(100 * share), 99 + (share == 1))}%")
