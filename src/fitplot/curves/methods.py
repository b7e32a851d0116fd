"""The names of methods for `table()`, and their sentences for a caption."""

from typing import NamedTuple


class Method(NamedTuple):
    """A sentence may hold {level}, and that of a test {each} and {reference}."""

    name: str
    sentence: str = ""  # none if only the table shows the interval


DELONG = Method(
    "DeLong", "The AUC's {level} confidence interval is DeLong's (DeLong et al. 1988)."
)
DELONG_LOGIT = Method(
    "DeLong, logit scale",
    "The AUC's {level} confidence interval uses the variance of DeLong et al. (1988) "
    "on the logit scale.",
)
DELONG_WIDENED = Method(
    "DeLong, logit scale, widened by fitplot",
    "The AUC's {level} confidence interval uses the variance of DeLong et al. (1988) "
    "on the logit scale, with fitplot's own correction for small samples.",
)
NEWCOMBE = Method(
    "Newcombe",
    "An AUC whose estimated variance is zero gets the {level} score interval of "
    "Newcombe (2006).",
)
AVERAGE_PRECISION = Method(
    "logit",
    "The average precision has a {level} logit interval (Boyd et al. 2013), with its "
    "variance by the delta method.",
)
PERFECT_PRECISION = Method(
    "Wilson",
    "An average precision whose estimated variance is zero gets the {level} interval "
    "of Wilson (1927), as a share of the positives.",
)
CALIBRATION = Method(
    "Wald",
    "Slope, intercept and Brier score have {level} Wald confidence intervals "
    "(Wald 1943).",
)
WALD = Method("Wald")
LOG_WALD = Method("Wald, log scale")
BINS = Method("Wilson", "The bins have {level} Wilson intervals (Wilson 1927).")
RATES = Method("Wilson")
AT_TARGET = Method("pointwise ROC band, by fitplot")

AUC_TEST = Method(
    "DeLong test of the AUC",
    "The AUC of each {each} is compared with that of {reference} by "
    "DeLong's test (DeLong et al. 1988).",
)
AVERAGE_PRECISION_TEST = Method(
    "Wald test of the average precision",
    "The average precision of each {each} is compared with that of {reference} by "
    "a Wald test (Wald 1943).",
)
BRIER_TEST = Method(
    "Wald test of the Brier score",
    "The Brier score of each {each} is compared with that of {reference} by "
    "a Wald test.",
)
NET_BENEFIT_TEST = Method(
    "Wald test of the net benefit",
    "The net benefit of each {each} is compared with that of {reference} by "
    "a Wald test (Wald 1943) at each tabulated threshold.",
)
_COEFFICIENTS = (
    "The calibration of each {each} is compared with that of {reference} by "
    "Wald tests of slope and intercept."
)
SLOPE_TEST = Method("Wald test of the slope", _COEFFICIENTS)
INTERCEPT_TEST = Method("Wald test of the intercept", _COEFFICIENTS)
TESTS = "Tests are {}, two-sided and not adjusted for multiple comparisons."

# How variances are found, which follows the name of any method.
INDEPENDENT = Method("")
GROUPS = Method(
    "cluster-robust",
    "Variances are cluster-robust, by the linearised jackknife over groups (MacKinnon "
    "et al. 2022), with Student's t on one degree of freedom fewer than the groups.",
)
WEIGHTS = Method(
    "weighted", "Variances allow for the weights by linearisation (Binder 1983)."
)

ROC_BANDS: dict[str | None, str] = {
    "pointwise": "The pointwise {level} confidence band is fitplot's own, from draws "
    "of both rates from their Jeffreys posteriors.",
    "simultaneous": "The simultaneous {level} confidence band is fitplot's own: a "
    "likelihood-ratio bound with the critical value of Miller and Siegmund (1982).",
}
SPLINE_BAND = (
    "The spline's pointwise {level} confidence band is Wald's, with fitplot's own "
    "continuity correction of one row."
)
COUNTED_BAND = "Counted shares have pointwise {level} Wilson intervals (Wilson 1927)."
NET_BENEFIT_BAND = "The pointwise {level} confidence band is Wald's (Wald 1943)."

FOLDS = (
    "Thin lines are the {} folds of a cross-validation, and a bold line is their mean. "
    "The shading is one standard deviation (SD) over the folds; it is no confidence "
    "interval, as folds share training rows."
)
POOLED = (
    "The {} folds are too small for a curve each, so their predictions are pooled, "
    "which tends to understate a weak model (Airola et al. 2011). Folds share training "
    "rows, so there is no confidence interval."
)
AVERAGES = {
    "macro": "The average gives each class the same weight.",
    "weighted": "The average weights each class by its share of the rows.",
    "micro": "The average pools all pairs of a row and a class.",
}

PARTIAL_AUC = "The partial AUC is corrected so that chance gives 0.5 (McClish 1989)."
NET_BENEFIT = (
    "Net benefit is that of treating the rows whose risk is at or above the threshold "
    "(Vickers and Elkin 2006)."
)
SPLINE = (
    "The smoother is a logistic fit on a restricted cubic spline of the log-odds "
    "(Harrell et al. 1996), with the penalty of Firth (1993). By fitplot's own rule, "
    "its knots lie at quantiles from 5% to 95% of the risks where the outcomes "
    "overlap, to which both count alike; beyond the overlap, it is level at odds under "
    "1/n or over n."
)
COUNTED = (
    "Where there are few distinct risks, the curve joins the shares of positives "
    "counted at each."
)
RECALIBRATION = (
    "The slope is that of a logistic fit on the log-odds, and the intercept that of "
    "one with a slope of 1 (Cox 1970)."
)
CERTAIN_RISKS = (
    "Risks of exactly 0 or 1 have no log-odds, so fitplot's logistic fits count them "
    "as twice as sure as any other risk, and at least as sure as 0.005 or 0.995."
)
NO_SLOPE = "A slope is undefined where the two outcomes' risks do not overlap."
