"""How often the 95% intervals of precision-recall, calibration and net benefit cover.

Each row's true risk is known, so a large sample gives every true value.
"""

from functools import partial

import numpy as np
from scipy.special import expit, logit

from fitplot import compute_calibration, compute_net_benefit, compute_precision_recall

from timing import print_table

RUNS, POPULATION = 400, 1_000_000

# True log-odds, from the predicted ones less their mean.
BENDS = {
    "straight": lambda x: x,
    "bowed": lambda x: 0.8 * x + 0.2 * x**2,
    "S-shaped": lambda x: 2.5 * np.tanh(x / 1.5),
    "steep": lambda x: 3 * x,
}


def draw(rng, n, bend, centre, design):
    """Outcomes and risks, with the keywords that the design needs."""
    x, chance, options = rng.normal(size=n), rng.random(n), {}
    if design == "groups":  # Five rows share most of their risk and all of their luck.
        groups = options["groups"] = np.arange(n) // 5
        x, chance = 0.8 * x[groups] + 0.6 * rng.normal(size=n), chance[groups]
    y, risks = chance < expit(centre + BENDS[bend](1.2 * x)), expit(centre + 1.2 * x)
    if design == "weights":  # Every positive is kept, and one negative in four.
        kept = y | (rng.random(n) < 0.25)
        y, risks = y[kept], risks[kept]
        options["sample_weight"] = np.where(y, 1, 4)
    return y, risks, options


def coverage(n, bend, centre, design, runs=RUNS):
    """Return the mean number of positives, and the hit rate of each interval."""
    rng = np.random.default_rng(0)
    y, risks, _ = draw(rng, POPULATION, bend, centre, "plain")
    at = np.quantile(risks, np.linspace(0.05, 0.95, 19))
    heights = expit(centre + BENDS[bend](logit(at) - centre))
    net_benefit = partial(
        compute_net_benefit, thresholds=np.quantile(risks[y], [0.1, 0.3, 0.5, 0.7, 0.9])
    )
    area = compute_precision_recall(y, risks, ci=None).average_precision
    true, benefit = compute_calibration(y, risks, ci=None), net_benefit(y, risks)
    positives, hits = [], []
    for _ in range(runs):
        y, risks, options = draw(rng, n, bend, centre, design)
        fit, gain = (f(y, risks, **options) for f in (compute_calibration, net_benefit))
        band = [np.interp(at, fit.predicted, edge) for edge in (fit.lower, fit.upper)]
        checks = [
            (area, compute_precision_recall(y, risks, **options).average_precision_ci),
            (true.slope, fit.slope_ci or (np.nan, np.nan)),
            (true.intercept, fit.intercept_ci),
            (true.brier, fit.brier_ci),
            (heights, band),
            (benefit.net_benefit, (gain.lower, gain.upper)),
        ]
        hits.append([np.mean((low <= x) & (x <= high)) for x, (low, high) in checks])
        positives.append(y.sum())
    return np.mean(positives), np.mean(hits, axis=0)


DESIGNS = [
    (100, "straight", -1.1, "plain"),
    (3000, "straight", -5.3, "plain"),
    (100, "steep", -2.0, "plain"),
    (300, "bowed", -1.5, "plain"),
    (300, "S-shaped", -1.5, "plain"),
    (5000, "bowed", -1.5, "plain"),
    (5000, "S-shaped", -1.5, "plain"),
    (500, "bowed", -1.5, "groups"),
    (1500, "bowed", -3.0, "weights"),
]


def rows():
    for n, bend, centre, design in DESIGNS:
        positives, hits = coverage(n, bend, centre, design)
        shares = (f"{100 * share:.0f}%" for share in hits)
        yield f"{n:,}, {design}", f"{positives:,.0f}", bend, *shares


def main():
    print(f"\n{RUNS} samples a row. Bands are pointwise, so their mean rate is given.")
    header = ["Rows", "Positives", "Calibration", "Average precision", "Slope"]
    header += ["Intercept", "Brier", "Calibration band", "Net benefit band"]
    print_table(header, rows())


if __name__ == "__main__":
    main()
