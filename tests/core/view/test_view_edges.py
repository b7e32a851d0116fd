"""Tables that leave a view little to work with: it copes, or says what is wrong."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from fitplot import compute_boundary, compute_regression

from view_data import flat, rows_along

X = np.random.default_rng(0).normal(size=(40, 3))
WORDS = sparse.eye_array(40, 300, format="csr")


def first_is_positive(rows):
    return rows[:, 0] > 0


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (X, {"at": X[0]}, "a whole row only for a slice"),
        (X, {"at": {0: 1, 1: 1, 2: 1}}, "must leave a column"),
        (X, {"at": {1: 1, 2: 1}, "projection": "pca"}, "two columns that vary. Got 1"),
        (np.abs(X), {"projection": "discriminant"}, "two predicted classes"),
        (X[:9], {"projection": "tsne"}, "at least 10 rows of X. Got 9"),
        (X * [np.nan, 1, 1], {"features": [0, 1]}, "Every row has a missing value"),
        (WORDS, {"features": [0, 1], "at": "trend"}, "keep sparse rows sparse"),
    ],
)
def test_a_view_that_cannot_be_made_is_refused(table, options, message):
    with pytest.raises(ValueError, match=message):
        compute_boundary(first_is_positive, table, **options)


def test_at_must_suit_the_dtype_of_its_column():
    days = pd.date_range("2020-01-01", periods=40)
    frame = pd.DataFrame({"dose": X[:, 0], "day": days})
    with pytest.raises(ValueError, match=r"at must give .*'day'"):
        compute_regression(flat, frame, features="dose", at={"day": "soon"})


def test_points_must_have_a_coordinate_for_each_axis():
    with pytest.raises(ValueError, match=r"shape \(m, 1\). Got \(40, 3\)"):
        rows_along(X, 0, X)


def test_a_model_of_one_class_gets_the_principal_components():
    chosen = compute_boundary(first_is_positive, np.abs(X))
    asked = compute_boundary(first_is_positive, np.abs(X), projection="pca")
    assert_allclose(chosen.points, asked.points)


def test_few_sparse_columns_have_their_principal_components():
    def model(rows):
        return first_is_positive(rows.toarray())

    points = compute_boundary(model, sparse.csr_array(X), projection="pca").points
    largest = np.linalg.eigvalsh(np.cov(X.T))[[2, 1]]
    assert_allclose(points.var(axis=0, ddof=1), largest)


def test_a_column_with_no_values_has_no_trend():
    rows = rows_along(X * [1, 1, np.nan], 0, at="trend")[1]
    assert np.isfinite(rows[:, 1]).all()
    assert np.isnan(rows[:, 2]).all()


def test_an_average_keeps_to_the_rows_of_a_level_that_is_not_in_x():
    ward = np.arange(40) % 2
    fits = compute_regression(lambda X: X[:, 1], X, features=0, by=ward, at="average")
    for level, fit in fits.items():
        assert_allclose(fit.prediction, X[ward == level, 1].mean())


def test_an_average_needs_some_answers():
    with pytest.raises(ValueError, match="predicts a number"):
        compute_regression(lambda X: X[:, 1] * np.nan, X, features=0, at="average")
