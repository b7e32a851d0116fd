"""The code of the README and the guides runs, and their links lead somewhere."""

import doctest
import inspect
import re
import textwrap
import warnings

import matplotlib as mpl
import matplotlib.pyplot as plt
import pytest

import fitplot

from helpers import ROOT

# The README and the front page have tests of their own.
GUIDES = sorted(page for page in ROOT.glob("docs/*.md") if page.stem != "index")
# A fence of Python, or a plot directive, which shows its code and its figure.
CODE_BLOCK = r"^```(?:python|{eval-rst}\n\.\. plot::\n)\n(.*?)^```"
HOW_TO = [
    "boundaries",
    "roc",
    "evaluation",
    "regression",
    "models",
    "papers",
    "coming-from",
]


def code_blocks(page):
    """Yield each block, padded so that a traceback gives its line in the page."""
    text = page.read_text(encoding="utf-8")
    for block in re.finditer(CODE_BLOCK, text, re.MULTILINE | re.DOTALL):
        yield "\n" * text.count("\n", 0, block.start(1)) + textwrap.dedent(block[1])


def run_page(page):
    names = {"__name__": "__main__"}
    with mpl.rc_context({"figure.max_open_warning": 0}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
        for block in code_blocks(page):
            exec(compile(block, str(page), "exec"), names)


@pytest.mark.parametrize(
    "page", [page for page in GUIDES if any(code_blocks(page))], ids=lambda p: p.name
)
def test_the_code_of_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_page(page)


@pytest.mark.parametrize("name", ["index", "guide", *HOW_TO])
def test_a_page_starts_with_a_picture_and_links_to_the_reference(name):
    page = ROOT / "docs" / f"{name}.md"
    text = page.read_text(encoding="utf-8")
    assert ".. plot::" in re.search(CODE_BLOCK, text, re.MULTILINE | re.DOTALL)[0]
    assert next(code_blocks(page)).endswith("plt.show()\n")
    assert re.search(r"{(func|class|meth)}`", text)


def test_a_fault_in_a_later_block_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```python\nn = 0\n```\n\nText.\n\n```python\n1 / n\n```\n")
    with pytest.raises(ZeroDivisionError):
        run_page(page)


def test_the_readme_example_saves_its_figure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_page(ROOT / "README.md")
    assert (tmp_path / "moons.pdf").read_bytes().startswith(b"%PDF")


def test_the_readme_links_to_files_that_exist():
    text = (ROOT / "README.md").read_text(encoding="utf-8")
    targets = re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]+)', text)
    assert "docs/_static/overview.png" in targets
    assert [target for target in targets if not (ROOT / target).exists()] == []


def test_the_reference_lists_every_public_name():
    text = (ROOT / "docs" / "api.rst").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^   (\w+)$", text, re.MULTILINE)) == sorted(
        fitplot.__all__
    )


def test_the_front_page_draws_a_boundary(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_page(ROOT / "docs" / "index.md")
    assert plt.gca().patches


def reference_examples(name):
    """The examples of a public name and its methods, each with no names defined."""
    public = getattr(fitplot, name)
    documented = {name: public}
    if inspect.isclass(public):
        for member, method in inspect.getmembers(public, inspect.isroutine):
            if not member.startswith("_"):
                documented[f"{name}.{member}"] = method
    parser = doctest.DocTestParser()
    return [
        parser.get_doctest(inspect.getdoc(item) or "", {}, title, None, None)
        for title, item in documented.items()
    ]


@pytest.mark.parametrize("name", fitplot.__all__)
def test_the_reference_examples_run_in_an_empty_namespace(name):
    own, *of_methods = reference_examples(name)
    assert own.examples
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    assert [test.name for test in (own, *of_methods) if runner.run(test).failed] == []


@pytest.mark.parametrize(
    "name", ["index", "boundaries", "roc", "evaluation", "regression", "papers"]
)
def test_a_page_shows_examples_that_exist(name):
    """Sphinx-Gallery passes over a path that matches no file, with no warning."""
    docs = ROOT / "docs"
    text = (docs / f"{name}.md").read_text(encoding="utf-8")
    paths = re.findall(r"\.\./gallery/\S+\.py", text)
    assert paths
    assert [path for path in paths if not any(docs.glob(path))] == []
