"""A piece of a proof: one question, and a budget of nodes to answer it in.

A piece that runs out is split: it comes back with the moves to ask about instead, best first.
"""

import threading
from typing import NamedTuple

from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.proof import Proof, by_the_rules
from c3.solver.games.rules import MAX_MERIT, Merit
from c3.solver.search.calls import LIMIT, NODES, STOPPED_IN, new_meter
from c3.solver.search.engines import engine_for
from c3.solver.search.exact import Search
from c3.solver.search.playouts import Playouts

GLANCE_SHARE = 64  # Before a piece is split, each move gets one part in so many of its budget.
FIRST_LOOK_NODES = 16


class Question(NamedTuple):
    """Is this position, in standard form, worth at least `beta` to its mover?"""

    position: Position
    beta: Merit


class Report(NamedTuple):
    """Either a proof that answers the question, or the moves that are still open."""

    nodes: int
    proof: Proof = Proof()
    open_cells: tuple[Bitboard, ...] = ()
    ceiling: Merit = -MAX_MERIT  # The most that any other move is worth.


class Seat:
    """One thread's place at a search. All seats share its transposition table."""

    def __init__(self, game: Game, search: Search, number: int) -> None:
        self._search, self._meter = search, new_meter(seat=number)
        self._playouts = Playouts(game, search, number) if engine_for(game).playouts else None
        self._nodes = 0
        self._stopped = threading.Event()

    def stop(self) -> None:
        """From another thread: end the piece in hand. Its report then proves nothing false."""
        self._stopped.set()
        self._meter[LIMIT] = 0

    def resume(self) -> None:
        self._stopped.clear()

    def attempt(self, question: Question, budget: int) -> Report:
        position, beta = question
        self._nodes = 0
        proof = self._ask(position, beta, budget)
        if proof.high < beta:
            return Report(self._nodes, proof)
        cells, begun = self._search.ordered_cells(position), 1 << self._meter[STOPPED_IN]
        if proof.low >= beta:
            # The kernel names no move, but its table mostly shows one at the first look.
            for nodes in (FIRST_LOOK_NODES, budget // GLANCE_SHARE, budget):
                if (report := self._glance(position, proof.low, cells, nodes)).proof.cell:
                    return report
        report = self._glance(position, beta, cells, budget // GLANCE_SHARE)
        if len(report.open_cells) < 2 or self._playouts is None or self._stopped.is_set():
            return report
        ordered = self._playouts.best_first(position, beta, report.open_cells, begun)
        return report._replace(open_cells=ordered)

    def _glance(self, position: Position, beta: Merit, cells: list[Bitboard], nodes: int) -> Report:
        """Give each move a few nodes."""
        ceiling, open_cells = -MAX_MERIT, []
        for cell in cells:
            reply = self._ask(position.with_token(cell), 1 - beta, nodes)
            if -reply.high >= beta:
                return Report(self._nodes, Proof(low=-reply.high, cell=cell))
            if -reply.low < beta:
                ceiling = max(ceiling, -reply.low)
            else:
                open_cells.append(cell)
        if open_cells:
            return Report(self._nodes, Proof(), tuple(open_cells), ceiling)
        return Report(self._nodes, Proof(high=ceiling))

    def _ask(self, position: Position, beta: Merit, nodes: int) -> Proof:
        if proof := by_the_rules(position):
            return proof
        self._meter[NODES], self._meter[LIMIT] = 0, nodes
        if self._stopped.is_set():  # Looked at after the limit is raised, so no stop is missed.
            return Proof()
        low, high = self._search.narrow(position, beta - 1, beta, self._meter)
        self._nodes += self._meter[NODES]
        if low < high:
            return Proof()
        return Proof(low=low) if low >= beta else Proof(high=high)
