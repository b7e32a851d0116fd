"""Pairs of directions in a cloud of rows: discriminant, or of most variance."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import sparse

from fitplot._core.types import Floats, Ints
from fitplot._core.view import check_finite

PlaneKind = Literal["discriminant", "pca"]


class Directions(NamedTuple):
    """Two directions, as weights on the columns in their own units."""

    weights: Floats
    names: tuple[str, ...]
    kind: PlaneKind


class Cloud:
    """Rows to project. Dense columns are standardised, so that units do not matter."""

    def __init__(self, matrix: Any, names: list[str]) -> None:
        self._matrix, self._is_dense = matrix, not sparse.issparse(matrix)
        if not self._is_dense:
            self.mean = np.ravel(matrix.mean(axis=0))
            self._scale, self._rows = np.ones(len(self.mean)), matrix
            self._variance = matrix.power(2).mean() - np.mean(self.mean**2)
            return
        check_finite(matrix, names)
        present = np.ma.masked_invalid(matrix)
        self.mean = present.mean(axis=0).filled(0)
        centred = (present - self.mean).filled(0)
        self._scale = np.where(centred.any(axis=0), centred.std(axis=0), 1)
        self._rows, self._variance = centred / self._scale, 1.0

    def bounds(self) -> tuple[Any, Any]:
        """Return the least and the greatest value of each column."""
        if not self._is_dense:
            return min(self._matrix.min(), 0), np.inf
        return np.fmin.reduce(self._matrix), np.fmax.reduce(self._matrix)

    def basis(self, directions: Directions) -> Floats:
        """Return the least-squares map from the picture back to the columns."""
        points = self._project(directions.weights * self._scale[:, None])
        return (self._rows.T @ np.linalg.pinv(points).T).T * self._scale

    def principal_components(self, standardised: bool = True) -> Directions:
        if standardised:
            (components, shares), name = self._components, "Principal component"
        else:
            components, shares = _components(
                self._rows * self._scale if self._is_dense else self._rows
            )
            components, name = (
                components * self._scale[:, None],
                "Unscaled principal component",
            )
        return self._directions(
            components[:, :2],
            "pca",
            *(f"{name} {k + 1} ({_percent(shares[k])})" for k in (0, 1)),
        )

    def discriminants(self, codes: Ints) -> Iterator[Directions]:
        """Yield the plane of linear discriminant analysis, found by regression."""
        indicators = codes[:, None] == np.unique(codes)
        n_rows, n_columns = self._rows.shape
        targets = indicators / np.sqrt(indicators.sum(axis=0))
        # Shrinking leans on the directions of most variance, as many models do.
        for shrinkage in (1e-4, 0.1) if n_rows > 3 * n_columns else (1.0,):
            yield from self._predicting(targets, shrinkage)

    def along_scores(self, scores: Floats) -> Iterator[Directions]:
        """Yield the plane that best keeps the differences between a model's scores."""
        scores = scores.reshape(len(scores), -1).astype(float)
        if scores.shape[1] > 1:
            scores = scores - scores.mean(axis=1, keepdims=True)
        if np.isfinite(scores).all():
            yield from self._predicting(scores, 1e-9)

    def _predicting(self, targets: Floats, shrinkage: float) -> Iterator[Directions]:
        from sklearn.linear_model import Ridge  # slow to import, and seldom needed

        if not np.ptp(targets, axis=0).any():
            return
        alpha = shrinkage * len(targets) * self._variance
        fitted = Ridge(alpha, tol=1e-6, max_iter=300).fit(self._rows, targets)
        weights = fitted.coef_.reshape(-1, len(self.mean)).T
        _, sizes, turn = np.linalg.svd(self._project(weights), full_matrices=False)
        rank = min(2, int(np.count_nonzero(sizes > 1e-4 * sizes[0])))
        weights = weights @ turn[:rank].T / sizes[:rank] * np.sqrt(len(targets))
        if rank == 2:
            yield self._directions(
                weights, "discriminant", "Discriminant 1", "Discriminant 2"
            )
        elif rank == 1:
            both = np.column_stack([weights, self._component_of_rest(weights)])
            yield self._directions(
                both, "discriminant", "Discriminant", "Principal component of the rest"
            )

    def _component_of_rest(self, first: Floats) -> Floats:
        """Find the direction of most variance that is uncorrelated with `first`."""
        components = self._components[0]
        explained = np.linalg.lstsq(self._project(first), self._project(components))[0]
        rest = components - first @ explained
        return rest @ np.linalg.svd(self._project(rest), full_matrices=False)[2][0]

    @cached_property
    def _components(self) -> tuple[Floats, Floats]:
        return _components(self._rows)

    def _project(self, weights: Floats) -> Floats:
        points = self._rows @ weights
        return points - points.mean(axis=0)

    def _directions(self, weights: Floats, kind: PlaneKind, *names: str) -> Directions:
        largest = weights[np.abs(weights).argmax(axis=0), [0, 1]]
        return Directions(
            weights * np.sign(largest) / self._scale[:, None], names, kind
        )


def _components(rows: Any) -> tuple[Floats, Floats]:
    """Return the first few principal components, and their shares of the variance."""
    from sklearn.decomposition import PCA  # slow to import, and seldom needed

    if sparse.issparse(rows) and min(rows.shape) <= 6:
        rows = rows.toarray()
    pca = PCA(min(6, *rows.shape), random_state=0).fit(rows)
    return pca.components_.T, pca.explained_variance_ratio_


def _percent(share: float) -> str:
    return f"{share:.0%}" if 0.01 < share < 0.99 else f"{share:.1%}"
