"""What the formulas for bands need to know of a model's coefficients."""

from functools import cached_property

import numpy as np

from fitplot._core.model.adapters import dense_floats
from fitplot._core.model.anatomy import is_a
from fitplot._core.model.model import Model
from fitplot._core.types import Floats, Part, Rows
from fitplot._core.wald import Covariance, sandwich

MOST_COLUMNS = 2000  # a covariance takes time as their cube
_NO_PENALTY = 1e-6  # a strength up to which the penalty is only a formality
_STEP = 1e-5  # of a numerical derivative, in standard errors of the coefficient


def is_least_squares(model: Model) -> bool:
    """Whether the last step is least squares, plain or with a normal prior."""
    final = model.final
    if has_normal_prior(model):
        has_formula = final.coef_.size <= MOST_COLUMNS
    else:
        has_formula = is_a(final, "LinearRegression") and not final.positive
    return has_formula and _is_as_fitted(model)


def has_normal_prior(model: Model) -> bool:
    """Whether the last step is a Bayesian linear regression."""
    return is_a(model.final, "ARDRegression", "BayesianRidge")


def is_logistic(model: Model) -> bool:
    """Whether the last step is a binary logistic regression by maximum likelihood."""
    final = model.final
    if not is_a(final, "LogisticRegression") or len(model.classes) > 2:
        return False
    is_plain = final.class_weight is None and final.coef_.size <= MOST_COLUMNS
    return is_plain and _is_unpenalised(model.final_parameters) and _is_as_fitted(model)


def _is_unpenalised(settings: dict[str, Part]) -> bool:
    """Read a logistic regression's parameters, as any scikit-learn names them."""
    if settings.get("penalty", "") is None:
        return True
    C = settings.get("C", "deprecated")  # from 1.10, alpha is 1 / C
    strength = settings.get("alpha", np.inf) if C == "deprecated" else 1 / C
    return strength <= _NO_PENALTY


def _is_as_fitted(model: Model) -> bool:
    """Whether the last step answers for itself, and learnt from what it is now handed.

    A sampler or a `TargetEncoder` hands over other rows in `fit` than afterwards.
    """
    parts = [*model.steps, *model.parameter_values]
    for wrapper in model.wrappers:  # since `model.steps` leaves samplers out
        parts += [step for _, step in getattr(wrapper, "steps", ())]
    for part in parts:
        if is_a(part, "TargetEncoder") or hasattr(part, "fit_resample"):
            return False
    return not model.overrides_predict


class LinearStep:
    """The last step of a least-squares or logistic model, with p coefficients."""

    def __init__(self, model: Model) -> None:
        final = model.final
        self._model = model
        self.coefficients: Floats = np.ravel(final.coef_)
        self.intercept: Floats = final.intercept_
        self.has_intercept: bool = final.fit_intercept
        # Only the exact solver records these, of the centred columns.
        self.rank: int | None = getattr(final, "rank_", None)
        self.singular_values: Floats | None = getattr(final, "singular_", None)
        self.has_prior = has_normal_prior(model)
        if self.has_prior:
            self.noise_variance: float = 1 / final.alpha_
            self.prior_precision: Floats = final.lambda_
            self.column_means: Floats = final.X_offset_
        self._is_used: Floats | bool = True
        if is_a(final, "ARDRegression"):
            self._is_used = final.lambda_ < final.threshold_lambda

    def columns(self, rows: Rows) -> Floats:
        """Return what the step is handed, (n, p), with zeros where ARD has pruned."""
        return dense_floats(self._model.transform(rows)) * self._is_used


class StatsmodelsCoefficients:
    """The p coefficients of a statsmodels fit, and how its predictions follow them."""

    def __init__(self, model: Model) -> None:
        self._fit = model.final
        results = model.final.results
        self._results = results
        self.values = np.asarray(results.params)
        self.covariance_type: str = results.cov_type
        self.is_robust = self.covariance_type != "nonrobust"
        self.is_ols: bool = model.final.is_ols
        freedom = results.df_resid if results.use_t else np.inf
        self.covariance = Covariance.of(np.asarray(results.cov_params()), freedom)

    def gradient(self, rows: Rows) -> Floats:
        """Return the derivative of each row's prediction by each coefficient, (n, p).

        For least squares, that is the design matrix.
        """
        if self.is_ols:
            return self._predict(rows, np.eye(len(self.values)))
        steps = _STEP * np.asarray(self._results.bse)
        fitted = self.values[:, None]
        nudges = np.diag(steps)  # each column moves one coefficient
        above = self._predict(rows, fitted + nudges)
        below = self._predict(rows, fitted - nudges)
        return (above - below) / (2 * steps)

    def _predict(self, rows: Rows, coefficients: Floats) -> Floats:
        """Predict with each column of `coefficients` (p, k) in place of the fit's."""
        from statsmodels.base.model import Results

        other = Results(self._results.model, coefficients)
        return np.asarray(other.predict(self._fit.exog(rows)))

    # The rest is for ordinary least squares only.

    @property
    def sigma(self) -> float:
        """The standard deviation of the noise."""
        return self._results.scale**0.5

    def leverage(self, rows: Rows) -> Floats:
        """Return the diagonal of the hat matrix at these rows, (n,)."""
        return np.sum((self.gradient(rows) @ self._whitener) ** 2, axis=1)

    def textbook_covariance(self, is_robust: bool) -> Covariance:
        """Return the HC3 or the classic covariance, whatever the fit's own is."""
        results = self._results
        whitener = self._whitener
        if not is_robust:
            return Covariance(self.sigma * whitener, results.df_resid)
        basis = results.model.exog @ whitener
        meat = sandwich(basis, np.asarray(results.resid), None, self.sigma)
        return Covariance(whitener @ meat, results.df_resid)

    @cached_property
    def _whitener(self) -> Floats:
        """The (p, p) matrix that makes the design's columns orthonormal."""
        return Covariance.of(np.asarray(self._results.normalized_cov_params)).root
