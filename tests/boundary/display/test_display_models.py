"""Several models on one Axes, or on Axes that share their limits."""

import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from fitplot import compute_boundary, plot_boundary

from helpers import image_test, without_text
from judging import (
    BLOBS,
    MOONS,
    assert_true,
    colours_and_places,
    drawn_xy,
    entries,
    small_axes,
    vertices,
)

IRIS, SPECIES = load_iris(return_X_y=True)
PETALS = IRIS[:, 2:]
BAYES = GaussianNB().fit(PETALS, SPECIES)
X, y = MOONS
SVM = SVC().fit(X, y)
MODELS = {
    "Bayes": GaussianNB().fit(X, y),
    "SVM": SVM,
    "Tree": DecisionTreeClassifier(max_depth=3, random_state=0).fit(X, y),
}


def bent_far_away(X):
    return X.clip(-5, 5)


BENT = make_pipeline(FunctionTransformer(bent_far_away), LogisticRegression())


def test_unnamed_models_are_told_apart_in_notes_and_legend():
    ax = plt.subplots(figsize=(8, 5))[1]
    for C in (1, 30):
        model = SVC(C=C, kernel="linear").fit(IRIS, SPECIES)
        plot_boundary(ax, model, IRIS, features=[2, 3], fill=False)
    names = ["SVC (C=1)", "SVC (C=30)"]
    assert entries(ax.get_legend()) == names
    (note,) = (text.get_text().replace("\n", " ") for text in ax.texts)
    assert all(name in note for name in names)
    assert note.count("Held") == note.count("reproduced") == 1


def test_refits_of_one_model_get_no_entries():
    ax = plot_boundary(None, BAYES, PETALS, SPECIES).ax_
    plot_boundary(ax, GaussianNB().fit(PETALS[::2], SPECIES[::2]), PETALS, fill=False)
    assert entries(ax.get_legend()) == ["0", "1", "2"]


def test_a_dict_draws_each_border_and_one_set_of_points():
    display = pickle.loads(pickle.dumps(plot_boundary(None, MODELS, X, y)))
    assert entries(display.legend_) == ["0", "1", *MODELS]
    assert display.boundary is display.boundaries["Bayes"]
    assert len(drawn_xy(display.points_)) == len(X)
    assert not display.regions_
    for name, model in MODELS.items():
        assert_true(display.boundaries[name], model)
        drawn = np.vstack(display.model_borders_[name].get_segments())
        np.testing.assert_array_equal(drawn, vertices(display.boundaries[name]))


def test_models_of_many_features_share_a_plane_and_each_has_its_note():
    X, y = load_iris(return_X_y=True)
    models = {"Bayes": GaussianNB().fit(X, y), "SVM": SVC(kernel="linear").fit(X, y)}
    display = plot_boundary(None, models, X, y, legend=False)
    first, second = display.boundaries.values()
    np.testing.assert_array_equal(first.points, second.points)
    notes = [text.get_text() for text in display.ax_.texts]
    for name, boundary in display.boundaries.items():
        assert any(name in n and f"{boundary.agreement:.0%}" in n for n in notes)


@pytest.mark.parametrize(
    ("models", "options", "message"),
    [
        (MODELS, {"shade": True}, "one model"),
        (
            {"a": MODELS["Tree"], "b": MODELS["Tree"]},
            {"name": "all"},
            "name is for one model",
        ),
        ({}, {}, "at least one"),
        ({**MODELS, "new": SVC()}, {}, "fit"),
        (SVM, {"test": X}, "pair"),
        (SVM, {"test": (X, y[1:])}, "test.*same length"),
        (SVM, {"test": (X[:, :1], y)}, "test.*2 features"),
    ],
)
def test_bad_models_and_test_rows_are_refused_before_drawing(models, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        plot_boundary(None, models, X, y, **options)
    assert not plt.get_fignums()


def test_test_columns_in_another_order_are_refused():
    frame = pd.DataFrame(X, columns=["a", "b"])
    with pytest.raises(ValueError, match="test must have the columns"):
        compute_boundary(lambda X: X.a > 0, frame, test=(frame[["b", "a"]], y))


@pytest.mark.parametrize(
    "model",
    [
        LogisticRegression(),
        make_pipeline(StandardScaler(), QuadraticDiscriminantAnalysis()),
    ],
)
def test_a_closed_form_fills_a_panel_that_a_later_one_widens(model):
    X, y = BLOBS
    left, right = plt.subplots(1, 2, sharex=True, sharey=True)[1]
    colors = ["red", "lime", "blue"]
    first = plot_boundary(left, model.fit(X, y), X, colors=colors, legend=False)
    second = plot_boundary(right, model, X * 2, legend=False)
    left.set_axis_off()  # which saves the time of drawing ticks
    right.set_visible(False)
    assert first.boundary.xlim == second.boundary.xlim == left.get_xlim()
    assert_true(first.boundary, model)
    colours, places = colours_and_places(left, 300)
    assert np.mean(colours.argmax(axis=1) == model.predict(places)) > 0.95


@pytest.mark.parametrize("model", [MODELS["Tree"], BENT.fit(X, y)])
def test_the_call_that_leaves_another_panel_blank_says_so(model):
    left, middle, right = plt.subplots(1, 3, sharex=True)[1]
    plot_boundary(left, model, X, legend=False)
    # This is wider only where nothing is shared.
    plot_boundary(middle, model, X * (0.5, 9), legend=False)
    with pytest.warns(UserWarning, match="stay blank"):
        plot_boundary(right, model, X * 9, legend=False)


@image_test
def test_boundary_dict_of_models():
    return without_text(plot_boundary(small_axes(), MODELS, X, y).figure_)


def test_shared_axes_hide_no_panels_rows():
    _, (left, right) = plt.subplots(1, 2, sharex=True)
    plot_boundary(left, SVM, X, y, resolution=32, legend=False)
    with pytest.warns(UserWarning, match="stay blank"):
        plot_boundary(right, GaussianNB().fit(X + 3, y), X + 3, y, legend=False)
    assert left.get_xlim()[0] < X[:, 0].min() < X[:, 0].max() + 3 < left.get_xlim()[1]


def test_models_on_one_axes_share_class_entries_and_differ_in_line():
    ax = plt.subplot()
    first = plot_boundary(ax, LogisticRegression().fit(*MOONS), *MOONS, name="line")
    second = plot_boundary(ax, MODELS["Tree"], *MOONS, "contour", name="$k$")
    assert entries(second.legend_) == entries(ax.legend()) == ["0", "1", "line", "$k$"]
    assert first.borders_.get_linestyle() != second.borders_.get_linestyle()
    assert (second.boundary.xlim, second.regions_) == (first.boundary.xlim, {})


def test_a_cleared_axes_starts_afresh():
    X, y = load_iris(return_X_y=True)
    model = DecisionTreeClassifier(max_depth=2, random_state=0).fit(X, y)
    first = plot_boundary(None, model, X, y, features=[0, 1], name="old")
    first.ax_.clear()
    second = plot_boundary(first.ax_, model, X, y, features=[2, 3])
    np.testing.assert_array_equal(second.boundary.points, X[:, 2:])
    assert second.borders_.get_linestyle() == first.borders_.get_linestyle()
    assert entries(second.legend_) == ["0", "1", "2"]
