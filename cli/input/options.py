"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from c3.cli.output.advice import explain
from c3.cli.output.terminal import warn
from c3.solver.evaluation.evaluator import Evaluator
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


def forgiving_evaluator(db: Path | None) -> Evaluator:
    from c3.solver.matches import oracle  # A query has no need to load it.

    return oracle.forgiving_evaluator(db, lambda notice: warn(explain(notice)))
