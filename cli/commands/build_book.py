from pathlib import Path
from typing import Annotated

from typer import Option

from c3.cli.input import options
from c3.cli.output.terminal import print_json, progress_bar
from c3.solver.evaluation.book_making import BOOK, build_book
from c3.solver.tables.table import book_path


def run(
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Where; over the shipped book by default.")
    ] = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Make the opening book of the walls game. After an interruption, the same command goes on.

    \b
    Example:
      c3 build-book --out walls-book.lmdb
    """
    path = out or book_path(BOOK)
    with progress_bar("positions") as bar:
        entries = build_book(path, jobs, bar.update)
    size = path.stat().st_size
    if as_json:
        print_json({"game": "walls", "entries": entries, "path": str(path), "bytes": size})
    else:
        print(f"Walls, 5x5: wrote {entries:,} positions to {path} ({size:,} bytes)")
