"""The calibration curve itself: a spline with its band, or counted shares."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, logit, softmax
from scipy.stats import binomtest
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from fitplot import (
    compute_calibration,
    plot_calibration,
)

from cohorts import COHORT_RISKS, COHORT_Y, patients, simulation, tied_rows, undrawn


@simulation
def test_the_band_covers_a_curve_that_bends():
    def bend(x):
        return 2.5 * np.tanh(x / 1.5)

    at = np.linspace(0.05, 0.7, 14)
    hits = []
    truth = expit(bend(logit(at) + 1) - 1)
    for seed in range(40):
        fit = compute_calibration(*patients(1000, bend=bend, seed=seed))
        low, high = (np.interp(at, fit.predicted, e) for e in (fit.lower, fit.upper))
        hits.append((low < truth) & (truth < high))
    assert 0.88 <= np.mean(hits) < 0.99


@given(tied_rows, st.booleans())
def test_any_risks_give_a_curve_inside_its_band(rows, is_weighted):
    y = rows[0]
    risks = rows[1] / 8
    weights = rows[2] if is_weighted else None
    fit = compute_calibration(y, risks, sample_weight=weights)
    assert_array_equal(fit.predicted[[0, -1]], [risks.min(), risks.max()])
    assert np.all(np.diff(fit.predicted) > 0)
    assert np.isfinite([*fit.observed, fit.intercept]).all()
    assert fit.brier == pytest.approx(np.average((y - risks) ** 2, weights=weights))
    if min(np.bincount(y)) > 1:
        assert np.all((fit.lower <= fit.observed) & (fit.observed <= fit.upper))


@undrawn
def test_the_mean_of_many_classes_follows_their_curves_on_few_risks():
    rng = np.random.default_rng(0)
    y = np.arange(1500) % 15
    risks = softmax(rng.normal(size=(1500, 15)) + np.eye(15)[y], axis=1)
    *own, mean = plot_calibration(None, y_true=y, y_score=risks, ci=None).curves
    shared = max(c.predicted[0] for c in own), min(c.predicted[-1] for c in own)
    at = np.linspace(*shared, 500)
    expected = np.mean([np.interp(at, c.predicted, c.observed) for c in own], axis=0)
    assert len(mean.predicted) == 4000
    assert tuple(mean.predicted[[0, -1]]) == shared
    assert_allclose(np.interp(at, mean.predicted, mean.observed), expected, atol=1e-5)


def test_risks_of_exactly_0_and_1_are_drawn_where_they_are():
    y, risks = patients(4000, 0, lambda x: x / 2)
    risks = (3 * risks - 1).clip(0, 1).round(2)
    x, heights = plot_calibration(None, y_true=y, y_score=risks).line_.get_data()
    assert (x[0], x[-1]) == (0, 1)
    assert_allclose(
        heights[[0, -1]], [y[risks == 0].mean(), y[risks == 1].mean()], 0, 0.02
    )


def test_the_line_crosses_a_gap_between_the_risks_straight():
    risks = expit(np.r_[np.linspace(-300, -20, 50), np.linspace(8, 30, 25)])
    curve = compute_calibration(risks > 0.5, risks)
    at = np.linspace(0.1, 0.9, 9)
    heights = np.interp(at, curve.predicted, curve.observed)
    assert_allclose(np.diff(heights, 2), 0, atol=1e-12)
    assert heights[0] < 0.3 < 0.7 < heights[-1]


def test_very_many_small_groups_give_the_band_of_their_rows():
    y, risks = patients(20_000)
    weights = 1 + np.arange(len(y)) % 2
    rows = compute_calibration(y, risks, sample_weight=weights)
    groups = np.arange(len(y))
    grouped = compute_calibration(y, risks, sample_weight=weights, groups=groups)
    assert_allclose(grouped.lower, rows.lower, atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_few_distinct_risks_give_the_counted_shares(seed):
    rng = np.random.default_rng(seed)
    levels = np.linspace(0, 1, 3 + 5 * seed)
    codes = rng.integers(len(levels), size=1500)
    y = rng.random(1500) < rng.random(len(levels))[codes]
    # Some rows are off by rounding, as sums of votes are.
    risks = levels[codes] * (1 - 2e-16 * rng.integers(2, size=1500))
    fit = compute_calibration(y, risks, ci=None)
    shares = np.array([y[codes == k].mean() for k in range(len(levels))])
    assert_allclose([fit.predicted, fit.observed], [levels, shares])
    assert fit.ici == pytest.approx(np.mean(abs(shares[codes] - risks)))


def test_counted_shares_have_wilsons_intervals():
    risks = COHORT_RISKS.round(1)
    fit = compute_calibration(COHORT_Y, risks)
    assert_array_equal(fit.predicted, np.unique(risks))
    for risk, *bounds in zip(fit.predicted, fit.lower, fit.upper, strict=True):
        own = COHORT_Y[risks == risk]
        assert_allclose(
            bounds, binomtest(own.sum(), len(own)).proportion_ci(method="wilson")
        )


@pytest.mark.parametrize(
    "model",
    [
        LogisticRegression(),
        RandomForestClassifier(60, random_state=0),
    ],
)
@pytest.mark.parametrize("columns", [[0, 1, 4], slice(None)])
def test_a_well_separated_model_reaches_both_corners(model, columns):
    X, y = load_breast_cancer(return_X_y=True)
    X = scale(X[:, columns])
    risks = model.fit(X[::2], y[::2]).predict_proba(X[1::2])[:, 1]
    fit = compute_calibration(y[1::2], risks)
    assert fit.observed[0] < 0.05
    assert fit.observed[-1] > 0.95
    assert fit.upper[0] < 0.25
    assert fit.lower[-1] > 0.75


def test_timid_risks_that_separate_the_outcomes_give_a_rising_curve():
    risks = expit(np.random.default_rng(0).normal(size=200) / 3)
    fit = compute_calibration(risks > 0.5, risks)
    assert np.all(np.diff(fit.observed) >= 0)
    assert fit.lower[-1] > 0.95


def test_absurdly_sure_risks_are_told_apart_where_both_outcomes_occur():
    rng = np.random.default_rng(0)
    log_odds = rng.uniform(-30, 30, 2000)
    fit = compute_calibration(rng.random(2000) < expit(log_odds / 10), expit(log_odds))
    heights = np.interp([-20, -10, 10, 20], logit(fit.predicted), fit.observed)
    assert_allclose(heights, expit([-2, -1, 1, 2]), atol=0.05)


def test_a_heap_of_risks_at_0_and_1_leaves_knots_for_the_rest():
    rng = np.random.default_rng(0)
    risks = np.r_[np.zeros(30_000), np.ones(30_000), rng.integers(1, 100, 3000) / 100]
    truth = expit(3 * logit(risks)).clip(0.02, 0.98)
    fit = compute_calibration(rng.random(len(risks)) < truth, risks, ci=None)
    at = np.array([0.2, 0.35, 0.65, 0.8])
    heights = np.interp(at, fit.predicted, fit.observed)
    assert_allclose(heights, expit(3 * logit(at)), atol=0.06)


def test_tiny_risks_are_traced_finely_on_a_log_scale():
    rng = np.random.default_rng(0)
    risks = np.r_[1e-300, expit(rng.normal(-7, 2, 30_000))]
    fit = compute_calibration(rng.random(30_001) < risks, risks)
    stops = fit.predicted[fit.predicted > 1e-6]
    assert np.diff(np.log10(stops)).max() < 0.25
    assert np.interp(1e-3, fit.predicted, fit.observed) == pytest.approx(1e-3, rel=0.6)


@simulation
def test_case_control_weights_do_not_bias_the_curve():
    rng = np.random.default_rng(0)
    heights = []
    for _ in range(20):
        risks = expit(rng.normal(-3.9, 1.2, 4000))
        y = rng.random(4000) < risks
        kept = y | (rng.random(4000) < 1 / 27)
        weights = np.where(y, 1, 27)[kept]
        fit = compute_calibration(y[kept], risks[kept], sample_weight=weights, ci=None)
        heights.append(np.interp(0.005, fit.predicted, fit.observed))
    assert np.mean(heights) == pytest.approx(0.005, rel=0.3)
