"""Names for the kinds of value that pass through the package."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = np.ndarray  # of any dtype, such as labels or a model's answers
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Points: TypeAlias = Floats  # a row for each point, and a column for each axis

Label: TypeAlias = Hashable  # a class, as the user or the model writes it
Column: TypeAlias = Hashable  # a column's name or position
Limits: TypeAlias = tuple[float, float]
AskedLimits: TypeAlias = Sequence[float | None] | None  # xlim or ylim, as given
Seed: TypeAlias = int | np.random.Generator | None

# What users pass can be of any class, so these stay opaque until one reader has
# checked them: `Model` for an estimator, and `Data` for rows and vectors.
Estimator: TypeAlias = object
Rows: TypeAlias = object  # in the kind of container that the model takes
Vector: TypeAlias = object  # a value for each row

Features: TypeAlias = Column | Sequence[Column] | None
At: TypeAlias = Mapping[Column, object] | Literal["trend"] | Rows | None
Ask: TypeAlias = Callable[[Rows], Any]  # one of a model's methods, such as `predict`
