"""The y axis of a boundary along one feature, where each class's rows get a lane."""

from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from fitplot._core.model.classifier import Classifier
from fitplot._core.model.probabilities import as_columns
from fitplot._core.scale import LINEAR, AxisState, Scale
from fitplot._core.types import Ask, AskedLimits, Floats, Ints, Points
from fitplot._core.view.view import View

_LANE = 0.07  # between the rows under probability curves, as a share of those' height
_STOPS = 257  # along x, at which the range of the probabilities is measured
# A log axis ends here, or a tail that falls to 1e-300 would flatten all the rest.
_LEAST_PROBABILITY = 1e-12


class Lanes(NamedTuple):
    """The heights of the rows, in steps that are even on the page."""

    scale: Scale  # of the y axis, framed
    heights: Floats  # (classes + 1,), after its transform; the last is for no label
    width: float  # likewise
    has_curves: bool  # the axis shows probabilities, and not the classes' names

    def place(self, x: Floats, codes: Ints, offsets: Floats | float = 0.0) -> Points:
        """Put each row at `x` in its code's lane, moved up by `offsets` lanes."""
        heights = self.heights[codes] + self.width * offsets
        return np.column_stack([x, self.scale.transform.back(heights)])


def make_lanes(
    classifiers: list[Classifier],
    views: list[View],
    n_classes: int,
    ylim: AskedLimits,
    state: AxisState,
) -> Lanes:
    """Lay out the lanes: at 0, 1, ..., or under the curves if any model has some."""
    functions = [own.probability for own in classifiers if own.probability]
    numbers = np.arange(n_classes, dtype=float)
    is_linear = state.transform == LINEAR
    if functions:
        low = 0.0
        span = 1.0
        if not is_linear:  # it has no 0 or no 1, so it spans the curves
            on_page = state.transform.forward(_drawn_probabilities(functions, views))
            low = float(np.nanmin(on_page))
            span = float(np.nanmax(on_page) - low) or 1.0  # for a flat curve
        width = _LANE * span
        under_curves = low - width * (numbers + 1)
        at_ends = low + span * numbers  # of the one curve that two classes have
        heights = under_curves if n_classes > 2 else at_ends
        ends = np.array([heights.min() - width, low + span + width])
    elif is_linear:
        heights = numbers
        width = 1.0
        ends = np.array([-0.5, n_classes - 0.5])
    else:
        raise ValueError(
            "ax must have a linear y axis, since along one feature it lists the "
            f"classes of {classifiers[0].model.name}, which has no probabilities."
        )

    bottom, top = state.transform.back(ends)
    state = replace(state, fixed=state.fixed or (bottom, top))
    scale = Scale().framed(state.transform.back(heights), ylim, state, "y")
    return Lanes(scale, np.append(heights, heights.mean()), width, bool(functions))


def _drawn_probabilities(functions: list[Ask], views: list[View]) -> Floats:
    """Sample the curves of each function in each view, strictly between 0 and 1."""
    stops = np.linspace([0], [1], _STOPS)
    found = []
    for function, view in product(functions, views):
        values = view.evaluate_unit(function, stops).astype(float)
        columns = as_columns(values, is_probability=True)
        found.append(columns[:, 1] if columns.shape[1] == 2 else columns.ravel())
    return np.concatenate(found).clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
