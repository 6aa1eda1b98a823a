"""Prove a table right."""

import random
from collections import Counter

from c3.solver.errors import ignore
from c3.solver.games import bits, rules
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game, as_game
from c3.solver.games.position import Position, Value
from c3.solver.tables.build import scratch_job, solve
from c3.solver.tables.estimate import OnBuildProgress
from c3.solver.tables.plain_rules import PlainRules
from c3.solver.tables.stats import PlyCounts, Stats, read_stats
from c3.solver.tables.table import Folder, Table
from c3.store.reader import decompress


def verify_table(
    game: Game | str,
    db: Folder = None,
    *,
    jobs: int | None = None,
    memory: int | None = None,
    report: OnBuildProgress = ignore,
) -> Stats:
    """Raise TableError unless every reachable position is there, with the right value and move.

    The game is enumerated afresh and scored from the last ply back. Each ply must equal the
    table's before the next is scored from it, so every stored entry follows from stored children.
    That takes the builder's kernels on trust, so `PlainRules` then checks it without them.
    """
    table = Table.require(game := as_game(game), db)
    with table.reading() as reader:
        held = sum(sum(decompress(block.data).sizes) for block in reader.blocks())
    with scratch_job(table.game, table.path.parent, jobs, memory) as (job, pool):
        by_ply, entries, _ = solve(job._replace(audited=table.path), pool, report)
    if held != entries:
        raise table.error(f"holds {held:,} entries, where the game has {entries:,}")
    stats = read_stats(table, game)
    if stats.by_ply != by_ply:
        raise table.error("has the wrong counts")
    recount(table, stats.by_ply)
    replay_sample(table)
    report("verified", 1)
    return stats


WIDEST_RECOUNT = 2000  # Positions in a ply. It is enough to recount any 3x3 game to its end.
SAMPLED_GAMES = 50


def recount(table: Table, by_ply: list[PlyCounts]) -> None:
    """Count the first plies again: their positions, their finished games, and the paths to them."""
    plain = PlainRules(table.game)
    paths = Counter([str(Position(table.game))])
    for counts in by_ply:
        going_on = [grid for grid in paths if plain.final_score(grid) is None]
        for what, stored, counted in (
            ("positions", counts.positions, len(paths)),
            ("finished games", counts.terminal, len(paths) - len(going_on)),
            ("tree nodes", counts.tree_nodes, paths.total()),
        ):
            if stored != counted:
                raise table.error(
                    f"counts {stored:,} {what} at ply {counts.ply}, where the game has {counted:,}"
                )
        parents, paths = paths, Counter()
        for grid in going_on:
            for child in plain.children(grid).values():
                paths[child] += parents[grid]
            if len(paths) > WIDEST_RECOUNT:
                return
    if paths:
        raise table.error(f"ends at ply {len(by_ply) - 1}, where the game goes on")


def replay_sample(table: Table) -> None:
    """Along random games, what a reader is told must follow by minimax from the plain rules."""
    plain, rng = PlainRules(table.game), random.Random(0)
    for _ in range(SAMPLED_GAMES):
        position = Position(table.game)
        while moves := _checked_moves(table, plain, position):
            position = position.with_token(rng.choice(moves))


def _checked_moves(table: Table, plain: PlainRules, position: Position) -> list[Bitboard]:
    """Check one position against its children, and return the cells that can be played."""
    grid, (value, best) = str(position), _as_read(table, position)
    if (score := plain.final_score(grid)) is not None:
        if value != (score, 0):
            raise table.error(f"misjudges the finished game {grid}")
        return []
    if value.plies == 0 or set(position.moves()) != set(plain.children(grid)):
        raise table.error(f"has the wrong moves for {grid}")

    cells = list(bits.each(rules.playable(position.game, position.filled)))
    after = {cell: _as_read(table, position.with_token(cell))[0] for cell in cells}
    sign = -1 if plain.turn(grid) else 1

    def preference(value: Value) -> tuple[int, int]:
        """The best score; then the quickest win, or the slowest loss."""
        return sign * value.score, -sign * value.score * value.plies

    if not (value.score, value.plies - 1) == max(after.values(), key=preference) == after.get(best):
        raise table.error(f"disagrees with itself at {grid}")
    return cells


def _as_read(table: Table, position: Position) -> tuple[Value, Bitboard]:
    """The value and best cell that a lookup gives."""
    merit = rules.settled_merit(position.game, *position.sides)
    if merit == rules.UNSETTLED:
        merit, cell = table.entry(position)
    else:
        cell = rules.settled_cell(position.game, *position.sides)
    return position.value_of(merit), cell
