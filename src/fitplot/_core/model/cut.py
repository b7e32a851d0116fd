"""Where to cut a function's score: at 0, unless it estimates y in other units."""

import numpy as np
from scipy.special import expit

from fitplot._core.data import Data
from fitplot._core.model.matching import share_of_second
from fitplot._core.types import Bools, Floats, Ints

_SURE = 2  # standard errors by which one reading must beat another


def find_cut(output: Floats, data: Data, rows: Ints) -> float:
    """Return 0, or the score that the rows show to stand for even chances.

    `output` starts with the scores at `rows`, which were sampled by class.
    """
    scores = output[: len(rows)]
    codes = data.codes[rows]
    is_known = (codes >= 0) & np.isfinite(scores)
    scores = scores[is_known]
    codes = codes[is_known]
    if len(data.labels) != 2 or len(set(codes)) < 2:
        return 0.0
    outcomes = _Outcomes(codes, share_of_second(data))

    # It may estimate 0 and 1, a percentage, or the two numbers in y. Either class may
    # be the high one.
    scales = [[0.0, 1.0], [0.0, 100.0]]
    numbers = [label for label in data.labels if isinstance(label, int | float)]
    if len(numbers) == 2:
        scales.append(numbers)
    for low, high in scales:
        middle = (low + high) / 2
        chances = (scores - low) / (high - low)
        fits = outcomes.follow(chances) or outcomes.follow(1 - chances)
        beats_zero = outcomes.skill(scores > middle) > outcomes.skill(scores > 0)
        if fits and (scores.min() > 0 or beats_zero):
            return middle

    # Scores of one sign may be log-probabilities, or odds.
    if np.nanmax(output) <= 0:
        middle = np.log(0.5)
        chances = np.exp(scores)
    elif np.nanmin(output) >= 0:
        middle = 1.0
        chances = scores / (1 + scores)
    else:
        return 0.0

    # The logit of a rare class has one sign too, so that reading must clearly lose.
    as_logits = expit(scores)
    for own, rival in (chances, as_logits), (1 - chances, 1 - as_logits):
        if outcomes.follow(own) and outcomes.favour(own, rival):
            return middle
    return 0.0


class _Outcomes:
    """The codes 0 and 1 of a sample, weighted back to the `share` of 1s in y.

    Each method takes a value for each row of the sample.
    """

    def __init__(self, codes: Ints, share: float) -> None:
        self.codes = codes
        self.weights = np.where(codes, share, 1 - share) / np.bincount(codes)[codes]
        self.variance = share * (1 - share)

    def follow(self, chances: Floats) -> bool:
        """Whether chances have little bias and an R² above 0, unlike a margin."""
        errors = chances - self.codes
        bias = abs(self.weights @ errors)
        brier = self.weights @ errors**2
        return bool(max(brier, 2 * bias) < self.variance)

    def favour(self, chances: Floats, rival: Floats) -> bool:
        """Whether chances beat others in a z-test of their Brier scores."""
        gains = self.weights * ((rival - self.codes) ** 2 - (chances - self.codes) ** 2)
        return gains.sum() > _SURE * np.linalg.norm(gains)

    def skill(self, is_high: Bools) -> float:
        """Return a cut's accuracy above one half, whichever class is high."""
        accuracy = self.weights @ (is_high == self.codes)
        return abs(accuracy - 0.5)
