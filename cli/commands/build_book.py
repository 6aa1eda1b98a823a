import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from c3.cli import options
from c3.cli.answers import game_fields
from c3.cli.options import BoardFlags
from c3.cli.progress import counting_progress
from c3.cli.terminal import print_json, tell
from c3.solver.evaluation.book import book_path
from c3.solver.evaluation.book_making import build_book
from c3.solver.games.catalogue import WALLS
from c3.solver.games.wording import counted
from c3.solver.system.files import has_content, require_replaceable
from c3.solver.system.machine import parse_bytes
from c3.solver.tables.table import SUFFIX
from c3.store.format import StoreError
from c3.store.reader import Reader


def run(
    *,
    flags: BoardFlags,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Where; in the tables' folder by default.")
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Start again, and replace any file when done.")
    ] = False,
    jobs: options.Jobs = None,
    memory: options.Memory = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = None,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Extend a board's book until the AI never guesses. After any stop, the same command goes on.

    \b
    Examples:
      c3 build-book --rows 4 --cols 5
      c3 build-book
    """
    usual = flags.setup(default=WALLS.name).game
    game = usual if usual.book else flags.fixed_game(seed)  # A planned book serves every layout.
    path = out or book_path(game, db)
    cap = None if memory is None else parse_bytes(memory)
    if out:
        require_replaceable(out, _is_ours, force=force)
    # A book that starts again grows beside the old file, which stays until it is finished.
    target = Path(os.path.realpath(path))
    successor = target.with_name(f"{target.stem}-unfinished{SUFFIX}")
    growing = successor if force and has_content(path) else target
    require_replaceable(successor, _is_ours)
    with counting_progress("positions") as show:
        entries = build_book(
            game, growing, jobs=jobs, memory=cap, scheduler=scheduler, on_progress=show,
            from_shipped=not (out or force), on_notice=tell,
        )  # fmt: skip
    growing.replace(target)
    size = path.stat().st_size
    if as_json:
        print_json({**game_fields(game), "entries": entries, "path": str(path), "bytes": size})
    else:
        print(f"{game}: the book is finished, with {counted(entries, 'position')} in {path}")


def _is_ours(path: Path) -> bool:
    """A table or a book, or what is left of one. `build_book` refuses another board's."""
    with suppress(StoreError):
        return bool(Reader(path))
    return False
