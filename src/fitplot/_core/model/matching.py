"""Which label each of a model's codes or columns stands for, in every figure.

What the model, the labels and the keywords say is final. Only where they leave the
match open may the rows have a say.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import gammaincc, perm
from scipy.stats import hypergeom

from fitplot._core.arrays import plain
from fitplot._core.data import Data
from fitplot._core.labels import Classes, positions_in
from fitplot._core.model.model import Model
from fitplot._core.prose import as_text, listing, series
from fitplot._core.sampling import sample_by_class
from fitplot._core.types import Array, Ints, Label

# Two labels of which the second is positive by convention. Booleans equal the first.
BINARY_CODES: list[list[Label]] = [[0, 1], [-1, 1]]

_FALSE_ALARMS = 0.001  # how often chance may overturn the plain reading
_CLEAR_GAIN = 1.5  # times as many rows must be right under another reading
_MOST_OUTLIERS = 0.25  # of the rows, for a label to be taken for theirs
_JUDGING_ROWS = 2000  # ample for the test, and few enough to ask any model about


class Reading(NamedTuple):
    """The label that each of a model's answers stands for."""

    labels: list[Label]
    is_guess: bool = False  # so that the rows may contradict it


def with_classes(model: Model | None, data: Data, classes: Classes) -> Data:
    """Read the keyword `classes`, and name the numbered columns of a one-hot y."""
    own = model.classes if model else []
    stated = _read_classes(classes)
    names = stated or own
    columns = data.y_columns
    are_numbered = columns == list(range(len(names)))
    if names and are_numbered and set(columns) != set(names):
        data = replace(data, y=np.array(names, object)[data.codes_in(columns)])
    if not stated:
        return data

    # The model's `classes_` wins where it has the same labels, or alone has those of y.
    labels = set(data.labels)
    fits_only_own = labels.issubset(own) and not labels.issubset(stated)
    is_own = fits_only_own or set(own) == set(stated)
    return replace(data, classes=own if is_own else stated)


def plain_reading(
    data: Data, answers: list[Label], are_named: bool, high: Label | None = None
) -> Reading:
    """Match a model's `answers` to the labels of y, without a look at the rows.

    They `are_named` by the model itself, or else may be mere codes or columns. `high`
    is the label that the user gives to the high values of a single score.
    """
    labels = data.labels
    if data.classes:
        return Reading(data.classes)
    if len(labels) != len(answers):
        return Reading(answers)
    if high in labels:
        return Reading(sorted(labels, key=lambda label: label == high))
    if set(answers) == set(labels):  # of which y may write 1 as True
        return Reading(answers if are_named else sorted(labels, key=answers.index))
    if answers in BINARY_CODES and labels in BINARY_CODES:
        return Reading(labels)
    are_codes = answers in ([*range(len(answers))], [-1, 1])
    if are_named or not are_codes:
        return Reading(answers, is_guess=True)
    return Reading(data.y_columns or labels, is_guess=True)


def outlier_labels(data: Data) -> list[Label]:
    """Guess the labels of y that a detector's -1 and 1 stand for: the rare one first.

    Return none unless y has two labels other than those, one of which is rare.
    """
    labels = data.labels
    if len(labels) != 2 or labels == [-1, 1]:
        return []
    share = share_of_second(data)
    if share < _MOST_OUTLIERS:
        return labels[::-1]
    return labels if 1 - share < _MOST_OUTLIERS else []


def share_of_second(data: Data) -> float:
    """Return the share of the labelled rows that have the second of two labels."""
    return data.codes[data.codes >= 0].mean()


def describe_guess(answers: str, guess: list[Label], labels: list[Label]) -> str:
    """Say for a caption that some `answers` were read as `labels`, and why."""
    why = "by default" if labels == guess else "inferred from the rows"
    return f"{answers} are read as {series(map(as_text, labels))} ({why})."


def judging_rows(data: Data, rows: Ints) -> Ints:
    """Sample rows of every class, one from each group, as the test needs them."""
    if data.groups is not None:
        rows = rows[np.unique(data.groups[rows], return_index=True)[1]]
    return sample_by_class(rows, data.codes[rows], _JUDGING_ROWS)


def favoured(scores: Array, codes: Ints) -> Ints:
    """Find the column of `scores` (n, k) that each row favours, given y's `codes`.

    Scores are centred between the classes, so that a rare one's column can win.
    """
    centre = np.average(scores, axis=0, weights=1 / np.bincount(codes)[codes])
    return (scores - centre).argmax(axis=1)


def best_classes(
    guess: list[Label], answers: Ints, data: Data, rows: Ints
) -> list[Label]:
    """Return the guess, or the labels of y in an order that is clearly better.

    `answers` holds a position in `guess` for each of `rows`, if any. The best order is
    a linear assignment on each label's shares, so a rare class counts fully.
    """
    table = _count(answers, data, rows)
    shares = table / np.maximum(table.sum(axis=0), 1)
    best = linear_sum_assignment(shares, maximize=True)[1]
    guessed = positions_in(data.labels, guess)
    if (best != guessed).any() and _is_clearly_better(table, best, guessed):
        return [data.labels[code] for code in best]
    return guess


def check_count(classes: list[Label], n_answers: int, name: str) -> None:
    """Refuse the argument `name` unless it has one column or code for each class."""
    if len(classes) != n_answers:
        raise ValueError(
            f"{name} must have one column a class. Got {n_answers} columns for the "
            f"classes {listing(classes)}. Pass classes=[...] with the class of each "
            "column or code, or a dict by name for several models."
        )


def _read_classes(classes: Classes) -> list[Label]:
    """Check the keyword, and return its labels; none if it was not given."""
    if classes is None:
        return []
    is_listed = np.iterable(classes) and not isinstance(classes, str | set | dict)
    stated = [plain(label) for label in classes] if is_listed else []
    if not stated or len(set(stated)) < len(stated):
        raise ValueError(
            "classes must list the label of each of the model's columns or codes, in "
            f"order and each once. Got {classes!r}. To rename them, use class_names=."
        )
    return stated


def _is_clearly_better(table: Ints, best: Ints, guessed: Ints) -> bool:
    """Test two readings, each a label's code for each answer (-1 for none of y's).

    `table` counts the rows by (answer, label). Each answer that moves is put to
    Fisher's exact test: is it given more often to its new label than to its old one?
    Fisher's method joins these tests, and Bonferroni's allows for the number of orders
    that could have been the best.
    """
    moved = np.flatnonzero(best != guessed)
    new = best[moved]
    old = guessed[moved]
    sizes = table.sum(axis=0)
    wins = table[moved, new]

    # An answer that had no label of y is compared with all other rows.
    had_none = old < 0
    losses = np.where(had_none, 0, table[moved, old])
    hits = np.where(had_none, table[moved].sum(axis=1), wins + losses)
    n_new = sizes[new]
    among = np.where(had_none, sizes.sum(), n_new + sizes[old])
    p = hypergeom.sf(wins - 1, among, n_new, hits)

    # Join the tests, and allow for the orders that could have been tried.
    n_free = max(len(moved) - 1, 1)  # the last answer has no choice left
    log_p = np.log(np.maximum(p, np.finfo(float).tiny))
    joint = gammaincc(n_free, -n_free * log_p.mean())
    n_orders = perm(len(best), len(moved))
    is_sure = joint <= _FALSE_ALARMS / n_orders
    return is_sure and wins.sum() > _CLEAR_GAIN * losses.sum()


def _count(answers: Ints, data: Data, rows: Ints) -> Ints:
    """Count rows by (answer, label). Weighted rows add up to Kish's effective size."""
    n = len(data.labels)
    is_known = (answers >= 0) & (answers < n) & (data.codes[rows] >= 0)
    rows = rows[is_known]
    codes = data.codes[rows]
    weights = np.ones(len(rows)) if data.weights is None else data.weights[rows]
    table = np.zeros((n, n))
    np.add.at(table, (answers[is_known], codes), weights)
    squares = np.bincount(codes, weights**2, n)
    rows_per_weight = table.sum(axis=0) / np.where(squares, squares, 1)
    return np.rint(table * rows_per_weight).astype(int)
