"""A damaged, stale or unwritable kernel cache costs a compilation, never an answer."""

import importlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pytest

from maxgent.enumerate.runtime.compiler import kernel, on_compiling, pointers, zeros
from maxgent.exact.deadline import clock

KERNELS = """
import numpy as np
import sample_constants
from maxgent.enumerate.runtime.compiler import kernel

TABLE = np.array([1, 0])

def term(value, extra=0):
    return sample_constants.FACTOR * value * TABLE[0] + extra

@kernel
def total(values):
    result = 0
    for value in values:
        result += term(value)
    return result
"""
posix = pytest.mark.skipif(os.name != "posix", reason="needs the permissions of POSIX")


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Import a module of `tmp_path` afresh, as a new process would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))

    def forget():
        for name in [name for name in sys.modules if name.startswith("sample_")]:
            del sys.modules[name]

    def fresh(name="sample_kernels"):
        forget()
        importlib.invalidate_caches()
        return importlib.import_module(name)

    (tmp_path / "sample_kernels.py").write_text(KERNELS)
    (tmp_path / "sample_constants.py").write_text("FACTOR = 3")
    yield fresh
    forget()


def compilations(module, expected=30):
    paused = []
    with on_compiling(lambda: paused.append(clock.paused)):
        assert module.total(np.arange(5)) == expected
    assert all(paused)
    assert not clock.paused
    return len(paused)


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:99] + bytes([data[99] ^ 1]) + data[100:],
    ],
    ids=["empty", "cut", "bit"],
)
def test_a_damaged_file_is_a_miss_and_is_replaced(load, tmp_path, damage):
    assert compilations(load()) == 1
    (file,) = (tmp_path / "cache").rglob("*.kernel")
    file.write_bytes(damage(file.read_bytes()))
    assert [compilations(load()), compilations(load())] == [1, 0]


def test_a_failed_save_is_ignored(load, tmp_path):
    resource = pytest.importorskip("resource")
    module, limits = load(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, limits[1]))
    try:
        assert compilations(module) == 1
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list((tmp_path / "cache" / "maxgent").iterdir())
    assert [compilations(load()), compilations(load())] == [1, 0]


@posix
def test_a_folder_that_others_can_write_is_passed_over(load, tmp_path):
    folders = [tmp_path / name for name in ("cache/maxgent", "__pycache__", "home/maxgent")]
    for folder in folders:
        assert [compilations(load()), compilations(load())] == [1, 0]
        assert len(list(folder.glob("*.kernel"))) == 1
        folder.chmod(0o777)
    assert [compilations(load()), compilations(load())] == [1, 1]


@posix
def test_a_file_that_others_can_write_is_a_miss(load, tmp_path):
    compilations(load())
    next(tmp_path.rglob("*.kernel")).chmod(0o666)
    assert [compilations(load()), compilations(load())] == [1, 0]


def test_a_folder_that_cannot_be_made_is_passed_over(load, tmp_path):
    (tmp_path / "cache").write_text("a file")
    assert [compilations(load()), compilations(load())] == [1, 0]


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [
        ("constants", "3", "5", 50),
        ("kernels", "[1, 0]", "[2, 0]", 60),
        ("kernels", "TABLE[0]", "TABLE[1]", 0),
        ("kernels", "extra=0", "extra=1", 35),
        ("kernels", "+ extra", "+ extra + value", 40),
    ],
)
def test_a_change_in_anything_that_a_kernel_reaches_is_a_miss(
    load, tmp_path, name, old, new, expected
):
    # This one is imported before the change, and compiled after it.
    before, file = load(), tmp_path / f"sample_{name}.py"
    file.write_text(file.read_text().replace(old, new))
    assert [compilations(before), compilations(load(), expected)] == [1, 1]


def test_a_changed_callee_in_another_folder_is_not_stale(load, tmp_path):
    (tmp_path / "sample_caller").mkdir()
    (tmp_path / "sample_caller" / "__init__.py").write_text(
        "from maxgent.enumerate.runtime.compiler import kernel\n"
        "from sample_kernels import total\n"
        "twice = kernel(lambda values: 2 * total(values))\n"
    )
    assert load("sample_caller").twice(np.arange(5)) == 60
    (tmp_path / "sample_kernels.py").write_text(KERNELS.replace("result = 0", "result = 20"))
    assert load("sample_caller").twice(np.arange(5)) == 100


def test_a_cached_kernel_runs_without_numba(load, tmp_path):
    compilations(load())
    script = f"import sys; sys.path.append({str(tmp_path)!r}); from sample_kernels import *;"
    script += "print(total(np.arange(5)), 'numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"30", b"False"]


def test_threads_compile_a_kernel_once(load):
    module, seen = load(), []
    with on_compiling(lambda: seen.append(1)), ThreadPoolExecutor(4) as pool:
        assert list(pool.map(module.total, [np.arange(5)] * 4)) == [30] * 4
    assert seen == [1]


class Pair(NamedTuple):
    values: np.ndarray
    place: int


@kernel
def entry_of(pair):
    return pointers(pair).values[pair.place]


@kernel
def corner(table, flag):
    return table[1, 2], not flag, table.shape[0]


@kernel
def last_of_zeros(size):
    return zeros(size)[size - 1]


def test_each_kind_of_argument_has_its_own_code():
    table = np.arange(24).reshape(4, 6)
    for view in (table, table.T, table[::-2, ::2], table / 2, table.astype(np.int8)):
        assert corner(view, True) == (view[1, 2], False, len(view))
    assert entry_of(Pair(table[1], np.int64(2))) == 8


@pytest.mark.parametrize(
    "values",
    [
        [1, 2],
        np.arange(8)[::2],
        np.arange(2, dtype=np.dtype(int).newbyteorder()),
        np.array([1, 2], object),
        np.zeros(17, np.uint8)[1:].view(np.int64),
    ],
    ids=["list", "strided", "swapped", "objects", "unaligned"],
)
def test_what_a_pointer_would_misread_is_refused(values):
    with pytest.raises(TypeError):
        entry_of(Pair(values, 1))


def test_an_integer_that_does_not_fit_is_refused():
    with pytest.raises(OverflowError):
        entry_of(Pair(np.arange(2), 2**64))


def test_an_error_in_a_kernel_is_raised():
    assert last_of_zeros(3) == 0
    for size in (2**59, 2**61, -1):
        with pytest.raises(MemoryError):
            last_of_zeros(size)


def filled(value):
    values = zeros((2, 2**16))
    values[-1, -1] = value
    return values


def sum_of_two(value):
    first, second = filled(value), filled(1)
    return first[1, 2**16 - 1] + second[1][-1] + first[0, 0]


@kernel
def many_sums(count):
    total = 0.0
    for value in range(count):
        total += sum_of_two(value)
    return total


def test_arrays_outlive_the_call_that_returns_them_and_are_then_freed():
    resource = pytest.importorskip("resource")
    assert many_sums(3) == 6
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    assert many_sums(500) == 500 * 501 / 2
    kilobyte = 1024 if sys.platform == "darwin" else 1
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 100_000 * kilobyte


def test_a_product_and_a_sum_are_rounded_apart():
    x = 1 + 2.0**-30
    assert kernel(lambda a, b, c: a * b + c)(x, x, -(x * x)) == 0
