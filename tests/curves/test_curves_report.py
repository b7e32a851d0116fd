"""In a figure of several models, each gets its own band, mark and test."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from shapely import Polygon
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier

from fitplot import compare_roc, compute_roc, plot_roc

Y = np.arange(120) % 2
NOISE = np.random.default_rng(0).normal(size=(4, 120))
SCORES = {
    "A": NOISE[0] + 1.8 * Y,
    "B": NOISE[1] + 1.5 * Y,
    "C": NOISE[2] + 1.2 * Y,
    "D": NOISE[3],
}


def test_each_model_is_compared_with_the_first_and_the_legend_prints_the_tests():
    display = plot_roc(None, y_true=Y, y_score=SCORES, compare=True, level=0.8)
    assert list(display.comparisons) == ["B", "C", "D"]
    for name, ours in display.comparisons.items():
        curves = compute_roc(Y, SCORES[name]), compute_roc(Y, SCORES["A"])
        assert_allclose(np.hstack(ours), np.hstack(compare_roc(*curves, level=0.8)))

    b, c, d = (test.pvalue for test in display.comparisons.values())
    assert d < 0.001 < c < 0.01 < b
    legend = "\n".join(text.get_text() for text in display.legend_.get_texts())
    printed = re.findall(r"p [=<] [\d.]*\d", legend)
    assert printed == [f"p = {b:.3f}", f"p = {c:.3f}", "p < 0.001"]


@pytest.mark.parametrize(
    ("kind", "names"), [("pointwise", ["A"]), ("simultaneous", ["A", "C"])]
)
def test_each_drawn_band_is_its_curves_at_the_given_level(kind, names):
    scores = {name: SCORES[name] for name in names}
    display = plot_roc(
        None, y_true=Y, y_score=scores, band=kind, level=0.8, legend=False
    )
    for curve, drawn in zip(display.curves, display.bands_, strict=True):
        fpr, lower, upper = curve.band(kind, level=0.8)
        area = Polygon(drawn.get_paths()[0].vertices).area
        assert area == pytest.approx(np.trapezoid(upper - lower, fpr), rel=0.02)


def test_each_model_is_marked_where_its_own_predict_lands():
    X = SCORES["A"][:, None]
    models = {
        str(cut): FixedThresholdClassifier(LogisticRegression(), threshold=cut)
        for cut in (0.2, 0.8)
    }
    for model in models.values():
        model.fit(X, Y)
    display = plot_roc(None, models, X, Y, mark="model")
    for model, marks in zip(models.values(), display.marks_, strict=True):
        rates = [model.predict(X[label == Y]).mean() for label in (0, 1)]
        assert_allclose(marks.get_xydata(), [rates])


def test_an_unpaired_interval_just_reaches_zero_at_one_minus_its_p_value():
    a, b = (compute_roc(Y[:n], SCORES[k][:n]) for k, n in (("A", 16), ("D", 12)))
    level = 1 - compare_roc(a, b, paired=False).pvalue
    low, _ = compare_roc(a, b, paired=False, level=level).ci
    assert low == pytest.approx(0, abs=1e-9)
