"""Fitting clones of a model on parts of the rows."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.parallel import Parallel, delayed

from fitplot._core.data import Data
from fitplot._core.model import Model
from fitplot._core.types import Ask, Estimator, Floats, Ints

_QUIET_SECONDS = 2.0  # before a progress bar appears

# The rows to fit on, and what to ask: a function that is handed the clone's `values`.
Job = tuple[Ints, Callable[[Ask], Floats]]


def run_refits(
    model: Model, data: Data, jobs: Iterable[Job], seeds: Ints, n_jobs: int | None
) -> list[Floats]:
    """Fit a clone for each job and its seed, and return what each job asks of it."""
    from tqdm import tqdm  # slow to import, and seldom needed

    blank, final = _unfitted(model), model.final
    has_tags = isinstance(final, BaseEstimator)
    if has_tags and not get_tags(final).target_tags.single_output:
        data = replace(data, y=np.c_[data.y])
    answers = Parallel(n_jobs, return_as="generator")(
        delayed(_refit)(blank, data, job, int(seed))
        for job, seed in zip(jobs, seeds, strict=True)
    )
    bar = tqdm(answers, "Refitting", len(seeds), leave=False, delay=_QUIET_SECONDS)
    return list(bar)


def _refit(blank: Estimator, data: Data, job: Job, seed: int) -> Floats:
    estimator, (rows, ask) = clone(blank), job
    for key, value in estimator.get_params().items():
        if key.rpartition("__")[2] == "random_state" and value is None:
            estimator.set_params(**{key: seed})
    part = data.take(rows)
    try:
        estimator.fit(part.X.native, part.y)
        return ask(Model(estimator).values)
    except Exception as error:
        reason = f"fails on part of the rows ({error})"
        raise _cannot_refit(Model(blank), reason) from error


def _unfitted(model: Model) -> Estimator:
    """Return a copy that really learns when it is fitted."""
    estimator = _thawed(model.estimator)
    if not hasattr(estimator, "fit") or not hasattr(estimator, "get_params"):
        raise _cannot_refit(model, "lacks fit or get_params")
    inner = estimator.get_params().values()
    if any(isinstance(v, FrozenEstimator) and hasattr(v, "predict") for v in inner):
        raise _cannot_refit(model, "holds a frozen model")
    try:
        return clone(estimator)
    except (AttributeError, RuntimeError, TypeError) as error:
        raise _cannot_refit(model, f"cannot be cloned ({error})") from error


def _thawed(estimator: Estimator) -> Any:
    """Unfreeze the final model, and keep a search's choice instead of repeating it."""
    if isinstance(estimator, FrozenEstimator):
        return _thawed(estimator.estimator)
    if isinstance(estimator, Pipeline):
        thawed, (name, last) = copy(estimator), estimator.steps[-1]
        thawed.steps = [*estimator.steps[:-1], (name, _thawed(last))]
        return thawed
    best = getattr(estimator, "best_estimator_", None)
    return estimator if best is None else _thawed(best)


def _cannot_refit(model: Model, reason: str) -> ValueError:
    return ValueError(
        f"band needs a model that can be refitted. Got {model.name}, which {reason}. "
        "Pass a scikit-learn estimator, or leave the band out."
    )
