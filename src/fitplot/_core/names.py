"""Names for several models in one figure."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

_MOST_DETAILS = 3  # steps and settings in one name, which must fit a legend

Given = TypeVar("Given")


class Description(NamedTuple):
    """What can tell a model from others, as plain text."""

    name: str
    settings: dict[str, list[str]]  # "parameter=value", by the class of each step
    in_words: str = ""  # for a caption, as in "SVC(gamma=1) after StandardScaler"

    def called(self, name: str | None) -> str:
        """Write it in words, after any other `name`: "Forest (ExtraTreesRegressor)"."""
        return self.in_words if name == self.name else f"{name} ({self.in_words})"


def by_name(
    given: Given, argument: str, name: str | None = None
) -> dict[str | None, Given]:
    """Read a dict of models or scores by name, or a single one under `name`."""
    if not isinstance(given, Mapping):
        return {name: given}
    named: dict[str | None, Given] = {str(key): value for key, value in given.items()}
    if not named or len(named) < len(given):
        raise ValueError(
            f"A dict as {argument} must hold at least one model, each under its own "
            f"name. Got the names {list(given)}."
        )
    return named


def distinct_names(models: Sequence[Description]) -> list[str]:
    """Name each model; namesakes get the steps and settings in which they differ."""
    names = [_detailed_name(model, models) for model in models]
    # What is left differs only in the rows of its fit, or in settings that are hidden.
    numbered = []
    for k, name in enumerate(names, start=1):
        number = names[:k].count(name)
        numbered.append(f"{name} {number}" if names.count(name) > 1 else name)
    return numbered


def _detailed_name(model: Description, models: Sequence[Description]) -> str:
    """Add to a model's name the steps and settings that some namesake lacks."""
    namesakes = [other.settings for other in models if other.name == model.name]
    details = []
    for step, own in model.settings.items():
        peers = [settings[step] for settings in namesakes if step in settings]
        if len(peers) < len(namesakes):
            details.append(step)
        details += [text for text in own if any(text not in peer for peer in peers)]
    shown = ", ".join(details[:_MOST_DETAILS])
    return f"{model.name} ({shown})" if shown else model.name
