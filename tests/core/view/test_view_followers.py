"""Columns that were made from others follow them, and no other column does."""

from statistics import median_low

import matplotlib.dates as mdates
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import (
    FunctionTransformer,
    PolynomialFeatures,
    SplineTransformer,
    StandardScaler,
)

from fitplot import compute_boundary, compute_regression

from judging import MOONS
from view_data import flat, rows_along


def by_hand(X):
    a, b, c = X.T
    return np.c_[X, np.log(a), a * b, np.log(a) * c, (b - 3) ** 2]


STEPS = {
    "polynomial": lambda: PolynomialFeatures(3),
    "interactions": lambda: PolynomialFeatures(3, interaction_only=True),
    "logarithms": lambda: FunctionTransformer(by_hand),
    "splines": lambda: FunctionTransformer(
        lambda X: np.c_[X, SPLINE.transform(X[:, :1])]
    ),
}
SPLINE = SplineTransformer().fit([[1], [6]])


@pytest.mark.parametrize(
    ("kind", "features", "at", "n"),
    [
        ("polynomial", 0, {2: 2.5}, 150),
        ("polynomial", [0, 1], {}, 400),
        ("interactions", 0, {}, 1500),
        ("interactions", [0, 1], {2: 2.5}, 150),
        ("logarithms", 0, {}, 400),
        ("logarithms", [0, 1], {2: 2.5}, 150),
        ("splines", 0, {2: 2.5}, 2600),
        ("splines", [0, 1], {}, 400),
    ],
    ids=str,
)
def test_hand_made_columns_give_the_slice_of_their_pipeline(kind, features, at, n):
    generator = np.random.default_rng(0)
    X = generator.uniform(1, 6, (n, 3))
    step = STEPS[kind]()
    wide = step.fit_transform(X)
    weights = generator.normal(size=wide.shape[1])
    y = wide @ weights + generator.normal(size=len(X))
    first = int(np.ptp(wide[:, 0]) == 0)  # after a column of ones
    piped = compute_regression(
        lambda X: step.transform(X) @ weights, X, y, features=features, at=at
    )
    made = compute_regression(
        lambda X: X @ weights,
        wide,
        y,
        features=np.add(features, first).tolist(),
        at={j + first: value for j, value in at.items()},
    )
    built = made.to_features(piped.points)
    assert_allclose(built, step.transform(piped.to_features(piped.points)), atol=2e-3)
    assert_allclose(made.observed, piped.observed, atol=5e-3)


@pytest.mark.parametrize(
    ("make", "tolerance"),
    [
        (lambda a: (a**3).round(), 1e-3),
        (lambda a: np.log(a).round(2), 5e-3),
        (lambda a: (np.sqrt(a) - 2) / 0.7, 1e-9),
        (lambda a: np.tanh(a - 4).astype(np.float32), 1e-4),
        (lambda a: np.maximum(a - 5, 0), 1e-2),
    ],
)
def test_a_function_of_the_axis_follows_it_between_the_rows(make, tolerance):
    a = np.random.default_rng(0).uniform(1, 9, 200)
    x = np.linspace(a.min(), a.max(), 500)
    fit, rows = rows_along(np.c_[a, make(a)], None, x[:, None])
    assert fit.held == {}
    assert_allclose(rows[:, 1], make(x), atol=tolerance * np.ptp(make(a)))


def test_rounded_powers_keep_their_equation():
    a = np.random.default_rng(0).uniform(1, 9, 80)
    fit = compute_regression(lambda X: X @ [2, -3], np.c_[a, (a**2).round(1)])
    assert fit.polynomial[(2,)] == pytest.approx(-3, abs=1e-9)


def test_functions_of_both_axes_follow():
    a, b = np.random.default_rng(0).uniform(1, 3, (2, 400))
    X = np.c_[a, b, a / b**2, 2 * a - 3 * b, a + b, np.log(a + b)]
    fit, rows = rows_along(X, [0, 1])
    assert fit.held == {}
    assert_allclose(rows, X, atol=2e-3)


def test_a_product_follows_wherever_it_stands():
    a, b = np.random.default_rng(0).uniform(1, 9, (2, 100))
    assert list(rows_along(np.c_[a * b, b, a], 2)[0].held) == [1]
    assert list(rows_along(np.c_[a, b, (a * b).round(1)], 0)[0].held) == [1]


@pytest.mark.parametrize("n", [4, 12, 60, 1000, 50_000])
def test_columns_that_only_move_with_the_axis_stay_held(n):
    generator = np.random.default_rng(n)
    a = np.sort(generator.uniform(0, 10, n))
    noise = generator.normal(size=(3, n))
    X = np.c_[a, np.arange(n), a + noise[0] / 100, generator.random(n).cumsum()]
    X = np.c_[X, a**2 + noise[1] / 2, (a + 3 * noise[2]).round()]
    assert list(compute_regression(flat, X, features=0).held) == [1, 2, 3, 4, 5]


def test_repeated_rows_are_no_evidence_of_a_function():
    patients = np.random.default_rng(0).normal(size=(14, 3))
    patients[:, 2] = patients[:, 2] > 0
    assert list(rows_along(patients.repeat(30, axis=0), 0)[0].held) == [1, 2]


def calendar(times):
    clock = times.dt
    return pd.DataFrame({"time": times, "year": clock.year, "hour": clock.hour}).assign(
        month=clock.month_name(),
        weekend=clock.day_of_week > 4,
        season=np.sin(clock.month * np.pi / 6),
    )


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas])
@pytest.mark.parametrize("zone", [None, "America/Lima"])
def test_the_parts_of_a_date_follow_it_by_the_local_clock(zone, convert):
    times = pd.Series(pd.date_range("2021-01-01", periods=700, freq="37h", tz=zone))
    between = (times + pd.Timedelta("17h 30min"))[:-1]
    X = convert(calendar(times))
    fit, rows = rows_along(X, None, mdates.date2num(between)[:, None])
    assert fit.held == {}
    for name, values in calendar(between).items():
        assert rows[name].to_list() == list(values)


@pytest.mark.parametrize("n", [30, 60, 90])
def test_noisy_flags_and_near_copies_stay_held_in_few_rows(n):
    for seed in range(6):
        generator = np.random.default_rng(seed)
        a = generator.uniform(0, 10, n)
        noise = generator.normal(size=(3, n))
        X = np.c_[a, a + noise[0] / 5 > 5, (a + noise[1] / 10).round(1)]
        assert list(compute_regression(flat, X, features=0).held) == [1, 2]


def test_a_flag_follows_an_axis_of_few_whole_numbers():
    years = np.random.default_rng(0).integers(8, 19, 120)
    rows = rows_along(np.c_[years, years > 12], 0, [[9.5], [12], [13], [17.5]])[1]
    assert rows[:, 1].tolist() == [0, 0, 1, 1]


def test_a_power_follows_when_the_whole_table_was_rounded():
    a = np.random.default_rng(0).uniform(1, 9, 80)
    rows = rows_along(np.c_[a, a**2].round(2), 0, [[2.5], [7.0]])[1]
    assert_allclose(rows[:, 1], [6.25, 49])


@pytest.mark.parametrize("features", [0, 1, [0, 2]])
@pytest.mark.parametrize(
    "make",
    [
        lambda a, b, c: [(a - 4.2) * (b - 3.9)],
        lambda a, b, c: [(a * a - 20) / 14, (a * b - 16) / 9, (a * a * b - 70) / 60],
        lambda a, b, c: [a * b, a * b * c],
    ],
)
def test_products_follow_when_centred_or_scaled(make, features):
    X = np.random.default_rng(0).uniform(1, 7, (3, 120))
    rows = rows_along(np.column_stack([*X, *make(*X)]), features)[1].T
    assert_allclose(rows[3:], make(*rows[:3]), atol=0.051, rtol=1e-9)


def test_an_end_time_is_no_copy_of_its_start():
    generator = np.random.default_rng(0)
    start = 1.7e9 + generator.integers(0, 30_000_000, 200)
    X = np.c_[start, start + generator.integers(60, 3600, 200)]
    assert list(rows_along(X, 0)[0].held) == [1]


def test_standardised_powers_keep_their_equation():
    x = np.random.default_rng(0).uniform(1, 9, (60, 1))
    X = StandardScaler().fit_transform(x ** [1, 2, 3, 4, 5])
    fit = compute_regression(lambda X: X[:, 4], X)
    assert fit.polynomial[(5,)] == pytest.approx(x.std() ** 5 / (x**5).std())


def with_bins():
    rng = np.random.default_rng(5)
    X = pd.DataFrame({"dose": rng.random(400), "age": rng.integers(20, 90, 400)})
    return X.assign(
        old=(X.age >= 65).astype(int),
        middle=X.age.between(45, 64),
        decade=X.age // 10,
        age2=X.age**2,
    )


@pytest.mark.parametrize(
    "options", [{"features": "age"}, {"features": "dose", "at": {"age": 70}}], ids=str
)
def test_bins_follow_the_column_that_they_were_cut_from(options):
    fit = compute_regression(flat, with_bins(), **options)
    rows = fit.to_features(np.arange(20, 90)[:, None])
    assert_allclose(rows.old, rows.age >= 65)
    assert_allclose(rows.middle, rows.age.between(45, 64))
    assert_allclose(rows.decade, rows.age // 10)
    assert_allclose(rows.age2, rows.age**2)


def test_a_number_does_not_follow_its_bins():
    X = with_bins()[["age", "old"]]
    assert rows_along(X, "old")[0].held == {"age": median_low(X.age)}


def test_the_flag_of_having_any_follows_an_amount():
    rng = np.random.default_rng(2)
    amounts = rng.integers(1, 40, 200) * (rng.random(200) < 0.4)
    X = pd.DataFrame({"cigarettes": amounts, "smoker": amounts > 0})
    rows = rows_along(X, "cigarettes", [[0], [0.5], [20]])[1]
    assert rows.smoker.tolist() == [False, True, True]


@pytest.mark.parametrize(
    "make", [lambda a: 40 * a, lambda a: a**3, lambda a: 300 * np.tanh(a - 4)]
)
def test_whole_numbers_stay_whole(make):
    a = np.random.default_rng(0).uniform(1, 9, 200)
    x = np.linspace(2, 8, 333)
    rows = rows_along(np.c_[a, make(a).round()], 0, x[:, None])[1]
    assert not (rows[:, 1] % 1).any()
    assert_allclose(rows[:, 1], make(x), atol=0.01 * np.ptp(make(x)))


def test_the_square_of_a_whole_number_is_smooth_between_them():
    a = np.arange(100) % 7
    assert rows_along(np.c_[a, a**2], 0, [[2.5]])[1].tolist() == [[2.5, 6.25]]


def test_products_of_powers_follow_in_any_order():
    X = PolynomialFeatures(4).fit_transform(MOONS[0])[:, ::-1]
    model = KNeighborsClassifier().fit(X, MOONS[1])
    boundary = compute_boundary(model, X)
    assert boundary.held == {}
    np.testing.assert_allclose(boundary.to_features(boundary.points), X)


def test_a_column_that_is_a_product_on_all_rows_but_one_is_held():
    X = np.random.default_rng(0).normal(size=(3000, 4))
    X[:, 2] = X[:, 0] ** 2
    X[:, 3] = X[:, 0] * X[:, 1]
    X[1234, 3] += 0.1
    assert list(compute_boundary(lambda X: X[:, 3] > 0, X, features=[0, 1]).held) == [3]
