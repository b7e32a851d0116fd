"""Several Axes: a panel for each model of a dict, or each level of by=."""

import pickle
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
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
    UNWORDED,
    drawn_xy,
    entries,
    row_of,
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
    rain, sun, soil = (rows[name].to_numpy() for name in ("rain", "sun", "soil"))
    needed = np.select([soil == "clay", soil == "loam"], [3, 6], 99)
    return np.where(rain > needed, "rice", np.where(sun > 5, "wheat", "oats"))


def drawn_rows(display):
    return sorted(map(tuple, drawn_xy(display.points_)))


@pytest.fixture(scope="module")
def shaded_pair():
    """A probability beside a score, with every overlay, and two Axes to spare."""
    grid = plt.subplots(2, 2, figsize=(7, 5), layout="constrained")[1]
    overlays = {"shade": True, "levels": [0.8], "margins": True, "errors": True}
    return plot_boundary(grid, PAIR, X, Y, **overlays)


# It is nearly all shading, which matplotlib 3.10 resamples differently (RMS 0.45).
@pytest.mark.mpl_image_compare(**image_test.kwargs | {"tolerance": 0.6})
def test_boundary_grid():
    figure, grid = plt.subplots(2, 3, figsize=(7, 5))
    first = plot_boundary(grid, SIX, X, Y, shade=True)
    for name, panel in first.panels.items():
        assert wrong_share(panel.boundary, SIX[name], 2000) < 0.005
    assert entries(first.legend_) == ["0", "1"]

    # Versions differ in the size of text, and in placing images between pixels.
    for k, ax in enumerate(grid.flat):
        ax.set_position((0.02 + k % 3 * 0.3, 0.52 - k // 3 * 0.48, 0.28, 0.44))
    figure.axes[-1].set_position((0.93, 0.04, 0.04, 0.92))
    return without_text(figure)


def test_each_model_has_a_panel_and_all_share_one_legend_and_bar(shaded_pair):
    first = shaded_pair
    figure = first.figure_
    grid = figure.axes[:4]
    assert first.panels["Logistic"] is first
    for ax, (name, panel) in zip(grid, first.panels.items(), strict=False):
        assert (panel.ax_, ax.get_title(), ax.get_legend()) == (ax, name, None)
        assert panel.colorbar_ is first.colorbar_
    assert [ax.get_visible() for ax in grid] == [True, True, False, False]
    assert figure.axes[4:] == [first.colorbar_.ax]
    assert figure.legends == [first.legend_]


def test_scores_beside_probabilities_state_their_own_scale(shaded_pair):
    logistic, machine = shaded_pair.panels.values()
    top = machine.shade_.get_clim()[1]
    assert top >= np.abs(SIX["RBF SVM"].decision_function(X)).max() - 0.01
    assert machine.note_.get_text().startswith(f"Shaded by score, 0 to {top:.3g}.")
    assert logistic.note_.get_text() == "Lines: probability of class 1"
    assert logistic.colorbar_.ax.get_ylabel().startswith("Probability")


def test_the_bar_of_unrelated_scores_is_relative():
    models = {"Small": lambda X: X[:, 0], "Large": lambda X: 50 * X[:, 0]}
    first = plot_boundary(row_of(2), models, X, xlim=(-1, 2), shade=True, **UNWORDED)
    tops = [panel.shade_.get_clim()[1] for panel in first.panels.values()]
    assert tops == pytest.approx([2, 100])
    assert first.colorbar_.ax.get_ylim() == (0, 1)
    assert "Relative" in first.colorbar_.ax.get_ylabel()


def test_each_model_gets_the_overlays_that_it_can_have(shaded_pair):
    first = shaded_pair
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
        "Two": RidgeClassifier().fit(IRIS[50:], SPECIES[50:]),
        "Three": RidgeClassifier().fit(IRIS, SPECIES),
    }
    first = plot_boundary(row_of(2), models, IRIS, SPECIES, **UNWORDED)
    two, three = first.panels.values()
    np.testing.assert_array_equal(two.boundary.points, three.boundary.points)
    assert two.boundary.xlim == three.boundary.xlim
    for label in (1, 2):
        fills = (panel.regions_[label].get_facecolor() for panel in (two, three))
        assert len(set(fills)) == 1


def test_one_feature_has_one_probability_axis_whichever_model_comes_first():
    models = {"SVM": SVC(), "Bayes": GaussianNB()}
    models = {name: model.fit(X[:, :1], Y) for name, model in models.items()}
    first = plot_boundary(row_of(2), models, X[:, :1], Y, **UNWORDED)
    svm, bayes = first.panels.values()
    assert drawn_rows(svm) == drawn_rows(bayes)
    assert (list(svm.curves_), list(bayes.curves_)) == ([], [1])
    assert svm.ax_.get_ylabel() == "Probability of 1"


def test_each_level_is_held_in_its_panel_and_shows_its_rows():
    test = PLOTS[::2], crop(PLOTS[::2])
    first = plot_boundary(row_of(3), crop, PLOTS, crop(PLOTS), by="soil", test=test)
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

    roomy = plt.subplots(1, 2, figsize=(14, 3), layout="constrained")[1]
    first = plot_boundary(
        roomy, score, rows, by=4, shade=True, projection="pca", legend=False
    )
    for level, panel in first.panels.items():
        np.testing.assert_array_equal(panel.boundary.points, first.boundary.points)
        assert panel.boundary.to_features([[0, 0]])[0, 4] == level
        assert panel.shade_.get_clim() == first.colorbar_.ax.get_ylim()
        assert panel.ax_.get_title().startswith(f"x4 = {level:.0f}")
        assert "% of predictions reproduced" in panel.note_.get_text()  # still brief


@pytest.mark.parametrize(
    ("projection", "by"),
    [
        ("pca", pd.get_dummies(PLOTS)["soil_sand"]),  # which counts as that column
        (PLOTS[["rain", "sun"]].to_numpy(), 4),
    ],
)
def test_by_one_dummy_leaves_each_row_one_category(projection, by):
    rows = pd.get_dummies(PLOTS)
    model = LogisticRegression().fit(rows, PLOTS["rain"] > 5)
    first = plot_boundary(
        row_of(2), model, rows, by=by, projection=projection, **UNWORDED
    )
    for is_sand, panel in first.panels.items():
        assert panel.boundary.held["soil_sand"] == is_sand
        soils = panel.boundary.to_features([[0, 0]]).filter(like="soil")
        assert soils.to_numpy().tolist() == [[False, not is_sand, is_sand]]


def test_by_may_be_values_that_the_model_does_not_take_and_some_may_be_missing():
    site = np.repeat([None, "north", "south"], [7, 93, 100])
    with pytest.warns(UserWarning, match="7 of 200 rows are left out"):
        first = plot_boundary(row_of(2), SIX["Ridge"], X, Y, by=site, **UNWORDED)
    assert drawn_rows(first.panels["north"]) == sorted(map(tuple, X[7:100]))
    assert "Left out: 7 rows with a missing value." in first.caption()


def test_by_is_refused_if_at_leaves_it_no_rows():
    rows = PLOTS.assign(is_first=PLOTS.index == 0)
    at = {"soil": "sand", "is_first": True}
    with pytest.raises(ValueError, match="leave some rows"):
        plot_boundary(blank_panels(2), crop, rows, by=rows.index % 2, at=at)


def test_a_grid_pickles_and_draws_again_from_any_panel(shaded_pair):
    first = pickle.loads(pickle.dumps(shaded_pair))
    again = first.panels["RBF SVM"].plot(row_of(2), colors=["red", "blue"], **UNWORDED)
    assert list(again.panels) == list(PAIR)
    alone = again.plot(**UNWORDED)
    assert not alone.panels
    assert "RBF" not in alone.caption()


@cache
def blank_panels(n):
    """These serve all the refusals, since each must leave them as they were."""
    return Figure().subplots(1, n)


@pytest.mark.parametrize(
    ("n_axes", "arguments", "keywords", "message"),
    [
        (2, (SIX, X, Y), {}, "6 panels"),
        (2, (SIX["QDA"], X, Y), {}, "nothing to split by"),
        (2, (SIX["Ridge"], X), {"by": np.arange(200) % 3}, "3 panels"),
        (1, (crop, PLOTS), {"by": "soil"}, "several Axes"),
        (1, (PAIR, X), {"shade": True}, "several Axes"),
        (3, ({"a": crop, "b": crop}, PLOTS), {"by": "soil"}, "one model"),
        (3, (crop, PLOTS), {"by": "rain"}, "a few ranges"),
        (3, (crop, PLOTS), {"by": "soil", "at": {"soil": "clay"}}, "in both"),
        (3, (crop, PLOTS), {"by": "soil", "features": ["soil", "sun"]}, "soil"),
        (2, (SIX["QDA"], X), {"by": Y, "test": MOONS}, "test rows"),
        (2, ({"a": SIX["Ridge"]}, X, Y), {"colors": ["red"]}, "2 classes"),
        (
            2,
            ({"k": KMeans(2, random_state=0).fit(X), "t": SIX["Tree"]}, X),
            {"margins": True},
            "vector",
        ),
    ],
)
def test_what_cannot_be_panels_is_refused_before_drawing(
    n_axes, arguments, keywords, message
):
    panels = blank_panels(n_axes)
    figure = np.ravel(panels)[0].figure
    before = [ax.get_children() for ax in figure.axes]
    with pytest.raises(ValueError, match=message):
        plot_boundary(panels, *arguments, **keywords)
    assert [ax.get_children() for ax in figure.axes] == before


def test_stored_boundaries_make_panels_only_if_they_share_their_axes():
    model = RidgeClassifier().fit(IRIS, SPECIES)
    sepals = compute_boundary(model, IRIS, features=[0, 1])
    petals = compute_boundary(model, IRIS, features=[2, 3])
    alike = BoundaryDisplay({"a": sepals, "b": sepals})
    assert len(alike.plot(row_of(2), **UNWORDED).panels) == 2
    with pytest.raises(ValueError, match="same axes"):
        BoundaryDisplay({"a": sepals, "b": petals}).plot(blank_panels(2))


@pytest.mark.parametrize("given", ["x", None, {}, {"a": SIX["QDA"]}, SIX["QDA"]])
def test_a_display_takes_only_boundaries(given):
    with pytest.raises(TypeError, match="compute_boundary"):
        BoundaryDisplay(given)
