"""The quicker ways of drawing give the pictures that matplotlib's own would."""

import io
import pickle
import re
from copy import copy

import matplotlib.pyplot as plt
import numpy as np
import pytest
import shapely
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.colors import same_color
from matplotlib.legend import Legend
from matplotlib.patheffects import withTickedStroke
from sklearn.datasets import make_blobs
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from fitplot import plot_boundary
from fitplot._drawing import paths, ticks

X, Y = make_blobs(330, centers=11, random_state=0)
MODEL = GaussianNB().fit(X, Y)
BY_SCATTER = {"scatter_kwargs": {"zorder": 2}}  # any keyword goes to `Axes.scatter`


def draw(layout=None, **options):
    ax = plt.figure(layout=layout).add_subplot()
    return plot_boundary(ax, MODEL, X, Y, **options)


def pixels(display):
    display.figure_.canvas.draw()
    return np.array(display.figure_.canvas.buffer_rgba())


def saved_pdf(display, **saving):
    file = io.BytesIO()
    with plt.rc_context({"pdf.compression": 0}), PdfPages(file) as pages:
        pages.savefig(display.figure_, **saving)
    return file.getvalue()


def marker_places(display, **saving):
    """Run the page's moves, and return where it paints each marker."""
    steps = rb"1\s0\s0\s1\s(\S+)\s(\S+)\scm\s/(M\d+)\sDo|\s([qQ])(?=\s)"
    stack, places = [np.zeros(2)], []
    for x, y, name, state in re.findall(steps, saved_pdf(display, **saving)):
        if name:
            stack[-1] = stack[-1] + np.array([float(x), float(y)])
            places.append([*stack[-1], int(name[1:])])
        else:
            stack = [*stack, stack[-1]] if state == b"q" else stack[:-1]
    return np.array(places)


@pytest.mark.parametrize("markers", [None, "x"])
def test_points_look_as_scatter_draws_them(markers):
    ours, theirs = (
        draw(markers=markers, legend=False, **by) for by in ({}, BY_SCATTER)
    )
    np.testing.assert_array_equal(pixels(ours), pixels(theirs))


@pytest.mark.parametrize(
    ("options", "saving"),
    [
        ({}, {}),
        ({"layout": "constrained"}, {"bbox_inches": "tight"}),
        ({"xlim": (-9, 9), "ylim": (9, -9)}, {}),
    ],
)
def test_a_pdf_has_each_marker_where_matplotlib_puts_it(options, saving):
    ours = marker_places(draw(legend=False, **options), **saving)
    theirs = marker_places(draw(legend=False, **options, **BY_SCATTER), **saving)
    assert len(theirs) > 250
    np.testing.assert_allclose(ours, theirs, atol=1e-3)


def test_points_can_be_restyled_and_rasterized_afterwards():
    displays = draw(legend=False), draw(legend=False, **BY_SCATTER)
    for display in displays:
        display.points_[0].set(sizes=np.arange(30) * 9, alpha=0.5)
        display.points_[1].set_rasterized(True)
    np.testing.assert_array_equal(*map(pixels, displays))
    ours, theirs = (marker_places(display)[:270, :2] for display in displays)
    np.testing.assert_allclose(ours, theirs, atol=1e-3)


@pytest.mark.parametrize("style", ["default", "fitplot.paper", "dark_background"])
def test_keys_look_as_a_marker_over_a_box(style):
    keys = []
    large = {"figure.dpi": 600, "figure.figsize": (3, 2.5), "path.snap": False}
    with plt.style.context([style, large]):
        for display in (draw(), draw(**BY_SCATTER)):
            image = pixels(display)[::-1].astype(float)
            boxes = (key.get_window_extent() for key in display.legend_.legend_handles)
            corners = (box.p0.astype(int) for box in boxes)
            keys.append([image[y + 2 : y + 52, x + 2 : x + 80] for x, y in corners])
    assert np.std(keys[1], axis=(1, 2)).max(axis=1).min() > 5  # each has its marker
    # Agg moves its own markers to whole pixels, which keeps the amount of ink.
    np.testing.assert_allclose(*np.mean(keys, axis=(2, 3)), atol=0.4)
    assert np.abs(np.subtract(*keys)).mean(axis=(1, 2, 3)).max() < 4


def test_copied_ticks_behave_as_matplotlib_s_own(monkeypatch):
    def pictures():
        display = draw()
        display.ax_.grid(color="red")
        display.ax_.set_xlim(-10, 10)
        yield pixels(display)
        plt.setp(display.ax_.get_xticklabels(), rotation=40, size=7)
        display.ax_.get_yticklabels()[1].set(weight="bold", color="blue")
        display.ax_.set_xlim(0, 5)  # one more tick
        display.ax_.tick_params(direction="in", right=True)
        yield pixels(pickle.loads(pickle.dumps(display)))

    ours = list(pictures())
    monkeypatch.setattr(ticks, "copy_ticks", lambda *_: None)
    np.testing.assert_array_equal(ours, list(pictures()))


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_axis_labels_clear_the_ticks_anew_at_each_draw(layout):
    ours, plain = pickle.loads(pickle.dumps(draw(layout))), draw(layout)
    del plain.ax_.xaxis.draw, plain.ax_.yaxis.draw
    np.testing.assert_array_equal(pixels(ours), pixels(plain))
    before = ours.ax_.yaxis.label.get_window_extent().x1 - ours.ax_.bbox.x0
    for display in (ours, plain):
        display.ax_.yaxis.set_major_formatter("{x:.3f} m")
        display.ax_.tick_params(labelsize=15, rotation=30)
    np.testing.assert_array_equal(pixels(ours), pixels(plain))
    assert ours.ax_.yaxis.label.get_window_extent().x1 - ours.ax_.bbox.x0 < before - 20


def test_an_axis_can_be_rasterized():
    display = draw()
    display.ax_.xaxis.set_rasterized(True)
    assert b"/Subtype /Image" in saved_pdf(display)


def test_ticks_are_an_array_of_the_caller_s_own():
    ax = draw(xlim=(-10, 10)).ax_
    places = ax.get_xticks()
    places *= 2
    np.testing.assert_array_equal(places, [-20, -10, 0, 10, 20])
    np.testing.assert_array_equal(ax.get_xticks(), [-10, -5, 0, 5, 10])


def test_ticks_follow_a_change_of_the_locator():
    ax = draw().ax_
    before = len(ax.get_xticks())
    ax.locator_params(nbins=20)
    assert len(ax.get_xticks()) > 2 * before


def test_a_copied_tick_label_has_no_share_in_another_s_box():
    ax = draw().ax_
    plt.setp(ax.get_xticklabels(), backgroundcolor="yellow")
    ax.locator_params(nbins=20)
    ax.get_xticklabels()[-1].set_backgroundcolor("red")
    assert same_color(ax.get_xticklabels()[0].get_bbox_patch().get_fc(), "yellow")


def test_a_legend_made_from_the_keys_has_their_markers():
    display = draw()
    legend = display.ax_.legend(display.legend_.legend_handles, list("abcdefghijk"))
    image = pixels(display)[::-1] / 255
    for key, points in zip(legend.legend_handles, display.points_, strict=False):
        x, y = key.get_window_extent().get_points().mean(axis=0).astype(int)
        np.testing.assert_allclose(image[y, x], points.get_facecolor()[0], atol=0.1)


def test_borders_that_share_a_path_are_listed_and_decorated_one_by_one():
    noise = np.arange(len(X)) % 5
    model = DecisionTreeClassifier(random_state=0).fit(X, noise)
    display = plot_boundary(None, model, X)
    lines = shapely.get_parts(list(display.boundary.borders.values()))
    assert len(display.borders_.get_paths()) < len(lines)
    for segment, line in zip(display.borders_.get_segments(), lines, strict=True):
        np.testing.assert_array_equal(segment, line.coords)
    plain = pixels(display)
    display.borders_.set_path_effects([withTickedStroke()])
    assert pixels(display).mean() < plain.mean()


def test_borders_in_a_pdf_keep_colours_of_their_own():
    content = saved_pdf(draw(line_kwargs={"colors": ["#f00", "#00f"]}))
    assert re.search(rb"1\s0\s0\sRG", content)
    assert re.search(rb"0\s0\s1\sRG", content)


def test_a_pdf_has_each_region_and_border_where_matplotlib_puts_it(monkeypatch):
    def corners():
        with plt.rc_context({"path.simplify": False}):
            content = saved_pdf(draw())
        found = re.findall(rb"(\S+)\s(\S+)\s[ml]\s", content)
        return np.array(found, dtype=float)

    ours = corners()
    monkeypatch.setattr(paths, "terse", lambda renderer, _: renderer)
    assert 1e-4 < np.abs(ours - corners()).max() < 6e-4


def test_a_legend_is_measured_anew_at_each_draw():
    ours, plain = pickle.loads(pickle.dumps(draw())), draw()
    plain.legend_.draw = lambda renderer: Legend.draw(plain.legend_, renderer)
    before = pixels(ours)
    for display in (ours, plain):
        display.legend_.get_texts()[0].set(text="a long name", size=14)
    assert (pixels(ours) != before).any()
    np.testing.assert_array_equal(pixels(ours), pixels(plain))


def test_a_legend_can_be_rasterized_and_copied():
    display = draw()
    display.legend_.set_rasterized(True)
    assert b"/Subtype /Image" in saved_pdf(display)
    display.legend_.set_visible(False)
    hidden = pixels(display)
    display.ax_.add_artist(copy(display.legend_))
    display.legend_.set_visible(True)
    display.legend_.remove()
    np.testing.assert_array_equal(pixels(display), hidden)


def test_new_limits_take_in_the_points_as_they_do_those_of_scatter():
    views = []
    for display in (draw(), draw(**BY_SCATTER)):
        display.ax_.plot([0, 1], [0, 1])
        display.ax_.relim()
        display.ax_.autoscale()
        views.append(display.ax_.axis())
    assert views[0] == views[1]
