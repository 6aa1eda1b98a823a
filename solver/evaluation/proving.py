"""Prove one position, with no clock, and keep the proof in its board's book."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from c3.solver.errors import OnNotice, ignore
from c3.solver.evaluation.book import book_path, standardise, turned
from c3.solver.evaluation.book_making import Follower
from c3.solver.evaluation.book_writing import OpenBook
from c3.solver.evaluation.crews import crew_for
from c3.solver.evaluation.evaluation import Evaluation, Source, evaluation_of
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.evaluation.prover import Prover
from c3.solver.formats.reader import PositionSpec, as_position
from c3.solver.games.position import Position
from c3.solver.games.proof import EXACT, WHO_WINS, Proof, Reach, sensible_cell, to_children
from c3.solver.games.symmetry import inverse
from c3.solver.search.clock import Deadline
from c3.solver.system.arguments import callback, job_count, paths_as_input
from c3.solver.tables.table import Folder

REPORT_SECONDS = 0.2


class ProofProgress(NamedTuple):
    proven: Evaluation  # All that is proven so far.
    share: float  # Of the question in hand. It is rough, and can fall.
    nodes: int  # Searched in this run.
    entries: int  # In the book.
    path: Path


def prove(
    position: PositionSpec,
    *,
    plies: bool = True,
    db: Folder = None,
    jobs: int | None = None,
    memory: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[ProofProgress], object] | None = None,
    on_notice: OnNotice = ignore,
) -> Evaluation:
    """The value and a best move. After any stop, the same call goes on from the book.

    Without `plies` it proves only who wins, and the value's `plies` is None.
    """
    position, report = as_position(position), callback("progress", progress)
    game, threads = position.game, job_count(jobs)
    reach = EXACT if plies or game.rule_set.has_margin else WHO_WINS
    (standard, turn), path = standardise(position), book_path(game, db)
    with paths_as_input():
        book = OpenBook(game, path, on_notice)
    known, source = Evaluator(db, on_notice=on_notice).look_up(position, Deadline())
    prover: Prover | None = None

    def tell(source: Source) -> Evaluation:
        proof = known.joined(turned(standard, book.proof(standard), inverse(turn)))
        answer = _answer(position, source, proof, reach, plies)
        share, nodes = (prover.share_done(), prover.nodes) if prover else (1, 0)
        report(ProofProgress(answer, share, nodes, book.entries, path))
        return answer

    is_open, is_for_play = not known.settles(reach), book.notes.get("for_play")
    if is_open or is_for_play:
        try:
            with crew_for(standard.game, threads, memory, scheduler) as crew:
                prover = Prover(book, crew, _now_and_then(lambda: tell("search")))
                if is_open:
                    prover.settle(standard, reach)
                if is_for_play:  # A quicker move has other replies, which `solution` must meet too.
                    Follower(game, book, prover, threads).follow()
        finally:
            book.save()
    return tell("search" if is_open else source)


def _answer(
    position: Position, source: Source, proof: Proof, reach: Reach, plies: bool
) -> Evaluation:
    if proof.settles(reach) and not proof.has_floor:  # Every move loses, and how soon is open.
        proof = proof._replace(cell=sensible_cell(position))
    children = to_children(position, proof)
    answer = evaluation_of(position, source, proof, children, reach, moves=False)
    if answer.value and not plies:
        return answer._replace(value=answer.value._replace(plies=None))  # type: ignore[arg-type]
    return answer


def _now_and_then(call: Callable[[], object]) -> Callable[[], None]:
    due = 0.0

    def when_due() -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            due = now + REPORT_SECONDS
            call()

    return when_due
