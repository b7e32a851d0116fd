"""All four kinds of score curve take the same input in the same way."""

import io
import pickle
from functools import cache
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, brier_score_loss, roc_auc_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

import fitplot

from cohorts import undrawn

SHAPE = {"n_features": 5, "n_informative": 3, "flip_y": 0.2, "random_state": 0}
X, Y = make_classification(240, **SHAPE)
X3, Y3 = make_classification(240, n_classes=3, weights=[0.5, 0.3], **SHAPE)
MODEL = LogisticRegression().fit(X, Y)
OTHER = GaussianNB().fit(X, Y)
RISKS, OTHER_RISKS = (model.predict_proba(X)[:, 1] for model in (MODEL, OTHER))
LEAVE_ONE_OUT = LeaveOneOut()
MODEL3 = LogisticRegression().fit(X3, Y3)


def benefit_at_30(y, risks, sample_weight=None):
    return np.average((risks >= 0.3) * np.where(y, 1, -3 / 7), weights=sample_weight)


class Kind(NamedTuple):
    name: str
    result: str
    statistic: str
    truth: object  # an independent formula for the statistic

    @property
    def plot(self):
        return getattr(fitplot, f"plot_{self.name}")

    @property
    def compute(self):
        return getattr(fitplot, f"compute_{self.name}")

    @property
    def display(self):
        return getattr(fitplot, f"{self.result}Display")

    def rows(self, display):
        key = self.statistic, 0.3 if self.name == "net_benefit" else None
        return [r for r in display.table() if (r["statistic"], r["threshold"]) == key]

    def estimates(self, display):
        return [row["estimate"] for row in self.rows(display)]

    def width(self, y, risks, **options):
        (row,) = self.rows(self.display(self.compute(y, risks, **options)))
        return row["high"] - row["low"]


KINDS = [
    Kind("roc", "Roc", "auc", roc_auc_score),
    Kind(
        "precision_recall",
        "PrecisionRecall",
        "average_precision",
        average_precision_score,
    ),
    Kind("calibration", "Calibration", "brier", brier_score_loss),
    Kind("net_benefit", "NetBenefit", "net_benefit", benefit_at_30),
]


@pytest.fixture(params=KINDS, ids=lambda kind: kind.name)
def kind(request):
    return request.param


@cache
def folds(model, n_rows=240, cv=3):
    keep = {"return_estimator": True, "return_indices": True}
    unscored = {"scoring": lambda *_: 0}
    return cross_validate(model, X[:n_rows], Y[:n_rows], cv=cv, **keep, **unscored)


@undrawn
def test_a_model_its_scores_and_their_result_agree(kind):
    words = pd.Series(np.where(Y, "ill", "well"), index=np.arange(240)[::-1])
    for display in (
        kind.plot(None, MODEL, X, Y),
        kind.plot(None, y_true=words, y_score=list(RISKS), pos_label="ill"),
        kind.display.from_predictions(Y, MODEL.predict_proba(X)),
        kind.display(kind.compute(Y, RISKS)),
    ):
        assert_allclose(kind.estimates(display), [kind.truth(Y, RISKS)])


@undrawn
def test_dicts(kind):
    for display in (
        kind.plot(None, {"a": MODEL, "b": OTHER}, X, Y),
        kind.plot(None, y_true=Y, y_score={"a": RISKS, "b": OTHER_RISKS}),
    ):
        assert [row["curve"] for row in kind.rows(display)] == ["a", "b"]
        expected = [kind.truth(Y, risks) for risks in (RISKS, OTHER_RISKS)]
        assert_allclose(kind.estimates(display), expected)


@pytest.mark.parametrize("average", ["macro", "weighted", "micro"])
def test_several_classes(kind, average):
    risks = MODEL3.predict_proba(X3)
    is_class = Y3[:, None] == np.arange(3)
    each = list(map(kind.truth, is_class.T, risks.T))
    mean = {
        "macro": np.mean(each),
        "weighted": np.average(each, weights=is_class.sum(axis=0)),
        "micro": kind.truth(is_class.ravel(), risks.ravel()),
    }[average]
    display = kind.plot(None, MODEL3, X3, Y3, average=average, legend=False)
    assert_allclose(kind.estimates(display), [*each, mean])
    assert all(r["low"] < r["estimate"] < r["high"] for r in kind.rows(display))


@undrawn
def test_a_dict_of_folds(kind):
    results = {"a": folds(MODEL), "b": folds(OTHER)}
    expected = []
    for result in results.values():
        tests = zip(result["estimator"], result["indices"]["test"], strict=True)
        each = [kind.truth(Y[t], model.predict_proba(X[t])[:, 1]) for model, t in tests]
        expected += [*each, np.mean(each)]
    display = kind.display.from_cv_results(results, X, Y)
    assert_allclose(kind.estimates(display), expected)
    assert all(row["low"] is None for row in kind.rows(display))


@pytest.fixture(scope="module")
def left_out_risks():
    risks = cross_val_predict(
        OTHER, X[:30], Y[:30], cv=LEAVE_ONE_OUT, method="predict_proba"
    )
    return risks[:, 1]


def test_leave_one_out_is_pooled(kind, left_out_risks):
    results = folds(OTHER, 30, LEAVE_ONE_OUT)
    display = kind.display.from_cv_results(results, X[:30], Y[:30], legend=False)
    assert_allclose(kind.estimates(display), [kind.truth(Y[:30], left_out_risks)])


def test_copies_within_a_group_add_no_knowledge(kind):
    y, risks, groups = (np.repeat(v, 4) for v in (Y, RISKS, np.arange(240)))
    width = kind.width(Y, RISKS)
    assert kind.width(y, risks, groups=groups) == pytest.approx(width, rel=0.05)
    assert kind.width(y, risks) == pytest.approx(width / 2, rel=0.1)


def test_weights_count_but_their_scale_does_not(kind):
    weights = np.arange(240) % 4
    display = kind.plot(None, MODEL, X, Y, sample_weight=weights, legend=False)
    expected = kind.truth(Y, RISKS, sample_weight=weights)
    assert_allclose(kind.estimates(display), [expected])
    widths = [kind.width(Y, RISKS, sample_weight=k * weights) for k in (1e-3, 1e3)]
    assert widths[0] == pytest.approx(widths[1])
    assert widths[0] > kind.width(Y, RISKS)


@undrawn
def test_subgroups(kind):
    site = np.where(np.arange(240) < 100, "north", "south")
    display = kind.plot(None, y_true=Y, y_score=RISKS, by=site)
    expected = [kind.truth(Y[site == s], RISKS[site == s]) for s in ("north", "south")]
    assert_allclose(kind.estimates(display), expected)


def test_a_display_pickles_and_saves_and_its_result_is_brief(kind):
    display = pickle.loads(pickle.dumps(kind.plot(None, MODEL, X, Y)))
    display.plot().ax_.set_axis_off()  # Ticks are matplotlib's, and slow to save.
    display.figure_.savefig(io.BytesIO(), format="pdf")
    assert_allclose(kind.estimates(display), [kind.truth(Y, RISKS)])
    assert repr(display.curve).startswith(f"{kind.result}(name='LogisticRegression'")
    assert len(repr(display.curve)) < 200


@pytest.mark.parametrize("kind", KINDS[2:], ids=lambda kind: kind.name)
def test_scores_that_are_no_probabilities_are_refused(kind):
    ax = plt.figure().add_subplot()
    for scores in MODEL.decision_function(X), 100 * RISKS:
        with pytest.raises(ValueError, match=r"(?s)probabilit.*predict_proba"):
            kind.plot(ax, y_true=Y, y_score=scores)
    with pytest.raises((TypeError, ValueError), match="CalibratedClassifierCV"):
        kind.plot(ax, LinearSVC(random_state=0).fit(X, Y), X, Y)
    assert not ax.has_data()
    advised = CalibratedClassifierCV(LinearSVC(random_state=0), cv=2).fit(X, Y)
    expected = kind.truth(Y, advised.predict_proba(X)[:, 1])
    with undrawn:
        assert_allclose(kind.estimates(kind.plot(ax, advised, X, Y)), [expected])


@pytest.mark.parametrize("kind", KINDS[2:], ids=lambda kind: kind.name)
@pytest.mark.parametrize("option", [{"mark": 0.5}, {"direction": "low"}])
def test_an_option_of_another_kind_is_refused(kind, option):
    with pytest.raises(TypeError, match="neither an option here nor"):
        kind.plot(None, MODEL, X, Y, **option)
