"""Bands have the level that was asked for; they and the stems meet their own fit."""

import numpy as np
import pytest
from mpl_toolkits.mplot3d import proj3d
from numpy.testing import assert_allclose
from scipy.spatial import KDTree
from scipy.special import ndtri
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.linear_model import BayesianRidge, LinearRegression

from fitplot import compute_regression, plot_regression

from regression.stand_ins import Line


@pytest.mark.parametrize("band", ["confidence", "prediction"])
@pytest.mark.parametrize(
    ("model", "tolerance"),
    [
        (BayesianRidge(), 0.02),
        (GaussianProcessRegressor(alpha=0.1, optimizer=None), 0.02),
        (Line(), 0.25),  # from refits, whose quantiles are only roughly normal
    ],
)
def test_the_width_follows_the_level(model, tolerance, band):
    rng = np.random.default_rng(0)
    X = rng.uniform(-2, 2, (150, 1))
    y = X[:, 0] + rng.normal(0, 0.3, 150)
    model.fit(X, y)
    fits = [compute_regression(model, X, y, band=band, level=p) for p in (0.5, 0.9)]
    narrow, wide = (np.mean(fit.upper - fit.lower) for fit in fits)
    assert narrow / wide == pytest.approx(ndtri(0.75) / ndtri(0.95), rel=tolerance)


def test_a_nearly_equal_fit_with_a_band_gets_its_own_line(ax, wave):
    X, y = wave
    for target in y, y + 0.01:
        model = LinearRegression().fit(X, target)
        line = plot_regression(ax, model, X, target, band="confidence").line_
        x, height = line.get_data()
        assert_allclose(height, model.predict(x[:, None]))


def on_the_page(ax, collection):
    """The vertices of a 3-D collection, as they are projected when it is drawn."""
    ax.set_axis_off()
    ax.figure.draw_without_rendering()
    if hasattr(collection, "get_segments"):
        return np.vstack(collection.get_segments())
    return np.vstack([path.vertices for path in collection.get_paths()])


def assert_drawn(ax, collection, places, heights):
    drawn = on_the_page(ax, collection)
    x, y, _ = proj3d.proj_transform(*places.T, heights, ax.get_proj())
    assert KDTree(drawn).query(np.c_[x, y])[0].max() < 1e-6


def test_the_sheets_of_a_surface_are_the_edges_of_its_band(ax3d, hill):
    model = LinearRegression().fit(*hill)
    display = plot_regression(ax3d, model, *hill, band="prediction")
    fit = display.regression
    assert fit.band_name in [text.get_text() for text in display.legend_.get_texts()]
    assert fit.band_name == "95% prediction band"
    assert ax3d.get_zlim()[1] >= fit.upper.max()
    corners = [0, -1]
    for sheet, edge in zip(display.bands_, (fit.lower, fit.upper), strict=True):
        assert_drawn(ax3d, sheet, fit.grid[corners], edge[corners])


def test_stems_join_the_points_to_the_surface(ax3d, hill):
    X, y = hill
    model = LinearRegression().fit(X, y)
    stems = plot_regression(ax3d, model, X, y, residuals=True).stems_
    for heights in y, model.predict(X):
        assert_drawn(ax3d, stems, X, heights)
