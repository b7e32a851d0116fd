"""Fewer ticks than matplotlib's ten, which are busy and most of the time to save."""

from functools import partial, update_wrapper
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import AutoLocator, MaxNLocator

from fitplot._drawing.shortcuts import copy_ticks, remembering


class _InView(MaxNLocator):
    """Round ticks, without the two beyond the limits that would be built unseen."""

    _known: dict[tuple[float, float], np.ndarray]

    def __call__(self) -> Any:
        low, high = sorted(self.axis.get_view_interval())  # type: ignore[union-attr]
        if (low, high) not in self._known:  # each draw asks three times
            ticks, slack = np.array(super().__call__()), 1e-9 * (high - low)
            in_view = (ticks >= low - slack) & (ticks <= high + slack)
            self._known = {(low, high): ticks[in_view]}
        copy_ticks(self.axis, len(self._known[low, high]))
        return self._known[low, high].copy()

    def set_params(self, **options: Any) -> None:
        super().set_params(**options)
        self._known = {}


def calm_ticks(axis: Axis, most_gaps: int) -> None:
    """Give an axis a few round ticks, unless the user has chosen its own."""
    if type(axis.get_major_locator()) is AutoLocator:
        axis.set_major_locator(_InView(most_gaps, steps=[1, 2, 5, 10], min_n_ticks=3))
        draw = update_wrapper(partial(_draw, axis), type(axis).draw, assigned=())
        axis.draw = draw  # type: ignore[method-assign]


def _draw(axis: Axis, renderer: Any) -> None:
    """Draw an axis, which would measure its tick labels again to place its own."""
    is_calm = isinstance(axis.get_major_locator(), _InView)
    labels = [tick.label1 for tick in axis.get_major_ticks()] if is_calm else []
    with remembering(labels, "get_window_extent"):
        type(axis).draw(axis, renderer)
