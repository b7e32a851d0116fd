"""Finding many crossings at once, with one batched call of a function a step."""

from collections.abc import Callable
from math import ceil

import numpy as np

from fitplot._core.types import Array, Floats, Ints, Points

FREE_POINTS = 400  # cost a model about as much as being called at all
_MOST_STEPS = 50  # of `find_zeros`, which needs only a few unless the function jumps


def bisect(
    answer: Callable[[Points], Array],
    own: Array | int,
    inside: Points,
    outside: Points,
    steps: int,
    free: int = FREE_POINTS,
) -> Points:
    """Find where an answer changes between each pair of points: (n, axes).

    The answer is `own` (one, or one for each pair) at the points `inside`, and another
    `outside`. The distance is halved `steps` times. One call takes several steps, by
    trying even stops along the way, if that needs no more than `free` points.
    """
    span = outside - inside
    n_pairs, n_axes = span.shape
    while steps and n_pairs:
        # k steps at once need 2**k - 1 points a pair. Even shares take the fewest.
        most_at_once = max(1, (free // n_pairs + 1).bit_length() - 1)
        n_calls = ceil(steps / most_at_once)
        taken = ceil(steps / n_calls)
        steps -= taken
        n_parts = 2**taken
        span = span / n_parts

        # A pair's points stay together, since trees answer neighbours twice as fast.
        tried = inside[:, None] + np.arange(1, n_parts)[:, None] * span[:, None]
        answers = answer(tried.reshape(-1, n_axes)).reshape(n_pairs, -1)
        n_before_change = np.equal(answers.T, own).cumprod(axis=0).sum(axis=0)
        inside = inside + n_before_change[:, None] * span
    return inside + span / 2


def find_zeros(
    function: Callable[[Points, Ints], Floats],
    a: Points,
    b: Points,
    tolerance: float,
    ends: tuple[Floats, Floats] | None = None,
) -> Points:
    """Find a zero of a function between each pair of points of unlike sign: (n, axes).

    `function(points, pairs)` is told which pair each point lies between, and `ends`
    are its values at `a` and `b`, if known. `tolerance` is a distance. This is the
    Illinois method: exact at once on a line, and it never leaves the bracket.
    """
    spans = b - a
    n_pairs = len(spans)
    todo = np.arange(n_pairs)
    f_old, f_new = ends or (function(a, todo), function(b, todo))
    # Places are shares of the way from a to b. The zero lies between old and new.
    old = np.zeros(n_pairs)
    new = np.ones(n_pairs)
    found = old.copy()
    points = a
    small_share = tolerance / np.maximum(np.linalg.norm(spans, axis=1), tolerance)
    small_value = small_share * np.abs(f_new - f_old)

    for _ in range(_MOST_STEPS):
        if not len(todo):
            break
        rise = np.where(f_new == f_old, np.inf, f_new - f_old)
        guess = (new - f_new * (new - old) / rise).clip(0, 1)
        found[todo] = guess
        points = a + found[:, None] * spans
        f_guess = function(points.take(todo, axis=0), todo)

        # An end that stays has its value halved, so that it cannot stay for long.
        has_crossed = (f_guess > 0) != (f_new > 0)
        old = np.where(has_crossed, new, old)
        f_old = np.where(has_crossed, f_new, f_old / 2)

        is_off = np.abs(f_guess) > small_value[todo]
        goes_on = is_off & (np.abs(guess - old) > small_share[todo])
        state = (todo, old, f_old, guess, f_guess)
        todo, old, f_old, new, f_new = (part[goes_on] for part in state)
    return points
