from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from c3.cli import options
from c3.cli.advice import explain
from c3.cli.answers import game_fields
from c3.cli.options import BoardFlags
from c3.cli.progress import build_progress, counting_progress
from c3.cli.terminal import print_json, warn
from c3.solver.errors import InputError, TableError
from c3.solver.evaluation.book import Book, missing_book
from c3.solver.evaluation.book_checking import verify_book
from c3.solver.evaluation.stores import Stores, build_if_tiny
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.wording import counted
from c3.solver.system.machine import parse_bytes
from c3.solver.tables.table import table_path
from c3.solver.tables.verify import verify_table

LONG_BOOK = 1_000_000  # Entries.


def run(
    *,
    flags: BoardFlags,
    sample: Annotated[
        int | None, Option(min=1, metavar="N", help="Check only so many of a book's entries.")
    ] = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    memory: options.Memory = None,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Check every value and best move of a board's table or, if it has none, its book.

    \b
    Examples:
      c3 verify --rows 3 --cols 3
      c3 verify --game walls --sample 5
    """
    usual = flags.setup().game
    wants_a_table = seed is not None and sample is None  # The seed then draws a layout of walls.
    board = usual if usual.book and not wants_a_table else flags.fixed_game(seed)
    cap = None if memory is None else parse_bytes(memory)

    def passed(words: str, path: Path, **counts: Any) -> None:
        if as_json:
            print_json({**game_fields(board), "ok": True, **counts, "path": str(path)})
        else:
            print(f"{board}: {words}.")

    try:
        if books := _books_in_place_of_a_table(board, db):
            for book in books:
                entries = book.about["entries"]
                if sample is None and entries > LONG_BOOK:
                    warn(f"all {entries:,} entries take hours; --sample 1000 takes a minute")
                with counting_progress("entries") as show:
                    checked = verify_book(
                        book, sample=sample, seed=seed, jobs=jobs, memory=cap, on_progress=show
                    )
                share = (
                    "all"
                    if sample is None or sample >= entries
                    else f"a sample of {checked:,} of its"
                )
                words = f"the book {book.path} is whole, and right for {share} "
                passed(
                    words + counted(entries, "position"),
                    book.path,
                    positions=checked,
                    entries=entries,
                )
            return
        if sample is not None and table_path(board, db).exists():
            raise InputError(
                "--sample is for a book; this board has a table, which is checked whole"
            )
        with build_progress() as report:
            stats = verify_table(board, db, jobs=jobs, memory=cap, report=report)
    except TableError as error:
        if as_json:
            print_json({**game_fields(board), "ok": False, "error": explain(error)})
        warn(explain(error))
        raise Exit(1) from None
    positions = stats.total("positions")
    words = f"the table is whole, and right for all {positions:,} positions"
    passed(words, stats.path, positions=positions)


def _books_in_place_of_a_table(board: Game, db: Path | None) -> list[Book]:
    build_if_tiny(board, db)
    if table_path(board, db).exists():
        return []
    books = Stores(db).books(board, Position(board).empties)
    if not books and not board.is_small:
        raise missing_book(board, db)
    return books
