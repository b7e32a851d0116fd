"""Set-up for the tests."""

import gc
import os

import matplotlib
import matplotlib.pyplot as plt
import pytest
from hypothesis import settings

# The workers inherit this. Each has one core, on which more threads get in the way.
os.environ["OMP_NUM_THREADS"] = "1"
matplotlib.use("agg")
pytest.register_assert_rewrite("judging")
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("quick")


def pytest_collection_finish():
    # Or the collector takes a fifth of the time, on imports and on matplotlib's cycles.
    gc.freeze()
    gc.set_threshold(100_000)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")
