"""Partial dependence (Friedman 2001): the mean prediction over the rows of X."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from fitplot._core.data import Data
from fitplot._core.prose import count
from fitplot._core.sampling import in_batches
from fitplot._core.table import Table
from fitplot._core.types import Array, Ask, Floats, Ints, Points, Rows
from fitplot._core.view.follower_search import downstream
from fitplot._core.view.slicing import Slice, coded_among
from fitplot._core.view.view import Known, read_columns

_MOST_AVERAGED = 1000  # rows; each costs a prediction at every point


@dataclass(frozen=True)
class Average(Slice):
    """A slice whose other columns keep their values in each of some background rows.

    Its `columns` are all that differ from those rows: the plotted ones, those that
    the user has set, and their followers.
    """

    background: Table  # if a sample, in the order of the model's predictions
    weights: Floats  # of the background rows
    n_rows: int  # of which the background is a sample
    is_weighted: bool = False  # by the user's `sample_weight`

    is_average = True

    @property
    def is_whole(self) -> bool:
        return False

    def rows(self, points: Points) -> Rows:
        """Build all the background rows for the first point, then for the next."""
        n = self.background.n_rows
        return self._moved(np.tile(np.arange(n), len(points)), points.repeat(n, axis=0))

    def thinned(self, n_rows: int) -> Self:
        if self.background.n_rows <= n_rows:
            return self
        background = self.background.take(_evenly_spaced(self.weights, n_rows))
        return replace(self, background=background, weights=np.ones(n_rows))

    def sentences(self) -> list[str]:
        method = (
            "The fit is the partial dependence (Friedman 2001): the mean prediction"
        )
        rows = count(self.n_rows, "row")
        if self.is_weighted:
            rows = f"{rows} (weighted by sample_weight)"
        kept = "each of which keeps its own values in the other columns"
        sentences = [f"{method} over {rows}, {kept}."]
        if self.background.n_rows < self.n_rows:
            sentences.append(
                f"It is estimated from a sample of {self.background.n_rows:,} of them, "
                "evenly spaced in the order of their predictions and weighted to have "
                "the mean prediction of all (fitplot's own rule)."
            )
        return [*sentences, *super().sentences()]

    def describe_held(self) -> list[str]:
        rows = count(self.n_rows, "row")
        if self.background.n_rows < self.n_rows:
            rows = f"{self.background.n_rows:,} of {rows}"
        return [f"Other features averaged over {rows}", f"Average of {rows}"]

    def _ask(self, function: Ask, points: Points) -> Array:
        n = self.background.n_rows

        def means(part: Points) -> Floats:
            answers = np.asarray(function(self.rows(part)))
            by_point = answers.reshape(-1, n, *answers.shape[1:])
            # Not a matrix product, whose rounding may differ between equal points.
            return np.average(by_point, axis=1, weights=self.weights)

        return in_batches(means, points, self._width, rows_each=n)

    def _moved(self, rows: Ints, points: Points) -> Rows:
        """Build n background `rows`, each moved to its own of n `points`."""
        known = {j: values[rows] for j, values in self._in_background.items()}
        for j in self.asked:
            known[j] = self._in_template[j].repeat(rows.size)
        values = self._follow(points, known)
        cells = self._decoded(values)
        return self.background.take_with(rows, self.columns, values, cells)

    @cached_property
    def _in_background(self) -> Known:
        return read_columns(self.background, self.column_scales)


def average_over(view: Slice, data: Data, predict: Ask) -> Average:
    """Average the columns that a slice holds, over the weighted rows of `data`.

    `predict` gives a number for each row. Rows that get none, or have no weight, are
    left out, and of many rows it picks the sample.
    """
    table = data.X
    weights = data.weights_or_ones
    every = _over(view, table, weights)

    # A row's plotted columns will be replaced, so they may be missing.
    points = view.locate(table)
    points = np.where(np.isfinite(points), points, np.nanmedian(points, axis=0))

    def at_own_places(part: Ints) -> object:
        return predict(every._moved(part, points[part]))

    fitted = in_batches(at_own_places, table.every_row, every._width)
    fitted = fitted.astype(float)
    order = np.argsort(fitted, kind="stable")
    is_usable = np.isfinite(fitted) & (weights > 0)
    ranked = order[is_usable[order]]
    if not ranked.size:
        raise ValueError(
            "at='average' needs rows of X for which the model predicts a number. Got "
            "only NaN, infinity or rows of no weight. Fill in the missing values, or "
            "leave at out."
        )

    chosen = ranked
    weights = weights[ranked]
    if ranked.size > _MOST_AVERAGED:
        mean = np.average(fitted[ranked], weights=weights)
        chosen = ranked[_evenly_spaced(weights, _MOST_AVERAGED)]
        weights = _calibrated(fitted[chosen], mean)
    return replace(
        every,
        background=table.take(chosen),
        weights=weights,
        n_rows=ranked.size,
        is_weighted=data.weights is not None,
    )


def _over(view: Slice, table: Table, weights: Floats) -> Average:
    """Turn a slice into its weighted average over all the rows of a table."""
    moved = [*view.plotted, *view.asked]
    followers = downstream(view.followers, moved)
    columns = [*moved, *(follower.target for follower in followers)]
    coded = coded_among(columns, view.column_scales)
    held = {key: view.held[key] for key in view.asked_keys}
    view = replace(view, columns=columns, coded=coded, followers=followers, held=held)
    return Average(**vars(view), background=table, weights=weights, n_rows=table.n_rows)


def _evenly_spaced(weights: Floats, n_chosen: int) -> Ints:
    """Cut some items into `n_chosen` parts of equal weight; return their middles."""
    middles = (np.arange(n_chosen) + 0.5) * weights.sum() / n_chosen
    return np.searchsorted(weights.cumsum(), middles, side="right")


def _calibrated(sample: Floats, mean: float) -> Floats:
    """Weight a sample so that it has a known `mean` (Deville and Särndal 1992).

    This adds the difference between the two means, in a form that serves a design
    matrix or a refit too, with no need of the other rows.
    """
    own_mean = sample.mean()
    centred = sample - own_mean
    slope = (mean - own_mean) / (centred @ centred) if np.ptp(sample) else 0
    # Weights below zero could take an average risk out of [0, 1].
    return (1 / sample.size + slope * centred).clip(0)
