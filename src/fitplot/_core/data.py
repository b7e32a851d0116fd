"""The rows of a call: X, y, their weights and groups, checked against each other."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Self, cast

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse

from fitplot._core.arrays import look_up
from fitplot._core.frames import FrameTable
from fitplot._core.labels import (
    as_array,
    as_numbers,
    as_vector,
    codes_among,
    encode,
    in_order,
    is_missing,
    positions_in,
    read_targets,
    stated_levels,
)
from fitplot._core.table import SparseTable, Table
from fitplot._core.types import Array, Column, Floats, Ints, Label, Native, Rows, Vector

MOST_LEVELS = 30  # of a category; more cannot be told apart, as panels or as curves


@dataclass(frozen=True, eq=False)
class Data:
    """Rows that are matched by position. It lives only as long as the call."""

    X: Native  # a Table; for a score curve, whatever its model takes, or None
    y: Array | None
    weights: Floats | None = None
    y_name: str = "y"  # of the Series, for an axis or an equation
    groups: Ints | None = None  # rows with one code are not independent
    y_columns: list[Label] = field(default_factory=list)  # of a one-hot y
    classes: list[Label] = field(default_factory=list)  # as the keyword states them

    @classmethod
    def read(
        cls,
        X: Rows | Table,
        y: Vector,
        sample_weight: Vector = None,
        argument: str = "y",
        groups: Column | Vector = None,
    ) -> Self:
        """Check that all have as many rows. `argument` is what the call names y."""
        targets = None
        y_columns: list[Label] = []
        if y is not None:
            targets, y_columns = read_targets(y, argument)
        weights = _read_weights(sample_weight)
        codes = _read_groups(groups, X)
        data = cls(X, targets, weights, _name_of(y), codes, y_columns)

        counted = "X" if isinstance(X, Table) else argument
        parts = {argument: targets, "sample_weight": weights, "groups": codes}
        for name, values in parts.items():
            if values is not None:
                check_length(name, len(values), counted, data.n_rows)
        return data

    @property
    def n_rows(self) -> int:
        if isinstance(self.X, Table):
            return self.X.n_rows
        return 0 if self.y is None else len(self.y)

    @property
    def weights_or_ones(self) -> Floats:
        """Each row's weight, which is 1 if none were given."""
        return np.ones(self.n_rows) if self.weights is None else self.weights

    @property
    def labels(self) -> list[Label]:
        """The sorted labels of y; none without it."""
        return self._encoded[0]

    @property
    def codes(self) -> Ints:
        """Each row's position in `labels`, or -1 if it has no label."""
        return self._encoded[1]

    @cached_property
    def _encoded(self) -> tuple[list[Label], Ints]:
        if self.y is None:
            return [], np.full(self.n_rows, -1)
        return encode(self.y)

    def codes_in(self, labels: list[Label]) -> Ints:
        """Find each row's label in other `labels`: -1 if it has none, -2 if absent."""
        own = positions_in(labels, self.labels, absent=-2)
        return look_up(own, self.codes)

    def take(self, rows: Ints) -> Self:
        """Copy some rows."""
        return replace(
            self,
            X=take_rows(self.X, rows),
            y=take_rows(self.y, rows),
            weights=take_rows(self.weights, rows),
            groups=take_rows(self.groups, rows),
        )

    @cached_property
    def units(self) -> Ints:
        """Number the independent units from 0: the groups, or else the rows."""
        if self.groups is None:
            return np.arange(self.n_rows)
        # By first appearance, so that no result depends on what the groups are called.
        _, first, codes = np.unique(self.groups, return_index=True, return_inverse=True)
        ranks = first.argsort().argsort()
        return ranks[codes]


@dataclass(frozen=True, eq=False)
class Grouping:
    """What `by=` or `groups=` gives: a column of X, or a value for each row."""

    table: Table  # X, or the values as a table of one column
    column: int  # in `table`
    position: int | None  # in X; None for values that X does not hold
    stated: list[Label]  # the categories that its dtype lists, whether or not in use

    @property
    def name(self) -> str:
        """The name of the column or the Series; empty for bare values."""
        if self.position is None and not self.table.is_named:
            return ""
        return self.table.name(self.column)

    @property
    def values(self) -> Array:
        return self.table.column(self.column)

    @cached_property
    def levels(self) -> list[Label]:
        """The values that occur, in their own order. Dates have their time zone."""
        return self.table.with_zone(self.column, self._stored_levels)

    @property
    def all_levels(self) -> list[Label]:
        """Like `levels`, with any unused categories, so that each keeps its colour."""
        return self.stated or self.levels

    @cached_property
    def codes(self) -> Ints:
        """Each row's position in `levels`, or -1 if its value is missing."""
        return codes_among(self.values, self._stored_levels)

    def check_levels(self) -> None:
        """Refuse a `by` that has no levels, or too many to draw."""
        n_levels = len(self.levels)
        if not 0 < n_levels <= MOST_LEVELS:
            raise ValueError(
                f"by must have at least one and at most {MOST_LEVELS} values. Got "
                f"{n_levels:,}. Cut a measurement into a few ranges, and pass those."
            )

    @cached_property
    def _stored_levels(self) -> list[Label]:
        return in_order(self.table.levels(self.column), self.stated)


def read_grouping(given: Column | Vector, X: Rows | Table, argument: str) -> Grouping:
    """Read the keyword `argument`: a column of X by name or position, or its values.

    X is a Table, any rows that a model takes, or None. Where it is a Table, values
    must be as many as its rows, and values that equal a column count as that column.
    """
    is_key = np.isscalar(given)
    if isinstance(X, Table) and isinstance(given, tuple):  # a name of several levels
        is_key = given in X.keys
    if is_key and X is not None:
        table = X if isinstance(X, Table) else read_table(X)
        position = table.position(cast(Column, given), argument)
        return Grouping(table, position, position, table.stated_levels(position))

    shape = np.shape(cast(Array, given))
    if not shape or shape[1:] not in [(), (1,)]:
        raise ValueError(
            f"{argument} must be a column of X, or a sequence with one value for each "
            f"row. Got {given!r:.60}. With y_true and y_score there is no X: pass the "
            "values."
        )
    own = read_table(cast(Vector, given))
    stated = stated_levels(given)
    if isinstance(X, Table):
        check_length(argument, own.n_rows, "X", X.n_rows)
        same = _equal_column(X, own)
        if same is not None:
            return Grouping(X, same, same, stated or X.stated_levels(same))
    return Grouping(own, 0, None, stated)


def read_table(X: Rows, is_flat: bool = True, named: bool = False) -> Table:
    """Wrap X. A 1-D X goes to the model flat, or as a column that may be `named`."""
    table = _wrap(X, is_flat, named)
    if 0 in table.data.shape:
        raise ValueError(
            "X must have at least one row and one column. Got empty data of shape "
            f"{table.data.shape}."
        )
    return table


def stack_rows(parts: list[Native]) -> Table:
    """Join rows that were built for one model, so that it can be asked just once."""
    return read_table(_stacked(parts))


def take_rows(values: Native, rows: Ints) -> Native:
    """Take rows by position from anything that a model takes, texts and images too."""
    if values is None:
        return None
    if isinstance(values, Table):
        return values.take(rows)
    if isinstance(values, list | tuple):
        return [values[row] for row in rows]
    indexable = values.tocsr() if sparse.issparse(values) else _narwhals(values)
    return nw.to_native(indexable[rows], pass_through=True)


def check_length(name: str, got: int, other: str, n_rows: int) -> None:
    """Refuse an argument that has not as many rows as an `other`."""
    if got != n_rows:
        raise ValueError(
            f"{name} and {other} must have the same length, one value for each row. "
            f"Got {got} and {n_rows} rows. Take both from the same split."
        )


def _stacked(parts: list[Native]) -> Native:
    """Put rows one under another, in the kind of container that they all have."""
    first, *others = parts
    if not others:
        return first
    if sparse.issparse(first):
        return sparse.vstack(parts, first.format)
    if isinstance(first, list):
        return [*chain(*parts)]
    if isinstance(_narwhals(first), nw.DataFrame):
        return nw.maybe_reset_index(nw.concat(map(_narwhals, parts))).to_native()
    return np.vstack(parts)


def _wrap(X: Native, is_flat: bool, named: bool) -> Table:
    """Choose the kind of Table for X; the flags are those of `read_table`."""
    if sparse.issparse(X):
        return SparseTable(X.tocsr(), X.format)

    wrapped = _narwhals(X)
    if isinstance(wrapped, nw.DataFrame):
        return FrameTable(X, "frame")
    if isinstance(wrapped, nw.Series) and wrapped.name:
        frame = wrapped.to_frame().to_native()
        return FrameTable(frame, "frame" if named else "matrix", is_flat)

    data = as_array(X)
    if data.ndim not in (1, 2):
        error = ValueError if data.ndim else TypeError
        raise error(
            "X must be a 2-D array, nested list, sparse matrix or data frame. Got "
            f"{type(X).__name__} of shape {data.shape}."
        )
    container = "list" if isinstance(X, list | tuple) else "matrix"
    if data.ndim == 1:
        return Table(data[:, None], container, is_flat)
    return Table(data, container)


def _narwhals(values: Native) -> Native:
    """Wrap a frame or a Series, and pass anything else through."""
    if isinstance(values, np.ndarray):  # narwhals would try every library first
        return values
    return nw.from_native(values, allow_series=True, pass_through=True)


def _name_of(y: Vector) -> str:
    """Return the name of a Series or of a frame's only column, or else "y"."""
    wrapped = _narwhals(y)
    is_frame = isinstance(wrapped, nw.DataFrame) and wrapped.shape[1] == 1
    name = wrapped.columns[0] if is_frame else getattr(y, "name", None)
    return name if isinstance(name, str) and name else "y"


def _equal_column(table: Table, own: Table) -> int | None:
    """Find the column of `table` that equals the one of `own`, a namesake first."""
    values = own.column(0)
    is_known = ~is_missing(values)
    known = values[is_known].tolist()
    (key,) = own.keys
    namesake_first = sorted(table.searchable, key=lambda j: table.keys[j] != key)
    for j in namesake_first:
        other = table.column(j)
        has_same_gaps = (is_missing(other) != is_known).all()
        if has_same_gaps and other[is_known].tolist() == known:
            return j
    return None


def _read_groups(groups: Column | Vector, X: Rows | Table) -> Ints | None:
    """Return a code for each row's group."""
    if groups is None:
        return None
    _, codes = encode(read_grouping(groups, X, "groups").values)
    missing = np.count_nonzero(codes < 0)
    if missing:
        raise ValueError(
            f"groups must name a group for every row. Got {missing} missing of "
            f"{len(codes)}. Give each such row a group of its own, or drop it."
        )
    return codes


def _read_weights(sample_weight: Vector) -> Floats | None:
    if sample_weight is None:
        return None
    given = as_vector(sample_weight, "sample_weight")
    weights = as_numbers(given, "sample_weight", "Pass one weight for each row.")
    bad = np.count_nonzero(~(np.isfinite(weights) & (weights >= 0)))
    if bad:
        raise ValueError(
            f"sample_weight must be finite and not negative. Got {bad} of {len(given)} "
            "that are missing, infinite or negative. Give those rows a weight of 0."
        )
    return weights.astype(float, copy=False)
