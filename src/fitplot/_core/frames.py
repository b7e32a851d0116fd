"""Tables over the frames of pandas, polars and pyarrow."""

from collections.abc import Collection, Sequence
from dataclasses import fields, replace
from datetime import date
from functools import cached_property
from itertools import chain
from numbers import Real
from typing import Self

import narwhals.stable.v2 as nw
import numpy as np

from fitplot._core.arrays import epsilon_of, grouped, plain
from fitplot._core.labels import in_order, is_missing_value, stated_levels
from fitplot._core.table import Cells, ColumnType, Table, as_dates
from fitplot._core.types import Array, Column, Floats, Ints, Label, Native, Rows

_FIRST_ROW = np.array([0])


class FrameTable(Table):
    """A native frame, which pickles. It may stand for a single Series."""

    is_named = True

    def __getstate__(self) -> dict[str, object]:
        """Leave out what is cached, such as narwhals' wrapper."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _frame(self) -> Native:
        return nw.from_native(self.data, eager_only=True)

    @cached_property
    def _dtypes(self) -> list[Native]:
        return self._frame.schema.dtypes()

    @cached_property
    def _arrays(self) -> Cells:
        return {}  # the columns that have been converted so far

    @cached_property
    def keys(self) -> list[Column]:
        return self._frame.columns

    @property
    def native(self) -> Native:
        if self.is_flat:
            return self._series(0).to_native()
        return self._frame.to_numpy() if self.container == "matrix" else self.data

    def take(self, rows: Ints) -> Self:
        return replace(self, data=self._frame[rows].to_native())

    def column(self, column: int) -> Array:
        if column not in self._arrays:
            series = self._series(column)
            values = series.to_numpy()
            if values.ndim > 1:  # polars spreads out the arrays or structs in its cells
                values = np.fromiter(series.to_list(), object)
            self._arrays[column] = values
        return self._arrays[column]

    def kind(self, column: int) -> ColumnType:
        dtype = self._dtypes[column]
        if dtype == nw.Object:
            return super().kind(column)
        if dtype == nw.Boolean:
            return "boolean"
        return "number" if dtype.is_numeric() else "other"

    def is_date(self, column: int) -> bool:
        dtype = self._dtypes[column]
        if dtype == nw.Object:
            return super().is_date(column)
        return dtype in (nw.Datetime, nw.Date)

    def zone(self, column: int) -> str | None:
        return getattr(self._dtypes[column], "time_zone", None)

    def local_times(self, column: int, dates: Array) -> Array:
        if not self.zone(column):
            return dates
        return self._in_own_dtype(column, dates).dt.replace_time_zone(None).to_numpy()

    def with_zone(self, column: int, levels: list[Label]) -> list[Label]:
        if not self.zone(column):
            return levels
        return self._in_own_dtype(column, np.array(levels)).to_list()

    def levels(self, column: int) -> list[Label]:
        return in_order(super().levels(column), self.stated_levels(column))

    def stated_levels(self, column: int) -> list[Label]:
        return stated_levels(self._series(column).to_native())

    def epsilon(self, columns: Sequence[int]) -> float:
        return max(epsilon_of(self._float_dtype_of(j)) for j in columns)

    def typical_row(self, columns: Sequence[int], levelled: Collection[int]) -> Self:
        # Columns whose typical values lie on one row are taken together.
        by_row = grouped((self._typical_position(j, levelled), j) for j in columns)
        parts = [self._frame[[row]][:, own] for row, own in by_row.items()]
        taken = [*chain(*by_row.values())]
        return replace(self, data=self._splice(taken, parts, _FIRST_ROW))

    def first_row(self) -> list[object]:
        # `row` may give pyarrow's own scalars, and `rows` is slow on wide pandas data.
        if self._frame.implementation.is_pyarrow():
            return list(self._frame.head(1).rows()[0])
        return [plain(value) for value in self._frame.row(0)]

    def with_values(self, values: dict[int, object]) -> Self:
        cells = [self._cell(j, value).to_frame() for j, value in values.items()]
        return replace(self, data=self._splice(list(values), cells, _FIRST_ROW))

    def with_floats(self, columns: Sequence[int]) -> Self:
        whole = [j for j in columns if not self._dtypes[j].is_float()]
        if not whole:
            return self
        floats = [self._series(j).cast(nw.Float64) for j in whole]
        return replace(self, data=self._frame.with_columns(floats).to_native())

    def take_with(
        self, chosen: Ints, columns: Sequence[int], values: Floats, own: Cells
    ) -> Rows:
        floats = dict(zip(columns, values.T, strict=True))
        # Levels, dates and nullable floats are built one by one, and the rest at once.
        nullable = {j: floats[j] for j in self._nullable_floats if j in floats}
        own = nullable | own
        plain_floats: dict[Native, Floats] = {
            self.keys[j]: cells.astype(self._float_dtype_of(j))
            for j, cells in floats.items()
            if j not in own
        }
        parts = [self._in_own_dtype(j, cells).to_frame() for j, cells in own.items()]
        if plain_floats:
            parts.append(nw.from_dict(plain_floats, backend=self._frame.implementation))
        data = self._splice(list({**own, **floats}), parts, chosen)
        return replace(self, data=data).native

    def _in_own_dtype(self, column: int, values: Array) -> Native:
        """Make a Series in a column's native dtype, which says more than narwhals'."""
        like = self._series(column).to_native()
        library = nw.get_native_namespace(self._frame)
        name = self.keys[column]
        if self._frame.implementation.is_pyarrow():
            if values.dtype.kind == "M":  # numpy's dates take a type only by a cast
                cells = library.array(values, from_pandas=True).cast(like.type)
            else:
                cells = library.array(values.tolist(), like.type, from_pandas=True)
            return nw.from_native(library.table({name: cells}))[name]

        if not self._is_pandas:  # polars
            cells = values.tolist() if values.dtype == object else values
            series = library.Series(name, cells, nan_to_null=True).cast(like.dtype)
        elif self.zone(column):
            utc = library.Series(values, name=name).dt.tz_localize("UTC")
            series = utc.astype(like.dtype)
        else:
            is_object = self._dtypes[column] in (nw.Object, nw.Date)
            cells = values.astype(object) if is_object else values
            series = library.Series(cells, name=name, dtype=like.dtype)
        return nw.from_native(series, series_only=True)

    @property
    def _is_pandas(self) -> bool:
        return self._frame.implementation.is_pandas()

    def _series(self, column: int) -> Native:
        return self._frame.get_column(self.keys[column])

    def _float_dtype_of(self, column: int) -> np.dtype:
        return np.dtype("float32" if self._dtypes[column] == nw.Float32 else "float64")

    @cached_property
    def _nullable_floats(self) -> list[int]:
        """pandas' masked and Arrow float columns, whose dtype numpy does not carry."""
        if not self._is_pandas:
            return []
        dtypes = enumerate(self.data.dtypes)
        unusual = (j for j, dtype in dtypes if not isinstance(dtype, np.dtype))
        return [j for j in unusual if self._dtypes[j].is_float()]

    def _cell(self, column: int, value: object) -> Native:
        """Return a column of a table of one row, as a Series that holds `value`."""
        cell = self._series(column)
        dtype = self._dtypes[column]
        if is_missing_value(value):
            return cell.shift(1)

        # Dates and categories are built anew: not every library can scatter them, and
        # older versions of polars scatter a wrong date.
        boxed = np.array([value], dtype=object)
        has_zone = getattr(value, "tzinfo", None) is not None
        is_date = isinstance(value, date) and dtype in (nw.Datetime, nw.Date)
        is_utc = isinstance(value, np.datetime64)  # if the column has a time zone
        if is_utc or (is_date and has_zone == bool(self.zone(column))):
            return self._in_own_dtype(column, as_dates(boxed))
        if dtype in (nw.Enum, nw.Categorical):
            return self._in_own_dtype(column, boxed)

        # A number takes the column's dtype, or widens it rather than be rounded.
        if dtype == nw.Boolean and value in (0, 1):
            value = bool(value)
        elif (dtype.is_numeric() or dtype == nw.Boolean) and isinstance(value, Real):
            if dtype.is_integer() and float(value).is_integer():
                value = int(float(value))
            elif dtype.is_float():
                value = self._float_dtype_of(column).type(value).item()
            else:
                cell = cell.cast(nw.Float64)
        return cell.scatter([0], [value])

    def _splice(
        self, columns: Sequence[int], parts: list[Native], rows: Ints
    ) -> Native:
        """Return a native frame of some `rows`, with other values in `columns`.

        Those are in the frames `parts`, side by side in the order of `columns`.
        """
        others = sorted(set(range(self.n_columns)) - set(columns))
        if others:
            parts = [*parts, self._frame[:, others][rows]]
        parts = [nw.maybe_reset_index(part) for part in parts]
        frame = nw.concat(parts, how="horizontal") if len(parts) > 1 else parts[0]

        positions = [*columns, *others]
        if positions != sorted(positions):  # picking columns is slow
            frame = frame[:, np.argsort(positions)]
        return frame.to_native()
