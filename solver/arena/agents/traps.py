"""Among equally good moves, the one that does best against an opponent who moves at random."""

from fractions import Fraction

from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.game import Move
from c3.solver.games.position import Position
from c3.solver.games.prospects import prospects
from c3.solver.games.rules import Merit
from c3.solver.search.clock import Deadline

WHOLE_GAME_EMPTIES = 9  # From here, every reply is followed to the end; before, just the next.
MOST_CANDIDATES = 4  # Before then. A limit on work, unlike one on time, lets a game be repeated.
WIN_IN_POINTS = 10  # In walls the margin counts too, but for far less than the result.


def worth_trapping(position: Position, merit: Merit) -> bool:
    """With no margin to raise, a win needs no trap, and a large game's slowest loss is enough."""
    if position.game.rule_set.has_margin or merit == 0:
        return True
    return merit < 0 and position.empties <= WHOLE_GAME_EMPTIES


class Trapper:
    """Expectimax, in which our side plays only best moves. Its methods raise OutOfTime."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._whole_game: dict[Position, Fraction] = {}

    def best_trap(self, position: Position, deadline: Deadline) -> Move:
        moves = self._evaluator.best_moves(position, deadline)
        follow = position.empties <= WHOLE_GAME_EMPTIES
        if not follow:
            moves.sort(key=lambda move: prospects(position.game, *position.play(move).sides))
            del moves[MOST_CANDIDATES:]
        if len(moves) == 1:
            return moves[0]
        return max(moves, key=lambda move: self._promise(position.play(move), follow, deadline))

    def _promise(self, position: Position, follow: bool, deadline: Deadline) -> Fraction:
        """What we can expect once we have moved. It is exact, so that ties are true ties."""
        deadline.check()
        if position.is_over:
            return -self._payoff(position, deadline)
        replies = [position.play(move) for move in position.moves()]
        worth = self._best_promise if follow else self._payoff
        return sum((worth(reply, deadline) for reply in replies), Fraction()) / len(replies)

    def _best_promise(self, position: Position, deadline: Deadline) -> Fraction:
        if position.is_over:
            return self._payoff(position, deadline)
        key = position.standard()
        if key not in self._whole_game:
            self._whole_game[key] = max(
                self._promise(position.play(move), True, deadline)
                for move in self._evaluator.best_moves(position, deadline)
            )
        return self._whole_game[key]

    def _payoff(self, position: Position, deadline: Deadline) -> Fraction:
        """What best play is worth to the mover."""
        merit = self._evaluator.merit(position, deadline)
        result = (merit > 0) - (merit < 0)
        return Fraction(WIN_IN_POINTS * result + merit * position.game.rule_set.has_margin)
