"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from c3.cli.terminal import warn
from c3.solver.errors import InputError
from c3.solver.evaluator import Evaluator
from c3.solver.games.game import Game
from c3.solver.games.layouts import Setup
from c3.solver.games.notation import parse
from c3.solver.games.position import Position
from c3.solver.games.setup import choose_setup

MAX_TIME_MS = 24 * 3600 * 1000
MAX_JOBS = 1024

GameName = Annotated[
    str | None,
    Option("--game", metavar="NAME", parser=str.lower, help="connect, tictactoe or walls."),
]
Rows = Annotated[int | None, Option("--rows", help="Rows: 3 to 7, or to 5 without gravity.")]
Cols = Annotated[int | None, Option("--cols", help="Columns: 3 to 7, or to 5 without gravity.")]
Connect = Annotated[int | None, Option("--connect", help="Tokens in a Connect line: 3 or 4.")]
Layout = Annotated[
    str | None,
    Option("--layout", help="0 to 10 random walls, 3x3, or a grid such as W..W/..../..../W..W."),
]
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
Clock = Annotated[
    int, Option("--time", min=1, max=MAX_TIME_MS, metavar="MS", help="Milliseconds for a move.")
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
OneBased = Annotated[bool, Option("--one-based", help="Read and print columns from 1.")]
PositionText = Annotated[
    str | None,
    Argument(metavar="POSITION", help="A grid such as .../.#./.O., or columns such as 0021."),
]
AGENT_HELP = "first, random, test, naive, heuristic, solution, a .py file, or cmd:COMMAND"

NO_POSITION = "give a POSITION; if it starts with #, quote it, or the shell takes it for a comment"


def fixed_game(setup: Setup, seed: int | None) -> Game:
    """The one board that a table command works on."""
    if not setup.random_walls:
        return setup.game
    if seed is None:
        raise InputError("a table is for one layout: give --layout a grid, or add --seed")
    import random  # Too slow to load for a query.

    return setup.draw(random.Random(seed))


def read_position(
    text: str,
    game: str | None,
    rows: int | None,
    cols: int | None,
    connect: int | None,
    layout: str | None,
    one_based: bool,
) -> Position:
    """A position under the board flags, which it must not contradict."""
    if layout is None:
        return parse(text, game, rows=rows, cols=cols, connect=connect, one_based=one_based)
    setup = choose_setup(game, rows, cols, connect, layout)
    position = parse(text, setup.game.name, rows=rows, cols=cols)
    if "/" in layout and position.game != setup.game:
        raise InputError("the position's size or walls differ from --layout")
    return position


def forgiving_evaluator(db: Path | None) -> Evaluator:
    """For play, where a bad table should cost only speed."""
    return Evaluator(db, on_bad_table=lambda error: warn(f"searching instead, since {error}"))
