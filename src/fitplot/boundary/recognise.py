"""Finding polynomial rules that may explain a classifier. The caller checks them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit, logit

from fitplot._inputs.window import spread
from fitplot._polynomial.approximate import approximate, lattice_nodes
from fitplot._polynomial.fit import fit_polynomials, nodes
from fitplot._polynomial.hints import expects_polynomial, rules_out_polynomial
from fitplot._polynomial.series import Polynomial
from fitplot._roots import bisect
from fitplot.boundary.classifier import as_columns
from fitplot.boundary.rule import Rule
from fitplot.boundary.scores import Function, centre_scores, pairwise_scores, threshold
from fitplot.boundary.subject import NoClosedFormError, Subject

MOST_CLASSES, MOST_VOTING_CLASSES = 300, 26
_SATURATED = 1e-6
_ENOUGH_NODES = 350

Fit = Callable[[Function], list[Polynomial] | None]


def candidate_rules(subject: Subject) -> Iterator[Rule]:
    """Yield the exact rules that `predict` may follow."""
    if obstacle := rules_out_polynomial(subject.parts):
        raise NoClosedFormError(f"it uses {obstacle}")
    if obstacle := _too_many_classes(subject):
        raise NoClosedFormError(obstacle)
    # Any model is constant on a small enough window.
    is_linear = hasattr(subject.parts.final, "coef_")
    rules = (rule for rule in _exact_rules(subject) if rule.degree or is_linear)
    yield from _agreeing(subject, rules, nodes(subject.window.limits))


def close_rules(subject: Subject) -> Iterator[Rule]:
    """Yield the rules that `predict` may follow closely, if its score is smooth."""
    limits = subject.window.limits

    def fit(function: Function) -> list[Polynomial] | None:
        return approximate(limits, subject.evaluate(function, lattice_nodes(limits)))

    if not _too_many_classes(subject):
        rules = _score_rules(subject, fit, [subject.classifier.score])
        yield from _agreeing(subject, rules, subject.window.to_data(spread(200)))


def _too_many_classes(subject: Subject) -> str | None:
    n = len(subject.classifier.known)
    if n > MOST_CLASSES:
        return f"it has more than {MOST_CLASSES} classes"
    if n > MOST_VOTING_CLASSES and pairwise_scores(subject.parts):
        return f"over {MOST_VOTING_CLASSES} classes vote in pairs"
    return None


def _agreeing(
    subject: Subject, rules: Iterable[Rule], points: np.ndarray
) -> Iterator[Rule]:
    codes = None
    for rule in rules:
        if subject.parts.is_familiar and subject.parts.thresholded is None:
            yield rule  # nearly always right, so not worth a call of its own
        codes = subject.codes_at(points) if codes is None else codes
        for moved in _at_thresholds(subject, rule, points, codes):
            if np.mean(moved.classify(points) == codes) > 0.99:
                yield moved


def _exact_rules(subject: Subject) -> Iterator[Rule]:
    def fit(function: Function) -> list[Polynomial] | None:
        with np.errstate(divide="ignore"):  # the logarithm of a probability of 0
            values = subject.evaluate(function, nodes(subject.window.limits))
        return _fit(subject, values)

    classifier = subject.classifier
    logarithm = getattr(classifier.estimator, "predict_log_proba", None)
    scores = [classifier.score or logarithm, centre_scores(subject.parts)]
    yield from _score_rules(subject, fit, scores)
    if classifier.probability and not pairwise_scores(subject.parts):
        yield from _by_largest(subject, _fit_log_odds(subject, classifier.probability))


def _score_rules(
    subject: Subject, fit: Fit, scores: list[Function | None]
) -> Iterator[Rule]:
    """Make a rule of the model's votes if it has any, or else of each of `scores`."""
    final = subject.parts.final
    if (by_pair := pairwise_scores(subject.parts)) is None:
        for function in filter(None, scores):
            yield from _by_largest(subject, fit(partial(_leads, function)))
    elif len(final.classes_) == 2:
        yield from _by_largest(subject, fit(by_pair))
    elif votes := fit(by_pair):
        codes = subject.classifier.column_codes(len(final.classes_))
        yield Rule(codes, votes, True, getattr(final, "break_ties", True))


def _leads(score: Function, rows: Any) -> np.ndarray:
    """Return each class's lead over the first."""
    values = np.asarray(score(rows))
    values = values.reshape(len(values), -1)
    with np.errstate(invalid="ignore"):
        return values if values.shape[1] == 1 else values[:, 1:] - values[:, :1]


def _by_largest(subject: Subject, leads: list[Polynomial] | None) -> Iterator[Rule]:
    """Make a rule of each class's lead over the first."""
    if leads:
        codes = subject.classifier.column_codes(len(leads) + 1)
        yield Rule(codes, [leads[0].constant(0), *leads])


def _fit(
    subject: Subject,
    values: np.ndarray,
    weighted: tuple[np.ndarray, np.ndarray] | None = None,
) -> list[Polynomial] | None:
    precision = subject.window.precision(subject.plane)
    if values.dtype.kind == "f":
        precision = max(precision, float(np.finfo(values.dtype).eps))
    expected = not subject.plane.is_affine or expects_polynomial(subject.parts)
    return fit_polynomials(subject.window.limits, values, precision, expected, weighted)


def _fit_log_odds(subject: Subject, probability: Function) -> list[Polynomial] | None:
    """Fit the logarithm of each class's odds against the first, where not saturated."""

    def shares_at(points: np.ndarray) -> np.ndarray:
        return as_columns(subject.evaluate(probability, points), is_probability=True)

    points = nodes(subject.window.limits)
    shares = shares_at(points)
    if shares.dtype.kind != "f":
        return None
    if shares.shape[1] == 2 and np.count_nonzero(_weights(shares)) < _ENOUGH_NODES:
        points = np.vstack(
            [points, _on_the_slope(shares_at, points, shares[:, 1] > 0.5)]
        )
        shares = shares_at(points)
    weights = _weights(shares)
    usable = weights > 0
    if np.count_nonzero(usable) < 0.85 * _ENOUGH_NODES:
        return None
    logs = np.log(shares[usable])
    return _fit(subject, logs[:, 1:] - logs[:, :1], (points[usable], weights[usable]))


def _weights(shares: np.ndarray) -> np.ndarray:
    """Tell how precise the log-odds are. Of two shares, one is 1 minus the other."""
    if shares.shape[1] == 2:
        return np.where(shares > _SATURATED, shares, 0).min(axis=1).astype(float)
    return (shares > 1e10 * np.finfo(shares.dtype).tiny).all(axis=1).astype(float)


def _on_the_slope(
    shares_at: Function, points: np.ndarray, is_high: np.ndarray
) -> np.ndarray:
    """Find points in the narrow band where a steep probability is neither 0 nor 1."""
    if is_high.all() or not is_high.any():
        return points[:0]
    generator = np.random.default_rng(0)
    high, low = (
        generator.choice(points[side], _ENOUGH_NODES) for side in (is_high, ~is_high)
    )
    targets = expit(np.linspace(-9, 9, _ENOUGH_NODES))

    def is_above(probes: np.ndarray) -> np.ndarray:
        return shares_at(probes)[:, 1] > np.resize(targets, len(probes))

    return bisect(is_above, True, high, low, 12)


def _at_thresholds(
    subject: Subject, rule: Rule, points: np.ndarray, codes: np.ndarray
) -> Iterator[Rule]:
    """Yield a two-class rule at each level where `predict` may cut its score."""
    if len(rule.codes) != 2:
        yield rule
        return
    zero, score = rule.scores
    for level in _stated_levels(subject):
        yield Rule(rule.codes, [zero, score - score.constant(level)])
    is_second = codes == rule.codes[1]
    if is_second.all() or not is_second.any():
        return
    for signed in (score, zero - score):
        values = signed(points)
        below = np.where(is_second, -np.inf, values).argmax()
        above = np.where(is_second, values, np.inf).argmin()
        if values[below] < values[above]:
            border = bisect(
                subject.codes_at,
                rule.codes[1],
                points[[above]],
                points[[below]],
                52,
            )
            yield Rule(rule.codes, [zero, signed - score.constant(signed(border)[0])])


def _stated_levels(subject: Subject) -> list[float]:
    if (moved := threshold(subject.parts)) is None:
        return [0.0]
    value, is_probability, is_first = moved
    level = float(logit(value) if is_probability else value) * (-1 if is_first else 1)
    # A tuned model does not tell which class its threshold is for.
    return [level, -level] if np.isfinite(level) else []
