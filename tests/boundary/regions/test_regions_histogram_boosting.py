"""Histogram boosting is drawn exactly, though its trees are private."""

from copy import deepcopy

import numpy as np
import pytest
import shapely
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PowerTransformer

from fitplot import compute_boundary

from judging import BLOBS, MOONS, assert_true, in_own_region, vertices

BOOSTING = HistGradientBoostingClassifier(max_iter=8)


@settings(max_examples=10)
@example(18, 1, 1, True)  # a strip with the same score on both sides
@given(st.integers(0, 10**6), st.integers(1, 12), st.integers(1, 20), st.booleans())
def test_histogram_boosting_misses_no_threshold(seed, n_rounds, leaf, shows_all):
    X, y = make_blobs(150, centers=3, cluster_std=3, random_state=seed)
    model = HistGradientBoostingClassifier(max_iter=n_rounds, min_samples_leaf=leaf)
    shown = X if shows_all else X[:20]
    boundary = compute_boundary(model.fit(X, y), shown)
    assert in_own_region(boundary, shown, model.predict(shown)).all()
    assert boundary.exact
    assert_true(boundary, model, most=0, n=10_000)


# There are fewer bins than rows, and more: the edges are found in another way.
@pytest.mark.parametrize(("n_rows", "most_bins"), [(100, 20), (700, 255), (100, 255)])
def test_histogram_borders_lie_on_the_edges_of_its_bins(n_rows, most_bins):
    X, y = make_blobs(n_rows, centers=3, cluster_std=3, random_state=1)
    model = clone(BOOSTING).set_params(max_bins=most_bins).fit(X, y)
    boundary = compute_boundary(model, X, y)
    assert_true(boundary, model, most=0, n=10_000)
    for corners, column in zip(vertices(boundary).T, np.sort(X.T), strict=True):
        inner = corners[(corners > column[0]) & (corners < column[-1])]
        places = np.append(column, (column[1:] + column[:-1]) / 2)
        assert np.abs(inner[:, None] - places).min(axis=1).max() < 1e-8


@pytest.mark.parametrize("step", [0.01, 0.5])
def test_histogram_boosting_needs_no_training_row(step):
    X, y = make_blobs(700, centers=3, cluster_std=3, random_state=2)
    X = (X / step).round() * step
    model = clone(BOOSTING).fit(X, y)

    def drawn_from(shown):
        rows = np.vstack([shown, [(-99, -99)]])
        return compute_boundary(model, rows, xlim=(-15, 10), ylim=(-20, 10))

    from_no_row = drawn_from(X[:0])
    assert_true(from_no_row, model, most=0, n=20_000)
    assert drawn_from(X[1:]).regions == from_no_row.regions
    assert drawn_from(X[::2]).regions == from_no_row.regions


@pytest.mark.parametrize(
    "model",
    [
        BOOSTING,
        make_pipeline(PowerTransformer(), FunctionTransformer(np.negative), BOOSTING),
        FixedThresholdClassifier(BOOSTING, threshold=0.8),
    ],
)
def test_histogram_boosting_has_square_corners(model):
    boundary = compute_boundary(model.fit(*MOONS), *MOONS)
    assert boundary.exact
    assert_true(boundary, model, most=0, n=20_000)
    for line in shapely.get_parts(list(boundary.borders.values())):
        assert (np.diff(line.coords, axis=0) == 0).any(axis=1).all()


@pytest.mark.parametrize("change", ["renamed", "reordered"])
def test_histogram_boosting_is_traced_if_its_private_trees_change(change, monkeypatch):
    model = clone(BOOSTING).fit(*BLOBS)
    twin = deepcopy(model)
    for name in ("predict", "decision_function"):
        monkeypatch.setattr(type(model), name, staticmethod(getattr(twin, name)))
    for tree in (tree for per_class in model._predictors for tree in per_class):
        if change == "renamed":
            del tree.nodes
        else:
            tree.nodes["feature_idx"] = 1 - tree.nodes["feature_idx"]
    boundary = compute_boundary(model, *BLOBS)
    assert not boundary.exact
    assert_true(boundary, twin, most=1e-3, n=10_000)


def test_histogram_boosting_with_a_held_category_is_true():
    X = np.column_stack([MOONS[0], np.arange(200) % 3])
    model = clone(BOOSTING).set_params(categorical_features=[2]).fit(X, MOONS[1])
    assert_true(compute_boundary(model, X, MOONS[1], features=[0, 1]), model)


def test_histogram_boosting_behind_a_rotation_or_a_rule_is_traced():
    class WithDisc(HistGradientBoostingClassifier):
        def predict(self, X):
            return np.where(np.hypot(*X.T) < 0.3, 1, super().predict(X))

    for model in (make_pipeline(PCA(), clone(BOOSTING)), WithDisc(max_iter=8)):
        assert_true(compute_boundary(model.fit(*MOONS), *MOONS), model)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_a_row_right_on_a_threshold_lies_in_its_own_region(dtype):
    generator = np.random.default_rng(0)
    X = generator.normal(50, 3, (900, 2)).round(2).astype(dtype)
    y = generator.integers(3, size=len(X))
    model = clone(BOOSTING).set_params(max_bins=30).fit(X, y)
    boundary = compute_boundary(model, X, y, "analytic")
    assert in_own_region(boundary, X, model.predict(X)).all()


@pytest.mark.parametrize(
    "final", [BOOSTING, GradientBoostingClassifier(n_estimators=9, random_state=0)]
)
def test_a_step_that_mixes_the_axes_in_one_corner_is_noticed(final):
    X = np.random.default_rng(0).random((1000, 2))
    flag = FunctionTransformer(lambda X: np.c_[X, X[:, 0] - X[:, 1] > 0.7])
    model = make_pipeline(flag, clone(final)).fit(X, flag.transform(X)[:, 2])
    assert_true(compute_boundary(model, X), model, most=1e-4)
