"""How often 95% regression bands cover, by seeded simulation."""

import numpy as np
from scipy.special import expit
from sklearn.base import clone
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.linear_model import (
    BayesianRidge,
    LinearRegression,
    LogisticRegression,
    Ridge,
)
from sklearn.neighbors import KNeighborsRegressor

from fitplot import compute_regression

from timing import print_table

LINE, BAYES, NEIGHBOURS = LinearRegression(), BayesianRidge(), KNeighborsRegressor(15)
PROCESS = GaussianProcessRegressor(100 * RBF(10) + WhiteKernel(), normalize_y=True)
NOISES = {
    "even": lambda rng, x: rng.normal(0, 5, len(x)),
    "skewed": lambda rng, x: rng.exponential(5, len(x)) - 5,
    "growing": lambda rng, x: rng.normal(0, x),
    "growing and skewed": lambda rng, x: rng.exponential(x) - x,
}
FIFTHS = np.linspace(1, 2.8, 500), np.linspace(8.2, 10, 500)
CENTRE = (np.full(1, 5.5),)
# The name, model, band, rows, runs and places, and how rows are weighted or grouped.
CASES = [
    ("Least squares", LINE, "confidence", 50, 400, FIFTHS, None),
    ("Least squares", LINE, "confidence", 200, 400, FIFTHS, None),
    ("Least squares", LINE, "prediction", 50, 150, FIFTHS, None),
    ("Least squares", LINE, "prediction", 200, 50, FIFTHS, None),
    ("Least squares, weights 1/x", LINE, "confidence", 200, 300, FIFTHS, "weights"),
    ("Least squares, weights 1/x", LINE, "prediction", 200, 50, FIFTHS, "weights"),
    ("Least squares, 30 groups", LINE, "confidence", 200, 300, FIFTHS, "groups"),
    ("Least squares, 30 groups", LINE, "prediction", 200, 100, FIFTHS, "groups"),
    ("BayesianRidge", BAYES, "confidence", 200, 300, FIFTHS, None),
    ("BayesianRidge, at the centre", BAYES, "confidence", 200, 300, CENTRE, None),
    ("BayesianRidge", BAYES, "prediction", 200, 50, FIFTHS, None),
    ("Gaussian process", PROCESS, "confidence", 100, 100, FIFTHS, None),
    ("Gaussian process, at the centre", PROCESS, "confidence", 100, 100, CENTRE, None),
    ("Gaussian process", PROCESS, "prediction", 100, 25, FIFTHS, None),
    ("15 neighbours, out-of-fold", NEIGHBOURS, "prediction", 200, 40, FIFTHS, None),
    ("Ridge, 30 groups, out-of-fold", Ridge(), "prediction", 200, 60, FIFTHS, "groups"),
    ("Ridge, bootstrap", Ridge(), "confidence", 200, 60, FIFTHS, None),
]


# The name, model, rows, runs, and whether each row comes five times, as one group.
RISK_CASES = [
    ("Logistic regression, Wald", LogisticRegression(C=1e12), 50, 400, False),
    ("Logistic regression, Wald", LogisticRegression(C=1e12), 200, 400, False),
    ("Logistic regression, 60 groups", LogisticRegression(C=1e12), 300, 300, True),
    ("Logistic regression, bootstrap", LogisticRegression(), 200, 60, False),
]


def draw_rows(rng, noise, n, design):
    """In groups, which differ in size, half of x and of the variance is shared."""
    x = rng.uniform(1, 10, n)
    if design != "groups":
        return x, noise(rng, x), {"sample_weight": 1 / x} if design else {}
    groups = np.r_[0:30, rng.choice(30, n - 30, p=np.arange(1, 31) / 465)]
    centres = np.linspace(1, 10, 30)[rng.permutation(30)]
    x = np.where(rng.random(n) < 0.5, x, centres[groups])
    # One random stream for each group gives its rows the same standardised draw.
    seeds = rng.integers(2**31, size=30)
    shared = [
        noise(np.random.default_rng(seeds[g]), np.array([v]))[0]
        for g, v in zip(groups, x, strict=True)
    ]
    return x, (noise(rng, x) + shared) / np.sqrt(2), {"groups": groups}


def coverage(model, band, n, runs, places, design, noise):
    """Return the share of true means or of new rows in the band, at each place."""
    shares = []
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        x, errors, options = draw_rows(rng, noise, n, design)
        X, y = x[:, None], 3 * x + errors
        weights = options if design == "weights" else {}
        fitted = clone(model).fit(X, y, **weights)
        fit = compute_regression(fitted, X, y, band=band, xlim=(1, 10), **options)
        for new in places:
            truth = 3 * new
            if band == "prediction":
                extra = noise(rng, new), noise(rng, new)
                truth = truth + (
                    sum(extra) / np.sqrt(2) if design == "groups" else extra[0]
                )
            low, high = (
                np.interp(new, fit.grid[:, 0], v) for v in (fit.lower, fit.upper)
            )
            shares.append(np.mean((low <= truth) & (truth <= high)))
    return " / ".join(f"{s:.0%}" for s in np.reshape(shares, (runs, -1)).mean(axis=0))


def risk_coverage(model, n, runs, is_grouped):
    """Return the share of true risks in the band, in the first and last fifth."""
    shares, places = [], np.array(FIFTHS)
    for seed in range(runs):
        rng, size = np.random.default_rng(seed), 5 if is_grouped else 1
        groups = np.arange(n) // size
        x = rng.uniform(1, 10, n // size)[groups]
        # Half of the rows of a group share their luck.
        luck = np.where(rng.random(n) < 0.5, rng.random(n), rng.random(n)[groups])
        X, y = x[:, None], luck < expit(0.4 * x - 2.5)
        options = {"xlim": (1, 10), "groups": groups if is_grouped else None}
        fit = compute_regression(model.fit(X, y), X, y, band="confidence", **options)
        low, high = (
            np.interp(places, fit.grid[:, 0], v) for v in (fit.lower, fit.upper)
        )
        truth = expit(0.4 * places - 2.5)
        shares.append(np.mean((low <= truth) & (truth <= high), axis=1))
    return " / ".join(f"{share:.0%}" for share in np.mean(shares, axis=0))


def main():
    print("Coverage in the first / last fifth of x, which runs from 1 to 10.")
    print_table(
        ["Model", "Band", "Rows", "Runs", *(f"Noise {name}" for name in NOISES)],
        (
            (name, *case[1:4], *(coverage(*case, noise) for noise in NOISES.values()))
            for name, *case in CASES
        ),
    )
    print_table(
        ["Risk curve", "Rows", "Runs", "Coverage"],
        ((name, *case[1:3], risk_coverage(*case)) for name, *case in RISK_CASES),
    )


if __name__ == "__main__":
    main()
