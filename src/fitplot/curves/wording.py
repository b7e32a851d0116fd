"""What the legend and the labels of marks say. Each entry stands alone."""

from collections.abc import Mapping, Sequence
from decimal import ROUND_FLOOR, ROUND_HALF_EVEN, Context
from itertools import product

import numpy as np

from fitplot.curves.kind import Curve, Statistic
from fitplot.curves.marks import Mark, nearest_scores


def summaries(
    statistics: Sequence[Statistic], level: float, digits: int, is_terse: bool
) -> list[str]:
    """Word each statistic. Terse words leave it to a note to explain the brackets."""
    texts = []
    for one in statistics:
        text = f"{one.label} {_number(one.estimate, digits)}"
        if one.interval is not None:
            low, high = (_number(bound, digits) for bound in one.interval)
            meaning = "" if is_terse else f"{percent(level)} CI "
            # A dash beside a minus sign would be hard to read.
            text += f" ({meaning}{low}{' to ' if one.interval[0] < 0 else '–'}{high})"
        elif one.deviation is not None:
            text += f" (SD {one.deviation:.{digits}f})"
        texts.append(text + _test(one))
    return texts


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


def percent(share: float) -> str:
    return f"{100 * share:g}%"


def _test(statistic: Statistic) -> str:
    if statistic.comparison is None:
        return ""
    if statistic.comparison == "reference":
        return ", reference"
    pvalue = statistic.comparison.pvalue
    return ", p < 0.001" if pvalue < 0.001 else f", p = {pvalue:.3f}"


def _rule(mark: Mark, curve: Curve, digits: int) -> str:
    rule = mark.rule
    if isinstance(rule, Mapping):
        ((name, target),) = rule.items()
        reason = f"{name} ≥ {percent(target)}"
    elif not isinstance(rule, str):
        return _threshold(mark, curve, 6)
    elif rule == "model":
        return "predict"
    else:
        reason = "Youden" if rule == "youden" else rule
    return f"{_threshold(mark, curve, digits)} ({reason})"


def _threshold(mark: Mark, curve: Curve, digits: int) -> str:
    """Print the fewest digits, from `digits` up, that call the same rows positive."""
    exact = curve._sign * mark.point.threshold
    edge = nearest_scores(curve._rows(), mark.called)
    digits = max(digits, len(f"{abs(exact):.0f}"))
    shown = exact
    for n, rounding in product(range(digits, 17), (ROUND_HALF_EVEN, ROUND_FLOOR)):
        short = float(Context(n, rounding).create_decimal(repr(exact)))
        # A reader may compare float32 scores as they are, or as float64.
        if all(
            np.all((e >= short) == (edge >= exact)) for e in (edge, np.double(edge))
        ):
            shown = short
            break
    text = repr(curve._sign * shown + 0.0).removesuffix(".0").replace("-", "−")
    return f"≤ {text}" if curve._sign < 0 else text


def _number(value: float, digits: int) -> str:
    """Round, but add digits rather than print a value below 1 as 1."""
    while value < 1 <= float(f"{value:.{digits}f}"):
        digits += 1
    return f"{value:z.{digits}f}".replace("-", "−")
