"""What a regression figure says: its axis labels, its note and its legend."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import matplotlib as mpl
from matplotlib.artist import Artist, getp
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.text import Text

from fitplot._core.arrays import first_of
from fitplot._core.prose import level_name
from fitplot._core.view.view import View
from fitplot._draw import axes
from fitplot._draw.canvas import Canvas
from fitplot._draw.memory import Register, recall, remember
from fitplot._draw.naming import Identity, name_models
from fitplot._draw.text import legend_label, literal, with_math
from fitplot.regression.display.looks import inner_tags
from fitplot.regression.display.picture import (
    Key,
    PictureRequest,
)
from fitplot.regression.fit_set import FitSet
from fitplot.regression.result import Regression, Tag

_MOST_TERMS = 6  # of an equation in a legend; the caption takes a longer one


class _FitFacts(NamedTuple):
    """What later calls on an Axes must know to word a fit's entry and the note."""

    identity: Identity
    level: str  # its level or class, which names it even if it is alone
    title: str  # the column of that level
    event: str  # whose probability it is, if it is one
    summary: list[str]  # its equation and R², if they are asked for
    view: View


_FITS: Register[Artist, _FitFacts] = Register("regression fits")
# Points that an axis or a colorbar calls partial residuals.
NAMED_RESIDUALS: Register[Artist, None] = Register("named residuals")

# Axes


def label_fit_axes(ax: Axes, fits: FitSet) -> bool:
    """Label the axes that have no label. Return whether the response got ours."""
    fit = fits.first
    is_3d = ax.name == "3d"
    if not (is_3d or fit._is_curve):
        axes.label_axes(ax, *fit.names)
        return False
    key = "zlabel" if is_3d else "ylabel"
    joint = "\n" if is_3d else " "  # the z axis is short

    # An earlier call may have named another class. The legend then names both.
    earlier = getp(ax, key)
    others = {facts.event for facts in recall(ax, _FITS).values()} - {fit._event}
    if any(earlier == literal(f"Probability of{joint}{event}") for event in others):
        ax.set(**{key: "Probability"})
    axes.label_axes(ax, *fit.names, response_label(fits, joint))
    return not earlier


def response_label(fits: FitSet, joint: str = " ") -> str:
    """Name what the height or the colour of some fits stands for."""
    first = fits.first
    if fits.shows_classes:
        return "Probability"
    if first._is_risk:
        return f"Probability of{joint}{first._event}"

    target = first.target
    if not any(len(fit.rows) for fit in fits):
        return "Prediction" if target == "y" else f"Predicted{joint}{target}"
    return f"{target}{joint}(partial residuals)" if fits.is_partial else target


def panel_title(fit: Regression) -> str:
    """Write a fit's first tag, escaped. The note names the column of a word."""
    tag = fit._tags[0]
    if tag.kind == "model":
        return with_math(tag.text)
    return literal(tag.text if isinstance(tag.value, str) else _trait(fit, tag))


def _trait(fit: Regression, tag: Tag) -> str:
    """Write a fit's level or class, as in "size = small"."""
    if tag.kind == "class":
        return fit._event
    return f"{tag.title} = {tag.text}" if tag.title else tag.text


# The note


def write_fit_note(canvas: Canvas, request: PictureRequest) -> Text | None:
    """Say what is held, and what the points are if no label does.

    It speaks for all the fits on the Axes, also those of earlier calls.
    """
    fits = request.fits
    if request.has_panels:
        tag = fits.first._tags[0]
        if tag.is_by and tag.title and isinstance(tag.value, str):
            canvas.note([f"Panels: {tag.title}"])  # which their titles do not name

    views = [facts.view for facts in recall(canvas.ax, _FITS).values()]
    slices = [view for view in views if not view.is_average]
    averages = [view.describe_held() for view in views if view.is_average]
    if slices:
        _note_held(canvas, slices)
    if averages:
        common = [text for text in averages[0] if all(text in own for own in averages)]
        canvas.note([*common, "Other features averaged"], topic="average")

    counts = fits.counts
    if counts.is_sample:
        shown = f"{counts.drawn:,} of {counts.inside:,} rows shown"
        canvas.note([shown], topic="sample")
    if counts.drawn and fits.is_partial and not recall(canvas.ax, NAMED_RESIDUALS):
        canvas.note(["Points: partial residuals"])
    return canvas.note_text


def _note_held(canvas: Canvas, views: list[View]) -> None:
    """Give the held values on which some views agree. The legend has the others."""
    fullest = max(views, key=lambda view: len(view.held))
    shared = {
        key: value
        for key, value in fullest.held.items()
        if all(repr(view.held.get(key, value)) == repr(value) for view in views)
    }
    wordings = replace(fullest, held=shared).describe_held()
    if wordings:
        canvas.note(wordings, topic="held")
    elif fullest.held:  # an earlier call's remark is no longer true of all
        canvas.note(["Held values differ between the fits"], topic="held")


def view_without_by(fit: Regression) -> View:
    """Return a fit's view, less the held value that a legend or a title gives."""
    view = fit._view
    if fit._by is None:
        return view
    asked = {j: value for j, value in view.asked.items() if j != fit._by}
    return replace(view.unreported([fit._by]), asked=asked)


# The legend


def enter_fits(
    canvas: Canvas, fits: FitSet, keys: list[Key], request: PictureRequest
) -> None:
    """Give each fit an entry, and remember what its words are made of."""
    for fit, (artist, *stand_in) in zip(fits, keys, strict=True):
        facts = _facts(fit, request)
        if not canvas.has_entry(artist):
            canvas.entry(artist, "", *stand_in)
        elif facts.identity.name is None and not facts.summary:
            continue  # it has only got another band
        remember(canvas.ax, _FITS, artist, facts)


def _facts(fit: Regression, request: PictureRequest) -> _FitFacts:
    """Gather a fit's words. The tag that titles its panel is not repeated."""
    tags = inner_tags(fit, request.has_panels)
    levels = [tag for tag in tags if tag.kind != "model"]
    traits = [_trait(fit, tag) for tag in levels]
    has_title = len(traits) == 1 and " = " in traits[0]

    names = [] if request.name is None else [request.name]
    names += [with_math(tag.text) for tag in tags if tag.kind == "model"]
    name = ", ".join([*names, *map(literal, traits)]) if names else None

    # What may tell it from the fits of other calls, with the most telling last.
    view = view_without_by(fit)
    event = fit._event
    telling = [
        f"{view.template.name(j)} = {level_name(v)}" for j, v in view.asked.items()
    ]
    if view.is_average:
        telling.append("averaged")
    telling += traits
    if event and event not in traits:
        telling.append(event)

    return _FitFacts(
        identity=Identity(name, fit._description, telling),
        level=literal(", ".join(traits)),
        title=literal(levels[0].title) if has_title else "",
        event=event,
        summary=[*_summary(fit)] if request.summary else [],
        view=view,
    )


def has_long_equation(fit: Regression) -> bool:
    """Whether its equation is too long for a legend."""
    return len(fit.polynomial or ()) > _MOST_TERMS


def _summary(fit: Regression) -> Iterator[str]:
    """Write a fit's equation and its R², escaped, as far as it has them."""
    if fit.polynomial is not None and not has_long_equation(fit):
        has_math = mpl.rcParams["text.parse_math"] or mpl.rcParams["text.usetex"]
        yield fit.equation(latex=has_math)
    if fit._has_r_squared:
        yield literal(f"R² = {fit._r_squared:.2f}".replace("-", "−"))


def draw_fit_legend(canvas: Canvas, where: bool | str) -> Legend | None:
    """List a lone fit only if it is named, and levels of one column under its name."""
    known = recall(canvas.ax, _FITS)
    names = name_models({artist: facts.identity for artist, facts in known.items()})
    titles = {facts.title for facts in known.values()}
    title = first_of(titles) if len(titles) == 1 else ""

    is_alone = len(canvas.models) == 1
    for artist, facts in known.items():
        name = facts.level if is_alone and not facts.identity.name else names[artist]
        if title:
            name = name.replace(f"{title} = ", "", 1)
        canvas.reword(artist, _layouts(name, facts.summary))

    earlier = canvas.ax.get_legend()
    was_ours = earlier is not None and earlier.get_title().get_text() in titles
    keeps_title = not (title or was_ours)  # which is the user's
    legend = canvas.legend(where, "upper left", title=None if keeps_title else title)

    # A plain `ax.legend()` has no title, so there the names are whole.
    for artist, facts in known.items():
        if title or not artist.get_label():
            canvas.reword(artist, _layouts(names[artist], facts.summary))
    return legend


def _layouts(name: str, summary: list[str]) -> list[str]:
    """Word an entry on one line, and broken before its last part. "" hides it."""
    if not summary:
        return [legend_label(name) if name else ""]
    start = f"{name}: " if name else ""
    one_line = start + ", ".join(summary)
    *equation, last = summary
    head = "".join([start, *equation]).rstrip()
    layouts = [one_line, f"{head}\n{last}"] if head else [one_line]
    return [legend_label(text) for text in layouts]
