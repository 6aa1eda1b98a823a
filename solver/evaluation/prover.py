"""Prove what is too large for one search, by splitting it into pieces and keeping their answers.

A question goes to the kernel with a budget of nodes. If that runs out, it is asked of the
position's children instead: the answer is yes if some move leaves the opponent a no, and no if
every move leaves a yes. Each answer goes into the book, so nothing is asked twice, in this run or
a later one. The pieces are also the jobs for threads and for a cluster.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from c3.solver.errors import ignore
from c3.solver.evaluation.book_writing import OpenBook
from c3.solver.evaluation.crews import Crew, SeatName
from c3.solver.games.bits import Bitboard
from c3.solver.games.position import Position
from c3.solver.games.proof import WHO_WINS, Proof, Reach, by_the_rules
from c3.solver.games.rules import Merit
from c3.solver.search.engines import next_question
from c3.solver.search.pieces import Question, Report

# The chance that a move fails, so that the next must be tried.
CHOSEN_MOVE_FAILS, FIRST_DEFENCE_FAILS, LATER_DEFENCE_FAILS = 0.15, 0.7, 0.99
FAILURES_OF_A_LOST_CAUSE = 2  # After so many dear moves have failed, the answer is likely no.
LIKELY = 0.8  # Of the best chance: a piece this likely is as good a choice as any.
RESUMED_SHARE = 1 / 16  # Of a budget.

Route = tuple[Question, ...]  # From an aim down to a piece.


class Aim(NamedTuple):
    """Narrow a position's merit until it is known, or is known to be outside `low` to `high`."""

    position: Position  # In standard form.
    low: Merit
    high: Merit
    guess: Merit  # What the merit is expected to be. It steers only the sharing of work.


class Piece(NamedTuple):
    route: Route
    chance: float  # That the proof will need it.


@dataclass
class Split:
    """A question that ran out of nodes, and its moves that have not yet failed."""

    moves: list[tuple[Bitboard, Question]]
    ceiling: Merit  # The most that the failed moves are worth.
    failures: int = 0


class Prover:
    def __init__(self, book: OpenBook, crew: Crew, on_step: Callable[[], object] = ignore) -> None:
        self.nodes = 0
        self._book, self._crew, self._on_step = book, crew, on_step
        self._splits: dict[Question, Split] = {}
        self._running: dict[SeatName, Route] = {}
        self._last: dict[SeatName, Route] = {}
        self._asked: list[tuple[Question, bool]] = []

    def settle(self, position: Position, reach: Reach) -> Proof:
        """First who wins, since that is what most people want, and then how soon."""
        if proof := by_the_rules(position):
            return proof
        guess = 0
        if not position.game.rule_set.has_margin:
            # If the mover loses, one question proves it. If not, most of its work serves again.
            self.pursue([Aim(position, -WHO_WINS, 0, guess=-WHO_WINS)])
            self.pursue([Aim(position, -WHO_WINS, WHO_WINS, guess=0)])
            guess = self._book.proof(position).within(WHO_WINS).low
        self.pursue([Aim(position, -reach, reach, guess)])
        return self._book.proof(position)

    def pursue(self, aims: Iterable[Aim], on_reached: Callable[[Aim], object] = ignore) -> None:
        """Work on a few aims at a time, until the book has settled them all."""
        waiting, in_hand = iter(aims), list[Aim]()
        while True:
            aims_before, in_hand, self._asked = in_hand, [], []
            room = max(len(aims_before), len(self._crew.seats()))
            for aim in chain(aims_before, waiting):
                if question := self._open_question(aim):
                    in_hand.append(aim)
                    self._asked.append((question, aim.guess >= question.beta))
                    if len(in_hand) == room:
                        break
                else:
                    on_reached(aim)
                    self._book.save_if_due()
            self._hand_out([p for q, yes in self._asked for p in self._pieces((q,), yes, 1)])
            if not self._running:
                self._splits.clear()
                return
            for seat, report in self._crew.finished():
                self._take(self._running.pop(seat)[-1], report)
            self._book.save_if_due()
            self._on_step()

    def share_done(self) -> float:
        """A rough share of the first open question. It falls back when a chosen move fails."""

        def share(question: Question, expects_yes: bool) -> float:
            split = self._splits.get(question)
            if split is None or not split.moves:
                return 0
            if expects_yes and split.failures < FAILURES_OF_A_LOST_CAUSE:
                return share(split.moves[0][1], False)
            begun = sum(share(reply, True) for _, reply in split.moves)
            return (split.failures + begun) / (split.failures + len(split.moves))

        return share(*self._asked[0]) if self._asked else 1

    def _open_question(self, aim: Aim) -> Question | None:
        position = aim.position
        while True:
            proof = by_the_rules(position) or self._book.proof(position)
            low, high = max(proof.low, aim.low), min(proof.high, aim.high)
            if low >= high:
                return None
            question = Question(position, next_question(position.game, *position.sides, low, high))
            if self._answer(question).answer(question.beta) is None:
                return question

    def _answer(self, question: Question) -> Proof:
        """What is known of its position, once its children's answers have been carried up."""
        position, beta = question
        if split := self._splits.get(question):
            if self._book.proof(position).answer(beta) is None:
                self._book.add(position, self._conclusion(split, beta))
            if self._book.proof(position).answer(beta) is not None:
                del self._splits[question]
        return self._book.proof(position)

    def _conclusion(self, split: Split, beta: Merit) -> Proof:
        """If it is still open, this names only the move being tried, for a later run to resume."""
        for cell, question in list(split.moves):
            reply = self._answer(question)
            if -reply.high >= beta:
                return Proof(low=-reply.high, cell=cell)
            if -reply.low < beta:
                split.moves.remove((cell, question))
                split.ceiling = max(split.ceiling, -reply.low)
                split.failures += 1
        return Proof(cell=split.moves[0][0]) if split.moves else Proof(high=split.ceiling)

    def _pieces(self, route: Route, expects_yes: bool, chance: float) -> Iterator[Piece]:
        """The open pieces beneath a question, in the order that one thread would take them."""
        split = self._splits.get(route[-1])
        if split is None:
            yield Piece(route, chance)
            return
        expects_yes &= split.failures < FAILURES_OF_A_LOST_CAUSE
        defence_fails = LATER_DEFENCE_FAILS if split.failures else FIRST_DEFENCE_FAILS
        fails = CHOSEN_MOVE_FAILS if expects_yes else defence_fails
        for _, reply in split.moves:
            yield from self._pieces((*route, reply), not expects_yes, chance)
            chance *= fails

    def _hand_out(self, pieces: list[Piece]) -> None:
        wanted = {piece.route[-1] for piece in pieces}
        for seat, route in self._running.items():
            if route[-1] not in wanted:
                self._crew.stop(seat)
        for seat in self._crew.seats():
            if seat not in self._running and (route := self._choose(seat, pieces)):
                self._running[seat] = self._last[seat] = route
                proof = self._book.proof(route[-1].position)
                was_split = proof.cell and not proof.has_floor  # By an earlier run, so it is dear.
                self._crew.start(seat, route[-1], RESUMED_SHARE if was_split else 1)

    def _choose(self, seat: SeatName, pieces: list[Piece]) -> Route:
        """A likely piece, near this seat's last and far from the others'.

        Neighbours share most of their positions. One seat finds those in its table, where two at
        once would both search them.
        """
        taken, last = {route[-1] for route in self._running.values()}, self._last.get(seat, ())
        free = [piece for piece in pieces if piece.route[-1] not in taken]
        least = LIKELY * max((piece.chance for piece in free), default=0)
        likely = [piece.route for piece in free if piece.chance >= least]

        def appeal(route: Route) -> tuple[int, int]:
            crowding = max((_shared(route, other) for other in self._running.values()), default=0)
            return _shared(route, last) - crowding, -crowding

        return max(likely, key=appeal, default=())

    def _take(self, question: Question, report: Report) -> None:
        self.nodes += report.nodes
        position, beta = question
        if not report.open_cells:
            self._book.add(position, report.proof)
            return
        tried = self._book.proof(position).cell  # By an earlier run, or for a weaker question.
        cells = sorted(report.open_cells, key=lambda cell: cell != tried)
        moves = [(cell, Question(position.with_token(cell).standard(), 1 - beta)) for cell in cells]
        self._splits[question] = Split(moves, report.ceiling)


def _shared(route: Route, other: Route) -> int:
    """How many questions two routes begin with in common."""
    length = 0
    for own, theirs in zip(route, other, strict=False):
        if own != theirs:
            break
        length += 1
    return length
