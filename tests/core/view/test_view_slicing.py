"""Slices: axes of levels and dates, trends, ties, and the order of the columns."""

import re
from datetime import datetime, timedelta, timezone
from statistics import median_low

import matplotlib.dates as mdates
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from fitplot import compute_boundary, compute_regression, plot_boundary, plot_regression

from judging import assert_true
from view_data import IRIS, RESPONDS, SITES, awkward_table, encoding, flat, rows_along


def test_a_trend_is_least_squares_and_its_points_are_partial_residuals():
    generator = np.random.default_rng(0)
    X = generator.normal(size=(200, 3)) @ generator.normal(size=(3, 3))
    y = X @ [1, 2, 3] + generator.normal(size=200)
    model = LinearRegression().fit(X, y)
    fit = compute_regression(model, X, y, features=0, at="trend")
    on_trend = LinearRegression().fit(X[:, :1], X).predict(X[:, :1])
    assert_allclose(fit.to_features(fit.points), on_trend, atol=1e-9)
    assert_allclose(fit.observed - fit.fitted, y - model.predict(X), atol=1e-9)


def test_a_trend_along_a_category_is_the_mean_of_each_level():
    X = pd.DataFrame({"ward": list("abc") * 20})
    X["age"] = np.random.default_rng(0).normal(size=60)
    _, rows = rows_along(X, "ward", [[0], [1], [2]], at="trend")
    assert_allclose(rows.age, X.groupby("ward").age.mean())


def test_a_trend_passes_over_gaps_and_keeps_products():
    generator = np.random.default_rng(0)
    a = generator.normal(size=300)
    b = np.exp(a + generator.normal(size=300) / 3)
    X = np.c_[a, b, a * b, np.where(a > 1, np.nan, 2 * a + generator.normal(size=300))]
    _, rows = rows_along(X, 0, at="trend")
    known = a <= 1
    assert_allclose(rows[:, 2], a * rows[:, 1], equal_nan=False)
    assert_allclose(rows[:, 3], np.polyval(np.polyfit(a[known], X[known, 3], 1), a))


def test_a_trend_slice_of_breast_cancer_agrees():
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y)
    features = ["mean radius", "mean concave points"]
    display = plot_boundary(None, model, X, y, features=features, at="trend")
    assert display.boundary.agreement >= 0.9
    assert "trend" in display.note_.get_text()
    assert_true(display.boundary, model, most=0, n=2000)


TIMES = [datetime(2024, 3, 30, 8) + timedelta(hours=31 * k) for k in range(4)]
AWARE = pd.DatetimeIndex(TIMES).tz_localize("Europe/Oslo")


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pd.Series(list("cabc")), [2, 0, 1, 2]),
        (
            pd.Series(list("cabc"), dtype=pd.CategoricalDtype(list("czba"))),
            [0, 2, 1, 0],
        ),
        (pd.Series([True, False, True, True], dtype="boolean"), [1, 0, 1, 1]),
        (pd.Series([1, 0, 0, 1], dtype="int8"), [1, 0, 0, 1]),
        (pl.Series(list("cabc"), dtype=pl.Enum(list("cba"))), [0, 2, 1, 0]),
        (pl.Series(list("cabc"), dtype=pl.Categorical), [2, 0, 1, 2]),
        (pd.Series(TIMES).astype("M8[s]"), mdates.date2num(TIMES)),
        (pd.Series(AWARE), mdates.date2num(AWARE)),
        (
            pd.Series(AWARE.tz_convert(timezone(timedelta(hours=5)))),
            mdates.date2num(AWARE),
        ),
        (pd.Series(AWARE.date), mdates.date2num(AWARE.date)),
        (pl.from_pandas(pd.Series(AWARE)), mdates.date2num(AWARE)),
        (pl.Series(AWARE.date.tolist()), mdates.date2num(AWARE.date)),
    ],
)
def test_levels_and_dates_come_back_in_their_dtype(column, expected):
    X = column.to_frame("k")
    fit, rows = rows_along(X, "k")
    assert_allclose(fit.points[:, 0], expected, rtol=1e-15)
    assert rows["k"].dtype == X["k"].dtype
    assert rows["k"].to_list() == X["k"].to_list()


def test_dates_count_from_the_epoch_that_matplotlib_is_set_to(monkeypatch):
    monkeypatch.setattr(mdates, "get_epoch", lambda: "0000-12-31T00:00:00")
    X = np.array(TIMES, dtype="M8[s]")[:, None]
    fit, rows = rows_along(X, 0)
    assert_allclose(
        fit.points[:, 0], [t.toordinal() + t.hour / 24 for t in TIMES], 1e-15
    )
    assert (rows == X).all()


def test_too_many_levels_are_refused():
    X = pd.DataFrame({"name": [f"n{k}" for k in range(200)]})
    with pytest.raises(ValueError, match=r"features.*'name', which has 200"):
        compute_regression(flat, X, features="name")


def test_a_logic_gate_keeps_its_border_between_zero_and_one():
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    y = [0, 0, 0, 1]
    model = LogisticRegression().fit(np.tile(X, (100, 1)), y * 100)
    x = np.array(compute_boundary(model, X, y).borders[0, 1].centroid.coords)
    assert model.decision_function(x) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("dtype", [int, float, bool])
def test_a_lone_flag_has_the_equation_of_its_line(dtype):
    X = pd.DataFrame({"treated": np.arange(20) % 2}, dtype=dtype)
    y = 3 - 2.5 * X.treated.to_numpy()
    fit = compute_regression(LinearRegression().fit(X, y), X, y)
    assert fit.equation() == "y = -2.5*treated + 3"


@pytest.mark.parametrize("n_days", [5, 40, 900])
@pytest.mark.parametrize("unit", ["D", "s", "ns"])
def test_a_fit_along_dates_has_an_equation_in_date_numbers(unit, n_days):
    X = np.arange(19478, 19478 + n_days).astype("M8[D]").astype(f"M8[{unit}]")
    fit = compute_regression(lambda X: 0.5 * mdates.date2num(X) - 9000, X)
    assert fit.polynomial == pytest.approx({(1,): 0.5, (0,): -9000}, rel=1e-6)


def test_a_trend_along_a_column_of_tiny_numbers():
    a, b = np.random.default_rng(0).normal(size=(2, 50))
    rows = rows_along(np.c_[a * 1e-200, a + b], 0, at="trend")[1]
    assert_allclose(rows[:, 1], np.polyval(np.polyfit(a, a + b, 1), a))


def test_any_values_on_a_few_days_are_no_polynomial():
    days = np.arange(8).astype("M8[D]")
    values = np.random.default_rng(0).normal(size=8)
    assert compute_regression(lambda X: values[X.astype(int)], days).polynomial is None


TIES = {
    "sum": lambda a, b: a + b,
    "ratio": lambda a, b: a / b,
    "inverse ratio": lambda a, b: 100 * b / a,
    "body mass": lambda a, b: 703 * a / b**2,
    "body height": lambda a, b: 703 * b / a**2,
}


def tied(kind):
    a, b = np.random.default_rng(0).uniform(10, 70, (2, 120)).round(1)
    return pl.DataFrame({"a": a, "b": b, "made": TIES[kind](a, b)})


@pytest.mark.parametrize(
    ("kind", "order"),
    [
        ("sum", ["a", "b", "made"]),
        ("ratio", ["a", "made", "b"]),
        ("inverse ratio", ["b", "a", "made"]),
        ("body mass", ["b", "made", "a"]),
        ("body height", ["made", "a", "b"]),
        ("sum", ["made", "b", "a"]),
    ],
)
def test_two_columns_that_could_each_follow_are_held_and_named(kind, order):
    X = tied(kind)
    with pytest.warns(UserWarning, match="b and made are tied to a .* Name one"):
        fit = compute_regression(flat, X[order], features="a")
    assert fit.held == {"b": median_low(X["b"]), "made": median_low(X["made"])}


@pytest.mark.parametrize("named", ["b", "made"])
@pytest.mark.parametrize("kind", TIES)
def test_naming_one_of_a_tie_lets_the_other_follow(kind, named):
    X = tied(kind)
    fit, rows = rows_along(X, "a", at={named: X[named][0]})
    assert fit.held == {named: X[named][0]}
    assert_allclose(rows["made"], TIES[kind](rows["a"], rows["b"]), rtol=1e-6)


def test_a_copy_of_a_held_column_is_tied_to_no_axis():
    year, celsius = np.random.default_rng(0).uniform([1990, 0], [2010, 30], (150, 2)).T
    X = np.c_[year, celsius.round(1), (1.8 * celsius.round(1) + 32).round(1)]
    assert list(rows_along(X, 0)[0].held) == [1, 2]


@pytest.mark.parametrize(
    "options",
    [
        {"features": "dose"},
        {"features": "site_1"},
        {"features": "age", "at": "trend"},
        {"at": {"age": 1}},
    ],
    ids=str,
)
def test_the_order_of_the_columns_changes_no_row(options):
    X = awkward_table(1)
    # In reverse, every two columns that tie have changed places.
    first = compute_regression(flat, X, **options)
    second = compute_regression(flat, X.iloc[:, ::-1], **options)
    assert_allclose(first.grid, second.grid)
    assert first.held == second.held
    rows = second.to_features(first.grid)[X.columns]
    pd.testing.assert_frame_equal(rows, first.to_features(first.grid))


@pytest.mark.parametrize(
    ("features", "at"),
    [("dose", "trend"), ("site_1", None), (["dose", "age"], {"ward": "1"})],
    ids=str,
)
def test_the_caption_has_every_held_and_following_column(features, at):
    X = awkward_table(0)
    display = plot_regression(None, flat, X, features=features, at=at)
    caption = display.caption()
    assert set(X) <= set(re.findall(r"\w+", caption))
    assert all(f"{name} = " in caption for name in display.regression.held)


def test_so_has_a_boundarys_in_any_order_of_the_columns():
    X = awkward_table(1)

    def model(rows):
        return (rows.dose_by_age + rows.site_1 > rows.log_dose) * 1

    options = {"features": ["dose", "age"], "resolution": 64}
    first = compute_boundary(model, X, **options)
    second = plot_boundary(None, model, X.iloc[:, ::-1], **options)
    assert first.regions[1].equals(second.boundary.regions[1])
    assert set(X) <= set(re.findall(r"\w+", second.caption()))


def fails_below_zero(X):
    if X.min() < 0:
        raise ValueError("negative")
    return X[:, 0]


@pytest.mark.parametrize(
    ("model", "n_notes"), [(fails_below_zero, 1), (lambda X: int("?"), 0)]
)
def test_an_error_names_the_window_only_if_that_is_the_cause(model, n_notes):
    with pytest.raises(ValueError, match=r"negative|invalid literal") as caught:
        compute_regression(model, np.arange(1.0, 9)[:, None], xlim=(-1, 9))
    assert len(getattr(caught.value, "__notes__", ())) == n_notes


@pytest.mark.filterwarnings("ignore:The current default behavior:FutureWarning")
def test_a_column_that_is_binned_first_is_still_an_axis():
    bins = make_pipeline(KBinsDiscretizer(encode="ordinal"), OneHotEncoder())
    model = encoding(bins, LogisticRegression(), "dose").fit(SITES, RESPONDS)
    boundary = compute_boundary(model, SITES, RESPONDS)
    assert boundary.held == {}
    assert_true(boundary, model, most=0, n=2000)


def test_a_model_of_categories_alone_has_them_on_its_axes():
    codes = SITES.assign(dose=SITES.dose.round())
    model = make_pipeline(OneHotEncoder(), LogisticRegression()).fit(codes, RESPONDS)
    boundary = compute_boundary(model, codes, RESPONDS)
    assert (boundary.held, boundary.agreement) == ({}, 1)
    assert boundary.to_features(boundary.points).equals(codes)


def test_dates_and_levels_of_columns_print_plainly():
    levels = SITES.set_axis(
        pd.MultiIndex.from_tuples([("dose", "mg"), ("site", "")]), axis=1
    )
    days = np.array(["2020-01-01", "2021-06-01T12:30"], "datetime64[ns]")[RESPONDS * 1]
    display = plot_boundary(None, LogisticRegression().fit(levels, days), levels, days)
    assert (display.ax_.get_xlabel(), display.ax_.get_ylabel()) == ("dose, mg", "site")
    names = [text.get_text() for text in display.legend_.get_texts()]
    assert names == ["2020-01-01", "2021-06-01 12:30"]


def test_lines_along_one_feature_span_the_whole_height():
    flowers, y = IRIS
    X = flowers.to_numpy()[:, [2]]
    display = plot_boundary(None, SVC(kernel="linear").fit(X, y), X, y, margins=True)
    heights = np.vstack(display.margins_.get_segments())[:, 1]
    assert (heights.min(), heights.max()) == display.ax_.get_ylim()


@pytest.mark.parametrize(
    "model",
    [
        LogisticRegression(),
        SVC(),
        RandomForestClassifier(3, random_state=0),
        KNeighborsClassifier(1),
    ],
)
def test_one_feature_gives_strips_and_probabilities(model):
    flowers, y = IRIS
    X = flowers.iloc[:, [2]]
    display = plot_boundary(None, model.fit(X, y), X, y)
    assert_true(display.boundary, model, most=0)
    assert len(display.curves_) == 3 * hasattr(model, "predict_proba")
    for label, curve in display.curves_.items():
        x, height = curve.get_data()
        expected = model.predict_proba(pd.DataFrame(x, columns=X.columns))[:, label]
        np.testing.assert_allclose(height, expected)
