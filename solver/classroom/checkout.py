"""From a row of the roster to an agent that can play: fetch the team's code, copy it, build it.

c3 runs git with the teacher's rights, so a confined team builds and plays in a copy of its clone.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, cast

from c3.solver.arena.agents import rust
from c3.solver.arena.agents.outside import OutsideAgent
from c3.solver.arena.agents.registry import command_of, is_python_file, require_files
from c3.solver.classroom import cargo
from c3.solver.classroom.causes import abridged, build_cause
from c3.solver.classroom.censor import Censor, secrets_in, without_credentials
from c3.solver.classroom.confinement import local_files, places_of, whole_folder
from c3.solver.classroom.git import (
    COMMIT,
    MAX_CLONE_BYTES,
    Clone,
    UnreachableError,
    repository_name,
)
from c3.solver.classroom.roster import NO_REPO, Team
from c3.solver.classroom.steps import (
    SERVERS_FAULT,
    StepError,
    lacking_tool,
    programs_in,
    require_installed,
    run_build,
)
from c3.solver.errors import C3Error
from c3.solver.system.faults import MachineError, require_room, shortages_as_faults
from c3.solver.system.processes import find_program
from c3.solver.system.sandbox.disk import size_of
from c3.solver.system.sandbox.policy import Command, Isolation, Policy, shell_words
from c3.solver.system.sandbox.scratch import leads_out, remove_folder

COPY = "files"  # In a team's scratch folder.

# How preparing a team went.
READY = "ok"
LAST_FETCHED = "last fetched commit"  # Ready too, though its repository could not be reached.
FETCH_FAILED = "fetch failed"
BUILD_FAILED = "build failed"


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

    @property
    def is_teams_fault(self) -> bool:
        """Whether it failed for a reason that may count against the team."""
        return self.status == BUILD_FAILED and SERVERS_FAULT not in self.detail.partition("\n")[0]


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
        A fault of this computer, such as a full disk, is a MachineError.
        """
        status, detail, failure, program = READY, "", FETCH_FAILED, None
        try:
            with shortages_as_faults():
                try:
                    commit = self.fetch(team, commit)
                except UnreachableError as error:
                    if not (or_last and (last := self._last_fetched(team))):
                        raise
                    commit = self.fetch(team, last)
                    status, detail = LAST_FETCHED, str(error)
                failure = BUILD_FAILED
                program = self._program(team)
        except MachineError:
            raise
        except (C3Error, OSError, RuntimeError) as error:  # The last: a loop of links or folders.
            status, detail = failure, str(error).encode(errors="replace").decode()
            if self.clones.exists():
                require_room(self.clones)  # Git does not say when that is why it failed.
            with suppress(OSError, RecursionError):
                remove_folder(self._scratch(team))  # The others may need the room.
        detail = detail and abridged(self.censor(team).for_team(detail))
        return Checkout(status, commit, detail, program)

    def fetch(self, team: Team, commit: str = "") -> str:
        """Check out that commit, or else the newest, and return it. A local team has none."""
        if team.repo == NO_REPO:
            raise C3Error("the roster lists no repository")
        if not team.repo:
            return ""
        most_bytes = max(MAX_CLONE_BYTES, self.policy.disk or 0)
        clone = Clone(self._root(team), self._repository(team), most_bytes)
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

    def _program(self, team: Team) -> Program | None:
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
            build = build or cargo.build_for(command)  # So that no game waits for it.
        if build or not is_python_file(team.agent):
            policy = self._with_cargo(team, policy)
        if team.adapter:
            rust.add_adapter(folder, top if team.repo or self.upload else None)
        if build:
            policy = self._build(team, build, folder, top, policy)
        if policy.disk and policy.write:  # Even on a small disk, no team can take all the room.
            half_the_disk = shutil.disk_usage(top).total // 2
            policy = replace(policy, disk=min(policy.disk, size_of(policy.write) + half_the_disk))
        if not command:  # With no agent, the built folder is a submission to grade.
            return None if team.agent else Program([], folder, policy)
        if not find_program(command[0], folder):
            for program in programs_in(command):
                require_installed(program)
        require_files(team.agent, command, folder)
        return Program(command, folder, policy)

    def _build(self, team: Team, build: Command, folder: Path, top: Path, policy: Policy) -> Policy:
        """Returns the policy to play under. A failure's first line gains its place in the code."""
        is_offline = policy.isolation is Isolation.SANDBOX and not policy.build_network
        no_crates = None
        if is_offline and (manifest := cargo.manifest_for(build, folder, top)):
            crates = self._cache(team, "crates")
            policy = cargo.offline_policy(policy, crates)
            try:
                cargo.download_crates(manifest, top, crates, policy)
            except StepError as error:
                no_crates = error  # The team may have brought its own, or last night's may do.
        try:
            run_build("the build", build, folder, replace(policy, network=not is_offline))
        except StepError as error:
            if "cargo" in programs_in(build):
                cargo.require_toolchain(policy)
            raise self._explained(team, no_crates, error, [folder, top]) from None
        return policy

    def _explained(
        self, team: Team, no_crates: StepError | None, failure: StepError, folders: list[Path]
    ) -> StepError:
        """The failure, with all that may be published of it in its first line."""
        folders += filter(None, [cargo.workspace_of(folders[0])])  # Where rustc's paths start.
        place = build_cause(self.censor(team)(failure.output), folders)
        if no_crates and not place.startswith(("error", "panic")):
            return no_crates
        if tool := lacking_tool(failure.output) or cargo.lacking_toolchain(failure.output):
            place = f"it needs {tool}, which is not installed; {SERVERS_FAULT}"
        cause = str(failure).partition("\n")[0]
        return StepError(f"{cause}: {place}\n{failure.output}") if place else failure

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
        folder = files.copy_to(target, policy)
        moved = {word: target / path.relative_to(files.top) for word, path in files.named.items()}
        command = [
            str(moved[word]) if word in moved and Path(word).is_absolute() else word
            for word in command
        ]
        # The teacher may name a script of their own, by its full path.
        scripts = [Path(word) for word in (*command, *shell_words(team.build))]
        scripts = [path for path in scripts if path.is_absolute() and os.path.isfile(path)]  # noqa: PTH113 (never raises)
        scripts = [path for path in scripts if not leads_out(path, path.parent)]
        read = (*policy.read, *(path for path in scripts if not path.is_relative_to(target)))
        return Program(
            command, folder, replace(policy, read=read, write=(target,), originals=files.folder)
        )

    def _with_cargo(self, team: Team, policy: Policy) -> Policy:
        """The agent gets its build's variables too, or `cargo run` would build it anew."""
        cache = self._cache(team, "cargo")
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
        if policy.disk and size_of([cache]) > policy.disk // 2:
            remove_folder(cache)  # Cargo never deletes what earlier nights built.
        cache.mkdir(parents=True, exist_ok=True)
        variables |= cargo.source_variables() | {"CARGO_HOME": str(cache / "home")}
        # A student's folder may hold a configuration too, so only the roster's counts.
        sources = cargo.share_sources(self.home if self.teams else Path.home(), self._scratch(team))
        read, write = (*policy.read, *sources), (*policy.write, cache)
        return replace(policy, read=read, write=write, variables=variables)

    def _refuse_rivals_code(self, team: Team, clone: Clone) -> None:
        """The standings show each team's commit, and a submodule could ask for that one."""
        for commit, url in clone.submodules():
            for rival in self.teams:
                source = repository_name(self._repository(rival))
                if rival.repo and source != repository_name(clone.source):
                    theirs = Clone(self._root(rival), "")
                    if source == repository_name(url) or theirs.has(commit):
                        raise C3Error(f"a submodule holds the code of {rival.team}")

    def _cache(self, team: Team, kind: str) -> Path:
        """A folder that the team keeps from run to run."""
        return self.clones / f".{team.team}-{fingerprint(team.repo, team.dir)}.{kind}"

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
