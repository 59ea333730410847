import os
import subprocess
import sys
from pathlib import Path

import pytest

from maxgent.cli import COMMANDS
from maxgent.version import __version__

EXPORT = ["export", "balls", "--to", "isl"]


def run(*arguments, environment=None, python=(), **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run(
        [sys.executable, *python, "-m", "maxgent", *arguments],
        env=os.environ | {"PYTHONUNBUFFERED": ""} | (environment or {}),
        timeout=60,
        **streams,
    )


def test_version():
    assert run("--version").stdout.decode() == f"maxgent {__version__}\n"


def test_help_imports_nothing_heavy():
    done = run("--help", python=["-X", "importtime"])
    imported = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert "argparse" in imported
    assert not imported & {"flint", "gmpy2", "llvmlite", "matplotlib", "numpy", "shtab", "sympy"}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(cli, capsys, command):
    with pytest.raises(SystemExit, match="0"):
        cli(command, "--help")
    assert f"usage: maxgent {command}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "expected"), [("ex", "export"), ("export --to no", "normaliz"), ("count mi", "mine")]
)
def test_bash_completes(tmp_path, words, expected):
    (tmp_path / "mine").touch()
    (tmp_path / "script").write_bytes(run("--completion", "bash").stdout)
    press_tab = (
        f"source ./script; COMP_WORDS=(maxgent {words}); COMP_CWORD={len(words.split())}; "
        '_shtab_maxgent; echo "${COMPREPLY[@]}"'
    )
    done = subprocess.run(["bash", "-c", press_tab], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == [expected]


@pytest.mark.parametrize("value", ["-1/2", "-5e-1", "-.5", "−0.5"])
def test_a_negative_value_is_refused_by_name(cli, value):
    status, _, err = cli(*EXPORT, "--delta", value)
    assert (status, err) == (2, "maxgent: delta=-0.5 must not be negative\n")


def test_constraints_may_start_with_a_minus(cli):
    assert cli("export", "-x>=-3", "--to", "isl").out == cli("export", "x<=3", "--to", "isl").out


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [EXPORT, ["--help"]])
def test_a_full_disk(arguments):
    with open("/dev/full", "wb") as full:
        done = run(*arguments, stdout=full)
    assert done.returncode == 2
    assert done.stderr.endswith(b"No space left on device\n")
    assert b"Error" not in done.stderr


def test_a_closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    done = run(*EXPORT, stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"columns: r, g, b\n")


@pytest.mark.parametrize("descriptor", [0, 1])
def test_a_closed_stream(descriptor):
    done = run("export", "-", "--to", "isl", preexec_fn=lambda: os.close(descriptor))
    assert done.returncode == 2
    assert done.stderr.endswith(b"is closed\n")


def test_greek_on_an_ascii_terminal():
    done = run("export", "--help", environment={"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, b"")
    assert rb"\u03b4" in done.stdout


def test_an_argument_that_is_not_text():
    done = run("export", b"x\xff <= 1", "--to", "isl")
    assert done.returncode == 2
    assert b"line 1, column 2" in done.stderr


def test_a_bug_does_not_exit_as_a_failed_claim(cli, monkeypatch):
    monkeypatch.setattr("maxgent.api.export.export", lambda **options: 1 / 0)
    status, out, err = cli(*EXPORT)
    assert (status, out) == (70, "")
    assert "ZeroDivisionError" in err


def test_a_deferred_module_loads_when_it_is_used():
    script = (
        "import sys; from maxgent.cli import _defer; _defer('soupsieve'); import bs4;"
        "assert 'soupsieve.css_parser' not in sys.modules;"
        "print(bs4.BeautifulSoup('<a>1</a><b>2</b>', 'html.parser').select_one('b').text)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "2\n"
