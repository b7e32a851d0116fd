"""What an estimator is made of, as its attributes tell. Nothing here calls it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np
from sklearn.pipeline import Pipeline

from fitplot._core.arrays import plain
from fitplot._core.model.adapters import TorchModule, adapted, library
from fitplot._core.model.settings import (
    Parameters,
    as_call,
    nested_parameters,
    simple_settings,
)
from fitplot._core.model.statsmodels_fit import StatsmodelsFit
from fitplot._core.names import Description
from fitplot._core.prose import series
from fitplot._core.types import Estimator, Label, Part

_KNOWN_LIBRARIES = {"sklearn", "imblearn", "xgboost", "lightgbm"}
_METHODS = ("predict", "predict_proba", "decision_function")
_SEMI_SUPERVISED = ("LabelPropagation", "LabelSpreading", "SelfTrainingClassifier")
THRESHOLDED = ("FixedThresholdClassifier", "TunedThresholdClassifierCV")
SEVERAL_OUTPUTS = (
    "estimator must give each row one class. Got multi-label or multi-output "
    "predictions. Draw one output at a time, such as "
    "lambda X: estimator.predict(X)[:, 0]."
)


class Anatomy:
    """An estimator, taken out of its pipelines and searches."""

    def __init__(self, estimator: Estimator) -> None:
        self.estimator: Part = adapted(estimator)
        # The estimator, the model that it wraps, and so on down to the final one.
        self._layers = _unwrapped(self.estimator)
        *self.wrappers, self.final = self._layers
        self.steps: list[Part] = []  # the transformers before `final`, in order
        for wrapper in self.wrappers:
            if isinstance(wrapper, Pipeline):
                self.steps += flattened(step for _, step in wrapper.steps[:-1])
        self.parts = [*self.steps, self.final]

        self.name: str = getattr(self.final, "__name__", type(self.final).__name__)
        methods = ("fit", *_METHODS)
        self.is_function = not any(hasattr(self.estimator, name) for name in methods)
        self.is_network = isinstance(self.final, TorchModule)
        self.statsmodels: StatsmodelsFit | None = None
        if isinstance(self.final, StatsmodelsFit):
            self.statsmodels = self.final

    @property
    def has_steps(self) -> bool:
        """Whether it transforms the rows before its final model sees them."""
        return bool(self.steps)

    # What it is called

    @cached_property
    def description(self) -> Description:
        """Its name, steps and simple settings, to tell it from others in a legend."""
        settings = {
            type(part).__name__: simple_settings(parameters)
            for part, parameters in zip(self.parts, self._by_part, strict=True)
        }
        name = self.name.replace("<lambda>", "Function")
        return Description(name, settings, self._in_words())

    def _in_words(self) -> str:
        """Say what it is, with what a reader needs to make it again."""
        if self.is_network:
            return f"a PyTorch network ({self.name})"
        if self.is_function:
            return (
                "a function" if self.name == "<lambda>" else f"the function {self.name}"
            )
        if self.statsmodels:
            return self.statsmodels.in_words
        final = as_call(self.final)
        steps = dict.fromkeys(map(as_call, _transformers(self.steps)))  # each once
        return f"{final} after {series(steps)}" if steps else final

    @property
    def remarks(self) -> list[str]:
        """Sentences for a caption, on what its predictions leave out."""
        return self.statsmodels.remarks if self.statsmodels else []

    # How it is set

    @cached_property
    def _by_part(self) -> list[Parameters]:
        """The parameters of each of the `parts`, read once since that is slow."""
        return [nested_parameters(part) for part in self.parts]

    @property
    def parameters(self) -> Parameters:
        """The names and values of the parameters of all parts, however nested."""
        return [pair for own in self._by_part for pair in own]

    @property
    def parameter_values(self) -> list[Part]:
        """Their values alone, among which are any inner models and functions."""
        return [value for _, value in self.parameters]

    @cached_property
    def final_parameters(self) -> dict[str, Part]:
        """Those of the final model alone, however nested."""
        return dict(self._by_part[-1])

    # What its answers are

    @cached_property
    def estimator_type(self) -> str | None:
        """What its tags call it, such as "classifier"; None without tags."""
        if self.statsmodels:
            return "classifier" if self.classes else "regressor"
        with suppress(AttributeError):  # also from a mixin without BaseEstimator
            return self.final.__sklearn_tags__().estimator_type
        return None

    @property
    def is_clusterer(self) -> bool:
        """Whether it numbers clusters, as a mixture does too."""
        return self.estimator_type in ("clusterer", "density_estimator")

    @property
    def is_detector(self) -> bool:
        """Whether it answers -1 for an outlier and 1 for an inlier."""
        return self.estimator_type == "outlier_detector"

    @property
    def is_semi_supervised(self) -> bool:
        """Whether it takes -1 in y for "no label"."""
        return is_a(self.final, *_SEMI_SUPERVISED)

    @cached_property
    def classes(self) -> list[Label]:
        """The labels of its `classes_`, or none."""
        classes = getattr(self.estimator, "classes_", None)
        if classes is None:
            return []
        if any(map(np.ndim, classes)):
            raise ValueError(SEVERAL_OUTPUTS)
        return [plain(label) for label in classes]

    @cached_property
    def known_answers(self) -> list[Label]:
        """Its classes, a detector's -1 and 1, or the numbers of its clusters."""
        if self.classes:
            return self.classes
        if self.is_detector:
            return [-1, 1]
        means = getattr(self.final, "means_", ())  # of a mixture
        centres = getattr(self.final, "cluster_centers_", means)
        return list(range(len(centres)))

    # How far its library vouches for it

    @cached_property
    def follows_conventions(self) -> bool:
        """Whether it and its wrappers come from a library whose behaviour is known."""
        return all(map(_is_known, self._layers))

    @cached_property
    def overrides_predict(self) -> bool:
        """Whether a subclass replaces a library's `predict`, or a score under it."""
        return any(_overrides(own, name) for own in self._layers for name in _METHODS)

    @property
    def is_standard(self) -> bool:
        """Whether it predicts just as a known library does."""
        return self.follows_conventions and not self.overrides_predict

    @property
    def runs_users_code(self) -> bool:
        """Whether any part of it, however nested, is not a known library's."""
        if self.statsmodels:
            return self.statsmodels.calls_functions
        # A class, such as an encoder's dtype, is callable too.
        values = [own for own in self.parameter_values if not isinstance(own, type)]
        inner = [value for value in values if hasattr(value, "fit")]
        is_known = self.is_standard and all(map(_is_known, self.steps + inner))
        return not is_known or any(map(callable, values))


def is_a(estimator: Part, *names: str) -> bool:
    """Like `isinstance` for scikit-learn's classes, without the time to import them."""
    bases = type(estimator).__mro__
    return any(base.__name__ in names and library(base) == "sklearn" for base in bases)


def flattened(steps: Iterable[Part]) -> Iterator[Part]:
    """Open nested pipelines. Samplers act only in `fit`, so they are left out."""
    for step in steps:
        if is_a(step, "FrozenEstimator"):
            yield from flattened([step.estimator])
        elif isinstance(step, Pipeline):
            yield from flattened(inner for _, inner in step.steps)
        elif step not in (None, "passthrough") and not hasattr(step, "fit_resample"):
            yield step


def _transformers(steps: Iterable[Part]) -> Iterator[Part]:
    """Give the steps, with those inside a ColumnTransformer in its place."""
    for step in flattened(steps):
        if is_a(step, "ColumnTransformer"):
            named = [transformer for _, transformer, _ in step.transformers]
            yield from _transformers([*named, step.remainder])
        elif step != "drop":
            yield step


def _unwrapped(estimator: Part) -> list[Part]:
    """List an estimator, the model that it passes its calls to, and so on inwards."""
    if is_a(estimator, "FrozenEstimator"):
        inner = estimator.estimator
    elif isinstance(estimator, Pipeline):
        _, inner = estimator.steps[-1]
    elif is_a(estimator, *THRESHOLDED):
        inner = getattr(estimator, "estimator_", estimator.estimator)
    else:
        inner = getattr(estimator, "best_estimator_", None)
    return [estimator] if inner is None else [estimator, *_unwrapped(inner)]


def _is_known(part: Part) -> bool:
    return library(type(part)) in _KNOWN_LIBRARIES


def _overrides(estimator: Part, name: str) -> bool:
    """Whether a method is defined twice: by two packages, or on the instance too."""
    bases = type(estimator).__mro__
    owners = {library(base) for base in bases if name in vars(base)}
    owners.discard("imblearn")  # whose pipeline predicts as scikit-learn's does
    if name in getattr(estimator, "__dict__", ()):
        owners.add("the instance")
    return len(owners) > 1
