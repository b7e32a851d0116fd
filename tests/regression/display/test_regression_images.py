"""A baseline for every kind of drawing."""

from functools import partial

import matplotlib.pyplot as plt
import numpy as np
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeRegressor

import fitplot

from helpers import image_test, without_text

# A legend may take room from the Axes, and its size differs between versions.
plot_regression = partial(fitplot.plot_regression, legend=False)


def polynomial(degree, data):
    steps = StandardScaler(), PolynomialFeatures(degree), LinearRegression()
    return make_pipeline(*steps).fit(*data)


def tree(data):
    return DecisionTreeRegressor(max_depth=3, random_state=0).fit(*data)


def small_axes(projection=None):
    return plt.figure(figsize=(4, 3.2)).add_subplot(projection=projection)


def finished(ax):
    if ax.name == "3d":
        ax.set_axis_off()  # its frame differs between matplotlib versions
    return without_text(ax.figure)


@image_test
def test_regression_bands(wave):
    ax = small_axes()
    for band in ("prediction", "confidence"):
        plot_regression(ax, polynomial(5, wave), *wave, band=band)
    return finished(ax)


@image_test
def test_regression_growing_noise():
    rng = np.random.default_rng(0)
    ax = small_axes()
    X = rng.uniform(1, 10, (200, 1))
    data = X, X[:, 0] * rng.lognormal(0, 0.25, 200)
    for band in ("prediction", "confidence"):
        plot_regression(ax, polynomial(1, data), *data, band=band)
    return finished(ax)


@image_test
def test_regression_steps_and_stems(wave):
    ax = small_axes()
    plot_regression(ax, tree(wave), *wave, residuals=True)
    return finished(ax)


@image_test
def test_regression_models(wave):
    ax = small_axes()
    for degree in (1, 3, 9):
        plot_regression(ax, polynomial(degree, wave), *wave)
    return finished(ax)


@image_test
def test_regression_band_with_gaps(wave):
    ax = small_axes()
    x = wave[0][:, 0]
    y = wave[1]
    plot_regression(
        ax, IsotonicRegression().fit(x, y), x, y, band="confidence", xlim=(0, 11)
    )
    return finished(ax)


@image_test
def test_regression_crowd():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30_000, 1))
    data = X, X[:, 0] ** 2 + rng.normal(size=len(X))
    ax = small_axes()
    plot_regression(ax, polynomial(2, data), *data, band="prediction")
    return finished(ax)


@image_test
def test_regression_surface(hill):
    ax = small_axes("3d")
    plot_regression(ax, polynomial(3, hill), *hill, residuals=True)
    return finished(ax)


@image_test
def test_regression_surface_steps(hill):
    ax = small_axes("3d")
    plot_regression(ax, tree(hill), *hill)
    return finished(ax)


@image_test
def test_regression_sheets(hill):
    ax = small_axes("3d")
    plot_regression(ax, polynomial(1, hill), *hill, band="prediction")
    return finished(ax)


@image_test
def test_regression_contours(hill):
    ax = small_axes()
    plot_regression(ax, polynomial(3, hill), *hill)
    return finished(ax)


@image_test
def test_regression_by(exact_houses):
    ax = small_axes()
    plot_regression(ax, *exact_houses, features="area", by="town", band="confidence")
    return finished(ax)


@image_test
def test_regression_categories(exact_houses):
    ax = small_axes()
    for band in ("prediction", "confidence"):
        plot_regression(ax, *exact_houses, features="town", band=band)
    return finished(ax)


@image_test
def test_regression_dates(wave):
    start = np.datetime64("2024-01-01T00:00:00")
    hour = np.timedelta64(1, "h")
    X = start + (1000 * wave[0]).astype(int) * hour
    model = polynomial(5, wave)
    ax = small_axes()
    plot_regression(ax, lambda t: model.predict((t - start) / hour / 1000), X, wave[1])
    return finished(ax)


@image_test
def test_regression_risk(wave, no_penalty):
    X = wave[0]
    y = wave[0][:, 0] > np.random.default_rng(1).logistic(5, 1.2, 80)
    ax = small_axes()
    plot_regression(
        ax, LogisticRegression(**no_penalty).fit(X, y), X, y, band="confidence"
    )
    return finished(ax)


@image_test
def test_regression_test_rows(wave, new_wave):
    ax = small_axes()
    models = {"Tree": tree(wave), "Quintic": polynomial(5, wave)}
    plot_regression(ax, models, *wave, test=[part[:25] for part in new_wave])
    return finished(ax)


@image_test
def test_regression_contours_of_a_tree(hill):
    ax = small_axes()
    plot_regression(ax, tree(hill), *hill)
    return finished(ax)


def small_grid(n, projection=None):
    figure = plt.figure(figsize=(7, 2.4), layout="constrained")
    return figure.subplots(1, n, subplot_kw={"projection": projection})


@image_test
def test_regression_panels_by_level():
    rng = np.random.default_rng(0)
    age = rng.uniform(18, 75, 1500)
    schooling = rng.choice(5, 1500, p=[0.1, 0.3, 0.2, 0.25, 0.15])
    typical = 60 + (20 + 15 * schooling) * (1 - ((age - 50) / 32) ** 2)
    data = np.c_[age, schooling], typical * rng.lognormal(0, 0.25, 1500)
    axes = small_grid(5)
    plot_regression(axes, polynomial(3, data), *data, by=1, band="confidence")
    return finished(axes[0])


@image_test
def test_regression_panels_of_contours(hill):
    axes = small_grid(3)
    models = {"a": polynomial(1, hill), "b": polynomial(3, hill), "c": tree(hill)}
    plot_regression(axes, models, *hill)
    return finished(axes[0])


@image_test
def test_regression_classes(wave):
    X = wave[0]
    y = np.digitize(X[:, 0] + np.random.default_rng(1).normal(size=80), [4, 7])
    ax = small_axes()
    plot_regression(ax, LogisticRegression().fit(X, y), X, y)
    return finished(ax)
