"""Decision curves: their numbers, band, window and differences."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import ndtri

from fitplot import (
    compute_net_benefit,
    plot_net_benefit,
)

from cohorts import (
    COHORT_RISKS,
    COHORT_Y,
    N,
    gain,
    patients,
    rows_of,
    tied_rows,
    undrawn,
)

Y, RISKS = patients(300)


def test_a_net_benefit_that_is_an_average_over_classes_says_so():
    y = np.arange(30) % 3
    models = {"a": 0.2 + 0.4 * np.eye(3)[y], "b": 0.3 + 0.1 * np.eye(3)[y]}
    display = plot_net_benefit(None, y_true=y, y_score=models)
    assert display.line_.get_label() == "a (macro average)"


@given(tied_rows, st.booleans())
def test_net_benefit_equals_its_definition(rows, is_weighted):
    y = rows[0]
    risks = rows[1] / 10
    weights = rows[2] if is_weighted else None
    curve = compute_net_benefit(y, risks.astype(np.float32), sample_weight=weights)
    at = curve.thresholds[:, None]
    gains = np.where(y, 1, -at / (1 - at))
    for ours, is_treated in (curve.net_benefit, risks >= at), (curve.treat_all, True):
        assert_allclose(ours, np.average(gains * is_treated, 1, weights), atol=1e-12)


def test_the_net_benefit_band_tends_to_that_of_a_mean():
    y, risks = patients(20_000)
    gains = (risks >= 0.2) * np.where(y, 1, -0.25)
    margin = ndtri(0.95) * gains.std() / 20_000**0.5
    for groups in None, np.arange(20_000):
        curve = compute_net_benefit(y, risks, thresholds=0.2, groups=groups, level=0.9)
        edges = curve.lower[0], curve.upper[0]
        assert_allclose(edges - gains.mean(), [-margin, margin], rtol=0.01)
    assert compute_net_benefit(y, risks, ci=None).lower is None


@pytest.mark.parametrize("centre", [1, -2, -7])
def test_the_window_shows_where_the_decision_lies(centre):
    y, risks = patients(40_000, centre)
    display = plot_net_benefit(None, y_true=y, y_score=risks)
    ax = display.ax_
    curve = display.curve
    prevalence = y.mean()
    bottom, top = ax.get_ylim()
    right = ax.get_xlim()[1]
    assert -prevalence / 2 < bottom < 0 < prevalence < top < 1.3 * prevalence
    assert prevalence < right < 20 * prevalence
    assert np.sum(curve.thresholds < right) > 50
    assert np.all(curve.net_benefit[curve.thresholds > right] < prevalence / 10)
    assert_allclose(display.chance_.get_ydata(), curve.treat_all)
    labels = [text.get_text() for text in display.legend_.get_texts()]
    assert labels == ["Model", "Treat all", "Treat none"]


def test_given_thresholds_are_the_window_and_the_table():
    at = [0.15, 0.25, 0.35]
    display = plot_net_benefit(None, y_true=Y, y_score=RISKS, thresholds=at[::-1])
    assert_allclose(display.ax_.get_xlim(), [0.15, 0.35], atol=0.01)
    assert [
        r["threshold"] for r in display.table() if r["statistic"] == "treat_all"
    ] == at


@pytest.mark.parametrize("thresholds", [[0.1, 0.6], [0.002, 0.3, 0.301], [0.2, 0.21]])
def test_the_line_is_traced_between_the_given_thresholds(thresholds):
    display = plot_net_benefit(
        None, y_true=COHORT_Y, y_score=COHORT_RISKS, thresholds=thresholds, band=True
    )
    x, heights = display.line_.get_data()
    assert np.diff(x).max() < np.ptp(thresholds) / 100
    assert_allclose(
        heights, [gain(COHORT_Y, COHORT_RISKS, at).mean() for at in x], atol=1e-12
    )
    assert len(display.bands_[0].get_paths()[0]) > 200
    curve = display.curve
    assert_array_equal(curve.thresholds, thresholds)
    assert_allclose(
        curve.net_benefit,
        [gain(COHORT_Y, COHORT_RISKS, at).mean() for at in thresholds],
    )
    assert len(curve.lower) == len(curve.treat_all) == len(thresholds)


@pytest.mark.parametrize("dtype", [bool, int, float])
def test_a_yes_or_no_test_is_ordinary_input(dtype):
    is_flagged = COHORT_RISKS > 0.3
    curve = compute_net_benefit(
        COHORT_Y, is_flagged.astype(dtype), thresholds=[0.1, 0.5]
    )
    assert_allclose(
        curve.net_benefit, [gain(COHORT_Y, is_flagged, at).mean() for at in (0.1, 0.5)]
    )


@undrawn
def test_each_later_model_has_a_difference_at_each_threshold():
    models = {"a": COHORT_RISKS, "b": COHORT_RISKS**2, "c": COHORT_RISKS**0.5}
    display = plot_net_benefit(None, y_true=COHORT_Y, y_score=models, compare=True)
    later = [row for row in rows_of(display, "net_benefit") if row["curve"] != "a"]
    for own, row in zip(later, rows_of(display, "difference"), strict=True):
        assert (row["curve"], row["threshold"]) == (own["curve"], own["threshold"])
        at = row["threshold"]
        change = gain(COHORT_Y, models[row["curve"]], at) - gain(
            COHORT_Y, COHORT_RISKS, at
        )
        margins = ndtri([0.025, 0.975]) * change.std(ddof=1) / N**0.5
        assert_allclose([row["low"], row["high"]], change.mean() + margins, atol=1e-12)
