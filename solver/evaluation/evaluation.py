"""The answer about a position: all that was proven of it and of its moves, and that in words."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Move
from c3.solver.games.notation import format_move
from c3.solver.games.position import Bounds, Position, Value, landing_cell
from c3.solver.games.proof import Proof, Reach, at_a_glance, from_children
from c3.solver.games.wording import describe_bounds, describe_value

Source = Literal["rules", "table", "book", "search"]
SOURCES: tuple[Source, ...] = get_args(Source)


class Evaluation(NamedTuple):
    """What was proven about a position. None stands for what was not."""

    position: Position
    value: Value | None
    best: Move | None
    source: Source
    moves: dict[Move, Value | None]  # A move's plies include that move.
    bounds: Bounds | None = None  # What was proven of the score, where `value` is None.
    move_bounds: Mapping[Move, Bounds] = {}  # The same for each move.

    def describe(self, move: Move | None = None, tokens: tuple[str, str] | None = None) -> str:
        """In words, all that was proven of the position, or of one of its moves."""
        value = self.value if move is None else self.moves[move]
        bounds = self.bounds if move is None else self.move_bounds.get(move)
        if value is None and bounds:
            return describe_bounds(self.position.game, bounds, tokens)
        return describe_value(self.position.game, value, tokens)

    def is_best(self, move: Move) -> bool:
        return move == self.best or (self.value is not None and self.moves[move] == self.value)

    def _repr_html_(self) -> str:
        """For notebooks: the board with its best moves marked, beside the value of each move."""
        position, game = self.position, self.position.game
        best = {self.best, *filter(self.is_best, self.moves)}
        cells = (landing_cell(game, position.filled, move) for move in best if move is not None)
        turn = "The game is over" if position.is_over else f"{position.to_move} to move"
        lines = [f"<b>{game}. {turn}: {self.describe()}.</b>"]
        for move in self.moves:
            mark = " (best)" if move in best else ""
            lines.append(f"{format_move(move)}: {self.describe(move)}{mark}")
        style = "display: flex; gap: 1em; align-items: flex-start"
        picture = position.to_svg(sum(cells))
        return f'<div style="{style}">{picture}<div>{"<br>".join(lines)}</div></div>'


def evaluation_of(
    position: Position,
    source: Source,
    proof: Proof,
    children: dict[Bitboard, Proof],
    reach: Reach,
    *,
    moves: bool,
) -> Evaluation:
    """Put proofs in users' terms. `children` is needed for `moves`, or if `proof` is unsettled."""
    if not proof.settles(reach):
        children = {
            cell: known.joined(at_a_glance(position.with_token(cell))).within(reach)
            for cell, known in children.items()
        }
        proof = from_children(children)._replace(cell=_sure_best(children))
    values: dict[Move, Value | None] = {}
    bounds: dict[Move, Bounds] = {}
    for move in position.moves() if moves else ():
        low, high, _ = children[landing_cell(position.game, position.filled, move)].within(reach)
        values[move] = position.value_of(-low) if low == high else None
        if low != high:
            bounds[move] = position.bounds_of(-high, -low)
    low, high, cell = proof.within(reach)
    best = position.move_into(cell) if cell else None
    if low == high:
        return Evaluation(position, position.value_of(low), best, source, values, None, bounds)
    return Evaluation(position, None, best, source, values, position.bounds_of(low, high), bounds)


def _sure_best(children: dict[Bitboard, Proof]) -> Bitboard:
    """A cell that no other can beat, whatever its own value. 0 if none is proven so."""
    for cell, child in children.items():
        if all(child.high <= other.low for rival, other in children.items() if rival != cell):
            return cell
    return 0
