"""Planes through many features, chosen to agree with the model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from fitplot._core.data import Data
from fitplot._core.model import Model
from fitplot._core.model.classifier import Classifier
from fitplot._core.sampling import in_batches, sample_rows
from fitplot._core.scale import Scale
from fitplot._core.table import Table
from fitplot._core.types import Ask, At, Floats, Ints, Points
from fitplot._core.view import View
from fitplot._core.view.columns import constant_columns
from fitplot._core.view.directions import Cloud, Directions, PlaneKind
from fitplot._core.view.holding import hold, is_by_name, read_at, with_best_categories
from fitplot._core.view.slicing import make_slice

_MOST_CODES = 12  # whole numbers with so few values are taken for category codes
_MOST_ROWS, _MOST_CELLS, _JUDGED_ROWS = 3000, 10_000_000, 1000


@dataclass(frozen=True)
class Projection(View):
    """Rows go to the picture by `weights`, and come back by least squares."""

    kind: PlaneKind
    mean: Floats
    weights: Floats  # (columns, 2)
    basis: Floats  # (2, columns)
    bounds: tuple[Floats, Floats] | None = None  # for a model that needs them

    def locate(self, table: Table) -> Floats:
        if table.is_sparse:
            return (
                _matrix(table, self.columns) @ self.weights - self.mean @ self.weights
            )

        def place(rows: Ints) -> Floats:
            centred = table.take(rows).numbers(self.columns) - self.mean
            return np.where(np.isnan(centred), 0, centred) @ self.weights

        return in_batches(place, np.arange(table.n_rows), table.n_columns)

    def values(self, points: Points) -> Floats:
        values = points @ self.basis
        values += self.mean
        return values.clip(*self.bounds) if self.bounds else values


def choose_projection(model: Model, data: Data, kind: PlaneKind | None, at: At) -> View:
    """Return the plane of that `kind`, or of any, that agrees best with the model."""
    table = data.X
    if (given := read_at(table, at)) and not is_by_name(at):
        raise ValueError(
            "at can be a whole row only for a slice. Got a row and no features. Pass "
            "features=, or give at as a dict of the columns to hold."
        )
    kept = {*given, *model.encoded_columns(table, at_once=True)}
    kept |= model.unused_columns(table)
    free = [
        j for j in range(table.n_columns) if j not in kept and table.kind(j) != "other"
    ]
    constant = constant_columns(table, free)
    most = (
        _MOST_ROWS
        if table.is_sparse
        else min(_MOST_ROWS, _MOST_CELLS // table.n_columns)
    )
    rows = sample_rows(np.arange(table.n_rows), max(most, 50))
    columns = _interpolable(
        model, table.take(rows), [j for j in free if j not in constant]
    )
    if len(columns) < 2:
        raise ValueError(
            f"projection needs two numeric columns that vary. Got {len(columns)}. "
            "Leave projection out, or choose the axes with features=."
        )
    if len(columns) == 2 and kind is None:
        view = make_slice(model, table, columns, at)
        return with_best_categories(model, table, view, at)
    held = hold(model, table, set(columns), at)._asdict()
    sample = table.take(rows).with_floats(columns)
    blank = partial(Projection, **held, columns=columns, scales=(Scale(), Scale()))
    plane = _best_plane(model, sample, data, rows, kind, columns, blank)
    return with_best_categories(model, table, plane, at)


def _best_plane(
    model: Model,
    sample: Table,
    data: Data,
    sampled: Ints,
    kind: PlaneKind | None,
    columns: list[int],
    blank: Callable[..., Projection],
) -> Projection:
    rows = np.arange(sample.n_rows)
    cloud = Cloud(_matrix(sample, columns), [sample.name(j) for j in columns])
    answers = sample.evaluate(model.predict, rows)
    classifier = Classifier(model, data, sampled, answers)
    codes = classifier.read(answers)
    judged = sample_rows(rows, _JUDGED_ROWS)
    best, best_agreement = None, -1.0
    for directions in _candidates(cloud, classifier, sample, codes, kind):
        plane = blank(
            **directions._asdict(), mean=cloud.mean, basis=cloud.basis(directions)
        )
        points = plane.locate(sample)
        if not _answers_everywhere(model.predict, plane, points):
            plane = replace(plane, bounds=cloud.bounds())
        seen = classifier.read(plane.evaluate(model.predict, points[judged]))
        if (agreement := float(np.mean(seen == codes[judged]))) > best_agreement:
            best, best_agreement = plane, agreement
        if agreement == 1:
            break
    if best is None:
        raise ValueError(
            "projection='discriminant' needs rows of two predicted classes. The model "
            "gives every row of X the same. Use projection='pca'."
        )
    return best


def _candidates(
    cloud: Cloud,
    classifier: Classifier,
    sample: Table,
    codes: Ints,
    kind: PlaneKind | None,
) -> Iterator[Directions]:
    if kind != "pca":
        if function := classifier.score or classifier.probability:
            yield from cloud.along_scores(
                sample.evaluate(function, np.arange(len(codes)))
            )
        yield from cloud.discriminants(codes)
    if kind != "discriminant":
        yield cloud.principal_components()
    if kind is None:  # a model of raw distances sees little but the widest columns
        yield cloud.principal_components(standardised=False)


def _answers_everywhere(predict: Ask, plane: View, points: Points) -> bool:
    """Try the corners, where a plane leaves the data's range (and logarithms fail)."""
    low, high = points.min(axis=0), points.max(axis=0)
    corners = low + np.array([(-1, -1), (-1, 11), (11, -1), (11, 11)]) / 10 * (
        high - low
    )
    try:
        with np.errstate(invalid="raise", divide="raise"):
            plane.evaluate(predict, corners)
    except (ValueError, IndexError, FloatingPointError):
        return False
    return True


def _matrix(table: Table, columns: list[int]) -> Any:
    if table.is_sparse:
        return table.native.tocsr()[:, columns].astype(float)
    return table.numbers(columns)


def _interpolable(model: Model, sample: Table, columns: list[int]) -> list[int]:
    """Leave out booleans and category codes, unless too little else remains."""
    if sample.is_sparse:
        return columns
    encoded = model.encoded_columns(sample, at_once=False)
    others = [j for j in columns if j not in encoded]
    smooth = [j for j in others if not _looks_like_codes(sample.numbers([j]))]
    return next((found for found in (smooth, others) if len(found) >= 2), columns)


def _looks_like_codes(values: Floats) -> bool:
    distinct = np.unique(values[~np.isnan(values)])
    repeats = len(values) >= 2 * len(distinct)
    return (
        len(distinct) <= _MOST_CODES
        and repeats
        and bool((distinct == distinct.round()).all())
    )
