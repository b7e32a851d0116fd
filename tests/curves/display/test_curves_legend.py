"""What the legends of all four kinds of score curve say."""

import inspect
import io
import re
import shutil

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_validate

import fitplot
from fitplot import plot_calibration, plot_net_benefit, plot_precision_recall, plot_roc

from cohorts import undrawn

RNG = np.random.default_rng(0)
X = RNG.normal(size=(600, 2))
LOG_ODDS = 1.4 * X[:, 0] - 1
Y = RNG.random(600) < expit(LOG_ODDS)
RISKS = {
    "Logistic": expit(LOG_ODDS),
    "Random forest": expit(0.7 * LOG_ODDS + 0.4 * X[:, 1]),
    "Oversampled": expit(LOG_ODDS + 2 + 0.2 * X[:, 1]),
}
ONE = RISKS["Logistic"]
HELPERS = plot_roc, plot_precision_recall, plot_calibration, plot_net_benefit


def entries(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize(
    ("plot", "options"),
    [
        (plot_roc, {"y_score": ONE}),
        (plot_precision_recall, {"y_score": RISKS}),
        (plot_roc, {"y_score": RISKS, "compare": True}),
        # Its three statistics are laid out otherwise than an area.
        (plot_calibration, {"y_score": ONE}),
        (plot_calibration, {"y_score": RISKS}),
        (plot_calibration, {"y_score": RISKS, "compare": True}),
    ],
)
def test_the_words_of_a_legend_do_not_depend_on_the_room(plot, options):
    with undrawn:
        display = plot(None, y_true=Y, **options)
    words = []
    for inches in 2.5, 4, 12:
        ax = Figure(figsize=(inches, inches), layout="constrained").add_subplot()
        display.plot(ax)
        words.append(re.split(r"[:;\s]+", " ".join(entries(ax))))
    assert words[0] == words[1] == words[2]


def test_slope_and_intercept_go_together():
    ax = Figure().add_subplot()
    displays = [plot_calibration(ax, y_true=Y, y_score=one) for one in RISKS.values()]
    for entry, display in zip(entries(ax), displays, strict=False):
        curve = display.curve
        numbers = f"Slope {curve.slope:.2f}; Intercept {curve.intercept:z.2f}"
        assert entry == numbers.replace("-", "−")
    assert not any("brackets" in text.get_text() for text in ax.texts)


def test_very_many_classes_give_the_range_of_slopes_and_of_intercepts():
    y = np.arange(600) % 13
    risks = np.exp(np.eye(13)[y] + np.random.default_rng(0).normal(size=(600, 13)))
    risks /= risks.sum(axis=1, keepdims=True)
    display = plot_calibration(None, y_true=y, y_score=risks, ci=None)
    assert re.match(
        "13 classes\nSlope from .*\nIntercept from", entries(display.ax_)[0]
    )


def test_subgroups_show_a_test_of_the_slope_and_one_of_the_intercept():
    display = plot_calibration(
        None, y_true=Y, y_score=ONE, by=X[:, 1] > 0, compare=True
    )
    pvalues = [row["pvalue"] for row in display.table() if row["pvalue"]]
    printed = re.findall(r"(Slope|Intercept) \S+ p = ([\d.]+)", entries(display.ax_)[1])
    assert printed == [
        ("Slope", f"{pvalues[0]:.3f}"),
        ("Intercept", f"{pvalues[1]:.3f}"),
    ]


def test_a_lone_curve_with_nothing_to_say_leaves_no_empty_box():
    display = plot_roc(None, y_true=Y, y_score=ONE, name="", ci=None)
    assert entries(display.ax_) == [f"AUC {display.curve.auc:.3f}"]
    display = plot_net_benefit(None, y_true=Y, y_score=ONE, name="", chance=False)
    assert entries(display.ax_) == ["Model"]


def test_the_four_panel_figure_has_one_format_and_hides_no_curve():
    with plt.style.context("fitplot.paper"):
        figure = Figure(figsize=(7, 7))
        displays = []
        for plot, ax in zip(HELPERS, figure.subplots(2, 2).flat, strict=True):
            marks = {"mark": "youden"} if plot in HELPERS[:2] else {}
            displays.append(plot(ax, y_true=Y, y_score=RISKS, compare=True, **marks))
        figure.draw_without_rendering()

    for display in displays[:3]:
        for name, entry in zip(RISKS, entries(display.ax_), strict=False):
            assert re.fullmatch(rf"{name}, .*(reference|p [=<] [\d.]+)\n.+", entry)
    for display in displays:
        box = display.legend_.get_window_extent()
        assert figure.bbox.count_contains(box.corners()) == 4
        for other in displays:
            for line in other.lines_:
                points = other.ax_.transData.transform(line.get_xydata())
                frame = other.ax_.bbox
                shown = points[
                    ((frame.min <= points) & (points <= frame.max)).all(axis=1)
                ]
                assert not box.count_contains(shown)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_pdflatex_sets_every_character_of_ours():
    grades = pd.cut(ONE, 3, labels=["low", "mid", "high"])
    keep = {"cv": 2, "return_estimator": True, "return_indices": True}
    folds = cross_validate(LogisticRegression(), X, Y, **keep)
    with plt.rc_context({"pgf.texsystem": "pdflatex"}):
        no_ticks = {"xticks": [], "yticks": []}  # Their labels are matplotlib's.
        a, b, c, d = Figure(figsize=(12, 12)).subplots(2, 2, subplot_kw=no_ticks).flat
        low = {"direction": "low", "mark": {"sensitivity": 0.9}, "max_fpr": 0.2}
        plot_roc(a, y_true=Y, y_score=-ONE, **low)
        plot_precision_recall(b, y_true=Y, y_score=grades, mark="youden")
        plot_calibration(c, y_true=Y, y_score=RISKS, compare=True)
        fitplot.RocDisplay.from_cv_results(folds, X, Y, ax=d)
        file = io.BytesIO()
        a.figure.savefig(file, format="pgf")  # for which pdflatex measures each text
    assert rb"FPR $\leq$ 0.2" in file.getvalue()
    assert b"p $<$ 0.001" in file.getvalue()  # A bare "<" would print as "¡".


@pytest.mark.parametrize("plot", HELPERS)
def test_a_helper_spells_out_its_keywords_in_its_source(plot):
    code = plot.__code__
    written = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    assert [*written, "line_kwargs"] == list(inspect.signature(plot).parameters)
    assert {"average", "ci", "name", "colors", "compare"} < set(written)
