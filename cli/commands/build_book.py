import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from c3.cli import options
from c3.cli.terminal import print_json, progress_bar
from c3.solver.errors import InputError
from c3.solver.evaluation.book import shipped_path
from c3.solver.evaluation.book_making import build_book
from c3.solver.games.catalogue import CONNECT, WALLS
from c3.solver.games.game import usual_game
from c3.solver.system.files import has_content, require_replaceable
from c3.solver.system.machine import parse_bytes
from c3.solver.tables.table import SUFFIX
from c3.store.format import StoreError
from c3.store.reader import Reader


def run(
    connect: Annotated[
        int | None, Option(metavar="4", help="The book of Connect 4 on 6x7, not that of walls.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Where; over the shipped book by default.")
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Start again, and replace any file when done.")
    ] = False,
    jobs: options.Jobs = None,
    memory: options.Memory = None,
    as_json: options.Json = False,
) -> None:
    """Make an opening book. It is saved as it goes, and the same command goes on from there.

    \b
    Example:
      c3 build-book --out walls-book.lmdb
      c3 build-book --connect 4 --out connect4-book.lmdb
    """
    with_books = [length for length, variant in CONNECT.variants.items() if variant.book]
    if connect not in (None, *with_books):
        raise InputError(f"Connect {connect} has no book; use --connect {with_books[0]}")
    game = usual_game(WALLS.name) if connect is None else usual_game(CONNECT.name, connect)
    path = out or shipped_path(game)
    assert path
    cap = None if memory is None else parse_bytes(memory)
    if out:
        require_replaceable(out, _is_ours, force=force)
    # A book that starts again grows beside the old file, which stays until it is finished.
    target = Path(os.path.realpath(path))
    successor = target.with_name(f"{target.stem}-unfinished{SUFFIX}")
    growing = successor if successor.exists() or (force and has_content(path)) else target
    require_replaceable(successor, _is_ours)
    searched = False
    with progress_bar("positions") as bar:

        def show(done: int, known: int) -> None:
            nonlocal searched
            if not searched:  # What an earlier run did says nothing of the pace.
                bar.initial = bar.n = bar.last_print_n = done
            searched, bar.total = True, known
            bar.update(done - bar.n)

        entries = build_book(game, growing, jobs=jobs, memory=cap, force=force, on_progress=show)
    growing.replace(target)
    size = path.stat().st_size
    if as_json:
        print_json({"game": game.name, "entries": entries, "path": str(path), "bytes": size})
    elif searched:
        print(f"{game}: wrote {entries:,} positions to {path} ({size:,} bytes)")
    else:
        print(f"{game}: {path} has all {entries:,} positions; --force makes it again")


def _is_ours(path: Path) -> bool:
    """A sound table or book. `build_book` refuses one that is not this game's book."""
    with suppress(StoreError):
        return bool(Reader(path))
    return False
