"""A round robin: which games there are, and playing them side by side."""

from collections.abc import Generator
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from c3.solver.agents.registry import maker_of
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games import bits
from c3.solver.games.setup import Setup
from c3.solver.matches.conditions import Round, rounds
from c3.solver.matches.entrants import Entrant, play_round
from c3.solver.matches.records import Record
from c3.solver.system.workers import map_unordered
from c3.solver.tournaments.checkout import READY, agent_folder
from c3.solver.tournaments.run_folder import Run


class Seat(NamedTuple):
    """An entrant, in a form that can be sent to another process."""

    name: str
    agent: str
    folder: Path


class Fixture(NamedTuple):
    number: int
    a: Seat
    b: Seat
    round: Round
    time_ms: int
    db: Path


def seats(run: Run, home: Path, clones: Path) -> list[Seat]:
    """The teams that can play."""
    return [
        Seat(team.team, team.agent, agent_folder(team, home, clones))
        for team, checkout in zip(run.teams, run.checkouts, strict=True)
        if checkout.status == READY
    ]


def round_robin(run: Run, players: list[Seat], db: Path) -> list[Fixture]:
    """Every pairing plays the same rounds."""
    pairings = list(combinations(players, 2))
    games = (
        (*pair, round_) for round_ in rounds(run.setup, run.games, run.seed) for pair in pairings
    )
    return [Fixture(number, *game, run.time_ms, db) for number, game in enumerate(games)]


def trials(run: Run, players: list[Seat], db: Path) -> list[Fixture]:
    """One game for each team, against `random`."""
    round_, sparring = next(rounds(run.setup, 2, run.seed)), Seat("random", "random", Path())
    return [Fixture(n, seat, sparring, round_, run.time_ms, db) for n, seat in enumerate(players)]


def worst_case_seconds(setup: Setup, games: int, time_ms: int) -> float:
    """How long some games take in series if every move uses its whole clock."""
    return games * (bits.count(setup.game.cells) - setup.random_walls) * time_ms / 1000


def play_all(fixtures: list[Fixture], jobs: int) -> Generator[Record, None, None]:
    """Each game as it ends. Processes, since threads would spend each other's clocks."""
    if jobs == 1:
        yield from map(_play, fixtures)
    else:
        yield from map_unordered(_play, fixtures, jobs)


def _play(fixture: Fixture) -> Record:
    a, b = (
        Entrant(seat.name, maker_of(seat.agent, seat.folder)) for seat in (fixture.a, fixture.b)
    )
    record = play_round(a, b, fixture.round, fixture.time_ms, _evaluator(fixture.db))
    return record._replace(number=fixture.number)


@cache
def _evaluator(db: Path) -> Evaluator:
    """On one core, as a team's agent is. A bad table only costs time, since search takes over."""
    return Evaluator(db, jobs=1, on_bad_table=lambda _: None)
