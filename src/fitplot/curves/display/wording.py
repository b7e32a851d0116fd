"""What the legend and the labels of marks say. A note explains a shortened entry."""

from collections.abc import Mapping, Sequence
from decimal import ROUND_FLOOR, ROUND_HALF_EVEN, Context
from functools import partial
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from fitplot._core.labels import as_text, percent
from fitplot.curves.kind import Curve, Statistic
from fitplot.curves.marks import Mark

# "AUC 0.88 (95% CI 0.84–0.92)", "AUC 0.88 (0.84–0.92)", or "0.88 (0.84–0.92)".
Form = Literal["full", "terse", "bare"]


class Layout(NamedTuple):
    """How short an entry is, and where it breaks its lines."""

    form: Form
    after_name: str = ": "
    between: str = "; "  # statistics
    before_test: str = ", "


LAYOUTS = [  # the best first
    Layout("full"),
    Layout("terse"),
    Layout("terse", between="\n"),
    Layout("full", "\n", "\n"),
    Layout("terse", "\n", "\n"),
    Layout("terse", "\n", "\n", ",\n"),
    Layout("bare"),
]


def summary(
    statistics: Sequence[Statistic], level: float, digits: int, layout: Layout
) -> str:
    """Word each statistic, with its interval and its test."""
    texts, form = [], layout.form
    for one in statistics:
        places = max(digits + one.more_digits, 1)
        number = partial(_number, digits=places, is_share=one.is_share)
        text = f"{one.label} " * (form != "bare") + number(one.estimate)
        if one.interval is not None:
            low, high = map(number, one.interval)
            meaning = f"{percent(level)} CI " * (form == "full")
            # A dash beside a minus sign would be hard to read.
            text += f" ({meaning}{low}{' to ' if one.interval[0] < 0 else '–'}{high})"
        elif one.deviation is not None and np.isfinite(one.deviation):
            text += f" (SD {one.deviation:.{places}f})"
        texts.append(layout.before_test.join(filter(None, [text, _test(one)])))
    return layout.between.join(texts)


def note(statistics: Sequence[Statistic], level: float, form: Form) -> str:
    """Say what a short form leaves out."""
    brackets = f"{percent(level)} CI"
    if form == "bare" and statistics:
        labels = (s.label + f" ({brackets})" * bool(s.interval) for s in statistics)
        return f"Legend: {'; '.join(labels)}"
    is_needed = form == "terse" and any(one.interval for one in statistics)
    return f"In brackets: {brackets}" * is_needed


def class_range(statistics: Sequence[Sequence[Statistic]], digits: int) -> str:
    """The one entry of more classes than a legend can list, from their statistics."""
    text = f"{len(statistics)} classes"
    if statistics[0]:
        estimates = [own[0].estimate for own in statistics]
        low, high = _number(min(estimates), digits), _number(max(estimates), digits)
        text += f"\n{statistics[0][0].label} from {low} to {high}"
    return text


def mark_label(marks: Sequence[Mark], curve: Curve, digits: int) -> str:
    """One label for all the rules that land on a place."""
    return ", ".join(dict.fromkeys(_rule(mark, curve, digits) for mark in marks))


def _test(statistic: Statistic) -> str:
    if statistic.test is None:
        return "reference" * statistic.is_reference
    pvalue = statistic.test.pvalue
    return "p < 0.001" if pvalue < 0.001 else f"p = {pvalue:.3f}"


def _rule(mark: Mark, curve: Curve, digits: int) -> str:
    rule = mark.rule
    if isinstance(rule, Mapping):
        ((name, target),) = rule.items()
        reason = f"{name[:4]}. ≥ {percent(target)}"
    elif not isinstance(rule, str):
        is_on_log_odds = mark.sample is not curve._rows()  # the curve, unlike this mark
        return _threshold(mark, 6) + " (probability)" * is_on_log_odds
    elif rule == "model":
        return "model's cut-off"
    else:
        reason = "Youden" if rule == "youden" else rule
    return f"{_threshold(mark, digits)} ({reason})"


def _threshold(mark: Mark, digits: int) -> str:
    """Print the fewest digits, from `digits` up, that call the same rows positive."""
    scores, sign = mark.sample.scores, mark.sample.sign
    above, below = scores[mark.called], scores[~mark.called]
    if (grades := mark.sample.grades) and len(above):
        return f"{'≤' if sign < 0 else '≥'} {as_text(grades[int(sign * above.min())])}"
    nearest = [above.min()] if len(above) else []
    nearest += [below.max()] if len(below) else []
    # A reader may compare float32 scores as they are, or as float64.
    edges = np.array(nearest), np.array(nearest, dtype=float)
    shown = exact = sign * mark.threshold
    digits = max(digits, len(f"{abs(exact):.0f}"))
    for n, rounding in product(range(digits, 17), (ROUND_HALF_EVEN, ROUND_FLOOR)):
        short = float(Context(n, rounding).create_decimal(repr(exact)))
        if all(np.array_equal(edge >= short, edges[0] >= exact) for edge in edges):
            shown = short
            break
    text = repr(sign * shown + 0.0).removesuffix(".0").replace("-", "−")
    return f"≤ {text}" if sign < 0 else text


def _number(value: float, digits: int, is_share: bool = True) -> str:
    """Round, but add digits rather than print a share below 1 as 1."""
    if np.isnan(value):
        return "undefined"
    while is_share and value < 1 <= float(f"{value:.{digits}f}"):
        digits += 1
    return f"{value:z.{digits}f}".replace("-", "−")
