"""Every regressor that scikit-learn has, and XGBoost's and LightGBM's."""

import warnings

import numpy as np
import pytest
from lightgbm import LGBMRegressor
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy.interpolate import RegularGridInterpolator
from sklearn.compose import TransformedTargetRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils import all_estimators
from xgboost import XGBRegressor

from fitplot import RegressionDisplay, compute_regression

MEMBERS = [
    ("ridge", Ridge()),
    ("tree", DecisionTreeRegressor(max_depth=3, random_state=0)),
]
FEW_ALPHAS = {"alphas": [0.001, 0.01, 0.1]}
ARGUMENTS = {
    "CCA": {"n_components": 1},
    "ElasticNetCV": FEW_ALPHAS,
    "GaussianProcessRegressor": {"alpha": 0.1, "optimizer": None},
    "LassoCV": FEW_ALPHAS,
    "MLPRegressor": {"hidden_layer_sizes": 10},
    "MultiTaskElasticNetCV": FEW_ALPHAS,
    "MultiTaskLassoCV": FEW_ALPHAS,
    "PLSCanonical": {"n_components": 1},
    "PLSRegression": {"n_components": 1},
    "RadiusNeighborsRegressor": {"radius": 3},
    "TheilSenRegressor": {"max_subpopulation": 100},
    "RidgeCV": {"alphas": [0.1, 1]},
    "StackingRegressor": {"estimators": MEMBERS},
    "VotingRegressor": {"estimators": MEMBERS},
}
QUICK = {"n_estimators": 3, "max_iter": 30, "cv": 2, "random_state": 0}
OTHERS = {
    "XGBRegressor": lambda: XGBRegressor(n_estimators=10, n_jobs=1),
    "LGBMRegressor": lambda: LGBMRegressor(n_estimators=10, n_jobs=1, verbose=-1),
    "GridSearchCV": lambda: GridSearchCV(SVR(), {"C": [1, 10]}, cv=2),
    "RandomizedSearchCV": lambda: RandomizedSearchCV(
        SVR(), {"C": [1, 9]}, n_iter=2, cv=2
    ),
    "Pipeline": lambda: make_pipeline(SplineTransformer(), Ridge()),
    "log target": lambda: TransformedTargetRegressor(func=np.log, inverse_func=np.exp),
}
# How a surface is painted depends on its shape alone: a plane, a hill, steps or specks.
PAINTED = ["Ridge", "SVR", "DecisionTreeRegressor", "KNeighborsRegressor"]
REGRESSORS = dict(all_estimators("regressor"))
NAMES = [*REGRESSORS, *OTHERS, "FrozenEstimator"]

pytestmark = pytest.mark.filterwarnings(
    # Raised by scikit-learn itself, for any model of LightGBM that is fitted on arrays.
    "ignore:X does not have valid feature names, but LGBM"
)


def fitted(name, X, y):
    with warnings.catch_warnings(action="ignore"):  # of convergence and deprecation
        if name == "FrozenEstimator":
            return FrozenEstimator(SVR().fit(X, y))
        if name == "OrthogonalMatchingPursuitCV":  # it needs more columns
            return make_pipeline(SplineTransformer(), REGRESSORS[name]()).fit(X, y)
        if name in OTHERS:
            return OTHERS[name]().fit(X, y)
        if name in ("MultiOutputRegressor", "RegressorChain"):
            return REGRESSORS[name](Ridge()).fit(X, y.reshape(len(y), -1))
        model = REGRESSORS[name](**ARGUMENTS.get(name, {}))
        model.set_params(
            **{k: QUICK[k] for k in QUICK.keys() & model.get_params().keys()}
        )
        return model.fit(X, y.reshape(len(y), -1) if "MultiTask" in name else y)


@pytest.mark.parametrize("name", [n for n in NAMES if n != "IsotonicRegression"])
def test_every_surface_is_true(hill, colours_at, name):
    model = fitted(name, *hill)
    fit = compute_regression(model, *hill)
    probes = np.random.default_rng(0).choice(len(fit.grid), 300)
    assert_allclose(
        fit.prediction[probes], np.ravel(model.predict(fit.grid[probes])), 1e-6
    )
    if fit.polynomial is not None:
        terms = [c * np.prod(hill[0] ** p, axis=1) for p, c in fit.polynomial.items()]
        assert_allclose(sum(terms), np.ravel(model.predict(hill[0])), 1e-6)

    # Between the lattice's points too, it falls into the right one of 14 colours.
    places = np.random.default_rng(0).uniform(1.5, 9.5, (300, 2))
    truth = np.ravel(model.predict(places))
    lattice = fit.grid.reshape(*fit.shape, 2)
    lines = lattice[:, 0, 1], lattice[0, :, 0]
    between = RegularGridInterpolator(lines, fit.prediction.reshape(fit.shape))
    levels = np.linspace(fit.prediction.min(), fit.prediction.max(), 15)[1:-1]
    shown = between(places[:, ::-1])
    is_right = np.digitize(shown, levels) == np.digitize(truth, levels)
    assert is_right.mean() > 0.85 or np.ptp(truth) == 0  # the others lie on an edge
    if name not in PAINTED:
        return

    ax = Figure().add_subplot()
    display = RegressionDisplay(fit).plot(ax, colorbar=False)
    filled = display.contours_
    display.scatter_.remove()
    layers = np.searchsorted(filled.levels[1:-1], truth)
    layers += filled.extend in ("min", "both")  # a first layer for points below it
    misses = np.abs(colours_at(ax, places) - filled.get_facecolor()[layers, :3])
    assert np.mean(misses.max(axis=1) < 0.01) > 0.85


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.filterwarnings("ignore:.*PassiveAggressive:FutureWarning")
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.usefixtures("few_refits")
def test_every_curve_is_true_and_its_band_holds_most_rows(
    wave, new_wave, curve_error, name
):
    model = fitted(name, *wave)
    fit = compute_regression(model, *wave, band="prediction")
    assert curve_error(fit, model.predict, n=3000) < 0.002

    def share_within(widths, X, y):
        """The share of rows that the band holds if it is so many times as wide."""
        low, high = (
            np.interp(X[:, 0], fit.grid[:, 0], edge) for edge in (fit.lower, fit.upper)
        )
        return np.mean(np.abs(2 * y - low - high) <= widths * (high - low))

    assert share_within(1, *wave) > 0.85
    assert share_within(1, *new_wave) > 0.85
    assert share_within(0.5, *new_wave) < 0.9  # so it is not wider than it need be


@pytest.mark.parametrize("name", [n for n in NAMES if "Multi" in n or "Chain" in n])
def test_several_outputs_are_refused(wave, name):
    X, y = wave
    with pytest.raises(ValueError, match="several outputs"):
        compute_regression(fitted(name, X, np.c_[y, -y]), X)


@pytest.mark.parametrize("kind", [SVR, KernelRidge])
def test_a_precomputed_kernel_is_refused(wave, kind):
    X, y = wave
    with pytest.raises(ValueError, match="precomputed kernel"):
        compute_regression(kind(kernel="precomputed").fit(X @ X.T, y), X, y)
