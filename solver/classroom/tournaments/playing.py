"""Play many games side by side, without waiting in each for an agent that never gets ready."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import partial
from operator import call
from typing import TypeVar

from c3.solver.classroom.roster import Team
from c3.solver.classroom.tournaments.fixtures import Fixture
from c3.solver.classroom.tournaments.umpire import Outcome, Umpire
from c3.solver.errors import Notice, OnNotice
from c3.solver.games.game import Game
from c3.solver.system.workers import map_in_workers

STALLS_ALLOWED = 2  # In a row. One may be the machine's fault.

Result = TypeVar("Result")


class Venue:
    def __init__(self, umpire: Umpire, jobs: int, on_notice: OnNotice) -> None:
        self._umpire, self._jobs, self._on_notice = umpire, jobs, on_notice
        self._stalls: Counter[str] = Counter()
        self._benched: dict[str, str] = {}  # With the cause.

    def call_roll(self, teams: list[Team], game: Game) -> None:
        """Start each agent alone, before games that run side by side can all wait for one."""
        while teams:
            tasks = (partial(_answer, self._umpire, team, game) for team in teams)
            with closing(self._results(tasks)) as answers:
                for name, stall in answers:
                    self._note(name, stall)
            teams = [team for team in teams if 0 < self._stalls[team.team] < STALLS_ALLOWED]

    def play(self, fixtures: Iterable[Fixture]) -> Generator[Outcome, None, None]:
        """Each game as it ends."""
        tasks = (partial(self._umpire.play, fixture, self._benched) for fixture in fixtures)
        with closing(self._results(tasks)) as outcomes:
            for outcome in outcomes:
                for name in outcome.record.names:
                    self._note(name, outcome.stalled.get(name))
                yield outcome
        self._umpire.leave()

    def _note(self, name: str, stall: str | None) -> None:
        if name in self._benched:
            return
        self._stalls[name] = self._stalls[name] + 1 if stall else 0
        if stall and self._stalls[name] == STALLS_ALLOWED:
            self._benched[name] = stall
            self._on_notice(Notice(f"{name} forfeits its games unasked, as it was twice {stall}"))

    def _results(self, tasks: Iterable[Callable[[], Result]]) -> Generator[Result, None, None]:
        """In processes, since threads would spend each other's clocks."""
        return map_in_workers(call, tasks, self._jobs)


def _answer(umpire: Umpire, team: Team, game: Game) -> tuple[str, str | None]:
    return team.team, umpire.stall(team, game)
