"""The game tree below a position, with exact values, and what textbook alpha-beta does in it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from math import inf
from typing import Literal, NamedTuple

from c3.solver.errors import C3Error, InputError, Retry
from c3.solver.evaluation.evaluation import Evaluation
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.game import Move
from c3.solver.games.position import Position, Value
from c3.solver.teaching.ladder import best_of, is_max, narrowed

Bound = Literal["exact", "lower", "upper"]


class UnprovenError(C3Error):
    """The search needs a value that did not come in time."""


class Visit(NamedTuple):
    """What the search did at a node. Scores are the first player's."""

    position: Position
    nodes: int  # In the tree from here down, before any pruning.
    visited: int = 0  # Of those. A node with none is pruned, and the rest does not apply to it.
    alpha: float = -inf  # On entry.
    beta: float = inf
    returned: int = 0
    children: tuple[tuple[Move, "Visit"], ...] = ()  # In the order of the search.

    @property
    def pruned(self) -> bool:
        return self.visited == 0

    @property
    def bound(self) -> Bound:
        """What `returned` tells the parent of this node's true score."""
        if not self.children or self.alpha < self.returned < self.beta:
            return "exact"
        return "upper" if self.returned <= self.alpha else "lower"


def trace_alpha_beta(
    root: Position, depth: int, value_of: Callable[[Position], Value | None], best_first: bool
) -> Visit:
    """Search `depth` moves down, in reading order or best move first. Leaves have exact scores."""

    def proven(position: Position) -> Value:
        if (value := value_of(position)) is None:
            raise UnprovenError(
                f"alpha-beta needs the exact score of {position}, which was not proven in time"
            )
        return value

    def in_order(position: Position) -> list[tuple[Move, Position]]:
        def badness(option: tuple[Move, Position]) -> tuple[int, int]:
            score, plies = proven(option[1])
            gain = score if is_max(position) else -score
            return -gain, gain * plies  # Then the quickest win, or the slowest loss.

        options = [(move, position.play(move)) for move in position.moves()]
        return sorted(options, key=badness) if best_first else options

    @cache
    def size(position: Position, depth: int) -> int:
        moves = position.moves() if depth else []
        return 1 + sum(size(position.play(move), depth - 1) for move in moves)

    def search(position: Position, depth: int, alpha: float, beta: float) -> Visit:
        if depth == 0 or position.is_over:
            return Visit(position, 1, 1, alpha, beta, proven(position).score)
        children = []
        low, high = alpha, beta
        for move, child in in_order(position):
            if low >= high:
                children.append((move, Visit(child, size(child, depth - 1))))
            else:
                visit = search(child, depth - 1, low, high)
                children.append((move, visit))
                low, high = narrowed(position, visit.returned, low, high)
        seen = [visit for _, visit in children if not visit.pruned]
        returned = int(best_of(position, [visit.returned for visit in seen]))
        nodes = 1 + sum(visit.nodes for _, visit in children)
        visited = 1 + sum(visit.visited for visit in seen)
        return Visit(position, nodes, visited, alpha, beta, returned, tuple(children))

    return search(root, depth, -inf, inf)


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
