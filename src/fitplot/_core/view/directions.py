"""The linear algebra of projections: directions in the cloud of a sample's rows."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.extmath import randomized_svd

from fitplot._core.sampling import in_batches
from fitplot._core.table import Table
from fitplot._core.types import Floats, Ints, Points
from fitplot._core.view.encoding import Encoding

_MOST_DIMENSIONS = 30  # in which a map finds a row's neighbours
_WIDEST = 6  # standard deviations: about the range of a normal sample
_MOST_COMPONENTS = 6  # among which the second axis is sought
NEGLIGIBLE = 1e-4  # of the largest singular value: what rounding may leave
_NEGLIGIBLE_VARIANCE = 1e-8  # its square
_LEAST_SHRINKAGE = 1e-6  # settles the weights of features that repeat each other
TRUST = 10  # times that each row counts, against the penalty on the weights
_ROUNDING = 1e-4  # of the variance of linear scores: the most that a fit leaves


class Compression(NamedTuple):
    """A linear map from the features of some columns to a few coordinates."""

    encoding: Encoding
    mean: Floats  # of each feature, which a missing value counts as
    weights: Floats  # (features, coordinates), in the features' own units

    def of(self, table: Table) -> Floats:
        """Return the coordinates of every row."""

        def place(rows: Ints) -> Floats:
            features = self.encoding.features(table.take(rows), self.mean)
            if table.is_sparse:  # centring would fill it
                return features @ self.weights - self.mean @ self.weights
            return (features - self.mean) @ self.weights

        width = 1 if table.is_sparse else self.mean.size
        return in_batches(place, table.every_row, width)


class LinearScores(NamedTuple):
    """A model's scores, where they are linear in the features of a cloud."""

    weights: Floats  # (features, classes - 1), of the differences between scores
    values: Floats  # (rows, classes)


class Cloud:
    """A sample's features. Dense numbers are standardised, so units do not matter.

    Directions are (features, k) arrays of weights on the standardised `rows`.
    """

    def __init__(self, sample: Table, encoding: Encoding) -> None:
        self.encoding = encoding
        self.is_sparse = sample.is_sparse
        features = encoding.features(sample, np.nan)
        size = f"{sample.n_rows:,} rows"
        if self.is_sparse:  # centring would fill it
            self.mean = np.ravel(features.mean(axis=0))
            self.scale = np.ones_like(self.mean)
            self.features = features
            self.rows = features
            # These two are for the caption.
            self.description = f"{size}, with the sparse columns unscaled"
            self.surrogate = "a class-balanced ridge regression of the predictions"
            return

        self.mean = np.ma.masked_invalid(features).mean(axis=0).filled(0)
        self.features = np.where(np.isnan(features), self.mean, features)
        centred = self.features - self.mean
        is_unscaled = encoding.is_indicator | (np.ptp(centred, axis=0) == 0)
        self.scale = np.where(is_unscaled, 1, centred.std(axis=0))
        self.rows = centred / self.scale
        self.description = f"{size}, with {encoding.describe()}"
        self.surrogate = "a class-balanced logistic regression of the predictions"

    def project(self, directions: Floats) -> Points:
        """Return the rows' coordinates (rows, k) along some directions, centred."""
        points = self.rows @ directions
        return points - points.mean(axis=0)

    def standardised(self, directions: Floats) -> Floats:
        """Scale each direction, so that the rows have a variance of 1 along it."""
        return directions / self.project(directions).std(axis=0)

    def way_back(self, directions: Floats) -> Floats:
        """Return the least-squares map (k, features) from coordinates to the rows."""
        return np.linalg.pinv(self.project(directions)) @ self.rows

    def compression(self, directions: Floats) -> Compression:
        """Return what places any rows of X along some directions."""
        return Compression(self.encoding, self.mean, directions / self.scale[:, None])

    @cached_property
    def neighbourhood(self) -> Floats:
        """The leading singular vectors (features, k), which keep rows' distances.

        Standardising blows up a number that is nearly constant, such as a pixel at an
        image's edge, so one with a wide range is damped.
        """
        n = min(_MOST_DIMENSIONS, *self.rows.shape)
        rows = self.rows
        damping = 1.0
        if not self.is_sparse:
            damping = _WIDEST / np.maximum(np.ptp(rows, axis=0), _WIDEST)
            rows = rows * damping
        *_, vectors = randomized_svd(rows, n, n_iter=4, random_state=0)
        return np.transpose(vectors * damping)

    @cached_property
    def components(self) -> tuple[Floats, Floats]:
        """The first few principal components, and their shares of the variance."""
        from sklearn.decomposition import PCA  # slow to import, and seldom needed

        rows = self.rows
        if self.is_sparse and min(rows.shape) <= _MOST_COMPONENTS:
            rows = rows.toarray()  # the sparse solver cannot find all components
        pca = PCA(min(_MOST_COMPONENTS, *rows.shape), random_state=0).fit(rows)
        return pca.components_.T, pca.explained_variance_ratio_

    def linear_scores(self, rows: Ints, scores: Floats) -> LinearScores | None:
        """Extend the (rows, classes) `scores` of some rows to all, if linear."""
        from sklearn.linear_model import LinearRegression, Ridge  # slow to import

        if not np.isfinite(scores).all():
            return None
        # Only differences decide, so there is one fit fewer than there are classes.
        contrasts = helmert(scores.shape[1])
        leads = scores @ contrasts.T
        fit = Ridge(_LEAST_SHRINKAGE, tol=1e-6, max_iter=300)
        if self.encoding.is_indicator.any():
            # Slower, but precise enough for the numbers to make up for a level exactly.
            fit = LinearRegression()
        weights = np.atleast_2d(fit.fit(self.rows[rows], leads).coef_).T
        values = self.rows @ weights + fit.intercept_
        if np.var(leads - values[rows]) >= _ROUNDING * leads.var(axis=0).mean():
            return None
        return LinearScores(weights, values @ contrasts)

    def class_weights(self, codes: Ints) -> Floats:
        """Fit a class-balanced linear model of `codes`, and return (features, k)."""
        from sklearn.linear_model import LogisticRegression, RidgeClassifier

        # Predictions have no noise, so they need less than the usual penalty.
        weights = TRUST * compute_sample_weight("balanced", codes)
        fit = LogisticRegression()
        if self.is_sparse:  # its solver would need far more memory
            fit = RidgeClassifier(weights.sum() * self.rows.power(2).mean())
        # Only the directions count, and those settle long before the lengths do.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return np.atleast_2d(fit.fit(self.rows, codes, weights).coef_).T

    def leading(self, weights: Sequence[Floats], codes: list[Ints]) -> Floats:
        """Merge the weights of several models into directions, the strongest first.

        Each model has (features, k) `weights`, and the `codes` that it predicts. Each,
        and each of its classes, counts alike. There is one direction fewer than there
        are classes, and each keeps its strength as its length.
        """
        counts = sum(compute_sample_weight("balanced", own) for own in codes)
        stacked = np.hstack([w / self.project(w).std() for w in weights])
        spread = np.atleast_2d(np.cov(self.project(stacked).T, aweights=counts))
        turn, *_ = np.linalg.svd(spread)
        rank = np.linalg.matrix_rank(spread, rtol=_NEGLIGIBLE_VARIANCE)
        return stacked @ turn[:, : min(rank, np.max(codes))]

    def with_other_variation(self, direction: Floats) -> Floats:
        """Add to one direction that of most variance which is uncorrelated with it."""
        first = self.standardised(direction)
        components, _ = self.components
        explained, *_ = np.linalg.lstsq(self.project(first), self.project(components))
        rest = components - first @ explained
        *_, turn = np.linalg.svd(self.project(rest), full_matrices=False)
        return np.column_stack([first, rest @ turn[0]])
