"""A round robin: which games there are, and in what order."""

from collections.abc import Iterator
from itertools import combinations
from math import comb
from typing import NamedTuple

from c3.solver.arena.conditions import Round, rounds
from c3.solver.classroom.checkout import READY
from c3.solver.classroom.roster import Team
from c3.solver.classroom.tournaments.run import Run
from c3.solver.games import bits

SPARRING_PARTNER = Team("random", "random", "", "", "", "", reference=False, adapter=False)


class Fixture(NamedTuple):
    number: int
    teams: tuple[Team, Team]  # The first player's, then the second's.
    round: Round


def players(run: Run) -> list[Team]:
    """The teams that can play."""
    entries = zip(run.teams, run.checkouts, strict=True)
    return [team for team, checkout in entries if checkout.status == READY]


def rounds_of(run: Run) -> Iterator[Round]:
    return rounds(run.setup, run.games, run.seed, run.openings)


def round_robin(run: Run) -> Iterator[Fixture]:
    """Every pairing plays the same rounds. Which team of it is named first decides its seeds."""
    teams = players(run)
    if run.paired_by_name:
        teams.sort(key=lambda team: team.team.lower())
    games = (
        ((b, a) if round_.side else (a, b), round_)
        for round_ in rounds_of(run)
        for a, b in combinations(teams, 2)
    )
    return (Fixture(number, *game) for number, game in enumerate(games))


def round_robin_size(teams: int, games: int) -> int:
    return comb(teams, 2) * games


def trials(run: Run) -> list[Fixture]:
    """One game for each team, as the first player."""
    round_ = next(rounds_of(run))
    return [Fixture(n, (team, SPARRING_PARTNER), round_) for n, team in enumerate(players(run))]


def worst_case_seconds(run: Run, games: int) -> float:
    """How long some games take in series if every move uses its whole clock."""
    moves = bits.count(run.setup.game.cells) - run.setup.random_walls - run.openings
    return games * moves * run.time_ms / 1000
