"""Fitting copies of a model again, on all of the rows or on parts of them."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy, deepcopy
from dataclasses import replace
from numbers import Integral
from typing import TypeVar

import numpy as np
from scipy.spatial.distance import cdist, pdist
from sklearn import get_config
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import KFold
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import has_fit_parameter

from fitplot._core.arrays import first_or
from fitplot._core.data import Data
from fitplot._core.model.adapters import is_catboost, libraries_of, library
from fitplot._core.model.anatomy import is_a
from fitplot._core.model.model import Model
from fitplot._core.model.risk import Risk
from fitplot._core.progress import counted
from fitplot._core.sampling import sample_rows
from fitplot._core.types import Floats, Ints, Label, Native, Part

SEEDS = 2**31  # every library takes a seed below this
_MOST_TRIES = 20  # a model is the odd one out among so many honest refits very seldom
_ROWS_COMPARED = 2000  # of the predictions of a model and its refit
_UNSEEN = 0.05  # of the standard error of a mean: a gap that no band can show
_ROUNDING = 1e-5  # relative, with room for single precision
_CATBOOST_LOGGING = ("verbose", "silent", "verbose_eval", "logging_level")

Answer = TypeVar("Answer")
Job = tuple[Ints, Callable[[Model], Answer]]  # the rows to fit on, and what to ask


class NoBandError(ValueError):
    """The model can have no such band, whatever rows come with it."""


class Refitter:
    """Fits copies of a model on some of the rows, with their weights.

    Those go to the last step, and with `weighs_steps` to any other that takes them.
    """

    def __init__(self, model: Model, data: Data, weighs_steps: bool = False) -> None:
        self.name = model.name
        self.blank = _unfitted(model)
        self.weight_keys = _weight_keys(self.blank, weighs_steps)
        self.positive: Label = model.positive if isinstance(model, Risk) else None
        # Multi-output regressors take y only as a column.
        has_tags = isinstance(model.final, BaseEstimator)
        takes_column = has_tags and not get_tags(model.final).target_tags.single_output
        self.data = replace(data, y=np.c_[data.y]) if takes_column else data

    def run(
        self, jobs: Iterable[Job[Answer]], seeds: Ints, n_jobs: int | None
    ) -> list[Answer]:
        """Return what each job asks of its fit, passing over a minority that fail.

        A part of the rows can lack a rare category, for example.
        """
        seeded = zip(jobs, seeds, strict=True)
        tasks = (delayed(self._try)(job, seed) for job, seed in seeded)
        done = Parallel(n_jobs, return_as="generator")(tasks)
        results = list(counted(done, "Refitting", len(seeds)))
        errors = [result for result in results if isinstance(result, Exception)]
        if 2 * len(errors) > len(results):
            reason = f"fails on these rows, or on part of them ({errors[0]})"
            raise _cannot_refit(self.name, reason) from errors[0]
        return [result for result in results if not isinstance(result, Exception)]

    def _try(self, job: Job[Answer], seed: int) -> Answer | Exception:
        """Return the answer to one job, or the error that stopped it."""
        rows, ask = job
        try:
            return ask(self._fit(self.data.take(rows), seed))
        except Exception as error:  # of any kind, since each library has its own
            return error

    def _fit(self, part: Data, seed: int) -> Model:
        """Fit a new copy to a `part` of the rows."""
        y = np.asarray(part.y)
        if self.positive is not None and (y == y[0]).all():
            # Few classifiers can be fitted to one class, which would be certain.
            return Risk(_certain, [None, y[0]], self.positive)
        estimator = deepcopy(self.blank)
        _seed(estimator, np.random.default_rng(seed))
        keys = [] if part.weights is None else self.weight_keys
        estimator.fit(part.X.native, part.y, **dict.fromkeys(keys, part.weights))
        if self.positive is None:
            return Model(estimator)
        return Risk(estimator, Model(estimator).classes, self.positive)


def _certain(rows: Native) -> Floats:
    """Give every row a probability of 1 for the second class."""
    return np.ones(np.shape(rows)[0])


def for_class(refit: Model, drawn: Model) -> Model:
    """Turn a refit's risk to the class of a `drawn` one. A regressor stays as it is."""
    if isinstance(refit, Risk) and isinstance(drawn, Risk):
        return Risk(refit.estimator, refit.labels, drawn.positive)
    return refit


def checked_refitter(model: Model, data: Data, observed: Floats) -> Refitter:
    """Find how fitting these rows gives the model back, or refuse it."""
    refitter = Refitter(model, data)
    if _gives_back(refitter, model, observed):
        return refitter
    if data.weights is not None and model.steps:
        refitter = Refitter(model, data, weighs_steps=True)
        if _gives_back(refitter, model, observed):
            return refitter
    raise other_rows(model)


def _gives_back(refitter: Refitter, model: Model, observed: Floats) -> bool:
    """Whether the model is about as near to one refit as refits are to each other.

    A fit may depend on chance and on the order of the rows, so it need not be equal.
    It is compared in its predictions, the size of its errors and its `_records`.
    """
    data = refitter.data
    every_row = data.X.every_row
    rows = sample_rows(every_row, _ROWS_COMPARED)

    def measure(fit: Model) -> list[Floats]:
        """Return what is compared, as vectors: predictions, error, each record."""
        values = np.nan_to_num(data.X.evaluate(fit.values, rows).astype(float))
        error = np.linalg.norm(observed[rows] - values)
        numbers = np.vstack([error, *_records(fit.final)])
        return [values, *numbers]

    # Allow for what no band could show, and for rounding.
    measures = measure(model)
    values, error, *records = measures
    unseen = _UNSEEN * error / np.sqrt(data.n_rows)
    unseen += _ROUNDING * np.linalg.norm(values - values.mean())
    slacks = [unseen, unseen, *(_ROUNDING * np.abs(records))]

    # The first refit keeps the rows' order, and gives most models back at once.
    rng = np.random.default_rng(0)
    refits = []
    for n_tried in range(_MOST_TRIES):
        order = rng.permutation(every_row) if n_tried else every_row
        refits += refitter.run([(order, measure)], np.array([n_tried]), n_jobs=None)
        if all(map(_is_among, measures, zip(*refits, strict=True), slacks)):
            return True
    return False


def _is_among(own: Floats, others: Sequence[Floats], slack: Floats) -> bool:
    """Whether a vector is no further from some other than those are from each other."""
    nearest = cdist([own], others).min()
    widest = pdist(others).max(initial=0)
    return nearest <= widest + slack


def _records(final: Part) -> list[float]:
    """Return what very random models keep of their rows, with any seed or nearly so.

    That is the number of RANSAC's flags, the top of a path of penalties, and the
    weight and impurity at the root of a tree, or of an ensemble's first.
    """
    flags = getattr(final, "inlier_mask_", ())
    path = getattr(final, "alphas_", 0)
    first = first_or(getattr(final, "estimators_", ()), final)
    root = [0.0, 0.0]
    if is_a(first, "BaseDecisionTree"):
        root = [first.tree_.weighted_n_node_samples[0], first.tree_.impurity[0]]
    return [np.size(flags), np.max(path), *root]


def other_rows(model: Model) -> ValueError:
    """Return the error for rows that do not give the model back."""
    return ValueError(
        "band needs the X, y and sample_weight that the model was fitted on. Got rows "
        f"on which a new fit is not this {model.name}. Likely causes are test rows "
        "(pass the training rows, and the others as test=), weights that were not "
        "passed on (pass sample_weight=), early stopping or other arguments of fit, "
        "and a model loaded without its settings (pass one with all its settings, "
        "such as the number of trees, in its constructor)."
    )


def _weight_keys(estimator: Part, weighs_steps: bool) -> list[str]:
    """Name the arguments of `fit` that reach the last step's weights, or any step's."""
    if not isinstance(estimator, Pipeline) or get_config()["enable_metadata_routing"]:
        return ["sample_weight"]
    *first, last = estimator.steps
    weighed = [
        (name, step)
        for name, step in first
        if weighs_steps and has_fit_parameter(step, "sample_weight")
    ]
    keys = []
    for name, step in [*weighed, last]:
        keys += [f"{name}__{key}" for key in _weight_keys(step, weighs_steps)]
    return keys


def _seed(part: Part, rng: np.random.Generator) -> None:
    """Seed every `random_state` that is not a number, however deep it lies.

    `get_params` does not list that of a splitter, or that of an `SVR`.
    """
    state = getattr(part, "__dict__", {}).get("random_state", 0)
    if not isinstance(state, Integral):
        seed = int(rng.integers(SEEDS))
        if not isinstance(state, str):
            part.random_state = seed
        elif is_a(part, "TargetEncoder") and type(part.cv) is int:
            # Its `random_state` is "deprecated", and only a splitter takes a seed.
            part.cv = KFold(part.cv, shuffle=True, random_state=seed)

    if isinstance(part, BaseEstimator):
        part = part.get_params(deep=False)
    if isinstance(part, dict):
        part = list(part.values())
    if isinstance(part, list | tuple):
        for inner in part:
            _seed(inner, rng)


def _unfitted(model: Model) -> Part:
    """Return a copy that really learns when it is fitted."""
    if not hasattr(model.final, "fit") or not hasattr(model.final, "get_params"):
        raise _cannot_refit(model.name, "lacks fit or get_params")
    parts = model.parameter_values
    if any("skorch" in libraries_of(part) for part in (model.final, *parts)):
        raise _cannot_refit(
            model.name,
            "trains with skorch, where a copy starts from the trained weights or from "
            "PyTorch's global random state",
        )
    frozen = [part for part in parts if isinstance(part, FrozenEstimator)]
    if any(hasattr(part, "predict") for part in frozen):
        raise _cannot_refit(model.name, "holds a frozen model")
    try:
        return _clone(model.estimator)
    except (AttributeError, RuntimeError, TypeError) as error:
        raise _cannot_refit(model.name, f"cannot be cloned ({error})") from error


def _clone(estimator: Part) -> Part:
    """Unfreeze the final model, and keep a search's choice instead of repeating it."""
    if isinstance(estimator, FrozenEstimator):
        return _clone(estimator.estimator)
    if isinstance(estimator, Pipeline):
        *first, (name, last) = estimator.steps
        blank = copy(estimator)
        blank.steps = [*clone(first, safe=False), (name, _clone(last))]
        return blank
    if is_catboost(estimator):  # which fails `clone`
        given = estimator.get_params().items()
        settings = {key: value for key, value in given if key not in _CATBOOST_LOGGING}
        settings["cat_features"] = estimator.get_cat_feature_indices()
        settings |= {"silent": True, "allow_writing_files": False}
        return type(estimator)(**settings)
    if library(type(estimator)) == "pygam":  # whose terms `clone` would empty
        return type(estimator)(**deepcopy(estimator.get_params()))
    best = getattr(estimator, "best_estimator_", None)
    return clone(estimator) if best is None else _clone(best)


def _cannot_refit(name: str, reason: str) -> NoBandError:
    return NoBandError(
        f"band needs a model that can be refitted. Got {name}, which {reason}. Pass a "
        "scikit-learn estimator that fit(X, y) alone gives back, with no early "
        "stopping on other rows, or leave the band out."
    )
