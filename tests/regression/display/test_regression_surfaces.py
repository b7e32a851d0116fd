"""Surfaces in 3-D and as contours."""

import io
import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PathCollection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d import proj3d
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import RegularGridInterpolator
from sklearn.datasets import make_blobs
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from fitplot import RegressionDisplay, compute_regression, plot_regression
from fitplot._draw import shapes
from fitplot.regression.sampling import mesh_lines

from regression.stand_ins import Line


def test_a_plane_over_two_features():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"cases": rng.integers(2, 30, 25), "feet": rng.uniform(30, 1500, 25)}
    )
    y = (2 + 1.6 * X["cases"] + 0.014 * X["feet"] + rng.normal(0, 3, 25)).rename("time")
    model = LinearRegression().fit(X, y)
    display = plot_regression(None, model, X, y)
    ax = display.ax_
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_zlabel()) == (
        "cases",
        "feet",
        "time",
    )
    expected = {
        (0, 0): model.intercept_,
        (1, 0): model.coef_[0],
        (0, 1): model.coef_[1],
    }
    assert display.regression.polynomial == pytest.approx(expected)
    assert 0 < display.surface_.get_facecolor()[0, 3] < 1
    assert pickle.loads(pickle.dumps(display)).ax_.name == "3d"


def test_each_of_three_classes_has_a_surface_with_its_rows_at_the_top():
    X, y = make_blobs(30, random_state=0)
    model = LogisticRegression().fit(X, y)
    ax = plt.figure().add_subplot(projection="3d")
    display = plot_regression(ax, model, X, y)
    ax.figure.canvas.draw()
    dots = [own for own in ax.collections if isinstance(own, PathCollection)]
    assert list(display.regressions) == [0, 1, 2]
    for label, fit in display.regressions.items():
        assert_allclose(fit.prediction, model.predict_proba(fit.grid)[:, label])
        on_page = proj3d.proj_transform(*X[y == label].T, np.ones(10), ax.get_proj())
        assert_allclose(np.sort(dots[label].get_offsets().T), np.sort(on_page[:2]))


def test_hand_expanded_surface(hill):
    expand = PolynomialFeatures(3)
    X = expand.fit_transform(hill[0])
    y = hill[1]
    model = LinearRegression().fit(X, y)
    fit = compute_regression(model, X, y)
    assert_allclose(fit.prediction, model.predict(expand.transform(fit.grid)))
    assert fit.polynomial[2, 1] == pytest.approx(model.coef_[7])


@pytest.mark.parametrize(
    ("model", "share"),
    [
        (SVR(C=10), 1),
        (make_pipeline(PolynomialFeatures(4), LinearRegression()), 1),
        (DecisionTreeRegressor(max_depth=4, random_state=0), 0.97),
    ],
)
def test_drawn_mesh_is_within_a_percent(hill, model, share):
    fit = compute_regression(model.fit(*hill), *hill)
    z = fit.prediction.reshape(fit.shape)
    lattice = fit.grid.reshape(*fit.shape, 2)
    rows, columns = mesh_lines(z)
    lines = lattice[rows, 0, 1], lattice[0, columns, 0]
    drawn = RegularGridInterpolator(lines, z[np.ix_(rows, columns)])
    probes = np.random.default_rng(0).uniform(fit.grid[0], fit.grid[-1], (2000, 2))
    misses = np.abs(drawn(probes[:, ::-1]) - model.predict(probes))
    assert np.mean(misses < 0.01 * np.ptp(z)) >= share


def test_points_show_their_side_from_any_view(ax3d, colours_at):
    X = np.array([[2, 2], [8, 3], [3, 8], [8, 8]])
    y = np.array([3.0, 7, 4, 7])
    display = plot_regression(ax3d, lambda X: X[:, 0], X, y, xlim=(0, 10), ylim=(0, 10))
    assert [text.get_text() for text in display.legend_.get_texts()] == [
        "Above the fit",
        "Below the fit",
    ]
    for view in (25, -60), (-25, 120), (70, 20):
        ax3d.view_init(*view)
        xy = np.column_stack(proj3d.proj_transform(*X.T, y, ax3d.get_proj())[:2])
        lightness = colours_at(ax3d, xy).mean(axis=1)
        assert (lightness[[0, 2]] < 0.2).all()
        assert (lightness[[1, 3]] > 0.95).all()


@pytest.mark.parametrize("turn", np.radians(range(0, 360, 45)))
def test_a_plane_is_never_seen_edge_on(ax3d, hill, turn):
    slope = np.array([np.cos(turn), np.sin(turn)])
    fit = plot_regression(ax3d, lambda X: X @ slope, hill[0]).regression
    x, y, _ = proj3d.proj_transform(*fit.grid.T, fit.prediction, ax3d.get_proj())
    thin, wide = np.sqrt(np.linalg.eigvalsh(np.cov(x, y)))
    assert thin / wide > 0.2


def test_the_users_view_is_kept(ax3d, hill):
    ax3d.view_init(10, 45)
    ax3d.set(zlim=(0, 8), xlim=(2, 6), zlabel="mine")
    display = plot_regression(ax3d, Line().fit(*hill), *hill, residuals=True)
    ax3d.figure.draw_without_rendering()
    assert (ax3d.elev, ax3d.azim, ax3d.get_zlabel()) == (10, 45, "mine")
    assert (ax3d.get_xlim(), ax3d.get_zlim()) == ((2, 6), (0, 8))
    assert_array_equal(display.regression.grid[[0, -1], 0], [2, 6])
    assert (abs(display.regression.points[:, 0] - 4) <= 2).all()


def test_two_surfaces_share_their_points_and_leave_the_users_line(ax3d, hill):
    (own,) = ax3d.plot([1, 9], [1, 9], [12, 12], label="Above the fit")
    first, second = (
        plot_regression(ax3d, model.fit(*hill), *hill)
        for model in (Line(), LinearRegression())
    )
    assert second.scatter_ is first.scatter_
    assert list(ax3d.lines) == [own]  # which bears the name of a key that has gone
    own.remove()
    assert ax3d.get_legend_handles_labels()[1] == ["Line", "LinearRegression"]


def test_a_hole_in_the_model_gets_no_facets(ax3d, hill, colours_at):
    def model(X):
        return np.where(np.hypot(*(X - 5).T) < 2, np.nan, X[:, 0])

    display = plot_regression(ax3d, model, hill[0])
    ax3d.view_init(90, -90)
    x = np.array([5, 6.7, 7.5])
    xy = np.column_stack(proj3d.proj_transform(x, 0 * x + 5, x, ax3d.get_proj())[:2])
    assert (colours_at(ax3d, xy).min(axis=1) == 1).tolist() == [True, True, False]
    assert display.regression.polynomial is None


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_contours_have_the_colour_of_the_prediction(ax, hill, colours_at, scale):
    model = SVR(C=10).fit(*hill)
    ax.set_xscale(scale)
    ax.invert_yaxis()
    filled = plot_regression(ax, model, hill[0], colorbar=False).contours_
    probes = np.random.default_rng(0).uniform(1.5, 9.5, (300, 2))
    place = np.interp(model.predict(probes), filled.levels, range(len(filled.levels)))
    clear = np.abs(place % 1 - 0.5) < 0.3
    expected = filled.get_facecolor()[place.astype(int), :3]
    assert_allclose(colours_at(ax, probes)[clear], expected[clear], atol=0.01)
    assert ax.yaxis_inverted()


@pytest.mark.parametrize(
    "style", [{}, {"cmap": "magma", "vmin": 4, "vmax": 9}, {"levels": 4}]
)
def test_points_share_the_contours_scale(ax, hill, colours_at, style):
    display = plot_regression(ax, Line().fit(*hill), *hill, **style)
    filled = display.contours_
    y = hill[1]
    assert_allclose(
        colours_at(ax, hill[0][-5:]), filled.to_rgba(y[-5:])[:, :3], atol=0.01
    )
    assert display.colorbar_.mappable is filled
    assert display.colorbar_.ax.get_ylabel() == "y"
    assert (filled.extend in ("min", "both")) == (y.min() < filled.levels[0])
    assert (filled.extend in ("max", "both")) == (y.max() > filled.levels[-1])


def test_a_constant_surface(ax, ax3d, hill, colours_at):
    flat = plot_regression(ax, lambda X: np.full(len(X), 3), hill[0], colorbar=False)
    assert flat.colorbar_ is None
    assert colours_at(ax, [[5, 5]]).min() < 0.9
    plot_regression(ax3d, lambda X: np.zeros(len(X)), hill[0])
    assert ax3d.get_zlim()[0] < 0 < ax3d.get_zlim()[1]


def test_a_second_model_is_drawn_as_lines(ax, hill):
    first = plot_regression(ax, Line().fit(*hill), *hill, colorbar=False)
    second = plot_regression(ax, LinearRegression().fit(*hill), *hill, name="Plane")
    assert not second.contours_.filled
    assert_array_equal(second.contours_.levels, first.contours_.levels)
    assert [text.get_text() for text in second.legend_.get_texts()] == ["Line", "Plane"]


def test_the_wrong_kind_of_axes_is_refused(ax, ax3d, wave, hill):
    plane = LinearRegression().fit(*hill)
    for option in ({"band": "confidence"}, {"residuals": True}):
        with pytest.raises(ValueError, match="needs a 3-D Axes"):
            plot_regression(ax, plane, *hill, **option)
    with pytest.raises(TypeError, match="'linewidth'"):
        plot_regression(ax, plane, *hill, linewidth=2)
    with pytest.raises(ValueError, match="flat Axes for one feature"):
        plot_regression(ax3d, SVR().fit(*wave), *wave)
    assert not ax.has_data()
    assert not ax3d.has_data()


@pytest.mark.parametrize("axes", ["ax", "ax3d"])
def test_points_may_be_crosses(request, hill, axes):
    ax = request.getfixturevalue(axes)
    style = {"marker": "x", "color": "red"}
    points = plot_regression(
        ax, lambda X: X[:, 0], *hill, scatter_kwargs=style
    ).scatter_
    assert (points.get_edgecolor() == (1, 0, 0, 1)).all()


def test_contours_are_filled_after_a_curve(ax, wave, hill):
    plot_regression(ax, SVR().fit(*wave), *wave)
    assert plot_regression(
        ax, lambda X: X[:, 0], *hill, colorbar=False
    ).contours_.filled


def test_columns_far_from_zero_stay_two_features(hill):
    X = hill[0] + 1e9
    y = hill[1]
    model = LinearRegression().fit(X, y)
    assert compute_regression(model, X, y).polynomial[0, 1] == pytest.approx(
        model.coef_[1]
    )


@pytest.mark.parametrize(
    "slope", [(1, 1), (-9e4, -9e4), (9e3, -9e3), (0.001, 0), (1, -3)]
)
def test_labels_fit_a_journals_column(hill, slope):
    X = np.c_[hill[0], hill[1]]
    with plt.style.context("fitplot.paper"):
        ax = plot_regression(
            None, lambda X: X[:, :2] @ slope, X, hill[0] @ slope, features=[0, 1]
        ).ax_
        ax.figure.draw_without_rendering()
    label = ax.zaxis.label.get_window_extent()
    assert 0 <= label.x0 < label.x1 <= ax.figure.bbox.x1


def pdf_size(display):
    pdf = io.BytesIO()
    display.figure_.savefig(pdf, format="pdf")
    return pdf.tell()


def printed(display):
    """The bytes of the page at 600 dots an inch."""
    page = io.BytesIO()
    display.figure_.savefig(page, format="rgba", dpi=600)
    return np.frombuffer(page.getvalue(), np.uint8).astype(np.int16)


@pytest.mark.parametrize(
    "model", [KNeighborsRegressor(1), ExtraTreesRegressor(10, random_state=0)]
)
def test_ragged_contours_make_a_small_pdf_and_the_same_print(model, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.random((2000, 2)) + 1000
    y = 2 * np.sin(3 * X[:, 0]) + rng.normal(size=2000)
    fit = compute_regression(model.fit(X, y), X, y)
    thinned = RegressionDisplay(fit).plot(Figure((4, 3)).add_subplot())
    monkeypatch.setattr(shapes, "_MOST_IN_CONTOURS", np.inf)
    whole = RegressionDisplay(fit).plot(Figure((4, 3)).add_subplot())
    assert pdf_size(thinned) < 300_000
    for display in thinned, whole:
        display.scatter_.remove()
        display.colorbar_.ax.set_visible(False)
        display.ax_.set_axis_off()
    assert pdf_size(whole) > 300_000

    differences = np.abs(printed(thinned) - printed(whole))
    assert np.mean(differences > 64) < 1e-3


def test_a_colormap_spans_the_surfaces_of_all_panels(hill):
    figure = Figure(layout="constrained")
    axes = figure.subplots(1, 2, subplot_kw={"projection": "3d"})
    models = {"Low": lambda X: -X[:, 0], "High": lambda X: X[:, 1]}
    low, high = plot_regression(axes, models, hill[0], cmap="magma").panels.values()
    ends = low.regression.prediction.min(), high.regression.prediction.max()
    assert low.surface_.get_clim() == high.surface_.get_clim() == ends


def test_contours_show_each_split_of_a_tree(ax, hill):
    X, _ = hill
    y = 100.0 * (X[:, 0] > 5) + (X[:, 1] > 5)  # the second split is within one colour
    tree = DecisionTreeRegressor().fit(X, y)
    lines = np.vstack(
        plot_regression(ax, tree, X, y, colorbar=False).splits_.get_segments()
    )
    splits = tree.tree_.feature >= 0
    cuts = zip(tree.tree_.feature[splits], tree.tree_.threshold[splits], strict=True)
    is_on = np.array([abs(lines[:, j] - cut) < 0.05 for j, cut in cuts])
    assert is_on.any(axis=0).all()
    assert (is_on.sum(axis=1) > 100).all()
    plane = plot_regression(
        Figure().add_subplot(), lambda X: X[:, 0], X, colorbar=False
    )
    assert plane.splits_ is None


def test_a_forest_gets_few_level_lines(ax, hill):
    under = plot_regression(ax, lambda X: X.sum(axis=1) / 1.3, *hill).contours_
    forest = RandomForestRegressor(10, random_state=0).fit(*hill)
    levels = plot_regression(ax, forest, *hill).contours_.levels
    assert 2 <= len(levels) <= 5
    assert set(levels) <= set(under.levels)


def test_points_that_all_lie_above_a_surface_keep_their_rim(ax3d, hill):
    X, y = hill
    dots = plot_regression(ax3d, lambda X: np.zeros(len(X)), X, y).scatter_
    assert to_hex(dots.get_edgecolor()[0]) == to_hex(dots.get_facecolor()[0])
