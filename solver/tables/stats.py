"""What was counted in a game, and the bounds to set beside it."""

from math import perm
from pathlib import Path
from typing import Any, NamedTuple

from c3.solver.games import bits
from c3.solver.games.game import Game
from c3.solver.games.position import Position, Value
from c3.solver.tables.table import Table


class PlyCounts(NamedTuple):
    ply: int
    positions: int  # With finished games and symmetric images.
    classes: int  # Symmetric positions counted once.
    terminal: int
    first: int  # Positions by who wins under best play.
    draw: int
    second: int
    tree_nodes: int  # With nothing merged.
    games: int  # The leaves among those nodes.


class Stats(NamedTuple):
    game: Game
    value: Value  # The empty board's.
    by_ply: list[PlyCounts]
    path: Path
    bytes: int

    def total(self, field: str) -> int:
        """A field of PlyCounts, summed over the plies."""
        return sum(getattr(counts, field) for counts in self.by_ply)


def upper_bound_by_ply(game: Game) -> list[int]:
    """The tree's nodes, were no game to end early and no column to fill."""
    cells = bits.count(game.cells)
    if game.rule_set.moves_are_columns:
        return [game.cols**ply for ply in range(cells + 1)]
    return [perm(cells, ply) for ply in range(cells + 1)]


def store_counts(by_ply: list[PlyCounts]) -> list[dict[str, Any]]:
    """For the metadata. Path counts outgrow msgpack's integers, so they go as decimal text."""
    return [
        counts._asdict() | {"tree_nodes": str(counts.tree_nodes), "games": str(counts.games)}
        for counts in by_ply
    ]


def read_stats(table: Table, game: Game) -> Stats:
    by_ply = [
        PlyCounts(*(int(ply[name]) for name in PlyCounts._fields)) for ply in table.about["by_ply"]
    ]
    start = Position(game)
    merit, _ = table.entry(start)
    return Stats(game, start.value_of(merit), by_ply, table.path, table.path.stat().st_size)
