"""Trees with very many thresholds stay true, at a bounded cost."""

import io

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn.datasets import make_moons
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

from fitplot import BoundaryDisplay, compute_boundary
from fitplot._draw import shapes
from fitplot.boundary.regions.trees import route as trees

from judging import BLOBS, assert_beats_the_grid, assert_true, in_own_region, vertices

NOISY = make_moons(2000, noise=0.45, random_state=4)


@pytest.fixture(scope="module")
def forest():
    return RandomForestClassifier(30, random_state=0).fit(*NOISY)


@pytest.fixture(scope="module")
def exact(forest):
    return compute_boundary(forest, *NOISY)


@pytest.mark.parametrize(
    "model", [RandomForestClassifier(10), GradientBoostingClassifier(n_estimators=40)]
)
def test_past_the_limit_there_is_an_approximation_or_a_refusal(model, monkeypatch):
    for limit in ("MOST_PREDICTED_CELLS", "MOST_PAINTED_CELLS", "MOST_LEAVES"):
        monkeypatch.setattr(trees, limit, 100)
    X, y = make_moons(2500, noise=0.3, random_state=0)
    boundary = compute_boundary(model.set_params(random_state=0).fit(X, y), X, y)
    assert not boundary.exact
    assert_beats_the_grid(boundary, model)
    assert in_own_region(boundary, X, model.predict(X)).all()
    with pytest.raises(ValueError, match="past the limit"):
        compute_boundary(model, X, y, "analytic")


@pytest.mark.parametrize(
    ("limit", "resolution"), [("_LINES_A_ROW", None), ("_USUAL_CORNERS", 100)]
)
def test_a_huge_lattice_is_sampled_but_keeps_every_row(
    forest, exact, limit, resolution, monkeypatch
):
    monkeypatch.setattr(trees, "MOST_PAINTED_CELLS", 1)
    monkeypatch.setattr(trees, limit, 0)
    boundary = compute_boundary(forest, *NOISY, resolution=resolution)
    assert (boundary.exact, exact.exact) == (False, True)
    assert len(vertices(boundary)) < 0.6 * len(vertices(exact))
    assert in_own_region(boundary, NOISY[0], forest.predict(NOISY[0])).all()
    assert_true(boundary, forest, most=0.03 if resolution else 0.005, n=5000)


def test_a_huge_lattice_is_not_sampled_if_it_must_be_exact(monkeypatch):
    cells = ("MOST_PREDICTED_CELLS", "MOST_PAINTED_CELLS")
    for limit in (*cells, "_LINES_A_ROW", "_USUAL_CORNERS"):
        monkeypatch.setattr(trees, limit, 0)
    model = RandomForestClassifier(5, random_state=0).fit(*NOISY)
    assert compute_boundary(model, *NOISY, "analytic").exact


def test_too_many_ties_are_traced(monkeypatch):
    model = RandomForestClassifier(2, min_samples_leaf=2, random_state=0).fit(*BLOBS)
    monkeypatch.setattr(trees, "_USUAL_TIES", 10)
    traced = compute_boundary(model, *BLOBS)
    assert (traced.exact, traced.agreement) == (False, 1)
    assert_true(traced, model, most=3e-3)


def printed(boundary):
    """Return the size of a boundary's PDF, and its pixels at 600 dpi."""
    figure = Figure((3, 2.25))
    file = io.BytesIO()
    BoundaryDisplay(boundary).plot(figure.add_subplot(), legend=False)
    figure.savefig(file, format="pdf")
    figure.set_dpi(600)
    pixels = FigureCanvasAgg(figure).print_to_buffer()[0]
    return file.tell(), np.frombuffer(pixels, np.uint8).astype(np.int16)


def test_thinning_shrinks_the_file_and_leaves_the_print(exact, monkeypatch):
    size, pixels = printed(exact)
    monkeypatch.setattr(shapes, "_MOST_UNTHINNED", np.inf)
    monkeypatch.setattr(shapes, "_MOST_PATHS", np.inf)
    full_size, full_pixels = printed(exact)
    assert size < min(150_000, 0.75 * full_size)
    assert np.count_nonzero(np.abs(pixels - full_pixels) > 128) < 1e-3 * pixels.size
