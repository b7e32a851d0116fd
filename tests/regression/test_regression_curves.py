"""Curves, judged against predict."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import RandomForestRegressor
from sklearn.isotonic import IsotonicRegression
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, PoissonRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    PolynomialFeatures,
    SplineTransformer,
    StandardScaler,
)
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from fitplot import compute_regression, plot_regression


def polynomial(degree):
    return make_pipeline(
        StandardScaler(), PolynomialFeatures(degree), LinearRegression()
    )


@pytest.mark.parametrize("n", [10, 500])
@pytest.mark.parametrize(
    "model",
    [
        polynomial(9),
        RandomForestRegressor(10, random_state=0),
        SVR(gamma=50, C=100),
        KNeighborsRegressor(3, weights="distance"),
    ],
    ids=["degree 9", "forest", "SVR", "weighted neighbours"],
)
def test_curve_is_within_a_fifth_of_a_percent(curve_error, model, n):
    rng = np.random.default_rng(n)
    X = rng.uniform(0, 10, (n, 1))
    y = np.sin(X[:, 0]) + rng.normal(0, 0.3, n)
    fit = compute_regression(model.fit(X, y), X, y)
    assert curve_error(fit, model.predict, n=5000) < 0.002


def test_steps_of_a_tree_are_vertical_and_at_its_thresholds(wave):
    model = DecisionTreeRegressor().fit(*wave)
    fit = compute_regression(model, *wave)
    x = fit.grid[:, 0]
    steps = np.flatnonzero(np.diff(fit.prediction))
    thresholds = np.sort(model.tree_.threshold[model.tree_.feature == 0])
    assert_allclose(x[steps], thresholds, atol=1e-5, rtol=0)
    assert_allclose(x[steps + 1], thresholds, atol=1e-5, rtol=0)


def test_a_forest_takes_few_calls(wave):
    model = RandomForestRegressor(10, random_state=0).fit(*wave)
    calls = []
    compute_regression(lambda X: calls.append(len(X)) or model.predict(X), *wave)
    n_probes = 3  # which check that no answer depends on the other rows
    assert len(calls) - n_probes <= 8


def test_curve_ends_with_the_data(wave):
    fit = compute_regression(SVR().fit(*wave), *wave)
    assert (fit.grid[0], fit.grid[-1]) == (wave[0].min(), wave[0].max())
    assert (np.diff(fit.grid[:, 0]) > 0).all()


@pytest.mark.parametrize("xlim", [None, (-5, 20)])
def test_isotonic_regression_has_a_curve_just_where_it_answers(wave, xlim):
    x = wave[0][:, 0]
    y = wave[1]
    model = IsotonicRegression().fit(x, y)
    fit = compute_regression(model, x, y, xlim=xlim)
    known = fit.grid[~np.isnan(fit.prediction), 0]
    assert (known[0], known[-1]) == (x.min(), x.max())
    assert_array_equal(fit.prediction, model.predict(fit.grid[:, 0]))


@pytest.mark.parametrize("nothing", [np.nan, np.inf])
def test_a_gap_in_the_model_is_a_gap_in_the_curve(nothing):
    fit = compute_regression(
        lambda x: np.where(abs(x - 3) < 1, nothing, x), np.arange(8)
    )
    gap = fit.grid[np.isnan(fit.prediction), 0]
    assert_allclose([gap.min(), gap.max()], [2, 4], atol=1e-4)
    assert fit.polynomial is None


def test_a_random_model_ends_with_a_warning(wave):
    rng = np.random.default_rng(0)
    with pytest.warns(UserWarning, match="jumps too often"):
        fit = compute_regression(lambda X: rng.random(len(X)), *wave)
    assert len(fit.grid) < 100_000


@pytest.mark.parametrize(
    "scales", [("log", "linear"), ("linear", "log"), ("log", "log")]
)
def test_curve_is_true_on_log_axes(ax, curve_error, scales):
    X = np.geomspace(1e-3, 1e3, 40)[:, None]
    y = 2 + X[:, 0] ** 0.5 + np.sin(3 * np.log(X[:, 0]))
    ax.set(xscale=scales[0], yscale=scales[1])

    def model(X):
        return 2 + X[:, 0] ** 0.5 + np.sin(3 * np.log(X[:, 0]))

    display = plot_regression(ax, model, X, y)
    assert curve_error(display, model) < 0.002
    assert ax.get_ylim()[0] < y.min() < y.max() < ax.get_ylim()[1]


def test_narrow_ylim_makes_the_curve_finer(ax, curve_error):
    def model(x):
        return 1e3 * x**3 + np.sin(400 * x)

    display = plot_regression(ax, model, np.array([-1, 1]), ylim=(-2, 2))
    assert ax.get_ylim() == (-2, 2)
    assert curve_error(display, model) < 0.002


def test_a_wild_swing_does_not_flatten_the_points(ax, wave):
    X = wave[0][:, 0]
    y = wave[1]
    plot_regression(ax, lambda x: 4 + 1e4 * np.exp(-((x - 5) ** 2) * 50), X, y)
    assert np.ptp(ax.get_ylim()) < 1.5 * np.ptp(y)


def test_an_extrapolated_line_is_seen_whole(ax, wave):
    display = plot_regression(ax, LinearRegression().fit(*wave), *wave, xlim=(0, 500))
    assert ax.get_ylim()[1] > display.regression.prediction.max()


@settings(max_examples=20)
@given(
    st.lists(st.integers(-9, 9), min_size=2, max_size=10).filter(lambda c: c[-1]),
    st.sampled_from([(-1, 1), (0, 3), (-2, 5)]),
)
def test_coefficients_are_recovered(coefficients, window):
    function = np.polynomial.Polynomial(coefficients)
    found = compute_regression(function, np.linspace(*window, 9)).polynomial
    expected = {(i,): c for i, c in enumerate(coefficients) if c}
    assert found == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e4])
@pytest.mark.parametrize("shift", [0, -7, 1e6])
def test_units_and_order_of_rows_change_only_the_axes(scale, shift):
    x = np.linspace(0, 6, 25)
    moved = (np.random.default_rng(0).permutation(x) + shift) * scale
    fit = compute_regression(lambda v: np.sin(v / scale - shift), moved)
    drawn = np.interp(x, fit.grid[:, 0] / scale - shift, fit.prediction)
    assert_allclose(drawn, np.sin(x), atol=1e-6)


@pytest.mark.parametrize(
    "model",
    [
        SVR(gamma=1e-4),
        KernelRidge(kernel="rbf"),
        DecisionTreeRegressor(),
        PoissonRegressor(),
        make_pipeline(SplineTransformer(), LinearRegression()),
    ],
)
def test_other_models_have_no_equation(wave, model):
    fit = compute_regression(model.fit(*wave), *wave)
    assert fit.polynomial is None
    with pytest.raises(ValueError, match="Only a polynomial"):
        fit.equation()


@pytest.mark.parametrize("scaled", [False, True])
def test_degree_nine_on_hand_made_columns(ax, curve_error, scaled):
    level = np.arange(1, 11)[:, None] / (10 if scaled else 1)
    salary = np.array([41, 48, 62, 77, 115, 148, 210, 290, 520, 960]) * 1000
    expand = PolynomialFeatures(9)
    X = expand.fit_transform(level)
    model = LinearRegression().fit(X, salary)
    display = plot_regression(ax, model, X, salary)
    fit = display.regression
    assert_allclose(fit.prediction, model.predict(expand.transform(fit.grid)), 1e-7)
    assert curve_error(display, model.predict) < 0.002
    assert_array_equal(display.scatter_.get_offsets(), np.c_[level, salary])
    assert (fit.held, display.note_, ax.get_ylabel()) == ({}, None, "y")
    assert fit.polynomial[9,] == pytest.approx(model.coef_[9], rel=1e-5)


@pytest.mark.parametrize("scale", [StandardScaler(), FunctionTransformer(np.negative)])
def test_no_spike_of_a_large_forest_is_missed(scale):
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 10, (5000, 1))
    y = np.sin(X[:, 0]) + rng.normal(0, 0.3, 5000)
    model = make_pipeline(scale, RandomForestRegressor(8, random_state=0)).fit(X, y)
    fit = compute_regression(model, X, y)
    trees = [tree.tree_ for tree in model[-1].estimators_]
    splits = np.unique(np.concatenate([t.threshold[t.feature == 0] for t in trees]))
    treads = ((splits[1:] + splits[:-1]) / 2)[np.diff(splits) > 2e-5]
    slope, shift = np.polyfit(scale.transform(X)[:, 0], X[:, 0], 1)
    x = slope * treads + shift
    drawn = np.interp(x, fit.grid[:, 0], fit.prediction)
    assert_allclose(drawn, model.predict(x[:, None]), rtol=0, atol=1e-9)


def test_a_step_narrower_than_any_sampling_is_drawn_from_other_rows():
    model = DecisionTreeRegressor().fit(
        [[0], [0.3001], [0.30012], [0.30014]], [0, 0, 9, 0]
    )
    assert compute_regression(model, [[0], [1]]).prediction.max() == 9
