"""Finding many crossings at once, with one batched call of a function a step."""

from collections.abc import Callable

import numpy as np


def bisect(
    is_inside: Callable[[np.ndarray], np.ndarray],
    inside: np.ndarray,
    outside: np.ndarray,
    steps: int,
) -> np.ndarray:
    """Find where a yes-or-no answer changes between pairs of points (rows)."""
    for _ in range(steps if len(inside) else 0):
        middle = (inside + outside) / 2
        moves_inside = is_inside(middle)[:, None]
        inside = np.where(moves_inside, middle, inside)
        outside = np.where(moves_inside, outside, middle)
    return (inside + outside) / 2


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
