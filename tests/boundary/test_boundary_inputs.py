"""Data and models as people hold them, and what is refused."""

import pickle

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.base import clone
from sklearn.cluster import DBSCAN, KMeans
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from fitplot import BoundaryDisplay, compute_boundary, plot_boundary

from judging import (
    BLOBS,
    MOONS,
    SQUARE,
    UNIT,
    UNWORDED,
    Counting,
    assert_true,
    drawn_xy,
    entries,
)

X, Y = MOONS
FITTED = LogisticRegression().fit(X, Y)
KMEANS = KMeans(2, random_state=0).fit(X)
TREE = DecisionTreeClassifier(random_state=0)
MODELS = [LogisticRegression(), SVC(), TREE]  # one for each route


@pytest.mark.parametrize(
    ("kind", "labels"),
    [
        (SVC(), ["no", "yes"]),
        (TREE, [False, True]),
        (LogisticRegression(), [-1, 1]),
        (TREE, [-2, -1, 0]),
        (SVC(), [99, 100]),
        (LogisticRegression(), [1.0, 2.0, 7.0]),
    ],
)
def test_any_labels(kind, labels):
    X, codes = MOONS if len(labels) == 2 else BLOBS
    y = [labels[code] for code in codes]
    model = clone(kind).fit(X, y)
    display = plot_boundary(None, model, X, y)
    assert list(display.boundary.regions) == labels
    assert_true(display.boundary, model, n=10_000)
    assert entries(display.legend_) == list(map(str, labels))


@pytest.mark.parametrize(
    "wrap",
    [
        lambda y: pd.Series(pd.Categorical(y, categories=["z", "b", "a"])),
        lambda y: pd.DataFrame({"y": y}, index=np.arange(len(y))[::-1]),
        lambda y: pl.Series(y.tolist(), dtype=pl.Categorical),
        lambda y: y[:, None],
    ],
)
def test_labels_are_read_by_position_from_any_container(wrap):
    y = np.array(["a", "b"])[Y]
    model = LogisticRegression().fit(X, y)
    display = plot_boundary(None, model, X, wrap(y), legend=False)
    np.testing.assert_array_equal(display.points_[1].get_offsets(), X[Y == 1])


def test_new_and_missing_labels_get_entries_of_their_own():
    y = Y.astype(object)
    y[:2] = -5, None
    display = plot_boundary(None, FITTED, X, y)
    assert entries(display.legend_) == ["0", "1", "-5", "No label"]


def assert_true_behind_a_scaler(kind, rows):
    model = make_pipeline(StandardScaler(), clone(kind)).fit(rows, Y)
    boundary = compute_boundary(model, rows, Y)
    assert boundary.exact == (not isinstance(kind, SVC))
    assert boundary.agreement == 1
    assert_true(boundary, model, n=10_000)
    return boundary


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize(
    "change",
    [
        lambda X: (20 * X).astype(int),
        lambda X: X.astype(np.float32),
        lambda X: X * 1e-6,
        lambda X: X + 1e9,
        lambda X: (X + 3) * (10, 20_000),
        lambda X: X * (1, 0) + (0, 7),
    ],
)
def test_any_units_and_precision(kind, change):
    boundary = assert_true_behind_a_scaler(kind, change(X))
    if kind is TREE:  # drawing the rows is the same for every model
        points = BoundaryDisplay(boundary).plot(legend=False).points_
        assert len(drawn_xy(points)) == len(Y)


@pytest.mark.parametrize(
    ("kind", "rows"),
    [
        (TREE, X.tolist()),
        (LogisticRegression(), pd.DataFrame(X, np.arange(200) % 7, ["a", "b"])),
        (TREE, pd.DataFrame(X).astype("Float64")),
        (SVC(), pl.DataFrame(X, schema=["a", "b"], orient="row")),
    ],
)
def test_any_container(kind, rows):
    np.testing.assert_array_equal(assert_true_behind_a_scaler(kind, rows).points, X)


@pytest.mark.parametrize(
    "rows",
    [
        X.astype(np.float32),
        X.tolist(),
        sparse.csc_matrix(X),
        sparse.csr_array(X),
        pd.DataFrame(X, columns=["b", "a"]).astype({"a": "float32"}),
        pl.DataFrame(X, schema={"b": pl.Float64, "a": pl.Float32}, orient="row"),
    ],
)
def test_the_model_is_called_with_what_it_was_given(rows):
    def describe(table):
        return type(table), str(getattr(table, "dtypes", getattr(table, "dtype", "")))

    model = Counting(LogisticRegression().fit(rows, Y))
    compute_boundary(model, rows)
    assert {describe(call) for call in model.calls} == {describe(rows)}


def test_columns_chosen_by_name_label_the_axes():
    frame = pd.DataFrame({"age": (X[:, 0] * 10).astype(int), "cost ($)": X[:, 1]})
    columns = make_column_transformer((StandardScaler(), ["cost ($)", "age"]))
    model = make_pipeline(columns, LogisticRegression()).fit(frame, Y)
    display = plot_boundary(None, model, frame, legend=False)
    assert (display.ax_.get_xlabel(), display.ax_.get_ylabel()) == ("age", "cost ($)")
    assert_true(display.boundary, model, n=10_000)


def test_rows_without_coordinates_are_counted_in_one_warning():
    holed = X.copy()
    holed[:3, 0] = holed[2:5, 1] = np.nan
    with pytest.warns(UserWarning, match="5 of 200 rows") as caught:
        display = plot_boundary(None, clone(TREE).fit(holed, Y), holed, Y, legend=False)
    assert len(caught) == 1
    assert sum(len(points.get_offsets()) for points in display.points_) == 195


@pytest.mark.parametrize(
    ("model", "least"),
    [
        (MultinomialNB(), 0),
        (make_pipeline(FunctionTransformer(np.log), GaussianNB()), 1e-3),
    ],
)
def test_padding_does_not_cross_zero(model, least):
    rows = X - X.min(axis=0) + least
    boundary = compute_boundary(model.fit(rows, Y), rows, Y)
    assert boundary.xlim[0] == boundary.ylim[0] == least / 2
    assert_true(boundary, model)


def score(X):
    return np.sin(2 * X[:, 0]) - X[:, 1]


@pytest.mark.parametrize(
    ("function", "labels"),
    [
        (score, (0, 1)),
        (lambda X: expit(score(X)), (0, 1)),
        (lambda X: expit(1e7 * score(X)), (0, 1)),
        (lambda X: np.tanh(1e7 * score(X)), (-1, 1)),
        (lambda X: expit(score(X))[:, None].astype(np.float32), (0, 1)),
        (lambda X: np.column_stack([-score(X), score(X)]), (0, 1)),
        (lambda X: np.eye(2)[(score(X) > 0).astype(int)], (0, 1)),
        (lambda X: np.where(score(X) > 0, 0.8, 0.2), (0, 1)),
        (lambda X: np.where(score(X) > 0, 1.5, 0.5), (0.5, 1.5)),
        (lambda X: np.where(score(X) > 0, 3.0, 2.0), (2, 3)),
        (lambda X: np.where(score(X) > 0, "up", "down").tolist(), ("down", "up")),
    ],
)
def test_each_kind_of_output_gives_the_border_that_its_author_means(function, labels):
    boundary = compute_boundary(function, SQUARE, **UNIT)
    assert_true(
        boundary, lambda X: np.array(labels)[(score(X) > 0).astype(int)], most=2e-4
    )


@pytest.mark.parametrize("labels", [[1, 2], [-1, 1], ["no", "yes"]])
@pytest.mark.parametrize("dtype", [bool, int])
def test_yes_and_no_stand_for_the_two_labels_of_y(labels, dtype):
    y = np.array(labels)[(score(X) > 0).astype(int)]
    boundary = compute_boundary(
        lambda X: (score(X) > 0).astype(dtype), X, y, errors=True
    )
    assert list(boundary.regions) == labels
    assert BoundaryDisplay(boundary).caption().endswith("features: 0 in all.")


def test_tags_are_read_from_a_class_outside_scikit_learn():
    class Foreign:
        classes_ = np.array([])
        predict = staticmethod(score)

        def __sklearn_tags__(self):
            return LinearRegression().__sklearn_tags__()

    with pytest.raises(TypeError, match="plot_regression"):
        compute_boundary(Foreign(), X)


def test_an_unused_column_may_hold_lists():
    frame = pd.DataFrame(
        {"a": [0.0, 1, 2], "tags": [[1], [2, 3], [2, 3]], "b": [0.0, 5, 2]}
    )
    assert compute_boundary(lambda X: X.a > X.b, frame).held == {"tags": [2, 3]}


def test_rows_that_a_log_axis_cannot_show_are_counted():
    ax = plt.subplot(xscale="log")
    with pytest.warns(UserWarning, match=f"{np.sum(X[:, 0] <= 0)} of 200 rows"):
        plot_boundary(ax, FITTED, X, Y, legend=False)


def test_a_small_third_class_among_float_labels_is_not_cut_away():
    def rule(X):
        return np.where(np.hypot(*(X - 0.4).T) < 0.03, 2.0, X[:, 0] > 0)

    assert_true(compute_boundary(rule, SQUARE, **UNIT), rule, most=2e-4)


def test_nothing_of_the_users_is_changed_or_kept():
    rows = X[:40].copy()
    y = Y[:40]
    model = make_pipeline(StandardScaler(copy=False), SVC()).fit(rows.copy(), y)
    before = pickle.dumps(model), dict(mpl.rcParams)
    ax = mpl.figure.Figure().add_subplot()
    overlays = {"shade": True, "margins": True, "errors": True}
    display = BoundaryDisplay.from_estimator(model, rows, y, ax=ax, **overlays)
    assert plt.get_fignums() == []  # given an Axes, pyplot is not touched
    assert (pickle.dumps(model), dict(mpl.rcParams)) == before
    np.testing.assert_array_equal(rows, X[:40])
    stored = pickle.dumps(display)
    assert b"sklearn" not in stored
    assert pickle.loads(stored).plot().boundary.regions == display.boundary.regions


def test_the_global_generator_is_neither_used_nor_reset():
    def state():
        return pickle.dumps(np.random.get_state())  # noqa: NPY002

    wide = np.random.default_rng(0).normal(size=(12_000, 3))
    before = state()
    plot_boundary(None, score, wide, score(wide) > 0, projection="pca", **UNWORDED)
    compute_boundary(score, wide[:60], projection="tsne")
    assert state() == before
    coin = DummyClassifier(strategy="uniform").fit(X, Y)
    with pytest.warns(UserWarning, match="too intricate"):
        compute_boundary(coin, X, resolution=64)
    assert state() != before  # the model's own draws are not undone


def test_shading_and_levels_share_one_grid_of_probabilities():
    def n_asked(**options):
        model = Counting(lambda X: expit(score(X)))
        compute_boundary(model, X, **options)
        return sum(map(len, model.calls))

    assert n_asked(shade=True) > n_asked()
    assert n_asked(shade=True, levels=[0.9]) == n_asked(levels=[0.9])


@pytest.fixture(scope="module")
def blank_axes():
    """One serves all the refusals, since each must leave it as it was."""
    return mpl.figure.Figure().add_subplot()


@pytest.mark.parametrize(
    ("arguments", "keywords", "error", "message"),
    [
        ((SVC(), X, Y), {}, NotFittedError, "not fitted"),
        (
            (make_pipeline(StandardScaler(), SVC()), X, Y),
            {},
            NotFittedError,
            "not fitted",
        ),
        ((SVC, X, Y), {}, TypeError, r"SVC\(\).fit"),
        ((DBSCAN().fit(X), X), {}, TypeError, "no predict"),
        ((LinearRegression().fit(X, Y), X, Y), {}, TypeError, "plot_regression"),
        ((score, X, score(X)), {}, ValueError, "plot_regression"),
        ((score, *BLOBS), {}, ValueError, "column for each class"),
        (
            (KNeighborsClassifier().fit(X, np.c_[Y, Y]), X),
            {},
            ValueError,
            "multi-label",
        ),
        ((lambda X: X > 0, X), {}, ValueError, "multi-label"),
        ((lambda X: 1, X), {}, ValueError, "one answer for each row"),
        ((FITTED, X, np.c_[Y, Y]), {}, ValueError, "y must be one-dimensional"),
        ((FITTED, X, Y[1:]), {}, ValueError, "Got 199 and 200 rows"),
        ((FITTED, X, ["a", "b"] * 100), {}, ValueError, "model's labels, 0, 1"),
        ((score, X, ["yes"] * 200), {}, ValueError, "which is which"),
        ((KMEANS, X, Y), {"errors": True}, ValueError, "do not stand for"),
        ((FITTED, X), {"class_names": list("abc")}, ValueError, "one name for each"),
        ((FITTED, X), {"legend": "top"}, ValueError, "upper left"),
        ((FITTED, X), {"hatches": [1, 2]}, ValueError, "hatches"),
        ((FITTED, X), {"fill_kwargs": "r"}, TypeError, "must be a dict"),
        ((FITTED, X[:0], Y[:0]), {}, ValueError, "empty"),
        ((FITTED, X[:, :1]), {}, ValueError, "the 2 features"),
        ((FITTED, np.r_[X, [[np.inf, 0]]]), {}, ValueError, "1 infinite"),
        ((FITTED, X, Y, "mesh"), {}, ValueError, "'contourf', 'contour', 'analytic'"),
        ((FITTED, X), {"resolution": 10**9}, ValueError, "4096"),
        ((FITTED, X), {"xlim": (1, 1)}, ValueError, "xlim"),
        ((FITTED, X), {"ylim": 3}, ValueError, "ylim"),
        ((FITTED, X), {"levels": [10, 90]}, ValueError, "between 0 and 1"),
        ((FITTED, X), {"errors": True}, ValueError, "Pass y"),
        ((FITTED, X), {"margins": True}, ValueError, "support vector machine"),
        ((FITTED, X), {"colors": ["red"]}, ValueError, "each of the 2 classes"),
        ((FITTED, X), {"colors": {"0": "red"}}, ValueError, "classes 0, 1 as keys"),
        ((FITTED, X, Y), {"scatter_kwargs": {"colour": "r"}}, TypeError, "'colour'"),
        ((FITTED, X, Y), {"fill_kwargs": {"colour": "r"}}, TypeError, "'colour'"),
        ((FITTED, X, Y), {"line_kwargs": {"colour": "r"}}, TypeError, "'colour'"),
        ((KMEANS, X), {"levels": [0.5]}, ValueError, "predict_proba"),
        ((FITTED, X), {"levels": [np.nan]}, ValueError, "probabilities or scores"),
        (
            (lambda X: X[:, 0] > 0, X),
            {"shade": True},
            ValueError,
            "probabilities or scores",
        ),
        (
            (lambda X: np.where(X[:, 0] > 1, np.nan, 0.7), X),
            {},
            ValueError,
            "NaN.*xlim=",
        ),
    ],
)
def test_bad_input_is_named_before_anything_is_drawn(
    blank_axes, arguments, keywords, error, message
):
    ax = blank_axes
    before = ax.get_children(), ax.get_xlim()
    with pytest.raises(error, match=message):
        plot_boundary(ax, *arguments, **keywords)
    assert (ax.get_children(), ax.get_xlim()) == before


@pytest.mark.parametrize("arguments", [(FITTED, X), (FITTED, X, Y), (None, FITTED)])
def test_a_forgotten_argument_shows_the_right_call(arguments):
    with pytest.raises(TypeError, match=r"plot_boundary\(ax, estimator, X, y\)"):
        plot_boundary(*arguments)


def test_a_dict_of_models_is_not_computed_as_one():
    with pytest.raises(TypeError, match="pass the dict to plot_boundary"):
        compute_boundary({"a": FITTED}, X)


def test_a_result_says_what_it_holds():
    assert repr(compute_boundary(FITTED, X)) == "<Boundary of 0, 1: exact, agreement 1>"


def test_a_models_own_exception_comes_with_the_window_and_limits_avoid_it():
    def fussy(X):
        if (X[:, 0] > 1).any():
            raise ZeroDivisionError("too far")
        return X[:, 1] > 0

    with pytest.raises(ZeroDivisionError, match=r"(?s)too far.*xlim=\(-3, 3\)"):
        plot_boundary(None, fussy, X, xlim=(-3, 3))
    assert plt.get_fignums() == []
    assert_true(compute_boundary(fussy, X, xlim=(-3, 1)), fussy)


def test_labels_that_are_met_out_of_order_are_listed_in_order():
    def rule(X):
        return np.where(X[:, 0] > 0.5, "a", np.where(X[:, 1] > 0, "c", "b"))

    boundary = compute_boundary(rule, SQUARE, ["c"] * len(SQUARE), **UNIT)
    assert list(boundary.regions) == ["a", "b", "c"]
    assert list(boundary.borders) == [("a", "b"), ("a", "c"), ("b", "c")]
    assert_true(boundary, rule, most=2e-4)


def test_a_row_without_a_label_is_no_error():
    y = Y.astype(object)
    wrong = FITTED.predict(X) != Y
    y[:100] = None
    crosses = plot_boundary(
        None, FITTED, X, y, errors=True, legend=False
    ).errors_.get_offsets()
    np.testing.assert_array_equal(crosses, X[100:][wrong[100:]])
