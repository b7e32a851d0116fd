"""An equation, evaluated as printed, gives back what was computed."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.mathtext import MathTextParser

from fitplot import compute_boundary, compute_regression

# Where people's numbers lie: about zero, years, latitudes, eastings, timestamps.
WINDOWS = st.sampled_from(
    [
        (0, 1),
        (3, 40),
        (2005, 17),
        (-33.87, 0.02),
        (530_000, 900),
        (1.7e9, 4e5),
        (0, 1e-7),
    ]
)
COEFFICIENTS = st.lists(st.floats(0.1, 9) | st.floats(-9, -0.1), min_size=2, max_size=5)


def evaluated(text, points):
    return eval(text.replace("^", "**"), {f"x{k}": v for k, v in enumerate(points.T)})


@given(WINDOWS, COEFFICIENTS, st.sampled_from([0, 1e4]), st.integers(2, 6))
def test_a_printed_fit_follows_its_curve(window, coefficients, height, digits):
    centre, reach = window
    X = centre + reach * np.linspace(-1, 1, 9)[:, None]
    fit = compute_regression(
        lambda X: height + np.polyval(coefficients, (X - centre) / reach), X
    )
    printed = evaluated(fit.equation(digits=digits).removeprefix("y = "), fit.grid)
    allowed = 1.01 * 10.0 ** (1 - digits) * np.ptp(fit.prediction)
    assert np.abs(printed - fit.prediction).max() <= allowed


@given(WINDOWS, WINDOWS, st.floats(0.2, 0.9), st.floats(-0.8, 0.8))
def test_a_printed_border_parts_the_same_points(across, up, radius, tilt):
    centre, reach = np.transpose([across, up])

    def score(X):
        x, y = ((X - centre) / reach).T
        return radius**2 - x**2 - y**2 + tilt * x * y

    boundary = compute_boundary(score, np.array([centre - reach, centre + reach]))
    points = centre + reach * np.random.default_rng(0).uniform(-1, 1, (2000, 2))
    is_inside = evaluated(boundary.equation().removesuffix(" = 0"), points) > 0
    assert (
        np.mean(is_inside != shapely.contains_xy(boundary.regions[1], points)) < 0.005
    )


def test_years_are_centred_on_a_round_one():
    years = np.arange(1985.0, 2016)[:, None]
    fit = compute_regression(lambda t: 0.012345 * (t - 2000) ** 3 + 7, years)
    assert fit.equation(digits=5) == "y = 0.012345*(x0 - 2000)^3 + 7"
    assert fit.polynomial[3,] == pytest.approx(0.012345)


def test_a_typeset_product_has_a_dot():
    fit = compute_regression(
        lambda X: 2 * X[:, 0] * X[:, 1], np.array([[-1, 2], [1, -2.5], [0, 1]])
    )
    assert fit.equation(latex=True) == r"$y = 2\,\mathrm{x0} \cdot \mathrm{x1}$"
    assert MathTextParser("path").parse(fit.equation(latex=True)).width > 30
