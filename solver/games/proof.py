"""What is proven of a position: bounds on its merit, and a move that reaches the lower one."""

from typing import NamedTuple

from c3.solver.games import rules
from c3.solver.games.bits import Bitboard
from c3.solver.games.position import Position
from c3.solver.games.prospects import prospects_after
from c3.solver.games.rules import MAX_MERIT, UNSETTLED, Merit

# How far merits are told apart. A win by `reach` or more counts as a win by just `reach`.
Reach = int
WHO_WINS: Reach = 1
EXACT: Reach = MAX_MERIT


class Proof(NamedTuple):
    """`Proof()` says nothing."""

    low: Merit = -MAX_MERIT
    high: Merit = MAX_MERIT
    cell: Bitboard = 0  # A move that is worth at least `low`, if one is known.

    @property
    def has_floor(self) -> bool:
        """Without one, any move reaches `low`, so a prover keeps the one it is trying in `cell`."""
        return self.low > -MAX_MERIT

    def settles(self, reach: Reach) -> bool:
        return max(self.low, -reach) >= min(self.high, reach)

    def within(self, reach: Reach) -> "Proof":
        low, high = (max(-reach, min(bound, reach)) for bound in (self.low, self.high))
        return Proof(low, high, self.cell)

    def answer(self, beta: Merit) -> bool | None:
        """Is the position worth at least `beta`? None if that is not proven either way."""
        if self.low >= beta:
            return True
        return False if self.high < beta else None

    def joined(self, other: "Proof") -> "Proof":
        """All that two proofs of one position say together."""
        stronger = other if other.low > self.low else self
        return Proof(stronger.low, min(self.high, other.high), stronger.cell)


def by_the_rules(position: Position) -> Proof | None:
    """The proof of a finished game, or of a win in one."""
    game, sides = position.game, position.sides
    merit = rules.settled_merit(game, *sides)
    return None if merit == UNSETTLED else Proof(merit, merit, rules.settled_cell(game, *sides))


def at_a_glance(position: Position) -> Proof:
    """`by_the_rules` or, if that is silent, the plain fact that there is no win in one."""
    game = position.game
    most = MAX_MERIT if game.counts_lines else position.empties - 1
    return by_the_rules(position) or Proof(high=most)


def sensible_cell(position: Position) -> Bitboard:
    """A move to name where all are proven to lose: if it can, one that does not lose at once."""

    def appeal(cell: Bitboard) -> tuple[int, int]:
        reply = by_the_rules(position.with_token(cell)) or Proof()
        return -reply.low, prospects_after(position.game, *position.sides, cell)

    return max(position.next_cells(), key=appeal)


def to_children(position: Position, proof: Proof) -> dict[Bitboard, Proof]:
    """What a proof says of the position after each playable cell. Its own cell comes first."""
    return {
        cell: Proof(-proof.high, -proof.low if cell == proof.cell else MAX_MERIT)
        for cell in sorted(position.next_cells(), key=lambda cell: cell != proof.cell)
    }


def from_children(children: dict[Bitboard, Proof]) -> Proof:
    """Minimax on bounds, given the proof of the position after each playable cell."""
    cell = min(children, key=lambda cell: children[cell].high)
    low, high = -children[cell].high, max(-child.low for child in children.values())
    return Proof(low, high, cell if low > -MAX_MERIT else 0)
