"""Several Axes in one call make one figure, in the same way for all six helpers."""

import io
import pickle
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import fitplot

X, Y = make_classification(200, n_features=2, n_redundant=0, flip_y=0.3, random_state=1)
MODELS = {
    "Linear": LogisticRegression().fit(X, Y),
    "Bayes": GaussianNB().fit(X, Y),
    "Tree": DecisionTreeClassifier(min_samples_leaf=20, random_state=0).fit(X, Y),
}
HELPERS = [name for name in fitplot.__all__ if name.startswith("plot_")]
every_helper = pytest.mark.parametrize("helper", HELPERS)


def draw(helper, ax, models=MODELS, **options):
    if helper == "plot_regression":
        options["features"] = 0
    return getattr(fitplot, helper)(ax, models, X, Y, **options)


def shows_ticks(axis):
    return any(label.get_visible() for label in axis.get_ticklabels())


@every_helper
def test_each_model_gets_a_titled_panel_in_one_window(helper):
    figure, grid = plt.subplots(2, 2, figsize=(7, 6))
    display = draw(helper, grid)
    *used, spare = grid.flat

    assert [panel.ax_ for panel in display.panels.values()] == used
    assert display.panels["Linear"] is display
    assert [ax.get_title() for ax in used] == list(MODELS)
    assert not spare.get_visible()
    assert len({(ax.get_xlim(), ax.get_ylim()) for ax in used}) == 1
    assert len(figure.legends) <= 1
    assert all(name in display.caption() for name in MODELS)

    # The panel over the hidden Axes is the lowest of its column.
    assert [bool(ax.get_xlabel()) for ax in used] == [False, True, True]
    assert [shows_ticks(ax.xaxis) for ax in used] == [False, True, True]
    assert [bool(ax.get_ylabel()) for ax in used] == [True, False, True]
    used[1].set_ylim(0.2, 0.4)
    assert used[0].get_ylim() == (0.2, 0.4)

    twin = pickle.loads(pickle.dumps(display))
    assert twin.caption() == display.caption()
    for panel in twin.panels.values():
        panel.ax_.set_axis_off()  # whose ticks take most of the time to draw
    twin.figure_.savefig(io.BytesIO(), dpi=20)


@every_helper
@pytest.mark.parametrize(
    ("n_axes", "models", "cause"),
    [(2, MODELS, "each of the 3 panels"), (3, MODELS["Bayes"], "nothing to split by")],
)
def test_a_wrong_number_of_axes_is_refused_before_drawing(
    helper, n_axes, models, cause
):
    _, grid = plt.subplots(1, n_axes)
    before = [ax.get_children() for ax in grid]
    with pytest.raises(ValueError, match=cause):
        draw(helper, grid, models)
    assert [ax.get_children() for ax in grid] == before


def test_a_polar_axes_is_refused():
    with pytest.raises(ValueError, match=r"flat and rectangular\. Got a polar"):
        draw("plot_roc", plt.subplot(polar=True))


def test_axes_of_several_figures_are_refused():
    with pytest.raises(ValueError, match="one figure"):
        draw("plot_roc", [plt.figure().add_subplot() for _ in MODELS])


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_the_legend_and_the_bar_have_room_with_or_without_an_engine(layout):
    figure, grid = plt.subplots(1, 3, figsize=(7, 2.8), layout=layout, sharey=True)
    display = draw("plot_boundary", grid, shade=True)
    figure.draw_without_rendering()

    assert figure.legends == [display.legend_]
    assert not any(ax.get_legend() for ax in grid)
    assert bool(figure.get_layout_engine()) == bool(layout)
    boxes = [part.get_tightbbox() for part in (*figure.axes, display.legend_)]
    assert len(boxes) == 5
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.count_contains(box.corners()) == 4 for box in boxes)


def test_two_calls_may_each_take_a_row_of_one_figure():
    figure, (top, bottom) = plt.subplots(2, 3, figsize=(7, 5), layout="constrained")
    boundaries = draw("plot_boundary", top)
    draw("plot_roc", bottom)
    assert not figure.legends
    assert boundaries.legend_ is top[0].get_legend() is not None
    assert all(ax.get_xlabel() for ax in top)
    assert top[0].get_xlim() != bottom[0].get_xlim()


def test_what_all_panels_hold_is_said_once():
    rows = np.column_stack([X, np.full(len(X), 7.0) + np.arange(len(X)) % 3])
    models = {"a": GaussianNB().fit(rows, Y), "b": LogisticRegression().fit(rows, Y)}
    figure, grid = plt.subplots(1, 2, figsize=(7, 3))
    fitplot.plot_boundary(grid, models, rows, Y, features=[0, 1])
    texts = [text.get_text() for text in figure.findobj(plt.Text)]
    assert sum("x2 = 8" in text for text in texts) == 1


@pytest.mark.parametrize("bar", ["ours", "of the shading", "of points"])
def test_a_second_call_on_a_grid_replaces_its_legend_beside_any_bar(bar):
    layout = None if bar == "ours" else "constrained"
    figure, grid = plt.subplots(1, 3, figsize=(7, 3), layout=layout)
    first = draw("plot_boundary", grid, shade=True, colorbar=bar == "ours")
    if bar == "of the shading":
        figure.colorbar(first.shade_, ax=grid)
    elif bar == "of points":
        figure.colorbar(grid[0].scatter(*X.T, c=Y), ax=grid)
    display = draw("plot_boundary", grid, errors=True)
    assert figure.legends == [display.legend_]
    assert display.legend_.texts[-1].get_text() == "Misclassified"


def test_the_titles_of_square_panels_stay_on_the_page():
    figure, grid = plt.subplots(1, 3, figsize=(9, 3.6), layout="constrained")
    draw("plot_calibration", grid)
    figure.draw_without_rendering()
    assert max(ax.title.get_window_extent().y1 for ax in grid) <= figure.bbox.y1


def test_long_titles_do_not_run_into_each_other():
    figure, grid = plt.subplots(1, 3, figsize=(4.5, 3))
    draw("plot_boundary", grid, {f"A very long {k} name": MODELS[k] for k in MODELS})
    figure.draw_without_rendering()
    boxes = [ax.title.get_window_extent() for ax in grid]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
