"""One move of an agent, outside any game."""

from c3.solver.agents.base import Forfeit
from c3.solver.errors import C3Error, IllegalMoveError
from c3.solver.games.game import Move
from c3.solver.matches.conditions import chosen_seed
from c3.solver.matches.entrants import AgentSpec, as_entrant
from c3.solver.matches.oracle import lasting_evaluator
from c3.solver.matches.referee import DEFAULT_CLOCK_MS, ready_alone, require_legal
from c3.solver.matches.starts import PositionSpec, as_position
from c3.solver.system.arguments import milliseconds
from c3.solver.tables.table import Folder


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
    player = make(lasting_evaluator(db))
    try:
        with ready_alone(player, position.game, str(chosen_seed(seed))):
            choice = player.choose(position, time_ms)
            require_legal(position, choice.move, choice.returned)
    except Forfeit as forfeit:
        raise C3Error(f"{name} forfeits ({forfeit.ending}): {forfeit}") from None
    return choice.move
