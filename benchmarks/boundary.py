"""Boundaries beside scikit-learn's and mlxtend's: call plus PDF, and area wrong."""

import sys
import warnings

import numpy as np
import shapely
from mlxtend.plotting import plot_decision_regions
from sklearn.base import clone
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from fitplot import plot_boundary

from timing import draw_and_save, geometric_mean, print_table, typical_times

N_PROBES = 200_000

DATA = {
    "moons": make_moons(500, noise=0.3, random_state=0),
    "rings": make_circles(500, noise=0.18, factor=0.5, random_state=1),
    "5 blobs": make_blobs(500, centers=5, cluster_std=2.2, random_state=3),
    "10 blobs": make_blobs(500, centers=10, cluster_std=1.3, random_state=7),
}
MODELS = {
    "Logistic regression": LogisticRegression(),
    "QDA": QuadraticDiscriminantAnalysis(),
    "Degree-6 logistic": make_pipeline(
        StandardScaler(), PolynomialFeatures(6), LogisticRegression()
    ),
    "Cubic SVC": make_pipeline(StandardScaler(), SVC(kernel="poly", coef0=1)),
    "RBF SVC": SVC(),
    "15-NN": KNeighborsClassifier(15),
    "1-NN": KNeighborsClassifier(1),
    "MLP (64, 64)": MLPClassifier((64, 64), random_state=0),
    "Decision tree": DecisionTreeClassifier(random_state=0),
    "Random forest": RandomForestClassifier(random_state=0),
    "Gradient boosting": GradientBoostingClassifier(random_state=0),
    "Histogram boosting": HistGradientBoostingClassifier(random_state=0),
}
BASIC = (
    "Logistic regression",
    "RBF SVC",
    "15-NN",
    "MLP (64, 64)",
    "Histogram boosting",
)


def draw_grid(ax, model, boundary, resolution):
    """Draw scikit-learn's display over the same window."""
    corners = np.transpose([boundary.xlim, boundary.ylim])
    return DecisionBoundaryDisplay.from_estimator(
        model,
        corners,
        ax=ax,
        response_method="predict",
        grid_resolution=resolution,
        eps=0,
    )


def draw_grid_and_points(ax, model, boundary, X, y):
    draw_grid(ax, model, boundary, 100)
    ax.scatter(*X.T, c=y)


def wrong_shares(model, boundary, grid):
    """Return the share of random points that we, and the grid, give a wrong class.

    The grid is read at its nearest node, so the strips of false classes that
    contouring adds to its picture are not held against it.
    """
    low, high = np.transpose([boundary.xlim, boundary.ylim])
    unit = np.random.default_rng(0).random((N_PROBES, 2))
    points = low + unit * (high - low)
    truth = model.predict(points)
    right = 0
    for label, region in boundary.regions.items():
        shapely.prepare(region)
        right += shapely.intersects_xy(region, points[truth == label]).sum()
    i, j = np.rint(unit * (len(grid.response) - 1)).astype(int).T
    return 1 - right / N_PROBES, np.mean(model.classes_[grid.response[j, i]] != truth)


def measure(model, X, y):
    """Time one fitted model four ways, and judge two of the pictures."""
    display, size = draw_and_save(lambda ax: plot_boundary(ax, model, X, y))
    boundary, grids = display.boundary, []
    draws = (
        lambda ax: plot_boundary(ax, model, X, y),
        lambda ax: draw_grid_and_points(ax, model, boundary, X, y),
        lambda ax: grids.append(draw_grid(ax, model, boundary, 1000)),
        lambda ax: plot_decision_regions(X, y, model, ax=ax),
    )
    jobs = [lambda draw=draw: draw_and_save(draw) for draw in draws]
    ours, coarse, dense, mlxtend = typical_times(*jobs, patience=5)
    wrong, grid_wrong = wrong_shares(model, boundary, grids[0])
    return {
        "time": ours,
        "dense": dense / ours,
        "coarse": coarse / ours,
        "mlxtend": mlxtend / ours,
        "wrong": wrong,
        "grid wrong": grid_wrong,
        "size": size,
        "agreement": boundary.agreement,
    }


def summary(name, results):
    def column(key):
        return np.array([result[key] for result in results])

    def ratios(key):
        return f"{geometric_mean(column(key)):.1f} ({column(key).min():.1f})"

    return (
        name,
        f"{1000 * geometric_mean(column('time')):.0f}",
        ratios("dense"),
        ratios("mlxtend"),
        f"{geometric_mean(column('coarse')):.2f}",
        f"{column('wrong').mean():.4%}",
        f"{column('grid wrong').mean():.4%}",
        f"{(column('wrong') / column('grid wrong')).max():.2f}",
        f"{column('size').max() / 1000:.0f}",
        f"{column('agreement').min():.0%}",
    )


def rows(models, data):
    results = {}
    for name, model in models.items():
        results[name] = [
            measure(clone(model).fit(X, y), X, y) for X, y in data.values()
        ]
        yield summary(name, results[name])
    if basic := [r for name in BASIC for r in results.get(name, ())]:
        yield summary("Logistic, RBF, 15-NN, MLP, histogram", basic)
    yield summary("**All**", [r for own in results.values() for r in own])


def compare(models, data):
    # The peers warn of their own colours and markers, and the fits of convergence.
    warnings.filterwarnings("ignore", module="sklearn|mlxtend")
    header = (
        *("Model", "ms", "× grid 1000 (least)", "× mlxtend (least)", "× grid 100"),
        *(
            "Area wrong",
            "Grid 1000 wrong",
            "Worst ratio",
            "Largest PDF, kB",
            "Rows right",
        ),
    )
    print_table(header, rows(models, data))


def main(names=MODELS):
    compare({name: MODELS[name] for name in names}, DATA)


if __name__ == "__main__":
    main(sys.argv[1:] or MODELS)
