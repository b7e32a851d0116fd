"""Every classifier, clusterer and outlier detector of scikit-learn; two boosters."""

import warnings

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from matplotlib.figure import Figure
from sklearn.base import ClassifierMixin, ClusterMixin, OutlierMixin
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import LocalOutlierFactor
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import all_estimators
from xgboost import XGBClassifier

from fitplot import compute_boundary, plot_boundary, plot_roc

from judging import BLOBS, MOONS, assert_true

MEMBERS = [
    ("line", LogisticRegression()),
    ("tree", DecisionTreeClassifier(max_depth=3, random_state=0)),
]
ARGUMENTS = {
    "CalibratedClassifierCV": {"cv": 2},
    "CategoricalNB": {"min_categories": 9},
    "GaussianMixture": {"n_components": 3},
    "BayesianGaussianMixture": {"n_components": 3},
    "GridSearchCV": {"estimator": SVC(), "param_grid": {"C": [1, 9]}, "cv": 2},
    "HistGradientBoostingClassifier": {"max_iter": 5},
    "LGBMClassifier": {"verbose": -1},
    "LocalOutlierFactor": {"novelty": True},
    "LogisticRegressionCV": {"Cs": 2, "cv": 2},
    "MeanShift": {"bin_seeding": True},
    "MLPClassifier": {"hidden_layer_sizes": 20, "solver": "lbfgs", "max_iter": 30},
    "RadiusNeighborsClassifier": {"radius": 0.8, "outlier_label": "most_frequent"},
    "StackingClassifier": {"estimators": MEMBERS, "cv": 2},
    "TunedThresholdClassifierCV": {"thresholds": 10, "cv": 2},
    "VotingClassifier": {"estimators": MEMBERS},
}
WRAPPERS = [
    "ClassifierChain",
    "FixedThresholdClassifier",
    "MultiOutputClassifier",
    "OneVsOneClassifier",
    "OneVsRestClassifier",
    "OutputCodeClassifier",
    "SelfTrainingClassifier",
    "TunedThresholdClassifierCV",
]
QUICK = {"n_estimators": 5, "random_state": 0, "n_jobs": 1}
OTHERS = [
    XGBClassifier,
    LGBMClassifier,
    GaussianMixture,
    BayesianGaussianMixture,
    GridSearchCV,
]
KINDS = {
    name: kind
    for name, kind in all_estimators()
    if issubclass(kind, ClassifierMixin | ClusterMixin | OutlierMixin)
}
KINDS |= {kind.__name__: kind for kind in OTHERS}
SEVERAL_OUTPUTS = ["ClassifierChain", "MultiOutputClassifier"]
DRAWABLE = [
    n
    for n, kind in KINDS.items()
    if hasattr(kind, "predict") and n not in SEVERAL_OUTPUTS
]
# A drawing is made from the result alone, so one model for each kind of result will do:
# a single class, clusters, components of a mixture, outliers, and a moved threshold.
DRAWN = [
    "DummyClassifier",
    "KMeans",
    "GaussianMixture",
    "OneClassSVM",
    "FixedThresholdClassifier",
]
pytestmark = pytest.mark.filterwarnings(
    # Raised by scikit-learn itself, for any model of LightGBM that is fitted on arrays.
    "ignore:X does not have valid feature names, but LGBM"
)


def positive(data):
    """Return some rows, moved to between 0 and 5, as the models of counts need."""
    X, y = (part[:80] for part in data)
    return 5 * (X - X.min(axis=0)) / np.ptp(X, axis=0), y


def fitted(name, X, y):
    with warnings.catch_warnings(action="ignore"):  # of convergence and deprecation
        first = [LogisticRegression()] if name in WRAPPERS else []
        model = KINDS[name](*first, **ARGUMENTS.get(name, {}))
        quick = {key: QUICK[key] for key in QUICK.keys() & model.get_params().keys()}
        return model.set_params(**quick).fit(X, y)


def cases():
    """Each model meets two classes, and three if it can tell and take them."""
    for name in DRAWABLE:
        yield pytest.param(name, *positive(MOONS), id=f"{name}-2")
        kind = KINDS[name]
        is_supervised = kind is GridSearchCV or issubclass(kind, ClassifierMixin)
        if is_supervised and "Threshold" not in name:
            yield pytest.param(name, *positive(BLOBS), id=f"{name}-3")


@pytest.fixture(scope="module")
def roc_axes():
    """One Axes serves every ROC curve, as it takes longer to make than they do."""
    return Figure().add_subplot()


@pytest.mark.parametrize(("name", "X", "y"), list(cases()))
def test_every_picture_is_true(name, X, y, roc_axes):
    model = fitted(name, X, y)
    if name in DRAWN:
        boundary = plot_boundary(None, model, X, y).boundary
    else:
        boundary = compute_boundary(model, X, y)
    assert boundary.agreement == 1
    if boundary.exact:
        assert_true(boundary, model, most=1e-4, n=10_000)
    else:
        assert_true(boundary, model, most=1e-3, n=4000)
    if hasattr(model, "classes_"):
        assert_roc_is_true(roc_axes, model, X, y)


def assert_roc_is_true(ax, model, X, y):
    method = getattr(model, "predict_proba", getattr(model, "decision_function", None))
    if method is None:
        with pytest.raises(TypeError, match="must give scores"):
            plot_roc(ax, model, X, y)
        return
    scores = method(X).reshape(len(X), -1)
    classes = [1] if len(model.classes_) == 2 else [0, 1, 2]
    areas = [
        share_in_order(y == k, own)
        for k, own in zip(classes, scores.T[-len(classes) :], strict=True)
    ]
    with warnings.catch_warnings(action="ignore"):  # a tree's scores are hard labels
        display = plot_roc(ax, model, X, y, legend=False)
    assert display.curve.auc == pytest.approx(np.mean(areas))
    for artist in [*ax.lines, *ax.collections]:
        artist.remove()


def share_in_order(is_positive, scores):
    """Return the AUC by brute force: the share of pairs in order, with ties as half."""
    positives = scores[is_positive, None]
    negatives = scores[~is_positive]
    return (np.mean(positives > negatives) + np.mean(positives >= negatives)) / 2


def test_a_frozen_model_is_drawn_as_the_model():
    model = FrozenEstimator(DecisionTreeClassifier(random_state=0).fit(*MOONS))
    boundary = plot_boundary(None, model, *MOONS, "analytic").boundary
    assert_true(boundary, model, most=0)


@pytest.mark.parametrize(
    "name", [n for n, kind in KINDS.items() if not hasattr(kind, "predict")]
)
def test_what_cannot_predict_is_refused(name):
    X, y = (part[:20] for part in MOONS)
    with pytest.raises(TypeError, match="no predict"):
        plot_boundary(None, fitted(name, X, y), X, y)


def test_an_outlier_factor_without_novelty_is_refused():
    with pytest.raises(TypeError, match="no predict"):
        plot_boundary(None, LocalOutlierFactor().fit(MOONS[0]), MOONS[0])


@pytest.mark.parametrize("name", SEVERAL_OUTPUTS)
def test_several_outputs_are_refused(name):
    X, y = MOONS
    with pytest.raises(ValueError, match="multi-label"):
        plot_boundary(None, fitted(name, X, np.c_[y, 1 - y]), X)


def test_a_precomputed_kernel_is_refused():
    X, y = MOONS
    with pytest.raises(ValueError, match="precomputed kernel"):
        plot_boundary(None, SVC(kernel="precomputed").fit(X @ X.T, y), X, y)
