"""What can be learnt about an estimator from its public attributes."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

_LIBRARIES = ("sklearn", "xgboost", "lightgbm")
_THRESHOLDED = ("FixedThresholdClassifier", "TunedThresholdClassifierCV")


@dataclass(frozen=True)
class Parts:
    """An estimator taken out of its pipelines, searches and other wrappers."""

    steps: tuple[Any, ...]  # the transformers before `final`, in order
    final: Any
    wrappers: tuple[Any, ...]  # outermost first

    def transform(self, rows: Any) -> Any:
        """Return the rows as `final` sees them."""
        for step in self.steps:
            rows = step.transform(rows)
        return rows

    @cached_property
    def parameters(self) -> list[tuple[str, Any]]:
        """The names and values of the parameters of all steps, however nested."""
        found: list[tuple[str, Any]] = []
        for step in (*self.steps, self.final):
            # Hand-written models often lack get_params, or the attributes it reads.
            with suppress(AttributeError, RuntimeError):
                found += step.get_params().items()
        return [(name.rpartition("__")[2], value) for name, value in found]

    @cached_property
    def thresholded(self) -> Any:
        """The wrapper that moves the decision threshold, or None."""
        return next((w for w in self.wrappers if is_a(w, *_THRESHOLDED)), None)

    @property
    def is_familiar(self) -> bool:
        """Whether its predict comes from a library whose conventions are known."""
        kinds = map(type, (*self.wrappers, self.final))
        return all(kind.__module__.partition(".")[0] in _LIBRARIES for kind in kinds)

    @cached_property
    def overrides_predict(self) -> bool:
        """Whether a subclass has replaced a library's `predict` with its own rule."""
        return any(map(_overrides_predict, (*self.wrappers, self.final)))


def is_a(model: Any, *names: str) -> bool:
    """Like `isinstance` for scikit-learn's classes, without the time to import them."""
    return any(
        kind.__name__ in names and kind.__module__.startswith("sklearn.")
        for kind in type(model).__mro__
    )


def unwrap(estimator: Any) -> Parts:
    """Split an estimator into its transformers, its wrappers and the final model."""
    steps: list[Any] = []
    wrappers = []
    while (inner := _inner(estimator)) is not None:
        wrappers.append(estimator)
        if isinstance(estimator, Pipeline):
            steps += _flatten(step for _, step in estimator.steps[:-1])
        estimator = inner
    return Parts(tuple(steps), estimator, tuple(wrappers))


class _Stepwise:
    """A pipeline run step by step. It would refuse a last step that has no tags."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline

    def __getattr__(self, name: str) -> Any:
        if not name.startswith(("predict", "decision_function")):
            return getattr(vars(self).get("pipeline"), name)
        parts = unwrap(self.pipeline)
        method = getattr(parts.final, name)
        return lambda X, **options: method(parts.transform(X), **options)


def runnable(estimator: Any) -> Any:
    """Return the estimator, or a stand-in if it ends in a hand-written class."""
    if not isinstance(estimator, Pipeline):
        return estimator
    has_tags = hasattr(estimator.steps[-1][1], "__sklearn_tags__")
    return estimator if has_tags else _Stepwise(estimator)


def check_estimator(estimator: Any) -> None:
    """Refuse what cannot be asked for predictions.

    Whether it is fitted is left to its own `predict`: `check_is_fitted` refuses
    objects without tags, and some wrappers that predict perfectly well.
    """
    if isinstance(estimator, type):
        raise TypeError(
            f"estimator must be a fitted instance. Got the class {estimator.__name__}. "
            f"Pass {estimator.__name__}().fit(X, y)."
        )
    if not hasattr(estimator, "predict") and not callable(estimator):
        raise TypeError(
            "estimator must be a fitted model with a predict method, or a function of "
            f"X. Got {type(estimator).__name__}, which has no predict."
        )
    if _takes_precomputed_pairs(estimator):
        raise ValueError(
            f"estimator must take features. Got {model_name(estimator)} with a "
            "precomputed kernel or metric, which cannot be asked about new points. "
            "Pass a function of X that computes the kernel and then predicts."
        )


def estimator_type(estimator: Any) -> str | None:
    """Return "classifier", "regressor" and so on, or None for what has no tags."""
    final = unwrap(estimator).final
    with suppress(AttributeError):  # also from a mixin without BaseEstimator
        return final.__sklearn_tags__().estimator_type
    return None


def model_name(estimator: Any) -> str:
    """Name the final model, or the function."""
    final = unwrap(estimator).final
    return getattr(final, "__name__", type(final).__name__)


def votes_in_pairs(estimator: Any) -> bool:
    """Whether it is an SVC or NuSVC, whose classes vote one against one."""
    return hasattr(unwrap(estimator).final, "decision_function_shape")


def _inner(estimator: Any) -> Any:
    if isinstance(estimator, _Stepwise):
        return estimator.pipeline
    if isinstance(estimator, FrozenEstimator):
        return estimator.estimator
    if isinstance(estimator, Pipeline):
        return estimator.steps[-1][1]
    if is_a(estimator, *_THRESHOLDED):
        return getattr(estimator, "estimator_", estimator.estimator)
    return getattr(estimator, "best_estimator_", None)


def _flatten(steps: Any) -> list[Any]:
    flat = []
    for step in steps:
        if isinstance(step, FrozenEstimator):
            flat += _flatten([step.estimator])
        elif isinstance(step, Pipeline):
            flat += _flatten(inner for _, inner in step.steps)
        elif step not in (None, "passthrough"):
            flat.append(step)
    return flat


def _overrides_predict(model: Any) -> bool:
    packages = {
        kind.__module__.partition(".")[0]
        for kind in type(model).__mro__
        if "predict" in vars(kind)
    }
    patched = "predict" in getattr(model, "__dict__", ())
    return len(packages) + patched > 1


def _takes_precomputed_pairs(estimator: Any) -> bool:
    parts = unwrap(estimator)
    first = (*parts.steps, parts.final)[0]
    options = (getattr(first, name, None) for name in ("kernel", "metric"))
    return any(isinstance(o, str) and o == "precomputed" for o in options)
