"""The route to the regions: a closed form that `predict` confirms, or tracing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import shapely

from fitplot._inputs.estimator import model_name
from fitplot._inputs.table import sample_rows
from fitplot._inputs.window import Span, Window, spread
from fitplot.boundary.curves import tile_curved
from fitplot.boundary.islands import patch_strays
from fitplot.boundary.recognise import candidate_rules
from fitplot.boundary.refining import Seeds
from fitplot.boundary.rule import Rule
from fitplot.boundary.scouts import scouting_points
from fitplot.boundary.straight import tile_straight
from fitplot.boundary.subject import NoClosedFormError, Subject
from fitplot.boundary.tiling import Tiling, edges
from fitplot.boundary.trace import trace, trace_line
from fitplot.boundary.trees import APPROXIMATE_CELLS, tile_trees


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

    def to_data(self, shape: Any) -> Any:
        return shapely.transform(shape, self.window.to_data)


def find_geometry(
    subject: Subject, points: np.ndarray, method: str, resolution: int | None
) -> tuple[Geometry, np.ndarray]:
    """Find the regions, and the classes of some `points` in the window."""
    try:
        for found in _closed_forms(subject, approximate=method != "analytic"):
            if (codes := _confirmed_codes(subject, found, points)) is not None:
                return found, codes
    except NoClosedFormError as error:
        name = model_name(subject.classifier.estimator)
        reason = f"{name} has no closed form here: {error}"
    if method == "analytic":
        raise ValueError(
            f"method='analytic' needs an exact border, but {reason}. Use "
            "method='contour' to trace the border instead."
        )
    window = subject.window
    seeds = Seeds(window.to_unit(points), subject.codes_at(points))
    if len(subject.plane.names) == 1:
        tiling, cells = trace_line(subject.classify, seeds, resolution), 0
    else:
        scouts = scouting_points(subject)
        tiling, cells = trace(
            subject.classify, seeds, scouts, resolution, window.is_linear
        )
    return Geometry(
        tiling, window, exact=False, no_equation=reason, cells=cells
    ), seeds.codes


def _closed_forms(subject: Subject, approximate: bool) -> Iterator[Geometry]:
    """Yield what the regions may be, and then raise with the reason why not."""
    if subject.parts.overrides_predict:
        raise NoClosedFormError("it overrides predict with a rule of its own")
    window = subject.window
    if trees := tile_trees(subject, approximate):
        reason = "the borders of a tree model are steps at its thresholds"
        tiling, exact = trees
        cells = 0 if exact else APPROXIMATE_CELLS
        yield Geometry(tiling, window, exact, no_equation=reason, cells=cells)
        raise NoClosedFormError("its predict does not follow the splits of its trees")
    for rule in candidate_rules(subject):
        yield _tile_rule(rule, window)
    raise NoClosedFormError("its predict follows no polynomial score or probability")


def _tile_rule(rule: Rule, window: Window) -> Geometry:
    if rule.degree > 1:
        return Geometry(tile_curved(rule, window), window, exact=True, rule=rule)
    # A line is straight in the data, whatever the scale of the axes.
    window = Window(tuple(Span(*span.limits) for span in window.spans))
    return Geometry(tile_straight(rule, window), window, exact=True, rule=rule)


def _confirmed_codes(
    subject: Subject, found: Geometry, points: np.ndarray
) -> np.ndarray | None:
    """Compare with `predict` at the points, all over, and on both sides of borders.

    Return the classes of the points if all agree.
    """
    margin = (
        max(2e-5, 200 * found.window.precision(subject.plane)) if found.exact else 2e-3
    )
    lines = found.tiling.lines()
    # A model from elsewhere gets as close a look as tracing would start with.
    all_over = subject.window.to_data(
        spread(256 if subject.parts.is_familiar else 4096)
    )
    beside = _beside(lines, 2 * margin)
    probes = np.vstack([points, all_over, found.window.to_data(beside)])
    unit, codes = found.window.to_unit(probes), subject.codes_at(probes)
    holds = found.tiling.holds(unit, codes)
    if found.rule and len(beside):  # the last hair of a sharp tip may be cut off
        by_rule = found.rule.classify(probes[-len(beside) :])
        holds[-len(beside) :] = by_rule == codes[-len(beside) :]
    wrong = shapely.points(unit[~holds])
    if found.exact:
        near = shapely.STRtree(lines).query(wrong, predicate="dwithin", distance=margin)
        agrees = len(np.unique(near[0])) == len(wrong)
    else:  # an approximation lacks the slivers between its lines
        agrees = len(wrong) < 0.4 * len(unit)
    return codes[: len(points)] if agrees else None


def _beside(lines: np.ndarray, distance: float) -> np.ndarray:
    """Return points on both sides of some places along the lines."""
    ends = edges(lines)[0]
    n = min(len(ends) * 16, 128)
    chosen = np.resize(sample_rows(np.arange(len(ends)), n), n)
    start, step = ends[chosen, 0], ends[chosen, 1] - ends[chosen, 0]
    on_line = start + spread(n)[:, 1:] * step
    aside = step[:, ::-1] * (distance, -distance) / np.hypot(*step.T)[:, None]
    return np.vstack([on_line + aside, on_line - aside]).clip(0, 1)
