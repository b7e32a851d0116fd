"""Calibration: slope, intercept and the other numbers, bins, and the figure's foot."""

import re

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import expit, logit, ndtri
from scipy.stats import binomtest, ttest_1samp
from sklearn.calibration import calibration_curve

from fitplot import (
    compute_calibration,
    compute_net_benefit,
    compute_precision_recall,
    plot_calibration,
    plot_net_benefit,
)

from cohorts import COHORT_RISKS, COHORT_Y, SITES, N, patients, rows_of, undrawn

Y, RISKS = patients(300)


@pytest.mark.parametrize("n", [300, 30_000])  # The larger is fitted on cells.
def test_slope_and_intercept_equal_a_glm(n):
    y, risks = patients(n, bend=lambda x: 0.7 * x + 0.3)
    fit = compute_calibration(y, risks)
    x = logit(risks)
    family = sm.families.Binomial()
    slope = sm.GLM(y, np.vander(x, 2), family).fit()
    shift = sm.GLM(y, np.ones(n), family, offset=x).fit()
    for name, glm in ("slope", slope), ("intercept", shift):
        ours = getattr(fit, name), *getattr(fit, f"{name}_ci")
        assert_allclose(ours, [glm.params[0], *glm.conf_int()[0]], 0, 1e-6)


def test_the_slope_of_weighted_groups_has_the_sandwich_interval():
    weights = 1 + np.arange(300) % 3
    groups = np.arange(300) // 2
    fit = compute_calibration(Y, RISKS, sample_weight=weights, groups=groups)
    y, risks, groups = (np.repeat(values, weights) for values in (Y, RISKS, groups))
    glm = sm.GLM(y, np.vander(logit(risks), 2), sm.families.Binomial())
    glm = glm.fit(cov_type="cluster", cov_kwds={"groups": groups})
    assert fit.slope == pytest.approx(glm.params[0])
    assert_allclose(fit.slope_ci, glm.conf_int()[0], atol=0.01)


@pytest.mark.parametrize("decimals", [1, 9])
def test_bins_equal_scikit_learn_and_are_drawn_and_tabulated(decimals):
    risks = RISKS.round(decimals)
    display = plot_calibration(None, y_true=Y, y_score=risks, bins=10, legend=False)
    observed, predicted = calibration_curve(Y, risks, n_bins=10, strategy="quantile")
    assert_allclose(display.bins_[0].get_data(), [predicted, observed])
    rows = [row for row in display.table() if row["statistic"] == "observed"]
    assert_allclose([row["estimate"] for row in rows], observed)
    first = Y[risks <= np.quantile(risks, 0.1)]
    wilson = binomtest(first.sum(), len(first)).proportion_ci(method="wilson")
    assert_allclose([rows[0]["low"], rows[0]["high"]], wilson)
    assert_allclose(display.bin_bars_[0].get_segments()[0][:, 1], wilson)


def test_bins_have_no_bounds_without_intervals():
    bins = compute_calibration(Y, RISKS, bins=3, ci=None).bins
    assert np.isnan([bins.lower, bins.upper]).all()


@pytest.mark.parametrize("risks", [0.2 + 0.5 * Y + RISKS / 10, np.full(300, 0.3)])
def test_risks_that_do_not_overlap_have_no_slope(risks):
    display = plot_calibration(None, y_true=Y, y_score=risks)
    assert np.isnan(display.curve.slope)
    assert display.curve.slope_ci is None
    assert "Slope undefined" in display.line_.get_label()


def test_calibration_compares_brier_scores_as_a_paired_t_statistic():
    y, risks = patients(200)
    models = {"a": risks, "b": risks**2}
    display = plot_calibration(None, y_true=y, y_score=models, compare=True)
    change = (risks**2 - y) ** 2 - (risks - y) ** 2
    test = display.comparisons["b"]
    assert test.difference == pytest.approx(change.mean())
    assert test.statistic == pytest.approx(ttest_1samp(change, 0).statistic)
    assert re.search(r"Brier [^;]*p [=<]", display.lines_[1].get_label(), re.DOTALL)


@pytest.mark.parametrize(
    "compute", [compute_calibration, compute_net_benefit, compute_precision_recall]
)
def test_risks_of_the_other_class_warn_and_options_of_figures_are_refused(compute):
    y, risks = patients(200)
    with pytest.warns(UserWarning, match="point away from that class"):
        compute(y, 1 - risks)
    with pytest.raises(TypeError, match="'by'"):
        compute(y, risks, by=y)


def test_a_curve_of_one_threshold_or_one_risk_is_drawn_as_a_dot():
    benefit = plot_net_benefit(None, y_true=Y, y_score=RISKS, thresholds=0.3)
    calibration = plot_calibration(None, y_true=Y, y_score=np.full(len(Y), 0.3))
    lines = benefit.line_, benefit.chance_, calibration.line_
    assert [line.get_marker() for line in lines] == ["o"] * 3


@pytest.mark.parametrize(("is_weighted", "commonest"), [(False, 0.81), (True, 0.41)])
def test_the_foot_shows_each_outcome_on_its_own_side(is_weighted, commonest):
    risks = np.where(Y, 0.81, 0.11)
    risks[np.flatnonzero(Y)[:5]] = 0.41
    weights = np.where(risks == 0.41, 50, 1) if is_weighted else None
    display = plot_calibration(
        None, y_true=Y, y_score=risks, sample_weight=weights, legend=False
    )
    up, down = display.distributions_
    for bars, sign, peak in (up, 1, commonest), (down, -1, 0.11):
        x, y = bars.get_paths()[0].vertices.T
        assert abs(x[np.argmax(sign * y)] - peak) < 0.03


def test_the_window_suits_a_rare_outcome_and_tells_what_it_leaves_out():
    y, risks = patients(20_000, -6)
    display = plot_calibration(None, y_true=y, y_score=risks)
    assert "where the axes end" in display.caption()
    ax = display.ax_
    right = ax.get_xlim()[1]
    assert np.quantile(risks, 0.99) < right < 0.1
    assert ax.get_ylim()[1] == pytest.approx(right, rel=0.01)
    assert any("of risks are above" in text.get_text() for text in ax.texts)
    assert not any(ax.get_ylim()[0] <= tick < 0 for tick in ax.get_yticks())


@pytest.mark.parametrize(
    ("plot", "argument", "value"),
    [
        *((plot_calibration, "bins", value) for value in (1, 2.5, True, "auto", 10**6)),
        *((plot_net_benefit, "thresholds", v) for v in ([], [5, 10], 1, "a", [np.nan])),
    ],
)
def test_bad_options_are_refused(plot, argument, value):
    with pytest.raises(ValueError, match=f"{argument} must be .* such as .* Got"):
        plot(None, y_true=Y, y_score=RISKS, **{argument: value})


def test_a_slope_of_almost_one_gets_no_more_digits():
    risks = np.repeat([0.2 - 1e-6, 0.8 + 1e-6], 50)
    outcomes = np.repeat([1, 0, 1, 0], [10, 40, 40, 10])
    display = plot_calibration(None, y_true=outcomes, y_score=risks)
    assert display.curve.slope < 1
    assert display.ax_.get_legend().get_texts()[0].get_text().startswith("Slope 1.00 ")


@pytest.mark.parametrize("n", [3000, 40_000])  # The larger is fitted on cells.
def test_oe_ratio_and_ici_equal_their_definitions(n):
    rng = np.random.default_rng(0)
    risks = rng.beta(1, 3, n).round(3)
    y = rng.random(n) < risks**0.7
    fit = compute_calibration(y, risks)
    ratio = y.sum() / risks.sum()
    error = np.std(y - ratio * risks, ddof=1) * n**0.5 / y.sum()
    assert_allclose(
        fit.oe_ratio_ci, ratio * np.exp(ndtri([0.025, 0.975]) * error), 1e-6
    )
    heights = np.interp(risks, fit.predicted, fit.observed)
    assert fit.ici == pytest.approx(np.mean(abs(heights - risks)), rel=0.001)


@pytest.mark.parametrize("risk", [1 + 2e-16, -1e-17])
@pytest.mark.parametrize("compute", [compute_calibration, compute_net_benefit])
def test_a_risk_that_rounding_puts_out_of_range_is_accepted(compute, risk):
    off, exact = (
        compute(COHORT_Y, np.r_[first, COHORT_RISKS[1:]])
        for first in (risk, round(risk))
    )
    assert repr(off) == repr(exact)


@pytest.mark.parametrize(
    ("shift", "scale", "wrong"), [(0, 1, None), (1, 1, 1), (0, 2, 0)]
)
@undrawn
def test_subgroups_differ_in_calibration_not_in_prevalence(shift, scale, wrong):
    rng = np.random.default_rng(0)
    is_old = rng.random(N) < 0.5
    log_odds = rng.normal(size=N) - 2 * ~is_old
    y = rng.random(N) < expit(log_odds)
    risks = expit(np.where(is_old, shift + scale * log_odds, log_odds))
    display = plot_calibration(None, y_true=y, y_score=risks, by=is_old, compare=True)
    tests = rows_of(display, "difference")
    assert [row["method"] for row in tests] == [
        "Wald test of the slope, unpaired",
        "Wald test of the intercept, unpaired",
    ]
    assert [row["pvalue"] < 0.001 for row in tests] == [wrong == 0, wrong == 1]


def test_a_subgroup_with_no_slope_is_compared_by_its_intercept():
    is_easy = SITES < 6
    risks = np.where(is_easy, 0.1 + 0.6 * COHORT_Y + COHORT_RISKS / 10, COHORT_RISKS)
    display = plot_calibration(
        None, y_true=COHORT_Y, y_score=risks, by=is_easy, compare=True
    )
    (test,) = rows_of(display, "difference")
    assert "intercept" in test["method"]
