"""Maps: t-SNE or the user's embedding, and the way back to the nearest anchor."""

import pickle
from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression

from fitplot import compute_boundary, plot_boundary

from judging import Counting, assert_tiles, assert_true, in_own_region
from view_data import CLUSTER_MODEL, CLUSTER_OF, CLUSTERS, NOISE

# Places that set the clusters round a circle.
RING = 12 * np.exp(1j * np.pi * CLUSTER_OF / 6)[:, None].view(float) + NOISE[:, 12:] / 2


@cache
def on_ring():
    """Return the boundary at those places, which are given as a list."""
    places = RING.tolist()
    return compute_boundary(CLUSTER_MODEL, CLUSTERS, CLUSTER_OF, projection=places)


def test_rows_lie_at_the_given_coordinates():
    boundary = on_ring()
    np.testing.assert_array_equal(boundary.points, RING)
    assert boundary.agreement > 0.95
    assert not boundary.exact
    assert_tiles(boundary)
    assert_true(boundary, CLUSTER_MODEL, most=2e-3, n=5000)


def test_a_meaningless_embedding_is_not_flattered():
    # Each anchor is the way back for its own cell, where it is always right.
    generator = np.random.default_rng(0)
    wide = generator.normal(size=(400, 300))
    places = generator.normal(size=(400, 2))
    model = Counting(lambda rows: rows[:, 0] > 0)
    boundary = compute_boundary(model, wide, projection=places)
    assert sum(map(len, model.calls)) < 4000
    assert in_own_region(boundary, places, wide[:, 0] > 0).mean() > 0.6
    assert boundary.agreement == pytest.approx(0.5, abs=0.15)


def test_a_point_goes_back_to_a_real_row():
    rows = on_ring().to_features(np.random.default_rng(0).uniform(-12, 12, (50, 2)))
    assert (rows[:, None] == CLUSTERS).all(axis=2).any(axis=1).all()


def test_a_stray_row_makes_no_speck():
    places = RING.copy()
    places[:12] = RING[18:30] + 0.01  # one row of each class, in the opposite cluster
    boundary = compute_boundary(CLUSTER_MODEL, CLUSTERS, CLUSTER_OF, projection=places)
    assert not in_own_region(boundary, places[:12], CLUSTER_OF[:12]).any()


def test_columns_that_are_nearly_constant_do_not_drown_the_others():
    y = np.arange(200) % 2
    generator = np.random.default_rng(0)
    specks = np.zeros((200, 600))  # like pixels at the edge, each lit in one image
    specks[generator.integers(200, size=600), np.arange(600)] = 0.5
    X = np.c_[y + generator.normal(0, 0.05, 200), specks]
    boundary = compute_boundary(lambda X: X[:, 0] > 0.5, X, y, projection="tsne")
    assert boundary.agreement > 0.95


@pytest.mark.parametrize("projection", ["discriminant", "pca", "tsne"])
def test_a_global_transform_output_changes_nothing(projection):
    inputs = CLUSTER_MODEL, CLUSTERS[:60], CLUSTER_OF[:60]
    expected = compute_boundary(*inputs, projection=projection)
    with config_context(transform_output="pandas"):
        boundary = compute_boundary(*inputs, projection=projection)
    np.testing.assert_array_equal(boundary.points, expected.points)


def test_regions_fade_where_no_rows_are_near():
    display = plot_boundary(
        None, CLUSTER_MODEL, CLUSTERS, projection=RING, line_kwargs={"lw": 0}
    )
    display.figure_.canvas.draw()
    pixels = np.asarray(display.figure_.canvas.buffer_rgba())[::-1, :, :3]
    near, far = (
        255 - pixels[tuple(display.ax_.transData.transform(xy).astype(int)[::-1])].min()
        for xy in [(12, 0), (3, 0)]
    )
    assert 0 < far < near / 3


def test_test_rows_and_later_calls_share_the_map():
    first = plot_boundary(
        None,
        CLUSTER_MODEL,
        CLUSTERS[:240],
        CLUSTER_OF[:240],
        projection=RING[:240],
        test=(CLUSTERS[240:], CLUSTER_OF[240:]),
    )
    hollow = np.vstack([points.get_offsets() for points in first.test_points_])
    assert np.abs(np.hypot(*hollow.T) - 12).max() < 2
    for projection in None, RING[:240]:
        later = plot_boundary(
            first.ax_, CLUSTER_MODEL, CLUSTERS[:240], projection=projection
        )
        np.testing.assert_array_equal(later.boundary.points, RING[:240])
    every = plot_boundary(first.ax_, CLUSTER_MODEL, CLUSTERS).boundary.points
    np.testing.assert_allclose(every[:240], RING[:240], atol=1e-6)
    assert np.median(np.hypot(*(every - RING)[240:].T)) < 1.5
    with pytest.raises(ValueError, match="already shows"):
        plot_boundary(first.ax_, CLUSTER_MODEL, CLUSTERS[:240], projection=-RING[:240])


def test_large_data_is_embedded_from_a_sample(monkeypatch):
    sizes = []

    class FirstTwoColumns:
        def __init__(self, **_):
            pass

        def fit_transform(self, rows):
            sizes.append(len(rows))
            return rows[:, :2]

    monkeypatch.setattr("sklearn.manifold.TSNE", FirstTwoColumns)
    # More rows than are placed in one batch, or asked about for the agreement.
    blobs, labels = make_blobs([10_000, 10_000, 12], 5, random_state=1)
    model = LogisticRegression().fit(blobs, labels)
    boundary = compute_boundary(model, blobs, labels, projection="tsne")
    assert sizes == [2000]
    assert boundary.points.shape == (len(blobs), 2)
    assert list(boundary.class_agreement) == [0, 1, 2]


@pytest.mark.parametrize("width", [12, 5000])
def test_sparse_rows_stay_sparse(width):
    words = sparse.csr_array(np.where(CLUSTERS > 1, CLUSTERS, 0))
    words.resize(360, width)
    model = LogisticRegression().fit(words, CLUSTER_OF)
    boundary = compute_boundary(model, words, CLUSTER_OF, projection=RING)
    assert boundary.to_features(RING).nnz <= 12 * 360
    assert boundary.agreement > 0.9
    assert_true(boundary, model, most=2e-3, n=3000)


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas])
def test_categories_come_from_the_nearest_rows(convert):
    frame = pd.DataFrame(np.where(NOISE[:, :12] > 2, np.nan, CLUSTERS)).add_prefix("x")
    frame["side"] = np.where(CLUSTER_OF < 6, "north", "south")
    frame["rooms"] = pd.array([1, 2, None] * 120, dtype="Int64")
    rows = convert(frame)

    def model(built):
        assert list(built.dtypes) == list(rows.dtypes)
        return np.asarray(built["side"] == "north")

    boundary = compute_boundary(model, rows, projection=RING)
    assert (boundary.held, boundary.agreement) == ({}, 1)
    held = compute_boundary(model, rows, projection=RING, at={"side": "north"})
    assert list(held.regions) == [True]


def test_a_map_pickles_without_its_model():
    stored = pickle.dumps(on_ring())
    assert b"sklearn" not in stored
    rows = pickle.loads(stored).to_features(RING)
    assert (CLUSTER_MODEL.predict(rows) == CLUSTER_OF).mean() > 0.95


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"projection": RING[1:]}, r"\(360, 2\). Got shape \(359, 2\)"),
        ({"projection": CLUSTERS}, r"Got shape \(360, 12\)"),
        ({"projection": RING * [1, np.nan]}, "projection must be finite"),
        ({"projection": RING * [1, 0]}, "along both axes"),
        ({"projection": np.full((360, 2), "far")}, "projection must be real numbers"),
        ({"projection": RING, "features": [0, 1]}, "one of them"),
        ({"projection": "tsne", "method": "analytic"}, "Got a map"),
    ],
)
def test_bad_maps_are_refused(options, message, no_tsne):
    with pytest.raises(ValueError, match=message):
        compute_boundary(CLUSTER_MODEL, CLUSTERS, CLUSTER_OF, **options)
