"""A round robin: how many games there are, who plays them, and on which layouts.

A run is made of cycles, in each of which every pairing plays one layout with both colours. A cycle
is split into matchdays, as a league's season is, and each matchday has a layout of its own. So
there are many layouts, and yet every team meets the same ones.
"""

from collections.abc import Iterator
from itertools import combinations, islice
from math import comb
from typing import NamedTuple

from c3.solver.arena.conditions import Round, rounds
from c3.solver.classroom.tournaments.folder import Run
from c3.solver.games import bits
from c3.solver.games.setup import Setup

USUAL_HOURS = 8  # A night.
MOST_USUAL_GAMES = 48


class ScheduledGame(NamedTuple):
    number: int
    teams: tuple[str, str]  # The first player, then the second.
    round: Round


def round_robin(run: Run) -> Iterator[ScheduledGame]:
    players, supply, number = run.players, rounds_of(run), 0
    # Each layout comes twice in a row: once for each colour.
    while cycle := list(islice(supply, 2 * run.layouts_a_cycle)):
        for side in (0, 1):
            for (i, a), (j, b) in combinations(enumerate(players), 2):
                layout = _matchday(i, j, len(players)) % run.layouts_a_cycle
                yield ScheduledGame(number, (b, a) if side else (a, b), cycle[2 * layout + side])
                number += 1


def rounds_of(run: Run) -> Iterator[Round]:
    return rounds(run.setup, run.games * run.layouts_a_cycle, run.seed, run.openings)


def cycle_of(number: int, teams: int) -> int:
    """Which cycle the game of that number is in."""
    return number // (teams * (teams - 1))


def matchdays(teams: int) -> int:
    """With an odd number of teams, one of them rests on each matchday."""
    return teams if teams % 2 else teams - 1


def _matchday(i: int, j: int, teams: int) -> int:
    """When team i meets a later team j. The last of an even number meets whoever would rest."""
    days = matchdays(teams)
    return (i + (i if j == days else j)) % days


def usual_games(setup: Setup, openings: int, time_ms: int, teams: int) -> int:
    """As many games for each pairing as surely fit in a night, if they can differ at all."""
    if not (setup.random_walls or openings):
        return 2
    cycle_seconds = 2 * comb(teams, 2) * longest_game_seconds(setup, openings, time_ms)
    return min(MOST_USUAL_GAMES, 2 * max(1, int(USUAL_HOURS * 3600 / cycle_seconds)))


def longest_game_seconds(setup: Setup, openings: int, time_ms: int) -> float:
    """How long a game takes if it fills the board, and every move uses its whole clock."""
    return (bits.count(setup.game.cells) - setup.random_walls - openings) * time_ms / 1000
