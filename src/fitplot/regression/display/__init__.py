"""Drawing a regression fit: the display, and the one call that makes it."""

from typing import Any, Literal, Self

from matplotlib.artist import getp
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D

from fitplot._core.options import shows_options
from fitplot._core.types import AskedLimits, At, Estimator, Features, Rows, Seed, Vector
from fitplot._draw.axes import axis_states, check_axes, get_axes, label_axes
from fitplot._draw.canvas import Canvas
from fitplot._draw.legend import check_legend
from fitplot._draw.memory import recall, remember
from fitplot._draw.points import checked_point_style
from fitplot._draw.style import Style, checked_style
from fitplot._draw.text import legend_label, literal, with_math
from fitplot.regression.compute import build_regression, read_inputs
from fitplot.regression.display import contours, curve, surface
from fitplot.regression.display.artists import Artists, Key
from fitplot.regression.options import BandKind, Options
from fitplot.regression.result import Regression

_CALL = "plot_regression(ax, estimator, X, y)"
# "levels" are the contour lines of a later model, over the first one's "contours".
_Picture = Literal["curve", "surface", "contours", "levels"]


class RegressionDisplay(Artists):
    """A regressor's curve or surface, with what is drawn around it.

    Make one with :func:`plot_regression` or :meth:`from_estimator`. The constructor
    only stores a result, for :meth:`plot` to draw.

    Parameters
    ----------
    regression : Regression
        What :func:`compute_regression` returns.
    name : str, optional
        The default for :meth:`plot`.

    Attributes
    ----------
    regression : Regression
        The numbers behind the picture.
    ax_, figure_ : Axes, Figure
        Where it was last drawn.
    line_ : Line2D or None
        The curve.
    surface_ : Poly3DCollection or None
        The surface on a 3-D Axes.
    contours_ : QuadContourSet or None
        The contours on a flat Axes.
    colorbar_ : Colorbar or None
        Their colorbar.
    bands_ : list of PolyCollection
        A curve's band, or the lower and upper sheet of a surface's.
    band_edges_ : LineCollection or None
        The band's outline, in 3-D or over many points.
    scatter_ : PathCollection or None
        The points.
    stems_ : LineCollection or None
        The residuals.
    note_ : Text or None
        The line that says what is held.
    legend_ : Legend or None
        The legend.

    Examples
    --------
    >>> import numpy as np
    >>> from fitplot import RegressionDisplay, compute_regression
    >>> fit = compute_regression(np.sin, np.arange(7))
    >>> RegressionDisplay(fit).plot(name="Sine").line_.get_label()
    'Sine'
    """

    def __init__(self, regression: Regression, *, name: str | None = None) -> None:
        if not isinstance(regression, Regression):
            raise TypeError(
                "regression must be a result of compute_regression. Got "
                f"{type(regression).__name__}. For a model, call "
                "RegressionDisplay.from_estimator(estimator, X, y)."
            )
        self.regression = regression
        self.name = name

    def plot(
        self,
        ax: Axes | None = None,
        *,
        residuals: bool = False,
        name: str | None = None,
        legend: bool | str = True,
        note: bool = True,
        colorbar: bool = True,
        scatter_kwargs: Style | None = None,
        **kwargs: Any,
    ) -> Self:
        """Draw the stored fit, with no call to a model.

        The parameters are those of :func:`plot_regression`.
        """
        check_axes(ax, _CALL, flat=False)
        check_legend(legend)
        fit, names = self.regression, (name, kwargs.pop("label", None), self.name)
        name = next((with_math(text) for text in names if text is not None), None)
        picture = _choose_picture(ax, len(fit.names), bool(fit.band_name), residuals)
        style = _checked_style(picture, kwargs)
        points = checked_point_style(scatter_kwargs, fit._n_rows, fit.rows)

        self.ax_ = get_axes(ax, "3d" if picture == "surface" else None)
        self.figure_, canvas = self.ax_.get_figure(root=True), Canvas(self.ax_)
        Artists.__init__(self)  # forgets those of an earlier plot
        has_labelled = self._label_axes(picture)
        key = self._draw(canvas, picture, style, points, name is not None)
        if residuals and len(fit.rows) and self.line_:
            self.stems_ = curve.draw_stems(canvas, fit, self.line_.get_color())
        elif residuals and len(fit.rows):
            self.stems_ = surface.draw_stems(canvas, fit)
        if colorbar and self.contours_ and picture == "contours":
            label = _response_label(fit, " ")
            self.colorbar_ = contours.draw_colorbar(self.ax_, self.contours_, label)
        if fit.held and self.scatter_ and (has_labelled or self.colorbar_):
            remember(self.ax_, "partial", self.scatter_)
        wordings = _note_wordings(self.ax_, fit) if note else []
        self.note_ = canvas.note(wordings) if wordings else None
        self._draw_legend(canvas, key, name, legend)
        return self

    @classmethod
    @shows_options(Options, plot)
    def from_estimator(
        cls,
        estimator: Estimator,
        X: Rows,
        y: Vector = None,
        *,
        ax: Axes | None = None,
        **keywords: Any,
    ) -> Self:
        """Compute a fitted regressor's curve or surface, and draw it.

        The parameters are those of :func:`plot_regression`.

        Examples
        --------
        >>> from sklearn.linear_model import LinearRegression
        >>> from fitplot import RegressionDisplay
        >>> X, y = [[0], [1], [2]], [1, 3, 5]
        >>> model = LinearRegression().fit(X, y)
        >>> RegressionDisplay.from_estimator(model, X, y).regression.equation()
        'y = 2*x0 + 1'
        """
        check_axes(ax, _CALL, flat=False)
        options, style = Options.split(keywords)
        model, data, view = read_inputs(estimator, X, y, options)
        _choose_picture(ax, len(view.names), bool(options.band))  # before any refits
        fit = build_regression(model, data, view, options, axis_states(ax))
        return cls(fit, name=style.get("name")).plot(ax, **style)

    def _label_axes(self, picture: _Picture) -> bool:
        """Label the axes that have no label. Return whether the response got ours."""
        ax, fit = self.ax_, self.regression
        if picture in ("contours", "levels"):
            label_axes(ax, *fit.names)
            return False
        is_free = not getp(ax, "ylabel" if picture == "curve" else "zlabel")
        joint = " " if picture == "curve" else "\n"  # the z axis is short
        label_axes(ax, *fit.names, _response_label(fit, joint))
        return is_free

    def _draw(
        self,
        canvas: Canvas,
        picture: _Picture,
        style: Style,
        points: Style,
        is_named: bool,
    ) -> Key:
        fit = self.regression
        if picture == "curve":
            return curve.draw_curve(canvas, fit, style, points, self, is_named)
        if picture == "surface":
            return surface.draw_surface(canvas, fit, style, points, self)
        if (under := contours.filled_contours(self.ax_)) is None:
            return contours.draw_filled(canvas, fit, style, points, self)
        return contours.draw_lines(canvas, fit, style, under, self)

    def _draw_legend(
        self, canvas: Canvas, key: Key, name: str | None, legend: bool | str
    ) -> None:
        """Label the fit and its band. A lone fit is listed only if it was named."""
        fit, (artist, *stand_in) = self.regression, key
        if artist not in recall(self.ax_, "fit"):
            own = "Fit" if fit.model_name == "<lambda>" else literal(fit.model_name)
            canvas.entry(artist, legend_label(own if name is None else name), *stand_in)
            remember(self.ax_, "fit", artist, name is not None)
        canvas.explain(self.bands_[:1], str(fit.band_name))
        label = artist.get_label()
        if len(canvas.models) == 1 and not recall(self.ax_, "fit")[artist]:
            artist.set_label(None)
        self.legend_ = canvas.legend(legend, "upper left")
        artist.set_label(label)  # for later calls, and for a plain ax.legend()


def plot_regression(
    ax: Axes | None,
    estimator: Estimator,
    X: Rows = None,
    y: Vector = None,
    *,
    features: Features = None,
    at: At = None,
    xlim: AskedLimits = None,
    ylim: AskedLimits = None,
    band: BandKind = None,
    level: float = 0.95,
    n_jobs: int | None = None,
    random_state: Seed = 0,
    residuals: bool = False,
    name: str | None = None,
    legend: bool | str = True,
    note: bool = True,
    colorbar: bool = True,
    scatter_kwargs: Style | None = None,
    **kwargs: Any,
) -> RegressionDisplay:
    """Draw a fitted regressor over its data.

    One plotted feature gives a curve. Two give a surface on a 3-D Axes, and filled
    contours on a flat one.

    Parameters
    ----------
    ax : Axes or None
        Where to draw. None makes a new figure, in 3-D for two features.
    estimator : regressor or function
        Anything fitted whose ``predict`` returns one number a row, or such a function
        of ``X``. Where it returns NaN, the picture has a gap.
    X : array-like, sparse matrix or data frame
        Rows with all the columns that the model takes. It may be one-dimensional.
    y : array-like of shape (n,) or (n, 1), optional
        The targets, drawn as points; as partial residuals if columns are held.
    features : column or pair of columns, optional
        What to plot, by name or position. It is needed with more than two columns,
        unless the others are constants or products of their powers.
    at : dict or row, optional
        Where to hold the other columns. By default at a median or commonest value.
    xlim, ylim : pair of float, optional
        The limits of the two axes. By default a curve ends where the data ends.
    band : {"confidence", "prediction"}, optional
        A pointwise band for the fit, or for a new row. It is exact for least squares,
        comes from ``return_std`` where the model has that, and from refitted clones
        otherwise. ``X`` and ``y`` must be the training rows.
    level : float, default=0.95
        The level of the band.
    n_jobs : int, optional
        How many refits run at once; -1 uses every core.
    random_state : int, Generator or None, default=0
        Seeds the refits.
    residuals : bool, default=False
        Draw a stem from each point to the curve or 3-D surface.
    name : str, optional
        What the legend calls the fit. By default, the model's class.
    legend : bool or str, default=True
        Draw a legend, if there is a name or more than one thing to tell apart. A
        matplotlib location, such as ``"lower left"``, also places it.
    note : bool, default=True
        Say above the Axes what is held, and whether the points are a sample.
    colorbar : bool, default=True
        Give filled contours a colorbar.
    scatter_kwargs : dict, optional
        Passed to ``scatter`` for the points.
    **kwargs
        Properties of the line or surface, such as ``color``. For filled contours:
        ``cmap``, ``levels``, ``vmin``, ``vmax``, ``norm``, ``extend`` and ``alpha``.

    Returns
    -------
    RegressionDisplay
        The fit and its artists.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> from fitplot import plot_regression
    >>> X, y = load_diabetes(return_X_y=True, scaled=False)
    >>> model = LinearRegression().fit(X, y)
    >>> display = plot_regression(None, model, X, y, features=2, band="confidence")
    >>> round(display.regression.polynomial[1,], 2)
    5.6
    """
    arguments = dict(locals())
    check_axes(ax, _CALL, flat=False)
    if X is None:  # it has a default only so that a forgotten Axes is named first
        raise TypeError(f"X must be the model's input rows. Got None. Call {_CALL}.")
    return RegressionDisplay.from_estimator(**arguments.pop("kwargs"), **arguments)


def _choose_picture(
    ax: Axes | None, n_features: int, has_band: bool, residuals: bool = False
) -> _Picture:
    """Choose the picture that suits the Axes, or refuse the Axes."""
    is_3d = ax is not None and ax.name == "3d"
    if n_features == 1 and is_3d:
        raise ValueError(
            "ax must be a flat Axes for one feature. Got a 3-D one. For a surface, "
            "name two columns in features."
        )
    if n_features == 1:
        return "curve"
    if ax is None or is_3d:
        return "surface"
    if has_band or residuals:
        raise ValueError(
            f"{'band' if has_band else 'residuals'} with two features needs a 3-D "
            'Axes. Got a flat one. Pass ax=None, or an Axes with projection="3d".'
        )
    return "levels" if contours.filled_contours(ax) else "contours"


def _checked_style(picture: _Picture, style: Style) -> Style:
    if picture == "contours":
        return contours.checked_fill_style(style)
    if picture == "surface":
        return checked_style(style, PolyCollection([]), "a surface")
    return checked_style(style, Line2D([], []), "a line")


def _response_label(fit: Regression, joint: str) -> str:
    if not len(fit.rows):
        return "Prediction"
    return f"{fit.target}{joint}(partial residuals)" if fit.held else fit.target


def _note_wordings(ax: Axes, fit: Regression) -> list[str]:
    """Say what is held, and what the points are if no label does; ever shorter."""
    n, remarks = len(fit.rows), []
    if 0 < n < fit._n_in_window:
        remarks.append(f"{n:,} of {fit._n_in_window:,} rows shown")
    if n and fit.held and not recall(ax, "partial"):
        remarks.append("points: partial residuals")
    return [
        "; ".join([held, *remarks]) for held in fit._view.describe_held()
    ] or remarks
