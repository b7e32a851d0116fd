"""The numbers and pictures of precision-recall, calibration and net benefit."""

import json
import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, logit, ndtri, softmax
from scipy.stats import binomtest, ttest_1samp
from sklearn.calibration import calibration_curve
from sklearn.metrics import average_precision_score, precision_recall_curve

from fitplot import (
    compute_calibration,
    compute_net_benefit,
    compute_precision_recall,
    plot_calibration,
    plot_net_benefit,
    plot_precision_recall,
)

from helpers import image_test, reference_file, without_text


def patients(n, centre=-1.0, bend=lambda x: x, seed=0):
    rng = np.random.default_rng(seed)
    x = 1.2 * rng.normal(size=n)
    return rng.random(n) < expit(centre + bend(x)), expit(centre + x)


Y, RISKS = patients(300)
# Rows of an outcome, a risk with many ties, and a weight.
tied_rows = st.lists(
    st.tuples(st.booleans(), st.integers(0, 8), st.integers(1, 3)), max_size=25
).map(lambda rows: np.transpose([(0, 3, 1), (1, 5, 2), *rows]))


def test_the_birth_weight_reference():
    y, risks = np.loadtxt(
        reference_file("birthwt_risk.csv"), delimiter=",", skiprows=1
    ).T
    known = json.loads(reference_file("birthwt_reference.json").read_text())
    fit = compute_calibration(y, risks)
    ours = [fit.brier, fit.slope, *fit.slope_ci, fit.intercept, *fit.intercept_ci]
    names = "brier", "slope", "slope_wald", "intercept", "intercept_wald"
    assert_allclose(ours, np.hstack([known[name] for name in names]), 0, 1e-6)

    theirs = known["net_benefit"]
    gain = compute_net_benefit(y, risks, thresholds=theirs["thresholds"])
    assert_allclose(gain.net_benefit, theirs["model"], 0, 1e-9)
    assert_allclose(gain.treat_all, theirs["treat_all"], 0, 1e-9)

    display = plot_precision_recall(None, y_true=y, y_score=risks, mark=0.3)
    assert_allclose(
        display.curve.average_precision, known["average_precision"], 0, 1e-9
    )
    rows = {row["statistic"]: row for row in display.table()}
    for name in "sensitivity", "specificity", "ppv", "npv":
        ours = [rows[name][key] for key in ("estimate", "low", "high")]
        theirs = known["at_threshold"][name]
        assert_allclose(ours, [theirs["estimate"], *theirs["wilson"]], 0, 1e-9)


# ---- Precision-recall


@given(tied_rows, st.booleans())
def test_precision_recall_equals_scikit_learn(rows, is_weighted):
    y, scores, weights = rows[0], rows[1] - 2.5, rows[2] if is_weighted else None
    curve = compute_precision_recall(y, scores, sample_weight=weights)
    theirs = precision_recall_curve(y, scores, sample_weight=weights)
    for name, values in zip(("precision", "recall", "thresholds"), theirs, strict=True):
        assert_allclose(getattr(curve, name), values)
    area = average_precision_score(y, scores, sample_weight=weights)
    assert curve.average_precision == pytest.approx(area)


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
    (x, heights), curve = display.line_.get_data(), display.curve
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


def test_the_paired_test_agrees_with_a_jackknife():
    y, a = patients(150)
    b = (a + np.random.default_rng(1).normal(0, 0.2, 150)).round(1)
    display = plot_precision_recall(
        None, y_true=y, y_score={"a": a, "b": b}, compare=True
    )

    def difference(rows):
        first, second = (
            compute_precision_recall(y[rows], s[rows], ci=None) for s in (a, b)
        )
        return second.average_precision - first.average_precision

    error = np.std([difference(np.arange(150) != i) for i in range(150)]) * 149**0.5
    test = display.comparisons["b"]
    assert test.difference == pytest.approx(difference(slice(None)))
    assert test.difference / test.statistic == pytest.approx(error, rel=0.08)


def test_the_interval_covers_with_thirty_rare_positives():
    truth = average_precision_score(*patients(400_000, -4.2))
    curves = [
        compute_precision_recall(*patients(1000, -4.2, seed=k)) for k in range(300)
    ]
    low, high = np.transpose([curve.average_precision_ci for curve in curves])
    assert 0.92 <= np.mean((low < truth) & (truth < high)) < 1


# ---- Calibration


@pytest.mark.parametrize("n", [300, 30_000])  # The larger is fitted on cells.
def test_slope_and_intercept_equal_a_glm(n):
    y, risks = patients(n, bend=lambda x: 0.7 * x + 0.3)
    fit, x, family = compute_calibration(y, risks), logit(risks), sm.families.Binomial()
    slope = sm.GLM(y, np.vander(x, 2), family).fit()
    shift = sm.GLM(y, np.ones(n), family, offset=x).fit()
    for name, glm in ("slope", slope), ("intercept", shift):
        ours = getattr(fit, name), *getattr(fit, f"{name}_ci")
        assert_allclose(ours, [glm.params[0], *glm.conf_int()[0]], 0, 1e-6)


def test_the_slope_of_weighted_groups_has_the_sandwich_interval():
    weights, groups = 1 + np.arange(300) % 3, np.arange(300) // 2
    fit = compute_calibration(Y, RISKS, sample_weight=weights, groups=groups)
    y, risks, groups = (np.repeat(values, weights) for values in (Y, RISKS, groups))
    glm = sm.GLM(y, np.vander(logit(risks), 2), sm.families.Binomial())
    glm = glm.fit(cov_type="cluster", cov_kwds={"groups": groups})
    assert fit.slope == pytest.approx(glm.params[0])
    assert_allclose(fit.slope_ci, glm.conf_int()[0], atol=0.01)


def test_the_band_covers_a_curve_that_bends():
    def bend(x):
        return 2.5 * np.tanh(x / 1.5)

    at, hits = np.linspace(0.05, 0.7, 14), []
    truth = expit(bend(logit(at) + 1) - 1)
    for seed in range(40):
        fit = compute_calibration(*patients(1000, bend=bend, seed=seed))
        low, high = (np.interp(at, fit.predicted, e) for e in (fit.lower, fit.upper))
        hits.append((low < truth) & (truth < high))
    assert 0.88 <= np.mean(hits) < 0.99


@pytest.mark.parametrize("decimals", [1, 9])
def test_bins_equal_scikit_learn_and_are_drawn_and_tabulated(decimals):
    risks = RISKS.round(decimals)
    display = plot_calibration(None, y_true=Y, y_score=risks, bins=10)
    observed, predicted = calibration_curve(Y, risks, n_bins=10, strategy="quantile")
    assert_allclose(display.bins_[0].get_data(), [predicted, observed])
    rows = [row for row in display.table() if row["statistic"] == "observed"]
    assert_allclose([row["estimate"] for row in rows], observed)
    first = Y[risks <= np.quantile(risks, 0.1)]
    wilson = binomtest(first.sum(), len(first)).proportion_ci(method="wilson")
    assert_allclose([rows[0]["low"], rows[0]["high"]], wilson)
    assert_allclose(display.bin_bars_[0].get_segments()[0][:, 1], wilson)


@given(tied_rows, st.booleans())
def test_any_risks_give_a_curve_inside_its_band(rows, is_weighted):
    y, risks, weights = rows[0], rows[1] / 8, rows[2] if is_weighted else None
    fit = compute_calibration(y, risks, sample_weight=weights)
    assert_array_equal(fit.predicted[[0, -1]], [risks.min(), risks.max()])
    assert np.all(np.diff(fit.predicted) > 0)
    assert np.isfinite([*fit.observed, fit.intercept]).all()
    assert fit.brier == pytest.approx(np.average((y - risks) ** 2, weights=weights))
    if min(np.bincount(y)) > 1:
        assert np.all((fit.lower <= fit.observed) & (fit.observed <= fit.upper))


def test_the_mean_of_many_classes_follows_their_curves_on_few_risks():
    rng = np.random.default_rng(0)
    y = np.arange(3000) % 30
    risks = softmax(rng.normal(size=(3000, 30)) + np.eye(30)[y], axis=1)
    mean = compute_calibration(y, risks, ci=None)
    own = [compute_calibration(y == k, risks[:, k], ci=None) for k in range(30)]
    shared = max(c.predicted[0] for c in own), min(c.predicted[-1] for c in own)
    at = np.linspace(*shared, 500)
    expected = np.mean([np.interp(at, c.predicted, c.observed) for c in own], axis=0)
    assert len(mean.predicted) <= 4000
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


@pytest.mark.parametrize("risks", [0.2 + 0.5 * Y + RISKS / 10, np.full(300, 0.3)])
def test_risks_that_do_not_overlap_have_no_slope(risks):
    display = plot_calibration(None, y_true=Y, y_score=risks)
    assert np.isnan(display.curve.slope)
    assert display.curve.slope_ci is None
    assert "Slope undefined" in display.line_.get_label()


def test_the_line_crosses_a_gap_between_the_risks_straight():
    risks = expit(np.r_[np.linspace(-300, -20, 50), np.linspace(8, 30, 25)])
    curve = compute_calibration(risks > 0.5, risks)
    at = np.linspace(0.1, 0.9, 9)
    heights = np.interp(at, curve.predicted, curve.observed)
    assert_allclose(np.diff(heights, 2), 0, atol=1e-12)
    assert heights[0] < 0.3 < 0.7 < heights[-1]


def test_calibration_compares_brier_scores_as_a_paired_t_statistic():
    y, risks = patients(200)
    models = {"a": risks, "b": risks**2}
    display = plot_calibration(None, y_true=y, y_score=models, compare=True)
    change, test = (risks**2 - y) ** 2 - (risks - y) ** 2, display.comparisons["b"]
    assert test.difference == pytest.approx(change.mean())
    assert test.statistic == pytest.approx(ttest_1samp(change, 0).statistic)
    assert re.search(r"Brier [^;]*p [=<]", display.lines_[1].get_label(), re.DOTALL)


def test_very_many_small_groups_give_the_band_of_their_rows():
    y, risks = patients(20_000)
    weights = 1 + np.arange(len(y)) % 2
    rows = compute_calibration(y, risks, sample_weight=weights)
    groups = np.arange(len(y))
    grouped = compute_calibration(y, risks, sample_weight=weights, groups=groups)
    assert_allclose(grouped.lower, rows.lower, atol=1e-5)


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


def test_a_net_benefit_that_is_an_average_over_classes_says_so():
    y = np.arange(30) % 3
    models = {"a": 0.2 + 0.4 * np.eye(3)[y], "b": 0.3 + 0.1 * np.eye(3)[y]}
    display = plot_net_benefit(None, y_true=y, y_score=models)
    assert display.line_.get_label() == "a (macro average)"


def test_the_foot_shows_each_outcome_on_its_own_side():
    risks = np.where(Y, 0.81, 0.11)
    risks[np.flatnonzero(Y)[:5]] = 0.11
    up, down = plot_calibration(None, y_true=Y, y_score=risks).distributions_
    for bars, sign, peak in (up, 1, 0.81), (down, -1, 0.11):
        x, y = bars.get_paths()[0].vertices.T
        assert abs(x[np.argmax(sign * y)] - peak) < 0.03


def test_the_window_suits_a_rare_outcome_and_tells_what_it_leaves_out():
    y, risks = patients(20_000, -6)
    ax = plot_calibration(None, y_true=y, y_score=risks).ax_
    right = ax.get_xlim()[1]
    assert np.quantile(risks, 0.99) < right < 0.1
    assert ax.get_ylim()[1] == pytest.approx(right, rel=0.01)
    assert any("of risks are above" in text.get_text() for text in ax.texts)
    assert not any(ax.get_ylim()[0] <= tick < 0 for tick in ax.get_yticks())


# ---- Net benefit


@given(tied_rows, st.booleans())
def test_net_benefit_equals_its_definition(rows, is_weighted):
    y, risks, weights = rows[0], rows[1] / 10, rows[2] if is_weighted else None
    curve = compute_net_benefit(y, risks.astype(np.float32), sample_weight=weights)
    at = curve.thresholds[:, None]
    gains = np.where(y, 1, -at / (1 - at))
    for ours, is_treated in (curve.net_benefit, risks >= at), (curve.treat_all, True):
        assert_allclose(ours, np.average(gains * is_treated, 1, weights), atol=1e-12)


def test_the_net_benefit_band_tends_to_that_of_a_mean():
    y, risks = patients(20_000)
    gains = (risks >= 0.2) * np.where(y, 1, -0.25)
    margin = ndtri(0.95) * gains.std() / 20_000**0.5
    for groups in None, np.arange(20_000):
        curve = compute_net_benefit(y, risks, thresholds=0.2, groups=groups, level=0.9)
        edges = curve.lower[0], curve.upper[0]
        assert_allclose(edges - gains.mean(), [-margin, margin], rtol=0.01)
    assert compute_net_benefit(y, risks, ci=None).lower is None


@pytest.mark.parametrize("centre", [1, -2, -7])
def test_the_window_shows_where_the_decision_lies(centre):
    y, risks = patients(40_000, centre)
    display = plot_net_benefit(None, y_true=y, y_score=risks)
    ax, curve, prevalence = display.ax_, display.curve, y.mean()
    (bottom, top), right = ax.get_ylim(), ax.get_xlim()[1]
    assert -prevalence / 2 < bottom < 0 < prevalence < top < 1.3 * prevalence
    assert prevalence < right < 20 * prevalence
    assert np.sum(curve.thresholds < right) > 50
    assert np.all(curve.net_benefit[curve.thresholds > right] < prevalence / 10)
    assert_allclose(display.chance_.get_ydata(), curve.treat_all)
    labels = [text.get_text() for text in display.legend_.get_texts()]
    assert labels == ["Model", "Treat all", "Treat none"]


def test_given_thresholds_are_the_window_and_the_table():
    at = [0.15, 0.25, 0.35]
    display = plot_net_benefit(None, y_true=Y, y_score=RISKS, thresholds=at[::-1])
    assert_allclose(display.ax_.get_xlim(), [0.15, 0.35], atol=0.01)
    assert [
        r["threshold"] for r in display.table() if r["statistic"] == "treat_all"
    ] == at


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


# ---- Baselines


def picture(plot, **options):
    """Two models, on rows that depend on no random generator's stream."""
    chance, x, noise = (np.arange(1, 301) ** 2 * np.sqrt([[2], [3], [5]])) % 1
    x = 1.5 * ndtri(x) - 1
    risks = {"a": expit(x), "b": expit(x + 2 * ndtri(noise)).round(1)}
    ax = plt.figure(figsize=(3.5, 3.5)).add_subplot()
    plot(ax, y_true=chance < expit(x), y_score=risks, legend=False, **options)
    return without_text(ax.figure)


@image_test
def test_precision_recall_with_marks():
    return picture(plot_precision_recall, mark=0.5)


@image_test
def test_calibration_with_bins():
    return picture(plot_calibration, bins=5)


@image_test
def test_net_benefit_with_bands():
    return picture(plot_net_benefit, band=True)


def test_a_slope_of_almost_one_gets_no_more_digits():
    risks = np.repeat([0.2 - 1e-6, 0.8 + 1e-6], 50)
    outcomes = np.repeat([1, 0, 1, 0], [10, 40, 40, 10])
    display = plot_calibration(None, y_true=outcomes, y_score=risks)
    assert display.curve.slope < 1
    assert display.ax_.get_legend().get_texts()[0].get_text().startswith("Slope 1.00 ")
