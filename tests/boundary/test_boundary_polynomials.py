"""Polynomial borders and their equations."""

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import example, given
from hypothesis import strategies as st
from matplotlib.mathtext import MathTextParser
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

from judging import (
    BLOBS,
    MOONS,
    SQUARE,
    UNIT,
    HandWrittenLogistic,
    assert_true,
    in_own_region,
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
    OneVsOneClassifier(LinearSVC()),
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
    assert_true(boundary, model, most=0, n=200_000 if model is STRAIGHT[0] else 20_000)


@pytest.mark.parametrize("data", [MOONS, FIVE], ids=["two", "five"])
@pytest.mark.parametrize("model", CURVED)
def test_curved_borders_are_wrong_on_two_in_100_000_at_most(model, data):
    boundary = compute_boundary(model.fit(*data), *data)
    assert boundary.exact
    assert_true(boundary, model, most=2e-5, n=200_000)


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


@pytest.mark.parametrize(
    ("score", "area", "n_parts"),
    [
        (lambda x, y: 0.3 - x, 2.6, 1),
        (lambda x, y: x - y, 2, 1),
        (lambda x, y: 1 - (x / 0.8) ** 2 - (y / 0.3) ** 2, 0.24 * np.pi, 1),
        (lambda x, y: 1e-8 - (x - 0.123) ** 2 - (y - 0.4) ** 2, 1e-8 * np.pi, 1),
        (
            lambda x, y: 1 - ((x + y) / 0.5) ** 2 - ((x - y - 0.1) / 0.004) ** 2,
            1e-3 * np.pi,
            1,
        ),
        (
            lambda x, y: 1 - ((x + 0.3 * y) / 0.5) ** 2 - ((0.3 * x - y) / 1e-4) ** 2,
            5e-5 * np.pi / 1.09,
            1,
        ),
        (lambda x, y: 1e-6 - (y - 0.6 * x - 0.1) ** 2, 0.004, 1),
        (lambda x, y: 1e-6 - (y - 0.7 * x**2) ** 2, 0.004, 1),
        (lambda x, y: x * y - 0.25, 1.5 - 0.5 * np.log(4), 2),
        (lambda x, y: x * y, 2, 2),
        (lambda x, y: (x - 0.1) ** 2 - (y - 0.1) ** 2, 2, 2),
        (lambda x, y: 1e-6 - (x - 0.3) ** 2, 0.004, 1),
        (lambda x, y: 1e-5 - (x**2 - 0.25) ** 2 - y**2, 2e-5 * np.pi, 2),
    ],
)
def test_every_branch_and_small_loop_is_kept(score, area, n_parts):
    boundary = compute_boundary(
        lambda X: score(*X.T), SQUARE, method="analytic", **UNIT
    )
    assert boundary.regions[1].area == pytest.approx(
        area, rel=0.1 if area < 1e-3 else 0.01
    )
    assert len(boundary.regions[1].geoms) == n_parts
    x, y = vertices(boundary).T
    slopes = np.hypot(
        score(x + 1e-7, y) - score(x, y), score(x, y + 1e-7) - score(x, y)
    )
    assert (np.abs(score(x, y)) <= slopes + 1e-13).all()  # within 1e-7 of the curve


@given(
    st.floats(0, np.pi),
    st.tuples(st.floats(-0.5, 0.5), st.floats(-0.5, 0.5)),
    st.tuples(st.floats(-2, 0.3), st.floats(-3, 0)),
    st.sampled_from([(1, 1), (-1, 1), (-1, 0)]),
)
def test_any_ellipse_hyperbola_or_cross_is_exact(angle, centre, sizes, kind):
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])

    def conic(X):
        u, v = ((X - centre) @ turn / 10 ** np.array(sizes)).T
        return kind[1] - kind[0] * u**2 - v**2

    boundary = compute_boundary(conic, SQUARE, method="analytic", **UNIT)
    assert_true(boundary, lambda X: conic(X) > 0, most=1e-4)


@given(st.floats(0, np.pi), st.floats(-0.5, 0.5), st.floats(0.3, 3), st.floats(-6, -4))
@example(1.6, 0.451171875, 1.0, -5.0)  # a ridge lies right beside the saddle
def test_the_gap_of_a_narrow_hyperbola_is_not_cut_across(angle, centre, slope, gap):
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])

    def hyperbola(X):
        u, v = ((X - centre) @ turn).T
        return 10**gap + (slope * u) ** 2 - v**2

    boundary = compute_boundary(hyperbola, SQUARE, method="analytic", **UNIT)
    near = centre + np.random.default_rng(0).uniform(-0.03, 0.03, (5000, 2))
    assert in_own_region(boundary, near, hyperbola(near) > 0).mean() > 0.997


def test_a_conic_may_miss_the_window():
    boundary = compute_boundary(
        lambda X: (X**2).sum(axis=1) - 9, SQUARE, method="analytic"
    )
    assert (list(boundary.regions), boundary.borders) == ([0], {})
    assert boundary.equation() == "x0^2 + x1^2 - 9 = 0"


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
    weights = model[-1].coef_[0] / (scaler.scale_ if is_scaled else 1)
    expected = dict(zip(map(tuple, expand.powers_.tolist()), weights, strict=True))
    expected[0, 0] = model[-1].intercept_[0] - (
        weights @ scaler.mean_ if is_scaled else 0
    )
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

    boundary = plot_boundary(None, make_pipeline(*steps, final), X, y).boundary
    assert boundary.exact
    assert boundary.regions[1].area == pytest.approx(1.5 * np.pi, rel=0.1)
    assert_true(boundary, lambda X: final.predict(steps.transform(X)), most=1e-4)


@pytest.mark.parametrize("steepness", [1, 8, 300])
def test_the_ellipse_of_a_function_that_returns_a_probability(steepness):
    def probability(X):
        return expit(steepness * (1 - X[:, 0] ** 2 - 4 * X[:, 1] ** 2))

    X = np.random.default_rng(0).uniform(-2, 2, (80, 2))
    y = np.where(probability(X) > 0.5, "in", "beyond")
    display = plot_boundary(None, probability, X, y, "analytic", markers=["x", "o"])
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
        TunedThresholdClassifierCV(logistic(PolynomialFeatures(3)), scoring="f1"),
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
    X, y = BLOBS[0].astype(np.float32), BLOBS[1]
    assert_true(compute_boundary(model.fit(X, y), X, y, "analytic"), model, most=1e-4)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "model",
    [
        SVC(),
        SVC(gamma=1e-9),
        OneVsRestClassifier(SVC(gamma=1e-9)),
        KNeighborsClassifier(),
        MLPClassifier(max_iter=5),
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


def test_an_equation_keeps_small_real_terms_and_drops_noise():
    X = pd.DataFrame({"age": [18, 60], "salary": [15_000, 150_000]})
    boundary = compute_boundary(lambda X: 0.2 * X.age - 3e-10 * X.salary**2 - 5, X)
    assert boundary.equation() == "-3e-10*salary^2 + 0.2*age - 5 = 0"
    assert boundary.equation(latex=True) == (
        r"$-3{\times}10^{-10}\,\mathrm{salary}^{2} + 0.2\,\mathrm{age} - 5 = 0$"
    )


@pytest.mark.parametrize(
    "name", ["x_1", "cost ($)", "a^b", "5% & {up}", "a\\b", "größe", "#~'"]
)
def test_mathtext_draws_an_equation_with_any_name(name):
    X = pd.DataFrame(SQUARE, columns=[name, "y"])
    boundary = compute_boundary(lambda X: X[name] ** 2 - X.y - 0.123456, X)
    assert name in boundary.equation()
    assert "0.12 " in boundary.equation(digits=2)
    assert MathTextParser("path").parse(boundary.equation(latex=True)).width > 50


def test_more_classes_need_a_pair_for_an_equation():
    model = logistic().fit(BLOBS[0], np.array(list("abc"))[BLOBS[1]])
    boundary = compute_boundary(model, BLOBS[0])
    slope = (model[-1].coef_[2] - model[-1].coef_[1])[0]
    assert boundary.polynomial is None
    assert boundary.equation(between=("b", "c")).startswith(f"{slope:.4g}*x0")
    for between in (None, ("a", "z")):
        with pytest.raises(ValueError, match=r"between.*'a', 'b', 'c'"):
            boundary.equation(between=between)
