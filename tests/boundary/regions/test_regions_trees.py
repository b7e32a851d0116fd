"""Tree models are drawn exactly, from their splits."""

import numpy as np
import pandas as pd
import pytest
import shapely
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_wine, make_blobs
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    IsolationForest,
    RandomForestClassifier,
)
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    PowerTransformer,
    StandardScaler,
)
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from fitplot import compute_boundary
from fitplot.boundary.regions.trees import painting
from fitplot.boundary.regions.trees import route as trees

from judging import BLOBS, MOONS, assert_true, vertices

FOREST = RandomForestClassifier(10, random_state=0)
BOOSTING = GradientBoostingClassifier(n_estimators=12, random_state=0)
# Each way of adding up leaves meets two classes and three, and each variation one.
ENSEMBLES = [
    FOREST,
    BaggingClassifier(max_samples=6, random_state=0),
    AdaBoostClassifier(n_estimators=10, random_state=0),
    BOOSTING,
    GradientBoostingClassifier(n_estimators=9, init="zero", random_state=0),
    GradientBoostingClassifier(n_estimators=3, learning_rate=1e-9, random_state=0),
    HistGradientBoostingClassifier(max_iter=10),
    XGBClassifier(n_estimators=10, n_jobs=1),
    LGBMClassifier(n_estimators=10, n_jobs=1, verbose=-1),
]
OF_TWO_CLASSES = [
    ExtraTreesClassifier(10, random_state=0),
    make_pipeline(StandardScaler(), FOREST),
    make_pipeline(PowerTransformer(), FunctionTransformer(np.negative), FOREST),
]
OF_THREE_CLASSES = [
    DecisionTreeClassifier(random_state=0),
    RandomForestClassifier(
        10, min_samples_leaf=3, class_weight="balanced", random_state=0
    ),
    BaggingClassifier(n_estimators=4, max_features=1, random_state=0),
    make_pipeline(
        make_column_transformer((MinMaxScaler(), [1]), remainder="passthrough"), FOREST
    ),
]


def assert_exact(model, X, y, **options):
    """No point is in the wrong region, and every border runs along an axis."""
    boundary = compute_boundary(model, X, y, "analytic", **options)
    assert_true(boundary, model, most=0, n=10_000)
    lines = shapely.get_parts(list(boundary.borders.values()))
    points, line = shapely.get_coordinates(lines, return_index=True)
    steps = np.diff(points, axis=0)[np.diff(line) == 0]
    assert (steps == 0).any(axis=1).all()
    return boundary


@pytest.mark.parametrize(
    ("model", "data"),
    [(model, MOONS) for model in ENSEMBLES + OF_TWO_CLASSES]
    + [(model, BLOBS) for model in ENSEMBLES + OF_THREE_CLASSES],
)
def test_no_point_disagrees_and_corners_are_square(model, data):
    X, y = data
    X = pd.DataFrame(X, columns=["a", "b"])
    assert assert_exact(clone(model).fit(X, y), X, y).agreement == 1


@pytest.mark.parametrize(
    "model",
    [
        FixedThresholdClassifier(FOREST, threshold=0.9),
        FixedThresholdClassifier(FOREST, threshold=0.3, pos_label=0),
        TunedThresholdClassifierCV(FOREST, scoring="f1", thresholds=10, cv=2),
        FixedThresholdClassifier(FOREST),
        FixedThresholdClassifier(
            AdaBoostClassifier(n_estimators=10, random_state=0), threshold=0.55
        ),
        FixedThresholdClassifier(BOOSTING, threshold=0.8),
        FixedThresholdClassifier(BOOSTING, threshold=1.0),
        FixedThresholdClassifier(
            BOOSTING, threshold=1.0, response_method="decision_function"
        ),
        FixedThresholdClassifier(BOOSTING, threshold=0.8, pos_label=0),
        FixedThresholdClassifier(
            clone(BOOSTING).set_params(loss="exponential"), threshold=0.8
        ),
    ],
)
def test_an_ensemble_at_another_threshold(model):
    assert_exact(model.fit(*MOONS), *MOONS)


def test_whole_votes_neither_overflow_nor_lose_their_ties():
    X, y = (part[:60] for part in BLOBS)
    forest = RandomForestClassifier(warm_start=True, random_state=0)
    for n_trees in (1, 2, 63, 64, 130):
        assert_exact(forest.set_params(n_estimators=n_trees).fit(X, y), X, y)


def test_a_forest_of_twenty_classes():
    X, y = make_blobs(200, centers=20, cluster_std=1.5, random_state=5)
    model = RandomForestClassifier(10, max_depth=5, random_state=0)
    assert_exact(model.fit(X, y), X, y)


@pytest.mark.parametrize("leaf", [1, 3])
def test_a_forest_is_the_same_when_painted_in_small_blocks(leaf, monkeypatch):
    model = ExtraTreesClassifier(4, min_samples_leaf=leaf, random_state=0).fit(*BLOBS)
    whole = assert_exact(model, *BLOBS)
    monkeypatch.setattr(painting, "_BYTES_IN_BLOCK", 200)
    for label, region in assert_exact(model, *BLOBS).regions.items():
        assert region.equals(whole.regions[label])


@pytest.mark.parametrize("loss", ["log_loss", "exponential"])
def test_boosting_starts_from_the_weighted_priors(loss):
    X, y = MOONS
    model = GradientBoostingClassifier(loss=loss, n_estimators=12, random_state=0)
    assert_exact(model.fit(X, y, sample_weight=1 + 2 * y), X, y)


@pytest.mark.parametrize(
    "model",
    [
        FOREST,
        XGBClassifier(n_estimators=10, n_jobs=1),
        HistGradientBoostingClassifier(max_iter=10),
    ],
)
def test_a_slice_of_trees(model):
    X, y = load_wine(return_X_y=True)
    model = clone(model).fit(X, y)
    assert_exact(model, X, y, features=[6, 12])
    assert_exact(model, X, y, features=[6, 12], at={9: np.nan})


def test_borders_lie_on_the_thresholds():
    tree = DecisionTreeClassifier(random_state=0).fit(*MOONS)
    boundary = compute_boundary(tree, *MOONS)
    for axis, limits in enumerate((boundary.xlim, boundary.ylim)):
        lines = np.r_[tree.tree_.threshold[tree.tree_.feature == axis], limits]
        assert np.abs(vertices(boundary)[:, [axis]] - lines).min(axis=1).max() < 2e-7
    with pytest.raises(ValueError, match=r"no equation.*tree"):
        boundary.equation()


def test_a_sliver_a_millionth_wide_is_kept():
    X = np.array([(0, 0), (0.5, 0), (0.500001, 0), (0.500002, 0), (1, 1)])
    tree = DecisionTreeClassifier(random_state=0).fit(X, [0, 0, 1, 0, 0])
    left, _, right, _ = compute_boundary(tree, X[[0, -1]]).regions[1].bounds
    assert right - left == pytest.approx(1e-6, rel=0.1)


def test_borders_follow_the_float32_in_which_trees_compare():
    X, y = MOONS
    X = X + 1e6
    assert_exact(clone(FOREST).fit(X, y), X, y)


class Reweighted(RandomForestClassifier):
    def predict_proba(self, X):
        return super().predict_proba(X) * (1, 3)


class Reversed(DecisionTreeClassifier):
    def predict_proba(self, X, check_input=True):
        return super().predict_proba(X)[:, ::-1]


@pytest.mark.parametrize(
    ("model", "offset"),
    [
        (Reweighted(10, random_state=0), 0),
        (Reweighted(10, random_state=0), 1e5),
        (
            make_pipeline(
                FunctionTransformer(np.negative), Reweighted(10, random_state=0)
            ),
            3e3,
        ),
        (BaggingClassifier(Reversed(), 5, random_state=0), 0),
        (BaggingClassifier(Reversed(), 5, random_state=0), 1e5),
    ],
)
def test_coarse_rounding_does_not_excuse_a_wrong_picture(model, offset):
    X, y = MOONS
    X = (X + offset).astype(np.float32)
    boundary = compute_boundary(model.fit(X, y), X, y)
    assert_true(boundary, model, most=0 if boundary.exact else 2e-3, n=10_000)


def test_trees_behind_a_rotation_are_traced():
    tree = DecisionTreeClassifier(max_depth=3, random_state=0)
    model = make_pipeline(PCA(), tree).fit(*MOONS)
    assert_true(compute_boundary(model, *MOONS), model)
    with pytest.raises(ValueError, match=r"mixtures.*'contour'"):
        compute_boundary(model, *MOONS, "analytic")


def test_trees_behind_a_fold_have_no_closed_form():
    tree = DecisionTreeClassifier(random_state=0)
    model = make_pipeline(FunctionTransformer(np.abs), tree)
    with pytest.raises(ValueError, match="does not keep a column's order"):
        compute_boundary(model.fit(*MOONS), *MOONS, "analytic")


def test_a_small_isolation_forest_is_exact_with_no_options():
    forest = IsolationForest(n_estimators=10, random_state=0).fit(MOONS[0])
    boundary = compute_boundary(forest, MOONS[0])
    assert boundary.exact
    assert_true(boundary, forest, most=0)


@pytest.mark.parametrize("data", [MOONS, BLOBS], ids=["two", "three"])
def test_adaboost_is_exact_on_a_lattice_too_large_to_predict(data, monkeypatch):
    monkeypatch.setattr(trees, "MOST_PREDICTED_CELLS", 300)  # of over 700
    X, codes = data
    y = np.array(list("cab"))[codes]
    model = AdaBoostClassifier(
        DecisionTreeClassifier(max_depth=3), n_estimators=20, random_state=0
    )
    assert_exact(model.fit(X, y), X, y)
