"""What a figure says in its legend, its note and its caption."""

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeRegressor

from fitplot import RegressionDisplay, compute_regression, plot_regression


def texts(legend):
    return [text.get_text().replace("\n", ", ") for text in legend.get_texts()]


@pytest.mark.parametrize("options", [{}, {"xlim": (2, 4)}, {"points": False}])
def test_a_summary_has_the_equation_and_the_score_on_all_rows(ax, wave, options):
    line = LinearRegression().fit(*wave)
    tree = DecisionTreeRegressor(max_depth=2).fit(*wave)
    models = {"Line": line, "Tree": tree}
    display = plot_regression(ax, models, *wave, summary=True, **options)
    first, second = texts(display.legend_)
    assert display.regression.equation(latex=True) in first
    assert first.endswith(f"R² = {line.score(*wave):.2f}")
    assert second.startswith("Tree:")
    assert second.endswith(f"R² = {tree.score(*wave):.2f}")


def test_a_summary_scores_each_level_on_its_weighted_rows(ax, houses):
    model, X, y = houses
    weights = X["area"].to_numpy() ** 4.0
    display = plot_regression(
        ax,
        *houses,
        features="area",
        by="town",
        summary=True,
        sample_weight=weights,
        note=False,
    )
    for town, text in zip(display.regressions, texts(display.legend_), strict=True):
        own = X["town"] == town
        score = r2_score(y[own], model.predict(X[own]), sample_weight=weights[own])
        assert text.endswith(f"R² = {score:.2f}")


def test_a_stored_fit_has_a_summary_or_says_how_to_get_one(ax, wave):
    model = LinearRegression().fit(*wave)
    with pytest.raises(ValueError, match="summary=True to compute_regression"):
        RegressionDisplay(compute_regression(model, *wave, xlim=(2, 4))).plot(
            ax, summary=True
        )
    display = RegressionDisplay(compute_regression(model, *wave)).plot(ax, summary=True)
    assert texts(display.legend_)[0].endswith(f"R² = {model.score(*wave):.2f}")


def test_a_long_equation_moves_to_the_caption(ax, wave):
    steps = StandardScaler(), PolynomialFeatures(8), LinearRegression()
    model = make_pipeline(*steps).fit(*wave)
    display = plot_regression(ax, model, *wave, summary=True)
    assert texts(display.legend_) == [f"R² = {model.score(*wave):.2f}"]
    assert display.regression.equation() in display.caption()


@pytest.mark.parametrize("ylim", [None, (0, None)])
def test_without_points_the_frame_is_the_fits_own(ax, houses, ylim):
    model, X, y = houses
    y = y.mask(y.index == 0, 9000)
    display = plot_regression(
        ax, model, X, y, features="area", points=False, residuals=True, ylim=ylim
    )
    assert not ax.collections
    assert ax.get_ylabel() == "Predicted price"
    assert 1 < ax.get_ylim()[1] / display.regression.prediction.max() < 1.1
    assert "oints" not in display.caption() + display.note_.get_text()
    assert len(display.regression.rows) == 90


def test_outliers_do_not_flatten_the_contours(ax, hill):
    X, y = hill
    model = LinearRegression().fit(X, y)
    display = plot_regression(ax, model, X, np.r_[y[:-2], -900, 900], colorbar=False)
    filled = display.contours_
    assert np.ptp(filled.levels) < 1.4 * np.ptp(display.regression.prediction)
    assert filled.extend == "both"


def test_a_model_that_can_have_no_band_goes_without(ax, wave):
    models = {
        "Truth": lambda X: 3 + np.sin(X[:, 0]),
        "Line": LinearRegression().fit(*wave),
    }
    display = plot_regression(ax, models, *wave, band="confidence")
    assert display.regressions["Truth"].lower is None
    assert len(display.bands_) == 1
    assert texts(display.legend_)[2:] == [display.regressions["Line"].band_name]
    assert "No band can be computed for Truth." in display.caption()
    with pytest.raises(ValueError, match="band"):
        compute_regression({"Truth": models["Truth"]}, *wave, band="confidence")


def test_calls_share_one_note_that_is_true_of_all(ax, houses):
    for rooms in (1, 6):
        display = plot_regression(ax, *houses, features="area", at={"rooms": rooms})
    assert list(ax.texts) == [display.note_]
    assert "town = south" in display.note_.get_text()
    assert "rooms" not in display.note_.get_text()
    assert texts(display.legend_) == ["rooms = 1", "rooms = 6"]


def test_the_caption_has_the_model_the_rows_and_all_that_is_held(ax, exact_houses):
    houses = exact_houses
    X = houses[1]
    with pytest.warns(UserWarning, match="left out"):
        display = plot_regression(
            ax, *houses, features="age", at={"town": "south"}, xlim=(0, 40), note=False
        )
    is_known = X["age"].notna()
    is_own = is_known & (X["town"] == "south")
    caption = display.caption()
    assert caption.startswith("Predictions of price by LinearRegression")
    assert f"along age, with {is_own.sum()} rows." in caption
    assert f"{(~is_known).sum()} rows with a missing value" in caption
    assert f"{(is_known & ~is_own).sum()} rows of other levels" in caption
    assert f"Beyond the limits: {(is_own & (X['age'] > 40)).sum()} rows." in caption
    assert "partial residuals" in caption
    for column, value in display.regression.held.items():
        assert f"{column} = {value}" in caption


def test_the_caption_names_each_models_steps_and_what_differs(wave):
    models = {
        name: make_pipeline(PolynomialFeatures(degree), LinearRegression()).fit(*wave)
        for name, degree in [("Line", 1), ("Cubic", 3)]
    }
    fits = compute_regression(models | {"Truth": lambda X: X[:, 0]}, *wave)
    assert (
        "by Line (LinearRegression after PolynomialFeatures(degree=1)), Cubic "
        "(LinearRegression after PolynomialFeatures(degree=3)) and Truth (a function) "
    ) in RegressionDisplay(fits).caption()


def test_curves_that_fill_a_fixed_axis_are_not_said_to_span_their_rows(
    ax, houses, house_fit
):
    free = RegressionDisplay(house_fit("area", by="town"))
    assert "spans its own rows" in free.caption()
    ax.set_xlim(0, 300)
    fixed = plot_regression(
        ax, *houses, features="area", by="town", note=False, legend=False
    )
    assert "spans its own rows" not in fixed.caption()


def test_the_caption_of_a_risk_counts_its_class(wave):
    X = wave[0]
    y = wave[1] > 4.5
    fit = compute_regression(LogisticRegression().fit(X, y), X, y)
    caption = RegressionDisplay(fit).caption()
    assert f"80 rows ({y.sum()} of that class)" in caption


def test_the_caption_says_what_holds_of_only_one_model(houses):
    model, X, y = houses
    area = make_column_transformer(("passthrough", ["area"]))
    models = {
        "Full": model,
        "Simple": make_pipeline(area, LinearRegression()).fit(X, y),
    }
    fits = compute_regression(models, X, y, features="area")
    caption = RegressionDisplay(fits).caption()
    assert "For Full: Held: " in caption
    assert "For Simple: Points are the observed values." in caption


def test_fits_in_a_dict_of_ones_own_take_its_names(ax, houses, house_fit):
    fits = house_fit("area", by="town")
    display = RegressionDisplay({"A": fits["north"], "B": fits["west"]}).plot(ax)
    assert texts(display.legend_) == ["A, north", "B, west"]
    n_drawn = sum(len(dots.get_offsets()) for dots in display.points_)
    assert n_drawn == (houses[1]["town"] != "south").sum()


def test_an_average_beside_a_slice_is_named(ax, houses):
    for at in (None, "average"):
        display = plot_regression(ax, *houses, features="area", at=at, points=False)
    assert texts(display.legend_) == ["Line", "averaged"]
    assert "town = south" in display.note_.get_text()
    assert "average" in display.note_.get_text().lower()


def test_rows_without_a_prediction_are_not_called_a_sample(ax, houses):
    X, y = houses[1:]
    with pytest.warns(UserWarning, match="left out"):
        display = plot_regression(ax, lambda X: X.area + X.age, X, y, features="area")
    assert f"not drawn: {X['age'].isna().sum()} rows." in display.caption()
    assert "sample" not in display.caption()
