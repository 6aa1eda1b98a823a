from typing import Annotated

from typer import Option

from c3.cli import options
from c3.cli.counts import print_summary, stats_fields
from c3.cli.options import BoardFlags
from c3.cli.progress import build_progress
from c3.cli.terminal import print_json, warn
from c3.solver.system.machine import parse_bytes
from c3.solver.tables.build import build_table
from c3.solver.tables.table import table_path


def run(
    *,
    flags: BoardFlags,
    seed: options.Seed = None,
    force: Annotated[bool, Option("--force", help="Build again a table that exists.")] = False,
    jobs: options.Jobs = None,
    memory: options.Memory = None,
    scheduler: options.Scheduler = None,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Solve a board and store its table. After an interruption, the same command goes on.

    \b
    Examples:
      c3 build-db --rows 4 --cols 4
      c3 build-db --layout W..W/..../..../W..W
    """
    board = flags.fixed_game(seed)
    cap = None if memory is None else parse_bytes(memory)
    if not force and table_path(board, db).exists():
        warn("the table is there already; --force builds it again")
    with build_progress() as report:
        stats = build_table(
            board, db, force=force, jobs=jobs, memory=cap, scheduler=scheduler, report=report
        )
    if as_json:
        print_json(stats_fields(board, stats.value, stats))
    else:
        print_summary(board, stats.value, stats)
