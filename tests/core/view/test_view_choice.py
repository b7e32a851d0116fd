"""The default view is the simplest that shows the model."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit
from sklearn.datasets import (
    load_breast_cancer,
    load_digits,
    load_iris,
    load_wine,
    make_blobs,
)
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from fitplot import compute_boundary, plot_boundary

from judging import UNWORDED, assert_true, in_own_region, random_points
from view_data import (
    CLUSTER_MODEL,
    CLUSTER_OF,
    CLUSTERS,
    LINEAR,
    LOANS,
    NUMBERS,
    REFUSED,
    fitted,
    scaled,
)


@pytest.mark.parametrize(
    ("load", "model"),
    [
        (load_iris, scaled(LogisticRegression())),
        (load_iris, RandomForestClassifier(10, random_state=0)),
        (load_wine, scaled(SVC())),
        (load_wine, SVC()),
        (load_breast_cancer, scaled(LogisticRegression())),
        (load_breast_cancer, SVC()),
        (load_breast_cancer, RandomForestClassifier(10, random_state=0)),
    ],
)
def test_the_default_plane_agrees_with_the_model(load, model):
    X, y = load(return_X_y=True)
    boundary = compute_boundary(model.fit(X, y), X, y)
    recomputed = in_own_region(boundary, boundary.points, model.predict(X)).mean()
    assert boundary.agreement == pytest.approx(recomputed)
    assert recomputed >= 0.96
    assert_true(boundary, model, most=2e-3, n=4000)


def test_dates_take_part_and_ids_are_held():
    days = pd.date_range("2020-01-01", periods=500)
    X = LOANS[NUMBERS].assign(day=days, name=[f"no. {k}" for k in range(500)])
    boundary = compute_boundary(lambda X: X.day > days[200], X)
    assert list(boundary.held) == ["name"]
    assert boundary.agreement > 0.95


@pytest.mark.parametrize(("weight", "axis"), [(0.05, "debt"), (3, "Discriminant")])
def test_own_numbers_are_the_axes_only_if_they_reproduce_the_model(weight, axis):
    X = LOANS[["debt", "income", "home"]]
    display = plot_boundary(None, lambda X: X.debt > weight * (X.home == "own"), X)
    assert display.ax_.get_xlabel().startswith(axis)
    assert min(display.boundary.class_agreement.values()) > 0.9


def test_a_model_that_refuses_missing_values_keeps_its_own_numbers():
    X = LOANS[["debt", "income", "home"]]
    model = fitted(LogisticRegression(), X, X.debt > 0)
    with pytest.warns(UserWarning, match="left out"):
        boundary = compute_boundary(model, X.assign(debt=X.debt.where(X.debt < 2)))
    assert list(boundary.held) == ["home"]


def ring(X):
    """A class that the average row at no place in a plane has."""
    return (X[:, 0] > 0.5) & (np.abs(X[:, 1:]).max(axis=1) > 0.5)


def test_a_map_on_the_planes_axes_shows_what_the_plane_loses():
    X = np.random.default_rng(0).normal(size=(600, 12))
    plane = compute_boundary(ring, X, projection="discriminant")
    chosen = compute_boundary(ring, X)
    np.testing.assert_array_equal(chosen.points, plane.points)
    assert plane.class_agreement[True] < 0.8
    assert chosen.class_agreement[True] > 0.9


def test_contours_of_the_scores_keep_the_plane(no_tsne):
    X = np.random.default_rng(0).normal(size=(600, 12))

    def risk(X):  # a plane's rows are too near the mean, so it is fair but not good
        return expit(4 * X[:, 0] + np.abs(X[:, 1:]).max(axis=1) - 2)

    for options, words in ({}, "anchor"), ({"levels": [0.7]}, "least squares"):
        display = plot_boundary(None, risk, X, risk(X) > 0.5, resolution=32, **options)
        assert words in display.caption()


def test_at_and_the_analytic_method_hold_their_columns():
    boundary = compute_boundary(LINEAR, LOANS, REFUSED, at={"job": "nurse", "age": 30})
    rows = boundary.to_features(random_points(boundary, 300))
    assert boundary.held == {"age": 30, "job": "nurse"}
    assert (set(rows.job), set(rows.age), rows.arrears.nunique()) == (
        {"nurse"},
        {30},
        2,
    )

    with pytest.warns(UserWarning, match="The default view loses"):
        boundary = compute_boundary(LINEAR, LOANS, REFUSED, "analytic")
    assert set(boundary.held) == {"job", "arrears", "home"}
    assert boundary.polynomial


def test_one_view_serves_models_of_different_columns():
    X = np.random.default_rng(0).normal(size=(400, 5))
    models = {
        "first": lambda X: X[:, 0] + 0.3 * X[:, 1] > 0,
        "second": lambda X: X[:, 1] + 0.3 * X[:, 0] > 0,
    }
    for order in models, dict(reversed(models.items())):
        boundaries = plot_boundary(None, order, X).boundaries
        first, second = (own.agreement for own in boundaries.values())
        assert first == pytest.approx(second, abs=0.08)
        assert first > 0.8


@pytest.mark.parametrize(
    ("projection", "convert"),
    [(None, pd.DataFrame), ("pca", pl.from_pandas), ("tsne", pl.from_pandas)],
)
def test_the_order_of_the_columns_changes_no_picture(projection, convert):
    # Columns that are each other's opposites tie for the sign and for the label.
    X = convert(LOANS[:50].assign(credit=-LOANS.debt))

    def model(X):
        return X["debt"] + (X["job"] == "none") > 0

    options = {"projection": projection, "resolution": 32, **UNWORDED}
    first = plot_boundary(None, model, X, **options)
    second = plot_boundary(None, model, X[X.columns[::-1]], **options)
    np.testing.assert_array_equal(first.boundary.points, second.boundary.points)
    assert first.boundary.regions[True].equals(second.boundary.regions[True])
    assert first.ax_.get_xlabel() == second.ax_.get_xlabel()
    assert first.caption() == second.caption()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_digits_get_a_map_with_every_class():
    images, digits = (values[:300] for values in load_digits(return_X_y=True))
    models = {
        "svc": SVC(),
        "forest": RandomForestClassifier(10, random_state=0),
        "network": MLPClassifier(max_iter=40, random_state=0),
    }
    models = {name: model.fit(images, digits) for name, model in models.items()}
    display = plot_boundary(None, models, images, digits)
    assert display.ax_.get_xlabel() == "t-SNE 1"
    for name, boundary in display.boundaries.items():
        assert list(boundary.regions) == list(range(10))
        assert boundary.agreement >= 0.9
        assert_true(boundary, models[name], most=3e-3, n=3000)


@pytest.mark.filterwarnings("ignore:The default view loses")
@pytest.mark.parametrize(
    "options", [{"method": "analytic"}, {"projection": "discriminant"}]
)
def test_a_poor_plane_can_be_kept(options, no_tsne):
    boundary = compute_boundary(CLUSTER_MODEL, CLUSTERS, CLUSTER_OF, **options)
    assert boundary.exact
    assert boundary.agreement < 0.8


def test_no_map_is_tried_if_the_plane_is_good_or_neighbours_disagree(no_tsne):
    blobs, labels = make_blobs(200, 5, random_state=0)
    assert compute_boundary(SVC().fit(blobs, labels), blobs).agreement > 0.8
    memory = KNeighborsClassifier(1).fit(CLUSTERS, np.arange(360) // 90)
    with pytest.warns(UserWarning, match="The default view loses"):
        assert compute_boundary(memory, CLUSTERS, resolution=64).agreement < 0.8
