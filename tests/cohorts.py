"""What the tests of score curves share: above all, patients with known risks."""

from unittest.mock import patch

import numpy as np
from hypothesis import strategies as st
from scipy.special import expit, logit

from fitplot._core.progress import shows_progress
from fitplot.curves.display.display import CurveDisplay

# A decorator or a context, within which displays make no figure. It is for tests that
# read only curves, tables and captions, which `compute_` functions do not all give.
undrawn = patch.object(CurveDisplay, "plot", lambda display, **style: display)
# A decorator for hundreds of small calls, which then share one progress thread.
simulation = shows_progress

# One cohort, from twelve sites of unequal size that differ a little in their risk.
_RNG = np.random.default_rng(3)
N = 6000
SITES = _RNG.choice(12, N, p=np.arange(3, 15) / 102)
COHORT_RISKS = expit(_RNG.normal(-1.2, 1.1, N))
_LUCK = _RNG.random(N)
_SITE_EFFECTS = _RNG.normal(0, 0.2, 12)
COHORT_Y = expit(logit(COHORT_RISKS) + _SITE_EFFECTS[SITES]) > _LUCK

# Columns of outcomes, of risks from 0 to 8 with many ties, and of weights.
tied_rows = st.lists(
    st.tuples(st.booleans(), st.integers(0, 8), st.integers(1, 3)), max_size=25
).map(lambda rows: np.transpose([(0, 3, 1), (1, 5, 2), *rows]))


def patients(n, centre=-1.0, bend=lambda x: x, seed=0):
    """Outcomes and risks. `bend` gives the true log-odds about their `centre`."""
    rng = np.random.default_rng(seed)
    x = 1.2 * rng.normal(size=n)
    return rng.random(n) < expit(centre + bend(x)), expit(centre + x)


def rows_of(display, statistic):
    return [row for row in display.table() if row["statistic"] == statistic]


def gain(y, risks, threshold):
    """Each row's part in the net benefit."""
    if_treated = np.where(y, 1, -threshold / (1 - threshold))
    return np.where(risks >= threshold, if_treated, 0)
