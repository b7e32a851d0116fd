"""Models with one class name are told apart by what differs."""

import re

import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import BaggingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer

from fitplot import plot_regression, plot_roc

from judging import MOONS

X = MOONS[0][:, :1]
Y = MOONS[1]


@pytest.mark.parametrize(
    ("plot", "final"),
    [(plot_regression, LinearRegression), (plot_roc, LogisticRegression)],
)
@pytest.mark.parametrize(
    ("steps", "endings"),
    [
        (
            [PolynomialFeatures(2), PolynomialFeatures(3)],
            [" (degree=2)", " (degree=3)"],
        ),
        (["passthrough", SplineTransformer()], ["", " (SplineTransformer)"]),
    ],
)
def test_pipelines_on_one_axes_differ_in_name(plot, final, steps, endings):
    ax = None
    for step in steps:
        ax = plot(ax, make_pipeline(step, final()).fit(X, Y), X, Y).ax_
    entries = [text.get_text() for text in ax.get_legend().texts]
    names = [re.split("[:\n]", entry)[0] for entry in entries]
    assert names == [final.__name__ + ending for ending in endings]


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (Ridge(alpha=1 / 3, solver="auto"), "by Ridge(alpha=0.333) along"),
        (
            make_pipeline(PolynomialFeatures(3), LinearRegression(n_jobs=1)),
            "by LinearRegression after PolynomialFeatures(degree=3) along",
        ),
        (
            make_pipeline(
                make_column_transformer((SplineTransformer(), [0])), Ridge(alpha=2)
            ),
            "by Ridge(alpha=2) after SplineTransformer along",
        ),
        (
            BaggingRegressor(Ridge(alpha=2), random_state=0),
            "by BaggingRegressor(estimator=Ridge(alpha=2), random_state=0) along",
        ),
    ],
)
def test_a_caption_gives_the_settings_that_are_not_defaults(model, words):
    assert words in plot_regression(None, model.fit(X, Y), X, Y).caption()


def test_parameters_have_three_digits():
    ax = None
    for alpha in 2.682695795279727e-08, 1 / 3, 1234.5:
        ax = plot_regression(ax, Ridge(alpha).fit(X, Y), X, Y).ax_
    assert [text.get_text() for text in ax.get_legend().texts] == [
        "Ridge (alpha=2.68e-08)",
        "Ridge (alpha=0.333)",
        "Ridge (alpha=1230.0)",
    ]
