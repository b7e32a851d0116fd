"""The rule that chooses a boundary's view where the user names no features."""

import math

from fitplot._core.types import At
from fitplot._core.view.holding import categories, dates, read_at
from fitplot._core.view.maps import embed, foreseen_agreement, make_map
from fitplot._core.view.planes import make_plane
from fitplot._core.view.projection import AskedProjection
from fitplot._core.view.slicing import choose_slice
from fitplot._core.view.survey import ModelsWithData, Survey
from fitplot._core.view.view import Values, View

RULE = (
    "The view was chosen by fitplot's own rule, as the simplest that reproduces the "
    "predictions: the data's own one or two numbers, else a plane, else a map."
)

# Shares of the average predicted class that a view reproduces.
_GOOD = 0.9  # no further view is tried
_CLEAR_GAIN = 0.03  # about the error of the measurement
_POOR = 0.8  # below this t-SNE may be tried, which is slow and has no loadings
_TSNE_GAIN = 0.1  # so it has to do much better

_LEAST_MAPPED = 50  # rows, with fewer of which too few are left to judge a map


def choose_view(
    inputs: ModelsWithData,
    at: At,
    projection: AskedProjection,
    is_analytic: bool,
    also: Values,
    has_contours: bool,
) -> View:
    """Return one view for all the models: the `projection`, or else by the `RULE`.

    The first model is the one that uses most columns. Those in `also` are held, as if
    `at` named them. A figure that `has_contours` of the scores keeps to the plane where
    it can, since on a map scores jump from row to row.
    """
    (model, data), *_ = inputs
    table = data.X
    free, levelled = _free_columns(inputs, {*read_at(table, at), *also}, is_analytic)
    if projection is not None:
        survey = Survey(inputs, free, levelled, at, also)
        return _as_asked(survey, projection, is_analytic)

    # X's own numbers will not do if another model uses columns that the first does not.
    own = None
    if model.unused_columns(table).isdisjoint(free):
        own = choose_slice(model, table, None, at, also=also)
    if own and free.issubset(own.columns):
        return own

    try:
        survey = Survey(inputs, free, levelled, at, also)
    except ValueError:
        if own:  # it needs no second column, and leaves out rows with missing values
            return own
        raise
    return _simplest_good_view(survey, own, is_analytic, has_contours)


def _simplest_good_view(
    survey: Survey, own: View | None, is_analytic: bool, has_contours: bool
) -> View:
    """Try X's `own` numbers, the plane, a map on its axes, and t-SNE, in that order.

    Each is tried only if those before it fall short, and kept if it is clearly better.
    """
    best: View
    share = -math.inf

    def consider(view: View, gain: float = _CLEAR_GAIN) -> None:
        nonlocal best, share
        found = survey.agreement(view)
        if found >= share + gain:
            best = view
            share = found

    if own:
        consider(own)
        if share >= _GOOD:
            return own
    plane = make_plane(survey, is_pca=False)
    consider(plane)
    if is_analytic or survey.rows.size < _LEAST_MAPPED:
        return best

    if share < _GOOD and not (plane.keeps_linear_borders or has_contours):
        consider(make_map(survey, plane.arrangement))
    if share < _POOR and foreseen_agreement(survey) >= share + _TSNE_GAIN:
        consider(make_map(survey, embed(survey, "tsne")), _TSNE_GAIN)
    return best


def _as_asked(survey: Survey, projection: AskedProjection, is_analytic: bool) -> View:
    """Return the plane or the map that the user names."""
    kind = projection if isinstance(projection, str) else "given"
    if kind == "pca":
        return make_plane(survey, is_pca=True)
    if kind == "discriminant":
        if survey.discerning:
            return make_plane(survey, is_pca=False)
        raise ValueError(
            "projection='discriminant' needs rows of two predicted classes. The model "
            "gives every row of X the same. Use projection='pca'."
        )
    if is_analytic:
        raise ValueError(
            "method='analytic' needs an exact border. Got a map, which has none. Use "
            "method='contour', or a plane."
        )
    return make_map(survey, embed(survey, projection))


def _free_columns(
    inputs: ModelsWithData, named: set[int], is_analytic: bool
) -> tuple[set[int], set[int]]:
    """List the columns that may vary over the picture, and the categories among them.

    The others are constant, used by no model, `named`, or held by the method.
    """
    (model, data), *_ = inputs
    table = data.X
    # The dummies of one category are held together.
    blocks = filter(named.intersection, table.blocks)
    unused = set.intersection(*(other.unused_columns(table) for other, _ in inputs))
    free = table.every_column.difference(named, *blocks, unused, table.constants)

    # With nothing but 0 and 1, as in words or pixels, those are the numbers.
    if table.is_sparse or free.issubset(table.flags):
        levelled = free & model.encoded_columns(table)
    else:
        levelled = categories(model, table, free)
    if is_analytic:  # an equation has no place for a level or a date
        return free - levelled - dates(table, free), set()
    return free, levelled
