"""Finding many crossings at once, with one batched call of a function a step."""

from collections.abc import Callable
from math import ceil

import numpy as np

from fitplot._core.types import Array, Floats, Ints, Points

FREE_POINTS = 400  # cost a model about as much as being called at all


def bisect(
    answer: Callable[[Points], Array],
    own: Array | int,
    inside: Points,
    outside: Points,
    steps: int,
    free: int = FREE_POINTS,
) -> Points:
    """Find where an answer stops being its `own` between pairs of points.

    One call takes several of the halving `steps`, if its `free` points are enough.
    """
    span = outside - inside
    while steps and len(span):
        most = max(1, (free // len(span) + 1).bit_length() - 1)
        taken = ceil(steps / ceil(steps / most))  # even shares take the fewest points
        steps, span = steps - taken, span / 2**taken
        # A pair's points stay together, since trees answer neighbours twice as fast.
        tried = inside[:, None] + np.arange(1, 2**taken)[:, None] * span[:, None]
        answers = answer(tried.reshape(-1, span.shape[1])).reshape(len(span), -1)
        n_own = np.equal(answers.T, own).cumprod(axis=0).sum(axis=0)
        inside = inside + n_own[:, None] * span
    return inside + span / 2


def find_zeros(
    function: Callable[[Points, Ints], Floats],
    a: Points,
    b: Points,
    tolerance: float,
    ends: tuple[Floats, Floats] | None = None,
) -> Points:
    """Find a zero of a function between pairs of points of unlike sign.

    `function(points, pairs)` is told which pair each point lies between, and `ends`
    are its values at `a` and `b`, if known. `tolerance` is a distance. This is the
    Illinois method: exact at once on a line, and it never leaves the bracket.
    """
    todo, steps, found = np.arange(len(a)), b - a, np.zeros(len(a))
    old, new = np.zeros(len(a)), np.ones(len(a))  # shares of the way from a to b
    f_old, f_new = ends or (function(a, todo), function(b, todo))
    near = tolerance / np.maximum(np.linalg.norm(steps, axis=1), tolerance)
    small = near * np.abs(f_new - f_old)
    for _ in range(50):
        if not len(todo):
            break
        slope = np.where(f_new == f_old, np.inf, f_new - f_old)
        found[todo] = guess = (new - f_new * (new - old) / slope).clip(0, 1)
        f = function((a + found[:, None] * steps).take(todo, axis=0), todo)
        crossed = (f > 0) != (f_new > 0)
        old, f_old = np.where(crossed, new, old), np.where(crossed, f_new, f_old / 2)
        going = (np.abs(f) > small[todo]) & (np.abs(guess - old) > near[todo])
        todo, old, f_old, new, f_new = (v[going] for v in (todo, old, f_old, guess, f))
    return a + found[:, None] * steps
