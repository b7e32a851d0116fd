"""Regions too intricate for vectors are an image, which is as true as they are."""

import base64
import io
import pickle
import re
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.image import imread
from sklearn.datasets import make_blobs
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from fitplot import BoundaryDisplay, compute_boundary, plot_boundary
from fitplot.boundary import result
from fitplot.boundary.regions import tiling

from judging import BLOBS, SQUARE, UNIT, assert_true, vertices

RNG = np.random.default_rng(1)
RANDOM = RNG.random((2000, 2)) + 1, RNG.choice(list("abcde"), 2000)
PART = {"xlim": (1.1, 1.7), "ylim": (1.4, 1.7)}
IS_IN_PART = ((RANDOM[0] > (1.1, 1.4)) & (RANDOM[0] < 1.7)).all(axis=1)
ROWS_IN_PART = [part[IS_IN_PART] for part in RANDOM]
COLORS = ["red", "lime", "blue", "yellow", "cyan"]
BARE = {"colors": COLORS, "fill_kwargs": {"alpha": 1}, "legend": False}


@pytest.fixture(scope="module")
def forest():
    return RandomForestClassifier(3, random_state=0).fit(*RANDOM)


@contextmanager
def any_regions_as_a_texture():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tiling, "_MOST_MOVES", -1)
        yield


@pytest.fixture(scope="module")
def texture(forest):
    """A part of a texture, which is as dense as the whole but quicker to draw."""
    with any_regions_as_a_texture():
        return compute_boundary(forest, *ROWS_IN_PART, **PART)


def saved(figure, format, **keywords):
    file = io.BytesIO()
    figure.savefig(file, format=format, **keywords)
    return file.getvalue()


def whole_page(inches=(2, 1.5)):
    """Return an Axes that fills its figure."""
    ax = Figure(inches).add_axes((0, 0, 1, 1))
    ax.set_axis_off()
    return ax


def page(ax, dpi=300):
    """Return the pixels of a figure as bytes (y, x, 4)."""
    pixels = np.frombuffer(saved(ax.figure, "rgba", dpi=dpi), dtype=np.uint8)
    return pixels.reshape(round(ax.figure.get_figheight() * dpi), -1, 4)


def share_as_predicted(ax, pixels, model, colors=COLORS):
    """Compare random pixels of an image of the whole Axes with `predict`."""
    i, j = np.random.default_rng(0).integers(pixels.shape[:2], size=(5000, 2)).T
    shares = np.c_[(j + 0.5) / pixels.shape[1], 1 - (i + 0.5) / pixels.shape[0]]
    points = (ax.transAxes + ax.transData.inverted()).transform(shares)
    codes = np.searchsorted(model.classes_, model.predict(points))
    expected = 255 * to_rgba_array(colors)[codes]
    return np.mean((pixels[i, j] == expected).all(axis=1))


@pytest.mark.parametrize(
    "model",
    [RandomForestClassifier(50, random_state=0), KNeighborsClassifier(15)],
)
def test_random_labels_make_a_small_pdf(model):
    display = plot_boundary(Figure().add_subplot(), model.fit(*RANDOM), *RANDOM)
    assert len(saved(display.figure_, "pdf")) < 300_000
    assert display.ax_.images
    assert display.boundary.agreement == 1


def test_the_geometry_of_a_texture_stays_exact(texture, forest):
    assert (texture.exact, texture.agreement) == (True, 1)
    assert_true(pickle.loads(pickle.dumps(texture)), forest, most=0)


def test_diverged_boosting_is_exact():
    X, y = make_blobs(1500, centers=8, cluster_std=3.5, random_state=2)
    model = GradientBoostingClassifier(
        learning_rate=0.7, n_estimators=50, max_features=1, random_state=0
    ).fit(X, y)
    assert np.abs(model.decision_function(X)).max() > 100
    boundary = compute_boundary(model, X, y)
    assert (boundary.exact, boundary.agreement) == (True, 1)
    assert len(vertices(boundary)) > 100_000  # which is no reason to sample


def test_the_image_follows_the_view_and_the_style(texture, forest):
    ax = whole_page()
    display = BoundaryDisplay(texture).plot(ax, scatter_kwargs={"s": 0}, **BARE)
    ax.set(xscale="log", xlim=(1.1, 1.7), ylim=(1.52, 1.5))
    display.regions_["b"].set_color("magenta")
    display.borders_.remove()
    encoded = re.search(rb'base64,([^"]*)"', saved(ax.figure, "svg"))[1]
    colors = [COLORS[0], "magenta", *COLORS[2:]]
    assert share_as_predicted(ax, page(ax, 600), forest, colors) > 0.999
    assert imread(io.BytesIO(base64.b64decode(encoded))).shape[:2] == (900, 1200)


def test_the_image_stays_within_its_window(texture):
    ax = whole_page()
    BoundaryDisplay(texture).plot(ax, scatter_kwargs={"s": 0}, **BARE)
    low, high = texture.xlim
    ax.set_xlim(low, 2 * high - low)
    is_blank = (page(ax) == 255).all(axis=(0, 2))
    assert not is_blank[:300].any()
    assert is_blank[301:].all()  # matplotlib 3.10 rounds the width up
    ax.set_xlim(5, 6)
    assert (page(ax) == 255).all()


@pytest.mark.parametrize(
    ("width", "dpi", "most"), [(0.2, 600, 0.06), (0.6, 600, 0.1), (0.2, 100, 0.03)]
)
def test_the_image_looks_like_the_vectors(texture, width, dpi, most):
    pages = []
    for vectors in {}, {"rasterized": False}:
        ax = whole_page(inches=(1, 0.75))
        style = {"linewidth": width, **vectors}
        display = BoundaryDisplay(texture).plot(ax, line_kwargs=style, legend=False)
        assert bool(display.borders_.get_segments()) == bool(vectors) != bool(ax.images)
        ax.set(xlim=(1.4, 1.45), ylim=(1.4, 1.45))
        pages.append(page(ax, dpi) / np.float32(255))
    assert np.sqrt(np.mean((pages[0] - pages[1]) ** 2)) < most


@pytest.mark.parametrize("style", [{"hatches": True}, {"fill": False}])
def test_what_an_image_cannot_show_stays_vectors(texture, style):
    display = BoundaryDisplay(texture).plot(whole_page(), **style)
    assert display.borders_.get_segments()
    assert not display.ax_.images


def test_too_many_vectors_are_drawn_to_a_dot(forest, texture, monkeypatch):
    monkeypatch.setattr(result, "_MOST_DRAWN", 1000)
    ax = whole_page()
    hidden = {"linewidth": 0, "rasterized": False}
    X, _ = ROWS_IN_PART
    with any_regions_as_a_texture():
        display = plot_boundary(ax, forest, X, line_kwargs=hidden, **PART, **BARE)
    ax.set(xlim=(1.3, 1.4), ylim=(1.6, 1.7))
    assert not ax.images
    assert share_as_predicted(ax, page(ax, 600), forest) > 0.85
    drawn = np.vstack(display.borders_.get_segments())[:, 0]
    low, high = display.boundary.xlim
    cells = (drawn[np.isfinite(drawn)] - low) / (high - low) * 1600
    assert np.abs(cells - cells.round()).max() < 1e-6
    assert display.boundary.regions == texture.regions  # which stay exact


def test_clear_borders_hide_nothing(texture, forest):
    ax = whole_page(inches=(1, 0.75))
    style = {"alpha": 0, "linewidth": 1}
    BoundaryDisplay(texture).plot(
        ax, line_kwargs=style, scatter_kwargs={"s": 0}, **BARE
    )
    assert share_as_predicted(ax, page(ax, 600), forest) > 0.999


def test_a_hidden_region_is_not_black_in_postscript(texture):
    display = BoundaryDisplay(texture).plot(whole_page(inches=(1, 0.75)))
    display.regions_["a"].set_visible(False)
    pixels = saved(display.figure_, "eps").partition(b"colorimage")[2]
    assert b"f" * 60 in pixels
    assert b"0" * 60 not in pixels


def test_rescaling_finds_the_window_again(texture):
    ax = BoundaryDisplay(texture).plot(Figure((2, 1.5)).add_subplot()).ax_
    ax.relim()
    ax.autoscale()
    assert ax.get_xlim() == pytest.approx(texture.xlim, abs=0.06)


def test_saving_and_pickling_leave_the_picture_as_it_is(texture):
    figure = BoundaryDisplay(texture).plot(Figure((2, 1.5)).add_subplot()).figure_
    before = saved(figure, "rgba")
    assert b"/Image" in saved(figure, "pdf")
    assert saved(figure, "rgba") == before
    assert saved(pickle.loads(pickle.dumps(figure)), "rgba") == before


def image_of(model, X, **options):
    """Draw any regions as a texture, without borders."""
    with any_regions_as_a_texture():
        ax = whole_page(inches=(1, 0.75))
        options = BARE | options
        display = plot_boundary(ax, model, X, line_kwargs={"linewidth": 0}, **options)
    assert ax.images
    return ax, display.boundary


@pytest.mark.parametrize(
    "model",
    [
        LogisticRegression(),
        GaussianNB(),
        KNeighborsClassifier(),
        DecisionTreeClassifier(random_state=0),
    ],
)
@settings(max_examples=2)
@given(seed=st.integers(0, 10**6))
def test_the_image_of_any_regions_is_true(model, seed):
    X = np.random.default_rng(seed).normal(size=(25, 2))
    model.fit(X, np.arange(25) % 5)
    ax, boundary = image_of(model, X)
    assert boundary.agreement == 1
    assert share_as_predicted(ax, page(ax, 600), model) > 0.997


@pytest.mark.parametrize("weights", [(1, -1), (-1, 1), (1, 1), (0, 1), (1, 0)])
def test_a_border_through_the_corners_of_the_window(weights):
    model = LogisticRegression().fit(BLOBS[0], BLOBS[1] > 0)
    model.coef_[0] = weights
    model.intercept_[0] = 0
    ax, _ = image_of(model, SQUARE, colors=COLORS[:2], **UNIT)
    assert share_as_predicted(ax, page(ax, 600), model) > 0.999
