"""The legend entries of score curves.

What an entry says depends on the curves that are drawn, and never on the room.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from matplotlib.lines import Line2D

from fitplot._core.names import Description
from fitplot._core.prose import joined, percent
from fitplot._draw.canvas import Canvas
from fitplot._draw.memory import Register, recall, remember
from fitplot._draw.naming import Identity, name_models
from fitplot._draw.text import legend_label, literal, with_math
from fitplot.curves.kind import C, Statistic
from fitplot.curves.report import Report, Series

# Past this many classes, their average's long name gets a line of its own, so that it
# does not widen a whole legend of short ones.
_FEW_CLASSES = 4
# Of a curve among others. More numbers than these, each with its interval, are a table.
MOST_STATISTICS = 2
_LEAST_P = 0.001  # Journals print a smaller p-value as a bound.


class _CurveFacts(NamedTuple):
    """What an Axes remembers of a curve, since a later one may change its entry."""

    identity: Identity
    remarks: str  # to follow the name, such as " (weighted rows)"
    statistics: list[Statistic]
    level: float
    digits: int
    positive: str | None  # as `Curve._positive`
    has_long_name: bool


_CURVES: Register[Line2D, _CurveFacts] = Register("curve")


def curve_names(
    report: Report[C], given: str | None, is_panel: bool = False
) -> list[str]:
    """Return an escaped name for each listed curve.

    The `given` name replaces that of a lone curve, and leads those of several. What
    a panel's title says is left out.
    """
    prefix = with_math(given or "")
    is_alone = len(report.listed) == 1 and not report.has_faint_classes
    if is_alone and (is_panel or given is not None):
        return [prefix]

    names = []
    for series in report.listed:
        # The user's part of a name may hold mathtext, but a class or a level may not.
        users = (series.curve.name or "").removesuffix(series.from_data)
        if is_panel and series.from_data:
            users = ""
        own = with_math(users) + literal(series.from_data)
        names.append(joined(", ", [prefix, own]))
    return names


def label_curves(
    canvas: Canvas,
    report: Report[C],
    lines: Mapping[Series[C], Line2D],
    given_name: str | None,
    digits: int,
) -> None:
    """Give each listed curve an entry, and all faint ones a single entry."""
    faint = [series for series in report.series if series.role == "faint"]
    if report.has_faint_classes:
        text = _class_range([series.statistics for series in faint], digits)
        canvas.entry(lines[faint[0]], literal(text))

    names = curve_names(report, given_name, canvas.is_panel)
    for series, name in zip(report.listed, names, strict=True):
        curve = series.curve
        identity = Identity(name, Description(name, {}))
        if report.model and given_name is None:
            identity = Identity(None, report.model)
        remarks = ", ".join(curve._remarks)
        facts = _CurveFacts(
            identity=identity,
            remarks=f" ({remarks})" if remarks else "",
            statistics=series.statistics,
            level=curve.level,
            digits=digits,
            positive=curve._positive,
            has_long_name=series.role == "average" and len(names) > _FEW_CLASSES,
        )
        remember(canvas.ax, _CURVES, lines[series], facts)

    known = recall(canvas.ax, _CURVES)
    _name_positive_classes(canvas, known)
    _word_entries(canvas, known)

    if report.of_folds:  # One of each colour is enough for the key.
        by_color = {lines[series].get_color(): lines[series] for series in faint}
        canvas.explain(list(by_color.values()), "Single folds")


def _word_entries(canvas: Canvas, known: dict[Line2D, _CurveFacts]) -> None:
    """Word the entries of all curves on the Axes alike, earlier calls' too."""
    names = name_models({line: facts.identity for line, facts in known.items()})
    is_alone = len(known) == 1
    noted = None
    if canvas.is_panel or not is_alone:
        known = {line: _among_others(facts) for line, facts in known.items()}
        noted = _note_level(canvas, known.values())

    for line, facts in known.items():
        name = names[line]
        statistics = facts.statistics
        if canvas.is_panel and not name and not statistics:
            continue  # The title says all.
        if not name and (facts.remarks or not statistics):
            name = "Model"
        name += facts.remarks

        level = None if facts.level == noted else facts.level
        numbers = [_statistic(one, level, facts.digits) for one in statistics]
        tests = [_test(one) for one in statistics]
        broken = _broken(name, numbers, tests, is_alone)
        # These rarely fit one line. Always broken, they look alike side by side.
        if any(tests) or canvas.is_panel or facts.has_long_name:
            first = broken
        else:
            first = joined(": ", [name, literal("; ".join(numbers))])
        write = canvas.reword if canvas.has_entry(line) else canvas.entry
        write(line, [legend_label(first), legend_label(broken)])


def _note_level(canvas: Canvas, curves: Iterable[_CurveFacts]) -> float | None:
    """Note the first interval's level, if others share it. Return any that is noted."""
    levels = [
        facts.level for facts in curves for one in facts.statistics if one.interval
    ]
    if not levels or levels[0] not in levels[1:]:
        return None
    first = levels[0]
    canvas.note([f"In brackets: {percent(first)} CI"], topic="intervals")
    return first


def _broken(name: str, numbers: list[str], tests: list[str], is_alone: bool) -> str:
    """Lay out an escaped name, and each statistic's number and test, in narrow lines.

    A lone curve has a line for each; with no name, as in a narrow panel, one for its
    interval too. Among others it has two lines, and the test of its only statistic, or
    a third statistic with its test, stands by the name.
    """
    comma = ",\n" if len(numbers) == 1 else ", "
    phrases = [joined(comma, pair) for pair in zip(numbers, tests, strict=True)]
    if is_alone:
        text = literal("\n".join(phrases))
        if not name and len(phrases) <= MOST_STATISTICS:
            text = text.replace(" (", "\n(")
        return joined("\n", [name, text])

    by_name = ""
    if len(phrases) == 1:
        by_name = tests[0]
        phrases = numbers
    elif len(phrases) > MOST_STATISTICS:
        by_name = phrases.pop()
    heading = joined(", ", [name, literal(by_name)])
    return joined("\n", [heading, literal("; ".join(phrases))])


def _among_others(facts: _CurveFacts) -> _CurveFacts:
    """Of many statistics, keep the first two and any tested, without intervals.

    That is a calibration curve's slope and intercept. The rest are in the table.
    """
    rest = facts.statistics[MOST_STATISTICS:]
    if not rest:
        return facts
    kept = [*facts.statistics[:MOST_STATISTICS], *filter(_test, rest)]
    bare = [replace(one, interval=None, deviation=None) for one in kept]
    return facts._replace(statistics=bare)


def _name_positive_classes(canvas: Canvas, known: dict[Line2D, _CurveFacts]) -> None:
    """Note the positive class, unless it is a plain 1; several in legend order."""
    positives = [facts.positive for facts in known.values()]
    if any(positives):
        names = [name or "1" for name in positives if name is not None]
        text = f"Positive class: {names[0]}"
        if len(set(names)) > 1:
            text = f"Positive classes: {', '.join(names)}"
        canvas.note([text], topic="class")


# ---- Numbers as text


def _statistic(one: Statistic, level: float | None, digits: int) -> str:
    """Write "AUC 0.88 (95% CI 0.84–0.92)", or with no `level`, without "95% CI"."""
    places = max(digits + one.more_digits, 1)
    text = f"{one.label} {_number(one.estimate, places, one.is_share)}"
    if one.interval is not None:
        low, high = (_number(end, places, one.is_share) for end in one.interval)
        meaning = f"{percent(level)} CI " if level else ""
        dash = " to " if "−" in low else "–"  # Beside a minus sign it is hard to read.
        text += f" ({meaning}{low}{dash}{high})"
    elif one.deviation is not None and np.isfinite(one.deviation):
        text += f" (SD {one.deviation:.{places}f})"
    return text


def _test(one: Statistic) -> str:
    """Give a statistic's p-value, "reference", or "" if it is in no test."""
    if one.test is None:
        return "reference" if one.is_reference else ""
    pvalue = one.test.pvalue
    return f"p < {_LEAST_P}" if pvalue < _LEAST_P else f"p = {pvalue:.3f}"


def _class_range(statistics: Sequence[Sequence[Statistic]], digits: int) -> str:
    """Write one entry for too many classes to list, from the statistics of each."""
    text = f"{len(statistics)} classes"
    by_statistic = list(zip(*statistics, strict=True))
    for same in by_statistic[:MOST_STATISTICS]:
        estimates = [one.estimate for one in same]
        low = _number(min(estimates), digits)
        high = _number(max(estimates), digits)
        text += f"\n{same[0].label} from {low} to {high}"
    return text


def _number(value: float, digits: int, is_share: bool = True) -> str:
    """Round, but add digits rather than print a share below 1 as 1."""
    if np.isnan(value):
        return "undefined"
    while is_share and value < 1 <= float(f"{value:.{digits}f}"):
        digits += 1
    return f"{value:z.{digits}f}".replace("-", "−")
