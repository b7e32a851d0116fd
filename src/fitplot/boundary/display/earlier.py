"""The models that are on an Axes, whose regions grow if a later call widens it."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import PathPatch

from fitplot._core.messages import warn
from fitplot._core.prose import listing
from fitplot._core.types import Floats, Label
from fitplot._core.view.view import View
from fitplot._draw.axes import sharing
from fitplot._draw.memory import Register, recall
from fitplot._draw.naming import Identity
from fitplot._draw.shapes import line_vertices, region_path
from fitplot.boundary.agreement import Agreement
from fitplot.boundary.display.looks import Looks
from fitplot.boundary.display.texture import corners_in_view
from fitplot.boundary.result import Boundary

_NOTICEABLY_WIDER = 1.01  # a blank strip of less is lost under the frame


class DrawnModel(NamedTuple):
    """What an Axes remembers of a model, since later calls may name or widen it."""

    name: str
    boundaries: dict[str, Boundary]  # its display's own dict, which so stays true
    patches: list[tuple[Label, PathPatch]]  # its fills and hatches
    looks: Looks
    identity: Identity
    noted_agreement: Agreement  # `UNJUDGED` if the note has nothing to say of it

    @property
    def boundary(self) -> Boundary:
        return self.boundaries[self.name]


# Each is kept under the artist of its borders.
DRAWN_MODELS: Register[LineCollection, DrawnModel] = Register("drawn model")


def shown_view(ax: Axes | None) -> View | None:
    """Return the view of the first boundary that is on the Axes."""
    models = recall(ax, DRAWN_MODELS).values()
    return next((model.boundary._view for model in models), None)


def widen_earlier(ax: Axes, limits: Floats) -> None:
    """Extend the regions that new `limits` (2, 2) have outgrown, or else warn."""
    sharing_x = sharing(ax, "x")
    sharing_y = sharing(ax, "y")
    blank = []
    for panel in dict.fromkeys([*sharing_x, *sharing_y]):
        is_shared = [panel in sharing_x, panel in sharing_y]
        # Only as far as both this call reaches and the panel shows.
        reach = corners_in_view(panel, limits)
        for lines, model in recall(panel, DRAWN_MODELS).items():
            old = model.boundary._view.limits
            ends = np.vstack([old.T, np.where(is_shared, reach, old.T)])
            new = np.column_stack([ends.min(axis=0), ends.max(axis=0)])
            is_wider = (np.diff(new) > _NOTICEABLY_WIDER * np.diff(old)).any()
            if is_wider and not _widen(model, lines, new):
                blank.append(model.name)
    if blank:
        warn(
            f"This call widens the view past the regions of {listing(blank)}, "
            "which stay blank there. Give every call the same xlim and ylim."
        )


def _widen(model: DrawnModel, lines: LineCollection, limits: Floats) -> bool:
    """Redraw a model within `limits`; False if that takes the model or a new patch."""
    new = model.boundary._widened(limits)
    if new is None:
        return False
    if model.patches and new.regions.keys() != model.boundary.regions.keys():
        return False
    for label, patch in model.patches:
        patch.set_path(region_path(new.regions[label]))
    lines.set_segments(line_vertices(new.borders.values()))
    model.boundaries[model.name] = new
    return True
