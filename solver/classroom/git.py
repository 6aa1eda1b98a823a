"""Keep a clone of a team's repository at one commit. Git runs with the teacher's rights."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from c3.solver.classroom.roster import DEFAULT_BRANCH, TOURNAMENT_BRANCH
from c3.solver.classroom.steps import StepError, run_step
from c3.solver.errors import C3Error
from c3.solver.system.sandbox.policy import Isolation, Policy
from c3.solver.system.sandbox.scratch import remove_folder

FETCH_SECONDS = 120
MAX_CLONE_BYTES = 4 << 30
NO_BRANCH = "the repository has no branch"

COMMIT = "[0-9a-f]{40}|[0-9a-f]{64}"
_USUAL_HASH = "sha1"
_HASH_OF_LENGTH = {40: "sha1", 64: "sha256"}


class UnreachableError(StepError):
    """A repository did not answer, which may be no fault of its team."""


class Clone(NamedTuple):
    folder: Path
    source: str  # A URL, or an absolute path.
    most_bytes: int = MAX_CLONE_BYTES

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
            with suppress(StepError):
                return self._check_out(wanted, commit)
        # The old copy stays until the new one is whole, since its commit may have to play.
        fresh = self._replace(folder=self.folder.with_name(f".{self.folder.name}.new"))
        fresh._start_anew(their_hash)
        commit = fresh._check_out(wanted, commit)
        remove_folder(self.folder)
        fresh.folder.rename(self.folder)
        return commit

    def submodules(self) -> list[tuple[str, str]]:
        """The commit and the URL of each, at any depth."""
        if not os.path.lexists(self.folder / ".gitmodules"):
            return []
        found = []
        for path in _under(self.folder):
            if path.name == ".git" and path.parent != self.folder:
                inner = Clone(path.parent, "")._git
                found.append((inner("rev-parse", "HEAD"), inner("config", "remote.origin.url")))
        return found

    def has(self, commit: str) -> bool:
        with suppress(StepError):
            return self._git("cat-file", "-t", commit) == "commit"
        return False

    def _hash_in_use(self) -> str | None:
        """None if there is no repository here that git can open, or if it holds a link."""
        inside = self.folder / ".git"
        if not inside.is_dir() or any(path.is_symlink() for path in (inside, *_under(inside))):
            return None
        with suppress(StepError):
            return self._git("rev-parse", "--show-object-format").split()[-1]
        return None

    def _start_anew(self, hash_name: str) -> None:
        remove_folder(self.folder)
        self.folder.mkdir(parents=True)
        self._git("init", "--quiet", f"--object-format={hash_name}")

    def _look_up(self, name: str) -> tuple[str, str]:
        """The full name of a branch, and its commit. Git itself would prefer a tag of that name."""
        if re.fullmatch(COMMIT, name):
            return name, name
        meanings = [f"refs/heads/{name}"]
        if name == DEFAULT_BRANCH:
            meanings = [name]
        elif name != TOURNAMENT_BRANCH:  # The teacher chose it, so it may be meant as a tag.
            meanings += [f"refs/tags/{name}", f"refs/{name}", name]
        listing = self._git("ls-remote", "--", self.source)
        commits = {ref: commit for commit, ref in re.findall(f"(?m)^({COMMIT})\t(.+)$", listing)}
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
        except StepError:  # It is not here yet.
            source = self.source
            git("fetch", "--quiet", "--depth=1", "--no-recurse-submodules", "--", source, wanted)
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
        ceiling = {"GIT_CEILING_DIRECTORIES": str(self.folder.parent)}
        policy = Policy(Isolation.NONE, write=(self.folder,), variables=ceiling)
        if arguments[0] in ("fetch", "checkout", "submodule"):
            policy = replace(policy, disk=self.most_bytes)
        command = ["git", *options, *arguments]
        try:
            return run_step(f"git {arguments[0]}", command, self.folder, FETCH_SECONDS, policy)
        except StepError as error:
            if arguments[0] in ("ls-remote", "fetch"):
                raise UnreachableError(error) from None
            raise


def _under(folder: Path) -> Iterator[Path]:
    """Everything in a folder, at any depth, without following a link."""
    for parent, folders, files in os.walk(folder):
        yield from (Path(parent, name) for name in folders + files)


def repository_name(source: str) -> str:
    """Its owner and name, which are the same by any protocol."""
    path = posixpath.normpath(unquote(source).replace("\\", "/").replace(":", "/")).lower()
    return "/".join(path.removesuffix(".git").rstrip("/").split("/")[-2:])
