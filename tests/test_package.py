"""The shape of the package."""

import ast
import inspect
import json
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import fitplot

from judging import MOONS, HandWrittenLogistic

PACKAGE = Path(fitplot.__file__).parent
TESTS = Path(__file__).parent
HELPERS = [name for name in fitplot.__all__ if name.startswith("plot_")]


def imported_names(path):
    """The full dotted name of everything that a file imports, anywhere in it."""
    package = ".".join(path.relative_to(PACKAGE.parent).parent.parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


# Pairs of a module and a name that it imports.
IMPORTS = [
    (".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts), name)
    for path in sorted(PACKAGE.rglob("*.py"))
    for name in imported_names(path)
]


def draws(name):
    return any(
        part in ("matplotlib", "mpl_toolkits", "_draw") or part.startswith("display")
        for part in name.split(".")
    )


def output_of_python(*arguments):
    """What a fresh interpreter prints, which has imported nothing yet."""
    run = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout.strip()


def test_only_display_code_knows_matplotlib():
    modules = {module for module, name in IMPORTS if draws(name) and not draws(module)}
    assert modules <= {"fitplot.__init__"}


def test_type_checkers_are_shown_every_public_name():
    shown = {name for module, name in IMPORTS if module == "fitplot.__init__"}
    homes = {f"{getattr(fitplot, n).__module__}.{n}" for n in fitplot.__all__}
    assert homes == {name for name in shown if name.startswith("fitplot")}


def test_a_type_checker_refuses_wrong_calls_and_accepts_right_ones():
    pytest.importorskip("mypy")
    calls = TESTS / "core" / "typed_calls.py"
    settings = calls.with_suffix(".ini")
    report = output_of_python("-m", "mypy", "--config-file", settings, calls)
    assert report.startswith("Success")


def test_no_subpackage_hides_code_in_its_init():
    inits = [path.read_text("utf-8") for path in PACKAGE.glob("*/**/__init__.py")]
    assert {len(ast.parse(text).body) for text in inits} == {1}  # its docstring


def test_models_know_no_views():
    names = [name for module, name in IMPORTS if "._core.model." in module]
    assert names
    assert not [name for name in names if "._core.view." in name]


def test_drawing_code_knows_no_model():
    names = [name for module, name in IMPORTS if module.startswith("fitplot._draw.")]
    assert names
    assert not [name for name in names if name.startswith("fitplot._core.model")]


def test_no_private_name_of_a_dependency_is_imported():
    assert not [n for _, n in IMPORTS if "._" in n and not n.startswith("fitplot")]


# Starting Python is slow, so one interpreter takes three steps. Before the second it
# forgets fitplot, so that every module is imported anew with matplotlib loaded.
FRESH_START = """
import json, runpy, sys, numpy, fitplot
from sklearn.linear_model import LinearRegression
from sklearn.svm import SVC

for name in fitplot.__all__:
    if not name.startswith("plot_") and not name.endswith("Display"):
        getattr(fitplot, name)
X = numpy.random.default_rng(0).normal(size=(30, 2))
y = numpy.arange(30) % 2
fitplot.compute_boundary(SVC().fit(X, y), X, y, shade=True, margins=True, errors=True)
fitplot.compute_regression(LinearRegression().fit(X, y), X, y, band="confidence")
roc = fitplot.compute_roc(y, X[:, 0])
roc.band()
fitplot.compare_roc(roc, roc)
report = {"after_computing": list(sys.modules)}

for name in report["after_computing"]:
    if name.startswith("fitplot"):
        del sys.modules[name]
report["changes"] = runpy.run_path(sys.argv[1])["changes_made_by_importing"]()

import fitplot
fitplot.plot_regression(None, numpy.sin, numpy.arange(5))
report["after_drawing"] = list(sys.modules)
print(json.dumps(report))
"""


@pytest.fixture(scope="module")
def fresh_start():
    """The modules that a new interpreter loads, and its changes to matplotlib."""
    watcher = TESTS / "matplotlib_state.py"
    return json.loads(output_of_python("-c", FRESH_START, watcher))


def test_computing_never_imports_matplotlib(fresh_start):
    assert "sklearn" in fresh_start["after_computing"]
    assert "matplotlib" not in fresh_start["after_computing"]


def test_importing_changes_nothing_in_matplotlib_and_picks_no_backend(fresh_start):
    assert fresh_start["changes"] == []


def test_no_library_is_imported_unasked(fresh_start):
    optional = {"statsmodels", "torch", "catboost", "imblearn"}
    assert not optional.intersection(fresh_start["after_drawing"])


def option_defaults(function):
    data = ("estimator", "X", "y", "y_true", "y_score", "ax")
    return {
        name: parameter.default
        for name, parameter in inspect.signature(function).parameters.items()
        if name not in data and parameter.kind is not parameter.VAR_KEYWORD
    }


@pytest.mark.parametrize("helper", HELPERS)
def test_from_estimator_shows_the_options_of_its_helper(helper):
    kind = helper.removeprefix("plot_").title().replace("_", "")
    from_estimator = getattr(fitplot, f"{kind}Display").from_estimator
    options = option_defaults(getattr(fitplot, helper))
    assert "legend" in options
    assert option_defaults(from_estimator) == options


def test_a_pipeline_may_end_in_a_class_without_tags():
    class Line:
        def fit(self, X, y):
            return self

        def predict(self, X):
            return 2 * X[:, 0]

    X, y = MOONS
    scaled = StandardScaler().fit_transform(X)
    classifier = make_pipeline(StandardScaler(), HandWrittenLogistic()).fit(X, y)
    expected = fitplot.compute_roc(y, classifier[-1].predict_proba(scaled)).auc
    assert fitplot.plot_roc(None, classifier, X, y).curve.auc == expected
    regressor = make_pipeline(StandardScaler(), Line()).fit(X[:, :1], y)
    slope = fitplot.compute_regression(regressor, X[:, :1]).polynomial[1,]
    assert slope == pytest.approx(2 / np.std(X[:, 0]))


def test_two_logits_are_ranked_by_their_difference():
    X, y = MOONS
    curve = fitplot.plot_roc(None, lambda X: X[:, ::-1], X, y).curve
    assert curve.auc == pytest.approx(roc_auc_score(y, X[:, 0] - X[:, 1]))


def test_a_missing_label_in_a_pandas_array_is_counted():
    with pytest.raises(ValueError, match="1 missing"):
        fitplot.compute_roc(pd.array([None, 0, 1], dtype="Int64"), [0.1, 0.2, 0.3])


@pytest.mark.parametrize("helper", ["plot_boundary", "plot_roc", "plot_regression"])
def test_bad_mathtext_is_named_before_there_is_a_figure(helper):
    with pytest.raises(ValueError, match="valid mathtext"):
        getattr(fitplot, helper)(None, lambda X: X[:, 0], *MOONS, name=r"$\nothing$")
    assert plt.get_fignums() == []


@pytest.mark.parametrize("helper", ["plot_roc", "plot_regression"])
def test_a_bad_seed_is_named(helper):
    with pytest.raises(ValueError, match="random_state"):
        getattr(fitplot, helper)(None, lambda X: X[:, 0], *MOONS, random_state="x")


@pytest.mark.parametrize("wrap", [np.array, pd.DataFrame])
def test_a_model_that_scales_in_place_spoils_neither_x_nor_the_next_curve(wrap):
    X = wrap(MOONS[0] * (1, 50) + 9)
    y = MOONS[1]
    before = X.copy()
    model = make_pipeline(StandardScaler(copy=False), SVC()).fit(X.copy(), y)
    expected = roc_auc_score(y, model.decision_function(X.copy()))
    models = {"a": model, "b": model, "c": model.decision_function}
    display = fitplot.plot_roc(None, models, X, y)
    fitplot.plot_roc(None, model, X, y, mark="model")
    np.testing.assert_array_equal(X, before)
    assert [curve.auc for curve in display.curves] == pytest.approx([expected] * 3)


def test_rows_off_a_log_axis_are_counted_once_beside_a_curve():
    x = np.arange(-2.0, 9)
    with pytest.warns(UserWarning, match="3 of 11 rows") as caught:
        fitplot.plot_regression(plt.subplot(xscale="log"), np.square, x, x**2)
    assert len(caught) == 1
