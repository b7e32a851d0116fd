"""Ordinary use of matplotlib, before and after a call, in every kind of figure."""

import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.linear_model import LinearRegression, LogisticRegression

from fitplot import plot_boundary, plot_regression, plot_roc

X = np.random.default_rng(0).normal(size=(60, 2))
y = X[:, 0] + X[::-1, 1] > 0
LOGISTIC = LogisticRegression().fit(X, y)
LINE = LinearRegression().fit(X[:, :1], y)


def boundary(ax):
    return plot_boundary(ax, LOGISTIC, X, y, shade=True, test=(X[:5] / 2, y[:5]))


def regression(ax):
    return plot_regression(ax, LINE, X[:, :1], X[:, 0] + X[:, 1], name="line")


def roc(ax):
    return plot_roc(ax, LOGISTIC, X, y, mark="youden")


every_figure = pytest.mark.parametrize("draw", [boundary, regression, roc])


def as_bytes(figure):
    file = io.BytesIO()
    figure.savefig(file, format="raw", dpi=40)
    return file.getvalue()


@every_figure
def test_large_fonts_stay_on_the_page_of_a_figure_that_we_make(draw):
    large = {"font.size": 18, "xtick.major.size": 9, "ytick.major.size": 9}
    with plt.rc_context(large):
        figure = draw(None).figure_
        box = figure.get_tightbbox()
        assert (box.min >= 0).all()
        assert (box.max <= figure.get_size_inches()).all()
        figure.tight_layout()  # which warns if we have set a layout engine


@every_figure
def test_a_pickled_figure_and_a_cleared_axes_give_the_same_picture(draw):
    ax = Figure().subplots()
    expected = as_bytes(draw(ax).figure_)
    assert as_bytes(pickle.loads(pickle.dumps(ax.figure))) == expected
    ax.update_datalim([(500, 500)])
    ax.clear()
    assert as_bytes(draw(ax).figure_) == expected


@every_figure
def test_an_inverted_twin_stays_inverted_and_leaves_its_host_alone(draw):
    host = plt.subplots()[1]
    host.plot([0, 1], [50, 60])
    limits = host.get_ylim()
    twin = host.twinx()
    twin.invert_yaxis()
    draw(twin).figure_.draw_without_rendering()
    assert twin.yaxis_inverted()
    assert host.get_ylim() == limits


def test_threads_draw_what_one_would():
    def picture(draw):
        return as_bytes(draw(Figure().subplots()).figure_)

    draws = [boundary, regression, roc]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(picture, draws)) == list(map(picture, draws))


def test_a_named_border_may_have_no_colour():
    display = plot_boundary(None, LOGISTIC, X, name="a", line_kwargs={"color": "none"})
    assert display.legend_.texts[-1].get_text() == "a"
