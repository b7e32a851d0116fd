"""What the caption says of a boundary."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from fitplot import BoundaryDisplay, compute_boundary, plot_boundary

from judging import BLOBS, MOONS, UNWORDED, row_of

ROWS = pd.DataFrame(np.random.default_rng(0).normal(size=(1200, 3)), columns=[*"abc"])
AB = {"features": ["a", "b"]}


def tilted(rows):
    return rows["a"] + 0.3 * rows["c"] > 0


def grade(rows):
    """The rare class needs a high c, so no slice at the median of c has it."""
    return np.where(rows["c"] > 1.5, "rare", np.where(rows["a"] > 0, "high", "low"))


def caption_of(*arguments, **options):
    """A display has its caption before it is drawn."""
    return BoundaryDisplay(compute_boundary(*arguments, **options)).caption()


def test_a_caption_in_full():
    X, y = MOONS
    options = {"test": (X[:30], y[:30]), "xlim": (-9, 9), "ylim": (-9, 1)}
    options |= {"shade": True, "levels": [0.2, 0.8], "class_names": ["up", "down"]}
    model = GaussianNB().fit(X, y)
    display = plot_boundary(None, model, X, y, errors=True, **options, **UNWORDED)
    both = np.r_[0:200, 0:30]
    n_wrong = np.sum(model.predict(X[both]) != y[both])
    assert display.caption() == (
        "Decision regions of GaussianNB along x0 and x1. Points are 200 rows, marked "
        "by observed class. Open markers are 30 test rows. "
        f"{np.sum(X[both, 1] > 1)} rows lie beyond the frame. The borders are exact. "
        "Shading deepens with the "
        "probability of the predicted class. Labelled lines mark where the probability "
        "of class down is 0.2 and 0.8. Crosses mark rows that are misclassified on all "
        f"their features: {n_wrong} in all."
    )


def test_a_slice_s_caption_has_what_is_held_and_left_out():
    rows = ROWS.assign(a=ROWS["a"].mask(ROWS.index < 7))
    with pytest.warns(UserWarning, match="left out"):
        caption = caption_of(tilted, rows, tilted(rows), at={"c": 0.25}, **AB)
    kept = rows[7:]
    share = np.mean(tilted(kept) == tilted(kept.assign(c=0.25)))
    for words in "1,193 rows", "7 rows with a missing", "c = 0.25", f"{share:.0%} of":
        assert words in caption


def test_a_grid_s_caption_tells_the_models_methods_apart():
    models = {"Tree": DecisionTreeClassifier(max_depth=2, random_state=0), "SVM": SVC()}
    X, y = (part[:40] for part in MOONS)
    models = {name: model.fit(X, y) for name, model in models.items()}
    first = plot_boundary(row_of(2), models, X, y, margins=True, **UNWORDED)
    caption = first.panels["SVM"].caption()
    tree = "DecisionTreeClassifier(max_depth=2, random_state=0)"
    assert f"Tree ({tree}) and SVM (SVC) along" in caption
    assert "For Tree, the borders are exact." in caption
    assert "For SVM, the borders are traced" in caption
    assert "For SVM, dashed lines mark the margins" in caption


def test_the_caption_of_by_counts_each_level_that_is_drawn():
    side = pd.Series(np.where(ROWS.index < 200, "left", "right"), name="side")
    rows = ROWS[["a", "b"]]
    first = plot_boundary(row_of(2), lambda X: X["a"], rows, by=side, **UNWORDED)
    assert "level of side: left (200 rows) and right (1,000 rows)" in first.caption()
    assert "in a panel for each level" in first.caption()

    right = first.panels["right"]
    for alone in BoundaryDisplay(right.boundary), right.plot(**UNWORDED):
        caption = alone.caption()
        assert "along a and b, for 1 level of side: right (1,000 rows)." in caption


def test_the_caption_of_by_gives_what_differs_between_panels():
    rows = ROWS[["a", "b"]].join(pd.get_dummies(grade(ROWS)))[:200]
    first = plot_boundary(
        row_of(2), lambda X: X["a"] > X["low"], rows, by="low", **AB, **UNWORDED
    )
    assert "For low = False, held: high = True, rare = False" in first.caption()
    assert "For low = True, held: high = False, rare = False" in first.caption()


def test_the_caption_has_a_moved_threshold_and_the_level_that_picks_the_rows():
    rows = ROWS.assign(c=ROWS.index < 300)
    model = FixedThresholdClassifier(GaussianNB(), threshold=0.85)
    model.fit(rows, tilted(rows))
    caption = caption_of(model, rows, tilted(rows), at={"c": True})
    assert (
        "300 rows, marked by observed class. These are the rows with c = True"
        in caption
    )
    assert "a probability of 0.85" in caption


LINE = BLOBS[0][:, :1]
CLUSTERS = KMeans(3, n_init=1, random_state=0).fit(LINE)


@pytest.mark.parametrize(
    ("arguments", "options", "phrases"),
    [
        (
            (CLUSTERS, LINE),
            {"method": "contour"},
            ["Borders between the clusters of KMeans", "marked by cluster."],
        ),
        (
            (GaussianNB().fit(LINE, BLOBS[1]), LINE),
            {},
            ["Curves give the probability of each class."],
        ),
        (
            (RidgeClassifier().fit(*BLOBS), BLOBS[0]),
            {"shade": True},
            ["the score of the predicted class over its nearest rival."],
        ),
        (
            (lambda X: X[:, 0] == "a", np.array([["a"], ["b"]]), [True, False]),
            {},
            ["Points are spread out within each level of a category."],
        ),
    ],
)
def test_each_kind_of_picture_is_explained(arguments, options, phrases):
    caption = caption_of(*arguments, **options)
    for phrase in phrases:
        assert phrase in caption


def test_thinning_is_stated_once_it_has_happened():
    rows = np.random.default_rng(0).normal(size=(12_000, 2))
    display = BoundaryDisplay(compute_boundary(lambda X: X[:, 0], rows, rows[:, 0] > 0))
    assert "thinned" not in display.caption()
    assert "thinned" in display.plot(**UNWORDED).caption()
