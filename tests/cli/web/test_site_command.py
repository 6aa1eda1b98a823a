"""`c3 site`, as far as it needs no browser, npm or compiler."""

import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

from c3.cli.web import browser, pyodide, site
from c3.cli.web.page import every_board
from c3.solver.search.calls import shape_of
from c3.solver.search.engines import engine_for


@pytest.fixture
def fake_pyodide(write, tmp_path, monkeypatch):
    for name in pyodide.FILES.values():
        write(f"pyodide/{name}", f'{name} "{pyodide.VERSION}"')
    monkeypatch.setattr(site, "webassembly", lambda recipes: ((one, b"code") for one in recipes))
    monkeypatch.setattr(site, "_usual_stores", lambda: ())
    return tmp_path / "pyodide"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_site_replaces_its_own_files_and_no_others(c3, fake_pyodide, write, tmp_path):
    write("site/CNAME", "mine")
    write("site/files/notes.txt", "mine")
    assert c3("site --out site --pyodide pyodide").status == 0
    before = contents(tmp_path / "site")
    assert b"Mozilla Public License" in before["licences.txt"]
    assert b"Apache License" in before["licences.txt"]  # From msgpack's own notice.

    write("pyodide/pyodide.asm.wasm", "newer")
    assert c3("site --out site --pyodide pyodide").status == 0
    after = contents(tmp_path / "site")
    [gone], [new] = before.keys() - after.keys(), after.keys() - before.keys()
    assert (before[gone].split()[0], after[new]) == (b"pyodide.asm.wasm", b"newer")
    assert after["CNAME"] == after["files/notes.txt"] == b"mine"


@pytest.mark.parametrize("name", ["site", "site/index.html", "site/static/main.js"])
def test_a_file_that_c3_did_not_write_is_left_alone(c3, fake_pyodide, write, name):
    mine = write(name, "mine")
    outcome = c3("site --out site --pyodide pyodide")
    assert (outcome.status, "--out" in outcome.err, mine.read_text()) == (2, True, "mine")


def test_a_wrong_folder_of_pyodide_is_named(c3, fake_pyodide, write):
    assert "it has no pyodide.mjs" in c3("site --out site --pyodide elsewhere").err
    write("pyodide/pyodide.mjs", '"0.27.7"')
    assert "another version" in c3("site --out site --pyodide pyodide").err
    assert not Path("site").exists()


def test_without_npm_it_says_what_to_install(c3, monkeypatch):
    monkeypatch.setenv("PATH", "")
    outcome = c3("site --out site")
    assert outcome.status == 1
    assert "Install Node.js" in outcome.err
    assert "--pyodide" in outcome.err


@pytest.mark.parametrize(("archive", "cause"), [(b"other", "wrong digest"), (None, "(offline)")])
def test_what_npm_gives_is_checked(c3, monkeypatch, archive, cause):
    def npm(command, cwd, **_):
        if archive:
            Path(cwd, "pyodide.tgz").write_bytes(archive)
        return subprocess.CompletedProcess(command, 0, b"", b"offline")

    monkeypatch.setattr(pyodide.shutil, "which", lambda name: name)
    monkeypatch.setattr(pyodide.subprocess, "run", npm)
    outcome = c3("site --out site")
    assert (outcome.status, cause in outcome.err, Path("site").exists()) == (1, True, False)


def test_every_board_of_a_site_finds_its_kernels():
    small = [board for board in every_board() if board.is_small]
    for extra in [board for board in every_board() if not board.is_small][::97]:
        names = {browser.kernel_name(*recipe) for recipe in site._recipes([*small, extra])}
        assert len(names) <= 11  # Each takes seconds to compile.
        for board in [*small, extra]:
            engine = engine_for(board)
            for module in (engine.module, "lookahead_kernel"):
                shape = shape_of(board, engine.one_board)
                assert names & set(browser.fitting_kernels(f"c3.solver.search.{module}", shape))


def test_a_browser_can_import_all_that_it_needs():
    """Pyodide has the standard library, and of other packages only those that a site bundles."""
    late_imports = ["cli.answers", "cli.trees", "solver.evaluation.tree", "solver.search.exact"]
    modules = ", ".join(f"c3.{one}" for one in ["cli.web.browser", "cli.web.pasted", *late_imports])
    script = f"import sys; old = set(sys.modules); import {modules}; print(*set(sys.modules) - old)"
    ran = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, check=True)
    packages = {name.partition(".")[0] for name in ran.stdout.decode().split()}
    installed = packages & metadata.packages_distributions().keys()
    assert installed <= {"c3", "zstandard", *site.PURE_PACKAGES}  # Pyodide has its own zstd.
