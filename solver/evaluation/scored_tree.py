"""The game tree below a position, to a depth, with each node's exact value."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from c3.solver.errors import InputError, Retry
from c3.solver.evaluation.evaluator import Evaluation, Evaluator
from c3.solver.games.game import Move
from c3.solver.games.position import Position, Value

MAX_NODES = 1_000_000


class Node(NamedTuple):
    path: tuple[Move, ...]  # From the root.
    position: Position
    value: Value | None
    on_best_path: bool
    is_last: bool  # Among its parent's children.


def scored_tree(root: Position, depth: int, evaluator: Evaluator, time_ms: int) -> Iterator[Node]:
    """The nodes depth first, parents before children."""
    _require_small(root, depth)

    @lru_cache(1 << 16)
    def evaluate(position: Position) -> Evaluation:
        return evaluator.evaluate(position, time_ms, moves=False)

    def walk(path: tuple[Move, ...], position: Position, best: bool, last: bool) -> Iterator[Node]:
        evaluation = evaluate(position)
        yield Node(path, position, evaluation.value, best, last)
        moves = position.moves() if len(path) < depth else []
        for move in moves:
            still_best = best and move == evaluation.best
            yield from walk((*path, move), position.play(move), still_best, move == moves[-1])

    return walk((), root, True, True)


def _require_small(root: Position, depth: int) -> None:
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
