"""Wald intervals for linear and logistic fits, classic or by the sandwich."""

from typing import NamedTuple, Self

import numpy as np
from scipy import ndimage, special

from fitplot._core.types import Floats, Ints

_SINGULAR = 1e-9  # the share of a direction's information that counts as none
_SLIGHT = 1e-3  # a leverage whose square is negligible
_DEPENDENT = 1e-12  # the share of the largest singular value that is rounding
_TINY = 1e-150  # keeps a divisor from 0, and can still be squared


class Covariance(NamedTuple):
    """That of some coefficients, as `root @ root.T`, with its degrees of freedom."""

    root: Floats
    freedom: float = np.inf

    @classmethod
    def of(cls, matrix: Floats, freedom: float = np.inf) -> Self:
        """Find the root of a (p, p) covariance, which may be singular."""
        # By way of the correlations, so that the coefficients' units do not matter.
        errors = np.sqrt(matrix.diagonal().clip(_TINY))
        sizes, axes = np.linalg.eigh(matrix / np.outer(errors, errors))
        return cls(errors[:, None] * axes * np.sqrt(sizes.clip(0)), freedom)

    def margin(self, design: Floats, level: float) -> Floats:
        """Return half the interval of `design @ coefficients`, for each row."""
        errors = np.linalg.norm(design @ self.root, axis=1)
        return critical_value(level, self.freedom) * errors


def critical_value(level: float, freedom: float = np.inf) -> float:
    """Return the two-sided quantile of Student's t, or by default of the normal."""
    return float(special.stdtrit(freedom, (1 + level) / 2))


def sandwich(
    basis: Floats, residuals: Floats, groups: Ints | None, sigma: float = 1.0
) -> Floats:
    """Return a root of the HC3 covariance, or with `groups` of the CR3 one.

    Both add the squares of how far the coefficients move when a row, or a group, is
    left out. `basis` (n, p) holds rows of a design whose columns are orthonormal. What
    only one row or group determines, such as its own intercept, leaves no residual to
    measure, so it keeps the classic deviation `sigma`.
    """
    leverage = (basis**2).sum(axis=1)
    if groups is None:
        others = 1 - leverage
        sizes = np.where(others > _SINGULAR, residuals / others.clip(_SINGULAR), sigma)
        moves = basis * sizes[:, None]
    else:
        moves = _moves_by_group(basis, residuals, groups, leverage, sigma)
    return np.transpose(np.linalg.qr(moves, mode="r"))


def _moves_by_group(
    basis: Floats, residuals: Floats, groups: Ints, leverage: Floats, sigma: float
) -> Floats:
    """Return how the p coefficients move as each group is left out, a row for each."""
    # A group of slight leverage moves them by its score, corrected to first order.
    is_slight = np.bincount(groups, leverage) < _SLIGHT
    scores = _scores(basis, residuals, groups)
    adjusted = residuals + np.einsum("ij,ij->i", basis, scores[groups])
    slight = _scores(basis, adjusted, groups)[is_slight]

    # The others are few, and are solved one by one.
    rest = np.where(is_slight[groups], -1, groups)
    rows_of = ndimage.value_indices(rest, ignore_value=-1).values()
    exact = (_exact_moves(basis[rows], residuals[rows], sigma) for rows in rows_of)
    return np.vstack([slight, *exact])


def _scores(basis: Floats, residuals: Floats, groups: Ints) -> Floats:
    """Add up each group's rows of `basis`, times their residuals: (groups, p)."""
    return np.column_stack([np.bincount(groups, own * residuals) for own in basis.T])


def _exact_moves(basis: Floats, residuals: Floats, sigma: float) -> Floats:
    """Return one group's move, and a row for each direction that it alone decides."""
    left, sizes, right = np.linalg.svd(basis, full_matrices=False)
    others = 1 - sizes**2  # the other groups' share of each direction's information
    shared = others > _SINGULAR
    steps = (residuals @ left * sizes)[shared] / others[shared]
    return np.vstack([steps @ right[shared], sigma * right[~shared]])


def logistic_covariance(
    design: Floats,
    outcomes: Floats,
    risk: Floats,
    weights: Floats | None = None,
    groups: Ints | None = None,
    *,
    is_robust: bool = False,
) -> Covariance:
    """Return that of a maximum-likelihood fit, which gives the 0/1 `outcomes` a `risk`.

    It is that of R's `glm`, where weights count rows. With `groups`, or `is_robust`
    as sampling weights need, it is the sandwich. `design` includes any intercept.
    """
    variance = (risk * (1 - risk)).clip(_TINY**2)
    roots = np.sqrt(variance * (1 if weights is None else weights))
    scaled = design * roots[:, None]
    lengths = np.linalg.norm(scaled, axis=0).clip(_TINY)  # so that units do not matter
    basis, sizes, right = np.linalg.svd(scaled / lengths, full_matrices=False)
    kept = sizes > _DEPENDENT * sizes[0]
    root = right[kept].T / sizes[kept] / lengths[:, None]
    if groups is None and not is_robust:
        return Covariance(root)
    meat = sandwich(basis[:, kept], roots * (outcomes - risk) / variance, groups)
    return Covariance(root @ meat, np.inf if groups is None else len(set(groups)) - 1)
