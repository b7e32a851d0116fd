"""One face for every kind of X, which hands rows back in the kind it was given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Literal, Self

import numpy as np

from fitplot._inputs.labels import as_floats, as_text, encode, is_missing, listing

Kind = Literal["number", "boolean", "other"]

_CELLS_IN_BATCH = 4_000_000
_ROWS_IN_BATCH = 20_000  # kernel models hold a row of every batch by every training row


class Table(ABC):
    """Rows and columns. Columns are addressed by position."""

    is_named = False
    is_sparse = False

    @property
    @abstractmethod
    def n_rows(self) -> int:
        """The number of rows."""

    @property
    @abstractmethod
    def keys(self) -> Sequence[Hashable]:
        """What users call the columns: their names, or else their positions."""

    @property
    @abstractmethod
    def native(self) -> Any:
        """The container to pass to the model."""

    @abstractmethod
    def take(self, rows: np.ndarray) -> Self:
        """Copy some rows."""

    @abstractmethod
    def column(self, column: int) -> np.ndarray:
        """Return a column's values as they are."""

    @abstractmethod
    def kind(self, column: int) -> Kind:
        """Tell numbers and booleans from text, categories and dates."""

    @abstractmethod
    def epsilon(self, columns: Sequence[int]) -> float:
        """Return the relative precision with which the columns hold a float."""

    @abstractmethod
    def typical_row(self, columns: Sequence[int]) -> Self:
        """Return one row with a typical value in each of `columns`."""

    @abstractmethod
    def values(self) -> list[Any]:
        """Return the first row as Python values."""

    @abstractmethod
    def with_values(self, values: dict[int, Any]) -> Self:
        """Change some columns of a table of one row."""

    @abstractmethod
    def with_floats(self, columns: Sequence[int]) -> Self:
        """Make floats of some columns, as they are in rows that are built."""

    @abstractmethod
    def repeat_with(self, columns: Sequence[int], values: np.ndarray) -> Any:
        """Repeat a table of one row for the model, with `values` in `columns`."""

    @property
    def n_columns(self) -> int:
        return len(self.keys)

    def name(self, column: int) -> str:
        """Name a column for an axis or an equation."""
        return as_text(self.keys[column]) if self.is_named else f"x{column}"

    def plottable(self) -> list[int]:
        """List the columns that can lie along an axis."""
        return [j for j in range(self.n_columns) if self.kind(j) != "other"]

    def numbers(self, columns: Sequence[int]) -> np.ndarray:
        """Return some columns as float64, with NaN for what is missing."""
        return np.column_stack([as_floats(self.column(j)) for j in columns])

    def position(self, key: Any, argument: str) -> int:
        """Find a column by name, or else by position."""
        if self.is_named and key in self.keys:
            return list(self.keys).index(key)
        if (
            isinstance(key, int | np.integer)
            and -self.n_columns <= key < self.n_columns
        ):
            return int(key) % self.n_columns
        raise ValueError(
            f"{argument} must name columns of X. Got {key!r}. Choose from "
            f"{listing(self.keys, most=40)}."
        )

    def evaluate(
        self,
        function: Callable[[Any], Any],
        rows: np.ndarray,
        floats: Sequence[int] = (),
    ) -> np.ndarray:
        """Call a model on copies of some rows, with the columns `floats` as floats."""

        def call(part: np.ndarray) -> Any:
            taken = self.take(part)
            return function((taken.with_floats(floats) if floats else taken).native)

        width = 1 if self.is_sparse else self.n_columns
        return in_batches(call, rows, width)


def in_batches(
    function: Callable[[np.ndarray], Any], items: np.ndarray, width: int
) -> np.ndarray:
    """Call a model on items that become rows of `width` values, in bounded memory."""
    size = max(1, min(_ROWS_IN_BATCH, _CELLS_IN_BATCH // width))
    outputs = []
    for start in range(0, len(items), size):
        batch = items[start : start + size]
        outputs.append(np.asarray(function(batch)))
        if outputs[-1].shape[:1] != (len(batch),):
            raise ValueError(
                "estimator must return one answer for each row. Got shape "
                f"{outputs[-1].shape} for {len(batch)} rows. Several outputs "
                "(multi-label or multi-output models) are drawn one at a time."
            )
    return np.concatenate(outputs)


def typical_position(values: np.ndarray, is_ordered: bool) -> int:
    """Find a row that holds the (lower) median, or else the commonest value."""
    if not is_ordered:
        is_hashable = all(issubclass(kind, Hashable) for kind in set(map(type, values)))
        codes = encode(values if is_hashable else np.array(list(map(str, values))))[1]
        return int(
            np.argmax(codes == np.bincount(codes[codes >= 0], minlength=1).argmax())
        )
    present = np.flatnonzero(~is_missing(values))
    if not len(present):
        return 0
    middle = (len(present) - 1) // 2
    return int(present[np.argpartition(values[present], middle)[middle]])


def sample_rows(rows: np.ndarray, most: int, seed: int = 0) -> np.ndarray:
    """Return the rows, or the same random `most` of them every time."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))
