"""statsmodels fits in every figure, against their own answers."""

import json
from functools import cache, partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
import statsmodels.formula
import statsmodels.formula.api as smf
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score
from statsmodels.discrete.truncated_model import HurdleCountModel
from statsmodels.miscmodels.ordinal_model import OrderedModel

from fitplot import (
    compute_boundary,
    compute_regression,
    plot_regression,
    plot_roc,
)

from helpers import reference_file
from judging import assert_true

POISSON = sm.families.Poisson()
BINOMIAL = sm.families.Binomial()
FITS = {
    "OLS": ("level", lambda f, d: smf.ols(f, d).fit()),
    "robust": ("level", lambda f, d: smf.ols(f, d).fit(cov_type="HC3")),
    "WLS": ("level", lambda f, d: smf.wls(f, d, weights=1 / d.age).fit()),
    "Poisson": ("visits", lambda f, d: smf.glm(f, d, family=POISSON).fit()),
    "binomial": ("ill", lambda f, d: smf.glm(f, d, family=BINOMIAL).fit()),
    "logit": ("ill", lambda f, d: smf.logit(f, d).fit(disp=0)),
}


@pytest.mark.parametrize(
    ("kind", "container", "terms"),
    [
        ("OLS", pd.DataFrame, "age + I(age**2) + C(site)"),
        ("robust", pd.DataFrame.convert_dtypes, "age + site"),
        ("WLS", pl.from_pandas, "age + site"),
        ("Poisson", pd.DataFrame, "age + site"),
        ("binomial", pd.DataFrame.convert_dtypes, "age + I(age**2) + C(site)"),
        ("logit", pl.from_pandas, "age + I(age**2) + C(site)"),
    ],
)
def test_a_formula_has_its_own_curve_and_band(trial, kind, container, terms):
    target, fit = FITS[kind]
    results = fit(f"{target} ~ {terms}", trial)
    X = container(trial[["state", "grade", "age", "site", target]])  # two are unused
    found = compute_regression(results, X, X[target], at={"site": 5}, band="confidence")
    rows = pd.DataFrame({"age": found.grid[:, 0], "site": 5})
    assert (found.names, found.held) == (("age",), {"site": 5})
    np.testing.assert_allclose(found.prediction, results.predict(rows))
    np.testing.assert_allclose(
        np.c_[found.lower, found.upper], results.get_prediction(rows).conf_int()
    )


def test_a_term_of_codes_is_an_axis_of_levels(trial):
    results = smf.ols("level ~ C(site)", trial).fit()
    found = compute_regression(results, trial[["site"]], trial.level)
    np.testing.assert_allclose(found.prediction, trial.level.groupby(trial.site).mean())


@pytest.mark.parametrize("rows", ["with a constant", "without", "all", "array"])
def test_an_array_fit_takes_rows_as_people_hold_them(trial, rows):
    exog = sm.add_constant(trial[["age"]])
    results = sm.OLS(trial.level, exog).fit()
    X = {
        "with a constant": exog,
        "without": trial.age,
        "all": trial,
        "array": exog.to_numpy(),
    }[rows]
    found = compute_regression(results, X, trial.level, band="prediction", level=0.9)
    own = results.get_prediction(sm.add_constant(found.grid))
    np.testing.assert_allclose(found.upper, own.conf_int(obs=True, alpha=0.1)[:, 1])
    assert found.polynomial[1,] == pytest.approx(results.params["age"])


def test_a_logit_has_an_exact_border_and_its_own_auc(trial):
    results = smf.logit("ill ~ age + dose", trial).fit(disp=0)
    X = trial[["id", "age", "dose"]]
    boundary = compute_boundary(results, X, trial.ill, "analytic")
    assert boundary.polynomial[0, 1] == pytest.approx(results.params["dose"])
    assert_true(boundary, lambda X: (results.predict(X) > 0.5).astype(int))
    auc = plot_roc(None, results, trial, trial.ill).curve.auc
    assert auc == pytest.approx(roc_auc_score(trial.ill, results.predict(trial)))


@pytest.fixture(scope="module")
def binomial(trial):
    """A function that fits an outcome on age by a GLM or a GEE, each only once."""
    models = {"GLM": smf.glm, "GEE": partial(smf.gee, groups="site")}

    @cache
    def fit(kind, outcome):
        return models[kind](f"{outcome} ~ age", data=trial, family=BINOMIAL).fit()

    return fit


@pytest.mark.parametrize(
    ("kind", "outcome", "y"),
    [
        ("GLM", "state", lambda d: d.state),
        ("GEE", "C(ill)", lambda d: d.ill),
        ("GLM", "I(ill > 0)", lambda d: d.ill > 0),
        ("GLM", "ill + I(1 - ill)", lambda d: d.ill),
        ("GEE", "ill + I(1 - ill)", lambda d: d.ill),
    ],
)
def test_a_binomial_outcome_keeps_its_classes_however_written(
    trial, binomial, kind, outcome, y
):
    results = binomial(kind, outcome)
    text = compute_regression(results, trial[["age"]], y(trial), band="confidence")
    code = binomial(kind, "ill").get_prediction(pd.DataFrame({"age": text.grid[:, 0]}))
    np.testing.assert_allclose(text.prediction, code.predicted_mean)
    np.testing.assert_allclose(np.c_[text.lower, text.upper], code.conf_int())


@pytest.mark.parametrize(
    "labels", [lambda g: g, lambda g: g.astype(str), lambda g: g.cat.codes * 2 + 1]
)
def test_the_columns_of_an_mnlogit_keep_their_labels(trial, labels):
    X = trial[["age", "dose"]]
    y = labels(trial.grade)
    results = sm.MNLogit(y, sm.add_constant(X)).fit(disp=0)
    regions = compute_boundary(results, X, y).regions
    low, high = (y[trial.grade == grade].iloc[0] for grade in ("low", "high"))
    assert regions[low].centroid.y < 0 < regions[high].centroid.y
    assert plot_roc(None, results, X, y, pos_label=high).curve.auc > 0.7


def test_an_mnlogit_of_one_hot_labels_numbers_its_classes(trial):
    x = trial[["dose"]].to_numpy()
    y = trial.grade.cat.codes.to_numpy()
    results = sm.MNLogit(np.eye(3)[y], sm.add_constant(x)).fit(disp=0)
    found = compute_regression(results, x, y, pos_label=2)
    expected = results.predict(sm.add_constant(found.grid))[:, 2]
    np.testing.assert_allclose(found.prediction, expected)


def test_an_ordered_model_is_a_classifier_of_its_levels(trial):
    model = OrderedModel(trial.grade, trial[["age", "dose"]])
    results = model.fit(method="bfgs", disp=0)
    levels = np.array(["low", "mid", "high"])
    boundary = compute_boundary(results, trial[["id", "age", "dose"]], trial.grade)
    assert list(boundary.regions) == [*levels]
    assert_true(
        boundary,
        lambda X: levels[np.argmax(results.predict(X[["age", "dose"]].to_numpy()), 1)],
    )


def test_only_the_names_in_a_formula_are_its_columns(trial):
    others = {"a b": trial.age, "a": trial.dose, "df": trial.dose}
    frame = trial[["level"]].assign(**others)
    results = smf.ols('level ~ bs(Q("a b"), df=4)', frame).fit()
    found = compute_regression(results, frame, frame.level)
    assert (found.names, found.held) == (("a b",), {})


def test_fits_are_told_apart_by_their_formulas(trial):
    ax = Figure().add_subplot()
    for terms in "age", "np.log(age)":
        plot_regression(ax, smf.ols(f"level ~ {terms}", trial).fit(), trial[["age"]])
    labels = [text.get_text() for text in ax.get_legend().get_texts()]
    assert labels == ["OLS (terms=age)", "OLS (terms=np.log(age))"]


def test_a_caption_gives_the_formula_and_the_family(trial):
    results = smf.glm("visits ~ age", trial, family=POISSON).fit()
    caption = plot_regression(None, results, trial[["age"]]).caption()
    assert "GLM(visits ~ age; Poisson family, Log link)" in caption


def test_an_exposure_gives_rates_which_are_not_drawn_over_counts_unsaid(trial):
    years = 1.5 + trial.id / 300
    results = smf.poisson("visits ~ age", trial, exposure=years).fit(disp=0)
    found = compute_regression(results, trial[["age"]], trial.visits / years)
    rates = np.exp(sm.add_constant(found.grid) @ results.params)
    np.testing.assert_allclose(found.prediction, rates)
    with pytest.warns(UserWarning, match="another scale"):
        compute_regression(results, trial[["age"]], trial.visits)


def test_a_logit_has_the_band_of_r():
    births = pd.read_csv(reference_file("birthwt.csv"))
    rows = json.loads(reference_file("birthwt_glm.json").read_text())["rows"]
    expected = pd.DataFrame(rows).set_index(["smoke", "lwt"])
    results = smf.logit("low ~ lwt + smoke", births).fit(disp=0)
    X = births[["lwt", "smoke"]]
    for ends in [80, 200], [120, 250], [160, 250]:  # where the grid has R's points
        fits = compute_regression(
            results, X, births.low, by="smoke", xlim=ends, band="confidence"
        )
        for smoke in 0, 1:
            fit = fits[smoke]
            found = np.c_[fit.prediction, fit.lower, fit.upper][[0, -1]]
            wanted = expected.loc[smoke].loc[ends, ["risk", "lower", "upper"]]
            assert found == pytest.approx(wanted.to_numpy(), abs=1e-6)


def test_what_statsmodels_cannot_give_is_refused(trial):
    model = smf.wls("level ~ age", trial, weights=trial.age)
    with pytest.raises(TypeError, match=r"model\.fit\(\)"):
        compute_regression(model, trial)
    with pytest.raises(TypeError, match="data frame"):
        compute_regression(model.fit(), trial.age.to_numpy())
    with pytest.raises(ValueError, match="one known variance"):
        compute_regression(model.fit(), trial[["age"]], trial.level, band="prediction")
    even = smf.wls("level ~ age", trial, weights=np.full(300, 100)).fit()
    with pytest.raises(ValueError, match="one known variance"):
        compute_regression(even, trial[["age"]], trial.level, band="prediction")
    shifted = smf.logit("ill ~ age", trial, offset=trial.dose).fit(disp=0)
    with pytest.raises(ValueError, match="with an offset"):
        plot_roc(None, shifted, trial, trial.ill)
    by_name = sm.OLS(trial.level, sm.add_constant(trial[["age"]])).fit()
    with pytest.raises(ValueError, match="columns of the fit: 'age'"):
        compute_regression(by_name, trial[["dose"]])


@pytest.mark.parametrize("kind", [sm.ZeroInflatedPoisson, HurdleCountModel])
def test_a_count_model_of_two_parts_gives_its_own_numbers(trial, kind):
    exog = sm.add_constant(trial[["dose"]])
    visits = trial.visits * (trial.id % 4 > 0)
    results = kind(visits, exog).fit(disp=0, maxiter=200)
    found = compute_regression(results, trial[["dose"]], visits)
    drawn = np.interp(trial.dose, found.grid[:, 0], found.prediction)
    np.testing.assert_allclose(drawn, results.predict(), rtol=1e-3)


def without_data(results):
    results.remove_data()
    return results


@pytest.mark.parametrize(
    ("kind", "pos_label"), [("OLS", None), ("logit", 1), ("binomial", 1)]
)
def test_a_formula_is_drawn_after_remove_data(trial, kind, pos_label):
    target, fit = FITS[kind]
    intact = fit(f"{target} ~ dose", trial)
    results = without_data(fit(f"{target} ~ dose", trial))
    compute = partial(compute_regression, results, trial[["dose"]], trial[target])
    found = compute()
    rows = found.to_features(found.grid)
    np.testing.assert_array_equal(found.prediction, intact.predict(rows))
    assert found.pos_label == pos_label

    if kind == "binomial":  # whose interval needs no data
        upper = intact.get_prediction(rows).conf_int()[:, 1]
        np.testing.assert_array_equal(compute(band="confidence").upper, upper)
    else:
        with pytest.raises(ValueError, match="none after remove_data"):
            compute(band="confidence")


def additive(trial):
    smoother = sm.gam.BSplines(trial[["age"]], df=[4], degree=[3])
    return sm.GLMGam.from_formula("level ~ dose", trial, smoother=smoother).fit()


def inflated_by_dose(trial):
    exog = sm.add_constant(trial[["dose"]])
    visits = trial.visits * (trial.id % 4 > 0)
    model = sm.ZeroInflatedPoisson(visits, exog, exog_infl=exog)
    return model.fit(disp=0, maxiter=200)


@pytest.mark.parametrize(
    "fit",
    [
        additive,
        inflated_by_dose,
        lambda d: without_data(sm.Logit(d.ill, d[["dose"]]).fit(disp=0)),
        lambda d: smf.ordinal_gee("site ~ 0 + dose", "id", d[:30]).fit(),
        lambda d: sm.NominalGEE(d.site[:30], d[["dose"]][:30], d.id[:30]).fit(),
        lambda d: smf.ols("level ~ d['dose']", d).fit(),
    ],
)
def test_a_fit_that_needs_more_than_x_asks_for_a_function(trial, fit):
    results = fit(trial)
    with pytest.raises((TypeError, ValueError), match="a function"):
        compute_regression(results, trial[["dose"]])


def test_a_fit_is_drawn_though_its_frame_had_gaps_and_has_changed_since(trial):
    frame = trial.set_axis(trial.id // 2)
    frame["age"] = frame.age.mask(frame.id == 3)
    results = smf.ols("level ~ age", frame).fit()
    frame["age"] = frame.age.to_numpy()[::-1]
    found = compute_regression(results, trial[["age"]])
    assert found.polynomial[1,] == pytest.approx(results.params["age"])


def test_a_fit_is_drawn_though_its_frame_has_been_recoded_since(trial):
    frame = trial.copy()
    results = smf.ols("level ~ age + state", frame).fit()
    frame["state"] = frame.state.str.upper()
    found = compute_regression(results, trial[["age", "state"]], features="age")
    assert found.polynomial[1,] == pytest.approx(results.params["age"])


def test_a_formula_of_outside_variables_scores_no_other_rows(trial):
    results = smf.logit("ill ~ trial['dose']", trial).fit(disp=0)
    other = trial[::-1]
    with pytest.raises(ValueError, match="a function"):
        plot_roc(None, results, other, other.ill)


def test_a_formula_may_be_fitted_to_a_polars_frame(trial):
    pytest.importorskip("statsmodels", "0.15")
    frame = pl.from_pandas(trial[["age", "state"]])
    results = smf.glm("state ~ age", frame, family=BINOMIAL).fit()
    found = compute_regression(results, frame, frame["state"], pos_label="healthy")
    expected = results.predict(pd.DataFrame({"age": found.grid[:, 0]}))
    np.testing.assert_allclose(found.prediction, expected)


def test_a_mixed_model_says_that_it_has_only_its_fixed_effects(trial):
    results = smf.mixedlm("level ~ dose", trial, groups="site").fit()
    X = trial[["dose", "site"]]
    assert "fixed effects only" in plot_regression(None, results, X).caption()
    with pytest.raises(ValueError, match="random effects"):
        compute_regression(results, X, by="site")


def test_an_outcome_may_be_a_subscript(trial):
    results = smf.logit("trial['ill'] ~ dose", trial).fit(disp=0)
    auc = plot_roc(None, results, trial, trial.ill).curve.auc
    assert auc == pytest.approx(roc_auc_score(trial.ill, results.predict()))


@pytest.mark.parametrize("term", ["Daily.Dose", "`Daily.Dose`"])
def test_formulaic_names_may_hold_dots(trial, term, monkeypatch):
    pytest.importorskip("formulaic")
    pytest.importorskip("statsmodels", "0.15")
    frame = trial[["level", "age", "dose"]].rename(columns={"dose": "Daily.Dose"})
    monkeypatch.setattr(statsmodels.formula.options, "formula_engine", "formulaic")
    results = smf.ols(f"level ~ age + {term}", frame).fit()
    found = compute_regression(results, frame, frame.level, features="age")
    assert list(found.held) == ["Daily.Dose"]
