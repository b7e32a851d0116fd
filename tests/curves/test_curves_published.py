"""Agreement with outside values: R's pROC, and published tables."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fitplot import (
    compare_roc,
    compute_calibration,
    compute_net_benefit,
    compute_roc,
    plot_precision_recall,
    plot_roc,
)

from cohorts import undrawn
from helpers import reference_file

markers = pytest.mark.parametrize("marker", ["s100b", "ndka", "wfns"])


@pytest.fixture(scope="module")
def haemorrhages():
    return pd.read_csv(reference_file("aSAH.csv"))


@pytest.fixture(scope="module")
def proc():
    return json.loads(reference_file("aSAH_pROC.json").read_text())


def curve(haemorrhages, marker):
    return compute_roc(
        haemorrhages.outcome, haemorrhages[marker], pos_label="Poor", ci="delong"
    )


def assert_agrees(ours, theirs):
    assert_allclose(ours, theirs, rtol=0, atol=1e-9)


@markers
def test_areas_and_interval_match_proc(haemorrhages, proc, marker):
    roc = curve(haemorrhages, marker)
    theirs = proc["markers"][marker]
    assert_agrees([roc.auc, *roc.auc_ci], [theirs["auc"], *theirs["delong_ci95"]])
    for max_fpr, key in (0.1, "spec_0.9_1"), (0.2, "spec_0.8_1"):
        partial = theirs["partial_auc"][key]
        assert_agrees(roc.partial_auc(max_fpr), partial["mcclish"])
        assert_agrees(roc.partial_auc(max_fpr, corrected=False), partial["raw"])


@markers
def test_best_thresholds_match_proc(haemorrhages, proc, marker):
    for rule, key in ("youden", "youden"), ("closest", "closest_topleft"):
        (best,) = proc["markers"][marker]["best"][key]
        threshold = best["smallest_score_called_positive"]
        assert_agrees(
            curve(haemorrhages, marker).operating_point(rule),
            [threshold, 1 - best["specificity"], best["sensitivity"]],
        )


@markers
def test_pointwise_band_is_near_procs_bootstrap(haemorrhages, proc, marker):
    theirs = pd.DataFrame(proc["markers"][marker]["ci_se"])
    _, lower, upper = curve(haemorrhages, marker).band(fpr=1 - theirs.specificity)
    assert_allclose([lower, upper], [theirs.lower, theirs.upper], rtol=0, atol=0.05)


@pytest.mark.parametrize("pair", range(3))
def test_paired_test_matches_proc(haemorrhages, proc, pair):
    theirs = proc["paired_delong"][pair]
    ours = compare_roc(
        curve(haemorrhages, theirs["a"]), curve(haemorrhages, theirs["b"])
    )
    assert_agrees(
        [ours.difference, ours.statistic, ours.pvalue, *ours.ci],
        [theirs["diff"], theirs["Z"], theirs["p"], *theirs["diff_ci95"]],
    )


def test_unpaired_test_matches_proc(haemorrhages, proc):
    sexes = [curve(rows, "s100b") for _, rows in haemorrhages.groupby("gender")]
    forced = curve(haemorrhages, "wfns"), curve(haemorrhages, "s100b")
    for curves, theirs in zip((sexes, forced), proc["unpaired_delong"], strict=True):
        ours = compare_roc(*curves, paired=False)
        assert_agrees([ours.statistic, ours.pvalue], [theirs["D"], theirs["p"]])


def test_who_buys_matches_the_published_table():
    ads = pd.read_csv(reference_file("Social_Network_Ads.csv"))
    table = pd.read_csv(reference_file("ads_roc_table.csv"))
    X_train, X, y_train, y = train_test_split(
        ads[["Age", "EstimatedSalary"]], ads.Purchased, test_size=0.25, random_state=0
    )
    model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
    thresholds = np.arange(11) / 10
    display = plot_roc(None, model.fit(X_train, y_train), X, y, mark=thresholds)

    roc = display.curve
    assert_allclose([roc.fpr, roc.tpr], [table.fpr, table.tpr], atol=1e-6)
    assert_allclose(roc.thresholds, [np.inf, *table.threshold[1:]], atol=1e-3)
    assert roc.auc == pytest.approx(0.954504, abs=1e-6)
    called = model.predict_proba(X)[:, 1:] >= thresholds
    by_hand = zip(called[y == 0].mean(axis=0), called[y == 1].mean(axis=0), strict=True)
    assert set(map(tuple, display.marks_[0].get_xydata())) == set(by_hand)
    labels = ", ".join(label.get_text() for label in display.mark_labels_)
    assert labels == "0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1"


@undrawn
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
