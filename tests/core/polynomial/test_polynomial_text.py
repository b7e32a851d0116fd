"""An equation, evaluated as printed, gives back what was computed."""

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.mathtext import MathTextParser
from sklearn.linear_model import LogisticRegression

from fitplot import compute_boundary, compute_regression

from judging import BLOBS, SQUARE

# Where people's numbers lie, as (centre, reach): zero, years, latitudes, timestamps.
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
    is_drawn_inside = shapely.contains_xy(boundary.regions[1], points)
    assert np.mean(is_inside != is_drawn_inside) < 0.005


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


def test_an_equation_keeps_small_real_terms_and_drops_noise():
    X = pd.DataFrame({"age": [18, 60], "salary": [15_000, 150_000]})
    boundary = compute_boundary(lambda X: 0.2 * X.age - 3e-10 * X.salary**2 - 5, X)
    assert boundary.equation() == "-3e-10*salary^2 + 0.2*age - 5 = 0"
    assert boundary.equation(latex=True) == (
        r"$-3{\times}10^{-10}\,\mathrm{salary}^{2} + 0.2\,\mathrm{age} - 5 = 0$"
    )


@pytest.mark.parametrize(
    "name", ["x_1", "cost ($)", "a^b", "5% & {up}", "a\\b", "größe", "#~'"]
)
def test_mathtext_draws_an_equation_with_any_name(name):
    X = pd.DataFrame(SQUARE, columns=[name, "y"])
    boundary = compute_boundary(lambda X: X[name] ** 2 - X.y - 0.123456, X)
    assert name in boundary.equation()
    assert "0.12 " in boundary.equation(digits=2)
    assert MathTextParser("path").parse(boundary.equation(latex=True)).width > 50


def test_more_classes_need_a_pair_for_an_equation():
    X, codes = BLOBS
    labels = np.array(list("abc"))[codes]
    model = LogisticRegression(solver="newton-cholesky").fit(X, labels)
    boundary = compute_boundary(model, X)
    slope = model.coef_[2, 0] - model.coef_[1, 0]
    assert boundary.polynomial is None
    assert boundary.equation(between=("b", "c")).startswith(f"{slope:.4g}*x0")
    for between in (None, ("a", "z")):
        with pytest.raises(ValueError, match=r"between.*'a', 'b', 'c'"):
            boundary.equation(between=between)
