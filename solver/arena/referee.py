"""One game between two agents, or one move of an agent, under a clock."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from numbers import Real
from typing import NamedTuple

from c3.solver.arena.agents.answers import describe_reading
from c3.solver.arena.agents.base import (
    NOT_READY,
    OVERAGE_MS,
    USUAL_GAMES,
    Agent,
    Choice,
    Ending,
    Forfeit,
    TakeBack,
    too_late,
)
from c3.solver.arena.agents.built_in import random_move
from c3.solver.arena.agents.kaggle import as_solve
from c3.solver.arena.agents.registry import AgentSpec, as_entrant, is_python_file
from c3.solver.arena.conditions import chosen_seed
from c3.solver.arena.records import LAST_WORDS, Record, leader
from c3.solver.errors import C3Error, IllegalMoveError, ignore
from c3.solver.evaluation.evaluator import shared_evaluator
from c3.solver.formats.reader import PositionSpec, as_position
from c3.solver.games.game import Game, Move, new_game
from c3.solver.games.position import Position
from c3.solver.system.arguments import milliseconds, refusal
from c3.solver.system.stopwatch import Stopwatch
from c3.solver.tables.table import Folder

DEFAULT_CLOCK_MS = 2000


class Turn(NamedTuple):
    before: Position
    move: Move
    ms: int
    unproven: bool
    returned: str = ""


def play_game(
    start: Game | Position,
    names: tuple[str, str],
    agents: tuple[Agent, Agent],
    time_ms: int | None,
    seed: int,
    show: Callable[[Position, Turn | None], object] = lambda *_: None,
) -> Record:
    """The first name and agent have the first player's token, whoever is to move at the start.

    `show` gets each new position, with the turn that made it unless it was taken back to.
    With no `time_ms`, the clock is the usual one, and an agent from elsewhere has overage.
    """
    position = start = start if isinstance(start, Position) else Position(start)
    clock_ms = time_ms or DEFAULT_CLOCK_MS
    turns: list[Turn] = []
    ending: Ending = "played"
    detail = ""
    with ExitStack() as cleanup:
        for agent in agents:
            cleanup.callback(agent.close)
        for agent in agents:
            cleanup.callback(agent.dismiss)
        try:
            for side, agent in enumerate(agents):
                agent.start(start.game, f"{seed} {side}")
            for agent in agents:
                agent.await_ready()
                agent.overage_ms = _overage_ms(agent, time_ms)
            watch = Stopwatch()
            while not position.is_over:
                agent = agents[position.ply & 1]
                try:
                    choice, ms = take_turn(agent, position, clock_ms, watch)
                except TakeBack as request:
                    if request.plies <= len(turns):  # The start cannot be taken back.
                        position = turns[-request.plies].before
                        del turns[-request.plies :]
                    show(position, None)
                else:
                    turns.append(Turn(position, choice.move, round(ms), *choice[1:3]))
                    position = position.play(choice.move)
                    show(position, turns[-1])
            winner = leader(position)
        except Forfeit as forfeit:
            ending, detail, winner = forfeit.ending, str(forfeit), 1 - agents.index(agent)
    if ending != "played":
        detail = _with_last_words(detail, agent)
    moves, times = [turn.move for turn in turns], [turn.ms for turn in turns]
    unproven = tuple(index for index, turn in enumerate(turns) if turn.unproven)
    record = Record(start, names, moves, times, clock_ms, seed, winner, ending, detail, unproven)
    # A bare column needs no explaining.
    returned = tuple("" if turn.returned.isdigit() else turn.returned for turn in turns)
    return record._replace(returned=returned) if any(returned) else record


@contextmanager
def ready_alone(agent: Agent, game: Game, seed: str) -> Iterator[None]:
    """Run an agent with no opponent. A Forfeit comes out with the agent's last words."""
    try:
        with ExitStack() as cleanup:
            cleanup.callback(agent.close)
            cleanup.callback(agent.dismiss)
            agent.start(game, seed)
            agent.await_ready()
            yield
    except Forfeit as forfeit:
        raise type(forfeit)(forfeit.ending, _with_last_words(str(forfeit), agent)) from None


def start_up_fault(agent: Agent, game: Game) -> str | None:
    """Why an agent cannot even get ready, if it cannot."""
    try:
        with ready_alone(agent, game, ""):
            return None
    except Forfeit as forfeit:
        return str(forfeit)


def usual_game_of(agents: Iterable[AgentSpec], board: Iterable[object]) -> str | None:
    """If none of a board's settings is given, the game that one of the agents was written for."""
    if any(setting is not None for setting in board):
        return None
    for spec in agents:
        kind = as_solve(spec)[1] if callable(spec) else ""
        if isinstance(spec, str | os.PathLike) and is_python_file(str(spec)):
            agent = as_entrant("agent", spec).make(shared_evaluator(on_notice=ignore))
            start_up_fault(agent, new_game())  # Only loading a file shows its kind.
            kind = agent.kind
        if kind:
            return USUAL_GAMES[kind]
    return None


def first_move_fault(agent: Agent, position: Position, time_ms: int, seed: str) -> Forfeit | None:
    """Why an agent, left alone, cannot get ready and make one legal move in time, if it cannot."""
    try:
        with ready_alone(agent, position.game, seed):
            take_turn(agent, position, time_ms, Stopwatch())
    except Forfeit as forfeit:
        return forfeit
    return None


def never_ready(record: Record) -> bool:
    """Whether the loser forfeited before anyone was asked for a move."""
    return record.ending != "played" and record.detail.startswith(NOT_READY)


def _with_last_words(detail: str, agent: Agent) -> str:
    words = agent.take_output()
    return detail + LAST_WORDS + words if words else detail


def _overage_ms(agent: Agent, time_ms: int | None) -> int:
    """Kaggle's agents count on it, and CS50's know no clock. A clock that was chosen is strict."""
    return OVERAGE_MS if agent.kind and time_ms is None else 0


def take_turn(
    agent: Agent, position: Position, time_ms: int, watch: Stopwatch
) -> tuple[Choice, float]:
    """A legal move in time, and the milliseconds that it took; or else a Forfeit."""
    started = watch.seconds
    choice = agent.choose(position, time_ms)
    ms = 1000 * (watch.seconds - started)
    if ms > time_ms + agent.overage_ms + agent.grace_ms:
        raise too_late(time_ms + agent.overage_ms, ms)
    agent.overage_ms = max(0, agent.overage_ms - max(0, ms - time_ms))
    require_legal(position, choice.move, choice.returned)
    return choice, ms


def require_legal(position: Position, move: Move, returned: str = "") -> None:
    try:
        position.play(move)
    except IllegalMoveError as error:
        reading = f"; {describe_reading(returned, move)}" if returned else ""
        raise Forfeit("illegal", f"{error}{reading}") from None


def choose_move(
    position: PositionSpec,
    time_ms: int | None = None,
    agent: AgentSpec = "solution",
    *,
    random_chance: float = 0,
    seed: int | None = None,
    db: Folder = None,
) -> Move:
    """A legal move. A built-in agent always has one; another's forfeit is a C3Error.

    With `random_chance`, from 0 to 1, the move is that often a random one.
    """
    position = as_position(position)
    clock_ms = DEFAULT_CLOCK_MS if time_ms is None else milliseconds(time_ms)
    if not (isinstance(random_chance, Real) and 0 <= random_chance <= 1):
        raise refusal("random_chance", "from 0 to 1", random_chance)
    name, make = as_entrant("agent", agent)
    if position.is_over:
        raise IllegalMoveError("the game is over")
    player = make(shared_evaluator(db, on_notice=ignore))
    try:
        with ready_alone(player, position.game, own_seed := str(chosen_seed(seed))):
            player.overage_ms = _overage_ms(player, time_ms)
            move = random_move(position, random_chance, own_seed)
            choice = player.choose(position, clock_ms) if move is None else Choice(move)
            require_legal(position, choice.move, choice.returned)
    except Forfeit as forfeit:
        raise C3Error(f"{name} forfeits ({forfeit.ending}): {forfeit}") from None
    return choice.move
