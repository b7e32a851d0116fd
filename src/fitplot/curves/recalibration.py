"""The numbers that measure calibration, most by logistic fits on the log-odds."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from fitplot._core.types import Array, Floats, Ints
from fitplot._core.wald import logistic_covariance
from fitplot.curves.counts import dot
from fitplot.curves.intervals import Estimate, estimate
from fitplot.curves.sample import Sample

_CELLS = 2**12  # so narrow that fits on them change by under a millionth
TIE_DECIMALS = 6  # Log-odds that agree to these differ only by rounding, and are tied.
_MOST_UNCONDENSED = 4 * _CELLS  # Fewer rows would hardly shrink.
_SUREST = logit(0.995)  # half a vote short of certainty, in a forest of 100 trees


class LogisticRows(NamedTuple):
    """Arrays with a value for each row, or for each cell of rows."""

    log_odds: Floats
    outcomes: Floats
    weights: Floats
    risks: Floats

    def condensed(self) -> "LogisticRows":
        """Replace very many rows by their means in narrow cells, for each outcome."""
        x, outcomes, weights, risks = self
        if len(x) <= _MOST_UNCONDENSED:
            return self
        low = x.min()
        high = x.max()
        extent = high - low or 1
        # Negatives get the even cells, and positives the odd ones.
        cells = ((x - low) * (_CELLS / extent)).astype(np.intp) * 2
        cells += outcomes > 0
        used, totals, (mean_x, mean_risks) = bin_means(cells, weights, x, risks)
        return LogisticRows(mean_x.clip(low, high), used % 2.0, totals, mean_risks)


class Recalibration:
    """A line and a shift, fitted to one sample whose scores are risks (Cox 1970)."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        log_odds = logit(sample.scores, dtype=float)
        # A risk of 0 or 1 counts as twice as sure as any other, and at least `_SUREST`.
        others = log_odds[np.isfinite(log_odds)]
        self.ends = (
            min(others.min(initial=0) - np.log(2), -_SUREST),
            max(others.max(initial=0) + np.log(2), _SUREST),
        )
        self.has_certain_risks = len(others) < len(log_odds)
        log_odds.clip(*self.ends, out=log_odds)

        # A row of the lighter class counts as one, or Firth's penalty would swamp it.
        self.unit_weight = min(sample.mean_weights)
        weights = sample.row_weights
        if sample.weights is not None:
            weights = weights / self.unit_weight
        outcomes = sample.is_positive.astype(float)
        self.rows = LogisticRows(log_odds, outcomes, weights, sample.scores)
        cells = self.rows.condensed()
        self.cells = cells

        # The log-odds between which both outcomes occur; reversed if there are none.
        rounded = cells.log_odds.round(TIE_DECIMALS)
        negatives = rounded[cells.outcomes == 0]
        positives = rounded[cells.outcomes == 1]
        first_negative = negatives.min()
        first_positive = positives.min()
        last_negative = negatives.max()
        last_positive = positives.max()
        self.overlap = (
            max(first_negative, first_positive),
            min(last_negative, last_positive),
        )

        # A slope and a constant. If the outcomes' risks do not overlap, none fits best.
        self.line: Floats = np.full(2, np.nan)
        self.has_slope = (
            last_negative > first_positive and last_positive > first_negative
        )
        if self.has_slope:
            self.line = fit_logistic(cells, *_line(cells.log_odds, has_slope=True))
        self.shift = fit_logistic(cells, *_line(cells.log_odds, has_slope=False))

        self.expected = dot(cells.weights, cells.risks)
        observed = dot(cells.weights, cells.outcomes)
        self.oe_ratio = observed / self.expected if self.expected else np.nan
        self.brier = float(np.average(self._squared_errors, weights=sample.weights))

    @property
    def _squared_errors(self) -> Floats:
        return (self.rows.risks - self.rows.outcomes) ** 2

    def estimate_coefficient(self, has_slope: bool) -> Estimate:
        """Estimate the slope, or else the shift. Plain rows get `glm`'s variance."""
        coefficients = self.line if has_slope else self.shift

        def fitted(rows: LogisticRows) -> tuple[Floats, Floats]:
            """Give the rows' design, and the risks that the fit gives them."""
            design, offset = _line(rows.log_odds, has_slope)
            return design, expit(offset + design @ coefficients)

        _, outcomes, weights, _ = self.cells
        design, risk = fitted(self.cells)
        root = logistic_covariance(design, outcomes, risk, weights).root
        covariances = root @ root[0]  # of the first coefficient with each

        def influence() -> Floats:
            design, risk = fitted(self.rows)
            return design @ covariances * (self.rows.outcomes - risk) / self.unit_weight

        return estimate(self.sample, float(coefficients[0]), influence, covariances[0])

    def estimate_oe_ratio(self) -> Estimate:
        """Estimate observed over expected events, with the variance of a ratio."""

        def influence(rows: LogisticRows = self.rows) -> Floats:
            errors = rows.outcomes - self.oe_ratio * rows.risks
            return errors / (self.expected * self.unit_weight)

        squares = dot(self.cells.weights, influence(self.cells) ** 2)
        variance = squares / (1 - 1 / len(self.rows.risks))
        return estimate(self.sample, self.oe_ratio, influence, variance)

    def estimate_brier(self) -> Estimate:
        """Estimate the Brier score, which is the mean of each row's squared error."""
        errors = self._squared_errors

        def influence() -> Floats:
            return (errors - self.brier) / self.sample.row_weights.sum()

        variance = float(errors.var(ddof=1)) / len(errors)
        return estimate(self.sample, self.brier, influence, variance)


def bin_means(
    codes: Ints, weights: Floats | None, *columns: Array
) -> tuple[Ints, Array, list[Floats]]:
    """Give the codes that some row has, the weight of each, and each column's means."""
    totals: Array = np.bincount(codes, weights)
    used = np.flatnonzero(totals)
    totals = totals[used]
    means = []
    for column in columns:
        weighted = column if weights is None else weights * column
        means.append(np.bincount(codes, weighted)[used] / totals)
    return used, totals, means


def _line(x: Floats, has_slope: bool) -> tuple[Floats, Floats | float]:
    """Give the design (n, 2 or 1) and offset of a line, whose slope is free or is 1."""
    return (np.vander(x, 2), 0) if has_slope else (np.vander(x, 1), x)


def fit_logistic(
    rows: LogisticRows,
    design: Floats,
    offset: Floats | float = 0,
    is_firth: bool = False,
    start: Floats | float = 0,
) -> Floats:
    """Fit the coefficients of a logistic regression, by Newton in a trust region.

    `design` is (rows, coefficients). Firth's penalty keeps them finite where some
    stretch of risks has only one outcome.
    """
    _, outcomes, weights, _ = rows

    def information(coefficients: Floats) -> Floats:
        link = offset + design @ coefficients
        return design.T * (weights * expit(link) * expit(-link)) @ design

    def loss_and_gradient(coefficients: Floats) -> tuple[float, Floats]:
        link = offset + design @ coefficients
        risk = expit(link)
        loss = dot(weights, np.logaddexp(0, link) - outcomes * link)
        errors = weights * (risk - outcomes)
        if is_firth:
            matrix = information(coefficients)
            loss -= np.linalg.slogdet(matrix).logabsdet / 2
            leverages = np.einsum("ij,ij->i", design @ np.linalg.pinv(matrix), design)
            errors += leverages * weights * risk * (1 - risk) * (risk - 0.5)
        return loss, errors @ design

    return minimize(
        loss_and_gradient,
        np.full(design.shape[1], start, dtype=float),
        method="trust-ncg",
        jac=True,
        hess=information,
        options={"gtol": 1e-5 if is_firth else 1e-9, "max_trust_radius": np.inf},
    ).x
