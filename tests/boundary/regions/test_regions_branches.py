"""Every branch of a curved border is found, however small or thin."""

import numpy as np
import pytest
import shapely
from hypothesis import example, given, settings
from hypothesis import strategies as st

from fitplot import compute_boundary

from judging import SQUARE, UNIT, assert_tiles, assert_true, in_own_region, vertices


def rotation(angle):
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


@pytest.mark.parametrize(
    ("score", "area", "n_parts"),
    [
        (lambda x, y: 0.3 - x, 2.6, 1),
        (lambda x, y: x - y, 2, 1),
        (lambda x, y: 1 - (x / 0.8) ** 2 - (y / 0.3) ** 2, 0.24 * np.pi, 1),
        (lambda x, y: 1e-8 - (x - 0.123) ** 2 - (y - 0.4) ** 2, 1e-8 * np.pi, 1),
        (
            lambda x, y: 1 - ((x + y) / 0.5) ** 2 - ((x - y - 0.1) / 0.004) ** 2,
            1e-3 * np.pi,
            1,
        ),
        (
            lambda x, y: 1 - ((x + 0.3 * y) / 0.5) ** 2 - ((0.3 * x - y) / 1e-4) ** 2,
            5e-5 * np.pi / 1.09,
            1,
        ),
        (lambda x, y: 1e-6 - (y - 0.6 * x - 0.1) ** 2, 0.004, 1),
        (lambda x, y: 1e-6 - (y - 0.7 * x**2) ** 2, 0.004, 1),
        (lambda x, y: x * y - 0.25, 1.5 - 0.5 * np.log(4), 2),
        (lambda x, y: x * y, 2, 2),
        (lambda x, y: (x - 0.1) ** 2 - (y - 0.1) ** 2, 2, 2),
        (lambda x, y: 1e-6 - (x - 0.3) ** 2, 0.004, 1),
        (lambda x, y: 1e-5 - (x**2 - 0.25) ** 2 - y**2, 2e-5 * np.pi, 2),
    ],
)
def test_every_branch_and_small_loop_is_kept(score, area, n_parts):
    boundary = compute_boundary(
        lambda X: score(*X.T), SQUARE, method="analytic", **UNIT
    )
    allowed = 0.1 if area < 1e-3 else 0.01
    assert boundary.regions[1].area == pytest.approx(area, rel=allowed)
    assert len(boundary.regions[1].geoms) == n_parts
    x, y = vertices(boundary).T
    slopes = np.hypot(
        score(x + 1e-7, y) - score(x, y), score(x, y + 1e-7) - score(x, y)
    )
    assert (np.abs(score(x, y)) <= slopes + 1e-13).all()  # within 1e-7 of the curve


@settings(max_examples=15)
@given(
    st.floats(0, np.pi),
    st.tuples(st.floats(-0.5, 0.5), st.floats(-0.5, 0.5)),
    st.tuples(st.floats(-2, 0.3), st.floats(-3, 0)),
    st.sampled_from([(1, 1), (-1, 1), (-1, 0)]),
)
def test_any_ellipse_hyperbola_or_cross_is_exact(angle, centre, sizes, kind):
    turn = rotation(angle)
    sign, level = kind

    def conic(X):
        u, v = ((X - centre) @ turn / 10 ** np.array(sizes)).T
        return level - sign * u**2 - v**2

    boundary = compute_boundary(conic, SQUARE, method="analytic", **UNIT)
    assert_true(boundary, lambda X: conic(X) > 0, most=1e-4, n=10_000)


@settings(max_examples=12)
@given(st.floats(0, np.pi), st.floats(-0.5, 0.5), st.floats(0.3, 3), st.floats(-6, -4))
@example(1.6, 0.451171875, 1.0, -5.0)  # a ridge lies right beside the saddle
def test_the_gap_of_a_narrow_hyperbola_is_not_cut_across(angle, centre, slope, gap):
    turn = rotation(angle)

    def hyperbola(X):
        u, v = ((X - centre) @ turn).T
        return 10**gap + (slope * u) ** 2 - v**2

    boundary = compute_boundary(hyperbola, SQUARE, method="analytic", **UNIT)
    near = centre + np.random.default_rng(0).uniform(-0.03, 0.03, (5000, 2))
    assert in_own_region(boundary, near, hyperbola(near) > 0).mean() > 0.997


@pytest.mark.parametrize("width", [2e-3, 1e-4])
@pytest.mark.parametrize("angle", [0, 0.3, 0.8, 1.4])
def test_a_thin_ellipse_keeps_its_ends(width, angle):
    turn = rotation(angle)

    def ellipse(X):
        return 1 - (((X - (0.02, 0.05)) @ turn / (0.7, width)) ** 2).sum(axis=1)

    boundary = compute_boundary(ellipse, SQUARE, method="analytic", **UNIT)
    along = (shapely.get_coordinates(boundary.regions[1]) - (0.02, 0.05)) @ turn[:, 0]
    assert (along.min(), along.max()) == pytest.approx((-0.7, 0.7), abs=1e-4)
    assert_tiles(boundary)


def test_a_conic_may_miss_the_window():
    boundary = compute_boundary(
        lambda X: (X**2).sum(axis=1) - 9, SQUARE, method="analytic"
    )
    assert (list(boundary.regions), boundary.borders) == ([0], {})
    assert boundary.equation() == "x0^2 + x1^2 - 9 = 0"
