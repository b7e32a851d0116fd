"""Reading a model's settings, and writing them for a legend or a caption."""

import inspect
from contextlib import suppress
from functools import cache
from numbers import Real

from fitplot._core.types import Part

_MOST_SETTINGS = 8  # of one step, since a caption is a short paragraph
_LONGEST_VALUE = 30  # characters, which hold a network's layers or a few class weights
_WITHOUT_EFFECT = ("n_jobs", "silent", "sparse_output", "verbose", "verbosity")

Parameters = list[tuple[str, Part]]  # names, which may repeat, and values


def nested_parameters(step: Part) -> Parameters:
    """List a step's parameters, with those of inner models under their last names."""
    given = _get_params(step).items()
    return [(path.rpartition("__")[2], value) for path, value in given]


def simple_settings(parameters: Parameters) -> list[str]:
    """Write those that are text, numbers or None as "parameter=value"."""
    return [
        _setting(name, value)
        for name, value in parameters
        if isinstance(value, str | int | float | None)
    ]


def as_call(step: Part) -> str:
    """Write a step with the settings that are not its defaults: "SVC(gamma=1)"."""
    defaults = _defaults(step.__class__)
    changed = []
    for name, value in _get_params(step).items():
        if "__" in name or name in _WITHOUT_EFFECT:
            continue
        text = _setting(name, _shown(value))
        if text != _setting(name, _shown(defaults.get(name))):
            changed.append(text)
    if len(changed) > _MOST_SETTINGS:
        changed[_MOST_SETTINGS:] = ["..."]
    name = type(step).__name__
    return f"{name}({', '.join(changed)})" if changed else name


def _get_params(step: Part) -> dict[str, Part]:
    """Return a step's `get_params`, in which nested ones are called "outer__inner"."""
    # Hand-written models often lack get_params, or the attributes that it reads.
    with suppress(AttributeError, RuntimeError):
        return step.get_params()
    return {}


def _setting(name: str, value: object) -> str:
    """Write "parameter=value", with a float rounded to three digits."""
    if isinstance(value, float):
        value = float(f"{value:.3g}")  # which prints as 1000.0, not as 1e+03
    return f"{name}={value}"


def _shown(value: Part) -> object:
    """Return a setting's value if it is short, an inner model's call, or else "..."."""
    if isinstance(value, str | Real | None):
        return value
    if isinstance(value, tuple | dict) and len(repr(value)) <= _LONGEST_VALUE:
        return value
    if callable(value) and hasattr(value, "__name__"):  # a function or a class
        return value.__name__
    return as_call(value) if hasattr(value, "get_params") else "..."


@cache
def _defaults(own_class: type) -> dict[str, object]:
    """Return the defaults of a constructor, and of those that it passes keywords to."""
    defaults: dict[str, object] = {}
    for base in reversed(own_class.__mro__):
        constructor = vars(base).get("__init__")
        if inspect.isfunction(constructor):
            parameters = inspect.signature(constructor).parameters
            defaults |= {name: own.default for name, own in parameters.items()}
    return defaults
