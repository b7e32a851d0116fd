"""at="average" is the mean prediction over the rows, as brute force gives it."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import expit

from fitplot import compute_boundary, compute_regression, plot_regression


def patients(n):
    generator = np.random.default_rng(0)
    X = pd.DataFrame({"dose": generator.uniform(1, 9, n)})
    X["age"] = generator.integers(20, 80, n)
    X["load"] = generator.lognormal(size=n) + X.dose / 4
    X["ward"] = generator.choice(["east", "north", "west"], n, p=[0.5, 0.3, 0.2])
    return with_followers(X)


def with_followers(X):
    return X.assign(log_dose=np.log(X.dose), dose_by_age=X.dose * X.age)


def response(X):
    dose, load, logged, product = (
        np.asarray(X[name]) for name in ("dose", "load", "log_dose", "dose_by_age")
    )
    is_west = np.asarray(X["ward"]) == "west"
    return np.sin(product / 90) + logged * load + is_west * dose


def brute_force(X, **values):
    return response(with_followers(X.assign(**values))).mean()


def some_stops(fit):
    """Pair a few of a fit's points with its predictions there."""
    step = max(1, len(fit.grid) // 7)
    return zip(fit.grid[::step], fit.prediction[::step], strict=True)


@pytest.mark.parametrize(
    ("features", "n", "convert"),
    [
        (["dose"], 1000, pl.from_pandas),
        (["load"], 90, pd.DataFrame),
        (["dose", "age"], 30, pd.DataFrame),
    ],
)
def test_it_equals_the_mean_over_the_rows(features, n, convert):
    X = patients(n)
    fit = compute_regression(response, convert(X), features=features, at="average")
    for point, prediction in some_stops(pickle.loads(pickle.dumps(fit))):
        expected = brute_force(X, **dict(zip(features, point, strict=True)))
        assert prediction == pytest.approx(expected, abs=1e-9)


def test_each_level_of_a_category_is_given_to_all_rows():
    X = patients(200)
    fit = compute_regression(response, X, features="ward", at="average")
    expected = [brute_force(X, ward=level) for level in ("east", "north", "west")]
    assert_allclose(fit.prediction, expected, atol=1e-9)


@pytest.mark.parametrize(
    ("by", "convert"), [("ward", pd.DataFrame), ("age", pl.from_pandas)]
)
def test_so_is_each_level_of_by(by, convert):
    X = patients(60)
    options = {"features": "dose", "by": by, "at": "average"}
    fits = compute_regression(response, convert(X), **options)
    assert len(fits) == 3
    for fit in fits.values():
        for (dose,), prediction in some_stops(fit):
            expected = brute_force(X, dose=dose, **fit.held)
            assert prediction == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("drop_first", [False, True])
def test_every_row_keeps_one_level_of_a_one_hot_block(drop_first):
    raw = patients(200)[["dose", "ward"]]
    X = pd.get_dummies(raw, drop_first=drop_first)

    def level(rows):
        assert rows.filter(like="ward").sum(axis=1).between(1 - drop_first, 1).all()
        return 10.0 * rows.ward_west + rows.ward_north

    fit = compute_regression(level, X, features="ward_west", at="average")
    assert_allclose(fit.prediction, [X.ward_north.mean(), 10])


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array, np.ndarray.tolist])
def test_arrays_are_averaged_too(convert):
    X = np.random.default_rng(0).integers(0, 9, (80, 3))

    def model(rows):
        rows = sparse.csr_array(np.array(rows) if type(rows) is list else rows)
        return rows.toarray().prod(axis=1)

    fit = compute_regression(model, convert(X), features=0, at="average")
    assert_allclose(fit.prediction, fit.grid[:, 0] * np.mean(X[:, 1] * X[:, 2]))


def test_a_row_counts_unless_the_model_has_no_answer_for_it():
    X = patients(200)[["dose", "load"]]
    X.loc[:9, "dose"] = np.nan
    X.loc[10:29, "load"] = np.nan
    with pytest.warns(UserWarning, match="10 of 200 rows are left out"):
        display = plot_regression(
            None, lambda X: X.dose + X.load, X, features="dose", at="average"
        )
    fit = display.regression
    assert_allclose(fit.prediction, fit.grid[:, 0] + X.load.mean())
    assert "over 180 rows" in display.caption()


def test_many_rows_are_sampled_closely_and_the_caption_says_so():
    X = patients(20_000)

    def weak(rows):  # a plain sample of 1,000 is off by more than the curve's range
        return response(rows) / 100 + rows.load**2

    display = plot_regression(None, weak, X, features="dose", at="average")
    fit = display.regression
    for (dose,), prediction in some_stops(fit):
        expected = weak(with_followers(X.assign(dose=dose))).mean()
        assert abs(prediction - expected) < 0.03 * np.ptp(fit.prediction)
    assert "a sample of 1,000" in display.caption()


def test_a_boundary_has_no_average():
    X = patients(60)
    for features in None, ["dose", "age"]:
        with pytest.raises(ValueError, match=r"'average'.*plot_regression"):
            compute_boundary(
                lambda X: expit(X.dose - 5), X, features=features, at="average"
            )
