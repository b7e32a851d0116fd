"""Regions and borders: their pixels against `predict`, and the window."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from fitplot import plot_boundary

from judging import BLOBS, MOONS, UNWORDED, bare_axes, colours_and_places, rendered

SIZES = ["small", "medium", "large"]
FRAME = pd.DataFrame(
    {
        "size": pd.Categorical(SIZES * 20, SIZES),
        "day": pd.date_range("2024-01-01", periods=60, tz="Asia/Tokyo"),
    }
)
IRIS, SPECIES = load_iris(return_X_y=True)
PETALS = IRIS[:, 2:]
TREE = DecisionTreeClassifier(max_depth=4, random_state=0)
PURE = {"colors": ["red", "lime", "blue"], "fill_kwargs": {"alpha": 1}, "legend": False}


def risk(rows):
    return 1 / (1 + np.exp(0.5 - rows["size"].cat.codes))


@pytest.mark.parametrize(
    ("xlim", "shown"),
    [
        (("small", "medium"), (-0.5, 1.5)),
        (("large", "medium"), (2.5, 0.5)),
        (("medium", None), (0.5, 2.5)),
    ],
)
def test_limits_by_name_show_whole_levels_in_the_order_given(xlim, shown):
    ax = plot_boundary(None, risk, FRAME[["size"]], xlim=xlim, legend=False).ax_
    assert ax.get_xlim() == shown


def test_limits_may_mix_text_and_dates():
    ylim = ("2024-02-01", FRAME["day"][59])
    ax = plot_boundary(
        None, risk, FRAME, features=["size", "day"], ylim=ylim, **UNWORDED
    ).ax_
    assert np.diff(ax.get_ylim()) == 28 - 9 / 24  # as in matplotlib, no zone is UTC


def test_a_map_s_veil_leaves_the_regions_in_postscript(caplog):
    model = GaussianNB().fit(IRIS, SPECIES)
    figure = plot_boundary(bare_axes(), model, IRIS, projection=PETALS).figure_
    usual = rendered(figure)
    figure.savefig(io.BytesIO(), format="eps")
    assert "transparency" not in caplog.text
    assert np.array_equal(rendered(figure), usual)


# Each route has its own way onto a log axis. Other changes are alike for all three.
@pytest.mark.parametrize(
    ("model", "axes"),
    [
        (LogisticRegression(), "log"),
        (SVC(), "log"),
        (TREE, "log"),
        (SVC(), "plain"),
        (TREE, "inverted"),
        (LogisticRegression(), "log afterwards"),
    ],
)
def test_pixels_have_the_colour_of_their_prediction(model, axes):
    X = np.exp(BLOBS[0] / 8)
    y = BLOBS[1]
    ax = bare_axes()
    if axes == "inverted":
        ax.invert_yaxis()
    if axes == "log":
        ax.loglog()
    plot_boundary(ax, model.fit(X, y), X, xlim=(0.05, 5), line_kwargs={"lw": 0}, **PURE)
    if axes == "log afterwards":
        ax.set_xscale("log")
    colours, places = colours_and_places(ax)
    assert np.mean(colours.argmax(axis=1) != model.predict(places)) < 0.01
    assert colours.sum(axis=1).max() < 1.8  # no gap lets the white paper through
    assert ax.yaxis_inverted() == (axes == "inverted")


def test_the_view_is_the_window_and_the_users_choices_stay():
    model = LogisticRegression().fit(*MOONS)
    ax = plt.subplot(xlim=(3, -3), xlabel="mine")
    boundary = plot_boundary(ax, model, *MOONS, legend=False).boundary
    assert (ax.get_xlim(), boundary.xlim, ax.get_xlabel()) == ((3, -3), (-3, 3), "mine")
    assert ax.get_ylim() == boundary.ylim
    assert 1.05 < np.ptp(boundary.ylim) / np.ptp(MOONS[0][:, 1]) < 1.2


@pytest.mark.parametrize(("n", "most"), [(500, 60_000), (1_000_000, 300_000)])
def test_the_pdf_is_small(n, most):
    X, y = make_moons(n, noise=0.3, shuffle=False, random_state=0)
    file = io.BytesIO()
    model = KNeighborsClassifier(15).fit(X[:: n // 500], y[:: n // 500])
    plot_boundary(None, model, X, y).figure_.savefig(file, format="pdf")
    assert file.tell() <= most
