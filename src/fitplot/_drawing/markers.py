"""Points that look as `Axes.scatter` draws them, and are quicker to add and save."""

from functools import wraps
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import Bbox, IdentityTransform

from fitplot._drawing.pdf import terse
from fitplot._drawing.shortcuts import add


def scatter(
    ax: Axes, xy: np.ndarray, style: dict[str, Any], is_users: bool
) -> PathCollection:
    """Draw points in a `point_style`, which the user may have added to.

    The caller sees to the Axes' data limits.
    """
    if is_users or not (marker := MarkerStyle(style["marker"])).is_filled():
        return ax.scatter(*xy.T, **style)
    path = marker.get_path()
    points = Markers(
        [_Outline(marker.get_transform().transform(path.vertices), path.codes)],
        [style["s"]],
        offsets=xy[:0],  # or each would be visited in turn to find the limits
        offset_transform=ax.transData,
        facecolors=[style["color"]],
        edgecolors=[style.get("edgecolor", style["color"])],
        linewidths=style["linewidth"],
        zorder=style["zorder"],
    )
    points.set_transform(IdentityTransform())
    points.set_rasterized(style["rasterized"])
    add(ax, points)
    points.set_offsets(xy)
    return points


class _Outline(Path):
    """A marker. matplotlib would solve for its curves' extremes thrice a draw."""

    def get_extents(self, transform: Any = None, **_: Any) -> Bbox:
        points = np.asarray(self.vertices)
        points = points if transform is None else transform.transform(points)
        return Bbox([points.min(axis=0), points.max(axis=0)])


class Markers(PathCollection):
    def get_datalim(self, transData: Any) -> Bbox:
        """Answer at once while there is no point, as when they are added."""
        has_points = np.size(self.get_offsets())
        return super().get_datalim(transData) if has_points else Bbox.null()

    @wraps(PathCollection.draw)  # which tells matplotlib that it may be rasterized
    def draw(self, renderer: Any) -> None:
        super().draw(terse(renderer, self))
