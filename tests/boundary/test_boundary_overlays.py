"""Levels, margins, support vectors and errors say what the model says."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import load_iris, make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC, OneClassSVM

from fitplot import compute_boundary, plot_boundary

from judging import MOONS, UNWORDED

NAMES = np.array(["ant", "bee", "cat"])
CENTRES = [(6, 6), (12, 7), (8, 12)]
IRIS, SPECIES = load_iris(return_X_y=True)
PETALS = IRIS[:, 2:]
FEW_MOONS = MOONS[0][:60], MOONS[1][:60]  # fewer support vectors answer sooner


def blobs(n_classes):
    X, y = make_blobs(90, centers=CENTRES[:n_classes], cluster_std=1.5, random_state=0)
    return X, NAMES[y]


def test_level_lines_have_their_probability_and_their_label():
    X, y = blobs(2)
    model = LogisticRegression().fit(X, y)
    (lines,) = plot_boundary(None, model, X, y, levels=[0.9, 0.2], note=False).levels_
    for level, path in zip((0.2, 0.9), lines.get_paths(), strict=True):
        assert_allclose(model.predict_proba(path.vertices)[:, 1], level, atol=1e-4)
    assert sorted(text.get_text() for text in lines.labelTexts) == ["0.2", "0.9"]
    for text in lines.labelTexts:
        there = model.predict_proba([text.get_position()])[0, 1]
        assert there == pytest.approx(float(text.get_text()), abs=0.01)


def test_margins_of_three_classes_lie_where_the_closest_contest_is_won_by_one():
    X, y = blobs(3)
    model = SVC(kernel="linear").fit(X, y)
    margins = plot_boundary(None, model, X, margins=True, legend=False).margins_
    places = np.vstack(margins.get_segments())
    leads = np.full((len(places), 3, 3), np.inf)
    for k, (a, b) in enumerate(combinations(range(3), 2)):
        leads[:, a, b] = places @ model.coef_[k] + model.intercept_[k]
        leads[:, b, a] = -leads[:, a, b]
    assert_allclose(leads.min(axis=2).max(axis=1), 1, atol=0.01)
    assert set(model.predict(places)) == set(NAMES)


@pytest.mark.parametrize("features", [None, [0, 1]])
def test_errors_ask_the_model_nothing_more(features):
    sizes = []
    rows = IRIS if features else PETALS
    counter = FunctionTransformer(lambda part: sizes.append(len(part)) or part)
    model = make_pipeline(counter, GaussianNB()).fit(rows, SPECIES)
    counts = []
    for errors in (False, True):
        sizes.clear()
        compute_boundary(model, rows, SPECIES, features=features, errors=errors)
        counts.append(sum(sizes))
    assert counts[0] == counts[1]


@pytest.mark.parametrize(
    ("wrap", "shift", "dtype"),
    [(lambda svc: svc, 1e9, float), (OneVsRestClassifier, 0, np.float32)],
)
def test_only_support_vectors_are_ringed_at_any_precision(wrap, shift, dtype):
    X = (MOONS[0] + shift).astype(dtype)
    y = np.where(np.arange(200) < 20, MOONS[1], 0)  # so that few are support vectors
    svc = SVC(gamma=1e-5)
    display = plot_boundary(None, wrap(svc).fit(X, y), X, y, margins=True, legend=False)
    expected = X[np.sort(svc.fit(X, y).support_)]
    np.testing.assert_array_equal(display.support_vectors_.get_offsets(), expected)


@pytest.mark.parametrize("model", [SVC(), OneClassSVM(nu=0.2)])
def test_levels_are_scores_where_there_are_no_probabilities(model):
    X, y = FEW_MOONS
    display = plot_boundary(None, model.fit(X, y), X, levels=[-1, 0.25], legend=False)
    (lines,) = display.levels_
    for level, path in zip((-1, 0.25), lines.get_paths(), strict=True):
        scores = model.decision_function(path.vertices)
        np.testing.assert_allclose(scores, level, atol=0.01)
    assert "score" in display.note_.get_text()


def test_margins_and_support_vectors_behind_a_scaler():
    X = FEW_MOONS[0] * (10, 3000) + 50
    y = FEW_MOONS[1]
    model = make_pipeline(StandardScaler(), SVC()).fit(X, y)
    display = plot_boundary(None, model, X, y, margins=True, legend=False)
    scores = model.decision_function(np.vstack(display.margins_.get_segments()))
    assert set(scores.round(2)) == {-1, 1}
    expected = set(map(tuple, X[model[-1].support_]))
    assert set(map(tuple, display.support_vectors_.get_offsets())) == expected
    mixed = np.vstack([X[30:] + 0.01, X[:30]])
    ringed = plot_boundary(
        None, model, mixed, y, margins=True, legend=False
    ).support_vectors_
    assert set(map(tuple, ringed.get_offsets())) == expected & set(map(tuple, X[:30]))


def test_support_vectors_are_found_among_sparse_rows():
    X, y = FEW_MOONS
    rows = sparse.csr_matrix(X)
    model = SVC(kernel="linear").fit(rows, y)
    ringed = plot_boundary(
        None, model, rows, margins=True, legend=False
    ).support_vectors_
    np.testing.assert_array_equal(ringed.get_offsets(), X[np.sort(model.support_)])


def test_errors_are_those_of_the_real_model_not_of_the_slice():
    X, y = load_iris(return_X_y=True)
    model = SVC().fit(X, y)
    display = plot_boundary(None, model, X, y, features=[0, 1], errors=True, **UNWORDED)
    assert display.boundary.agreement < 0.5
    np.testing.assert_array_equal(
        display.errors_.get_offsets(), X[model.predict(X) != y, :2]
    )


def test_margins_of_three_classes_lie_where_the_least_lead_is_one():
    X, y = blobs(3)
    model = SVC(decision_function_shape="ovo").fit(X, y)
    lines = plot_boundary(
        None, model, X, margins=True, legend=False
    ).margins_.get_segments()
    a_b, a_c, b_c = model.decision_function(np.vstack(lines)).T
    leads = np.min([[a_b, a_c], [-a_b, b_c], [-a_c, -b_c]], axis=1)
    np.testing.assert_allclose(leads.max(axis=0), 1, atol=1e-3)
    assert set(leads.argmax(axis=0)) == {0, 1, 2}
