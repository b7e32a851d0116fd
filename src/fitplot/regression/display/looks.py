"""Which colour, dash and marker each fit of a call takes."""

from collections.abc import Mapping
from itertools import count
from typing import NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from fitplot._core.types import Label
from fitplot._draw.memory import Register, recall
from fitplot._draw.style import Color, Colors, read_colors
from fitplot.regression.fit_set import FitSet
from fitplot.regression.result import Regression, Tag

_NOUNS = {"model": "models", "class": "classes"}  # any other tag is a level

# The tag that gave a fit's artist its colour, with the number that it got.
COLOURED_BY: Register[Artist, Tag] = Register("coloured by")


class FitLook(NamedTuple):
    """A fit's look, in numbers that count on from the looks that an Axes has used."""

    tag: Tag  # whose number gives the colour and the marker
    dash: int
    color: Color | None  # the user's


def choose_looks(
    ax: Axes | None, fits: FitSet, has_panels: bool, colors: Colors
) -> dict[Regression, FitLook]:
    """Colour each fit by its last tag, and give it the dash of any others.

    A level's number is its place among all of X's, so absent levels change no look.
    The tag that gives a fit its panel needs no dash.
    """
    lone = Tag("model", "", fits.first.model_name, "", 0)
    tags = [fit._tags[-1] if fit._tags else lone for fit in fits]
    chosen = _users_colors(colors, tags)
    numbers = _numbers_in_figure(ax, tags)

    looks = {}
    dashed: dict[tuple[Tag, ...], int] = {}
    for fit, tag in zip(fits, tags, strict=True):
        inner = inner_tags(fit, has_panels)
        if len(inner) == 1:
            dash = numbers[tag]
        else:
            dash = dashed.setdefault(inner[:-1], len(dashed))
        renumbered = tag._replace(number=numbers[tag])
        looks[fit] = FitLook(renumbered, dash, chosen.get(tag.value))
    return looks


def inner_tags(fit: Regression, has_panels: bool) -> tuple[Tag, ...]:
    """Return what tells a fit from the others on its own Axes."""
    return fit._tags[1:] if has_panels else fit._tags


def _users_colors(colors: Colors, tags: list[Tag]) -> Mapping[Label, Color]:
    """Read `colors=`. A sequence that is long enough counts the absent levels too."""
    numbers = {tag.value: tag.number for tag in tags}
    if isinstance(colors, list | tuple) and len(colors) > max(numbers.values()):
        colors = [colors[number] for number in numbers.values()]
    return read_colors(colors, list(numbers), _NOUNS.get(tags[0].kind, "levels"))


def _numbers_in_figure(ax: Axes | None, tags: list[Tag]) -> dict[Tag, int]:
    """Let levels keep the numbers that earlier calls gave them in the same figure.

    Those calls may have had other rows, with other levels.
    """
    first = tags[0]
    panels = ax.figure.figure.axes if ax and first.kind == "level" else []
    known = {
        earlier.value: earlier.number
        for panel in panels
        for earlier in recall(panel, COLOURED_BY).values()
        if earlier.kind == "level" and earlier.title == first.title
    }
    for tag in tags:
        free = (number for number in count(tag.number) if number not in known.values())
        known.setdefault(tag.value, next(free))
    return {tag: known[tag.value] for tag in tags}
