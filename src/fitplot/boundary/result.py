"""The computed boundary: plain data, with no model and no figure in it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, permutations
from typing import NamedTuple, Self, TypeVar

import shapely
from numpy.typing import ArrayLike
from shapely import Geometry, MultiLineString, MultiPolygon

from fitplot._core.names import Description
from fitplot._core.polynomial.series import Terms
from fitplot._core.polynomial.text import format_equation
from fitplot._core.prose import listing
from fitplot._core.types import Column, Floats, Label, Limits, Native, Points
from fitplot._core.view.view import View
from fitplot.boundary.agreement import Agreement
from fitplot.boundary.lanes import Lanes
from fitplot.boundary.overlays import Overlays
from fitplot.boundary.regions.routes import Partition, extend_regions
from fitplot.boundary.regions.trees.corners import resampled
from fitplot.boundary.rows import Markers
from fitplot.boundary.views import Level

_ShapeKey = TypeVar("_ShapeKey")

_MOST_DRAWN = 200_000  # segments, which take about two seconds and 2 MB of a PDF


@dataclass(frozen=True, eq=False)
class Shapes:
    """A partition by label, in class order and in the units of the axes."""

    partition: Partition
    labels: list[Label]  # of its codes
    classes: list[Label]  # the model's, and then those that only y has

    @cached_property
    def codes(self) -> dict[Label, int]:
        """The code of each label that has a region."""
        found = {self.labels[code]: code for code in self.partition.tiling.codes}
        return {label: found[label] for label in self.classes if label in found}

    @cached_property
    def regions(self) -> dict[Label, MultiPolygon]:
        regions = self.partition.tiling.regions
        return self._in_data({k: regions[code] for k, code in self.codes.items()})

    @cached_property
    def borders(self) -> dict[tuple[Label, Label], MultiLineString]:
        by_code = self.partition.tiling.borders
        by_label = {}
        for (first, a), (second, b) in combinations(self.codes.items(), 2):
            border = by_code.get((min(a, b), max(a, b)))
            if border is not None:
                by_label[first, second] = border
        return self._in_data(by_label)

    @cached_property
    def as_vectors(self) -> Self:
        """What to draw if no image will do: all, or else to a printer's dot."""
        tiling = self.partition.tiling
        if tiling.cell or len(tiling.ends) <= _MOST_DRAWN:
            return self
        coarser = replace(self.partition, tiling=resampled(tiling))
        return replace(self, partition=coarser)

    def _in_data(self, shapes: dict[_ShapeKey, Geometry]) -> dict[_ShapeKey, Geometry]:
        """Move shapes from the unit square onto the window."""
        moved = shapely.transform(list(shapes.values()), self.partition.view.to_data)
        return dict(zip(shapes, moved, strict=True))


class Provenance(NamedTuple):
    """How a boundary was made, for its note and its caption."""

    remarks: list[str]  # sentences on how the model was read
    agreement: Agreement  # `UNJUDGED` if the view hides nothing, or judges no row
    n_rows: int  # of X, that have a place in the picture and its levels
    named_levels: list[str]  # those that `at` names, such as "sex = male"
    n_missing: int  # rows, test rows too, that have no place
    n_beyond: int  # likewise, that lie outside the window
    is_view_ours: bool


@dataclass(frozen=True, eq=False)
class Boundary:
    """The regions and borders of a classifier in one window.

    Made by :func:`compute_boundary`. Coordinates are in the units of the axes: a
    category's levels lie at 0, 1, ..., and dates at matplotlib's date numbers.

    Attributes
    ----------
    xlim, ylim : tuple of float
        The window, low before high.
    points : ndarray of shape (n, 2)
        Where each row of ``X`` lies in the picture.
    held : dict
        The value of each column that is held fixed.
    agreement : float
        The share of the rows that lie in the region of the class which the model
        predicts for them. It is not accuracy. Only rows in the window count, except
        where fitplot has framed a projection: there a row beyond the frame is judged by
        the borders' equation, or if they have none, counts as not reproduced. Past
        10,000 rows (2,000 if they are very wide) it is estimated from a stratified
        sample, and with no row to judge it is NaN. On a map, it leaves out the rows
        that may be its anchors.
    class_agreement : dict
        For each label, ``agreement`` among the rows that are predicted as it.
    exact : bool
        Whether the geometry came from the model's closed form.
    polynomial : dict or None
        For two classes and a polynomial score, the coefficient of ``x**i * y**j``
        under the key ``(i, j)``. It is scaled as ``decision_function`` is, zero on the
        border, and positive for the second class.

    Examples
    --------
    >>> import numpy as np
    >>> from fitplot import compute_boundary
    >>> boundary = compute_boundary(
    ...     lambda X: 4 - X[:, 0] ** 2 - X[:, 1] ** 2, np.array([[-3, -3], [3, 3]])
    ... )
    >>> round(boundary.regions[1].area, 2)
    12.57
    >>> boundary.equation()
    '-x0^2 - x1^2 + 4 = 0'
    """

    xlim: Limits
    ylim: Limits
    points: Points
    held: dict[Column, object]
    agreement: float
    class_agreement: dict[Label, float]
    exact: bool
    polynomial: Terms | None
    _shapes: Shapes
    _view: View
    _markers: Markers
    _lanes: Lanes | None  # along one feature
    _model: Description
    _groups: dict[Label, str]  # the names of its regions, if they are no classes
    _is_clustering: bool
    _level: Level | None  # of `by`, which its panel shows
    _provenance: Provenance
    _is_filled: bool  # unless the display is told otherwise
    _overlays: Overlays
    _is_rule_global: bool  # whether a polynomial rule holds outside the window too

    @property
    def regions(self) -> dict[Label, MultiPolygon]:
        """A shapely ``MultiPolygon`` for each label that is predicted in the window.

        Together they tile it, with no gap or overlap.
        """
        return self._shapes.regions

    @property
    def borders(self) -> dict[tuple[Label, Label], MultiLineString]:
        """A shapely ``MultiLineString`` for each pair of labels whose regions meet.

        Each pair is listed once, in class order.
        """
        return self._shapes.borders

    @property
    def _noun(self) -> str:
        """What the model predicts."""
        return "cluster" if self._is_clustering else "class"

    def __repr__(self) -> str:
        kind = "exact" if self.exact else "traced"
        labels = listing(self._shapes.codes)
        return f"<Boundary of {labels}: {kind}, agreement {self.agreement:.3g}>"

    def _widened(self, limits: Floats) -> Self | None:
        """Return the boundary in wider `limits` (2, 2), if that takes no model."""
        rule = self._shapes.partition.rule
        if rule is None or not self._is_rule_global:
            return None
        view = self._view.framed(limits.T, limits.tolist())
        shapes = replace(self._shapes, partition=extend_regions(rule, view))
        xlim, ylim = (scale.limits for scale in view.scales)
        return replace(self, _shapes=shapes, xlim=xlim, ylim=ylim, _view=view)

    def to_features(self, points: ArrayLike) -> Native:
        """Build rows for the estimator from places in the picture.

        Parameters
        ----------
        points : array-like of shape (m, 2)
            Coordinates in the units of the axes.

        Returns
        -------
        array, list, sparse matrix or data frame
            The same kind of container as ``X``, with all its columns.
        """
        return self._view.to_features(points)

    def equation(
        self,
        latex: bool = False,
        digits: int = 4,
        between: tuple[Label, Label] | None = None,
    ) -> str:
        """Write a polynomial border as an equation in the features' names.

        Parameters
        ----------
        latex : bool, default=False
            Return LaTeX between dollar signs, which mathtext can draw too.
        digits : int, default=4
            Significant digits. More are shown, or the features are centred, where the
            equation as printed would miss the border.
        between : pair of labels, optional
            The two classes, needed if there are more. The left side is positive
            for the second.

        Returns
        -------
        str
            The equation. Trees and traced models have none, and raise ``ValueError``.
        """
        found = self._shapes.partition
        if found.rule is None:
            raise ValueError(f"This boundary has no equation: {found.no_equation}.")
        labels = [self._shapes.labels[code] for code in found.rule.codes]
        given = labels if between is None else between
        pair = tuple(given) if isinstance(given, Iterable) else ()
        if pair not in [*permutations(labels, 2)]:
            raise ValueError(
                f"between must be two different classes out of {listing(labels)}. Got "
                f"{between!r}."
            )
        score = found.rule.between(*map(labels.index, pair))
        # Along one feature, no term has the second name.
        names = (*self._view.names, "y")[:2]
        return format_equation(score, names, latex, digits)
