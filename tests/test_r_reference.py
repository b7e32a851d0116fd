"""Agreement with R's pROC and lm, on the data of reference/make_reference.R."""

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

from fitplot import compare_roc, compute_regression, compute_roc

R = json.loads((Path(__file__).parent / "reference" / "reference.json").read_text())
PROC, LM = R["roc"], R["regression"]
PATIENTS, ROWS = pd.DataFrame(PROC["data"]), pd.DataFrame(LM["data"])

markers = pytest.mark.parametrize("marker", PROC["markers"])
bands = pytest.mark.parametrize("band", ["confidence", "prediction"])


def assert_agrees(ours, theirs):
    assert_allclose(ours, theirs, rtol=0, atol=1e-9)


def roc_of(marker, rows=PATIENTS, **options):
    return compute_roc(rows.ill, rows[marker], **options)


@markers
@pytest.mark.parametrize(("level", "key"), [(0.95, "ci95"), (0.8, "ci80")])
def test_the_area_and_delongs_interval_match_proc(marker, level, key):
    roc, theirs = roc_of(marker, ci="delong", level=level), PROC["markers"][marker]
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
    ours, theirs = compare_roc(*curves, paired=False), PROC["between_sites"][marker]
    assert_agrees(
        [ours.statistic, ours.pvalue], [theirs["statistic"], theirs["pvalue"]]
    )


def assert_matches_lm(target, first_step, columns, band, **options):
    """Compare the fit and its band at R's places, which are all nodes of our grid."""
    X, y, theirs = ROWS[columns], ROWS[target], LM[target]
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
