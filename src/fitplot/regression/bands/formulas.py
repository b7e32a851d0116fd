"""Bands by formula: least squares, logistic regression, statsmodels and posteriors."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from fitplot._core.model.coefficients import (
    LinearStep,
    StatsmodelsCoefficients,
    has_normal_prior,
)
from fitplot._core.model.deviation import deviation, has_noise_by_row, is_process
from fitplot._core.model.refit import NoBandError
from fitplot._core.model.risk import Risk
from fitplot._core.types import Ask, Floats, Rows
from fitplot._core.wald import Covariance, critical_value, logistic_covariance
from fitplot.regression.bands import methods
from fitplot.regression.bands.least_squares import LeastSquares
from fitplot.regression.bands.methods import BandMethod
from fitplot.regression.bands.noise import Noise
from fitplot.regression.bands.task import SIDES, BandTask
from fitplot.regression.fit_set import FitSet

_ROWS_TRIED = 100  # to see whether a statsmodels fit has an interval
_ROUNDING = 1e-9  # a share of a row's error, or a risk, that counts as none


def least_squares_band(task: BandTask) -> FitSet:
    """Return the t or posterior interval, or where that is untrue the sandwich's."""
    is_weighted = task.data.weights is not None
    if is_weighted:
        rows = np.flatnonzero(task.data.weights_or_ones)
        task = replace(task, data=task.data.take(rows), kept=task.kept[rows])
    fit = LeastSquares(task)

    weights = fit.weights[task.sample]
    leverage = weights * task.data.X.evaluate(fit.leverage, task.sample)
    errors = _studentised(task.errors, leverage)
    if is_weighted and not task.has_noise:
        # The classic variance of the fit holds if the weights even out the noise.
        noise = Noise(task, task.sample, errors * np.sqrt(weights), weights)
    else:
        noise = Noise(task, task.sample, errors)

    is_bayesian = has_normal_prior(task.model)
    classic = methods.POSTERIOR if is_bayesian else methods.CLASSIC
    method = _variance_method(task, noise.is_varying, classic)
    covariance = fit.covariance(is_robust=method is not classic)
    margin = fit.margin(covariance)
    if task.has_noise:
        sigma = fit.sigma
        if is_weighted:  # weights have no scale, so a new row is like the others
            sigma = np.sqrt(task.errors @ task.errors / np.sum(1 - leverage))
        return _prediction_band(task, margin, sigma, covariance.freedom, noise, method)

    # Groups decide the variance, whatever the noise.
    remark = noise.sentence if task.data.groups is None else ""
    if is_bayesian:
        return _credible_band(task, margin, method, remark)
    return task.around(margin, method, remark)


def logistic_band(task: BandTask) -> FitSet:
    """Return the Wald band of the log-odds, turned into risks."""
    data = task.data
    step = LinearStep(task.model)
    sign = -1 if _is_of_first_class(task) else 1
    coefficients = sign * np.r_[step.coefficients, step.intercept]

    def design(rows: Rows) -> Floats:
        """Return the columns, and one for the intercept: of zeros if there is none."""
        columns = step.columns(rows)
        return np.column_stack([columns, np.full(len(columns), step.has_intercept)])

    own = data.X.evaluate(design)
    risks = special.expit(own @ coefficients)
    is_robust = task.options.noise == "varying"
    covariance = logistic_covariance(
        own, task.observed, risks, data.weights, data.groups, is_robust=is_robust
    )
    method = _variance_method(task, is_robust, methods.WALD)

    def gradient(rows: Rows) -> Floats:
        asked = design(rows)
        risks = special.expit(asked @ coefficients)
        return asked * (risks * (1 - risks))[:, None]

    def edges(asked: Floats) -> Floats:
        margins = SIDES * covariance.margin(asked, task.options.level)
        return special.expit(asked @ coefficients + margins).T

    if task.view.is_average:
        return _delta_band(task, gradient, covariance, method)
    return task.between(task.evaluate(design, edges, len(coefficients)).T, method)


@np.errstate(divide="ignore")  # statsmodels tries every link at 0
def statsmodels_band(task: BandTask, interval: Ask) -> FitSet:
    """Return the fit's own `interval`, (n, 2) for n rows. OLS follows the noise."""
    if task.data.groups is not None:
        raise ValueError(
            "groups cannot change a statsmodels band, which is the fit's own. Leave it "
            "out, and fit with cov_type='cluster' and cov_kwds={'groups': ...}."
        )
    _check_interval(task, interval)
    fit = StatsmodelsCoefficients(task.model)
    own = BandMethod("", f"{methods.STATSMODELS} (cov_type {fit.covariance_type}).")
    if fit.is_ols:
        return _ols_band(task, fit, own)
    if task.view.is_average:
        return _delta_band(task, fit.gradient, fit.covariance, own)
    edges = task.evaluate(interval).T
    if _is_of_first_class(task):
        edges = 1 - edges
    elif not task.inputs.is_risk:
        # Across the pole of an inverse link, both edges land on one side of the fit.
        edges[:, np.prod(edges - task.fits.prediction, axis=0) > 0] = np.nan
    return task.between(edges, own)


def deviation_band(task: BandTask) -> FitSet:
    """Return a normal interval from the `return_std` of the model's `predict`."""
    model = task.model

    def margin(with_noise: bool) -> Floats:
        deviations = task.evaluate(partial(deviation, model, with_noise))
        return critical_value(task.options.level) * deviations

    if not is_process(model):  # claim no more than is known
        return task.around(margin(task.has_noise), methods.OWN_DEVIATION, kind="band")
    if has_noise_by_row(model):
        return _credible_band(task, margin(False), methods.PROCESS)

    noise = Noise(task, task.sample, task.errors)
    if not noise.is_varying:
        if task.has_noise:
            return task.around(margin(True), methods.PROCESS, noise.sentence)
        return _credible_band(task, margin(False), methods.PROCESS, noise.sentence)

    # A process averages nearby rows, so its error grows with their noise.
    widened = margin(False) * np.maximum(noise.relative_size(), 1)
    if task.has_noise:
        return _local_noise_band(task, widened, noise, methods.PROCESS)
    method = methods.PROCESS._replace(label=methods.LOCAL_LABEL)
    return _credible_band(task, widened, method, noise.sentence, methods.WIDENED)


def _check_interval(task: BandTask, interval: Ask) -> None:
    """Refuse a statsmodels fit that has no interval, or gives NaN for one."""
    try:
        edges = task.data.X.evaluate(interval, task.sample[:_ROWS_TRIED])
    except ValueError as error:
        raise NoBandError(str(error)) from error
    if np.isnan(edges).all():
        raise NoBandError(
            f"band needs standard errors. Got a {task.model.name} fit whose own are "
            "NaN, as after fit_regularized. Fit with no penalty, or leave the band out."
        )


def _ols_band(task: BandTask, fit: StatsmodelsCoefficients, own: BandMethod) -> FitSet:
    """Treat statsmodels' OLS as any least squares, but keep a robust covariance."""
    leverage = task.data.X.evaluate(fit.leverage, task.sample)
    noise = Noise(task, task.sample, _studentised(task.errors, leverage))
    if fit.is_robust and task.options.noise != "constant":
        covariance = fit.covariance
        method = own
        remark = ""
    else:
        covariance = fit.textbook_covariance(noise.is_varying)
        method = methods.HC3 if noise.is_varying else methods.CLASSIC
        remark = noise.sentence
    margin = _margin(task, fit.gradient, covariance)
    if task.has_noise:
        freedom = covariance.freedom
        return _prediction_band(task, margin, fit.sigma, freedom, noise, method)
    return task.around(margin, method, remark)


def _prediction_band(
    task: BandTask,
    margin: Floats,
    sigma: float,
    freedom: float,
    noise: Noise,
    method: BandMethod,
) -> FitSet:
    """Add noise to the fit's `margin` (m,). If that is even, its SD is `sigma`."""
    if noise.is_varying:
        return _local_noise_band(task, margin, noise, method)
    scatter = critical_value(task.options.level, freedom) * sigma
    return task.around(np.hypot(margin, scatter), method, noise.sentence)


def _local_noise_band(
    task: BandTask, margin: Floats, noise: Noise, method: BandMethod
) -> FitSet:
    """Add uneven noise to the fit's `margin` (m,)."""
    # The noise is most of such a band, so the legend names that alone.
    method = method._replace(label=methods.LOCAL_LABEL)
    margins = np.hypot(margin, noise.margins())
    return task.around(margins, method, noise.sentence, methods.LOCAL_NOISE)


def _credible_band(
    task: BandTask, margin: Floats, method: BandMethod, *remarks: str
) -> FitSet:
    """Name a Bayesian band, for which "posterior" would say the same twice."""
    if method.label == methods.POSTERIOR.label:
        method = method._replace(label="")
    return task.around(margin, method, *remarks, kind="credible band")


def _delta_band(
    task: BandTask, gradient: Ask, covariance: Covariance, method: BandMethod
) -> FitSet:
    """Bound an average by the delta method, given each row's `gradient` (n, p)."""
    margin = _margin(task, gradient, covariance)
    if not task.inputs.is_risk:
        return task.around(margin, method, methods.DELTA)
    # On the log-odds, so that the edges stay within 0 and 1.
    risks = task.fits.prediction.clip(_ROUNDING, 1 - _ROUNDING)
    margins = SIDES * margin / (risks * (1 - risks))
    edges = special.expit(special.logit(risks) + margins)
    return task.between(edges, method, methods.DELTA)


def _margin(task: BandTask, gradient: Ask, covariance: Covariance) -> Floats:
    """Return half the fit's interval at each point, given each row's `gradient`."""
    margin = partial(covariance.margin, level=task.options.level)
    return task.evaluate(gradient, margin, len(covariance.root))


def _studentised(errors: Floats, leverage: Floats) -> Floats:
    """Undo each row's pull on the fit. One that it must pass through gets NaN."""
    spare = 1 - leverage
    return errors / np.sqrt(np.where(spare > _ROUNDING, spare, np.nan))


def _variance_method(
    task: BandTask, is_robust: bool, classic: BandMethod
) -> BandMethod:
    """Name the sandwich that groups or uneven noise call for, or else the `classic`."""
    if task.data.groups is not None:
        return methods.CLUSTERED
    return methods.HC3 if is_robust else classic


def _is_of_first_class(task: BandTask) -> bool:
    """Whether the curve is of class 0, whose risk is 1 less what the model gives."""
    return isinstance(task.model, Risk) and task.model.column == 0
