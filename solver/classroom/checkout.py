"""From a row of the roster to an agent that can play: fetch the team's code, and build it.

A team's code is started in two methods and nowhere else: `Workshop._build` and `Workshop.maker`.
"""

import hashlib
import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from c3.solver.arena.agents import rust
from c3.solver.arena.agents.outside import OutsideAgent
from c3.solver.arena.agents.registry import Maker, command_of, maker_of, resolve
from c3.solver.classroom.roster import DEFAULT_BRANCH, NO_REPO, TOURNAMENT_BRANCH, Team
from c3.solver.classroom.tournaments.censor import Censor, secrets_in, without_credentials
from c3.solver.errors import C3Error
from c3.solver.system import children
from c3.solver.system.processes import Command, exit_words

FETCH_SECONDS = 120
BUILD_SECONDS = 600

# How preparing a team went.
READY = "ok"
LAST_FETCHED = "last fetched commit"  # Ready too, though its repository could not be reached.
FETCH_FAILED = "fetch failed"
BUILD_FAILED = "build failed"

NO_BRANCH = "the repository has no branch"
SHOWN_FROM_ERROR = 4000  # Characters of a long log.
SHOWN_OF_END = 1000
CUT = "[...]"

COMMIT = "[0-9a-f]{40}|[0-9a-f]{64}"
_USUAL_HASH = "sha1"
_HASH_OF_LENGTH = {40: "sha1", 64: "sha256"}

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
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_ERROR = re.compile(
    r"""^(?:
        (?!warning|note|help)(?:\S+:\ )?(?:fatal\ )?error\b(?:\[\w+\]|\ \w+\d)?:  # Compilers.
        | (?:error|fatal)\b | \[error\] | traceback\ \( | (?-i:\w+Error):
    )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


class Checkout(NamedTuple):
    """How preparing a team went."""

    status: str
    commit: str = ""
    detail: str = ""  # Why it failed, censored.


class Workshop(NamedTuple):
    """Where, and how, teams are built. Both paths are absolute."""

    home: Path  # The roster's folder.
    clones: Path
    profile: str = rust.DEFAULT_PROFILE
    secrets: frozenset[str] = frozenset()  # Of the whole roster, to hide in every team's text.

    def prepare(self, team: Team, commit: str = "", *, or_last: bool = False) -> Checkout:
        """Get the branch's newest commit, or go back to an earlier one, and build it.

        With `or_last`, the commit that was fetched last serves if the repository is out of reach.
        """
        status, detail, failure = READY, "", FETCH_FAILED
        try:
            try:
                commit = self.fetch(team, commit)
            except UnreachableError as error:
                if not (or_last and (last := self._last_fetched(team))):
                    raise
                commit = self.fetch(team, last)
                status, detail = LAST_FETCHED, str(error)
            failure = BUILD_FAILED
            self._build(team)
        except (C3Error, OSError) as error:
            status, detail = failure, str(error)
        return Checkout(status, commit, detail and abridged(self.censor(team)(detail)))

    def fetch(self, team: Team, commit: str = "") -> str:
        """Check out that commit, or else the newest, and return it. A local team has none."""
        if team.repo == NO_REPO:
            raise C3Error("the roster lists no repository")
        if not team.repo:
            return ""
        fetched = Clone(self._root(team), self._repository(team)).update(team.branch, commit)
        if not commit:
            self.note_fetched(team, fetched)
        return fetched

    def note_fetched(self, team: Team, commit: str) -> None:
        self._fetch_note(team).write_text(commit, "ascii")

    def folder(self, team: Team) -> Path:
        """Where a team's `agent` and `build` run."""
        return self._root(team) / team.dir

    def maker(self, team: Team) -> Maker:
        """Its agent runs in its build's environment, or `cargo run` would build it anew."""
        folder = self.folder(team)
        if (command := command_of(team.agent, folder)) is None:
            return maker_of(team.agent, folder)
        return lambda _: OutsideAgent(command, folder, self._environment(team))

    def censor(self, team: Team) -> Censor:
        named = (self._repository(team).removeprefix("file://"), team.agent, str(self.folder(team)))
        private = [Path(path).parent for path in named if Path(path).is_absolute()]
        return Censor(
            own=[self.folder(team), self._root(team)],
            private=[self.home, self.clones.parent, *private],
            cells=[team.repo, team.build, team.agent],
            secrets=self.secrets,
        )

    def _build(self, team: Team) -> None:
        folder = self.folder(team)
        self._refuse_links_out(team)
        if not folder.is_dir():
            raise C3Error(f"there is no folder {team.dir}")
        if team.adapter:
            rust.add_adapter(folder)
        if team.build:
            run_step("the build", team.build, folder, BUILD_SECONDS, self._environment(team))
            self._refuse_links_out(team)
        if team.agent:
            resolve(team.agent, folder)

    def _refuse_links_out(self, team: Team) -> None:
        """Check the team's files that c3 itself opens, since c3 has the teacher's rights."""
        folder = self.folder(team)
        top = self._root(team) if team.repo else folder
        paths = [folder, *(place / rust.MANIFEST for place in (folder, *folder.parents))]
        if team.adapter:
            paths.append(folder / "src" / "bin" / f"{rust.BINARY}.rs")
        if (team.repo or team.dir) and team.agent.lower().endswith(".py"):
            paths.append(folder / team.agent)
        for path in paths:
            is_teams = Path(os.path.normpath(path)).is_relative_to(os.path.normpath(top))
            if is_teams and not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(top)):
                raise C3Error(f"a symbolic link leads {path} out of the team's files")

    def _environment(self, team: Team) -> dict[str, str]:
        folder = self.folder(team)
        if (team.build, team.agent) == (rust.BUILD_COMMAND, rust.AGENT_SPEC):
            # A target folder of its own, since every adapter's binary has the same name.
            place = hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]
            return rust.environment(self.clones / f".{team.team}-{place}", self.profile)
        # The teacher's own commands may name a profile, and a path under the usual target folder.
        asked = rust.profile_asked(f"{team.build} {team.agent}")
        profile = asked if self.profile == rust.DEFAULT_PROFILE else self.profile
        return rust.environment(rust.usual_target(folder), profile)

    def _root(self, team: Team) -> Path:
        return self.clones / team.team if team.repo else self.home

    def _repository(self, team: Team) -> str:
        local = self.home / team.repo
        return str(local) if os.path.exists(local) else team.repo  # noqa: PTH110 (never raises)

    def _last_fetched(self, team: Team) -> str:
        with suppress(FileNotFoundError):
            if re.fullmatch(COMMIT, commit := self._fetch_note(team).read_text("ascii", "replace")):
                return commit
        return ""

    def _fetch_note(self, team: Team) -> Path:
        """It is named for the repository and the branch, so it says nothing of any other."""
        return self.clones / f".{team.team}-{fingerprint(team.repo, team.branch)}.fetched"


def roster_secrets(teams: Iterable[Team]) -> frozenset[str]:
    """The tokens in a roster. The user in a URL is no secret if a team has that name."""
    teams = list(teams)
    names = {team.team.lower() for team in teams}
    found = secrets_in(cell for team in teams for cell in (team.repo, team.build, team.agent))
    return frozenset(secret for secret in found if secret.lower() not in names)


def fingerprint(*cells: object) -> str:
    """Tells cells of a roster apart without giving them away. A renewed token changes nothing."""
    text = ascii([without_credentials(str(cell)) for cell in cells])
    return hashlib.sha256(text.encode()).hexdigest()[:16]


# Git


class UnreachableError(C3Error):
    """A repository did not answer, which may be no fault of its team."""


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
        # The old copy stays until the new one is whole, since its commit may have to play.
        fresh = self._replace(folder=self.folder.with_name(f".{self.folder.name}.new"))
        fresh._start_anew(their_hash)
        commit = fresh._check_out(wanted, commit)
        remove_tree(self.folder)
        fresh.folder.rename(self.folder)
        return commit

    def _hash_in_use(self) -> str | None:
        """None if there is no repository here that git can open, or if a build has linked it."""
        inside = self.folder / ".git"
        if not inside.is_dir() or any(path.is_symlink() for path in (inside, *_under(inside))):
            return None
        with suppress(C3Error):
            return self._git("rev-parse", "--show-object-format").split()[-1]
        return None

    def _start_anew(self, hash_name: str) -> None:
        remove_tree(self.folder)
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
        try:
            return run_step(f"git {arguments[0]}", command, self.folder, FETCH_SECONDS, env)
        except C3Error as error:
            if arguments[0] in ("ls-remote", "fetch"):
                raise UnreachableError(error) from None
            raise


def remove_tree(folder: Path) -> None:
    """Delete a folder if it is there. Of a symbolic link, only the link goes."""
    if folder.is_symlink():
        folder.unlink()
    elif folder.exists():
        for path in _under(folder):
            if not path.is_symlink():
                path.chmod(stat.S_IRWXU)  # Windows deletes no read-only file, and git makes many.
        shutil.rmtree(folder)


def _under(folder: Path) -> Iterator[Path]:
    """Everything in a folder, at any depth, without following a link."""
    for parent, folders, files in os.walk(folder):
        yield from (Path(parent, name) for name in folders + files)


# Running git or a build


def run_step(
    what: str, command: Command, folder: Path, seconds: int, env: Mapping[str, str]
) -> str:
    """Run it within a time limit, and without a prompt. One string goes to the shell.

    The result is its output. If it fails, the C3Error holds that output.
    """
    inherited = {name: value for name, value in env.items() if name not in _REPOSITORY}
    try:
        status, output = children.run(command, folder, seconds, inherited | _NEVER_ASK)
    except OSError as error:
        raise C3Error(f"could not start {what}: {error.strerror}") from None
    if status != 0:
        cause = f"took over {seconds} s" if status is None else exit_words(status)
        raise C3Error(f"{what} {cause}\n{_COLOUR.sub('', output)}".strip())
    return output


def abridged(failure: str) -> str:
    """Cut a long output down to its first error, which causes the later ones, and its end."""
    cause, _, output = failure.partition("\n")
    if len(output) <= SHOWN_FROM_ERROR + SHOWN_OF_END:
        return failure
    start = error.start() if (error := _ERROR.search(output)) else 0
    shown = output[start:]
    if len(shown) > SHOWN_FROM_ERROR + SHOWN_OF_END:
        shown = f"{shown[:SHOWN_FROM_ERROR]}\n{CUT}\n{shown[-SHOWN_OF_END:]}"
    return "\n".join([cause, CUT, shown] if start else [cause, shown])
