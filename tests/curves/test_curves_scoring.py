"""Scores from estimators: two classes, several classes, and folds."""

import gc
import pickle
import weakref

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import make_classification
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import RFE
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import (
    confusion_matrix,
    pairwise_distances,
    roc_auc_score,
    roc_curve,
)
from sklearn.model_selection import FixedThresholdClassifier, KFold, cross_validate
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from fitplot import RocDisplay, compare_roc, compute_roc, plot_roc

from cohorts import undrawn

X, y = make_classification(200, 5, flip_y=0.2, random_state=0)
WORDS = np.where(y, "yes", "no")
X3, y3 = make_classification(
    200, 5, n_informative=3, n_classes=3, weights=[0.5, 0.3], random_state=0
)
WEIGHTS = np.random.default_rng(0).random(200)
MODEL = LogisticRegression().fit(X, WORDS)
MODEL3 = LogisticRegression().fit(X3, y3)


def legend_text(display):
    return " | ".join(t.get_text() for t in display.legend_.get_texts())


def validate(model, X, y, **options):
    return cross_validate(
        model, X, y, return_estimator=True, return_indices=True, **options
    )


class HandWritten:
    def predict_proba(self, X):
        return MODEL.predict_proba(X)[:, 1]

    def predict(self, X):
        return MODEL.predict(X)


PAIRWISE = SVC(kernel="linear", decision_function_shape="ovo")


@pytest.mark.parametrize("pos_label", [None, "no", "yes"])
@pytest.mark.parametrize("method", ["auto", "decision_function"])
@undrawn
def test_column_or_sign_follows_the_positive_label(method, pos_label):
    is_no = pos_label == "no"
    if method == "auto":
        scores = MODEL.predict_proba(X)[:, 0 if is_no else 1]
    else:
        scores = MODEL.decision_function(X) * (-1 if is_no else 1)
    display = plot_roc(
        None, MODEL, X, WORDS, pos_label=pos_label, response_method=method
    )
    roc = display.curve
    expected = roc_curve(WORDS, scores, pos_label=pos_label or "yes")
    assert_array_equal([roc.fpr, roc.tpr, roc.thresholds], expected)


@pytest.mark.parametrize(
    ("model", "pos_label"),
    [
        (HandWritten(), None),
        (HandWritten(), "no"),
        (FrozenEstimator(MODEL), None),
        (MODEL.predict_proba, "no"),
        (lambda rows: MODEL.decision_function(rows), "yes"),
    ],
)
@undrawn
def test_any_kind_of_model_gives_the_same_area(model, pos_label):
    expected = roc_auc_score(y, MODEL.decision_function(X))
    display = plot_roc(None, model, X, WORDS, pos_label=pos_label)
    assert display.curve.auc == pytest.approx(expected)


@undrawn
def test_a_precomputed_kernel_has_a_curve():
    model = SVC(kernel="precomputed").fit(X @ X.T, y)
    expected = roc_auc_score(y, model.decision_function(X @ X.T))
    assert plot_roc(None, model, X @ X.T, y).curve.auc == pytest.approx(expected)


@pytest.mark.parametrize("weights", [None, WEIGHTS * (WEIGHTS > 0.1)])
def test_model_mark_is_where_predict_lands(weights):
    model = FixedThresholdClassifier(MODEL, threshold=0.7).fit(X, WORDS)
    display = plot_roc(None, model, X, WORDS, mark="model", sample_weight=weights)
    rates = confusion_matrix(
        WORDS, model.predict(X), normalize="true", sample_weight=weights
    )
    assert_allclose(display.marks_[0].get_xydata(), [rates[:, 1]])
    assert_allclose(display.operating_points[0][0][1:], rates[:, 1])


def test_several_models_are_tested_against_the_first():
    models = {"Linear": MODEL, "Kernel": SVC().fit(X, WORDS)}
    display = plot_roc(None, models, X, WORDS, compare=True)
    linear, kernel = (compute_roc(y, m.decision_function(X)) for m in models.values())
    expected = compare_roc(kernel, linear)
    assert display.comparisons == {"Kernel": expected}
    assert display.curve.name == "Linear"
    first, second = legend_text(display).split(" | ")
    assert "reference" in first
    assert f"p = {expected.pvalue:.3f}" in second


def test_display_pickles_and_lets_go_of_the_model():
    model = GaussianNB().fit(X, y)
    display = plot_roc(None, model, X, y, band="simultaneous", mark=["model", 0.2])
    reference = weakref.ref(model)
    del model
    gc.collect()
    assert reference() is None
    again = pickle.loads(pickle.dumps(display)).plot()
    assert again.ax_ is not display.ax_
    assert legend_text(again) == legend_text(display)
    assert_array_equal(again.marks_[0].get_xydata(), display.marks_[0].get_xydata())


@pytest.mark.parametrize(
    ("average", "weights", "tied"),
    [
        ("macro", None, True),
        ("macro", WEIGHTS, False),
        ("weighted", None, False),
        ("weighted", WEIGHTS, True),
        ("micro", None, False),
        ("micro", WEIGHTS, True),
    ],
)
def test_average_over_classes_has_scikit_learns_area(average, weights, tied):
    scores = MODEL3.predict_proba(X3)
    if tied:
        scores = np.random.default_rng(0).multinomial(4, scores) / 4
    options = {"average": average, "sample_weight": weights}
    display = plot_roc(None, y_true=y3, y_score=scores, legend=False, **options)
    expected = roc_auc_score(y3, scores, multi_class="ovr", **options)
    assert display.curve is display.curves[3]
    assert display.curve.auc == pytest.approx(expected, abs=1e-12)
    assert np.trapezoid(*display.line_.get_data()[::-1]) == pytest.approx(expected)
    assert display.curve.auc_ci[0] < expected < display.curve.auc_ci[1]
    assert compute_roc(y3, scores, **options).auc == display.curve.auc
    for label in range(3):
        own = roc_auc_score(y3 == label, scores[:, label], sample_weight=weights)
        assert display.curves[label].auc == pytest.approx(own)


def test_columns_in_another_order_keep_their_classes():
    scores = MODEL3.predict_proba(X3)
    for average in "weighted", "micro":
        moved = compute_roc(
            y3, scores[:, [2, 0, 1]], classes=[2, 0, 1], average=average
        )
        assert moved.auc == pytest.approx(compute_roc(y3, scores, average=average).auc)


@undrawn
def test_one_class_against_the_rest():
    (roc,) = plot_roc(None, MODEL3, X3, y3, pos_label=2).curves
    assert roc.auc == pytest.approx(
        roc_auc_score(y3 == 2, MODEL3.predict_proba(X3)[:, 2])
    )


def test_bands_and_marks_go_to_the_classes_and_not_to_their_average():
    display = plot_roc(None, MODEL3, X3, y3, band="simultaneous", mark="model")
    assert (len(display.lines_), len(display.bands_)) == (4, 3)
    recalls = confusion_matrix(y3, MODEL3.predict(X3), normalize="true").diagonal()
    assert_allclose([mark.get_ydata()[0] for mark in display.marks_], recalls)


@pytest.mark.parametrize("names", [["A", "B", "2"], {1: "B", 0: "A"}])
@undrawn
def test_class_names(names):
    display = plot_roc(None, MODEL3, X3, y3, class_names=names, average=None)
    assert [curve.name for curve in display.curves] == ["A", "B", "2"]


def test_several_models_of_several_classes_show_their_averages():
    models = {"Linear": MODEL3, "Bayes": GaussianNB().fit(X3, y3)}
    display = plot_roc(None, models, X3, y3)
    for model, curve in zip(models.values(), display.curves, strict=True):
        expected = roc_auc_score(y3, model.predict_proba(X3), multi_class="ovr")
        text = legend_text(display).replace("\n", ": ")
        assert f"{curve.name}: macro AUC {expected:.3f}" in text


@undrawn
def test_a_class_missing_from_y_is_reported_and_left_out():
    rows = y3 != 1
    with pytest.warns(UserWarning, match="no rows of the class 1"):
        display = plot_roc(None, MODEL3, X3[rows], y3[rows])
    assert [curve.name for curve in display.curves] == ["0", "2", "Macro average"]
    scores = MODEL3.predict_proba(X3[rows])
    areas = [roc_auc_score(y3[rows] == k, scores[:, k]) for k in (0, 2)]
    assert display.curve.auc == pytest.approx(np.mean(areas))


@pytest.mark.parametrize(
    "model", [PAIRWISE, make_pipeline(StandardScaler(), PAIRWISE), RFE(PAIRWISE)]
)
def test_pairwise_scores_are_refused(model):
    with pytest.raises(ValueError, match="pairs of classes"):
        plot_roc(None, model.fit(X3, y3), X3, y3)


@pytest.mark.parametrize("model", [SVC(), OneVsRestClassifier(PAIRWISE)])
@undrawn
def test_class_scores_of_an_svc_are_used(model):
    scores = model.fit(X3, y3).decision_function(X3)
    expected = roc_auc_score(np.eye(3)[y3], scores)
    assert plot_roc(None, model, X3, y3).curve.auc == pytest.approx(expected)


@pytest.mark.parametrize(
    "rows",
    [
        X,
        X.tolist(),
        sparse.coo_array(X),
        pd.DataFrame(X, index=np.arange(200)[::-1], columns=[*"abcde"]),
        pl.DataFrame(X, schema=[*"abcde"]),
    ],
    ids=["array", "list", "sparse", "pandas", "polars"],
)
@undrawn
def test_folds_have_cross_validates_areas(rows):
    results = validate(LinearSVC(random_state=0), rows, WORDS, cv=3, scoring="roc_auc")
    display = RocDisplay.from_cv_results(results, rows, WORDS)
    areas = results["test_score"]
    assert_allclose([curve.auc for curve in display.curves], [*areas, areas.mean()])
    assert display.table()[-1]["estimate"] == pytest.approx(areas.std(ddof=1))


@undrawn
def test_folds_may_be_masks():
    tests = [np.arange(len(y)) % 4 == k for k in range(4)]
    folds = [(~test, test) for test in tests]
    results = validate(GaussianNB(), X, y, cv=folds, scoring="roc_auc")
    display = RocDisplay.from_cv_results(results, X, y)
    assert_allclose([curve.auc for curve in display.curves[:-1]], results["test_score"])
    with pytest.raises(ValueError, match="those given to cross_validate"):
        RocDisplay.from_cv_results(results, X[:50], y[:50])


@pytest.mark.parametrize(
    ("model", "matrix"),
    [
        (SVC(kernel="precomputed"), X @ X.T),
        (make_pipeline(SVC(kernel="precomputed")), X @ X.T),
        (KNeighborsClassifier(metric="precomputed"), pairwise_distances(X)),
    ],
)
@undrawn
def test_folds_of_a_precomputed_kernel_use_their_training_columns(model, matrix):
    results = validate(model, matrix, y, cv=3, scoring="roc_auc")
    display = RocDisplay.from_cv_results(results, matrix, y)
    assert_allclose([curve.auc for curve in display.curves[:-1]], results["test_score"])


@undrawn
def test_the_caption_says_which_score_was_used():
    models = {"Linear": MODEL, "Kernel": SVC().fit(X, WORDS)}
    caption = plot_roc(None, models, X, WORDS).caption()
    assert "Scores are predicted probabilities" in caption
    assert "of Kernel are its decision_function" in caption


def test_spread_of_folds_is_one_deviation_and_is_called_a_spread():
    display = RocDisplay.from_cv_results(validate(GaussianNB(), X, y), X, y)
    assert np.trapezoid(display.curve.tpr, display.curve.fpr) == pytest.approx(
        display.curve.auc
    )
    tpr = [np.interp(0.123, fold.fpr, fold.tpr) for fold in display.curves[:-1]]
    heights = np.mean(tpr) + np.std(tpr, ddof=1) * np.array([-1.01, -0.99, 0.99, 1.01])
    outline = display.bands_[0].get_paths()[0]
    assert [outline.contains_point((0.123, h)) for h in heights] == [0, 1, 1, 0]
    deviation = np.std([fold.auc for fold in display.curves[:-1]], ddof=1)
    assert f"SD {deviation:.3f}" in legend_text(display)
    assert "Spread" in legend_text(display)
    assert "CI" not in legend_text(display)
    assert display.curve.auc_ci is None


def test_folds_of_several_classes_with_weights():
    results = validate(LogisticRegression(), X3, y3, cv=3)
    display = RocDisplay.from_cv_results(results, X3, y3, sample_weight=WEIGHTS)
    rows = results["indices"]["test"][1]
    scores = results["estimator"][1].predict_proba(X3[rows])
    expected = roc_auc_score(
        y3[rows], scores, multi_class="ovr", sample_weight=WEIGHTS[rows]
    )
    assert display.curves[1].auc == pytest.approx(expected)


def test_folds_refuse_what_they_cannot_give():
    results = validate(GaussianNB(), X, y)
    for options in {"band": "pointwise"}, {"compare": True}:
        with pytest.raises(ValueError, match="share training rows"):
            RocDisplay.from_cv_results(results, X, y, **options)
    with undrawn, pytest.raises(ValueError, match="this is a mean over folds"):
        RocDisplay.from_cv_results(results, X, y).curve.band()
    lone = results | {"estimator": results["estimator"][:1]}
    with pytest.raises(ValueError, match="at least two folds"):
        RocDisplay.from_cv_results(lone, X, y)
    with pytest.raises(ValueError, match="each fold has its own"):
        RocDisplay.from_cv_results(results, X, y, mark="youden")
    with pytest.raises(ValueError, match="those given to cross_validate"):
        RocDisplay.from_cv_results(results, X[:50], y[:50])
    with pytest.raises(ValueError, match="return_indices=True"):
        RocDisplay.from_cv_results(cross_validate(GaussianNB(), X, y, cv=2), X, y)
    ordered = np.sort(y3)
    results = validate(GaussianNB(), X3, ordered, cv=KFold(2))
    with pytest.raises(ValueError, match="trained on the same classes"):
        RocDisplay.from_cv_results(results, X3, ordered)


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        ((LinearRegression().fit(X, y), X, y), {}, TypeError, "no predict_proba or"),
        ((LogisticRegression(), X, y), {}, NotFittedError, "not fitted"),
        ((LogisticRegression, X, y), {}, TypeError, "fitted instance"),
        ((y, X[:, 0]), {}, TypeError, r"plot_roc\(ax, y_true=y, y_score=scores\)"),
        (([MODEL, MODEL], X, y), {}, TypeError, "dict of these by name"),
        ((MODEL, X), {}, TypeError, "Got no y"),
        ((MODEL, X), {"y_true": y}, TypeError, "Got estimator, X, y_true"),
        ((MODEL, X, y), {}, ValueError, "'no', 'yes'. Got 0, 1"),
        ((MODEL, X[:9], WORDS), {}, ValueError, "Got 9 and 200 rows"),
        ((MODEL, X, WORDS), {"compare": True}, ValueError, "two or more models"),
        ((MODEL3, X3, y3), {"class_names": ["A"]}, ValueError, "one name for each"),
        (({1: MODEL3, 2: MODEL3}, X3, y3), {"mark": 0.5}, ValueError, "no thresholds"),
        (({}, X, y), {}, ValueError, "at least one model"),
    ],
)
def test_bad_models_are_refused(arguments, options, error, message):
    with pytest.raises(error, match=message):
        plot_roc(None, *arguments, **options)
