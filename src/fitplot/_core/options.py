"""Declaring, checking and passing on keywords."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import wraps
from numbers import Real
from typing import Any, Literal, Self, TypeVar, cast, get_args, get_origin

import numpy as np

from fitplot._core.prose import listing

Decorated = TypeVar("Decorated", bound=Callable[..., object])
Keywords = dict[str, Any]


@dataclass(frozen=True)
class BaseOptions:
    """Keywords that say what to compute; a subclass declares them as its fields.

    A field of a `Literal` type is checked against its choices. A keyword that
    figures share has one check, found by its name.
    """

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if get_origin(field.type) is Literal:
                check_choice(field.name, value, field.type)
            elif field.name in _SHARED_CHECKS:
                _SHARED_CHECKS[field.name](value)

    @classmethod
    def split(cls, keywords: Mapping[str, object]) -> tuple[Self, Keywords]:
        """Make options of the keywords that are fields, and return the others too."""
        others = dict(keywords)
        names = [field.name for field in fields(cls) if field.init]
        own = {name: others.pop(name) for name in names if name in others}
        return cls(**own), others


def shows_options(*sources: Callable[..., object]) -> Callable[[Decorated], Decorated]:
    """Name in a function's signature the options that it takes as ``**keywords``.

    They are the parameters with defaults of some `sources`: an options class, or a
    display's `plot`. So `help`, notebooks and the reference show them, and they are
    still declared once.
    """

    def decorate(function: Decorated) -> Decorated:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        shown = {parameter.name: parameter for parameter in own}
        for source in sources:
            for name, option in inspect.signature(source).parameters.items():
                if option.default is not option.empty:
                    shown.setdefault(name, option.replace(kind=option.KEYWORD_ONLY))
                elif option.kind is option.VAR_KEYWORD:
                    shown[name] = option
        ordered = sorted(shown.values(), key=lambda parameter: parameter.kind)
        signature = signature.replace(parameters=ordered)

        @wraps(function)  # anew, since displays may share one function
        def call(*arguments: object, **keywords: object) -> object:
            signature.bind_partial(**keywords)  # refuses any that it does not show
            return function(*arguments, **keywords)

        vars(call)["__signature__"] = signature
        return cast(Decorated, call)

    return decorate


def check_choice(argument: str, got: object, literal: object) -> None:
    """Refuse a value that is not among those of a `Literal` type."""
    choices = get_args(literal)
    if not isinstance(got, str | None) or got not in choices:
        raise ValueError(f"{argument} must be one of {listing(choices)}. Got {got!r}.")


def check_level(level: object) -> None:
    if not (isinstance(level, Real) and 0 < float(level) < 1):
        raise ValueError(f"level must be between 0 and 1, as 0.95 is. Got {level!r}.")


def check_digits(digits: object) -> None:
    if not isinstance(digits, int | np.integer) or digits < 1:
        raise ValueError(f"digits must be a whole number from 1 up. Got {digits!r}.")


def _check_seed(random_state: Any) -> None:
    try:
        np.random.default_rng(random_state)
    except (TypeError, ValueError) as error:
        raise ValueError(
            "random_state must be a whole number from 0 up, a numpy Generator or None. "
            f"Got {random_state!r}."
        ) from error


_SHARED_CHECKS = {"level": check_level, "random_state": _check_seed}
