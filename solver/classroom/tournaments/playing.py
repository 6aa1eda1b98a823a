"""Play a tournament's games, and keep what may be published apart from what agents printed."""

import random
import time
from collections import Counter
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from c3.solver.arena.agents.base import Agent, Forfeit, NotReady
from c3.solver.arena.agents.outside import OutsideAgent
from c3.solver.arena.agents.registry import resolve
from c3.solver.arena.conditions import Round
from c3.solver.arena.records import LAST_WORDS, Record
from c3.solver.arena.referee import first_move_fault, never_ready, play_game, ready_alone
from c3.solver.classroom.causes import forfeit_cause, is_plain
from c3.solver.classroom.censor import Censor
from c3.solver.classroom.checkout import Program
from c3.solver.classroom.tournaments.folder import Printed
from c3.solver.classroom.tournaments.schedule import ScheduledGame
from c3.solver.errors import Notice, OnNotice, ignore
from c3.solver.evaluation.evaluator import forget_shared_evaluators, shared_evaluator
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.system.faults import MachineError
from c3.solver.system.sandbox.advice import ADVICE
from c3.solver.system.workers import map_in_workers

STALLS_ALLOWED = 2  # In a row. One may be the machine's fault.
RETRIES = 3
RETRY_SECONDS = 1  # At most.


class Contestant(NamedTuple):
    """All that a worker process needs to make a team's agent."""

    entry: Program | str  # Or the name of a built-in agent.
    censor: Censor
    db: Path
    benched_for: str = ""  # Why it is no longer waited for, if it is not.

    @property
    def agent_file(self) -> str:
        """The last word of its command, which for a Python agent is its file."""
        return "" if isinstance(self.entry, str) else Path(self.entry.command[-1]).name

    def agent(self) -> Agent:
        if self.benched_for:
            return BenchedAgent(self.benched_for)
        make = resolve(self.entry) if isinstance(self.entry, str) else self.entry.make
        return make(shared_evaluator(self.db, 1, ignore))


class BenchedAgent(Agent):
    """Forfeits at once, in the place of an agent that never gets ready."""

    def __init__(self, cause: str) -> None:
        self._cause = cause

    def start(self, game: Game, seed: str) -> None:
        raise NotReady("timeout", self._cause)


class GameResult(NamedTuple):
    record: Record  # Fit to publish. The rest is not.
    printed: Printed
    faults: dict[int, str]  # For each side that forfeits: the cause, and its last output.
    stalled: list[int]  # The sides that were waited for in vain to get ready.


def play_games(
    games: Iterable[ScheduledGame],
    contestants: Mapping[str, Contestant],
    time_ms: int,
    jobs: int,
    on_notice: OnNotice,
    *,
    roll_call: Game | None = None,
) -> Generator[GameResult, None, None]:
    """Each game, in order. An agent that stalls twice in a row forfeits the rest unasked.

    A `roll_call` first starts each agent alone, so that many games do not wait for the same one.
    """
    contestants = dict(contestants)
    stalls: Counter[str] = Counter()
    advised: set[str] = set()  # The teams of whose confinement the teacher has been told.

    def note(name: str, stall: str) -> None:
        stalls[name] = stalls[name] + 1 if stall else 0
        if stalls[name] == STALLS_ALLOWED and not contestants[name].benched_for:
            contestants[name] = contestants[name]._replace(benched_for=stall)
            on_notice(Notice(f"{name} forfeits its games unasked, as it was twice {stall}"))

    called = list(contestants) if roll_call else []
    while roll_call and called:
        waiting = [contestants[name] for name in called]
        with closing(map_in_workers(partial(_stall_of, roll_call), waiting, jobs)) as answers:
            for name, stall in zip(called, answers, strict=True):
                note(name, stall)
        called = [name for name in called if 0 < stalls[name] < STALLS_ALLOWED]

    tasks = ((game, [contestants[name] for name in game.teams]) for game in games)
    with closing(map_in_workers(partial(_play_patiently, time_ms), tasks, jobs)) as results:
        for result in results:
            for side, name in enumerate(result.record.names):
                note(name, result.faults[side] if side in result.stalled else "")
                last_line = result.faults.get(side, "").rpartition("\n")[2]
                if last_line.startswith(ADVICE) and name not in advised:
                    advised.add(name)
                    on_notice(Notice(f"{name}: {last_line.removeprefix(ADVICE)}"))
            yield result
    forget_shared_evaluators()  # The review will need that memory.


def _stall_of(game: Game, contestant: Contestant) -> str:
    """The forfeit of an agent that neither gets ready nor ends in the time that it has, or ""."""
    try:
        if isinstance(agent := contestant.agent(), OutsideAgent):
            with ready_alone(agent, game, ""):
                pass
    except Forfeit as forfeit:
        if _is_stall(forfeit):
            return contestant.censor(str(forfeit))
    except MachineError:
        pass  # If it lasts, the first game will meet it.
    return ""


def _play_patiently(time_ms: int, task: tuple[ScheduledGame, list[Contestant]]) -> GameResult:
    """A team in a game beside this one may fill the disk for a moment, before it is stopped."""
    for _ in range(RETRIES):
        try:
            return _play(time_ms, task)
        except MachineError:
            time.sleep(random.uniform(0, RETRY_SECONDS))  # So that two games do not meet again.
    return _play(time_ms, task)


def _play(time_ms: int, task: tuple[ScheduledGame, list[Contestant]]) -> GameResult:
    (number, names, round_), sides = task
    agents = sides[0].agent(), sides[1].agent()
    record = play_game(_start_of(round_), names, agents, time_ms, round_.seed)
    printed = [agent.take_output() for agent in agents]

    forfeits: dict[int, Forfeit] = {}
    if record.ending != "played" and (winner := record.winner) is not None:
        kind = NotReady if never_ready(record) else Forfeit
        forfeits[1 - winner] = kind(record.ending, record.detail)
        if forfeit := _forfeit_of_untried(winner, sides[winner].agent(), record, time_ms):
            forfeits[winner] = forfeit
    faults = {side: sides[side].censor.for_team(str(forfeits[side])) for side in sorted(forfeits)}
    for side, forfeit in forfeits.items():
        printed[side] = str(forfeit).partition(LAST_WORDS)[2]

    causes = {side: forfeit_cause(fault, sides[side].agent_file) for side, fault in faults.items()}
    returned = tuple(value if is_plain(value) else "" for value in record.returned)
    record = record._replace(number=number, detail="".join(causes.values()), returned=returned)
    if len(forfeits) == 2:
        record = record._replace(
            winner=None,
            detail="\n".join(f"{names[side]}: {cause}" for side, cause in causes.items()),
            endings=(forfeits[0].ending, forfeits[1].ending),
        )
    stalled = [side for side, forfeit in forfeits.items() if _is_stall(forfeit)]
    output = sides[0].censor(printed[0]), sides[1].censor(printed[1])
    return GameResult(record, output, faults, stalled)


def _start_of(round_: Round) -> Position:
    return round_.start or Position(round_.game)


def _forfeit_of_untried(side: int, agent: Agent, record: Record, time_ms: int) -> Forfeit | None:
    """A team that won before its first move must show that it could have made one."""
    has_moved = any(record.side_of(index) == side for index in range(len(record.moves)))
    if has_moved or not isinstance(agent, OutsideAgent | BenchedAgent):
        return None
    start = record.start
    candidates = (start, *map(start.play, start.moves()))
    turn = next((one for one in candidates if one.ply & 1 == side and not one.is_over), start)
    return first_move_fault(agent, turn, time_ms, "")


def _is_stall(forfeit: Forfeit) -> bool:
    return isinstance(forfeit, NotReady) and forfeit.ending == "timeout"
