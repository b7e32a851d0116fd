"""Models of other libraries, given scikit-learn's conventions or refused.

None of these libraries is imported here: whoever has such a model has imported it.
"""

import sys
from copy import deepcopy

import numpy as np
from scipy import sparse

from fitplot._core.model.probabilities import are_in_unit_range
from fitplot._core.model.statsmodels_fit import read_statsmodels
from fitplot._core.types import Array, Floats, Native, Part

# Enough to push any logit out of [0, 1], and too little to overflow a deep network.
_WEIGHT_FACTORS = (10, -10)
_ROWS_TRIED = 64  # with such weights, nearly any one row would show it


def adapted(estimator: Part) -> Part:
    """Return the estimator itself, or an adapter for its library."""
    libraries = libraries_of(estimator)
    if "statsmodels" in libraries:
        return read_statsmodels(estimator)
    if "xgboost" in libraries and type(estimator).__name__ == "Booster":
        raise TypeError(
            "estimator must predict from X itself. Got a native XGBoost Booster, whose "
            "predict takes a DMatrix. Pass the function booster.inplace_predict."
        )
    is_network = "torch" in libraries and callable(estimator)
    if is_network and not hasattr(estimator, "predict"):
        return TorchModule(estimator)
    return estimator


def library(own_class: type) -> str:
    """Name the package that defines a class, such as "sklearn"."""
    return own_class.__module__.partition(".")[0]


def libraries_of(part: Part) -> set[str]:
    """Name the packages that define an object's class and all of its bases."""
    return {library(base) for base in type(part).__mro__}


def is_catboost(part: Part) -> bool:
    return hasattr(part, "get_cat_feature_indices")


def dense_floats(rows: Native) -> Floats:
    """Convert rows of any container, a sparse one too, to an array of floats."""
    dense = rows.toarray() if sparse.issparse(rows) else rows
    return np.asarray(dense, dtype=float)


class TorchModule:
    """A bare network as a function of X, without dropout or gradients."""

    def __init__(self, module: Part) -> None:
        self._module = module
        self.__name__ = type(module).__name__

    def __call__(self, rows: Native) -> Array:
        torch = sys.modules["torch"]
        module = self._module
        inputs = torch.tensor(np.c_[dense_floats(rows)])  # a vector as one column
        modes = {part: part.training for part in module.modules()}
        try:
            with torch.no_grad():
                like = next(module.parameters(), torch.empty(0))  # its dtype and device
                module.eval()
                return module(inputs.to(like)).cpu().numpy()
        finally:
            for part, was_training in modes.items():
                part.training = was_training

    def is_bounded(self, rows: Native) -> bool:
        """Whether its outputs stay in [0, 1] in copies with much larger weights.

        Those of a last sigmoid or softmax do, and logits do not.
        """
        some = dense_floats(rows)[:_ROWS_TRIED]
        for factor in _WEIGHT_FACTORS:
            louder = deepcopy(self._module)
            for weights in louder.parameters():
                weights.detach().mul_(factor)
            if not are_in_unit_range(TorchModule(louder)(some)):
                return False
        return True
