"""Our copy of a team's repository, at one commit and with its submodules."""

import os
import re
import shutil
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from c3.solver.errors import C3Error
from c3.solver.tournaments.roster import DEFAULT_BRANCH, TOURNAMENT_BRANCH
from c3.solver.tournaments.steps import run_step

FETCH_SECONDS = 120
NO_BRANCH = "the repository has no branch"

_USUAL_HASH = "sha1"
_HASH_OF_LENGTH = {40: "sha1", 64: "sha256"}
_COMMIT = "[0-9a-f]{40}|[0-9a-f]{64}"


class Clone(NamedTuple):
    folder: Path
    source: str  # A URL, or an absolute path.

    def update(self, branch: str, commit: str = "") -> str:
        """Check out the branch's newest commit, or else the given one, and return it."""
        old_hash = self._hash_in_use()
        if not old_hash:
            self._start_anew(_USUAL_HASH)
        wanted, commit = (commit, commit) if commit else self._look_up(branch)
        # A repository can only fetch from one with its own kind of hash, whatever git's default.
        their_hash = _HASH_OF_LENGTH.get(len(commit), _USUAL_HASH)
        if their_hash == old_hash:
            # The fault may be the old copy's: a killed run cut it short, or a submodule moved.
            with suppress(C3Error):
                return self._check_out(wanted, commit)
        self._start_anew(their_hash)
        return self._check_out(wanted, commit)

    def _hash_in_use(self) -> str | None:
        """None if there is no repository here that git can open."""
        with suppress(C3Error):
            return self._git("rev-parse", "--show-object-format").split()[-1]
        return None

    def _start_anew(self, hash_name: str) -> None:
        if self.folder.exists():
            for path in self.folder.glob(".git/**/objects/*/*"):
                path.chmod(stat.S_IRWXU)  # Windows deletes no file that is read-only, as these are.
            shutil.rmtree(self.folder)
        self.folder.mkdir(parents=True)
        self._git("init", "--quiet", f"--object-format={hash_name}")

    def _look_up(self, name: str) -> tuple[str, str]:
        """The full name of a branch, and its commit. Git itself would prefer a tag of that name."""
        if re.fullmatch(_COMMIT, name):
            return name, name
        meanings = [f"refs/heads/{name}"]
        if name == DEFAULT_BRANCH:
            meanings = [name]
        elif name != TOURNAMENT_BRANCH:  # The teacher chose it, so it may be meant as a tag.
            meanings += [f"refs/tags/{name}", f"refs/{name}", name]
        listing = self._git("ls-remote", "--", self.source)
        commits = {ref: commit for commit, ref in re.findall(f"(?m)^({_COMMIT})\t(.+)$", listing)}
        for ref in meanings:
            if ref in commits:
                return ref, commits[ref]
        if not commits:
            raise C3Error("the repository is empty")
        branches = [ref.removeprefix("refs/heads/") for ref in commits if "refs/heads/" in ref]
        raise C3Error(f"{NO_BRANCH} {name}; it has {', '.join(branches) or 'none'}")

    def _check_out(self, wanted: str, commit: str) -> str:
        git = self._git
        for leftover in self.folder.glob(".git/**/*.lock"):  # From a run that was killed.
            leftover.unlink()
        try:
            git("checkout", "--quiet", "--force", "--detach", commit, "--")
        except C3Error:  # It is not here yet.
            git(
                "fetch",
                "--quiet",
                "--depth=1",
                "--no-recurse-submodules",
                "--",
                self.source,
                wanted,
            )
            git("checkout", "--quiet", "--force", "--detach", "FETCH_HEAD", "--")
        git("clean", "--quiet", "--force", "--force", "-d")  # Twice, for a dropped submodule.
        if (self.folder / ".gitmodules").exists():
            self._update_submodules()
        return git("rev-parse", "HEAD").split()[-1]

    def _update_submodules(self) -> None:
        git = self._git
        # Unlike `--init`, this passes over a nested repository that was committed by accident.
        settings = {"submodule.active": "."}
        if self.source.startswith("file://") or Path(self.source).is_absolute():
            settings["protocol.file.allow"] = "always"  # Only a local repository may name others.
        git("config", "remote.origin.url", self.source)  # Relative URLs start from it.
        try:
            git("submodule", "update", "--quiet", "--force", "--recursive", settings=settings)
        finally:
            git("config", "--unset", "remote.origin.url")  # It may hold a token.

    def _git(self, *arguments: str, settings: dict[str, str] | None = None) -> str:
        options = [word for pair in (settings or {}).items() for word in ("-c", "=".join(pair))]
        # With a damaged copy, git must not go on to a repository of the teacher's around it.
        env = {**os.environ, "GIT_CEILING_DIRECTORIES": str(self.folder.parent)}
        command = ["git", *options, *arguments]
        return run_step(f"git {arguments[0]}", command, self.folder, FETCH_SECONDS, env)
