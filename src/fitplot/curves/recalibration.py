"""Logistic fits of the outcomes on the risks' log-odds, which measure calibration."""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import minimize
from scipy.special import expit, logit

from fitplot._core.types import Array, Floats
from fitplot._core.wald import logistic_covariance
from fitplot.curves.counts import dot
from fitplot.curves.intervals import Estimate, estimate
from fitplot.curves.sample import Sample

_CELLS = 2**12
_WIDE_GAP = 1 / 3  # between neighbouring risks
_SUREST = logit(0.995)  # half a vote short of certainty, in a forest of 100 trees


class _Rows(NamedTuple):
    log_odds: Floats
    outcomes: Floats
    weights: Floats

    def condensed(self) -> "_Rows":
        """Replace very many rows by the means of narrow cells, for each outcome.

        Sums of the log-odds stay exact, so coefficients change by under a millionth.
        """
        x, outcomes, weights = self
        if len(x) <= 4 * _CELLS:
            return self
        low, high = x.min(), x.max()
        cells = ((x - low) * (_CELLS / (high - low or 1))).astype(np.intp) * 2
        cells += outcomes > 0
        totals: Array = np.bincount(cells, weights)
        used = np.flatnonzero(totals)
        means = np.bincount(cells, weights * x)[used] / totals[used]
        return _Rows(means.clip(low, high), used % 2.0, totals[used])


class Recalibration:
    """The fits of one sample, whose scores are risks: a line, a shift and a spline."""

    def __init__(self, sample: Sample) -> None:
        self.sample, weights = sample, sample.row_weights
        log_odds = logit(sample.scores, dtype=float)
        # A risk of 0 or 1 counts as twice as sure as any other, and at least `_SUREST`.
        others = log_odds[np.isfinite(log_odds)]
        self.ends = (
            min(others.min(initial=0) - np.log(2), -_SUREST),
            max(others.max(initial=0) + np.log(2), _SUREST),
        )
        outcomes = sample.is_positive.astype(float)
        self.rows = _Rows(log_odds.clip(*self.ends), outcomes, weights / weights.mean())
        self.cells = cells = self.rows.condensed()

        # A slope and a constant. If the outcomes' risks do not overlap, none fits best.
        negatives, positives = map(self.rows.log_odds.compress, sample.sides)
        self.line: Floats = np.full(2, np.nan)
        if negatives.max() > positives.min() and positives.max() > negatives.min():
            self.line = _fit(cells, *_line(cells.log_odds, has_slope=True))
        self.shift = _fit(cells, *_line(cells.log_odds, has_slope=False))

        self.knots, self.risks = self._knots(), self._risks()
        design = _natural_spline(cells.log_odds, self.knots)
        self.spline = _fit(cells, design, is_firth=True)
        self.grid = _natural_spline(logit(self.risks).clip(*self.ends), self.knots)
        self.heights = expit(self.grid @ self.spline)

    def estimate(self, has_slope: bool) -> Estimate:
        """The slope, or else the shift. Plain rows get the variance of R's `glm`."""
        coefficients = self.line if has_slope else self.shift
        x, outcomes, weights = self.cells
        design, offset = _line(x, has_slope)
        risk = expit(offset + design @ coefficients)
        root = logistic_covariance(design, outcomes, risk, weights).root
        covariances = root @ root[0]

        def influence() -> Floats:
            design, offset = _line(self.rows.log_odds, has_slope)
            errors = self.rows.outcomes - expit(offset + design @ coefficients)
            return design @ covariances * errors / self.sample.row_weights.mean()

        return estimate(self.sample, float(coefficients[0]), influence, covariances[0])

    def band(self, level: float) -> tuple[Floats, Floats]:
        """Wald's pointwise band around the `heights`."""
        sample = self.sample
        # The sandwich needs each row. Without it, a cell's weight counts its rows.
        x, outcomes, weights = self.cells if sample.is_plain else self.rows
        design = _natural_spline(x, self.knots)
        fit = design, outcomes, expit(design @ self.spline), weights, sample.groups
        covariance = logistic_covariance(*fit, is_robust=not sample.is_plain)
        link, margin = self.grid @ self.spline, covariance.margin(self.grid, level)
        # A continuity correction of one row lets the edges reach 0 and 1.
        row = 1 / len(sample.scores)
        lower, upper = expit(link - margin) - row, expit(link + margin) + row
        return lower.clip(0), upper.clip(max=1)

    def _risks(self) -> Floats:
        """Where to trace the spline: evenly in the risks, and in their log-odds.

        No row tells its height in a wide gap, so the line crosses that straight.
        """
        low, high = float(self.sample.scores.min()), float(self.sample.scores.max())
        first, last = logit([low, high]).clip(*self.ends)
        between = expit(np.linspace(first, last, 200))[1:-1]
        at = np.append(np.linspace(low, high, 200), between)
        known = np.sort(expit(self.cells.log_odds))
        for gap in np.flatnonzero(np.diff(known) > _WIDE_GAP):
            at[(at > known[gap]) & (at < known[gap + 1])] = known[gap]
            at = np.append(at, known[gap + 1])
        return np.unique(at.clip(low, high)) if low < high else at[:2]

    def _knots(self) -> Floats:
        """At quantiles to which both outcomes count alike, as rare ones tell most.

        More events afford more knots: 4 for 30, 5 for 100, and 7 for 1,000.
        """
        x, outcomes, weights = self.cells
        events = min(map(self.sample.effective_size, self.sample.sides))
        shares = np.linspace(0.05, 0.95, min(round(1.5 + events**0.25), 12))
        weights = weights / np.bincount(outcomes > 0, weights)[outcomes.astype(int)]
        places = np.quantile(x, shares, weights=weights, method="inverted_cdf")
        knots = np.unique(places)
        return knots if len(knots) > 1 else np.unique([x.min(), x.max()])


def _line(x: Floats, has_slope: bool) -> tuple[Floats, Floats]:
    """The design and the offset of a line, whose slope is free or is held at 1."""
    return np.vander(x, 1 + has_slope), x * (not has_slope)


def _natural_spline(x: Floats, knots: Floats) -> Floats:
    """A column for each knot, which is cubic between the knots and straight beyond."""
    if len(knots) == 1:
        return np.ones((len(x), 1))
    spline = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
    inside = x.clip(knots[0], knots[-1])
    return spline(inside) + spline(inside, 1) * (x - inside)[:, None]


def _fit(
    rows: _Rows, design: Floats, offset: Floats | float = 0, is_firth: bool = False
) -> Floats:
    """Fit a logistic regression by Newton's method in a trust region.

    Firth's penalty keeps it finite where some stretch of risks has only one outcome.
    """
    _, outcomes, weights = rows

    def information(coefficients: Floats) -> Floats:
        link = offset + design @ coefficients
        return design.T * (weights * expit(link) * expit(-link)) @ design

    def loss_and_gradient(coefficients: Floats) -> tuple[float, Floats]:
        link = offset + design @ coefficients
        loss, risk = dot(weights, np.logaddexp(0, link) - outcomes * link), expit(link)
        errors = weights * (risk - outcomes)
        if is_firth:
            matrix = information(coefficients)
            loss -= np.linalg.slogdet(matrix)[1] / 2
            leverages = np.einsum("ij,ij->i", design @ np.linalg.pinv(matrix), design)
            errors += leverages * weights * risk * (1 - risk) * (risk - 0.5)
        return loss, errors @ design

    start = np.zeros(design.shape[1])
    limits = {"gtol": 1e-5 if is_firth else 1e-9, "max_trust_radius": np.inf}
    how = {"method": "trust-ncg", "options": limits}
    return minimize(loss_and_gradient, start, jac=True, hess=information, **how).x
