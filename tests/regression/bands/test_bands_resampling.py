"""Bands from refits: the bootstrap, and errors out of fold."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    Ridge,
)
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    OneHotEncoder,
    PolynomialFeatures,
    StandardScaler,
)
from sklearn.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeRegressor,
)

from fitplot import compute_regression

from regression.bands.tools import (
    ARMS,
    BANDS,
    ROWS,
    Z,
    caption,
    edges_at,
    holds,
    logistic,
)
from regression.stand_ins import Line


@pytest.mark.parametrize(
    "model",
    [DecisionTreeRegressor(random_state=0), KNeighborsRegressor()],
    ids=["tree with no error on its own rows", "neighbours"],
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
        for model in (LinearRegression(), Line())
    )
    misses = np.abs([resampled.lower - exact.lower, resampled.upper - exact.upper])
    assert (misses < 0.2 * (exact.upper - exact.lower)).all()
    assert resampled.band_name == "95% range of refits (bootstrap)"


@pytest.mark.parametrize("band", BANDS)
@pytest.mark.usefixtures("few_refits")
def test_refits_depend_on_the_seed_alone(wave, band):
    model = ExtraTreeRegressor(max_depth=4).fit(*wave)  # itself unseeded

    def upper(**options):
        return compute_regression(model, *wave, band=band, level=0.9, **options).upper

    first = upper()
    with parallel_config(backend="threading"):
        assert_array_equal(upper(n_jobs=2), first)
    assert not np.array_equal(upper(random_state=1), first)


@pytest.mark.usefixtures("few_refits")
def test_refits_run_in_other_processes(encoded_houses):
    ols, X, y = encoded_houses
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
@pytest.mark.usefixtures("few_refits")
def test_wrapped_models_are_really_refitted(wave, wrap):
    tree = DecisionTreeRegressor(max_depth=3).fit(*wave)
    plain = compute_regression(tree, *wave, band="prediction")
    wrapped = compute_regression(wrap(tree).fit(*wave), *wave, band="prediction")
    assert_array_equal(wrapped.upper, plain.upper)


@pytest.mark.parametrize("band", BANDS)
@pytest.mark.usefixtures("few_refits")
def test_isotonic_refits_have_gaps_at_the_ends(wave, band):
    x = wave[0][:, 0]
    y = wave[1]
    fit = compute_regression(IsotonicRegression().fit(x, y), x, y, band=band)
    assert np.mean(fit.upper > fit.lower) > 0.95


def test_too_few_rows_for_the_level(wave):
    X = wave[0][:18]
    y = wave[1][:18]
    with pytest.raises(ValueError, match="at least 19 rows"):
        compute_regression(Ridge().fit(X, y), X, y, band="prediction")


def test_copies_of_rows_in_one_group_add_no_certainty():
    X = ROWS[["a"]].to_numpy()
    five = np.repeat(np.arange(72), 5)
    for model, target in (logistic(), "event"), (Line(), "curve"):
        y = ROWS[target].to_numpy()
        once, grouped = (
            compute_regression(
                model.fit(X[k], y[k]), X[k], y[k], band="confidence", groups=g
            )
            for k, g in ((np.arange(72), None), (five, five))
        )
        widths = [np.mean(fit.upper - fit.lower) for fit in (once, grouped)]
        assert widths[1] == pytest.approx(widths[0], rel=0.15)


@pytest.mark.usefixtures("few_refits")
def test_folds_keep_groups_whole(wave):
    five = np.repeat(np.arange(80), 5)
    X = wave[0][five]
    y = wave[1][five]
    model = KNeighborsRegressor(1).fit(X, y)  # a row's twin would predict it exactly
    fit = compute_regression(model, X, y, band="prediction", groups=five)
    assert np.median(fit.upper - fit.lower) > 1
    assert "out-of-group" in fit.band_name


def test_levels_share_one_set_of_refits_on_all_rows(doses, monkeypatch):
    _, X, y = doses
    model = Line(ARMS).fit(X, y)
    sizes = []
    fit = Line.fit
    monkeypatch.setattr(
        Line, "fit", lambda self, X, y: sizes.append(len(y)) or fit(self, X, y)
    )
    compute_regression(model, X, y, by="arm", band="prediction")
    assert sizes == [600] + [540] * 10


@pytest.mark.parametrize(
    "container",
    [np.asarray, np.ndarray.tolist, sparse.csc_array, pd.DataFrame, pl.DataFrame],
)
@pytest.mark.usefixtures("few_refits")
def test_each_refit_is_asked_once_about_all_levels(container, monkeypatch):
    rng = np.random.default_rng(0)
    X = np.c_[rng.random(120), np.arange(120) % 4]
    X[:8, 0] = np.repeat([0, 1], 4)  # so that all levels span the same stretch
    y = X @ (2, 3) + rng.normal(size=120)
    X = container(X)
    model = Line().fit(X, y)
    calls = []
    predict = Line.predict
    options = {"features": 0, "band": "confidence"}
    alone = compute_regression(model, X, y, at={1: 2}, **options)
    monkeypatch.setattr(
        Line, "predict", lambda self, X: calls.append(type(X)) or predict(self, X)
    )
    fits = compute_regression(model, X, y, by=1, **options)
    assert len(calls) < 40  # 12 for each of the four levels would be more
    assert set(calls) == {type(X)}
    assert_allclose(*(np.c_[fit.lower, fit.upper][[0, -1]] for fit in (fits[2], alone)))


@pytest.mark.usefixtures("few_refits")
def test_a_rare_category_fails_only_some_refits(doses):
    _, X, y = doses
    X.loc[0, "arm"] = "rare"
    encoder = make_column_transformer(
        (OneHotEncoder(), ["arm"]), remainder="passthrough"
    )
    model = make_pipeline(encoder, Ridge()).fit(X, y)
    fit = compute_regression(model, X, y, features="arm", band="prediction")
    assert (fit.upper > fit.lower).all()


@pytest.mark.usefixtures("few_refits")
def test_resamples_that_lack_a_class():
    X = np.arange(30.0)[:, None]
    y = np.repeat(["no", "yes"], [29, 1])
    fit = compute_regression(
        DecisionTreeClassifier().fit(X, y), X, y, band="confidence"
    )
    assert (fit.lower[-1], fit.upper[-1], fit.upper[0]) == (0, 1, 0)
    assert fit.band_name == "95% range of refits (bootstrap)"

    # Unlike a tree, this cannot be fitted to one class. Such a resample still counts.
    model = LogisticRegression().fit(X, y)
    assert compute_regression(model, X, y, band="confidence").lower[-1] == 0


@pytest.mark.usefixtures("few_refits")
def test_weights_reach_a_scaler_that_had_them(wave):
    X, y = wave
    weights = wave[0][:, 0] ** 3 / 300
    model = make_pipeline(StandardScaler(), Ridge(30))
    model.fit(X, y, standardscaler__sample_weight=weights, ridge__sample_weight=weights)
    fit = compute_regression(model, X, y, band="confidence", sample_weight=weights)
    assert holds(fit, fit.grid[:, 0], fit.prediction).all()


@pytest.mark.parametrize("is_routed", [False, True])
@pytest.mark.usefixtures("few_refits")
def test_weights_reach_the_refits_of_a_pipeline(wave, is_routed):
    X, y = wave
    weights = wave[0][:, 0] ** 3
    with config_context(enable_metadata_routing=is_routed):
        final = Ridge().set_fit_request(sample_weight=True) if is_routed else Ridge()
        key = "sample_weight" if is_routed else "ridge__sample_weight"
        model = make_pipeline(PolynomialFeatures(1), final).fit(X, y, **{key: weights})
        fit = compute_regression(model, X, y, band="confidence", sample_weight=weights)
        assert holds(fit, fit.grid[:, 0], fit.prediction).all()
        if not is_routed:  # which changes nothing where there are no weights
            with pytest.raises(ValueError, match="pass sample_weight="):
                compute_regression(model, X, y, band="confidence")


@pytest.mark.parametrize("is_in_fit", [False, True])
@pytest.mark.usefixtures("few_refits")
def test_catboost_with_categories_is_refitted_silently(doses, is_in_fit, capfd):
    catboost = pytest.importorskip("catboost")
    _, X, y = doses
    named = [{"cat_features": ["arm"]}, {}]
    model = catboost.CatBoostRegressor(
        10,
        learning_rate=0.5,
        thread_count=1,
        allow_writing_files=False,
        **named[is_in_fit],
    )
    model.fit(X, y, verbose=False, **named[not is_in_fit])
    fit = compute_regression(model, X, y, features="arm", band="prediction")
    assert_allclose(fit.upper - fit.lower, 2 * Z * np.array([1, 5, 1]), rtol=0.25)
    assert capfd.readouterr().out == ""


@pytest.mark.usefixtures("few_refits")
def test_a_pygam_model_is_refitted_with_its_terms(wave):
    pygam = pytest.importorskip("pygam")
    model = pygam.LinearGAM(pygam.s(0, n_splines=12, lam=0.1)).fit(*wave)
    fit = compute_regression(model, *wave, band="prediction", noise="constant")
    assert_allclose(fit.upper - fit.prediction, Z * 0.3, rtol=0.25)


@pytest.mark.usefixtures("few_refits")
def test_a_range_of_refits_is_never_called_confidence():
    X = ROWS[["a"]].to_numpy()
    y = ROWS["event"]
    text = caption(DecisionTreeClassifier().fit(X, y), X, y, band="confidence")
    assert "confidence" not in text.lower()
    assert all(words in text for words in ("pointwise", "Efron", "bias"))


def test_refits_of_an_average_are_near_the_formula():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 2))
    X[:, 1] = np.exp(X[:, 1])  # skewed, so that fewer rows have another mean
    y = X @ [1, 100] + rng.normal(size=600)
    options = {"features": 0, "at": "average", "band": "confidence", "noise": "varying"}
    exact, resampled = (
        compute_regression(model.fit(X, y), X, y, **options)
        for model in (LinearRegression(), Line())
    )
    ends = exact.grid[[0, -1], 0]
    misses = np.subtract(edges_at(resampled, ends), edges_at(exact, ends))
    assert (np.abs(misses) < 0.2 * (exact.upper - exact.lower)[[0, -1]]).all()


@pytest.mark.usefixtures("few_refits")
def test_all_classes_share_one_set_of_refits(monkeypatch):
    X = ROWS[["a"]].to_numpy()
    y = np.array(["low", "mid", "high"])[np.digitize(ROWS["uneven"], [3, 6])]
    model = GaussianNB().fit(X, y)
    alone = compute_regression(model, X, y, band="confidence", pos_label="mid")
    sizes = []
    fit = GaussianNB.fit
    monkeypatch.setattr(
        GaussianNB, "fit", lambda self, X, y: sizes.append(len(y)) or fit(self, X, y)
    )
    fits = compute_regression(model, X, y, band="confidence")
    assert len(sizes) == 13
    assert_allclose(edges_at(fits["mid"], X[:, 0]), edges_at(alone, X[:, 0]))
