import errno
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numba
import pytest

from c3.solver import Evaluator, new_game
from c3.solver.native.code_cache import code_path, read_code, with_imports
from c3.solver.native.compiler import kernel
from support import ROOT


def triple(number):
    return 3 * number


def compiles():
    """Whether a kernel that is new to this process has to compile."""
    compiled = kernel(triple)
    assert compiled(14) == 42
    return bool(compiled.stats.cache_misses)


def code_in(folder):
    return [path for path in folder.iterdir() if path.name != "locks"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "code"))
    return tmp_path / "code"


@pytest.mark.parametrize(
    "damage",
    [
        lambda code: b"",
        lambda code: code[: len(code) // 2],
        lambda code: code[:-1],
        lambda code: code[:500] + bytes(500) + code[1000:],
    ],
    ids=["empty", "half", "last byte", "hole"],
)
def test_a_damaged_file_is_compiled_again_and_replaced(damage, folder):
    assert compiles()
    [file] = code_in(folder)
    file.write_bytes(damage(file.read_bytes()))
    assert compiles()
    assert not compiles()


def test_kernels_run_with_nowhere_to_keep_them(folder):
    folder.write_text("a file in the folder's place")
    assert compiles()
    assert compiles()


def test_kernels_run_on_a_full_disk(folder, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "replace", refuse)
    assert compiles()
    assert not code_in(folder)


def test_each_signature_has_its_own_code(folder):
    assert compiles()
    assert kernel(triple)(0.5) == 1.5
    assert not compiles()


def test_another_numba_compiles_again(folder, monkeypatch):
    assert compiles()
    monkeypatch.setattr(numba, "__version__", "another")
    assert compiles()


# Says when it waits for a lock. Once it has compiled, it stops until its input is closed.
COMPILER = """
import logging, sys
from c3.solver.native import code_cache, compiler, loader

def answer():
    return 42

def entry(constants):
    return lambda request, table, meter, words: 42

def stop_and_save(path, save=code_cache.whole_file):
    print("compiled", flush=True)
    sys.stdin.read()
    return save(path)

def tell(record):
    if "not acquired" in record.msg:
        print("waiting", flush=True)

code_cache.whole_file = stop_and_save
logging.getLogger("filelock").setLevel(logging.DEBUG)
logging.getLogger("filelock").addFilter(tell)
print({call})
"""


@pytest.mark.parametrize(
    "call",
    [
        "loader.entry_point('__main__', ())(*[0] * 6)",
        pytest.param("compiler.kernel(answer)()", marks=pytest.mark.slow),
    ],
    ids=["a search", "a kernel of the tables"],
)
def test_two_processes_do_not_compile_one_kernel_twice(call, folder, write):
    command = [sys.executable, write("script.py", COMPILER.format(call=call))]
    with ExitStack() as running:

        def start(stdin):
            process = subprocess.Popen(command, stdin=stdin, stdout=subprocess.PIPE, text=True)
            running.enter_context(process)
            running.callback(process.kill)
            return process

        first = start(subprocess.PIPE)
        assert first.stdout.readline() == "compiled\n"
        second = start(subprocess.DEVNULL)
        assert second.stdout.readline() == "waiting\n"
        first.stdin.close()
        assert first.stdout.read() == "42\n"
        assert second.stdout.read().replace("waiting\n", "") == "42\n"


def test_imports_are_followed_however_they_are_written(write):
    source = write(
        "kernel.py",
        """
        import c3.store.format
        from c3.solver.system import (
            machine,
            files as other,
        )
        def later():
            from c3.solver.games.prospects import prospects
        """,
    )
    found = {path.stem for path in with_imports(source)}
    assert found >= {"format", "machine", "files", "prospects", "rules", "bits"}
    assert not found & {"workers", "notation"}


@pytest.mark.slow
def test_code_is_kept_until_something_that_it_imports_changes(folder, tmp_path, write):
    for part in ("solver", "store"):
        shutil.copytree(ROOT / part, tmp_path / "c3" / part)
    write("c3/solver/far.py", "FACTOR = 2")
    write("c3/solver/near.py", "from c3.solver.far import FACTOR\ndef scale(n): return FACTOR * n")
    script = write(
        "script.py",
        """
        from c3.solver.native.compiler import helper, kernel
        from c3.solver.near import scale
        helper(scale)
        scaled = kernel(lambda n: scale(n))
        print(scaled(10), "compiled" if scaled.stats.cache_misses else "loaded", end="")
        """,
    )

    def run():
        env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output([sys.executable, script], env=env, text=True)

    assert run() == "20 compiled"
    write("c3/solver/games/notation.py", "# No kernel imports this.")
    assert run() == "20 loaded"
    write("c3/solver/far.py", "FACTOR = 3")
    assert run() == "30 compiled"


QUERY = """
import sys
from c3.cli.main import run
assert run("query 313305 --rows 7 --cols 7 --brief".split()) == 0
print(sorted({"numba", "numpy"} & set(sys.modules)))
"""


@pytest.mark.slow
def test_a_search_loads_without_numba_and_its_file_heals(tmp_path):
    def run():
        command = [sys.executable, "-P", "-c", QUERY]
        output = subprocess.check_output(command, env=os.environ | folder, text=True)
        assert "O wins in 31 moves" in output
        return output.splitlines()[-1]

    Evaluator(tables=False).prepare(new_game())  # So that there is code to copy.
    shutil.copytree(
        code_path("any", []).parent, tmp_path / "code", ignore=shutil.ignore_patterns("*.draft")
    )
    folder = {"NUMBA_CACHE_DIR": str(tmp_path / "code")}
    assert run() == "[]"
    for file in (tmp_path / "code").glob("*.connect_kernel-*"):
        file.write_bytes(file.read_bytes()[:-9])
    assert "numba" in run()
    assert run() == "[]"


def test_only_c3s_own_unused_files_are_pruned(folder):
    assert compiles()
    [used] = code_in(folder)
    unused, foreign = folder / "c3.solver.gone-0123456789abcdef", folder / "notes-0123456789abcdef"
    for file in (used, unused, foreign):
        file.touch()
        os.utime(file, (0, 0))
    used = used.rename(folder / "c3.solver.kept-0123456789abcdef")
    assert read_code(used)
    assert compiles()
    assert (used.exists(), unused.exists(), foreign.exists()) == (True, False, True)
