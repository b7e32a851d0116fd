"""ROC curves, areas, intervals and tests, against independent answers."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, logit
from scipy.stats import norm
from sklearn.metrics import auc, roc_auc_score, roc_curve

from fitplot import compare_roc, compute_roc

pytestmark = pytest.mark.filterwarnings(
    "ignore:The scores are only hard labels", "ignore:The AUC for the class"
)
Z = norm.ppf(0.975)


@st.composite
def samples(draw):
    """Labels and two sets of scores, with no ties up to nearly all tied."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    sizes = draw(st.tuples(st.integers(2, 59), st.integers(2, 59)))
    y = rng.permutation(np.repeat([0, 1], sizes))
    shift = draw(st.sampled_from([-20, 0, 20]))
    scores = rng.normal(size=(2, len(y))) + draw(st.sampled_from([0, 1, 3])) * y + shift
    return y, *scores.round(draw(st.sampled_from([0, 1, 2, 12])))


def pair_table(y, scores):
    """1 where a positive (row) outranks a negative (column), and 0.5 at a tie."""
    return (np.sign(np.subtract.outer(scores[y == 1], scores[y == 0])) + 1) / 2


def delong_variance(table):
    return sum(
        np.var(table.mean(axis), ddof=1) / table.shape[1 - axis] for axis in (0, 1)
    )


def assert_same_curve(roc, expected):
    for ours, theirs in zip((roc.fpr, roc.tpr, roc.thresholds), expected, strict=True):
        assert_allclose(ours, theirs, rtol=1e-13)


@given(samples())
def test_curve_and_area_are_scikit_learns(sample):
    y, scores, _ = sample
    roc = compute_roc(y, scores)
    fpr, tpr, thresholds = roc_curve(y, scores)
    assert_same_curve(roc, [fpr, tpr, thresholds])
    assert roc.auc == pytest.approx(auc(fpr, tpr), abs=1e-12)


@given(samples(), st.integers(0, 100))
def test_weighted_curve_is_scikit_learns(sample, seed):
    y, scores, _ = sample
    weights = np.random.default_rng(seed).integers(0, 9, len(y)) / 4
    weights[[y.argmin(), y.argmax()]] = 1
    roc = compute_roc(y, scores, sample_weight=weights)
    fpr, tpr, thresholds = roc_curve(y, scores, sample_weight=weights)
    assert_same_curve(roc, [fpr, tpr, thresholds])
    assert roc.auc == pytest.approx(auc(fpr, tpr))
    expected = np.average(scores[y == 1] >= scores[0], weights=weights[y == 1])
    assert roc.operating_point(scores[0]).tpr == pytest.approx(expected)


@given(st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=30))
def test_any_floats_are_ranked_exactly(values):
    scores = np.r_[values, np.nextafter(values, np.inf), 0.0, -0.0, 5e-324, -5e-324]
    y = np.arange(len(scores)) % 3 == 0
    roc = compute_roc(y, scores)
    fpr, _, thresholds = roc_curve(y, scores)
    assert_array_equal(roc.thresholds, thresholds)
    assert_array_equal(roc.fpr, fpr)


@pytest.mark.parametrize("dtype", ["f2", "f4", "g", "i1", "u1", "i8", "u8", ">f8", "O"])
def test_scores_of_any_dtype_give_the_same_curve(dtype):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 300)
    scores = rng.integers(0, 120, 300)
    assert_same_curve(compute_roc(y, scores.astype(dtype)), roc_curve(y, scores))


def test_integers_too_large_for_a_float_are_not_tied():
    assert compute_roc([0, 0, 1, 1], 2**60 + np.arange(4)).auc == 1


@pytest.mark.parametrize("n", [255, 256, 65536, 70000])
def test_counts_do_not_overflow(n):
    y = np.arange(n) != 7
    scores = np.arange(n)
    assert compute_roc(y, scores).auc == pytest.approx((n - 8) / (n - 1))


@given(samples())
def test_intervals_use_brute_force_delong_variance(sample):
    y, scores, _ = sample
    table = pair_table(y, scores)
    area = table.mean()
    margin = Z * np.sqrt(delong_variance(table)) * np.array([-1, 1])
    plain = compute_roc(y, scores, ci="delong").auc_ci
    assert_allclose(plain, np.clip(area + margin, 0, 1), atol=1e-12)
    low, high = compute_roc(y, scores, ci="logit").auc_ci
    widest = compute_roc(y, scores).auc_ci
    assert 0 <= widest[0] <= low + 1e-12 < high <= widest[1] + 1e-12 < 1 + 1e-9
    if margin.any():
        assert_allclose((low, high), expit(logit(area) + margin / (area * (1 - area))))


@given(samples())
def test_paired_test_uses_brute_force_delong_variance(sample):
    y, a, b = sample
    table = pair_table(y, a) - pair_table(y, b)
    error = np.sqrt(delong_variance(table))
    result = compare_roc(compute_roc(y, a), compute_roc(y, b))
    assert_allclose(result.ci, table.mean() + Z * error * np.array([-1, 1]), atol=1e-12)
    if error > 1e-9:
        assert result.pvalue == pytest.approx(2 * norm.sf(abs(table.mean()) / error))


@given(samples(), st.floats(0.01, 1))
def test_partial_auc_is_scikit_learns(sample, max_fpr):
    y, scores, _ = sample
    expected = roc_auc_score(y, scores, max_fpr=max_fpr)
    assert compute_roc(y, scores).partial_auc(max_fpr) == pytest.approx(expected)


@given(samples())
def test_operating_points_are_the_best_of_all_thresholds(sample):
    y, scores, _ = sample
    roc = compute_roc(y, scores)
    fpr, tpr, thresholds = roc_curve(y, scores, drop_intermediate=False)
    for rule, loss in ("youden", fpr - tpr), ("closest", np.hypot(fpr, 1 - tpr)):
        best = np.flatnonzero(np.isclose(loss, loss.min(), rtol=0, atol=1e-12))[0]
        assert roc.operating_point(rule) == (thresholds[best], fpr[best], tpr[best])
    for expected in zip(thresholds, fpr, tpr, strict=True):
        assert roc.operating_point(expected[0]) == expected


@given(samples())
def test_row_order_label_names_and_score_units_change_nothing(sample):
    y, scores, _ = sample
    roc = compute_roc(y, scores)
    names = np.where(y, "ill", "well")
    other = compute_roc(names[::-1], 1024 * scores[::-1], pos_label="ill")
    assert_array_equal([other.fpr, other.tpr], [roc.fpr, roc.tpr])
    assert (other.auc, other.auc_ci) == (roc.auc, roc.auc_ci)


def test_separated_classes_get_newcombes_bound():
    y = np.repeat([0, 1], 20)
    low, high = compute_roc(y, np.arange(40)).auc_ci
    variance = low * (1 - low) * (1 + 19 * ((1 - low) / (2 - low) + low / (1 + low)))
    assert 1 - low == pytest.approx(Z * np.sqrt(variance / 400))
    assert (round(low, 1), high) == (0.9, 1)
    assert compute_roc(y, -np.arange(40)).auc_ci == pytest.approx((0, 1 - low))


def test_one_score_for_all_is_the_diagonal():
    roc = compute_roc([0, 1] * 10, [0.3] * 20)
    assert_array_equal([roc.fpr, roc.tpr], [[0, 1], [0, 1]])
    assert roc.auc_ci[0] == pytest.approx(1 - roc.auc_ci[1])
    assert roc.auc_ci[0] < 0.4


def test_a_weighted_perfect_curve_has_an_area_of_exactly_one():
    weights = np.random.default_rng(0).random(1000)
    y = np.repeat([0, 1], 500)
    assert compute_roc(y, np.arange(1000), sample_weight=weights).auc == 1


def test_a_curve_equals_itself():
    roc = compute_roc([0, 1, 0, 1], [1, 2, 3, 4])
    assert compare_roc(roc, roc) == (0, (0, 0), 0, 1)


def test_a_threshold_is_compared_as_numpy_compares_it():
    scores = np.float32([0.1, 0.2, 0.7, 0.9])
    assert compute_roc([0, 0, 1, 1], scores).operating_point(0.7).tpr == 1


def test_curve_keeps_its_own_copy_of_the_data_and_pickles():
    y = np.array([False, True, False, True])
    scores = np.array([1.0, 2, 3, 4])
    roc = compute_roc(y, scores)
    assert_array_equal(scores, [1, 2, 3, 4])
    y[:] = False
    scores[:] = 0
    assert pickle.loads(pickle.dumps(roc)).operating_point(2) == (2, 0.5, 1)


@pytest.mark.parametrize(
    ("labels", "pos_label"),
    [
        ([True, False, True, False, False], None),
        ([1, -1, 1, -1, -1], None),
        ([[1.0], [0.0], [1.0], [0.0], [0.0]], None),
        ([0, 1, 0, 1, 1], 0),
        ([1, "no", 1, "no", "no"], 1),
        (["b", "a", "b", "c", "c"], "b"),
        (pd.Series([1, 0, 1, 0, 0], index=[4, 3, 2, 1, 0], dtype="Int64"), None),
        (pd.Series([*"babaa"], dtype=pd.CategoricalDtype(["b", "a", "unused"])), "b"),
        (pl.Series([*"babaa"]), "b"),
    ],
)
def test_labels_as_people_hold_them(labels, pos_label):
    scores = pd.Series([5, 4, 3, 2, 1], dtype="Float64")
    assert compute_roc(labels, scores, pos_label=pos_label).auc == pytest.approx(5 / 6)


def test_two_columns_follow_the_positive_label():
    y = np.array([*"abab"])
    p = np.array([0.1, 0.9, 0.6, 0.4])
    columns = np.column_stack([1 - p, p])
    for label, own in ("a", 1 - p), ("b", p):
        expected = roc_curve(y == label, own)
        assert_same_curve(compute_roc(y, columns, pos_label=label), expected)
        swapped = pd.DataFrame({"b": p, "a": 1 - p})
        assert_same_curve(compute_roc(y, swapped, pos_label=label), expected)
