"""What the legend and the labels of marks say. Each entry stands alone."""

from collections.abc import Sequence

from fitplot.curves.kind import Statistic
from fitplot.curves.report import Mark


def summaries(statistics: Sequence[Statistic], level: float, digits: int) -> list[str]:
    """Word a curve's statistics in one line, and more narrowly in several."""
    wide, narrow = [], []
    for statistic in statistics:
        estimate = f"{statistic.label} {_number(statistic.estimate, digits)}"
        doubt, test = _doubt(statistic, level, digits), _test(statistic)
        wide.append(estimate + (doubt and f" ({doubt})") + test)
        narrow.append(estimate + (doubt and f"\n{doubt}") + test)
    return ["; ".join(wide), "\n".join(narrow)]


def class_range(statistics: Sequence[Statistic], digits: int) -> str:
    """The one entry of more classes than a legend can list, from a statistic each."""
    estimates = [statistic.estimate for statistic in statistics]
    low, high = _number(min(estimates), digits), _number(max(estimates), digits)
    return f"{len(estimates)} classes\n{statistics[0].label} from {low} to {high}"


def mark_label(marks: Sequence[Mark], digits: int) -> str:
    """One label for all the rules that land on a place."""
    return ", ".join(dict.fromkeys(_rule(mark, digits) for mark in marks))


def percent(level: float) -> str:
    return f"{100 * level:g}%"


def _doubt(statistic: Statistic, level: float, digits: int) -> str:
    if statistic.interval is not None:
        low, high = (_number(bound, digits) for bound in statistic.interval)
        return f"{percent(level)} CI {low}–{high}"
    return "" if statistic.deviation is None else f"SD {statistic.deviation:.{digits}f}"


def _test(statistic: Statistic) -> str:
    if statistic.comparison is None:
        return ""
    if statistic.comparison == "reference":
        return ", reference"
    pvalue = statistic.comparison.pvalue
    return ", p < 0.001" if pvalue < 0.001 else f", p = {pvalue:.3f}"


def _rule(mark: Mark, digits: int) -> str:
    threshold = mark.point.threshold
    if not isinstance(mark.rule, str):
        return _number(threshold, 6, "g")
    if mark.rule == "model":
        return "predict"
    number = _number(threshold, max(digits, len(f"{abs(threshold):.0f}")), "g")
    return f"{number} ({'Youden' if mark.rule == 'youden' else mark.rule})"


def _number(value: float, digits: int, notation: str = "f") -> str:
    """Round, but add digits rather than print a value below 1 as 1."""
    while value < 1 <= float(f"{value:.{digits}{notation}}"):
        digits += 1
    return f"{value:.{digits}{notation}}".replace("-", "−")
