"""Boundaries at other sizes, of other kinds and through each interface."""

import tracemalloc

import numpy as np
from scipy import sparse
from sklearn.datasets import make_classification, make_gaussian_quantiles, make_moons
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from fitplot import BoundaryDisplay, compute_boundary, plot_boundary

from boundary import draw_grid, draw_grid_and_points, wrong_shares
from timing import draw_and_save, print_table, typical_times


def rings(n, n_features=2):
    return make_gaussian_quantiles(n_samples=n, n_features=n_features, random_state=0)


def peak_megabytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:.0f}"


def forest_row(name, model, X, y):
    model.fit(X, y)
    boundary, grids = compute_boundary(model, X, y), []
    ours, dense = typical_times(
        lambda: draw_and_save(lambda ax: plot_boundary(ax, model, X, y)),
        lambda: draw_and_save(
            lambda ax: grids.append(draw_grid(ax, model, boundary, 1000))
        ),
    )
    wrong = (f"{share:.3%}" for share in wrong_shares(model, boundary, grids[0]))
    memory = peak_megabytes(lambda: compute_boundary(model, X, y))
    return name, boundary.exact, f"{ours:.2f}", f"{dense / ours:.1f}", *wrong, memory


def forest_rows():
    forest = RandomForestClassifier(random_state=0)
    for n in (500, 5000, 50_000):
        yield forest_row(
            f"Random forest, {n:,} noisy rows",
            forest,
            *make_moons(n, noise=0.4, random_state=0),
        )
    five = make_gaussian_quantiles(n_samples=500, n_classes=5, random_state=0)
    yield forest_row("Random forest, 500 rows, 5 classes", forest, *five)
    extra = ExtraTreesClassifier(random_state=0)
    yield forest_row("Extra trees, 500 rows, 5 classes", extra, *five)


def many_points_row(n):
    X, y = make_moons(n, noise=0.3, random_state=0)
    model = SVC().fit(X[:500], y[:500])
    boundary = compute_boundary(model, X, y)

    def ours(format):
        return draw_and_save(lambda ax: plot_boundary(ax, model, X, y), format)[1]

    png, pdf, theirs = typical_times(
        lambda: ours("png"),
        lambda: ours("pdf"),
        lambda: draw_and_save(
            lambda ax: draw_grid_and_points(ax, model, boundary, X, y), "png"
        ),
    )
    return (
        f"{n:,}",
        f"{png:.2f}",
        f"{theirs / png:.1f}",
        f"{pdf:.2f}",
        ours("pdf") // 1000,
    )


def interface_row(name, model, X, y, **options):
    model.fit(X, y)
    boundary = compute_boundary(model, X, y, **options)

    def helper(format):
        draw_and_save(lambda ax: plot_boundary(ax, model, X, y, **options), format)

    times = typical_times(
        lambda: compute_boundary(model, X, y, **options),
        lambda: draw_and_save(BoundaryDisplay(boundary).plot),
        *(lambda format=format: helper(format) for format in ("pdf", "png", "svg")),
        repeats=3,
        patience=0.7,
    )
    memory = peak_megabytes(lambda: compute_boundary(model, X, y, **options))
    return name, f"{len(y):,}", *(f"{t:.2f}" for t in times), memory


def interface_rows():
    for n in (500, 5000):
        yield interface_row("Naive Bayes, shading", GaussianNB(), *rings(n), shade=True)
        yield interface_row(
            "k-NN, levels", KNeighborsClassifier(25), *rings(n), levels=[0.9]
        )
        yield interface_row("SVC, margins", SVC(), *rings(n), margins=True)
        yield interface_row("SVC, slice of 30", SVC(), *rings(n, 30), features=[0, 1])
        thirty = make_classification(n, 30, n_informative=10, random_state=0)
        yield interface_row(
            "Forest, plane of 30", RandomForestClassifier(random_state=0), *thirty
        )
    wide = make_classification(2000, 1000, random_state=0)
    yield interface_row("Logistic, plane of 1,000", LogisticRegression(), *wide)
    words = sparse.random(2000, 50_000, 0.002, "csr", random_state=0)
    topic = words @ np.random.default_rng(0).normal(size=50_000) > 0
    yield interface_row(
        "Logistic, plane of 50,000 sparse", LogisticRegression(), words, topic
    )


def main():
    header = ["100 trees", "Exact", "Call and PDF (s)", "× grid 1000", "Area wrong"]
    print_table([*header, "Grid wrong", "Peak MB"], forest_rows())
    header = ["Points", "PNG (s)", "× grid 100 and scatter", "PDF (s)", "PDF kB"]
    print_table(header, map(many_points_row, (10_000, 100_000, 1_000_000)))
    header = [
        "Case",
        "Rows",
        "Compute (s)",
        "Display, PDF",
        "Helper, PDF",
        "PNG",
        "SVG",
    ]
    print_table([*header, "Peak MB"], interface_rows())


if __name__ == "__main__":
    main()
