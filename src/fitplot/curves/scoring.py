"""The rows of a score curve, from a model, a function, an array or folds.

`_core.model.scores` says what scores mean. This applies a call's options to them.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from fitplot._core.data import Data, check_length
from fitplot._core.labels import as_vector
from fitplot._core.messages import warn
from fitplot._core.model.matching import BINARY_CODES, describe_guess, with_classes
from fitplot._core.model.model import Model
from fitplot._core.model.scores import Scores, Tested, ask_scores, predicted_columns
from fitplot._core.prose import count, listing
from fitplot._core.types import Array, Ints, Label, Rows, Vector
from fitplot.curves.kind import C, CurveKind
from fitplot.curves.marks import BY_MODEL
from fitplot.curves.rows import ScoredRows, check_classes

FoldResults: TypeAlias = Mapping[str, Any]  # what `cross_validate` returns

_FIRST_ROWS = 64  # which clear nearly all real scores of being hard labels


def read_data(y: Vector, kind: CurveKind[C], X: Rows = None) -> Data:
    """Read the rows. Messages call the labels y beside X, and y_true beside scores."""
    y_name = "y_true" if X is None else "y"
    if y is None:
        as_vector(y, y_name)  # which refuses it
    data = Data.read(X, y, kind.sample_weight, y_name, kind.groups)
    # Groups are numbered once, for all the parts into which the rows may be split.
    groups = None if data.groups is None else data.units
    return replace(data, y_name=y_name, groups=groups)


def score_rows(
    source: Model | Vector, data: Data, kind: CurveKind[C], name: str | None
) -> ScoredRows[C]:
    """Take a model's scores, or given ones. `name` is their key in a dict."""
    if not isinstance(source, Model):
        argument = "y_score" if name is None else f"y_score[{name!r}]"
        rows = _rows(Scores.read(source, argument), [], data, kind, name)
        heading = getattr(source, "name", "")  # of a pandas or polars Series
        return replace(rows, origin=heading if isinstance(heading, str) else "")

    tested = [(source, data.X)]
    rows = _rows(ask_scores(tested, kind.response_method), tested, data, kind, name)
    if source.is_function or BY_MODEL not in kind.criteria:
        return rows
    columns = predicted_columns(source, data, rows.classes)
    return rows if columns is None else replace(rows, predicted=columns[rows.positions])


def score_folds(
    cv_results: FoldResults, data: Data, kind: CurveKind[C]
) -> ScoredRows[C]:
    """Score each fold's test rows with that fold's model, and stack them."""
    _check_folds(cv_results, kind)
    n_rows = data.X.shape[0] if hasattr(data.X, "shape") else len(data.X)
    check_length("y", data.n_rows, "X", n_rows)
    models = _fold_models(cv_results)
    indices = cv_results["indices"]
    tests = [_positions(test, n_rows) for test in indices["test"]]

    tested = []
    for k, (model, test) in enumerate(zip(models, tests, strict=True)):
        X = data.take(test).X
        if model.takes_kernel:  # whose columns are the rows that it was fitted on
            kernel = X if sparse.issparse(X) else np.asarray(X)
            X = kernel[:, _positions(indices["train"][k], n_rows)]
        tested.append((model, X))

    positions = np.concatenate(tests)
    stacked = replace(data, X=None).take(positions)
    scores = ask_scores(tested, kind.response_method)
    rows = _rows(scores, tested, stacked, replace(kind, ci=None), None)
    folds = np.concatenate([np.full_like(test, k) for k, test in enumerate(tests, 1)])
    kept = rows.positions
    return replace(rows, positions=positions[kept], folds=folds[kept])


def _rows(
    scores: Scores, tested: Tested, data: Data, kind: CurveKind[C], name: str | None
) -> ScoredRows[C]:
    """Keep the rows that count, and settle which class each score is for.

    `tested` holds the models that gave the scores, if any did.
    """
    check_length(scores.name, len(scores.values), data.y_name, data.n_rows)
    model = tested[0][0] if tested else None
    remarks = list(model.remarks) if model else []

    is_counted = (
        np.ones(data.n_rows, bool) if data.weights is None else data.weights > 0
    )
    if model and model.is_semi_supervised and -1 in data.labels:
        is_unlabelled = data.codes == data.labels.index(-1)
        is_counted[is_unlabelled] = False
        unlabelled = count(is_unlabelled.sum(), "row")
        remarks.append(f"Left out for having no label (-1): {unlabelled}.")
    kept: Ints | slice = slice(None)
    if not is_counted.all():
        kept = np.flatnonzero(is_counted)
        data = replace(data, X=None).take(kept)
    check_classes(data)

    data = with_classes(model, data, kind.classes)
    scores = scores.take(kept)
    reading = scores.classes(model, data, kind.sign)
    classes = reading.labels
    pos_label = kind.pos_label
    if pos_label is None and len(classes) <= 2:
        pos_label = _default_positive(model, data, classes)

    if kind.needs_probabilities:
        scores = scores.as_risks()
    else:
        may_switch = kind.response_method == "auto"
        scores = scores.as_ranking(tested if may_switch else [], data, classes, kept)
    if not kind.accepts_hard_labels:
        _warn_of_hard_labels(scores.values, data.labels)

    whose = model.description.name if model and not name else name
    remarks += _describe_scores(scores.method, reading.is_guess, classes, whose)
    return ScoredRows(
        kind,
        data,
        scores.values,
        classes,
        pos_label,
        kept,
        scores.grades,
        probabilities=scores.probabilities,
        remarks=remarks,
        origin=model.description.in_words if model else "",
    )


def _describe_scores(
    method: str, is_guess: bool, classes: list[Label], whose: str | None
) -> list[str]:
    """Say which method gave a model's scores, and if their classes were guessed."""
    of_whom = f" of {whose}" if whose else ""
    sentences = []
    if method == "predict_proba":  # the usual case, said once for all models
        sentences.append("Scores are predicted probabilities (predict_proba).")
    elif method:
        sentences.append(f"The scores{of_whom} are its {method}.")
    if is_guess:
        sentences.append(describe_guess(f"The columns{of_whom}", classes, classes))
    return sentences


def _default_positive(model: Model | None, data: Data, classes: list[Label]) -> Label:
    """Take an estimator's second class, or else the 1 of labels that are codes."""
    if model and not model.is_function:
        return classes[1] if model.classes else data.labels[1]
    if data.labels in BINARY_CODES:
        return data.labels[1]
    message = (
        "pos_label must say which class high scores point to, unless the labels are "
        f"0 and 1, -1 and 1, or booleans. Got the labels {listing(data.labels)}. Pass, "
        f"for example, pos_label={data.labels[-1]!r}."
    )
    if len(data.labels) > 2:
        message += (
            " For all classes at once, give one column of scores a class. If these are "
            f"no labels, note that {data.y_name} comes before the scores."
        )
    raise ValueError(message)


def _warn_of_hard_labels(values: Array, labels: list[Label]) -> None:
    """Warn where the scores hold no ranking, only each row's predicted class."""
    hard: list[float] = [-1, 0, 1]
    if values.ndim == 1:
        hard += [label for label in labels if isinstance(label, int | float)]
    if all(np.isin(part, hard).all() for part in (values[:_FIRST_ROWS], values)):
        warn(
            "The scores are only hard labels, so the curve is straight lines through "
            "one operating point and its area understates what a ranking would give. "
            "Use predict_proba or decision_function, not predict (a fully grown tree "
            "has no other scores)."
        )


def _positions(fold: Ints, n_rows: int) -> Ints:
    """Read the rows of a fold, which may be given as a boolean mask."""
    try:
        return np.arange(n_rows)[fold]
    except IndexError as error:
        raise ValueError(
            f"X and y must be those given to cross_validate. Got {n_rows} rows, which "
            f"a fold does not fit: {error}."
        ) from error


def _fold_models(cv_results: FoldResults) -> list[Model]:
    """Wrap the folds' estimators, which must all know the same classes."""
    models = [Model(estimator) for estimator in cv_results["estimator"]]
    classes = models[0].classes
    for model in models:
        if model.classes != classes:
            raise ValueError(
                "The folds must all be trained on the same classes. Got "
                f"{listing(classes)} and {listing(model.classes)}. Use a stratified "
                "split."
            )
    return models


def _check_folds(cv_results: FoldResults, kind: CurveKind[C]) -> None:
    """Refuse results that lack models or rows, and options that folds cannot serve."""
    keys = list(cv_results) if isinstance(cv_results, Mapping) else []
    if not {"estimator", "indices"}.issubset(keys):
        got = f"the keys {keys}" if keys else type(cv_results).__name__
        raise ValueError(
            f"cv_results must hold 'estimator' and 'indices'. Got {got}. Pass what "
            "cross_validate(..., return_estimator=True, return_indices=True) returns."
        )
    if len(cv_results["estimator"]) < 2:
        raise ValueError(
            "cv_results must hold at least two folds. Got one. For a single test set, "
            "use from_estimator."
        )
    if kind.is_band_asked or kind.compare:
        raise ValueError(
            "There is no valid confidence band or test over folds: they share training "
            "rows, so they are not independent. Their spread is drawn instead. For "
            "band or compare, use a held-out test set."
        )
    if kind.criteria:
        raise ValueError(
            "mark needs one model, but each fold has its own, with its own thresholds. "
            "Use from_estimator on a held-out test set."
        )
