import math
import textwrap
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from c3.cli import options
from c3.cli.agent_files import refuse_other_work
from c3.cli.answers import draw, game_fields, value_fields
from c3.cli.item_files import PositionFile
from c3.cli.options import BoardFlags
from c3.cli.terminal import plain, print_json, progress_bar, tell, wrapped
from c3.solver import Evaluator
from c3.solver.arena.debugging.check import Check
from c3.solver.arena.debugging.interview import Interview
from c3.solver.arena.debugging.positions import MAX_POSITIONS, plan_for, plan_of
from c3.solver.arena.debugging.report import Example, Report
from c3.solver.arena.referee import usual_game_of
from c3.solver.errors import InputError
from c3.solver.games.notation import format_move
from c3.solver.games.wording import counted


def run(
    *,
    agent: Annotated[str, Argument(metavar="AGENT", help="A .py file, or cmd:COMMAND.")],
    flags: BoardFlags,
    positions: Annotated[
        int | None,
        Option(min=1, max=MAX_POSITIONS, metavar="N", help="Ask about a sample of this size."),
    ] = None,
    file: Annotated[
        Path | None, Option(metavar="F", help="Ask about these positions; - is stdin.")
    ] = None,
    first: options.First = None,
    one_based: Annotated[bool, Option("--one-based", help="The file counts from 1.")] = False,
    by_columns: options.ByColumns = False,
    seed: Annotated[int, Option(metavar="N", help="Fixes the sample.")] = 1,
    time: Annotated[
        int | None,
        Option(min=1, max=options.MAX_TIME_MS, metavar="MS", help="Count a later move as a fault."),
    ] = None,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Find where an agent's move or score is wrong, and name the bug.

    It asks about every position of a small board. On any other it asks about a sample, and then
    tries every reply from the empty board. The board is tic-tac-toe by default. The agent runs
    with your rights. The exit status is 1 after a fault.

    \b
    Examples:
      c3 check solution --game connect
      c3 check solution --connect 4 --positions 20
    """
    if file is not None and positions is not None:
        raise InputError("give --positions or --file, not both")
    if file is None and (first or one_based or by_columns):
        raise InputError("--first, --one-based and --by-columns say how to read --file")
    refuse_other_work(agent)
    if file is None:
        plan = plan_for(flags.setup(usual_game_of([agent], flags) or "tictactoe"), positions, seed)
    else:
        boards = PositionFile(file, flags.settings(first, one_based, by_columns), False)
        found = [reading.position for _, (_, reading) in islice(boards, MAX_POSITIONS + 1)]
        if boards.bad_count:
            raise InputError(f"the file has {counted(boards.bad_count, 'bad line')}")
        plan = plan_of(found, source=str(file))
    check = Check(Interview(agent, Evaluator(db, on_notice=tell), time, seed), plan)
    show = _print_fields if as_json else _print_report
    if not as_json:
        print(plain(check.title), flush=True)
    try:
        with progress_bar("positions", len(plan.positions)) as bar:
            check.run(lambda asked: bar.update(asked.done - bar.n))
            report = check.report()
    except KeyboardInterrupt:
        if not (so_far := check.report(is_final=False)).passed:
            show(so_far)
        raise
    show(report)
    raise Exit(0 if report.passed else 1)


def _print_report(report: Report) -> None:
    for section in report.sections:
        if section.lines != report.notes:
            print()
        if section.heading:
            print(wrapped(section.heading))
        if section.position:
            print(draw(section.position))
        for line in section.lines:
            print(wrapped(line))
        if section.code:
            print(plain(textwrap.indent(section.code, "    ")))
    print(plain(f"\n{report.verdict}"))


def _print_fields(report: Report) -> None:
    words = ("title", "sections", "verdict")
    fields = {key: value for key, value in report._asdict().items() if key not in words}
    fields["beaten_by"] = report.beaten_by and list(map(format_move, report.beaten_by))
    fields["start"] = report.start and str(report.start)
    fields["examples"] = list(map(_example_fields, report.examples))
    print_json(fields)


def _example_fields(example: Example) -> dict[str, Any]:
    position, claimed = example.position, example.claimed
    return {
        **game_fields(position.game),
        **example._asdict(),
        "position": str(position),
        "to_move": position.to_move,
        "empties": position.empties,
        "move": None if example.move is None else format_move(example.move),
        "claimed": claimed if claimed is None or math.isfinite(claimed) else str(claimed),
        "best": list(map(format_move, example.best)),
        "moves": [
            {"move": format_move(move), **value_fields(value)}
            for move, value in example.moves.items()
        ],
        "line": list(map(format_move, example.line)),
        "earlier": list(map(str, example.earlier)),
    }
