"""Finding the regions, and judging how far they are true to the model's predictions."""

from operator import itemgetter
from typing import NamedTuple

import numpy as np

from fitplot._core.arrays import first_of
from fitplot._core.sampling import sample_by_class
from fitplot._core.types import Bools, Floats, Ints, Label
from fitplot._core.view.projection import Projection
from fitplot.boundary.options import BoundaryOptions
from fitplot.boundary.regions.routes import Partition, find_regions
from fitplot.boundary.rows import Predictions

_MOST_ROWS = 10_000  # that the model is asked about, as many of each class of y
_MOST_UNLABELLED_ROWS = 200_000  # where only its answers can reveal a rare class
_GUIDES = 1000  # rows that guide the tracing of a slice or a plane
_GUIDES_OF_WHOLE_VIEW = 5000  # more, since there every row must lie in its own region
_LOST = 0.5  # a class with less agreement lies mostly in the regions of others


class Agreement(NamedTuple):
    """The share of rows that lie in the region of the class predicted for them."""

    overall: float
    by_label: dict[Label, float]  # among the rows predicted as it; the least first
    n_judged: int
    counts_beyond: bool  # rows beyond the frame are judged too

    @property
    def worst(self) -> tuple[Label, float]:
        """The label with the least share, and that share."""
        return first_of(self.by_label.items())

    @property
    def lost(self) -> dict[Label, float]:
        """The labels that the view does not show, with their shares."""
        return {label: share for label, share in self.by_label.items() if share < _LOST}


UNJUDGED = Agreement(np.nan, {}, n_judged=0, counts_beyond=False)


def rounded_percent(share: float) -> str:
    """Round a share, but never up to a perfect score."""
    most = 100 if share == 1 else 99
    return f"{min(round(100 * share), most)}%"


def judged_regions(
    predictions: Predictions, options: BoundaryOptions
) -> tuple[Partition, Agreement]:
    """Find the regions, guided by the rows, and the agreement on those rows."""
    view = predictions.view
    data = predictions.rows.data
    points = predictions.rows.points
    shown = predictions.rows.shown

    # A projection's own frame may leave rows out, and must gain nothing by that.
    is_own_frame = options.xlim is None and options.ylim is None
    counts_beyond = is_own_frame and isinstance(view, Projection)
    is_inside = view.contains(points)
    is_eligible = view.can_judge(points) & (is_inside | counts_beyond)
    eligible = shown[is_eligible[shown]]
    y_codes = data.codes[eligible]

    # Pick the rows to judge, and among them those that guide the search.
    takes_all = view.is_whole and eligible.size <= _MOST_ROWS
    most = _MOST_UNLABELLED_ROWS if data.y is None else _MOST_ROWS
    judged = guides = eligible
    if not takes_all:
        judged = sample_by_class(eligible, y_codes, data.X.afford(most))
        inside = judged[is_inside[judged]]
        wanted = _GUIDES_OF_WHOLE_VIEW if view.is_whole else _GUIDES
        guides = sample_by_class(inside, predictions.of(inside), data.X.afford(wanted))

    found = find_regions(
        predictions.classifier, view, points[guides], options.method, options.resolution
    )
    if takes_all:  # the search has asked the model about these very rows
        predictions.codes[judged] = found.codes
    elif view.is_whole and not found.exact and judged.size < eligible.size:
        # Another sample, since the rows that were traced round would flatter it.
        judged = sample_by_class(eligible, y_codes, most, seed=1)
    if not judged.size:
        return found, UNJUDGED

    codes = predictions.of(judged)
    places = points[judged]
    is_hit_beyond: Bools | bool = False
    if found.rule and counts_beyond:  # an equation holds beyond the frame too
        is_hit_beyond = found.rule.classify(places) == codes
    is_hit = np.where(is_inside[judged], found.holds(places, codes), is_hit_beyond)
    weights = _weights(y_codes, data.codes[judged])
    shares = {}
    for code, label in enumerate(predictions.classifier.labels):
        is_own = codes == code
        if is_own.any():
            shares[label] = _share(is_hit[is_own], weights[is_own])
    by_label = dict(sorted(shares.items(), key=itemgetter(1)))
    overall = _share(is_hit, weights)
    return found, Agreement(overall, by_label, judged.size, counts_beyond)


def _weights(population: Ints, sample: Ints) -> Floats:
    """Count the rows that each of a stratified sample stands for, from y's codes."""
    bins = sample + 1  # as the code -1 is for no label
    return np.bincount(population + 1)[bins] / np.bincount(bins)[bins]


def _share(is_hit: Bools, weights: Floats) -> float:
    return float(np.average(is_hit, weights=weights))
