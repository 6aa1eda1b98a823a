"""Positions by ply and outcome, against the tree and its bound."""

from pathlib import Path

from c3.solver.errors import InputError, MissingExtraError
from c3.solver.system.files import spare_programs
from c3.solver.tables.stats import Stats, upper_bound_by_ply

OUTCOME_STYLES = {"first": ("#c77700", "o"), "draw": ("#6b7280", "s"), "second": ("#0b6fa4", "^")}


def plot_stats(stats: Stats, path: Path) -> None:
    spare_programs(path, "plot")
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
    try:
        figure.savefig(path, dpi=110, format=path.suffix[1:] or "png")
    except ValueError:
        raise InputError(f"cannot draw a {path.suffix} file; use .png, .svg or .pdf") from None
