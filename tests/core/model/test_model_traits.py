"""What boosters and pipelines tell of their links, categories and columns."""

import numpy as np
import pytest
import xgboost
from lightgbm import LGBMRegressor
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import BaggingClassifier, HistGradientBoostingRegressor
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, PoissonRegressor, TweedieRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBRegressor

from fitplot import (
    compute_boundary,
    compute_regression,
    plot_boundary,
    plot_roc,
)

from judging import BLOBS, MOONS, assert_true

CATBOOST = {
    "iterations": 10,
    "depth": 3,
    "thread_count": 1,
    "silent": True,
    "allow_writing_files": False,
}


@pytest.mark.parametrize(
    "model",
    [
        PoissonRegressor(),
        TweedieRegressor(power=1.5),
        TransformedTargetRegressor(
            func=lambda y: np.log(y + 0.5), inverse_func=np.exp, check_inverse=False
        ),
        HistGradientBoostingRegressor(loss="poisson", max_iter=5, random_state=0),
        LGBMRegressor(objective="poisson", n_estimators=5, n_jobs=1, verbose=-1),
        XGBRegressor(objective="count:poisson", n_estimators=5, n_jobs=1),
    ],
)
def test_under_a_log_link_a_count_of_zero_stays_zero(trial, model):
    X = trial[["age", "dose"]]
    model.fit(X, trial.visits)
    found = compute_regression(model, X, trial.visits, features="age")
    np.testing.assert_array_equal(found.observed == 0, trial.visits[found.rows] == 0)


def lightgbm_of_codes(X, y):
    model = LGBMRegressor(n_estimators=2, n_jobs=1, verbose=-1)
    return model.fit(X, y, categorical_feature=[1])


def xgboost_of_codes(X, y):
    options = {"feature_types": ["q", "c"], "enable_categorical": True}
    return XGBRegressor(n_estimators=2, n_jobs=1, **options).fit(X, y)


@pytest.mark.parametrize("fit", [lightgbm_of_codes, xgboost_of_codes])
def test_codes_that_a_booster_splits_as_categories_are_levels(trial, fit):
    X = trial[["dose", "site"]].to_numpy()
    model = fit(X, trial.level)
    found = compute_regression(model, X, features=1)
    assert found.to_features(found.grid)[:, 1].tolist() == [3, 5, 9]
    assert len(compute_regression(model, X, features=0).grid) > 100


@pytest.mark.parametrize(
    "model",
    [
        XGBRegressor(booster="gblinear", n_estimators=2, n_jobs=1),
        LGBMRegressor(linear_tree=True, n_estimators=2, n_jobs=1, verbose=-1),
    ],
)
@pytest.mark.filterwarnings("ignore:(?s).*gblinear")  # which XGBoost deprecates
def test_a_booster_of_linear_models_is_not_drawn_as_steps(model):
    x = np.linspace(0, 1, 100)[:, None]
    found = compute_regression(model.fit(x, x[:, 0]), x)
    drawn = np.interp(x[:, 0], found.grid[:, 0], found.prediction)
    np.testing.assert_allclose(drawn, model.predict(x), atol=1e-3)


def test_bagged_trees_may_meet_only_some_classes_and_columns():
    X, y = BLOBS
    tree = UnweightedTree(max_depth=2)
    options = {"max_samples": 3, "max_features": 1, "random_state": 0}
    model = BaggingClassifier(tree, n_estimators=5, **options).fit(X, y)
    assert min(len(member.classes_) for member in model.estimators_) < 3
    boundary = compute_boundary(model, X, y)
    assert boundary.exact
    assert_true(boundary, model, most=0)


class UnweightedTree(DecisionTreeClassifier):
    """Bagging hands such a tree some of the rows, and others a weight for each."""

    def fit(self, X, y):
        return super().fit(X, y)


def test_a_native_xgboost_booster_names_the_function_that_works():
    X, y = MOONS
    booster = xgboost.train({"objective": "binary:logistic"}, xgboost.DMatrix(X, y), 3)
    with pytest.raises(TypeError, match=r"booster\.inplace_predict"):
        plot_roc(None, booster, X, y)
    boundary = compute_boundary(booster.inplace_predict, X, y)
    assert_true(boundary, lambda rows: (booster.inplace_predict(rows) > 0.5) * 1)


def test_catboost_takes_categories_in_an_array_of_integers(trial):
    catboost = pytest.importorskip("catboost")
    X = np.c_[trial.age, 10 * trial.dose, trial.site].astype(int)
    model = catboost.CatBoostClassifier(cat_features=[2], **CATBOOST).fit(X, trial.ill)
    assert_true(compute_boundary(model, X, trial.ill), model, most=3e-3)


def test_catboost_holds_its_categories_and_has_bands(trial):
    catboost = pytest.importorskip("catboost")
    X = trial[["age", "site", "dose"]]
    settings = {"cat_features": ["site"], **CATBOOST}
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


def picking(*columns):
    picker = make_column_transformer((StandardScaler(), list(columns)))
    return make_pipeline(picker, LogisticRegression())


def test_dropped_columns_are_no_axes_and_may_be_absent(trial):
    model = picking("age", "dose").fit(trial[["id", "state", "age", "dose"]], trial.ill)
    for extra in ["id", "state"], ["id"], [], ["visits", "site", "id"]:
        boundary = compute_boundary(model, trial[[*extra, "age", "dose"]], trial.ill)
        np.testing.assert_array_equal(boundary.points, trial[["age", "dose"]])
        assert boundary.held == {}
        assert_true(boundary, model)
    display = plot_boundary(None, model, trial[["id", "age", "dose"]], trial.ill)
    assert display.ax_.get_xlabel() == "age"


def test_columns_that_are_picked_by_position_or_alone_count_as_used(trial):
    X = trial[["id", "age", "dose", "state"]]
    picker = make_column_transformer(
        ("passthrough", [1, 2]), (CountVectorizer(), "state")
    )
    model = make_pipeline(picker, LogisticRegression()).fit(X, trial.ill)
    boundary = compute_boundary(model, X, trial.ill, features=["age", "dose"])
    assert list(boundary.held) == ["state"]


def test_a_column_that_only_one_model_drops_is_drawn_or_held_for_both(trial):
    X, y = trial[["age", "dose", "level"]], trial.ill
    models = {"small": picking("age").fit(X, y), "full": picking(*X).fit(X, y)}
    display = plot_boundary(None, models, X, y, features=["age", "dose"])
    assert list(display.boundaries["full"].held) == ["level"]
    assert_true(display.boundaries["small"], models["small"])
