"""statsmodels, PyTorch and CatBoost in every figure, against their own answers."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.metrics import roc_auc_score

from fitplot import compute_boundary, compute_regression, plot_boundary, plot_roc

from helpers import reference_file
from judging import MOONS, assert_true


@pytest.fixture(scope="module")
def trial():
    """More columns than any formula uses."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"age": rng.uniform(20, 70, 300), "dose": rng.normal(size=300)}
    )
    frame["site"], frame["id"] = rng.choice([3, 5, 9], 300), np.arange(300)
    signal = (frame.age - 45) / 12 + frame.dose + (frame.site == 5)
    frame["level"] = signal + rng.normal(size=300) * (1 + frame.age / 50)
    frame["visits"] = rng.poisson(np.exp(0.3 * signal))
    frame["ill"] = (signal + rng.logistic(size=300) > 0).astype(int)
    frame["state"] = np.where(frame.ill, "sick", "healthy")
    frame["grade"] = pd.cut(
        frame.level, [-99, -1, 1, 99], labels=["low", "mid", "high"]
    )
    return frame


@pytest.mark.parametrize("container", [pd.DataFrame, pl.from_pandas])
@pytest.mark.parametrize(
    ("target", "fit"),
    [
        ("level", lambda f, d: smf.ols(f, d).fit()),
        ("level", lambda f, d: smf.ols(f, d).fit(cov_type="HC3")),
        ("level", lambda f, d: smf.wls(f, d, weights=1 / d.age).fit()),
        ("visits", lambda f, d: smf.glm(f, d, family=sm.families.Poisson()).fit()),
        ("ill", lambda f, d: smf.glm(f, d, family=sm.families.Binomial()).fit()),
        ("ill", lambda f, d: smf.logit(f, d).fit(disp=0)),
    ],
)
def test_a_formula_has_its_own_curve_and_band(trial, target, fit, container):
    results, X = fit(f"{target} ~ age + I(age**2) + C(site)", trial), container(trial)
    found = compute_regression(results, X, X[target], at={"site": 5}, band="confidence")
    rows = pd.DataFrame({"age": found.grid[:, 0], "site": 5})
    assert (found.names, found.held) == (("age",), {"site": 5})
    np.testing.assert_allclose(found.prediction, results.predict(rows))
    np.testing.assert_allclose(
        np.c_[found.lower, found.upper], results.get_prediction(rows).conf_int()
    )


def test_a_term_of_codes_is_an_axis_of_levels(trial):
    results = smf.ols("level ~ C(site)", trial).fit()
    found = compute_regression(results, trial, trial.level)
    np.testing.assert_allclose(found.prediction, trial.level.groupby(trial.site).mean())


@pytest.mark.parametrize("rows", ["with a constant", "without", "all", "array"])
def test_an_array_fit_takes_rows_as_people_hold_them(trial, rows):
    exog = sm.add_constant(trial[["age"]])
    results = sm.OLS(trial.level, exog).fit()
    X = {"with a constant": exog, "without": trial.age, "all": trial}.get(
        rows, exog.to_numpy()
    )
    found = compute_regression(results, X, trial.level, band="prediction", level=0.9)
    own = results.get_prediction(sm.add_constant(found.grid))
    np.testing.assert_allclose(found.upper, own.conf_int(obs=True, alpha=0.1)[:, 1])
    assert found.polynomial[1,] == pytest.approx(results.params["age"])


def test_a_logit_has_an_exact_border_and_its_own_auc(trial):
    results = smf.logit("ill ~ age + dose", trial).fit(disp=0)
    boundary = compute_boundary(results, trial, trial.ill, "analytic")
    assert boundary.polynomial[0, 1] == pytest.approx(results.params["dose"])
    assert_true(boundary, lambda X: (results.predict(X) > 0.5).astype(int))
    auc = plot_roc(None, results, trial, trial.ill).curve.auc
    assert auc == pytest.approx(roc_auc_score(trial.ill, results.predict(trial)))


def test_a_binomial_glm_of_text_models_its_first_level(trial):
    by_text, by_code = (
        smf.glm(f"{y} ~ age", trial, family=sm.families.Binomial()).fit()
        for y in ("state", "ill")
    )
    text = compute_regression(by_text, trial, trial.state, band="confidence")
    code = by_code.get_prediction(pd.DataFrame({"age": text.grid[:, 0]}))
    np.testing.assert_allclose(text.prediction, code.predicted_mean)
    np.testing.assert_allclose(np.c_[text.lower, text.upper], code.conf_int())


@pytest.mark.parametrize(
    "labels", [lambda g: g, lambda g: g.astype(str), lambda g: g.cat.codes * 2 + 1]
)
def test_the_columns_of_an_mnlogit_keep_their_labels(trial, labels):
    X, y = trial[["age", "dose"]], labels(trial.grade)
    results = sm.MNLogit(y, sm.add_constant(X)).fit(disp=0)
    regions = compute_boundary(results, X, y).regions
    low, high = (y[trial.grade == grade].iloc[0] for grade in ("low", "high"))
    assert regions[low].centroid.y < 0 < regions[high].centroid.y
    assert plot_roc(None, results, X, y, pos_label=high).curve.auc > 0.7


def test_a_logit_has_the_band_of_r():
    births = pd.read_csv(reference_file("birthwt.csv"))
    expected = pd.DataFrame(
        json.loads(reference_file("birthwt_glm.json").read_text())["rows"]
    )
    results = smf.logit("low ~ lwt + smoke", births).fit(disp=0)
    for row in expected.itertuples():
        found = compute_regression(
            results,
            births,
            births.low,
            at={"smoke": row.smoke},
            xlim=(row.lwt, 300),
            band="confidence",
        )
        first = found.prediction[0], found.lower[0], found.upper[0]
        assert first == pytest.approx((row.risk, row.lower, row.upper), abs=1e-6)


def test_what_statsmodels_cannot_give_is_refused(trial):
    model = smf.wls("level ~ age", trial, weights=trial.age)
    with pytest.raises(TypeError, match=r"model\.fit\(\)"):
        compute_regression(model, trial)
    with pytest.raises(TypeError, match="data frame"):
        compute_regression(model.fit(), trial.age.to_numpy())
    with pytest.raises(ValueError, match="one known variance"):
        compute_regression(model.fit(), trial, trial.level, band="prediction")


def test_no_library_is_imported_unasked():
    script = """
import sys, fitplot, numpy
fitplot.plot_regression(None, numpy.sin, numpy.arange(5))
assert not {"statsmodels", "torch", "catboost", "imblearn"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("n_outputs", [1, 2])
def test_a_network_is_asked_without_dropout_and_left_as_it_was(n_outputs):
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    nn, (X, y) = torch.nn, MOONS
    layers = nn.Linear(2, 16), nn.BatchNorm1d(16), nn.Tanh(), nn.Dropout()
    net = nn.Sequential(*layers, nn.Linear(16, n_outputs))
    net[2].eval()
    before = {key: value.clone() for key, value in net.state_dict().items()}
    boundary = plot_boundary(None, net, pd.DataFrame(X), None).boundary
    assert [part.training for part in net] == [True, True, False, True, True]
    assert all(torch.equal(net.state_dict()[key], before[key]) for key in before)

    def lead(rows):
        logits = net.eval()(torch.tensor(np.asarray(rows, "float32"))).detach().numpy()
        return logits @ [-1, 1][-n_outputs:]

    assert_true(boundary, lambda rows: (lead(rows) > 0).astype(int))
    y = lead(X) + np.random.default_rng(0).normal(0, 0.1, len(X)) > np.median(lead(X))
    auc = plot_roc(None, net.train(), torch.tensor(X), y).curve.auc
    assert auc == pytest.approx(roc_auc_score(y, lead(X)))


def test_catboost_holds_its_categories_and_has_bands(trial):
    catboost = pytest.importorskip("catboost")
    X = trial[["age", "site", "dose"]]
    settings = {
        "iterations": 20,
        "cat_features": ["site"],
        "silent": True,
        "allow_writing_files": False,
    }
    classifier = catboost.CatBoostClassifier(**settings).fit(X, trial.state)
    boundary = compute_boundary(classifier, X, trial.state)
    assert list(boundary.held) == ["site"]
    assert_true(boundary, classifier, most=3e-3)
    regressor = catboost.CatBoostRegressor(**settings).fit(X, trial.level)
    found = compute_regression(
        regressor, X, trial.level, features="site", band="prediction"
    )
    expected = regressor.predict(found.to_features(found.grid))
    np.testing.assert_allclose(found.prediction, expected)
    assert (found.upper - found.lower > 4).all()
