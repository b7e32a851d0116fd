"""A classifier's probability as a curve."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from fitplot import compute_regression, plot_regression

from helpers import reference_file


@pytest.fixture
def patients():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(150, 2)), columns=["dose", "age"])
    is_ill = X["dose"] + X["age"] / 2 + rng.logistic(size=150) > 0
    return X, is_ill.map({True: "ill", False: "well"}).rename("state")


@pytest.mark.parametrize(("asked", "label"), [(None, "well"), ("ill", "ill")])
def test_the_curve_is_the_probability_and_the_points_are_outcomes(
    ax, patients, asked, label
):
    X, y = patients
    model = LogisticRegression().fit(X, y)
    display = plot_regression(ax, model, X, y, features="dose", pos_label=asked)
    x, risk = display.line_.get_data()
    rows = pd.DataFrame({"dose": x, **display.regression.held})
    assert risk == pytest.approx(model.predict_proba(rows)[:, int(label == "well")])
    assert list(display.scatter_.get_offsets()[:, 1]) == list(y == label)
    assert ax.get_ylabel() == f"Probability of state = {label}"
    assert "partial" not in display.note_.get_text()


def test_codes_and_functions_give_the_same_curve_and_band(patients, no_penalty):
    X = patients[0][["dose"]]
    y = patients[1]
    options = {"pos_label": "ill", "band": "confidence"}
    model = LogisticRegression(**no_penalty, tol=1e-10).fit(X, y)
    coded = LogisticRegression(**no_penalty, tol=1e-10).fit(X, (y == "ill").astype(int))
    plain = compute_regression(model, X, y, **options)
    others = [
        compute_regression(coded, X, y, classes=["well", "ill"], **options),
        compute_regression(coded, X, y, **options),
        compute_regression(model.predict_proba, X, y, pos_label="ill"),
        compute_regression(
            lambda X: model.predict_proba(X)[:, 0], X, y, pos_label="ill"
        ),
    ]
    for fit in others:
        assert list(fit.observed) == list(plain.observed)
        assert fit.prediction == pytest.approx(plain.prediction, abs=1e-6)
    assert others[0].upper == pytest.approx(plain.upper, abs=1e-6)


def test_one_of_three_classes_with_missing_outcomes(patients):
    X = patients[0][["dose"]]
    y = patients[1].mask(patients[0]["age"] > 1, "dead")
    model = LogisticRegression().fit(X, y)
    with pytest.warns(UserWarning, match="5 of 150 rows are left out"):
        fit = compute_regression(model, X, y.mask(y.index < 5), pos_label="dead")
    assert list(fit.observed) == list(y[5:] == "dead")
    assert fit.prediction == pytest.approx(
        model.predict_proba(fit.to_features(fit.grid))[:, 0]
    )


@pytest.mark.parametrize("features", [0, [0, 1]])
def test_the_drawn_outcomes_are_a_fair_sample(ax, features):
    X = np.random.default_rng(0).normal(size=(50_000, 2))
    y = np.arange(50_000) < 2500
    model = LogisticRegression().fit(X, y)
    display = plot_regression(ax, model, X, y, features=features, colorbar=False)
    drawn = np.vstack([dots.get_offsets() for dots in display.points_])
    assert np.isin(drawn[:, 0], X[y, 0]).mean() == pytest.approx(0.05, abs=0.015)
    assert f"random sample of {len(drawn):,} of 50,000 rows" in display.caption()


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (SVC(), {}, "probabilit"),
        (LogisticRegression(), {"pos_label": "cured"}, "pos_label must be"),
        (LogisticRegression(), {"band": "prediction"}, "band must be 'confidence'"),
    ],
)
def test_what_gives_no_risk_is_refused(untouched, patients, model, options, message):
    ax = untouched
    with pytest.raises((TypeError, ValueError), match=message):
        plot_regression(ax, model.fit(*patients), *patients, features="dose", **options)
    assert not ax.has_data()


@pytest.mark.parametrize(("library", "start"), [(pd, 0), (pl, 3)])
def test_curves_by_level_match_glm(library, start, no_penalty):
    births = library.read_csv(reference_file("birthwt.csv"))
    X = births[["lwt", "smoke"]]
    y = births["low"]
    model = LogisticRegression(**no_penalty, solver="newton-cholesky", tol=1e-12).fit(
        X, y
    )
    rows = json.loads(reference_file("birthwt_glm.json").read_text())["rows"]
    for row in rows[start::6]:
        options = {"by": "smoke", "band": "confidence", "xlim": (row["lwt"], 300)}
        fit = compute_regression(model, X, y, **options)[row["smoke"]]
        found = fit.prediction[0], fit.lower[0], fit.upper[0]
        assert found == pytest.approx(
            [row["risk"], row["lower"], row["upper"]], abs=1e-6
        )


def test_no_level_hides_the_outcomes_of_another(ax, patients):
    X, y = patients
    arm = np.arange(150) % 3
    model = LogisticRegression().fit(X, y)
    display = plot_regression(ax, model, X, y, features="dose", by=arm)
    drawn = np.vstack([dots.get_offsets() for dots in display.points_])
    heights = pd.Series(drawn[:, 1], index=drawn[:, 0])[X["dose"]].to_numpy()
    assert list(heights.round()) == list(y == "well")
    assert len(set(heights)) == len(set(zip(heights, arm, strict=True))) == 6
    assert ax.get_ylim()[0] < heights.min() < heights.max() < ax.get_ylim()[1]


def test_curves_of_several_classes_are_named_by_class(ax, patients):
    X = patients[0][["dose"]]
    y = patients[1]
    model = LogisticRegression().fit(X, y)
    for label in ("ill", "well"):
        display = plot_regression(ax, model, X, y, pos_label=label)
    assert ax.get_ylabel() == "Probability"
    texts = [text.get_text() for text in display.legend_.get_texts()]
    assert texts == ["state = ill", "state = well"]
