"""What fitplot draws is ordinary matplotlib, before and after the call."""

import io
import pickle
from copy import copy

import matplotlib.pyplot as plt
import numpy as np
import pytest
import shapely
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import same_color
from matplotlib.legend import Legend
from matplotlib.patches import PathPatch
from matplotlib.patheffects import withTickedStroke
from sklearn.datasets import load_iris, make_blobs
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from fitplot import plot_boundary, plot_regression, plot_roc

X, Y = make_blobs(150, centers=[(0, 0), (6, 1), (2, 7)], random_state=0)
MODEL = GaussianNB().fit(X, Y)
LINE = LinearRegression().fit(X[:, :1], X[:, 1])


def boundary(ax=None, **options):
    return plot_boundary(ax, MODEL, X, Y, **options)


def roc(ax=None, **options):
    return plot_roc(ax, y_true=Y == 1, y_score=X.sum(axis=1), mark="youden", **options)


def curve(ax=None, **options):
    return plot_regression(ax, LINE, X[:, :1], X[:, 1], band="confidence", **options)


every_figure = pytest.mark.parametrize("draw", [boundary, roc, curve])


def bare_axes():
    """Ticks take most of the time to draw a figure."""
    return plt.figure(figsize=(4, 3)).add_subplot(xticks=[], yticks=[])


def pixels(figure):
    """Draw a figure, and return its colours (rows, columns, RGB) between 0 and 1."""
    figure.canvas.draw()
    return np.asarray(figure.canvas.buffer_rgba())[..., :3] / np.float32(255)


def colors_at(figure, places):
    x, y = np.transpose(places).astype(int)
    return pixels(figure)[::-1][y, x]


def saved(figure, extension):
    file = io.BytesIO()
    figure.savefig(file, format=extension)
    return file.getvalue()


def entries(legend):
    return [text.get_text() for text in legend.get_texts()]


def crowd(n, n_rare=0):
    """Two overlapping classes, and in their core a rare one that comes first."""
    rows = np.random.default_rng(5).normal(size=(n, 2))
    labels = 1 + np.arange(n) % 2
    rows[:n_rare] /= 4
    labels[:n_rare] = 0
    return GaussianNB().fit(rows, labels), rows, labels


# ---- Memory


@every_figure
def test_a_pickled_figure_remembers_what_is_on_it(draw):
    ax = draw(bare_axes(), name="First").ax_
    twin = pickle.loads(pickle.dumps(ax))
    pictures = [pixels(draw(each, name="Second").figure_) for each in (ax, twin)]
    np.testing.assert_array_equal(*pictures)


def test_what_the_user_has_removed_is_drawn_again():
    first = curve()
    first.scatter_.remove()
    assert curve(first.ax_, name="Again").scatter_ in first.ax_.collections
    first = roc()
    first.chance_.remove()
    assert roc(first.ax_).chance_ in first.ax_.lines


def test_a_new_curve_differs_from_those_that_are_left():
    first = roc(name="First")
    second = roc(first.ax_, name="Second")
    first.line_.remove()
    third = roc(first.ax_, name="Third")
    assert not same_color(third.line_.get_color(), second.line_.get_color())


# ---- Artists


def test_artists_are_of_matplotlib_s_own_classes():
    display = boundary()
    artists = display.points_[0], display.regions_[0], display.borders_, display.legend_
    assert [*map(type, artists)] == [PathCollection, PathPatch, LineCollection, Legend]


@pytest.mark.parametrize(
    "style", [{"edgecolor": "none"}, {"facecolor": "none"}, {"sizes": np.arange(50)}]
)
def test_restyled_points_stay_in_the_legend(style):
    display = boundary(bare_axes())
    plt.setp(display.points_, **style)
    assert entries(boundary(display.ax_, name="B").legend_) == ["0", "1", "2", "B"]
    assert saved(display.figure_, "pdf").startswith(b"%PDF")


def test_borders_can_be_listed_colour_mapped_and_decorated_one_by_one():
    model = DecisionTreeClassifier(random_state=0).fit(X, np.arange(len(X)) % 7)
    display = plot_boundary(bare_axes(), model, X, legend=False)
    lines = shapely.get_parts(list(display.boundary.borders.values()))
    assert len(lines) > 100
    for segment, line in zip(display.borders_.get_segments(), lines, strict=True):
        np.testing.assert_array_equal(segment, line.coords)
    plain = pixels(display.figure_)
    display.borders_.set_path_effects([withTickedStroke()])
    assert pixels(display.figure_).mean() < plain.mean()
    display.borders_.set(path_effects=[], color=None, cmap="bwr")
    display.borders_.set_array(np.arange(len(lines)) % 2)
    with plt.rc_context({"pdf.compression": 0}):
        content = b" ".join(saved(display.figure_, "pdf").split())
    assert b"1 0 0 RG" in content
    assert b"0 0 1 RG" in content


def test_a_misspelt_colour_is_refused():
    with pytest.raises(ValueError, match=r"colors must be colours.*'bleu'"):
        boundary(colors=["red", "bleu", "green"])


def test_fills_have_no_seam_without_their_border():
    options = {"colors": "black", "legend": False, "line_kwargs": {"visible": False}}
    ax = plt.figure().add_axes((0, 0, 1, 1), frameon=False)
    grey = pixels(plot_boundary(ax, MODEL, X, **options).figure_)[3:-3, 3:-3, 0]
    assert grey.max() < np.median(grey) + 0.015 < 0.9


def test_regions_stay_true_on_a_log_scale_that_is_set_afterwards():
    rows = np.random.default_rng(0).uniform(1, 100, (200, 2))
    display = plot_boundary(
        None, lambda r: 1 * (r.sum(axis=1) > 100), rows, legend=False
    )
    display.ax_.set(xscale="log", xlim=(1, 100))
    places = display.ax_.transData.transform([(10, 85), (10, 95)])
    wanted = [display.regions_[label].get_facecolor()[:3] for label in (0, 1)]
    np.testing.assert_allclose(colors_at(display.figure_, places), wanted, atol=0.01)


# ---- Points


def test_a_rare_class_is_drawn_whole_and_on_top():
    model, rows, labels = crowd(60_000, n_rare=90)
    display = plot_boundary(None, model, rows, labels, colors=["red", "blue", "cyan"])
    assert sum(len(points.get_offsets()) for points in display.points_) < 50_000
    rare, *others = display.points_
    assert {*map(tuple, rare.get_offsets())} == {*map(tuple, rows[:90])}
    assert rare.get_zorder() > max(points.get_zorder() for points in others)


def test_values_that_colour_the_rows_share_one_scale_and_stay_with_their_rows():
    display = boundary(scatter_kwargs={"c": X[:, 0], "s": 20 + X[:, 1]})
    for points in display.points_:
        x, y = points.get_offsets().T
        np.testing.assert_array_equal(points.get_array(), x)
        np.testing.assert_array_equal(points.get_sizes(), 20 + y)
        assert points.get_clim() == (X[:, 0].min(), X[:, 0].max())


def test_a_cloud_is_an_image_except_in_postscript():
    display = plot_boundary(bare_axes(), *crowd(6000))
    assert b"colorimage" not in saved(display.figure_, "eps")
    assert b"/Subtype /Image" in saved(display.figure_, "pdf")
    plt.setp(display.points_, rasterized=False)
    assert b"/Subtype /Image" not in saved(display.figure_, "pdf")


def test_the_default_format_and_earlier_files_do_not_change_a_picture():
    usual = pixels(boundary(bare_axes(), shade=True).figure_)
    with plt.rc_context({"savefig.format": "eps"}):
        figure = boundary(bare_axes(), shade=True).figure_
        saved(figure, "eps")
        np.testing.assert_array_equal(pixels(figure), usual)


# ---- Ticks


def test_ticks_are_few_and_follow_a_change_of_the_locator():
    ax = boundary().ax_
    before = len(ax.get_xticks())
    assert before <= 6 + 2  # matplotlib lists one beyond each limit
    ax.locator_params(nbins=20)
    assert len(ax.get_xticks()) > 1.5 * before


def test_the_user_s_ticks_are_kept():
    ax = plt.figure().add_subplot(xticks=[1, 3])
    assert boundary(ax).ax_.get_xticks().tolist() == [1, 3]


def test_a_narrow_range_of_probability_has_ticks():
    model = GaussianNB().fit(X[:, :1], Y == 1)
    ticks = plot_boundary(None, model, X[:, :1], ylim=(0.85, 1)).ax_.get_yticks()
    assert np.count_nonzero((ticks > 0.84) & (ticks < 1.01)) >= 3


def test_an_axis_can_be_turned_into_dates_afterwards():
    rows = X * 9 + 20_100
    ax = plot_boundary(None, LogisticRegression().fit(rows, Y), rows, Y).ax_
    ax.xaxis_date()
    labels = [label.get_text() for label in ax.get_xticklabels()]
    assert len(set(labels)) == len(labels) > 2
    assert all("-" in label for label in labels)


# ---- Legends


@pytest.mark.parametrize("is_rebuilt", [False, True])
def test_a_key_shows_the_marker_on_the_fill(is_rebuilt):
    display = boundary(ax=plt.figure(dpi=200).add_subplot())
    legend = display.legend_
    if is_rebuilt:  # as seaborn's move_legend does
        legend = display.ax_.legend(legend.legend_handles, entries(legend))
    display.ax_.set_axis_off()
    display.figure_.draw_without_rendering()
    key = legend.legend_handles[1]
    left, middle, _ = key.get_transform().transform(key.get_xydata())
    wanted = display.points_[1].get_facecolor()[0], display.regions_[1].get_facecolor()
    seen = colors_at(display.figure_, [middle, left + 4])
    np.testing.assert_allclose(seen, np.array(wanted)[:, :3], atol=0.02)


def test_a_later_call_keeps_the_legend_s_title():
    display = curve(name="First")
    display.legend_.set_title("Fits")
    assert curve(display.ax_, name="Second").legend_.get_title().get_text() == "Fits"


@pytest.mark.parametrize("options", [{}, {"compare": True, "max_fpr": 0.3}])
def test_a_tall_legend_leaves_the_axes_and_stays_on_the_page(options):
    rng = np.random.default_rng(2)
    names = ["Nearest neighbours", "Neural network", "Naive Bayes", "Blood pressure"]
    scores = {name: (Y == 1) + rng.normal(size=len(Y)) * 2 for name in names}
    with plt.style.context("fitplot.paper"):
        display = plot_roc(None, y_true=Y == 1, y_score=scores, **options)
        display.figure_.draw_without_rendering()
    box = display.legend_.get_window_extent()
    assert not box.overlaps(display.ax_.bbox)
    assert display.figure_.bbox.count_contains(box.corners()) == 4


@every_figure
def test_a_plain_legend_has_the_same_entries(draw):
    display = draw(name="Model")
    assert sorted(entries(display.ax_.legend())) == sorted(entries(display.legend_))


@every_figure
@pytest.mark.parametrize(("loc", "corner"), [("lower left", 0), ("upper right", 1)])
def test_legend_takes_a_location(draw, loc, corner):
    display = draw(legend=loc)
    display.ax_.apply_aspect()
    box = display.legend_.get_window_extent().transformed(
        display.ax_.transAxes.inverted()
    )
    np.testing.assert_allclose(box.get_points()[corner], corner, atol=0.03)


@every_figure
def test_an_unknown_location_is_refused_before_drawing(draw):
    ax = plt.figure().add_subplot()
    children = ax.get_children()
    with pytest.raises(ValueError, match=r"legend must be .*lower left.*'bottom'"):
        draw(ax, legend="bottom")
    assert ax.get_children() == children


def test_a_name_that_a_class_has_too_gets_its_own_entry():
    assert entries(boundary(name="1").legend_) == ["0", "1", "2", "1"]


def test_the_user_s_labels_are_listed_and_kept():
    display = roc(name="First")
    display.line_.set_label("Renamed")
    display.ax_.plot([0.5], [0.9], "o", label="Reader")
    assert {"Renamed", "Reader"} < {*entries(roc(display.ax_, name="Second").legend_)}


def test_a_legend_can_be_moved_and_copied():
    display = boundary(bare_axes())
    display.legend_.set_loc("center")
    moved = pixels(display.figure_)
    centre = display.ax_.transAxes.transform((0.5, 0.5))
    assert display.legend_.get_window_extent().contains(*centre)
    display.ax_.add_artist(copy(display.legend_))
    display.legend_.remove()
    np.testing.assert_array_equal(pixels(display.figure_), moved)


def test_a_legend_that_leaves_its_panel_does_not_push_others_onto_their_curves():
    rng = np.random.default_rng(1)
    y = np.arange(300) % 2
    axs = plt.subplots(1, 2, figsize=(7, 3.6), layout="constrained")[1]
    for ax, n_models, gap in zip(axs, (3, 6), (1.2, 0.2), strict=True):
        scores = {f"Model {k}": gap * y + rng.normal(size=300) for k in range(n_models)}
        plot_roc(ax, y_true=y, y_score=scores, compare=n_models > 3)
    axs[0].figure.draw_without_rendering()
    for ax in axs:
        box = ax.get_legend().get_window_extent()
        for line in ax.get_legend_handles_labels()[0]:
            assert not box.count_contains(ax.transData.transform(line.get_xydata()))


def test_a_legend_that_is_placed_again_keeps_its_words():
    axs = plt.subplots(1, 2, figsize=(6, 3), layout="constrained")[1]
    rows = np.column_stack([X[:, 0], Y])
    model = LinearRegression().fit(rows, X[:, 1])
    display = plot_regression(axs[0], model, rows, X[:, 1], by=1)
    first = display.legend_
    labels = axs[0].get_legend_handles_labels()[1]
    rng = np.random.default_rng(1)
    scores = {f"Model {k}": rng.normal(size=len(Y)) + (Y == 1) / 4 for k in range(8)}
    plot_roc(axs[1], y_true=Y == 1, y_score=scores)
    second = axs[0].get_legend()
    assert second is not first
    assert display.legend_ is second
    assert entries(second) == entries(first)
    assert second.get_title().get_text() == first.get_title().get_text() != ""
    assert second.get_alignment() == first.get_alignment()
    assert axs[0].get_legend_handles_labels()[1] == labels


def test_a_lambda_has_a_name_that_a_reader_understands():
    display = plot_boundary(boundary().ax_, lambda rows: 1 * (rows[:, 0] > 3), X, Y)
    assert entries(display.legend_)[-2:] == ["GaussianNB", "Function"]


def test_large_fonts_neither_cut_off_a_label_nor_hide_a_border():
    rows, labels = load_iris(return_X_y=True, as_frame=True)
    model = LogisticRegression(max_iter=1000).fit(rows, labels)
    names = ["setosa", "versicolor", "virginica"]
    with plt.rc_context({"font.size": 18, "legend.fontsize": 16.5}):
        display = plot_boundary(None, model, rows, labels, class_names=names)
        display.figure_.draw_without_rendering()
    ax = display.ax_
    box = display.legend_.get_window_extent()
    assert ax.yaxis.label.get_window_extent().y1 < display.figure_.bbox.y1
    for path in display.borders_.get_paths():
        assert not path.transformed(ax.transData).intersects_bbox(box, filled=False)


@pytest.mark.parametrize("has_note", [(True, False), (False, True)])
def test_the_titles_of_a_row_are_level_above_any_notes(has_note):
    figure, axs = plt.subplots(1, 2, figsize=(7, 3), layout="constrained")
    rows = np.column_stack([X, X[::-1, 0]])
    model = LinearRegression().fit(rows, Y)
    for ax, note in zip(axs, has_note, strict=True):
        plot_regression(ax, model, rows, features=0, note=note)
        ax.set_title("Title")
    figure.draw_without_rendering()
    left, right = (ax.title.get_window_extent().y0 for ax in axs)
    assert left == pytest.approx(right, abs=0.5)


def test_a_legend_has_the_same_numbers_in_any_room():
    scores = {f"Model {k}": X[:, 0] + k * X[:, 1] / 9 for k in range(3)}
    words = []
    for inches in 2.5, 9:
        ax = plt.figure(figsize=(inches, inches)).add_subplot()
        legend = plot_roc(ax, y_true=Y == 1, y_score=scores).legend_
        words.append(" ".join(entries(legend)).replace(":", "").split())
    assert words[0] == words[1]


def test_with_no_layout_engine_a_legend_still_leaves_a_full_axes():
    rows = np.random.default_rng(0).random((900, 2))
    labels = np.char.add("A class of rows ", (rows[:, 0] * 6).astype(int).astype(str))
    figure, ax = plt.subplots(figsize=(4, 3))
    display = plot_boundary(ax, GaussianNB().fit(rows, labels), rows, labels)
    figure.draw_without_rendering()
    box = display.legend_.get_window_extent()
    assert not box.overlaps(ax.bbox)
    assert figure.bbox.count_contains(box.corners()) == 4


@pytest.mark.parametrize("inches", [2.5, 4, 9])
def test_repeated_calls_share_one_note_of_two_lines(inches):
    rows = np.random.default_rng(0).normal(size=(200, 12))
    model = LinearRegression().fit(rows, rows.sum(axis=1))
    ax = plt.figure(figsize=(inches, 3)).add_subplot()
    notes = {
        plot_regression(ax, model, rows, features=0, at={1: value}).note_
        for value in range(4)
    }
    (note,) = notes
    assert 1 <= len(note.get_text().splitlines()) <= 2
    assert note.get_window_extent().width <= ax.bbox.width


def test_a_category_has_intervals_where_a_curve_has_a_band():
    rows = 1.0 * (Y[:, None] == 2)
    model = LinearRegression().fit(rows, X[:, 1])
    display = plot_regression(None, model, rows, X[:, 1], band="confidence")
    assert entries(display.legend_)[0].startswith("95% confidence interval")
