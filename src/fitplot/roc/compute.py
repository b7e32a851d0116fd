"""From labels and scores to curves: of one class, of each class, and their average."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fitplot._inputs.calling import warn
from fitplot._inputs.labels import as_text, listing
from fitplot.roc.average import mean_curve
from fitplot.roc.curve import Roc, build_curve
from fitplot.roc.options import Options
from fitplot.roc.scores import Scores, given_scores, warn_of_hard_labels
from fitplot.roc.truth import Truth, read_truth


def compute_roc(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Any = None,
    sample_weight: ArrayLike | None = None,
    ci: str | None = "logit",
    level: float = 0.95,
    average: str = "macro",
    classes: Sequence[Any] | None = None,
    name: str | None = None,
) -> Roc:
    """Compute a ROC curve, its area and the area's confidence interval.

    Parameters
    ----------
    y_true : array-like of shape (n,)
        The true labels, of any type.
    y_score : array-like of shape (n,) or (n, n_classes)
        Scores that are high for the positive class, or one column a class.
    pos_label, sample_weight, ci, level, average, classes, name
        As in :func:`plot_roc`.

    Returns
    -------
    Roc
        The curve of the positive class. With more than two columns of scores and no
        ``pos_label``, the average over the classes.

    Examples
    --------
    >>> from fitplot import compute_roc
    >>> outcome = ["good", "good", "good", "poor", "poor", "poor"]
    >>> roc = compute_roc(outcome, [1, 2, 4, 3, 5, 6], pos_label="poor")
    >>> print(f"{roc.auc:.2f} ({roc.auc_ci[0]:.2f} to {roc.auc_ci[1]:.2f})")
    0.89 (0.26 to 0.99)
    """
    options = Options(
        pos_label=pos_label, classes=classes, average=average, ci=ci, level=level
    )
    truth = read_truth(y_true, sample_weight, "y_true")
    scores = given_scores(y_score, truth, options)
    return replace(main_curve(truth, scores, options), name=name)


def main_curve(truth: Truth, scores: Scores, options: Options) -> Roc:
    """The one curve that stands for a model."""
    if scores.pos_label is not None:
        warn_of_hard_labels(scores, truth)
        return _one_against_rest(truth, scores, scores.pos_label, options)
    _, average = class_curves(truth, scores, replace(options, ci=None))
    if average is None:
        raise ValueError(
            "average must be 'macro', 'weighted' or 'micro' for one curve to stand "
            "for several classes. Got None. For one class, pass pos_label."
        )
    return average


def class_curves(
    truth: Truth, scores: Scores, options: Options
) -> tuple[list[Roc], Roc | None]:
    """Each class against the rest, and their average."""
    warn_of_hard_labels(scores, truth)
    names = _class_names(scores.classes, options.class_names)
    if absent := [label for label in scores.classes if label not in truth.labels]:
        warn(
            f"{truth.argument} has no rows of the class {listing(absent)}, which "
            "therefore has no curve and no part in a macro or weighted average."
        )
    curves = [
        replace(_one_against_rest(truth, scores, label, options), name=names[label])
        for label in scores.classes
        if label not in absent
    ]
    if options.average is None:
        return curves, None
    if options.average == "micro":
        average = _pooled(truth, scores)
    elif options.average == "weighted":
        sizes = np.bincount(truth.codes, truth.weights)
        order = [truth.labels.index(curve.pos_label) for curve in curves]
        average = mean_curve(curves, sizes[order])
    else:
        average = mean_curve(curves)
    return curves, replace(average, name=f"{options.average.capitalize()} average")


def _one_against_rest(
    truth: Truth, scores: Scores, label: Any, options: Options
) -> Roc:
    curve = build_curve(
        truth.rows_of(label), scores.of(label), truth.weights, options.ci, options.level
    )
    if curve.auc_ci and curve.auc_ci[1] < 0.5:
        warn(
            f"The AUC for the class {label!r} is {curve.auc:.3f}, and its interval "
            "lies wholly below 0.5: high scores point away from that class. The curve "
            "is not flipped. Check pos_label, or negate the scores."
        )
    return replace(curve, pos_label=label)


def _pooled(truth: Truth, scores: Scores) -> Roc:
    """The micro average: every pair of a row and a class counts as a row."""
    columns = np.array([scores.classes.index(label) for label in truth.labels])
    n_classes = len(scores.classes)
    is_positive = columns[truth.codes][:, None] == np.arange(n_classes)
    weights = None if truth.weights is None else np.repeat(truth.weights, n_classes)
    curve = build_curve(is_positive.ravel(), scores.values.ravel(), weights, None, 0.95)
    why = (
        "the micro average counts each row once for every class. Use the curve of one "
        "class (pos_label=...)"
    )
    return replace(curve, _why_no_inference=why)


def _class_names(
    classes: list[Any], names: Sequence[str] | Mapping[Any, str] | None
) -> dict[Any, str]:
    if names is None or isinstance(names, Mapping):
        if not names or any(label in names for label in classes):
            return {
                label: as_text((names or {}).get(label, label)) for label in classes
            }
    elif not isinstance(names, str) and len(names) == len(classes):
        return dict(zip(classes, map(str, names), strict=True))
    raise ValueError(
        f"class_names must have one name for each of {listing(classes)}, or be a "
        f"dict by label. Got {names!r}."
    )
