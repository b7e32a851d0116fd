"""Turning whatever was passed as X into a Table."""

from typing import Any

import narwhals as nw
import numpy as np
from scipy import sparse

from fitplot._inputs.arrays import ArrayTable, SparseTable
from fitplot._inputs.frames import FrameTable
from fitplot._inputs.labels import as_array
from fitplot._inputs.table import Table


def read_table(X: Any, estimator: Any = None) -> Table:
    """Wrap X. A 1-D X becomes a column for a model that was fitted on one."""
    is_flat = not hasattr(estimator, "n_features_in_")
    is_array = isinstance(X, np.ndarray)  # narwhals would try every library first
    wrapped = X if is_array else nw.from_native(X, allow_series=True, pass_through=True)
    if sparse.issparse(X):
        table: Table = SparseTable(X.tocsr(), format=X.format)
    elif isinstance(wrapped, nw.DataFrame):
        table = FrameTable(X)
    elif isinstance(wrapped, nw.Series) and wrapped.name:
        table = _read_series(wrapped, estimator, is_flat)
    else:
        table = _read_array(X, is_flat)
    if not table.n_rows or not table.n_columns:
        raise ValueError(
            "X must have at least one row and one column. Got empty data of shape "
            f"{(table.n_rows, table.n_columns)}."
        )
    expected = getattr(estimator, "n_features_in_", None) or table.n_columns
    if expected != table.n_columns:
        raise ValueError(
            f"X must have the {expected} features that the estimator was fitted on. "
            f"Got {table.n_columns}. Pass just those; features= picks the ones to draw."
        )
    return table


def _read_series(series: Any, estimator: Any, is_flat: bool) -> Table:
    data = series.to_frame().to_native()
    if is_flat:
        return FrameTable(data, "series")
    has_names = hasattr(estimator, "feature_names_in_")
    return FrameTable(data, "frame" if has_names else "array")


def _read_array(X: Any, is_flat: bool) -> Table:
    data = as_array(X)
    if data.ndim not in (1, 2):
        raise (TypeError if data.ndim == 0 else ValueError)(
            "X must be a 2-D array, nested list, sparse matrix or data frame. Got "
            f"{type(X).__name__} of shape {data.shape}."
        )
    is_list = isinstance(X, list | tuple)
    if data.ndim == 1:
        return ArrayTable(data[:, None], is_flat, is_list)
    return ArrayTable(data, is_list=is_list)
