"""The rows, and the test rows, as points."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from sklearn.datasets import make_blobs
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from fitplot import plot_boundary

from helpers import image_test, without_text
from judging import (
    MOONS,
    UNWORDED,
    bare_axes,
    colours_and_places,
    colours_at,
    entries,
    rendered,
    small_axes,
)

X, y = MOONS
BAYES = GaussianNB().fit(X, y)
SVM = SVC().fit(X, y)
PURE = {"colors": ["red", "lime", "blue"], "fill_kwargs": {"alpha": 1}, "legend": False}


def test_the_smallest_crosses_show():
    rows, labels = make_blobs(60_000, centers=[(0, 0), (9, 9)], random_state=0)
    options = {"markers": ["P", "X"], "colors": ["red", "blue"]} | UNWORDED
    model = GaussianNB().fit(rows, labels)
    ax = small_axes()
    ax.set_axis_off()
    plot_boundary(ax, model, rows, labels, "contour", **options)
    image = rendered(ax.figure)
    for color in (1, 0, 0), (0, 0, 1):
        assert (np.abs(image - color).max(axis=2) < 0.3).sum() > 1000


def test_a_few_rows_among_very_many_are_large_enough_to_see():
    rows, labels = make_blobs([30_000, 30_000, 12], random_state=1)
    model = GaussianNB().fit(rows, labels)
    test = rows[:40], labels[:40]
    display = plot_boundary(None, model, rows, labels, "contour", test=test, note=False)
    for points in display.points_ + display.test_points_:
        if points.get_label() == "2" or points in display.test_points_:
            assert points.get_sizes()[0] > 9
    assert display.points_[0].get_sizes()[0] < 4
    *classes, test_key = display.legend_.legend_handles
    assert all(16 < key.get_sizes()[0] < 30 for key in classes)
    assert test_key.get_markersize() < 6
    assert test_key.get_markerfacecolor() == "none"
    assert all((points.get_facecolor() == 1).all() for points in display.test_points_)
    assert all(len(points.get_facecolor()) for points in display.test_points_)


def test_test_rows_are_hollow_framed_crossed_and_listed_once():
    far = X[:30] * 3
    labels = y[:30]
    display = plot_boundary(None, BAYES, X, y, test=(far, labels), errors=True)
    for label, points in enumerate(display.test_points_):
        np.testing.assert_array_equal(points.get_offsets(), far[labels == label])
        assert not len(points.get_facecolor())
    assert entries(display.legend_) == ["0", "1", "Misclassified", "Test rows"]
    assert display.ax_.get_xlim()[1] > far[:, 0].max()
    rows = np.r_[X, far]
    true = np.r_[y, labels]
    wrong = rows[BAYES.predict(rows) != true]
    np.testing.assert_array_equal(display.errors_.get_offsets(), wrong)


@pytest.mark.parametrize("copies", [1, 30])
def test_a_square_hides_no_triangle_at_the_same_place(copies):
    rows = np.tile([(0.0, 0.0), (1, 1)], (3 * copies, 1))
    labels = np.repeat([0, 1, 2], 2 * copies)
    colors = ["red", "lime", "blue"]
    ax = plt.subplots(figsize=(2.5, 2))[1]
    ax.set_axis_off()
    plot_boundary(ax, BAYES, rows, labels, colors=colors, legend=False)
    ax.figure.set_dpi(300)
    for centre in colours_at(rendered(ax.figure), ax.transData.transform(rows[:2])):
        assert tuple(centre) == to_rgb("lime")


@image_test
def test_boundary_test_rows():
    display = plot_boundary(
        small_axes(), SVM, X[:120], y[:120], test=(X[120:], y[120:])
    )
    return without_text(display.figure_)


@pytest.mark.parametrize(("n", "share"), [(3000, 0.2), (10_000, 0.5), (400_000, 0.2)])
def test_mixed_classes_show_in_proportion(n, share):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(n, 2))
    y = generator.random(n) < share
    options = PURE | {
        "fill": False,
        "markers": "o",
        "scatter_kwargs": {"lw": 0},
        "note": False,
    }
    display = plot_boundary(bare_axes(), lambda X: X[:, 0] > 99, X, y, **options)
    colours, places = colours_and_places(display.ax_)
    red, green, blue = colours[np.hypot(*places.T) < 1.5].sum(axis=0)
    assert (green - blue) / (red + green - 2 * blue) == pytest.approx(share, abs=0.08)
