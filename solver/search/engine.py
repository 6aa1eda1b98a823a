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
    teamwork: bool = False  # Threads can search one move together. Otherwise each takes its own.
    least_table_words: int | None = None  # If the kernel can do with any size from this up.


def engine_for(game: Game) -> Engine:
    """An engine's module has `new_engine(game)`, which refuses rules that it is not made for."""
    engine: Engine = import_module(f"{__package__}.{game.rule_set.engine}").new_engine(game)
    return engine


def quick_ends_first(position: Position) -> list[Merit]:
    """A quick end is cheap to prove or rule out, so ask about those before who wins at all."""
    empties = position.empties
    horizons = range(3, empties, 2) if position.game.connect == 3 else range(7, empties - 16, 4)
    quick_ends = ((empties + 1 - plies, plies + 1 - empties) for plies in horizons)
    return [*(merit for pair in quick_ends for merit in pair), 1]
