"""Agreement with R's pROC, rms, survey and lm; see make_reference.R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logit, ndtri
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler

from fitplot import (
    compare_roc,
    compute_calibration,
    compute_regression,
    compute_roc,
    plot_calibration,
    plot_net_benefit,
    plot_roc,
)

R = json.loads(Path(__file__).with_name("reference.json").read_text())
PROC = R["roc"]
LM = R["regression"]
RISKS = R["risks"]
PATIENTS = pd.DataFrame(PROC["data"])
ROWS = pd.DataFrame(LM["data"])
COHORT = pd.DataFrame(RISKS["data"])
DESIGNS = {
    "plain": {},
    "weighted": {"sample_weight": COHORT.weight},
    "sites": {"groups": COHORT.site},
    "weighted_sites": {"groups": COHORT.site, "sample_weight": COHORT.weight},
}

markers = pytest.mark.parametrize("marker", PROC["markers"])
bands = pytest.mark.parametrize("band", ["confidence", "prediction"])


def assert_agrees(ours, theirs):
    assert_allclose(ours, theirs, rtol=0, atol=1e-9)


def roc_of(marker, rows=PATIENTS, **options):
    return compute_roc(rows.ill, rows[marker], **options)


@markers
@pytest.mark.parametrize(("level", "key"), [(0.95, "ci95"), (0.8, "ci80")])
def test_the_area_and_delongs_interval_match_proc(marker, level, key):
    roc = roc_of(marker, ci="delong", level=level)
    theirs = PROC["markers"][marker]
    assert_agrees([roc.auc, *roc.auc_ci], [theirs["auc"], *theirs[key]])


@markers
def test_the_logit_interval_rests_on_procs_variance(marker):
    auc, variance = (PROC["markers"][marker][key] for key in ("auc", "variance"))
    margins = ndtri([0.025, 0.975]) * np.sqrt(variance) / (auc * (1 - auc))
    assert_agrees(roc_of(marker, ci="logit").auc_ci, expit(logit(auc) + margins))


@markers
def test_partial_areas_match_proc(marker):
    roc = roc_of(marker)
    for theirs in PROC["markers"][marker]["partial"]:
        max_fpr = theirs["max_fpr"]
        assert_agrees(roc.partial_auc(max_fpr), theirs["mcclish"])
        assert_agrees(roc.partial_auc(max_fpr, corrected=False), theirs["raw"])


@markers
@pytest.mark.parametrize("rule", ["youden", "closest"])
def test_best_thresholds_match_proc(marker, rule):
    # pROC lists all that are equally good, each halfway between two scores. Ours is
    # the highest, given as the lowest score that it calls positive.
    best = {k: np.ravel(v)[-1] for k, v in PROC["markers"][marker][rule].items()}
    scores = PATIENTS[marker]
    threshold = scores[scores > best["threshold"]].min()
    assert_agrees(
        roc_of(marker).operating_point(rule),
        [threshold, 1 - best["specificity"], best["sensitivity"]],
    )


@pytest.mark.parametrize("marker", PROC["paired_with_fine"])
def test_the_paired_test_matches_proc(marker):
    ours = compare_roc(roc_of("fine"), roc_of(marker))
    theirs = PROC["paired_with_fine"][marker]
    assert_agrees(
        [ours.statistic, ours.pvalue, *ours.ci],
        [theirs["statistic"], theirs["pvalue"], *theirs["ci"]],
    )


@markers
def test_the_unpaired_test_matches_proc(marker):
    curves = [roc_of(marker, rows) for _, rows in PATIENTS.groupby("site")]
    ours = compare_roc(*curves, paired=False)
    theirs = PROC["between_sites"][marker]
    assert_agrees(
        [ours.statistic, ours.pvalue], [theirs["statistic"], theirs["pvalue"]]
    )


def intervals(display, statistic):
    rows = [row for row in display.table() if row["statistic"] == statistic]
    return [[row["estimate"], row["low"], row["high"]] for row in rows]


def assert_near_jackknife(ours, theirs):
    """We linearise the jackknife that survey runs in full, which is exact for means."""
    assert ours[0] == pytest.approx(theirs[0], abs=1e-6)
    assert np.ptp(ours) == pytest.approx(np.ptp(theirs), rel=0.1)


@pytest.mark.parametrize("design", DESIGNS)
def test_net_benefit_and_its_difference_match_survey(design):
    display = plot_net_benefit(
        None,
        y_true=COHORT.y,
        y_score={"a": COHORT.a, "b": COHORT.b},
        thresholds=0.25,
        compare=True,
        **DESIGNS[design],
    )
    for name in "net_benefit", "difference":
        assert_agrees(intervals(display, name)[0], RISKS[design][name])


@pytest.mark.parametrize("design", DESIGNS)
def test_calibration_matches_survey(design):
    fit = compute_calibration(COHORT.y, COHORT.a, **DESIGNS[design])
    theirs = RISKS[design]
    assert_agrees([fit.brier, *fit.brier_ci], theirs["brier"])
    assert_near_jackknife([fit.oe_ratio, *fit.oe_ratio_ci], theirs["oe_ratio"])
    if design != "plain":  # which has the variance of glm, not a robust one
        assert_near_jackknife([fit.slope, *fit.slope_ci], theirs["slope"])
        assert_near_jackknife([fit.intercept, *fit.intercept_ci], theirs["intercept"])


@pytest.mark.parametrize("design", ["weighted", "sites", "weighted_sites"])
def test_the_calibration_of_subgroups_differs_as_in_survey(design):
    display = plot_calibration(
        None,
        y_true=COHORT.y,
        y_score=COHORT.a,
        by=COHORT.male,
        compare=True,
        **DESIGNS[design],
    )
    slope, intercept = intervals(display, "difference")
    assert_near_jackknife(slope, RISKS[design]["slope_by_sex"])
    assert_near_jackknife(intercept, RISKS[design]["intercept_by_sex"])


def test_calibration_and_its_spline_match_rms():
    fit = compute_calibration(COHORT.y, COHORT.a)
    assert_allclose([fit.brier, fit.slope], list(RISKS["val_prob"].values()), atol=1e-6)
    # Firth's penalty, which lrm lacks, moves the curve a little.
    heights = np.interp(COHORT.a, fit.predicted, fit.observed)
    assert np.mean(abs(heights - RISKS["smooth"])) < 0.005
    assert fit.ici == pytest.approx(RISKS["ici"], abs=0.003)


@pytest.mark.parametrize(
    ("target", "name"),
    [
        ("sensitivity", "specificity_at_target"),
        ("specificity", "sensitivity_at_target"),
    ],
)
def test_a_rate_at_a_target_is_near_procs_bootstrap(target, name):
    display = plot_roc(None, y_true=COHORT.y, y_score=COHORT.a, mark={target: 0.8})
    (ours,) = intervals(display, name)
    assert_agrees(ours[0], RISKS[name][0])
    assert_allclose(ours, RISKS[name], atol=0.025)


def assert_matches_lm(target, first_step, columns, band, **options):
    """Compare the fit and its band at R's places, which are all nodes of our grid."""
    X = ROWS[columns]
    y = ROWS[target]
    theirs = LM[target]
    model = make_pipeline(first_step, LinearRegression()).fit(X, y)
    fit = compute_regression(
        model, X, y, xlim=(0, 8), band=band, level=theirs["level"], **options
    )
    places = np.column_stack([theirs["at"][name] for name in fit.names])
    nodes = [np.abs(fit.grid - place).sum(axis=1).argmin() for place in places]
    assert_agrees(fit.grid[nodes], places)
    assert_agrees(
        [fit.prediction[nodes], fit.lower[nodes], fit.upper[nodes]],
        [theirs[band][key] for key in ("fit", "lwr", "upr")],
    )


@bands
def test_the_band_of_a_curve_matches_lm(band):
    assert_matches_lm("curve", PolynomialFeatures(2), ["a"], band)


@bands
def test_the_band_of_a_slice_matches_lm(band):
    encoder = make_column_transformer(
        (OneHotEncoder(), ["kind"]), (StandardScaler(), ["a", "b"])
    )
    at = {"b": 0.5, "kind": "q"}
    assert_matches_lm("slice", encoder, ["a", "b", "kind"], band, features="a", at=at)


@bands
def test_the_band_of_a_surface_matches_lm(band):
    assert_matches_lm("surface", PolynomialFeatures(2), ["a", "b"], band, ylim=(-2, 2))
