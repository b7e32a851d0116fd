"""From scored rows to all that one figure shows: curves of models, classes or folds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, Literal, TypeAlias

import numpy as np
from scipy.stats.contingency import crosstab

from fitplot._core import prose
from fitplot._core.data import Data
from fitplot._core.names import Description
from fitplot._core.options import Keywords
from fitplot._core.progress import shows_progress
from fitplot._core.types import Label, Rows, Vector
from fitplot.curves import methods
from fitplot.curves.auc import warn_if_reversed
from fitplot.curves.intervals import compare, why_no_inference
from fitplot.curves.kind import C, CurveKind, Statistic
from fitplot.curves.marks import BY_MODEL, Criterion, Cutoff, find_cutoff
from fitplot.curves.polyline import Bounds, spread_of_lines
from fitplot.curves.rows import ScoredRows
from fitplot.curves.scoring import read_data, score_folds, score_rows
from fitplot.curves.subgroups import read_subgroups, split

# Folds, and classes too many to list, are "faint" and share one legend entry. An
# "average" over classes follows their curves, and a "mean" follows its folds.
Role: TypeAlias = Literal["plain", "faint", "average", "mean"]
Source: TypeAlias = Any  # a Model, scores, or what `cross_validate` returns
Sources: TypeAlias = Mapping[str | None, Source]  # by name; None for a lone one

_MOST_MARKS = 100
_MOST_LISTED_CLASSES = 12


@dataclass(eq=False)
class Series(Generic[C]):
    """A curve with all that a figure shows of it."""

    kind: CurveKind[C]
    curve: C
    role: Role = "plain"
    from_data: str = ""  # the end of the curve's name that is a class or a subgroup
    band: Bounds | None = None
    marks: list[Cutoff] = field(default_factory=list)
    source: str | None = None  # its model's key in a dict
    level: Label | None = None  # its subgroup, or its class in a figure of classes
    reference: str | None = None  # the model or subgroup that it is tested against
    pairing: str = ""  # of those tests, such as "unpaired"
    on_folds: str = ""  # a caption's sentences, if it stands for several folds

    @cached_property
    def statistics(self) -> list[Statistic]:
        """Those of the legend. Tests and the spread over folds are added to them."""
        return self.kind.statistics(self.curve)

    @cached_property
    def details(self) -> list[Statistic]:
        """Those that only the table shows, which can be costly."""
        return self.kind.details(self.curve)


@dataclass(eq=False)
class Report(Generic[C]):
    """The series of one figure, in the legend's order, as plain data."""

    kind: CurveKind[C]
    series: list[Series[C]]
    # What gave each model's scores, in words, by `Series.source`; "" if unknown.
    origins: dict[str | None, str]
    of_folds: bool = False
    model: Description | None = None  # of a lone estimator that was given no name
    levels: list[Label] = field(default_factory=list)  # also those with no curve
    by: str | None = None  # the name of the subgroups' column, which may be ""

    @property
    def is_split_by_level(self) -> bool:
        """Several models get a panel each, even if each has a curve for every level."""
        return self.by is not None and len(self.origins) == 1

    @property
    def has_faint_classes(self) -> bool:
        """Whether the classes are too many for a look and a legend entry each."""
        return self.series[0].role == "faint" and not self.of_folds

    @property
    def listed(self) -> list[Series[C]]:
        """Those with a look and a legend entry of their own."""
        return [one for one in self.series if one.role != "faint"]

    @property
    def main(self) -> Series[C]:
        """The average over classes, or else the first that is listed."""
        last = self.series[-1]
        return last if last.role == "average" else (self.listed or self.series)[0]


@shows_progress
def compute_curve(kind_type: type[CurveKind[C]], arguments: Keywords) -> C:
    """Compute one curve with its intervals, from a ``compute_`` function's locals."""
    kind, inputs = kind_type.split(arguments)
    data = read_data(inputs["y_true"], kind)
    rows = _scored(kind, inputs["y_score"], data, None, are_folds=False)
    return _with_intervals(replace(rows, name=inputs["name"]))


def make_report(
    kind: CurveKind[C], sources: Sources, X: Rows, y: Vector, are_folds: bool
) -> Report[C]:
    """Give a curve to each model and subgroup, or to each class of a lone model."""
    data = read_data(y, kind, X)
    subgroups = None if kind.by is None else read_subgroups(data, kind.by)
    models = [
        _scored(kind, one, data, name, are_folds) for name, one in sources.items()
    ]
    report = Report(kind, [], {rows.source: rows.origin for rows in models}, are_folds)
    parts = models
    if subgroups:
        report.by = subgroups.name
        report.levels = subgroups.all_levels
        parts = split(models, subgroups)
    if are_folds:
        report.series = [one for rows in parts for one in _folds(rows)]
        return report

    first = parts[0]
    is_by_class = len(parts) == 1 and first.pos_label is None and not subgroups
    n_marks = len(first.by_class if is_by_class else parts) * len(kind.criteria)
    if n_marks > _MOST_MARKS:
        raise ValueError(
            f"mark must give at most {_MOST_MARKS} points in all, for their labels to "
            f"fit. Got {n_marks}. For more, call curve.operating_point(threshold)."
        )
    if is_by_class:
        report.levels = first.classes
        report.series = _classes(first)
    else:
        report.series = [_series(rows) for rows in parts]
    if kind.compare and subgroups:
        for name in sources:
            _compare(kind, [one for one in report.series if one.source == name])
    elif kind.compare:
        _compare(kind, report.series)
    return report


def _scored(
    kind: CurveKind[C], source: Source, data: Data, name: str | None, are_folds: bool
) -> ScoredRows[C]:
    """Score the rows by one source, whose key in a dict is `name`."""
    if are_folds:
        rows = score_folds(source, data, kind)
    else:
        rows = score_rows(source, data, kind, name)
    remarks = list(rows.remarks)
    n_weightless = np.sum(data.weights == 0)
    if n_weightless:
        left_out = prose.count(n_weightless, "row")
        remarks.append(f"The figure leaves out {left_out} of weight zero.")
    n_groups = 0 if data.groups is None else data.groups.max() + 1
    return replace(rows, name=name, source=name, remarks=remarks, n_groups=n_groups)


def _with_intervals(rows: ScoredRows[C]) -> C:
    """Give the rows' curve, with any intervals that are asked for and are valid."""
    kind = rows.kind
    curve = rows.curve
    if not kind.ci:
        return curve
    reason = why_no_inference(curve._samples)
    if reason:
        which = f" for {rows.from_data}" if rows.from_data else ""
        curve._readings.append(f"No interval is given{which}: {reason}.")
        return curve
    kind.add_intervals(curve)
    if rows.pos_label is not None:
        warn_if_reversed(rows.sample, kind.level)
    return curve


def _series(rows: ScoredRows[C], role: Role = "plain") -> Series[C]:
    """Make the series of the rows' curve, with its intervals, band and marks."""
    kind = rows.kind
    curve = _with_intervals(rows)
    series = _bare_series(rows, curve, role)
    # A band that nobody asked for would bury a crowd of classes.
    if kind.is_band_asked or (kind.band and role != "faint"):
        series.band = kind.bounds(curve)
    series.marks = [_mark(rows, one) for one in kind.criteria]
    return series


def _bare_series(rows: ScoredRows[C], curve: C, role: Role) -> Series[C]:
    """Make one with no band or marks. An average over classes says that it is one."""
    kind = rows.kind
    series = Series(
        kind, curve, role, rows.from_data, source=rows.source, level=rows.level
    )
    if rows.pos_label is not None:
        return series
    if series.statistics:
        first = series.statistics[0]
        first.label = f"{kind.average} {first.label}"
    else:
        curve._remarks = [f"{kind.average} average", *curve._remarks]
    return series


def _classes(rows: ScoredRows[C]) -> list[Series[C]]:
    """Give each class against the rest, and then their average."""
    kind = rows.kind
    is_crowd = len(rows.by_class) > _MOST_LISTED_CLASSES
    series = [_series(one, "faint" if is_crowd else "plain") for one in rows.by_class]
    for one in series:  # Their names say which class is positive.
        one.curve._positive = None
        one.curve._tally = rows.tally
    if kind.average is not None:
        average = _with_intervals(rows)
        average.name = f"{kind.average.capitalize()} average"
        series.append(Series(kind, average, "average", source=rows.source))
    return series


def _folds(rows: ScoredRows[C]) -> list[Series[C]]:
    """Give each fold, and then their mean; or the pooled curve of small folds."""
    kind = rows.kind
    sizes = crosstab(rows.folds, rows.outcomes).count
    n_folds = len(sizes)
    if n_folds < 2 or sizes.min() < kind.least_in_fold:
        rows.curve._remarks = [*rows.curve._remarks, f"{n_folds} folds pooled"]
        pooled = _series(rows)
        pooled.on_folds = methods.POOLED.format(n_folds)
        return [pooled]

    folds = [_series(fold, "faint") for fold in rows.by_fold()]
    curves = [fold.curve for fold in folds]
    curve = rows.described(kind.mean(curves, np.ones(n_folds)), [])
    curve.name = rows.name or f"Mean of {n_folds} folds"
    mean = _bare_series(rows, curve, "mean")
    mean.on_folds = methods.FOLDS.format(n_folds)
    for i, statistic in enumerate(mean.statistics):
        estimates = [fold.statistics[i].estimate for fold in folds]
        statistic.deviation = float(np.std(estimates, ddof=1))
    lines = [kind.line(one) for one in curves]
    mean.band = spread_of_lines(lines, kind.line(curve), kind.y_range)
    return [*folds, mean]


def _compare(kind: CurveKind[C], series: list[Series[C]]) -> None:
    """Test each later model, or each later subgroup of one model, against the first."""
    first, *others = series
    if not others or len({one.curve.pos_label for one in series}) > 1:
        raise ValueError(
            "compare=True needs two or more models of the same positive class, or "
            "subgroups. Pass a dict by name, such as {'Old': old, 'New': new}, or by=."
        )
    for one in first.statistics:
        one.is_reference = one.comparer is not None
    for later in others:
        later.reference = first.from_data or first.source
        later.pairing = _pairing(kind, first.curve, later.curve)
        is_linked = later.pairing != "unpaired"
        for one in later.statistics + later.details:
            if not one.comparer:
                continue
            own = one.comparer.estimate(later.curve)
            reference = one.comparer.estimate(first.curve)
            if own and reference:
                one.test = compare(own, reference, is_linked, kind.level)


def _pairing(kind: CurveKind[C], a: C, b: C) -> str:
    """Say what links two curves: their rows, groups that span both, or nothing."""
    if kind.by is None:
        return "paired"
    first = a._samples[0]
    second = b._samples[0]
    # The product of their groups' sizes is above 0 if some group has rows of both.
    if first.n_groups and first.totals(first.all_rows) @ second.totals(second.all_rows):
        return "paired within groups"
    return "unpaired"


def _mark(rows: ScoredRows[C], criterion: Criterion) -> Cutoff:
    """Find the rows that one rule of `mark` calls positive."""
    if criterion == BY_MODEL:
        if rows.predicted is None or rows.pos_label is None:
            raise ValueError(
                "mark='model' needs an estimator with a predict method, and the curve "
                "of one class (pos_label=...). Or pass a threshold, as in mark=0.5."
            )
        called = rows.predicted == rows.classes.index(rows.pos_label)
        return Cutoff(criterion, rows.sample, called)
    sample = rows.curve._only_sample()
    if rows.probabilities is not None and criterion.name == "threshold":
        sample = replace(rows, values=rows.probabilities).sample  # as the user means it
    return find_cutoff(sample, criterion)
