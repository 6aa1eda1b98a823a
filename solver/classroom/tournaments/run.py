"""What a run pins when it begins, and how that is stored."""

import json
import os
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from c3.solver.arena.agents.rust import DEFAULT_PROFILE
from c3.solver.classroom.checkout import Checkout
from c3.solver.classroom.roster import Team
from c3.solver.classroom.tournaments.censor import without_credentials
from c3.solver.errors import C3Error, Retry
from c3.solver.games.game import new_game
from c3.solver.games.setup import Setup
from c3.solver.system.files import whole_file
from c3.solver.tables.table import describe_rules

RUN_FORMAT = 2
# What each format that we read leaves unsaid.
_IMPLIED: dict[int, dict[str, Any]] = {1: {"paired_by_name": False}, 2: {}}


class Run(NamedTuple):
    """All that decides a run's games."""

    started: str  # Local time, in ISO 8601.
    setup: Setup
    games: int
    time_ms: int
    seed: int
    teams: list[Team]
    checkouts: list[Checkout]  # One for each team.
    finished: bool = False
    openings: int = 0
    profile: str = DEFAULT_PROFILE
    show_output: bool = False
    paired_by_name: bool = True  # Or else in the order of `teams`.


class DamagedRunError(C3Error):
    def __init__(self, path: Path, cause: object) -> None:
        advice = "; mend it, or add ", Retry(fresh=True), " to archive its games and start anew"
        super().__init__(f"{path} is damaged ({cause})", *advice)


def as_pinned(team: Team) -> Team:
    """Tokens are not stored: a resumed run takes them from its roster, so they may be renewed."""
    return team._replace(
        agent=without_credentials(team.agent),
        repo=without_credentials(team.repo),
        build=without_credentials(team.build),
    )


def write_run(path: Path, run: Run) -> None:
    fields: dict[str, Any] = {"format": RUN_FORMAT, **run._asdict()}
    del fields["setup"]
    fields |= {
        "teams": [as_pinned(team)._asdict() for team in run.teams],
        "checkouts": [checkout._asdict() for checkout in run.checkouts],
        "rules": describe_rules(run.setup.game),
        "random_walls": run.setup.random_walls,
    }
    with whole_file(path) as file:
        file.write(json.dumps(fields, indent=1).encode())
        file.flush()
        os.fsync(file.fileno())  # Or a power cut may keep the new name and lose the content.


def read_run(path: Path) -> Run:
    try:
        fields = json.loads(path.read_bytes())
        if (version := fields.pop("format")) not in _IMPLIED:
            raise C3Error(f"{path} has format {version}, but this c3 reads up to {RUN_FORMAT}")
        setup = Setup(new_game(**fields.pop("rules")), fields.pop("random_walls"))
        teams = [Team(**team) for team in fields.pop("teams")]
        checkouts = [Checkout(**checkout) for checkout in fields.pop("checkouts")]
        run = Run(setup=setup, teams=teams, checkouts=checkouts, **_IMPLIED[version] | fields)
        for part in (run, *teams, *checkouts):
            _check_types(part)
        datetime.fromisoformat(run.started)
        if len(teams) != len(checkouts):
            raise ValueError("each team needs one checkout")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise DamagedRunError(path, error) from None
    return run


def _check_types(part: object) -> None:
    for name, kind in type(part).__annotations__.items():
        if kind in (int, str, bool) and type(getattr(part, name)) is not kind:
            raise TypeError(f"{name} is not of type {kind.__name__}")
