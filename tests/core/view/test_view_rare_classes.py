"""A rare class counts as much as a common one wherever rows are sampled."""

import numpy as np
import pytest
import shapely
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import NearestCentroid

from fitplot import compute_boundary, plot_boundary, plot_regression

from judging import Counting, in_own_region


@pytest.mark.parametrize("n_common", [900, 60_000])
def test_the_plane_keeps_a_rare_class(n_common):
    generator = np.random.default_rng(0)
    y = np.repeat([0, 1, 2, 3], [n_common] * 3 + [15])
    centres = np.array([(0, 0, 0), (8, 3, 0), (16, 0, 0), (8, 1, 9)])
    X = np.pad(centres[y], [(0, 0), (0, 3)]) + generator.normal(size=(len(y), 6))
    model = NearestCentroid().fit(X, y)
    boundary = compute_boundary(model.predict, X, y, projection="discriminant")
    assert min(boundary.class_agreement.values()) > 0.9
    assert len(boundary.class_agreement) == 4


def test_the_agreement_of_many_rows_is_that_of_a_fair_sample():
    X = np.random.default_rng(0).normal(size=(30_000, 3))
    model = Counting(lambda X: X[:, 0] > X[:, 2])
    boundary = compute_boundary(model, X, X[:, 0] > X[:, 2] + 2, features=[0, 1])
    assert boundary.agreement == pytest.approx(0.75, abs=0.03)
    assert sum(np.ptp(call[:, 2]) and len(call) for call in model.calls) <= 14_000


@pytest.mark.parametrize("has_labels", [True, False])
def test_each_speck_of_a_rare_class_is_found_among_many_rows(has_labels):
    X = np.random.default_rng(5).uniform(size=(40_000, 2))
    specks = shapely.multipoints(X[-12:]).buffer(4e-4)
    shapely.prepare(specks)

    def model(X):
        return shapely.intersects_xy(specks, X)

    boundary = compute_boundary(model, X, model(X) if has_labels else None)
    assert shapely.intersects_xy(boundary.regions[True], X[-12:]).all()


def fraud(X):
    return np.where((X[:, 0] > 2.5) | (X[:, 2] > 2.5), "fraud", "fine")


@pytest.mark.parametrize("n", [3000, 60_000])
@pytest.mark.parametrize("has_labels", [True, False])
def test_agreement_is_that_of_all_rows_and_of_each_class(n, has_labels):
    X = np.random.default_rng(2).normal(size=(n, 3))
    y = fraud(X)
    display = plot_boundary(None, fraud, X, y if has_labels else None, features=[0, 1])
    boundary = display.boundary
    holds = in_own_region(boundary, boundary.points, y)
    assert boundary.agreement == pytest.approx(holds.mean())
    expected = {label: holds[y == label].mean() for label in ("fine", "fraud")}
    assert boundary.class_agreement == pytest.approx(expected)
    lost = f"This view loses class fraud ({expected['fraud']:.0%} reproduced)"
    assert display.note_.get_text().startswith(lost)


def test_the_rows_that_guide_the_tracing_do_not_flatter_it():
    X = np.random.default_rng(0).uniform(size=(60_000, 2))
    memorised = set(X[:600, 0])

    def model(X):
        return np.array([x in memorised for x in X[:, 0]])

    boundary = compute_boundary(model, X, X[:, 0] > 0.5)
    found = in_own_region(boundary, X, model(X))[:600].mean()
    assert found < 0.5
    assert boundary.class_agreement[True] == pytest.approx(found, abs=0.12)


def test_a_class_that_is_rare_only_among_the_predictions_has_its_true_weight():
    X = np.random.default_rng(0).normal(size=(60_000, 3))
    boundary = compute_boundary(
        lambda X: X[:, 2] > 1.7, X, X[:, 0] > 0, features=[0, 1]
    )
    assert boundary.agreement == pytest.approx(np.mean(X[:, 2] <= 1.7), abs=0.007)


def test_the_note_names_no_class_where_all_fare_alike():
    X = np.random.default_rng(0).normal(size=(500, 3))
    display = plot_boundary(None, lambda X: X[:, 0] > X[:, 2], X, features=[0, 1])
    assert "predictions" in display.note_.get_text()
    assert "class" not in display.note_.get_text()


@pytest.mark.parametrize(("n", "is_thinned"), [(2000, False), (30_000, True)])
def test_a_figure_says_when_its_points_are_thinned(n, is_thinned):
    X = np.random.default_rng(0).normal(size=(n, 2))
    x, y = X[:, :1], X[:, 0] > 0
    for display in (
        plot_boundary(None, lambda X: X[:, 0] > 0, X, y),
        plot_regression(None, LinearRegression().fit(x, X[:, 1]), x, X[:, 1]),
    ):
        assert any("thinned" in t.get_text() for t in display.ax_.texts) == is_thinned
        assert not display.plot(note=False).ax_.texts
