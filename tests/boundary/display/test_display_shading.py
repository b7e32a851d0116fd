"""Shading, and its colorbar."""

import pickle
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB

from fitplot import BoundaryDisplay, compute_boundary, plot_boundary

from judging import (
    BLOBS,
    MOONS,
    UNWORDED,
    bare_axes,
    colours_and_places,
    colours_at,
    rendered,
)

NAMES = np.array(["ant", "bee", "cat"])
CENTRES = [(6, 6), (12, 7), (8, 12)]
SIZES = ["small", "medium", "large"]
FRAME = pd.DataFrame(
    {
        "size": pd.Categorical(SIZES * 20, SIZES),
        "day": pd.date_range("2024-01-01", periods=60, tz="Asia/Tokyo"),
    }
)
X, y = MOONS


@cache
def shaded(kind=LogisticRegression):
    """Return a boundary with shading: of probabilities, or for a ridge of scores."""
    return compute_boundary(kind().fit(X, y), X, shade=True)


def blobs(n_classes):
    X, y = make_blobs(90, centers=CENTRES[:n_classes], cluster_std=1.5, random_state=0)
    return X, NAMES[y]


class TwoScores(RidgeClassifier):
    """Has a score for each of two classes, where scikit-learn has one for both."""

    def decision_function(self, X):
        return super().decision_function(X)[:, None] * (-1, 1)

    def predict(self, X):
        return self.classes_[self.decision_function(X).argmax(axis=1)]


def lead(model, X):
    """How far the best score is ahead of the next."""
    second, first = np.sort(model.decision_function(X))[:, -2:].T
    return first - second


def probability(model, X):
    return model.predict_proba(X).max(axis=1)


def risk(rows):
    days = (rows["day"] - FRAME["day"][0]).dt.days
    return 1 / (1 + np.exp(4 - days / 10 - rows["size"].cat.codes))


@pytest.mark.parametrize(
    ("model", "n_classes", "confidence", "scale"),
    [
        (GaussianNB(var_smoothing=0.5), 3, probability, "log"),
        (RidgeClassifier(), 3, lead, "linear"),
        (TwoScores(), 2, lead, "linear"),
    ],
)
def test_shading_deepens_with_confidence(model, n_classes, confidence, scale):
    X, y = blobs(n_classes)
    ax = bare_axes(xscale=scale)
    bare = UNWORDED | {"colorbar": False, "line_kwargs": {"linewidth": 0}}
    plot_boundary(ax, model.fit(X, y), X, shade=True, **bare)
    colours, places = colours_and_places(ax, 1500)
    depth = (1 - colours).sum(axis=1)
    for label in model.classes_:
        own = model.predict(places) == label
        assert spearmanr(depth[own], confidence(model, places[own])).statistic > 0.95


def test_shading_along_dates_in_a_time_zone_fills_the_frame():
    display = plot_boundary(
        bare_axes(),
        risk,
        FRAME,
        risk(FRAME) > 0.5,
        shade=True,
        colorbar=False,
        **UNWORDED,
    )
    display.figure_.draw_without_rendering()
    assert display.ax_.get_xlim() == pytest.approx(display.boundary.xlim)
    assert display.ax_.get_ylim() == pytest.approx(display.boundary.ylim, abs=1e-6)


def test_the_user_s_colorbar_takes_the_room_of_ours():
    display = BoundaryDisplay(shaded()).plot(legend=False)
    bar = display.figure_.colorbar(display.shade_)
    plain = BoundaryDisplay(shaded()).plot(legend=False, colorbar=False)
    assert plain.figure_.axes == [plain.ax_]
    expected = plain.figure_.colorbar(plain.shade_)
    for own, other in (display.ax_, plain.ax_), (bar.ax, expected.ax):
        assert own.get_position().x1 == pytest.approx(other.get_position().x1, abs=0.03)


def test_our_colorbar_does_not_outlive_its_shading():
    ax = BoundaryDisplay(shaded()).plot(legend=False).ax_
    unshaded = BoundaryDisplay(compute_boundary(LogisticRegression().fit(X, y), X))
    assert len(unshaded.plot(ax, fill=False, legend=False).figure_.axes) == 2
    ax.clear()
    assert unshaded.plot(ax, legend=False).figure_.axes == [ax]


@pytest.mark.parametrize(
    ("layout", "orientation"),
    [(None, None), ("constrained", "vertical"), (None, "horizontal")],
)
def test_there_is_one_colorbar_and_it_has_the_colours_of_the_classes(
    layout, orientation
):
    figure, ax = plt.subplots(layout=layout)
    ax.set_axis_off()
    display = BoundaryDisplay(shaded()).plot(ax, colors=["red", "blue"], legend=False)
    bar = display.colorbar_
    if orientation:
        bar = figure.colorbar(display.shade_, orientation=orientation)
    assert figure.axes == [ax, bar.ax]
    image = rendered(figure)
    ends = np.array([(0.25, 0.98), (0.75, 0.98)])  # of the two stripes
    if orientation == "horizontal":
        ends = ends[:, ::-1]
    deepest = colours_at(image, bar.ax.transAxes.transform(ends))
    assert deepest.argmax(axis=1).tolist() == [0, 2]
    (surest,) = colours_at(image, ax.transAxes.transform([(0.99, 0.01)]))
    np.testing.assert_allclose(deepest[1], surest, atol=0.04)


def test_colorbars_do_not_pile_up_in_an_animation():
    figure, ax = plt.subplots(dpi=30)
    display = BoundaryDisplay(shaded(RidgeClassifier))
    for _ in range(3):
        ax.clear()
        ax.set_axis_off()
        display.plot(ax, legend=False)
        figure.canvas.draw()
    assert len(figure.axes) == len(pickle.loads(pickle.dumps(figure)).axes) == 2


def test_shading_shows_the_predicted_class_and_its_probability():
    model = LogisticRegression().fit(*BLOBS)
    options = {
        "colors": ["red", "lime", "blue"],
        "legend": False,
        "line_kwargs": {"lw": 0},
    }
    display = plot_boundary(
        bare_axes(), model, BLOBS[0], shade=True, colorbar=False, **options
    )
    colours, places = colours_and_places(display.ax_)
    assert np.mean(colours.argmax(axis=1) != model.predict(places)) < 0.004
    depth = 1 - colours.min(axis=1)
    assert np.corrcoef(depth, model.predict_proba(places).max(axis=1))[0, 1] > 0.97
    assert display.figure_.colorbar(display.shade_).ax.get_ylim() == (0, 1)


def test_two_columns_of_scores_are_shaded_by_their_difference():
    def logits(X):
        return np.c_[3 * X[:, 1] - 20, 3 * X[:, 1] - 20 + X[:, 0]]

    display = plot_boundary(
        None, logits, MOONS[0], xlim=(-1, 2), shade=True, colorbar=False, **UNWORDED
    )
    assert display.shade_.get_clim() == pytest.approx((0, 2))


def test_unrelated_scores_keep_their_own_scales_and_bars():
    figure, panels = plt.subplots(1, 2)
    displays = []
    for ax, factor in zip(panels, (1, 50), strict=True):
        options = {"xlim": (-1, 2), "shade": True, "legend": False}
        displays.append(
            plot_boundary(ax, lambda X, k=factor: k * X[:, 0], MOONS[0], **options)
        )
    assert [d.shade_.get_clim()[1] for d in displays] == pytest.approx([2, 100])
    own = figure.colorbar(displays[0].shade_)
    assert set(figure.axes) == {*panels, own.ax, displays[1].colorbar_.ax}


def test_the_bar_of_an_inset_covers_no_data_and_does_not_pile_up():
    inset = bare_axes().inset_axes((0.1, 0.1, 0.5, 0.5))
    display = BoundaryDisplay(shaded(RidgeClassifier)).plot(inset, legend=False)
    display.plot(inset, legend=False)
    display.figure_.draw_without_rendering()
    assert display.colorbar_.ax.bbox.x0 > inset.bbox.x1
    assert [ax for ax in inset.child_axes if ax.get_ylabel()] == [display.colorbar_.ax]
