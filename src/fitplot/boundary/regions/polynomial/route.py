"""The route for models whose scores are polynomials, and stand-ins for smooth ones."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np
from scipy.special import logit

from fitplot._core.model.classifier import Classifier
from fitplot._core.model.probabilities import leads
from fitplot._core.polynomial.fit import chebyshev_nodes, recognise_polynomials
from fitplot._core.polynomial.series import Polynomial
from fitplot._core.roots import bisect
from fitplot._core.sampling import spread
from fitplot._core.types import Ask, Floats, Ints, Points, Rows
from fitplot._core.view.view import View
from fitplot.boundary.regions.asking import codes_at
from fitplot.boundary.regions.polynomial.chords import SAG, curved_borders
from fitplot.boundary.regions.polynomial.log_odds import fit_log_odds
from fitplot.boundary.regions.polynomial.padua import padua_polynomials
from fitplot.boundary.regions.polynomial.rule import PolynomialRule
from fitplot.boundary.regions.polynomial.straight import straight_borders
from fitplot.boundary.regions.tiling import NoClosedFormError, Tiling, overlay

# Every pair of classes may have a border, and every two votes may cross.
MOST_CLASSES = 300
MOST_VOTING_CLASSES = 26

_ON_LINE = 1e-9  # a vertex this close to a straight border is needless
_STAND_IN_PROBES = 200
_LEAST_AGREEMENT = 0.99  # of a rule that is worth tiling, and checking in full
_ALL_BITS = 52  # of a float, which as many bisections settle

# Gives a polynomial for each column of a model's method, or None.
_ToPolynomials: TypeAlias = Callable[[Ask], list[Polynomial] | None]


def tile_polynomials(classifier: Classifier, view: View) -> Iterator[Tiling]:
    """Tile by each polynomial rule that `predict` may follow."""
    model = classifier.model
    part = model.why_no_polynomial()
    if part:
        raise NoClosedFormError(f"it uses {part}")
    excess = _too_many_classes(classifier)
    if excess:
        raise NoClosedFormError(excess)

    for rule in _exact_rules(classifier, view):
        # Any model is constant on a small enough window.
        if rule.degree or model.has_coefficients:
            nodes = chebyshev_nodes(view.limits)
            for version in _agreeing(classifier, view, rule, nodes):
                yield tile_rule(version, view)


def tile_rule(rule: PolynomialRule, view: View) -> Tiling:
    """Tile the window on which a rule's series are written, in its `tiled_view`."""
    view = rule.tiled_view(view)
    if rule.is_straight:
        lines = straight_borders(rule, view)
        tolerance = _ON_LINE
    else:
        lines = curved_borders(rule, view)
        # On a log axis, only short pieces are straight in the data too.
        tolerance = SAG / 2 if view.is_linear else 0
    return replace(overlay(lines, rule.on_unit_square(view), tolerance), rule=rule)


def stand_ins(classifier: Classifier, view: View) -> Iterator[PolynomialRule]:
    """Yield the rules that `predict` may follow closely, if its score is smooth."""
    model = classifier.model
    if not model.is_standard or model.why_stepped or _too_many_classes(classifier):
        return
    probes = view.to_data(spread(_STAND_IN_PROBES))
    fit = partial(padua_polynomials, view)
    for rule in _score_rules(classifier, fit, [classifier.score]):
        yield from _agreeing(classifier, view, rule, probes)


def _too_many_classes(classifier: Classifier) -> str | None:
    """Give the reason, if the model has too many classes for this route."""
    n_classes = len(classifier.known)
    if n_classes > MOST_CLASSES:
        return f"it has more than {MOST_CLASSES} classes"
    if n_classes > MOST_VOTING_CLASSES and classifier.model.pairwise_scores:
        return f"over {MOST_VOTING_CLASSES} classes vote in pairs"
    return None


def _exact_rules(classifier: Classifier, view: View) -> Iterator[PolynomialRule]:
    """Yield a rule for each of the model's scores that is a polynomial."""
    model = classifier.model
    score = classifier.score or model.method("predict_log_proba")
    fit = partial(recognise_polynomials, model, view)
    yield from _score_rules(classifier, fit, [score, model.centre_scores])

    if classifier.probability and not model.pairwise_scores:
        log_odds = fit_log_odds(model, view, classifier.probability)
        if log_odds:
            yield _rule_of_leads(classifier, log_odds)


def _score_rules(
    classifier: Classifier, fit: _ToPolynomials, scores: list[Ask | None]
) -> Iterator[PolynomialRule]:
    """Make a rule of the model's votes if it has any, or else of each of `scores`."""
    model = classifier.model
    by_pair = model.pairwise_scores
    if by_pair and len(model.classes) != 2:
        found = fit(by_pair)
        if found:
            codes = classifier.column_codes(len(model.classes))
            yield PolynomialRule(codes, found, True, model.breaks_ties)
        return

    # The one vote between two classes is an ordinary score.
    for score in [by_pair] if by_pair else filter(None, scores):
        found = fit(partial(_leads, score))
        if found:
            yield _rule_of_leads(classifier, found)


def _leads(score: Ask, rows: Rows) -> Floats:
    """Return each later class's lead over the first: (rows, classes - 1)."""
    with np.errstate(divide="ignore"):  # the logarithm of a probability of 0
        return leads(np.asarray(score(rows)))


def _rule_of_leads(classifier: Classifier, found: list[Polynomial]) -> PolynomialRule:
    return PolynomialRule.of_leads(classifier.column_codes(len(found) + 1), found)


def _agreeing(
    classifier: Classifier, view: View, rule: PolynomialRule, points: Points
) -> Iterator[PolynomialRule]:
    """Yield the rule at each threshold at which `predict` follows it at some points."""
    if classifier.model.follows_conventions and not classifier.model.threshold:
        yield rule  # nearly always right, so not worth a call of its own

    codes = codes_at(classifier, view, points)
    versions: Iterable[PolynomialRule] = [rule]
    if len(rule.codes) == 2:
        scores = _cut_scores(classifier, view, rule, points, codes)
        versions = (PolynomialRule.of_leads(rule.codes, [score]) for score in scores)
    for version in versions:
        if np.mean(version.classify(points) == codes) > _LEAST_AGREEMENT:
            yield version


def _cut_scores(
    classifier: Classifier,
    view: View,
    rule: PolynomialRule,
    points: Points,
    codes: Ints,
) -> Iterator[Polynomial]:
    """Yield a two-class score less each level at which `predict` may cut it.

    `codes` are what it predicts at the `points`.
    """
    _, score = rule.scores
    threshold = classifier.model.threshold
    if threshold is None:
        yield score
    else:
        level = logit(threshold.value) if threshold.is_probability else threshold.value
        if threshold.is_for_first:
            level = -level
        if np.isfinite(level):
            yield score - score.constant(level)
            # A tuned model does not tell which class its threshold is for.
            yield score - score.constant(-level)

    # Failing those, bisect between the two classes' nearest scores.
    _, second = rule.codes
    is_second = codes == second
    if not 0 < is_second.mean() < 1:
        return
    predict = partial(codes_at, classifier, view)
    for signed in (score, -score):
        values = signed(points)
        below = np.where(is_second, -np.inf, values).argmax()
        above = np.where(is_second, values, np.inf).argmin()
        if values[below] < values[above]:
            cut = bisect(predict, second, points[[above]], points[[below]], _ALL_BITS)
            yield signed - score.constant(signed(cut).item())
