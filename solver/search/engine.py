"""What the exact search asks of a game's engine, and loading the one that its definition names."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.rules import Merit
from c3.store.arrays import Array


class Engine(NamedTuple):
    """What differs between the games."""

    probe: Callable[[Game, Bitboard, Bitboard, Merit, Array, Array], Merit]
    table_words: int
    weigh: Callable[[Position, Bitboard], int]  # Heavier moves are tried first.
    questions: Callable[[Position], list[Merit]]  # Merits to ask about; the last is a guess.


def engine_for(game: Game) -> Engine:
    """An engine's module has `new_engine(game)`, which refuses rules that it is not made for."""
    engine: Engine = import_module(f"{__package__}.{game.rule_set.engine}").new_engine(game)
    return engine
