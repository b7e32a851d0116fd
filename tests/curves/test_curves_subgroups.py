"""Parts of the rows: subgroups, and the folds of one model or of several."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import t as student
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import (
    LeaveOneGroupOut,
    LeaveOneOut,
    RepeatedStratifiedKFold,
    cross_validate,
)
from sklearn.naive_bayes import GaussianNB

from fitplot import RocDisplay, compare_roc, compute_roc, plot_roc

from cohorts import undrawn

RNG = np.random.default_rng(1)
Y = np.arange(120) % 2
SMOKER = (RNG.random(120) < 0.5).astype(int)
X = np.column_stack([RNG.normal(size=120) + Y * (1 + SMOKER), SMOKER])
SITE = np.where(SMOKER, "North", "South")


def validate(model, rows=X, y=Y, **options):
    options |= {"return_estimator": True, "return_indices": True}
    return cross_validate(model, rows, y, scoring=lambda *_: 0, **options)


def entries(display):
    return [text.get_text() for text in display.legend_.get_texts()]


@pytest.mark.parametrize(
    ("rows", "by", "heading"),
    [
        (X, 1, "x1"),
        (pd.DataFrame(X, np.arange(120)[::-1], ["crp", "smoker"]), "smoker", "smoker"),
        (pl.DataFrame({"crp": X[:, 0], "smoker": SMOKER}), "smoker", "smoker"),
        (X, pd.Series(SMOKER, np.arange(120)[::-1], name="smoker"), "smoker"),
    ],
)
@undrawn
def test_each_subgroup_has_the_curve_of_its_rows(rows, by, heading):
    model = GaussianNB().fit(rows, Y)
    display = plot_roc(None, model, rows, Y, by=by)
    risk = model.predict_proba(rows)
    assert [c.name for c in display.curves] == [f"{heading} = 0", f"{heading} = 1"]
    for level, curve in enumerate(display.curves):
        own = level == SMOKER
        assert curve.auc == pytest.approx(roc_auc_score(Y[own], risk[own, 1]))


@undrawn
def test_a_subgroup_of_several_classes_has_their_average_or_is_left_out():
    y = np.arange(120) % 3
    scores = np.eye(3)[y] + X[:, :1] * np.arange(3)
    by = np.where((np.arange(120) < 9) & (y == 0), "East", SITE)
    with pytest.warns(UserWarning, match=r"leaves out East \(3 rows\)"):
        north, _ = plot_roc(None, y_true=y, y_score=scores, by=by).curves
    own = by == "North"
    assert north.auc == pytest.approx(roc_auc_score(np.eye(3)[y[own]], scores[own]))


@undrawn
def test_subgroups_keep_their_order_and_their_weights():
    by = pd.Series(pd.Categorical(SITE, ["South", "West", "North"]))
    weights = np.arange(120) % 5
    display = plot_roc(None, y_true=Y, y_score=X[:, 0], by=by, sample_weight=weights)
    assert [curve.name for curve in display.curves] == ["South", "North"]
    for curve in display.curves:
        own = curve.name == SITE
        area = roc_auc_score(Y[own], X[own, 0], sample_weight=weights[own])
        assert curve.auc == pytest.approx(area)


@undrawn
def test_subgroups_are_compared_as_independent_samples_within_each_model():
    scores = {"A": X[:, 0], "B": X[:, 0].round()}
    display = plot_roc(None, y_true=Y, y_score=scores, by=SITE, compare=True)
    assert list(display.comparisons) == ["A, South", "B, South"]
    for own, test in zip(scores.values(), display.comparisons.values(), strict=True):
        south, north = (compute_roc(Y[k == SMOKER], own[k == SMOKER]) for k in (0, 1))
        assert test == compare_roc(south, north, paired=False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "site"}, "no X: pass the values"),
        ({"by": X}, "one value for each row"),
        ({"by": SITE[:9]}, "Got 9 and 120 rows"),
        ({"by": [None, *SITE[1:]]}, "1 missing of 120"),
        ({"by": X[:, 0]}, "at most 30 values. Got 120"),
        ({"by": Y}, "a subgroup with both positive and negative rows"),
    ],
)
def test_bad_subgroups_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        plot_roc(None, y_true=Y, y_score=X[:, 0], **options)


@pytest.mark.parametrize("lone_row", [0, 1])
@undrawn
def test_a_subgroup_of_one_class_is_left_out_and_said_to_be(lone_row):
    by = np.where(np.arange(120) == lone_row, "East", SITE)
    scores = {"A": X[:, 0], "B": X[:, 0].round()}
    with pytest.warns(UserWarning, match=r"leaves out East \(1 row\)") as caught:
        display = plot_roc(None, y_true=Y, y_score=scores, by=by, compare=True)
    assert len(caught) == 1
    assert list(display.comparisons) == ["A, South", "B, South"]
    assert "leaves out East (1 row)" in display.caption()
    own = by == "North"
    assert display.curve.auc == pytest.approx(roc_auc_score(Y[own], X[own, 0]))


@undrawn
def test_subgroups_that_share_sites_are_compared_as_the_jackknife_does():
    rng = np.random.default_rng(0)
    sites = rng.integers(15, size=1500)
    y, is_male = rng.random((2, 1500)) < 0.4
    # Sites differ much in their AUC, but alike for both sexes.
    scores = rng.normal(size=1500) + y * sites / 5

    def difference(rows):
        men, women = (
            roc_auc_score(y[rows & s], scores[rows & s]) for s in (is_male, ~is_male)
        )
        return men - women

    error = np.std([difference(sites != site) for site in range(15)]) * 14**0.5
    display = plot_roc(
        None, y_true=y, y_score=scores, by=is_male, groups=sites, compare=True
    )
    (test,) = display.comparisons.values()
    assert test.difference == pytest.approx(difference(sites >= 0))
    assert np.ptp(test.ci) == pytest.approx(
        2 * student.ppf(0.975, 14) * error, rel=0.05
    )
    assert "paired within groups" in display.caption()


@undrawn
def test_subgroups_of_separate_sites_are_independent_samples():
    sites = 10 * SMOKER + np.arange(120) // 15
    display = plot_roc(
        None, y_true=Y, y_score=X[:, 0], by=SITE, groups=sites, compare=True
    )
    south, north = (
        compute_roc(Y[own], X[own, 0], groups=sites[own])
        for own in (SMOKER == 0, SMOKER == 1)
    )
    expected = compare_roc(south, north, paired=False)
    assert display.comparisons["South"].ci == pytest.approx(expected.ci)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@undrawn
def test_by_and_groups_take_a_columns_name_or_its_values(frame):
    rows = frame({"crp": X[:, 0], "smoker": SMOKER, "ward": np.arange(120) // 10})
    model = GaussianNB().fit(rows, Y)
    named = plot_roc(None, model, rows, Y, by="smoker", groups="ward")
    given = plot_roc(None, model, rows, Y, by=rows["smoker"], groups=rows["ward"])
    assert named.table() == given.table()
    assert "in 12 groups" in named.caption()


@undrawn
def test_dates_with_a_zone_are_named_in_local_time():
    days = pd.Series(pd.date_range("2024-03-01", periods=2, tz="Asia/Tokyo")[SMOKER])
    display = plot_roc(None, y_true=Y, y_score=X[:, 0], by=days)
    assert [curve.name for curve in display.curves] == ["2024-03-01", "2024-03-02"]


def test_folds_of_several_models_each_get_a_mean():
    results = {"Bayes": validate(GaussianNB()), "Logit": validate(LogisticRegression())}
    display = pickle.loads(pickle.dumps(RocDisplay.from_cv_results(results, X, Y)))
    table = {
        (row["curve"], row["statistic"]): row["estimate"] for row in display.table()
    }
    for name, own in results.items():
        folds = zip(own["estimator"], own["indices"]["test"], strict=True)
        areas = [roc_auc_score(Y[t], m.predict_proba(X[t])[:, 1]) for m, t in folds]
        assert table[name, "auc"] == pytest.approx(np.mean(areas))
        assert table[name, "auc_sd"] == pytest.approx(np.std(areas, ddof=1))
        assert table[f"{name}, Fold 5", "auc"] == pytest.approx(areas[4])
    assert display.curve.name == "Bayes"
    assert len({line.get_color() for line in display.lines_}) == 4
    assert entries(display)[2:] == ["Single folds", "Spread (± 1 SD)"]


def test_single_folds_are_listed_once_for_all_calls():
    results = validate(GaussianNB())
    ax = RocDisplay.from_cv_results(results, X, Y, name="A").ax_
    display = RocDisplay.from_cv_results(results, X, Y, name="B", ax=ax)
    assert entries(display).count("Single folds") == 1


def test_many_folds_lie_under_their_band():
    cv = RepeatedStratifiedKFold(n_repeats=4, random_state=0)
    display = RocDisplay.from_cv_results(validate(GaussianNB(), cv=cv), X, Y)
    *folds, mean = (line.get_zorder() for line in display.lines_)
    assert max(folds) < display.bands_[0].get_zorder() < mean


@pytest.mark.parametrize(
    ("y", "options", "n_folds"),
    [
        (np.array(["no", "yes"])[Y[:30]], {"cv": LeaveOneOut()}, 30),
        (Y[:30], {"cv": LeaveOneGroupOut(), "groups": np.arange(30) % 10}, 10),
        (np.arange(30) % 3, {"cv": 10}, 10),
    ],
)
def test_tiny_folds_are_pooled(y, options, n_folds):
    rows = X[:30, :1]
    results = validate(GaussianNB(), rows, y, **options)
    display = RocDisplay.from_cv_results(results, rows, y)
    risk = np.empty((len(y), len(set(y))))
    for model, test in zip(
        results["estimator"], results["indices"]["test"], strict=True
    ):
        risk[test] = model.predict_proba(rows[test])
    area = roc_auc_score(
        y, risk[:, 1:].squeeze() if risk.shape[1] == 2 else risk, multi_class="ovr"
    )
    assert [(c.auc, c.auc_ci) for c in display.curves] == [(pytest.approx(area), None)]
    assert f"{n_folds} folds pooled" in entries(display)[0]


def test_folds_by_subgroup():
    results = validate(GaussianNB(), cv=3)
    display = RocDisplay.from_cv_results(results, X, Y, by=SITE)
    areas = []
    for model, test in zip(
        results["estimator"], results["indices"]["test"], strict=True
    ):
        own = test[SITE[test] == "North"]
        areas.append(roc_auc_score(Y[own], model.predict_proba(X[own])[:, 1]))
    assert display.curve.name == "North"
    assert display.curve.auc == pytest.approx(np.mean(areas))
