"""Traced regions agree with `predict`, also where grids go wrong."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_iris, make_blobs
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    BaggingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVC

from fitplot import compute_boundary, plot_boundary

from judging import (
    BLOBS,
    MOONS,
    SQUARE,
    UNIT,
    assert_beats_the_grid,
    assert_tiles,
    assert_true,
    in_own_region,
    wrong_share,
)


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (SVC(), MOONS),
        (SVC(decision_function_shape="ovo"), BLOBS),
        (FixedThresholdClassifier(SVC(), threshold=0.9), MOONS),
        (TunedThresholdClassifierCV(SVC(), scoring="f1", thresholds=10, cv=2), MOONS),
    ],
)
def test_smooth_models_are_wrong_on_a_ten_thousandth_at_most(model, data):
    boundary = compute_boundary(model.fit(*data), *data)
    assert not boundary.exact
    assert_true(boundary, model, most=1e-4, n=30_000)


@pytest.mark.parametrize(
    "model",
    [
        KNeighborsClassifier(1),
        KNeighborsClassifier(15),
        HistGradientBoostingClassifier(max_iter=10),
    ],
)
def test_rough_models_beat_a_grid_of_1000_and_hold_every_row(model):
    X, y = BLOBS
    boundary = compute_boundary(model.fit(X, y), X, y)
    assert_beats_the_grid(boundary, model, n=15_000)
    assert in_own_region(boundary, X, model.predict(X)).all()


def test_no_strip_of_class_one_lies_between_zero_and_two():
    def rule(X):
        return np.where(X[:, 1] > 0.6, 1, 2 * (X[:, 0] > np.sin(3 * X[:, 1]) / 3))

    boundary = compute_boundary(rule, SQUARE, **UNIT)
    assert list(boundary.borders) == [(0, 1), (0, 2), (1, 2)]
    assert boundary.regions[1].area == pytest.approx(0.8, rel=1e-3)
    assert boundary.regions[1].bounds[1] > 0.59


def test_three_regions_meet_at_one_point():
    def sectors(X):
        return (np.arctan2(X[:, 1] - 0.1, X[:, 0] + 0.2) * 1.5 / np.pi % 3).astype(int)

    boundary = compute_boundary(sectors, SQUARE, **UNIT)
    junction = shapely.intersection_all(list(boundary.borders.values()))
    assert junction.geom_type == "Point"
    assert junction.distance(shapely.Point(-0.2, 0.1)) < 0.005


def test_a_region_keeps_its_holes():
    def two_discs(X):
        return np.hypot(np.abs(X[:, 0]) - 0.5, X[:, 1]) < 0.3

    boundary = compute_boundary(two_discs, SQUARE, **UNIT)
    (around,) = boundary.regions[False].geoms
    assert len(around.interiors) == 2
    assert boundary.regions[True].area == pytest.approx(0.18 * np.pi, rel=1e-3)


def test_an_island_far_below_a_cell_keeps_its_row():
    ring = 0.3 + 1e-4 * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
    X = np.vstack([SQUARE, ring, [(0.3, 0.3)]])
    y = np.array([0, 0, 0, 0, 0, 0, 1])
    boundary = compute_boundary(KNeighborsClassifier(1).fit(X, y).predict, X, y)
    assert in_own_region(boundary, X, y).all()
    assert boundary.regions[1].area == pytest.approx(1e-8, rel=0.6)
    assert_tiles(boundary)


@pytest.mark.parametrize(("axis", "edge"), [(0, -1), (0, 1), (1, -1), (1, 1)])
def test_a_class_that_only_touches_the_frame_costs_no_region(axis, edge):
    def rule(X):
        on_frame = (X[:, axis] == edge) & (np.abs(X[:, 1 - axis]) < 0.4)
        return on_frame | (X[:, axis] * edge < -0.6)

    boundary = compute_boundary(rule, SQUARE, **UNIT)
    assert boundary.regions[False].area == pytest.approx(3.2, rel=1e-3)
    assert_true(boundary, rule)


def test_a_window_with_one_class_has_no_border():
    model = SVC().fit(*MOONS)
    boundary = plot_boundary(
        None, model, *MOONS, xlim=(-1, -0.9), ylim=(1, 1.1)
    ).boundary
    assert (list(boundary.regions), boundary.borders) == ([0], {})
    assert_tiles(boundary)


@pytest.mark.parametrize("centre", [0.01, 0.07, 0.12, -0.15])
def test_a_ring_far_thinner_than_a_coarse_cell_is_whole(centre):
    def ring(X):
        return np.abs(np.hypot(*(X - centre).T) - 0.66) < 0.0035

    (found,) = compute_boundary(ring, SQUARE, **UNIT).regions[True].geoms
    assert len(found.interiors) == 1
    assert found.area == pytest.approx(2 * np.pi * 0.66 * 0.007, rel=0.01)


def test_a_higher_resolution_is_more_accurate():
    def waves(X):
        return X[:, 1] > np.sin(40 * X[:, 0]) / 2

    coarse, fine = (
        wrong_share(compute_boundary(waves, SQUARE, resolution=n), waves)
        for n in (64, 1024)
    )
    assert fine < coarse / 10


@pytest.mark.parametrize(
    "model", [KNeighborsClassifier(3), LinearDiscriminantAnalysis()]
)
def test_a_hundred_classes(model):
    X, y = make_blobs(500, centers=100, cluster_std=0.1, random_state=0)
    boundary = compute_boundary(model.fit(X, y), X, y)
    assert boundary.agreement == 1
    assert_true(boundary, model, most=3e-3)


@pytest.mark.parametrize(
    "model", [LogisticRegression(), *map(KNeighborsClassifier, (5, 50))]
)
def test_iris_in_a_given_window_with_given_colours(model):
    X, y = load_iris(return_X_y=True)
    model.fit(X[:, :2], y)
    colors = ["red", "green", "blue"]
    display = plot_boundary(
        None,
        model,
        X[:, :2],
        y,
        xlim=(4, 8),
        ylim=(1.5, 4.5),
        colors=colors,
        legend=False,
    )
    assert (display.ax_.get_xlim(), display.ax_.get_ylim()) == ((4, 8), (1.5, 4.5))
    assert tuple(display.points_[0].get_facecolor()[0]) == (1, 0, 0, 1)
    assert_true(display.boundary, model, most=1e-3, n=5000)


def small_data(seed, n_classes):
    generator = np.random.default_rng(seed)
    return generator.normal(size=(24, 2)), np.arange(24) % n_classes


MODELS = [
    KNeighborsClassifier(1),
    SVC(gamma=1),
    SVC(kernel="linear"),
    RandomForestClassifier(4, random_state=0),
    make_pipeline(PolynomialFeatures(3), LogisticRegression(max_iter=999)),
]
DATA = st.builds(small_data, st.integers(0, 10**6), st.integers(2, 5))


@pytest.mark.parametrize("model", MODELS)
@settings(max_examples=3)
@given(data=DATA, power=st.floats(-6, 6), shift=st.floats(-1e3, 1e3))
def test_any_regions_are_true_whatever_the_units_names_and_order_of_rows(
    model, data, power, shift
):
    X, y = data
    model.fit(X, y)
    scale = 10**power
    names = np.array(list("edcba"))
    first = compute_boundary(make_pipeline(model), X, y, xlim=(-3, 3), ylim=(-3, 3))
    assert_true(first, model, most=2e-3, n=3000)
    inside = X[(np.abs(X) < 3).all(axis=1)]
    assert in_own_region(first, inside, model.predict(inside)).all()

    limits = scale * (np.array([-3, 3]) + shift)
    second = compute_boundary(
        lambda Z: names[model.predict(Z / scale - shift)],
        scale * (X[::-1] + shift),
        names[y[::-1]],
        xlim=limits,
        ylim=limits,
    )
    assert_tiles(second)
    for label, region in first.regions.items():
        other = second.regions.get(names[label], shapely.Polygon())
        moved_back = shapely.make_valid(
            shapely.transform(other, lambda p: p / scale - shift)
        )
        assert region.symmetric_difference(moved_back).area < 36 * 4e-3


def test_the_order_of_rows_leaves_the_geometry_as_it_is():
    X, y = BLOBS
    model = make_pipeline(StandardScaler(), KNeighborsClassifier()).fit(X, y)
    first = compute_boundary(model, X, y)
    second = compute_boundary(model, X[::-1], y[::-1])
    assert all(first.regions[k].equals(second.regions[k]) for k in range(3))


@pytest.mark.parametrize(
    "model",
    [
        SVC(gamma=300),  # too narrow for a polynomial
        BaggingClassifier(SVC(), 3, max_samples=30, random_state=0),  # votes, not sums
    ],
)
def test_a_score_that_cannot_stand_in_is_not_trusted(model):
    boundary = compute_boundary(model.fit(*MOONS), *MOONS)
    assert boundary.agreement == 1
    assert_true(boundary, model, most=1e-3, n=5000)
