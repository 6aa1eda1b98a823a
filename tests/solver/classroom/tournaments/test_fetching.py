import sys

import pytest
from repositories import commit, git

from c3.solver.classroom.checkout import READY, Workshop
from c3.solver.classroom.roster import Team


@pytest.fixture
def workshop(tmp_path):
    return Workshop(tmp_path, tmp_path / "clones")


def team(branch="tournament", repo="repo", build=""):
    return Team("a", "", repo, branch, "", build, reference=False, adapter=False)


def test_a_branch_is_taken_before_a_tag_of_its_name(workshop, write):
    repo = write("repo/file", "old").parent
    tagged = commit(repo, "main")
    git(repo, "tag", "tournament")
    git(repo, "tag", "--annotate", "--message=final", "v1")
    assert workshop.prepare(team()).detail == "the repository has no branch tournament; it has main"

    newest = commit(write("repo/file", "new").parent)
    git(repo, "branch", "tournament")
    git(repo, "tag", "main", tagged)
    for name in ("tournament", "main", "HEAD", "refs/heads/main"):
        assert workshop.prepare(team(name)) == (READY, newest, "")
    for name in ("v1", "refs/tags/tournament", tagged):
        assert workshop.prepare(team(name)) == (READY, tagged, "")


@pytest.mark.parametrize(("theirs", "ours"), [("sha1", "sha256"), ("sha256", "sha1")])
def test_gits_defaults_do_not_matter(theirs, ours, workshop, write, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", theirs)
    newest = commit(write("repo/file", "").parent)
    monkeypatch.setenv("GIT_DEFAULT_HASH", ours)
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")
    assert workshop.prepare(team()) == (READY, newest, "")
    assert workshop.prepare(team(), newest) == (READY, newest, "")


def test_submodules_are_fetched_at_their_commits(workshop, write, tmp_path):
    commit(write("inner/file", "inner").parent)
    middle, repo = write("middle/file", "first").parent, write("repo/file", "").parent
    for outer, name in ((middle, "inner"), (repo, "middle")):
        commit(outer)
        git(outer, "submodule", "--quiet", "add", f"../{name}")
        commit(outer)
    commit(write("repo/by_accident/file", "").parent)
    first = commit(repo)
    commit(write("middle/file", "second").parent)
    clone = workshop.folder(team())
    assert workshop.prepare(team()) == (READY, first, "")
    assert (clone / "middle/file").read_text() == "first"
    assert (clone / "middle/inner/file").read_text() == "inner"

    middle.rename(tmp_path / "moved")
    git(repo, "submodule", "--quiet", "set-url", "middle", "../moved")
    git(repo / "middle", "pull", "--quiet", tmp_path / "moved")
    assert workshop.prepare(team(), commit(repo)).status == READY
    assert (clone / "middle/file").read_text() == "second"

    git(repo, "submodule", "--quiet", "set-url", "middle", "../missing")
    commit(repo)
    assert workshop._replace(clones=tmp_path / "others").prepare(team()).status == "fetch failed"


@pytest.mark.parametrize("damaged", ["HEAD", "config", "index", "index.lock", "shallow"])
def test_a_damaged_clone_is_made_again(damaged, workshop, write, tmp_path):
    newest = commit(write("repo/file", "").parent)
    git(tmp_path, "init", "--quiet")
    untracked = write("teachers", "")
    workshop.prepare(team())
    write(f"clones/a/.git/{damaged}", "[cut")
    assert workshop.prepare(team()) == (READY, newest, "")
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
def test_a_failed_build_shows_its_first_error_and_its_end(error, workshop, write):
    before = "   Compiling quick-error v2.0.1\nwarning: unused import: `std::error::Error`\n" * 200
    write("log", f"{before}{error}\n" + "error: follows from it\n" * 900 + "the end")
    show = "type" if sys.platform == "win32" else "cat"
    detail = workshop.prepare(team(repo="", build=f"{show} log && exit 3")).detail
    cause, cut, first, *_, last = detail.splitlines()
    assert (cause, cut, last) == ("the build exited with status 3", "[...]", "the end")
    assert first.endswith("cannot find value")
    assert len(detail) < 5100
