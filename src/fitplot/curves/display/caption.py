"""The sentences of a score-curve caption: its curves, rows, marks and methods.

Some may be repeated or empty, and `prose.paragraph` leaves those out.
"""

from fitplot._core import prose
from fitplot.curves import methods
from fitplot.curves.display.legend import MOST_STATISTICS
from fitplot.curves.kind import C
from fitplot.curves.marks import OPTIMA, TARGETS, Criterion
from fitplot.curves.methods import Method
from fitplot.curves.report import Report, Series

_CRITERIA = {
    "youden": "the threshold that maximises Youden's index (Youden 1950)",
    "closest": "the threshold closest to perfect sensitivity and specificity",
    "model": "the model's own cut-off",
    "sensitivity": "the most specific threshold with a sensitivity of at least {}",
    "specificity": "the most sensitive threshold with a specificity of at least {}",
    "precision": "the most sensitive threshold with a precision of at least {}",
}
_UNNAMED = {"each": ", by subgroup", "one": ", for one subgroup"}
_CHOSEN = "A threshold chosen on these rows looks better here than it will on new ones."


def opening(report: Report[C], noun: str, name: str | None, has_panels: bool) -> str:
    """Say which curves are drawn, as in "ROC curves of A (SVC) and B, by subgroup"."""
    text = f"{noun}s" if len(report.series) > 1 else noun
    models = [_model(key or name, origin) for key, origin in report.origins.items()]
    if any(models):
        text += f" of {prose.series(models)}"
    if name and None not in report.origins:
        text += f" ({name})"

    if report.by is not None:
        # A panel that is drawn again alone has one level, which `rows` names.
        which = "each" if len({one.level for one in report.series}) > 1 else "one"
        text += f", for {which} level of {report.by}" if report.by else _UNNAMED[which]
    elif report.levels:
        text += ", for each class against the rest"
    if has_panels:
        part = "level" if report.is_split_by_level else "model"
        text += f", with a panel for each {part}"
    return f"{text}."


def _model(name: str | None, origin: str) -> str:
    """Write "Forest (RandomForestClassifier)", or whichever of the two there is."""
    if name and origin and name != origin:
        return f"{name} ({origin})"
    return name or origin


def rows(report: Report[C]) -> str:
    """Count the rows, in each subgroup if there are any."""
    tallies = []
    for series in report.listed or report.series:
        where = "" if report.by is None else f" for {series.from_data}"
        tallies.append(series.curve._tally + where)
    return f"The data are {prose.series(dict.fromkeys(tallies))}."


def marks(criteria: list[Criterion]) -> list[str]:
    """Say by which rules the marked points were picked, if there are any."""
    if not criteria:
        return []
    phrases = []
    numbers = []
    caveat = ""
    for name, value in criteria:
        if name == "threshold":
            numbers.append(f"{value:g}")
        else:
            phrases.append(_CRITERIA[name].format(prose.percent(value)))
        if name in (*OPTIMA, *TARGETS):
            caveat = _CHOSEN
    if numbers:
        noun = "thresholds" if len(numbers) > 1 else "threshold"
        phrases.append(f"the {noun} {prose.series(numbers)}")
    return [f"Points mark {prose.series(phrases)}.", caveat]


def readings(report: Report[C]) -> list[str]:
    """Say how the labels and the scores were read, and how the curves were made."""
    kind = report.kind
    curves = [series.curve for series in report.series]
    found = []
    positives = dict.fromkeys(curve._positive for curve in curves if curve._positive)
    if positives:
        found.append(f"The positive class is {' or '.join(positives)}.")
    if kind.direction == "low":
        found.append("Low scores point to the positive class.")
    for curve in curves:
        found += curve._readings
        if curve.pos_label is None and kind.average:
            found.append(methods.AVERAGES[kind.average])
    return found + kind.sentences(curves)


def inference(report: Report[C]) -> list[str]:
    """Name the method of each band, interval and test, and how variances are found."""
    each = "model" if report.by is None else "subgroup"
    found = []
    for series in report.series:
        level = prose.percent(series.curve.level)
        blanks = {"level": level, "each": each, "reference": series.reference}
        own = [method.sentence for method in _shown_methods(report, series)]
        if series.band is not None and not report.of_folds:
            own.insert(0, report.kind.band_sentence(series.curve))
        found += [sentence.format_map(blanks) for sentence in own]
    if not any(found):
        return []

    found += [methods.TESTS.format(one.pairing) for one in report.series if one.pairing]
    return [*found, report.main.curve._variance_method.sentence]


def _shown_methods(report: Report[C], series: Series[C]) -> list[Method]:
    """List the methods of a curve's tests, and of the intervals that are drawn."""
    every = series.statistics + series.details
    # Among other curves, the legend gives many statistics without their intervals.
    is_bare = len(report.listed) > 1 and len(series.statistics) > MOST_STATISTICS
    shown = series.details if is_bare else every
    intervals = [one.method for one in shown if one.method and one.interval]
    tests = [one.comparer.method for one in every if one.comparer and one.test]
    return intervals + tests
