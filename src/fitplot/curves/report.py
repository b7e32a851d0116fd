"""From scores to all that one figure shows: curves of models, classes or folds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, Literal, NamedTuple

import numpy as np

from fitplot._core.labels import as_text, listing, read_class_names
from fitplot._core.messages import warn
from fitplot._core.types import Array
from fitplot.curves.kind import C, Kind, MarkRule, Statistic
from fitplot.curves.polyline import Bounds, spread
from fitplot.curves.sample import OperatingPoint, Sample
from fitplot.curves.scoring import ScoredRows

_MOST_MARKS = 100
_MOST_LISTED_CLASSES = 12


class Mark(NamedTuple):
    rule: MarkRule
    point: OperatingPoint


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


@dataclass(frozen=True, eq=False)
class Report(Generic[C]):
    """The series of one figure, in the legend's order, as plain data."""

    kind: Kind[C]
    series: list[Series[C]]
    of_folds: bool = False

    @property
    def main(self) -> Series[C]:
        """The average, or else the first."""
        return self.series[-1 if self.series[-1].role == "average" else 0]


def main_curve(kind: Kind[C], rows: ScoredRows, name: str | None) -> C:
    """The one curve that stands for a model: of its positive class, or its average."""
    if rows.pos_label is not None:
        return _curve(kind, rows.sample(rows.pos_label), name)
    if kind.average is None:
        raise ValueError(
            "average must be 'macro', 'weighted' or 'micro' for one curve to stand "
            "for several classes. Got None. For one class, pass pos_label."
        )
    return _average(kind, rows, _class_curves(replace(kind, ci=None), rows), name)


def report_models(kind: Kind[C], models: Mapping[str | None, ScoredRows]) -> Report[C]:
    """One curve a model, or one a class for a lone model of several classes."""
    first = next(iter(models.values()))
    if len(models) == 1 and first.pos_label is None:
        return _report_classes(kind, first)
    series = [_model_series(kind, rows, name) for name, rows in models.items()]
    _add_extras(kind, series, list(models.values()))
    return Report(kind, series)


def report_folds(kind: Kind[C], folds: Sequence[ScoredRows]) -> Report[C]:
    """Each fold's curve, and their mean with the spread around it."""
    kind = replace(kind, ci=None)
    series = [
        replace(_model_series(kind, rows, f"Fold {number}"), role="faint")
        for number, rows in enumerate(folds, start=1)
    ]
    curves = [fold.curve for fold in series]
    mean = kind.mean(curves, np.ones(len(curves)))
    mean.name = f"Mean of {len(curves)} folds"
    statistics = _statistics(kind, mean, folds[0])
    for i, statistic in enumerate(statistics):
        estimates = [fold.statistics[i].estimate for fold in series]
        statistic.deviation = float(np.std(estimates, ddof=1))
    band = spread([*map(kind.line, curves)], kind.line(mean), kind.y_range)
    series.append(Series(mean, statistics, "average", band))
    return Report(kind, series, of_folds=True)


def _report_classes(kind: Kind[C], rows: ScoredRows) -> Report[C]:
    curves = _class_curves(kind, rows)
    crowded = len(curves) > _MOST_LISTED_CLASSES
    series = [
        Series(curve, kind.statistics(curve), "faint" if crowded else "plain")
        for curve in curves
    ]
    _add_extras(kind, series, [rows] * len(series))
    if kind.average is not None:
        average = _average(kind, rows, curves, f"{kind.average.capitalize()} average")
        series.append(Series(average, kind.statistics(average), "average"))
    return Report(kind, series)


def _curve(kind: Kind[C], sample: Sample, name: str | None) -> C:
    curve = kind.curve(sample)
    curve.name, curve.level = name, kind.level
    curve.pos_label, curve._sample = sample.pos_label, sample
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
        _curve(kind, rows.sample(label), names.get(label, as_text(label)))
        for label in rows.classes
        if label not in absent
    ]


def _average(kind: Kind[C], rows: ScoredRows, curves: list[C], name: str | None) -> C:
    if kind.average == "micro":
        return _curve(kind, rows.pooled(), name)
    weights: Array = np.ones(len(curves))
    if kind.average == "weighted":
        sizes = np.bincount(rows.data.codes, rows.data.weights)
        weights = sizes[[rows.data.labels.index(curve.pos_label) for curve in curves]]
    return replace(kind.mean(curves, weights), name=name, level=kind.level)


def _model_series(kind: Kind[C], rows: ScoredRows, name: str | None) -> Series[C]:
    curve = main_curve(kind, rows, name)
    return Series(curve, _statistics(kind, curve, rows))


def _statistics(kind: Kind[C], curve: C, rows: ScoredRows) -> list[Statistic]:
    """Where a model's curve is an average over its classes, the first label says so."""
    statistics = kind.statistics(curve)
    if rows.pos_label is None:
        statistics[0].label = f"{kind.average} {statistics[0].label}"
    return statistics


def _add_extras(kind: Kind[C], series: list[Series[C]], rows: list[ScoredRows]) -> None:
    """Add the tests, bands and marks that were asked for."""
    if (n_marks := len(series) * len(kind.mark_rules)) > _MOST_MARKS:
        raise ValueError(
            f"mark must give at most {_MOST_MARKS} points in all, for their labels to "
            f"fit. Got {n_marks}. For more, call curve.operating_point(threshold)."
        )
    if kind.compare:
        _compare_with_first(kind, series)
    for one, own_rows in zip(series, rows, strict=True):
        one.band = kind.bounds(one.curve) if kind.band else None
        one.marks = [_mark(rule, one.curve, own_rows) for rule in kind.mark_rules]


def _compare_with_first(kind: Kind[C], series: list[Series[C]]) -> None:
    if len(series) < 2 or len({one.curve.pos_label for one in series}) > 1:
        raise ValueError(
            "compare=True needs two or more models of the same positive class. Pass "
            "a dict by name, such as {'Old': old, 'New': new}."
        )
    series[0].statistics[0].comparison = "reference"
    for later in series[1:]:
        later.statistics[0].comparison = kind.test(later.curve, series[0].curve)


def _mark(rule: MarkRule, curve: C, rows: ScoredRows) -> Mark:
    if isinstance(rule, str) and rule == "model":
        called = rows.predicted_as(curve.pos_label)
        return Mark(rule, OperatingPoint(np.nan, *curve._rows().rates(called)))
    return Mark(rule, curve._rows().operating_point(rule))
