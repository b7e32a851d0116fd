"""The note, the legend, and the warning of a lost class."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from fitplot import BoundaryDisplay, compute_boundary, plot_boundary

from judging import MOONS, in_own_region

X, y = MOONS
ROWS = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3)), columns=[*"abc"])
AB = {"features": ["a", "b"]}


def grade(rows):
    """The rare class needs a high c, so no slice at the median of c has it."""
    return np.where(rows["c"] > 1.5, "rare", np.where(rows["a"] > 0, "high", "low"))


def note(display):
    return display.note_.get_text().replace("\n", " ")


def tilted(rows):
    return rows["a"] + 0.3 * rows["c"] > 0


def test_the_note_never_rounds_up_to_perfect_agreement():
    X = np.random.default_rng(0).uniform(-1, 1, (500, 3))
    X[0] = -0.5, 0, 9  # the one row whose class the slice does not show

    def model(X):
        return (X[:, 0] > 0) | (X[:, 2] > 5)

    display = plot_boundary(None, model, X, features=[0, 1], legend=False)
    assert display.boundary.agreement == pytest.approx(0.998)
    assert re.search(r"99(\.8)?%", display.note_.get_text())


def test_a_later_note_lifts_the_legend_above_the_axes():
    ax = plt.subplots(figsize=(4, 3), layout="constrained")[1]
    rows = np.random.default_rng(0).uniform(size=(2000, 3))
    labels = rows.sum(axis=1) > 1.5
    model = LogisticRegression().fit(rows, labels)
    legend = plot_boundary(ax, model, rows, labels, features=[0, 1]).legend_
    plot_boundary(ax, model, rows, legend=False, name="again")
    ax.figure.draw_without_rendering()
    top = max(note.get_window_extent().y1 for note in ax.texts)
    assert legend.get_window_extent().y0 > top - 1


def test_the_legend_keeps_off_a_border_that_runs_through_every_free_corner():
    rows = np.array([(-1, 0), (1, 0), (0, 1), (0, -1), (0, 0)])
    ax = plt.subplots(layout="constrained")[1]
    display = plot_boundary(ax, lambda X: abs(X[:, 0]) > abs(X[:, 1]), rows, [0] * 5)
    ax.figure.draw_without_rendering()
    diagonal = np.linspace(-1.12, 1.12, 200)
    border = np.r_[np.c_[diagonal, diagonal], np.c_[diagonal, -diagonal]]
    box = display.legend_.get_window_extent()
    assert not box.count_contains(ax.transData.transform(border))


@pytest.mark.parametrize(("n_classes", "spread"), [(2, 30), (6, 0.3), (30, 30)])
def test_the_legend_and_the_note_cover_neither_data_nor_title(n_classes, spread):
    X, y = make_blobs(600, 3, centers=n_classes, cluster_std=spread, random_state=0)
    X = np.sin(X) if spread > 1 else X  # which fills every corner
    figure, ax = plt.subplots(layout="constrained")
    display = plot_boundary(
        ax,
        DecisionTreeClassifier(max_depth=3, random_state=0).fit(X, y),
        X,
        y,
        features=[0, 1],
    )
    title = ax.set_title("A title that is set later")
    figure.draw_without_rendering()
    legend, note, title = (
        a.get_window_extent() for a in (display.legend_, display.note_, title)
    )
    assert not legend.count_contains(ax.transData.transform(X[:, :2]))
    assert not legend.count_overlaps([note, title])
    assert not note.count_overlaps([title, ax.bbox])


def test_the_note_leads_with_a_lost_class_and_not_with_the_overall_share():
    display = plot_boundary(None, grade, ROWS, grade(ROWS), legend=False, **AB)
    assert note(display).startswith("This view loses class rare (0% reproduced)")
    overall = f"{np.mean(grade(ROWS) != 'rare'):.0%}"
    assert overall not in note(display)
    assert "The view loses class rare" in display.caption()
    assert (
        f"{overall} of the predictions (0% for class rare, the worst)"
        in display.caption()
    )


def test_only_a_view_of_our_choosing_warns_of_a_lost_class():
    rows = np.random.default_rng(0).normal(size=(45, 12))  # too few for a map
    model = DecisionTreeClassifier(random_state=0).fit(rows, np.arange(45) % 9)
    with pytest.warns(UserWarning, match="loses the class.*features="):
        compute_boundary(model, rows)
    assert (
        min(compute_boundary(model, rows, projection="pca").class_agreement.values())
        < 0.5
    )


@pytest.fixture(scope="module")
def sliced():
    return compute_boundary(tilted, ROWS, **AB)


@pytest.mark.parametrize("width", [3, 6.4])
def test_many_models_share_one_note_of_two_lines(width, sliced):
    ax = plt.subplots(figsize=(width, 3))[1]
    BoundaryDisplay({f"Model number {k}": sliced for k in range(5)}).plot(ax)
    assert note(BoundaryDisplay(sliced).plot(ax)).count("reproduced") == 1
    (text,) = ax.texts
    assert text.get_text().count("\n") <= 1
    assert text.get_window_extent().width <= ax.bbox.width


def test_rows_beyond_a_projection_s_frame_are_counted_and_not_reproduced():
    rows = ROWS.to_numpy().copy()
    rows[:3] *= 60
    y = rows.sum(axis=1) > 0
    # A straight border holds beyond the frame too, whereas a traced one ends there.
    straight = BoundaryDisplay(
        compute_boundary(LogisticRegression().fit(rows, y), rows)
    )
    assert straight.boundary.agreement == 1
    assert "judged too, by the borders' equation" in straight.caption()
    model = DecisionTreeClassifier(max_depth=4, random_state=0).fit(rows, y)
    display = plot_boundary(None, model, rows, projection="discriminant", legend=False)
    boundary = display.boundary
    low, high = np.transpose([boundary.xlim, boundary.ylim])
    n_beyond = ((boundary.points < low) | (boundary.points > high)).any(axis=1).sum()
    assert f"{n_beyond} rows beyond the frame" in note(display)
    assert f"{n_beyond} rows lie beyond the frame" in display.caption()
    assert "count as not reproduced" in display.caption()
    drawn = in_own_region(boundary, boundary.points, model.predict(rows))
    assert boundary.agreement == pytest.approx(drawn.mean())


def test_the_note_says_whose_probability_the_levels_are():
    model = GaussianNB().fit(*MOONS)
    names = ["up", "down"]
    display = plot_boundary(
        None, model, X, levels=[0.9], class_names=names, legend=False
    )
    assert note(display) == "Lines: probability of class down"


def test_a_lost_cluster_is_not_called_a_class():
    rows = ROWS.assign(c=ROWS["c"] + 20 * (ROWS.index < 100))
    model = KMeans(2, init=[[0, 0, 0], [0, 0, 20]], random_state=0).fit(rows)
    display = plot_boundary(None, model, rows, legend=False, **AB)
    assert note(display).startswith("This view loses Cluster 1 (0% reproduced)")
    assert "The view loses cluster 1:" in display.caption()
