"""Intervals and tests under groups, weights and averages, and with few rows."""

import json
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from scipy.stats import norm, t
from sklearn.metrics import average_precision_score, roc_auc_score

from fitplot import (
    compare_roc,
    compute_calibration,
    compute_roc,
    plot_calibration,
    plot_net_benefit,
    plot_precision_recall,
    plot_roc,
)

from cohorts import COHORT_RISKS, COHORT_Y, SITES, N, gain, rows_of, simulation, undrawn
from helpers import reference_file

AUC = 0.8
SHIFT = np.sqrt(2) * norm.ppf(AUC)
kinds = pytest.mark.parametrize("kind", ["pointwise", "simultaneous"])
averages = pytest.mark.parametrize("average", ["macro", "weighted", "micro"])


def patients(rng, n_models=2, mixed=True):
    """Equally good scores of 36 patients, who have 1 to 15 rows each."""
    groups = np.repeat(np.arange(36), rng.integers(1, 16, 36))
    y = rng.integers(2, size=len(groups)) if mixed else groups % 2
    own = rng.normal(size=(n_models, 36, 2))[:, groups, y]
    scores = SHIFT * y + 0.8 * own + 0.6 * rng.normal(size=own.shape)
    return y, scores, {"groups": groups}


def cases_and_controls(rng, n_models):
    return patients(rng, n_models, mixed=False)


def survey(rng, n_models):
    """Rows that look healthy are followed up one time in four."""
    y = rng.integers(2, size=500)
    scores = SHIFT * y + rng.normal(size=(n_models, 500))
    weights = np.where(scores.mean(axis=0) < 0.5, 4, 1)
    kept = rng.random(500) * weights < 1
    return y[kept], scores[:, kept], {"sample_weight": weights[kept]}


def three_classes(rng, n, n_models=1):
    y = rng.choice(3, n, p=[0.2, 0.45, 0.35])
    signal = np.eye(3)[y] * [0.3, 2.5, 1]
    return y, softmax(signal + rng.normal(size=(n_models, n, 3)), axis=2)


@cache
def studies(draw):
    """The curves of five equally good models, which make ten pairs, in each study."""
    rng = np.random.default_rng(0)
    draws = (draw(rng, 5) for _ in range(140))
    return [[compute_roc(y, own, **how) for own in scores] for y, scores, how in draws]


def check_rates(studies, truth):
    low, high = np.transpose([roc.auc_ci for study in studies for roc in study])
    assert 0.92 <= np.mean((low <= truth) & (truth <= high)) < 0.99
    tests = [compare_roc(a, b) for study in studies for a, b in combinations(study, 2)]
    assert 0.03 <= np.mean([test.pvalue < 0.05 for test in tests]) <= 0.07


@pytest.mark.parametrize("draw", [patients, cases_and_controls, survey])
@simulation
def test_coverage_and_false_alarms_with_groups_and_weights(draw):
    check_rates(studies(draw), AUC)


@averages
@simulation
def test_coverage_and_false_alarms_of_averages(average):
    rng = np.random.default_rng(0)
    y, (scores,) = three_classes(rng, 50_000)
    truth = compute_roc(y, scores, average=average, ci=None).auc
    draws = (three_classes(rng, 120, n_models=5) for _ in range(80))
    curves = [[compute_roc(y, s, average=average) for s in five] for y, five in draws]
    check_rates(curves, truth)


@pytest.mark.parametrize(("auc", "m", "n"), [(0.99, 30, 3000), (0.95, 10, 1000)])
@simulation
def test_the_default_covers_where_the_logit_interval_does_not(auc, m, n):
    rng = np.random.default_rng(0)
    y = np.repeat([1, 0], [m, n])
    draws = rng.exponential(np.where(y, auc / (1 - auc), 1), (200, m + n))

    def coverage(ci):
        low, high = np.transpose([compute_roc(y, s, ci=ci).auc_ci for s in draws])
        return np.mean((low <= auc) & (auc <= high))

    assert coverage("auto") >= 0.93
    assert coverage("logit") < 0.85  # which shows that the design is hard


@pytest.mark.parametrize(("n", "most"), [(100, 1.1), (5000, 1.001)])
def test_the_default_holds_the_logit_interval_and_tends_to_it(n, most):
    y = np.repeat([0, 1], n)
    scores = np.random.default_rng(0).normal(size=2 * n) + 1.8 * y
    auto, logit = (compute_roc(y, scores, ci=ci).auc_ci for ci in ("auto", "logit"))
    assert compute_roc(y, scores).auc_ci == auto
    assert auto[0] < logit[0] < logit[1] < auto[1]
    assert np.ptp(auto) < most * np.ptp(logit)


def test_the_error_by_child_is_the_jackknifes():
    rows = pd.read_csv(reference_file("bacteria_risk.csv"))
    expected = json.loads(reference_file("bacteria_reference.json").read_text())
    roc = compute_roc(rows.present, rows.risk, groups=rows.child)
    chance = compute_roc(rows.present, np.full(len(rows), 0.5), groups=rows.child)
    test = compare_roc(roc, chance)  # One score for all has no variance.
    error = test.difference / test.statistic
    assert error == pytest.approx(expected["se_jackknife"], rel=0.01)


def areas(is_positive, scores, weights):
    """The AUC from all pairs of rows, for each row of `weights`."""
    pairs = np.subtract.outer(scores[is_positive], scores[~is_positive]) > 0
    shares = [weights[:, rows] for rows in (is_positive, ~is_positive)]
    positive, negative = (own / own.sum(axis=1, keepdims=True) for own in shares)
    return np.sum(positive @ pairs * negative, axis=1)


@averages
def test_the_error_of_an_average_is_near_the_jackknifes(average):
    rng = np.random.default_rng(1)
    y, (scores, _) = three_classes(rng, 240, n_models=2)
    weights = rng.uniform(1, 3, 240)
    groups = np.argsort(np.argsort(y)) // 4
    kept = weights * (groups != np.arange(60)[:, None])
    is_class = y[:, None] == np.arange(3)
    each = [areas(is_class[:, k], scores[:, k], kept) for k in range(3)]
    left_out = {
        "macro": np.mean(each, axis=0),
        "weighted": np.average(each, 0, (kept @ is_class).T),
        "micro": areas(is_class.ravel(), scores.ravel(), kept.repeat(3, axis=1)),
    }[average]
    options = {"sample_weight": weights, "groups": groups, "average": average}
    roc = compute_roc(y, scores, **options)
    test = compare_roc(roc, compute_roc(y, np.full((240, 3), 1 / 3), **options))
    jackknife = np.std(left_out) * np.sqrt(59)
    assert test.difference / test.statistic == pytest.approx(jackknife, rel=0.04)


@pytest.mark.parametrize("ci", ["auto", "logit", "delong"])
def test_groups_and_weights_that_say_nothing_change_nothing(ci):
    y, (scores, _), _ = patients(np.random.default_rng(0))
    plain = compute_roc(y, scores, ci=ci)
    for options in {"groups": -np.arange(len(y))}, {"sample_weight": 0.1 + 70 * y}:
        roc = compute_roc(y, scores, ci=ci, **options)
        assert_allclose(roc.auc_ci, plain.auc_ci)
        at = [0.001, 0.2, 0.6]
        assert_allclose(roc.band(fpr=at), plain.band(fpr=at), atol=0.01)


def test_copies_of_a_row_in_its_group_add_no_knowledge():
    y, (scores, _), _ = patients(np.random.default_rng(0))
    rows = np.tile(np.arange(len(y)), 5)
    once = compute_roc(y, scores)
    copied = compute_roc(y[rows], scores[rows], groups=rows)
    assert_allclose(copied.auc_ci, once.auc_ci, atol=0.001)
    for kind in "pointwise", "simultaneous":
        at = [0.001, 0.2, 0.6]
        assert_allclose(copied.band(kind, fpr=at), once.band(kind, fpr=at), atol=0.01)


def test_group_names_weight_units_and_rows_of_no_weight_change_nothing():
    rng = np.random.default_rng(0)
    y, (scores, _), options = patients(rng)
    groups = options["groups"]
    weights = rng.uniform(1, 2, len(y)) * (groups > 2)
    kept = weights > 0
    names = pd.Series([f"p{-group}" for group in groups], dtype="category")
    given = compute_roc(y, scores, groups=names, sample_weight=weights * 1e6)
    clean = compute_roc(
        y[kept], scores[kept], groups=groups[kept], sample_weight=weights[kept]
    )
    assert_allclose(given.auc_ci, clean.auc_ci)


@averages
def test_a_perfect_average_has_an_interval_and_a_band(average):
    y = np.arange(70) % 7
    roc = compute_roc(y, np.eye(7)[y] * 0.3 + 0.1, average=average)
    assert 0.8 < roc.auc_ci[0] < roc.auc_ci[1] == 1
    assert 0.5 < roc.band(fpr=0.5).lower < 1


@pytest.mark.parametrize("draw", [cases_and_controls, survey])
@simulation
def test_bands_cover_with_groups_and_weights(draw):
    at = np.array([0.1, 0.3, 0.6])
    truth = norm.cdf(SHIFT + norm.ppf(at))
    held = []
    for roc, *_ in studies(draw)[:100]:
        _, lower, upper = roc.band(fpr=at)
        held.append((lower <= truth) & (truth <= upper))
    assert np.mean(held, axis=0).min() >= 0.92


def test_a_band_allows_for_groups_also_where_the_area_has_no_interval():
    y, (scores, _), options = patients(np.random.default_rng(0))
    usual = compute_roc(y, scores, **options)
    without = compute_roc(y, scores, ci=None, **options)
    assert_array_equal(without.band(fpr=0.3), usual.band(fpr=0.3))


@kinds
def test_a_band_knows_nothing_beyond_the_outermost_negatives(kind):
    y = np.repeat([0, 1], [25, 400])
    scores = np.random.default_rng(0).normal(size=425) * (1 + 3 * y) + 5 * y
    _, lower, upper = compute_roc(y, scores).band(kind, fpr=[0.005, 0.03, 0.5, 0.97])
    assert (lower[0], lower[1], upper[3]) == (0, 0, 1)
    assert lower[2] > 0.75


@undrawn
def test_a_figure_tests_models_by_group():
    y, (old, new), options = patients(np.random.default_rng(2))
    scores = {"Old": old, "New": new}
    display = plot_roc(None, y_true=y, y_score=scores, compare=True, **options)
    expected = compare_roc(*(compute_roc(y, s, **options) for s in (new, old))).pvalue
    assert expected != compare_roc(compute_roc(y, new), compute_roc(y, old)).pvalue
    assert expected in [row["pvalue"] for row in display.table()]


def test_one_positive_group_has_no_interval():
    roc = compute_roc([0, 0, 1, 1], [1, 3, 2, 4], groups=[*"abcc"])
    assert roc.auc_ci is None
    with pytest.raises(ValueError, match="only one positive group"):
        roc.band()


@pytest.mark.parametrize(
    ("groups", "message"),
    [(["a", None, "b", np.nan], "2 missing of 4"), ([1, 2], "Got 2 and 4 rows")],
)
def test_bad_groups_are_refused(groups, message):
    with pytest.raises(ValueError, match=f"groups.*{message}"):
        compute_roc([0, 0, 1, 1], [1, 3, 2, 4], groups=groups)


@pytest.mark.parametrize(
    ("option", "name"), [("groups", "groups"), ("sample_weight", "weights")]
)
def test_a_paired_test_needs_the_same_groups_and_weights(option, name):
    y = [0, 0, 1, 1]
    scores = [1, 3, 2, 4]
    curves = compute_roc(y, scores), compute_roc(y, scores, **{option: [1, 2, 1, 2]})
    with pytest.raises(ValueError, match=f"the {name} of these curves differ"):
        compare_roc(*curves)


@simulation
def test_a_paired_test_of_few_groups_agrees_with_its_interval_and_is_not_rash():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(30), 5)
    y = groups < 12
    pvalues = []
    for _ in range(20):
        noise = 0.8 * rng.normal(size=(5, 30, 1)) + 0.6 * rng.normal(size=(5, 30, 5))
        scores = np.sqrt(2) * norm.ppf(0.95) * y + noise.reshape(5, -1)
        curves = [compute_roc(y, own, groups=groups, ci=None) for own in scores]
        for a, b in combinations(curves, 2):
            test = compare_roc(a, b)
            assert (test.pvalue < 0.05) == (np.prod(test.ci) > 0)
            pvalues.append(test.pvalue)
    assert 0 < np.mean(np.less(pvalues, 0.05)) <= 0.07


@undrawn
def test_a_rate_with_no_miss_counts_its_rows_by_their_weights():
    y = np.repeat([1, 0], [40, 10])
    weights = np.repeat([5.0, 1.0], [8, 42])
    scores = y + np.linspace(0, 0.1, 50)
    display = plot_roc(None, y_true=y, y_score=scores, sample_weight=weights, mark=0.5)
    (low,) = (r["low"] for r in display.table() if r["statistic"] == "sensitivity")
    size = weights[:40].sum() ** 2 / np.sum(weights[:40] ** 2)
    assert low == pytest.approx(size / (size + norm.ppf(0.975) ** 2))


@pytest.mark.parametrize(
    ("plot", "options", "name", "formula"),
    [
        (plot_roc, {}, "auc", roc_auc_score),
        (plot_roc, {"mark": 0.3}, "sensitivity", lambda y, p: np.mean(p[y] >= 0.3)),
        (plot_roc, {"mark": 0.3}, "npv", lambda y, p: np.mean(~y[p < 0.3])),
        (plot_precision_recall, {}, "average_precision", average_precision_score),
        (plot_calibration, {}, "oe_ratio", lambda y, p: y.sum() / p.sum()),
        (
            plot_net_benefit,
            {"thresholds": 0.4},
            "net_benefit",
            lambda y, p: gain(y, p, 0.4).mean(),
        ),
    ],
)
@undrawn
def test_an_interval_over_few_large_sites_is_as_wide_as_the_jackknifes(
    plot, options, name, formula
):
    left_out = [
        formula(COHORT_Y[k != SITES], COHORT_RISKS[k != SITES]) for k in range(12)
    ]
    width = 2 * t.ppf(0.975, 11) * np.std(left_out) * 11**0.5
    display = plot(None, y_true=COHORT_Y, y_score=COHORT_RISKS, groups=SITES, **options)
    (row,) = rows_of(display, name)
    assert row["estimate"] == pytest.approx(formula(COHORT_Y, COHORT_RISKS))
    assert row["high"] - row["low"] == pytest.approx(width, rel=0.1)
    assert row["method"].endswith("cluster-robust")


@undrawn
def test_a_rate_with_no_miss_is_not_blurred_by_few_sites():
    display = plot_roc(
        None, y_true=COHORT_Y, y_score=COHORT_RISKS, groups=SITES, mark=0
    )
    assert rows_of(display, "sensitivity")[0]["low"] > 0.99


@pytest.mark.parametrize(
    "risks", [COHORT_RISKS, COHORT_RISKS.round(1)], ids=["spline", "counted"]
)
@pytest.mark.parametrize(
    "weights", [None, 1 + np.arange(N) % 3], ids=["plain", "weighted"]
)
def test_groups_change_no_estimate(risks, weights):
    alone, grouped = (
        compute_calibration(COHORT_Y, risks, groups=groups, sample_weight=weights)
        for groups in (None, SITES)
    )
    for name in "predicted", "observed", "slope", "intercept", "oe_ratio", "ici":
        assert_array_equal(getattr(grouped, name), getattr(alone, name))
    assert not np.array_equal(grouped.lower, alone.lower)
