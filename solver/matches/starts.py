"""A position that a caller wants played from."""

from typing import Any

from c3.solver.errors import InputError, Setting
from c3.solver.games.board import Board
from c3.solver.games.game import Game
from c3.solver.games.notation import parse
from c3.solver.games.position import Position
from c3.solver.games.setup import Setup
from c3.solver.matches.conditions import GameSpec, chosen_setup
from c3.solver.system.arguments import refusal

PositionSpec = Position | Board | str | Any  # Or whatever else `parse` reads, such as an array.


def as_position(position: PositionSpec, game: str | None = None, **sizes: Any) -> Position:
    if isinstance(position, Position):
        return position
    if isinstance(position, Board):
        return position.position()
    if not isinstance(position, str):
        raise refusal("position", "a Position, a Board or text", position)
    return parse(position, game, **sizes)


def chosen_start(
    start: PositionSpec,
    game: GameSpec,
    rows: int | None,
    cols: int | None,
    connect: int | None,
    layout: int | str | None,
) -> Position:
    """The other arguments say how to read it, and it must not contradict them."""
    setup, sizes = None, {"rows": rows, "cols": cols, "connect": connect}
    if layout is not None or not isinstance(game, str | None):
        setup = chosen_setup(game, rows, cols, connect, layout)
        game, sizes = setup.game.name, {name: getattr(setup.game, name) for name in sizes}
    position = as_position(start, game and game.lower(), **sizes)
    found = {"game": position.game.name} | {name: getattr(position.game, name) for name in sizes}
    for name, value in ({"game": game and game.lower()} | sizes).items():
        if value not in (None, found[name]):
            raise InputError(Setting("start"), f" is {position.game}, against ", Setting(name))
    return playable_start(position, setup)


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
