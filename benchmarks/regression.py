"""Speed, file size and truth of regression figures."""

import numpy as np
import seaborn
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVR

from fitplot import RegressionDisplay, compute_regression, plot_regression

from timing import draw_and_save, print_table, typical_times


def make_data(n, n_features=1):
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 10, (n, n_features))
    return X, np.sin(X[:, 0]) + 0.2 * X.sum(axis=1) + rng.normal(0, 0.3, n)


def polynomial(degree):
    return make_pipeline(
        StandardScaler(), PolynomialFeatures(degree), LinearRegression()
    )


def forest():
    return RandomForestRegressor(random_state=0)


def against_seaborn(n):
    """seaborn fits its own model, so our time includes the fit."""
    X, y = make_data(n)

    def ours(ax):
        plot_regression(ax, polynomial(2).fit(X, y), X, y, band="confidence")

    def theirs(ax):
        seaborn.regplot(x=X[:, 0], y=y, order=2, seed=0, ax=ax)

    times = typical_times(
        lambda: draw_and_save(ours),
        lambda: draw_and_save(theirs),
        repeats=7,
        patience=6,
    )
    return f"{n:,}", *(f"{t:.3f}" for t in times), f"{times[1] / times[0]:.1f}"


def three_doors(name, model, n, n_features, projection, options):
    X, y = make_data(n, n_features)
    model.fit(X, y)
    fit = compute_regression(model, X, y, **options)

    def helper(format):
        def draw(ax):
            plot_regression(ax, model, X, y, **options)

        return draw_and_save(draw, format, projection)[1]

    times = typical_times(
        lambda: compute_regression(model, X, y, **options),
        lambda: draw_and_save(RegressionDisplay(fit).plot, "pdf", projection),
        *(lambda format=format: helper(format) for format in ("pdf", "png", "svg")),
        repeats=3,
        patience=0.7,
    )
    return name, f"{n:,}", *(f"{t:.3f}" for t in times), f"{helper('pdf') / 1000:.0f}"


def curve_error(name, model, n):
    """Compare the drawn line with predict, but for the jumps that it draws upright."""
    X, y = make_data(n)
    model.fit(X, y)
    display, _ = draw_and_save(lambda ax: plot_regression(ax, model, X, y))
    x, heights = display.line_.get_xydata().T
    probes = np.random.default_rng(1).uniform(x[0], x[-1], 50_000)
    low, high = display.ax_.get_ylim()
    truth, drawn = model.predict(probes[:, None]), np.interp(probes, x, heights)
    misses = np.abs(truth.clip(low, high) - drawn.clip(low, high)) / (high - low)
    is_jump = (np.diff(x) < 4e-5 * np.ptp(x)) & (
        np.abs(np.diff(heights)) > 0.002 * (high - low)
    )
    at_jump = is_jump[np.searchsorted(x, probes) - 1]
    return name, f"{n:,}", f"{misses[~at_jump].max():.3%}", f"{at_jump.mean():.3%}"


def main():
    print_table(
        [
            "Rows",
            "fitplot with a band, s",
            "seaborn.regplot(order=2), s",
            "Times as fast",
        ],
        map(against_seaborn, (100, 1000, 10_000)),
    )
    exact, bootstrap, folds = (
        {"band": b} for b in ("confidence", "confidence", "prediction")
    )
    cases = [
        *(
            ("Curve, exact band", polynomial(2), n, 1, None, exact)
            for n in (100, 10_000, 10**6)
        ),
        *(("Curve, forest", forest(), n, 1, None, {}) for n in (500, 5000)),
        ("Curve, SVR, bootstrap band", SVR(), 100, 1, None, bootstrap),
        ("Curve, SVR, out-of-fold band", SVR(), 500, 1, None, folds),
        *(
            (
                "Slice of 10 features, exact band",
                polynomial(1),
                n,
                10,
                None,
                exact | {"features": 0},
            )
            for n in (500, 10**6)
        ),
        *(("3-D, exact band", polynomial(2), n, 2, "3d", exact) for n in (100, 10**6)),
        ("3-D, forest", forest(), 500, 2, "3d", {}),
        ("Contours, SVR", SVR(), 500, 2, None, {}),
        ("Contours, forest", forest(), 500, 2, None, {}),
    ]
    timed = [
        "compute_regression",
        "Display and PDF",
        "Helper and PDF",
        "Helper and PNG",
        "Helper and SVG",
    ]
    print_table(
        ["Figure", "Rows", *(f"{what}, s" for what in timed), "PDF, kB"],
        (three_doors(*case) for case in cases),
    )
    models = {"Degree 9": polynomial(9), "Forest": forest(), "SVR": SVR(gamma=5)}
    print_table(
        ["Curve", "Rows", "Worst miss, of the axis' height", "Width taken by jumps"],
        (curve_error(*model, n) for model in models.items() for n in (12, 500, 5000)),
    )


if __name__ == "__main__":
    main()
