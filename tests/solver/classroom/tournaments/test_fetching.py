import shutil
import sys
from dataclasses import replace

import pytest
from repositories import commit, git, published

from c3.solver.classroom.checkout import LAST_FETCHED, READY, Builder
from c3.solver.classroom.git import Clone, UnreachableError
from c3.solver.classroom.roster import Team
from c3.solver.system import faults
from c3.solver.system.sandbox.policy import TRUSTED
from support import FIXTURES, needs_posix


@pytest.fixture
def builder(tmp_path):
    return Builder(tmp_path, tmp_path / "clones", TRUSTED)


def team(branch="tournament", repo="repo", build=""):
    return Team("a", "", repo, branch, "", build, reference=False, adapter=False)


def test_a_branch_is_taken_before_a_tag_of_its_name(builder, write):
    repo = write("repo/file", "old").parent
    tagged = commit(repo, "main")
    git(repo, "tag", "tournament")
    git(repo, "tag", "--annotate", "--message=final", "v1")
    assert builder.prepare(team()).detail == "the repository has no branch tournament; it has main"

    newest = commit(write("repo/file", "new").parent)
    git(repo, "branch", "tournament")
    git(repo, "tag", "main", tagged)
    for name in ("tournament", "main", "HEAD", "refs/heads/main"):
        assert builder.prepare(team(name)) == (READY, newest, "", None)
    for name in ("v1", "refs/tags/tournament", tagged):
        assert builder.prepare(team(name)) == (READY, tagged, "", None)


@pytest.mark.parametrize(("theirs", "ours"), [("sha1", "sha256"), ("sha256", "sha1")])
@pytest.mark.slow
def test_gits_defaults_do_not_matter(theirs, ours, builder, write, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", theirs)
    newest = commit(write("repo/file", "").parent)
    monkeypatch.setenv("GIT_DEFAULT_HASH", ours)
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")
    assert builder.prepare(team()) == (READY, newest, "", None)
    assert builder.prepare(team(), newest) == (READY, newest, "", None)


@pytest.mark.slow
def test_submodules_are_fetched_at_their_commits(builder, write, tmp_path):
    commit(write("inner/file", "inner").parent)
    middle, repo = write("middle/file", "first").parent, write("repo/file", "").parent
    for outer, name in ((middle, "inner"), (repo, "middle")):
        commit(outer)
        git(outer, "submodule", "--quiet", "add", f"../{name}")
        commit(outer)
    commit(write("repo/by_accident/file", "").parent)
    first = commit(repo)
    commit(write("middle/file", "second").parent)
    clone = builder.folder(team())
    assert builder.prepare(team()) == (READY, first, "", None)
    assert (clone / "middle/file").read_text() == "first"
    assert (clone / "middle/inner/file").read_text() == "inner"

    middle.rename(tmp_path / "moved")
    git(repo, "submodule", "--quiet", "set-url", "middle", "../moved")
    git(repo / "middle", "pull", "--quiet", tmp_path / "moved")
    assert builder.prepare(team(), commit(repo)).status == READY
    assert (clone / "middle/file").read_text() == "second"

    git(repo, "submodule", "--quiet", "set-url", "middle", "../missing")
    commit(repo)
    assert replace(builder, clones=tmp_path / "others").prepare(team()).status == "fetch failed"


@pytest.mark.parametrize("damaged", ["HEAD", "config", "index", "index.lock", "shallow"])
@pytest.mark.slow
def test_a_damaged_clone_is_made_again(damaged, builder, write, tmp_path):
    newest = commit(write("repo/file", "").parent)
    git(tmp_path, "init", "--quiet")
    untracked = write("teachers", "")
    builder.prepare(team())
    write(f"clones/a/.git/{damaged}", "[cut")
    assert builder.prepare(team()) == (READY, newest, "", None)
    assert untracked.exists()


@pytest.mark.parametrize(
    "error",
    [
        "error[E0425]: cannot find value",
        "\x1b[1m\x1b[31merror\x1b[0m: cannot find value",
        "main.c:3:5: error: cannot find value",
        "main.c:1:1: fatal error: cannot find value",
        "Traceback (most recent call last): cannot find value",
    ],
)
def test_a_failed_build_shows_its_first_error_and_its_end(error, builder, write):
    before = "   Compiling quick-error v2.0.1\nwarning: unused import: `std::error::Error`\n" * 200
    write("log", f"{before}{error}\n" + "error: follows from it\n" * 900 + "the end")
    show = "type" if sys.platform == "win32" else "cat"
    detail = builder.prepare(team(repo="", build=f"{show} log && exit 3")).detail
    cause, cut, first, *_, last = detail.splitlines()
    assert (cause, cut, last) == ("the build exited with status 3", "[...]", "the end")
    assert first.endswith("cannot find value")
    assert len(detail) < 5100


def test_a_repository_out_of_reach_gives_its_last_fetched_commit(builder, write, tmp_path):
    old = commit(write("repo/file", "old").parent)
    last = commit(write("repo/file", "last").parent)
    git(tmp_path / "repo", "branch", "old", old)
    assert builder.prepare(team()).commit == last
    (tmp_path / "repo").rename(tmp_path / "away")
    assert builder.prepare(team(), or_last=True)[:2] == (LAST_FETCHED, last)
    assert (builder.folder(team()) / "file").read_text() == "last"
    assert builder.prepare(team()).status == "fetch failed"
    for other_row in (team("old"), team(repo="elsewhere")):
        assert builder.prepare(other_row, or_last=True).status == "fetch failed"

    (tmp_path / "away").rename(tmp_path / "repo")
    git(
        tmp_path / "repo", "branch", "--move", "renamed"
    )  # It answers, so this is the team's fault.
    assert builder.prepare(team(), or_last=True).status == "fetch failed"


def test_a_fetch_that_fails_on_a_full_disk_is_no_teams_fault(builder, write, monkeypatch):
    commit(write("repo/file", "").parent)
    monkeypatch.setattr(faults, "LEAST_FREE_BYTES", 1 << 62)
    with pytest.raises(faults.MachineError, match="clones is full"):
        builder.prepare(team(repo="missing"))


def test_a_fetch_that_breaks_off_keeps_the_last_commit(builder, write, monkeypatch):
    def git_without_fetch(clone, *arguments, **settings):
        if arguments[0] == "fetch":
            raise UnreachableError("the connection was lost")
        return real_git(clone, *arguments, **settings)

    last, real_git = commit(write("repo/file", "last").parent), Clone._git
    builder.prepare(team())
    commit(write("repo/file", "new").parent)
    monkeypatch.setattr(Clone, "_git", git_without_fetch)
    assert builder.prepare(team(), or_last=True) == (
        LAST_FETCHED,
        last,
        "the connection was lost",
        None,
    )


@needs_posix
@pytest.mark.parametrize(
    "link", ["crate", "crate/src", "crate/src/bin", "crate/Cargo.toml", "crate/agent.py"]
)
@pytest.mark.slow
def test_no_link_is_followed_out_of_a_teams_files(link, builder, write, tmp_path):
    for top in ("repo", "outside"):
        shutil.copytree(FIXTURES / "rust/tic_tac_toe_5x5", tmp_path / top / "crate")
        write(f"{top}/crate/agent.py", "")
        write(f"{top}/crate/src/bin/tool.rs", "")
    inside, outside = tmp_path / "repo" / link, tmp_path / "outside"
    inside.rename(tmp_path / "repo/moved")
    inside.symlink_to(outside / link)
    commit(tmp_path / "repo")
    before = published(outside)
    row = team()._replace(agent="agent.py", dir="crate", adapter=True)
    assert "a symbolic link leads" in builder.prepare(row).detail
    assert published(outside) == before

    inside.unlink()
    inside.symlink_to("../" * link.count("/") + "moved")
    commit(tmp_path / "repo")
    assert builder.prepare(row).status == READY


@needs_posix
@pytest.mark.parametrize("link", [".git", ".git/objects"])
@pytest.mark.slow
def test_a_link_that_a_build_leaves_in_the_clone_is_not_followed(link, builder, write, tmp_path):
    commit(write("repo/file", "old").parent)
    outside = tmp_path / "outside"
    builder.prepare(team(build=f"mv {link} '{outside}' && ln -s '{outside}' {link}"))
    write("outside/precious.lock", "")
    before = sorted(outside.rglob("*"))
    newest = commit(write("repo/file", "new").parent)
    assert builder.prepare(team()) == (READY, newest, "", None)
    assert sorted(outside.rglob("*")) == before
