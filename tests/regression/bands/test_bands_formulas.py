"""Bands of logistic and statsmodels fits and of Gaussian processes."""

import json
from itertools import cycle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel

from fitplot import compute_regression

from helpers import reference_file
from regression.bands.tools import (
    BANDS,
    ROWS,
    R,
    Z,
    edges_at,
    logistic,
    powers,
)


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize(
    "noise",
    [{"kernel": RBF(1.5), "alpha": 0.1}, {"kernel": RBF(1.5) + WhiteKernel(0.1)}],
    ids=["alpha", "white kernel"],
)
def test_gaussian_process_noise_counts_once(wave, noise, normalize):
    X = pd.DataFrame({"x": wave[0][:, 0]})
    y = 30 * wave[1]
    model = GaussianProcessRegressor(**noise, optimizer=None, normalize_y=normalize)
    mean, new = (compute_regression(model.fit(X, y), X, y, band=band) for band in BANDS)
    across = RBF(1.5)(mean.grid, wave[0])
    inverse = np.linalg.inv(RBF(1.5)(wave[0]) + 0.1 * np.eye(80))
    latent = 1 - np.sum(across @ inverse * across, axis=1)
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


def test_birth_weights_match_glm():
    births = pd.read_csv(reference_file("birthwt.csv"))
    rows = json.loads(reference_file("birthwt_glm.json").read_text())["rows"]
    X = births[["lwt", "smoke"]].to_numpy()
    y = births["low"]
    model = logistic().fit(X, y)
    for row, pos_label in zip(rows, cycle([0, 1])):
        fit = compute_regression(
            model,
            X,
            y,
            features=0,
            at={1: row["smoke"]},
            xlim=(row["lwt"], 300),
            band="confidence",
            pos_label=pos_label,
        )
        ours = np.array([fit.lower[0], fit.upper[0]])
        ours = ours if pos_label else 1 - ours[::-1]
        assert_allclose(ours, [row["lower"], row["upper"]], atol=1e-6, rtol=0)


@pytest.mark.parametrize(("band", "target"), [(BANDS[0], "uneven"), (BANDS[1], "b")])
def test_statsmodels_keeps_its_own_robust_covariance(band, target):
    formulas = pytest.importorskip("statsmodels.formula.api")
    model = formulas.ols(f"{target} ~ a", ROWS).fit(cov_type="HC1")
    fit = compute_regression(model, ROWS[["a"]], ROWS[target], band=band)
    theirs = model.get_prediction(fit.to_features(fit.grid)).conf_int(
        band == "prediction"
    )
    assert_allclose(np.c_[fit.lower, fit.upper], theirs)
    with pytest.raises(ValueError, match="cov_type"):
        compute_regression(model, ROWS[["a"]], band=band, groups=ROWS["group"])


def test_statsmodels_band_of_the_first_class():
    formulas = pytest.importorskip("statsmodels.formula.api")
    model = formulas.logit("event ~ a", ROWS).fit(disp=0)
    fit = compute_regression(
        model, ROWS[["a"]], ROWS["event"], band="confidence", pos_label=0, xlim=(0, 8)
    )
    theirs = [R["logistic"]["confidence"][end] for end in ("upr", "lwr")]
    assert_allclose(edges_at(fit, range(9)), 1 - np.array(theirs), atol=1e-6)


def test_a_band_under_a_falling_link_is_the_right_way_up():
    sm = pytest.importorskip("statsmodels.api")
    rows = ROWS.assign(cost=np.exp(ROWS.curve / 4))
    with pytest.warns(Warning, match="domain"):
        model = sm.GLM.from_formula("cost ~ a", rows, family=sm.families.Gamma()).fit()
    fit = compute_regression(model, rows[["a"]], rows.cost, band="confidence")
    design = powers(fit.grid, 1)
    errors = np.sqrt(np.sum(design @ model.cov_params().to_numpy() * design, axis=1))
    inverse = design @ model.params.to_numpy()
    expected = 1 / (inverse + Z * errors), 1 / (inverse - Z * errors)
    assert_allclose((fit.lower, fit.upper), expected)

    # Far out, the interval of the inverse holds 0, and that of the mean has no end.
    far = compute_regression(model, rows[["a"]], band="confidence", xlim=(0, 500))
    assert np.isnan(far.lower[-1])
    assert not (far.upper < far.prediction).any()


def test_a_regularised_fit_with_no_standard_errors_is_refused():
    formulas = pytest.importorskip("statsmodels.formula.api")
    model = formulas.logit("event ~ a + b", ROWS).fit_regularized(alpha=15, disp=0)
    with pytest.raises(ValueError, match="fit_regularized"):
        compute_regression(model, ROWS, ROWS.event, features="a", band="confidence")


def test_a_process_that_is_not_fitted_is_refused(wave):
    with pytest.raises(ValueError, match="prior"):
        compute_regression(GaussianProcessRegressor(), wave[0], band="confidence")


@pytest.mark.parametrize("kind", ["scikit-learn", "logit", "poisson"])
def test_the_band_of_an_average_matches_statsmodels_delta_method(kind):
    formulas = pytest.importorskip("statsmodels.formula.api")
    X = ROWS[["a", "b"]]
    y = ROWS["event"]
    family = formulas.poisson if kind == "poisson" else formulas.logit
    theirs = family("event ~ a + b", ROWS).fit(disp=0)
    model = logistic().fit(X, y) if kind == "scikit-learn" else theirs
    fit = compute_regression(model, X, y, features="a", at="average", band="confidence")
    for stop in (0, -1):
        mean = theirs.get_prediction(X.assign(a=fit.grid[stop, 0]), average=True)
        margins = Z * mean.se * np.array([-1, 1])
        expected = mean.predicted + margins
        if kind != "poisson":
            slope = mean.predicted * (1 - mean.predicted)
            expected = special.expit(special.logit(mean.predicted) + margins / slope)
        assert_allclose([fit.lower[stop], fit.upper[stop]], expected, rtol=1e-5)
