"""A regression fit as plain data."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from fitplot._core.arrays import first_or
from fitplot._core.names import Description
from fitplot._core.polynomial.series import Polynomial, Terms
from fitplot._core.polynomial.text import format_equation
from fitplot._core.prose import level_name
from fitplot._core.scale import AxisState, Scale
from fitplot._core.types import AskedLimits, Column, Floats, Ints, Label, Native, Points
from fitplot._core.view.view import View

TagKind = Literal["model", "level", "number", "percentile", "class"]

# The arrays of a `Regression` that come from its rows.
_OF_ROWS = (
    "rows",
    "points",
    "observed",
    "fitted",
    "test_points",
    "test_observed",
    "_span",
)


class Tag(NamedTuple):
    """One way in which a fit differs from the others of its call.

    That is its name in a dict; its value of `by`, which is a level, a number that the
    user listed or a percentile; or its class.
    """

    kind: TagKind
    title: str  # the name of the column of `by`, or of y for a class
    value: Label
    text: str  # the value, as a figure writes it
    number: int  # its position among all such values, whether they are drawn or not

    @property
    def is_by(self) -> bool:
        """Whether it is a value of `by`."""
        return self.kind not in ("model", "class")


class RowCounts(NamedTuple):
    """How many rows a fit stands on. Those of several subgroups add up."""

    own: int  # of X, which may be those of one level
    positive: int  # of its own, if it is a risk
    inside: int  # of its own and its test rows, those with a y and within the window
    beyond: int  # of the same rows, those outside the window
    unanswered: int  # and those to which the model gives no number
    drawn: int  # all that are `inside`, or a sample
    tested: int  # of the drawn ones, those of `test`

    @property
    def is_sample(self) -> bool:
        return 0 < self.drawn < self.inside


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Regression:
    """A model's curve or surface, with its band and its points. It holds no model.

    Attributes
    ----------
    grid : ndarray of shape (m, 1) or (m, 2)
        Where the model was asked: a rising sequence, or a square lattice row by row.
        Levels lie at 0, 1, ..., and dates at matplotlib's date numbers.
    prediction : ndarray of shape (m,)
        Its answers; NaN where it has none.
    lower, upper : ndarray of shape (m,) or None
        The edges of the band.
    band_name : str or None
        What the band is, as the legend says.
    polynomial : dict or None
        If the fit is a polynomial, the coefficient of each power ``(i,)`` or
        ``(i, j)`` of the plotted features.
    rows : ndarray of shape (n,)
        The positions in ``X`` of the rows that are drawn; none without ``y``.
    points : ndarray of shape (n, 1) or (n, 2)
        Their plotted features.
    observed, fitted : ndarray of shape (n,)
        Their ``y``, or partial residuals if other columns are held or averaged over,
        and the fit there. For a risk curve, 1 where the row is of ``pos_label`` and 0
        elsewhere.
    test_points, test_observed : ndarray
        The same for the ``test`` rows.
    pos_label : label or None
        The class whose probability a risk curve shows.
    target, model_name : str
        The names of ``y`` and of the model.

    Examples
    --------
    >>> import numpy as np
    >>> from fitplot import compute_regression
    >>> fit = compute_regression(np.sqrt, np.array([1, 4, 9]))
    >>> fit.grid[[0, -1], 0], fit.prediction[[0, -1]]
    (array([1., 9.]), array([1., 3.]))
    """

    grid: Points
    prediction: Floats
    lower: Floats | None = None
    upper: Floats | None = None
    band_name: str | None = None
    polynomial: Terms | None
    rows: Ints
    points: Points
    observed: Floats
    fitted: Floats
    test_points: Points
    test_observed: Floats
    pos_label: Label | None
    target: str
    model_name: str
    _series: Polynomial | None  # stable far from zero too
    _view: View
    _frame: tuple[Scale, ...]  # of x and y
    _asked: tuple[AskedLimits, ...]  # their limits, as given
    _span: Floats  # heights to frame, whichever rows are drawn
    _tags: tuple[Tag, ...]  # of its model, `by` and class
    _by: int | None  # the position of that column
    _description: Description
    _remarks: tuple[str, ...]  # on the model, for the caption
    _n_given: int  # the rows of X
    _n_missing: int  # of those, left out for a missing value
    _counts: RowCounts
    _has_weights: bool
    _r_squared: float | None  # None if it was not worked out
    _is_partial: bool  # whether `observed` are partial residuals
    _is_ratio: bool  # whether those multiply the fit
    _band_has_noise: bool
    _band_sentences: tuple[str, ...] = ()  # for the caption

    def __repr__(self) -> str:
        return (
            f"Regression(band_name={self.band_name!r}, polynomial={self.polynomial}, "
            f"pos_label={self.pos_label!r}, target={self.target!r}, "
            f"model_name={self.model_name!r})"
        )

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the plotted features."""
        return self._view.names

    @property
    def held(self) -> dict[Column, object]:
        """The value at which each other column is held."""
        return self._view.held

    @property
    def shape(self) -> tuple[int, ...]:
        """What to reshape ``prediction`` to: ``(m,)``, or the lattice's two sides."""
        m = len(self.grid)
        return (m,) if self._is_curve else (math.isqrt(m), math.isqrt(m))

    @property
    def _is_curve(self) -> bool:
        return self._view.has_one_feature

    @property
    def _is_risk(self) -> bool:
        return self.pos_label is not None

    @property
    def _is_categorical(self) -> bool:
        """Whether it is an estimate for each level of a category."""
        return self._view.x_scale.discrete

    @property
    def _event(self) -> str:
        """The class whose probability it is, as in "state = ill"; empty if none."""
        if not self._is_risk:
            return ""
        label = level_name(self.pos_label)
        stands_alone = self.target == "y" and isinstance(self.pos_label, str)
        return label if stands_alone else f"{self.target} = {label}"

    @property
    def _has_r_squared(self) -> bool:
        return self._r_squared is not None and not math.isnan(self._r_squared)

    @property
    def _heights(self) -> list[Floats]:
        """The prediction, and then the edges of any band."""
        return [z for z in (self.prediction, self.lower, self.upper) if z is not None]

    @property
    def _row_heights(self) -> Floats:
        """What a picture must frame besides the fit."""
        return np.r_[self.observed, self.test_observed, self._span]

    @property
    def _key(self) -> Label:
        """Its key among the fits of a call: None, one tag's value, or a tuple."""
        values = tuple(tag.value for tag in self._tags)
        return values if len(values) > 1 else first_or(values, None)

    @property
    def _panel_key(self) -> Label:
        """The value of its first tag, which gives it its Axes among several."""
        return self._tags[0].value

    @property
    def _by_tag(self) -> Tag | None:
        return next((tag for tag in self._tags if tag.is_by), None)

    def _under_key(self, key: Label, number: int) -> Self:
        """Take as its name a key that a user gave it, at this position of a dict."""
        if key is None or key == self._key:
            return self
        others = [tag for tag in self._tags if tag.kind != "model"]
        name = Tag("model", "", key, level_name(key), number)
        return replace(self, _tags=(name, *others))

    def _without_rows(self) -> Self:
        """Return the fit alone, with a frame that takes no account of its rows."""
        x_scale, y_scale = self._frame
        if self._is_curve:
            heights = np.concatenate(self._heights)
            state = AxisState(transform=y_scale.transform)
            heights = heights[state.can_show(heights)]
            y_scale = Scale().framed(heights, self._asked[1], state, "y")
        emptied = {name: getattr(self, name)[:0] for name in _OF_ROWS}
        counts = self._counts._replace(drawn=0, tested=0)
        return replace(self, _frame=(x_scale, y_scale), _counts=counts, **emptied)

    def to_features(self, points: ArrayLike) -> Native:
        """Build rows for the estimator from values of the plotted features."""
        return self._view.to_features(points)

    def equation(self, latex: bool = False, digits: int = 4) -> str:
        """Write a polynomial fit as text, with the names of the features and of y.

        Parameters
        ----------
        latex : bool, default=False
            Write it for mathtext or LaTeX, between dollar signs.
        digits : int, default=4
            Significant digits. More are shown, or the features are centred, where the
            equation as printed would miss the fit.

        Examples
        --------
        >>> import numpy as np
        >>> from fitplot import compute_regression
        >>> compute_regression(lambda x: 3 * x**2 - 1, np.arange(5)).equation()
        'y = 3*x0^2 - 1'
        """
        if self._series:
            return format_equation(self._series, self.names, latex, digits, self.target)
        if self._is_categorical:
            raise ValueError(
                "Only a fit along numbers has an equation. Got the category "
                f"{self.names[0]!r}. The estimate for each level is in prediction."
            )
        raise ValueError(
            f"Only a polynomial fit has an equation. Got {self.model_name}, which is "
            "none of degree 15 or less here. Its values are in prediction."
        )
