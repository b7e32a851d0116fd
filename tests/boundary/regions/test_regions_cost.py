"""Models that are asked few questions are still drawn as `predict` has them."""

import tracemalloc

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_blobs
from sklearn.ensemble import (
    BaggingClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC, OneClassSVM

from fitplot import compute_boundary

from judging import BLOBS, MOONS, SQUARE, Counting, assert_beats_the_grid, assert_true


def counted(model, *data):
    """Compute a fitted model's boundary; also return the size of each call to it."""
    sizes = []

    def note_size(rows):
        sizes.append(len(rows))
        return rows

    pipeline = make_pipeline(FunctionTransformer(note_size), model)
    return compute_boundary(pipeline, *data), sizes


@pytest.mark.parametrize(
    ("model", "data", "most_rows", "most_wrong"),
    [
        (SVC(), MOONS, 2500, 1e-4),
        (SVC(), BLOBS, 2500, 1e-4),
        (OneClassSVM(nu=0.3), MOONS, 2500, 1e-4),
        (KNeighborsClassifier(1), MOONS, 40_000, 5e-4),
        (KNeighborsClassifier(15), BLOBS, 40_000, 5e-4),
        (GradientBoostingClassifier(n_estimators=40, random_state=0), MOONS, 4000, 0),
        (HistGradientBoostingClassifier(max_iter=20), BLOBS, 4000, 0),
    ],
)
def test_few_rows_are_predicted(model, data, most_rows, most_wrong):
    boundary, sizes = counted(model.fit(*data), *data)
    assert sum(sizes) <= most_rows
    assert_true(boundary, model, most_wrong, n=10_000)


def test_one_huge_leaf_does_not_make_ties_of_all_other_scores():
    model = GradientBoostingClassifier(n_estimators=30, random_state=0).fit(*BLOBS)
    tree = model.estimators_[-1, 0].tree_
    tree.value[tree.apply(BLOBS[0][:1].astype(np.float32))] = -1e15
    boundary, sizes = counted(model, *BLOBS, "analytic")
    assert sum(sizes) < 3400  # with those ties, it would be over 4,000
    assert_true(boundary, model, most=0, n=10_000)


@pytest.mark.parametrize(
    ("rate", "n_classes", "seed"), [(1.5, 8, 1), (3, 3, 5), (2, 4, 4), (1, 15, 6)]
)
def test_boosting_with_huge_scores_is_exact_on_few_rows(rate, n_classes, seed):
    X, y = make_blobs(300, centers=n_classes, cluster_std=2.5, random_state=seed)
    model = GradientBoostingClassifier(n_estimators=6, random_state=0)
    model.set_params(learning_rate=rate).fit(X, y)
    assert np.abs(model.decision_function(X)).max() > 1e12
    boundary, sizes = counted(model, X, y)
    assert sum(sizes) < 3600  # were huge leaves to make ties, it would be over 4,300
    assert boundary.exact
    assert_true(boundary, model, most=0, n=10_000)


def test_sixty_smooth_classes_take_few_rows_and_meet_in_sharp_junctions():
    X, y = make_blobs(300, centers=60, cluster_std=0.3, random_state=2)
    model = Counting(NearestCentroid().fit(X, y))
    boundary = compute_boundary(model, X, y)
    assert sum(map(len, model.calls)) < 35_000
    assert boundary.agreement == 1
    assert_true(boundary, model, most=6e-4, n=50_000)


def test_a_hidden_forest_takes_few_calls():
    model = Counting(RandomForestClassifier(15, random_state=0).fit(*BLOBS))
    boundary = compute_boundary(model, *BLOBS)
    assert len(model.calls) <= 25
    assert boundary.agreement == 1
    assert_true(boundary, model, most=2e-3, n=5000)


@pytest.mark.parametrize(
    ("model", "most"),
    [
        (CalibratedClassifierCV(RandomForestClassifier(10, random_state=0), cv=2), 12),
        (BaggingClassifier(KNeighborsClassifier(), 4, random_state=0), 15),
    ],
)
def test_an_ensemble_that_is_slow_to_start_takes_few_calls(model, most):
    boundary, sizes = counted(model.fit(*MOONS), *MOONS)
    assert len(sizes) <= most
    assert boundary.agreement == 1
    assert_beats_the_grid(boundary, model, n=15_000)


def test_the_model_is_not_run_on_every_row_of_large_data():
    X = np.random.default_rng(0).normal(size=(300_000, 2))
    model = Counting(lambda X: np.hypot(*X.T) > 1)
    compute_boundary(model, X, np.hypot(*X.T) > 1)
    assert sum(map(len, model.calls)) < 40_000  # with a second sample to judge on


@pytest.mark.parametrize(
    "rule",
    [
        lambda X: np.random.default_rng(0).integers(2, size=len(X)),
        lambda X: np.floor(X * 3001).sum(axis=1) % 2 == 0,
    ],
)
def test_noise_stops_at_a_budget_and_says_so(rule):
    model = Counting(rule)
    with pytest.warns(UserWarning, match="refinement stopped") as caught:
        boundary = compute_boundary(model, SQUARE)
    assert caught[0].filename == __file__
    assert sum(map(len, model.calls)) < 1_000_000
    area = np.ptp(boundary.xlim) * np.ptp(boundary.ylim)
    assert sum(r.area for r in boundary.regions.values()) == pytest.approx(area)


def test_many_rows_among_many_stripes_take_little_memory():
    X = np.random.default_rng(0).random((3000, 1))
    tracemalloc.start()
    boundary = compute_boundary(lambda X: np.floor(1000 * X[:, 0]) % 2 == 0, X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert boundary.agreement == 1
    assert peak < 40e6  # all crossings of rows and borders at once would take 130 MB
