"""One game between two agents, under a clock."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from c3.solver.agents.base import Agent, Ending, Forfeit, TakeBack
from c3.solver.errors import IllegalMoveError
from c3.solver.games.game import Game, Move
from c3.solver.games.position import Position
from c3.solver.matches.records import Record, leader

DEFAULT_CLOCK_MS = 2000


class Turn(NamedTuple):
    before: Position
    move: Move
    ms: int
    unproven: bool


def play_game(
    game: Game,
    names: tuple[str, str],
    agents: tuple[Agent, Agent],
    time_ms: int,
    seed: int,
    show: Callable[[Position, Turn | None], object] = lambda *_: None,
) -> Record:
    """`show` gets each new position, with the turn that made it unless it was taken back to."""
    position = Position(game)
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
                agent.start(game, f"{seed} {side}")
            for agent in agents:
                agent.await_ready()
            while not position.is_over:
                agent = agents[position.ply & 1]
                try:
                    turns.append(_take_turn(agent, position, time_ms))
                except TakeBack as request:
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
    return Record(Position(game), names, moves, ms, time_ms, seed, winner, ending, detail, unproven)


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
        raise Forfeit(forfeit.ending, _with_last_words(str(forfeit), agent)) from None


def start_up_fault(agent: Agent, game: Game) -> str | None:
    """Why an agent cannot even get ready, if it cannot."""
    try:
        with ready_alone(agent, game, ""):
            return None
    except Forfeit as forfeit:
        return str(forfeit)


def _with_last_words(detail: str, agent: Agent) -> str:
    words = agent.take_output()
    return f"{detail}; its output ended:\n{words}" if words else detail


def _take_turn(agent: Agent, position: Position, time_ms: int) -> Turn:
    started = time.monotonic()
    move, unproven = agent.choose(position, time_ms)
    ms = 1000 * (time.monotonic() - started)
    if ms > time_ms + agent.grace_ms:
        raise Forfeit("timeout", f"no move after {time_ms} ms (it took {ms:.0f})")
    require_legal(position, move)
    return Turn(position, move, round(ms), unproven)


def require_legal(position: Position, move: Move) -> None:
    try:
        position.play(move)
    except IllegalMoveError as error:
        raise Forfeit("illegal", str(error)) from None
