"""The flags that `grade` and `tournament` share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, NamedTuple, cast

from typer import Option

from c3.cli.advice import spell
from c3.cli.options import spread_flags
from c3.solver.classroom.cargo import DEFAULT_PROFILE
from c3.solver.classroom.options import TeamOptions


class TeamFlags(NamedTuple):
    agent: Annotated[
        str, Option("--agent", metavar="AGENT", help="For rows that name no agent.")
    ] = ""
    repo: Annotated[
        str, Option(metavar="PATTERN", help="For rows that name none; {username} is filled in.")
    ] = ""
    branch: Annotated[
        str, Option(metavar="NAME", help="For rows that name none; HEAD is the default branch.")
    ] = ""
    dir: Annotated[
        str,
        Option("--dir", metavar="DIR", help="The folder in a repository, for rows that name none."),
    ] = ""
    build: Annotated[str, Option(metavar="COMMAND", help="For rows that have no build.")] = ""
    adapter: Annotated[
        bool, Option("--adapter", help="Add the Rust adapter to each team's crate.")
    ] = False
    profile: Annotated[
        str, Option(metavar="NAME", help="For all Rust teams: dev, or release to optimise.")
    ] = DEFAULT_PROFILE
    unconfined: Annotated[
        bool, Option("--unconfined", help="Run other people's code with your own rights.")
    ] = False
    allow: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Let confined code read this too; may be repeated."),
    ] = None
    agent_memory: Annotated[
        str | None, Option(metavar="SIZE", help="The most that a team may use; 2GiB by default.")
    ] = None
    agent_disk: Annotated[
        str | None, Option(metavar="SIZE", help="The cap on all a team's files; 1GiB by default.")
    ] = None
    build_network: Annotated[
        bool, Option("--build-network", help="Let the teams' builds use the network.")
    ] = False

    def options(self) -> TeamOptions:
        """As the library's keyword arguments."""
        return cast(TeamOptions, self._asdict() | {"allow": self.allow or (), "spell": spell})


def takes_team_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer a command's parameter `teams` as one option for each of its fields."""
    return spread_flags(command, "teams", TeamFlags)
