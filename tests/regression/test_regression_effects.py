"""Partial dependence, `by` as a number or as values, and a curve for each class."""

from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor

from fitplot import RegressionDisplay, compute_regression, plot_regression


def texts(legend):
    return [text.get_text() for text in legend.get_texts()]


def crops(n=200):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "rain": rng.uniform(0, 5, n),
            "sun": rng.gamma(2, 1, n),
            "wind": rng.normal(size=n),
            "soil": rng.choice(["clay", "sand"], n),
        }
    )
    return X, pd.Series(harvest(X) + rng.normal(size=n), name="harvest")


def harvest(X):
    """A model whose columns all interact."""
    rain, sun, wind = (X[name].to_numpy() for name in ("rain", "sun", "wind"))
    is_clay = np.asarray(X["soil"].array == "clay")
    return np.sin(rain) * sun + wind**2 * sun + rain * is_clay


def brute_force(predict, X, **columns):
    return np.mean(predict(X.assign(**columns)))


@pytest.mark.parametrize("features", [["rain"], ["soil"], ["rain", "sun"]])
def test_an_average_is_the_mean_over_the_rows(features):
    X, y = crops()
    fit = compute_regression(harvest, X, y, features=features, at="average")
    for place in np.linspace(0, len(fit.grid) - 1, 7).astype(int):
        values = ["clay", "sand"][place:] if features == ["soil"] else fit.grid[place]
        truth = brute_force(harvest, X, **dict(zip(features, values, strict=False)))
        assert fit.prediction[place] == pytest.approx(truth, abs=1e-9)

    # The points are the model's real errors, round the average at their own places.
    assert_allclose(fit.observed - fit.fitted, y - harvest(X), atol=1e-9)
    truth = brute_force(harvest, X, **X.loc[0, features])
    assert fit.fitted[0] == pytest.approx(truth, abs=0.02)


@pytest.mark.parametrize(("n_rows", "tolerance"), [(200, 1e-9), (5000, 0.01)])
def test_an_average_follows_the_weights(n_rows, tolerance):
    X = np.random.default_rng(0).uniform(1, 2, (n_rows, 2))
    weights = np.where(X[:, 1] > 1.2, X[:, 1] ** 4, 0)
    fit = compute_regression(
        lambda X: X[:, 0] * X[:, 1] ** 2,
        X,
        features=0,
        at="average",
        sample_weight=weights,
    )
    slope = np.average(X[:, 1] ** 2, weights=weights)
    assert fit.prediction == pytest.approx(slope * fit.grid[:, 0], rel=tolerance)
    assert "weighted by sample_weight" in RegressionDisplay(fit).caption()


def test_an_average_by_level_sets_all_rows_to_it(ax):
    X, y = crops()
    display = plot_regression(
        ax, harvest, X, y, features="rain", by="soil", at="average"
    )
    for soil, fit in display.regressions.items():
        truth = brute_force(harvest, X, rain=fit.grid[9, 0], soil=soil)
        assert fit.prediction[9] == pytest.approx(truth, abs=1e-9)
    assert "averaged" in display.note_.get_text()
    assert "partial dependence" in display.caption()


def test_an_average_of_many_rows_is_close_and_asks_little():
    X, y = crops(20_000)
    asked = []

    def stepped(X):
        asked.append(len(X))
        return harvest(X) + 3 * (X["rain"] > 1.234)

    fit = compute_regression(stepped, X, y, features="rain", at="average")
    assert sum(asked) < 150_000
    x = np.linspace(0.1, 4.9, 25)
    truth = [brute_force(stepped, X, rain=rain) for rain in x]
    drawn = np.interp(x, fit.grid[:, 0], fit.prediction)
    assert np.abs(drawn - truth).max() < 0.03 * np.ptp(truth)


@pytest.mark.parametrize("features", ["rain", ["rain", "sun"]])
def test_an_average_has_an_equation_only_if_it_is_a_polynomial(features):
    X, y = crops(60)
    options = {"features": features, "at": "average"}
    fit = compute_regression(lambda X: X.rain**2 * X.wind + X.sun, X, **options)
    assert max(fit.polynomial.items())[1] == pytest.approx(X["wind"].mean())
    assert len(fit.polynomial) == 2
    X = X.drop(columns="soil")
    boosted = GradientBoostingRegressor(n_estimators=5).fit(X, y)
    assert compute_regression(boosted, X, **options).polynomial is None


@pytest.mark.parametrize(
    "order", [["soil", "wind", "sun", "rain"], ["sun", "rain", "soil", "wind"]]
)
def test_the_order_of_the_columns_changes_no_average(order):
    X, y = crops(40)
    options = {"features": "soil", "by": "sun", "at": "average"}
    for sun, fit in compute_regression(harvest, X[order], y, **options).items():
        assert fit.prediction[0] == pytest.approx(
            brute_force(harvest, X, soil="clay", sun=sun)
        )


@pytest.mark.parametrize("listed", [None, [3, 0.5]])
def test_a_number_in_by_is_held_and_rows_go_with_the_nearest(ax, listed):
    X, y = crops()
    at = {"sun": listed, "wind": 1} if listed else {"wind": 1}
    display = plot_regression(ax, harvest, X, y, features="rain", by="sun", at=at)
    values = listed or np.percentile(X["sun"], [10, 50, 90])
    assert list(display.regressions) == pytest.approx(values)
    assert list(map(float, texts(display.legend_))) == pytest.approx(values, rel=1e-3)

    nearest = np.abs(X[["sun"]].to_numpy() - values).argmin(axis=1)
    for k, (sun, fit) in enumerate(display.regressions.items()):
        rows = pd.DataFrame({"rain": fit.grid[:, 0], **fit.held})
        assert (fit.held["sun"], fit.held["wind"]) == (sun, 1)
        assert_allclose(fit.prediction, harvest(rows))
        assert list(fit.rows) == list(np.flatnonzero(nearest == k))
        assert_allclose(
            fit.observed - fit.fitted, (y - harvest(X))[fit.rows], atol=1e-9
        )
    assert "sun" not in display.note_.get_text()
    assert ("percentiles" in display.caption()) == (listed is None)


def test_whole_numbers_in_by_stay_whole():
    X = pd.DataFrame({"x": np.sin(np.arange(40)), "age": np.arange(40)})
    fits = compute_regression(lambda X: X.x * X.age, X, features="x", by="age")
    assert list(fits) == [4, 20, 35]


def test_by_and_groups_take_names_or_values(exact_houses):
    houses = exact_houses
    X = houses[1]
    options = {"features": "area", "band": "confidence"}
    named = compute_regression(*houses, by="town", groups="rooms", **options)
    values = compute_regression(*houses, by=X["town"], groups=X["rooms"], **options)
    assert list(named) == list(values) == ["north", "south", "west"]
    for town in named:
        assert list(named[town].upper) == list(values[town].upper)


def test_by_takes_values_that_the_model_does_not_see(ax, wave):
    X, y = wave
    side = pd.Series(np.where(X[:, 0] < 4, "left", "right"), name="side")
    model = LinearRegression().fit(X, y)
    display = plot_regression(ax, model, X, y, by=side, band="prediction")
    assert display.legend_.get_title().get_text() == "side"
    for level, fit in display.regressions.items():
        assert list(fit.observed) == list(y[side == level])
        assert fit.grid.max() == X[side == level].max()
    with pytest.raises(ValueError, match="test rows need levels"):
        plot_regression(ax, model, X, y, by=side, test=wave)


def test_dates_in_by_are_labelled_in_local_time(ax):
    days = [datetime(2024, 5, day, tzinfo=ZoneInfo("Asia/Tokyo")) for day in (1, 2)]
    X = pd.DataFrame({"x": np.arange(8.0) ** 2, "day": days * 4})
    display = plot_regression(
        ax, lambda X: X.x + X.day.dt.day, X, features="x", by="day"
    )
    assert texts(display.legend_) == ["2024-05-01", "2024-05-02"]


@pytest.mark.parametrize("at", [None, "average"])
def test_each_of_three_classes_has_a_curve_and_a_rug(ax, at):
    X, y = crops()
    X = X[["rain", "sun"]]
    y = pd.cut(y, [-99, 1, 4, 99], labels=["low", "mid", "top"]).astype(str)
    model = LogisticRegression().fit(X, y)
    test = X[:20], y[:20]
    display = plot_regression(ax, model, X, y, features="rain", at=at, test=test)
    assert list(display.regressions) == ["low", "mid", "top"]
    assert texts(display.legend_) == ["low", "mid", "top", "Test rows"]
    assert sum(len(rings.get_offsets()) for rings in display.test_points_) == 20
    assert "each class of harvest (low, mid and top)" in display.caption()
    assert "Open markers are 20 test rows." in display.caption()
    assert ax.get_ylabel() == "Probability"

    for k, (label, fit) in enumerate(display.regressions.items()):
        rows = X.assign(rain=fit.grid[5, 0], **fit.held)
        assert fit.prediction[5] == pytest.approx(
            model.predict_proba(rows)[:, k].mean()
        )
        assert list(fit.observed) == list(y == label)
        assert list(display.points_[k].get_offsets()[:, 0]) == list(X.rain[y == label])
    assert len({dots.get_offsets()[0, 1] for dots in display.points_}) == 3


@pytest.mark.parametrize("at", [None, "average"])
def test_partial_residuals_are_ratios_under_a_log_link(at):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 2))
    y = rng.poisson(np.exp(X.sum(axis=1)))
    model = PoissonRegressor(alpha=0).fit(X, y)
    fit = compute_regression(model, X, y, features=0, at=at)
    assert_allclose(fit.observed / fit.fitted, y / model.predict(X))
    assert "scale of the log link" in RegressionDisplay(fit).caption()
