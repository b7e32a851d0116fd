"""Several Axes: a panel for each model of a dict, or each level of by=."""

import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from fitplot import BoundaryDisplay, compute_boundary, plot_boundary

from helpers import image_test, without_text
from judging import (
    MOONS,
    drawn_xy,
    entries,
    wrong_share,
)

X, Y = MOONS
SIX = {
    "Logistic": LogisticRegression(solver="newton-cholesky", tol=1e-12).fit(X, Y),
    "Ridge": RidgeClassifier().fit(X, Y),
    "RBF SVM": SVC(C=10).fit(X, Y),
    "QDA": QuadraticDiscriminantAnalysis().fit(X, Y),
    "15-NN": KNeighborsClassifier(15).fit(X, Y),
    "Tree": DecisionTreeClassifier(max_depth=3, random_state=0).fit(X, Y),
}
PAIR = {name: SIX[name] for name in ("Logistic", "RBF SVM")}
IRIS, SPECIES = load_iris(return_X_y=True)

_generator = np.random.default_rng(0)
PLOTS = pd.DataFrame(
    {
        "rain": _generator.uniform(0, 10, 180),
        "sun": _generator.uniform(0, 10, 180),
        "soil": np.repeat(["clay", "loam", "sand"], [30, 90, 60]),
    }
)


def crop(rows):
    """Sand grows no rice, and the others do past some amount of rain."""
    needed = rows["soil"].map({"clay": 3, "loam": 6, "sand": 99}).astype(float)
    dry = np.where(rows["sun"] > 5, "wheat", "oats")
    return np.where(rows["rain"] > needed, "rice", dry)


def row_of(n):
    """Return Axes with a layout engine, which does nothing until they are saved."""
    return plt.subplots(1, n, figsize=(7, 3), layout="constrained")[1]


def drawn_rows(display):
    return sorted(map(tuple, drawn_xy(display.points_)))


# It is nearly all shading, which matplotlib 3.10 resamples differently (RMS 0.45).
@pytest.mark.mpl_image_compare(**image_test.kwargs | {"tolerance": 0.6})
def test_boundary_grid():
    figure, grid = plt.subplots(2, 3, figsize=(7, 5))
    plot_boundary(grid, SIX, X, Y, shade=True)
    # Versions differ in the size of text, and in placing images between pixels.
    for k, ax in enumerate(grid.flat):
        ax.set_position((0.02 + k % 3 * 0.3, 0.52 - k // 3 * 0.48, 0.28, 0.44))
    figure.axes[-1].set_position((0.93, 0.04, 0.04, 0.92))
    return without_text(figure)


def test_each_model_has_a_panel_and_all_share_one_legend_and_bar():
    figure, grid = plt.subplots(2, 4, figsize=(9, 5))
    first = plot_boundary(grid, SIX, X, Y, shade=True)
    assert first.panels["Logistic"] is first
    for ax, (name, panel) in zip(grid.flat, first.panels.items(), strict=False):
        assert (panel.ax_, ax.get_title(), ax.get_legend()) == (ax, name, None)
        assert wrong_share(panel.boundary, SIX[name], 2000) < 0.005
        assert panel.colorbar_ is first.colorbar_
    assert [ax.get_visible() for ax in grid.flat] == [True] * 6 + [False] * 2
    assert figure.axes[8:] == [first.colorbar_.ax]
    assert figure.legends == [first.legend_]
    assert entries(first.legend_) == ["0", "1"]


def test_scores_beside_probabilities_state_their_own_scale():
    first = plot_boundary(row_of(2), PAIR, X, Y, shade=True)
    machine = first.panels["RBF SVM"]
    top = machine.shade_.get_clim()[1]
    assert top >= np.abs(SIX["RBF SVM"].decision_function(X)).max() - 0.01
    assert machine.note_.get_text() == f"Shaded by score, 0 to {top:.3g}"
    assert first.note_ is None
    assert first.colorbar_.ax.get_ylabel().startswith("Probability")


def test_the_bar_of_unrelated_scores_is_relative():
    models = {"Small": lambda X: X[:, 0], "Large": lambda X: 50 * X[:, 0]}
    first = plot_boundary(row_of(2), models, X, xlim=(-1, 2), shade=True)
    tops = [panel.shade_.get_clim()[1] for panel in first.panels.values()]
    assert tops == pytest.approx([2, 100])
    assert first.colorbar_.ax.get_ylim() == (0, 1)
    assert "Relative" in first.colorbar_.ax.get_ylabel()


def test_each_model_gets_the_overlays_that_it_can_have():
    options = {"levels": [0.8], "margins": True, "errors": True}
    first = plot_boundary(row_of(2), PAIR, X, Y, **options)
    for name, panel in first.panels.items():
        wrong = X[PAIR[name].predict(X) != Y]
        np.testing.assert_array_equal(panel.errors_.get_offsets(), wrong)
        assert len(panel.levels_) == 1
        assert (panel.margins_ is None) == (name == "Logistic")
    assert entries(first.legend_) == [
        "0",
        "1",
        "Margin",
        "Support vector",
        "Misclassified",
    ]


def test_panels_share_one_plane_and_a_class_keeps_its_colour():
    models = {
        "Two": GaussianNB().fit(IRIS[50:], SPECIES[50:]),
        "Three": GaussianNB().fit(IRIS, SPECIES),
    }
    two, three = plot_boundary(row_of(2), models, IRIS, SPECIES).panels.values()
    np.testing.assert_array_equal(two.boundary.points, three.boundary.points)
    assert two.boundary.xlim == three.boundary.xlim
    for label in (1, 2):
        fills = (panel.regions_[label].get_facecolor() for panel in (two, three))
        assert len(set(fills)) == 1


def test_one_feature_has_one_probability_axis_whichever_model_comes_first():
    models = {"SVM": SVC(), "Bayes": GaussianNB()}
    models = {name: model.fit(X[:, :1], Y) for name, model in models.items()}
    svm, bayes = plot_boundary(row_of(2), models, X[:, :1], Y).panels.values()
    assert (list(svm.curves_), list(bayes.curves_)) == ([], [1])
    assert svm.ax_.get_ylabel() == "Probability of 1"


@pytest.mark.parametrize("by", ["soil", 2, PLOTS["soil"]])
def test_each_level_is_held_in_its_panel_and_shows_its_rows(by):
    test = PLOTS[::2], crop(PLOTS[::2])
    first = plot_boundary(row_of(3), crop, PLOTS, crop(PLOTS), by=by, test=test)
    assert list(first.panels) == ["clay", "loam", "sand"]
    for soil, panel in first.panels.items():
        own = PLOTS[PLOTS["soil"] == soil]
        assert drawn_rows(panel) == sorted(zip(own["rain"], own["sun"], strict=True))
        assert sum(len(p.get_offsets()) for p in panel.test_points_) == len(own) // 2
        assert panel.boundary.held == {"soil": soil}
        assert wrong_share(panel.boundary, crop, 2000) < 0.005
        assert (panel.ax_.get_title(), panel.note_) == (soil, None)
    assert entries(first.legend_) == ["oats", "rice", "wheat", "Test rows"]
    # Wheat comes second among the classes of sand, and third among all.
    colours = {
        to_rgb(p.regions_["wheat"].get_facecolor()) for p in first.panels.values()
    }
    assert len(colours) == 1
    sizes = [p.points_[0].get_sizes()[0] for p in first.panels.values()]
    assert sizes == pytest.approx([sizes[0]] * 3)


def test_levels_share_one_plane_and_one_scale_of_scores():
    rows = np.c_[IRIS, np.arange(150) % 2]

    def score(X):
        return X[:, 2] - 4 + 2 * X[:, 4]

    first = plot_boundary(row_of(2), score, rows, by=4, shade=True, projection="pca")
    for level, panel in first.panels.items():
        np.testing.assert_array_equal(panel.boundary.points, first.boundary.points)
        assert panel.boundary.to_features([[0, 0]])[0, 4] == level
        assert panel.shade_.get_clim() == first.colorbar_.ax.get_ylim()
        assert panel.ax_.get_title().startswith(f"x4 = {level:.0f}")


@pytest.mark.parametrize("projection", ["pca", PLOTS[["rain", "sun"]].to_numpy()])
def test_by_one_dummy_leaves_each_row_one_category(projection):
    rows = pd.get_dummies(PLOTS)
    model = LogisticRegression().fit(rows, PLOTS["rain"] > 5)
    first = plot_boundary(row_of(2), model, rows, by="soil_sand", projection=projection)
    for is_sand, panel in first.panels.items():
        soils = panel.boundary.to_features([[0, 0]]).filter(like="soil")
        assert soils.to_numpy().tolist() == [[False, not is_sand, is_sand]]


def test_rows_with_no_level_are_counted():
    site = np.repeat([None, "north", "south"], [7, 93, 100])
    with pytest.warns(UserWarning, match="7 of 200 rows are left out"):
        first = plot_boundary(row_of(2), SIX["QDA"], X, Y, by=site)
    assert "Left out: 7 rows with a missing value." in first.caption()


def test_by_is_refused_if_at_leaves_it_no_rows():
    rows = PLOTS.assign(is_first=PLOTS.index == 0)
    at = {"soil": "sand", "is_first": True}
    with pytest.raises(ValueError, match="leave some rows"):
        plot_boundary(row_of(2), crop, rows, by=rows.index % 2, at=at)


def test_by_may_be_values_that_the_model_does_not_take():
    site = np.where(np.arange(200) < 50, "north", "south")
    first = plot_boundary(row_of(2), SIX["QDA"], X, Y, by=site)
    assert drawn_rows(first.panels["north"]) == sorted(map(tuple, X[:50]))


def test_a_grid_pickles_and_draws_again_from_any_panel():
    first = pickle.loads(pickle.dumps(plot_boundary(row_of(2), PAIR, X, Y, shade=True)))
    again = first.panels["RBF SVM"].plot(row_of(2), colors=["red", "blue"])
    assert list(again.panels) == list(PAIR)
    alone = again.plot()
    assert not alone.panels
    assert "RBF" not in alone.caption()


@pytest.mark.parametrize(
    ("n_axes", "arguments", "keywords", "message"),
    [
        (2, (SIX, X, Y), {}, "6 panels"),
        (2, (SIX["QDA"], X, Y), {}, "nothing to split by"),
        (2, (crop, PLOTS), {"by": "soil"}, "3 panels"),
        (1, (crop, PLOTS), {"by": "soil"}, "several Axes"),
        (1, (PAIR, X), {"shade": True}, "several Axes"),
        (3, ({"a": crop, "b": crop}, PLOTS), {"by": "soil"}, "one model"),
        (3, (crop, PLOTS), {"by": "rain"}, "a few ranges"),
        (3, (crop, PLOTS), {"by": "soil", "at": {"soil": "clay"}}, "in both"),
        (3, (crop, PLOTS), {"by": "soil", "features": ["soil", "sun"]}, "soil"),
        (2, (SIX["QDA"], X), {"by": Y, "test": MOONS}, "test rows"),
        (2, (PAIR, X, Y), {"colors": ["red"]}, "2 classes"),
        (
            2,
            ({"k": KMeans(2).fit(X), "t": SIX["Tree"]}, X),
            {"margins": True},
            "vector",
        ),
    ],
)
def test_what_cannot_be_panels_is_refused_before_drawing(
    n_axes, arguments, keywords, message
):
    figure, panels = plt.subplots(1, n_axes)
    before = [ax.get_children() for ax in figure.axes]
    with pytest.raises(ValueError, match=message):
        plot_boundary(panels, *arguments, **keywords)
    assert [ax.get_children() for ax in figure.axes] == before


def test_stored_boundaries_make_panels_only_if_they_share_their_axes():
    model = GaussianNB().fit(IRIS, SPECIES)
    sepals = compute_boundary(model, IRIS, SPECIES, features=[0, 1])
    petals = compute_boundary(model, IRIS, SPECIES, features=[2, 3])
    assert len(BoundaryDisplay({"a": sepals, "b": sepals}).plot(row_of(2)).panels) == 2
    with pytest.raises(ValueError, match="same axes"):
        BoundaryDisplay({"a": sepals, "b": petals}).plot(row_of(2))


@pytest.mark.parametrize("given", ["x", None, {}, {"a": SIX["QDA"]}, SIX["QDA"]])
def test_a_display_takes_only_boundaries(given):
    with pytest.raises(TypeError, match="compute_boundary"):
        BoundaryDisplay(given)
