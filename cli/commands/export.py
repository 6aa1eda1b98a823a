import sys
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Annotated

from typer import Option

from c3.cli.input import options
from c3.cli.input.board_flags import BoardFlags
from c3.cli.output.answers import game_fields
from c3.cli.output.terminal import print_json, progress_bar
from c3.solver.evaluation.evaluator import build_if_tiny
from c3.solver.system.files import whole_file
from c3.solver.system.units import parse_bytes
from c3.solver.tables.export import csv_chunks
from c3.solver.tables.stats import read_stats
from c3.solver.tables.table import Table


def run(
    *,
    out: Annotated[Path, Option(metavar="F.csv", help="The file to write; - is stdout.")],
    flags: BoardFlags,
    seed: options.Seed = None,
    memory: options.Memory = None,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Write every position of a table to CSV, with its value and best move.

    \b
    Example:
      c3 export --out connect3.csv
    """
    board = flags.fixed_game(seed)
    cap = None if memory is None else parse_bytes(memory)
    build_if_tiny(board, db)
    table = Table.require(board, db)
    piped, written = str(out) == "-", 0
    with (
        nullcontext(sys.stdout.buffer) if piped else whole_file(out) as file,
        progress_bar("rows", read_stats(table, board).total("positions"), unit_scale=True) as bar,
        closing(csv_chunks(table, board, cap)) as chunks,
    ):
        for count, chunk in chunks:
            file.write(chunk)
            written += count
            bar.update(count)
    if as_json and not piped:
        print_json({**game_fields(board), "positions": written, "path": str(out)})
    elif not piped:
        print(f"{board}: wrote {written:,} positions to {out}")
