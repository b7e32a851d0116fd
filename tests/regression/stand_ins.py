"""Models that answer and refit quickly, for tests that care little how they do."""

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin

TOWNS = {"town": ["north", "south", "west"]}  # the levels in the fixture `house_rows`


class Line(RegressorMixin, BaseEstimator):
    """Least squares that fitplot cannot recognise, so its bands come from refits.

    It spares thousands of calls scikit-learn's checks of their input. Of a frame, it
    one-hot codes the columns in `levels`, and fills the gaps in the others with zero.
    """

    def __init__(self, levels=None):
        self.levels = levels

    def fit(self, X, y):
        self.coefficients_ = np.linalg.lstsq(self._design(X), y, rcond=None)[0]
        return self

    def predict(self, X):
        return self._design(X) @ self.coefficients_

    def _design(self, X):
        if self.levels:
            X = coded(X, self.levels)
        elif sparse.issparse(X):
            X = X.toarray()
        return np.column_stack([np.asarray(X), np.ones(len(X))])


def coded(X, levels, filler=0):
    """Do a `ColumnTransformer`'s work on a frame, in a tenth of its time."""
    columns = []
    for name, values in zip(X.columns, X.to_numpy().T, strict=True):
        if name in levels:
            columns.append(np.equal.outer(values, levels[name]))
        else:
            columns.append(np.nan_to_num(values.astype(float), nan=filler))
    return np.column_stack(columns)
