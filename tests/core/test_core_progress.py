"""Slow calls show progress, and can be interrupted."""

import threading
import time
from functools import cache, partial

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn.datasets import make_moons
from sklearn.linear_model import LogisticRegression, Ridge

import fitplot
from fitplot._core import progress
from fitplot._draw.canvas import Canvas

X, Y = make_moons(60, noise=0.3, random_state=0)
FIGURES = {
    "boundary": (fitplot.plot_boundary, X, LogisticRegression),
    "regression": (fitplot.plot_regression, X[:, :1], Ridge),
    "roc": (fitplot.plot_roc, X, LogisticRegression),
    "precision-recall": (fitplot.plot_precision_recall, X, LogisticRegression),
    "calibration": (fitplot.plot_calibration, X, LogisticRegression),
    "net benefit": (fitplot.plot_net_benefit, X, LogisticRegression),
}
every_figure = pytest.mark.parametrize("figure", FIGURES.values(), ids=FIGURES)


def with_hook(kind, hook, method="_decision_function"):
    """Return a model that calls `hook` before each answer, or before each fit."""
    method = method if hasattr(kind, method) else "decision_function"

    def hooked(self, *arguments):
        hook()
        return getattr(kind, method)(self, *arguments)

    return type("Hooked", (kind,), {method: hooked})()


@pytest.fixture
def wait_for(monkeypatch, capsys):
    """Give a hook that holds the work up until a text is shown, and what was shown."""
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_SECONDS_A_FRAME", 0.001)
    shown = []
    tries = iter(range(2000))

    def make(text):
        def hook():
            while text not in "".join(shown) and next(tries, None) is not None:
                time.sleep(0.005)
                shown.append(capsys.readouterr().err)

        return hook, shown

    return make


@every_figure
def test_progress_shows_while_the_model_is_busy(figure, wait_for):
    plot, rows, kind = figure
    hook, shown = wait_for("[00:")
    plot(Figure().add_subplot(), with_hook(kind, hook).fit(rows, Y), rows, Y)
    assert "[00:" in "".join(shown)


def test_refits_are_counted(wait_for):
    hook, shown = wait_for("Refitting")
    model = with_hook(Ridge, hook, "fit")
    Ridge.fit(model, X[:, :1], X[:, 1])
    fitplot.compute_regression(model, X[:, :1], X[:, 1], band="prediction")
    assert "Refitting" in "".join(shown)


def test_a_quick_call_is_silent(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 600)
    fitplot.compute_boundary(LogisticRegression().fit(X, Y), X, Y)
    assert capsys.readouterr() == ("", "")


def pixels(ax):
    return FigureCanvasAgg(ax.figure).print_to_buffer()[0]


def users_axes(is_empty):
    ax = Figure((3, 2)).add_subplot()
    if not is_empty:
        ax.plot([0, 0.5], label="mine")
        ax.set_xlabel("x", loc="left")
        ax.legend()
    return ax


def now_and_with_a_line(ax):
    """The pixels of an Axes, and those after more is drawn, which tests its limits."""
    now = pixels(ax)
    ax.plot([0.1, 0.2], [0.3, 0.7], "k")
    return now, pixels(ax)


@cache
def untouched(is_empty):
    return now_and_with_a_line(users_axes(is_empty))


@every_figure
def test_an_interrupt_leaves_the_axes_as_it_was(figure):
    plot, rows, kind = figure
    calls = []
    fatal = None

    def hook():
        calls.append(1)
        if len(calls) == fatal:
            raise KeyboardInterrupt

    model = with_hook(kind, hook).fit(rows, Y)
    plot(users_axes(is_empty=True), model, rows, Y)
    first_and_last = {1, len(calls)}

    ax = users_axes(is_empty=False)
    before = (ax.get_children(), threading.active_count())
    for call in first_and_last:
        fatal = call
        calls.clear()
        with pytest.raises(KeyboardInterrupt):
            plot(ax, model, rows, Y)
        assert (ax.get_children(), threading.active_count()) == before
    expected, _ = untouched(is_empty=False)
    assert pixels(ax) == expected


CONTOURS = (fitplot.plot_regression, X, Ridge)
SHADED = (
    partial(fitplot.plot_boundary, shade=True, levels=[0.3]),
    X,
    LogisticRegression,
)


@pytest.mark.parametrize("figure", [*FIGURES.values(), CONTOURS, SHADED])
@pytest.mark.parametrize("is_empty", [True, False])
def test_so_does_an_interrupt_while_drawing(figure, is_empty, monkeypatch):
    def interrupted(*arguments, **keywords):
        finish(*arguments, **keywords)
        raise KeyboardInterrupt

    plot, rows, kind = figure
    ax = users_axes(is_empty)
    finish = Canvas.legend
    monkeypatch.setattr(Canvas, "legend", interrupted)
    with pytest.raises(KeyboardInterrupt):
        plot(ax, kind().fit(rows, Y), rows, Y)
    assert now_and_with_a_line(ax) == untouched(is_empty=is_empty)
