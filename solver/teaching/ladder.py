"""Four plain searches, each the one before with one more idea. docs/algorithms.md walks up them.

Each takes a position, such as `c3.solver.parse` gives, and searches to the end of the game. The
first player, Max, wants a high score, and the second, Min, a low one.
"""

from collections.abc import Iterable
from math import inf
from typing import Any, NamedTuple, Protocol, Self


class Position(Protocol):
    """All that the searches ask of a game. Equal positions must hash alike."""

    @property
    def ply(self) -> int:
        """The moves made so far."""

    @property
    def score(self) -> int:
        """Max's score on the board as it stands."""

    def moves(self) -> list[Any]:
        """The legal moves in reading order; none once the game is over."""

    def play(self, move: Any) -> Self: ...


class Result(NamedTuple):
    score: float
    nodes: int  # How many were visited, with the root.


Table = dict[Position, tuple[float, float]]  # The least and the most that each may be worth.


def minimax(position: Position) -> Result:
    """Visit every node."""
    scores, nodes = [], 1
    for child in children(position):
        result = minimax(child)
        scores.append(result.score)
        nodes += result.nodes
    return Result(best_of(position, scores), nodes)


def alpha_beta(position: Position, alpha: float = -inf, beta: float = inf) -> Result:
    """Skip the moves that cannot matter.

    On the way here, Max could have made sure of `alpha`, and Min of `beta`. A score between them
    is exact. One at or below alpha means "at most this", and one at or above beta "at least this".
    """
    scores, nodes = [], 1
    for child in children(position):
        result = alpha_beta(child, alpha, beta)
        scores.append(result.score)
        nodes += result.nodes
        alpha, beta = narrowed(position, result.score, alpha, beta)
        if alpha >= beta:
            break
    return Result(best_of(position, scores), nodes)


def with_move_order(position: Position, alpha: float = -inf, beta: float = inf) -> Result:
    """Try the likely moves first, so that the window closes sooner."""
    scores, nodes = [], 1
    for child in likely_first(position):
        result = with_move_order(child, alpha, beta)
        scores.append(result.score)
        nodes += result.nodes
        alpha, beta = narrowed(position, result.score, alpha, beta)
        if alpha >= beta:
            break
    return Result(best_of(position, scores), nodes)


def with_table(
    position: Position, alpha: float = -inf, beta: float = inf, table: Table | None = None
) -> Result:
    """Remember what each search proved, since many orders of moves lead to one position."""
    table = {} if table is None else table
    least, most = table.get(position, (-inf, inf))
    if least >= beta or least == most:
        return Result(least, 1)
    if most <= alpha:
        return Result(most, 1)

    scores, nodes = [], 1
    low, high = alpha, beta
    for child in likely_first(position):
        result = with_table(child, low, high, table)
        scores.append(result.score)
        nodes += result.nodes
        low, high = narrowed(position, result.score, low, high)
        if low >= high:
            break

    # Outside the window, a score is a bound on one side only.
    score = best_of(position, scores)
    table[position] = (score if score > alpha else least, score if score < beta else most)
    return Result(score, nodes)


def is_max(position: Position) -> bool:
    return position.ply % 2 == 0


def children(position: Position) -> Iterable[Position]:
    return map(position.play, position.moves())


def best_of(position: Position, scores: list[float]) -> float:
    """What the side to move picks. With nothing to pick from, the game is over."""
    return (max if is_max(position) else min)(scores, default=position.score)


def narrowed(position: Position, score: float, alpha: float, beta: float) -> tuple[float, float]:
    """The window, once the side to move has a move with this score."""
    return (max(alpha, score), beta) if is_max(position) else (alpha, min(beta, score))


def likely_first(position: Position) -> list[Position]:
    """The children: first those that score at once, then from the middle of the list outwards."""
    sign = 1 if is_max(position) else -1
    options = list(children(position))
    middle = (len(options) - 1) / 2
    return sorted(
        options, key=lambda child: (-sign * child.score, abs(options.index(child) - middle))
    )
