"""Every number of a figure, as the rows of a table."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypedDict

from fitplot._core.labels import plain
from fitplot.curves.intervals import Comparison
from fitplot.curves.kind import C, Kind, Statistic
from fitplot.curves.marks import accuracies
from fitplot.curves.report import Series


class Row(TypedDict):
    curve: str | None
    statistic: str
    threshold: float | None
    estimate: float | None
    low: float | None
    high: float | None
    pvalue: float | None


def table_rows(kind: Kind[C], series: Series[C]) -> Iterator[Row]:
    for one in _numbers(kind, series):
        low, high = one.interval or (None, None)
        test = one.comparison
        yield Row(
            curve=series.curve.name,
            statistic=one.name,
            threshold=_known(one.threshold),
            estimate=_known(one.estimate),
            low=_known(low),
            high=_known(high),
            pvalue=test.pvalue if isinstance(test, Comparison) else None,
        )


def _numbers(kind: Kind[C], series: Series[C]) -> Iterator[Statistic]:
    curve = series.curve
    if curve._samples:
        sample = curve._samples[0]
        # The micro average has a pair for each row and class, and one is positive.
        is_micro = sample.pos_label is None
        yield Statistic("rows", "", sample.sizes[1] if is_micro else sum(sample.sizes))
        if curve.pos_label is not None:
            yield Statistic("positives", "", sample.sizes[1])
    for one in series.statistics:
        yield replace(one, comparison=None)
        if one.deviation is not None:
            yield Statistic(f"{one.name}_sd", "", one.deviation)
        if isinstance(test := one.comparison, Comparison):
            yield Statistic("difference", "", test.difference, test.ci, comparison=test)
    yield from kind.details(curve)
    for mark in series.marks:
        for name, share in accuracies(curve._rows(), mark.called, curve.level).items():
            yield Statistic(name, "", *share, threshold=mark.point.threshold)


def _known(value: float | None) -> float | None:
    """Give None for NaN, and Python's own numbers for numpy's."""
    return plain(value) if value == value else None
