"""A game's counts as JSON, as tables for people, and as a plot."""

import io
from functools import partial
from pathlib import Path
from typing import Any

from c3.cli.answers import game_fields, value_fields
from c3.cli.terminal import print_table
from c3.solver.errors import InputError, MissingExtraError
from c3.solver.games.game import Game
from c3.solver.games.position import Position, Value
from c3.solver.games.wording import describe_value
from c3.solver.system.files import require_replaceable, whole_file
from c3.solver.system.machine import format_bytes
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


PLOT_MAKER, MAX_PLOT_BYTES = b"matplotlib.org", 1 << 24
OUTCOME_STYLES = {"first": ("#c77700", "o"), "draw": ("#6b7280", "s"), "second": ("#0b6fa4", "^")}


def plot_stats(stats: Stats, path: Path, force: bool) -> None:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise MissingExtraError("--plot", "plot") from None
    game = stats.game
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.plot(list(map(float, upper_bound_by_ply(game))), "k:", label="upper bound on nodes")
    axes.plot([float(ply.tree_nodes) for ply in stats.by_ply], "k--", label="game tree nodes")
    axes.plot([ply.positions for ply in stats.by_ply], "k-", label="distinct positions")
    labels = f"won by {game.tokens[0]}", "drawn", f"won by {game.tokens[1]}"
    for (outcome, (colour, marker)), label in zip(OUTCOME_STYLES.items(), labels, strict=True):
        counts = [getattr(ply, outcome) or float("nan") for ply in stats.by_ply]
        axes.plot(counts, color=colour, marker=marker, markersize=4, linewidth=1, label=label)
    axes.set(title=str(game), xlabel="ply", ylabel="count", yscale="log")
    axes.locator_params(axis="x", integer=True)
    axes.grid(alpha=0.25)
    axes.legend()
    picture, kind = io.BytesIO(), path.suffix[1:].lower() or "png"
    if is_known := kind in figure.canvas.get_supported_filetypes():
        figure.savefig(picture, dpi=110, format=kind)
    is_a_plot = partial(_is_like, picture.getvalue())
    require_replaceable(path, is_a_plot, [stats.path], force=force, setting="plot")
    if not is_known:
        raise InputError(f"cannot draw a {path.suffix} file; use .png, .svg or .pdf")
    with whole_file(path) as file:
        file.write(picture.getvalue())


def _is_like(plot: bytes, path: Path) -> bool:
    """Of the same format and, where that names its maker, not somebody's photo or paper."""
    with path.open("rb") as file:
        old = file.read(MAX_PLOT_BYTES)
    return old[:4] == plot[:4] and (PLOT_MAKER in old or PLOT_MAKER not in plot)
