from typer import Exit

from c3.cli import options
from c3.cli.advice import explain
from c3.cli.answers import game_fields
from c3.cli.options import BoardFlags
from c3.cli.progress import build_progress
from c3.cli.terminal import print_json, warn
from c3.solver.errors import TableError
from c3.solver.evaluation.stores import build_if_tiny
from c3.solver.system.machine import parse_bytes
from c3.solver.tables.verify import verify_table


def run(
    *,
    flags: BoardFlags,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    memory: options.Memory = None,
    db: options.Db = None,
    as_json: options.Json = False,
) -> None:
    """Check a table's checksums, and prove its every value and best move.

    \b
    Example:
      c3 verify --rows 3 --cols 3
    """
    board = flags.fixed_game(seed)
    cap = None if memory is None else parse_bytes(memory)
    build_if_tiny(board, db)
    try:
        with build_progress() as report:
            stats = verify_table(board, db, jobs=jobs, memory=cap, report=report)
    except TableError as error:
        if as_json:
            print_json({**game_fields(board), "ok": False, "error": explain(error)})
        warn(explain(error))
        raise Exit(1) from None
    positions = stats.total("positions")
    if as_json:
        print_json(
            {**game_fields(board), "ok": True, "positions": positions, "path": str(stats.path)}
        )
    else:
        print(f"{board}: the table is whole, and right for all {positions:,} positions.")
