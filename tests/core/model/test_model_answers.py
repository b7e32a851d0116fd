"""What a model's answers mean, as it is settled against y in every figure."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import shapely
from scipy.special import expit, log_expit, softmax
from sklearn.cluster import KMeans
from sklearn.ensemble import IsolationForest
from sklearn.linear_model import LinearRegression, LogisticRegression, SGDClassifier
from sklearn.metrics import roc_auc_score
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import cross_validate
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.svm import SVC

from fitplot import (
    RocDisplay,
    compute_boundary,
    compute_calibration,
    compute_regression,
    compute_roc,
    plot_boundary,
    plot_regression,
    plot_roc,
)

RNG = np.random.default_rng(7)
THREE = np.arange(240) % 3
X = np.array([(0, 0), (3, 0), (1, 3)])[THREE] + RNG.normal(size=(240, 2))
TWO = (THREE == 1).astype(int)
BINARY = LogisticRegression().fit(X, TWO)
TERNARY = LogisticRegression().fit(X, THREE)
SIZES = np.array(["small", "medium", "large"])
VERDICTS = np.array(["well", "ill"])
LETTERS = np.array([*"abcdefghij"])  # unlike codes, their order is open to the rows


def regions_of_rows(boundary, rows=X):
    """The label of the region in which each row lies."""
    labels = np.full(len(rows), None)
    for label, region in boundary.regions.items():
        labels[shapely.intersects_xy(region, *rows.T)] = label
    return labels


def untied_auc(is_positive, scores, weights):
    """The weight of negatives below a positive, on average: quicker than sklearn's."""
    weights = np.ones(len(scores)) if weights is None else weights
    order = scores.argsort()
    below = np.cumsum((weights * ~is_positive)[order])
    return np.average(below / below[-1], weights=(weights * is_positive)[order])


def any_labels(n, seed):
    """Labels in a random order, from each of four kinds in turn."""
    pools = [*"qrstu"], [0, 1, 2, 3], [-1, 1, 5, 30], [0.5, 2.0, 7.0]
    rng = np.random.default_rng(seed)
    return rng.permutation(np.array(pools[seed % 4], dtype=object))[:n]


FORMS = {
    "booleans": (BINARY, lambda X: BINARY.predict(X) == 1),
    "probability": (BINARY, lambda X: BINARY.predict_proba(X)[:, 1]),
    "logit": (BINARY, BINARY.decision_function),
    "two columns": (BINARY, BINARY.predict_proba),
    "signs": (BINARY, lambda X: 2 * BINARY.predict(X) - 1),
    "codes": (TERNARY, TERNARY.predict),
    "columns": (TERNARY, TERNARY.decision_function),
    "estimator": (TERNARY, TERNARY),
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("form", FORMS)
def test_renaming_the_labels_moves_no_row_to_another_region(form, seed):
    model, estimator = FORMS[form]
    names = any_labels(len(model.classes_), seed)
    if set(names) in ({0, 1}, {-1, 1}, {0, 1, 2}):  # which would be its own labels
        names += 1
    y = names[TWO if model is BINARY else THREE]
    boundary = compute_boundary(estimator, X, y, resolution=64)
    assert np.mean(regions_of_rows(boundary) == names[model.predict(X)]) > 0.99


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(("model", "codes"), [(BINARY, TWO), (TERNARY, THREE)])
def test_renaming_the_labels_never_changes_an_auc(model, codes, seed):
    names = any_labels(len(model.classes_), seed)
    scores = model.predict_proba(X)
    expected = pytest.approx(roc_auc_score(codes == 1, scores[:, 1]))
    y = names[codes]
    options = {"pos_label": names[1]}
    assert compute_roc(y, scores, classes=names, **options).auc == expected
    if list(names) == sorted(names):
        assert compute_roc(y, scores, **options).auc == expected
    elif sorted(names) not in ([0, 1], [-1, 1], [0, 1, 2]):  # which are codes
        with pytest.raises(ValueError, match="suggest classes=") as refusal:
            compute_roc(y, scores, **options)
        assert repr(list(names)) in str(refusal.value)


@pytest.mark.parametrize(
    ("n_rows", "shares"),
    [(12, [1, 1]), (3000, [1, 1]), (1000, [98, 2]), (300, [1] * 10), (400, [8, 3, 1])],
)
@pytest.mark.parametrize("is_weighted", [False, True])
def test_useless_scores_are_neither_refused_nor_flattered(n_rows, shares, is_weighted):
    rng = np.random.default_rng(n_rows)
    n = len(shares)
    for _ in range(10):
        y = np.r_[:n, rng.choice(n, n_rows - n, p=np.divide(shares, sum(shares)))]
        scores = rng.dirichlet(np.ones(n), n_rows)
        weights = rng.lognormal(size=n_rows) if is_weighted else None
        options = {"pos_label": "b", "sample_weight": weights, "ci": None}
        roc = compute_roc(LETTERS[y], scores, **options)
        expected = untied_auc(y == 1, scores[:, 1], weights)
        assert roc.auc == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(8))
def test_a_useless_model_keeps_the_plain_reading(seed):
    y = np.random.default_rng(seed).choice(["a", "b"], len(X), p=[0.9, 0.1])
    boundary = compute_boundary(BINARY.decision_function, X, y)
    assert (regions_of_rows(boundary) == np.array([*"ab"])[BINARY.predict(X)]).all()


def test_two_classes_that_a_good_model_confuses_are_not_swapped():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        y = rng.choice(3, 2000, p=[0.5, 0.45, 0.05])
        scores = softmax(np.c_[8 * (y == 0) - 4, rng.normal(size=(2000, 2))], axis=1)
        assert compute_roc(LETTERS[y], scores, pos_label="a", ci=None).auc > 0.99


@pytest.mark.parametrize("estimator", [BINARY, BINARY.predict])
def test_labels_that_y_shares_are_never_read_anew(estimator):
    boundary = compute_boundary(estimator, X, 1 - TWO)
    assert np.mean(regions_of_rows(boundary) == BINARY.predict(X)) > 0.99


def test_true_is_the_second_label_even_where_the_first_is_one():
    boundary = compute_boundary(lambda X: X[:, 0] > -99, X, TWO + 1)
    assert list(boundary.regions) == [2]


def test_a_detector_keeps_its_labels_beside_classes_that_are_no_anomalies():
    detector = IsolationForest(n_estimators=5, random_state=0).fit(X)
    assert list(compute_boundary(detector, X, ["a", "b"] * 120).regions) == [-1, 1]


@pytest.mark.parametrize("kind", [KMeans, GaussianMixture])
def test_clusters_keep_their_numbers(kind):
    clusterer = kind(3, random_state=0).fit(X)
    own = clusterer.predict(X)
    boundary = compute_boundary(clusterer, X, (own + 1) % 3)
    assert (regions_of_rows(boundary) == own).all()


def test_a_rare_class_decides_the_reading_too():
    rows = np.random.default_rng(0).normal(size=(50_000, 2))
    y = np.where(rows[:, 0] > 3.4, "fraud", "normal")
    boundary = compute_boundary(lambda X: X[:, 0] > 3.4, rows, y)
    assert boundary.regions["fraud"].bounds[0] == pytest.approx(3.4, abs=0.02)


@pytest.mark.parametrize("is_vector", [False, True])
def test_a_class_that_never_wins_is_still_told_by_its_scores(is_vector):
    def risk(X):
        ill = 0.4 * BINARY.predict_proba(X)[:, 1]
        return ill if is_vector else np.c_[1 - ill, ill]

    y = VERDICTS[TWO * (np.arange(len(X)) % 5 < 2)]
    assert list(compute_boundary(risk, X, y).regions) == ["well"]
    fit = compute_regression(risk, X, y, features=[0, 1], pos_label="ill")
    expected = 0.4 * BINARY.predict_proba(fit.grid.reshape(-1, 2))[:, 1]
    np.testing.assert_allclose(fit.prediction.ravel(), expected)


@pytest.mark.parametrize("y", [THREE + 1, SIZES[THREE]])
def test_a_model_of_other_labels_is_refused_if_the_rows_cannot_tell(y):
    shuffled = np.random.default_rng(0).permutation(y)
    with pytest.raises(ValueError, match=r"which is which.*classes="):
        compute_boundary(TERNARY, X, shuffled)
    boundary = compute_boundary(TERNARY, X, shuffled, classes=y[:3])
    assert (regions_of_rows(boundary) == y[:3][TERNARY.predict(X)]).all()


@pytest.mark.parametrize("estimator", [TERNARY, TERNARY.predict_proba])
def test_classes_means_the_same_in_every_figure(estimator):
    y = SIZES[THREE]
    options = {"classes": SIZES, "pos_label": "large"}
    assert list(compute_boundary(estimator, X, classes=SIZES).regions) == [*SIZES]
    auc = roc_auc_score(THREE == 2, TERNARY.predict_proba(X)[:, 2])
    assert plot_roc(None, estimator, X, y, **options).curve.auc == pytest.approx(auc)
    fit = compute_regression(estimator, X, y, features=[0, 1], **options)
    expected = TERNARY.predict_proba(fit.grid.reshape(-1, 2))[:, 2]
    np.testing.assert_allclose(fit.prediction.ravel(), expected)


def test_the_models_own_mark_follows_classes():
    options = {"classes": VERDICTS, "mark": "model"}
    [[point]] = plot_roc(None, BINARY, X, VERDICTS[TWO], **options).operating_points
    assert point.tpr == pytest.approx(BINARY.predict(X)[TWO == 1].mean())


@pytest.mark.parametrize("classes", [["a", "a"], "ab", {"a", "b"}, [*"abc"], 2])
def test_bad_classes_are_refused(classes):
    with pytest.raises(ValueError, match="classes"):
        compute_boundary(BINARY.predict_proba, X, classes=classes)


@pytest.mark.parametrize(
    ("y", "label"), [(VERDICTS[TWO], "ill"), (VERDICTS[TWO], "well"), (TWO, 0)]
)
def test_a_function_gives_the_probability_of_pos_label_however_badly(y, label):
    def risk(X):
        return BINARY.predict_proba(X)[:, 1]

    display = plot_regression(None, risk, X, y, features=0, pos_label=label)
    fit = display.regression
    np.testing.assert_allclose(fit.prediction, risk(fit.to_features(fit.grid)))
    assert f"read as the probability of {label}." in display.caption()


def test_with_no_y_a_function_gives_the_probability_of_pos_label():
    fit = compute_regression(lambda rows: expit(rows[:, 0]), X[:, :1], pos_label=0)
    np.testing.assert_allclose(fit.prediction, expit(fit.grid[:, 0]))


def test_a_risk_curve_refuses_labels_that_the_model_lacks():
    with pytest.raises(ValueError, match=r"only the model's classes: 0, 1\. Got 2"):
        compute_regression(BINARY, X, THREE, features=0)


@pytest.mark.parametrize(
    ("form", "labels"),
    [
        ("booleans", (0, 1)),
        ("booleans", (False, True)),
        ("booleans", (-1, 1)),
        ("probability", (False, True)),
        ("logit", (-1, 1)),
        ("two columns", (0, 1)),
    ],
)
def test_a_bad_model_of_codes_is_drawn_as_bad(form, labels):
    labels = np.array(labels)
    y = labels[1 - TWO]
    display = plot_boundary(None, FORMS[form][1], X, y, errors=True, resolution=32)
    n_wrong = np.sum(labels[BINARY.predict(X)] != y)
    assert len(display.errors_.get_offsets()) == n_wrong > 200
    assert "inferred" not in display.caption()


def test_bad_columns_of_codes_have_their_bad_area():
    scores = TERNARY.predict_proba(X)[:, [1, 2, 0]]
    expected = roc_auc_score(THREE, scores, multi_class="ovr")
    assert compute_roc(THREE, scores).auc == pytest.approx(expected)


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        (("well", "ill"), "values are read as well and ill (inferred from the rows)"),
        (("absent", "present"), "values are read as absent and present (by default)"),
    ],
)
def test_a_match_that_is_not_known_is_in_the_caption(labels, words):
    y = np.array(labels)[TWO]
    assert words in plot_boundary(None, BINARY.decision_function, X, y).caption()


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_a_margin_between_zero_and_one_is_cut_at_zero(is_wrapped):
    model = LogisticRegression().fit(X, TWO)
    model.coef_ = np.array([[0.03, 0.0]])
    model.intercept_ = np.array([0.45])
    score = model.decision_function
    assert 0.2 < score(X).min() < 0.5 < score(X).max() < 0.8
    function = (lambda rows: score(rows)) if is_wrapped else score
    display = plot_boundary(None, function, X, np.arange(len(X)) % 4 > 0)
    assert list(display.boundary.regions) == [True]
    assert "cut at 0." in display.caption()


def test_a_probability_that_is_not_defined_far_away_is_still_one():
    def risk(rows):
        assert abs(rows).max() < 20
        return BINARY.predict_proba(rows)[:, 1]

    boundary = compute_boundary(risk, X, TWO)
    assert (regions_of_rows(boundary) == BINARY.predict(X)).all()


def test_rows_in_view_settle_the_match_where_the_model_fails_on_others():
    def score(rows):
        if (rows[:, 1] > 3).any():
            raise ValueError("too high")
        return BINARY.decision_function(rows)

    boundary = compute_boundary(score, X, VERDICTS[TWO], ylim=(-2, 2.5))
    assert boundary.regions["ill"].centroid.x > boundary.regions["well"].centroid.x


@pytest.mark.parametrize("names", [(0, 1), (1, 0), (1, -1), ("usual", "odd")])
def test_a_detectors_outliers_are_a_class_of_y_only_in_scores_or_on_request(names):
    rng = np.random.default_rng(0)
    rows = np.r_[rng.normal(size=(190, 2)), rng.normal(scale=9, size=(10, 2))]
    y = np.repeat(names, [190, 10])
    detector = IsolationForest(n_estimators=5, random_state=0).fit(rows)
    own = detector.predict(rows)
    assert (regions_of_rows(compute_boundary(detector, rows, y), rows) == own).all()

    named = compute_boundary(detector, rows, y, classes=names[::-1])
    assert (regions_of_rows(named, rows) == np.where(own < 0, *names[::-1])).all()

    auc = roc_auc_score(y == names[1], -detector.decision_function(rows))
    curve = plot_roc(None, detector, rows, y, pos_label=names[1]).curve
    assert curve.auc == pytest.approx(auc)


@pytest.mark.parametrize(
    "model", [LabelSpreading(), SelfTrainingClassifier(LogisticRegression())]
)
def test_minus_one_is_no_label_for_a_semi_supervised_model(model):
    known = np.arange(len(X)) % 4 == 0
    y = np.where(known, TWO, -1)
    model.fit(X, y)
    display = plot_boundary(None, model, X, y, errors=True)
    n_wrong = np.sum(model.predict(X[known]) != y[known])
    assert len(display.errors_.get_offsets()) == n_wrong

    with pytest.warns(UserWarning, match="180 of 240 rows are left out"):
        fit = compute_regression(model, X, y, features=0)
    assert fit.observed.tolist() == y[known].tolist()

    roc = plot_roc(None, model, X, y)
    auc = roc_auc_score(y[known], model.predict_proba(X[known])[:, 1])
    assert roc.curve.auc == pytest.approx(auc)
    assert "no label (-1): 180 rows" in roc.caption()


def test_a_risk_that_overshoots_by_rounding_is_a_risk():
    def risk(rows):
        return np.clip(rows[:, 0] / 2, -1e-17, np.nextafter(1, 2))

    fit = compute_regression(risk, X, TWO, features=0, pos_label=1)
    assert (fit.prediction.min(), fit.prediction.max()) == (0, 1)
    brier = compute_calibration(TWO, risk(X)).brier
    assert brier == pytest.approx(np.mean((risk(X) - TWO) ** 2))
    with pytest.raises(ValueError, match=r"from 0 to 1\. Got .* to 1\.0001\."):
        compute_calibration(TWO, 1.0001 * risk(X))


@pytest.mark.parametrize(
    ("targets", "y"),
    [(TWO, TWO), (TWO, VERDICTS[TWO]), (100 * TWO, TWO), (TWO + 1, TWO + 1)],
)
def test_an_estimate_of_y_is_cut_at_its_midpoint(targets, y):
    predict = LinearRegression().fit(X, targets).predict
    is_high = predict(X) > (targets.min() + targets.max()) / 2
    boundary = compute_boundary(predict, X, y, "analytic")
    assert (regions_of_rows(boundary) == np.where(is_high, y[1], y[0])).all()


@pytest.mark.parametrize("kind", [LogisticRegression, SVC])
def test_a_signed_score_is_cut_at_zero_though_another_cut_is_more_accurate(kind):
    model = kind(class_weight={0: 1, 1: 30}).fit(X, TWO)
    boundary = compute_boundary(model.decision_function, X, TWO)
    assert np.mean(regions_of_rows(boundary) == model.predict(X)) > 0.99


@pytest.mark.parametrize("model", [BINARY, TERNARY])
def test_a_predict_that_gives_scores_despite_its_classes(model):
    class Raw:
        classes_ = SIZES[model.classes_]
        predict = staticmethod(model.decision_function)

    boundary = compute_boundary(Raw(), X)
    assert (regions_of_rows(boundary) == SIZES[model.predict(X)]).all()


@pytest.mark.parametrize(
    ("y", "names"),
    [
        (np.eye(3)[THREE], np.arange(3)),
        (np.eye(3, dtype=bool)[THREE].tolist(), np.arange(3)),
        (pd.get_dummies(pd.Categorical.from_codes(THREE, SIZES)), SIZES),
        (pl.DataFrame(np.eye(3, dtype=int)[THREE], schema=SIZES.tolist()), SIZES),
    ],
)
def test_one_hot_labels(y, names):
    boundary = compute_boundary(TERNARY.predict_proba, X, y)
    assert (regions_of_rows(boundary) == names[TERNARY.predict(X)]).all()
    scores = TERNARY.predict_proba(X)
    auc = roc_auc_score(THREE, scores, multi_class="ovr")
    assert compute_roc(y, scores).auc == pytest.approx(auc)


def test_one_hot_columns_take_the_models_names():
    model = LogisticRegression().fit(X, np.array([*"abc"])[THREE])
    display = plot_boundary(None, model, X, np.eye(3)[THREE], errors=True)
    assert list(display.boundary.regions) == [*"abc"]
    assert len(display.errors_.get_offsets()) == np.sum(TERNARY.predict(X) != THREE)


@pytest.mark.parametrize("first_row", [(1, 1, 0), (0, 0, 0), (0.5, 0.5, 0)])
def test_multi_label_rows_are_not_taken_for_one_hot(first_row):
    y = np.r_[[first_row], np.eye(3)[THREE[1:]]]
    with pytest.raises(ValueError, match="multi-label"):
        compute_boundary(TERNARY, X, y)


GRADES = np.digitize(X[:, 0], [1, 2])


@pytest.mark.parametrize(
    "scores",
    [
        pd.Categorical.from_codes(GRADES, SIZES, ordered=True),
        pd.Series(pd.Categorical.from_codes(GRADES, [9, 5, 1], ordered=True)),
        pd.DataFrame({"size": pd.cut(X[:, 0], [-9, 1, 2, 9])}),
        pl.Series(SIZES[GRADES].tolist(), dtype=pl.Enum(SIZES.tolist())),
    ],
)
def test_ordered_categories_are_scores(scores):
    assert compute_roc(TWO, scores).auc == pytest.approx(roc_auc_score(TWO, GRADES))


def test_rising_numeric_categories_keep_their_units_and_unordered_text_is_refused():
    scores = pd.Categorical.from_codes(GRADES, [10, 20, 50], ordered=True)
    assert compute_roc(TWO, scores).thresholds[1] == 50
    for text in pd.Categorical(SIZES[GRADES]), pl.Series(SIZES[GRADES].tolist()):
        with pytest.raises(ValueError, match="ordered categories"):
            compute_roc(TWO, text)


def test_two_logits_are_read_alike_from_an_array_and_a_function():
    def logits(X):
        return 9 * X[:, 1:] + np.outer(BINARY.decision_function(X), [0, 1])

    auc = pytest.approx(roc_auc_score(TWO, BINARY.decision_function(X)))
    assert compute_roc(TWO, logits(X)).auc == auc
    assert plot_roc(None, logits, X, TWO).curve.auc == auc


def test_saturated_probabilities_give_way_to_the_decision_function():
    rows = 100 * X
    model = SGDClassifier(loss="log_loss", random_state=0)
    scores = model.fit(rows, TWO).decision_function(rows)
    assert roc_auc_score(TWO, expit(scores)) < roc_auc_score(TWO, scores) - 0.01
    display = plot_roc(None, model, rows, TWO)
    assert display.curve.auc == pytest.approx(roc_auc_score(TWO, scores))
    assert "decision_function, since its probabilities round" in display.caption()
    results = cross_validate(
        model, rows, TWO, scoring="roc_auc", return_estimator=True, return_indices=True
    )
    mean = RocDisplay.from_cv_results(results, rows, TWO).curve
    assert mean.auc == pytest.approx(results["test_score"].mean())


def test_a_saturated_softmax_ranks_as_it_did_before_it_was_sharpened():
    sharp = LogisticRegression().fit(X, THREE)
    sharp.coef_ *= 1e4
    sharp.intercept_ *= 1e4
    scores = TERNARY.decision_function(X)
    expected = roc_auc_score(THREE == 0, scores[:, 0] - scores[:, 1:].max(axis=1))
    curve = plot_roc(None, sharp, X, THREE, pos_label=0).curve
    assert curve.auc == pytest.approx(expected)


def test_saturated_sigmoids_of_several_classes_give_way_too():
    model = SGDClassifier(loss="log_loss", random_state=0).fit(X, THREE)
    model.coef_ *= 10
    model.intercept_ *= 10
    logs = log_expit(model.decision_function(X))
    expected = roc_auc_score(THREE == 0, logs[:, 0] - np.logaddexp(*logs[:, 1:].T))
    display = plot_roc(None, model, X, THREE, pos_label=0)
    assert display.curve.auc == pytest.approx(expected)
    assert "since its probabilities round to 1" in display.caption()


def test_a_pipeline_with_a_sampler():
    # It can lag behind scikit-learn, and then fails to import.
    imblearn = pytest.importorskip("imblearn", exc_type=ImportError)
    sampler = imblearn.under_sampling.RandomUnderSampler(random_state=0)
    steps = sampler, StandardScaler(), SVC(kernel="linear")
    model = imblearn.pipeline.make_pipeline(*steps).fit(X, TWO)
    display = plot_boundary(None, model, X, TWO, "analytic", margins=True)
    assert (regions_of_rows(display.boundary) == model.predict(X)).all()
    assert len(display.support_vectors_.get_offsets()) == len(model[-1].support_)
    auc = roc_auc_score(TWO, model.decision_function(X))
    assert plot_roc(None, model, X, TWO).curve.auc == pytest.approx(auc)


@pytest.mark.parametrize("y", [TWO, VERDICTS[TWO]])
@pytest.mark.parametrize(
    "function",
    [
        lambda rows: BINARY.predict_log_proba(rows)[:, 1],
        lambda rows: np.exp(BINARY.decision_function(rows)),
    ],
    ids=["log-probability", "odds"],
)
def test_scores_of_one_sign_are_cut_at_even_chances(function, y):
    boundary = compute_boundary(function, X, y)
    assert (regions_of_rows(boundary) == np.where(BINARY.predict(X), y[1], y[0])).all()


def test_a_logit_that_never_reaches_zero_is_no_log_probability():
    def logit(rows):
        return np.minimum(BINARY.decision_function(rows), -0.3)

    rng = np.random.default_rng(0)
    y = (rng.random(len(X)) < expit(logit(X))).astype(int)
    assert list(compute_boundary(logit, X, y).regions) == [0]


@pytest.mark.parametrize(("direction", "sign"), [("high", "≥"), ("low", "≤")])
def test_a_threshold_among_ordered_categories_is_printed_by_name(direction, sign):
    grades = GRADES if direction == "high" else 2 - GRADES
    scores = pd.Categorical.from_codes(grades, ["a", "$b$", "c"], ordered=True)
    display = RocDisplay.from_predictions(TWO, scores, mark=1, direction=direction)
    assert [text.get_text() for text in display.ax_.texts] == [rf"{sign} \$b\$"]
