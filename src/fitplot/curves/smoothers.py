"""The two ways to draw a calibration curve: counted shares, or a spline."""

import numpy as np
from scipy.interpolate import CubicSpline, PPoly
from scipy.special import expit, logit

from fitplot._core import prose
from fitplot._core.types import Floats, Ints
from fitplot._core.wald import logistic_covariance
from fitplot.curves import methods
from fitplot.curves.intervals import proportion
from fitplot.curves.recalibration import (
    TIE_DECIMALS,
    Recalibration,
    bin_means,
    fit_logistic,
)
from fitplot.curves.sample import Sample

_MOST_COUNTED = 25  # distinct risks; the shares at more would make a ragged line
_ROWS_TO_COUNT = 10  # for each distinct risk, on average
_FIRST_ROWS = 1000  # which rule out counting for most models, with no sort of the rest
_STOPS = 200  # of the traced spline, on each of two scales
_WIDE_GAP = 1 / 3  # between neighbouring risks
_START = 10  # log-odds beyond which a fit has too little curvature to start from
_FEWEST_KNOTS = 3  # with which a spline can bend; two make a straight line
_MOST_KNOTS = 12
_NEGLIGIBLE = 1e-9  # a share of a weight; not 0, as there may be no other rows
_OUTER_KNOTS = 0.05, 0.95  # quantiles, as in Harrell's restricted cubic splines


def smooth(fit: Recalibration) -> "CountedShares | Spline":
    """Count the positives at each risk if the risks are few, or else fit a spline."""
    risks = fit.sample.scores
    most = min(len(risks) / _ROWS_TO_COUNT, _MOST_COUNTED)
    for part in risks[:_FIRST_ROWS], risks:
        # In single precision, risks that differ only by rounding are ties.
        rounded = part.astype(np.float32)
        distinct = np.unique(rounded)
        if len(distinct) > max(most, 1):
            return Spline(fit)
    # With so few risks, counting those that a row exceeds is quicker than a search.
    codes = np.zeros(len(risks), np.uint8)
    for risk in distinct[:-1]:
        codes += rounded > risk
    shares = CountedShares(fit.sample, codes)
    shares.predicted[codes] = risks  # as given, since a mean of ties drifts
    return shares


class CountedShares:
    """The mean risk and the share of positives in some bins, given each row's bin."""

    sentence = methods.COUNTED
    band_sentence = methods.COUNTED_BAND
    summary = "counted shares"

    def __init__(self, sample: Sample, codes: Ints) -> None:
        self.sample = sample
        self.codes = codes
        self.used, totals, (self.predicted, self.observed) = bin_means(
            codes, sample.weights, sample.scores, sample.is_positive
        )
        self.ici = np.average(abs(self.observed - self.predicted), weights=totals)

    def band(self, level: float) -> Floats:
        """Give Wilson's lower and upper bounds, of shape (2, bins)."""
        sample = self.sample
        bounds = []
        for code in self.used:
            _, ci = proportion(sample, sample.is_positive, self.codes == code, level)
            bounds.append(ci)
        return np.array(bounds).T


class Spline:
    """The smooth curve: a logistic fit on a natural spline, with Firth's penalty."""

    sentence = methods.SPLINE
    band_sentence = methods.SPLINE_BAND

    def __init__(self, fit: Recalibration) -> None:
        self.fit = fit
        # Beyond the overlap, n rows cannot tell risks within 1/n of 0 or 1 apart, and
        # Firth's penalty would pull the farthest of them towards a half.
        log_n = np.log(fit.cells.weights.sum())
        self.span = min(*fit.overlap, -log_n), max(*fit.overlap, log_n)
        self.knots = np.unique(_knots(fit).clip(*self.span))
        self.basis = _natural_basis(self.knots)
        self.summary = prose.count(len(self.knots), "knot")

        design = self._design(fit.cells.log_odds)
        # The coefficients are the heights at the knots. From a flat start, one absurdly
        # sure risk could trap the penalised fit, so it starts from the line, if any.
        start = np.nan_to_num(np.polyval(fit.line, self.knots)).clip(-_START, _START)
        self.coefficients = fit_logistic(fit.cells, design, is_firth=True, start=start)

        self.predicted = _stops(fit)
        self.grid = self._design(logit(self.predicted).clip(*fit.ends))
        self.link = self.grid @ self.coefficients
        self.observed = expit(self.link)
        distances = abs(expit(design @ self.coefficients) - fit.cells.risks)
        self.ici = np.average(distances, weights=fit.cells.weights)

    def band(self, level: float) -> Floats:
        """Give Wald's lower and upper bounds, of shape (2, len(predicted))."""
        sample = self.fit.sample
        # The sandwich needs each row. Without it, a cell's weight counts its rows.
        x, outcomes, weights, _ = self.fit.cells if sample.is_plain else self.fit.rows
        design = self._design(x)
        risk = expit(design @ self.coefficients)
        covariance = logistic_covariance(
            design,
            outcomes,
            risk,
            weights,
            sample.groups,
            is_robust=not sample.is_plain,
        )
        margin = covariance.margin(self.grid, level)
        # A continuity correction of one row lets the edges reach 0 and 1.
        row = 1 / len(sample.scores)
        lower = expit(self.link - margin) - row
        upper = expit(self.link + margin) + row
        return np.clip([lower, upper], 0, 1)

    def _design(self, log_odds: Floats) -> Floats:
        """Give the design (n, knots) of a natural spline, level beyond `span`."""
        x = log_odds.clip(*self.span)
        inside = x.clip(self.knots[0], self.knots[-1])
        return self.basis(inside) + self.basis(inside, 1) * (x - inside)[:, None]


def _natural_basis(knots: Floats) -> PPoly:
    """Give the natural cubic splines that are each 1 at one knot, and 0 at the rest."""
    if len(knots) == 1:
        return PPoly(np.ones((1, 1, 1)), [0, 1])  # a constant
    return CubicSpline(knots, np.eye(len(knots)), bc_type="natural")


def _stops(fit: Recalibration) -> Floats:
    """Choose the rising risks at which to trace a spline, for linear and log axes."""
    low = float(fit.sample.scores.min())
    high = float(fit.sample.scores.max())
    # The arcsinh keeps a few absurdly sure risks from taking all the stops.
    first, last = np.arcsinh(logit([low, high]).clip(*fit.ends))
    by_log_odds = expit(np.sinh(np.linspace(first, last, _STOPS)))[1:-1]
    stops = np.append(np.linspace(low, high, _STOPS), by_log_odds)

    # No row tells the height in a wide gap, so the line crosses that straight.
    known = np.sort(fit.cells.risks)
    for gap in np.flatnonzero(np.diff(known) > _WIDE_GAP):
        start, end = known[gap : gap + 2]
        stops = np.append(stops[(stops < start) | (stops > end)], [start, end])
    return np.unique(stops.clip(low, high))


def _knots(fit: Recalibration) -> Floats:
    """Place knots in the log-odds: 4 for 30 events, 5 for 100, and 7 for 1,000.

    Only rows in the overlap count, since one outcome alone shows no bend.
    """
    x, outcomes, weights, _ = fit.cells
    x = x.round(TIE_DECIMALS)
    low, high = fit.overlap
    line = np.unique([x.min(), x.max()])  # the knots of a straight one
    if low >= high:
        return line

    # Both outcomes count alike, as the rows of a rare one tell most.
    sides = outcomes.astype(int)
    weights = weights / np.bincount(sides, weights)[sides]
    weights *= (low <= x) & (x <= high)
    n_rows = np.count_nonzero(fit.sample.sides, axis=1)
    events = min(n_rows * np.bincount(sides, weights))
    n_knots = np.clip(round(1.5 + events**0.25), _FEWEST_KNOTS, _MOST_KNOTS)
    shares = np.linspace(*_OUTER_KNOTS, n_knots)
    places = np.quantile(x, shares, weights=weights, method="inverted_cdf")

    # A risk that takes several knots, as a forest's 0 does, gets one of its own.
    tied = places[1:][np.diff(places) == 0]
    weights[np.isin(x, tied)] *= _NEGLIGIBLE
    places = np.quantile(x, shares, weights=weights, method="inverted_cdf")
    knots = np.union1d(places, tied)
    return knots if len(knots) >= _FEWEST_KNOTS else line
