"""Probabilities and scores over the window: for shading, and as level lines."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fitplot._roots import bisect
from fitplot.boundary.classifier import as_columns
from fitplot.boundary.contouring import crossed_edges
from fitplot.boundary.marching import grid_nodes
from fitplot.boundary.scores import pairs, pairwise_scores
from fitplot.boundary.subject import Subject

_GRID = np.linspace(0, 1, 129)


@dataclass(frozen=True)
class Field:
    """A probability or a margin for each class, at nodes of the window."""

    x: np.ndarray
    y: np.ndarray
    values: dict[Any, np.ndarray]  # by label, each (x, y)
    is_probability: bool


@dataclass(frozen=True)
class Contour:
    """The lines on which one class's probability or score has one value."""

    label: Any
    level: float
    lines: list[np.ndarray]


class Measure:
    """A number for each class and point, which costs one grid of model calls."""

    def __init__(
        self, subject: Subject, function: Callable[[Any], Any], kind: str
    ) -> None:
        self._subject, self._function, self._kind = subject, function, kind

    def __call__(self, unit: np.ndarray) -> np.ndarray:
        values = self._subject.evaluate(
            self._function, self._subject.window.to_data(unit)
        )
        if self._kind == "score" and values.shape[1:] == (2,):
            values = values[:, 1] - values[:, 0]
        return as_columns(values.astype(float), self._kind == "probability")

    @cached_property
    def grid(self) -> np.ndarray:
        """The values on a grid, (classes, x, y)."""
        nodes = grid_nodes(_GRID, _GRID).reshape(-1, 2)
        return self(nodes).T.reshape(-1, len(_GRID), len(_GRID))

    def labels(self, n_columns: int) -> list[Any]:
        classifier = self._subject.classifier
        return [classifier.labels[code] for code in classifier.column_codes(n_columns)]

    def field(self) -> Field:
        values = self.grid
        if self._kind == "score" and len(values) > 2:  # the lead over the best rival
            second, first = np.sort(values, axis=0)[-2:]
            values = values - np.where(values == first, second, first)
        x, y = (span.to_data(_GRID) for span in self._subject.window.spans)
        by_label = dict(zip(self.labels(len(values)), values, strict=True))
        return Field(x, y, by_label, self._kind == "probability")

    def profile(self) -> Field:
        """Return the values along x alone, finely enough to show steps as steps."""
        unit = np.linspace(0, 1, 2049)
        values = self(np.column_stack([unit, np.zeros_like(unit)])).T
        by_label = dict(zip(self.labels(len(values)), values, strict=True))
        x = self._subject.window.spans[0].to_data(unit)
        return Field(x, np.empty(0), by_label, is_probability=True)

    def contours(self, levels: list[float]) -> list[Contour]:
        """Trace levels of each class, or of the second if there are two."""
        labels = self.labels(len(self.grid))
        columns = range(len(labels)) if len(labels) > 2 else [1]
        return [
            Contour(labels[column], level, self._lines(column, level))
            for column in columns
            for level in levels
        ]

    def _lines(self, column: int, level: float) -> list[np.ndarray]:
        values, nodes = self.grid[column] - level, grid_nodes(_GRID, _GRID)
        a, b, line, _ = crossed_edges(values[None], nodes[None])
        if not len(line):
            return []
        i, j = (a * (len(_GRID) - 1)).round().astype(int).T
        side = self.grid[column, i, j] > level
        found = bisect(lambda p: self(p)[:, column] > level, side, a, b, 9)
        stops = np.flatnonzero(np.diff(line)) + 1
        return np.split(self._subject.window.to_data(found), stops)

    @property
    def is_margin(self) -> bool:
        """Whether each class's value is zero on its own border."""
        return self._kind == "margin"


def probability_measure(subject: Subject) -> Measure | None:
    function = subject.classifier.probability
    return Measure(subject, function, "probability") if function else None


def score_measure(subject: Subject) -> Measure | None:
    by_pair = pairwise_scores(subject.parts)
    if by_pair is None:
        function = subject.classifier.score
        return Measure(subject, function, "score") if function else None
    n = len(subject.parts.final.classes_)
    first, second = np.array(pairs(n)).T

    def least_lead(rows: Any) -> np.ndarray:
        scores = by_pair(rows)
        leads = (
            np.hstack([scores[:, second == k], -scores[:, first == k]])
            for k in range(n)
        )
        return np.column_stack([lead.min(axis=1) for lead in leads])

    return Measure(subject, least_lead, "margin")
