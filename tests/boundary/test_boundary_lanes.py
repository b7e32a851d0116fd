"""A boundary along one feature, with its curves and its lanes of rows."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import same_color, to_rgb
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris, make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from fitplot import plot_boundary

from judging import bare_axes, drawn_xy

NAMES = np.array(["ant", "bee", "cat"])
CENTRES = [(6, 6), (12, 7), (8, 12)]
IRIS, SPECIES = load_iris(return_X_y=True)
PETALS = IRIS[:, 2:]


def blobs(n_classes):
    X, y = make_blobs(90, centers=CENTRES[:n_classes], cluster_std=1.5, random_state=0)
    return X, NAMES[y]


def test_of_two_classes_one_curve_is_named_and_shows_without_the_border_line():
    X, y = blobs(2)
    model = LogisticRegression().fit(X[:, :1], y)
    display = plot_boundary(None, model, X[:, :1], y, line_kwargs={"color": "none"})
    x, height = display.curves_["bee"].get_data()
    assert_allclose(height, model.predict_proba(x[:, None])[:, 1])
    assert display.ax_.get_ylabel() == "Probability of bee"
    assert max(to_rgb(display.curves_["bee"].get_color())) < 0.2


def test_each_probability_curve_has_the_colour_of_its_class():
    X, y = blobs(3)
    colors = {"ant": "red", "bee": "green", "cat": "blue"}
    model = LogisticRegression().fit(X[:, :1], y)
    curves = plot_boundary(None, model, X[:, :1], colors=colors, legend=False).curves_
    for label, color in colors.items():
        assert same_color(curves[label].get_color(), color)


def test_rows_along_one_feature_lie_at_the_tick_of_their_class():
    X, y = blobs(3)
    display = plot_boundary(None, SVC().fit(X[:, :1], y), X[:, :1], y, legend=False)
    ticks = display.ax_.get_yticklabels()
    height = {tick.get_text(): tick.get_position()[1] for tick in ticks}
    assert_allclose(display.boundary.points[:, 1], [height[k] for k in y], atol=0.45)


@pytest.mark.parametrize(("scale", "n_classes"), [("log", 3), ("logit", 2)])
def test_a_log_axis_keeps_the_curves_and_rows_of_one_feature(scale, n_classes):
    x = np.linspace(0, 9, 90, endpoint=False)[:, None]
    y = (x[:, 0] * n_classes / 9).astype(int)
    model = LogisticRegression().fit(x, y)
    ax = bare_axes(yscale=scale)
    display = plot_boundary(ax, model, x, y, legend=False)
    ax.figure.draw_without_rendering()
    low, high = ax.get_ylim()
    assert (low, high) == pytest.approx(display.boundary.ylim)
    for label, curve in display.curves_.items():
        at, drawn = curve.get_data()
        np.testing.assert_allclose(drawn, model.predict_proba(at[:, None])[:, label])
        assert low < drawn.min() < drawn.max() < high
    heights = drawn_xy(display.points_)[:, 1]
    assert low < heights.min() < heights.max() < high


def test_an_axis_that_is_made_logarithmic_later_keeps_the_curve():
    x = np.linspace(0, 9, 90)[:, None]
    y = x[:, 0] > 6
    display = plot_boundary(None, LogisticRegression().fit(x, y), x, y, legend=False)
    display.ax_.set_yscale("log")
    assert display.ax_.get_ylim()[0] <= display.curves_[True].get_ydata().min()


def test_classes_cannot_be_listed_on_a_log_axis():
    with pytest.raises(ValueError, match="linear y axis"):
        plot_boundary(
            plt.subplot(yscale="log"), lambda X: X[:, 0] > 1, np.array([[0], [2]])
        )


def test_a_probability_curve_has_the_dashes_of_its_model():
    x = PETALS[:, :1]
    y = SPECIES == 2
    models = {"a": GaussianNB().fit(x, y), "b": LogisticRegression().fit(x, y)}
    ax = plot_boundary(None, models, x, legend=False).ax_
    assert [line.is_dashed() for line in ax.lines] == [False, True]
