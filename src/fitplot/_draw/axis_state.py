"""Reading what an Axes that is in use asks of a new picture."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
from matplotlib.artist import getp
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryConverter, UnitData
from matplotlib.dates import date2num
from matplotlib.ticker import FixedLocator, Formatter, Locator
from matplotlib.units import ConversionError

from fitplot._core.scale import FREE, LINEAR, AxisState, Scale, Transform
from fitplot._draw.axes import (
    AxesArgument,
    axis_named,
    first_axes,
    is_fixed,
    list_axes,
    sharing,
)
from fitplot._draw.memory import MODELS, recall

_ANY_DATE = datetime(2020, 1, 1)


def axis_states(ax: AxesArgument) -> tuple[AxisState, ...]:
    """Read what x and y ask of a picture; of a grid, those of the first Axes."""
    first = first_axes(ax)
    return tuple(_axis_state(first, name) if first else FREE for name in "xy")


def check_scales(ax: AxesArgument, scales: Sequence[Scale]) -> None:
    """Refuse an Axes whose labels would be false for a stored result."""
    for panel in list_axes(ax):
        for scale, state, name in zip(scales, axis_states(panel), "xy", strict=False):
            scale.check(state, name)


def _axis_state(ax: Axes, name: str) -> AxisState:
    axis = axis_named(ax, name)
    siblings = sharing(ax, name)
    spans = [
        axis_named(one, name).get_data_interval() for one in siblings if one.has_data()
    ]
    ends = np.extract(np.isfinite(spans), spans)
    # Fixed ticks on an empty Axes, or over our own picture, are the user's wording.
    is_foreign = ends.size and not any(recall(one, MODELS) for one in siblings)
    units = axis.get_units()
    has_categories = isinstance(units, UnitData)
    names = {}
    if has_categories:
        ticks = StrCategoryConverter.axisinfo(units, axis)
        names = _names_by_place(ticks.majloc, ticks.majfmt)
    elif is_foreign and isinstance(axis.get_major_locator(), FixedLocator):
        names = _names_by_place(axis.get_major_locator(), axis.get_major_formatter())

    to_page = axis.get_transform()
    both_ways = Transform(to_page.transform, to_page.inverted().transform)
    return AxisState(
        fixed=getp(ax, f"{name}lim") if is_fixed(ax, name) else None,
        shown=(ends.min(), ends.max()) if ends.size else None,
        transform=LINEAR if to_page.is_affine else both_ways,
        names=names,
        has_categories=has_categories,
        takes_dates=_takes_dates(axis),
    )


def _names_by_place(locator: Locator, formatter: Formatter) -> dict[float, str]:
    places = list(locator())
    return dict(zip(places, map(str, formatter.format_ticks(places)), strict=True))


def _takes_dates(axis: Axis) -> bool:
    """Whether a date would lie at matplotlib's number; pandas may count months."""
    if axis.get_converter() is None:
        return True
    try:
        return bool(axis.convert_units(_ANY_DATE) == date2num(_ANY_DATE))
    except ConversionError:
        return False
