"""The only code that calls an estimator. It is unwrapped once, here."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from copy import copy
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from fitplot._core.data import read_table
from fitplot._core.labels import as_numbers, plain
from fitplot._core.model.adapters import StatsmodelsFit, adapted
from fitplot._core.names import Description
from fitplot._core.table import Table
from fitplot._core.types import Array, Ask, Estimator, Floats, Label, Rows

_LIBRARIES = ("sklearn", "imblearn", "xgboost", "lightgbm")
_METHODS = ("predict", "predict_proba", "decision_function")
_THRESHOLDED = ("FixedThresholdClassifier", "TunedThresholdClassifierCV")
_POLYNOMIAL_KERNELS = ("linear", "poly", "polynomial")


class Threshold(NamedTuple):
    """Where a wrapper cuts a score, in place of the usual 0.5 or 0."""

    value: float
    is_probability: bool
    is_for_first: bool  # the first class, instead of the second


class Model:
    """A fitted estimator or a function, taken out of its pipelines and searches.

    Other code may read the public attributes of `final` and `steps`, but calls them
    only through this package. Whether it is fitted is left to its own `predict`:
    `check_is_fitted` refuses objects without tags, and some that predict well.
    """

    def __init__(self, estimator: Estimator, advice: str = "") -> None:
        if isinstance(estimator, type):
            raise TypeError(
                "estimator must be a fitted instance. Got the class "
                f"{estimator.__name__}. Pass {estimator.__name__}().fit(X, y)."
            )
        estimator = adapted(estimator)
        self.estimator: Any = estimator
        self.is_function = not any(hasattr(estimator, m) for m in ("fit", *_METHODS))
        if self.is_function and not callable(estimator):
            raise _no_predict(estimator, advice)
        self.steps: list[Any] = []  # the transformers before `final`, in order
        self.wrappers: list[Any] = []  # outermost first
        self.final: Any = estimator
        while (inner := _inner(self.final)) is not None:
            self.wrappers.append(self.final)
            if isinstance(self.final, Pipeline):
                self.steps += _transformers(step for _, step in self.final.steps[:-1])
            self.final = inner

    # What it is

    @property
    def name(self) -> str:
        """The name of the final model's class, or of the function."""
        return getattr(self.final, "__name__", type(self.final).__name__)

    @property
    def description(self) -> Description:
        """Its name, steps and simple settings, to tell it from others in a legend."""
        settings = {
            type(step).__name__: [
                f"{name.rpartition('__')[2]}={value}"
                for name, value in _parameters(step).items()
                if isinstance(value, str | int | float | None)
            ]
            for step in (*self.steps, self.final)
        }
        return Description(self.name, settings)

    @cached_property
    def kind(self) -> str | None:
        """Its estimator type, such as "classifier"; None for what has no tags."""
        if isinstance(self.final, StatsmodelsFit):
            return "classifier" if self.classes else "regressor"
        with suppress(AttributeError):  # also from a mixin without BaseEstimator
            return self.final.__sklearn_tags__().estimator_type
        return None

    @cached_property
    def classes(self) -> list[Label]:
        """The labels of its `classes_`, or none."""
        classes = getattr(self.estimator, "classes_", None)
        if classes is not None and any(np.ndim(label) for label in classes):
            raise several_outputs()
        return [] if classes is None else [plain(label) for label in classes]

    @cached_property
    def follows_conventions(self) -> bool:
        """Whether all its classes come from a library whose behaviour is known."""
        parts = (*self.wrappers, self.final)
        return all(_library(type(part)) in _LIBRARIES for part in parts)

    @cached_property
    def overrides_predict(self) -> bool:
        """Whether a subclass replaces a library's `predict`, or a score under it."""
        parts = (*self.wrappers, self.final)
        return any(_overrides(part, name) for part in parts for name in _METHODS)

    @cached_property
    def parameters(self) -> list[tuple[str, Any]]:
        """The names and values of the parameters of all steps, however nested."""
        return [
            (name.rpartition("__")[2], value)
            for step in (*self.steps, self.final)
            for name, value in _parameters(step).items()
        ]

    @cached_property
    def threshold(self) -> Threshold | None:
        """The decision threshold, if a wrapper has moved it."""
        wrapper = next((w for w in self.wrappers if is_a(w, *_THRESHOLDED)), None)
        value = getattr(wrapper, "best_threshold_", getattr(wrapper, "threshold", None))
        if wrapper is None or isinstance(value, str | None):  # "auto"
            return None
        by_score = wrapper.response_method == "decision_function"
        return Threshold(
            float(value),
            hasattr(wrapper, "predict_proba") and not by_score,
            bool(getattr(wrapper, "pos_label", None) == self.final.classes_[0]),
        )

    def why_no_polynomial(self) -> str | None:
        """Name a part that makes it no polynomial, which its values may not show.

        On a small window, a very wide RBF kernel equals one to the last digit.
        """
        for name, value in self.parameters:
            if name == "kernel" and value not in _POLYNOMIAL_KERNELS:
                return f"the kernel {value!r}"
            if name == "activation" and value != "identity":
                return f"the activation {value!r}"
        if any(hasattr(step, "random_weights_") for step in self.steps):
            return "random Fourier features"
        if hasattr(self.final, "n_neighbors"):
            return "nearest neighbours"
        return "trees" if hasattr(self.final, "max_leaf_nodes") else None

    @property
    def expects_polynomial(self) -> bool:
        """Whether a step raises its input to a degree, however faint the top terms."""
        return any(name == "degree" for name, _ in self.parameters)

    # What it takes

    def read_table(self, X: Rows) -> Table:
        """Wrap X, for a model that can be asked about new rows made from it."""
        if self.method("predict") is None:
            raise _no_predict(self.estimator)
        first = (*self.steps, self.final)[0]
        if any(
            str(getattr(first, k, "")) == "precomputed" for k in ("kernel", "metric")
        ):
            raise ValueError(
                f"estimator must take features. Got {self.name} with a precomputed "
                "kernel or metric, which cannot be asked about new points. Pass a "
                "function of X that computes the kernel and then predicts."
            )
        n_features = getattr(self.estimator, "n_features_in_", None)
        return read_table(X, n_features, hasattr(self.estimator, "feature_names_in_"))

    def encoded_columns(self, table: Table, *, at_once: bool) -> set[int]:
        """List the columns that reach an encoder: `at_once`, or after any other steps.

        Only the first kind surely means nothing between its values. The others may
        have been binned on the way.
        """
        first = _without_imputers([*self.steps, self.final])[0]
        if hasattr(first, "categories_"):
            return set(range(table.n_columns))
        if isinstance(first, StatsmodelsFit):
            return {j for j, key in enumerate(table.keys) if first.encodes(key)}
        if hasattr(first, "get_cat_feature_indices"):  # CatBoost
            return set(first.get_cat_feature_indices())
        flags = getattr(first, "is_categorical_", None)
        encoded = set() if flags is None else set(np.flatnonzero(flags).tolist())
        for _, transformer, keys in getattr(first, "transformers_", ()):
            steps = _without_imputers(list(_transformers([transformer])))
            if any(hasattr(s, "categories_") for s in steps[: 1 if at_once else None]):
                encoded |= _positions(table, transformer, keys)
        return encoded

    def unused_columns(self, table: Table) -> set[int]:
        """List the columns of a frame that a formula leaves out, such as y itself."""
        if not (isinstance(self.final, StatsmodelsFit) and table.is_named):
            return set()
        is_used = self.final.uses(list(table.keys))
        return {j for j, used in enumerate(is_used) if any(is_used) and not used}

    # Asking it

    def method(self, name: str) -> Ask | None:
        """Return a method such as "predict_proba", if it has one."""
        if name == "predict" and callable(self.estimator):
            return getattr(self.estimator, name, self.estimator)
        if not isinstance(self.estimator, Pipeline):
            return getattr(self.estimator, name, None)
        # Step by step, since a pipeline refuses a last step that has no tags.
        last = self.estimator.steps[-1][1]
        if hasattr(last, "__sklearn_tags__"):
            return getattr(self.estimator, name, None)
        own = getattr(self.final, name, None)
        return own and (lambda rows: own(self.transform(rows)))

    def predict(self, rows: Rows) -> Any:
        """Return its answers as they come."""
        if (predict := self.method("predict")) is None:
            raise _no_predict(self.estimator)
        return predict(rows)

    def values(self, rows: Rows) -> Floats:
        """Return a regressor's float for each row, in its precision; NaN for none."""
        values = np.atleast_1d(self.predict(rows))
        if values.size != len(values):
            raise ValueError(
                "estimator must predict one number for each row. Got several outputs, "
                f"of shape {values.shape}. Draw one at a time, with a function such as "
                "lambda X: model.predict(X)[:, 0]."
            )
        advice = "Convert them, or draw labels with plot_boundary."
        values = as_numbers(values.ravel(), "The estimator's predictions", advice)
        return np.where(np.isfinite(values), values, np.nan)

    @property
    def own_interval(self) -> Callable[[Rows, float, bool], Floats] | None:
        """A statsmodels fit's bounds (n, 2), given rows, a level and `with_noise`."""
        return self.final.interval if isinstance(self.final, StatsmodelsFit) else None

    def transform(self, rows: Rows) -> Any:
        """Return the rows as `final` sees them."""
        for step in self.steps:
            rows = step.transform(rows)
        return rows

    @cached_property
    def pairwise_scores(self) -> Ask | None:
        """For a model that votes one against one, each pair's score for its second."""
        final = self.final
        if hasattr(final, "decision_function_shape") and len(final.classes_) > 2:
            by_pair = copy(final)
            by_pair.decision_function_shape = "ovo"
            return lambda rows: -by_pair.decision_function(self.transform(rows))
        members = final.estimators_ if hasattr(final, "pairwise_indices_") else [None]
        scores: list[Any] = [getattr(m, "decision_function", None) for m in members]

        def one_against_one(rows: Rows) -> Array:
            seen = self.transform(rows)
            seen = np.asarray(seen) if hasattr(seen, "columns") else seen
            return np.column_stack([score(seen) for score in scores])

        return one_against_one if all(scores) else None

    @cached_property
    def centre_scores(self) -> Ask | None:
        """For each centre, the first one's squared distance less its own."""
        centres = getattr(self.final, "cluster_centers_", None)
        centres = getattr(self.final, "centroids_", centres)
        if not isinstance(centres, np.ndarray):
            return None
        steps = centres.astype(float) - centres[0]
        offsets = (steps * (steps + 2 * centres[0])).sum(axis=1)

        def nearness(rows: Rows) -> Floats:
            seen = self.transform(rows)
            seen = seen if hasattr(seen, "nnz") else np.asarray(seen, dtype=float)
            return 2 * (seen @ steps.T) - offsets

        return nearness


def is_a(estimator: Estimator, *names: str) -> bool:
    """Like `isinstance` for scikit-learn's classes, without the time to import them."""
    kinds = type(estimator).__mro__
    return any(k.__name__ in names and _library(k) == "sklearn" for k in kinds)


def pairs(n_classes: int) -> list[tuple[int, int]]:
    """List the pairs of classes in the order of `Model.pairwise_scores`."""
    return list(combinations(range(n_classes), 2))


def several_outputs() -> ValueError:
    return ValueError(
        "estimator must give each row one class. Got multi-label or multi-output "
        "predictions. Draw one output at a time, such as "
        "lambda X: estimator.predict(X)[:, 0]."
    )


def _no_predict(estimator: Estimator, advice: str = "") -> TypeError:
    return TypeError(
        "estimator must be a fitted model with a predict method, or a function of X. "
        f"Got {type(estimator).__name__}, which has no predict. {advice}".strip()
    )


def _parameters(step: Any) -> dict[str, Any]:
    # Hand-written models often lack get_params, or the attributes that it reads.
    with suppress(AttributeError, RuntimeError):
        return step.get_params()
    return {}


def _library(kind: type) -> str:
    return kind.__module__.partition(".")[0]


def _inner(wrapper: Any) -> Estimator | None:
    if isinstance(wrapper, FrozenEstimator):
        return wrapper.estimator
    if isinstance(wrapper, Pipeline):
        return wrapper.steps[-1][1]
    if is_a(wrapper, *_THRESHOLDED):
        return getattr(wrapper, "estimator_", wrapper.estimator)
    return getattr(wrapper, "best_estimator_", None)


def _transformers(steps: Iterable[Any]) -> Iterator[Any]:
    """Flatten nested pipelines. Samplers act only in `fit`, so they are left out."""
    for step in steps:
        if isinstance(step, FrozenEstimator):
            yield from _transformers([step.estimator])
        elif isinstance(step, Pipeline):
            yield from _transformers(inner for _, inner in step.steps)
        elif step not in (None, "passthrough") and not hasattr(step, "fit_resample"):
            yield step


def _without_imputers(steps: list[Any]) -> list[Any]:
    """Imputers pass on the values that they are given."""
    return [step for step in steps if not hasattr(step, "statistics_")] or steps


def _overrides(estimator: Estimator, name: str) -> bool:
    owners = {_library(kind) for kind in type(estimator).__mro__ if name in vars(kind)}
    is_patched = name in getattr(estimator, "__dict__", ())
    return len(owners - {"imblearn"}) + is_patched > 1


def _positions(table: Table, transformer: Estimator, keys: Any) -> set[int]:
    names = getattr(transformer, "feature_names_in_", None)
    if table.is_named and names is not None:
        return {j for j, key in enumerate(table.keys) if key in set(names)}
    with suppress(IndexError, TypeError):  # the model says better what X lacks
        return set(np.ravel(np.arange(table.n_columns)[keys]).tolist())
    return set()
