"""One-dimensional inputs: labels of any type, targets and weights."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from fitplot._core.arrays import first_or, look_up, plain
from fitplot._core.prose import as_text, listing
from fitplot._core.types import Array, Bools, Floats, Ints, Label, Native, Vector

# What a model's columns or codes stand for, in order.
Classes: TypeAlias = Sequence[Label] | Array | None


class NotNumbersError(TypeError, ValueError):
    """Text or dates where numbers belong: a wrong type, or wrong values in a list."""


def as_array(values: object) -> Array:
    """Convert to an array without turning the numbers in a mixed list into text."""
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        return np.where(values.mask, np.array(None), values.data)
    array = np.asarray(values)
    if array.dtype.kind in "US" and isinstance(values, list | tuple):
        return np.array(values, dtype=object)
    return array


def as_vector(values: Vector, name: str) -> Array:
    """Read a sequence or a single column by position, ignoring any index."""
    if isinstance(values, str):
        raise ValueError(
            f"{name} must have one value for each row. Got the text {values!r}. For a "
            f"column, pass its values, such as X[{values!r}]."
        )
    array = as_array(values)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise ValueError(
            f"{name} must be one-dimensional or a single column. Got "
            f"{type(values).__name__} of shape {array.shape}. With several "
            "outputs or multi-label data, draw one column at a time. One-hot labels "
            "need exactly one 1 in each row."
        )
    return array


def read_targets(y: Vector, name: str) -> tuple[Array, list[Label]]:
    """Read y, and the labels of its columns if it is one-hot: a frame's, or 0 up."""
    array = as_array(y)
    if not _is_one_hot(array):
        return as_vector(y, name), []
    headings = getattr(y, "columns", range(array.shape[1]))
    columns = [plain(heading) for heading in headings]
    return np.fromiter(columns, object)[array.argmax(axis=1)], columns


def stated_levels(values: object) -> list[Label]:
    """List all the categories of pandas' categorical or polars' enum, used or not."""
    dtype: Native = getattr(values, "dtype", None)
    has_order = hasattr(dtype, "ordered") or _is_enum(dtype)
    return dtype.categories.to_list() if has_order else []


def as_ranks(values: object) -> tuple[Array, list[Label]]:
    """Return the ranks of ordered categories, with the categories in their order.

    Any other values, and categories that are rising numbers already, come back as they
    are, with an empty list.
    """
    array = as_array(values)
    frame_dtypes = getattr(values, "dtypes", ()) if array.ndim == 2 else ()
    dtype: Native = getattr(values, "dtype", first_or(frame_dtypes, None))
    is_ordered = getattr(dtype, "ordered", _is_enum(dtype))
    if not is_ordered or array.size != len(array):
        return array, []
    levels = dtype.categories.to_list()
    are_numbers = all(isinstance(level, int | float) for level in levels)
    if are_numbers and levels == sorted(levels):
        return array, []
    return codes_among(array.ravel(), levels, absent=np.nan), levels


def is_missing(values: Array) -> Bools:
    """Flag None, NaN, NaT and pandas' NA."""
    if values.dtype.kind in "fmM":
        return np.isnan(values)
    if values.dtype.kind == "O":
        flags = np.fromiter(map(is_missing_value, values.flat), bool, values.size)
        return flags.reshape(values.shape)
    return np.zeros(values.shape, dtype=bool)


def is_missing_value(value: object) -> bool:
    """Whether one value is None, NaN, NaT or pandas' NA."""
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas' NA has no truth value
        return True
    except ValueError:  # nor has an array in a cell, which is not missing
        return False


def as_floats(values: Array) -> Floats:
    """Convert numbers of any dtype to float64, with NaN for what is missing."""
    if values.dtype.kind == "O":
        values = np.where(is_missing(values), np.nan, values)
    return values.astype(float, copy=False)


def as_numbers(values: Array, name: str, advice: str) -> Array:
    """Refuse text and dates. Numeric dtypes stay, as a cast could tie large ones."""
    if values.dtype.kind in "fiu":
        return values
    try:
        if values.dtype.kind in "cmM":
            raise TypeError(f"their dtype is {values.dtype}")
        return as_floats(values)
    except (TypeError, ValueError) as error:
        raise NotNumbersError(
            f"{name} must be real numbers. Got dtype {values.dtype}, starting "
            f"{listing(values.ravel()[:3])}. {advice}"
        ) from error


def encode(values: Array) -> tuple[list[Label], Ints]:
    """Return the sorted labels, and each row's position in them (-1 if missing)."""
    two = _encode_two_numbers(values)
    if two:
        return two

    if values.dtype.kind in "OUST":
        return _encode_by_hash(values.tolist())

    missing = is_missing(values)
    distinct = np.unique(values[~missing])
    codes = np.searchsorted(distinct, values)
    codes[missing] = -1
    # Dates stay numpy's own, of which `tolist` might make integers.
    is_time = values.dtype.kind in "mM"
    labels = list(distinct) if is_time else distinct.tolist()
    return labels, codes


def positions_in(
    labels: Sequence[Label], wanted: Iterable[Label], absent: float = -1
) -> Array:
    """Return the position in `labels` of each that is `wanted`, or else `absent`."""
    places = {label: place for place, label in enumerate(labels)}
    return np.array([places.get(label, absent) for label in wanted], type(absent))


def in_order(levels: list[Label], order: list[Label]) -> list[Label]:
    """Sort levels as they come in `order`. Any that it lacks keep theirs."""
    places = {level: place for place, level in enumerate(order)}
    return sorted(levels, key=lambda level: places.get(level, 0))


def codes_among(values: Array, levels: Sequence[Label], absent: float = -1) -> Array:
    """Return each value's position in `levels`; `absent` if it is missing or none."""
    labels, codes = encode(values)
    return look_up(positions_in(levels, labels, absent), codes, absent)


def sort_labels(labels: Iterable[Native]) -> list[Label]:
    """Sort as scikit-learn does, or by their text if the labels are of mixed types."""
    labels = list(labels)
    try:
        return sorted(labels)
    except TypeError:
        return sorted(labels, key=str)


def read_class_names(
    names: Sequence[str] | Mapping[Label, str] | None, classes: list[Label]
) -> dict[Label, str]:
    """Return the names that were given, by label.

    A sequence must have one for each class, since spare ones could name wrongly.
    """
    if names is None:
        return {}
    if isinstance(names, Mapping):
        named = {label: as_text(names[label]) for label in classes if label in names}
        if named or not names:
            return named
    elif not isinstance(names, str) and len(names) == len(classes):
        return dict(zip(classes, map(as_text, names), strict=True))
    raise ValueError(
        f"class_names must have one name for each of {listing(classes)}, or be a "
        f"dict by label. Got {names!r}."
    )


def _is_one_hot(array: Array) -> bool:
    """Whether it has several columns of 0 and 1, with just one 1 in each row."""
    if array.ndim != 2 or array.shape[1] < 2 or is_missing(array).any():
        return False
    is_on = array == 1
    return (is_on | (array == 0)).all() and (is_on.sum(axis=1) == 1).all()


def _is_enum(dtype: object) -> bool:
    """Whether it is polars' dtype for ordered categories."""
    return type(dtype).__name__ == "Enum"


def _encode_by_hash(items: list[Label]) -> tuple[list[Label], Ints]:
    """Like `encode`. Hashing is far faster than sorting text, and takes mixed types."""
    try:
        code_of = dict.fromkeys(items, -1)
    except TypeError as error:
        raise TypeError(
            "y, by, groups, features and at must be columns with one value in a cell. "
            f"Got an {error}. Spread such cells over columns, or turn them into text."
        ) from None
    labels = sort_labels(item for item in code_of if not is_missing_value(item))
    code_of.update((label, code) for code, label in enumerate(labels))
    codes = np.fromiter(map(code_of.__getitem__, items), np.intp, len(items))
    return [plain(label) for label in labels], codes


def _encode_two_numbers(values: Array) -> tuple[list[Label], Ints] | None:
    """Like `encode`, but with no sort; None unless there are just two numbers."""
    if values.dtype.kind not in "biuf" or not len(values):
        return None
    first = values[0]
    is_first = values == first
    other = values[is_first.argmin()]
    if is_first.all() or not (is_first | (values == other)).all():
        return None
    is_higher = is_first if first > other else ~is_first
    return sorted([plain(first), plain(other)]), is_higher.view(np.int8)
