"""Data and checks that the regression tests share."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import IdentityTransform
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from fitplot import Regression, compute_regression
from fitplot.regression.bands import resampling

from regression.stand_ins import TOWNS, Line, coded


@pytest.fixture(autouse=True)
def _unchecked_settings():
    """Spare thousands of refits scikit-learn's check of their parameters."""
    with config_context(skip_parameter_validation=True):
        yield


@pytest.fixture(autouse=True)
def _global_seed():
    """Models with no `random_state`, which bands must cope with, draw on this seed."""
    np.random.seed(0)  # noqa: NPY002


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture(scope="module")
def untouched():
    """One Axes for the tests which assert that nothing is drawn on it."""
    return Figure().add_subplot()


@pytest.fixture
def ax3d():
    return Figure().add_subplot(projection="3d")


@pytest.fixture
def no_penalty():
    """The keyword of a plain logistic regression, which scikit-learn 1.10 renamed."""
    return (
        {"alpha": 0} if "alpha" in LogisticRegression().get_params() else {"C": np.inf}
    )


@pytest.fixture
def few_refits(monkeypatch):
    """For tests of how a model is refitted, which need no accurate percentiles."""
    monkeypatch.setattr(resampling, "_FEWEST_RESAMPLES", 12)
    monkeypatch.setattr(resampling, "_REFITS_IN_TAIL", 0)
    monkeypatch.setattr(resampling, "_FOLDS", 3)


def wave_rows(n, seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(1, 10, (n, 1))
    return X, 3 + np.sin(X[:, 0]) + 0.2 * X[:, 0] + rng.normal(0, 0.3, n)


@pytest.fixture
def wave():
    return wave_rows(80, seed=0)


@pytest.fixture
def new_wave():
    """More rows from the same source, which no model has seen."""
    return wave_rows(1000, seed=1)


@pytest.fixture
def hill():
    rng = np.random.default_rng(0)
    X = rng.uniform(1, 10, (60, 2))
    return X, 6 + 3 * np.sin(X[:, 0] / 1.5) + 0.5 * X[:, 1] + rng.normal(0, 0.7, 60)


@pytest.fixture(scope="session")
def house_rows():
    """A mixed frame with a shuffled index, and its target."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "area": rng.integers(40, 200, 90),
            "age": np.where(rng.random(90) < 0.1, np.nan, rng.uniform(0, 80, 90)),
            "town": rng.choice(["north", "south", "west"], 90, p=[0.2, 0.6, 0.2]),
            "rooms": rng.integers(1, 7, 90),
        },
        index=rng.permutation(90),
    )
    y = 3 * X["area"] + 80 * (X["town"] == "west") + 9 * X["rooms"]
    return X, (y + rng.normal(0, 20, 90)).rename("price")


@pytest.fixture(scope="session")
def houses(house_rows):
    """A quick model of those rows, and the rows. No test may change them."""
    model = Line(TOWNS)
    return model.fit(*house_rows), *house_rows


@pytest.fixture(scope="session")
def house_fit(houses):
    """Compute that model along some features, once for all the tests that draw it."""

    @cache
    def compute(*features, by=None):
        return compute_regression(*houses, features=list(features), by=by)

    return compute


@pytest.fixture(scope="session")
def exact_houses(house_rows):
    """Likewise with least squares as such, whose bands need no refits."""
    mean_age = house_rows[0]["age"].mean()
    design = FunctionTransformer(coded, kw_args={"levels": TOWNS, "filler": mean_age})
    return make_pipeline(design, LinearRegression()).fit(*house_rows), *house_rows


@pytest.fixture(scope="session")
def encoded_houses(house_rows):
    """Likewise, with the pipeline that users would write."""
    columns = make_column_transformer(
        (OneHotEncoder(), ["town"]), (SimpleImputer(), ["area", "age", "rooms"])
    )
    return make_pipeline(columns, LinearRegression()).fit(*house_rows), *house_rows


@pytest.fixture
def colours_at():
    """Render the figure and read it at points of the Axes."""

    def read(ax, xy):
        ax.set_axis_off()  # whose ticks would take most of the time
        canvas = FigureCanvasAgg(ax.figure)
        canvas.draw()
        column, row = ax.transData.transform(xy).astype(int).T
        return np.asarray(canvas.buffer_rgba())[::-1][row, column, :3] / 255

    return read


@pytest.fixture
def curve_error():
    """A curve's worst miss away from jumps, as a share of the axis' height.

    It judges the line of a display, or a bare fit on axes with no margin at all.
    """

    def measure(shown, predict, n=20_001):
        if isinstance(shown, Regression):
            fit = shown
            x = fit.grid[:, 0]
            y = fit.prediction
            along = upwards = IdentityTransform()
            heights = np.r_[y, fit.observed]
            limits = [np.nanmin(heights), np.nanmax(heights)]
        else:
            fit = shown.regression
            x, y = shown.line_.get_xydata().T
            along = shown.ax_.xaxis.get_transform()
            upwards = shown.ax_.yaxis.get_transform()
            limits = shown.ax_.get_ylim()

        page_x = along.transform(x)
        page_y = upwards.transform(y)
        low, high = sorted(upwards.transform(np.array(limits)))
        probes = np.random.default_rng(1).uniform(page_x[0], page_x[-1], n)
        rows = fit.to_features(along.inverted().transform(probes)[:, None])
        truth = upwards.transform(np.ravel(predict(rows)))
        drawn = np.interp(probes, page_x, page_y)

        is_gentle = np.abs(np.diff(page_y)) < 0.002 * (high - low)
        is_jump = (np.diff(page_x) < 4e-5 * np.ptp(page_x)) & ~is_gentle
        at_jump = is_jump[np.searchsorted(page_x, probes) - 1]
        assert at_jump.mean() < 0.1
        assert (np.isnan(truth) == np.isnan(drawn))[~at_jump].all()
        misses = np.abs(truth.clip(low, high) - drawn.clip(low, high))[~at_jump]
        return np.nanmax(misses) / (high - low)

    return measure
