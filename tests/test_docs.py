"""Run the examples of the manual and of the docstrings.

A page runs from top to bottom in one empty folder. A `pycon` block is a doctest. In a `console`
block, each `$` line runs in bash and must print the lines below it, where `...` stands for any
text. `$ cat NAME` creates the file that it shows, unless that file exists.
"""

import doctest
import os
import pkgutil
import re
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import maxgent

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
BLOCK = re.compile(r"^```(pycon|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", re.MULTILINE)
LINK = re.compile(r"\]\((?!\w+:)([\w./-]+\.\w+)(?:#[^)]*)?\)")


def run_doctest(test):
    report = []
    outcome = doctest.DocTestRunner(optionflags=FLAGS).run(
        test, out=report.append, clear_globs=False
    )
    assert not outcome.failed, "".join(report)


def run_command(command, shown):
    if (file := re.fullmatch(r"cat ([\w.-]+)\n", command)) and not Path(file[1]).exists():
        Path(file[1]).write_text(shown, encoding="utf-8")
        return
    script = f'maxgent() {{ {shlex.quote(sys.executable)} -m maxgent "$@"; }}\n{command}'
    done = subprocess.run(
        ["bash", "-c", script],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
        env=os.environ | {"PYTHONUTF8": "1"},
    )
    # A page may leave out the notes on stderr, but not a refusal.
    outputs = [done.stderr + done.stdout, done.stdout + done.stderr, done.stdout]
    report = f"$ {command}{outputs[0]}\nstatus {done.returncode}, where the page shows\n{shown}"
    assert any(doctest.OutputChecker().check_output(shown, got, FLAGS) for got in outputs), report
    stopped = re.search("^maxgent: ", done.stderr, re.MULTILINE)
    assert done.returncode in (0, 1, 2, 3), report
    assert "maxgent: " in shown or not (stopped or done.returncode == 2), report


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    for link in LINK.findall(text):
        assert (page.parent / link).exists(), f"broken link to {link}"
    for block in BLOCK.finditer(text):
        if block[1] == "console":
            for command, shown in COMMAND.findall(block[2]):
                run_command(command, shown)
        else:
            line = text.count("\n", 0, block.start(2))
            test = doctest.DocTestParser().get_doctest(block[2], names, page.name, str(page), line)
            run_doctest(test)
            names = test.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_reach_their_headings(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)#([^)]+)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / (file or page.name)).read_text(encoding="utf-8")
        titles = re.findall(r"^#+ (.*)", text, re.MULTILINE)
        assert anchor in {re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles}, file


def test_the_index_lists_every_page():
    listed = LINK.findall((ROOT / "docs" / "README.md").read_text(encoding="utf-8"))
    assert {page.name for page in ROOT.glob("docs/*.md")} <= {"README.md", *listed}


def modules_with_examples():
    """Find the modules by their installed names."""
    for module in pkgutil.walk_packages(maxgent.__path__, "maxgent."):
        source = module.module_finder.find_spec(module.name).origin
        if ">>> " in Path(source).read_text(encoding="utf-8"):
            yield module.name


@pytest.mark.parametrize("name", list(modules_with_examples()))
def test_docstrings(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for test in doctest.DocTestFinder().find(import_module(name)):
        run_doctest(test)


@pytest.mark.parametrize(
    ("command", "shown"), [("maxgent --version\n", "0.0\n"), ("maxgent count nothing\n", "...\n")]
)
def test_a_wrong_example_fails(command, shown):
    with pytest.raises(AssertionError):
        run_command(command, shown)
