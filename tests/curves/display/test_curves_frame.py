"""Score curves on log and logit axes, and under a style that rounds the limits."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator
from scipy.special import expit

from fitplot import plot_calibration, plot_net_benefit, plot_precision_recall, plot_roc

RNG = np.random.default_rng(0)
RISKS = expit(RNG.normal(-4, 1.5, 3000))
Y = RNG.random(3000) < RISKS
OPTIONS = {
    plot_roc: {"band": "simultaneous", "mark": {"sensitivity": 1}, "max_fpr": 0.2},
    plot_precision_recall: {"mark": 0.1},
    plot_calibration: {"bins": 5},
    plot_net_benefit: {"band": True},
}


@pytest.mark.parametrize(
    ("plot", "scale", "decimals"),  # Rounding gives ties, and risks of exactly 0.
    [
        (plot_roc, "log", 9),
        (plot_roc, "logit", 1),
        (plot_precision_recall, "log", 1),
        (plot_precision_recall, "logit", 9),
        (plot_calibration, "log", 9),
        (plot_calibration, "log", 1),
        (plot_calibration, "logit", 1),
        (plot_net_benefit, "log", 1),
        (plot_net_benefit, "logit", 9),
    ],
)
def test_no_part_of_a_curve_is_lost(plot, scale, decimals):
    ax = Figure().add_subplot(xscale=scale, yscale=scale)
    display = plot(ax, y_true=Y, y_score=RISKS.round(decimals), **OPTIONS[plot])
    ax.set_axis_off()  # Its many labels in mathtext would take most of the time.
    ax.figure.draw_without_rendering()
    for line in display.line_, display.chance_:
        assert np.isfinite(ax.transData.transform(line.get_xydata())).all()

    linear = display.plot(Figure().add_subplot(), legend=False).ax_
    points = display.line_.get_xydata()
    points = points[((points > 0) & (points < 1)).all(axis=1)]
    n_shown = linear.viewLim.count_contains(points)
    assert ax.viewLim.count_contains(points) >= n_shown > 0


def test_a_logit_axis_keeps_the_users_ticks():
    ax = Figure().add_subplot(xscale="logit")
    ax.xaxis.set_major_locator(FixedLocator([0.01, 0.5]))
    plot_roc(ax, y_true=Y, y_score=RISKS)
    assert list(ax.get_xticks()) == [0.01, 0.5]


def test_the_bars_at_the_foot_are_equally_wide_on_a_log_axis():
    ax = Figure().add_subplot(xscale="log")
    bars = plot_calibration(ax, y_true=Y, y_score=RISKS).distributions_[1]
    widths = np.diff(np.log(np.unique(bars.get_paths()[0].vertices[:, 0])))
    assert np.ptp(widths) < 1e-9


@pytest.mark.parametrize("plot", OPTIONS)
def test_the_classic_style_keeps_rates_near_their_range(plot):
    with plt.style.context("classic"):
        display = plot(None, y_true=Y, y_score=RISKS**0.3)
        display.ax_.set_axis_off()
        display.figure_.draw_without_rendering()
        left, bottom, right, top = display.ax_.viewLim.extents
    assert left == 0
    assert bottom >= -0.25
    assert round(max(right, top), 9) <= 1
