"""Precision-recall curves: their steps, area, interval and test."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binomtest
from sklearn.metrics import average_precision_score, precision_recall_curve

from fitplot import (
    compute_precision_recall,
    plot_precision_recall,
)

from cohorts import COHORT_RISKS, COHORT_Y, patients, simulation, tied_rows, undrawn

Y, RISKS = patients(300)


@given(tied_rows, st.booleans())
def test_precision_recall_equals_scikit_learn(rows, is_weighted):
    y = rows[0]
    scores = rows[1] - 2.5
    weights = rows[2] if is_weighted else None
    curve = compute_precision_recall(y, scores, sample_weight=weights)
    theirs = precision_recall_curve(y, scores, sample_weight=weights)
    for name, values in zip(("precision", "recall", "thresholds"), theirs, strict=True):
        assert_allclose(getattr(curve, name), values)
    precision, recall, _ = theirs
    assert curve.average_precision == pytest.approx(-np.diff(recall) @ precision[:-1])


def test_the_line_is_steps_with_no_invented_start():
    display = plot_precision_recall(None, y_true=[0, 1, 1, 0], y_score=[9, 9, 5, 2])
    x, y = display.line_.get_data()
    assert np.all((np.diff(x) == 0) | (np.diff(y) == 0))
    assert (x[0], y[0], y.max()) == (0, 0.5, 2 / 3)
    assert np.trapezoid(y, x) == pytest.approx(display.curve.average_precision)
    assert_allclose(display.chance_.get_ydata(), 0.5)


@pytest.mark.parametrize("centre", [0, -6])
def test_a_thinned_line_keeps_its_shape(centre):
    y, risks = patients(60_000, centre)
    display = plot_precision_recall(None, y_true=y, y_score=risks)
    x, heights = display.line_.get_data()
    curve = display.curve
    assert len(x) < 11_000
    assert np.trapezoid(heights, x) == pytest.approx(curve.average_precision, abs=5e-4)
    assert_allclose(np.ptp(heights), np.ptp(curve.precision[:-1]), atol=1e-3)


def test_a_mean_of_classes_has_the_mean_area_and_each_class_its_prevalence():
    y = np.digitize(RISKS + 0.3 * Y, [0.2, 0.6])
    scores = np.column_stack([-RISKS, -abs(RISKS - 0.3), RISKS]).round(1)
    display = plot_precision_recall(None, y_true=y, y_score=scores)
    x, heights = display.line_.get_data()
    assert np.trapezoid(heights, x) == pytest.approx(average_precision_score(y, scores))
    chances = [line.get_ydata()[0] for line in display.ax_.lines[4:]]
    assert_allclose(chances, np.bincount(y) / 300)


def test_a_mark_of_a_low_marker_lies_at_its_precision_and_recall():
    marker = 10 - 9 * RISKS
    display = plot_precision_recall(
        None, y_true=Y, y_score=marker, direction="low", mark=7
    )
    hits = np.sum(Y & (marker <= 7))
    place = hits / Y.sum(), hits / np.sum(marker <= 7)
    assert_allclose(display.marks_[0].get_xydata(), [place])
    assert_array_equal(display.curve.thresholds, np.sort(marker)[::-1])
    with pytest.raises(ValueError, match="mark must call some row positive"):
        plot_precision_recall(None, y_true=Y, y_score=RISKS, mark=2)


def area(y, scores):
    """The mean, over the positives, of the precision at their scores."""
    is_called = scores >= scores[y, None]
    return np.mean(is_called[:, y].sum(axis=1) / is_called.sum(axis=1))


@undrawn
def test_the_paired_test_agrees_with_a_jackknife():
    y, a = patients(150)
    b = (a + np.random.default_rng(1).normal(0, 0.2, 150)).round(1)
    display = plot_precision_recall(
        None, y_true=y, y_score={"a": a, "b": b}, compare=True
    )

    def difference(rows):
        return area(y[rows], b[rows]) - area(y[rows], a[rows])

    error = np.std([difference(np.arange(150) != i) for i in range(150)]) * 149**0.5
    test = display.comparisons["b"]
    assert test.difference == pytest.approx(difference(slice(None)))
    assert test.difference / test.statistic == pytest.approx(error, rel=0.08)


@simulation
def test_the_interval_covers_with_thirty_rare_positives():
    truth = compute_precision_recall(*patients(400_000, -4.2)).average_precision
    curves = [
        compute_precision_recall(*patients(1000, -4.2, seed=k)) for k in range(300)
    ]
    low, high = np.transpose([curve.average_precision_ci for curve in curves])
    assert 0.92 <= np.mean((low < truth) & (truth < high)) < 1


def test_heavy_negatives_leave_the_average_precision_no_interval_or_test():
    weights = np.where(COHORT_Y, 1, 20)
    curve = compute_precision_recall(COHORT_Y, COHORT_RISKS, sample_weight=weights)
    assert curve.average_precision_ci is None
    assert compute_precision_recall(
        COHORT_Y, COHORT_RISKS, sample_weight=1 / weights
    ).average_precision_ci
    scores = {"a": COHORT_RISKS, "b": COHORT_RISKS.round(1)}
    with pytest.warns(UserWarning, match="no interval or test"):
        display = plot_precision_recall(
            None, y_true=COHORT_Y, y_score=scores, sample_weight=weights, compare=True
        )
    assert not display.comparisons
    assert "no interval or test" in display.caption()


def test_a_perfect_average_precision_has_the_interval_of_its_positives():
    curve = compute_precision_recall(np.arange(50) >= 30, np.arange(50))
    assert_allclose(
        curve.average_precision_ci, binomtest(20, 20).proportion_ci(method="wilson")
    )
