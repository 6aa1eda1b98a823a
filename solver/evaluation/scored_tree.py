"""The game tree below a position, to a depth, with each node's exact value."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from c3.solver.errors import InputError, Retry
from c3.solver.evaluation.evaluator import Evaluation, Evaluator
from c3.solver.evaluation.pruning import Visit, trace_alpha_beta
from c3.solver.games.game import Move
from c3.solver.games.position import Position, Value

MAX_NODES = 1_000_000


class Node(NamedTuple):
    path: tuple[Move, ...]  # From the root.
    position: Position
    value: Value | None
    on_best_path: bool
    is_last: bool  # Among its parent's children.
    visit: Visit | None  # What alpha-beta did here, if it was asked for.


def scored_tree(
    root: Position,
    depth: int,
    evaluator: Evaluator,
    time_ms: int,
    *,
    alpha_beta: bool = False,
    best_first: bool = False,
) -> Iterator[Node]:
    """The nodes depth first, parents before children. Alpha-beta lists none below a pruned one."""
    require_small(root, depth)

    @lru_cache(1 << 16)
    def evaluate(position: Position) -> Evaluation:
        return evaluator.evaluate(position, time_ms, moves=False)

    def walk(node: Node) -> Iterator[Node]:
        yield node
        below: Sequence[tuple[Move, Visit | None]] = ()
        if node.visit:
            below = node.visit.children
        elif len(node.path) < depth:
            below = [(move, None) for move in node.position.moves()]
        best = evaluate(node.position).best if node.on_best_path else None
        for move, visit in below:
            child, is_last = node.position.play(move), move == below[-1][0]
            value = evaluate(child).value
            yield from walk(Node((*node.path, move), child, value, move == best, is_last, visit))

    trace = None
    if alpha_beta:
        trace = trace_alpha_beta(root, depth, lambda leaf: evaluate(leaf).value, best_first)
    return walk(Node((), root, evaluate(root).value, True, True, trace))


def require_small(root: Position, depth: int) -> None:
    level, nodes = Counter([root]), 1
    for ply in range(1, min(depth, root.empties) + 1):
        moves = {position: position.moves() for position in level}
        nodes += sum(paths * len(moves[position]) for position, paths in level.items())
        if nodes > MAX_NODES:
            raise InputError(
                f"the tree has over {MAX_NODES:,} nodes; use ", Retry(depth=ply - 1), " or less"
            )
        parents, level = level, Counter()
        for position, paths in parents.items() if ply < depth else ():
            for move in moves[position]:
                level[position.play(move).standard()] += paths
