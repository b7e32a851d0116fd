"""The legend's entries, worded to fit the Axes."""

from typing import NamedTuple

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.legend import Legend

from fitplot._drawing.axes import size_in_points
from fitplot._drawing.legend import show_legend
from fitplot._drawing.text import (
    ZERO_WIDTH,
    font_points,
    legend_label,
    literal,
    purposeful,
    small_font,
    text_width,
)
from fitplot._inputs.labels import as_text
from fitplot.roc import wording
from fitplot.roc.curve import Roc
from fitplot.roc.report import Report

_MOST_IN_FULL = 3  # More curves than this are listed as a table, a line each.
_KEY_AND_MARGINS = 4  # in font sizes
_LINE_HEIGHT = 1.4  # in font sizes
_MOST_WIDTH, _MOST_HEIGHT = 0.8, 0.55  # the shares of the Axes that lie under curves
_SMALLEST_FONT = 7.0


class Entries(NamedTuple):
    """A label by position of the curve, and the title that they need, if any."""

    labels: dict[int, str]
    title: str | None


def check_names(report: Report, name: str | None) -> None:
    """Raise on bad mathtext, before there is a figure to leave half drawn."""
    _names(report, name)


def legend_entries(
    ax: Axes, report: Report, name: str | None, digits: int, may_set_title: bool
) -> Entries:
    """Take the fullest wording that fits under the curves, or else the narrowest."""
    names = _names(report, name)
    faint = {0: wording.faint_curves(report, digits)} if report.n_faint else {}
    facts = {i: wording.facts_of(report, i, digits) for i in names}

    def entries(layout: wording.Layout, title: str | None = None) -> Entries:
        labels = {i: _label(names[i], layout(facts[i])) for i in names}
        return Entries(faint | labels, title)

    choices = [entries(wording.in_one_line)]
    as_table = may_set_title and len(names) > _MOST_IN_FULL
    heading = wording.table_heading(list(facts.values())) if as_table else None
    if heading and _title(ax) in ("", literal(heading)):
        choices.append(entries(wording.as_table_row, literal(heading)))
    else:
        layouts = (wording.under_the_name, wording.interval_below, wording.stacked)
        choices += map(entries, layouts)
    size = small_font()
    room = _MOST_WIDTH * min(size_in_points(ax))  # the side of the square to come
    widths = []
    for choice in choices:
        widths.append(max(_width(text, size) for text in choice.labels.values()))
        if widths[-1] <= room:
            break
    return choices[widths.index(min(widths))]


def draw_legend(ax: Axes, title: str | None) -> Legend | None:
    """Draw the legend; without a title of its own, it keeps the one it had."""
    title = title or _title(ax) or None
    legend = show_legend(ax, "lower right", title=title, **_smaller_font(ax))
    if legend is not None:
        legend.get_title().set_fontsize(legend.get_texts()[0].get_fontsize())
    return legend


def _smaller_font(ax: Axes) -> dict[str, float]:
    """Shrink a legend that would hide the curves, as a slide theme's would."""
    labels = ax.get_legend_handles_labels()[1]
    size = small_font()
    widest = max(_width(label, size) for label in labels) / size
    tallest = _LINE_HEIGHT * sum(label.count("\n") + 1 for label in labels)
    width, height = size_in_points(ax)
    fits = min(_MOST_WIDTH * width / widest, _MOST_HEIGHT * height / tallest)
    if fits >= font_points(mpl.rcParams["legend.fontsize"]):
        return {}
    return {"fontsize": max(_SMALLEST_FONT, min(fits, size))}


def _width(label: str, size: float) -> float:
    return text_width(label.removeprefix(ZERO_WIDTH), size) + _KEY_AND_MARGINS * size


def _title(ax: Axes) -> str:
    legend = ax.get_legend()
    return "" if legend is None else legend.get_title().get_text()


def _names(report: Report, given: str | None) -> dict[int, str]:
    """Name each curve that has an entry of its own, by its position."""
    alone = len(report.curves) == 1 or report.spread is not None
    listed = range(report.n_faint, len(report.curves))
    return {i: _name(report.curves[i], given, alone) for i in listed}


def _name(curve: Roc, given: str | None, alone: bool) -> str:
    """The name given to the call replaces a lone curve's, and leads several."""
    parts = [] if given is None else [purposeful(given)]
    if curve.name is not None and not (alone and parts):
        is_from_data = curve.name == as_text(curve.pos_label)
        parts.append((literal if is_from_data else purposeful)(curve.name))
    return ", ".join(part for part in parts if part)


def _label(name: str, words: wording.Wording) -> str:
    return legend_label((name and name + words.joint) + literal(words.text))
