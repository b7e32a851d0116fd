"""Categories and dates on an axis, judged against `predict`."""

from datetime import datetime, timedelta
from itertools import permutations

import matplotlib.dates as mdates
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
import shapely
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from fitplot import compute_boundary, plot_boundary

from helpers import image_test, reference_file, without_text
from judging import (
    UNWORDED,
    assert_true,
    drawn_xy,
    small_axes,
    vertices,
)

CUTS = {"sand": 2.0, "loam": 7.0, "clay": 4.5}
# Rows are built twice as fast in polars, so tests of no one library use that.
LIBRARIES = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])


def fields(n=150):
    rng = np.random.default_rng(3)
    return {
        "soil": rng.choice(list(CUTS), n).tolist(),
        "rain": rng.uniform(1, 9, n).tolist(),
        "side": rng.choice(["north", "south"], n).tolist(),
    }


def harvest(X):
    cuts = np.array([CUTS.get(soil, 5) for soil in X["soil"].to_list()])
    cuts += 2 * (np.asarray(X["side"]) == "south")
    return np.where(np.asarray(X["rain"], float) > cuts, "good", "poor")


@pytest.mark.parametrize(
    ("frame", "features"),
    [
        (pd.DataFrame, ["soil", "rain"]),
        (pl.DataFrame, ["rain", "soil"]),
        (pd.DataFrame, ["soil", "side"]),
        (pl.DataFrame, ["soil"]),
    ],
)
def test_strips_are_true_to_predict_despite_missing_values(frame, features):
    columns = fields()
    columns["soil"][5] = columns["rain"][9] = None
    X = frame(columns)
    with pytest.warns(UserWarning, match="left out"):
        display = plot_boundary(
            None, harvest, X, harvest(X), features=features, **UNWORDED
        )
    assert len(display.boundary.regions) == 2
    assert display.boundary.exact == ("rain" not in features)
    assert_true(display.boundary, harvest, most=0, n=3000)


@pytest.mark.parametrize("order", [("sand", "clay", "loam"), ("loam", "clay", "sand")])
def test_levels_keep_their_order_and_borders_lie_halfway_between_them(order):
    # Neither order is the alphabet's, or that in which the rows first have the levels.
    X = pd.DataFrame(fields()).astype({"soil": pd.CategoricalDtype(order)})
    boundary = compute_boundary(
        harvest, X, features=["soil", "rain"], at={"side": "north"}
    )
    assert set(vertices(boundary)[:, 0].round(12)) == {-0.5, 0.5, 1.5, 2.5}
    for k, soil in enumerate(order):
        strip = boundary.regions["good"] & shapely.box(k - 0.4, 0, k + 0.4, 20)
        assert strip.bounds[1] == pytest.approx(CUTS[soil], abs=1e-6)


@pytest.mark.parametrize("order", list(permutations(CUTS)))
def test_levels_may_have_any_order(order):
    X = pd.DataFrame({"soil": pd.Categorical(list(CUTS), order)})
    boundary = compute_boundary(lambda rows: rows["soil"].to_numpy(str), X)
    places = [boundary.regions[soil].centroid.x for soil in order]
    assert places == pytest.approx([0, 1, 2])


def test_rows_are_spread_inside_the_strip_that_has_their_name():
    X = pl.DataFrame(fields())
    display = plot_boundary(
        None,
        harvest,
        X,
        np.roll(harvest(X), 1),
        features=["soil", "rain"],
        errors=True,
        **UNWORDED,
    )
    names = np.array([tick.get_text() for tick in display.ax_.get_xticklabels()])
    x, rain = drawn_xy(display.points_).T
    soil_at = dict(zip(X["rain"], X["soil"], strict=True))
    assert names[x.round().astype(int)].tolist() == [soil_at[own] for own in rain]
    assert len(set(x)) == len(X)
    assert set(display.errors_.get_offsets()[:, 0]) < set(x)


def test_a_window_may_cut_through_the_levels():
    X = pl.DataFrame(fields())
    boundary = compute_boundary(harvest, X, features=["soil", "rain"], xlim=(0.7, 4))
    assert_true(boundary, harvest, most=0, n=2000)


def test_a_named_level_draws_and_judges_its_own_rows_in_the_window_of_all():
    # This leaves gaps in the index, whose labels are then not the rows' positions.
    X = pd.DataFrame(fields()).query("side == 'north' or rain < 7")
    y = harvest(X)
    options = {"features": ["soil", "rain"], "test": (X, y), "resolution": 32}
    north = compute_boundary(harvest, X, y, at={"side": "north"}, **options)
    south = plot_boundary(
        None, harvest, X, y, at={"side": "south"}, legend=False, **options
    )
    assert south.note_.get_text().startswith("Held: side = south")
    own = sorted(X.rain[X.side == "south"])
    assert sorted(drawn_xy(south.points_)[:, 1]) == own
    assert sorted(drawn_xy(south.test_points_)[:, 1]) == own
    assert south.boundary.agreement == 1
    assert south.ax_.get_ylim() == north.ylim


@pytest.mark.parametrize(
    ("library", "features"),
    [(pl, ["island", "bill_length_mm"]), (pd, ["sex", "island"]), (pd, ["island"])],
)
@pytest.mark.filterwarnings("ignore:.*left out")
def test_penguins(library, features):
    missing = {"null_values": "NA"} if library is pl else {}
    table = library.read_csv(reference_file("penguins.csv"), **missing)
    X, y = table[["island", "sex", "bill_length_mm"]], table["species"]
    columns = make_column_transformer(
        (OneHotEncoder(), ["island", "sex"]),
        remainder=make_pipeline(SimpleImputer(), StandardScaler()),
    )
    forest = RandomForestClassifier(5, random_state=0)
    model = make_pipeline(columns, forest).fit(X, y)
    assert_true(compute_boundary(model, X, y, features=features), model, 0, 2000)


def readings(n=120):
    rng = np.random.default_rng(1)
    days = [datetime(2031, 1, 1) + timedelta(days=d) for d in rng.uniform(0, 500, n)]
    return {"day": days, "level": rng.normal(5, 2, n).tolist()}


def alarm(X):
    days = mdates.date2num(X["day"].to_numpy()) - mdates.date2num(datetime(2031, 1, 1))
    return np.asarray(X["level"], float) > 5 + 2 * np.sin(days / 58)


@LIBRARIES
def test_dates_are_true_to_predict_and_have_date_ticks(frame):
    columns = readings()
    columns["day"][4] = None
    X = frame(columns)
    with pytest.warns(UserWarning, match="1 of 120"):
        display = plot_boundary(None, alarm, X, alarm(X), legend=False)
    assert_true(display.boundary, alarm)
    assert display.boundary.points[0, 0] == pytest.approx(
        mdates.date2num(columns["day"][0]), abs=1e-6
    )
    assert "2032" in [tick.get_text() for tick in display.ax_.get_xticklabels()]


def test_a_column_of_zeros_and_ones_can_still_be_analytic():
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=80), rng.integers(0, 2, 80)]
    model = LogisticRegression().fit(X, X.sum(axis=1) > 0.5)
    boundary = compute_boundary(model, X, method="analytic", features=[0, 1])
    assert boundary.polynomial[0, 1] == pytest.approx(model.coef_[0, 1])


def picture(model, X, **options):
    display = plot_boundary(small_axes(), model, X, model(X), legend=False, **options)
    return without_text(display.figure_)


@image_test
def test_boundary_strips():
    return picture(harvest, pl.DataFrame(fields()), features=["soil", "rain"])


@image_test
def test_boundary_two_categories():
    return picture(harvest, pl.DataFrame(fields()), features=["soil", "side"])


@image_test
def test_boundary_dates():
    return picture(alarm, pl.DataFrame(readings()))


def test_an_axis_that_shows_other_levels_is_refused():
    X = pl.DataFrame(fields())
    options = {"features": ["soil"]} | UNWORDED
    left, right = plt.subplots(1, 2, sharex=True)[1]
    plot_boundary(left, harvest, X, **options)
    with pytest.raises(ValueError, match="levels of X on its x axis"):
        plot_boundary(right, harvest, X.filter(X["soil"] != "clay"), **options)
    assert plot_boundary(right, harvest, X[:80], **options).regions_
    ax = plt.subplots()[1]
    ax.scatter(list(CUTS), CUTS.values())
    with pytest.raises(ValueError, match="levels of X on its x axis"):
        plot_boundary(ax, harvest, X, **options)
