"""From scores to all that one figure shows: curves of models, classes or folds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, Literal

import numpy as np

from fitplot._core.labels import as_text, listing, read_class_names
from fitplot._core.messages import warn
from fitplot._core.names import Description
from fitplot._core.options import Keywords
from fitplot._core.progress import shows_progress
from fitplot._core.types import Array, Bools
from fitplot.curves.intervals import why_no_inference
from fitplot.curves.kind import C, Kind, Statistic
from fitplot.curves.marks import Mark, MarkRule, mark_rows, mark_rule
from fitplot.curves.polyline import Bounds, spread
from fitplot.curves.sample import Sample
from fitplot.curves.scoring import ScoredRows, read_data, score_rows

_MOST_MARKS = 100
_MOST_LISTED_CLASSES = 12


@dataclass(eq=False)
class Series(Generic[C]):
    """A curve with all that a figure shows of it."""

    curve: C
    statistics: list[Statistic]
    # Folds, and classes too many to list, are "faint" and share one legend entry. An
    # "average" follows the curves that it is the average of.
    role: Literal["plain", "faint", "average"] = "plain"
    band: Bounds | None = None
    marks: list[Mark] = field(default_factory=list)
    from_data: str = ""  # the end of the curve's name that is a class or a subgroup


@dataclass(frozen=True, eq=False)
class Report(Generic[C]):
    """The series of one figure, in the legend's order, as plain data."""

    kind: Kind[C]
    series: list[Series[C]]
    of_folds: bool = False
    model: Description | None = None  # of a lone estimator that was given no name

    @property
    def has_faint_classes(self) -> bool:
        return self.series[0].role == "faint" and not self.of_folds

    @property
    def listed(self) -> list[Series[C]]:
        """Those with a look and a legend entry of their own."""
        return [one for one in self.series if one.role != "faint"]

    @property
    def main(self) -> Series[C]:
        """The average over classes, or else the first that is listed."""
        has_average = self.series[-1].role == "average" and not self.of_folds
        return self.series[-1] if has_average else (self.listed or self.series)[0]


@shows_progress
def compute_curve(kind_type: type[Kind[C]], arguments: Keywords) -> C:
    """Answer a ``compute_`` function, given its `locals()`."""
    kind = kind_type.split(arguments)[0]
    rows = score_rows(arguments["y_score"], read_data(arguments["y_true"], kind), kind)
    return _main_curve(kind, rows, arguments["name"])


def report_models(
    kind: Kind[C],
    models: Mapping[str | None, ScoredRows],
    subgroups: Mapping[str, Bools],
    name: str | None,
) -> Report[C]:
    """One curve a model and subgroup, or one a class for a lone multi-class model.

    The call's `name` is that of a curve which has no other.
    """
    first = next(iter(models.values()))
    if len(models) == 1 and first.pos_label is None and not subgroups:
        return _report_classes(kind, first)
    series, rows = [], []
    for model, scored in models.items():
        for subgroup, own in scored.split(subgroups).items():
            one = _model_series(kind, own, _joined(model, subgroup) or name)
            series.append(replace(one, from_data=subgroup))
            rows.append(own)
    _add_extras(kind, series, rows, len(subgroups))
    return Report(kind, series)


def report_folds(
    kind: Kind[C],
    models: Mapping[str | None, ScoredRows],
    subgroups: Mapping[str, Bools],
) -> Report[C]:
    """For each model and subgroup, its folds and their mean, or their pooled curve."""
    kind, series = replace(kind, ci=None), []
    for model, scored in models.items():
        for subgroup, own in scored.split(subgroups).items():
            series += _fold_series(kind, own, _joined(model, subgroup))
            series[-1].from_data = subgroup
    return Report(kind, series, of_folds=True)


def _fold_series(kind: Kind[C], rows: ScoredRows, name: str | None) -> list[Series[C]]:
    sizes = rows.fold_sizes()
    if len(sizes) < 2 or sizes.min() < kind.least_in_fold:
        pooled = _model_series(kind, rows, name)
        pooled.curve._remarks = [*pooled.curve._remarks, f"{len(sizes)} folds pooled"]
        return [pooled]
    series = [
        replace(_model_series(kind, fold, _joined(name, f"Fold {k}")), role="faint")
        for k, fold in rows.split_folds().items()
    ]
    curves = [fold.curve for fold in series]
    mean = kind.mean(curves, np.ones(len(curves)))
    _describe(mean, kind, rows, name or f"Mean of {len(curves)} folds")
    statistics = _statistics(kind, mean, rows)
    for i, statistic in enumerate(statistics):
        estimates = [fold.statistics[i].estimate for fold in series]
        statistic.deviation = float(np.std(estimates, ddof=1))
    band = spread([*map(kind.line, curves)], kind.line(mean), kind.y_range)
    return [*series, Series(mean, statistics, "average", band)]


def _report_classes(kind: Kind[C], rows: ScoredRows) -> Report[C]:
    curves = _class_curves(kind, rows)
    series = [Series(c, kind.statistics(c), from_data=str(c.name)) for c in curves]
    if len(series) > _MOST_LISTED_CLASSES:
        series = [replace(one, role="faint") for one in series]
    _add_extras(kind, series, [rows] * len(series))
    if kind.average is not None:
        average = _average(kind, rows, curves, f"{kind.average.capitalize()} average")
        series.append(Series(average, kind.statistics(average), "average"))
    return Report(kind, series)


def _main_curve(kind: Kind[C], rows: ScoredRows, name: str | None) -> C:
    """The one curve that stands for a model: of its positive class, or its average."""
    if rows.pos_label is not None:
        return _curve(kind, rows, rows.sample(rows.pos_label), name)
    if kind.average is None:
        raise ValueError(
            "average must be 'macro', 'weighted' or 'micro' for one curve to stand "
            "for several classes. Got None. For one class, pass pos_label."
        )
    return _average(kind, rows, _class_curves(replace(kind, ci=None), rows), name)


def _curve(kind: Kind[C], rows: ScoredRows, sample: Sample, name: str | None) -> C:
    curve = kind.curve(sample)
    _describe(curve, kind, rows, name)
    curve.pos_label, curve._samples = sample.pos_label, [sample]
    return _with_intervals(kind, curve)


def _describe(curve: C, kind: Kind[C], rows: ScoredRows, name: str | None) -> None:
    """Fill in what any curve of these rows tells of itself."""
    label, labels = rows.pos_label, rows.classes or rows.data.labels
    curve.name, curve.level, curve._sign = name, kind.level, kind.sign
    curve.pos_label = label
    curve._remarks = () if rows.data.weights is None else ["weighted rows"]
    if label is not None:
        is_plain = label == 1 and set(labels) == {0, 1}
        names = read_class_names(kind.class_names, labels)
        curve._positive = names.get(label, "" if is_plain else as_text(label))


def _with_intervals(kind: Kind[C], curve: C) -> C:
    if kind.ci and not why_no_inference(curve._samples):
        kind.add_intervals(curve)
    return curve


def _class_curves(kind: Kind[C], rows: ScoredRows) -> list[C]:
    """Each class against the rest."""
    names = read_class_names(kind.class_names, rows.classes)
    if absent := [label for label in rows.classes if label not in rows.data.labels]:
        warn(
            f"{rows.data.y_name} has no rows of the class {listing(absent)}, which "
            "therefore has no curve and no part in a macro or weighted average."
        )
    return [
        _curve(kind, rows, rows.sample(label), names.get(label, as_text(label)))
        for label in rows.classes
        if label not in absent
    ]


def _average(kind: Kind[C], rows: ScoredRows, curves: list[C], name: str | None) -> C:
    if kind.average == "micro":
        return _curve(kind, rows, rows.micro_sample(), name)
    weights: Array = np.ones(len(curves))
    if kind.average == "weighted":
        sizes = np.bincount(rows.data.codes, rows.data.weights)
        weights = sizes[[rows.data.labels.index(curve.pos_label) for curve in curves]]
    mean = kind.mean(curves, weights)
    _describe(mean, kind, rows, name)
    mean._samples = [curve._rows() for curve in curves]
    mean._by_size = kind.average == "weighted"
    return _with_intervals(kind, mean)


def _model_series(kind: Kind[C], rows: ScoredRows, name: str | None) -> Series[C]:
    curve = _main_curve(kind, rows, name)
    return Series(curve, _statistics(kind, curve, rows))


def _statistics(kind: Kind[C], curve: C, rows: ScoredRows) -> list[Statistic]:
    """Where a model's curve is an average over its classes, the first label says so."""
    statistics = kind.statistics(curve)
    if rows.pos_label is None and statistics:
        statistics[0].label = f"{kind.average} {statistics[0].label}"
    return statistics


def _joined(*parts: str | None) -> str | None:
    return ", ".join(filter(None, parts)) or None


def _add_extras(
    kind: Kind[C], series: list[Series[C]], rows: list[ScoredRows], n_subgroups: int = 0
) -> None:
    """Add the tests, bands and marks that were asked for."""
    if (n_marks := len(series) * len(kind.mark_rules)) > _MOST_MARKS:
        raise ValueError(
            f"mark must give at most {_MOST_MARKS} points in all, for their labels to "
            f"fit. Got {n_marks}. For more, call curve.operating_point(threshold)."
        )
    if kind.compare:  # the subgroups within each model, or else the models
        size = n_subgroups or len(series)
        for start in range(0, len(series), size):
            _compare_with_first(kind, series[start : start + size], not n_subgroups)
    for one, own_rows in zip(series, rows, strict=True):
        # A band that nobody asked for would bury a crowd of classes.
        is_spared = one.role == "faint" and type(kind).band
        one.band = kind.bounds(one.curve) if kind.band and not is_spared else None
        one.marks = [_mark(rule, one.curve, own_rows) for rule in kind.mark_rules]


def _compare_with_first(
    kind: Kind[C], series: Sequence[Series[C]], paired: bool
) -> None:
    if len(series) < 2 or len({one.curve.pos_label for one in series}) > 1:
        raise ValueError(
            "compare=True needs two or more models of the same positive class, or "
            "subgroups. Pass a dict by name, such as {'Old': old, 'New': new}, or by=."
        )
    series[0].statistics[0].comparison = "reference"
    for later in series[1:]:
        later.statistics[0].comparison = kind.test(later.curve, series[0].curve, paired)


def _mark(rule: MarkRule, curve: C, rows: ScoredRows) -> Mark:
    if isinstance(rule, str) and rule == "model":
        called = rows.predicted_as(curve.pos_label)
        return mark_rows(curve._rows(), rule, called)
    return mark_rule(curve._rows(), rule, curve._sign)
