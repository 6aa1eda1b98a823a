"""The flags that several commands share, declared once."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from typer import Argument, Option

from c3.solver.errors import InputError
from c3.solver.formats.request import Settings
from c3.solver.games.catalogue import MIN_SIDE, RULE_SETS
from c3.solver.games.game import Game
from c3.solver.games.setup import MAX_RANDOM_WALLS, Setup, choose_setup
from c3.solver.system.arguments import MAX_TIME_MS

MAX_JOBS = 1024

Seed = Annotated[int | None, Option("--seed", help="Fixes random layouts and moves.")]
Db = Annotated[
    Path | None,
    Option("--db", metavar="DIR", help="Tables' folder; else $C3_DB, else your data folder."),
]
Json = Annotated[bool, Option("--json", help="Print JSON, one object a line.")]
Jobs = Annotated[
    int | None,
    Option("--jobs", min=1, max=MAX_JOBS, metavar="N", help="Threads; all cores by default."),
]
Memory = Annotated[
    str | None, Option("--memory", metavar="SIZE", help="Memory cap; 2GiB by default.")
]
TableMemory = Annotated[
    str | None,
    Option("--memory", metavar="SIZE", help="The most for the search's table, such as 2GiB."),
]
Scheduler = Annotated[
    str | None,
    Option(
        "--scheduler", metavar="ADDRESS", help="A Dask scheduler, whose workers share the work."
    ),
]
Clock = Annotated[
    int, Option("--time", min=1, max=MAX_TIME_MS, metavar="MS", help="Milliseconds for a move.")
]
ClockOrUsual = Annotated[
    int | None,
    Option(
        "--time",
        min=1,
        max=MAX_TIME_MS,
        metavar="MS",
        help="Milliseconds for a move. By default 2,000, and a Kaggle agent has 60 s in hand.",
    ),
]
Patience = Annotated[
    int,
    Option(
        "--time", min=1, max=MAX_TIME_MS, metavar="MS", help="Milliseconds to search a position."
    ),
]
Games = Annotated[int, Option("--games", metavar="N", help="Games for a pairing; must be even.")]
RecordsOut = Annotated[
    Path | None, Option("--out", metavar="GAMES.jsonl", help="Write the game records here.")
]
Force = Annotated[bool, Option("--force", help="Replace a file of another kind.")]
OneBased = Annotated[bool, Option("--one-based", help="Read and print moves from 1, not 0.")]
ByColumns = Annotated[
    bool, Option("--by-columns", help="The board lists its columns, each from the bottom.")
]
Start = Annotated[
    str | None, Option("--start", metavar="POSITION", help="Begin here, in mid-game.")
]
First = Annotated[
    str | None, Option("--first", metavar="TOKEN", help="Which of your tokens moved first.")
]
PositionText = Annotated[
    str | None,
    Argument(
        metavar="POSITION",
        help="A grid such as .../.#./.O., columns such as 0021, or a board as you have it; "
        "- is stdin.",
    ),
]
AGENT_HELP = (
    "first, random, test, naive, heuristic, heuristic:N, solution, a .py file, or cmd:COMMAND"
)

NO_POSITION = (
    "give a POSITION, or - for standard input; "
    "if it starts with #, quote it, or the shell takes it for a comment"
)


*_FIRST_NAMES, _LAST_NAME = RULE_SETS
_NAMES_HELP = f"{', '.join(_FIRST_NAMES)} or {_LAST_NAME}; or a label, such as connect4."
_MAX_SIDES = ", ".join(f"{each.max_side} in {name}" for name, each in RULE_SETS.items())
_SIDE_HELP = f"From {MIN_SIDE}; up to {_MAX_SIDES}."
_LAYOUT_HELP = f"0 to {MAX_RANDOM_WALLS} random walls, 3x3, or a grid such as W../.../..W."


class BoardFlags(NamedTuple):
    game: Annotated[str | None, Option(metavar="NAME", parser=str.lower, help=_NAMES_HELP)] = None
    rows: Annotated[int | None, Option(metavar="R", help=_SIDE_HELP)] = None
    cols: Annotated[int | None, Option(metavar="C", help=_SIDE_HELP)] = None
    connect: Annotated[int | None, Option(metavar="K", help="The length of a line: 3 to 7.")] = None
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
            raise InputError("this needs one fixed layout: give --layout a grid, or add --seed")
        import random  # Too slow to load for a query.

        return setup.draw(random.Random(seed))

    def settings(self, first: str | None, one_based: bool, by_columns: bool = False) -> Settings:
        """For the reader: a position must not contradict the flags."""
        game, rows, cols, connect, layout = self
        if layout is None:
            return Settings(game, rows, cols, connect, one_based, first, None, by_columns)
        board = self.setup().game
        drawn = board if "/" in layout else None
        return Settings(board.name, rows, cols, board.connect, one_based, first, drawn, by_columns)


def spread_flags(
    command: Callable[..., None], name: str = "flags", group: Any = BoardFlags
) -> Callable[..., None]:
    """Show typer a command's parameter, a named tuple, as one option for each of its fields."""
    own = inspect.signature(command).parameters
    if name not in own:
        return command

    @functools.wraps(command, assigned=["__doc__"])
    def spread(**given: Any) -> None:
        flags = group(*map(given.pop, group._fields))
        command(**{name: flags}, **given)

    fields = list(inspect.signature(group).parameters.values())
    runs = (fields if parameter.name == name else [parameter] for parameter in own.values())
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for run in runs for p in run]
    spread.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return spread
