"""Fixtures for the tests of bands."""

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import (
    FunctionTransformer,
)

from regression.bands.tools import ARMS
from regression.stand_ins import coded


@pytest.fixture
def doses():
    """Three arms, of which the last is five times as noisy."""
    rng = np.random.default_rng(0)
    arm = np.repeat(["c", "a", "b"], 200)
    X = pd.DataFrame({"dose": rng.uniform(0, 5, 600), "arm": arm})
    y = X["dose"] + rng.normal(0, np.where(arm == "b", 5, 1))
    return FunctionTransformer(coded, kw_args={"levels": ARMS}), X, y
