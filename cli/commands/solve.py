from typing import Annotated

from typer import Exit, Option

from c3.cli import options
from c3.cli.answers import evaluation_fields, print_answer
from c3.cli.commands.query import print_heading
from c3.cli.interrupts import INTERRUPTED
from c3.cli.options import BoardFlags
from c3.cli.reading import given_text
from c3.cli.terminal import print_json, progress_bar, tell, warn
from c3.solver import Position
from c3.solver.evaluation.proving import ProofProgress, prove
from c3.solver.formats.reader import read
from c3.solver.games.wording import counted
from c3.solver.system.machine import parse_bytes


def run(
    *,
    position: options.PositionText = None,
    flags: BoardFlags,
    outcome: Annotated[bool, Option("--outcome", help="Prove who wins, but not how soon.")] = False,
    jobs: options.Jobs = None,
    memory: options.TableMemory = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = None,
    first: options.First = None,
    one_based: options.OneBased = False,
    by_columns: options.ByColumns = False,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Prove a position or an empty board, with no clock, and keep the proof in the board's book.

    After any stop, the same command goes on.

    \b
    Examples:
      c3 solve --rows 4 --cols 5
      c3 solve 33333344 --connect 4 --outcome
    """
    if position is None:
        empty = Position(flags.fixed_game(seed))
        reading = read(text := empty.labelled, BoardFlags().settings(None, one_based))
    else:
        reading = read(text := given_text(position), flags.settings(first, one_based, by_columns))
    cap = None if memory is None else parse_bytes(memory)
    reports: list[ProofProgress] = []
    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
    try:
        with progress_bar("", 1, bar_format=layout, miniters=0) as bar:

            def show(report: ProofProgress) -> None:
                reports[:] = [report]
                bar.set_description_str(_so_far(report, reading.tokens), refresh=False)
                bar.set_postfix_str(f"{report.nodes / 1e6:,.0f} M nodes", refresh=False)
                bar.update(report.share - bar.n)

            answer = prove(
                reading.position, plies=not outcome, db=db, jobs=jobs, memory=cap,
                scheduler=scheduler, progress=show, on_notice=tell,
            )  # fmt: skip
    except KeyboardInterrupt:
        for report in reports:
            warn(f"stopped while {_so_far(report, reading.tokens)}; the same command goes on")
        raise Exit(INTERRUPTED) from None
    _, _, nodes, entries, path = reports[-1]
    if as_json:
        fields = evaluation_fields(answer, True, reading.one_based, reading.tokens)
        print_json(fields | {"path": str(path), "entries": entries, "nodes": nodes})
    else:
        print_heading(text, reading)
        print_answer(answer, reading)
        print(f"Searched {counted(nodes, 'node')}. {path} has {counted(entries, 'position')}.")


def _so_far(report: ProofProgress, tokens: tuple[str, str]) -> str:
    proven = report.proven
    if proven.bounds and proven.bounds.low < 0 < proven.bounds.high:
        return "proving who wins"
    return f"proving the rest ({proven.describe(tokens=tokens)})"
