"""Taking back a drawing that an interrupt or an error has cut short."""

from collections.abc import Callable
from copy import copy
from functools import wraps
from typing import TypeVar, cast

from matplotlib.artist import Artist, getp
from matplotlib.axes import Axes

from fitplot._draw.axes import AxesArgument, list_axes, move

Plot = TypeVar("Plot", bound=Callable[..., object])

# In the order of setting, since limits switch autoscaling off.
_OF_EACH_AXIS = ("{}label", "{}margin", "{}lim", "autoscale{}_on")


def undone_if_stopped(plot: Plot) -> Plot:
    """Make a display's `plot` leave a given Axes as it was, unless it finishes."""

    @wraps(plot)
    def call(display: object, ax: AxesArgument = None, **keywords: object) -> object:
        before = [_Snapshot(one) for one in list_axes(ax) if isinstance(one, Axes)]
        try:
            return plot(display, ax, **keywords)
        except BaseException:
            for snapshot in before:
                snapshot.restore()
            raise

    return cast(Plot, call)


class _Snapshot:
    """The state of an Axes, as far as a drawing changes it."""

    def __init__(self, ax: Axes) -> None:
        self.ax = ax
        self.contents = set(_contents(ax))
        self.legend = ax.get_legend()
        self.cell = ax.get_subplotspec()
        self.anchor = ax.get_anchor()
        self.position = ax.get_position(original=True).bounds
        self.data_limits = ax.dataLim.get_points().copy()
        self.was_empty = ax.ignore_existing_data_limits
        self.frame = {key: getp(ax, key) for key in _frame_keys(ax)}
        self.ticks = {
            axis: (copy(axis.get_major_locator()), axis.get_major_formatter())
            for axis in (ax.xaxis, ax.yaxis)
        }

    def restore(self) -> None:
        """Remove new artists and Axes, and reset the frame."""
        ax = self.ax
        new = [artist for artist in _contents(ax) if artist not in self.contents]
        for artist in new:
            if artist.axes:  # or it has gone with another, as labels do with contours
                artist.remove()
        if self.cell and self.cell != ax.get_subplotspec():  # a colorbar took its room
            ax.set_subplotspec(self.cell)
        if self.position != ax.get_position(original=True).bounds:  # or a legend did
            move(ax, self.position)
        ax.set_anchor(self.anchor)
        if new:
            for axis, (locator, formatter) in self.ticks.items():
                axis.set(major_locator=locator, major_formatter=formatter)
        ax.dataLim.set_points(self.data_limits)
        ax.ignore_existing_data_limits = self.was_empty
        ax.legend_ = self.legend
        for key, value in self.frame.items():
            if getp(ax, key) != value:  # setting a label would undo its alignment
                ax.update({key: value})


def _frame_keys(ax: Axes) -> list[str]:
    """List the properties of an Axes that framing sets."""
    if ax.name == "3d":
        return [key.format(name) for name in "xyz" for key in _OF_EACH_AXIS]
    return [*(key.format(name) for name in "xy" for key in _OF_EACH_AXIS), "box_aspect"]


def _contents(ax: Axes) -> list[Artist]:
    """Colorbars come first, as removing one needs what it shows."""
    return [*ax.figure.axes, *ax.get_children()]
