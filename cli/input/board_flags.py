"""The five flags that choose a board, declared once for all commands."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

from typer import Option

from c3.solver.errors import InputError
from c3.solver.games.catalogue import CONNECT, RULE_SETS, WALLS
from c3.solver.games.game import Game
from c3.solver.games.reading.reader import read
from c3.solver.games.reading.request import Reading, Settings
from c3.solver.games.rule_set import MIN_SIDE
from c3.solver.games.setup import MAX_RANDOM_WALLS, Setup, choose_setup

*_FIRST_NAMES, _LAST_NAME = RULE_SETS
_NAMES_HELP = f"{', '.join(_FIRST_NAMES)} or {_LAST_NAME}."
_SIDE_HELP = f"{MIN_SIDE} to {CONNECT.max_side}, or to {WALLS.max_side} without gravity."
_LAYOUT_HELP = f"0 to {MAX_RANDOM_WALLS} random walls, 3x3, or a grid such as W../.../..W."


class BoardFlags(NamedTuple):
    game: Annotated[str | None, Option(metavar="NAME", parser=str.lower, help=_NAMES_HELP)] = None
    rows: Annotated[int | None, Option(metavar="R", help=_SIDE_HELP)] = None
    cols: Annotated[int | None, Option(metavar="C", help=_SIDE_HELP)] = None
    connect: Annotated[int | None, Option(metavar="K", help="A Connect line: 3 or 4.")] = None
    layout: Annotated[
        str | None,
        Option(metavar="L", help=_LAYOUT_HELP),
    ] = None

    def setup(self, default: str = "connect") -> Setup:
        return choose_setup(*self, default=default)

    def fixed_game(self, seed: int | None) -> Game:
        """The one board that a table command works on."""
        setup = self.setup()
        if not setup.random_walls:
            return setup.game
        if seed is None:
            raise InputError("a table is for one layout: give --layout a grid, or add --seed")
        import random  # Too slow to load for a query.

        return setup.draw(random.Random(seed))

    def settings(self, first: str | None, one_based: bool) -> Settings:
        """For the reader: a position must not contradict the flags."""
        game, rows, cols, connect, layout = self
        if layout is None:
            return Settings(game, rows, cols, connect, one_based, first)
        board = self.setup().game
        drawn = board if "/" in layout else None
        return Settings(board.name, rows, cols, connect, one_based, first, drawn)

    def reading(self, text: str, first: str | None, one_based: bool) -> Reading:
        return read(text, self.settings(first, one_based))


def spread_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer a command's parameter `flags` as one option for each of its fields."""
    own = inspect.signature(command).parameters
    if "flags" not in own:
        return command

    @functools.wraps(command, assigned=["__doc__"])
    def spread(**given: Any) -> None:
        flags = BoardFlags(*map(given.pop, BoardFlags._fields))
        command(flags=flags, **given)

    fields = list(inspect.signature(BoardFlags).parameters.values())
    groups = (fields if name == "flags" else [parameter] for name, parameter in own.items())
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for group in groups for p in group]
    spread.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return spread
