"""A position that a caller wants played from."""

from typing import Any

from c3.solver.errors import InputError, Setting
from c3.solver.games.board import Board
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.reading.reader import parse
from c3.solver.games.setup import Setup
from c3.solver.matches.conditions import GameSpec, chosen_setup
from c3.solver.system.arguments import refusal

PositionSpec = Position | Board | str | Any  # Or whatever else `parse` reads, such as an array.


def as_position(position: PositionSpec, game: str | None = None, **settings: Any) -> Position:
    if isinstance(position, Position):
        return position
    if isinstance(position, Board):
        return position.position()
    if position is None:  # Which `parse` would take for the empty board.
        raise refusal("position", "a Position, a Board, or what `parse` reads", position)
    return parse(position, game, **settings)


def chosen_start(
    start: PositionSpec,
    game: GameSpec,
    rows: int | None,
    cols: int | None,
    connect: int | None,
    layout: int | str | None,
    **notation: Any,
) -> Position:
    """The other arguments say how to read it, and it must not contradict them."""
    setup, sizes = None, {"rows": rows, "cols": cols, "connect": connect}
    if layout is not None or not isinstance(game, str | None):
        setup = chosen_setup(game, rows, cols, connect, layout)
        game, sizes = setup.game.name, {name: getattr(setup.game, name) for name in sizes}
    position = as_position(start, game and game.lower(), **sizes, **notation)
    found = {"game": position.game.name} | {name: getattr(position.game, name) for name in sizes}
    for name, value in ({"game": game and game.lower()} | sizes).items():
        if value not in (None, found[name]):
            raise InputError(Setting("start"), f" is {position.game}, against ", Setting(name))
    return playable_start(position, setup)


def refuse_notation(first: object, one_based: bool) -> None:
    """For when there is no start to read."""
    if first is not None or one_based:
        name = Setting("one_based" if one_based else "first")
        raise InputError(name, " says how to read ", Setting("start"), ", which is not given")


def playable_start(position: Position, setup: Setup | None) -> Position:
    """Refuse a finished game, or one that the setup could not have led to."""
    if position.is_over:
        raise InputError(Setting("start"), " is a finished game, with no move left to play")
    if setup and not _could_draw(setup, position.game):
        raise InputError(Setting("start"), f" is {position.game}, but the board is {setup}")
    return position


def _could_draw(setup: Setup, game: Game) -> bool:
    if not setup.random_walls:
        return game == setup.game
    return game.walls.bit_count() == setup.random_walls and game == setup.game.with_walls(
        game.walls
    )
