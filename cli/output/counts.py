"""A game's counts as the contract's JSON, and as tables for people."""

from typing import Any

from c3.cli.output.answers import game_fields, value_fields
from c3.cli.output.terminal import print_table
from c3.solver.display.wording import describe_value
from c3.solver.games.game import Game
from c3.solver.games.position import Position, Value
from c3.solver.system.units import format_bytes
from c3.solver.tables.stats import PlyCounts, Stats, upper_bound_by_ply

TOTALS = PlyCounts._fields[1:]


def stats_fields(game: Game, value: Value | None, stats: Stats | None) -> dict[str, Any]:
    """Without a table, whatever only a table can tell is null."""
    return {
        **game_fields(game),
        "position": str(Position(game)),
        **{name: stats.total(name) if stats else None for name in TOTALS},
        **value_fields(value),
        "by_ply": [counts._asdict() for counts in stats.by_ply] if stats else None,
        "upper_bound": sum(upper_bound_by_ply(game)),
        "path": str(stats.path) if stats else None,
        "bytes": stats.bytes if stats else None,
    }


def print_summary(game: Game, value: Value | None, stats: Stats | None) -> None:
    layout = f" ({Position(game)})" if game.walls else ""
    print(f"{game}{layout}: {describe_value(game, value)}.")
    node, (first, second) = game.rows * game.cols, game.tokens

    def tree(nodes: int) -> tuple[int, str]:
        return nodes, f"{format_bytes(nodes * node)} at {node} bytes a node"

    rows = [("Upper bound on nodes", *tree(sum(upper_bound_by_ply(game))))]
    if stats:
        rows += [
            ("Game tree nodes", *tree(stats.total("tree_nodes"))),
            ("  leaves (games)", stats.total("games"), ""),
            ("Distinct positions", stats.total("positions"), ""),
            ("  up to symmetry", stats.total("classes"), ""),
            ("  finished", stats.total("terminal"), ""),
            (f"  won by {first}", stats.total("first"), ""),
            ("  drawn", stats.total("draw"), ""),
            (f"  won by {second}", stats.total("second"), ""),
            ("Table bytes", stats.bytes, str(stats.path)),
        ]
    print_table(("", "", ""), rows)


def print_plies(stats: Stats) -> None:
    first, second = stats.game.tokens
    header = "ply", "positions", "classes", "finished", f"{first} wins", "draw", f"{second} wins"
    bounds = upper_bound_by_ply(stats.game)
    rows = [(*counts[:-1], bounds[counts.ply]) for counts in stats.by_ply]
    print_table((*header, "tree nodes", "bound"), rows)
