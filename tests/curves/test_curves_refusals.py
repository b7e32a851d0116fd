"""Bad scores, labels and options: what is said, and that nothing is drawn."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from fitplot import RocDisplay, compare_roc, compute_roc, plot_roc

from cohorts import undrawn

Y = [0, 1, 0, 1]
SCORES = [0.1, 0.4, 0.5, 0.8]


@pytest.fixture(scope="module")
def ax():
    """One serves all refusals, as each must leave it empty."""
    return Figure().add_subplot()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y_true": [1, 1, 1, 1]}, "only one class, 1"),
        ({"y_true": [], "y_score": []}, "no rows"),
        ({"y_true": [0, 1, None, np.nan]}, "2 missing of 4"),
        ({"y_true": [0, 1, 1, np.nan]}, "1 missing of 4"),
        ({"y_true": [np.nan, 1, 1, 1]}, "1 missing of 4"),
        ({"y_true": [1, 2, 1, 2]}, "pos_label .* Got the labels 1, 2"),
        ({"y_true": [*"abab"]}, "Got the labels 'a', 'b'"),
        ({"y_true": SCORES, "y_score": Y}, "y_true comes before the scores"),
        ({"y_true": np.ones((4, 2))}, "one-dimensional"),
        ({"pos_label": "1"}, "labels in y_true: 0, 1. Got '1'"),
        ({"y_score": [0.1, np.nan, np.nan, np.inf]}, "2 missing and 1 infinite of 4"),
        ({"y_score": [0.1, None, pd.NA, 0.3]}, "2 missing"),
        ({"y_score": np.ma.masked_equal(SCORES, 0.4)}, "1 missing"),
        ({"y_score": SCORES[:3]}, "Got 3 and 4 rows"),
        ({"y_score": {"a": SCORES, "b": [1]}}, r"y_score\['b'\] and y_true"),
        ({"y_score": np.ones((4, 3))}, "3 columns .*for the classes 0, 1"),
        ({"y_score": 0.5}, "one score a row"),
        ({"groups": "patient"}, "groups must be a column of X.*pass the values"),
        ({"y_score": [*"abab"]}, "not predicted labels"),
        ({"y_score": np.array(SCORES) * 1j}, "real numbers"),
        ({"y_score": None}, "Got y_true"),
        ({"sample_weight": [1, -1, np.nan, 1]}, "Got 2 of 4"),
        ({"sample_weight": [1, 1]}, "Got 2 and 4 rows"),
        ({"sample_weight": [1, 0, 1, 0]}, "one class, 0 with a weight above zero"),
        ({"y_true": [0, 0, 0, 1], "band": "simultaneous"}, "only one positive row"),
        ({"ci": True}, "ci must be one of"),
        ({"band": "wide"}, "band must be one of"),
        ({"average": "mean"}, "average must be one of"),
        ({"response_method": "predict"}, "response_method must be one of"),
        ({"level": 95}, "between 0 and 1"),
        ({"max_fpr": 0}, "above 0"),
        ({"mark": "best"}, "Got 'best'"),
        ({"mark": np.arange(101)}, "at most 100 points"),
        ({"y_score": pd.DataFrame({"a": SCORES, "b": range(4)})}, "two models' scores"),
        ({"mark": True}, "Got True"),
        ({"mark": [0.5, np.nan]}, "Got nan"),
        ({"mark": "model"}, "needs an estimator"),
        ({"digits": -1}, "digits must be"),
        ({"colour": "red"}, "keyword 'colour'"),
        ({"color": "reddish"}, "reddish"),
        ({"name": r"$\nothing$"}, "nothing"),
    ],
)
def test_bad_input_is_refused_before_anything_is_drawn(ax, change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        plot_roc(ax, **{"y_true": Y, "y_score": SCORES} | change)
    assert (len(ax.lines), ax.get_xlabel(), ax.get_box_aspect()) == (0, "", None)


def test_arrays_in_the_wrong_place_are_shown_the_right_call():
    with pytest.raises(TypeError, match=r"plot_roc\(ax, y_true=y, y_score=scores\)"):
        plot_roc(Y, SCORES)
    with pytest.raises(TypeError, match="from_predictions"):
        RocDisplay(Y)
    with pytest.raises(TypeError, match="a must be a Roc"):
        compare_roc(SCORES, SCORES)


def test_one_positive_row_has_an_area_but_no_interval():
    roc = compute_roc([0, 0, 1, 0], SCORES)
    assert (roc.auc, roc.auc_ci) == (pytest.approx(2 / 3), None)


def test_a_result_needs_labels_and_an_average_of_several_classes():
    with pytest.raises(ValueError, match=r"y_true must be .* Got NoneType"):
        compute_roc(None, SCORES)
    with pytest.raises(ValueError, match="For one class, pass pos_label"):
        compute_roc([0, 1, 2], np.eye(3) / 2 + 0.1, average=None)


def test_a_band_needs_rates():
    with pytest.raises(ValueError, match="rates from 0 to 1"):
        compute_roc(Y, SCORES).band(fpr=[10, 20])


@pytest.mark.parametrize("other", [[1, 0, 0, 1], [0, 1, 0, 1, 1]])
def test_a_paired_test_of_different_rows_is_refused(other):
    curves = compute_roc(Y, SCORES), compute_roc(other, np.arange(len(other)))
    with pytest.raises(ValueError, match="paired=False"):
        compare_roc(*curves)
    assert 0 < compare_roc(*curves, paired=False).pvalue < 1


@pytest.mark.parametrize(
    ("y", "scores"),
    [(Y, [0, 1, 1, 1]), (Y, [False, True, True, True]), ([2, 4, 2, 4], [2, 4, 4, 4])],
)
@undrawn
def test_hard_labels_warn_at_the_callers_line(y, scores):
    with pytest.warns(UserWarning, match="only hard labels") as caught:
        plot_roc(None, y_true=y, y_score=scores, pos_label=y[1])
    assert [warning.filename for warning in caught] == [__file__]


def test_scores_that_only_start_like_labels_do_not_warn():
    assert compute_roc([0, 1] * 51, [0, 1] * 50 + [0.2, 0.7]).auc == 1


def test_a_curve_below_chance_warns_and_is_not_flipped():
    y = np.repeat([0, 1], 30)
    with pytest.warns(UserWarning, match="wholly below 0.5"):
        assert compute_roc(y, -np.arange(60)).auc == 0


def test_a_bad_name_makes_no_figure():
    before = plt.get_fignums()
    with pytest.raises(ValueError, match="nothing"):
        plot_roc(None, y_true=[0, 1, 0, 1], y_score=[1, 2, 3, 4], name=r"$\nothing$")
    assert plt.get_fignums() == before


def test_weights_that_are_text_are_named():
    with pytest.raises(ValueError, match="sample_weight must be real numbers"):
        compute_roc([0, 1], [0.2, 0.6], sample_weight=["a", "b"])


def test_class_names_for_other_labels_are_refused():
    scores = np.eye(3) / 2 + 0.1
    with pytest.raises(ValueError, match="one name for each of 0, 1, 2"):
        plot_roc(None, y_true=[0, 1, 2], y_score=scores, class_names={"0": "Zero"})


def test_folds_without_their_rows_show_the_call():
    with pytest.raises(TypeError, match=r"Got no X: RocDisplay\.from_cv_results"):
        RocDisplay.from_cv_results({}, None, [0, 1])
