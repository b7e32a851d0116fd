"""What `table()` adds to a figure: rates at a target, and the methods' names."""

import numpy as np
import pytest
from scipy.special import ndtr, ndtri

from fitplot import (
    RocDisplay,
    compute_roc,
    plot_calibration,
    plot_net_benefit,
    plot_precision_recall,
    plot_roc,
)

from cohorts import COHORT_RISKS, COHORT_Y, N, rows_of, undrawn


@pytest.mark.parametrize("direction", ["high", "low"])
@pytest.mark.parametrize(
    ("fixed", "free"), [("sensitivity", "specificity"), ("specificity", "sensitivity")]
)
@undrawn
def test_a_rate_at_a_target_allows_for_its_threshold(fixed, free, direction):
    y = np.arange(N) < N / 2
    scores = np.random.default_rng(0).normal(size=N) + y
    scores = scores if direction == "high" else -scores
    display = plot_roc(
        None, y_true=y, y_score=scores, direction=direction, mark={fixed: 0.9}
    )
    (row,) = rows_of(display, f"{free}_at_target")
    assert row["estimate"] == pytest.approx(rows_of(display, free)[0]["estimate"])
    # The textbook variance adds that of the threshold, times the curve's slope squared.
    cut = ndtri(0.1)
    rate = ndtr(1 + cut)
    slope = np.exp(-cut - 0.5)
    error = np.sqrt((rate * (1 - rate) + slope**2 * 0.09) / (N / 2))
    assert row["high"] - row["low"] == pytest.approx(3.92 * error, rel=0.25)


@pytest.mark.parametrize(
    ("plot", "options"),
    [
        (plot_roc, {"mark": [0.3, {"sensitivity": 0.8}], "max_fpr": 0.2}),
        (plot_precision_recall, {"mark": {"precision": 0.5}}),
        (plot_calibration, {"bins": 4}),
        (plot_net_benefit, {}),
    ],
)
@undrawn
def test_every_interval_and_test_names_its_method(plot, options):
    models = {"a": COHORT_RISKS, "b": COHORT_RISKS.round(2)}
    table = plot(None, y_true=COHORT_Y, y_score=models, compare=True, **options).table()
    assert all((row["method"] is None) == (row["low"] is None) for row in table)
    assert {"paired"} == {
        row["method"].split(", ")[-1] for row in table if row["pvalue"] is not None
    }


@pytest.mark.parametrize(
    ("ci", "scores", "method"),
    [
        ("delong", COHORT_RISKS, "DeLong"),
        ("logit", COHORT_RISKS, "DeLong, logit scale"),
        ("auto", COHORT_RISKS + COHORT_Y, "Newcombe"),
        (None, COHORT_RISKS, None),
    ],
)
def test_a_stored_curve_remembers_its_method(ci, scores, method):
    display = RocDisplay(compute_roc(COHORT_Y, scores, ci=ci))
    assert rows_of(display, "auc")[0]["method"] == method
