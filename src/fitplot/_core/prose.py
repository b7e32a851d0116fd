"""Plain English for captions: counts, lists, numbers and paragraphs."""

from collections.abc import Iterable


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
