"""Fetch and build a team's agent, within time limits and without a prompt."""

import os
from pathlib import Path
from typing import NamedTuple

from c3.solver.agents import rust
from c3.solver.agents.process import Program, exit_words
from c3.solver.agents.registry import resolve
from c3.solver.errors import C3Error
from c3.solver.tournaments.roster import Team

FETCH_SECONDS = 120
BUILD_SECONDS = 600
READY = "ok"

_NEVER_ASK = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
# Set when we run from a git hook. They would turn our commands on the hook's own repository.
_REPOSITORY = {
    f"GIT_{name}"
    for name in (
        "DIR",
        "COMMON_DIR",
        "WORK_TREE",
        "INDEX_FILE",
        "OBJECT_DIRECTORY",
        "QUARANTINE_PATH",
        "NAMESPACE",
    )
}


class Checkout(NamedTuple):
    """How preparing a team went."""

    status: str  # READY, "fetch failed" or "build failed".
    commit: str = ""
    detail: str = ""


def agent_folder(team: Team, home: Path, clones: Path) -> Path:
    """Where a team's `agent` and `build` run. `home` is the roster's folder."""
    return (clones / team.team if team.repo else home) / team.dir


def prepare(team: Team, home: Path, clones: Path, commit: str = "") -> Checkout:
    """Get the branch's newest commit, or go back to an earlier one, and build it."""
    try:
        if team.repo:
            commit = _fetch(team, home, clones / team.team, commit)
    except C3Error as error:
        return Checkout("fetch failed", detail=str(error))
    folder = agent_folder(team, home, clones)
    try:
        if not folder.is_dir():
            raise C3Error(f"there is no folder {team.dir}")
        if team.adapter:
            rust.add_adapter(folder)
        if team.build:
            _run("the build", ["sh", "-c", team.build], folder, BUILD_SECONDS)
        resolve(team.agent, folder)
    except (C3Error, OSError) as error:
        return Checkout("build failed", commit, str(error))
    return Checkout(READY, commit)


def _fetch(team: Team, home: Path, clone: Path, commit: str) -> str:
    def git(*arguments: str) -> None:
        _run(f"git {arguments[0]}", ["git", *arguments], clone, FETCH_SECONDS)

    clone.mkdir(parents=True, exist_ok=True)
    git("init", "--quiet")
    for leftover in clone.glob(".git/*.lock"):  # From a run that was killed.
        leftover.unlink()
    try:
        git("cat-file", "-e", commit)
    except C3Error:  # No commit is pinned, or the clone has lost it.
        local = home / team.repo
        source = str(local) if os.path.exists(local) else team.repo  # noqa: PTH110 (never raises)
        git("fetch", "--quiet", "--depth=1", "--", source, commit or team.branch)
    git("checkout", "--quiet", "--force", "--detach", commit or "FETCH_HEAD")
    git("clean", "--quiet", "--force", "-d")
    return (clone / ".git" / "HEAD").read_text().strip()


def _run(what: str, command: list[str], folder: Path, seconds: int) -> None:
    inherited = {name: value for name, value in os.environ.items() if name not in _REPOSITORY}
    try:
        program = Program(command, folder, inherited | _NEVER_ASK)
    except OSError as error:
        raise C3Error(f"could not start {command[0]}: {error.strerror}") from None
    try:
        program.end_input()
        finished = program.finish(seconds)
    finally:
        program.kill()
    if not finished or program.status:
        cause = exit_words(program.status) if finished else f"took over {seconds} s"
        raise C3Error(f"{what} {cause}\n{program.take_log()}".strip())
