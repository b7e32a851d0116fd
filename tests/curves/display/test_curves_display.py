"""What a ROC figure shows and says."""

import io
import shutil
from itertools import combinations

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Annotation, Text
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from fitplot import RocDisplay, compute_roc, plot_roc

RNG = np.random.default_rng(0)
Y = np.repeat([0, 1], 100)
MODELS = {
    name: expit(RNG.normal(size=200) + shift * (Y - 0.5))
    for name, shift in [("Boosting", 2.4), ("Forest", 1.9), ("Logistic", 1.5)]
}
SCORES = MODELS["Forest"]
ODD_CLASSES = ["$5-$10", "$5_$10", "_other & 5%"]


def draw(ax=None, scores=SCORES, **options):
    return plot_roc(ax, y_true=Y, y_score=scores, **options)


def draw_classes(ax, classes, **options):
    codes = np.arange(300) % len(classes)
    scores = np.random.default_rng(0).normal(size=(300, len(classes)))
    scores[np.arange(300), codes] += 2.5
    return plot_roc(ax, y_true=np.array(classes)[codes], y_score=scores, **options)


def entries(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def notes(ax):
    return [text.get_text() for text in ax.texts]


def test_default_figure_is_square_and_gives_the_interval():
    display = draw(name="Test")
    display.ax_.apply_aspect()
    box = display.ax_.get_window_extent()
    roc = display.curve
    assert box.width == pytest.approx(box.height)
    assert_array_equal(display.line_.get_data(), [roc.fpr, roc.tpr])
    low, high = roc.auc_ci
    (entry,) = entries(display.ax_)
    assert entry.startswith("Test")
    assert entry.endswith(f"AUC {roc.auc:.3f} (95% CI {low:.3f}–{high:.3f})")


def test_calls_on_one_axes_share_the_diagonal_and_differ_without_colour():
    ax = Figure().add_subplot()
    displays = [draw(ax, s, name=n, band="simultaneous") for n, s in MODELS.items()]
    assert len(ax.lines) == 4
    assert len({display.chance_ for display in displays}) == 1
    assert len({display.line_.get_color() for display in displays}) == 3
    assert len({str(display.line_._unscaled_dash_pattern) for display in displays}) == 3
    assert entries(ax)[3:] == ["95% simultaneous band"]
    assert not plt.get_fignums()


def test_legend_says_which_band_is_which():
    ax = draw(band="simultaneous", level=0.9).ax_
    draw(ax, band="pointwise")
    assert {"90% simultaneous band", "95% pointwise band"} < set(entries(ax))
    assert "90% CI" in entries(ax)[0]


def test_what_the_user_has_set_is_kept():
    ax = Figure().add_subplot(xlabel="1 - specificity", xlim=(0, 0.3), box_aspect=0.5)
    ax.plot([0.1], [0.5], "o", label="Doctor")
    ax.legend(title="Reader")
    before = dict(mpl.rcParams)
    draw(ax)
    assert (ax.get_xlabel(), ax.get_xlim()) == ("1 - specificity", (0, 0.3))
    assert (ax.get_box_aspect(), entries(ax)[0]) == (0.5, "Doctor")
    assert ax.get_legend().get_title().get_text() == "Reader"
    assert dict(mpl.rcParams) == before


def test_style_options():
    display = draw(c="red", lw=3, chance=False, legend=False, digits=2, ci=None)
    assert (display.line_.get_color(), display.line_.get_linewidth()) == ("red", 3)
    assert display.line_.get_label() == f"AUC {display.curve.auc:.2f}"
    assert (len(display.ax_.lines), display.ax_.get_legend()) == (1, None)


def test_an_area_below_one_never_prints_as_one():
    scores = np.arange(200.0)
    assert "AUC 1.000 " in draw(scores=scores).line_.get_label()
    scores[99] = 100.5
    label = draw(scores=scores, max_fpr=0.5).line_.get_label()
    assert label.split()[:2] == ["AUC", "0.9999"]
    assert "1.0" not in label


def test_ties_are_drawn_as_a_diagonal():
    display = plot_roc(None, y_true=[0, 0, 1, 1], y_score=[1, 2, 2, 3])
    assert display.line_.get_xydata().tolist() == [[0, 0], [0, 0.5], [0.5, 1], [1, 1]]
    assert display.line_.get_drawstyle() == "default"


def test_a_diagonal_bends_on_a_log_axis():
    ax = Figure().add_subplot(xscale="log")
    display = plot_roc(ax, y_true=[0, 0, 1, 1], y_score=[1, 2, 2, 3])
    for line, tpr in (display.line_, 0.6), (display.chance_, 0.1):
        x, y = line.get_xydata()[2:].T
        assert np.interp(np.log(0.1), np.log(x), y) == pytest.approx(tpr, abs=1e-4)
    assert ax.get_xlim()[0] > 0.01


@pytest.mark.parametrize("shift", [0.3, 4])
def test_a_long_curve_is_drawn_thin_and_true_on_any_axis(shift):
    y = np.repeat([0, 1], 300_000)
    scores = np.random.default_rng(0).normal(size=len(y)) + shift * y
    display = plot_roc(None, y_true=y, y_score=scores)
    roc = display.curve
    fpr, tpr = display.line_.get_data()
    assert len(fpr) < min(len(roc.fpr), 16_001)
    assert (fpr[0], tpr[0], fpr[-1], tpr[-1]) == (0, 0, 1, 1)
    # Each dropped vertex lies between two drawn ones of nearly its height.
    after = np.searchsorted(fpr + tpr, roc.fpr + roc.tpr)
    dropped = after[(fpr[after] != roc.fpr) | (tpr[after] != roc.tpr)]
    assert np.max(tpr[dropped] - tpr[dropped - 1]) < 1 / 5000


def test_the_shaded_area_is_the_partial_auc():
    display = draw(max_fpr=0.155)
    x, y = display.partial_areas_[0].get_paths()[0].vertices.T
    raw = display.curve.partial_auc(0.155, corrected=False)
    assert abs(np.trapezoid(y, x)) == pytest.approx(raw)
    assert (
        f"partial AUC {display.curve.partial_auc(0.155):.3f}" in entries(display.ax_)[0]
    )
    assert entries(display.ax_)[1] == "FPR ≤ 0.155"


def test_rules_that_land_on_one_point_share_a_label():
    y = [0, 0, 1, 1]
    scores = [1200, 1300, 1400.4, 1500]
    display = plot_roc(None, y_true=y, y_score=scores, mark=["youden", 1350, 1500])
    labels = {label.get_text(): label.xy for label in display.mark_labels_}
    assert labels == {"1400 (Youden), 1350": (0, 1), "1500": (0, 0.5)}


@pytest.mark.parametrize(
    ("style", "crowd"),
    [
        ("fitplot.paper", "thresholds"),
        ("default", "models"),
        ("fitplot.paper", "calls"),
    ],
)
def test_labels_cover_no_label_point_or_legend(style, crowd):
    with plt.style.context(style):
        ax = Figure().add_subplot()
        if crowd == "thresholds":
            draw(ax, mark=[*np.arange(11) / 10, "youden", "closest"])
        for scores in {"models": [MODELS], "calls": MODELS.values()}.get(crowd, []):
            draw(ax, scores, mark=["youden", 0.5])
        ax.figure.draw_without_rendering()
    boxes = [Text.get_window_extent(label) for label in ax.texts]
    labels = [text for text in ax.texts if isinstance(text, Annotation)]
    points = ax.transData.transform([label.xy for label in labels])
    assert len(boxes) >= 5
    assert not any(box.count_contains(points) for box in boxes)
    boxes.append(ax.get_legend().get_window_extent())
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


@pytest.mark.parametrize(
    ("style", "kind"),
    [
        ("default", "one"),
        ("fitplot.paper", "models"),
        ("seaborn-v0_8-talk", "one"),  # Its large type leaves the least room.
        ("seaborn-v0_8-talk", "models"),
        ("seaborn-v0_8-talk", "classes"),
    ],
)
def test_legend_fits_a_column_and_keeps_off_the_curves(style, kind):
    with plt.style.context(style):
        ax = Figure(figsize=(3.5, 3.5), layout="constrained").add_subplot()
        display = {
            "one": lambda: draw(ax, name="RandomForestClassifier", band="simultaneous"),
            "models": lambda: draw(ax, MODELS, compare=True),
            "classes": lambda: draw_classes(ax, ["setosa", "versicolor", "virginica"]),
        }[kind]()
        ax.figure.draw_without_rendering()
    box = display.legend_.get_window_extent()
    assert ax.figure.bbox.count_contains(box.corners()) == 4
    assert min(text.get_fontsize() for text in display.legend_.get_texts()) >= 7
    for line in display.lines_:
        assert not box.count_contains(ax.transData.transform(line.get_xydata()))


@pytest.mark.parametrize("inches", [3.5, 9])
def test_each_entry_stands_alone_in_a_rebuilt_legend(inches):
    ax = Figure(figsize=(inches, inches)).add_subplot()
    displays = [draw_classes(ax, [*"abcd"], level=level) for level in (0.95, 0.8)]
    assert not ax.get_legend().get_title().get_text()
    ax.legend()
    for display, level in zip(displays, ("95%", "80%"), strict=True):
        for roc, line in zip(display.curves[:4], display.lines_, strict=False):
            label = line.get_label()
            low, high = roc.auc_ci
            assert label in entries(ax)
            assert label.startswith(roc.name)
            assert f"{roc.auc:.3f} (" in label
            assert f"{low:.3f}–{high:.3f})" in label
            # Only what an entry leaves out may be taken from the note.
            note = " ".join(notes(ax))
            assert "AUC" in label + note
            assert f"{level} CI" in (label if "CI" in label else note)


@pytest.mark.parametrize("inches", [3.5, 9])
def test_a_p_value_stands_by_the_area_that_it_tests(inches):
    ax = Figure(figsize=(inches, inches)).add_subplot()
    models = MODELS | {"Rounded": SCORES.round(1)}
    display = draw(ax, models, compare=True, max_fpr=0.2)
    for roc, line in zip(display.curves, display.lines_, strict=True):
        test = "reference" if roc is display.curve else "p "
        assert f"{roc.auc_ci[1]:.3f}), {test}" in line.get_label().replace("\n", " ")
        assert line.get_label().endswith(f" {roc.partial_auc(0.2):.3f}")


@pytest.mark.parametrize(
    ("crowd", "least_inches"), [("tests", 1.0), ("long names", 1.3), ("classes", 2.2)]
)
def test_a_crowded_column_hides_no_curve(crowd, least_inches):
    """The legend keeps all its words, so it is the Axes that gives way."""
    noise = np.random.default_rng(1).normal(size=200)
    names = [
        "Linear discriminant",
        "Nearest neighbours",
        "Neural network",
        "Two markers",
    ]
    if crowd == "long names":
        names += [f"{name}, tuned" for name in names]
    scores = {name: SCORES + k * noise / 20 for k, name in enumerate(names)}
    options = {"compare": True, "max_fpr": 0.2} if crowd == "tests" else {}
    with plt.style.context("fitplot.paper"):
        ax = Figure().add_subplot()
        is_classes = crowd == "classes"
        display = (
            draw_classes(ax, range(10)) if is_classes else draw(ax, scores, **options)
        )
        ax.figure.draw_without_rendering()
    box = display.legend_.get_window_extent()
    assert ax.figure.bbox.count_contains(box.corners()) == 4
    assert ax.bbox.width / ax.figure.dpi > least_inches
    assert not any(box.overlaps(text.get_window_extent()) for text in ax.texts)
    for line in display.lines_:
        assert not box.count_contains(ax.transData.transform(line.get_xydata()))


def test_repeated_calls_get_the_legend_of_a_dict():
    with plt.style.context("fitplot.paper"):
        together = draw(scores=MODELS).ax_
        apart = Figure().add_subplot()
        for name, scores in MODELS.items():
            draw(apart, scores, name=name)
    assert (entries(apart), notes(apart)) == (entries(together), notes(together))
    assert "CI" not in entries(apart)[0]
    assert "95% CI" in notes(apart)[0]


@pytest.mark.parametrize(
    ("labels", "options", "named"),
    [
        ([0, 1], {}, None),
        ([False, True], {}, None),
        ([-1, 1], {}, "1"),
        ([1, 0], {"pos_label": 0}, "0"),
        (["well", "ill"], {"pos_label": "ill"}, "ill"),
        ([0, 1], {"class_names": ["Well", "Ill"]}, "Ill"),
    ],
)
def test_the_positive_class_is_named_unless_it_is_plain(labels, options, named):
    y = np.array(labels)[Y]
    ax = plot_roc(None, y_true=y, y_score=SCORES, legend=False, **options).ax_
    assert notes(ax) == ([f"Positive class: {named}"] if named else [])


def test_calls_with_other_positive_classes_share_one_note():
    y = np.array(["well", "ill"])[Y]
    ax = Figure().add_subplot()
    plot_roc(ax, y_true=y, y_score=SCORES, pos_label="ill")
    RocDisplay(compute_roc(y, SCORES, pos_label="well", direction="low")).plot(ax)
    assert notes(ax) == ["Positive classes: ill, well. In brackets: 95% CI"]


def test_a_weighted_curve_says_so():
    ax = draw(name="Survey", sample_weight=1 + Y).ax_
    draw(ax, name="Plain")
    assert ["weighted" in text for text in entries(ax)] == [True, False]


def test_unnamed_models_of_one_class_are_told_apart():
    X = SCORES[:, None]
    ax = Figure(figsize=(9, 9)).add_subplot()
    for steps in 50, 70:
        plot_roc(ax, LogisticRegression(max_iter=steps).fit(X, Y), X, Y)
    names = [text.partition(":")[0] for text in entries(ax)]
    assert names == [f"LogisticRegression (max_iter={steps})" for steps in (50, 70)]


def test_a_list_of_colours_gives_one_to_each_curve():
    colors = ["red", (0, 0.5, 0), "#0000ff"]
    for display in (
        draw(scores=MODELS, c=colors, ci=None),
        draw_classes(None, range(3), c=colors, ci=None),
    ):
        assert [line.get_color() for line in display.lines_[:3]] == colors
    assert draw(color=(0, 0.5, 0)).line_.get_color() == (0, 0.5, 0)
    with pytest.raises(ValueError, match=r"each of the 3 curves\. Got 2"):
        draw(scores=MODELS, color=colors[:2])


@pytest.mark.parametrize("average", ["macro", None])
def test_very_many_classes_share_one_entry(average):
    display = draw_classes(None, range(30), average=average, ci=None)
    areas = [curve.auc for curve in display.curves[:30]]
    first, *rest = entries(display.ax_)
    assert first == f"30 classes\nAUC from {min(areas):.3f} to {max(areas):.3f}"
    assert rest == ([f"Macro average: AUC {np.mean(areas):.3f}"] if average else [])
    assert len(display.lines_) == 30 + len(rest)


def test_classes_are_drawn_as_written():
    with plt.rc_context({"svg.fonttype": "none"}):
        display = draw_classes(None, ODD_CLASSES)
        display.ax_.set_axis_off()
        file = io.StringIO()
        display.figure_.savefig(file, format="svg")
    for label in ODD_CLASSES:
        assert f">{label.replace('&', '&amp;')}" in file.getvalue()


def test_a_name_may_use_mathtext():
    assert draw(name=r"$\alpha$").line_.get_label().startswith(r"$\alpha$")


@pytest.mark.skipif(not shutil.which("latex"), reason="LaTeX is not installed")
def test_every_text_survives_latex():
    with plt.rc_context({"text.usetex": True}):
        ax = draw_classes(None, ODD_CLASSES, band="simultaneous", max_fpr=0.2).ax_
        draw(ax, {"a_b": SCORES, "c&d": MODELS["Boosting"]}, compare=True, mark=-1)
        ax.set(xticks=[], yticks=[])  # Their labels are matplotlib's, and slow.
        ax.figure.savefig(io.BytesIO(), format="pdf")
    assert r"95\% simultaneous band" in entries(ax)


def test_stored_curves_can_be_drawn_together():
    curves = [compute_roc(Y, scores, name=name) for name, scores in MODELS.items()]
    display = RocDisplay(curves).plot()
    assert display.curve is curves[0]
    for curve, line in zip(curves, display.lines_, strict=True):
        assert line.get_label().startswith(curve.name)
        assert_allclose(line.get_ydata(), curve.tpr)
