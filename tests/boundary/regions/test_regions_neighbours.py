"""A vote of the nearest rows is traced, with its many corners and small islands."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris, load_wine
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PowerTransformer, StandardScaler

from fitplot import compute_boundary, plot_boundary

from judging import BLOBS, MOONS, assert_true, vertices

FLOWERS, IRIS = load_iris(return_X_y=True)
PETALS = FLOWERS[:, 2:]
DISTINCT = np.unique(PETALS, axis=0, return_index=True)[1]
WINE = load_wine(return_X_y=True)


def inner_corners(boundary):
    corners = vertices(boundary)
    return corners[~np.isin(corners, [*boundary.xlim, *boundary.ylim]).any(axis=1)]


@pytest.mark.parametrize("k", [1, 2, 7, 50])
def test_borders_lie_where_two_rows_vie_for_the_last_vote(k):
    X, y = BLOBS
    boundary = compute_boundary(KNeighborsClassifier(k).fit(X, y), X, y)
    distances = np.sort(cdist(inner_corners(boundary), X))
    gaps = (distances[:, k] - distances[:, k - 1]) / np.ptp(boundary.xlim)
    assert len(gaps) > 20
    assert np.quantile(gaps, 0.9) < 1e-4


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(2, 6), st.integers(0, 5))
def test_any_vote_in_any_units_is_true(seed, k, n_classes, power):
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(60, 2)) * (1, 10**power)
    y = np.array(list("fedcba"))[np.arange(60) % n_classes]
    rows = np.append(np.arange(60), generator.integers(60, size=20))  # some repeat
    model = KNeighborsClassifier(k).fit(X[rows], y[rows])
    # Where one feature dwarfs the other, the regions are stripes, some below a cell.
    assert_true(compute_boundary(model, X, y), model, most=6e-3, n=5000)


@pytest.mark.parametrize(
    ("data", "options", "k"),
    [
        ((PETALS[DISTINCT], IRIS[DISTINCT]), {}, 3),
        (
            (pd.DataFrame(MOONS[0] * (1e4, 1) + 1e6, columns=["a", "b"]), MOONS[1]),
            {},
            1,
        ),
        (MOONS, {"xlim": (0, 0.1), "ylim": (0.2, 0.5)}, 1),
        (MOONS, {"xlim": (-9, -8), "ylim": (0, 1)}, 3),
        ((np.array([(0.0, 0), (1, 1), (2, 2)]), np.array(list("bab"))), {}, 1),
        (WINE, {"features": [6, 12]}, 3),
        (WINE, {}, 1),
    ],
    ids=["grid", "units", "zoom", "one class", "in a row", "slice", "projection"],
)
def test_the_training_rows_are_not_needed(data, options, k):
    X, y = data
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(k)).fit(X, y)
    boundary = compute_boundary(model, X[::2], y[::2], **options)
    assert_true(boundary, model, most=1e-3, n=5000)


@pytest.mark.parametrize(
    ("k", "dtype"), [(2, "float32"), (3, "float64"), (8, "float32")]
)
def test_rounded_rows_that_lie_on_a_border_count_as_agreeing(k, dtype):
    generator = np.random.default_rng(0)
    X = (np.unique(generator.integers(0, 15, (150, 2)), axis=0) / 10).astype(dtype)
    y = X.sum(axis=1) + generator.normal(0, 0.4, len(X)) > 1.5
    model = KNeighborsClassifier(k).fit(X, y)
    boundary = compute_boundary(model, X, y)
    assert boundary.agreement == 1
    assert_true(boundary, model, most=1e-3, n=5000)


@pytest.mark.parametrize(("columns", "k"), [([0, 1], 1), ([2, 3], 5)])
def test_equal_rows_of_unlike_class_are_drawn_as_predict_settles_them(columns, k):
    X = FLOWERS[:, columns]
    model = KNeighborsClassifier(k).fit(X, IRIS)
    assert_true(compute_boundary(model, X, IRIS), model, most=3e-4, n=20_000)


def test_rows_on_one_circle_are_drawn_truly():
    angles = np.linspace(0, 2 * np.pi, 150, endpoint=False)
    X = np.c_[np.cos(angles), np.sin(angles)]
    y = np.arange(150) // 7 % 3
    model = KNeighborsClassifier(10).fit(X, y)
    assert_true(compute_boundary(model, X, y), model, most=1e-3, n=5000)


def test_a_log_axis_is_true():
    powers, y = MOONS
    X = 10**powers
    model = KNeighborsClassifier().fit(X, y)
    ax = plt.subplot(xscale="log")
    assert_true(plot_boundary(ax, model, X, y, legend=False).boundary, model, n=10_000)


def test_a_subclass_with_neighbours_of_its_own_is_traced():
    class Three(KNeighborsClassifier):
        def __init__(self):
            super().__init__()

        def kneighbors(self, X, return_distance=True):
            return super().kneighbors(X, 3, return_distance)

    model = Three().fit(*MOONS)
    assert_true(compute_boundary(model, *MOONS), model, n=10_000)


def test_more_neighbours_than_rows_raise_as_predict_does():
    with pytest.raises(ValueError, match="n_neighbors"):
        compute_boundary(KNeighborsClassifier(201).fit(*MOONS), *MOONS)


@pytest.mark.parametrize("k", [1, 5])
def test_neighbours_have_no_closed_form_and_are_left_as_they_were(k):
    model = KNeighborsClassifier(k, n_jobs=1).fit(*MOONS)
    before = model.get_params()
    boundary = compute_boundary(model, *MOONS)
    assert model.get_params() == before
    assert not boundary.exact
    with pytest.raises(ValueError, match=r"no equation.*neighbours"):
        boundary.equation()
    with pytest.raises(ValueError, match=r"no closed form.*neighbours.*'contour'"):
        compute_boundary(model, *MOONS, "analytic")


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(PowerTransformer(), KNeighborsClassifier()),
        KNeighborsClassifier(p=1),
        KNeighborsClassifier(weights="distance"),
        FixedThresholdClassifier(KNeighborsClassifier(), threshold=0.7),
    ],
)
def test_other_neighbours_are_traced(model):
    assert_true(compute_boundary(model.fit(*MOONS), *MOONS), model, n=10_000)
