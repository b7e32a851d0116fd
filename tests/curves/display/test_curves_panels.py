"""Panels, colours and looks of all four kinds of score curve."""

import pickle
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_validate
from sklearn.naive_bayes import GaussianNB

import fitplot
from fitplot import RocDisplay, compute_roc, plot_calibration, plot_roc
from fitplot._draw.style import COLORS

RNG = np.random.default_rng(0)
X = RNG.normal(size=(400, 2))
Y = RNG.random(400) < expit(1.5 * X[:, 0])
SITE = np.array(["north", "south", "west"])[np.arange(400) % 3]
RISKS = {"Full": expit(1.5 * X[:, 0]), "Low": expit(X[:, 0] - 3)}
BARE = {"ci": None, "legend": False}  # for a figure of which only the lines are read
KINDS = {
    "roc": RocDisplay,
    "precision_recall": fitplot.PrecisionRecallDisplay,
    "calibration": fitplot.CalibrationDisplay,
    "net_benefit": fitplot.NetBenefitDisplay,
}


def row_of(n):
    return Figure(figsize=(7, 3), layout="constrained").subplots(1, n)


def look(line):
    return line.get_color(), line._unscaled_dash_pattern


def looks_by_name(display):
    pairs = zip(display.curves, display.lines_, strict=True)
    return {curve.name: look(line) for curve, line in pairs}


@pytest.fixture(scope="module")
def empty_pair():
    return row_of(2)


@pytest.fixture(scope="module")
def folds():
    models = {"Logistic": LogisticRegression(), "Bayes": GaussianNB()}
    keep = {"cv": 2, "return_estimator": True, "return_indices": True}
    return {name: cross_validate(one, X, Y, **keep) for name, one in models.items()}


@pytest.mark.parametrize(
    ("kind", "door"),
    [
        ("roc", "plot"),
        ("precision_recall", "predictions"),
        ("calibration", "estimator"),
        ("net_benefit", "estimator"),
        *((kind, "folds") for kind in KINDS),  # Each has its own mean and spread.
    ],
)
def test_each_model_has_the_curves_and_looks_of_the_overlaid_figure(kind, door, folds):
    fitted = {name: folds[name]["estimator"][0] for name in folds}
    risks = {name: one.predict_proba(X)[:, 1] for name, one in fitted.items()}
    cls = KINDS[kind]
    draw = {
        "estimator": lambda ax: getattr(fitplot, f"plot_{kind}")(ax, fitted, X, Y),
        "predictions": lambda ax: cls.from_predictions(Y, risks, ax=ax),
        "folds": lambda ax: cls.from_cv_results(folds, X, Y, ax=ax),
        "plot": lambda ax: overlaid.plot(ax),
    }
    overlaid = draw["estimator" if door == "plot" else door](Figure().add_subplot())
    axes = row_of(3)
    display = draw[door](axes)

    assert list(display.panels) == ["Logistic", "Bayes"]
    assert display is display.panels["Logistic"]
    assert [ax.get_title() for ax in axes if ax.get_visible()] == list(folds)
    lines = [line for panel in display.panels.values() for line in panel.lines_]
    for ours, theirs in zip(lines, overlaid.lines_, strict=True):
        assert_allclose(ours.get_xydata(), theirs.get_xydata())
        assert look(ours) == look(theirs)
    for ax in axes[:2]:
        assert_allclose(ax.viewLim, overlaid.ax_.viewLim)


@pytest.mark.parametrize("kind", KINDS)
def test_each_level_has_a_panel_of_its_own_rows(kind):
    scores = RISKS["Full"]
    display = KINDS[kind].from_predictions(Y, scores, by=SITE, ax=row_of(3))
    assert list(display.panels) == ["north", "south", "west"]
    plain = {"ax": Figure().add_subplot(), **BARE}
    for level, panel in display.panels.items():
        rows = level == SITE
        alone = KINDS[kind].from_predictions(Y[rows], scores[rows], **plain)
        assert panel.ax_.get_title() == level
        assert_allclose(panel.line_.get_xydata(), alone.line_.get_xydata())
        assert panel.caption() == display.caption()


def test_models_with_levels_get_a_panel_each_and_the_levels_one_look():
    display = plot_roc(row_of(2), y_true=Y, y_score=RISKS, by=SITE, compare=True)
    full, low = display.panels.values()
    assert [*map(look, full.lines_)] == [*map(look, low.lines_)]
    assert len({look(line)[0] for line in low.lines_}) == 3
    assert low.lines_[1].get_label().startswith("south, p ")
    assert len(display.comparisons) == 4
    assert sum(row["statistic"] == "difference" for row in display.table()) == 4


def test_panels_keep_their_numbers_and_share_the_rest_of_the_legend():
    axes = row_of(2)
    display = plot_calibration(axes, y_true=Y, y_score=RISKS)
    (shared,) = display.figure_.legends
    assert [text.get_text() for text in shared.get_texts()] == ["95% confidence band"]
    for name, panel in display.panels.items():
        (entry,) = (text.get_text() for text in panel.ax_.get_legend().get_texts())
        assert entry.startswith(f"Slope {panel.curve.slope:.2f}")
        assert name not in entry
    assert [ax.get_ylabel() for ax in axes] == ["Observed proportion", ""]


def test_a_decision_curve_needs_no_entry_beside_its_title():
    axes = row_of(2)
    display = fitplot.plot_net_benefit(axes, y_true=Y, y_score=RISKS)
    assert [ax.get_legend() for ax in axes] == [None, None]
    assert len(display.legend_.get_texts()) == 2


def test_a_panel_pickles_and_draws_itself_or_the_whole_again():
    curves = [compute_roc(Y, risks, name=name) for name, risks in RISKS.items()]
    display = pickle.loads(pickle.dumps(RocDisplay(curves).plot(row_of(2))))
    low = display.plot(row_of(2)).panels["Low"]
    assert low.plot().line_.get_label().startswith("Low")
    assert not low.panels
    assert "Full" not in low.caption()


@pytest.mark.parametrize(
    ("options", "key", "phrases"),
    [
        ({"y_score": RISKS}, "Low", ["ROC curve of Low.", "with that of Full by"]),
        ({"by": SITE}, "west", ["ROC curve, for one subgroup.", "that of north by"]),
        ({"by": pd.Series(SITE, name="site")}, "west", ["for one level of site."]),
    ],
)
def test_a_panel_drawn_alone_is_captioned_as_one_and_keeps_its_reference(
    options, key, phrases
):
    options = {"y_score": RISKS["Full"], "compare": True} | BARE | options
    panel = plot_roc(row_of(3), y_true=Y, **options).panels[key]
    caption = panel.plot(legend=False).caption()
    assert [phrase for phrase in phrases if phrase not in caption] == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y_score": RISKS["Full"]}, "nothing to split by"),
        ({"y_score": RISKS["Full"], "by": SITE}, "each of the 3 panels"),
        ({"y_score": RISKS, "colors": ["red"]}, "each of the 2 models"),
        ({"y_score": RISKS, "colors": {"Other": "red"}}, "as keys"),
        ({"y_score": RISKS, "colour": "red"}, "'colour'"),
        ({"y_score": {"a": X[:, 0], r"$\oops$": X[:, 0]}}, "valid mathtext"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_is_drawn(empty_pair, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        plot_roc(empty_pair, y_true=Y, **options)
    assert not any(ax.lines or ax.get_title() for ax in empty_pair)


@pytest.mark.parametrize(
    ("kind", "options", "expected"),
    [
        ("roc", {"colors": ["red", "k"]}, ["red", "k"]),
        ("calibration", {"colors": ["red", "k"]}, ["red", "k"]),
        ("precision_recall", {"colors": {"Low": "k"}}, [COLORS[0], "k"]),
        (
            "net_benefit",
            {"y_score": RISKS["Low"], "by": X[:, 1] > 0, "colors": {True: "k"}},
            [COLORS[0], "k"],
        ),
    ],
)
def test_colors_are_a_sequence_or_a_dict(kind, options, expected):
    options = {"y_score": RISKS} | BARE | options
    display = KINDS[kind].from_predictions(Y, **options)
    assert [line.get_color() for line in display.lines_] == expected


def test_stored_curves_without_names_get_a_colour_each():
    curves = [compute_roc(Y, column) for column in (X[:, 0], X.sum(axis=1))]
    display = RocDisplay(curves).plot(colors=["red", "k"])
    assert [line.get_color() for line in display.lines_] == ["red", "k"]


def test_colors_name_a_model_by_the_key_that_it_was_given():
    scores = dict(enumerate(RISKS.values()))
    display = plot_roc(None, y_true=Y, y_score=scores, colors={1: "k"}, **BARE)
    assert display.lines_[1].get_color() == "k"


@pytest.mark.parametrize("names", [["Full"], ["Full", "Low"]])
def test_a_level_keeps_its_look_when_another_is_absent(names):
    def looks(rows):
        scores = {name: RISKS[name][rows] for name in names}
        by = pd.Categorical(SITE)[rows]
        display = plot_roc(None, y_true=Y[rows], y_score=scores, by=by, **BARE)
        return looks_by_name(display)

    every = looks(slice(None))
    with_no_rows = looks(SITE != "north")
    with pytest.warns(UserWarning, match="north"):
        assert looks((SITE != "north") | Y) == with_no_rows
    assert len(with_no_rows) == 2 * len(names)
    assert with_no_rows.items() < every.items()


def test_a_class_keeps_its_look_when_another_is_absent():
    y = np.arange(120) % 4
    scores = np.eye(4)[y] + X[:120, :1] * np.arange(4) / 9
    every = looks_by_name(plot_roc(None, y_true=y, y_score=scores, **BARE))
    with pytest.warns(UserWarning, match="no rows of the class"):
        some = plot_roc(
            None, y_true=y[y > 0], y_score=scores[y > 0], classes=range(4), **BARE
        )
    assert looks_by_name(some).items() < every.items()


@pytest.mark.parametrize("compare", [False, True])
def test_three_calibration_panels_fit_two_columns(compare):
    risks = RISKS | {"Shrunken": expit(X[:, 0] / 2)}
    with plt.style.context("fitplot.paper"):
        figure = Figure(figsize=(7, 2.9))
        axes = figure.subplots(1, 3)
        display = plot_calibration(axes, y_true=Y, y_score=risks, compare=compare)
        figure.draw_without_rendering()

    assert len({ax.get_legend().get_frame_on() for ax in axes}) == 1  # all in, or out
    if not compare:  # Two short lines fit inside, so the panels keep their size.
        assert axes[0].bbox.width / figure.dpi > 1.85
    for ax, panel in zip(axes, display.panels.values(), strict=True):
        parts = ax.title, ax.get_legend(), ax.xaxis.label, display.legend_
        boxes = [part.get_window_extent() for part in parts]
        assert all(figure.bbox.count_contains(box.corners()) == 4 for box in boxes)
        assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
        points = ax.transData.transform(panel.line_.get_xydata())
        assert not boxes[1].count_contains(points)
    assert [len(ax.texts) for ax in axes] == [2, 0, 0]  # the histograms' names


@pytest.mark.parametrize("inches", [1.4, 2, 5])
def test_the_histograms_names_keep_off_the_tick_at_zero(inches):
    with plt.style.context("fitplot.paper"):
        ax = Figure(figsize=(2 * inches, 2 * inches)).add_axes((0.3, 0.3, 0.5, 0.5))
        plot_calibration(ax, y_true=Y, y_score=RISKS["Full"], **BARE)
        (zero,) = (t for t in ax.get_yticklabels() if t.get_position()[1] == 0)
    middles = [text.get_window_extent().intervaly.mean() for text in (zero, *ax.texts)]
    gaps = -np.diff(middles) * 72 / ax.figure.dpi
    assert gaps.min() > ax.texts[0].get_fontsize()


def test_a_second_call_on_the_same_panels_takes_looks_that_none_has_used():
    axes = row_of(3)
    displays = [plot_roc(axes, y_true=Y, y_score=s, by=SITE) for s in RISKS.values()]
    panels = [panel for display in displays for panel in display.panels.values()]
    assert len({look(panel.line_) for panel in panels}) == 6
