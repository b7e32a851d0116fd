"""How often the ROC intervals, tests and bands hold the truth, by seeded simulation.

Each row of the table sums up several designs. Pass --all to list every design.
"""

import sys
import warnings
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from scipy.special import expit, ndtr, ndtri, softmax

from fitplot import compare_roc, compute_roc

from timing import print_table

RUNS, PAIRED_RUNS, BAND_RUNS = 2000, 1000, 200
SIZE = "3% to 7%"  # of true null hypotheses that a test should reject
RATES = np.array([0.001, 0.01, 0.1, 0.3, 0.7])
ALL_RATES = np.linspace(0, 1, 201)[1:-1]


@dataclass
class Independent:
    """Scores are exponential, or normal with this spread among the positives."""

    spread: float | str
    auc: float
    positives: int
    negatives: int

    def draw(self, rng):
        y = np.repeat([True, False], [self.positives, self.negatives])
        return y, lambda: self.scores(rng, y), {}

    def scores(self, rng, y):
        if self.spread == "exponential":
            return rng.exponential(size=len(y)) * np.where(y, 1 / self.power, 1)
        scores = rng.normal(size=len(y))
        scores[y] = scores[y] * self.spread + self.shift
        return scores

    def tpr(self, fpr):
        if self.spread == "exponential":
            return fpr**self.power
        return ndtr((self.shift + ndtri(fpr)) / self.spread)

    @property
    def power(self):
        return (1 - self.auc) / self.auc

    @property
    def shift(self):
        return np.hypot(1, self.spread) * ndtri(self.auc)


class Binormal:
    @property
    def shift(self):
        return np.sqrt(2) * ndtri(self.auc)

    def tpr(self, fpr):
        return ndtr(self.shift + ndtri(fpr))


@dataclass
class Grouped(Binormal):
    """About ten rows a group, whose scores in one class have a correlation of 0.6."""

    auc: float
    n_groups: int
    sizes: str
    label: str
    weighted: bool = False

    def draw(self, rng):
        n = self.n_groups
        sizes = 10 if self.sizes == "equal" else rng.geometric(0.1, n)
        groups = np.repeat(np.arange(n), sizes)
        if self.label == "constant":
            y = groups < 0.4 * n
        else:
            y = rng.random(len(groups)) < expit(rng.normal(-0.5, 1, n))[groups]
        weights = rng.lognormal(0, 0.5, len(y)) if self.weighted else None

        def scores():
            shared = rng.normal(0, 0.3**0.5, n)[groups]
            by_class = rng.normal(0, 0.3**0.5, (n, 2))[groups, y.astype(int)]
            return self.shift * y + shared + by_class + rng.normal(0, 0.4**0.5, len(y))

        return y, scores, {"groups": groups, "sample_weight": weights}


@dataclass
class Weighted(Binormal):
    """Weights are lognormal, or undo a survey that kept a fifth of the low scores."""

    auc: float
    rows: int
    weights: str

    def draw(self, rng):
        y = rng.random(self.rows) < 0.3
        shared = rng.normal(0, 0.5**0.5, self.rows) + self.shift * y
        weights = rng.lognormal(0, 1, self.rows)
        if self.weights == "survey":
            weights = np.where(shared < self.shift / 2, 5.0, 1.0)
            kept = rng.random(self.rows) < 1 / weights
            y, shared, weights = y[kept], shared[kept], weights[kept]
        options = {"sample_weight": weights}
        return y, lambda: shared + rng.normal(0, 0.5**0.5, len(y)), options


@dataclass
class Averaged:
    """Three classes of unequal size and difficulty, perhaps in groups of five rows."""

    average: str
    shift: float
    rows: int
    grouped: bool

    def draw(self, rng, rows=None):
        rows = rows or self.rows
        y = rng.choice(3, rows, p=[0.5, 0.3, 0.2])
        signal = np.eye(3)[y] * self.shift * [1.4, 1, 0.6]
        groups = np.arange(rows) // 5 if self.grouped else None

        def scores():
            noise = rng.normal(size=(rows, 3))
            if self.grouped:
                noise = (noise + rng.normal(size=(rows // 5, 3))[groups]) / 2**0.5
            return softmax(signal + noise, axis=1)

        return y, scores, {"average": self.average, "groups": groups}

    @cached_property
    def truth(self):
        y, scores, options = self.draw(np.random.default_rng(1), 500_000)
        return compute_roc(y, scores(), ci=None, **options)

    @property
    def auc(self):
        return self.truth.auc

    def tpr(self, fpr):
        return np.interp(fpr, self.truth.fpr, self.truth.tpr)


def draws(design, runs):
    """Labels, a function that draws one model's scores for them, and options."""
    rng = np.random.default_rng(list(repr(design).encode()))
    return (design.draw(rng) for _ in range(runs))


def covers(design, runs=RUNS, **overrides):
    rocs = (
        compute_roc(y, scores(), **options | overrides)
        for y, scores, options in draws(design, runs)
    )
    low, high = np.transpose([roc.auc_ci for roc in rocs])
    return np.mean((low <= design.auc) & (design.auc <= high))


def extra_width(design):
    widths = defaultdict(float)
    for y, scores, _ in draws(design, 30):
        drawn = scores()
        for ci in "auto", "logit":
            widths[ci] += np.ptp(compute_roc(y, drawn, ci=ci).auc_ci)
    return widths["auto"] / widths["logit"] - 1


def covers_and_rejects(design):
    """Two equally good models: do their intervals hold, and does their test reject?"""
    held, rejected = [], []
    for y, scores, options in draws(design, PAIRED_RUNS):
        pair = [compute_roc(y, scores(), **options) for _ in range(2)]
        held += [roc.auc_ci[0] <= design.auc <= roc.auc_ci[1] for roc in pair]
        rejected.append(compare_roc(*pair).pvalue < 0.05)
    return np.mean(held), np.mean(rejected)


def bands_cover(design):
    """The pointwise band at its worst rate, and the simultaneous one as it is drawn."""
    pointwise, simultaneous = [], []
    at_rates, everywhere = design.tpr(RATES), design.tpr(ALL_RATES)
    for y, scores, options in draws(design, BAND_RUNS):
        roc = compute_roc(y, scores(), ci=None, **options)
        _, lower, upper = roc.band(fpr=RATES)
        pointwise.append((lower <= at_rates) & (at_rates <= upper))
        fpr, *bounds = roc.band("simultaneous")
        lower, upper = (np.interp(ALL_RATES, fpr, bound) for bound in bounds)
        simultaneous.append(np.all((lower <= everywhere) & (everywhere <= upper)))
    return np.mean(pointwise, axis=0).min(), np.mean(simultaneous)


def independent(spreads, aucs, sizes):
    return [Independent(s, auc, *n) for s, auc, n in product(spreads, aucs, sizes)]


def summary(what, aim, designs, shares):
    if "--all" in sys.argv:
        for design, share in zip(designs, shares, strict=True):
            print(f"{share:7.1%} {design}", file=sys.stderr)
    extremes = f"{min(shares):.1%} to {max(shares):.1%}"
    return what, aim, len(designs), extremes, f"{np.mean(shares):.1%}"


def independent_rows():
    spreads, aucs = (1, 2, "exponential"), (0.6, 0.9, 0.99)
    balanced = independent(spreads, aucs, [(10, 10), (50, 50), (500, 500)])
    yield summary(
        "Default interval covers, 10 to 500 rows a class",
        "≥ 93%",
        balanced,
        [*map(covers, balanced)],
    )
    rare = independent(spreads, aucs, [(10, 5000), (50, 25_000)])
    rare += independent([2], [0.99], [(500, 250_000)])
    shares = [covers(design, RUNS // 2) for design in rare]
    yield summary("The same at 1:500, 10 to 500 positives", "≥ 93%", rare, shares)
    hard = independent(spreads, [0.99], [(50, 50)])
    shares = [covers(design, RUNS // 2, ci="logit") for design in hard]
    yield summary('`"logit"` covers, 50 rows a class, AUC 0.99', "", hard, shares)
    large = independent([0.5, *spreads], [0.6, 0.9], [(100, 100), (100, 50_000)])
    what = 'Default is wider than `"logit"` by, 100 positives, AUC to 0.9'
    yield summary(what, "≤ 10%", large, [*map(extra_width, large)])


def dependent_rows():
    aucs, kinds = (0.7, 0.85, 0.95), [("equal", "unequal"), ("constant", "mixed")]
    grouped = [Grouped(auc, 30, *kind) for auc, *kind in product(aucs, *kinds)]
    grouped += [Grouped(0.85, 100, "unequal", label, True) for label in kinds[1]]
    weighted = [Weighted(auc, 400, w) for auc in aucs for w in ("lognormal", "survey")]
    averaged = [
        Averaged(average, *rest)
        for average in ("macro", "weighted", "micro")
        for rest in [(2, 100, False), (1, 150, True)]
    ]
    families = {"groups": grouped, "weights": weighted, "averages": averaged}
    near_one = []  # (design, share of tests that reject)
    for name, designs in families.items():
        held, rejected = np.transpose([*map(covers_and_rejects, designs)])
        yield summary(f"Default interval covers, with {name}", "≥ 92%", designs, held)
        tests = list(zip(designs, rejected, strict=True))
        near_one += [test for test in tests if test[0].auc > 0.9]
        usual = zip(*(test for test in tests if test[0].auc <= 0.9), strict=True)
        yield summary(f"Paired test rejects, with {name}, AUC to 0.9", SIZE, *usual)
    what = "Paired test rejects, with any of these, AUC near 0.95"
    yield summary(what, SIZE, *zip(*near_one, strict=True))
    shares = [covers(design, RUNS // 4, groups=None) for design in grouped[:4]]
    yield summary("Interval covers if `groups=` is left out", "", grouped[:4], shares)

    designs = independent([1, 2], [0.95], [(100, 20), (50, 500)])
    designs += [*grouped[2:4], *weighted[:2], averaged[1], averaged[4]]
    pointwise, simultaneous = np.transpose([*map(bands_cover, designs)])
    what = "Pointwise band covers, at the worst FPR from 0.001 to 0.7"
    yield summary(what, "", designs, pointwise)
    yield summary("Simultaneous band covers", "", designs, simultaneous)


def main():
    warnings.filterwarnings("ignore", "The AUC for")  # Some draws are below chance.
    header = ["At the 95% level", "Aim", "Designs", "Range", "Mean"]
    print_table(header, [*independent_rows(), *dependent_rows()])


if __name__ == "__main__":
    main()
