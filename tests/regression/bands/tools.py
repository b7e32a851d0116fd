"""Reference values and textbook formulas that the tests of bands share."""

import json

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import (
    LogisticRegression,
)

from fitplot import RegressionDisplay, compute_regression

from helpers import ROOT

BANDS = ["confidence", "prediction"]

ARMS = {"arm": ["a", "b", "c"]}  # the levels in the fixture `doses`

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


REFERENCE = ROOT / "tests" / "reference" / "reference.json"

R = json.loads(REFERENCE.read_text())["regression"]

ROWS = pd.DataFrame(R["data"])


def logistic():
    """With no penalty, however this scikit-learn spells that."""
    model = LogisticRegression(solver="newton-cholesky", tol=1e-12)
    has_alpha = "alpha" in model.get_params()
    return model.set_params(**{"alpha": 0} if has_alpha else {"C": 1e15})


def edges_at(fit, x):
    return [np.interp(x, fit.grid[:, 0], edge) for edge in (fit.lower, fit.upper)]


def holds(fit, x, y):
    lower, upper = edges_at(fit, x)
    return (lower <= y) & (y <= upper)


def fanning_rows(n, seed, is_skewed=False):
    rng = np.random.default_rng(seed)
    x = rng.uniform(1, 10, n)
    noise = rng.exponential(size=n) - 1 if is_skewed else rng.normal(size=n)
    return x[:, None], 3 * x + x * noise


def caption(model, X, y, **options):
    return RegressionDisplay(compute_regression(model, X, y, **options)).caption()
