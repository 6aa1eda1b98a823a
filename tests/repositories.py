"""Real git repositories for teams, and the results of tournaments between them."""

import json
import shutil
import subprocess

import pytest

PLAYER = "def solve(board, player, time_limit_ms):\n    return board.moves()[{}]\n"


def git(repo, *arguments):
    if not shutil.which("git"):
        pytest.skip("needs git")
    settings = ["user.name=test", "user.email=test@example.com", "protocol.file.allow=always"]
    options = [word for setting in settings for word in ("-c", setting)]
    return subprocess.check_output(["git", "-C", repo, *options, *arguments], text=True).strip()


def commit(repo, branch="tournament"):
    if not (repo / ".git").exists():
        git(repo, "init", "--quiet", f"--initial-branch={branch}")
    git(repo, "add", ".")
    git(repo, "commit", "--quiet", "--message=work")
    return git(repo, "rev-parse", "HEAD")


def games_in(folder):
    return [json.loads(line) for line in (folder / "games.jsonl").read_text().splitlines()]


def published(folder):
    """The text of every file in a folder, at any depth."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {file.relative_to(folder).as_posix(): file.read_text("utf-8") for file in files}


def stop_after(games):
    """A `progress` callback that interrupts a tournament."""

    def stop(step):
        if step[:2] == ("playing", games):
            raise KeyboardInterrupt

    return stop


def edit_run(folder, **changes):
    path = folder / "run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
