"""Reading the splits and leaves of tree models."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from fitplot._core.arrays import look_up
from fitplot._core.model.anatomy import is_a
from fitplot._core.model.model import Model
from fitplot._core.types import Array, Bools, Floats, Ints, Part


class Splits(NamedTuple):
    """The nodes of all trees, in order. A value up to the threshold goes left."""

    columns: Ints  # of what the final model sees; -1 at a leaf
    thresholds: Floats
    # The rest is known only for scikit-learn's trees.
    missing_left: Bools | bool = True
    children: Sequence[Ints] = ()  # left and right, numbered within each tree
    # What a classifier's leaves add up: a forest's shares of each class, AdaBoost's
    # weighted votes, or gradient boosting's steps in the score of one class.
    sums: Literal["shares", "votes", "steps"] | None = None
    # For each tree, its shape is (nodes, classes); for steps, (nodes, 1).
    gains: Sequence[Floats] = ()


def read_splits(model: Model) -> Splits | None:
    """Return every split of a tree model, or None for any other."""
    final = model.final
    if is_a(final, "HistGradientBoostingClassifier", "HistGradientBoostingRegressor"):
        # These trees are private, so a new release may have changed them.
        with suppress(AttributeError, LookupError, TypeError, ValueError):
            return _histogram_splits(final)
    if hasattr(final, "get_booster"):
        return _xgboost_splits(final.get_booster().save_raw("json"))
    booster: Part = getattr(final, "booster_", final)
    if hasattr(booster, "model_to_string"):
        return _lightgbm_splits(booster.model_to_string())
    members = _members(final)
    if all(hasattr(member, "tree_") for member in members):
        return _sklearn_splits(final, members)
    return None


def _members(final: Part) -> list[Part]:
    """List the members of an ensemble of like models, or else the model itself."""
    if not (hasattr(final, "n_estimators") and hasattr(final, "estimators_")):
        return [final]
    members = final.estimators_
    return list(members.flat) if isinstance(members, np.ndarray) else members


def _sklearn_splits(final: Part, members: list[Part]) -> Splits:
    """Read the trees of an ensemble's `members`, or of a single tree."""
    trees = [member.tree_ for member in members]

    def field(name: str) -> Array:
        return np.concatenate([getattr(tree, name) for tree in trees])

    # A bagged tree numbers the columns within its own subset. A leaf's is negative.
    features = [tree.feature for tree in trees]
    for k, subset in enumerate(getattr(final, "estimators_features_", [])):
        features[k] = look_up(subset, features[k].clip(-1))
    splits = Splits(
        np.concatenate(features).clip(-1),
        float32_edge(field("threshold")),
        field("missing_go_to_left") > 0,
        [field("children_left"), field("children_right")],
    )
    if not hasattr(final, "classes_"):
        return splits
    return _with_leaves(splits, final, members)


def _with_leaves(splits: Splits, final: Part, members: list[Part]) -> Splits:
    """Fill in what each node of a classifier's trees adds to the classes' sums."""
    values = [member.tree_.value[:, 0] for member in members]
    if hasattr(final, "n_trees_per_iteration_"):  # gradient boosting
        steps = [final.learning_rate * own for own in values]
        return splits._replace(sums="steps", gains=steps)

    one_hot = np.eye(len(final.classes_))
    if hasattr(final, "estimator_weights_"):
        # AdaBoost, which has more weights than trees if it stopped early.
        weighted = zip(final.estimator_weights_, values, strict=False)
        votes = [weight * one_hot[own.argmax(axis=1)] for weight, own in weighted]
        return splits._replace(sums="votes", gains=votes)

    for k, member in enumerate(members):
        if len(member.classes_) < len(one_hot):  # a bagged tree met only some classes
            values[k] = values[k] @ one_hot[member.classes_.astype(int)]
    return splits._replace(sums="shares", gains=values)


def _histogram_splits(final: Part) -> Splits | None:
    """Read histogram boosting's trees; None if it has categories."""
    if final.is_categorical_ is not None:  # it reorders the columns, and splits by sets
        return None
    trees = [tree.nodes for per_class in final._predictors for tree in per_class]

    def field(name: str) -> Array:
        return np.concatenate([nodes[name] for nodes in trees])

    return Splits(
        np.where(field("is_leaf"), -1, field("feature_idx")),
        field("num_threshold"),
        field("missing_go_to_left") > 0,
        [field("left").astype(np.intp), field("right").astype(np.intp)],
        "steps" if hasattr(final, "classes_") else None,
        [nodes["value"][:, None] for nodes in trees],  # already scaled by the rate
    )


def _xgboost_splits(dump: bytes) -> Splits | None:
    """Read the splits in a booster's JSON; None if it is linear."""
    booster = json.loads(dump)["learner"]["gradient_booster"]
    booster = booster.get("gbtree", booster)  # "dart" wraps the usual one
    trees = booster["model"].get("trees")
    if not trees:
        return None

    def field(name: str) -> Array:
        return np.concatenate([tree[name] for tree in trees])

    columns = np.where(field("left_children") < 0, -1, field("split_indices"))
    # XGBoost's threshold is the first float32 that goes right.
    first_right = field("split_conditions").astype(np.float32)
    last_left = np.nextafter(first_right, -np.inf)
    return Splits(columns, float32_edge(last_left))


def _lightgbm_splits(dump: str) -> Splits | None:
    """Read the splits in a booster's text; None if its leaves are linear models."""
    if "is_linear=1" in dump:
        return None

    def field(name: str, dtype: type) -> Array:
        lines = re.findall(rf"^{name}=(.*)$", dump, flags=re.MULTILINE)
        return np.array(" ".join(lines).split(), dtype)

    return Splits(field("split_feature", np.intp), field("threshold", float))


def float32_edge(thresholds: Floats) -> Floats:
    """Return the values past which a number, rounded to float32, exceeds each."""
    with np.errstate(over="ignore"):
        near = thresholds.astype(np.float32)
        last_left = np.where(near > thresholds, np.nextafter(near, -np.inf), near)
        first_right = np.nextafter(last_left, np.inf)
    return (last_left.astype(float) + first_right) / 2
