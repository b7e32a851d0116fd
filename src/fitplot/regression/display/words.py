"""What a regression figure says: its axis labels, its note and its legend."""

from dataclasses import replace
from typing import NamedTuple

from matplotlib.artist import Artist, getp
from matplotlib.axes import Axes
from matplotlib.legend import Legend

from fitplot._core.names import Description, distinct_names
from fitplot._core.scale import Scale
from fitplot._core.types import Label
from fitplot._draw import axes
from fitplot._draw.canvas import Canvas
from fitplot._draw.memory import recall, remember
from fitplot._draw.text import legend_label, literal, with_math
from fitplot.regression.display.picture import Key
from fitplot.regression.result import Regression

_MOST_TRAITS = 3  # in one label


class _Entry(NamedTuple):
    """What later calls must know to word a fit's entry in the legend."""

    model: Description | None  # None if the user has named it
    event: str  # whose probability it is, if it is one
    title: str  # the column of which it is a level, if it is one
    traits: list[str]  # what may tell it from others: its level, event and `at`


def label_axes(ax: Axes, fit: Regression) -> bool:
    """Label the axes that have no label. Return whether the response got ours."""
    if ax.name != "3d" and len(fit.names) == 2:
        axes.label_axes(ax, *fit.names)
        return False
    key, joint = ("zlabel", "\n") if ax.name == "3d" else ("ylabel", " ")  # z is short
    others = {entry.event for entry in recall(ax, "fit").values()} - {_event(fit)}
    earlier = getp(ax, key)
    if any(earlier == literal(f"Probability of{joint}{event}") for event in others):
        ax.set(**{key: "Probability"})  # of several classes, which the legend names
    axes.label_axes(ax, *fit.names, response_label(fit, joint))
    return not earlier


def response_label(fit: Regression, joint: str) -> str:
    if event := _event(fit):
        return f"Probability of{joint}{event}"
    if not len(fit.rows):
        return "Prediction"
    return f"{fit.target}{joint}(partial residuals)" if fit._is_partial else fit.target


def _as_text(value: Label) -> str:
    return Scale(levels=(value,)).names[0]


def _event(fit: Regression) -> str:
    if fit.pos_label is None:
        return ""
    label = _as_text(fit.pos_label)
    stands_alone = fit.target == "y" and isinstance(fit.pos_label, str)
    return label if stands_alone else f"{fit.target} = {label}"


def note_wordings(ax: Axes, fits: list[Regression]) -> list[str]:
    """Say what is held, and what the points are if no label does; ever shorter."""
    fit, remarks = fits[0], []
    own = fits[:1] if fit._by is None else fits  # models share their rows
    n = sum(len(part.rows) + len(part.test_points) for part in own)
    if 0 < n < (total := sum(part._n_in_window for part in own)):
        remarks.append(f"{n:,} of {total:,} rows shown")
    if n and fit._is_partial and not recall(ax, "partial"):
        remarks.append("points: partial residuals")
    # What differs between the levels is in the legend.
    shared = fit.held
    for part in own:
        shared = {k: v for k, v in shared.items() if repr(part.held.get(k)) == repr(v)}
    held = replace(fit._view, held=shared).describe_held()
    return ["; ".join([text, *remarks]) for text in held] or remarks


def enter_fits(
    canvas: Canvas, fits: dict[Label, Regression], keys: list[Key], name: str | None
) -> None:
    """Label the fits by `name` and their keys in the dict, or by what they are."""
    ax, known = canvas.ax, recall(canvas.ax, "fit")
    for (key, fit), (artist, *stand_in) in zip(fits.items(), keys, strict=True):
        column, is_level = fit._view.template.name, fit._by is not None
        title = "" if fit._by is None else column(fit._by)
        values = {column(j): v for j, v in fit._view.asked.items() if j != fit._by}
        values |= {title: key} if is_level else {}
        traits = [f"{k} = {_as_text(value)}" for k, value in values.items()]
        parts = [] if name is None else [name]
        is_named = bool(parts) or not (key is None or is_level)
        if key is not None:
            parts.append(literal(traits[-1]) if is_level else with_math(_as_text(key)))
        if artist not in known:  # or else it has only got another band
            canvas.entry(artist, "", *stand_in)
        if is_named or artist not in known:
            artist.set_label(legend_label(", ".join(parts)))
            model, event = None if is_named else fit._description, _event(fit)
            remember(ax, "fit", artist, _Entry(model, event, title, [*traits, event]))
    _tell_apart(recall(ax, "fit"))


def _tell_apart(entries: dict[Artist, _Entry]) -> None:
    """Name each unnamed fit by the traits, model and settings that others lack."""
    common = set.intersection(*({"", *entry.traits} for entry in entries.values()))
    models = {artist: entry.model for artist, entry in entries.items() if entry.model}
    is_one_kind = len({model.name for model in models.values()}) == 1
    for artist, model in models.items():
        telling = [trait for trait in entries[artist].traits if trait not in common]
        kind = [] if is_one_kind and telling else [model.name]
        models[artist] = model._replace(name=", ".join(kind + telling[-_MOST_TRAITS:]))
    for artist, text in zip(models, distinct_names([*models.values()]), strict=True):
        artist.set_label(legend_label(literal(text)))


def draw_legend(canvas: Canvas, where: bool | str) -> Legend | None:
    """List a lone fit only if it is named, and levels of one column under its name."""
    ax, entries = canvas.ax, recall(canvas.ax, "fit")
    labels = {artist: artist.get_label() for artist in entries}
    titles = {literal(entry.title) for entry in entries.values()}
    title, earlier = max(titles) if len(titles) == 1 else "", ax.get_legend()
    for artist, entry in entries.items():
        if title:
            artist.set_label(legend_label(labels[artist].replace(f"{title} = ", "", 1)))
        if len(canvas.models) == 1 and entry.model:
            artist.set_label(None)
    is_ours = earlier and earlier.get_title().get_text() in titles - {""}
    if where and (title or is_ours):
        ax.legend([], [], title=title)  # the next legend keeps the title
    if (legend := canvas.legend(where, "upper left")) and title:
        legend.set_alignment("left")
    for artist, label in labels.items():
        artist.set_label(label)  # for later calls, and for a plain ax.legend()
    return legend
