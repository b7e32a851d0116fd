"""The colour, dash and width of each score curve: ours, and what the user asks for."""

from typing import NamedTuple

import numpy as np
from matplotlib.colors import is_color_like
from matplotlib.lines import Line2D

from fitplot._core.types import Label
from fitplot._draw.canvas import Canvas
from fitplot._draw.style import (
    LINE_STYLES,
    Color,
    Colors,
    Style,
    checked_style,
    cycled,
    full_names,
    read_colors,
)
from fitplot.curves.kind import C
from fitplot.curves.report import Report, Series

# Widths, as multiples of a usual line's.
_AVERAGE_WIDTH = 1.2
_BOLD_WIDTH = 1.3
_FAINT_WIDTH = 0.35  # of its bold line's
# Faint lines keep this share of their colour. The more folds, the less.
_STRONGEST_FAINT = 0.6
_WEAKEST_FAINT = 0.25
_UNFADED_LINES = 9  # Any more of them are paler, by the root of their number.
# Places in the stack, where usual lines are at 2 and bands at 1.6.
_UNDER_LINES = 1.95
_UNDER_BANDS = 1.5


class LinePlan(NamedTuple):
    """What is settled about a curve's line before there is an Axes."""

    look: int  # its number
    style: Style  # the user's


def plan_lines(
    report: Report[C],
    has_panels: bool,
    first_look: int,
    colors: Colors,
    keywords: Style,
) -> dict[Series[C], LinePlan]:
    """Check the user's colours and line properties, and plan each curve's line.

    Looks are counted from `first_look`, the first that earlier calls have left free.
    A level or a class takes its look from its place among all of them, absent or not.
    `colors` is for the models, or for the levels where an Axes has only one model.
    """
    styles = _user_styles(report, keywords)
    models = list(report.origins)
    levels = [] if report.has_faint_classes else report.levels
    is_by_level = bool(levels) and (has_panels or len(models) == 1)
    if is_by_level:
        chosen = read_colors(colors, levels, "levels")
    else:
        chosen = _colors_of_models(report, colors)

    plans = {}
    position = 0  # among the listed curves; faint ones share that of their mean
    for series in report.series:
        look = position
        if levels:
            look = [*levels, None].index(series.level)  # An average comes last.
        if levels and not is_by_level:
            look += models.index(series.source) * len(levels)

        key: Label = series.level if is_by_level else series.source
        style = {"color": chosen[key]} if key in chosen else {}
        plans[series] = LinePlan(first_look + look, style | styles[position])
        if series.role != "faint":
            position += 1
    return plans


def _colors_of_models(report: Report[C], colors: Colors) -> dict[Label, Color]:
    """Read `colors` by `Series.source`. A lone model goes by its curve's name."""
    sources = {source or report.main.curve.name: source for source in report.origins}
    chosen = read_colors(colors, list(sources), "models")
    return {sources[name]: chosen[name] for name in sources if name in chosen}


def _user_styles(report: Report[C], keywords: Style) -> list[Style]:
    """Check the user's line properties, and return those of each listed curve."""
    sample = Line2D([], [])
    style = full_names(keywords, sample, "a line")
    style.pop("label", None)
    styles = [style] * max(len(report.listed), 1)

    color = style.get("color", "")
    if np.iterable(color) and not isinstance(color, str) and not is_color_like(color):
        colors = list(style.pop("color"))
        # An average over the listed classes may stay in ink.
        needed = sum(one.role != "average" for one in report.listed)
        if len(colors) < needed:
            raise ValueError(
                "color must be one colour, or a list with one for each of the "
                f"{needed} curves. Got {len(colors)}."
            )
        styles[: len(colors)] = [style | {"color": own} for own in colors]
    return [checked_style(own, sample, "a line") for own in styles]


def line_style(
    canvas: Canvas, report: Report[C], series: Series[C], plan: LinePlan
) -> Style:
    """Return the properties of a curve's line: ours, and over them the user's."""
    look, user = plan
    style = canvas.look(look).line
    width = canvas.line_width
    if report.of_folds or report.has_faint_classes:
        bold = style | {"linewidth": _BOLD_WIDTH * width} | user
        return _faint(canvas, report, bold) if series.role == "faint" else bold

    if series.role == "average":  # It takes the solid line, and lies under the classes.
        style = {
            "color": canvas.ink,
            "linestyle": "-",
            "linewidth": _AVERAGE_WIDTH * width,
            "zorder": _UNDER_LINES,
        }
    elif report.main.role == "average":
        style["linestyle"] = cycled(LINE_STYLES[1:], look)  # all but the solid one
    return style | user


def _faint(canvas: Canvas, report: Report[C], bold: Style) -> Style:
    """Style a fold, or one of very many classes, as a pale copy of their mean."""
    strength = _STRONGEST_FAINT
    if report.of_folds:
        fading = _UNFADED_LINES**0.5 / len(report.series) ** 0.5
        strength = np.clip(strength * fading, _WEAKEST_FAINT, strength)
    return {
        "color": canvas.fade(bold["color"], strength),
        "linewidth": _FAINT_WIDTH * bold["linewidth"],
        "linestyle": "-",
        "zorder": _UNDER_BANDS,
    }
