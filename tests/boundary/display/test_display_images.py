"""A baseline for every kind of drawing, and proof that the baselines bite."""

from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.path import Path
from matplotlib.testing.compare import compare_images
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from fitplot import BoundaryDisplay, compute_boundary, plot_boundary

from helpers import IMAGE_TOLERANCE, ROOT, image_test, without_text
from judging import (
    BLOBS,
    MOONS,
    small_axes,
)

# A fully converged fit is the same in every version of scikit-learn.
LOGISTIC = LogisticRegression(solver="newton-cholesky", tol=1e-12)


def drawn(model, X, y, **options):
    """A legend is left out, since the room that it takes depends on the font."""
    display = plot_boundary(
        small_axes(), model.fit(X, y), X, y, legend=False, **options
    )
    return without_text(display.figure_)


@image_test
def test_boundary_regions():
    return drawn(SVC(), *BLOBS)


@image_test
def test_boundary_tree():
    return drawn(
        DecisionTreeClassifier(max_depth=4, random_state=0), *MOONS, errors=True
    )


@image_test
def test_boundary_hatches():
    return drawn(GaussianNB(), *BLOBS, hatches=True)


@image_test
def test_boundary_models_compared():
    figure = drawn(LOGISTIC, *MOONS, method="analytic")
    plot_boundary(figure.axes[0], SVC().fit(*MOONS), MOONS[0], method="contour")
    return without_text(figure)


# Versions of matplotlib round resampled images differently, by up to two steps of 255.
@pytest.mark.mpl_image_compare(**image_test.kwargs | {"tolerance": 0.25})
def test_boundary_shading():
    return drawn(LOGISTIC, *BLOBS, shade=True)


@image_test
def test_boundary_levels():
    display = plot_boundary(
        small_axes(), LOGISTIC.fit(*MOONS), *MOONS, levels=[0.1, 0.9]
    )
    # The gaps in the lines are as wide as their text, so draw them whole.
    by_level = display.boundary._overlays.levels[1]
    display.levels_[0].set_paths([Path(lines[0]) for lines in by_level.values()])
    return without_text(display.figure_)


@image_test
def test_boundary_margins():
    return drawn(SVC(C=10), MOONS[0][:60], MOONS[1][:60], margins=True)


@image_test
def test_boundary_one_feature():
    X, y = load_iris(return_X_y=True)
    return drawn(LOGISTIC, X[:, [2]], y)


@image_test
def test_boundary_projection():
    return drawn(LOGISTIC, *load_iris(return_X_y=True))


@image_test
def test_boundary_trend():
    X, y = load_iris(return_X_y=True)
    model = GaussianNB().fit(X, y)
    display = plot_boundary(
        small_axes(), model, X, y, features=[0, 1], at="trend", legend=False
    )
    return without_text(display.figure_)


@image_test
def test_boundary_map():
    X, y = load_iris(return_X_y=True)
    # Jitter parts the tied rows, whose order among neighbours is arbitrary.
    places = X[:, [2, 1]] + np.random.RandomState(0).normal(0, 0.02, (len(X), 2))
    return drawn(LOGISTIC, X, y, projection=places)


@image_test
def test_boundary_many_points():
    X = np.random.RandomState(0).normal(size=(30_000, 2))
    return drawn(LOGISTIC, X, X[:, 0] + X[::-1, 1] > 0)


@cache
def boundary_of_the_baseline():
    return compute_boundary(SVC().fit(*BLOBS), *BLOBS)


def drop_a_point(display):
    display.points_[0].set_offsets(display.points_[0].get_offsets()[1:])


def move_the_border(display):
    step = np.ptp(display.boundary.xlim) / 1000  # a third of a pixel
    display.borders_.set_segments([s + step for s in display.borders_.get_segments()])


def swap_two_colours(display):
    first, second = (points.get_facecolor() for points in display.points_[:2])
    display.points_[0].set_facecolor(second)
    display.points_[1].set_facecolor(first)


@pytest.mark.parametrize(
    "spoil", [None, drop_a_point, move_the_border, swap_two_colours]
)
def test_a_small_fault_fails_the_baseline(spoil, tmp_path):
    with plt.style.context("default"):
        display = BoundaryDisplay(boundary_of_the_baseline()).plot(
            small_axes(), legend=False
        )
        if spoil:
            spoil(display)
        without_text(display.figure_).savefig(tmp_path / "drawn.png", dpi=100)
    baseline = ROOT / "baseline_images" / "test_boundary_regions.png"
    failure = compare_images(baseline, tmp_path / "drawn.png", IMAGE_TOLERANCE)
    assert (failure is None) == (spoil is None)


def test_images_are_compared_by_the_plain_command(pytestconfig):
    assert pytestconfig.getoption("--mpl")
