"""Fetch and build each team's code, apart from the others' and on the same terms."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from c3.solver.agents import cargo, rust
from c3.solver.agents.outside import OutsideAgent
from c3.solver.agents.registry import Maker, command_of, maker_of, resolve
from c3.solver.errors import C3Error
from c3.solver.tournaments.censor import Censor
from c3.solver.tournaments.classroom import NO_REPO
from c3.solver.tournaments.clone import Clone
from c3.solver.tournaments.roster import Team
from c3.solver.tournaments.steps import abridged, run_step

BUILD_SECONDS = 600
READY = "ok"


class Checkout(NamedTuple):
    """How preparing a team went."""

    status: str  # READY, "fetch failed" or "build failed".
    commit: str = ""
    detail: str = ""  # Fit to publish.


class Workshop(NamedTuple):
    """Where, and how, teams are built. Both paths are absolute."""

    home: Path  # The roster's folder.
    clones: Path
    profile: str = cargo.DEFAULT_PROFILE

    def prepare(self, team: Team, commit: str = "") -> Checkout:
        """Get the branch's newest commit, or go back to an earlier one, and build it."""
        failure = "fetch failed"
        try:
            if team.repo == NO_REPO:
                raise C3Error("the export lists no repository")
            if team.repo:
                commit = Clone(self.clones / team.team, self._repository(team)).update(
                    team.branch, commit
                )
            failure = "build failed"
            self._build(team)
        except (C3Error, OSError) as error:
            return Checkout(failure, commit, abridged(self.censor(team)(str(error))))
        return Checkout(READY, commit)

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
        )

    def _root(self, team: Team) -> Path:
        return self.clones / team.team if team.repo else self.home

    def _repository(self, team: Team) -> str:
        local = self.home / team.repo
        return str(local) if os.path.exists(local) else team.repo  # noqa: PTH110 (never raises)

    def _build(self, team: Team) -> None:
        folder = self.folder(team)
        if not folder.is_dir():
            raise C3Error(f"there is no folder {team.dir}")
        if team.adapter:
            rust.add_adapter(folder)
        if team.build:
            run_step("the build", team.build, folder, BUILD_SECONDS, self._environment(team))
        if team.agent:
            resolve(team.agent, folder)

    def _environment(self, team: Team) -> dict[str, str]:
        folder = self.folder(team)
        if (team.build, team.agent) == (rust.BUILD_COMMAND, rust.AGENT_SPEC):
            # A folder of its own, since every adapter's binary has the same name.
            place = hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]
            return cargo.environment(self.clones / f".{team.team}-{place}", self.profile)
        # The teacher's own commands may name a profile, and a path under the usual target folder.
        asked = cargo.profile_asked(f"{team.build} {team.agent}")
        profile = asked if self.profile == cargo.DEFAULT_PROFILE else self.profile
        return cargo.environment(cargo.usual_target(folder), profile)
