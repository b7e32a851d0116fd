"""Every number of a figure, as the rows of a table."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from fitplot._core import prose
from fitplot._core.arrays import plain
from fitplot._core.types import Seed
from fitplot.curves import methods
from fitplot.curves.intervals import proportion, why_no_inference
from fitplot.curves.kind import C, Statistic
from fitplot.curves.marks import ROUNDING, Cutoff
from fitplot.curves.polyline import Polyline
from fitplot.curves.report import Series
from fitplot.curves.roc_bands import confidence_band

Row: TypeAlias = dict[str, object]

_OTHER_RATES = {"sensitivity": "specificity", "specificity": "sensitivity"}


def table_rows(series: Series[C]) -> Iterator[Row]:
    """Give a row for each number of one curve."""
    for one in _numbers(series):
        low, high = one.interval or (None, None)
        is_test = one.name == "difference"
        row = {
            "curve": series.curve.name,
            "statistic": one.name,
            "threshold": one.threshold,
            "estimate": one.estimate,
            "low": low,
            "high": high,
            "pvalue": one.test.pvalue if one.test and is_test else None,
            "method": None,
        }
        if one.method and one.interval:
            pairing = series.pairing if is_test else ""
            parts = one.method.name, pairing, series.curve._variance_method.name
            row["method"] = prose.joined(", ", parts)
        yield {key: _plain_cell(cell) for key, cell in row.items()}


def _plain_cell(cell: object) -> object:
    """Give None for NaN, and Python's own numbers for numpy's."""
    is_nan = isinstance(cell, float | np.floating) and np.isnan(cell)
    return None if is_nan else plain(cell)


def _numbers(series: Series[C]) -> Iterator[Statistic]:
    """List all that is known of one curve, in the table's order."""
    curve = series.curve
    if curve._samples:
        sample = curve._samples[0]
        positives = int(sample.is_positive.sum())
        # The micro average has a pair for each row and class, and one is positive.
        is_micro = sample.pos_label is None
        yield Statistic("rows", positives if is_micro else len(sample.scores))
        if curve.pos_label is not None:
            yield Statistic("positives", positives)
    for one in series.statistics + series.details:
        yield one
        if one.deviation is not None:
            yield Statistic(f"{one.name}_sd", one.deviation)
        if one.test and one.comparer:
            yield replace(
                one,
                name="difference",
                estimate=one.test.difference,
                interval=one.test.ci,
                method=one.comparer.method,
            )
    for mark in series.marks:
        yield from _rates(mark, curve.level)
        if mark.criterion.name in _OTHER_RATES:
            yield _rate_at_target(mark, curve.level, series.kind.random_state)


def _rates(mark: Cutoff, level: float) -> Iterator[Statistic]:
    """Give the share of right calls among each of four sets of rows."""
    sample = mark.sample
    negatives, positives = sample.sides
    is_right = mark.called == positives
    sets = {
        "sensitivity": positives,
        "specificity": negatives,
        "ppv": mark.called,
        "npv": ~mark.called,
    }
    for name, among in sets.items():
        share, ci = proportion(sample, is_right, among, level)
        yield Statistic(name, share, ci, threshold=mark.threshold, method=methods.RATES)


def _rate_at_target(mark: Cutoff, level: float, random_state: Seed) -> Statistic:
    """Read the other rate off the ROC curve, where a mark's rate is at its target.

    The interval is the curve's pointwise band there. For a target sensitivity, the
    curve is mirrored, so that the classes change places.
    """
    name, target = mark.criterion
    other = _OTHER_RATES[name]
    sample = mark.sample
    fpr, tpr = sample.counts.rates
    line = Polyline(fpr, tpr)
    if name == "sensitivity":
        line = Polyline(1 - tpr[::-1], 1 - fpr[::-1])
        sample = replace(sample, is_positive=~sample.is_positive)
    at = np.array([1 - target + ROUNDING])
    rate = Statistic(f"{other}_at_target", line.height(at, "right").item())
    rate.threshold = mark.threshold
    if not why_no_inference([sample]):
        band = confidence_band("pointwise", line, [sample], at, level, random_state)
        rate.interval = band.lower.item(), band.upper.item()
        rate.method = methods.AT_TARGET
    return rate
