"""The route to the regions: a closed form that `predict` confirms, or tracing."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from fitplot._inputs.estimator import model_name
from fitplot._inputs.window import Span, Window, spread
from fitplot.boundary.curves import tile_curved
from fitplot.boundary.geometry import Found, Geometry, beside, confirmed
from fitplot.boundary.hidden import tile_hidden_trees
from fitplot.boundary.neighbours import counts_neighbours, tile_neighbours
from fitplot.boundary.recognise import candidate_rules, close_rules
from fitplot.boundary.refining import Seeds
from fitplot.boundary.rule import Rule
from fitplot.boundary.scouts import scouting_points
from fitplot.boundary.straight import tile_straight
from fitplot.boundary.subject import NoClosedFormError, Subject
from fitplot.boundary.tiling import Tiling
from fitplot.boundary.trace import trace, trace_line
from fitplot.boundary.trees import APPROXIMATE_CELLS, tile_trees

_CLOSE = 4e-5  # of the window: how near to a stand-in's border `predict` must agree
_LEAST_RIGHT = 0.98  # of the points there, beside the borders of hidden trees


def find_geometry(
    subject: Subject, points: np.ndarray, method: str, resolution: int | None
) -> Found:
    """Find the regions, and the classes of some `points` in the window."""
    try:
        for guess in _closed_forms(subject, approximate=method != "analytic"):
            if found := confirmed(subject, guess, points):
                return found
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
        tiling, cells = _trace_plane(subject, seeds, resolution)
    traced = Geometry(tiling, window, exact=False, no_equation=reason, cells=cells)
    return Found(traced, seeds.codes, bool(tiling.holds(*seeds).all()))


def _trace_plane(
    subject: Subject, seeds: Seeds, resolution: int | None
) -> tuple[Tiling, int]:
    """Trace `predict`, with fewer questions if its score is stepped or smooth."""
    window = subject.window
    if subject.parts.is_familiar and not subject.parts.overrides_predict:
        if tiling := tile_hidden_trees(subject, seeds):
            probes = _probes(tiling)
            if tiling.holds(probes, subject.classify(probes)).mean() > _LEAST_RIGHT:
                return tiling, APPROXIMATE_CELLS
        for rule in close_rules(subject):
            stand_in = partial(_by_rule, rule, window)
            if (stand_in(seeds.points) == seeds.codes).all():
                found = trace(
                    stand_in, seeds, spread(200), resolution, window.is_linear
                )
                probes = _probes(found[0])
                if (stand_in(probes) == subject.classify(probes)).all():
                    return found
    scouts = scouting_points(subject)
    return trace(subject.classify, seeds, scouts, resolution, window.is_linear)


def _probes(tiling: Tiling) -> np.ndarray:
    return np.vstack([spread(200), beside(tiling.lines(), _CLOSE)])


def _by_rule(rule: Rule, window: Window, unit: np.ndarray) -> np.ndarray:
    return rule.classify(window.to_data(unit))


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
    if approximate and counts_neighbours(subject):  # as true, but with no formula
        flat = replace(subject, window=_flat(window))
        reason = "each pair of neighbouring rows has a border of its own"
        with suppress(NoClosedFormError):
            yield Geometry(tile_neighbours(flat), flat.window, False, None, reason)
    for rule in candidate_rules(subject):
        yield _tile_rule(rule, window)
    raise NoClosedFormError("its predict follows no polynomial score or probability")


def _tile_rule(rule: Rule, window: Window) -> Geometry:
    if rule.degree > 1:
        return Geometry(tile_curved(rule, window), window, exact=True, rule=rule)
    window = _flat(window)
    return Geometry(tile_straight(rule, window), window, exact=True, rule=rule)


def _flat(window: Window) -> Window:
    """Drop the scales: a line is straight in the data, whatever the axes are."""
    return Window(tuple(Span(*span.limits) for span in window.spans))
