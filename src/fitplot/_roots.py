"""Finding many crossings at once, with one batched call of a function a step."""

from collections.abc import Callable

import numpy as np

FREE_POINTS = 400  # cost a model about as much as being called at all


def bisect(
    answer: Callable[[np.ndarray], np.ndarray],
    own: np.ndarray | int,
    inside: np.ndarray,
    outside: np.ndarray,
    steps: int,
) -> np.ndarray:
    """Find where an answer stops being its `own` between pairs of points (rows).

    Where there are few pairs, one call takes several of the halving `steps`.
    """
    span = outside - inside
    while steps and len(span):
        taken = min(steps, max(1, (FREE_POINTS // len(span) + 1).bit_length() - 1))
        steps, span = steps - taken, span / 2**taken
        tried = inside + np.arange(1, 2**taken)[:, None, None] * span
        is_own = answer(tried.reshape(-1, 2)).reshape(len(tried), -1) == own
        inside = inside + is_own.cumprod(axis=0).sum(axis=0)[:, None] * span
    return inside + span / 2


def find_zeros(
    function: Callable[[np.ndarray, np.ndarray], np.ndarray],
    a: np.ndarray,
    b: np.ndarray,
    tolerance: float,
    ends: tuple[np.ndarray, np.ndarray] | None = None,
) -> np.ndarray:
    """Find a zero of a continuous function between pairs of points of unlike sign.

    `function(points, pairs)` is told which pair each point lies between, and `ends`
    are its values at `a` and `b`, if known. `tolerance` is a distance. This is the
    Illinois method: exact at once on a line, and it never leaves the bracket.
    """
    todo, steps = np.arange(len(a)), b - a
    found = np.zeros(len(a))
    old, new = np.zeros(len(a)), np.ones(len(a))
    f_old, f_new = ends or (function(a, todo), function(b, todo))
    near = tolerance / np.maximum(np.hypot(*steps.T), tolerance)  # of the bracket
    small = near * np.abs(f_new - f_old)
    for _ in range(50):
        slope = np.where(f_new == f_old, np.inf, f_new - f_old)
        guess = np.minimum(np.maximum(new - f_new * (new - old) / slope, 0), 1)
        found[todo] = guess
        points = a.take(todo, axis=0) + guess[:, None] * steps.take(todo, axis=0)
        f = function(points, todo)
        crossed = (f > 0) != (f_new > 0)
        old, f_old = np.where(crossed, new, old), np.where(crossed, f_new, f_old / 2)
        going = (np.abs(f) > small[todo]) & (np.abs(guess - old) > near[todo])
        if not len(left := np.flatnonzero(going)):
            break
        todo = todo[left]
        old, f_old, new, f_new = (v[left] for v in (old, f_old, guess, f))
    return a + found[:, None] * steps
