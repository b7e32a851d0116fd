"""Planes: linear projections, on which a place goes back to a row by least squares."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import pinv
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import log_softmax, softmax
from sklearn.utils.class_weight import compute_sample_weight

from fitplot._core.types import Bools, Floats, Points, Rows
from fitplot._core.view.directions import NEGLIGIBLE, TRUST
from fitplot._core.view.encoding import Encoding
from fitplot._core.view.maps import make_map
from fitplot._core.view.plane_axes import choose_axes, separate
from fitplot._core.view.projection import NUMBER_AXES, Projection
from fitplot._core.view.survey import Survey

# The least and the greatest value of each feature.
FeatureRanges = tuple[Floats, Floats | float]

_MOST_SPARSE_COLUMNS = 256  # that are filled in the rows of a plane
# As shares of the rows' extent: the corners, a little beyond them, and a place inside.
_PROBES = np.array([(-0.1, -0.1), (-0.1, 1.1), (1.1, -0.1), (1.1, 1.1), (0.4, 0.55)])


class Category(NamedTuple):
    """The indicators of one category, or of one block of dummy columns."""

    features: Bools  # flags them among all features
    patterns: Floats  # (levels, indicators): the values that they take together in X


@dataclass(frozen=True)
class Plane(Projection):
    """A place goes back to the features by least squares, and then to real levels."""

    encoding: Encoding
    origin: Floats  # (features,)
    basis: Floats  # (2, features)
    categories: list[Category]
    to_scores: Floats  # (features, k): what a change of indicators does to the scores
    from_scores: Floats  # (k, features): the least change of numbers that does as much
    bounds: FeatureRanges | None = None  # for a model that needs them

    @property
    def where(self) -> str:
        return "on a plane"

    @property
    def is_affine(self) -> bool:
        return not (self.coded or self.bounds)

    def rows(self, points: Points) -> Rows:
        features: Floats = points @ self.basis
        features += self.origin
        if self.categories:
            features = self._with_real_levels(features)
        if self.bounds:
            features = features.clip(*self.bounds)
        values = self.encoding.decode(features) if self.categories else features
        return self._rows_with(values)

    def _with_real_levels(self, features: Floats) -> Floats:
        """Take each category's nearest level, and let the numbers make up for that."""
        real = features.copy()
        for own, patterns in self.categories:
            nearest = cdist(features[:, own], patterns).argmin(axis=1)
            real[:, own] = patterns[nearest]
        return real + (features - real) @ self.to_scores @ self.from_scores


def make_plane(survey: Survey, is_pca: bool) -> Projection:
    """Return a plane whose rows all the models accept, or else the map on its axes."""
    plane, points = _unbounded_plane(survey, is_pca)
    probes = points.min(axis=0) + _PROBES * np.ptp(points, axis=0)
    if _is_answered(survey, plane, probes):
        return plane

    # A logarithm needs values within the data's range, and an encoder real ones.
    features = survey.cloud.features
    bounds: FeatureRanges
    if survey.table.is_sparse:
        bounds = (np.minimum(features.min(), 0), np.inf)
    else:
        bounds = (features.min(axis=0), features.max(axis=0))
    way_back = f"{plane.way_back} Values are clipped to the range of the data."
    plane = replace(plane, bounds=bounds, way_back=way_back, keeps_linear_borders=False)
    if _is_answered(survey, plane, probes):
        return plane
    return make_map(survey, plane.arrangement)


def _unbounded_plane(survey: Survey, is_pca: bool) -> tuple[Plane, Points]:
    """Return a plane, and the places of the survey's rows on it."""
    cloud = survey.cloud
    leading, source, scores = separate(survey)
    if is_pca:  # then the classes only guide the numbers that make up for a level
        source = ""
        scores = []
    axes, arrangement = choose_axes(survey, leading, source)

    # Linear scores of four or more classes have directions that the axes cannot show.
    directions = axes
    is_tilted = scores and leading.shape[1] > 2
    if is_tilted:
        directions = np.hstack([axes, cloud.standardised(leading[:, 2:])])

    columns = survey.encoding.columns
    origin = cloud.mean
    basis = cloud.way_back(directions) * cloud.scale
    way_back = "A place is turned back into a row by least squares"
    if survey.table.is_sparse and origin.size > _MOST_SPARSE_COLUMNS:
        columns, origin, basis = _keep_sparse(columns, origin, basis, directions)
        way_back = f"{way_back}, in the {_MOST_SPARSE_COLUMNS} columns that weigh most"
    if is_tilted:
        coordinates = cloud.project(directions)
        tilt = np.mean([_tilt(coordinates, own) for own in scores], axis=0)
        *turn, shift = tilt @ basis[2:]
        basis = basis[:2] + turn
        origin = origin + shift
        way_back = (
            f"{way_back}, on a plane that is tilted to keep the softmax of the scores "
            "as well as it can (fitplot's own rule)"
        )
    categories = _categories(survey)
    if categories:
        way_back = (
            f"{way_back}; each category then takes its nearest level, and any numbers "
            "move to make up for that (fitplot's own rule)"
        )

    of_numbers = np.where(survey.encoding.is_indicator, 0, leading.T)
    from_scores = pinv(of_numbers.T, atol=NEGLIGIBLE * np.linalg.norm(leading))
    plane = Plane(
        **survey.held._asdict(),
        columns=columns,
        names=arrangement.names,
        scales=NUMBER_AXES,
        coded=survey.encoding.coded,
        arrangement=arrangement,
        way_back=f"{way_back}.",
        keeps_linear_borders=bool(scores and from_scores.any()),
        encoding=survey.encoding,
        origin=origin,
        basis=basis,
        categories=categories,
        to_scores=leading,
        from_scores=from_scores * cloud.scale,
    )
    return plane, cloud.project(axes)


def _keep_sparse(
    columns: list[int], origin: Floats, basis: Floats, directions: Floats
) -> tuple[list[int], Floats, Floats]:
    """Cut the way back down to the columns that count most, so that rows stay sparse.

    They are stretched so that a row still lies where it was built, along each of the
    (features, k) `directions`. The `basis` is (k, features).
    """
    shares = np.einsum("fk,kf->f", directions, basis)
    kept = np.argsort(-shares)[:_MOST_SPARSE_COLUMNS]
    own_directions = directions[kept]
    own_origin = origin[kept]
    own_basis = basis[:, kept]
    stretched = pinv(own_basis @ own_directions) @ own_basis
    missing = origin @ directions - own_origin @ own_directions
    return [columns[k] for k in kept], own_origin + missing @ stretched, stretched


def _tilt(coordinates: Floats, scores: Floats) -> Floats:
    """Fit the coordinates that a plane cannot show, as lines in the two that it shows.

    Least squares would favour the large scores, which decide nothing, over those near
    a border. So this is a class-balanced logistic regression of the model's own
    softmax. `coordinates` are (rows, k), and `scores` (rows, classes). The result is
    (3, k - 2): the slopes along the two axes, and the intercepts.
    """
    effects, *_ = np.linalg.lstsq(coordinates, scores)
    shown, hidden = np.split(effects, [2])
    points = coordinates[:, :2]
    untilted = scores.mean(axis=0) + points @ shown
    design = np.insert(points, 2, 1, axis=1)  # with a column of ones
    counts = TRUST * compute_sample_weight("balanced", scores.argmax(axis=1))[:, None]
    targets = counts * softmax(scores, axis=1)
    shape = (3, len(hidden))

    def loss_and_gradient(tilt: Floats) -> tuple[float, Floats]:
        logs = log_softmax(untilted + design @ tilt.reshape(shape) @ hidden, axis=1)
        gradient = design.T @ (counts * np.exp(logs) - targets) @ hidden.T
        penalty = tilt @ tilt / 2  # a ridge, which keeps the plane among the rows
        return penalty - np.vdot(targets, logs), tilt + gradient.ravel()

    start = np.zeros(shape).ravel()
    fit = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B")
    return fit.x.reshape(shape)


def _categories(survey: Survey) -> list[Category]:
    """Group the indicators by their column, or by their block of dummy columns."""
    encoding = survey.encoding
    groups = np.take(encoding.columns, encoding.sources)
    for first, *rest in survey.table.blocks:
        groups[np.isin(groups, rest)] = first
    found = []
    for group in np.unique(groups[encoding.is_indicator]):
        features = encoding.is_indicator & (groups == group)
        patterns = np.unique(survey.cloud.features[:, features], axis=0)
        is_real = np.isin(patterns, (0, 1)).all(axis=1)  # and not missing
        found.append(Category(features, patterns[is_real]))
    return found


def _is_answered(survey: Survey, plane: Plane, points: Points) -> bool:
    """Whether all the models answer at points that may be outside their domain."""
    try:
        with np.errstate(invalid="raise", divide="raise"):
            for judge in survey.judges:
                plane.evaluate(judge.model.predict, points)
    except Exception:
        # They have answered about the real rows, so what they refuse is the plane's,
        # and each library has an exception of its own for that.
        return False
    return True
