"""One game between two agents, or one move of an agent, under a clock."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from c3.solver.arena.agents.answers import describe_reading
from c3.solver.arena.agents.base import NOT_READY, Agent, Ending, Forfeit, TakeBack, too_late
from c3.solver.arena.agents.registry import AgentSpec, as_entrant
from c3.solver.arena.conditions import chosen_seed
from c3.solver.arena.records import LAST_WORDS, Record, leader
from c3.solver.errors import C3Error, IllegalMoveError, ignore
from c3.solver.evaluation.evaluator import shared_evaluator
from c3.solver.formats.reader import PositionSpec, as_position
from c3.solver.games.game import Game, Move
from c3.solver.games.position import Position
from c3.solver.system.arguments import milliseconds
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
    time_ms: int,
    seed: int,
    show: Callable[[Position, Turn | None], object] = lambda *_: None,
) -> Record:
    """The first name and agent have the first player's token, whoever is to move at the start.

    `show` gets each new position, with the turn that made it unless it was taken back to.
    """
    position = start = start if isinstance(start, Position) else Position(start)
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
            watch = Stopwatch()
            while not position.is_over:
                agent = agents[position.ply & 1]
                try:
                    turns.append(_take_turn(agent, position, time_ms, watch))
                except TakeBack as request:
                    if request.plies <= len(turns):  # The start cannot be taken back.
                        position = turns[-request.plies].before
                        del turns[-request.plies :]
                    show(position, None)
                else:
                    position = position.play(turns[-1].move)
                    show(position, turns[-1])
            winner = leader(position)
        except Forfeit as forfeit:
            ending, detail, winner = forfeit.ending, str(forfeit), 1 - agents.index(agent)
    if ending != "played":
        detail = _with_last_words(detail, agent)
    moves, ms = [turn.move for turn in turns], [turn.ms for turn in turns]
    unproven = tuple(index for index, turn in enumerate(turns) if turn.unproven)
    record = Record(start, names, moves, ms, time_ms, seed, winner, ending, detail, unproven)
    # A bare column needs no explaining.
    returned = tuple("" if isinstance(turn.move, int) else turn.returned for turn in turns)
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


def first_move_fault(agent: Agent, position: Position, time_ms: int, seed: str) -> Forfeit | None:
    """Why an agent, left alone, cannot get ready and make one legal move in time, if it cannot."""
    try:
        with ready_alone(agent, position.game, seed):
            _take_turn(agent, position, time_ms, Stopwatch())
    except Forfeit as forfeit:
        return forfeit
    return None


def never_ready(record: Record) -> bool:
    """Whether the loser forfeited before anyone was asked for a move."""
    return record.ending != "played" and record.detail.startswith(NOT_READY)


def _with_last_words(detail: str, agent: Agent) -> str:
    words = agent.take_output()
    return detail + LAST_WORDS + words if words else detail


def _take_turn(agent: Agent, position: Position, time_ms: int, watch: Stopwatch) -> Turn:
    started = watch.seconds
    move, unproven, returned = agent.choose(position, time_ms)
    ms = 1000 * (watch.seconds - started)
    if ms > time_ms + agent.grace_ms:
        raise too_late(time_ms, ms)
    require_legal(position, move, returned)
    return Turn(position, move, round(ms), unproven, returned)


def require_legal(position: Position, move: Move, returned: str = "") -> None:
    try:
        position.play(move)
    except IllegalMoveError as error:
        reading = f"; {describe_reading(returned, move)}" if returned else ""
        raise Forfeit("illegal", f"{error}{reading}") from None


def choose_move(
    position: PositionSpec,
    time_ms: int = DEFAULT_CLOCK_MS,
    agent: AgentSpec = "solution",
    *,
    seed: int | None = None,
    db: Folder = None,
) -> Move:
    """A legal move. A built-in agent always has one; another's forfeit is a C3Error."""
    position, time_ms = as_position(position), milliseconds(time_ms)
    name, make = as_entrant("agent", agent)
    if position.is_over:
        raise IllegalMoveError("the game is over")
    player = make(shared_evaluator(db, on_notice=ignore))
    try:
        with ready_alone(player, position.game, str(chosen_seed(seed))):
            choice = player.choose(position, time_ms)
            require_legal(position, choice.move, choice.returned)
    except Forfeit as forfeit:
        raise C3Error(f"{name} forfeits ({forfeit.ending}): {forfeit}") from None
    return choice.move
