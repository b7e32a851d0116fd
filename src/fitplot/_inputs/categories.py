"""Finding the columns of numbers that a model reads as categories."""

from contextlib import suppress
from typing import Any

import numpy as np

from fitplot._inputs.estimator import unwrap
from fitplot._inputs.table import Table


def encoded_columns(estimator: Any, table: Table, *, at_once: bool) -> set[int]:
    """List the columns that reach an encoder: `at_once`, or after any other steps.

    Only the first kind surely means nothing between its values. The others may have
    been binned on the way.
    """
    first = _steps(estimator)[0]
    if hasattr(first, "categories_"):
        return set(range(table.n_columns))
    flags = getattr(first, "is_categorical_", None)
    encoded = set() if flags is None else set(np.flatnonzero(flags).tolist())
    for _, transformer, keys in getattr(first, "transformers_", ()):
        steps = _steps(transformer)[: 1 if at_once else None]
        if any(hasattr(step, "categories_") for step in steps):
            encoded |= _positions(table, transformer, keys)
    return encoded


def _steps(estimator: Any) -> list[Any]:
    """Leave out imputers, which pass on the values that they are given."""
    parts = unwrap(estimator)
    return [*(s for s in parts.steps if not hasattr(s, "statistics_")), parts.final]


def _positions(table: Table, transformer: Any, keys: Any) -> set[int]:
    if table.is_named and hasattr(transformer, "feature_names_in_"):
        names = set(transformer.feature_names_in_)
        return {j for j, key in enumerate(table.keys) if key in names}
    with suppress(IndexError, TypeError):  # the model says better what X lacks
        return set(np.ravel(np.arange(table.n_columns)[keys]).tolist())
    return set()
