"""Which method a model gets, and that a band belongs to the model that is drawn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import (
    ExtraTreesRegressor,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
    VotingRegressor,
)
from sklearn.frozen import FrozenEstimator
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.linear_model import (
    BayesianRidge,
    LassoCV,
    LinearRegression,
    LogisticRegression,
    RANSACRegressor,
    Ridge,
    SGDRegressor,
)
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    StandardScaler,
    TargetEncoder,
)
from sklearn.svm import SVR
from sklearn.tree import (
    ExtraTreeRegressor,
)

from fitplot import compute_regression

from regression.bands.tools import (
    ROWS,
    Z,
    fanning_rows,
    logistic,
    textbook,
)
from regression.stand_ins import TOWNS, Line, coded


def test_rows_that_an_imputer_filled_count_for_the_band(encoded_houses):
    model, X, y = encoded_houses
    with pytest.warns(UserWarning, match="rows are left out"):
        by_age = compute_regression(model, X, y, features="age", band="prediction")
    design = coded(X, TOWNS, filler=X["age"].mean())
    along = coded(by_age.to_features(by_age.grid), TOWNS)
    expected = textbook(design, y.to_numpy(), along, "prediction")
    assert_allclose((by_age.lower, by_age.upper), expected)


def test_rows_that_the_model_cannot_have_seen_do_not(wave):
    X, y = wave
    model = LinearRegression().fit(X, y)
    with pytest.warns(UserWarning, match="2 of 82 rows"):
        fit = compute_regression(
            model, np.r_[X, [[np.nan], [2]]], np.r_[y, 1, np.nan], band="confidence"
        )
    assert_allclose(fit.lower, compute_regression(model, X, y, band="confidence").lower)


@pytest.mark.parametrize("model", [LinearRegression(), Ridge()])
def test_band_needs_y(wave, model):
    with pytest.raises(ValueError, match="band needs y"):
        compute_regression(model.fit(*wave), wave[0], band="confidence")


def test_the_dummys_zero_deviation_is_not_used(wave):
    fit = compute_regression(DummyRegressor().fit(*wave), *wave, band="confidence")
    assert_allclose(fit.upper - fit.lower, 2 * Z * stats.sem(wave[1]), rtol=0.2)


@pytest.mark.usefixtures("few_refits")
def test_target_encoding_is_refitted(house_rows):
    X, y = house_rows
    columns = make_column_transformer(
        (TargetEncoder(cv=2), ["town"]), ("passthrough", ["area"])
    )
    model = make_pipeline(columns, LinearRegression()).fit(X, y)
    fit = compute_regression(model, X, y, features="area", band="prediction")
    assert fit.band_name == "95% prediction band (out-of-fold)"


def test_what_cannot_be_refitted_is_refused(wave):
    ridge = Ridge().fit(*wave)
    voting = VotingRegressor([("frozen", FrozenEstimator(ridge))]).fit(*wave)
    too_many = KNeighborsRegressor(80).fit(*wave)
    for model in (ridge.predict, voting, too_many):
        with pytest.raises(ValueError, match="can be refitted"):
            compute_regression(model, *wave, band="prediction")


@pytest.mark.parametrize(
    "options", [{"groups": np.arange(80) % 2}, {"sample_weight": np.zeros(80)}]
)
def test_too_few_groups(wave, options):
    model = LinearRegression().fit(*wave)
    with pytest.raises(ValueError, match="three groups"):
        compute_regression(model, *wave, band="confidence", **options)


@pytest.mark.usefixtures("few_refits")
def test_a_penalised_logistic_regression_is_refitted():
    X = ROWS[["a"]].to_numpy()
    y = ROWS["event"].map({0: "well", 1: "ill"})
    model = LogisticRegression().fit(X, y)
    fit = compute_regression(model, X, y, band="confidence", pos_label="ill")
    assert "bootstrap" in fit.band_name
    assert ((fit.lower < fit.prediction) & (fit.prediction < fit.upper)).all()


ALPHAS = np.geomspace(1e-3, 1, 4)

# A short path of penalties that depends on the rows. scikit-learn 1.7 renamed this.
SHORT_PATH = {"n_alphas": 4} if LassoCV().alphas is None else {"alphas": 4}

HONEST = {
    "ridge": Ridge(),
    "Bayesian": BayesianRidge(),
    "unseeded forest": RandomForestRegressor(4),
    "gradient descent": make_pipeline(StandardScaler(), SGDRegressor(max_iter=9999)),
    "shuffled folds": LassoCV(alphas=ALPHAS, cv=KFold(3, shuffle=True)),
    "stateful seed": ExtraTreeRegressor(
        max_depth=3, random_state=np.random.RandomState(0)
    ),
    "early stopping": HistGradientBoostingRegressor(max_iter=5, early_stopping=True),
    "SVR": SVR(),
}


@pytest.mark.parametrize("name", HONEST)
@pytest.mark.usefixtures("few_refits")
def test_own_rows_pass_in_any_order_and_leave_the_global_seed_alone(wave, name):
    model = clone(HONEST[name]).fit(*wave)
    X, y = wave
    before = np.random.get_state()[1:3]  # noqa: NPY002
    first, again = (
        compute_regression(model, X[::-1], y[::-1], band="prediction") for _ in "12"
    )
    assert_array_equal(first.upper, again.upper)
    np.testing.assert_equal(np.random.get_state()[1:3], before)  # noqa: NPY002


@pytest.mark.parametrize("name", ["ridge", "Bayesian", "unseeded forest", "SVR"])
def test_test_rows_are_refused(wave, new_wave, name):
    model = clone(HONEST[name]).fit(*wave)
    X, y = new_wave
    with pytest.raises(ValueError, match="test rows"):
        compute_regression(model, X[:80], y[:80], band="prediction")


@pytest.mark.parametrize(
    ("model", "n_rows"),
    [
        (ExtraTreeRegressor(max_depth=2), 80),
        (ExtraTreesRegressor(2, max_depth=2), 80),
        (LassoCV(cv=KFold(3, shuffle=True), **SHORT_PATH), 80),
        (RANSACRegressor(Line(), min_samples=2), 60),
    ],
    ids=["one tree", "two trees", "shuffled folds", "RANSAC"],
)
@pytest.mark.usefixtures("few_refits")
def test_very_random_models_know_their_rows(wave, new_wave, model, n_rows):
    model.fit(*wave)
    assert compute_regression(model, *wave, band="prediction").band_name
    with pytest.raises(ValueError, match="test rows"):
        compute_regression(model, *(v[:n_rows] for v in new_wave), band="prediction")


@pytest.mark.usefixtures("few_refits")
def test_rows_of_no_weight_do_not_widen_an_out_of_fold_band(wave):
    X, y = wave
    weights = np.arange(80) % 4 > 0
    model = Ridge().fit(X, y, sample_weight=weights)
    clean, spoilt = (
        compute_regression(model, X, given, band="prediction", sample_weight=weights)
        for given in (y, np.where(weights, y, y + 50))
    )
    assert_allclose(spoilt.upper[[0, -1]], clean.upper[[0, -1]])


def test_a_risk_curve_refuses_test_rows():
    X = ROWS[["a"]]
    y = ROWS["event"]
    with pytest.raises(ValueError, match="test rows"):
        compute_regression(
            logistic().fit(X[:36], y[:36]), X[36:], y[36:], band="confidence"
        )


def test_lost_settings_are_refused(wave, new_wave, tmp_path):
    xgboost = pytest.importorskip("xgboost")
    path = tmp_path / "trees.json"
    xgboost.XGBRegressor(n_estimators=5, max_depth=1).fit(*wave).save_model(path)
    loaded = xgboost.XGBRegressor(n_estimators=5)
    loaded.load_model(path)
    stopped = xgboost.XGBRegressor(early_stopping_rounds=2)
    stopped.fit(*wave, eval_set=[new_wave], verbose=False)
    for model in (loaded, stopped):
        with pytest.raises(ValueError, match="early stopping"):
            compute_regression(model, *wave, band="prediction")


def test_a_skorch_network_is_refused_for_its_true_cause(wave):
    skorch = pytest.importorskip("skorch")
    layer = pytest.importorskip("torch").nn.Linear(1, 1)
    X = wave[0].astype(np.float32)
    # One of PyTorch's optimisers would take seconds to import, and none is needed.
    network = skorch.NeuralNetRegressor(
        layer, optimizer=lambda *_, **__: None
    ).initialize()
    with pytest.raises(ValueError, match="starts from the trained weights"):
        compute_regression(network, X, network.predict(X), band="prediction")


@pytest.mark.parametrize(
    "final", [LinearRegression(), Ridge(), GaussianProcessRegressor(alpha=30)]
)
@pytest.mark.usefixtures("few_refits")
def test_frames_as_the_global_output_change_no_band(final):
    X, y = fanning_rows(100, seed=0)

    def band():
        model = make_pipeline(StandardScaler(), clone(final)).fit(X, y)
        return compute_regression(model, X, y, band="prediction")

    plain = band()
    with config_context(transform_output="pandas"):
        assert_allclose(band().upper, plain.upper)


def test_a_true_function_in_a_dict_goes_without_a_band(wave):
    models = {"fit": LinearRegression().fit(*wave), "truth": lambda X: 4 + X[:, 0] / 9}
    fits = compute_regression(models, *wave, band="confidence")
    assert fits["fit"].band_name == "95% confidence band"
    assert fits["truth"].lower is None
