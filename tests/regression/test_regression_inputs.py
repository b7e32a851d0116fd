"""Data as people hold it, slices, and refusals."""

import pickle

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.svm import SVR
from sklearn.tree import ExtraTreeRegressor

from fitplot import RegressionDisplay, compute_regression, plot_regression

CONTAINERS = {
    "list": lambda X, y: (X.tolist(), y.tolist()),
    "column y": lambda X, y: (X, y[:, None]),
    "float32": lambda X, y: (X.astype("f4"), y.astype("f4")),
    "objects": lambda X, y: (X.astype(object), y.astype(object)),
    "sparse": lambda X, y: (sparse.csc_matrix(X), y),
    "pandas": lambda X, y: (pd.DataFrame({"a": X[:, 0]}), pd.Series(y, index=-y)),
    "nullable": lambda X, y: (
        pd.DataFrame({"a": X[:, 0]}, dtype="Int64"),
        pd.Series(y, dtype="Int64"),
    ),
    "polars": lambda X, y: (pl.DataFrame({"a": X[:, 0]}), pl.Series(y)),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_containers_give_the_same_fit(container):
    x = np.array([3, 1, 4, 9, 5, 2])
    heights = np.array([7, 2, 8, 20, 9, 6])
    X, y = CONTAINERS[container](x[:, None], heights)
    fit = compute_regression(LinearRegression().fit(X, y), X, y, band="confidence")
    slope, intercept = np.polyfit(x, heights, 1)
    expected = {(1,): slope, (0,): intercept}
    assert fit.polynomial == pytest.approx(expected, rel=1e-4)
    assert_array_equal(np.c_[fit.points, fit.observed], np.c_[x, heights])
    assert fit.points.dtype == fit.observed.dtype == float  # so they are drawn alike


@pytest.mark.parametrize("flatten", [np.ravel, lambda X: pd.Series(X[:, 0], name="t")])
def test_one_dimensional_x_for_a_model_of_one_column(wave, flatten):
    X, y = wave
    model = SVR().fit(X, y)
    fit = compute_regression(model, flatten(X), y)
    assert_allclose(fit.prediction, model.predict(fit.grid))


def test_one_row_and_a_constant_target(ax):
    fit = plot_regression(ax, lambda x: 0 * x + 5, np.array([2]), [5]).regression
    assert fit.grid[0] < 2 < fit.grid[-1]
    assert fit.equation() == "y = 5"


@pytest.mark.parametrize(
    "to_frame", [lambda X: X, pl.from_pandas], ids=["pandas", "polars"]
)
def test_slice_of_a_mixed_frame(ax, encoded_houses, to_frame):
    model, X, y = encoded_houses
    rows = to_frame(X)
    model = clone(model).fit(rows, y)
    display = plot_regression(ax, model, rows, y, features="area", at={"rooms": 2})
    fit = display.regression
    assert fit.held["town"] == "south"
    assert fit.held["rooms"] == 2
    assert fit.held["age"] in X["age"].to_numpy()
    on_slice = to_frame(X.assign(**fit.held))
    partial = y - model.predict(rows) + model.predict(on_slice)
    assert_allclose(display.scatter_.get_offsets(), np.c_[X["area"], partial])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("area", "price (partial residuals)")
    assert "town = south" in display.note_.get_text()
    assert "rooms = 2" in display.note_.get_text()
    assert fit.equation().startswith(f"price = {model[-1].coef_[3]:.4g}*area")


def test_note_can_be_turned_off(ax, houses):
    assert plot_regression(ax, *houses, features="area", note=False).note_ is None
    assert not ax.texts


def test_hand_made_columns_follow_among_held_ones(hill):
    a, b = hill[0].T
    y = hill[1]
    X = pd.DataFrame({"a": a, "b": b, "a2": a**2})
    model = LinearRegression().fit(X, y)
    fit = compute_regression(model, X, y, features="a")
    assert list(fit.held) == ["b"]
    assert fit.polynomial[2,] == pytest.approx(model.coef_[2])


def test_partial_residuals_of_many_rows_are_a_stated_sample(ax):
    X = np.random.default_rng(0).normal(size=(100_000, 3))
    asked = []
    display = plot_regression(
        ax,
        lambda X: asked.append(len(X)) or X.sum(axis=1),
        X,
        X.sum(axis=1),
        features=0,
    )
    assert sum(asked) < 50_000
    assert display.note_.get_text().endswith("20,000 of 100,000 rows shown")


def test_rows_with_missing_values_are_counted_once(ax, wave):
    model = SVR().fit(*wave)
    X, y = wave
    X[:2] = np.nan
    y[1:4] = np.nan
    with pytest.warns(UserWarning, match="4 of 80 rows") as caught:
        display = plot_regression(ax, model, X, y)
    assert len(caught) == 1
    assert len(display.scatter_.get_offsets()) == 76


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"band": "both"}, ValueError, "band must be one of"),
        ({"band": True}, ValueError, "band must be one of"),
        ({"level": 95}, ValueError, "level must be"),
        ({"band": "confidence", "level": 0.9999}, ValueError, "at most 0.995"),
        ({"xlim": (1, 1)}, ValueError, "xlim must be"),
        ({"ylim": "wide"}, ValueError, "ylim must be"),
        ({"features": "nope"}, ValueError, "features must name"),
        ({"colour": "red"}, TypeError, "'colour'"),
        ({"color": "no colour"}, ValueError, "no colour"),
        ({"scatter_kwargs": {"shape": 1}}, TypeError, "'shape'"),
        ({"scatter_kwargs": {"marker": "?"}}, ValueError, "marker"),
        ({"scatter_kwargs": {"s": [1, 2]}}, ValueError, "each of the 80 rows"),
        ({"y": np.ones(3)}, ValueError, "same length"),
        ({"y": np.ones((80, 2))}, ValueError, "several outputs"),
        ({"y": ["a"] * 80}, ValueError, "y must be real numbers"),
        ({"y": np.full(80, np.inf)}, ValueError, "must be finite"),
        ({"X": np.empty((0, 1)), "y": []}, ValueError, "empty"),
        ({"X": None}, TypeError, "X must be the model's input rows"),
        ({"estimator": SVR()}, NotFittedError, "not fitted"),
        ({"estimator": SVR}, TypeError, "fitted instance"),
        ({"estimator": KMeans()}, ValueError, "plot_boundary"),
        ({"estimator": lambda X: np.c_[X, X]}, ValueError, "several outputs"),
        ({"estimator": lambda X: X * np.nan}, ValueError, "only NaN"),
        ({"estimator": lambda X: ["a"] * len(X)}, ValueError, "real numbers"),
        (
            {"estimator": LogisticRegression().fit([[0], [1]], [0, 1])},
            ValueError,
            "y must hold class labels",
        ),
    ],
)
def test_bad_input_is_refused_before_drawing(untouched, wave, options, error, message):
    ax = untouched
    call = {"estimator": Ridge().fit(*wave), "X": wave[0], "y": wave[1]} | options
    before = ax.get_children()
    for target in (ax, None):
        with pytest.raises(error, match=message):
            plot_regression(target, **call)
    assert ax.get_children() == before
    assert (ax.get_xlabel(), ax.get_xlim()) == ("", (0, 1))
    assert not plt.get_fignums()


def test_many_features_need_a_choice(encoded_houses):
    with pytest.raises(
        ValueError, match=r"features must.*'area', 'age', 'town', 'rooms'"
    ):
        plot_regression(None, *encoded_houses)


def test_forgotten_axes(wave):
    with pytest.raises(TypeError, match="The Axes comes first"):
        plot_regression(SVR().fit(*wave), *wave)


def test_a_models_exception_arrives_with_the_window(ax, wave):
    def model(X):
        if (X > 10).any():
            raise ZeroDivisionError("too far")
        return X

    with pytest.raises(ZeroDivisionError) as caught:
        plot_regression(ax, model, *wave, xlim=(0, 12))
    assert "xlim=(0, 12)" in caught.value.__notes__[0]
    assert not ax.has_data()


def test_nothing_of_the_callers_is_changed_or_kept(ax, wave):
    X, y = wave
    model = ExtraTreeRegressor().fit(X, y)

    def state():
        return pickle.dumps((model, X, y, np.random.get_state()))  # noqa: NPY002

    before = state()
    style = dict(mpl.rcParams)
    display = plot_regression(ax, model, X, y, band="prediction", residuals=True)
    assert (state(), dict(mpl.rcParams)) == (before, style)
    assert not plt.get_fignums()
    stored = pickle.dumps(display)
    assert b"sklearn" not in stored
    again = RegressionDisplay(pickle.loads(stored).regression).plot()
    assert_array_equal(again.line_.get_xydata(), display.line_.get_xydata())
