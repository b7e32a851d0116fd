"""What shape a model's predictions have, as its parts and their settings tell."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from fitplot._core.model.anatomy import THRESHOLDED, Anatomy, is_a
from fitplot._core.types import Array, Part

_POLYNOMIAL_MODELS = ("GaussianNB", "QuadraticDiscriminantAnalysis", "SVC", "NuSVC")
_POLYNOMIAL_STEPS = ("StandardScaler", "RobustScaler", "PCA", "PolynomialFeatures")
_LOG_LOSSES = ("poisson", "gamma", "tweedie")


class Threshold(NamedTuple):
    """Where a wrapper cuts a score, in place of the usual 0.5 or 0."""

    value: float
    is_probability: bool
    is_for_first: bool  # the first class, instead of the second


class Traits(Anatomy):
    """The facts about an estimator that choose how a figure is computed."""

    # Its link and its cut

    @property
    def has_log_link(self) -> bool:
        """Whether it models the logarithm of its prediction, so effects multiply."""
        final = self.final
        if self.statsmodels:
            return self.statsmodels.has_log_link
        if is_a(final, "PoissonRegressor", "GammaRegressor"):
            return True
        if is_a(final, "TweedieRegressor"):
            return final.power > 0 if final.link == "auto" else final.link == "log"
        if is_a(final, "TransformedTargetRegressor"):
            return final.inverse_func is np.exp
        # XGBoost puts a prefix before the name of a loss, as in "count:poisson".
        loss = getattr(final, "objective", getattr(final, "loss", ""))
        return str(loss).endswith(_LOG_LOSSES)

    @property
    def predicts_rates(self) -> bool:
        """Whether it was fitted with an exposure, and predicts for one unit of it."""
        return self.statsmodels.has_offset if self.statsmodels else False

    @property
    def predicts_quantile(self) -> bool:
        """Whether its name or a setting, such as its loss, speaks of a quantile."""
        settings = [value for value in self.parameter_values if isinstance(value, str)]
        return "quantile" in " ".join([self.name, *settings]).lower()

    @property
    def has_cutter(self) -> bool:
        """Whether a wrapper cuts its score, even if at the usual threshold."""
        return self._cutter is not None

    @cached_property
    def _cutter(self) -> Part:
        """The outermost wrapper that cuts a score at a threshold, or None."""
        return next((own for own in self.wrappers if is_a(own, *THRESHOLDED)), None)

    @cached_property
    def threshold(self) -> Threshold | None:
        """The decision threshold, if a wrapper has moved it."""
        wrapper = self._cutter
        fixed = getattr(wrapper, "threshold", None)
        value = getattr(wrapper, "best_threshold_", fixed)
        if isinstance(value, str | None):  # there is no wrapper, or it says "auto"
            return None
        by_score = wrapper.response_method == "decision_function"
        is_probability = hasattr(wrapper, "predict_proba") and not by_score
        is_for_first = getattr(wrapper, "pos_label", None) == self.final.classes_[0]
        return Threshold(float(value), is_probability, bool(is_for_first))

    @property
    def breaks_ties(self) -> bool:
        """Whether scores settle a tied vote between pairs, not the classes' order."""
        return getattr(self.final, "break_ties", True)

    # Polynomials and steps

    @property
    def has_coefficients(self) -> bool:
        """Whether the final model is linear in the columns that it sees."""
        return hasattr(self.final, "coef_")

    @property
    def is_polynomial(self) -> bool:
        """Whether a polynomial rule that holds in one window holds in every other."""
        return (
            self.follows_conventions
            and (self.has_coefficients or is_a(self.final, *_POLYNOMIAL_MODELS))
            and all(is_a(step, *_POLYNOMIAL_STEPS) for step in self.steps)
        )

    @property
    def expects_polynomial(self) -> bool:
        """Whether a step raises its input to a degree, however faint the top terms."""
        return any(name == "degree" for name, _ in self.parameters)

    def why_no_polynomial(self) -> str | None:
        """Name a part that makes it no polynomial, which its values may not show.

        On a small window, a very wide RBF kernel equals one to the last digit.
        """
        for name, value in self.parameters:
            if name == "kernel" and value not in ("linear", "poly", "polynomial"):
                return f"the kernel {value!r}"
            if name == "activation" and value != "identity":
                return f"the activation {value!r}"
        if any(hasattr(step, "random_weights_") for step in self.steps):
            return "random Fourier features"
        return self.why_stepped

    @property
    def why_stepped(self) -> str | None:
        """Name a part of the final model that makes its score jump."""
        if "n_neighbors" in self.final_parameters:
            return "nearest neighbours"
        return "trees" if self.has_trees else None

    @property
    def has_trees(self) -> bool:
        """Whether it is one of scikit-learn's trees, or made of them."""
        return "max_leaf_nodes" in self.final_parameters

    # Support vector machines

    @property
    def has_margin(self) -> bool:
        """Whether it is a support vector machine, or made of them."""
        machine = self._machines[0]
        is_hinged = "hinge" in str(getattr(machine, "loss", ""))
        return is_hinged or hasattr(machine, "support_vectors_")

    @property
    def support_vectors(self) -> Array | sparse.spmatrix | None:
        """Those of all its machines, as `transform` gives rows: dense or sparse."""
        if not hasattr(self._machines[0], "support_vectors_"):
            return None
        each = [machine.support_vectors_ for machine in self._machines]
        return sparse.vstack(each) if sparse.issparse(each[0]) else np.vstack(each)

    @property
    def _machines(self) -> list[Part]:
        """The models that a multiclass wrapper has fitted, or else the final one."""
        is_several = is_a(self.final, "OneVsRestClassifier", "OneVsOneClassifier")
        return self.final.estimators_ if is_several else [self.final]
