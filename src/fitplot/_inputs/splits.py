"""Reading the splits of tree models from their public attributes and dumps."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fitplot._inputs.estimator import Parts
from fitplot._inputs.reading import read_table


class Splits(NamedTuple):
    """Splits on the final model's columns. Values below a threshold go left."""

    columns: np.ndarray
    thresholds: np.ndarray


def member_trees(model: Any) -> list[tuple[Any, np.ndarray | None]] | None:
    """List the scikit-learn trees that a model consists of, with their columns."""
    if hasattr(model, "tree_"):
        return [(model, None)]
    if not (hasattr(model, "estimators_") and hasattr(model, "n_estimators")):
        return None
    trees = (
        np.ravel(model.estimators_) if hasattr(model, "init_") else model.estimators_
    )
    if not all(hasattr(tree, "tree_") for tree in trees):
        return None
    columns = getattr(model, "estimators_features_", [None] * len(trees))
    return list(zip(trees, columns, strict=True))


def node_splits(trees: list[tuple[Any, np.ndarray | None]]) -> Splits:
    """Return a split for each node of scikit-learn trees; leaves have column -1."""
    columns = [
        tree.tree_.feature
        if subset is None
        else np.where(tree.tree_.feature < 0, -1, subset[tree.tree_.feature.clip(0)])
        for tree, subset in trees
    ]
    thresholds = np.concatenate([tree.tree_.threshold for tree, _ in trees])
    with np.errstate(over="ignore"):
        nearest = thresholds.astype(np.float32)
    last_left = np.where(nearest > thresholds, np.nextafter(nearest, -np.inf), nearest)
    return Splits(np.concatenate(columns).clip(-1), _float32_edge(last_left))


def read_splits(model: Any) -> Splits | None:
    """Return every split of a tree model, or None for any other."""
    if trees := member_trees(model):
        return node_splits(trees)
    if hasattr(model, "get_booster"):
        return _xgboost_splits(model.get_booster())
    booster = getattr(model, "booster_", model)
    if hasattr(booster, "model_to_string"):
        return _lightgbm_splits(booster.model_to_string())
    return None


def seen_columns(parts: Parts, columns: Sequence[int], rows: Any) -> np.ndarray:
    """Return some of the columns that the final model sees; 0 for categories."""
    table = read_table(parts.transform(rows))
    values = np.zeros((table.n_rows, len(columns)))
    if usable := [k for k, j in enumerate(columns) if table.kind(j) != "other"]:
        values[:, usable] = table.numbers([columns[k] for k in usable])
    return values


def _float32_edge(last_left: np.ndarray) -> np.ndarray:
    """Return the value past which rounding to float32 exceeds `last_left`."""
    return (last_left.astype(float) + np.nextafter(last_left, np.inf)) / 2


def _xgboost_splits(booster: Any) -> Splits | None:
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]
    trees = model.get("gbtree", model)["model"].get("trees")
    if not trees:
        return None
    columns, first_right, left = (
        np.concatenate([tree[key] for tree in trees])
        for key in ("split_indices", "split_conditions", "left_children")
    )
    last_left = np.nextafter(first_right.astype(np.float32), -np.inf)
    return Splits(np.where(left < 0, -1, columns), _float32_edge(last_left))


def _lightgbm_splits(dump: str) -> Splits | None:
    if "is_linear=1" in dump:
        return None
    columns, thresholds = (
        " ".join(re.findall(rf"^{key}=(.*)$", dump, flags=re.MULTILINE)).split()
        for key in ("split_feature", "threshold")
    )
    return Splits(np.array(columns, dtype=np.intp), np.array(thresholds, dtype=float))
