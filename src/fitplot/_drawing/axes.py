"""Getting an Axes, and changing it without undoing what the user has set."""

from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from fitplot._drawing.text import literal


def check_axes(ax: Any, call: str) -> None:
    """Refuse a first argument that is no Axes; `call` shows the right call."""
    if ax is not None and not isinstance(ax, Axes):
        raise TypeError(
            "ax must be one matplotlib Axes, or None for a new figure. Got "
            f"{type(ax).__name__}. The Axes comes first: {call}."
        )


def check_flat_axes(ax: Any, call: str) -> None:
    check_axes(ax, call)
    if ax is not None and ax.name in ("3d", "polar"):
        raise ValueError(f"ax must be flat and rectangular. Got a {ax.name} Axes.")


def get_axes(ax: Axes | None, projection: str | None = None) -> Axes:
    """Return the given Axes, or that of a new pyplot figure."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt  # picks a backend, so only when it is needed

    return plt.figure().add_subplot(projection=projection)


def label_axes(ax: Axes, *labels: str) -> None:
    """Label x, y and z in turn, as written, unless they have a label."""
    for name, label in zip("xyz", labels, strict=False):
        axis = getattr(ax, f"{name}axis")
        if not axis.get_label_text():
            axis.set_label_text(literal(label))


def size_in_points(ax: Axes) -> tuple[float, float]:
    """Return the width and height of the Axes."""
    if ax.get_aspect() != "auto" or ax.get_box_aspect() is not None:
        ax.get_position()  # which shrinks the Axes to that shape
    width, height = (float(side) * 72 / ax.figure.dpi for side in ax.bbox.size)
    return width, height


def paper_color(ax: Axes) -> tuple[float, float, float]:
    """Return the colour that shows behind what is drawn on the Axes."""
    for patch in (ax.patch, ax.figure.patch):
        if mpl.colors.to_rgba(patch.get_facecolor())[3] > 0:
            return to_rgb(patch.get_facecolor())
    return (1.0, 1.0, 1.0)


def is_dark(ax: Axes | None) -> bool:
    """Whether the Axes, or a new one, has a dark background."""
    return (
        sum(to_rgb(mpl.rcParams["axes.facecolor"]) if ax is None else paper_color(ax))
        < 1.2
    )


def ink_color(ax: Axes) -> str:
    """Return a near-black or near-white that stands out on the Axes."""
    return "#f0f0f0" if is_dark(ax) else "#1f1f1f"
