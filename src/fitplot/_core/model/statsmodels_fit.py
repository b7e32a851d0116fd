"""A statsmodels fit with scikit-learn's conventions, checked against its own rows."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import narwhals.stable.v2 as nw
import numpy as np

from fitplot._core.prose import joined, listing
from fitplot._core.types import Array, Floats, Label, Native, Part, Rows

# A column in a formula: Q("any text"), `any text`, or a name that is no function or
# keyword. The first group of the last is a name with dots, as formulaic allows.
_QUOTED = r"""Q\(\s*['"](.+?)['"]\s*\)|`(.+?)`"""
_BARE = r"(?<![\w.])(([^\W\d]\w*)(?:\.\w+)*)(?![\w(]|\s*=[^=])"
_COLUMN = f"(?:{_QUOTED}|{_BARE})"
# One level of an outcome, "state[ill]", but not a subscript such as "d['state']".
_LEVEL = r"""(?m)^(.+?)\[(?!['"])(.*)]$"""

_MULTICLASS = {"MNLogit", "OrderedModel"}
_BINARY = {"Logit", "Probit", "Binomial"}
_NOT_FROM_COLUMNS = {"TimeSeriesModel", "PHReg", "GLMGam"}
_MIXED = {"MixedLM", "BinomialBayesMixedGLM", "PoissonBayesMixedGLM"}
_ROWS_CHECKED = 20  # a fit that we misread is wrong on nearly every row
_PASS_A_FUNCTION = (
    "Pass a function of X that returns its predictions, such as "
    "lambda X: fit.predict(...)."
)


def read_statsmodels(results: Part) -> "StatsmodelsFit":
    """Adapt the results of a fit, or refuse those that we would misread."""
    model = getattr(results, "model", None)
    names = _class_names(model, getattr(model, "family", None))
    if model is None or names & _NOT_FROM_COLUMNS:
        raise TypeError(
            "estimator must be the result of a statsmodels regression. Got "
            f"{type(results).__name__}. Pass model.fit(), or for a time series, "
            "hazards or an additive model a function of X."
        )
    # remove_data() spares only the outcome and design that a formula has made.
    outcome = model.data.orig_endog if model.endog is None else model.endog
    if outcome is None:
        raise ValueError(
            "estimator must have the data of its fit, or a formula, to say how to read "
            f"it. Got a {type(model).__name__} fit after remove_data(). "
            f"{_PASS_A_FUNCTION}"
        )
    is_binary = names & _BINARY and np.isin(outcome, (0, 1)).all()
    is_classifier = is_binary or names & _MULTICLASS
    fit = StatsmodelsClassifier(results) if is_classifier else StatsmodelsFit(results)
    fit.check()
    return fit


class StatsmodelsFit:
    """The results of a statsmodels fit, from a formula or from arrays."""

    def __init__(self, results: Part) -> None:
        model = results.model
        self.results = results
        self._model = model
        self.__name__ = type(model).__name__
        self._formula = str(getattr(model, "formula", ""))
        self._terms = self._formula.partition("~")[2].strip()
        self._is_in_doubt = False  # its formula has failed on its own frame
        self.calls_functions = "(" in self._terms or "{" in self._terms

        # The names that it takes as categories, and all that it needs of a frame.
        self.categories = _names_in(self._terms, rf"\bC\(\s*{_COLUMN}\s*[,)]")
        if self._terms:
            self.columns = _names_in(self._terms, _COLUMN)
        else:
            self.columns = _varying_columns(model)

        self._family: Part = getattr(model, "family", None)
        names = _class_names(model, getattr(self._family, "link", None))
        self.has_log_link = bool(names & {"CountModel", "Log"})
        self.is_mixed = bool(names & _MIXED)
        self.is_ols = self.__name__ in ("OLS", "WLS") and np.all(model.weights == 1)
        offsets = (getattr(model, name, None) for name in ("offset", "exposure"))
        self.has_offset = any(map(np.any, offsets))

    @property
    def in_words(self) -> str:
        """Its class for a caption, with any formula, family and link."""
        details = self._formula
        if self._family:
            family = type(self._family).__name__
            link = type(self._family.link).__name__
            details = joined("; ", [details, f"{family} family, {link} link"])
        return f"{self.__name__}({details})" if details else self.__name__

    @property
    def remarks(self) -> list[str]:
        """Sentences for a caption, on what `predict` leaves out."""
        if self.is_mixed:
            return ["Predictions use the fixed effects only, not the random effects."]
        if self.has_offset:
            return ["Predictions are rates, for an exposure of 1 (an offset of 0)."]
        return []

    def check(self) -> None:
        """Refuse a fit that cannot be asked, as we ask it, about its own first rows."""
        # It predicts with no offset. Under a log link that is a rate, and else nothing.
        if self.has_offset and not self.has_log_link:
            raise ValueError(
                f"estimator must predict from X alone. Got a {self.__name__} fit with "
                "an offset. Pass a function that supplies it, such as "
                "lambda X: fit.predict(X, offset=X['baseline'])."
            )
        if not self._terms:
            self._compare_own_rows()
        elif hasattr(self._model.data.frame, "head"):  # and is no dict
            try:
                self._ask_first_rows(self._model.data.frame)
            except ValueError:
                # The frame is the user's, who may have recoded it since. So X decides.
                self._is_in_doubt = True

    def get_params(self) -> dict[str, str]:
        """Give the formula, which tells it from other fits in a legend."""
        return {"terms": self._terms}

    def predict(self, rows: Rows) -> Array:
        exog = self.exog(rows)
        if self._is_in_doubt:
            self._ask_first_rows(exog)
        return np.asarray(self.results.predict(exog))

    def interval(self, rows: Rows, level: float, with_noise: bool) -> Floats:
        """Return its own bounds (n, 2), which keep any robust errors."""
        exog = self.exog(rows)
        found = None
        if self.__name__ not in _MULTICLASS:
            # Some fits lack the method, and others the data that it needs.
            with suppress(AttributeError, TypeError):
                found = self.results.get_prediction(exog)
        if found is None:
            when = " after remove_data()" if self._model.endog is None else ""
            raise ValueError(
                f"band needs the fit's own get_prediction. Got a {self.__name__} fit "
                f"for which statsmodels gives none{when}. Leave the band out."
            )
        if with_noise and not self.is_ols:
            raise ValueError(
                "band='prediction' needs one known variance of the noise. Got a "
                f"{self.__name__} fit, which has none. Use band='confidence'."
            )
        noise = {"obs": True} if with_noise else {}
        return np.asarray(found.conf_int(alpha=1 - level, **noise))

    def exog(self, rows: Native) -> Rows:
        """Hand a formula a pandas frame, and other fits a matrix with a constant."""
        frame = nw.from_native(rows, allow_series=True, pass_through=True)
        if isinstance(frame, nw.Series):
            frame = frame.to_frame()
        is_frame = isinstance(frame, nw.DataFrame)
        if not self._terms:
            picked = self._pick(frame) if is_frame and self.columns else rows
            return self._matrix(picked)
        if not is_frame:
            raise TypeError(
                "X must be a data frame for a model that was fitted from a formula. "
                f"Got {type(rows).__name__}. Pass the frame with its named columns."
            )
        # Formulas do not take pandas' nullable and Arrow numbers.
        used = (frame[name] for name in frame.columns if name in self.columns)
        numbers = {own.name: own.to_numpy() for own in used if own.dtype.is_numeric()}
        return frame.to_pandas().reset_index(drop=True).assign(**numbers)

    def _pick(self, frame: Native) -> Rows:
        """Take the columns of the fit from a frame, in their order."""
        if not set(self.columns) <= set(frame.columns):
            raise ValueError(
                f"X must have the columns of the fit: {listing(self.columns)}. Got "
                f"{listing(frame.columns)}. Pass those, or a function that makes them "
                "from X and then predicts."
            )
        return frame[:, [frame.columns.index(name) for name in self.columns]]

    def _matrix(self, rows: Native) -> Floats:
        """Convert rows to floats, and add the fit's constant if they lack it."""
        matrix = np.c_[np.array(rows, dtype=float)]
        fitted = self._model.exog
        _, n_fitted = fitted.shape
        if matrix.shape[1] < n_fitted:
            for j in np.flatnonzero(np.ptp(fitted, axis=0) == 0):
                matrix = np.insert(matrix, j, fitted[0, j], axis=1)
        if matrix.shape[1] != n_fitted:
            raise ValueError(
                f"X must have the {n_fitted} columns of the fit, constant "
                f"apart. Got the shape {np.shape(rows)}. {_PASS_A_FUNCTION}"
            )
        return matrix

    def _ask_first_rows(self, frame: Native) -> None:
        """Refuse a formula that cannot predict the first rows of a frame."""
        # Fewer than it was fitted on, so that a variable from outside the frame fails.
        n_rows = min(_ROWS_CHECKED, len(self._model.data.orig_exog) - 1)
        with self._refusing_failure():
            self.results.predict(self.exog(frame.head(n_rows)))

    def _compare_own_rows(self) -> None:
        """Refuse an array fit that answers otherwise for its first rows alone."""
        first = self._model.exog[:-1][:_ROWS_CHECKED]
        with self._refusing_failure():
            found = self.results.predict(first)
            if not self.has_offset:
                own = np.asarray(self.results.predict())
                rounding = 1e-6 * own.std()
                np.testing.assert_allclose(found, own[: len(first)], atol=rounding)

    @contextmanager
    def _refusing_failure(self) -> Iterator[None]:
        """Turn a failure to predict into a refusal that names the way round."""
        try:
            yield
        except Exception as error:  # of any kind, since patsy has its own
            raise ValueError(
                "estimator must predict each row from its own columns. Got a "
                f"{self.__name__} fit that needs more, such as further arguments or "
                "other rows, to predict some of those that it was fitted on. "
                f"{_PASS_A_FUNCTION}"
            ) from error


class StatsmodelsClassifier(StatsmodelsFit):
    """A fit whose `predict` gives probabilities: Logit, MNLogit, a binomial GLM."""

    def __init__(self, results: Part) -> None:
        super().__init__(results)
        levels = self._formula_levels() or self._multiclass_levels()
        self.classes_ = np.array(levels or [0, 1])
        # Of an outcome with named levels, a binomial family models the first.
        self._is_of_first = bool(levels)

    def predict_proba(self, rows: Rows) -> Floats:
        risks = super().predict(rows)
        if risks.ndim == 2:
            return risks
        columns = [risks, 1 - risks] if self._is_of_first else [1 - risks, risks]
        return np.column_stack(columns)

    def predict(self, rows: Rows) -> Array:
        risks = self.predict_proba(rows)
        labels = self.classes_[risks.argmax(axis=1)]
        is_unknown = np.isnan(risks[:, 0])
        if is_unknown.any():
            return np.where(is_unknown, np.array(None), labels)
        return labels

    def interval(self, rows: Rows, level: float, with_noise: bool) -> Floats:
        """Bound the probability of the second class."""
        bounds = super().interval(rows, level, with_noise)
        return 1 - bounds[:, ::-1] if self._is_of_first else bounds

    def _formula_levels(self) -> list[Label]:
        """List the levels of a formula's categorical outcome, in its columns' order."""
        data = self._model.data
        headings = getattr(data.orig_endog, "columns", ()) if self._terms else ()
        found = re.findall(_LEVEL, "\n".join(headings))
        if not found:
            return []
        # The headings have the labels only as text.
        outcome, _ = found[0]
        column = _names_in(outcome, _COLUMN)[0]
        labels: list[Label] = [False, True]  # as of I(x > 0)
        if column in data.frame:
            labels += list(data.frame[column])
        by_text = {str(label): label for label in labels}
        return [by_text.get(level, level) for _, level in found]

    def _multiclass_levels(self) -> list[Label]:
        """List the labels of the columns, if it is an MNLogit or an OrderedModel."""
        if self.__name__ not in _MULTICLASS:
            return []
        outcome = self._model.data.orig_endog
        if np.size(outcome) > len(outcome):  # one-hot
            return list(range(outcome.shape[1]))
        order = getattr(getattr(outcome, "dtype", None), "categories", None)
        levels = getattr(self._model, "labels", order)  # of an OrderedModel
        labels = np.unique(outcome).tolist() if levels is None else list(levels)
        # A formula makes floats of codes.
        return [
            int(v) if isinstance(v, float) and v.is_integer() else v for v in labels
        ]


def _varying_columns(model: Part) -> list[str]:
    """Name all but the constant columns of a fit to a frame; none for an array."""
    given = model.data.orig_exog
    if isinstance(given, np.ndarray | list):
        return []
    # `exog_names` may start with other parameters, so it serves only for a Series.
    names = given.columns if given.ndim == 2 else model.exog_names[-1:]
    spans = np.ptp(model.exog, axis=0)
    return [name for name, span in zip(names, spans, strict=False) if span]


def _names_in(formula: str, pattern: str) -> list[str]:
    """List all that may be columns. For "a.b" that is "a.b", and "a" too."""
    return [name for groups in re.findall(pattern, formula) for name in groups if name]


def _class_names(*objects: object) -> set[str]:
    """Name all the classes of which any of the objects is an instance."""
    return {base.__name__ for own in objects for base in type(own).__mro__}
