"""What is drawn around a curve, and the files that come out."""

import io
import shutil

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression
from sklearn.svm import SVR

from fitplot import RegressionDisplay, compute_regression, plot_regression


def entries(display):
    return [text.get_text() for text in display.legend_.get_texts()]


def saved(figure, format):
    file = io.BytesIO()
    figure.savefig(file, format=format)
    return file.getvalue()


def test_a_lone_fit_needs_no_legend(ax, wave):
    assert plot_regression(ax, SVR().fit(*wave), *wave).legend_ is None
    assert [text.get_text() for text in ax.legend().get_texts()] == ["SVR"]


def test_models_on_one_axes_differ_and_share_their_points(ax, wave):
    first = plot_regression(ax, SVR().fit(*wave), *wave)
    second = plot_regression(ax, LinearRegression().fit(*wave), *wave, name="_line")
    assert second.scatter_ is first.scatter_
    assert first.line_.get_color() != second.line_.get_color()
    assert first.line_.get_linestyle() != second.line_.get_linestyle()
    assert entries(second) == ["SVR", "_line"]


def test_groups_keep_their_own_range_and_colour(ax, wave):
    X, y = wave
    parts = [(X[rows], y[rows]) for rows in (X[:, 0] < 5, X[:, 0] >= 5)]
    left, right = (plot_regression(ax, SVR().fit(*part), *part) for part in parts)
    assert left.regression.grid.max() < 5 <= right.regression.grid.min()
    assert ax.get_xlim()[0] < X.min() < X.max() < ax.get_xlim()[1]
    blue, orange = (display.scatter_.get_facecolor()[0] for display in (left, right))
    assert blue[2] > blue[0]
    assert orange[0] > orange[2]


def test_both_bands_go_around_one_curve(ax, wave):
    model = LinearRegression().fit(*wave)
    wide = plot_regression(ax, model, *wave, band="prediction", name="Line")
    narrow = plot_regression(ax, model, *wave, band="confidence")
    assert narrow.line_ is wide.line_
    assert entries(narrow) == ["Line", "95% prediction band", "95% confidence band"]
    heights = narrow.bands_[0].get_paths()[0].vertices[:, 1]
    fit = narrow.regression
    assert set(heights) == {*fit.lower, *fit.upper}


def test_stems_join_the_points_to_the_fit(ax, wave):
    X, y = wave
    model = SVR().fit(X, y)
    stems = plot_regression(ax, model, X, y, residuals=True).stems_.get_segments()
    assert_allclose(stems, np.stack([np.c_[X, model.predict(X)], np.c_[X, y]], axis=1))


def test_fixed_and_inverted_limits_and_labels_are_kept(ax, wave):
    ax.set(xlim=(12, -2), ylim=(0, 9), xlabel="mine")
    fit = plot_regression(ax, SVR().fit(*wave), *wave).regression
    assert (ax.get_xlim(), ax.get_ylim(), ax.get_xlabel()) == ((12, -2), (0, 9), "mine")
    assert_array_equal(fit.grid[[0, -1], 0], [-2, 12])


def test_half_open_and_reversed_limits(ax, wave):
    plot_regression(ax, SVR().fit(*wave), *wave, xlim=(0, None), ylim=(9, 0))
    assert ax.get_xlim()[0] == 0
    assert ax.get_xlim()[1] > wave[0].max()  # the last point is not cut in half
    assert ax.get_ylim() == (9, 0)


def test_without_y_there_are_no_points(wave):
    display = RegressionDisplay.from_estimator(SVR().fit(*wave), wave[0], lw=3, c="red")
    assert (display.scatter_, display.ax_.get_ylabel()) == (None, "Prediction")
    assert (display.line_.get_linewidth(), display.line_.get_color()) == (3, "red")


def test_point_styles_follow_their_rows(ax, wave):
    X, y = wave
    style = {"s": 10 * X[:, 0], "c": y}
    points = plot_regression(
        ax, SVR().fit(X, y), X, y, xlim=(3, 7), scatter_kwargs=style
    ).scatter_
    assert_allclose(points.get_sizes(), 10 * points.get_offsets()[:, 0])
    assert_allclose(points.get_array(), points.get_offsets()[:, 1])


@pytest.mark.parametrize(
    ("n_features", "projection"), [(1, None), (2, None), (2, "3d")]
)
def test_very_many_rows_make_a_small_pdf(n_features, projection):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60_000, n_features))
    y = X.sum(axis=1) + rng.normal(size=len(X))
    ax = Figure().add_subplot(projection=projection)
    extras = {"band": "prediction", "residuals": True} if n_features == 1 else {}
    display = plot_regression(ax, LinearRegression().fit(X, y), X, y, **extras)
    assert len(saved(ax.figure, "pdf")) < 500_000
    if n_features == 1:
        assert display.scatter_.get_offsets()[:, 1].max() == pytest.approx(
            y.max(), abs=0.05
        )
    else:
        assert display.note_.get_text() == "2,000 of 60,000 rows shown"


@pytest.mark.parametrize("usetex", [False, True])
@pytest.mark.parametrize(
    ("n_features", "projection"), [(1, None), (2, None), (2, "3d")]
)
def test_names_are_drawn_as_written(hill, usetex, n_features, projection):
    if usetex and not (shutil.which("latex") and shutil.which("dvipng")):
        pytest.skip("LaTeX is not installed")
    X = pd.DataFrame(np.c_[hill[0], hill[1] % 1], columns=["$a_$b", "R&D %", "_c#"])
    y = pd.Series(hill[1], name="cost_$^$")
    with mpl.rc_context({"text.usetex": usetex}):
        ax = Figure().add_subplot(projection=projection)
        band = None if (n_features, projection) == (2, None) else "confidence"
        model = LinearRegression().fit(X, y)
        plot_regression(ax, model, X, y, features=list(X)[:n_features], band=band)
        ax.figure.draw_without_rendering()  # which parses every text
    assert ax.get_xlabel() == (r"\$a\_\$b" if usetex else r"\$a_\$b")


def test_equation_is_valid_mathtext(ax, house_fit):
    fit = house_fit("area", "rooms")
    ax.set_title(fit.equation(latex=True, digits=2))
    ax.set_axis_off()
    assert saved(ax.figure, "svg")
    assert ax.get_title().startswith(r"$\mathrm{price} = 3\,\mathrm{area}")


@pytest.mark.parametrize(
    ("features", "axes", "settings", "options", "is_in_note"),
    [
        (["area"], "ax", {}, {}, False),
        (["area"], "ax", {"ylabel": "Price"}, {}, True),
        (["area"], "ax", {"ylabel": "Price (no partial residuals)"}, {}, True),
        (["area", "rooms"], "ax", {"ylabel": "Rooms"}, {}, False),
        (["area", "rooms"], "ax", {}, {"colorbar": False}, True),
        (["area", "rooms"], "ax3d", {}, {}, False),
        (["area", "rooms"], "ax3d", {"zlabel": "Price"}, {}, True),
    ],
)
def test_the_note_names_partial_residuals_if_no_label_can(
    request, house_fit, features, axes, settings, options, is_in_note
):
    ax = request.getfixturevalue(axes)
    ax.set(**settings)
    display = RegressionDisplay(house_fit(*features)).plot(ax, **options)
    assert ("partial residuals" in display.note_.get_text()) == is_in_note
    assert {key: getattr(ax, f"get_{key}")() for key in settings} == settings


@pytest.mark.parametrize("features", [["area"], ["area", "rooms"]])
def test_a_second_model_adds_no_second_note(ax, house_fit, features):
    fit = house_fit(*features)
    first, second = (RegressionDisplay(fit).plot(ax) for _ in "ab")
    assert second.note_ is first.note_


def test_a_cleared_axes_starts_afresh(ax, wave):
    first = plot_regression(ax, SVR().fit(*wave), *wave)
    ax.clear()
    second = plot_regression(ax, LinearRegression().fit(*wave), *wave)
    assert second.line_.get_color() == first.line_.get_color()
    assert second.scatter_ in ax.collections
    assert second.legend_ is None


def test_drawing_again_forgets_the_earlier_artists(ax, ax3d, hill):
    display = plot_regression(ax3d, lambda X: X[:, 0], *hill, residuals=True)
    display.plot(ax, colorbar=False)
    assert (display.surface_, display.stems_) == (None, None)
    assert display.contours_.axes is ax


@pytest.mark.parametrize("style", [{"name": r"$\nothing$"}, {"extend": "nothing"}])
def test_a_bad_name_or_extend_leaves_the_axes_empty(untouched, hill, style):
    with pytest.raises(ValueError, match="nothing"):
        plot_regression(untouched, lambda X: X[:, 0], *hill, **style)
    assert not untouched.has_data()


def test_contours_on_a_log_scale_have_levels_that_suit_it(ax, hill):
    X = hill[0]
    display = plot_regression(
        ax, lambda X: np.exp(X[:, 0] / 2), X, norm="log", colorbar=False
    )
    assert display.contours_.levels.tolist() == [1, 2, 5, 10, 20, 50, 100, 200]


def test_a_display_takes_only_results(wave):
    with pytest.raises(TypeError, match="from_estimator"):
        RegressionDisplay(SVR().fit(*wave))


def test_a_result_prints_without_its_arrays():
    assert repr(compute_regression(np.sqrt, np.arange(5))) == (
        "Regression(band_name=None, polynomial=None, pos_label=None, target='y', "
        "model_name='sqrt')"
    )


def test_thinned_points_are_noted(ax):
    X = np.random.default_rng(0).normal(size=30_000)
    plot_regression(ax, np.sin, X, np.sin(X))
    assert any("thinned" in text.get_text() for text in ax.texts)
