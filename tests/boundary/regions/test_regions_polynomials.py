"""Models whose scores are polynomials are recognised, and drawn exactly."""

import numpy as np
import pandas as pd
import pytest
import shapely
from scipy.special import expit, softmax
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import (
    LinearDiscriminantAnalysis,
    QuadraticDiscriminantAnalysis,
)
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Perceptron, RidgeClassifier
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler
from sklearn.svm import SVC, LinearSVC

from fitplot import compute_boundary, plot_boundary

from helpers import reference_file
from judging import (
    BLOBS,
    MOONS,
    SQUARE,
    UNWORDED,
    HandWrittenLogistic,
    assert_true,
    vertices,
)

FIVE = make_blobs(200, centers=5, cluster_std=2.5, random_state=3)


def logistic(*steps):
    return make_pipeline(*steps, LogisticRegression(solver="newton-cholesky"))


STRAIGHT = [
    logistic(),
    logistic(StandardScaler(), PCA()),
    logistic(make_column_transformer((MinMaxScaler(), [1]), remainder="passthrough")),
    GridSearchCV(RidgeClassifier(), {"alpha": [1, 9]}, cv=2),
    Perceptron(),
    LinearDiscriminantAnalysis(),
    SVC(kernel="linear"),
    SVC(kernel="linear", break_ties=True),
    OneVsOneClassifier(LinearSVC(random_state=0)),
    KMeans(4, random_state=0),
    NearestCentroid(),
]
CURVED = [
    QuadraticDiscriminantAnalysis(),
    GaussianNB(),
    make_pipeline(StandardScaler(), SVC(kernel="poly", coef0=1)),
    logistic(PolynomialFeatures(12), StandardScaler()),
]


@pytest.mark.parametrize("data", [MOONS, FIVE], ids=["two", "five"])
@pytest.mark.parametrize("model", STRAIGHT)
def test_straight_borders_are_exact(model, data):
    boundary = compute_boundary(model.fit(*data), *data, "analytic")
    assert_true(boundary, model, most=0, n=200_000 if model is STRAIGHT[0] else 10_000)


@pytest.mark.parametrize("data", [MOONS, FIVE], ids=["two", "five"])
@pytest.mark.parametrize("model", CURVED)
def test_curved_borders_are_wrong_on_two_in_100_000_at_most(model, data):
    boundary = compute_boundary(model.fit(*data), *data)
    assert boundary.exact
    assert_true(boundary, model, most=2e-5, n=60_000)


def test_straight_borders_are_single_segments_that_share_their_junction():
    X = np.array([(0.0, 0), (2, 0), (0, 2), (2, 2)]).repeat(2, axis=0)
    X[1::2] += 0.5
    model = NearestCentroid().fit(X, np.arange(8) // 2)
    boundary = compute_boundary(model, X, method="analytic")
    assert list(boundary.borders) == [(0, 1), (0, 2), (1, 3), (2, 3)]
    assert len(vertices(boundary)) == 8
    junction = shapely.intersection_all(list(boundary.borders.values()))
    assert junction.coords[0] == pytest.approx((1.25, 1.25), abs=1e-12)


def test_vertices_and_junctions_lie_on_their_curves():
    model = QuadraticDiscriminantAnalysis().fit(*FIVE)
    for (a, b), border in compute_boundary(model, *FIVE).borders.items():
        scores = model.decision_function(shapely.get_coordinates(border))
        assert np.abs(scores[:, a] - scores[:, b]).max() < 1e-6


def exam_scores():
    generator = np.random.RandomState(42)
    X = pd.DataFrame({name: 100 * generator.rand(500) for name in ("x1", "x2")})
    return X, (X.x2 + 0.02 * X.x1**2 > 100).astype(int)


@pytest.mark.parametrize("degree", [1, 2])
@pytest.mark.parametrize("is_scaled", [False, True])
def test_coefficients_equal_those_derived_by_hand(degree, is_scaled):
    X, y = exam_scores()
    expand = PolynomialFeatures(degree, include_bias=False)
    scaler = StandardScaler(with_mean=is_scaled, with_std=is_scaled)
    model = logistic(expand, scaler).fit(X, y)
    weights = model[-1].coef_[0]
    intercept = model[-1].intercept_[0]
    if is_scaled:
        weights = weights / scaler.scale_
        intercept -= weights @ scaler.mean_
    expected = dict(zip(map(tuple, expand.powers_.tolist()), weights, strict=True))
    expected[0, 0] = intercept
    assert compute_boundary(model, X, y).polynomial == pytest.approx(expected, rel=1e-8)


def test_hand_made_columns_give_the_conic_in_one_call():
    X, y = exam_scores()
    X = X.assign(**{"x1^2": X.x1**2, "x2^2": X.x2**2, "x1*x2": X.x1 * X.x2})
    model = LogisticRegression(solver="newton-cholesky").fit(X, y)
    display = plot_boundary(None, model, X, y, "analytic")
    powers = [(1, 0), (0, 1), (2, 0), (0, 2), (1, 1), (0, 0)]
    expected = dict(zip(powers, np.r_[model.coef_[0], model.intercept_], strict=True))
    assert display.boundary.polynomial == pytest.approx(expected, rel=1e-8)
    assert (display.boundary.held, display.note_, display.regions_) == ({}, None, {})


def test_the_circle_of_a_hand_written_model_in_a_pipeline():
    X = np.random.default_rng(0).normal(size=(200, 2))
    y = ((X**2).sum(axis=1) < 1.5).astype(int)
    steps = make_pipeline(PolynomialFeatures(2), StandardScaler()).fit(X)
    final = HandWrittenLogistic().fit(steps.transform(X), y)

    boundary = compute_boundary(make_pipeline(*steps, final), X, y)
    assert boundary.exact
    assert boundary.regions[1].area == pytest.approx(1.5 * np.pi, rel=0.1)
    assert_true(boundary, lambda X: final.predict(steps.transform(X)), most=1e-4)


@pytest.mark.parametrize("steepness", [1, 8, 300])
def test_the_ellipse_of_a_function_that_returns_a_probability(steepness):
    def probability(X):
        return expit(steepness * (1 - X[:, 0] ** 2 - 4 * X[:, 1] ** 2))

    X = np.random.default_rng(0).uniform(-2, 2, (80, 2))
    y = np.where(probability(X) > 0.5, "in", "beyond")
    display = plot_boundary(
        None, probability, X, y, "analytic", markers=["x", "o"], **UNWORDED
    )
    assert display.boundary.regions["in"].area == pytest.approx(np.pi / 2, rel=1e-4)
    expected = {(0, 0): steepness, (2, 0): -steepness, (0, 2): -4 * steepness}
    assert display.boundary.polynomial == pytest.approx(expected, rel=1e-7)


def test_a_softmax_function_is_exact():
    def network(X):
        return softmax(X @ [[1, -1, 0], [0, 0.5, 2]] + [0, 0.2, -0.3], axis=1)

    boundary = compute_boundary(network, SQUARE, method="analytic")
    assert_true(boundary, lambda X: network(X).argmax(axis=1), most=0)
    assert boundary.equation(between=(0, 2)) == "-x0 + 2*x1 - 0.3 = 0"


@pytest.mark.parametrize(
    "model",
    [
        FixedThresholdClassifier(logistic(), threshold=0.9),
        FixedThresholdClassifier(logistic(), threshold=0.9, pos_label=0),
        FixedThresholdClassifier(LinearSVC(), threshold=-0.4),
        FixedThresholdClassifier(
            FrozenEstimator(GaussianNB().fit(*MOONS)), threshold=0.2
        ),
        TunedThresholdClassifierCV(
            logistic(PolynomialFeatures(3)), scoring="f1", thresholds=10, cv=2
        ),
        HandWrittenLogistic(cut=0.73),
    ],
)
def test_moved_thresholds_are_exact(model):
    boundary = compute_boundary(model.fit(*MOONS), *MOONS, "analytic")
    assert_true(boundary, model, most=1e-4)
    x, y = MOONS[0].T
    score = sum(c * x**i * y**j for (i, j), c in boundary.polynomial.items())
    np.testing.assert_array_equal(score > 0, model.predict(MOONS[0]))


def test_a_moved_threshold_out_of_view_keeps_its_constant():
    model = FixedThresholdClassifier(logistic(), threshold=0.9).fit(*MOONS)
    boundary = compute_boundary(model, *MOONS, xlim=(-1, -0.9), ylim=(1, 1.1))
    expected = model.estimator_[-1].intercept_[0] - np.log(9)
    assert boundary.polynomial[0, 0] == pytest.approx(expected)


@pytest.mark.parametrize("model", [logistic(), QuadraticDiscriminantAnalysis()])
def test_float32_keeps_its_closed_form(model):
    X, y = BLOBS
    X = X.astype(np.float32)
    assert_true(compute_boundary(model.fit(X, y), X, y, "analytic"), model, most=1e-4)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "model",
    [
        SVC(),
        SVC(gamma=1e-9),
        OneVsRestClassifier(SVC(gamma=1e-9)),
        KNeighborsClassifier(),
        MLPClassifier(max_iter=5, random_state=0),
    ],
)
def test_analytic_refuses_a_model_without_a_closed_form(model):
    with pytest.raises(ValueError, match=r"no closed form.*'contour'"):
        compute_boundary(model.fit(*MOONS), *MOONS, "analytic")


@pytest.mark.parametrize("gamma", [1, 1e-2, 1e-3, 1e-4, 1e-5])
def test_a_wide_kernel_in_a_function_is_no_polynomial(gamma):
    def bump(X):
        return np.exp(-gamma * ((X - 0.2) ** 2).sum(axis=1)) - np.exp(-gamma / 2)

    assert not compute_boundary(bump, SQUARE).exact


@pytest.mark.parametrize("offset", [1e2, 1e5, 1e6])
def test_a_border_that_rounding_makes_ragged_is_not_called_exact(offset):
    X = (SQUARE + offset).astype(np.float32)

    def score(X):
        return (X[:, 0] - offset) - 0.7 * (X[:, 1] - offset)

    boundary = compute_boundary(score, X)
    assert boundary.exact == (offset < 1e3)
    assert_true(boundary, lambda X: score(X) > 0, most=1e-5 if boundary.exact else 2e-3)


def test_a_subclass_is_drawn_from_its_own_predict():
    class WithException(LogisticRegression):
        def predict(self, X):
            return np.where(
                np.hypot(X[:, 0] - 2, X[:, 1] + 0.7) < 0.04, 0, super().predict(X)
            )

    model = WithException().fit(*MOONS)
    assert compute_boundary(model, *MOONS).regions[0].contains(shapely.Point(2, -0.7))
    with pytest.raises(ValueError, match="overrides predict"):
        compute_boundary(model, *MOONS, "analytic")


def test_a_rule_that_departs_from_its_own_score_is_traced():
    class Guarded(HandWrittenLogistic):
        def predict(self, X):
            return np.where(X[:, 0] > 2.2, 0, super().predict(X))

    model = Guarded().fit(*MOONS)
    boundary = compute_boundary(model, *MOONS)
    assert not boundary.exact
    assert_true(boundary, model)


def test_the_microchips_have_a_closed_border_of_degree_six():
    chips = pd.read_csv(reference_file("microchips.csv"))
    X = chips[["test1", "test2"]]
    y = chips["accepted"]
    model = make_pipeline(PolynomialFeatures(6), LogisticRegression()).fit(X, y)
    boundary = compute_boundary(model, X, y)
    assert max(map(sum, boundary.polynomial)) == 6
    assert boundary.borders[0, 1].is_closed
    assert_true(boundary, model, most=1e-4)


@pytest.mark.parametrize(
    ("model", "n_classes"),
    [
        (SVC(kernel="linear"), 20),
        (SVC(kernel="linear", break_ties=True), 20),
        (OneVsOneClassifier(RidgeClassifier()), 9),  # which is slow to fit
    ],
)
def test_many_classes_that_vote_in_pairs_are_exact(model, n_classes):
    X, y = make_blobs(200, centers=n_classes, cluster_std=1.5, random_state=5)
    boundary = compute_boundary(model.fit(X, y), X, y, "analytic")
    assert_true(boundary, model, most=0, n=5000)


def test_too_many_classes_that_vote_in_pairs_have_no_closed_form():
    X, y = make_blobs(54, centers=27, random_state=0)
    with pytest.raises(ValueError, match="over 26 classes vote in pairs"):
        compute_boundary(SVC(kernel="linear").fit(X, y), X, y, "analytic")
