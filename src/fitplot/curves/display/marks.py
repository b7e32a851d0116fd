"""Drawing operating points, and writing their thresholds as labels."""

from collections.abc import Sequence
from decimal import ROUND_FLOOR, ROUND_HALF_EVEN, Context
from itertools import product

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.text import Annotation

from fitplot._core.arrays import grouped
from fitplot._core.prose import as_text, percent
from fitplot._draw.canvas import Canvas
from fitplot._draw.style import Color
from fitplot._draw.text import small_font
from fitplot.curves.kind import C, Curve
from fitplot.curves.marks import BY_MODEL, Cutoff
from fitplot.curves.report import Report

_FLOAT_DIGITS = 17  # which print any float64 exactly
_GIVEN_DIGITS = 6  # A threshold that the user typed keeps its digits, up to these.
# Markers, in font sizes. The shapes that fill their box are smaller, to look alike.
_FULL_SHAPES = "osD"
_FULL_SIZE = 0.68
_OTHER_SIZE = 0.85
_REASONS = {
    "youden": "Youden",
    "closest": "closest",
    "sensitivity": "sens. ≥ {}",
    "specificity": "spec. ≥ {}",
    "precision": "prec. ≥ {}",
}


def draw_marks(
    canvas: Canvas,
    report: Report[C],
    lines: Sequence[Line2D],
    shapes: Sequence[str],
    digits: int,
) -> tuple[list[Line2D], list[Annotation]]:
    """Draw and label the operating points, given each curve's line and marker shape.

    Returns the points of each curve that has any, and all their labels.
    """
    points = []
    texts = []
    colors = []
    for series, line, shape in zip(report.series, lines, shapes, strict=True):
        color = line.get_color()
        curve = series.curve
        by_place = grouped(  # Marks that land together share a label.
            (report.kind.place(curve, mark.point), _label(mark, curve, digits))
            for mark in series.marks
        )
        for place, words in by_place.items():
            texts.append((place, ", ".join(dict.fromkeys(words))))
            colors.append(color)
        if by_place:
            points.append(_draw_points(canvas, list(by_place), shape, color))

    labels = canvas.label_points(texts)
    for label, color in zip(labels, colors, strict=True):
        label.set_color(color)
        if label.arrow_patch:
            label.arrow_patch.set_color(color)
    is_model = report.kind.criteria == [BY_MODEL]
    canvas.explain(points, "Operating point" if is_model else "Threshold")
    return points, labels


def _draw_points(
    canvas: Canvas, places: list[tuple[float, float]], shape: str, color: Color
) -> Line2D:
    """Draw a marker at each place (x, y), over the curves."""
    size = _FULL_SIZE if shape in _FULL_SHAPES else _OTHER_SIZE
    return canvas.line(
        *np.transpose(places),
        linestyle="None",
        color=color,
        marker=shape,
        markersize=size * small_font(),
        markeredgecolor=canvas.paper,
        markeredgewidth=0.5,
        zorder=3,
    )


def _label(mark: Cutoff, curve: Curve, digits: int) -> str:
    """Write a mark's threshold, and the rule that picked it."""
    name, value = mark.criterion
    if name == "model":
        return "model's cut-off"
    if name == "threshold":
        # The curve may be of log-odds, while the user's number is a probability.
        unit = "" if mark.sample is curve._only_sample() else " (probability)"
        return _threshold(mark, _GIVEN_DIGITS) + unit
    reason = _REASONS[name].format(percent(value))
    return f"{_threshold(mark, digits)} ({reason})"


def _threshold(mark: Cutoff, digits: int) -> str:
    """Write a mark's threshold in the user's units, or as the grade that it is."""
    sample = mark.sample
    is_low = sample.sign < 0
    if sample.grades and mark.called.any():
        rank = int(sample.sign * sample.scores[mark.called].min())
        return f"{'≤' if is_low else '≥'} {as_text(sample.grades[rank])}"

    value = sample.in_user_units(_shortest(mark, digits))
    text = f"{value:z}".removesuffix(".0").replace("-", "−")
    return f"≤ {text}" if is_low else text


def _shortest(mark: Cutoff, digits: int) -> float:
    """Round a threshold to the fewest digits, at least `digits`, that call alike.

    The result has the sign of `Sample.scores`, for which high means positive.
    """
    # Only the lowest score that is called, and the highest that is not, could change.
    scores = mark.sample.scores
    nearest = []
    if mark.called.any():
        nearest.append(scores[mark.called].min())
    if not mark.called.all():
        nearest.append(scores[~mark.called].max())
    # A reader may compare float32 scores as they are, or as float64.
    as_given = np.array(nearest)
    readings = as_given, as_given.astype(float)

    exact = mark.sample.sign * mark.threshold
    whole_digits = len(f"{abs(exact):.0f}")
    lengths = range(max(digits, whole_digits), _FLOAT_DIGITS)
    for length, rounding in product(lengths, (ROUND_HALF_EVEN, ROUND_FLOOR)):
        short = float(Context(length, rounding).create_decimal(repr(exact)))
        if all(np.array_equal(one >= short, as_given >= exact) for one in readings):
            return short
    return exact
