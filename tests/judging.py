"""Judging a boundary against `predict`, and reading what its display shows."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
import shapely
from sklearn.datasets import make_blobs, make_moons

MOONS = make_moons(200, noise=0.25, random_state=0)
BLOBS = make_blobs(240, centers=3, cluster_std=2.5, random_state=11)
SQUARE = np.array([[-1.0, -1.0], [1.0, 1.0]])
UNIT = {"xlim": (-1, 1), "ylim": (-1, 1)}
# For tests that read neither, since the two take up to half the time of a plot.
UNWORDED = {"legend": False, "note": False}


def random_points(boundary, n):
    low, high = np.transpose([boundary.xlim, boundary.ylim])
    return np.random.default_rng(0).uniform(low, high, (n, 2))


def in_own_region(boundary, points, labels):
    inside = np.zeros(len(points), dtype=bool)
    for label, region in boundary.regions.items():
        shapely.prepare(region)
        own = np.asarray(labels) == label
        inside[own] = shapely.intersects_xy(region, points[own])
    return inside


def wrong_share(boundary, model, n=20_000):
    """Return the share of the window that lies in another region than predicted."""
    points = random_points(boundary, n)
    labels = getattr(model, "predict", model)(boundary.to_features(points))
    return 1 - in_own_region(boundary, points, labels).mean()


def assert_tiles(boundary):
    """The regions are valid, cover the window once, and meet along the borders."""
    width = np.ptp(boundary.xlim)
    height = np.ptp(boundary.ylim)
    area = width * height
    regions = list(boundary.regions.values())
    assert all(r.geom_type == "MultiPolygon" and r.is_valid for r in regions)
    assert sum(r.area for r in regions) == pytest.approx(area, rel=1e-6)
    assert shapely.union_all(regions).area == pytest.approx(area, rel=1e-6)
    outlines = sum(r.length for r in regions) - 2 * (width + height)
    borders = sum(b.length for b in boundary.borders.values())
    assert outlines == pytest.approx(2 * borders, rel=1e-6, abs=1e-6 * width)


def assert_true(boundary, model, most=5e-4, n=20_000):
    assert_tiles(boundary)
    assert wrong_share(boundary, model, n) <= most


def assert_beats_the_grid(boundary, model, n=50_000):
    """Less is wrong than if each point took its nearest node's class, 1000 a side."""
    points = random_points(boundary, n)
    low, high = np.transpose([boundary.xlim, boundary.ylim])
    nodes = low + np.rint((points - low) / (high - low) * 999) / 999 * (high - low)
    labels = model.predict(points)
    wrong_on_grid = np.mean(model.predict(nodes) != labels)
    assert_tiles(boundary)
    assert np.mean(~in_own_region(boundary, points, labels)) <= wrong_on_grid


def vertices(boundary):
    return shapely.get_coordinates(list(boundary.borders.values()))


def small_axes():
    """Return an Axes of the size that the baseline images have."""
    return plt.subplots(figsize=(4, 3))[1]


def bare_axes(**properties):
    """Return an Axes that shows no ticks, which take most of the time of a draw."""
    ax = plt.figure().add_subplot(**properties)
    ax.set_axis_off()
    return ax


def row_of(n):
    """Return Axes with a layout engine, which does nothing until they are saved."""
    return plt.subplots(1, n, figsize=(7, 3), layout="constrained")[1]


def entries(legend):
    return [text.get_text() for text in legend.get_texts()]


def drawn_xy(artists):
    return np.vstack([points.get_offsets() for points in artists])


def rendered(figure):
    """Draw a figure, and return its pixels as RGB shares, indexed [x, y]."""
    figure.canvas.draw()
    return np.asarray(figure.canvas.buffer_rgba())[::-1, :, :3].swapaxes(0, 1) / 255


def colours_at(image, places):
    """Return the colours of a `rendered` image at places (n, 2), given in pixels."""
    return image[*np.asarray(places).astype(int).T]


def colours_and_places(ax, n=4000):
    """Return the colours of some pixels of the Axes, and their data coordinates."""
    image = rendered(ax.figure)
    shares = np.random.default_rng(0).uniform(0.01, 0.99, (n, 2))
    centres = ax.transAxes.transform(shares).astype(int) + 0.5
    return colours_at(image, centres), ax.transData.inverted().transform(centres)


class Counting:
    """A model with only `predict`, which records what it is asked."""

    def __init__(self, model):
        self.model = model
        self.calls = []

    def predict(self, X):
        self.calls.append(X)
        return getattr(self.model, "predict", self.model)(X)


class HandWrittenLogistic:
    """A classifier with no tags, no `classes_` and no `decision_function`."""

    def __init__(self, cut=0.5):
        self.cut = cut

    def fit(self, X, y):
        self.w = np.zeros(X.shape[1])
        self.b = 0.0
        for _ in range(1500):
            error = self.predict_proba(X) - y
            self.w -= X.T @ error / len(y)
            self.b -= error.mean()
        return self

    def predict_proba(self, X):
        return 1 / (1 + np.exp(-np.clip(X @ self.w + self.b, -500, 500)))

    def predict(self, X):
        return (self.predict_proba(X) >= self.cut).astype(int)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)
