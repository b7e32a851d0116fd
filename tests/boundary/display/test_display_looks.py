"""Each class's colour, marker, hatch and name."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from sklearn.linear_model import LogisticRegression

from fitplot import plot_boundary

from judging import BLOBS, bare_axes, entries

LOGISTIC = LogisticRegression().fit(*BLOBS)


def test_labels_are_drawn_as_written_also_by_a_later_legend():
    y = np.array(["$5-$10", "$5_$10", "_other"])[BLOBS[1]]
    display = plot_boundary(
        bare_axes(), LogisticRegression().fit(BLOBS[0], y), BLOBS[0], y
    )
    assert entries(display.legend_) == [r"\$5-\$10", r"\$5_\$10", "_other"]
    assert entries(display.ax_.legend())[2].endswith("_other")
    display.figure_.canvas.draw()


@pytest.fixture(scope="module")
def whole():
    """A display of all the rows, and of every region."""
    return plot_boundary(None, LOGISTIC, *BLOBS, legend=False)


@pytest.mark.parametrize("model", [LOGISTIC, LOGISTIC.predict])
def test_colours_stay_with_their_class(model, whole):
    X, y = BLOBS
    x0, y0 = X[y == 2].mean(axis=0)
    part = plot_boundary(None, model, X, xlim=(x0, x0 + 0.1), ylim=(y0, y0 + 0.1))
    assert list(part.regions_) == [2]
    assert part.regions_[2].get_facecolor() == whole.regions_[2].get_facecolor()
    some = plot_boundary(None, model, X[y > 0], y[y > 0])
    assert (some.points_[0].get_facecolor() == whole.points_[1].get_facecolor()).all()
    assert entries(some.legend_) == ["0", "1", "2"]


def test_styles_by_label_and_from_a_colormap():
    display = plot_boundary(
        None,
        LOGISTIC,
        *BLOBS,
        colors="Set1",
        class_names={1: "$b$"},
        hatches={2: "x"},
        markers="ssv",
    )
    assert entries(display.legend_) == ["0", "$b$", "2"]
    squares, _, triangles = (points.get_paths()[0] for points in display.points_[:3])
    assert (len(squares), len(triangles)) == (5, 4)  # vertices, of closed paths
    assert {label: p.get_hatch() for label, p in display.hatches_.items()} == {2: "x"}
    assert (
        to_rgb(display.points_[1].get_facecolor()[0]) == plt.get_cmap("Set1").colors[1]
    )
