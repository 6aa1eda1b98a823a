from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from c3.cli import options
from c3.cli.advice import explain
from c3.cli.counts import plot_stats, print_plies, print_summary, stats_fields
from c3.cli.options import BoardFlags
from c3.cli.terminal import print_json, print_table, warn
from c3.solver.errors import InputError, TableError
from c3.solver.evaluation.book import BOOK_MARK
from c3.solver.evaluation.evaluator import DEFAULT_TIME_MS, Evaluator
from c3.solver.games.position import Position
from c3.solver.games.wording import describe_value
from c3.solver.tables.stats import Stats, read_stats, upper_bound_by_ply
from c3.solver.tables.table import (
    SUFFIX,
    Table,
    missing_table,
    stored_game,
    table_folder,
    table_path,
)


def run(
    *,
    flags: BoardFlags,
    seed: options.Seed = None,
    every_table: Annotated[bool, Option("--all", help="List the stored tables.")] = False,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw the counts by ply.")] = None,
    time: options.Patience = DEFAULT_TIME_MS,
    force: options.Force = False,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Count a game's positions and tree nodes, beside the upper bound.

    \b
    Examples:
      c3 stats
      c3 stats --all
    """
    if every_table:
        if plot:
            raise InputError("--plot draws one board, so it does not go with --all")
        raise Exit(_list_tables(table_folder(db), as_json))
    board = flags.fixed_game(seed)
    value = Evaluator(db).evaluate(Position(board), time, moves=False).value
    stats = None
    if plot or table_path(board, db).exists():
        stats = read_stats(Table.require(board, db), board)
        if plot:
            plot_stats(stats, plot, force)
    if as_json:
        print_json(stats_fields(board, value, stats))
        return
    print_summary(board, value, stats)
    print()
    if stats:
        print_plies(stats)
    else:
        print(
            f"The other counts need a table, but {explain(missing_table(board, table_folder(db)))}"
        )


def _list_tables(folder: Path, as_json: bool) -> int:
    tables: list[Stats] = []
    status = 0
    for path in sorted(folder.glob(f"*{SUFFIX}")):
        if BOOK_MARK in path.name:
            continue
        try:
            game = stored_game(path)
            tables.append(read_stats(Table(path, game), game))
        except TableError as error:
            warn(explain(error))
            status = 1
    if as_json:
        for stats in tables:
            print_json(stats_fields(stats.game, stats.value, stats))
    elif tables:
        print_table(
            ("board", "value", "bound", "tree nodes", "positions", "bytes"), map(_row, tables)
        )
    else:
        print(f"There is no table in {folder}; c3 build-db makes one.")
    return status


def _row(stats: Stats) -> tuple[object, ...]:
    game = stats.game
    return (
        f"{game} ({Position(game)})" if game.walls else game,
        describe_value(game, stats.value),
        sum(upper_bound_by_ply(game)),
        stats.total("tree_nodes"),
        stats.total("positions"),
        stats.bytes,
    )
