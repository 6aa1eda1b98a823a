"""Check a book, and list it for another solver to check.

An entry claims that its move is worth at least its lower bound, and that no move is worth more
than its upper one. So it makes a claim about each child, and the children come from the plain
rules. A claim holds if the child is a finished game or has an entry that says as much. Otherwise
it is searched, by a prover that has never seen the book.
"""

import csv
import io
import random
from collections.abc import Callable, Generator, Iterator
from itertools import islice

from c3.solver.errors import TableError, ignore
from c3.solver.evaluation.book import Book, Proven
from c3.solver.evaluation.book_writing import OpenBook
from c3.solver.evaluation.crews import crew_for
from c3.solver.evaluation.prover import Aim, Prover
from c3.solver.games import bits, rules
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Move
from c3.solver.games.notation import format_move
from c3.solver.games.position import Position
from c3.solver.games.proof import WHO_WINS, Proof, by_the_rules
from c3.solver.games.rules import MAX_MERIT
from c3.solver.system.arguments import job_count
from c3.solver.tables.plain_rules import PlainRules

CSV_HEADER = b"position,to_move,score,plies,best,game,low,high,played\n"
ROWS_A_CHUNK = 1024


def verify_book(
    book: Book,
    *,
    sample: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    memory: int | None = None,
    on_progress: Callable[[int, int], object] = ignore,
) -> int:
    """Raises TableError at the first wrong entry. Returns how many were checked."""
    book.check()
    total, plain, checked = book.about["entries"], PlainRules(book.game), 0
    chosen = None
    if sample is not None and sample < total:
        chosen = set(random.Random(seed).sample(range(total), sample))
        total = sample
    claimants: dict[Aim, Position] = {}

    def aims() -> Iterator[Aim]:
        nonlocal checked
        for position, proof in book.entries(chosen):
            for aim in _open_claims(book, plain, position, proof):
                claimants[aim] = position
                yield aim
            on_progress(checked := checked + 1, total)

    def judge(aim: Aim) -> None:
        found = by_the_rules(aim.position) or fresh.proof(aim.position)
        claimant = claimants.pop(aim, aim.position)
        claims_yes = aim.guess >= aim.high
        if found.answer(aim.high) != claims_yes:
            raise _wrong(book, claimant)

    fresh = OpenBook(book.game)
    with crew_for(book.game, job_count(jobs), memory, None) as crew:
        Prover(fresh, crew).pursue(aims(), judge)
    return checked


def _open_claims(book: Book, plain: PlainRules, position: Position, proof: Proof) -> Iterator[Aim]:
    """Those that need a search. Each is one question, and its guess is what the entry claims."""
    grid = str(position)
    children = plain.children(grid) if plain.final_score(grid) is None else {}
    move = position.move_into(proof.cell) if proof.cell else None
    has_its_move = move in children or not proof.has_floor
    if not children or not has_its_move or proof.low > proof.high:
        raise _wrong(book, position)
    for each, child_grid in children.items():
        child = position.play(each)
        assert str(child) == child_grid, "the rules and the plain rules disagree"
        known = _ending(plain, child) or book.proof(child)
        least, most = -proof.high, -proof.low if each == move else MAX_MERIT
        if known.high < least or known.low > most:
            raise _wrong(book, position)
        if known.low < least:
            yield Aim(child.standard(), least - 1, least, guess=least)
        if known.high > most:
            yield Aim(child.standard(), most, most + 1, guess=most)


def _ending(plain: PlainRules, position: Position) -> Proof | None:
    grid = str(position)
    if (score := plain.final_score(grid)) is None:
        return None
    merit = -score if plain.turn(grid) else score
    if not position.game.rule_set.has_margin:
        merit *= grid.count(".") + 1
    return Proof(merit, merit)


def _wrong(book: Book, position: Position) -> TableError:
    return TableError(
        f"the book {book.path} has a wrong entry for {position}; delete it, and prove again"
    )


def csv_chunks(books: list[Book]) -> Generator[tuple[int, bytes], None, None]:
    """So many rows, and their bytes."""
    yield 0, CSV_HEADER
    entries = (entry for book in books for entry in book.entries())
    while rows := list(map(_row, islice(entries, ROWS_A_CHUNK))):
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
        yield len(rows), text.getvalue().encode()


def _row(entry: Proven) -> list[object]:
    """What is not proven is left empty."""
    position, proof = entry
    game, (low, high, cell) = position.game, proof
    is_exact = low == high
    knows_score = is_exact or (proof.settles(WHO_WINS) and not game.rule_set.has_margin)
    score, plies = position.value_of(low if low > 0 else high)
    played = _order_of_moves(position, set()) or []
    return [
        position,
        position.to_move,
        score if knows_score else "",
        plies if is_exact else "",
        format_move(position.move_into(cell)) if knows_score and proof.has_floor else "",
        game.label,
        low if proof.has_floor else "",
        high if high < MAX_MERIT else "",
        " ".join(map(format_move, played)),
    ]


def _order_of_moves(position: Position, dead_ends: set[Bitboard]) -> list[Move] | None:
    """Some moves that reach a position, since most solvers take nothing else."""
    game, first, second = position
    if not position.filled:
        return []
    for cell in bits.each(rules.removable(game, position.filled) & position.sides[1]):
        earlier = Position(game, first & ~cell, second & ~cell)
        if earlier.filled not in dead_ends:
            if (moves := _order_of_moves(earlier, dead_ends)) is not None:
                return [*moves, position.move_into(cell)]
            dead_ends.add(earlier.filled)
    return None
