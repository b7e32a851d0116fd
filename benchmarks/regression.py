"""Speed and file size of regression figures, at a usual size and far beyond it."""

import time

import numpy as np
import seaborn
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVR

from fitplot import RegressionDisplay, compute_regression, plot_regression

from timing import draw_and_save, print_table, typical_times

QUADRATIC = make_pipeline(PolynomialFeatures(2), LinearRegression())
FOREST = RandomForestRegressor(30, random_state=0)
BAND, NEW_ROW = {"band": "confidence"}, {"band": "prediction"}
USUAL, MILLION = (1000, 10_000), 1_000_000
# The name, model, numbers of rows, number of features, and options.
CASES = [
    ("Curve, exact band", QUADRATIC, (*USUAL, MILLION), 1, BAND),
    ("Curve, forest", FOREST, (500, 5000), 1, {}),
    ("Five levels, exact bands", LinearRegression(), USUAL, 2, BAND | {"by": 1}),
    ("Risk curve, Wald band", LogisticRegression(C=1e12), USUAL, 1, BAND),
    ("Slice of 10, exact band", LinearRegression(), USUAL, 10, BAND | {"features": 0}),
    ("3-D, exact band", QUADRATIC, USUAL, 2, BAND),
    ("Contours, SVR", SVR(), (100, 1000), 2, {}),
    ("Contours, forest", FOREST, (200, 2000), 2, {}),
    ("Five levels, bootstrap", Ridge(), USUAL, 2, BAND | {"by": 1}),
    ("Ridge, out-of-fold band", Ridge(), USUAL, 1, NEW_ROW),
    ("Ridge, bootstrap", Ridge(), (1000, 100_000, MILLION), 1, BAND),
]


def make_data(n, n_features, options):
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 10, (n, n_features))
    if "by" in options:
        X[:, 1] //= 2
    return X, np.sin(X[:, 0]) + 0.2 * X.sum(axis=1) + rng.normal(0, 0.3, n)


def typical_time(job):
    """Return a job's result and its time. One that takes a second runs only once."""
    start = time.perf_counter()
    result = job()
    seconds = time.perf_counter() - start
    return result, seconds if seconds > 1 else typical_times(job, repeats=3)[0]


def measure(name, model, n, n_features, options):
    X, y = make_data(n, n_features, options)
    y = y > 1 if isinstance(model, LogisticRegression) else y
    model.fit(X, y)

    def save(draw):
        return draw_and_save(draw, "pdf", "3d" if name.startswith("3-D") else None)[1]

    fit, computing = typical_time(lambda: compute_regression(model, X, y, **options))
    size, drawing = typical_time(lambda: save(RegressionDisplay(fit).plot))
    whole = theirs = None
    if computing < 2:  # or the helper would only repeat the refits
        _, whole = typical_time(
            lambda: save(lambda ax: plot_regression(ax, model, X, y, **options))
        )
    if model is QUADRATIC and n_features == 1 and n in USUAL:
        _, theirs = typical_time(
            lambda: save(lambda ax: seaborn.regplot(x=X[:, 0], y=y, order=2, ax=ax))
        )
    times = [f"{t:.3f}" if t else "" for t in (computing, drawing, whole, theirs)]
    return name, f"{n:,}", *times, f"{size / 1000:.0f}"


def main():
    timed = [
        "compute_regression",
        "Display and PDF",
        "Helper and PDF",
        "regplot and PDF",
    ]
    print_table(
        ["Figure", "Rows", *(f"{what}, s" for what in timed), "PDF, kB"],
        (
            measure(name, model, n, *case)
            for name, model, sizes, *case in CASES
            for n in sizes
        ),
    )


if __name__ == "__main__":
    main()
