"""An Axes that others draw on too: labels stay true, or the call is refused."""

import io
from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from fitplot import (
    RegressionDisplay,
    compute_regression,
    plot_boundary,
    plot_regression,
)

MEANS = {"ash": 3.0, "elm": 7.0, "oak": 5.0}
TREES = pd.DataFrame({"tree": list(MEANS) * 8, "noise": np.linspace(-1, 1, 24)})
TREES["height"] = TREES.tree.map(MEANS) + TREES.noise
MONTHS = pd.DataFrame({"month": pd.date_range("2020", periods=24, freq="MS")})


def mean_height(rows):
    return rows["tree"].map(MEANS)


def by_tree(ax):
    return plot_regression(ax, mean_height, TREES[["tree"]], TREES.height)


def days_passed(rows):
    return (rows["month"] - MONTHS.month[0]).dt.days


def places(ax):
    labels = [label.get_text() for label in ax.get_xticklabels()]
    return dict(zip(labels, ax.get_xticks(), strict=True))


def box_plot(**options):
    return TREES.boxplot("height", by="tree", **options)


@pytest.mark.parametrize(
    "earlier",
    [
        lambda: box_plot(positions=range(3)),
        lambda: pd.Series(MEANS).plot.bar(),
        lambda: plt.bar(list(MEANS), list(MEANS.values()))[0].axes,
    ],
)
def test_each_estimate_stands_over_another_plot_s_label(earlier):
    ax = earlier()
    fit = by_tree(ax).regression
    heights = dict(zip(fit.grid[:, 0], fit.prediction, strict=True))
    assert {name: heights[at] for name, at in places(ax).items()} == MEANS


@pytest.mark.parametrize(
    "earlier",
    [
        box_plot,
        lambda: pd.Series(MEANS)[::-1].plot.bar(),
        lambda: plt.plot(["oak", "ash", "elm"], [1, 2, 3])[0].axes,
    ],
)
def test_labels_in_other_places_are_refused(earlier):
    ax = earlier()
    with pytest.raises(ValueError, match="ax must have the levels"):
        by_tree(ax)
    stored = compute_regression(mean_height, TREES[["tree"]])
    with pytest.raises(ValueError, match="ax must have the levels"):
        RegressionDisplay(stored).plot(ax)


def test_numbers_are_not_drawn_under_categories():
    ax = by_tree(None).ax_
    with pytest.raises(ValueError, match="'ash' at 0"):
        plot_regression(ax, np.sqrt, np.arange(3.0))


def test_later_plots_of_text_use_our_places_and_may_add_a_level():
    ax = by_tree(None).ax_
    (line,) = ax.plot(["oak", "yew"], [5, 5])
    assert line.get_xydata()[:, 0].tolist() == [2, 3]
    assert places(by_tree(ax).ax_) == {"ash": 0, "elm": 1, "oak": 2, "yew": 3}


def test_the_user_s_own_names_for_the_levels_are_kept():
    ax = by_tree(None).ax_
    ax.set_xticks(range(3), ["Ash", "Elm", "Oak"])
    assert list(places(by_tree(ax).ax_)) == ["Ash", "Elm", "Oak"]


def test_dollar_signs_in_a_level_s_name_are_no_mathtext():
    rows = pd.DataFrame({"price": ["$1-$5", "free"] * 2})
    ax = plot_regression(None, lambda X: X["price"].str.len(), rows).ax_
    assert places(ax) == {r"\$1-\$5": 0, "free": 1}


def test_a_category_is_refused_on_a_log_axis():
    with pytest.raises(ValueError, match="linear x axis for a category"):
        by_tree(plt.subplot(xscale="log"))


# pandas 2 sets it on its own formatter, and matplotlib 3.11 objects.
@pytest.mark.filterwarnings("ignore:The locs attribute was deprecated")
def test_a_monthly_axis_of_pandas_is_refused_and_its_remedy_works():
    series = pd.Series(np.arange(24.0), MONTHS.month)
    with pytest.raises(ValueError, match="x_compat=True"):
        plot_regression(series.plot(), days_passed, MONTHS)
    ax = series.plot(ax=plt.figure().add_subplot(), x_compat=True)
    fit = plot_regression(ax, days_passed, MONTHS).regression
    assert fit.grid[0, 0] == ax.lines[0].get_xydata()[0, 0]
    assert fit.prediction[0] == 0


@pytest.mark.parametrize("n_levels", [8, 18, 30])
def test_many_names_on_an_axis_do_not_overprint(n_levels):
    rows = pd.DataFrame({"site": [f"Long name {k:02}" for k in range(n_levels)] * 2})
    with plt.style.context("fitplot.paper"):
        display = plot_regression(None, lambda X: X["site"].str.len(), rows)
        display.figure_.draw_without_rendering()
    for left, right in pairwise(display.ax_.get_xticklabels()):
        step = right.get_window_extent().x1 - left.get_window_extent().x1
        apart = step * np.sin(np.radians(left.get_rotation())) * 72 / left.figure.dpi
        assert apart >= 0.95 * left.get_fontsize()


@pytest.mark.parametrize("plot", [plot_boundary, plot_regression])
def test_the_colorbar_of_an_inset_covers_none_of_it(plot):
    rows = np.random.default_rng(0).normal(size=(40, 2))
    inset = plt.subplot().inset_axes((0.1, 0.1, 0.5, 0.5))
    options = {"shade": True} if plot is plot_boundary else {}
    display = plot(inset, lambda X: X[:, 0] + X[:, 1], rows, **options)
    display.figure_.savefig(io.BytesIO(), dpi=20)
    assert display.colorbar_.ax.bbox.x0 > inset.bbox.x1
