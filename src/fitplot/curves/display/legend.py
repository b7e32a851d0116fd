"""The legend entries of score curves, and the notes that complete them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from fitplot._core.names import Description, distinct_names
from fitplot._draw.canvas import Canvas
from fitplot._draw.memory import recall, remember
from fitplot._draw.text import legend_label, literal, with_math
from fitplot.curves.display import wording
from fitplot.curves.kind import C
from fitplot.curves.report import Report, Series


class _Facts(NamedTuple):
    """What an Axes remembers of a curve, for later calls to agree with."""

    notes: list[str]  # that its short wordings need
    positive: str | None  # as `Curve._positive`
    model: Description | None  # if its name is only that of its class
    endings: list[str]  # each wording, from the end of the name on


def curve_names(report: Report[C], given: str | None) -> list[str]:
    """Name the listed curves. The call's name replaces a lone one's, or leads all."""
    is_alone = len(report.listed) == 1 and not report.has_faint_classes
    names = []
    for series in report.listed:
        parts = [] if given is None else [with_math(given)]
        if not (is_alone and parts):
            chosen = (series.curve.name or "").removesuffix(series.from_data)
            parts.append(with_math(chosen) + literal(series.from_data))
        needs_name = series.curve._remarks or not series.statistics
        names.append(", ".join(filter(None, parts)) or "Model" * bool(needs_name))
    return names


def label_curves(
    canvas: Canvas,
    report: Report[C],
    lines: Mapping[Series[C], Line2D],
    name: str | None,
    digits: int,
) -> None:
    """Give each listed curve an entry, and all faint ones a single entry."""
    names, model = curve_names(report, name), report.model if name is None else None
    faint = [series for series in report.series if series.role == "faint"]
    if report.has_faint_classes:
        text = wording.class_range([series.statistics for series in faint], digits)
        canvas.entry(lines[faint[0]], literal(text))
    for series, own in zip(report.listed, names, strict=True):
        # The name of an average over classes would widen a whole legend of short ones.
        is_long = series.role == "average" and len(names) > 4
        endings, notes = _endings(canvas.ax, series, digits, is_long, len(names) > 1)
        facts = _Facts(notes, series.curve._positive, model, endings)
        remember(canvas.ax, "curve", lines[series], facts)
        canvas.entry(lines[series], _wordings(own, endings), notes=notes)
    if report.of_folds:  # One of each colour is enough for the key.
        by_color = {lines[series].get_color(): lines[series] for series in faint}
        canvas.explain(list(by_color.values()), "Single folds")
    _tell_models_apart(canvas)
    _name_positive_classes(canvas)


def _endings(
    ax: Axes, series: Series[C], digits: int, is_long: bool, is_crowd: bool
) -> tuple[list[str], list[str]]:
    """Word what follows a curve's name ever more narrowly, with the note for each."""
    curve, statistics = series.curve, series.statistics
    remarks = f" ({', '.join(curve._remarks)})" if curve._remarks else ""
    first = next(iter(recall(ax, "curve").values()), None)
    endings, notes = [], []
    for k, layout in enumerate(wording.LAYOUTS):
        note = wording.note(statistics, curve.level, layout.form)
        # One note serves the whole legend, so the first curve's must hold for the rest.
        if first and first.notes[k] != note:
            layout, note = layout._replace(form="full"), ""
        n_left = len(wording.LAYOUTS) - k
        if len(series.statistics) > 2 and n_left <= 1 + is_crowd:
            # So many bare numbers cannot be read. A crowd keeps two estimates, then
            # one, and leaves the rest to the table.
            layout, note = wording.Layout("full", between="\n"), ""
            if is_crowd:
                brief = [replace(s, interval=None, deviation=None) for s in statistics]
                brief.sort(key=lambda one: not (one.test or one.is_reference))
                statistics = brief[:n_left]
        text = wording.summary(statistics, curve.level, digits, layout)
        gap = "\n" if is_long and k else layout.after_name
        endings.append(literal(remarks + (text and gap + text)))
        notes.append(note)
    return endings, notes


def _wordings(name: str, endings: list[str]) -> list[str]:
    return [legend_label(name + end if name else end.lstrip(": \n")) for end in endings]


def _tell_models_apart(canvas: Canvas) -> None:
    """Add to unnamed models of one class the settings in which they differ."""
    known = recall(canvas.ax, "curve").items()
    unnamed = {line: facts for line, facts in known if facts.model}
    names = distinct_names([facts.model for facts in unnamed.values()])
    for (line, facts), name in zip(unnamed.items(), names, strict=True):
        canvas.reword(line, _wordings(literal(name), facts.endings))


def _name_positive_classes(canvas: Canvas) -> None:
    known = [facts.positive for facts in recall(canvas.ax, "curve").values()]
    if any(known):
        names = [name or "1" for name in known if name is not None]
        text = f"Positive class: {names[0]}"
        if len(set(names)) > 1:  # in the legend's order
            text = f"Positive classes: {', '.join(names)}"
        canvas.note([text], topic="class")
