"""Small operations on arrays and other collections, which all figures share."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import numpy as np

from fitplot._core.types import Array, Bools, Floats, Ints, Native

Key = TypeVar("Key")
Item = TypeVar("Item")
Default = TypeVar("Default")

EPSILON = float(np.finfo(float).eps)  # the relative precision of a float64


def first_of(items: Iterable[Item]) -> Item:
    """Return the first of some items that have no index, such as a dict's values."""
    return next(iter(items))


def first_or(items: Iterable[Item], default: Default) -> Item | Default:
    """Return the first item, or the `default` if there is none."""
    return next(iter(items), default)


def grouped(pairs: Iterable[tuple[Key, Item]]) -> dict[Key, list[Item]]:
    """Gather pairs of a key and an item by their keys, keeping the order of both."""
    groups: dict[Key, list[Item]] = {}
    for key, item in pairs:
        groups.setdefault(key, []).append(item)
    return groups


def finite_rows(values: Floats) -> Bools:
    """Flag the rows of `values` (n, k) that have nothing missing or infinite."""
    is_finite: Array = np.isfinite(values)
    return np.all(is_finite, axis=1)


def epsilon_of(dtype: np.dtype) -> float:
    """Return the relative precision of a float dtype, or else that of a float64."""
    return float(np.finfo(dtype).eps) if dtype.kind == "f" else EPSILON


def look_up(values: Array, codes: Ints, missing: float = -1) -> Array:
    """Return `values[codes]`, where the code -1 stands for a `missing` value."""
    return np.append(values, missing)[codes]


def rank_among_equals(keys: Ints) -> Ints:
    """Number sorted keys from 0 within each run: 4, 4, 7 gives 0, 1, 0."""
    return np.arange(len(keys)) - np.searchsorted(keys, keys)


def concatenated(records: Iterable[tuple[Array, ...]]) -> Iterator[Array]:
    """Join the first array of every record, then the second, and so on."""
    return map(np.concatenate, zip(*records, strict=True))


def with_next(values: Array, starts: Ints) -> Array:
    """Pair the rows at `starts` with the rows after them: (starts, 2, ...)."""
    return values.take(starts[:, None] + (0, 1), axis=0)


def neighbour_sums(values: Array) -> Array:
    """Add each row to the next, as `np.diff` subtracts them: n rows give n - 1."""
    return values[1:] + values[:-1]


def midpoints(stops: Floats) -> Floats:
    """Return the places halfway between each stop and the next."""
    return neighbour_sums(stops) / 2


def plain(value: object) -> Native:
    """Turn a numpy scalar into Python's own, which prints cleanly."""
    if isinstance(value, np.generic) and value.dtype.kind not in "mM":
        return value.item()
    return value
