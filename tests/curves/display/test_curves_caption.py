"""A caption states what is drawn, its rows, methods and limits, where they apply."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut, cross_validate
from sklearn.naive_bayes import GaussianNB

from fitplot import (
    RocDisplay,
    plot_calibration,
    plot_net_benefit,
    plot_precision_recall,
    plot_roc,
)

from cohorts import undrawn

RNG = np.random.default_rng(0)
Y = np.arange(1200) % 4 == 0
RISKS = expit(RNG.normal(size=1200) + 1.5 * Y - 1.5)
SITES = np.arange(1200) // 100
X = RISKS[:, None]
MODELS = {"Old": RISKS, "New": RISKS**2}


def caption(plot, **options):
    with undrawn:
        return plot(None, **{"y_true": Y, "y_score": RISKS} | options).caption()


@pytest.fixture(scope="module")
def usual():
    plots = plot_roc, plot_precision_recall, plot_calibration, plot_net_benefit
    return {plot: caption(plot) for plot in plots}


@pytest.mark.parametrize(
    ("plot", "phrases"),
    [
        (plot_roc, ["DeLong et al. (1988)", "fitplot's own correction"]),
        (plot_precision_recall, ["95% logit interval (Boyd et al. 2013)"]),
        (
            plot_calibration,
            ["cubic spline", "uses 6 knots.", "Firth (1993)", "95% confidence band"],
        ),
        (plot_net_benefit, ["Vickers and Elkin 2006"]),
    ],
)
def test_the_rows_and_default_methods_are_stated(usual, plot, phrases):
    for phrase in "1,200 rows (300 positive)", *phrases:
        assert phrase in usual[plot]


@pytest.mark.parametrize(
    ("plot", "options", "phrase"),
    [
        (plot_roc, {"groups": SITES}, "in 12 groups"),
        (plot_net_benefit, {"groups": SITES, "band": True}, "jackknife over groups"),
        (plot_roc, {"sample_weight": SITES}, "100 rows of weight zero"),
        (plot_roc, {"sample_weight": 1 + SITES}, "sampling weights"),
        (plot_roc, {"ci": "delong", "level": 0.9}, "90% confidence interval is DeLong"),
        (plot_roc, {"band": "simultaneous"}, "band is fitplot's own"),
        (plot_roc, {"max_fpr": 0.1}, "McClish"),
        (plot_roc, {"mark": "youden"}, "chosen on these rows"),
        (plot_roc, {"mark": {"specificity": 0.9}}, "chosen on these rows"),
        (plot_roc, {"y_score": pd.Series(RISKS, name="HDL")}, "ROC curve of HDL."),
        (plot_roc, {"y_score": MODELS, "name": "Test"}, "of Old and New (Test)."),
        (plot_calibration, {"bins": 7}, "into 7 quantile groups"),
        (plot_roc, {"y_score": -RISKS, "direction": "low"}, "Low scores"),
        (plot_roc, {"class_names": ["well", "ill"]}, "positive class is ill"),
        (plot_roc, {"y_score": MODELS, "compare": True}, "that of Old by DeLong's"),
        (
            plot_roc,
            {"by": np.where(SITES < 2, "A", "B")},
            "200 rows (50 positive) for A",
        ),
        (plot_roc, {"y_true": RISKS.max() == RISKS}, "only one positive row"),
        (plot_calibration, {"y_score": RISKS.round(1)}, "counted at each"),
        (plot_calibration, {"y_score": RISKS * (RISKS > 0.02)}, "exactly 0"),
        (plot_calibration, {"y_score": (RISKS + Y) / 2}, "do not overlap"),
        (plot_calibration, {"bins": 5}, "Wilson"),
        (plot_net_benefit, {"band": True}, "confidence band is Wald's"),
    ],
)
def test_a_phrase_appears_only_where_it_applies(usual, plot, options, phrase):
    assert phrase in caption(plot, **options)
    assert phrase not in usual[plot]


@pytest.mark.parametrize("plot", [plot_roc, plot_calibration])
def test_no_interval_is_named_if_none_is_given(plot):
    text = caption(plot, ci=None, groups=SITES)
    assert "confidence" not in text
    assert "Variances" not in text


def test_only_the_intervals_of_the_figure_are_named(usual):
    assert "Wald confidence intervals" in usual[plot_calibration]
    assert "Wald confidence intervals" not in caption(plot_calibration, y_score=MODELS)
    assert "Wilson" not in caption(plot_roc, mark=0.5)


def test_each_calibration_curve_has_its_smoother_named():
    text = caption(plot_calibration, y_score=MODELS | {"Score": RISKS.round(1)})
    assert "6 knots for Old and New; counted shares for Score." in text


@undrawn
def test_the_models_of_a_dict_are_named_with_their_classes():
    models = {
        "Bayes": GaussianNB().fit(X, Y),
        "GaussianNB": GaussianNB().fit(X, Y),
    }
    text = plot_roc(None, models, X, Y).caption()
    assert text.startswith("ROC curves of Bayes (GaussianNB) and GaussianNB. ")


def test_an_average_says_how_its_classes_count():
    y = np.arange(90) % 3
    noise = np.random.default_rng(0).normal(size=(90, 3))
    scores = softmax(noise + np.eye(3)[y], axis=1)
    text = caption(plot_roc, y_true=y, y_score=scores, average="weighted")
    assert "The data are 90 rows of 3 classes." in text
    assert "by its share of the rows" in text


@pytest.mark.parametrize(("cv", "phrase"), [(3, "3 folds"), (LeaveOneOut(), "pooled")])
@undrawn
def test_folds_have_no_interval_and_say_so(cv, phrase):
    rows = RISKS[:24, None]
    y = Y[:24]
    results = cross_validate(
        GaussianNB(), rows, y, cv=cv, return_estimator=True, return_indices=True
    )
    text = RocDisplay.from_cv_results(results, rows, y).caption()
    assert " of GaussianNB. " in text
    for expected in phrase, "24 held-out predictions", "no confidence interval":
        assert expected in text
    assert "DeLong" not in text


@pytest.mark.parametrize("plot", [plot_calibration, plot_net_benefit])
def test_a_comparison_pickles_with_its_caption_and_table(plot):
    names = {"{a}": RISKS, "b": RISKS.round(1)}  # Braces are the user's text.
    display = plot(None, y_true=Y, y_score=names, compare=True)
    copy = pickle.loads(pickle.dumps(display))
    assert "that of {a} by" in copy.caption()
    assert copy.table() == display.table()


@pytest.mark.parametrize(
    ("plot", "start", "baseline"),
    [
        (plot_roc, "ROC", "is chance"),
        (plot_precision_recall, "Precision-recall", "precision of chance"),
        (plot_calibration, "Calibration", "perfect calibration"),
        (plot_net_benefit, "Decision", "treating all"),
    ],
)
def test_a_caption_names_the_curves_the_rows_and_only_a_drawn_baseline(
    plot, start, baseline
):
    display = plot(None, y_true=Y, y_score=MODELS, legend=False)
    text = display.caption()
    assert text.startswith(f"{start} curves of Old and New")
    assert "1,200 rows" in text
    assert baseline in text
    display.plot(display.ax_, chance=False, legend=False)
    assert baseline not in display.caption()


@undrawn
def test_a_caption_names_the_estimator_and_the_subgroups():
    table = pd.DataFrame({"x": X[:, 0], "smokes": SITES < 6})
    model = LogisticRegression().fit(table, Y)
    text = plot_roc(None, model, table, Y, by="smokes").caption()
    assert text.startswith("ROC curves of LogisticRegression, for each level of smokes")
    text = plot_roc(None, model, table, Y, name="Our score").caption()
    assert text.startswith("ROC curve of Our score (LogisticRegression)")


@undrawn
def test_a_caption_explains_marks_areas_bins_and_folds_only_where_they_are(usual):
    keep = {"cv": 3, "return_estimator": True, "return_indices": True}
    folds = cross_validate(LogisticRegression(), X, Y, **keep)
    data = {"y_true": Y, "y_score": RISKS}
    marks = ["youden", {"specificity": 0.9}, 0.2, 0.5]
    marked = plot_roc(None, mark=marks, max_fpr=0.3, **data).caption()
    said = {
        "maximises Youden's index": marked,
        "most sensitive threshold with a specificity of at least 90%": marked,
        "the thresholds 0.2 and 0.5": marked,
        "(FPR) of 0.3": marked,
        "quantile groups": plot_calibration(None, bins=4, **data).caption(),
        "3 folds of a cross-validation": RocDisplay.from_cv_results(
            folds, X, Y
        ).caption(),
    }
    plain = usual[plot_roc] + usual[plot_calibration]
    for phrase, caption in said.items():
        assert phrase in caption
        assert phrase not in plain
