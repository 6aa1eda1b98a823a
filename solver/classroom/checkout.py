"""From a row of the roster to an agent that can play: fetch the team's code, copy it, build it.

c3 runs git with the teacher's rights, so a confined team builds and plays in a copy of its clone.
"""

import hashlib
import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, cast
from urllib.parse import unquote

from c3.solver.arena.agents import rust
from c3.solver.arena.agents.outside import OutsideAgent
from c3.solver.arena.agents.registry import command_of, is_python_file, require_files
from c3.solver.classroom import cargo
from c3.solver.classroom.censor import Censor, secrets_in, without_credentials
from c3.solver.classroom.confinement import local_files, places_of, whole_folder
from c3.solver.classroom.roster import DEFAULT_BRANCH, NO_REPO, TOURNAMENT_BRANCH, Team
from c3.solver.errors import C3Error
from c3.solver.system import children
from c3.solver.system.sandbox.policy import Command, Isolation, Policy, words_in
from c3.solver.system.sandbox.scratch import leads_out, remove_folder

FETCH_SECONDS = 120
BUILD_SECONDS = 600
BUILD_MEMORY = 4 << 30
COPY = "files"  # In a team's scratch folder.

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


class Program(NamedTuple):
    """A team's agent, ready to start. It can be sent to a worker process."""

    command: list[str]
    folder: Path
    policy: Policy

    def make(self, _: object) -> OutsideAgent:
        return OutsideAgent(*self)


class Checkout(NamedTuple):
    """How preparing a team went."""

    status: str
    commit: str = ""
    # Why it failed: a line with the cause, then output that only the team may see.
    detail: str = ""
    program: Program | None = None  # Unless it failed, or its agent is a built-in one.


@dataclass(frozen=True)
class Builder:
    """Fetches and builds the teams of one run. Its paths are absolute."""

    home: Path  # The roster's folder.
    clones: Path
    policy: Policy  # What all teams have in common. Their copies go in its `scratch`.
    profile: str | None = cargo.DEFAULT_PROFILE  # None leaves it to each crate.
    teams: Sequence[Team] = ()  # The roster. A lone agent has none.
    closed: Sequence[Path] = ()  # The teacher's files that no team may have: the roster, results.
    upload: Path | None = None  # For a download: the student's files, which `home` is among.

    @cached_property
    def secrets(self) -> frozenset[str]:
        return roster_secrets(self.teams)

    @cached_property
    def private_places(self) -> frozenset[Path]:
        """The closed places, and every team's."""
        places = (path for team in self.teams for path in places_of(team, self.home, self.policy))
        closed = (Path(os.path.realpath(path)) for path in (*self.closed, self.clones))
        return frozenset([*places, *closed, *filter(None, [self.policy.scratch])])

    @cached_property
    def common_policy(self) -> Policy:
        """Hides the private places that lie inside one that teams may read."""
        is_allowed = any(map(self.home.resolve().is_relative_to, self.policy.read))
        places = [*self.private_places, *([self.home] if self.teams and not is_allowed else [])]
        return replace(
            self.policy, hidden=(*self.policy.hidden, *filter(self.policy.may_read, places))
        )

    def prepare(self, team: Team, commit: str = "", *, or_last: bool = False) -> Checkout:
        """Get the branch's newest commit, or go back to an earlier one, and build it.

        With `or_last`, the commit that was fetched last serves if the repository is out of reach.
        """
        status, detail, failure, program = READY, "", FETCH_FAILED, None
        try:
            try:
                commit = self.fetch(team, commit)
            except UnreachableError as error:
                if not (or_last and (last := self._last_fetched(team))):
                    raise
                commit = self.fetch(team, last)
                status, detail = LAST_FETCHED, str(error)
            failure = BUILD_FAILED
            program = self._build(team)
        except (C3Error, OSError) as error:
            status, detail = failure, str(error)
        detail = detail and abridged(self.censor(team).for_team(detail))
        return Checkout(status, commit, detail, program)

    def fetch(self, team: Team, commit: str = "") -> str:
        """Check out that commit, or else the newest, and return it. A local team has none."""
        if team.repo == NO_REPO:
            raise C3Error("the roster lists no repository")
        if not team.repo:
            return ""
        clone = Clone(self._root(team), self._repository(team))
        fetched = clone.update(team.branch, commit)
        if self.policy.isolation is not Isolation.NONE:
            self._refuse_rivals_code(team, clone)
        if not commit:
            self.note_fetched(team, fetched)
        return fetched

    def note_fetched(self, team: Team, commit: str) -> None:
        self._fetch_note(team).write_text(commit, "ascii")

    def folder(self, team: Team) -> Path:
        """The team's own folder. A confined team works in a copy of it."""
        return self._root(team) / team.dir

    def censor(self, team: Team) -> Censor:
        named = (self._repository(team).removeprefix("file://"), team.agent, str(self.folder(team)))
        private = [Path(path).parent for path in named if Path(path).is_absolute()]
        return Censor(
            own=[self.folder(team), self._root(team), self._scratch(team) / COPY],
            private=[self.home, self.clones.parent, *private],
            cells=[team.repo, team.build, team.agent],
            secrets=self.secrets,
        )

    def _build(self, team: Team) -> Program | None:
        folder, top = self.folder(team), self.upload or self._root(team)
        self._refuse_links_out(team)
        if not folder.is_dir():
            raise C3Error(f"there is no folder {team.dir}")
        command = command_of(team.agent, folder) if team.agent else None
        if not (command or team.build or team.adapter):
            return None
        policy, build = self.common_policy, cast(Command | None, team.build)
        if policy.isolation is not Isolation.NONE:
            top = self._scratch(team) / COPY
            command, folder, policy = self._copy(team, command or [], top)
            build = build or cargo.build_for(command)  # It will have no network while it plays.
        if build or not is_python_file(team.agent):
            policy = self._with_cargo(team, policy)
        if team.adapter:
            rust.add_adapter(folder, top if team.repo or self.upload else None)
        if build:
            memory = max(policy.memory or 0, BUILD_MEMORY)
            building = replace(policy, network=True, memory=memory)
            run_step("the build", build, folder, BUILD_SECONDS, building)
        if not command:  # With no agent, the built folder is a submission to grade.
            return None if team.agent else Program([], folder, policy)
        require_files(team.agent, command, folder)
        return Program(command, folder, policy)

    def _copy(self, team: Team, command: list[str], target: Path) -> Program:
        """Copy the team's files, and point its command and its policy at the copy."""
        policy, original = self.common_policy, self.folder(team)
        if team.repo or self.upload:
            files = whole_folder(self.upload or self._root(team), original)
            if is_python_file(team.agent) and not leads_out(Path(command[-1]), files.top):
                files.named[command[-1]] = Path(command[-1]).resolve()
        else:
            others = self.private_places - places_of(team, self.home, self.policy)
            files = local_files(team, self.home, self.policy, others, is_alone=not self.teams)
        remove_folder(target.parent)
        target.mkdir(parents=True)
        folder = files.copy_to(target, policy.read)
        moved = {word: target / path.relative_to(files.top) for word, path in files.named.items()}
        command = [
            str(moved[word]) if word in moved and Path(word).is_absolute() else word
            for word in command
        ]
        # The teacher may name a script of their own, by its full path.
        scripts = [Path(word) for word in (*command, *words_in(team.build))]
        scripts = [path for path in scripts if path.is_absolute() and os.path.isfile(path)]  # noqa: PTH113 (never raises)
        scripts = [path for path in scripts if not leads_out(path, path.parent)]
        read = (*policy.read, *(path for path in scripts if not path.is_relative_to(target)))
        return Program(
            command, folder, replace(policy, read=read, write=(target,), originals=files.folder)
        )

    def _with_cargo(self, team: Team, policy: Policy) -> Policy:
        """The agent gets its build's variables too, or `cargo run` would build it anew."""
        cache = self.clones / f".{team.team}-{fingerprint(team.repo, team.dir)}.cargo"
        profile, target = self.profile, cast(Path | None, cache / "target")
        if (team.build, team.agent) != (rust.BUILD_COMMAND, rust.AGENT_SPEC):
            # The teacher's own commands may name a profile, and a path in the usual target folder.
            if profile == cargo.DEFAULT_PROFILE:
                profile = cargo.profile_asked(f"{team.build} {team.agent}")
            in_place = policy.isolation is Isolation.NONE and cargo.workspace_of(self.folder(team))
            target = in_place / "target" if in_place else None
        variables = cargo.target_variables(target)
        if self.profile:
            variables |= cargo.profile_variables(profile)
        if policy.isolation is Isolation.NONE:
            return replace(policy, variables=variables)
        cache.mkdir(parents=True, exist_ok=True)
        variables |= cargo.source_variables() | {"CARGO_HOME": str(cache / "home")}
        # A student's folder may hold a configuration too, so only the roster's counts.
        sources = cargo.share_sources(self.home if self.teams else Path.home(), self._scratch(team))
        read, write = (*policy.read, *sources), (*policy.write, cache)
        return replace(policy, read=read, write=write, variables=variables)

    def _refuse_rivals_code(self, team: Team, clone: "Clone") -> None:
        """The standings show each team's commit, and a submodule could ask for that one."""
        for commit, url in clone.submodules():
            for rival in self.teams:
                source = _repository_name(self._repository(rival))
                if rival.repo and source != _repository_name(clone.source):
                    theirs = Clone(self._root(rival), "")
                    if source == _repository_name(url) or theirs.has(commit):
                        raise C3Error(f"a submodule holds the code of {rival.team}")

    def _scratch(self, team: Team) -> Path:
        return (self.policy.scratch or self.clones) / f"{team.team}.team"

    def _refuse_links_out(self, team: Team) -> None:
        """Check the team's files that c3 itself opens, since c3 has the teacher's rights."""
        folder = self.folder(team)
        top = self._root(team) if team.repo else self.upload or folder
        paths = [folder, *(place / rust.MANIFEST for place in (folder, *folder.parents))]
        if team.adapter:
            paths.append(folder / "src" / "bin" / f"{rust.BINARY}.rs")
        if (team.repo or team.dir) and is_python_file(team.agent):
            paths.append(folder / team.agent)
        for path in paths:
            is_teams = Path(os.path.normpath(path)).is_relative_to(os.path.normpath(top))
            if is_teams and leads_out(path, top):
                raise C3Error(f"a symbolic link leads {path} out of the team's files")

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


def _repository_name(source: str) -> str:
    """Its owner and name, which are the same by any protocol."""
    path = posixpath.normpath(unquote(source).replace("\\", "/").replace(":", "/")).lower()
    return "/".join(path.removesuffix(".git").rstrip("/").split("/")[-2:])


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
        with suppress(C3Error):
            return self._git("cat-file", "-t", commit) == "commit"
        return False

    def _hash_in_use(self) -> str | None:
        """None if there is no repository here that git can open, or if it holds a link."""
        inside = self.folder / ".git"
        if not inside.is_dir() or any(path.is_symlink() for path in (inside, *_under(inside))):
            return None
        with suppress(C3Error):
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
        ceiling = {"GIT_CEILING_DIRECTORIES": str(self.folder.parent)}
        policy = Policy(Isolation.NONE, variables=ceiling)
        command = ["git", *options, *arguments]
        try:
            return run_step(f"git {arguments[0]}", command, self.folder, FETCH_SECONDS, policy)
        except C3Error as error:
            if arguments[0] in ("ls-remote", "fetch"):
                raise UnreachableError(error) from None
            raise


def _under(folder: Path) -> Iterator[Path]:
    """Everything in a folder, at any depth, without following a link."""
    for parent, folders, files in os.walk(folder):
        yield from (Path(parent, name) for name in folders + files)


# Running git or a build


def run_step(what: str, command: Command, folder: Path, seconds: int, policy: Policy) -> str:
    """Run it within a time limit, and without a prompt. One string goes to the shell.

    The result is its output. If it fails, the C3Error holds that output.
    """
    variables = {**policy.variables, **dict.fromkeys(_REPOSITORY), **_NEVER_ASK}
    try:
        finished = children.run(command, folder, seconds, replace(policy, variables=variables))
    except OSError as error:
        raise C3Error(f"could not start {what}: {error.strerror}") from None
    if finished.status != 0:
        raise C3Error(f"{what} {finished.ending}\n{_COLOUR.sub('', finished.output)}".strip())
    return finished.output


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
