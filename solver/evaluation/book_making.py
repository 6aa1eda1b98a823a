"""Make the opening book of the 5x5 walls game."""

import json
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import cast

import numpy as np

from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import usual_game
from c3.solver.games.layouts import distinct_layouts
from c3.solver.games.position import Position
from c3.solver.games.rule_set import Book
from c3.solver.games.rules import Merit
from c3.solver.search.clock import Deadline
from c3.solver.system.machine import usable_cores
from c3.solver.tables import keys
from c3.solver.tables.table import describe_rules
from c3.store import arrays, writer

ANY_WALLS = usual_game("walls")
BOOK = cast(Book, ANY_WALLS.book)

Entries = dict[Position, tuple[Merit, Bitboard]]  # Positions are in standard form.


def build_book(
    path: Path,
    jobs: int | None = None,
    on_solved: Callable[[], object] = lambda: None,
    least_empties: int = BOOK.least_empties,
) -> int:
    """Write the book, and return its number of entries. A journal beside it allows resuming."""
    journal = path.with_name(path.name + ".journal")
    entries = _replay(journal)
    evaluator = Evaluator(tables=False, jobs=1)
    evaluator.prepare(ANY_WALLS)
    turns = set(_first_turns(least_empties))
    book: Entries = {}
    pool = ThreadPoolExecutor(jobs or usable_cores())
    try:
        with journal.open("a", buffering=1) as log:
            while turns:
                unsolved = sorted(turns - entries.keys())
                solutions = pool.map(lambda turn: evaluator.solve(turn, Deadline()), unsolved)
                for position, (merit, cell, _) in zip(unsolved, solutions, strict=True):
                    entries[position] = merit, cell
                    fields = position.game.walls, position.first, position.second, merit, cell
                    log.write("\n" + json.dumps(fields))  # A line cut short stays on its own.
                    on_solved()
                book |= {position: entries[position] for position in turns}
                played = (position.with_token(entries[position][1]) for position in turns)
                turns = set(_replies(played, least_empties)) - book.keys()
    finally:
        pool.shutdown(cancel_futures=True)
    _write(path, book)
    journal.unlink()
    return len(book)


def _first_turns(least_empties: int) -> Iterator[Position]:
    """As X, each empty layout; as O, each with any first move."""
    for walls in range(ANY_WALLS.rows * ANY_WALLS.cols - least_empties + 1):
        starts = [Position(layout) for layout in distinct_layouts(ANY_WALLS, walls)]
        yield from starts
        yield from _replies(starts, least_empties)


def _replies(positions: Iterable[Position], least_empties: int) -> Iterator[Position]:
    for position in positions:
        if position.empties > least_empties:
            yield from (position.play(move).standard() for move in position.moves())


def _replay(journal: Path) -> Entries:
    entries: Entries = {}
    for line in journal.read_text().splitlines() if journal.exists() else ():
        if line.endswith("]"):
            walls, first, second, merit, cell = json.loads(line)
            entries[Position(ANY_WALLS.with_walls(walls), first, second)] = merit, cell
    return entries


def _write(path: Path, book: Entries) -> None:
    rows = sorted(
        (
            keys.group_of(game, first | second),
            keys.member_of(first | second, first),
            merit,
            keys.rank_of(game, first | second, cell),
        )
        for (game, first, second), (merit, cell) in book.items()
    )
    columns = np.array(rows, np.int64).T
    blocks = arrays.encode(columns[0], columns[1], columns[2:].astype(np.int8))
    about = {"rules": describe_rules(ANY_WALLS), "complete": False, "entries": len(book)}
    writer.write(path, path.with_name(path.name + ".draft"), BOOK.name, about, blocks)
