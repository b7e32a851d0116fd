"""Models of other libraries, given scikit-learn's conventions.

None of these libraries is imported here: whoever has such a model has imported it.
"""

import re
import sys
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from fitplot._core.types import Array, Column, Estimator, Floats, Label, Rows


def adapted(estimator: Any) -> Estimator:
    """Return the estimator itself, or an adapter for its library."""
    libraries = {kind.__module__.partition(".")[0] for kind in type(estimator).__mro__}
    if "statsmodels" in libraries:
        return _adapt_statsmodels(estimator)
    if "torch" in libraries and not hasattr(estimator, "predict"):
        return TorchModule(estimator)
    return estimator


class TorchModule:
    """A bare network as a function of X, without dropout or gradients."""

    def __init__(self, module: Any) -> None:
        self._module, self.__name__ = module, type(module).__name__

    def __call__(self, rows: Any) -> Array:
        torch, module = sys.modules["torch"], self._module
        dense = np.asarray(rows.toarray() if hasattr(rows, "nnz") else rows)
        inputs = torch.tensor(np.c_[dense].astype(float))  # a vector is one column
        modes = {part: part.training for part in module.modules()}
        try:
            with torch.no_grad():
                like = next(module.parameters(), torch.empty(0))  # its dtype and device
                return module.eval()(inputs.to(like)).cpu().numpy()
        finally:
            for part, was_training in modes.items():
                part.training = was_training


class StatsmodelsFit:
    """The results of a statsmodels fit, from a formula or from arrays."""

    def __init__(self, results: Any) -> None:
        self._results, self._model = results, results.model
        self.__name__ = type(self._model).__name__
        self._terms = str(getattr(self._model, "formula", "")).partition("~")[2]

    def predict(self, rows: Rows) -> Array:
        return np.asarray(self._results.predict(self._exog(rows)))

    def interval(self, rows: Rows, level: float, with_noise: bool) -> Floats:
        """Return its own lower and upper bounds, which keep any robust errors."""
        is_even = np.ptp(getattr(self._model, "weights", 1)) == 0
        if with_noise and not (self.__name__ in ("OLS", "WLS") and is_even):
            raise ValueError(
                f"band='prediction' needs one known variance of the noise. Got a "
                f"{self.__name__} fit, which has none. Use band='confidence'."
            )
        if not hasattr(self._results, "get_prediction"):
            raise self._no_interval()
        found = self._results.get_prediction(self._exog(rows))
        noise = {"obs": True} if with_noise else {}
        return np.asarray(found.conf_int(alpha=1 - level, **noise))

    def uses(self, columns: list[Column]) -> list[bool]:
        """Flag the columns of a frame that its formula, or its own frame, names."""
        if self._terms:
            return [self._mentions(r"(?<![\w.])", column) for column in columns]
        has_all = set(self._exog_names) <= set(columns)
        return [column in self._exog_names or not has_all for column in columns]

    def encodes(self, column: Column) -> bool:
        """Whether its formula has the term ``C(column)``."""
        return self._mentions(r"\bC\(\s*(Q\(.)?", column)

    def _mentions(self, before: str, column: Column) -> bool:
        return bool(
            re.search(rf"{before}{re.escape(str(column))}(?![\w(])", self._terms)
        )

    @property
    def _exog_names(self) -> list[str]:
        return [name for name in self._model.exog_names if name != "const"]

    def _exog(self, rows: Any) -> Rows:
        """Hand a formula a pandas frame, and other fits a matrix with a constant."""
        frame = nw.from_native(rows, allow_series=True, pass_through=True)
        frame = frame.to_frame() if isinstance(frame, nw.Series) else frame
        is_frame = isinstance(frame, nw.DataFrame)
        if self._terms and not is_frame:
            raise TypeError(
                "X must be a data frame for a model that was fitted from a formula. "
                f"Got {type(rows).__name__}. Pass the frame with its named columns."
            )
        if self._terms:
            return frame.to_pandas().reset_index(drop=True)
        if is_frame and set(self._exog_names) <= set(frame.columns):
            rows = frame[:, [frame.columns.index(name) for name in self._exog_names]]
        matrix, fitted = np.array(rows, dtype=float), self._model.exog
        matrix = matrix.reshape(len(matrix), -1)
        if matrix.shape[1] == fitted.shape[1] - 1:  # X as it was before add_constant
            for j in np.flatnonzero(np.ptp(fitted, axis=0) == 0)[:1]:
                matrix = np.insert(matrix, j, fitted[0, j], axis=1)
        return matrix

    def _no_interval(self) -> ValueError:
        return ValueError(
            f"band needs the fit's own get_prediction. Got a {self.__name__} fit, for "
            "which statsmodels gives none. Leave the band out."
        )


class StatsmodelsClassifier(StatsmodelsFit):
    """A fit whose `predict` gives probabilities: Logit, MNLogit, a binomial GLM."""

    def __init__(self, results: Any) -> None:
        super().__init__(results)
        levels = self._levels()
        self.classes_ = np.array(levels or [0, 1])
        # Of a categorical outcome, a binomial GLM models the first level.
        self._is_of_first = bool(levels) and self.__name__ == "GLM"

    def predict_proba(self, rows: Rows) -> Floats:
        risks = super().predict(rows)
        if risks.ndim == 2:
            return risks
        return np.column_stack([1 - risks, risks])[:, :: -1 if self._is_of_first else 1]

    def predict(self, rows: Rows) -> Array:
        risks = self.predict_proba(rows)
        labels = self.classes_[risks.argmax(axis=1)]
        is_unknown = np.isnan(risks).any(axis=1)
        return (
            np.where(is_unknown, np.array(None), labels) if is_unknown.any() else labels
        )

    def interval(self, rows: Rows, level: float, with_noise: bool) -> Floats:
        """Bound the probability of the second class."""
        if self.__name__ == "MNLogit":
            raise self._no_interval()
        bounds = super().interval(rows, level, with_noise)
        return 1 - bounds[:, ::-1] if self._is_of_first else bounds

    def _levels(self) -> list[Label]:
        """List the labels of a categorical outcome, in the order of its columns."""
        outcome = self._model.data.orig_endog
        if self._terms and outcome.shape[1:] > (1,):  # columns named "outcome[level]"
            parts = [str(name)[:-1].partition("[") for name in outcome.columns]
            name = re.sub(r"^C\((\w+).*", r"\1", parts[0][0])
            real = {str(value): value for value in self._model.data.frame.get(name, ())}
            return [real.get(level, level) for _, _, level in parts]
        if self.__name__ != "MNLogit":
            return []
        if np.size(outcome) > len(outcome):  # one-hot
            return list(range(outcome.shape[1]))
        order = getattr(
            outcome.dtype if outcome.ndim == 1 else None, "categories", None
        )
        return np.unique(outcome).tolist() if order is None else list(order)


def _adapt_statsmodels(results: Any) -> StatsmodelsFit:
    if not hasattr(results, "model"):
        raise TypeError(
            "estimator must be the result of a statsmodels fit. Got the unfitted "
            f"{type(results).__name__}. Pass model.fit()."
        )
    model = results.model
    kinds = {type(part).__name__ for part in (model, getattr(model, "family", None))}
    is_binary = np.isin(model.endog, (0, 1)).all()
    if "MNLogit" in kinds or (is_binary and kinds & {"Logit", "Probit", "Binomial"}):
        return StatsmodelsClassifier(results)
    return StatsmodelsFit(results)
