"""Regions, and what is known of how true they are."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import shapely

from fitplot._inputs.window import Window, nearby_order, spread
from fitplot.boundary.islands import patch_strays
from fitplot.boundary.rule import Rule
from fitplot.boundary.subject import Subject
from fitplot.boundary.tiling import Tiling, edges


@dataclass(frozen=True)
class Geometry:
    """A tiling of the unit square, the window that it stands for, and how it came."""

    tiling: Tiling
    window: Window
    exact: bool
    rule: Rule | None = None
    no_equation: str = ""  # why there is no rule
    cells: int = 0  # a side, of a lattice between whose nodes a row's island may hide

    def holding(self, subject: Subject, points: np.ndarray, codes: np.ndarray) -> Self:
        """Make sure that each point lies in the region of its code."""
        if not self.cells:
            return self
        unit, reach = self.window.to_unit(points), 1.5 / self.cells
        return replace(
            self, tiling=patch_strays(self.tiling, subject.classify, unit, codes, reach)
        )

    def agreement(
        self, subject: Subject, points: np.ndarray, codes: np.ndarray
    ) -> float:
        """Return the share of the points that lie in the region of their code."""
        unit = self.window.to_unit(points)
        holds = self.tiling.holds(unit, codes)
        if subject.plane.is_whole:  # rounded data may lie right on a border
            slack = max(1e-9, 10 * self.window.precision(subject.plane))
            own = [self.tiling.regions.get(code) for code in codes[~holds].tolist()]
            holds[~holds] = shapely.dwithin(own, shapely.points(unit[~holds]), slack)
        return float(holds.mean()) if len(holds) else float("nan")

    def to_data(self, shape: Any) -> Any:
        return shapely.transform(shape, self.window.to_data)


class Found(NamedTuple):
    """A geometry, and what is known of the points that have guided it."""

    geometry: Geometry
    codes: np.ndarray
    holds_all: bool  # each in the region of its code


def confirmed(subject: Subject, found: Geometry, points: np.ndarray) -> Found | None:
    """Compare with `predict` at the points, all over, and on both sides of borders."""
    precision = found.window.precision(subject.plane)
    margin = 2e-3 if found.cells else max(2e-5, 200 * precision)
    lines = found.tiling.lines()
    # A model from elsewhere gets as close a look as tracing would start with.
    all_over = subject.window.to_data(
        spread(256 if subject.parts.is_familiar else 4096)
    )
    near = beside(lines, 2 * margin)
    probes = np.vstack([points, all_over, found.window.to_data(near)])
    unit, codes = found.window.to_unit(probes), np.empty(len(probes), dtype=np.intp)
    order = nearby_order(unit)
    codes[order] = subject.codes_at(probes[order])
    holds = found.tiling.holds(unit, codes)
    if found.rule and len(near):  # the last hair of a sharp tip may be cut off
        by_rule = found.rule.classify(probes[-len(near) :])
        holds[-len(near) :] = by_rule == codes[-len(near) :]
    wrong = shapely.points(unit[~holds])
    if not found.cells:
        close = shapely.STRtree(lines).query(
            wrong, predicate="dwithin", distance=margin
        )
        agrees = len(np.unique(close[0])) == len(wrong)
    else:  # an approximation lacks the slivers between its lines
        agrees = len(wrong) < 0.4 * len(unit)
    n = len(points)
    return Found(found, codes[:n], bool(holds[:n].all())) if agrees else None


def beside(lines: np.ndarray, distance: float) -> np.ndarray:
    """Return points on both sides of some places along the lines."""
    ends = edges(lines)[0]
    places = spread(min(len(ends) * 16, 128))
    chosen = (places[:, 0] * len(ends)).astype(np.intp)
    start, step = ends[chosen, 0], ends[chosen, 1] - ends[chosen, 0]
    on_line = start + places[:, 1:] * step
    aside = step[:, ::-1] * (distance, -distance) / np.hypot(*step.T)[:, None]
    return np.vstack([on_line + aside, on_line - aside]).clip(0, 1)
