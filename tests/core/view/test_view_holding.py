"""The columns that do not vary: their values, `at`, and the words for them."""

from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from fitplot import compute_boundary, compute_regression, plot_boundary, plot_regression

from judging import Counting, assert_true
from view_data import (
    IRIS,
    RESPONDS,
    RESPONSE,
    SITES,
    awkward_table,
    encoding,
    flat,
    rows_along,
)

BOOSTER = HistGradientBoostingClassifier(
    max_iter=9, categorical_features=[1], random_state=0
)


def dummies(**options):
    generator = np.random.default_rng(0)
    kind = generator.choice(list("pqrs"), 300, p=[0.15, 0.45, 0.3, 0.1])
    raw = pd.DataFrame({"x": generator.normal(size=300), "kind": kind})
    X = pd.get_dummies(raw.assign(side=generator.choice(list("lmn"), 300)), **options)
    return X.assign(slope=X.x * X.kind_r)


@pytest.mark.parametrize(
    ("options", "convert"),
    [
        ({}, pd.DataFrame),
        ({}, pl.from_pandas),
        ({"drop_first": True, "dtype": int}, pl.from_pandas),
        ({"drop_first": True, "dtype": int}, np.float64),
    ],
)
def test_a_one_hot_block_holds_one_category(options, convert):
    X = dummies(**options)
    kinds = [j for j, name in enumerate(X) if "kind" in name]
    r = list(X).index("kind_r")

    def kinds_at(features, points, **keywords):
        rows = rows_along(convert(X), features, np.c_[points], **keywords)[1]
        values = np.asarray(rows, dtype=float)
        assert (values[:, -1] == values[:, 0] * values[:, r]).all()
        return [[X.columns[j] for j in kinds if row[j]] for row in values]

    assert kinds_at(0, [1.5]) == [["kind_q"]]
    assert kinds_at(0, [1.5], at={r: 1}) == [["kind_r"]]
    assert kinds_at(0, [1.5], at={r - 1: 0}) == [["kind_r"]]
    assert kinds_at(r, [0, 1]) == [["kind_q"], ["kind_r"]]


@cache
def rare_on_one_site(encode):
    """Only the smaller site has the third class."""
    generator = np.random.default_rng(0)
    X = pd.DataFrame(generator.normal(size=(400, 3)), columns=list("abc"))
    X["site"] = np.where(generator.random(400) < 0.3, "hill", "coast")
    y = np.where((X.site == "hill") & (X.b > 0.8), 2, X.a > 0)
    if not encode:
        X = pd.get_dummies(X)
        return DecisionTreeClassifier(random_state=0).fit(X, y), X, y
    columns = make_column_transformer((OneHotEncoder(), [3]), remainder="passthrough")
    return (
        make_pipeline(columns, DecisionTreeClassifier(random_state=0)).fit(X, y),
        X,
        y,
    )


@pytest.mark.parametrize("encode", [True, False])
def test_the_commonest_level_is_held_though_another_shows_more_classes(encode):
    model, X, y = rare_on_one_site(encode=encode)
    held = compute_boundary(model, X, y, features=["a", "b"]).held
    assert held.get("site") == "coast" or held["site_coast"]
    assert held == compute_regression(flat, X, features=["a", "b"]).held


def test_a_later_model_on_the_axes_holds_the_same_category():
    model, X, y = rare_on_one_site(encode=True)
    first = plot_boundary(None, model, X, y, features=["a", "b"])
    options = {"method": "contour", "resolution": 16}
    second = plot_boundary(first.ax_, lambda X: (X.a > 0) * 1, X, y, **options)
    assert second.boundary.held == first.boundary.held


@pytest.mark.parametrize(
    ("at", "message"),
    [
        ({"site": "Hill"}, "'Hill'.*'coast', 'hill'"),
        ([0, 0, 0, "Hill"], "'Hill'.*'coast', 'hill'"),
        ({"site": None}, "None.*'coast', 'hill'"),
        ("trends", "'trend', a dict"),
    ],
)
def test_at_must_exist(at, message):
    with pytest.raises(ValueError, match=message):
        compute_boundary(*rare_on_one_site(encode=True), features=[0, 1], at=at)


def test_a_note_gives_what_was_set_then_categories_then_a_count():
    generator = np.random.default_rng(0)
    X = pd.DataFrame(generator.normal(size=(200, 8)), columns=list("abcdefgh"))
    X.insert(0, "site", generator.choice(["hill", "coast"], 200, p=[0.2, 0.8]))
    note = plot_regression(None, flat, X, features="a", at={"h": 0.04440183}).note_
    assert note.get_text() == "Held: h = 0.0444, site = coast and 6 more"


def test_a_caption_says_why_each_value_is_held():
    X = awkward_table(0)[["dose", "log_dose", "age", "age_squared"]]
    X = X.assign(age=X.age.round(), ward=["east", "west", "west"] * 80, bed=X.index)
    X["age_squared"] = X.age**2
    caption = plot_regression(None, flat, X, features="dose", at={"bed": 3}).caption()
    assert (
        "Held: bed = 3 (set by the user); ward = west (commonest level); age = 0 "
        "(median); age_squared = 0 (computed from the others). log_dose follows as a "
        "function of dose."
    ) in caption


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (encoding(OneHotEncoder(), LogisticRegression()), SITES),
        (encoding(OneHotEncoder(handle_unknown="ignore"), LogisticRegression()), SITES),
        (encoding(OneHotEncoder(), LogisticRegression(), 1), SITES.to_numpy()),
        (
            encoding(
                make_pipeline(SimpleImputer(), OneHotEncoder()), LogisticRegression()
            ),
            SITES,
        ),
        (BOOSTER, SITES),
    ],
)
def test_an_encoded_column_is_held(model, data):
    boundary = compute_boundary(model.fit(data, RESPONDS), data, RESPONDS, features=0)
    assert list(boundary.held.values()) == [0]  # the first of the two commonest
    assert_true(boundary, model, most=0, n=2000)


@pytest.mark.parametrize(
    ("model", "X"),
    [
        (encoding(OneHotEncoder(), LogisticRegression()), SITES),
        (BOOSTER, SITES.to_numpy()),
    ],
)
def test_an_encoded_column_that_is_asked_for_gives_strips(model, X):
    strips = compute_boundary(model.fit(X, RESPONDS), X, RESPONDS, features=[0, 1])
    assert (strips.ylim, strips.agreement) == ((-0.5, 2.5), 1)


def test_a_regression_holds_an_encoded_column_too():
    model = encoding(OneHotEncoder(), LinearRegression()).fit(SITES, RESPONSE)
    fit = compute_regression(model, SITES, RESPONSE, at={"site": 1})
    np.testing.assert_allclose(fit.prediction, fit.grid[:, 0] + 1, atol=1e-9)
    uneven = SITES.assign(site=np.repeat([0, 1, 2], [80, 30, 90]))  # the median is 1
    assert compute_regression(model, uneven).held == {"site": 2}


def mixed_frame():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": generator.integers(18, 70, 301),
            "city": generator.choice(["Oslo", "Lima", "Pune"], 301, p=[0.2, 0.6, 0.2]),
            "income": generator.normal(5e4, 1e4, 301),
            "rooms": generator.integers(1, 5, 301),
            "debt": np.where(
                generator.random(301) < 0.1, np.nan, generator.random(301)
            ),
            "branch": generator.integers(100, 130, 301),
        }
    )
    score = frame.age / 15 + frame.income / 1e4 + (frame.city == "Oslo")
    return frame, np.where(score > 8, "buys", "leaves")


def mixed_model(final):
    columns = make_column_transformer(
        (OneHotEncoder(), ["city", "branch"]),
        (
            make_pipeline(SimpleImputer(), StandardScaler()),
            ["age", "income", "rooms", "debt"],
        ),
    )
    return make_pipeline(columns, final)


@pytest.mark.parametrize(
    ("convert", "features", "final"),
    [
        (pd.DataFrame, None, LogisticRegression()),
        (pl.from_pandas, None, SVC()),
        (pl.from_pandas, ["income", "age"], LogisticRegression()),
        (pd.DataFrame, ["income", "age"], RandomForestClassifier(5, random_state=0)),
    ],
)
def test_a_mixed_frame_takes_one_call(convert, features, final):
    frame, y = mixed_frame()
    X = convert(frame)
    model = mixed_model(final).fit(X, y)
    boundary = plot_boundary(None, model, X, y, features=features).boundary
    if features:
        assert boundary.held["city"] == "Lima"
        assert boundary.held["rooms"] == frame.rooms.median()
        assert boundary.held["branch"] in set(frame.branch)
    assert np.isfinite(boundary.points).all()
    assert_true(boundary, model, most=3e-3, n=5000)


def test_held_columns_keep_their_dtypes_and_take_real_values():
    frame = pd.DataFrame(
        {
            "day": pd.to_datetime(["2020-01-03", None, "2020-01-01", "2020-01-09"]),
            "a": [0, 1, 2, 5],
            "kind": pd.Categorical(["u", "v", "v", None]),
            "flag": [True, False, True, True],
            "count": pd.array([7, None, 1, 30], dtype="Int64"),
            "b": [0.5, 0.1, 0.9, 0.3],
        }
    )
    model = Counting(lambda X: X.a * X.b > 1)
    boundary = compute_boundary(model, frame, features=["a", "b"])
    day = pd.Timestamp("2020-01-03")
    assert boundary.held == {"day": day, "kind": "v", "flag": True, "count": 7}
    for call in model.calls:
        assert call.dtypes.drop("a").equals(frame.dtypes.drop("a"))
    assert boundary.to_features([[0.5, 0.5]]).a.tolist() == [0.5]


IRIS_MODEL = DecisionTreeClassifier(max_depth=2, random_state=0).fit(*IRIS)


@pytest.mark.parametrize(
    "at",
    [
        lambda X: {"sepal width (cm)": 3.3, 3: 2.5},
        lambda X: X.iloc[100],
        lambda X: X.iloc[100][::-1],
        lambda X: X.iloc[[100]],
        lambda X: X.iloc[100].tolist(),
    ],
)
def test_at_takes_a_dict_or_a_row(at):
    X, y = IRIS
    boundary = compute_boundary(IRIS_MODEL, X, y, features=[0, 2], at=at(X))
    assert boundary.held == {"sepal width (cm)": 3.3, "petal width (cm)": 2.5}
    assert boundary.to_features([[5, 4]]).to_numpy().tolist() == [[5, 3.3, 4, 2.5]]


@pytest.mark.parametrize("at", [{"sepal width (cm)": 3.3}, [6.3, 3.3, 6, 2.5]])
def test_the_note_gives_the_values_of_a_dict_or_a_row(at):
    display = plot_boundary(None, IRIS_MODEL, *IRIS, features=[0, 2], at=at)
    assert "sepal width (cm) = 3.3" in display.note_.get_text()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"at": {"city": "oslo"}}, "'city'.*'oslo'.*'Lima', 'Oslo'"),
        ({"features": ["age", "wage"]}, "'wage'.*'age', 'city'"),
        ({"features": ["age", "age"]}, "two different"),
        ({"features": [0, 2], "at": {"wage": 1}}, "at must name"),
        ({"features": [0, 2], "at": {"age": 1}}, "leave out the plotted"),
        ({"features": [0, 2], "at": {"debt": "high"}}, "a number for 'debt'"),
        ({"features": [0, 2], "at": [1, 2]}, "one row of 6"),
        ({"features": [0, 2], "projection": "pca"}, "one of them"),
        ({"projection": "umap"}, "'discriminant', 'pca'"),
    ],
)
def test_bad_choices_list_the_good_ones(keywords, message):
    with pytest.raises(ValueError, match=message):
        compute_boundary(lambda X: X.age > 40, mixed_frame()[0], **keywords)
