"""The note above a boundary: what is held, and how far the view can be trusted."""

from matplotlib.artist import Artist
from matplotlib.text import Text

from fitplot._core.prose import count, series
from fitplot._core.types import Label
from fitplot._draw.canvas import Canvas
from fitplot._draw.memory import recall
from fitplot._draw.text import literal
from fitplot.boundary.agreement import Agreement, rounded_percent
from fitplot.boundary.display.earlier import DRAWN_MODELS, DrawnModel
from fitplot.boundary.display.looks import Looks
from fitplot.boundary.result import Boundary

_MUCH_LOWER = 0.1  # than the share of all predictions, so that a class is named too
_MOST_LISTED = 4  # models, each with its share; the caption has those of more

# Each model's escaped name and its agreement, and what the Axes remembers of it.
_Judged = list[tuple[str, Agreement, DrawnModel]]


def write_boundary_note(
    canvas: Canvas,
    boundary: Boundary,
    looks: Looks,
    names: dict[Artist, str],
    top: float | None,
) -> Text | None:
    """Add to the Axes' one note, and return that, if it has one.

    `names` are those of all the Axes' models, by their borders. `top` is the greatest
    score of a shading whose scale must be given in words.
    """
    if not canvas.notes:
        return None
    held = boundary._view.describe_held()
    if held:
        canvas.note(held)
    _note_agreement(canvas, names)

    n_beyond = boundary._provenance.n_beyond
    if n_beyond and boundary._provenance.agreement.counts_beyond:
        canvas.note([f"{count(n_beyond, 'row')} beyond the frame"], topic="beyond")
    if top is not None:
        canvas.note([f"Shaded by score, 0 to {top:.3g}"], topic="shading")
    if boundary._overlays.levels:
        label, *others = boundary._overlays.levels
        whose = f"each {boundary._noun}" if others else _label(boundary, looks, label)
        key = f"Lines: {boundary._overlays.quantity} of {whose}"
        canvas.note([key], is_escaped=True)
    return canvas.note_text


def _note_agreement(canvas: Canvas, names: dict[Artist, str]) -> None:
    """Write one remark for all the models on the Axes, which a lost class leads."""
    judged = [
        (names[lines], model.noted_agreement, model)
        for lines, model in recall(canvas.ax, DRAWN_MODELS).items()
        if model.noted_agreement.by_label
    ]
    if not judged:
        return
    is_alone = len(names) == 1
    losing = [(name, own, model) for name, own, model in judged if own.lost]
    if losing:
        wordings = _lost(losing, is_alone)
    else:
        wordings = _reproduced(judged, is_alone)
        if canvas.is_panel:  # a grid has no room to say it at length
            wordings = wordings[1:]
    canvas.note(wordings, is_escaped=True, topic="agreement", leads=bool(losing))


def _lost(losing: _Judged, is_alone: bool) -> list[str]:
    """Word, ever shorter, which classes of which named models the view loses."""
    names = {model.looks[k].name: None for _, own, model in losing for k in own.lost}
    classes = series(names)
    if all(model.boundary._is_clustering for _, _, model in losing):
        counted = count(len(names), "cluster")  # whose names say what they are
    else:
        counted = count(len(names), "class", "classes")
        classes = f"{'classes' if len(names) > 1 else 'class'} {classes}"
    shares = [share for _, own, _ in losing for share in own.lost.values()]
    extremes = dict.fromkeys([_percent(min(shares)), _percent(max(shares))])
    share = f"{' to '.join(extremes)} reproduced"
    whose = "" if is_alone else f" of {series(name for name, _, _ in losing)}"
    return [
        f"This view loses {classes}{whose} ({share})",
        f"Loses {classes} ({share})",
        f"Loses {counted} ({share})",
    ]


def _reproduced(judged: _Judged, is_alone: bool) -> list[str]:
    """Word the agreement, ever shorter, so that no reader takes it for accuracy."""
    least = _percent(min(own.overall for _, own, _ in judged))
    if is_alone:
        _, agreement, model = judged[0]
        worst = _worst(agreement, model)
        return [
            f"This view reproduces {least} of the model's predictions{worst}",
            f"{least} of predictions reproduced{worst}",
            f"{least} reproduced{worst}",
        ]
    briefly = [
        f"At least {least} of each model's predictions reproduced",
        f"At least {least} reproduced",
    ]
    if len(judged) > _MOST_LISTED:
        return briefly
    each = ", ".join(
        f"{name} {_percent(own.overall)}{_worst(own, model)}"
        for name, own, model in judged
    )
    return [f"Predictions reproduced: {each}", *briefly]


def _worst(agreement: Agreement, model: DrawnModel) -> str:
    """Return words such as " (70% for class b)", if that share is much lower."""
    label, share = agreement.worst
    if share < agreement.overall - _MUCH_LOWER:
        return f" ({_percent(share)} for {_label(model.boundary, model.looks, label)})"
    return ""


def _label(boundary: Boundary, looks: Looks, label: Label) -> str:
    """Name a label as in "class b" or "Cluster 0", escaped."""
    name = looks[label].name
    return name if boundary._is_clustering else f"class {name}"


def _percent(share: float) -> str:
    return literal(rounded_percent(share))
