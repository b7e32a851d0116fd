"""`Model`, through which all figures read and call an estimator."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property, partial
from itertools import combinations

import numpy as np
from scipy import sparse
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from fitplot._core.data import read_table
from fitplot._core.labels import as_numbers
from fitplot._core.model.adapters import is_catboost
from fitplot._core.model.anatomy import flattened
from fitplot._core.model.probabilities import are_in_unit_range, are_probabilities
from fitplot._core.model.probing import check_row_by_row, complete_rows
from fitplot._core.model.traits import Traits
from fitplot._core.table import Table
from fitplot._core.types import (
    Array,
    Ask,
    Column,
    Estimator,
    Floats,
    Native,
    Part,
    Rows,
)


class Model(Traits):
    """A fitted estimator or a function: the columns that it takes, and its answers.

    Only this package reads or calls `final` and `steps`. Whether it is fitted is left
    to its own `predict`: `check_is_fitted` refuses objects without tags, and some that
    predict well.
    """

    def __init__(self, estimator: Estimator, advice: str = "") -> None:
        if isinstance(estimator, type):
            raise TypeError(
                "estimator must be a fitted instance. Got the class "
                f"{estimator.__name__}. Pass {estimator.__name__}().fit(X, y)."
            )
        super().__init__(estimator)
        if self.is_function and not callable(estimator):
            raise _no_predict(estimator, advice)

    # What it takes

    def read_table(self, X: Rows) -> Table:
        """Wrap X, for a model that can be asked about new rows made from it."""
        predict = self.predict  # which refuses a model that has none
        first = self._first_step
        settings = [str(getattr(first, name, "")) for name in ("kernel", "metric")]
        if "precomputed" in settings:
            raise ValueError(
                f"estimator must take features. Got {self.name} with a precomputed "
                "kernel or metric, which cannot be asked about new points. Pass a "
                "function of X that computes the kernel and then predicts."
            )

        # CatBoost's categories must stay whole beside our floats.
        if is_catboost(first) and self._native_categories and isinstance(X, np.ndarray):
            X = X.astype(object)
        n_features = getattr(self.estimator, "n_features_in_", None)
        is_named = hasattr(self.estimator, "feature_names_in_")
        table = read_table(X, is_flat=n_features is None, named=is_named)

        # A ColumnTransformer picks a frame's columns by name, and names any it misses.
        picks = is_named and table.is_named and hasattr(first, "transformers_")
        if n_features and n_features != table.n_columns and not picks:
            raise ValueError(
                f"X must have the {n_features} features that the estimator was fitted "
                f"on. Got {table.n_columns}. Pass just those; features= picks the ones "
                "to draw."
            )

        if self.runs_users_code:
            # Probabilities show a change that is too small to move a label.
            ask = self.method("predict_proba") or predict
            ask_rows = partial(table.evaluate, ask)
            check_row_by_row(self.name, ask_rows, complete_rows(table))
        return table

    @property
    def takes_kernel(self) -> bool:
        """Whether X is a precomputed kernel or metric, as `cross_validate` decides."""
        return get_tags(self.estimator).input_tags.pairwise

    def encoded_columns(self, table: Table) -> set[int]:
        """List the columns that go straight to an encoder, or are split as categories.

        Such a column means nothing between its values. One that reaches an encoder
        after other steps may have been binned on the way.
        """
        first = self._first_step
        if _is_encoder(first):
            return table.every_column
        if self.statsmodels:
            return _named(table, self.statsmodels.categories)
        encoded = set(self._native_categories)
        for _, transformer, keys in getattr(first, "transformers_", ()):
            if _is_encoder(_first_to_act(flattened([transformer]))):
                encoded |= _positions(table, transformer, keys)
        return encoded

    def unused_columns(self, table: Table) -> set[int]:
        """List those that a formula or a ColumnTransformer leaves out, such as ids."""
        used: set[int] = set()
        if self.statsmodels:
            used = _named(table, self.statsmodels.columns)
        for _, transformer, keys in getattr(self.parts[0], "transformers_", ()):
            if transformer != "drop":
                used |= _positions(table, transformer, keys)
        # If it names none, nothing says what it uses.
        return table.every_column - used if used else set()

    def check_by(self, table: Table, column: int | None) -> None:
        """Refuse a mixed model by its groups. `column` is None if `by` is not in X."""
        if not (self.statsmodels and self.statsmodels.is_mixed):
            return
        if column is None or column in self.unused_columns(table):
            raise ValueError(
                "by must be a fixed effect of a mixed model. Got a column that is not, "
                "and MixedLM.predict leaves out the random effects, so all lines would "
                "be the same. Pass a function of X that adds fit.random_effects."
            )

    @cached_property
    def _native_categories(self) -> list[int]:
        """The columns of X that a booster splits as categories, codes included."""
        booster = self._first_step
        if is_catboost(booster):
            return booster.get_cat_feature_indices()
        flags = getattr(booster, "is_categorical_", None)  # histogram boosting
        if hasattr(booster, "get_booster"):  # XGBoost
            flags = [kind == "c" for kind in booster.get_booster().feature_types or ()]
        inner: Part = getattr(booster, "booster_", booster)
        if hasattr(inner, "model_to_string"):  # LightGBM
            dump = inner.dump_model(num_iteration=1)
            infos = dump["feature_infos"]  # which lists levels, and lacks idle columns
            levelled = {name for name, info in infos.items() if info["values"]}
            flags = [name in levelled for name in dump["feature_names"]]
        return [] if flags is None else np.flatnonzero(flags).tolist()

    @property
    def _first_step(self) -> Part:
        return _first_to_act(self.parts)

    # What it answers

    def method(self, name: str) -> Ask | None:
        """Return a method such as "predict_proba", if it has one."""
        estimator = self.estimator
        if name == "predict" and callable(estimator):
            return getattr(estimator, name, estimator)
        is_pipeline = isinstance(estimator, Pipeline)
        if not is_pipeline or hasattr(estimator.steps[-1][1], "__sklearn_tags__"):
            return getattr(estimator, name, None)
        # Step by step, since a pipeline refuses a last step that has no tags.
        own = getattr(self.final, name, None)
        if own is None:
            return None
        return lambda rows: own(self.transform(rows))

    @cached_property
    def predict(self) -> Ask:
        """The function that gives its answers as they come."""
        predict = self.method("predict")
        if predict is None:
            raise _no_predict(self.estimator)
        return predict

    def values(self, rows: Rows) -> Floats:
        """Return a regressor's float for each row, in its precision; NaN for none."""
        values = np.atleast_1d(self.predict(rows))
        if values.size != len(values):
            raise ValueError(
                "estimator must predict one number for each row. Got several outputs, "
                f"of shape {values.shape}. Name a class in pos_label, or draw one at a "
                "time, with a function such as lambda X: model.predict(X)[:, 0]."
            )
        advice = "Convert them, or draw labels with plot_boundary."
        values = as_numbers(values.ravel(), "The estimator's predictions", advice)
        return np.where(np.isfinite(values), values, np.nan)

    def gives_logits(self, outputs: Array, rows: Rows) -> bool:
        """Whether a network's `outputs` are logits, which may lie in [0, 1] by chance.

        It is tried on some of the `rows`, if the outputs do not tell.
        """
        if outputs.ndim == 2 and are_probabilities(outputs):  # they add up to 1
            return False
        return not (are_in_unit_range(outputs) and self.final.is_bounded(rows))

    def transform(self, rows: Rows) -> Native:
        """Return the rows as `final` sees them."""
        for step in self.steps:
            rows = step.transform(rows)
        return rows

    @property
    def own_interval(self) -> Callable[[Rows, float, bool], Floats] | None:
        """A statsmodels fit's bounds (n, 2), given rows, a level and `with_noise`."""
        return self.statsmodels.interval if self.statsmodels else None

    @cached_property
    def pairwise_scores(self) -> Ask | None:
        """For a model that votes one against one, each pair's score for its second.

        The function gives an array (rows, pairs), in the order of `pairs`.
        """
        final = self.final
        if hasattr(final, "decision_function_shape") and len(final.classes_) > 2:
            # A support vector machine gives them under another setting.
            by_pair = copy(final)
            by_pair.decision_function_shape = "ovo"
            return lambda rows: -by_pair.decision_function(self.transform(rows))

        if not hasattr(final, "pairwise_indices_"):  # as a OneVsOneClassifier has
            return None
        members = final.estimators_
        if not hasattr(members[0], "decision_function"):
            return None

        def one_against_one(rows: Rows) -> Array:
            seen = self.transform(rows)
            if hasattr(seen, "columns"):  # its members were fitted on arrays
                seen = np.asarray(seen)
            return np.column_stack([one.decision_function(seen) for one in members])

        return one_against_one

    @cached_property
    def centre_scores(self) -> Ask | None:
        """For a model of centres, how much nearer a row is to each than to the first.

        The function gives differences of squared distances, (rows, centres).
        """
        centres = getattr(self.final, "cluster_centers_", None)
        centres = getattr(self.final, "centroids_", centres)
        if not isinstance(centres, np.ndarray):
            return None
        # The row's own square cancels, which leaves a linear function of it.
        first = centres[0]
        shifts = centres.astype(float) - first
        offsets = (shifts * (shifts + 2 * first)).sum(axis=1)

        def nearness(rows: Rows) -> Floats:
            seen = self.transform(rows)
            seen = seen if sparse.issparse(seen) else np.asarray(seen, dtype=float)
            return 2 * (seen @ shifts.T) - offsets

        return nearness


def pairs(n_classes: int) -> list[tuple[int, int]]:
    """List the pairs of classes in the order of `Model.pairwise_scores`."""
    return list(combinations(range(n_classes), 2))


def _no_predict(estimator: Estimator, advice: str = "") -> TypeError:
    return TypeError(
        "estimator must be a fitted model with a predict method, or a function of X. "
        f"Got {type(estimator).__name__}, which has no predict. {advice}".strip()
    )


def _first_to_act(steps: Iterable[Part]) -> Part:
    """Return the first step that does more than fill gaps as imputers do, or None."""
    return next((step for step in steps if not hasattr(step, "statistics_")), None)


def _is_encoder(step: Part) -> bool:
    return hasattr(step, "categories_")


def _named(table: Table, names: Sequence[Column]) -> set[int]:
    """Find the columns that have one of these names."""
    return {j for j, key in enumerate(table.keys) if key in names}


def _positions(table: Table, transformer: Part, keys: Part) -> set[int]:
    """Find the columns that a ColumnTransformer gives to one of its transformers."""
    # scikit-learn 1.6 warns as soon as the remainder's keys are read.
    known = getattr(transformer, "feature_names_in_", None)
    names = list(np.ravel(keys) if known is None else known)
    if table.is_named and all(isinstance(name, str) for name in names):
        return _named(table, names)
    with suppress(IndexError, TypeError):  # the model says better what X lacks
        return set(np.ravel(np.arange(table.n_columns)[keys]).tolist())
    return set()
