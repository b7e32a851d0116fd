"""Clusters, outliers and rows with no label, none of which are classes."""

import numpy as np
import pytest
from sklearn.cluster import Birch, KMeans
from sklearn.covariance import EllipticEnvelope
from sklearn.mixture import GaussianMixture
from sklearn.semi_supervised import LabelPropagation

from fitplot import plot_boundary

from judging import BLOBS, entries, row_of

X, Y = BLOBS
KMEANS = KMeans(3, n_init=1, random_state=0).fit(X)
MIXTURE = GaussianMixture(3, random_state=0).fit(X)
BIRCH = Birch().fit(X)  # whose clusters are known only from its answers
DETECTOR = EllipticEnvelope(random_state=0).fit(X)
CLUSTERS = ["Cluster 0", "Cluster 1", "Cluster 2"]
COARSE = {"resolution": 32}  # for tests that read no border


def rows_under(display, name):
    """Return the rows that are drawn in the colour of a legend's entry."""
    key = next(points for points in display.points_ if points.get_label() == name)
    alike = [
        points.get_offsets()
        for points in display.points_
        if np.array_equal(points.get_facecolor(), key.get_facecolor())
    ]
    return sorted(map(tuple, np.vstack(alike)))


@pytest.mark.parametrize(
    ("model", "passes_labels"),
    [(KMEANS, False), (MIXTURE, True), (BIRCH, False), (BIRCH, True)],
)
def test_rows_are_drawn_by_their_cluster(model, passes_labels):
    found = model.predict(X)
    display = plot_boundary(None, model, X, found if passes_labels else None, **COARSE)
    assert entries(display.legend_) == CLUSTERS
    assert rows_under(display, "Cluster 1") == sorted(map(tuple, X[found == 1]))
    assert list(display.boundary.regions) == [0, 1, 2]


@pytest.mark.parametrize("model", [KMEANS, MIXTURE, BIRCH])
def test_clusters_share_no_key_and_no_colour_with_y(model):
    display = plot_boundary(None, model, X, Y, fill_kwargs={"alpha": 1}, **COARSE)
    assert entries(display.legend_) == [*CLUSTERS, "0", "1", "2"]
    assert rows_under(display, "1") == sorted(map(tuple, X[Y == 1]))
    fills = {patch.get_facecolor() for patch in display.regions_.values()}
    assert fills.isdisjoint(tuple(p.get_facecolor()[0]) for p in display.points_)


def test_styles_are_for_the_classes_unless_they_name_a_cluster():
    options = {"class_names": list("abc"), "colors": {0: "red", "Cluster 0": "blue"}}
    display = plot_boundary(None, KMEANS, X, Y, fill_kwargs={"alpha": 1}, **options)
    assert entries(display.legend_) == [*CLUSTERS, "a", "b", "c"]
    assert display.regions_[0].get_facecolor() == (0, 0, 1, 1)
    alone = plot_boundary(None, KMEANS, X, class_names=list("abc"))
    assert entries(alone.legend_) == ["a", "b", "c"]


def test_clusters_are_classes_where_the_user_says_which():
    names = np.array(["x", "y", "z"])
    y = names[KMEANS.predict(X)]
    y[:4] = np.where(y[:4] == "x", "y", "x")
    display = plot_boundary(
        None, KMEANS, X, y, classes=list(names), errors=True, legend=False
    )
    np.testing.assert_array_equal(display.errors_.get_offsets(), X[:4])


def test_each_panel_draws_the_rows_by_its_own_clusters():
    models = {k: KMeans(k, n_init=1, random_state=0).fit(X) for k in (2, 4)}
    first = plot_boundary(row_of(2), models, X)
    assert entries(first.legend_) == [*CLUSTERS, "Cluster 3"]
    for model, panel in zip(models.values(), first.panels.values(), strict=True):
        own = X[model.labels_ == 1]
        assert rows_under(panel, "Cluster 1") == sorted(map(tuple, own))


def test_along_one_feature_each_cluster_has_a_lane():
    model = KMeans(3, n_init=1, random_state=0).fit(X[:, :1])
    display = plot_boundary(None, model, X[:, :1], legend=False)
    assert [tick.get_text() for tick in display.ax_.get_yticklabels()] == CLUSTERS
    np.testing.assert_array_equal(display.boundary.points[:, 1], model.labels_)


def test_a_detector_s_rows_are_inliers_and_outliers():
    display = plot_boundary(None, DETECTOR, X)
    assert entries(display.legend_) == ["outlier", "inlier"]
    outliers = X[DETECTOR.predict(X) == -1]
    assert rows_under(display, "outlier") == sorted(map(tuple, outliers))


def test_a_detector_is_judged_only_against_its_own_labels():
    truth = np.where(np.arange(len(X)) < 20, -1, 1)
    display = plot_boundary(None, DETECTOR, X, truth, errors=True, legend=False)
    wrong = X[DETECTOR.predict(X) != truth]
    np.testing.assert_array_equal(display.errors_.get_offsets(), wrong)
    assert entries(plot_boundary(None, DETECTOR, X, Y).legend_)[2:] == ["0", "1", "2"]
    with pytest.raises(ValueError, match="do not stand for"):
        plot_boundary(None, DETECTOR, X, Y, errors=True)


def test_outliers_stand_for_the_much_rarer_of_two_labels():
    is_odd = DETECTOR.predict(X) == -1
    is_odd[:3] = ~is_odd[:3]
    y = np.where(is_odd, "odd", "usual")
    display = plot_boundary(None, DETECTOR, X, y, errors=True, legend=False)
    np.testing.assert_array_equal(display.errors_.get_offsets(), X[:3])
    assert "the rarer label of y, odd" in display.caption()
    with pytest.raises(ValueError, match="classes="):
        plot_boundary(None, DETECTOR, X, np.arange(len(X)) % 2, errors=True)


def test_rows_that_a_semi_supervised_model_had_no_label_for_are_no_errors():
    y = np.where(np.arange(len(X)) % 3, -1, Y)
    model = LabelPropagation(gamma=0.1, tol=1).fit(X, y)
    display = plot_boundary(None, model, X, y, errors=True)
    wrong = X[(model.predict(X) != y) & (y != -1)]
    assert wrong.size
    np.testing.assert_array_equal(display.errors_.get_offsets(), wrong)
    assert entries(display.legend_) == ["0", "1", "2", "No label", "Misclassified"]
    assert "160 rows with no label" in display.caption()
