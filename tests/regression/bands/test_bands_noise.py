"""The rule for uneven noise, judged by formulas and by simulation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.linear_model import (
    BayesianRidge,
    GammaRegressor,
    LinearRegression,
)
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

from fitplot import compute_regression

from regression.bands.tools import (
    ARMS,
    BANDS,
    ROWS,
    Z,
    caption,
    edges_at,
    fanning_rows,
    holds,
    powers,
    textbook,
)
from regression.stand_ins import Line

PROCESS = GaussianProcessRegressor(900 * RBF(10) + WhiteKernel(36), optimizer=None)


@pytest.mark.parametrize(
    ("model", "is_skewed"),
    [
        (LinearRegression(), False),
        (LinearRegression(), True),
        (BayesianRidge(), True),
        (KNeighborsRegressor(20), True),
        (PROCESS, False),
    ],
    ids=["least squares", "skewed", "Bayesian", "out-of-fold", "process"],
)
def test_prediction_bands_follow_growing_noise(model, is_skewed):
    new, truth = fanning_rows(5000, 99, is_skewed)
    x = new[:, 0]
    inside = []
    for seed in range(5):
        rows = fanning_rows(300, seed, is_skewed)
        fit = compute_regression(model.fit(*rows), *rows, band="prediction")
        assert "local noise" in fit.band_name
        inside.append(holds(fit, x, truth))
    for fifth in (x < 2.8, x > 8.2):
        assert 0.9 < np.array(inside)[:, fifth].mean() < 0.99


@pytest.mark.parametrize(
    ("model", "n_trials"), [(LinearRegression(), 100), (BayesianRidge(), 50)]
)
def test_confidence_bands_hold_the_mean_at_the_noisy_end(model, n_trials):
    held = 0
    for seed in range(n_trials):
        rows = fanning_rows(100, seed)
        fit = compute_regression(model.fit(*rows), *rows, band="confidence")
        held += holds(fit, 9.5, 28.5)
    assert held >= 0.9 * n_trials


def test_even_noise_seldom_leaves_the_exact_band():
    names = []
    for seed in range(100):
        x, noise = np.random.default_rng(seed).standard_t(5, size=(2, 60))
        X = x[:, None]
        y = x + noise
        fit = compute_regression(LinearRegression().fit(X, y), X, y, band="confidence")
        names.append(fit.band_name)
    assert names.count("95% confidence band") >= 96


@pytest.fixture(params=["formula", "refits"])
def fitted_doses(request, doses):
    encoder, X, y = doses
    exact = make_pipeline(encoder, LinearRegression())
    model = exact if request.param == "formula" else Line(ARMS)
    return model.fit(X, y), X, y


@pytest.mark.usefixtures("few_refits")
def test_each_level_gets_its_own_noise(fitted_doses):
    model, X, y = fitted_doses
    fits = compute_regression(model, X, y, by="arm", band="prediction")
    along = compute_regression(model, X, y, features="arm", band="prediction")
    expected = 2 * Z * np.array([1, 5, 1])
    widths = [np.mean(fits[arm].upper - fits[arm].lower) for arm in "abc"]
    assert_allclose(widths, expected, rtol=0.2)
    assert_allclose(along.upper - along.lower, expected, rtol=0.2)


def line_of(library, X, y):
    if library == "scikit-learn":
        return LinearRegression().fit(X, y)
    sm = pytest.importorskip("statsmodels.api")
    return sm.OLS(y, sm.add_constant(X)).fit()


LIBRARIES = ["scikit-learn", "statsmodels"]


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("band", BANDS)
def test_constant_noise_gives_the_textbook_band(library, band):
    X, y = fanning_rows(200, seed=0)
    fit = compute_regression(line_of(library, X, y), X, y, band=band, noise="constant")
    expected = textbook(powers(X, 1), y, powers(fit.grid, 1), band)
    assert_allclose((fit.lower, fit.upper), expected)


@pytest.mark.parametrize("library", LIBRARIES)
def test_varying_noise_gives_the_sandwich_even_where_it_is_even(library):
    X = ROWS[["a"]].to_numpy()
    y = ROWS["b"].to_numpy()
    model = line_of(library, X, y)
    fit = compute_regression(model, X, y, band="confidence", noise="varying")
    moves = [
        np.polyval(np.polyfit(X[k, 0], y[k], 1), fit.grid[:, 0]) - fit.prediction
        for k in ~np.eye(72, dtype=bool)
    ]
    half = stats.t.ppf(0.975, 70) * np.linalg.norm(moves, axis=0)
    assert_allclose(fit.upper - fit.prediction, half)


@pytest.mark.parametrize("band", BANDS)
def test_both_libraries_follow_the_noise_alike(band):
    X, y = fanning_rows(150, seed=0, is_skewed=True)
    ours, theirs = (
        compute_regression(line_of(library, X, y), X, y, band=band)
        for library in LIBRARIES
    )
    assert ours.band_name == theirs.band_name != f"95% {band} band"
    assert_allclose(edges_at(ours, X[:, 0]), edges_at(theirs, X[:, 0]), atol=1e-4)


def test_the_caption_gives_koenkers_p_value():
    X, y = fanning_rows(25, seed=1)
    design = powers(X, 1)
    hat = design @ np.linalg.pinv(design)
    sizes = np.abs(y - hat @ y) / np.sqrt(1 - hat.diagonal())
    ranks = stats.rankdata(X[:, 0])
    explained = np.polyval(np.polyfit(ranks, sizes, 2), ranks)
    pvalue = stats.chi2.sf(25 * explained.var() / sizes.var(), 2)
    model = LinearRegression().fit(X, y)
    assert f"(p = {pvalue:.2g})" in caption(model, X, y, band="confidence")
    assert "Koenker" not in caption(model, X, y, band="confidence", noise="varying")


@pytest.mark.parametrize("at", [None, {"arm": "a"}, {"arm": "b"}])
@pytest.mark.usefixtures("few_refits")
def test_a_prediction_band_holds_the_points_under_it(fitted_doses, at):
    model, X, y = fitted_doses
    fit = compute_regression(model, X, y, features="dose", at=at, band="prediction")
    assert 0.9 < holds(fit, fit.points[:, 0], fit.observed).mean() < 0.99


def test_a_prediction_band_holds_points_that_are_ratios():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 2))
    y = np.exp(X @ [0.3, 1.5]) * rng.gamma(20, 1 / 20, 1000)
    model = GammaRegressor(alpha=0).fit(X, y)
    fit = compute_regression(model, X, y, features=0, at={1: 2.0}, band="prediction")
    assert 0.93 < holds(fit, fit.points[:, 0], fit.observed).mean() < 0.97


def test_a_few_rows_far_out_raise_no_spike():
    X, y = fanning_rows(300, seed=0)
    X = np.r_[X, [[11], [12], [13]]]
    y = np.r_[y, 90, -60, 160]
    fit = compute_regression(LinearRegression().fit(X, y), X, y, band="prediction")
    margin = fit.upper - fit.prediction
    assert margin.max() < 1.5 * np.interp(9, fit.grid[:, 0], margin)


@pytest.mark.parametrize("n_rows", [5, 20])
def test_varying_noise_on_few_rows_is_not_narrow(wave, n_rows):
    X = wave[0][:n_rows]
    y = wave[1][:n_rows]
    model = LinearRegression().fit(X, y)
    even, uneven = (
        compute_regression(model, X, y, band="prediction", noise=noise, level=0.99)
        for noise in ("constant", "varying")
    )
    assert np.mean(uneven.upper - uneven.lower) > 0.75 * np.mean(
        even.upper - even.lower
    )


@pytest.mark.parametrize("noise", ["auto", "varying"])
def test_an_exact_fit_has_no_noise_to_follow(wave, noise):
    X = wave[0]
    y = 2 * wave[0][:, 0]
    model = LinearRegression().fit(X, y)
    fit = compute_regression(model, X, y, band="prediction", noise=noise)
    assert_allclose(fit.upper, fit.prediction)


def test_each_value_of_a_number_gets_the_noise_of_its_rows():
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 1, (1500, 2))
    y = X.sum(axis=1) + rng.normal(0, 0.1 + X[:, 1])
    model = LinearRegression().fit(X, y)
    fits = compute_regression(model, X, y, features=0, by=1, band="prediction")
    for fit in fits.values():
        assert 0.9 < holds(fit, fit.points[:, 0], fit.observed).mean() < 0.99


def test_levels_that_the_model_does_not_see_get_their_own_noise(doses):
    _, X, y = doses
    model = LinearRegression().fit(X[["dose"]], y)
    fits = compute_regression(model, X[["dose"]], y, by=X["arm"], band="prediction")
    widths = [np.mean(fits[arm].upper - fits[arm].lower) for arm in "abc"]
    assert_allclose(widths, 2 * Z * np.array([1, 5, 1]), rtol=0.2)
