"""Prove a table right."""

from c3.solver.games.game import Game
from c3.solver.tables import cross_check
from c3.solver.tables.build import scratch_job, solve
from c3.solver.tables.progress import Report, ignore
from c3.solver.tables.stats import Stats, read_stats
from c3.solver.tables.table import Folder, Table
from c3.store.reader import decompress


def verify_table(
    game: Game,
    db: Folder = None,
    *,
    jobs: int | None = None,
    memory: int | None = None,
    report: Report = ignore,
) -> Stats:
    """Raise TableError unless every reachable position is there, with the right value and move.

    The game is enumerated afresh and scored from the last ply back. Each ply must equal the
    table's before the next is scored from it, so every stored entry follows from stored children.
    That takes the builder's kernels on trust, so `cross_check` then goes over it without them.
    """
    table = Table.require(game, db)
    with table.reading() as reader:
        held = sum(sum(decompress(block.data).sizes) for block in reader.blocks())
    with scratch_job(table.game, table.path.parent, jobs, memory) as (job, crew):
        by_ply, entries, _ = solve(job._replace(audited=table.path), crew, report)
    if held != entries:
        raise table.error(f"holds {held:,} entries, where the game has {entries:,}")
    stats = read_stats(table, game)
    if stats.by_ply != by_ply:
        raise table.error("has the wrong counts")
    cross_check.recount(table, stats.by_ply)
    cross_check.replay_sample(table)
    report("verified", 1)
    return stats
