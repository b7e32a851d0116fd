"""Several Axes in one call, and the looks that levels keep."""

import pickle

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.tree import DecisionTreeRegressor

from fitplot import RegressionDisplay, compute_regression, plot_regression

TOWNS = ["north", "south", "west"]


def grid(n, projection=None, layout="constrained"):
    """Some Axes. With a layout of its own, the figure is not arranged until drawn."""
    figure = Figure(figsize=(9, 3), layout=layout)
    return figure.subplots(1, n, subplot_kw={"projection": projection})


def texts(legend):
    return [text.get_text() for text in legend.get_texts()]


def looks(display):
    """The colour, dash and marker of each level."""
    found = {}
    for (level, fit), line in zip(
        display.regressions.items(), display.lines_, strict=True
    ):
        dots = next(d for d in display.points_ if fit.observed[0] in d.get_offsets())
        marker = dots.get_paths()[0].vertices.tolist()
        found[level] = to_hex(line.get_color()), line.get_linestyle() == "-", marker
    return found


def test_each_level_gets_a_panel_with_its_rows(exact_houses):
    model, X, _ = exact_houses
    axes = grid(4, layout=None)
    first = plot_regression(
        axes, *exact_houses, features="area", by="town", band="confidence"
    )
    assert first is first.panels["north"]
    assert [ax.get_title() for ax in axes[:3]] == list(first.panels) == TOWNS
    assert not axes[3].get_visible()

    for ax, (town, panel) in zip(axes, first.panels.items(), strict=False):
        x, height = panel.line_.get_data()
        rows = X.iloc[[0] * len(x)].assign(**panel.regression.held, area=x)
        assert (panel.ax_, panel.regression.held["town"]) == (ax, town)
        assert height == pytest.approx(model.predict(rows))
        assert list(panel.scatter_.get_offsets()[:, 0]) == list(
            X["area"][X.town == town]
        )
        assert ax.get_ylim() == axes[0].get_ylim()
        assert ax.get_legend() is None
    assert [bool(ax.get_ylabel()) for ax in axes[:3]] == [True, False, False]
    assert [texts(legend) for legend in first.figure_.legends] == [
        [first.regression.band_name]
    ]
    assert "Panels: town" in first.note_.get_text()
    assert "a panel for each level of town" in first.panels["west"].caption()


def test_a_panel_draws_all_its_figure_again_or_itself_alone(ax):
    first = plot_regression(grid(2), {"Sine": np.sin, "Root": np.sqrt}, np.arange(5))
    assert list(first.plot(grid(2)).panels) == ["Sine", "Root"]
    assert not first.plot(ax).panels
    assert "Root" not in first.caption()


def test_contours_share_one_scale_and_one_bar(hill):
    axes = grid(2, layout=None)
    models = {"Low": lambda X: X[:, 0] - 30, "High": lambda X: X[:, 1] + 10}
    low, high = plot_regression(axes, models, hill[0]).panels.values()
    assert list(low.contours_.levels) == list(high.contours_.levels)
    assert low.contours_.levels[0] <= -29 < 20 <= low.contours_.levels[-1]
    assert high.contours_.filled
    assert low.colorbar_ is high.colorbar_
    assert len(low.figure_.axes) == 3


@pytest.mark.parametrize("projection", [None, "3d"])
def test_surfaces_by_level_need_an_axes_each(houses, house_fit, projection):
    display = RegressionDisplay(house_fit("area", "rooms", by="town"))
    axes = grid(3, projection)
    with pytest.raises(ValueError, match="an Axes for each level"):
        plot_regression(axes[0], *houses, features=["area", "rooms"], by="town")
    assert not axes[0].has_data()

    model, X, _ = houses
    panels = display.plot(axes, note=False).panels
    assert list(panels) == TOWNS
    for town, panel in panels.items():
        fit = panel.regression
        assert list(fit.rows) == list(np.flatnonzero(X["town"] == town))
        assert_allclose(fit.prediction, model.predict(fit.to_features(fit.grid)))


def test_3d_panels_share_their_heights_and_direction(hill):
    axes = grid(2, "3d")
    models = {"Up": lambda X: 5 * X[:, 1], "Down": lambda X: -5 * X[:, 1]}
    plot_regression(axes, models, hill[0])
    assert len({(ax.get_zlim(), ax.azim, ax.elev) for ax in axes}) == 1
    assert axes[0].get_zlim()[0] < -45 < 45 < axes[0].get_zlim()[1]


def test_models_get_the_panels_and_levels_the_curves(houses):
    model, X, _ = houses
    models = {"Fitted": model, "Doubled": lambda X: 2 * model.predict(X)}
    fits = compute_regression(models, X, features="area", by="town")
    assert list(fits) == [(name, town) for name in models for town in TOWNS]

    display = RegressionDisplay(pickle.loads(pickle.dumps(fits))).plot(
        grid(2), note=False
    )
    fitted, doubled = pickle.loads(pickle.dumps(display)).panels.values()
    for one, other in zip(fitted.lines_, doubled.lines_, strict=True):
        assert one.get_color() == other.get_color()
        assert 2 * one.get_ydata()[0] == pytest.approx(other.get_ydata()[0])
    assert texts(display.legend_) == TOWNS


def test_classes_get_panels(hill):
    X = hill[0]
    y = np.digitize(hill[1], [7, 10])
    model = LogisticRegression().fit(X, y)
    display = plot_regression(grid(3), model, X, y)
    total = sum(panel.regression.prediction[0] for panel in display.panels.values())
    assert total == pytest.approx(1)
    assert display.colorbar_.ax.get_ylabel() == "Probability"
    assert "Each panel shows one class." in display.caption()


def test_the_wrong_number_of_axes_draws_nothing(houses, house_fit):
    axes = grid(2)
    for by, message in ("town", "3 panels"), (None, "nothing to split by"):
        with pytest.raises(ValueError, match=message):
            plot_regression(axes, *houses, features="area", by=by)
        display = RegressionDisplay(house_fit("area", by=by))
        caption = display.caption()
        with pytest.raises(ValueError, match=message):
            display.plot(axes)
        assert display.caption() == caption
    assert not any(ax.has_data() for ax in axes)


def test_a_level_keeps_its_look_where_others_are_absent(houses, house_fit):
    model, X, y = houses
    X = X.assign(rooms=np.where(X["town"] == "north", 0, np.arange(90) % 2))
    options = {"features": "area", "by": "town", "note": False}
    every = looks(RegressionDisplay(house_fit("area", by="town")).plot(note=False))

    some = plot_regression(None, model, X, y, at={"rooms": 1}, **options)
    assert looks(some) == {town: every[town] for town in ("south", "west")}

    rows = X["town"] == "west"
    declared = X.astype({"town": "category"})[rows]
    alone = plot_regression(None, model, declared, y[rows], **options)
    assert looks(alone) == {"west": every["west"]}

    axes = grid(3)
    for ax, towns in zip(axes, (TOWNS[:2], TOWNS[1:], TOWNS[2:]), strict=True):
        rows = X["town"].isin(towns)
        display = plot_regression(ax, model, X[rows], y[rows], **options)
        assert looks(display) == {town: every[town] for town in towns}
        assert texts(display.legend_) == towns


@pytest.mark.parametrize(
    ("colors", "n_axes"),
    [(["red", "blue", "black"], 1), ({"west": "k", "south": "b", "north": "r"}, 3)],
)
def test_colors_go_to_the_levels(house_fit, colors, n_axes):
    display = RegressionDisplay(house_fit("area", by="town")).plot(
        grid(n_axes), colors=colors
    )
    lines = [
        line for d in (display.panels or {0: display}).values() for line in d.lines_
    ]
    assert [to_hex(line.get_color()) for line in lines] == [
        "#ff0000",
        "#0000ff",
        "#000000",
    ]


def test_colors_go_to_the_models(ax, ax3d, wave, hill):
    def models(data):
        tree = DecisionTreeRegressor(max_depth=1)
        return {"Line": LinearRegression().fit(*data), "Tree": tree.fit(*data)}

    with pytest.raises(ValueError, match="each of the 2 models"):
        plot_regression(ax, models(wave), *wave, colors=["red"])
    with pytest.raises(TypeError, match="take a cmap"):
        plot_regression(ax, models(hill)["Line"], *hill, colors=["red"])
    display = plot_regression(ax, models(wave), *wave, colors={"Tree": "red"})
    assert [to_hex(line.get_color()) for line in display.lines_] == [
        "#1f64ad",
        "#ff0000",
    ]
    surface = plot_regression(ax3d, models(hill), *hill, colors=["red", "k"]).surface_
    assert to_hex(surface.get_edgecolor()[0]) == "#ff0000"


def test_the_bar_of_an_inset_lies_beside_it(ax, hill):
    inset = ax.inset_axes((0.1, 0.1, 0.5, 0.5))
    display = plot_regression(inset, LinearRegression().fit(*hill), *hill)
    ax.figure.draw_without_rendering()
    assert display.colorbar_.ax.bbox.x0 > inset.bbox.x1
