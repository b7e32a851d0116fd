"""Confidence bands. The full study of their coverage is a benchmark."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm

from fitplot import compute_roc

from cohorts import simulation

kinds = pytest.mark.parametrize("kind", ["pointwise", "simultaneous"])
SHIFT = 1.2


def binormal(n, seed=0, decimals=12):
    y = np.repeat([0, 1], n)
    scores = np.random.default_rng(seed).normal(size=2 * n) + SHIFT * y
    return compute_roc(y, scores.round(decimals))


def true_tpr(fpr):
    return norm.cdf(SHIFT + norm.ppf(fpr))


@kinds
@pytest.mark.parametrize(("n", "decimals"), [(2, 12), (30, 12), (30, 0), (20000, 12)])
def test_band_rises_and_holds_the_observed_curve(kind, n, decimals):
    roc = binormal(n, decimals=decimals)
    fpr, lower, upper = roc.band(kind)
    assert (fpr[0], fpr[-1], lower[0], upper[-1]) == (0, 1, 0, 1)
    assert np.diff([fpr, lower, upper]).min() > -1e-9
    observed = np.interp(fpr, roc.fpr, roc.tpr)
    assert np.all((lower <= observed + 1e-12) & (observed <= upper + 1e-12))


def test_large_sample_pointwise_band_has_the_textbook_width():
    n = 200_000
    fpr = np.array([0.5, 0.1, 0.3])
    tpr = true_tpr(fpr)
    slope = norm.pdf(norm.ppf(tpr)) / norm.pdf(norm.ppf(fpr))
    error = np.sqrt((tpr * (1 - tpr) + slope**2 * fpr * (1 - fpr)) / n)
    _, lower, upper = binormal(n).band(fpr=fpr, level=0.9)
    assert_allclose(upper - lower, 2 * norm.ppf(0.95) * error, rtol=0.1)


@simulation
def test_only_the_simultaneous_band_holds_the_whole_curve():
    fpr = np.linspace(0.02, 0.98, 13)
    truth = true_tpr(fpr)
    held = {"pointwise": [], "simultaneous": []}
    for seed in range(60):
        roc = binormal(200, seed)
        for kind, results in held.items():
            _, lower, upper = roc.band(kind, fpr=fpr)
            results.append((lower <= truth) & (truth <= upper))
    assert np.mean(held["pointwise"]) > 0.93
    assert np.all(held["pointwise"], axis=1).mean() < 0.9
    assert np.all(held["simultaneous"], axis=1).mean() > 0.94


def test_simultaneous_band_is_narrower_than_kolmogorov_smirnovs():
    roc = binormal(100)
    fpr = np.linspace(0, 1, 101)
    reach = 1.46 / np.sqrt(100)
    _, lower, upper = roc.band("simultaneous", fpr=fpr)
    ks_upper = np.interp(fpr + reach, roc.fpr, roc.tpr) + reach
    ks_lower = np.interp(fpr - reach, roc.fpr, roc.tpr, left=0) - reach
    assert np.mean(upper - lower) < 0.85 * np.mean(
        ks_upper.clip(0, 1) - ks_lower.clip(0)
    )


@kinds
def test_a_higher_level_is_wider(kind):
    bands = [binormal(80).band(kind, fpr=0.3, level=p) for p in (0.5, 0.8, 0.95, 0.99)]
    assert np.all(np.diff([(band.upper - band.lower)[0] for band in bands]) > 0)


def test_the_seed_decides_the_pointwise_band():
    roc = binormal(40)
    first = roc.band(fpr=0.3)
    assert_array_equal(first, roc.band(fpr=0.3))
    assert not np.array_equal(first, roc.band(fpr=0.3, random_state=1))


@kinds
def test_a_band_takes_the_level_of_its_curve_unless_told(kind):
    y = np.arange(80) % 2
    scores = np.random.default_rng(3).normal(size=80) + y
    usual = compute_roc(y, scores)
    loose = compute_roc(y, scores, level=0.7)
    at = [0.2, 0.5]
    narrow = loose.band(kind, fpr=at)
    wide = usual.band(kind, fpr=at)
    assert_array_equal(narrow, usual.band(kind, fpr=at, level=0.7))
    assert_array_equal(wide, loose.band(kind, fpr=at, level=0.95))
    assert np.all(narrow.lower > wide.lower)
