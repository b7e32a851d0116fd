"""Bands, judged against R, textbook formulas and simulation."""

import json

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor, VotingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import ARDRegression, BayesianRidge, LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler, TargetEncoder
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

from fitplot import compute_regression
from fitplot._core.model import refit
from fitplot.regression.bands import least_squares

from helpers import reference_file

BANDS = ["confidence", "prediction"]
Z = stats.norm.ppf(0.975)


def textbook(design, y, new, band, level=0.95):
    """The interval for a design of full rank."""
    inverse = np.linalg.inv(design.T @ design)
    beta = inverse @ design.T @ y
    freedom = len(y) - design.shape[1]
    variance = np.sum((y - design @ beta) ** 2) / freedom
    spread = np.einsum("ij,jk,ik->i", new, inverse, new) + (band == "prediction")
    half = stats.t.ppf((1 + level) / 2, freedom) * np.sqrt(variance * spread)
    return new @ beta - half, new @ beta + half


def powers(x, degree):
    return np.vander(np.ravel(x), degree + 1, increasing=True)


@pytest.mark.parametrize("band", BANDS)
@pytest.mark.parametrize("by_hand", [False, True])
def test_cars_match_r(band, by_hand):
    cars = pd.read_csv(reference_file("cars.csv"))
    points = pd.DataFrame(
        json.loads(reference_file("cars_lm.json").read_text())["points"]
    )
    X, model = cars[["speed"]], make_pipeline(PolynomialFeatures(2), LinearRegression())
    if by_hand:
        X, model = X.assign(square=cars["speed"] ** 2), LinearRegression()
    model.fit(X, cars["dist"])
    fit = compute_regression(model, X, cars["dist"], band=band, xlim=(5, 25))
    found = {"fit": fit.prediction, f"{band[:4]}_lower": fit.lower}
    for column, values in (found | {f"{band[:4]}_upper": fit.upper}).items():
        at_speeds = np.interp(points["speed"], fit.grid[:, 0], values)
        assert_allclose(at_speeds, points[column], atol=1e-8, rtol=0)


@pytest.mark.parametrize("band", BANDS)
@pytest.mark.parametrize("intercept", [True, False])
def test_a_bias_column_costs_no_freedom(wave, band, intercept):
    X, y = wave
    final = LinearRegression(fit_intercept=intercept)
    model = make_pipeline(PolynomialFeatures(3), final).fit(X, y[:, None])
    fit = compute_regression(model, X, y[:, None], band=band, level=0.8)
    expected = textbook(powers(X, 3), y, powers(fit.grid, 3), band, 0.8)
    assert_allclose((fit.lower, fit.upper), expected, atol=1e-8, rtol=0)
    assert fit.band_name == f"80% {band} band"


def test_line_through_the_origin(wave):
    X, y = wave
    model = LinearRegression(fit_intercept=False).fit(X, y)
    fit = compute_regression(model, X, y, band="confidence")
    assert_allclose((fit.lower, fit.upper), textbook(X, y, fit.grid, "confidence"))


@pytest.mark.parametrize("band", BANDS)
@pytest.mark.parametrize("features", ["area", ["area", "rooms"]])
def test_full_one_hot_coding(houses, band, features):
    model, X, y = houses
    fit = compute_regression(model, X, y, features=features, band=band)

    def coded(rows):
        age = rows["age"].fillna(X["age"].mean())
        towns = [rows["town"] == town for town in ("north", "south", "west")]
        return np.column_stack([*towns, rows["area"], age, rows["rooms"]])

    expected = textbook(coded(X), y.to_numpy(), coded(fit.to_features(fit.grid)), band)
    assert_allclose((fit.lower, fit.upper), expected, atol=1e-8, rtol=0)


def test_rows_that_an_imputer_filled_count_for_the_band(houses):
    model, X, y = houses
    with pytest.warns(UserWarning, match="rows are left out"):
        by_age = compute_regression(model, X, y, features="age", band="prediction")
    by_area = compute_regression(model, X, y, features="area", band="prediction")
    here = np.interp(by_area.held["age"], by_age.grid[:, 0], by_age.upper)
    there = np.interp(by_age.held["area"], by_area.grid[:, 0], by_area.upper)
    assert here == pytest.approx(there)


def test_rows_that_the_model_cannot_have_seen_do_not(wave):
    X, y = wave
    model = LinearRegression().fit(X, y)
    with pytest.warns(UserWarning, match="2 of 82 rows"):
        fit = compute_regression(
            model, np.r_[X, [[np.nan], [2]]], np.r_[y, 1, np.nan], band="confidence"
        )
    assert_allclose(fit.lower, compute_regression(model, X, y, band="confidence").lower)


def test_holding_an_impossible_row_warns(wave):
    x, y = wave
    X = np.column_stack([x, np.eye(3)[np.arange(80) % 3]])
    model = LinearRegression().fit(X, y)
    with pytest.warns(UserWarning, match="one-hot"):
        compute_regression(model, X, y, features=0, band="confidence")
    fit = compute_regression(model, X, y, features=0, at=X[0], band="confidence")
    expected = textbook(X, y, fit.to_features(fit.grid), "confidence")
    assert_allclose((fit.lower, fit.upper), expected)


@pytest.mark.parametrize(
    "convert",
    [sparse.csr_array, np.float32, lambda X: X * [1e-6, 1e-5], lambda X: X + 1e9],
    ids=["sparse", "float32", "tiny", "far"],
)
def test_awkward_designs_give_the_same_band(hill, convert):
    X, y = hill

    def width(X):
        model = LinearRegression().fit(X, y)
        fit = compute_regression(model, X, y, features=0, band="confidence")
        return (fit.upper - fit.lower)[[0, -1]]

    assert_allclose(width(convert(X)), width(X), rtol=1e-4)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("degree", [4, 9, 14])
def test_raw_high_powers_are_not_taken_for_other_rows(wave, degree, dtype):
    X, y = (values.astype(dtype) for values in wave)
    model = make_pipeline(PolynomialFeatures(degree), LinearRegression()).fit(X, y)
    fit = compute_regression(model, X, y, band="prediction")
    low, high = (np.interp(X[:, 0], fit.grid[:, 0], v) for v in (fit.lower, fit.upper))
    assert np.mean((low < y) & (y < high)) >= 0.9


def test_batches_give_the_same_band(wave, monkeypatch):
    model = make_pipeline(PolynomialFeatures(3), LinearRegression()).fit(*wave)
    whole = compute_regression(model, *wave, band="confidence")
    monkeypatch.setattr(least_squares, "_CELLS_IN_BATCH", 28)
    assert_allclose(
        compute_regression(model, *wave, band="confidence").lower, whole.lower
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda X, y: (X[:40], y[:40]),
        lambda X, y: (X[1:], y[1:]),
        lambda X, y: (X, y[::-1]),
        lambda X, y: (X, y + 0.01),
        lambda X, y: (np.r_[X, X], np.r_[y, y]),
    ],
    ids=["half", "all but one", "misaligned", "shifted", "twice"],
)
def test_other_rows_are_refused(wave, change):
    model = LinearRegression().fit(*wave)
    with pytest.raises(ValueError, match="fitted on"):
        compute_regression(model, *change(*wave), band="confidence")


def test_a_weighted_fit_is_refused(wave):
    model = LinearRegression().fit(*wave, sample_weight=wave[0][:, 0])
    with pytest.raises(ValueError, match="sample_weight"):
        compute_regression(model, *wave, band="confidence")


def test_no_degrees_of_freedom():
    X, y = powers([0.1, 0.4, 0.5, 0.9], 3), [1, 3, 2, 5]
    with pytest.raises(ValueError, match="no degrees of freedom"):
        compute_regression(LinearRegression().fit(X, y), X, y, band="confidence")


@pytest.mark.parametrize("model", [LinearRegression(), Ridge()])
def test_band_needs_y(wave, model):
    with pytest.raises(ValueError, match="band needs y"):
        compute_regression(model.fit(*wave), wave[0], band="confidence")


@pytest.mark.parametrize("final", [BayesianRidge(), ARDRegression()])
def test_bayesian_deviation_includes_the_noise(wave, final):
    model = make_pipeline(StandardScaler(), PolynomialFeatures(3), final).fit(*wave)
    mean, new = (compute_regression(model, *wave, band=band) for band in BANDS)
    deviation = model.predict(new.grid, return_std=True)[1]
    assert_allclose(new.upper - new.prediction, Z * deviation)
    assert_allclose(
        mean.upper - mean.prediction, Z * np.sqrt(deviation**2 - 1 / final.alpha_)
    )
    assert mean.band_name == "95% credible band"


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize(
    "noise",
    [{"kernel": RBF(1.5), "alpha": 0.1}, {"kernel": RBF(1.5) + WhiteKernel(0.1)}],
    ids=["alpha", "white kernel"],
)
def test_gaussian_process_noise_counts_once(wave, noise, normalize):
    X, y = pd.DataFrame({"x": wave[0][:, 0]}), 30 * wave[1]
    model = GaussianProcessRegressor(**noise, optimizer=None, normalize_y=normalize)
    mean, new = (compute_regression(model.fit(X, y), X, y, band=band) for band in BANDS)
    across = RBF(1.5)(mean.grid, wave[0])
    inverse = np.linalg.inv(RBF(1.5)(wave[0]) + 0.1 * np.eye(80))
    latent = 1 - np.einsum("ij,jk,ik->i", across, inverse, across)
    scale = Z * (y.std() if normalize else 1)
    assert_allclose(mean.upper - mean.prediction, scale * np.sqrt(latent), rtol=1e-6)
    assert_allclose(
        new.upper - new.prediction, scale * np.sqrt(latent + 0.1), rtol=1e-6
    )


def test_an_unknown_deviation_is_named_as_such(wave):
    class Own:
        def predict(self, X, return_std=False):
            return (X[:, 0], np.full(len(X), 2.0)) if return_std else X[:, 0]

    fit = compute_regression(Own(), *wave, band="prediction")
    assert_allclose(fit.upper - fit.prediction, 2 * Z)
    assert fit.band_name == "95% band (model's own SD)"


@pytest.mark.parametrize(
    "model",
    [RandomForestRegressor(10, random_state=0), KNeighborsRegressor()],
    ids=["forest", "neighbours"],
)
def test_prediction_bands_cover_new_rows(model):
    covered = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        x = rng.uniform(0, 10, 2200)
        y = np.sin(x) + rng.normal(0, 0.3, len(x))
        rows = x[:200, None], y[:200]
        fit = compute_regression(
            model.fit(*rows), *rows, band="prediction", xlim=(0, 10)
        )
        low, high = (np.interp(x, fit.grid[:, 0], v) for v in (fit.lower, fit.upper))
        covered.append(((low <= y) & (y <= high))[200:].mean())
    assert 0.92 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize("n_features", [1, 2])
def test_bootstrap_of_a_linear_model_is_near_the_exact_band(n_features):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, n_features)) * [1, 5][:n_features]
    y = X.sum(axis=1) + rng.normal(size=300)
    exact, resampled = (
        compute_regression(model.fit(X, y), X, y, band="confidence")
        for model in (LinearRegression(), Ridge(1e-9))
    )
    misses = np.abs([resampled.lower - exact.lower, resampled.upper - exact.upper])
    assert (misses < 0.2 * (exact.upper - exact.lower)).all()
    assert resampled.band_name == "95% confidence band (bootstrap)"


def test_the_dummys_zero_deviation_is_not_used(wave):
    fit = compute_regression(DummyRegressor().fit(*wave), *wave, band="confidence")
    assert_allclose(fit.upper - fit.lower, 2 * Z * stats.sem(wave[1]), rtol=0.2)


@pytest.mark.parametrize("band", BANDS)
def test_refits_depend_on_the_seed_alone(wave, band):
    model = ExtraTreeRegressor(max_depth=4).fit(*wave)  # itself unseeded

    def upper(**options):
        return compute_regression(model, *wave, band=band, level=0.9, **options).upper

    first = upper()
    with parallel_config(backend="threading"):
        assert_array_equal(upper(n_jobs=2), first)
    assert not np.array_equal(upper(random_state=1), first)


def test_refits_run_in_other_processes(houses):
    ols, X, y = houses
    model = make_pipeline(ols[0], Ridge()).fit(X, y)
    one, two = (
        compute_regression(model, X, y, features="area", band="prediction", n_jobs=n)
        for n in (None, 2)
    )
    assert_allclose(one.upper, two.upper)


@pytest.mark.parametrize(
    "wrap",
    [
        FrozenEstimator,
        lambda model: make_pipeline(FrozenEstimator(model)),
        lambda model: GridSearchCV(model, {"max_depth": [3]}, cv=2),
    ],
    ids=["frozen", "frozen in a pipeline", "search"],
)
def test_wrapped_models_are_really_refitted(wave, wrap):
    tree = DecisionTreeRegressor(max_depth=3).fit(*wave)
    plain = compute_regression(tree, *wave, band="prediction")
    wrapped = compute_regression(wrap(tree).fit(*wave), *wave, band="prediction")
    assert_array_equal(wrapped.upper, plain.upper)


def test_target_encoding_is_refitted(houses):
    _, X, y = houses
    columns = make_column_transformer(
        (TargetEncoder(), ["town"]), ("passthrough", ["area"])
    )
    model = make_pipeline(columns, LinearRegression()).fit(X, y)
    fit = compute_regression(model, X, y, features="area", band="prediction")
    assert fit.band_name == "95% prediction band (out-of-fold)"


@pytest.mark.parametrize("band", BANDS)
def test_isotonic_refits_have_gaps_at_the_ends(wave, band):
    x, y = wave[0][:, 0], wave[1]
    fit = compute_regression(IsotonicRegression().fit(x, y), x, y, band=band)
    assert np.mean(fit.upper > fit.lower) > 0.95


def test_what_cannot_be_refitted_is_refused(wave):
    ridge = Ridge().fit(*wave)
    voting = VotingRegressor([("frozen", FrozenEstimator(ridge))]).fit(*wave)
    too_many = KNeighborsRegressor(80).fit(*wave)
    for model in (ridge.predict, voting, too_many):
        with pytest.raises(ValueError, match="can be refitted"):
            compute_regression(model, *wave, band="prediction")


def test_too_few_rows_for_the_level(wave):
    X, y = wave[0][:18], wave[1][:18]
    with pytest.raises(ValueError, match="at least 19 rows"):
        compute_regression(Ridge().fit(X, y), X, y, band="prediction")


def test_a_bootstrap_of_other_data_warns(wave):
    X, y = wave
    with pytest.warns(UserWarning, match="do not resemble"):
        compute_regression(Ridge().fit(X, y), X, y + 5, band="confidence")


def test_progress_shows_only_when_the_work_is_long(wave, capsys, monkeypatch):
    model = Ridge().fit(*wave)
    monkeypatch.setattr(refit, "_QUIET_SECONDS", 60)
    compute_regression(model, *wave, band="prediction")
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(refit, "_QUIET_SECONDS", 0)
    compute_regression(model, *wave, band="prediction")
    assert "Refitting" in capsys.readouterr().err
