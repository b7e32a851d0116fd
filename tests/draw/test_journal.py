"""Every kind of figure is fit to print: in any style, format, script and layout."""

import io
import shutil
import subprocess
import warnings
from functools import cache
from itertools import combinations, product
from types import SimpleNamespace

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.collections import PathCollection
from matplotlib.font_manager import get_font_names
from matplotlib.text import Text
from scipy.spatial.distance import pdist
from sklearn.datasets import load_wine
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from fitplot import (
    BoundaryDisplay,
    compute_boundary,
    plot_boundary,
    plot_regression,
    plot_roc,
)

with warnings.catch_warnings(action="ignore"):  # its source has a bad escape
    from colorspacious import cspace_convert

PAPER = "fitplot.paper"
SCREEN = {"figure.figsize": (5, 3.8), "figure.constrained_layout.use": True}
STYLES = {
    "paper": [PAPER],
    "dark": ["dark_background", SCREEN],
    "ggplot": ["ggplot", SCREEN],
    "seaborn": ["seaborn-v0_8", SCREEN],
    "slide": ["seaborn-v0_8-poster", SCREEN | {"figure.figsize": (10, 5.6)}],
}
WINE = load_wine(as_frame=True)


@cache
def wines(columns=("alcohol", "flavanoids", "hue"), classes=("a", "b", "c")):
    table = WINE.data[["alcohol", "flavanoids", "hue"]].set_axis(columns, axis=1)
    return SimpleNamespace(
        one=table.iloc[:, :1],
        two=table.iloc[:, :2],
        three=table,
        labels=np.array(classes)[WINE.target],
        binary=np.array(classes)[np.minimum(WINE.target, 1)],
        amount=WINE.data.color_intensity,
    )


def boundary(ax, X, y, model=GaussianNB, **options):
    return plot_boundary(ax, model().fit(X, y), X, y, **options)


def roc(ax, X, y, **options):
    return plot_roc(ax, GaussianNB().fit(X, y), X, y, **options)


def two_rocs(ax, X, y):
    models = {"Bayes": GaussianNB().fit(X, y), "SVM": SVC().fit(X, y)}
    return plot_roc(ax, models, X, y, compare=True)


def regression(ax, X, y, **options):
    return plot_regression(ax, LinearRegression().fit(X, y), X, y, **options)


@cache
def shaded():
    """Tracing lines takes longer than drawing them, so this is done once."""
    data = wines()
    model = GaussianNB().fit(data.two, data.labels)
    return compute_boundary(model, data.two, data.labels, shade=True, levels=[0.9])


@cache
def with_margins():
    data = wines()
    model = SVC().fit(data.two, data.binary)
    return compute_boundary(model, data.two, data.binary, margins=True, errors=True)


KINDS = {
    "hatches": lambda ax, w: boundary(ax, w.two, w.labels, hatches=True),
    "shade": lambda ax, w: BoundaryDisplay(shaded()).plot(ax),
    "svm": lambda ax, w: BoundaryDisplay(with_margins()).plot(ax),
    "one_feature": lambda ax, w: boundary(ax, w.one, w.binary),
    "slice": lambda ax, w: boundary(ax, w.three, w.labels, features=[0, 1]),
    "roc": lambda ax, w: roc(ax, w.one, w.binary, band="pointwise", mark="youden"),
    "roc_models": lambda ax, w: two_rocs(ax, w.one, w.binary),
    "roc_classes": lambda ax, w: roc(ax, w.two, w.labels),
    "curve": lambda ax, w: regression(
        ax, w.three, w.amount, features=[0], band="confidence"
    ),
    "contours": lambda ax, w: regression(ax, w.two, w.amount),
    "surface": lambda ax, w: regression(ax, w.three, w.amount, features=[0, 1]),
}
every_kind = pytest.mark.parametrize("kind", KINDS)


def needs(program):
    return pytest.mark.skipif(
        not shutil.which(program), reason=f"{program} is not installed"
    )


def draw(kind, data=None, figure=None):
    figure = figure or plt.figure()
    ax = figure.add_subplot(projection="3d" if kind == "surface" else None)
    display = KINDS[kind](ax, data or wines())
    ax.set_title("Title")
    return display


def saved(figure, extension, **options):
    file = io.BytesIO()
    figure.savefig(file, format=extension, **options)
    return file.getvalue()


def words(figure):
    return [t for t in figure.findobj(Text) if t.get_visible() and t.get_text()]


def captions(display):
    """The title, axis labels, note and legend."""
    ax = display.ax_
    labels = [getattr(ax, f"{n}axis").label for n in "xyz" if hasattr(ax, f"{n}axis")]
    found = [ax.title, *labels, display.note_, display.legend_]
    return [artist for artist in found if artist is not None]


def data_on_page(ax):
    """The points, and the vertices of the curves that the legend names."""
    groups = [c for c in ax.collections if isinstance(c, PathCollection)]
    lines = [line for line in ax.lines if line.get_label()[:1] not in ("", "_")]
    xy = [*(c.get_offsets() for c in groups), *(line.get_xydata() for line in lines)]
    return ax.transData.transform(np.vstack(xy))


def assert_tidy(*displays):
    displays[0].figure_.draw_without_rendering()
    for display in displays:
        assert_nothing_is_hidden(display)


def assert_nothing_is_hidden(display):
    page = display.figure_.bbox.padded(1)
    boxes = {artist: artist.get_window_extent() for artist in captions(display)}
    for artist, box in boxes.items():
        assert page.count_contains(box.corners()) == 4, f"{artist} is cut off"
    for a, b in combinations(boxes, 2):
        assert not boxes[a].padded(-0.5).overlaps(boxes[b]), f"{a} runs into {b}"
    if display.legend_:
        assert boxes[display.legend_].count_contains(data_on_page(display.ax_)) == 0


# A slide's large fonts strain every kind. The other styles differ little in their
# sizes, so they share the kinds out.
@pytest.mark.parametrize(
    ("style", "kind"),
    [
        *product(["slide"], KINDS),
        *product(["dark"], ["hatches", "roc", "curve", "surface"]),
        *product(["ggplot"], ["svm", "one_feature", "roc_models", "contours"]),
        *product(["seaborn"], ["shade", "slice", "roc_classes"]),
    ],
)
def test_no_caption_is_cut_off_or_covers_anything(style, kind):
    with plt.style.context(STYLES[style]):
        assert_tidy(draw(kind))


# matplotlib takes seconds to embed TrueType in EPS. So we let it do that once, and
# set the bytes that the fonts and the ticks take aside from the other files' limits.
FRAME_BYTES = 70_000


def test_the_fonts_and_ticks_of_the_paper_style_weigh_little():
    with plt.style.context(PAPER):
        display = plot_roc(None, y_true=[0, 0, 1, 1], y_score=[0, 2, 1, 3], ci=None)
        eps = saved(display.figure_, "eps")
        svg = saved(display.figure_, "svg")
    assert b"/FontType 42" in eps
    assert max(len(svg), len(eps)) < FRAME_BYTES


@every_kind
def test_the_paper_style_gives_tidy_small_files_of_legible_truetype(kind):
    with plt.style.context(PAPER):
        display = draw(kind)
        figure = display.figure_
        assert_tidy(display)
        # It is laid out now, which would take most of each save.
        mpl.rcParams["figure.constrained_layout.use"] = False
        figure.set_layout_engine(None)
        pdf = saved(figure, "pdf")
        assert min(text.get_fontsize() for text in words(figure)) >= 7

        mpl.rcParams["ps.fonttype"] = 3
        display.ax_.set_axis_off()
        heaviest = max(len(saved(figure, name)) for name in ("svg", "eps"))
    assert b"/MediaBox [ 0 0 252 " in pdf
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf
    assert len(pdf) < (200_000 if kind == "shade" else 60_000)
    assert heaviest + FRAME_BYTES < (2_000_000 if kind == "shade" else 200_000)


RENDERERS = [
    pytest.param(extension, command, marks=needs(command.split()[0]), id=extension)
    for extension, command in {
        "pdf": "pdftoppm -r 150 -png -singlefile figure.pdf page",
        "svg": "rsvg-convert -d 150 -p 150 -o page.png figure.svg",
        "eps": "gs -q -dEPSCrop -sDEVICE=png16m -r150 -o page.png figure.eps",
    }.items()
]


def printed(figure, folder, extension, command):
    figure.savefig(folder / f"figure.{extension}")
    subprocess.run(command.split(), cwd=folder, check=True)
    return plt.imread(folder / "page.png")[3:-3, 3:-3, :3]


def bare_axes():
    figure = plt.figure(figsize=(3, 3))
    return figure.add_axes((0, 0, 1, 1), frameon=False, xticks=[], yticks=[])


@cache
def figure_with_image(kind):
    """Return a figure, and its pixels on a screen."""
    X = np.random.default_rng(0).normal(size=(12_000, 2))
    y = X[:, 0] + X[:, 1] ** 3 > 0.5
    ax = bare_axes()
    if kind == "band":
        regression(ax, X[:, :1], X[:, 1], band="prediction", legend=False)
        ax.collections[0].set_alpha(1)  # as EPS draws it
    elif kind == "shade":
        boundary(ax, X[:50], y[:50], shade=True, legend=False)
    else:
        boundary(ax, X, y, legend=False)
    screen = plt.imread(io.BytesIO(saved(ax.figure, "png", dpi=150)))[3:-3, 3:-3, :3]
    return ax.figure, screen


@pytest.mark.parametrize(("extension", "command"), RENDERERS)
@pytest.mark.parametrize("kind", ["shade", "crowd", "band"])
def test_images_in_a_vector_file_look_as_on_screen(tmp_path, extension, command, kind):
    figure, screen = figure_with_image(kind)
    page = printed(figure, tmp_path, extension, command)
    # Viewers draw the dense core of the points each in their own way.
    for side in (np.s_[:, :110], np.s_[:, -110:]):
        assert np.quantile(np.abs(page - screen).max(axis=2)[side], 0.85) < 0.02


def printed_regions(folder, extension, command, model, **options):
    """Render regions that fill the page, as greys, with no points over them."""
    data = wines()
    ax = bare_axes()
    fitted = model.fit(data.two, data.labels)
    plot_boundary(ax, fitted, data.two, colors="black", legend=False, **options)
    return printed(ax.figure, folder, extension, command)[..., 0]


@pytest.mark.parametrize(("extension", "command"), RENDERERS)
def test_no_paper_shows_through_the_regions(tmp_path, extension, command):
    page = printed_regions(tmp_path, extension, command, KNeighborsClassifier(3))
    assert np.median(page) < 0.9
    assert page.max() < np.median(page) + 0.01


@pytest.mark.parametrize(("extension", "command"), RENDERERS)
def test_each_region_keeps_its_own_hatch(tmp_path, extension, command):
    page = printed_regions(
        tmp_path, extension, command, GaussianNB(), hatches=True, fill=False
    )
    # One square inside each region; a hatch's direction is its strongest wave.
    squares = [
        page[r : r + 50, c : c + 50] for r, c in [(99, 330), (99, 50), (380, 300)]
    ]
    assert all(square.std() > 0.02 for square in squares)
    waves = [np.abs(np.fft.rfft2(square - square.mean())) for square in squares]
    assert len({wave.argmax() for wave in waves}) == 3


def luminance(color):
    return cspace_convert(mpl.colors.to_rgb(color), "sRGB1", "XYZ1")[1]


@pytest.mark.parametrize("style", STYLES)
def test_borders_and_the_labels_of_levels_stand_out_on_every_region(style):
    with plt.style.context(STYLES[style]):
        display = BoundaryDisplay(shaded()).plot(legend=False, colorbar=False)
    labels = [text for lines in display.levels_ for text in lines.labelTexts]
    assert len(labels) >= 3
    for ink in [display.borders_.get_color()[0], *(t.get_color() for t in labels)]:
        for region in display.regions_.values():
            low, high = sorted(map(luminance, (ink, region.get_facecolor())))
            assert (high + 0.05) / (low + 0.05) > 3


@cache
def default_looks(n=20):
    """Return the colours and the markers of the first classes."""
    X = np.column_stack([np.arange(n), np.arange(n) % 2])
    model = KNeighborsClassifier(1).fit(X, np.arange(n))
    points = plot_boundary(None, model, X, np.arange(n), legend=False).points_
    colors = np.array([group.get_facecolor()[0, :3] for group in points])
    return colors, [group.get_paths()[0].vertices.tobytes() for group in points]


@pytest.mark.parametrize("sight", [None, "protanomaly", "deuteranomaly", "tritanomaly"])
@pytest.mark.parametrize(("n", "least"), [(3, 15), (8, 10), (20, 6)])
def test_default_colours_stay_apart_under_colour_blindness(sight, n, least):
    space = {"name": "sRGB1+CVD", "cvd_type": sight, "severity": 100}
    seen = cspace_convert(default_looks()[0][:n], space if sight else "sRGB1", "sRGB1")
    assert pdist(cspace_convert(seen.clip(0, 1), "sRGB1", "CAM02-UCS")).min() > least


def test_classes_stay_apart_in_greyscale():
    colors, markers = default_looks()
    lightness = cspace_convert(colors[:3], "sRGB1", "CIELab")[:, :1]
    assert pdist(lightness).min() > 12
    assert len(set(markers[:10])) == 10


def test_curves_stay_apart_in_greyscale():
    scores = {name: [0, 2, 1, 3] for name in "abcde"}
    display = plot_roc(None, y_true=[0, 0, 1, 1], y_score=scores, legend=False)
    svg = saved(display.figure_, "svg").decode()
    parts = svg.split("stroke-dasharray: ")[1:]
    assert len({part.split(";")[0] for part in parts}) == 5  # four, and the diagonal


def test_notes_grow_with_a_theme_that_enlarges_only_the_labels():
    with plt.style.context(STYLES["slide"]):
        display = draw("slice")
    ticks = display.ax_.get_xticklabels()[0]
    assert display.note_.get_fontsize() > 0.75 * ticks.get_fontsize()


def test_a_roc_legend_stays_under_the_curves_in_one_column():
    with plt.style.context(PAPER):
        display = draw("roc_models")
        display.figure_.draw_without_rendering()
    assert display.ax_.bbox.count_contains(
        display.legend_.get_window_extent().corners()
    )


@pytest.mark.parametrize("inches", [1.5, 2.5, 4, 6])
def test_both_sides_of_a_roc_square_have_the_same_ticks(inches):
    ax = plt.figure(figsize=(inches, inches)).add_subplot()
    plot_roc(ax, y_true=[0, 0, 1, 1], y_score=[0, 2, 1, 3])
    np.testing.assert_allclose(ax.get_xticks(), ax.get_yticks())


def test_the_style_sheet_has_the_same_colours_as_the_classes():
    with plt.style.context(PAPER):
        names = mpl.rcParams["axes.prop_cycle"].by_key()["color"]
    colors = mpl.colors.to_rgba_array(names)[:, :3]
    np.testing.assert_allclose(colors, default_looks()[0][: len(colors)])


@needs("pdflatex")
def test_pdflatex_draws_a_target_s_sign():
    data = wines()
    with plt.style.context([PAPER, {"pgf.texsystem": "pdflatex"}]):
        figure = roc(None, data.one, data.binary, mark={"sensitivity": 0.9}).figure_
        assert saved(figure, "pdf", backend="pgf").startswith(b"%PDF")


@needs("latex")
@pytest.mark.parametrize("kind", ["slice", "roc_classes", "curve", "surface"])
def test_latex_draws_special_characters_as_written(kind):
    data = wines(("alc_%", "R&D #1", "h^ue"), ("_a&b", "50%", "$5_$10"))
    with plt.style.context([PAPER, {"text.usetex": True}]):
        figure = draw(kind, data).figure_
        assert saved(figure, "pdf").startswith(b"%PDF")
    expected = r"\_a\&b" if kind == "roc_classes" else r"alc\_\%"
    assert any(expected in text.get_text() for text in words(figure))


CHINESE_FONTS = {"Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC"}


@pytest.mark.parametrize("kind", ["slice", "one_feature", "roc_classes", "curve"])
def test_chinese_names_are_drawn_in_a_chosen_font(kind):
    fonts = sorted(CHINESE_FONTS.intersection(get_font_names()))
    if not fonts:
        pytest.skip("no Chinese font is installed")
    data = wines(("酒精", "黄酮类", "色调"), ("红葡萄酒", "白葡萄酒", "桃红"))
    with plt.style.context([PAPER, {"font.family": ["DejaVu Sans", *fonts]}]):
        display = draw(kind, data)
        assert_tidy(display)  # a missing glyph would warn
        assert saved(display.figure_, "pdf").startswith(b"%PDF")
    assert any("酒" in text.get_text() for text in words(display.figure_))


@every_kind
def test_a_tight_box_holds_every_caption_and_little_else(kind):
    display = draw(kind, figure=plt.figure(figsize=(4, 3)))
    if kind == "surface":  # matplotlib 3.10 places its labels only as it draws
        display.figure_.draw_without_rendering()
    tight = display.figure_.get_tightbbox()
    padded = tight.padded(mpl.rcParams["savefig.pad_inches"])
    page = padded.transformed(display.figure_.dpi_scale_trans)
    for artist in captions(display):
        assert page.count_contains(artist.get_window_extent().corners()) == 4
    assert (tight.size < (4.4, 3.4)).all()


@pytest.mark.parametrize(
    "kinds",
    [
        ("hatches", "roc"),
        ("curve", "svm"),
        ("contours", "one_feature"),
        ("slice", "surface"),
        ("roc_classes", "roc_models"),
    ],
    ids="-".join,
)
def test_subfigures_are_as_tidy_as_figures(kinds):
    with plt.style.context(PAPER):
        parts = plt.figure(figsize=(7, 2.9)).subfigures(1, 2)
        placed = zip(kinds, parts, strict=True)
        assert_tidy(*(draw(kind, figure=part) for kind, part in placed))


def test_shaded_subfigures_are_tidy_and_each_has_its_own_colorbar():
    with plt.style.context(PAPER):
        parts = plt.figure(figsize=(7, 2.9)).subfigures(1, 2)
        displays = [draw("shade", figure=part) for part in parts]
        assert_tidy(*displays)
    assert [display.colorbar_.ax.figure for display in displays] == list(parts)


def test_one_legend_serves_a_grid_with_shared_axes():
    data = wines()
    with plt.style.context(PAPER):
        figure, axes = plt.subplots(1, 2, figsize=(7, 2.9), sharex=True, sharey=True)
        displays = [
            boundary(ax, data.two, data.labels, model, legend=False)
            for ax, model in zip(axes, (GaussianNB, SVC), strict=True)
        ]
        entries = axes[1].get_legend_handles_labels()
        legend = figure.legend(*entries, loc="outside upper center", ncols=3)
        figure.draw_without_rendering()
    assert [text.get_text() for text in legend.get_texts()] == ["a", "b", "c"]
    for display in displays:
        assert not legend.get_window_extent().overlaps(display.ax_.bbox)
        assert display.ax_.get_xlim() == pytest.approx(display.boundary.xlim)
        for key, points in zip(legend.legend_handles, display.points_[:3], strict=True):
            np.testing.assert_array_equal(key.get_facecolor(), points.get_facecolor())
