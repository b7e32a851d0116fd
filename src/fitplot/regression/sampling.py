"""Where to ask the model: closely at bends and jumps, in a few batches of rows."""

import math

import numpy as np
from scipy import ndimage

from fitplot._core.arrays import midpoints
from fitplot._core.crossings import place_splits
from fitplot._core.messages import warn
from fitplot._core.model.model import Model
from fitplot._core.model.splits import read_splits
from fitplot._core.sampling import sample_range
from fitplot._core.scale import Scale
from fitplot._core.types import Bools, Floats, Ints, Points
from fitplot._core.view.view import View
from fitplot.regression.heights import extremes

_INTERVALS = 512  # between a curve's first, even stops
_DATA_STOPS = 1000  # at the rows' own places, which find narrow peaks
_MOST_STEPS = 50_000  # each costs two predictions
_THINNED_STOPS = 2000  # finer than print
_CURVE_TOLERANCE = 4e-4  # of the axis' height
_SURE_ROUNDS = 3  # of quartering, which reach 1/32,768 of the width
_MOST_ROUNDS = 6  # the later ones only sharpen jumps,
_FEW_INTERVALS = 20_000  # and only if there are at most this many
_PINNED = 1 / (_INTERVALS * 4**_MOST_ROUNDS)  # the width of a jump after the last round
_TREAD = 1 / (_INTERVALS * 4)  # equal ends that are this near have nothing between them
_MOST_UNSETTLED = 0.5  # the share of the width in doubt that is worth a warning

# Each stop of an average costs up to a thousand rows, so it gets about a hundred.
AVERAGE_STOPS = 100
_AVERAGE_EVEN_STOPS = 33
_AVERAGE_QUANTILES = 20
_AVERAGE_HALVINGS = 8  # in a round
_AVERAGE_CELLS = 24  # along a side; fewer could not tell a polynomial

_CELLS = (64, 128, 256)  # along a side of a surface's lattice
_FACETS = (16, 32, 64)  # along a side of its mesh
_SURFACE_TOLERANCE = 0.005  # of its height
_ROUNDING = 1e-9  # a height below this share of the values is none
_TINY = 1e-300  # keeps the height of a surface at 0 from being 0

# Curves


def first_curve(model: Model, view: View, points: Points) -> tuple[Points, Floats]:
    """Ask the model at a curve's first stops, given the rows' places of shape (n, 1).

    Returns the stops, of shape (m, 1), and the answers. `refine` finishes them.
    """
    x = _every_stop(view)
    if x is None and view.is_average:
        return _average_curve(model, view, points)
    if x is None:
        x = _first_stops(model, view, points)
    return x[:, None], _ask(model, view, x)


def _ask(model: Model, view: View, x: Floats) -> Floats:
    """Return a curve's heights (m,) at some stops (m,)."""
    return view.evaluate(model.values, x[:, None]).astype(float)


def _every_stop(view: View) -> Floats | None:
    """List all that the window holds of levels or of whole days, unless too many."""
    scale = view.x_scale
    if scale.is_number:
        return None
    if scale.discrete:
        x = np.arange(len(scale.levels), dtype=float)
    else:
        first, last = scale.decode(np.array(scale.limits))
        most = AVERAGE_STOPS if view.is_average else _MOST_STEPS
        if (last - first).astype(int) > most:
            return None
        x = scale.encode(np.append(np.arange(first, last), last))
    return x[view.contains(x[:, None])]


def _first_stops(model: Model, view: View, points: Points) -> Floats:
    """Return even stops, the data's own (for narrow peaks), and each side of a step."""
    scale = view.x_scale
    chosen = sample_range(len(points), _DATA_STOPS)
    x = np.union1d(scale.to_data(np.linspace(0, 1, _INTERVALS + 1)), points[chosen])

    is_readable = model.follows_conventions and scale.is_number
    splits = read_splits(model) if is_readable else None
    if splits is None:
        return x
    crossings = place_splits(model, view, splits, view.to_unit(x[:, None]))
    steps = np.unique(crossings.points)
    sides = scale.to_data(np.r_[steps - _PINNED / 4, steps + _PINNED / 4])
    return np.union1d(x, sides) if len(steps) <= _MOST_STEPS else x


def _average_curve(model: Model, view: View, points: Points) -> tuple[Points, Floats]:
    """Ask at even stops and the rows' quantiles, and halve the largest rises."""
    scale = view.x_scale
    x = scale.to_data(np.linspace(0, 1, _AVERAGE_EVEN_STOPS))
    if len(points):
        shares = np.linspace(0, 1, _AVERAGE_QUANTILES + 1)
        x = np.union1d(x, np.quantile(points, shares, method="nearest"))
    x = np.unique(scale.snapped(x))  # dates may be whole days
    y = _ask(model, view, x)

    for _ in range((AVERAGE_STOPS - len(x)) // _AVERAGE_HALVINGS):
        rises = np.nan_to_num(np.abs(np.diff(y)))
        largest = np.argsort(-rises, kind="stable")[:_AVERAGE_HALVINGS]
        middles = midpoints(scale.to_unit(x))[largest]
        middles = scale.snapped(scale.to_data(middles))
        x, y = _merged([x, middles], [y, _ask(model, view, middles)])
    return x[:, None], y


def refine(
    model: Model, view: View, grid: Points, y: Floats, height: Scale
) -> tuple[Points, Floats]:
    """Quarter each interval until it is straight on the page, or a jump is pinned.

    It takes and returns stops of shape (m, 1), with answers. `height` is the y axis.
    """
    if view.is_average or _every_stop(view) is not None:
        return grid, y
    scale = view.x_scale
    x = grid[:, 0]
    found_x = [x]
    found_y = [y]

    # Each row of `ends_x` and `ends_y` holds the two ends of an interval in doubt.
    widths = np.diff(scale.to_unit(x))
    is_wide = widths > _PINNED
    is_tread = _are_level(y) & (widths < _TREAD)
    is_unknown = is_wide & ~is_tread
    ends_x = _pairs(x)[is_unknown]
    ends_y = _pairs(y)[is_unknown]
    for done in range(_MOST_ROUNDS):
        if not len(ends_x) or (done >= _SURE_ROUNDS and len(ends_x) > _FEW_INTERVALS):
            break
        inner = scale.to_data(_quartered(_to_unit(scale, ends_x))[:, 1:-1].ravel())
        xs = _between(ends_x, inner)
        ys = _between(ends_y, _ask(model, view, inner))

        is_bent = _are_bent(_to_unit(height, ys))
        is_changing = ~_are_level(ys[is_bent])
        ends_x = _pairs(xs[is_bent])[is_changing]
        ends_y = _pairs(ys[is_bent])[is_changing]
        found_x.append(ends_x)
        found_y.append(ends_y)

    if np.diff(_to_unit(scale, ends_x)).sum() > _MOST_UNSETTLED:
        warn(
            "The model's prediction jumps too often to follow, so the curve is a "
            "sample of it. A narrower xlim shows more detail."
        )
    all_x, all_y = _merged(found_x, found_y)

    # Bands need the first stops even on a tread, but not the sides of an idle split.
    is_level = _are_level(all_y)
    is_flat = np.r_[False, is_level[:-1] & is_level[1:], False]
    is_apart = is_wide[:-1] & is_wide[1:]
    is_needed = ~is_flat | np.isin(all_x, x[1:-1][is_apart])
    return all_x[is_needed, None], all_y[is_needed]


def interpolate(view: View, grid: Points, fit: Floats, points: Points) -> Floats:
    """Read a curve or a surface, known on its `grid`, linearly at some `points`."""
    if view.has_one_feature:
        return np.interp(points[:, 0], grid[:, 0], fit)
    side = math.isqrt(len(grid))
    x, y = view.to_unit(points).T * (side - 1)
    lattice = fit.reshape(side, side)
    return ndimage.map_coordinates(lattice, [y, x], order=1, mode="nearest")


def _merged(xs: list[Floats], ys: list[Floats]) -> tuple[Floats, Floats]:
    """Join batches of stops and of their heights, of any shape, into one curve."""
    x, first = np.unique(np.concatenate(xs, axis=None), return_index=True)
    return x, np.concatenate(ys, axis=None)[first]


def _pairs(values: Floats) -> Floats:
    """Return each two neighbours along the last axis, in an array of shape (k, 2)."""
    return np.column_stack([values[..., :-1].ravel(), values[..., 1:].ravel()])


def _quartered(rows: Floats) -> Floats:
    """Return five even values from the first of each row to its last: (k, 5)."""
    return np.linspace(rows[:, 0], rows[:, -1], 5, axis=1)


def _between(ends: Floats, inner: Floats) -> Floats:
    """Put three inner values between each pair of `ends`, to give shape (k, 5)."""
    return np.column_stack([ends[:, 0], inner.reshape(len(ends), -1), ends[:, 1]])


def _are_level(y: Floats) -> Bools:
    """Flag the `_pairs` of some heights that are equal, or both missing."""
    left, right = _pairs(y).T
    return (left == right) | (np.isnan(left) & np.isnan(right))


def _to_unit(scale: Scale, values: Floats) -> Floats:
    """Like `Scale.to_unit`, for values of any shape."""
    return scale.to_unit(values.ravel()).reshape(values.shape)


def _are_bent(heights: Floats) -> Bools:
    """Flag the rows of five heights that leave their chord, or have a step or a gap."""
    chord = _quartered(heights)
    # Far off the Axes, the curve need not be as precise.
    allowed = _CURVE_TOLERANCE * np.maximum(1, np.abs(heights - 0.5))
    is_straight = (np.abs(heights - chord) <= allowed).all(axis=1)
    # However small a step is, it may be what is left of a larger one up and one down.
    is_flat = np.diff(heights) == 0
    has_steps = is_flat.any(axis=1) & ~is_flat.all(axis=1)
    return (has_steps | ~is_straight) & ~np.isnan(heights).all(axis=1)


# Surfaces


def sample_surface(model: Model, view: View) -> tuple[Points, Floats]:
    """Predict a square lattice, twice as fine each time while that shows more.

    Returns its points row by row, of shape (m, 2), and the answers.
    """
    values = np.empty((0, 0))
    for cells in (_AVERAGE_CELLS,) if view.is_average else _CELLS:
        side = cells + 1
        steps = np.linspace(0, 1, side)
        grid = view.to_data(np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2))
        coarse = values
        values = np.empty((side, side))
        new = np.ones((side, side), dtype=bool)
        if coarse.size:
            values[::2, ::2] = coarse
            new[::2, ::2] = False
        values[new] = view.evaluate(model.values, grid[new.ravel()])
        if _is_enough(values, np.arange(0, side, 2)):
            break
    return grid, values.ravel()


def _is_enough(values: Floats, rows: Ints) -> bool:
    """Whether some `rows` of a square lattice, and those columns, stand in for all."""
    errors = (_interpolation_errors(side, rows) for side in (values, values.T))
    return all(error.max() <= _SURFACE_TOLERANCE for error in errors)


def _interpolation_errors(values: Floats, rows: Ints) -> Floats:
    """Return what interpolating between `rows` gets wrong, as a share of the height."""
    low, high = extremes(values)
    height = max(high - low, _ROUNDING * abs(high), _TINY)
    # A hole counts as a cliff, so that its rim is followed.
    unit = np.where(np.isnan(values), -1, (values - low) / height)
    place = np.interp(np.arange(len(values)), rows, np.arange(len(rows)))
    before = np.minimum(place.astype(int), len(rows) - 2)
    start = unit[rows[before]]
    stop = unit[rows[before + 1]]
    return np.abs(start + (place - before)[:, None] * (stop - start) - unit)


# Thinning, for what is costly to refit or to draw


def thin_curve(x: Floats) -> Ints:
    """Return the positions of a few thousand stops at most, spread over all of them."""
    if len(x) <= 2 * _THINNED_STOPS:
        return np.arange(len(x))
    first, last = extremes(x)
    by_distance = np.searchsorted(x, np.linspace(first, last, _THINNED_STOPS))
    by_count = np.linspace(0, len(x) - 1, _THINNED_STOPS, dtype=int)
    return np.union1d(by_distance, by_count)


def thin_grid(grid: Points) -> Points:
    """Return fewer stops of a curve, or the coarsest lattice of a surface."""
    if grid.shape[1] == 1:
        return grid[thin_curve(grid[:, 0])]
    side = math.isqrt(len(grid))
    stride = max(1, (side - 1) // _CELLS[0])
    return grid.reshape(side, side, 2)[::stride, ::stride].reshape(-1, 2)


def mesh_lines(values: Floats) -> tuple[Ints, Ints]:
    """Choose a lattice's rows and columns to draw: evenly, or else at its steps."""
    cells = len(values) - 1
    for facets in _FACETS:
        even = np.arange(0, len(values), cells // facets)
        if _is_enough(values, even):
            return even, even
    return _greedy_rows(values), _greedy_rows(values.T)


def _greedy_rows(values: Floats) -> Ints:
    """Greedy insertion: add the row that the others stand in for worst, repeatedly."""
    rows = np.array([0, len(values) - 1])
    while len(rows) <= _FACETS[-1]:
        errors = _interpolation_errors(values, rows)
        if errors.max() <= _SURFACE_TOLERANCE:
            break
        rows = np.union1d(rows, (errors**2).sum(axis=1).argmax())
    return rows
