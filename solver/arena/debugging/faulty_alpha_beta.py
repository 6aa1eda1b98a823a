"""Searches whose bug shows in a way that depends on the order of the moves.

Each is a negamax that makes exactly one move, so it is tried with each of the usual `Habits`.
"""

from itertools import product
from math import inf
from typing import NamedTuple

from c3.solver.arena.debugging.faulty_minimax import Expected, Minimax
from c3.solver.arena.debugging.replies import sign
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game, Move

WIN = 100
Found = tuple[float, Move | None]  # The mover's score, and the move that gets it.


class Habits(NamedTuple):
    """The choices that a correct search is free to make."""

    order: str = "reading"  # Or "centre" first, or that of a Python "set".
    prunes: str = "never"  # Or "below" the root, or "everywhere".
    keeps_last: bool = False  # Of equal moves.
    is_hasty: bool = False  # A quicker win scores more.


def usual_habits(game: Game, *prunes: str) -> list[Habits]:
    orders = "reading", "centre" if game.rule_set.moves_are_columns else "set"
    every = map(Habits._make, product(orders, prunes, (False, True), (False, True)))
    # Keeping the last of equal moves is a bug, once the root prunes too.
    return [one for one in every if not (one.keeps_last and one.prunes == "everywhere")]


class AlphaBeta(Minimax):
    def __init__(self, depth: int, habits: Habits) -> None:
        super().__init__(depth)
        self.habits = habits

    def at_root(self, mine: Bitboard, theirs: Bitboard) -> Expected:
        score, move = self.search(mine, theirs, 0, -inf, inf)
        return Expected([move], self.result(score))

    def search(self, mover: int, other: int, ply: int, alpha: float, beta: float) -> Found:
        self.count_a_node()
        if (score := self.final_score(mover, other, ply)) is not None:
            return score, None
        return self.best_of(self.ordered(mover | other, ply), mover, other, ply, alpha, beta)

    def best_of(
        self,
        moves: list[tuple[Move, Bitboard]],
        mover: Bitboard,
        other: Bitboard,
        ply: int,
        alpha: float,
        beta: float,
    ) -> Found:
        best, choice = -inf, None
        for move, cell in moves:
            score = -self.search(other, mover | cell, ply + 1, *self.window(alpha, beta))[0]
            if score > best or (score == best and self.habits.keeps_last):
                best, choice = score, move
                self.on_better_move(move)
            if self.habits.prunes == "everywhere" or (ply and self.habits.prunes == "below"):
                alpha = max(alpha, score)
                if alpha >= beta:
                    break
        return best, choice

    def final_score(self, mover: Bitboard, other: Bitboard, ply: int) -> float | None:
        score = self.leaf_score(mover, other, ply)
        if score is None or self.game.rule_set.has_margin:
            return score
        return score * self.worth_of_a_win(ply)

    def worth_of_a_win(self, ply: int) -> float:
        return WIN - ply if self.habits.is_hasty else WIN

    def ordered(self, filled: Bitboard, ply: int) -> list[tuple[Move, Bitboard]]:
        moves = self.moves(filled)
        if self.habits.order == "centre":
            return sorted(moves, key=lambda one: abs(self.number_of(one[0]) - self.game.cols // 2))
        if self.habits.order == "set":
            cells = dict(moves)
            return [(move, cells[move]) for move in {move for move, _ in moves}]
        return moves

    def window(self, alpha: float, beta: float) -> tuple[float, float]:
        return -beta, -alpha

    def on_better_move(self, move: Move) -> None:
        """For a search that keeps its move in a global variable."""

    def result(self, score: float) -> int | None:
        return int(score) if self.game.rule_set.has_margin else sign(score)

    def number_of(self, move: Move) -> int:
        return move if isinstance(move, int) else move[0] * self.game.cols + move[1]


class TiesWithABound(AlphaBeta):
    """It may begin with the window of a loss and a win, and may return a bound for a score."""

    def __init__(self, depth: int, habits: Habits, is_narrow: bool, fails_hard: bool) -> None:
        super().__init__(depth, habits._replace(keeps_last=True))
        self._reach, self._fails_hard = WIN if is_narrow else inf, fails_hard

    def search(self, mover: int, other: int, ply: int, alpha: float, beta: float) -> Found:
        alpha, beta = max(alpha, -self._reach), min(beta, self._reach)
        score, move = super().search(mover, other, ply, alpha, beta)
        is_clipped = self._fails_hard and move is not None
        return max(alpha, min(score, beta)) if is_clipped else score, move


class WindowNotTurned(AlphaBeta):
    def window(self, alpha: float, beta: float) -> tuple[float, float]:
        return alpha, beta


class BoundInTable(AlphaBeta):
    """Its table is new for each move."""

    def at_root(self, mine: Bitboard, theirs: Bitboard) -> Expected:
        self._table: dict[tuple[Bitboard, Bitboard], Found] = {}
        return super().at_root(mine, theirs)

    def search(self, mover: int, other: int, ply: int, alpha: float, beta: float) -> Found:
        if (mover, other) not in self._table:
            self._table[mover, other] = super().search(mover, other, ply, alpha, beta)
        return self._table[mover, other]


class OneMoveOnly(AlphaBeta):
    """From ply `start` on, only the move at this `index` counts."""

    def __init__(self, depth: int, habits: Habits, index: int, start: int) -> None:
        super().__init__(depth, habits)
        self._index, self._start = index, start

    def ordered(self, filled: Bitboard, ply: int) -> list[tuple[Move, Bitboard]]:
        moves = super().ordered(filled, ply)
        return [moves[self._index]] if ply >= self._start else moves


class GlobalBestMove(AlphaBeta):
    def at_root(self, mine: Bitboard, theirs: Bitboard) -> Expected:
        score = super().at_root(mine, theirs).score
        return Expected([self._move], score)

    def on_better_move(self, move: Move) -> None:
        self._move = move


class DepthOutweighsAWin(AlphaBeta):
    def worth_of_a_win(self, ply: int) -> float:
        return 1 - ply

    def result(self, score: float) -> int | None:
        return int(score)


class MoveAsScore(AlphaBeta):
    """Below the root it returns the number of its best move, counting from `base`.

    `view` is the letter of the side for whom a high score is good, or "mover" in a negamax.
    """

    def __init__(self, depth: int, habits: Habits, view: str, win: int, base: int) -> None:
        super().__init__(depth, habits)
        self._view, self._win, self._base = view, win, base

    def search(self, mover: int, other: int, ply: int, alpha: float, beta: float) -> Found:
        score, move = super().search(mover, other, ply, alpha, beta)
        if move is None:
            return score, None
        wants_high = self._view == "mover" or self.is_agent(self._view) == (ply % 2 == 0)
        number = self.number_of(move) + self._base
        return number if wants_high else -number, move

    def worth_of_a_win(self, ply: int) -> float:
        return self._win - ply if self.habits.is_hasty else self._win

    def result(self, score: float) -> int | None:
        return None
