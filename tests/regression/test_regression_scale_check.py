"""The warning of a model that predicts on another scale than y."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, QuantileRegressor

from fitplot import compute_regression


def growth():
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 2, (200, 1))
    return X, np.exp(X[:, 0] + rng.normal(0, 0.4, 200)), rng


def test_another_scale_is_named():
    X, y, rng = growth()
    exposure = rng.uniform(1, 30, 200)
    counts = rng.poisson(0.1 * y * exposure)
    for fitted, given in (np.log(y), y), (y, np.log(y)), (counts / exposure, counts):
        with pytest.warns(UserWarning, match="on another scale than y"):
            compute_regression(LinearRegression().fit(X, fitted), X, given)


def test_a_poor_model_is_not_on_another_scale(recwarn):
    X, y, rng = growth()
    for model in (
        LinearRegression().fit(X, rng.permutation(y)),
        LinearRegression().fit(2 - X, y),
        LinearRegression().fit(X[:3], y[:3]),
        QuantileRegressor(quantile=0.99, alpha=0).fit(X, y**2),
        lambda X: np.zeros(len(X)),
    ):
        compute_regression(model, X, y)
    compute_regression(lambda X: X[:, 0] + 1e-9, X, X[:, 0])
    assert not recwarn.list


def test_a_regressor_of_zeros_and_ones_is_on_their_scale(recwarn):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, (400, 1))
    for share in np.linspace(0.1, 0.8, 15):
        y = rng.random(400) < share + 0.2 * x[:, 0]
        compute_regression(LinearRegression().fit(x, y), x, y)
    assert not recwarn.list
