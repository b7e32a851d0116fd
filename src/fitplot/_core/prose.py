"""Plain English for captions and messages: labels, counts, lists and paragraphs."""

from collections.abc import Iterable
from datetime import datetime

import numpy as np

from fitplot._core.arrays import plain
from fitplot._core.types import Label


def paragraph(sentences: Iterable[str]) -> str:
    """Join whole sentences in order, leaving out empty and repeated ones."""
    return joined(" ", dict.fromkeys(sentences))


def joined(separator: str, parts: Iterable[str | None]) -> str:
    """Join the parts that are not empty."""
    return separator.join(filter(None, parts))


def series(items: Iterable[str]) -> str:
    """List some words as "a, b and c"."""
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def count(n: int, noun: str, plural: str = "") -> str:
    """Write "1 row" or "4,039 rows". Pass the `plural` if it is not the noun plus s."""
    if n == 1:
        return f"1 {noun}"
    return f"{n:,} {plural or noun + 's'}"


def as_text(value: object) -> str:
    """Print a label or a name: dates with no idle digits, and levels with commas."""
    if isinstance(value, tuple):
        return joined(", ", map(as_text, value))
    if isinstance(value, np.datetime64):
        return str(np.datetime_as_string(value, unit="auto")).replace("T", " ")
    if isinstance(value, datetime):  # by the clock of its own time zone
        return str(value.replace(tzinfo=None)).removesuffix(" 00:00:00")
    return str(value)


def level_name(level: Label) -> str:
    """Print a level. Whole numbers print alike in every dtype."""
    text = as_text(level)
    return text.removesuffix(".0") if isinstance(level, float) else text


def percent(share: float) -> str:
    """Print a level or a rate with the digits that it has, as in 95% or 99.5%."""
    return f"{100 * share:g}%"


def listing(values: Iterable[object], most: int = 12) -> str:
    """List choices in a message."""
    items = [repr(plain(value)) for value in values]
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more
