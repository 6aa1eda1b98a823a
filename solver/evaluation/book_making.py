"""Extend a book until `solution` never has to guess.

It follows the book's move and then every reply. A turn that search settles quickly from cold
needs nothing. Any other is proven and entered, and its replies are followed in their turn.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from c3.solver.errors import OnNotice, ignore
from c3.solver.evaluation.book import Book, board_of, shipped_path
from c3.solver.evaluation.book_writing import OpenBook
from c3.solver.evaluation.crews import crew_for
from c3.solver.evaluation.prover import Aim, Prover
from c3.solver.games.catalogue import BookPlan
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.proof import EXACT, WHO_WINS, Proof, Reach, by_the_rules
from c3.solver.games.symmetry import distinct_layouts
from c3.solver.search.clock import Deadline, OutOfTime
from c3.solver.search.engines import engine_for
from c3.solver.search.exact import Search
from c3.solver.system.arguments import job_count

PIECES_A_TURN = 3  # So many pieces' nodes are about a tenth of `solution`'s usual clock.
MOVES_AT_ONCE = 8  # Book moves whose replies are in hand together.

OnTurn = Callable[[int, int], object]  # Positions done, of those known so far to be needed.


def build_book(
    game: Game,
    path: Path,
    *,
    jobs: int | None = None,
    memory: int | None = None,
    scheduler: str | None = None,
    from_shipped: bool = False,
    on_progress: OnTurn = ignore,
    on_notice: OnNotice = ignore,
    plan: BookPlan | None = None,
) -> int:
    """Make the book at `path`, or go on with it, and return its number of entries.

    A board with a `plan` gets exact values for both sides, as the books that ship with c3 have.
    """
    plan, threads = plan or game.book, job_count(jobs)
    book = OpenBook(game, path, on_notice)
    try:
        if from_shipped and (shipped := shipped_path(game)) and shipped.exists():
            Book(shipped, game).check()
            book.take_in(shipped)
        if plan and book.notes == {"finished": True, "whole_plies": plan.whole_plies}:
            return book.entries
        if plan and plan.whole_plies:
            from c3.solver.evaluation.first_plies import cover_first_plies  # It loads NumPy.

            cover_first_plies(book, plan, threads, memory, on_progress)
        with crew_for(book.board, threads, memory, scheduler) as crew:
            prover = Prover(book, crew, lambda: follower.report())
            follower: Follower = Follower(game, book, prover, threads, plan, on_progress)
            follower.follow()
        if plan:
            book.note(finished=True, whole_plies=plan.whole_plies)
        else:
            book.note(for_play=True)
    finally:
        book.save()
    return book.entries


def is_quick(search: Search, position: Position, reach: Reach, nodes: int) -> bool:
    """Whether `solution`'s own search settles a position within so many nodes, from cold."""
    search.forget()
    out_of_nodes = Deadline(None, lambda: search.nodes >= nodes)
    with suppress(OutOfTime):
        for proof in search.narrowing(position, out_of_nodes, Proof()):
            if proof.settles(reach):
                return search.nodes < nodes
    return False


def counting_search(game: Game, nodes: int) -> Search:
    """One thread and the smallest table, so that its count depends on the position alone."""
    return Search(game, 1, memory=0, inline_nodes=nodes)


class Follower:
    """Follows `solution`'s games. A *turn* is a position in which it has to move."""

    def __init__(
        self,
        game: Game,
        book: OpenBook,
        prover: Prover,
        threads: int,
        plan: BookPlan | None = None,
        on_progress: OnTurn = ignore,
    ) -> None:
        self._game, self._book, self._prover, self._plan = game, book, prover, plan
        self._pool = ThreadPoolExecutor(threads)
        self._on_progress, self._done, self._known = on_progress, 0, 0
        self._reach = EXACT if plan or game.rule_set.has_margin else WHO_WINS
        self._nodes = plan.least_nodes if plan else PIECES_A_TURN * engine_for(game).piece_nodes
        self._first_plies = Book(book.path, game) if book.path and book.blocks else None
        self._seen: set[Position] = set()
        self._own = threading.local()

    def follow(self) -> None:
        with self._pool:
            turns = self._enter(self._first_turns())
            while turns:
                self._known += len(turns)
                later = []
                for start in range(0, len(turns), MOVES_AT_ONCE):
                    later += self._cover(turns[start : start + MOVES_AT_ONCE])
                turns = later

    def report(self) -> None:
        self._on_progress(self._done, self._known)

    def _first_turns(self) -> Iterator[Position]:
        """Those of both sides in a planned book, and otherwise of a side that need not lose."""
        for start in first_positions(self._game, self._plan):
            proof = Proof() if self._plan else self._prover.settle(start, self._reach)
            if proof.high >= 0:
                yield start
            if proof.low <= 0:
                yield from self._replies(start)

    def _cover(self, turns: list[Position]) -> list[Position]:
        """Deal with each reply to the book's moves, and return those that are in the book."""
        replies: list[Position] = []
        proofs = {turn: self._proof(turn) for turn in turns}
        for turn, proof in proofs.items():
            some = self._replies(turn.with_token(proof.cell))
            replies += filter(self._is_entered, some) if self._book.entry(turn).is_covered else some
        following = self._enter(replies)
        for turn, proof in proofs.items():
            if self._book.proof(turn).cell:  # An entry of the first plies has no room for the mark.
                self._book.add(turn, proof, is_covered=True)
        self._done += len(turns)
        self.report()
        self._book.save_if_due()
        return following

    def _enter(self, turns: Iterable[Position]) -> list[Position]:
        """Prove the turns that are not quick, and return all the new ones that the book has."""
        new = [turn for turn in dict.fromkeys(turns) if turn not in self._seen]
        self._seen.update(new)
        lacking = [turn for turn in new if not by_the_rules(turn) and not self._is_entered(turn)]
        verdicts = list(self._pool.map(self._is_quick, lacking))
        dear = (turn for turn, quick in zip(lacking, verdicts, strict=True) if not quick)
        self._prover.pursue(Aim(turn, -self._reach, self._reach, guess=1) for turn in dear)
        return list(filter(self._is_entered, new))

    def _is_quick(self, turn: Position) -> bool:
        if not hasattr(self._own, "search"):
            self._own.search = counting_search(self._book.board, self._nodes)
        return is_quick(self._own.search, turn, self._reach, self._nodes)

    def _is_entered(self, turn: Position) -> bool:
        proof = self._proof(turn)
        return proof.settles(self._reach) and proof.has_floor

    def _proof(self, turn: Position) -> Proof:
        early = self._first_plies.proof(turn) if self._first_plies else Proof()
        return early.joined(self._book.proof(turn))

    def _replies(self, position: Position) -> list[Position]:
        if self._plan and position.empties <= self._plan.least_empties:
            return []
        return [position.with_token(cell).standard() for cell in position.next_cells()]


def first_positions(game: Game, plan: BookPlan | None) -> Iterator[Position]:
    """The empty board. A planned book serves every layout of walls that leaves enough cells."""
    if plan is None:
        yield Position(game).standard()
        return
    board = board_of(game)
    spare = Position(board).empties - plan.least_empties
    for walls in range(spare + 1 if board.rule_set.allows_walls else 1):
        yield from map(Position, distinct_layouts(board, walls))
