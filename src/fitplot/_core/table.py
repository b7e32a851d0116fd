"""One face for every kind of X, which hands rows back in the kind it was given."""

import pickle
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import ClassVar, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from fitplot._core.arrays import epsilon_of, plain
from fitplot._core.labels import as_floats, encode, is_missing
from fitplot._core.prose import as_text, listing
from fitplot._core.sampling import in_batches, sample_range
from fitplot._core.types import (
    Array,
    Ask,
    Bools,
    Column,
    Floats,
    Ints,
    Label,
    Native,
    Rows,
)

ColumnType: TypeAlias = Literal["number", "boolean", "other"]
Cells: TypeAlias = dict[int, Array]  # levels or dates, by column

MOST_HAND_MADE = 231  # the columns of a polynomial of degree 20 in two features
_WIDE = 200  # columns, beyond which a row costs a model noticeably more
_WIDEST = 1000  # columns, beyond which no fewer rows will do
_FEW_ROWS = 64
_DATES_CHECKED = 1000  # cells, since Python's objects are slow to look at
_OPEN_BLOCKS = 20  # the latest one-hot blocks, which a column may still join


@dataclass(frozen=True)
class Table:
    """Rows and columns, which are addressed by position.

    This one holds a 2-D array, which may stand for a 1-D one or a list. Subclasses
    hold sparse matrices and frames.
    """

    data: Native
    container: str = "matrix"  # what the model takes: also "list" or a sparse format
    is_flat: bool = False  # whether the model takes its one column as a vector
    is_named: ClassVar[bool] = False
    is_sparse: ClassVar[bool] = False

    @property
    def n_rows(self) -> int:
        return self.data.shape[0]

    @property
    def n_columns(self) -> int:
        return self.data.shape[1]

    @property
    def every_row(self) -> Ints:
        return np.arange(self.n_rows)

    @property
    def every_column(self) -> set[int]:
        return set(range(self.n_columns))

    @property
    def keys(self) -> Sequence[Column]:
        """What users call the columns: their names, or else their positions."""
        return range(self.n_columns)

    def keys_of(self, columns: Iterable[int]) -> list[Column]:
        """List the `keys` of the columns at some positions."""
        return [self.keys[j] for j in columns]

    @cached_property
    def searchable(self) -> list[int]:
        """The columns worth searching for patterns, whatever order a frame has."""
        if self.is_wide_and_sparse:
            return []
        return sorted(self.every_column, key=self.name if self.is_named else None)

    @property
    def native(self) -> Native:
        """The container to pass to the model."""
        data = self.data[:, 0] if self.is_flat else self.data
        return data.tolist() if self.container == "list" else data

    @property
    def is_wide_and_sparse(self) -> bool:
        """Columns of words are not made by hand, and their zeros match by chance."""
        return self.is_sparse and self.n_columns > MOST_HAND_MADE

    @property
    def is_wide(self) -> bool:
        """Whether rows are so long that a model takes long over each."""
        return self.n_columns > _WIDE

    def afford(self, n_rows: int) -> int:
        """Cut a number of rows to ask a model about, to a fifth for the widest."""
        width = min(max(self.n_columns, _WIDE), _WIDEST)
        return n_rows * _WIDE // width

    @cached_property
    def few_rows(self) -> Self:
        """Enough rows to rule out most columns at little cost."""
        return self.take(sample_range(self.n_rows, _FEW_ROWS))

    @cached_property
    def constants(self) -> set[int]:
        """The numeric columns that have one value on every row."""
        if self.n_rows == 1:
            return set()
        return set(self._numeric(lambda values: (values == values[0]).all()))

    @cached_property
    def flags(self) -> dict[int, Ints]:
        """For each column of just 0 and 1, or False and True, its rows with a 1."""
        flags: dict[int, Ints] = {}
        for j in self._numeric(_is_binary):
            values = as_floats(self.column(j))
            if 0 in values and 1 in values:
                flags[j] = np.flatnonzero(values == 1)
        return flags

    @cached_property
    def blocks(self) -> list[list[int]]:
        """One-hot blocks: flags of which no row has two.

        In the order of their names, each flag joins the latest block that it fits.
        """
        blocks: list[tuple[list[int], Bools]] = []  # each with the rows that have a 1
        for j, rows in self.flags.items():
            latest_first = blocks[:-_OPEN_BLOCKS:-1]
            for block, is_taken in latest_first:
                if not is_taken[rows].any():
                    block.append(j)
                    break
            else:
                is_taken = np.zeros(self.n_rows, dtype=bool)
                blocks.append(([j], is_taken))
            is_taken[rows] = True
        return [block for block, _ in blocks if len(block) > 1]

    def count_without_level(self, block: list[int]) -> int:
        """Count the rows with no 1 in a one-hot block: those of a dropped level."""
        n_known = int(np.count_nonzero(~is_missing(self.column(block[0]))))
        return n_known - sum(len(self.flags[j]) for j in block)

    def _numeric(self, test: Callable[[Floats], np.bool_]) -> list[int]:
        """List the `searchable` columns of numbers or booleans that pass a test."""
        found = [j for j in self.searchable if self.kind(j) != "other"]
        for part in (self.few_rows, self):  # the cheap one first
            found = [j for j in found if test(as_floats(part.column(j)))]
        return found

    def take(self, rows: Ints) -> Self:
        """Copy some rows."""
        return replace(self, data=self.data[rows])

    def column(self, column: int) -> Array:
        """Return a column's values as they are."""
        return self.data[:, column]

    def numbers(self, columns: Sequence[int]) -> Floats:
        """Return some columns as float64, with NaN for what is missing."""
        return np.column_stack([as_floats(self.column(j)) for j in columns])

    def kind(self, column: int) -> ColumnType:
        """Tell numbers and booleans from text, categories and dates."""
        values = self.column(column)
        if values.dtype.kind in "iuf":
            return "number"
        types = _types_in(values)
        if _are_all(types, bool, np.bool_):
            return "boolean"
        if values.dtype == object and _are_all(types, Real, Decimal):
            return "number"
        return "other"

    def is_date(self, column: int) -> bool:
        """Whether a column holds dates or times, as numpy's or as Python's objects."""
        types = _types_in(self.column(column)[:_DATES_CHECKED])
        return _are_all(types, date, np.datetime64)

    def zone(self, column: int) -> str | None:
        """Return the time zone of a column of dates, whose values are in UTC."""
        return None

    def local_times(self, column: int, dates: Array) -> Array:
        """Turn dates in UTC into what the clock shows in a column's time zone."""
        return dates

    def with_zone(self, column: int, levels: list[Label]) -> list[Label]:
        """Give a column's `levels` its time zone, if it holds dates that have one."""
        return levels

    def levels(self, column: int) -> list[Label]:
        """List the values that occur in a column, in their own order."""
        return encode(self.column(column))[0]

    def stated_levels(self, column: int) -> list[Label]:
        """List the categories that a column's dtype states, whether or not in use."""
        return []

    def name(self, column: int) -> str:
        """Name a column for an axis or an equation."""
        return as_text(self.keys[column]) if self.is_named else f"x{column}"

    def position(self, key: Column, argument: str) -> int:
        """Find a column by name, or else by position."""
        if self.is_named and key in self.keys:
            return self.keys.index(key)
        n = self.n_columns
        if isinstance(key, int | np.integer) and -n <= key < n:
            return int(key) % n
        raise ValueError(
            f"{argument} must name columns of X. Got {key!r}. Choose from "
            f"{listing(self.keys, most=40)}."
        )

    def epsilon(self, columns: Sequence[int]) -> float:
        """Return the relative precision with which the columns hold a float."""
        return epsilon_of(self.data.dtype)

    def typical_row(self, columns: Sequence[int], levelled: Collection[int]) -> Self:
        """Return one row with medians in `columns`; the commonest, if `levelled`."""
        row = self.data[:1].copy()
        for j in columns:
            row[0, j] = self.data[self._typical_position(j, levelled), j]
        return replace(self, data=row)

    def _typical_position(self, column: int, levelled: Collection[int]) -> int:
        """Find a row with the commonest level (the first of a tie), or lower median."""
        values = self.column(column)
        if column in levelled and values.dtype.kind != "m":  # durations have a median
            try:
                _, codes = encode(values)
            except TypeError:  # cells that cannot be hashed, such as lists
                _, codes = encode(np.fromiter(map(pickle.dumps, values), object))
            commonest = np.bincount(codes[codes >= 0], minlength=1).argmax()
            return int(np.argmax(codes == commonest))

        present = np.flatnonzero(~is_missing(values))
        if not len(present):
            return 0
        middle = (len(present) - 1) // 2
        order = np.argpartition(values[present], middle)
        return int(present[order[middle]])

    def first_row(self) -> list[object]:
        """Return the first row as Python values."""
        return [plain(value) for value in self.data[0]]

    def with_values(self, values: dict[int, object]) -> Self:
        """Change some columns of a table of one row."""
        row = self.data.astype(self._float_dtype)
        row[0, list(values)] = list(values.values())
        return replace(self, data=row)

    def with_floats(self, columns: Sequence[int]) -> Self:
        """Make floats of some columns, as they are in rows that are built."""
        dtype = self._float_dtype if columns else self.data.dtype
        return replace(self, data=self.data.astype(dtype, copy=False))

    def repeat_with(self, columns: Sequence[int], values: Floats, own: Cells) -> Rows:
        """Repeat a table of one row for the model, with `values` (n, k) in `columns`.

        Those of them that are in `own` take its values instead, and keep their dtype.
        """
        return self.take_with(np.zeros(values.shape[0], int), columns, values, own)

    def take_with(
        self, chosen: Ints, columns: Sequence[int], values: Floats, own: Cells
    ) -> Rows:
        """Like `repeat_with`, for the n `chosen` rows of any table."""
        has_floats = len(own) < len(columns)
        dtype = self._float_dtype if has_floats else self.data.dtype
        rows = self.data.astype(dtype, copy=False).take(chosen, axis=0)
        if has_floats:
            rows[:, columns] = values
        for j, cells in own.items():
            rows[:, j] = cells
        return replace(self, data=rows).native

    def evaluate(
        self, function: Ask, rows: Ints | None = None, floats: Sequence[int] = ()
    ) -> Array:
        """Call a model on copies of some rows or all, with some columns as `floats`."""
        if rows is None:
            rows = self.every_row

        def call(part: Ints) -> object:
            return function(self.take(part).with_floats(floats).native)

        return in_batches(call, rows, 1 if self.is_sparse else self.n_columns)

    @property
    def _float_dtype(self) -> DTypeLike:
        """The dtype of rows that are built: its own, if that holds floats."""
        return float if self.data.dtype.kind in "biu" else self.data.dtype


class SparseTable(Table):
    """A sparse matrix, held by rows and handed back in its own format."""

    is_sparse = True

    @property
    def native(self) -> Native:
        return self.data.asformat(self.container)

    def column(self, column: int) -> Array:
        return self.numbers([column])[:, 0]

    def numbers(self, columns: Sequence[int]) -> Floats:
        return self.data[:, list(columns)].toarray().astype(float)

    def kind(self, column: int) -> ColumnType:
        return "number"

    def is_date(self, column: int) -> bool:
        return False

    def typical_row(self, columns: Sequence[int], levelled: Collection[int]) -> Self:
        row = np.zeros((1, self.n_columns), dtype=self.data.dtype)
        filled = np.bincount(self.data.indices, minlength=self.n_columns)
        # Any other column is mostly zeros, which makes zero its median.
        half_filled = np.flatnonzero(2 * filled >= self.n_rows)
        for j in np.intersect1d(half_filled, columns):
            row[0, j] = self.data[self._typical_position(j, levelled), j]
        return replace(self, data=type(self.data)(row))

    def first_row(self) -> list[object]:
        return self.data[[0]].toarray()[0].tolist()

    def with_values(self, values: dict[int, object]) -> Self:
        row = Table(self.data.toarray()).with_values(values).data
        return replace(self, data=type(self.data)(row))

    def take_with(
        self, chosen: Ints, columns: Sequence[int], values: Floats, own: Cells
    ) -> Rows:
        values = values.copy()
        for j, cells in own.items():
            values[:, columns.index(j)] = cells

        # Spread the values over X's width. Trees take only indices of 32 bits.
        csr = type(self.data)
        block = csr(values)
        indices = np.array(columns, dtype=np.int32)[block.indices]
        starts = block.indptr.astype(np.int32)
        moved = csr((block.data, indices, starts), shape=(len(chosen), self.n_columns))

        # A sum stores no zero, which some models would take for a present word.
        held = self.data.copy()
        held.data[np.isin(held.indices, columns)] = 0
        rows = moved.sorted_indices() + held[chosen]
        return rows.astype(self._float_dtype, copy=False).asformat(self.container)


def as_dates(values: Array) -> Array:
    """Convert dates of any kind to numpy's, in UTC, with NaT for what is missing."""
    if values.dtype.kind == "M":
        return values
    dates = np.where(is_missing(values), np.array(None), values)
    return np.array([_without_zone(own) for own in dates], dtype="datetime64")


def _types_in(values: Array) -> set[type]:
    """Return the types of a column's cells. Missing objects do not count."""
    if values.dtype == object:
        return set(map(type, values[~is_missing(values)]))
    return {values.dtype.type}


def _are_all(types: set[type], *wanted: type) -> bool:
    """Whether there are some `types`, and each derives from one that is `wanted`."""
    return bool(types) and all(issubclass(own, wanted) for own in types)


def _is_binary(values: Floats) -> np.bool_:
    return ((values == 0) | (values == 1) | np.isnan(values)).all()


def _without_zone(value: object) -> object:
    if isinstance(value, datetime) and value.tzinfo:
        return value.astimezone(UTC).replace(tzinfo=None)
    return value
