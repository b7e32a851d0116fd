"""Planes: their axes and labels, their frame, and the way back to real rows."""

import pickle
import tracemalloc
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from scipy import sparse
from scipy.special import expit
from sklearn.datasets import load_digits, load_wine, make_blobs
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from fitplot import compute_boundary, plot_boundary

from judging import UNWORDED, assert_true, in_own_region, random_points
from view_data import IRIS, LINEAR, LOANS, NUMBERS, REFUSED, fitted, loan_score, scaled


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array])
def test_a_linear_model_of_many_classes_keeps_an_exact_plane(convert):
    # By least squares alone, the plane reproduces 71%.
    blobs, y = make_blobs(1000, 8, centers=6, cluster_std=2, random_state=1)
    X = convert(StandardScaler().fit_transform(blobs))
    model = LogisticRegression().fit(X, y)
    boundary = compute_boundary(model, X, y)
    assert boundary.exact
    assert in_own_region(boundary, boundary.points, model.predict(X)).mean() > 0.95
    assert_true(boundary, model, most=0, n=1000)


def test_a_row_of_a_tilted_plane_lies_at_the_point_that_it_was_built_from():
    X, y = make_blobs(300, 8, centers=6, cluster_std=2, random_state=1)
    model = LogisticRegression(max_iter=1000).fit(X, y)
    first = plot_boundary(None, model, X, y, **UNWORDED)
    assert "tilted" in first.caption()
    rows = first.boundary.to_features(first.boundary.points)
    again = plot_boundary(first.ax_, model, rows, **UNWORDED).boundary
    np.testing.assert_allclose(again.points, first.boundary.points, atol=1e-9)


def test_the_figure_states_a_poor_agreement():
    X, y = (values[:300] for values in load_digits(return_X_y=True))
    display = plot_boundary(None, RidgeClassifier().fit(X, y), X, y, projection="pca")
    assert display.boundary.agreement < 0.7
    assert display.note_.get_text().startswith("This view loses classes")
    assert display.plot(note=False).note_ is None


def test_pca_is_that_of_the_standardised_columns_and_stays_exact():
    X, y = IRIS
    display = plot_boundary(
        None, scaled(LogisticRegression()).fit(X, y), X, y, projection="pca"
    )
    expected = scaled(PCA(2)).fit_transform(X)
    np.testing.assert_allclose(
        np.abs(display.boundary.points), np.abs(expected), atol=1e-9
    )
    assert display.ax_.get_xlabel() == "Principal component 1 (73%)"
    assert display.boundary.exact


@pytest.mark.parametrize(
    ("features", "convert"), [(None, pd.DataFrame), ([2, 3], np.array)]
)
def test_models_on_one_axes_share_the_first_ones_plane(features, convert):
    flowers, y = IRIS
    X = convert(flowers)
    first = plot_boundary(None, SVC().fit(X, y), X, y, features=features, resolution=16)
    model = KNeighborsClassifier().fit(X, y)
    second = plot_boundary(first.ax_, model, X, y, "contour", name="k-NN")
    np.testing.assert_array_equal(second.boundary.points, first.boundary.points)
    assert "k-NN 9" in second.note_.get_text()
    assert_true(second.boundary, model, most=2e-3, n=4000)
    with pytest.raises(ValueError, match="already shows"):
        plot_boundary(first.ax_, model, X, y, features=[0, 1])


def test_an_axis_names_the_features_that_weigh_most():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 4)), columns=[*"abcd"])
    X["b"] *= 1000  # units do not count
    display = plot_boundary(None, lambda X: 3 * X.c - 2 * X.b / 1000, X)
    assert display.ax_.get_xlabel() == "Discriminant: high c, low b"
    assert display.boundary.equation().count("Discriminant:") == 0


def test_the_rows_of_a_plane_through_words_stay_sparse():
    X = sparse.random(300, 20_000, 0.003, "csr", random_state=np.random.default_rng(0))
    y = np.arange(300) % 2
    forest = RandomForestClassifier(4, random_state=0).fit(X, y)
    boundary = compute_boundary(forest, X, y, projection="discriminant")
    assert boundary.to_features(boundary.points).nnz < 300 * 300
    assert_true(boundary, forest, most=5e-3, n=2000)


def test_a_projection_keeps_a_logarithms_columns_positive():
    X, y = load_wine(return_X_y=True)
    model = make_pipeline(
        FunctionTransformer(np.log), scaled(LogisticRegression())
    ).fit(X, y)
    boundary = compute_boundary(model, X, y)
    assert boundary.agreement > 0.95
    assert_true(boundary, model)


@pytest.mark.parametrize(
    ("width", "is_sparse", "most_bytes", "features"),
    [
        (1000, False, 200e6, None),
        (1000, False, 200e6, [3, 4]),
        (10_000, True, 40e6, None),
        (10_000, True, 40e6, [3, 4]),
    ],
)
def test_wide_models_take_little_memory(width, is_sparse, most_bytes, features):
    generator = np.random.default_rng(0)
    X = sparse.random(200, width, 50 / width, "csr", random_state=generator)
    X = X if is_sparse else X.toarray()
    y = X @ generator.normal(size=width) > 0
    model = LogisticRegression().fit(X, y)
    tracemalloc.start()
    boundary = compute_boundary(model, X, y, features=features)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < most_bytes
    assert boundary.exact
    assert features or boundary.agreement == 1
    assert_true(boundary, model, most=0, n=100)


@pytest.mark.parametrize(
    ("convert", "options"),
    [(np.array, {"projection": "pca"}), (sparse.csr_array, {"features": [3, 4]})],
    ids=["dense plane", "sparse slice"],
)
def test_wide_models_are_asked_in_batches(convert, options):
    X = convert(np.random.default_rng(0).normal(size=(20, 1000)))
    is_fourth = np.arange(1000) == 3
    n_rows = []

    def model(rows):
        n_rows.append(rows.shape[0])
        return rows @ is_fourth > 0

    compute_boundary(model, X, method="contour", resolution=128, **options)
    assert 3_000_000 < 1000 * max(n_rows) <= 4_000_000  # cells


FOREST = fitted(RandomForestClassifier(5, random_state=0), LOANS, REFUSED)


@cache
def plane_of_loans(convert):
    return compute_boundary(LINEAR, convert(LOANS), REFUSED)


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas])
def test_a_linear_model_of_a_mixed_table_is_shown_whole(convert):
    boundary = plane_of_loans(convert)
    assert (boundary.held, boundary.exact) == ({}, True)
    assert in_own_region(boundary, boundary.points, LINEAR.predict(LOANS)).all()


def test_a_linear_model_is_shown_whole_at_a_held_level():
    display = plot_boundary(None, LINEAR, LOANS, REFUSED, at={"home": "own"})
    assert display.boundary.agreement == 1

    # The label and the caption name the levels that weigh most.
    label = display.ax_.get_xlabel().replace("\n", " ")
    assert label.startswith("Discriminant: arrears, job = none")
    caption = display.caption()
    for words in "own linear scores", "job = none (+", "least squares", "home = own":
        assert words in caption


def test_a_linear_model_is_shown_whole_in_each_panel():
    display = plot_boundary(plt.subplots(1, 3)[1], LINEAR, LOANS, REFUSED, by="job")
    assert [own.boundary.agreement for own in display.panels.values()] == [1, 1, 1]


def test_a_formula_is_asked_only_where_its_logarithm_is_defined():
    rows = LOANS.assign(y=(REFUSED ^ (np.arange(500) % 9 == 0)).astype(int))
    rows["debt"] = np.exp(rows.debt)
    fit = smf.logit("y ~ np.log(debt) + job + age + income", rows).fit(disp=0)
    boundary = compute_boundary(fit, rows, rows.y, resolution=64)
    assert boundary.to_features(random_points(boundary, 300)).debt.min() > 0
    assert boundary.agreement > 0.9


@pytest.mark.filterwarnings("ignore:The border is too intricate")
def test_scores_that_do_not_vary_give_no_direction():
    X = LOANS[NUMBERS]
    model = DummyClassifier(strategy="uniform", random_state=0).fit(X, REFUSED)
    boundary = compute_boundary(model, X, projection="discriminant", resolution=8)
    assert np.isfinite(boundary.points).all()


def test_a_linear_function_of_probabilities_is_shown_whole():
    boundary = compute_boundary(lambda X: expit(loan_score(X)), LOANS, REFUSED)
    assert in_own_region(boundary, boundary.points, REFUSED).all()


@pytest.mark.parametrize("projection", [None, "discriminant", "pca"])
def test_a_point_goes_back_to_real_levels(projection):
    boundary = compute_boundary(FOREST, LOANS, REFUSED, projection=projection)
    rows = boundary.to_features(random_points(boundary, 300))
    for key in "job", "arrears", "home":
        assert rows[key].dtype == LOANS[key].dtype
        assert set(rows[key]) <= set(LOANS[key])
    assert_true(boundary, FOREST, most=5e-3, n=2000)


@pytest.mark.parametrize("drop_first", [False, True])
def test_dummy_columns_stay_one_hot(drop_first):
    X = pd.get_dummies(LOANS, drop_first=drop_first, dtype=int)
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, REFUSED)
    boundary = compute_boundary(model, X, REFUSED)
    jobs = boundary.to_features(random_points(boundary, 300)).filter(like="job")
    real = X.filter(like="job")
    assert set(jobs.itertuples(index=False)) <= set(real.itertuples(index=False))
    assert len(jobs.drop_duplicates()) > 1
    assert boundary.agreement == 1


def test_codes_that_a_model_looks_up_stay_real():
    X = LOANS[NUMBERS][:60].assign(branch=np.arange(60) % 3 * 10)
    offsets = {0: -2, 10: 2, 20: 0}

    def model(X):
        return X.debt + [offsets[code] for code in X.branch] > 0

    boundary = compute_boundary(model, X, resolution=32)
    assert set(boundary.to_features(random_points(boundary, 300)).branch) == set(
        offsets
    )
    assert boundary.agreement > 0.7


def test_a_table_of_categories_alone_is_shown():
    X = LOANS.drop(columns=NUMBERS)
    y = (X.job == "none") | (X.arrears & (X.home == "rent"))
    model = fitted(LogisticRegression(), X, y)
    assert compute_boundary(model, X, y).class_agreement == {False: 1, True: 1}


def test_outlying_rows_do_not_set_the_frame():
    X, y = make_blobs(600, 4, centers=3, random_state=0)
    model = LogisticRegression().fit(X, y)
    clean = compute_boundary(model, X, y)
    assert (clean.points.min(axis=0) > (clean.xlim[0], clean.ylim[0])).all()
    assert (clean.points.max(axis=0) < (clean.xlim[1], clean.ylim[1])).all()

    X[:3] *= 200
    boundary = compute_boundary(model, X, y)
    sides = np.ptp([boundary.xlim, boundary.ylim], axis=1)
    assert (np.ptp(boundary.points[3:], axis=0) > sides / 2).all()


def test_the_frame_keeps_a_class_of_outlying_rows():
    X = np.random.default_rng(0).normal(size=(1000, 4))
    X[:6, 0] += 50
    boundary = compute_boundary(lambda X: X[:, 0] > 25, X)
    assert boundary.xlim[1] > boundary.points[:, 0].max()


def test_a_long_name_is_cut_in_the_label_but_not_in_the_caption():
    name = "the_debt_of_the_household_at_the_end_of_the_last_tax_year"
    X = pl.from_pandas(LOANS[NUMBERS].rename(columns={"debt": name}))
    display = plot_boundary(None, lambda X: X[name] > 0, X)
    assert len(display.ax_.get_xlabel()) < 55
    assert name in display.caption()


def test_a_plane_with_categories_pickles_without_its_model():
    boundary = plane_of_loans(pd.DataFrame)
    stored = pickle.dumps(boundary)
    assert b"sklearn" not in stored
    points = random_points(boundary, 300)
    assert pickle.loads(stored).to_features(points).equals(boundary.to_features(points))


def test_a_few_wild_rows_do_not_turn_the_plane_of_the_others():
    X = np.random.default_rng(0).normal(size=(300, 3))
    y = np.digitize(X @ [1, 0.7, 0], [-0.6, 0.6])
    model = RandomForestClassifier(4, max_depth=4, random_state=0).fit(X, y)
    options = {"projection": "discriminant", "resolution": 8}
    clean = compute_boundary(model, X[3:], y[3:], **options)
    X[:3, 1] = 300
    display = plot_boundary(None, model, X, y, **options)
    np.testing.assert_allclose(display.boundary.points[3:], clean.points, atol=1e-6)
    assert "leaving out 3 far rows" in display.caption()
