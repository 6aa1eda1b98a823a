"""Play a tournament's games, and keep what may be published apart from what agents printed."""

import re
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
from c3.solver.classroom.censor import Censor
from c3.solver.classroom.checkout import Program
from c3.solver.classroom.tournaments.folder import Printed
from c3.solver.classroom.tournaments.schedule import ScheduledGame
from c3.solver.errors import Notice, OnNotice, ignore
from c3.solver.evaluation.evaluator import forget_shared_evaluators, shared_evaluator
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.system.hosting import SOLVER_IS_CLOSED
from c3.solver.system.sandbox.policy import ADVICE
from c3.solver.system.workers import map_in_workers

STALLS_ALLOWED = 2  # In a row. One may be the machine's fault.


class Contestant(NamedTuple):
    """All that a worker process needs to make a team's agent."""

    entry: Program | str  # Or the name of a built-in agent.
    censor: Censor
    db: Path
    benched_for: str = ""  # Why it is no longer waited for, if it is not.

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
    with closing(map_in_workers(partial(_play, time_ms), tasks, jobs)) as results:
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
    return ""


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

    causes = {side: public_cause(fault) for side, fault in faults.items()}
    returned = tuple(value if _is_plain(value) else "" for value in record.returned)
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


# What may be published of a forfeit

_PLAIN_VALUE = re.compile(
    r"(?:[-+()\[\], ]|\.\d*|\d{1,4}(?!\d)|None|True|False|inf|nan|array|np\.(?:int|float)\d\d)*+"
)
_RETURNED = re.compile(r"(?<=it returned ).*(?=, which (?:is not|was read))")
_ANSWER = re.compile(r"""^['"].*(?= is not a (?:column|row))""")
_FILE = r"[\w./\\ ()-]{1,200}"
# The censor has put "..." before each file that is not the team's own.
_PYTHON_FRAME = re.compile(rf'^  File "(?!\.\.\.)({_FILE}\.py)", line (\d{{1,6}})\b', re.M)
_PYTHON_ERROR = re.compile(r'^  File ".*\n(?: .*\n)*+(?:[\w<>]+\.)*([A-Z_]\w{0,59})(?::|$)', re.M)
_RUST_PANIC = re.compile(rf"^thread .* panicked at ({_FILE}\.rs):(\d{{1,6}}):", re.M)
_KNOWN_WORDS = {
    "has overflowed its stack": "stack overflow",
    "defines no solve(": "it defines no solve function",
}


def public_cause(fault: str) -> str:
    """One line with the cause of a forfeit, and none of the agent's own words."""
    cause, _, output = fault.partition(LAST_WORDS)
    cause = " ".join(cause.split())
    if _RETURNED.search(cause) or cause.startswith("there is no"):
        cause = _RETURNED.sub(lambda value: value[0] if _is_plain(value[0]) else "a value", cause)
        cause = re.sub(r"\d{5,}", "...", cause)
    cause = _ANSWER.sub("its answer", cause)
    has_ended = "exited with" in cause or "was killed" in cause
    if has_ended and (crash := _crash_in(output)):
        cause = f"{cause}: {crash}"
    return f"{cause}; {SOLVER_IS_CLOSED}" if has_ended and SOLVER_IS_CLOSED in output else cause


def _is_plain(value: str) -> bool:
    """Whether it is made of small numbers, as a move is, and so gives nothing away."""
    return bool(_PLAIN_VALUE.fullmatch(value))


def _crash_in(output: str) -> str:
    """The type of the last error in an agent's output, and its place in the team's own files."""
    if errors := _PYTHON_ERROR.findall(output):
        kind, places = errors[-1], _PYTHON_FRAME.findall(output)
    elif places := _RUST_PANIC.findall(output)[:1]:
        kind = "panic"
    else:
        return next((cause for words, cause in _KNOWN_WORDS.items() if words in output), "")
    return "{} in {}, line {}".format(kind, *places[-1]) if places else kind
