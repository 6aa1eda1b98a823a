"""Prove a table right."""

import random

from c3.solver.games import rules
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.rules import UNSETTLED, Merit
from c3.solver.tables.build import scratch_job, solve
from c3.solver.tables.progress import Report, ignore
from c3.solver.tables.stats import Stats, read_stats
from c3.solver.tables.table import Folder, Table
from c3.store.reader import decompress

SAMPLED_GAMES = 50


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
    _check_sample(table, game)
    report("verified", 1)
    return stats


def _check_sample(table: Table, game: Game) -> None:
    """Check random games as a reader sees them, which shares no kernel with the builder."""

    def merit_of(position: Position) -> Merit:
        merit = rules.settled_merit(game, *position.sides)
        return table.entry(position)[0] if merit == UNSETTLED else merit

    rng = random.Random(0)
    for _ in range(SAMPLED_GAMES):
        position = Position(game)
        while moves := position.moves():
            if rules.settled_merit(game, *position.sides) == UNSETTLED:
                merit, cell = table.entry(position)
                best = max(-merit_of(position.play(move)) for move in moves)
                if not merit == best == -merit_of(position.with_token(cell)):
                    raise table.error(f"disagrees with itself at {position}")
            position = position.play(rng.choice(moves))
