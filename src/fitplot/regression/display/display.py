"""Drawing a regression fit: the display, and the one call that makes it."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Self, Unpack

from matplotlib.axes import Axes

from fitplot._core.arrays import first_of, grouped
from fitplot._core.held_out import HeldOut
from fitplot._core.options import shows_options
from fitplot._core.progress import shows_progress
from fitplot._core.types import (
    AskedLimits,
    At,
    Column,
    Estimator,
    Features,
    Label,
    Rows,
    Seed,
    Vector,
)
from fitplot._draw import axes
from fitplot._draw.axis_state import axis_states, check_scales
from fitplot._draw.canvas import Canvas
from fitplot._draw.display import Display
from fitplot._draw.memory import remember
from fitplot._draw.panels import check_panel_count, draw_panels
from fitplot._draw.points import checked_point_style
from fitplot._draw.style import Colors, Style
from fitplot._draw.text import with_math
from fitplot._draw.ticks import scale_ticks
from fitplot._draw.undo import undone_if_stopped
from fitplot.regression.compute import build_regressions
from fitplot.regression.display import caption, words
from fitplot.regression.display.contours import (
    ContourPicture,
    LevelLinePicture,
    draw_contour_bar,
    filled_contours,
)
from fitplot.regression.display.curve import CurvePicture
from fitplot.regression.display.keywords import FitProperties
from fitplot.regression.display.looks import choose_looks
from fitplot.regression.display.picture import (
    Artists,
    Picture,
    PictureRequest,
)
from fitplot.regression.display.surface import SurfacePicture
from fitplot.regression.fit_set import FitSet
from fitplot.regression.inputs import (
    BandKind,
    NoiseKind,
    RegressionOptions,
    read_inputs,
)
from fitplot.regression.result import Regression

_CALL = "plot_regression(ax, estimator, X, y)"


class RegressionDisplay(Artists, Display):
    """A regressor's curve or surface, with what is drawn around it.

    Make one with :func:`plot_regression` or :meth:`from_estimator`. The constructor
    only stores a result, for :meth:`plot` to draw.

    Parameters
    ----------
    regression : Regression or dict of Regression
        What :func:`compute_regression` returns.
    name : str, optional
        The default for :meth:`plot`.

    Attributes
    ----------
    regression : Regression
        The numbers behind the picture; the first, if there are several fits.
    regressions : dict of Regression
        All of them: by model name, by value of ``by`` or by class. Where several of
        those apply, each key is a tuple in that order.
    panels : dict of RegressionDisplay
        If it was drawn on several Axes, the display of each.
    ax_, figure_ : Axes, Figure
        Where it was last drawn.
    lines_ : list of Line2D
        The curves.
    line_ : Line2D or None
        The first of them.
    surface_ : Poly3DCollection or None
        The surface on a 3-D Axes.
    contours_ : QuadContourSet or None
        The contours on a flat Axes.
    splits_ : LineCollection or None
        The outlines of a tree's leaves, over the contours.
    colorbar_ : Colorbar or None
        Their colorbar.
    bands_ : list of PolyCollection
        Each curve's band, or the lower and upper sheet of a surface's.
    band_edges_ : LineCollection or None
        The band's outline, in 3-D, along a category or over many points.
    points_, test_points_ : list of PathCollection
        The points of ``X``, and of ``test``.
    scatter_ : PathCollection or None
        The first of ``points_``, and the only one for a single fit.
    stems_ : LineCollection or None
        The residuals.
    note_ : Text or None
        The note that says what is held.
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

    def __init__(
        self,
        regression: Regression | Mapping[Label, Regression],
        *,
        name: str | None = None,
    ) -> None:
        fits = regression if isinstance(regression, Mapping) else {None: regression}
        if not fits or not all(isinstance(fit, Regression) for fit in fits.values()):
            raise TypeError(
                "regression must be a result of compute_regression. Got "
                f"{type(regression).__name__}. For a model, call "
                "RegressionDisplay.from_estimator(estimator, X, y)."
            )
        self.name = name
        self.regression = first_of(fits.values())
        own = self.regression.model_name if name is None else name
        self.regressions = {own: self.regression} if None in fits else dict(fits)

        self._fits = FitSet(
            fit._under_key(key, number)
            for number, (key, fit) in enumerate(fits.items())
        )
        self._request = PictureRequest([self._fits])  # how they were last drawn

    @shows_progress
    @undone_if_stopped
    def plot(
        self,
        ax: axes.AxesArgument = None,
        *,
        points: bool = True,
        residuals: bool = False,
        summary: bool = False,
        colors: Colors = None,
        name: str | None = None,
        legend: bool | str = True,
        note: bool = True,
        colorbar: bool = True,
        scatter_kwargs: Style | None = None,
        **kwargs: Unpack[FitProperties],
    ) -> Self:
        """Draw the stored fit, with no call to a model.

        The parameters are those of :func:`plot_regression`.
        """
        whole = self._start_plot(ax, _CALL, legend, flat=False)
        first = whole._fits.first
        check_scales(ax, first._view.scales)
        checked_point_style(scatter_kwargs, first._n_given)
        if summary and any(fit._r_squared is None for fit in whole._fits):
            raise ValueError(
                "summary needs R², which this result lacks. Pass summary=True to "
                "compute_regression too."
            )

        fits = whole._fits
        if not points:
            fits = FitSet(map(Regression._without_rows, fits))
        has_panels = axes.is_grid(ax)
        panels = _split(fits) if has_panels else [fits]
        picture = _choose_picture(ax, first._is_curve, bool(fits.banded), residuals)
        _check_surfaces(panels)
        is_all_filled = picture is ContourPicture and len(fits) == len(panels)
        if colors is not None and is_all_filled:
            raise TypeError(
                "Filled contours take a cmap. Got colors, which is for lines."
            )

        style: Style = dict(kwargs)
        names = [name, style.pop("label", None), self.name]
        request = PictureRequest(
            panels=panels,
            has_panels=has_panels,
            looks=choose_looks(axes.first_axes(ax), fits, has_panels, colors),
            style=picture.checked(style),
            scatter_kwargs=scatter_kwargs,
            name=next((with_math(text) for text in names if text is not None), None),
            residuals=residuals,
            summary=summary,
            legend=legend,
            note=note,
            colorbar=colorbar and picture is ContourPicture,
        )
        if axes.is_grid(ax):
            return whole._draw_panels(ax, picture, request)

        self._take_axes(ax, "3d" if picture is SurfacePicture else None)
        self._draw(picture, fits, request)
        self._request = request
        return self

    def _draw_panels(
        self, grid: axes.AxesGrid, picture: type[Picture], request: PictureRequest
    ) -> Self:
        """Make a display for each panel, and draw them as one figure."""
        entries = zip(self._fits, self.regressions.items(), strict=True)
        shares = grouped((fit._panel_key, entry) for fit, entry in entries if fit._tags)
        parts = {
            key: type(self)(dict(own), name=self.name) for key, own in shares.items()
        }
        fits_of = dict(zip(parts.values(), request.panels, strict=True))

        def draw(part: Self, ax: Axes) -> None:
            part._draw(picture, fits_of[part], request)

        titles = [words.panel_title(fit) for fit in request.firsts]
        add_bar = partial(_add_colorbar, request, list(fits_of))
        first = draw_panels(self, grid, parts, titles, draw, add_bar)
        self._request = request
        return first

    def _draw(self, kind: type[Picture], fits: FitSet, request: PictureRequest) -> None:
        """Draw some fits of a request on its Axes, with their labels and legend."""
        ax = self.ax_
        Artists.__init__(self)  # forgets those of an earlier plot
        canvas = Canvas(ax, request.note)
        has_labelled = words.label_fit_axes(ax, request.fits)
        picture = kind(canvas, self, fits, request)
        keys = picture.draw()
        scale_ticks(ax, fits.first._view.scales)
        if not request.has_panels:
            _add_colorbar(request, [self], [ax])

        words.enter_fits(canvas, fits, keys, request)
        names_points = has_labelled or request.colorbar
        if fits.first._is_partial and self.scatter_ and names_points:
            remember(ax, words.NAMED_RESIDUALS, self.scatter_, None)
        self.note_ = words.write_fit_note(canvas, request) if request.note else None

        for fit, band in picture.bands.items():
            canvas.explain([band], str(fit.band_name))
        canvas.explain(self.test_points_, "Test rows")
        self._legend = words.draw_fit_legend(canvas, request.legend)

    def _sentences(self) -> list[str]:
        return caption.sentences(self._request)

    @classmethod
    @shows_options(RegressionOptions, plot)
    @shows_progress
    def from_estimator(
        cls,
        estimator: Estimator,
        X: Rows,
        y: Vector = None,
        *,
        ax: axes.AxesArgument = None,
        **keywords: object,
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
        axes.check_axes(ax, _CALL, flat=False)
        options, style = RegressionOptions.split(keywords)
        models = read_inputs(estimator, X, y, options)

        # Refuse the Axes before any refits.
        _choose_picture(ax, models[0].is_curve, bool(options.band))
        if axes.is_grid(ax):
            specs = [spec for inputs in models for spec in inputs.specs() if spec.tags]
            check_panel_count(ax, len({spec.tags[0] for spec in specs}))
        fits = build_regressions(models, options, axis_states(ax))
        display = cls(fits, name=style.get("name"))
        return display.plot(ax, summary=options.summary, **style)


def plot_regression(
    ax: axes.AxesArgument,
    estimator: Estimator,
    X: Rows = None,
    y: Vector = None,
    *,
    features: Features = None,
    at: At = None,
    by: Column | Vector = None,
    test: HeldOut = None,
    pos_label: Label | None = None,
    classes: Sequence[Label] | None = None,
    xlim: AskedLimits = None,
    ylim: AskedLimits = None,
    band: BandKind = None,
    noise: NoiseKind = "auto",
    level: float = 0.95,
    sample_weight: Vector = None,
    groups: Column | Vector = None,
    n_jobs: int | None = None,
    random_state: Seed = 0,
    points: bool = True,
    residuals: bool = False,
    summary: bool = False,
    colors: Colors = None,
    name: str | None = None,
    legend: bool | str = True,
    note: bool = True,
    colorbar: bool = True,
    scatter_kwargs: Style | None = None,
    **kwargs: Unpack[FitProperties],
) -> RegressionDisplay:
    """Draw a fitted regressor, or a classifier's risk curve, over its data.

    One plotted feature gives a curve, or an estimate for each level of a category. Two
    give a surface on a 3-D Axes, and filled contours on a flat one.

    Parameters
    ----------
    ax : Axes, list or array of Axes, or None
        Where to draw. None makes a new figure, in 3-D for two features. Several Axes
        give a panel to each model of a dict; or else to each value of ``by``; or else
        to each of three or more classes.
    estimator : estimator, function or dict of them
        Anything fitted whose ``predict`` returns one number a row, or such a function
        of ``X``. Where it returns NaN, the picture has a gap. A classifier gives the
        probability of ``pos_label``. A dict compares models by name.
    X : array-like, sparse matrix or data frame
        Rows with all the columns that the model takes. It may be one-dimensional.
    y : array-like of shape (n,) or (n, 1), optional
        The targets, drawn as points; as partial residuals if columns are held.
    features : column or pair of columns, optional
        What to plot, by name or position. It is needed with more than two columns,
        unless the others are categories or functions of them. Categories and dates can
        be plotted; a category beside a second feature acts as ``by``.
    at : dict, row, "trend" or "average", optional
        Where to hold the other columns. By default at a median or commonest value. A
        category in a dict shows only its own rows. With ``"trend"``, numeric columns
        follow their linear trend on the plotted ones. ``"average"`` gives the partial
        dependence: the mean prediction over the rows' other columns.
    by : column or array-like of shape (n,), optional
        Draw a fit for each of its levels (at most 30), over that level's rows. A number
        with more values is held at its 10th, 50th and 90th percentiles, or at those in
        ``at={name: [values]}``, and each row goes with the nearest. With two features,
        each fit needs an Axes.
    test : pair (X, y), optional
        More rows, which are drawn hollow.
    pos_label : label, optional
        The class whose probability is drawn; by default the second of two, or each of
        three or more. It also says that a function returns probabilities.
    classes : sequence, optional
        The labels that a classifier's columns or codes stand for, in order.
    xlim, ylim : pair of float, optional
        The limits of the two axes. By default a curve ends where the data ends.
    band : {"confidence", "prediction"}, optional
        A pointwise band for the fit, or for a new row. It is exact for least squares,
        comes from ``return_std`` where the model has that, and from refitted clones
        otherwise. ``X`` and ``y`` must be the training rows. In a dict, a model that
        can have no band is drawn without one.
    noise : {"auto", "constant", "varying"}, default="auto"
        Whether the band takes the noise to be the same everywhere, as R's ``lm`` does,
        or to vary along the plotted features. ``"auto"`` decides by Koenker's test.
    level : float, default=0.95
        The level of the band.
    sample_weight : array-like of shape (n,), optional
        The weights that the model was fitted with, which its band needs. They also
        weight an average and R².
    groups : column or array-like of shape (n,), optional
        Rows with one value are not independent, and the band allows for that.
    n_jobs : int, optional
        How many refits run at once; -1 uses every core.
    random_state : int, Generator or None, default=0
        Seeds the refits.
    points : bool, default=True
        Draw the rows. Without them, the limits and the label are the fit's own.
    residuals : bool, default=False
        Draw a stem from each point to the curve or 3-D surface.
    summary : bool, default=False
        Give each fit's equation, if it has one, and its R² on its rows, in the legend.
    colors : sequence, dict or colormap, optional
        The colours of the models, levels or classes, in their order or by name. Filled
        contours take ``cmap`` instead.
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
        The fit and its artists; of several panels, the first.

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
    axes.check_axes(ax, _CALL, flat=False)
    if X is None:  # it has a default only so that a forgotten Axes is named first
        raise TypeError(f"X must be the model's input rows. Got None. Call {_CALL}.")
    return RegressionDisplay.from_estimator(**arguments.pop("kwargs"), **arguments)


def _add_colorbar(
    request: PictureRequest, displays: Sequence[Artists], panels: list[Axes]
) -> None:
    """Give some displays one bar, beside their Axes, if they are to have one."""
    filled = displays[0].contours_
    if request.colorbar and filled:
        bar = draw_contour_bar(panels, filled, words.response_label(request.firsts))
        for display in displays:
            display.colorbar_ = bar


def _choose_picture(
    ax: axes.AxesArgument, is_curve: bool, has_band: bool, residuals: bool = False
) -> type[Picture]:
    """Choose the picture that suits the Axes, or refuse the Axes."""
    first = axes.first_axes(ax)
    is_3d = first is not None and first.name == "3d"
    if is_curve and is_3d:
        raise ValueError(
            "ax must be a flat Axes for one feature. Got a 3-D one. For a surface, "
            "name two columns in features."
        )
    if is_curve:
        return CurvePicture
    if first is None or is_3d:
        return SurfacePicture
    if has_band or residuals:
        raise ValueError(
            f"{'band' if has_band else 'residuals'} with two features needs a 3-D "
            'Axes. Got a flat one. Pass ax=None, or an Axes with projection="3d".'
        )
    return LevelLinePicture if filled_contours(first) else ContourPicture


def _split(fits: FitSet) -> list[FitSet]:
    """Share out fits by their first tag. Without one there is nothing to split by."""
    panels = grouped((fit._panel_key, fit) for fit in fits if fit._tags)
    return [FitSet(own) for own in panels.values()]


def _check_surfaces(panels: list[FitSet]) -> None:
    """Refuse the surfaces of several levels on one Axes, which would mix their rows."""
    for fits in panels:
        if not fits.first._is_curve and len(fits.subgroups) > 1:
            raise ValueError(
                "by with two features needs one model, and an Axes for each level. "
                "Pass a list of Axes, or one column in features."
            )
