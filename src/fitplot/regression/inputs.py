"""Checking a call, and reading each of its models with the rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from fitplot._core.arrays import finite_rows
from fitplot._core.data import Data, Grouping
from fitplot._core.held_out import HeldOut, read_test
from fitplot._core.labels import as_floats, as_numbers
from fitplot._core.model.classifier import read_labelled
from fitplot._core.model.model import Model
from fitplot._core.model.risk import Risk, read_risks
from fitplot._core.names import by_name
from fitplot._core.options import BaseOptions
from fitplot._core.prose import level_name
from fitplot._core.table import Table
from fitplot._core.types import (
    AskedLimits,
    At,
    Column,
    Estimator,
    Features,
    Ints,
    Label,
    Rows,
    Seed,
    Vector,
)
from fitplot._core.view.holding import is_average
from fitplot._core.view.slicing import Slice
from fitplot._core.view.view import Values, View
from fitplot.regression.result import Tag
from fitplot.regression.subgroups import (
    Subgroup,
    choose_subgroups,
    holds_other_than,
    subgroup_of,
)

BandKind = Literal["confidence", "prediction", None]
NoiseKind = Literal["auto", "constant", "varying"]


@dataclass(frozen=True)
class RegressionOptions(BaseOptions):
    """See :func:`fitplot.plot_regression`."""

    features: Features = None
    at: At = None
    by: Column | Vector = None
    test: HeldOut = None
    pos_label: Label | None = None
    classes: Sequence[Label] | None = None
    xlim: AskedLimits = None
    ylim: AskedLimits = None
    band: BandKind = None
    noise: NoiseKind = "auto"
    level: float = 0.95
    sample_weight: Vector = None
    groups: Column | Vector = None
    summary: bool = False
    n_jobs: int | None = None
    random_state: Seed = 0


class FitSpec(NamedTuple):
    """What one fit is of: an output of a model, over a subgroup."""

    model: Model
    subgroup: int  # its position
    view: Slice
    tags: tuple[Tag, ...]  # what tells it from the others: model, subgroup and class


class Inputs(NamedTuple):
    """One model, with its rows and its slices."""

    tags: tuple[Tag, ...]  # its key in a dict of models, if it is in one
    outputs: Sequence[Model]  # the model itself, or a `Risk` for each drawn class
    row_sets: list[Data]  # X and y, and then any test rows
    grouping: Grouping | None  # what splits the rows into subgroups
    subgroups: list[Subgroup]

    @property
    def model(self) -> Model:
        return self.outputs[0]

    @property
    def data(self) -> Data:
        return self.row_sets[0]

    @property
    def view(self) -> View:
        """That of the first subgroup. The others have the same axes."""
        return self.subgroups[0].view

    @property
    def levels(self) -> Values:
        """The levels that a row must have to be drawn in the first subgroup."""
        return self.subgroups[0].levels

    @property
    def named_levels(self) -> Values:
        """Those of `levels` that `at` names, and that all subgroups therefore share."""
        return {j: level for j, level in self.levels.items() if j != self.by}

    @property
    def is_risk(self) -> bool:
        return isinstance(self.model, Risk)

    @property
    def is_curve(self) -> bool:
        """Whether one feature is plotted, and not two."""
        return self.view.has_one_feature

    @property
    def is_partial(self) -> bool:
        """Whether the rows differ from their slice, so that y must be adjusted."""
        differ = self.view.trending > 0 or holds_other_than(self.view, self.levels)
        return differ and not self.is_risk

    @property
    def is_plain_curve(self) -> bool:
        """Whether it is a curve through the rows as they are, which need no answers."""
        return self.is_curve and not self.is_partial

    @property
    def by(self) -> int | None:
        """The position in X of the column that splits it, if X has one."""
        return self.grouping.position if self.grouping else None

    @property
    def outside_codes(self) -> Ints | None:
        """The subgroup of each row of X, if `by` gave values that X does not hold."""
        return self.grouping.codes if self.grouping and self.by is None else None

    def subgroup_of(self, table: Table, rows: Ints | slice = slice(None)) -> Ints:
        """Return each row's position in `subgroups`, or -1 if it is under none.

        If the table is only a part of X, `rows` says which.
        """
        found = subgroup_of(table, self.subgroups, self.by)
        if self.outside_codes is None:
            return found
        return np.where(found < 0, -1, self.outside_codes[rows])

    def specs(self) -> Iterator[FitSpec]:
        """List the fits: all subgroups of the first output, then of the next."""
        for number, model in enumerate(self.outputs):
            label = event_of(model)
            tag = Tag("class", self.data.y_name, label, level_name(label), number)
            class_tags = [tag] if len(self.outputs) > 1 else []
            for position, subgroup in enumerate(self.subgroups):
                tags = (*self.tags, *subgroup.tags, *class_tags)
                yield FitSpec(model, position, subgroup.view, tags)


def read_inputs(
    estimator: Estimator, X: Rows, y: Vector, options: RegressionOptions
) -> list[Inputs]:
    """Check the inputs of each model, and that the models can share their axes."""
    every = []
    for number, (name, given) in enumerate(by_name(estimator, "estimator").items()):
        tags = () if name is None else (Tag("model", "", name, name, number),)
        every.append(_read_one(tags, Model(given), X, y, options))

    axes = {(inputs.view.names, inputs.view.x_scale.levels) for inputs in every}
    classes = {frozenset(map(event_of, inputs.outputs)) for inputs in every}
    if len(axes) > 1 or len(classes) > 1:
        raise ValueError(
            "The models in a dict must share their axes. Got some that differ in their "
            "categories, or in the class that they predict. Give each a call."
        )
    return every


def event_of(model: Model) -> Label | None:
    """Return the class whose probability a model gives; None for a regressor."""
    return model.label if isinstance(model, Risk) else None


def _read_one(
    tags: tuple[Tag, ...], model: Model, X: Rows, y: Vector, options: RegressionOptions
) -> Inputs:
    if model.is_clusterer or model.is_detector:
        raise ValueError(
            f"estimator must be a regressor or a classifier. Got {model.name}, which "
            "gives labels of its own. Draw it with plot_boundary."
        )
    table = model.read_table(X)
    data = Data.read(table, y, options.sample_weight, groups=options.groups)
    test = read_test(options.test, model, table)
    row_sets = [data, test] if test else [data]

    at = None if is_average(options.at) else options.at  # a slice is averaged later
    by, subgroups = choose_subgroups(model, table, options.features, at, options.by)
    if by and by.position is None and test:
        raise ValueError(
            "by must be a column of X when test is given, as the test rows need levels "
            "too. Got other values. Leave test out."
        )

    names_class = options.pos_label is not None or options.classes is not None
    is_risk = names_class or model.classes or model.estimator_type == "classifier"
    if options.band == "prediction" and is_risk:
        raise ValueError(
            "band must be 'confidence' for a risk curve. Got 'prediction', but a new "
            "row's outcome is 0 or 1."
        )
    if not is_risk:
        return Inputs(tags, [model], [*map(_with_numbers, row_sets)], by, subgroups)

    row_sets = [read_labelled(model, rows, options.classes) for rows in row_sets]
    points = subgroups[0].view.locate(table)
    placed = np.flatnonzero(finite_rows(points))
    risks = read_risks(model, row_sets[0], placed, options.pos_label)
    return Inputs(tags, risks, [*map(risks[0].as_fitted, row_sets)], by, subgroups)


def _with_numbers(data: Data) -> Data:
    if data.y is None:
        return data
    advice = "Convert them, name a class in pos_label, or use plot_boundary."
    return replace(data, y=as_floats(as_numbers(data.y, "y", advice)))
