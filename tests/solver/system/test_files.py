import errno
import os
import subprocess

import numpy as np
import pytest

from c3.cli.commands import build_book
from c3.solver import InputError, play_match, read_records
from c3.solver.system.files import whole_file
from c3.solver.system.items import item_writer
from support import C3, needs_posix

WRITERS = [
    ("export --out", "a.csv"),
    ("export --sample 5 --out", "a.csv"),
    ("export --sample 5 --out", "a.npz"),
    ("survey --walls 0 --out", "a.csv"),
    ("stats --plot", "a.svg"),
    ("match first first --games 2 --out", "a.jsonl"),
    ("grade first --section connect --out", "a.jsonl"),
]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(write, tmp_path):
    path = write("kept.csv", "old")
    with pytest.raises(KeyboardInterrupt), whole_file(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.parametrize(("command", "name"), [*WRITERS, ("build-book --out", "a.lmdb")])
def test_no_command_writes_over_a_program_or_another_kind_of_file(command, name, c3, write):
    if "--plot" in command:
        pytest.importorskip("matplotlib")
    for file, cause in (("Mine.PY", "the source file"), (name, "another kind of file")):
        path = write(file, "<?xml version='1.0'?> a year of work")
        outcome = c3(command, path)
        assert (outcome.status, path.read_text()) == (2, "<?xml version='1.0'?> a year of work")
        assert cause in outcome.err


@pytest.mark.parametrize(("command", "name"), WRITERS)
def test_force_replaces_another_kind_and_its_own_kind_needs_none(command, name, c3, write):
    if "--plot" in command:
        pytest.importorskip("matplotlib")
    path = write(name, "notes")
    assert c3(command, path, "--force").status != 2
    assert path.read_bytes() != b"notes"
    assert c3(command, path).status != 2


def test_somebody_elses_arrays_are_not_a_sample(c3, tmp_path):
    np.savez(tmp_path / "weights.npz", boards=[1])
    assert c3("export --sample 5 --out weights.npz").status == 2


def test_not_even_force_replaces_an_input(c3, write, shared_db):
    script = write("my agent.sh", "echo ready")
    agent = f'cmd:"{C3[0]}" "my agent.sh"'
    assert c3("stats").status == 0
    for outcome in (
        c3("match random --games 2 --force --out", script, agent),
        c3("export --sample 1 --force --out", script, "--by", agent),
        c3("export --force --out", shared_db / "connect3-3x3.lmdb"),
    ):
        assert (outcome.status, "which is an input" in outcome.err) == (2, True)
    assert script.read_text() == "echo ready"


def test_the_library_is_as_careful(write):
    path = write("notes.txt", "notes")
    with pytest.raises(InputError, match="force=True"):
        play_match("first", "first", out=path)
    play_match("first", "first", out=path, force=True)
    assert len(read_records(path)) == 2


def test_a_match_that_never_starts_keeps_the_earlier_games(c3, write, tmp_path):
    write("broken.py", "def solve(:")
    c3("match first first --games 4 --out games.jsonl")
    before = (tmp_path / "games.jsonl").read_bytes()
    outcome = c3("match broken.py first --games 2 --out games.jsonl")
    assert "games.jsonl is left as it was" in outcome.err
    assert (tmp_path / "games.jsonl").read_bytes() == before
    assert not list(tmp_path.glob("*.draft"))


def test_items_are_kept_from_the_first_result_or_at_once_in_a_new_file(write, tmp_path):
    for path, first in ((write("old", "old\n"), "old\n"), (tmp_path / "new", "a\n")):
        with item_writer(path) as save:
            save("a", is_result=False)
            assert path.read_text() == first
            save("b")
            save("c", is_result=False)
        assert path.read_text() == "a\nb\nc\n"


def test_an_empty_sample_replaces_nothing(c3, tmp_path):
    c3("export --sample 3 --out a.csv")
    assert c3("export --sample 3 --hard --plies 8 --out a.csv").status == 1
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 4


def test_a_book_that_starts_again_replaces_the_old_file_only_when_done(c3, write, monkeypatch):
    def build(game, path, **_):
        path.write_text("new")
        if not finishes:
            path.unlink()
            raise OSError(errno.ENOSPC, "No space left on device", str(path))
        return 1

    monkeypatch.setattr(build_book, "build_book", build)
    book = write("book.lmdb", "old")
    for finishes in (False, True):
        assert c3("build-book --force --out", book).status == (not finishes)
        assert book.read_text() == ("new" if finishes else "old")


@needs_posix
@pytest.mark.parametrize("command", ["export", "match first first --games 2"])
def test_a_full_disk_spares_the_target_of_a_link_and_is_named(command, c3, tmp_path):
    import resource

    target, link = tmp_path / "target", tmp_path / "link"
    link.symlink_to(target)
    c3(command, "--out", link)
    target.chmod(0o600)
    assert c3(command, "--out", link).status == 0
    assert (link.is_symlink(), target.stat().st_mode & 0o777) == (True, 0o600)
    before = target.read_bytes()
    result = subprocess.run(
        [*C3, *command.split(), "--out", link],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, target.read_bytes()) == (1, before)
    assert f"{link}: File too large" in result.stderr


def test_adapt_replaces_another_program_only_by_force(c3, write):
    write("Cargo.toml", '[package]\nname = "mine"\nedition = "2024"\n')
    own = write("src/bin/c3_agent.rs", "fn main() {}")
    assert (c3("adapt .").status, own.read_text()) == (2, "fn main() {}")
    assert (c3("adapt . --force").status, c3("adapt .").status) == (0, 0)
    assert "SolutionAgent" in own.read_text()
