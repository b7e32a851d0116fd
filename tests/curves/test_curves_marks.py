"""Operating points: which threshold a rule picks, how it prints, and its table rows."""

import csv
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.colors import to_rgb
from numpy.testing import assert_array_equal
from scipy.stats import binomtest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from fitplot import compare_roc, compute_roc, plot_roc

from cohorts import undrawn
from helpers import reference_file

RNG = np.random.default_rng(3)
Y = np.arange(150) % 3 == 0
SCORES = RNG.normal(size=150) + 1.4 * Y
OTHER = SCORES + RNG.normal(size=150)


def draw(scores=SCORES, y=Y, **options):
    return plot_roc(None, y_true=y, y_score=scores, legend=False, **options)


def by_statistic(display, curve=None):
    return {row["statistic"]: row for row in display.table() if row["curve"] == curve}


@settings(max_examples=60)
@given(
    seed=st.integers(0, 1000),
    name=st.sampled_from(["sensitivity", "specificity", "precision"]),
    target=st.sampled_from([0.3, 0.5, 0.8, 0.9, 1]),
    decimals=st.sampled_from([0, 1, 9]),
    is_weighted=st.booleans(),
)
def test_a_target_takes_the_best_threshold_that_reaches_it(
    seed, name, target, decimals, is_weighted
):
    rng = np.random.default_rng(seed)
    y = np.arange(30) % 3 == 0
    scores = np.append(9, (rng.normal(size=30) + y)[1:].round(decimals))
    weights = rng.integers(1, 4, 30) if is_weighted else np.ones(30)
    options = []
    for threshold in np.unique(scores):
        true, false = (weights[(scores >= threshold) & rows].sum() for rows in (y, ~y))
        tpr = true / weights[y].sum()
        fpr = false / weights[~y].sum()
        rates = {"sensitivity": tpr, "specificity": 1 - fpr}
        if rates.get(name, true / (true + false)) >= target - 1e-12:
            merit = (-fpr, tpr) if name == "sensitivity" else (tpr, -fpr)
            options.append((merit, (threshold, fpr, tpr)))
    roc = compute_roc(
        y, scores, sample_weight=weights if is_weighted else None, ci=None
    )
    assert roc.operating_point({name: target}) == pytest.approx(max(options)[1])


@pytest.mark.parametrize(
    ("mark", "message"),
    [
        ({"recall": 0.9}, "'sensitivity', 'specificity' or 'precision'"),
        ({"sensitivity": 90}, "at most 1. Got {'sensitivity': 90}"),
        ({"sensitivity": 0.9, "specificity": 0.9}, "one target"),
        ({"precision": 0.9}, "The highest is 0.6667"),
    ],
)
def test_a_target_that_cannot_be_met_is_refused(mark, message):
    with pytest.raises(ValueError, match=message):
        draw([1, 2, 3, 4], [0, 1, 1, 0], mark=mark)


@pytest.mark.parametrize("dtype", [float, np.float32, np.uint8])
def test_low_scores_keep_their_units(dtype):
    level = (100 - 10 * SCORES).astype(dtype)
    low = compute_roc(Y, level, direction="low")
    turned = compute_roc(Y, level * -1.0)
    assert (low.auc, low.auc_ci) == (turned.auc, turned.auc_ci)
    assert_array_equal(low.thresholds, -turned.thresholds)
    for rule in 93, "youden", {"sensitivity": 0.9}:
        point = low.operating_point(rule)
        called = level <= point.threshold
        assert 70 < point.threshold < 120
        assert point[1:] == (called[~Y].mean(), called[Y].mean())


@pytest.mark.parametrize(
    ("direction", "dtype", "offset", "scale"),
    [
        ("high", float, 0, 1),
        ("low", np.float32, 0, 1),
        ("high", np.float32, 2024, 0.01),
        ("low", float, 2024, 0.01),
        ("high", float, 0, 1e-9),
        ("low", np.float32, 0, 1e-9),
        ("high", np.float32, -5, 3),
        ("low", float, -5, 3),
    ],
)
def test_a_printed_threshold_calls_the_same_rows(direction, dtype, offset, scale):
    sign = 1 if direction == "high" else -1
    scores = (offset + sign * scale * SCORES).astype(dtype)
    rules = ["youden", {"specificity": 0.95}, {"sensitivity": 0.98}]
    rules.append(float(np.sort(scores)[20]))
    display = draw(scores, direction=direction, mark=rules)
    assert len(display.mark_labels_) == 4
    for label in display.mark_labels_:
        text = label.get_text().replace("−", "-")
        assert text.startswith("≤ ") == (direction == "low")
        printed = float(text.removeprefix("≤ ").split()[0])
        for held in scores, scores.astype(float):
            called = sign * held >= sign * printed
            assert (called[~Y].mean(), called[Y].mean()) == label.xy


def test_a_threshold_is_no_longer_than_it_must_be():
    display = draw([0.1, 0.2, 0.56789, 0.9], [0, 0, 1, 1], mark={"sensitivity": 0.9})
    assert display.mark_labels_[0].get_text() == "0.567 (sens. ≥ 90%)"


def test_labels_take_the_colour_of_their_curve():
    display = draw({"a": SCORES, "b": OTHER}, mark=[0, 1], color=["red", "navy"])
    colors = [to_rgb(label.get_color()) for label in display.mark_labels_]
    assert colors == [to_rgb(name) for name in ("red", "red", "navy", "navy")]


@undrawn
def test_each_mark_has_four_accuracies_with_wilsons_intervals():
    rows = by_statistic(draw(mark=0.5, level=0.9))
    called = SCORES >= 0.5
    sets = {"sensitivity": Y, "specificity": ~Y, "ppv": called, "npv": ~called}
    for name, among in sets.items():
        test = binomtest(int((called == Y)[among].sum()), int(among.sum()))
        expected = 0.5, test.statistic, *test.proportion_ci(0.9, "wilson")
        got = [rows[name][key] for key in ("threshold", "estimate", "low", "high")]
        assert got == pytest.approx(expected, abs=1e-12)


@undrawn
def test_accuracies_match_the_reference():
    with reference_file("birthwt_risk.csv").open() as file:
        y, risk = np.array(list(csv.reader(file))[1:], dtype=float).T
    known = json.loads(reference_file("birthwt_reference.json").read_text())
    at = known["at_threshold"]
    rows = by_statistic(draw(risk, y, mark=at["threshold"]))
    assert (rows["rows"]["estimate"], rows["positives"]["estimate"]) == (94, 29)
    for name in "sensitivity", "specificity", "ppv", "npv":
        got = [rows[name][key] for key in ("estimate", "low", "high")]
        assert got == pytest.approx(
            [at[name]["estimate"], *at[name]["wilson"]], abs=1e-9
        )


@undrawn
def test_copies_within_a_group_add_no_certainty_to_a_mark():
    once = by_statistic(draw(mark=0.5))
    rows = np.repeat(np.arange(150), 8)
    copied = by_statistic(draw(SCORES[rows], Y[rows], groups=rows, mark=0.5))
    for name in "auc", "sensitivity", "npv":
        assert copied[name]["low"] == pytest.approx(once[name]["low"], abs=0.01)


def test_a_share_of_no_rows_is_none():
    ppv = by_statistic(draw(mark=100))["ppv"]
    assert (ppv["estimate"], ppv["low"], ppv["high"]) == (None, None, None)


@undrawn
def test_the_table_has_every_number_of_the_legend():
    display = draw({"a": SCORES, "b": OTHER}, compare=True, max_fpr=0.3)
    a, b = display.curves
    test = compare_roc(b, a)
    keys = ["curve", "statistic", "threshold", "estimate"]
    assert all(
        [*row] == [*keys, "low", "high", "pvalue", "method"] for row in display.table()
    )
    assert [
        tuple(row.values())[1:-1] for row in by_statistic(display, "b").values()
    ] == [
        ("rows", None, 150, None, None, None),
        ("positives", None, 50, None, None, None),
        ("auc", None, b.auc, *b.auc_ci, None),
        ("difference", None, test.difference, *test.ci, test.pvalue),
        ("partial_auc", None, b.partial_auc(0.3), None, None, None),
    ]
    assert json.loads(json.dumps(display.table())) == display.table()


@pytest.mark.parametrize("average", ["macro", "micro"])
@undrawn
def test_an_average_counts_each_row_once(average):
    y = np.arange(150) % 3
    noise = np.random.default_rng(0).normal(size=(150, 3))
    display = draw(noise + np.eye(3)[y], y, average=average)
    rows = by_statistic(display, display.curve.name)
    assert (list(rows), rows["rows"]["estimate"]) == (["rows", "auc"], 150)


def test_a_result_prints_in_one_short_line():
    roc = compute_roc(Y, SCORES, name="CRP")
    low, high = roc.auc_ci
    assert (
        repr(roc)
        == f"Roc(name='CRP', auc={roc.auc:.4g}, auc_ci=({low:.4g}, {high:.4g}))"
    )


def test_a_threshold_is_a_probability_and_leaves_a_saturated_curve_as_it_is():
    X, y = make_classification(300, flip_y=0.2, random_state=0)
    model = LogisticRegression().fit(X, y)
    model.coef_ *= 100
    display = plot_roc(None, model, X, y, mark=0.9)
    risks = model.predict_proba(X)[:, 1]
    scores = model.decision_function(X)
    assert display.curve.auc == pytest.approx(roc_auc_score(y, scores))
    assert roc_auc_score(y, risks) != pytest.approx(display.curve.auc)
    assert display.operating_points[0][0].tpr == np.mean(risks[y == 1] >= 0.9)
    assert display.mark_labels_[0].get_text() == "0.9 (probability)"
