"""Bands of least squares, judged against R and textbook formulas."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats
from sklearn.linear_model import (
    ARDRegression,
    BayesianRidge,
    LinearRegression,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    OneHotEncoder,
    PolynomialFeatures,
)

from fitplot import compute_regression
from fitplot.regression.bands import least_squares

from helpers import reference_file
from regression.bands.tools import (
    BANDS,
    ROWS,
    R,
    Z,
    edges_at,
    logistic,
    powers,
    textbook,
)
from regression.stand_ins import TOWNS, coded


@pytest.mark.parametrize(("band", "by_hand"), [(BANDS[0], True), (BANDS[1], False)])
def test_cars_match_r(band, by_hand):
    cars = pd.read_csv(reference_file("cars.csv"))
    points = pd.DataFrame(
        json.loads(reference_file("cars_lm.json").read_text())["points"]
    )
    X = cars[["speed"]]
    model = make_pipeline(PolynomialFeatures(2), LinearRegression())
    if by_hand:
        X = X.assign(square=cars["speed"] ** 2)
        model = LinearRegression()
    model.fit(X, cars["dist"])
    fit = compute_regression(model, X, cars["dist"], band=band, xlim=(5, 25))
    found = {"fit": fit.prediction, f"{band[:4]}_lower": fit.lower}
    for column, values in (found | {f"{band[:4]}_upper": fit.upper}).items():
        at_speeds = np.interp(points["speed"], fit.grid[:, 0], values)
        assert_allclose(at_speeds, points[column], atol=1e-8, rtol=0)


@pytest.mark.parametrize(("band", "intercept"), [(BANDS[0], False), (BANDS[1], True)])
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
    fit = compute_regression(model, X, y, band="confidence", noise="constant")
    assert_allclose((fit.lower, fit.upper), textbook(X, y, fit.grid, "confidence"))


@pytest.mark.parametrize(
    ("band", "features"), [("confidence", "area"), ("prediction", ["area", "rooms"])]
)
def test_full_one_hot_coding(encoded_houses, band, features):
    model, X, y = encoded_houses
    fit = compute_regression(model, X, y, features=features, band=band)
    design = coded(X, TOWNS, filler=X["age"].mean())
    along = coded(fit.to_features(fit.grid), TOWNS)
    expected = textbook(design, y.to_numpy(), along, band)
    assert_allclose((fit.lower, fit.upper), expected, atol=1e-8, rtol=0)


def test_holding_an_impossible_row_warns(wave):
    x, y = wave
    X = np.column_stack([x, np.eye(3)[np.arange(80) % 3]])
    model = LinearRegression().fit(X, y)
    with pytest.warns(UserWarning, match="one-hot"):
        compute_regression(model, X, y, features=0, at=0 * X[0], band="confidence")
    fit = compute_regression(model, X, y, features=0, at=X[0], band="confidence")
    expected = textbook(X, y, fit.to_features(fit.grid), "confidence")
    assert_allclose((fit.lower, fit.upper), expected)


def test_awkward_designs_give_the_same_band(hill):
    X, y = hill

    def width(X):
        model = LinearRegression().fit(X, y)
        fit = compute_regression(model, X, y, features=0, band="confidence")
        return (fit.upper - fit.lower)[[0, -1]]

    plain = width(X)
    for awkward in sparse.csr_array(X), np.float32(X), X * [1e-6, 1e-5], X + 1e9:
        assert_allclose(width(awkward), plain, rtol=1e-4)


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


def test_a_fit_whose_weights_are_not_passed_is_refused(wave):
    model = LinearRegression().fit(*wave, sample_weight=wave[0][:, 0])
    with pytest.raises(ValueError, match="sample_weight"):
        compute_regression(model, *wave, band="confidence")


def test_no_degrees_of_freedom():
    X = powers([0.1, 0.4, 0.5, 0.9], 3)
    y = [1, 3, 2, 5]
    with pytest.raises(ValueError, match="no degrees of freedom"):
        compute_regression(LinearRegression().fit(X, y), X, y, band="confidence")


@pytest.mark.parametrize("final", [BayesianRidge(), ARDRegression()])
@pytest.mark.parametrize("with_y", [True, False])
def test_a_posterior_counts_the_intercept_and_the_noise_once(hill, final, with_y):
    X = np.c_[hill[0] + 100, np.cos(np.arange(60))]
    y = hill[1]
    model = final.fit(X, y)
    mean, new = (
        compute_regression(model, X, y if with_y else None, features=1, band=band)
        for band in BANDS
    )
    kept = model.coef_ != 0
    centred = (mean.to_features(mean.grid) - X.mean(axis=0))[:, kept]
    variance = ((centred @ model.sigma_) * centred).sum(axis=1) + 1 / model.alpha_ / 60
    assert_allclose(mean.upper - mean.prediction, Z * np.sqrt(variance), rtol=1e-6)
    variance += 1 / model.alpha_
    assert_allclose(new.upper - new.prediction, Z * np.sqrt(variance), rtol=1e-6)
    assert mean.band_name == "95% credible band"
    assert new.band_name == "95% prediction band (posterior)"


def test_a_posterior_with_more_columns_than_rows():
    X = np.random.default_rng(0).normal(size=(12, 20))
    y = 3 * X[:, 0] + np.cos(np.arange(12))
    model = BayesianRidge().fit(X, y)
    fit = compute_regression(model, X, y, features=0, band="confidence")
    own = X - X.mean(axis=0)
    new = fit.to_features(fit.grid) - X.mean(axis=0)
    sigma = np.linalg.inv(model.alpha_ * own.T @ own + model.lambda_ * np.eye(20))
    variance = ((new @ sigma) * new).sum(axis=1) + 1 / model.alpha_ / 12
    assert_allclose(fit.upper - fit.prediction, Z * np.sqrt(variance), rtol=1e-5)


@pytest.mark.parametrize(
    ("key", "target", "options", "method"),
    [
        ("hc3", "uneven", {}, " (HC3)"),
        ("weighted", "uneven", {"sample_weight": ROWS.weight}, ""),
        ("cr3", "clustered", {"groups": ROWS.group}, " (cluster-robust)"),
        ("logistic", "event", {}, ""),
    ],
)
@pytest.mark.parametrize("cells", [10, 2_000_000])
def test_confidence_bands_match_r(key, target, options, method, cells, monkeypatch):
    monkeypatch.setattr(least_squares, "_CELLS_IN_BATCH", cells)
    X = ROWS[["a"]].to_numpy()
    y = ROWS[target]
    model = logistic() if key == "logistic" else LinearRegression()
    model.fit(X, y, sample_weight=options.get("sample_weight"))
    fit = compute_regression(model, X, y, band="confidence", xlim=(0, 8), **options)
    theirs = [R[key]["confidence"][end] for end in ("lwr", "upr")]
    assert_allclose(edges_at(fit, R[key]["at"]["a"]), theirs, atol=1e-8, rtol=0)
    assert fit.band_name == "95% confidence band" + method


def test_weights_that_do_not_explain_the_noise_get_the_sandwich():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, 150)
    w = rng.choice([1.0, 20.0], 150)
    y = x + rng.normal(size=150)
    model = LinearRegression().fit(x[:, None], y, sample_weight=w)
    fit = compute_regression(model, x[:, None], y, band="confidence", sample_weight=w)
    # HC3 is the sum of the squared changes from leaving out each row.
    moves = [
        np.polyval(np.polyfit(x[k], y[k], 1, w=w[k] ** 0.5), fit.grid[:, 0])
        for k in ~np.eye(150, dtype=bool)
    ] - fit.prediction
    half = stats.t.ppf(0.975, 148) * np.linalg.norm(moves, axis=0)
    assert_allclose(fit.upper - fit.prediction, half)


@pytest.mark.parametrize("band", BANDS)
def test_weights_have_no_scale_and_zero_drops_a_row(wave, band):
    X, y = wave
    weights = np.repeat([0, 1e3], [10, 70])
    model = make_pipeline(PolynomialFeatures(3), LinearRegression()).fit(X[10:], y[10:])
    fit = compute_regression(model, X, y, band=band, sample_weight=weights)
    expected = textbook(powers(X[10:], 3), y[10:], powers(fit.grid, 3), band)
    assert_allclose((fit.lower, fit.upper), expected, atol=1e-8, rtol=0)


def test_a_groups_own_intercept_is_not_taken_for_certain():
    X = ROWS[["group"]]
    y = ROWS["clustered"]
    model = make_pipeline(OneHotEncoder(sparse_output=False), LinearRegression())
    fit = compute_regression(
        model.fit(X, y), X, y, band="confidence", groups=X["group"]
    )
    within = y.groupby(X["group"])
    sigma = np.linalg.norm(y - within.transform("mean")) / np.sqrt(72 - 12)
    half = stats.t.ppf(0.975, 11) * sigma / np.sqrt(within.size())
    assert_allclose(fit.upper - fit.prediction, half)


def test_a_band_along_dates_is_that_along_numbers(wave):
    days = (wave[0] * 30).round()
    dates = np.datetime64("2020-01-01") + days.astype("timedelta64[D]")
    count = FunctionTransformer(lambda X: (X - dates.min()) / np.timedelta64(1, "D"))
    by_date, by_number = (
        compute_regression(model.fit(X, wave[1]), X, wave[1], band="confidence")
        for model, X in (
            (make_pipeline(count, LinearRegression()), dates),
            (LinearRegression(), days),
        )
    )
    assert_allclose(by_date.upper[[0, -1]], by_number.upper[[0, -1]])


def test_the_band_of_an_average_is_that_of_the_mean_design():
    X = ROWS[["a", "b"]].to_numpy()
    y = ROWS["surface"].to_numpy()
    terms = PolynomialFeatures(2)
    model = make_pipeline(terms, LinearRegression()).fit(X, y)
    fit = compute_regression(
        model, X, y, features=0, at="average", band="confidence", noise="constant"
    )
    means = [terms.transform(X * [0, 1] + [a, 0]).mean(axis=0) for a in fit.grid[:, 0]]
    expected = textbook(terms.transform(X), y, np.array(means), "confidence")
    assert_allclose((fit.lower, fit.upper), expected)


def test_too_many_columns_for_a_covariance_are_refused():
    X = np.random.default_rng(0).normal(size=(6, 2001))
    model = LinearRegression().fit(X, X[:, 0])
    with pytest.raises(ValueError, match="at most 2,000 columns"):
        compute_regression(model, X, X[:, 0], features=0, band="confidence")
