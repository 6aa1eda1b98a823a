"""One game of a tournament, with a result that is fit to count and to publish."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from c3.solver.arena.agents.base import Agent, Forfeit, NotReady
from c3.solver.arena.agents.outside import OutsideAgent
from c3.solver.arena.records import Record
from c3.solver.arena.referee import first_move_fault, never_ready, play_game, ready_alone
from c3.solver.classroom.checkout import Workshop
from c3.solver.classroom.roster import Team
from c3.solver.classroom.tournaments.fixtures import Fixture
from c3.solver.classroom.tournaments.saved_games import Printed
from c3.solver.errors import ignore
from c3.solver.evaluation.evaluator import forget_shared_evaluators, shared_evaluator
from c3.solver.games.game import Game
from c3.solver.games.position import Position

_LAST_WORDS = "; its output ended:\n"


class Outcome(NamedTuple):
    record: Record
    printed: Printed
    stalled: dict[str, str]  # The teams that were waited for in vain to get ready, with why.


class Benched(Agent):
    """Stands in for an agent that is no longer waited for."""

    def __init__(self, cause: str) -> None:
        self._cause = cause

    def start(self, game: Game, seed: str) -> None:
        raise NotReady("timeout", self._cause)


class Umpire(NamedTuple):
    workshop: Workshop
    time_ms: int
    db: Path

    def stall(self, team: Team, game: Game) -> str | None:
        """What an agent said, if it neither got ready nor ended in the time that it has."""
        try:
            if isinstance(agent := self._agent(team, {}), OutsideAgent):
                with ready_alone(agent, game, ""):
                    pass
        except Forfeit as forfeit:
            return self.workshop.censor(team)(str(forfeit)) if _is_stall(forfeit) else None
        return None

    def play(self, fixture: Fixture, benched: Mapping[str, str]) -> Outcome:
        number, teams, round_ = fixture
        names = teams[0].team, teams[1].team
        agents = self._agent(teams[0], benched), self._agent(teams[1], benched)
        record = play_game(round_.start or round_.game, names, agents, self.time_ms, round_.seed)
        record, printed = record._replace(number=number), [a.take_output() for a in agents]
        faults: dict[int, Forfeit] = {}
        if record.ending != "played" and (winner := record.winner) is not None:
            kind = NotReady if never_ready(record) else Forfeit
            faults[1 - winner] = kind(record.ending, record.detail)
            if fault := self._untried_fault(record, winner, self._agent(teams[winner], benched)):
                faults[winner] = fault

        details = {}
        for side, team in enumerate(teams):
            if side in faults:
                details[side] = self.workshop.censor(team)(str(faults[side]))
                printed[side] = str(faults[side]).partition(_LAST_WORDS)[2]
            if printed[side]:
                printed[side] = self.workshop.censor(team)(printed[side])
        if len(faults) == 2:
            both = "\n".join(f"{names[side]}: {detail}" for side, detail in details.items())
            record = record._replace(winner=None, detail=both)
        else:
            record = record._replace(detail="".join(details.values()))
        stalled = {names[side]: details[side] for side in faults if _is_stall(faults[side])}
        return Outcome(record, (printed[0], printed[1]), stalled)

    def leave(self) -> None:
        """Free the memory of the built-in agents' searches, before the review takes as much."""
        forget_shared_evaluators()

    def _untried_fault(self, record: Record, winner: int, agent: Agent) -> Forfeit | None:
        """A team that won before its first move must show that it could have made one."""
        has_moved = any(record.side_of(index) == winner for index in range(len(record.moves)))
        if has_moved or not isinstance(agent, OutsideAgent | Benched):
            return None
        return first_move_fault(agent, _turn_of(winner, record.start), self.time_ms, "")

    def _agent(self, team: Team, benched: Mapping[str, str]) -> Agent:
        if team.team in benched:
            return Benched(benched[team.team])
        return self.workshop.maker(team)(shared_evaluator(self.db, 1, ignore))


def _is_stall(forfeit: Forfeit) -> bool:
    return isinstance(forfeit, NotReady) and forfeit.ending == "timeout"


def _turn_of(side: int, start: Position) -> Position:
    """A position in which a side could have been asked for its first move."""
    candidates = (start, *map(start.play, start.moves()))
    return next((one for one in candidates if one.ply & 1 == side and not one.is_over), start)
