"""Wald intervals for linear and logistic fits, classic or by the sandwich."""

from typing import NamedTuple

import numpy as np
from scipy import special

from fitplot._core.types import Floats, Ints

_SINGULAR = 1e-9  # the share of a direction's information that counts as none
_SLIGHT = 1e-3  # a leverage whose square is negligible


class Covariance(NamedTuple):
    """That of some coefficients, as `root @ root.T`, with its degrees of freedom."""

    root: Floats
    freedom: float = np.inf

    def margin(self, design: Floats, level: float) -> Floats:
        """Return half the interval of `design @ coefficients`, for each row."""
        errors = np.linalg.norm(design @ self.root, axis=1)
        return critical_value(level, self.freedom) * errors


def critical_value(level: float, freedom: float = np.inf) -> float:
    """Return the two-sided quantile of Student's t, or by default of the normal."""
    share = (1 + level) / 2
    is_normal = np.isinf(freedom)
    return float(special.ndtri(share) if is_normal else special.stdtrit(freedom, share))


def sandwich(
    basis: Floats, residuals: Floats, groups: Ints | None, sigma: float = 1.0
) -> Floats:
    """Return a root of the HC3 covariance, or with `groups` of the CR3 one.

    Both add the squares of how far the coefficients move when a row, or a group, is
    left out. `basis` holds rows of a design whose columns are orthonormal. What only
    one row or group determines, such as its own intercept, leaves no residual to
    measure, so it keeps the classic deviation `sigma`.
    """
    if groups is None:
        others = 1 - (basis**2).sum(axis=1)
        sizes = np.where(others > _SINGULAR, residuals / others.clip(_SINGULAR), sigma)
        moves = basis * sizes[:, None]
    else:
        # A group of slight leverage moves them by its score, corrected to first order.
        is_slight = np.bincount(groups, (basis**2).sum(axis=1)) < _SLIGHT
        scores = _totals(basis * residuals[:, None], groups)
        adjusted = residuals + np.einsum("ij,ij->i", basis, scores[groups])
        slight = _totals(basis * adjusted[:, None], groups)[is_slight]
        rest = np.flatnonzero(~is_slight[groups])
        rest = rest[np.argsort(groups[rest], kind="stable")]
        parts = np.split(rest, np.flatnonzero(np.diff(groups[rest])) + 1)
        exact = (_moves(basis[k], residuals[k], sigma) for k in parts if len(k))
        moves = np.vstack([slight, *exact])
    return np.transpose(np.linalg.qr(moves, mode="r"))


def _totals(rows: Floats, groups: Ints) -> Floats:
    return np.column_stack([np.bincount(groups, column) for column in rows.T])


def _moves(basis: Floats, residuals: Floats, sigma: float) -> Floats:
    left, sizes, right = np.linalg.svd(basis, full_matrices=False)
    shared = 1 - sizes**2 > _SINGULAR
    steps = (residuals @ left * sizes)[shared] / (1 - sizes[shared] ** 2)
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
    variance = (risk * (1 - risk)).clip(1e-300)
    roots = np.sqrt(variance * (1 if weights is None else weights))
    scaled = design * roots[:, None]
    lengths = np.linalg.norm(scaled, axis=0).clip(1e-150)  # so that units do not matter
    basis, sizes, right = np.linalg.svd(scaled / lengths, full_matrices=False)
    kept = sizes > 1e-12 * sizes[0]
    root = right[kept].T / sizes[kept] / lengths[:, None]
    if groups is None and not is_robust:
        return Covariance(root)
    meat = sandwich(basis[:, kept], roots * (outcomes - risk) / variance, groups)
    return Covariance(root @ meat, np.inf if groups is None else len(set(groups)) - 1)
