"""A model whose answer for a row depends on the other rows of the call is refused."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit
from scipy.stats import rankdata, zscore
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OrdinalEncoder

from fitplot import compute_boundary, compute_regression, plot_roc

RNG = np.random.default_rng(3)
X = RNG.normal(10, 2, size=(150, 2))
Y = (X[:, 0] + RNG.normal(size=150) > 12).astype(int)
FRAME = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "y": Y})

FIGURES = {
    "boundary": lambda model, rows: compute_boundary(model, rows, Y, resolution=32),
    "regression": lambda model, rows: compute_regression(model, rows, Y, features=0),
    "roc": lambda model, rows: plot_roc(None, model, rows, Y),
}


@pytest.mark.parametrize("figure", FIGURES)
@pytest.mark.parametrize(
    "function",
    [
        lambda rows: zscore(rows)[:, 0],
        lambda rows: rows[:, 0] / rows[:, 0].max(),
        lambda rows: rankdata(rows[:, 0]),
        lambda rows: rows[:, 0].cumsum(),
        lambda rows: 1e6 + rows[:, 0] - rows[:, 0].mean(),
        lambda rows: rows[:, 0] > np.median(rows[:, 0]),
    ],
    ids=["scaled", "by the largest", "ranks", "running sum", "far from 0", "labels"],
)
def test_a_function_of_the_whole_call_is_refused(function, figure):
    with pytest.raises(ValueError, match=r"other rows.*transform in place"):
        FIGURES[figure](function, X)


@pytest.mark.parametrize(
    ("terms", "figure"),
    [
        ("I(a - a.mean()) + b", "boundary"),
        ("I(a - a.mean())", "regression"),
        ("a + I(b > b.median())", "roc"),
    ],
)
def test_a_formula_with_a_statistic_of_a_column_is_refused(terms, figure):
    fit = smf.logit(f"y ~ {terms}", FRAME).fit(disp=0)
    with pytest.raises(ValueError, match="other rows"):
        FIGURES[figure](fit, FRAME)


def test_a_formula_that_remembers_its_mean_is_drawn():
    fit = smf.ols("b ~ center(a)", FRAME).fit()
    found = compute_regression(fit, FRAME[["a"]])
    drawn = np.interp(FRAME.a, found.grid[:, 0], found.prediction)
    np.testing.assert_allclose(drawn, fit.fittedvalues)


def test_a_step_of_a_pipeline_is_found_though_some_rows_are_incomplete():
    model = make_pipeline(FunctionTransformer(zscore), LinearRegression()).fit(X, Y)
    rows = X.copy()
    rows[::5, 0] = np.nan
    with pytest.raises(ValueError, match="other rows"):
        compute_regression(model, rows, features=0)


def test_a_library_model_is_not_asked_more_than_the_curve_needs(monkeypatch):
    model = make_pipeline(OrdinalEncoder(), LogisticRegression()).fit(X, Y)
    calls = []
    original = LogisticRegression.predict_proba

    def counted(self, rows):
        calls.append(len(rows))
        return original(self, rows)

    monkeypatch.setattr(LogisticRegression, "predict_proba", counted)
    plot_roc(None, model, X, Y)
    assert calls == [len(X)]


def test_the_check_costs_three_small_calls():
    sizes = []

    def risk(rows):
        sizes.append(len(rows))
        return expit(rows[:, 0] - 12)

    plot_roc(None, risk, np.tile(X, (20, 1)), np.tile(Y, 20))
    assert sizes == [3000, 200, 200, 200]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("noise", [0.02, 5])
def test_a_random_model_is_drawn(noise, seed):
    rng = np.random.default_rng(seed)

    def flickering(rows):
        return 1.0 * (rows[:, 0] + rng.normal(0, noise, len(rows)) > 12.6)

    assert compute_regression(flickering, X[:, :1]).prediction.max() == 1


def test_noise_from_a_fixed_seed_is_not_taken_for_other_rows():
    guesser = DummyClassifier(strategy="stratified", random_state=0).fit(X, Y)

    def risk(rows):
        return 0.1 + 0.8 * guesser.predict(rows)

    curve = plot_roc(None, risk, X, Y).curve
    assert curve.auc == pytest.approx(roc_auc_score(Y, risk(X)))


def test_an_error_of_the_model_is_not_swallowed():
    def broken(rows):
        raise ZeroDivisionError("its own fault")

    for draw in FIGURES.values():
        with pytest.raises(ZeroDivisionError, match="its own fault"):
            draw(broken, X)
