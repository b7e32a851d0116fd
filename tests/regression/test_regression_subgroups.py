"""Levels, categories, dates, several models and test rows, judged against predict."""

import pickle
from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo

import matplotlib.dates as mdates
import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from sklearn.compose import make_column_transformer
from sklearn.linear_model import (
    BayesianRidge,
    LinearRegression,
    LogisticRegression,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, PolynomialFeatures
from sklearn.tree import DecisionTreeRegressor

from fitplot import RegressionDisplay, compute_regression, plot_regression

from regression.bands.tools import textbook
from regression.stand_ins import Line, coded

SIZES = ["small", "medium", "large"]


def texts(legend):
    return [text.get_text() for text in legend.get_texts()]


def drawn(artists):
    return np.vstack([artist.get_offsets() for artist in artists])


LEVELS = {"size": SIZES, "coat": ["long", "short"]}


def dogs_with(*others):
    """A quick model of age, size and other columns, with its rows."""
    X, y = dog_rows(*others)
    return Line(LEVELS).fit(X, y), X, y


def encoded_dogs(*others):
    """Likewise with the pipeline that users would write, whose bands are exact."""
    return _fitted_pipeline(*others), *dog_rows(*others)


def dog_rows(*others):
    X, y = _all_dog_rows()
    return X[["age", "size", *others]].copy(), y.copy()


@cache
def _all_dog_rows():
    rng = np.random.default_rng(0)
    size = rng.integers(3, size=90)
    X = pd.DataFrame(
        {
            "age": rng.uniform(size, 14 - 3 * size),
            "size": pd.Categorical.from_codes(size, SIZES),
            "coat": rng.choice(["long", "short"], 90),
            "chipped": rng.integers(2, size=90),
        }
    )
    y = (X["age"] + 10 * size + rng.normal(size=90)).rename("weight")
    return X, y


@cache
def _fitted_pipeline(*others):
    X, y = dog_rows(*others)
    encoded = [name for name in X if name in LEVELS]
    columns = make_column_transformer(
        (OneHotEncoder(sparse_output=False), encoded), remainder="passthrough"
    )
    return make_pipeline(columns, LinearRegression()).fit(X, y)


@pytest.fixture(params=["pandas", "polars"])
def dogs(request):
    """A model, its rows in either library, y, and the rows in pandas."""
    model, X, y = encoded_dogs()
    if request.param == "pandas":
        return model, X, y, X
    size = pl.Series(list(X["size"]), dtype=pl.Enum(SIZES))
    return model, pl.DataFrame({"age": X["age"].to_numpy(), "size": size}), y, X


def test_each_level_has_its_own_rows_range_band_and_colour(ax, dogs):
    model, X, y, frame = dogs
    display = plot_regression(ax, model, X, y, by="size", band="confidence")
    assert list(display.regressions) == SIZES
    design = coded(frame, LEVELS)
    for (size, fit), line in zip(
        display.regressions.items(), display.lines_, strict=True
    ):
        own = frame["size"] == size
        x, height = line.get_data()
        assert list(fit.rows) == list(np.flatnonzero(own))
        assert list(fit.observed) == list(y[own])
        assert (x[0], x[-1]) == (frame["age"][own].min(), frame["age"][own].max())
        assert height == pytest.approx(
            model.predict(pd.DataFrame({"age": x, "size": size}))
        )
        lower, _ = textbook(
            design, y, coded(fit.to_features(fit.grid), LEVELS), "confidence"
        )
        assert fit.lower == pytest.approx(lower)
    assert len({to_hex(line.get_color()) for line in display.lines_}) == 3
    assert len(drawn(display.points_)) == 90
    assert (ax.get_ylabel(), display.note_) == ("weight", None)
    assert display.legend_.get_title().get_text() == "size"
    assert texts(display.legend_) == [*SIZES, "95% confidence band"]
    assert texts(ax.legend())[:3] == [f"size = {size}" for size in SIZES]


def test_levels_are_drawn_again_from_a_pickle(ax):
    fits = pickle.loads(pickle.dumps(compute_regression(*dogs_with(), by="size")))
    display = RegressionDisplay(fits).plot(ax, scatter_kwargs={"s": np.arange(90) + 1})
    ages = dogs_with()[1]["age"].to_numpy()
    for dots in display.points_:
        assert list(ages[dots.get_sizes().astype(int) - 1]) == list(
            dots.get_offsets()[:, 0]
        )
    assert texts(pickle.loads(pickle.dumps(display)).legend_) == SIZES


def test_a_second_band_goes_round_the_same_levels(ax):
    X, y = dog_rows()
    design = FunctionTransformer(coded, kw_args={"levels": LEVELS})
    model = make_pipeline(design, LinearRegression()).fit(X, y)
    for band in ("prediction", "confidence"):
        display = plot_regression(ax, model, X, y, by="size", band=band)
    assert len(ax.lines) == 3
    assert texts(display.legend_) == [
        *SIZES,
        "95% prediction band",
        "95% confidence band",
    ]


def test_rows_without_a_level_are_left_out_and_counted():
    model, X, y = dogs_with()
    X.loc[:3, "size"] = None
    with pytest.warns(UserWarning, match="4 of 90 rows are left out.*'size'"):
        fits = compute_regression(model, X, y, by="size")
    assert sorted(np.concatenate([fit.rows for fit in fits.values()])) == [
        *range(4, 90)
    ]


def test_a_level_of_one_row_gets_a_short_line():
    model, X, y = dogs_with()
    kept = (X["size"] != "large") | ~X["size"].duplicated()
    fit = compute_regression(model, X[kept], y[kept], by="size")["large"]
    assert fit.grid.min() < fit.points.item() < fit.grid.max() < fit.grid.min() + 1


def test_limits_can_name_levels(ax):
    plot_regression(ax, *dogs_with(), features="size", xlim=("small", "medium"))
    assert ax.get_xlim()[0] < ax.get_xlim()[1] < 2


def test_a_named_level_shows_its_rows_in_the_window_of_all():
    model, X, y = dogs_with()
    panels = Figure().subplots(1, 3)
    for ax, size in zip(panels, SIZES, strict=True):
        dots = plot_regression(ax, model, X, y, at={"size": size}).scatter_
        assert list(dots.get_offsets()[:, 1]) == list(y[X["size"] == size])
        assert ax.get_xlim() == panels[0].get_xlim()
        assert ax.get_ylim()[0] < y.min() < y.max() < ax.get_ylim()[1]


def test_a_category_has_an_estimate_for_each_level(ax, dogs):
    model, X, y, frame = dogs
    display = plot_regression(ax, model, X, y, features="size", band="confidence")
    fit = display.regression
    truth = model.predict(pd.DataFrame({"age": fit.held["age"], "size": SIZES}))
    assert fit.grid.tolist() == [[0], [1], [2]]
    assert fit.prediction == pytest.approx(truth)
    assert (fit.lower < truth).all()
    assert [label.get_text() for label in ax.get_xticklabels()] == SIZES
    bars = display.line_.get_xydata()
    x, height = bars[~np.isnan(bars[:, 0])].T
    assert height == pytest.approx(truth[x.round().astype(int)])
    x, height = display.scatter_.get_offsets().T
    codes = frame["size"].cat.codes.to_numpy()
    assert (len(set(x)) > 30, list(x.round())) == (True, list(codes))
    assert list(height - truth[codes]) == pytest.approx(list(y - model.predict(X)))
    with pytest.raises(ValueError, match="Got the category 'size'"):
        fit.equation()


@pytest.mark.parametrize(
    ("features", "axis", "levels"),
    [
        (["size", "age"], "age", SIZES),
        (["age", "size"], "age", SIZES),
        (["size", "coat"], "size", ["long", "short"]),
    ],
)
def test_a_category_beside_a_feature_acts_as_by(features, axis, levels):
    display = plot_regression(None, *dogs_with("coat"), features=features, note=False)
    assert (display.ax_.get_xlabel(), list(display.regressions)) == (axis, levels)


def test_zeros_and_ones_still_give_a_surface(ax3d):
    model, X, y = encoded_dogs("chipped")
    fit = plot_regression(ax3d, model, X, y, features=["age", "chipped"]).regression
    rows = pd.DataFrame({"age": fit.grid[:, 0], **fit.held, "chipped": fit.grid[:, 1]})
    assert fit.prediction == pytest.approx(model.predict(rows))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": np.arange(90), "features": "size"}, "by must be a category.*has 90"),
        ({"by": "age", "features": "size", "at": {"age": []}}, "at lists 1 to 30"),
        ({"by": ["a", "b"]}, "same length"),
        ({"by": "colour"}, "by must name columns of X"),
        ({"by": "size", "features": "size"}, "'size'"),
        ({"by": "size", "at": {"size": "small"}}, "must not be in at"),
        ({"by": "size", "features": ["age", "coat"]}, "by needs one other column"),
        ({"test": [1, 2, 3]}, "test must be a pair"),
    ],
)
def test_bad_choices_draw_nothing(untouched, options, message):
    ax = untouched
    with pytest.raises((ValueError, TypeError), match=message):
        plot_regression(ax, *dogs_with("coat"), **options)
    assert not ax.has_data()


DAYS = pd.date_range("2023-03-01", periods=200)


@pytest.mark.parametrize(
    "X",
    [
        pd.DataFrame({"day": DAYS}),
        pd.DataFrame({"day": DAYS.tz_localize("UTC").tz_convert("Asia/Tokyo")}),
        pl.DataFrame({"day": DAYS.to_numpy()}),
        pl.DataFrame({"day": DAYS.to_numpy().astype("M8[D]")}),
        DAYS.to_numpy().astype("M8[D]")[:, None],
    ],
)
def test_dates_keep_their_dtype_and_get_date_ticks(ax, X):
    def days(rows):
        column = rows[:, 0] if isinstance(rows, np.ndarray) else rows["day"]
        assert column.dtype == (X if isinstance(X, np.ndarray) else X["day"]).dtype
        if isinstance(column.dtype, pd.DatetimeTZDtype):
            column = column.dt.tz_convert(None)
        return mdates.date2num(np.asarray(column))

    display = plot_regression(
        ax, lambda rows: np.sin(days(rows) / 30), X, np.sin(days(X) / 30)
    )
    x, y = display.line_.get_data()
    assert (x[0], x[-1]) == tuple(mdates.date2num(DAYS[[0, -1]]))
    assert y == pytest.approx(np.sin(x / 30), abs=1e-5)
    assert "May" in [label.get_text() for label in ax.get_xticklabels()]


def polynomial(degree, data):
    return make_pipeline(PolynomialFeatures(degree), LinearRegression()).fit(*data)


def test_a_dict_of_models_shares_its_points_and_test_rows(ax, wave):
    models = {"Line": polynomial(1, wave), "Cubic": polynomial(3, wave)}
    display = plot_regression(ax, models, *wave, test=([[0.5], [12.0]], [-3, 9]))
    assert list(display.regressions) == list(models)
    assert display.regression is display.regressions["Line"]
    for model, line in zip(models.values(), display.lines_, strict=True):
        x, y = line.get_data()
        assert (x[0], x[-1]) == (0.5, 12)
        assert y == pytest.approx(model.predict(x[:, None]))
    assert len(ax.collections) == 2
    (hollow,) = display.test_points_
    assert hollow.get_offsets().tolist() == [[0.5, -3], [12, 9]]
    assert not len(hollow.get_facecolor())
    assert ax.get_ylim()[0] < -3
    assert texts(display.legend_) == ["Line", "Cubic", "Test rows"]


@pytest.mark.parametrize("projection", [None, "3d"])
def test_surfaces_take_dicts_and_test_rows(hill, projection):
    ax = Figure().add_subplot(projection=projection)
    X, y = hill
    models = {"Plane": polynomial(1, hill), "Cubic": polynomial(3, hill)}
    test = X[50:], y[50:]
    display = plot_regression(ax, models, X[:50], y[:50], test=test, colorbar=False)
    assert drawn(display.test_points_).tolist() == X[50:].tolist()
    assert {"Plane", "Cubic", "Test rows"} <= set(texts(display.legend_))


def test_the_models_of_a_dict_must_share_their_axes(wave):
    X, y = wave
    models = {"Size": polynomial(1, wave), "Risk": LogisticRegression().fit(X, y > 4)}
    with pytest.raises(ValueError, match="must share their axes"):
        compute_regression(models, X)


def test_each_kind_of_band_in_a_dict_is_named(ax, wave):
    models = {"Line": polynomial(1, wave), "Bayes": BayesianRidge().fit(*wave)}
    display = plot_regression(ax, models, *wave, band="confidence")
    assert texts(display.legend_)[2:] == ["95% confidence band", "95% credible band"]


def test_test_rows_are_partial_residuals_too(houses):
    model, X, y = houses
    fit = compute_regression(model, X, y, features="area", test=(X[:9], y[:9] + 5))
    assert fit.test_observed == pytest.approx(fit.observed[:9] + 5)


def test_unnamed_pipelines_are_told_apart(ax, wave):
    for degree in (1, 3):
        display = plot_regression(ax, polynomial(degree, wave), *wave)
    assert texts(display.legend_) == [f"LinearRegression (degree={k})" for k in (1, 3)]


def test_rows_off_a_trend_are_partial_residuals(ax, hill):
    model = polynomial(1, hill)
    X, y = hill
    fit = plot_regression(ax, model, X, y, features=0, at="trend").regression
    assert fit.observed - fit.fitted == pytest.approx(y - model.predict(X))
    assert ax.get_ylabel() == "y (partial residuals)"


def test_a_pooled_fit_leaves_the_points_of_the_levels(ax):
    model, X, y = dogs_with()
    levels = plot_regression(ax, model, X, y, by="size")
    pooled = LinearRegression().fit(X[["age"]], y)
    display = plot_regression(ax, pooled, X[["age"]], y, name="All")
    assert display.scatter_.get_offsets().mask.all()
    assert len(drawn(levels.points_)) == 90
    assert texts(display.legend_) == [*(f"size = {size}" for size in SIZES), "All"]
    assert not display.legend_.get_title().get_text()


def test_unnamed_fits_are_named_by_what_differs(ax):
    model, X, y = dogs_with()
    for size in SIZES:
        display = plot_regression(ax, model, X, y, at={"size": size})
    assert texts(display.legend_) == [f"size = {size}" for size in SIZES]


def test_levels_of_two_models_are_told_apart(ax):
    line, X, y = dogs_with()
    design = FunctionTransformer(coded, kw_args={"levels": LEVELS})
    tree = make_pipeline(design, DecisionTreeRegressor(max_depth=2)).fit(X, y)
    for model in (line, tree):
        display = plot_regression(ax, model, X, y, by="size")
    names = ["Line", "DecisionTreeRegressor"]
    assert texts(display.legend_) == [f"{m}, {size}" for m in names for size in SIZES]


def test_a_band_leaves_out_rows_whose_level_the_model_cannot_take():
    model, X, y = encoded_dogs()
    more = X.reindex(range(91)).fillna({"age": 5}), np.r_[y, 9]
    with pytest.warns(UserWarning, match="1 of 91 rows"):
        fits = compute_regression(model, *more, by="size", band="confidence")
    small = fits["small"]
    along = coded(small.to_features(small.grid), LEVELS)
    _, upper = textbook(coded(X, LEVELS), y, along, "confidence")
    assert small.upper == pytest.approx(upper)


def test_the_axis_names_y_if_any_level_has_rows_in_the_window(ax):
    model, X, y = dogs_with()
    rows = (X["size"] != "small") | (X["age"] > 6)
    plot_regression(ax, model, X[rows], y[rows], by="size", xlim=(0, 5))
    assert ax.get_ylabel() == "weight"


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize("zone", ["UTC", "Asia/Tokyo"])
def test_levels_that_are_dates_in_a_time_zone(library, zone):
    days = [datetime(year, 1, 1, tzinfo=ZoneInfo(zone)) for year in (2020, 2021, 2022)]
    X = library.DataFrame({"x": np.arange(9.0), "day": days * 3})
    if library is pl:
        X = X.with_columns(pl.col("day").dt.convert_time_zone(zone))

    def model(rows):
        years = rows["day"].dt.year
        return np.array(rows["x"]) + np.array(years() if library is pl else years)

    fits = compute_regression(model, X, features="x", by="day").values()
    years = [np.mean(fit.prediction - fit.grid[:, 0]) for fit in fits]
    assert years == pytest.approx([2020, 2021, 2022])
