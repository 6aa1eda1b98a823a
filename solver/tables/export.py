"""Every position of a table, as CSV."""

from collections.abc import Generator

import numpy as np

from c3.solver.errors import ignore
from c3.solver.games.game import Game, move_targets
from c3.solver.games.notation import format_move
from c3.solver.games.position import Position
from c3.solver.games.symmetry import IDENTITY_ONLY
from c3.solver.tables import passes, shards
from c3.solver.tables.build import scratch_job
from c3.solver.tables.bulk import lookup_bitboards
from c3.solver.tables.estimate import BuildProgress
from c3.solver.tables.groups import spans
from c3.solver.tables.table import Table
from c3.store.arrays import Array

HEADER = b"position,to_move,score,plies,best,game\n"
BATCH_ROWS = 1 << 18


def csv_chunks(
    table: Table, game: Game, jobs: int | None = None, memory: int | None = None
) -> Generator[tuple[int, bytes], None, None]:
    """The file in parts, each with its number of rows. Symmetric images each get a row."""
    yield 0, HEADER
    with scratch_job(game, table.path.parent, jobs, memory) as (job, pool):
        job = job._replace(game=game, symmetries=IDENTITY_ONLY, list_all=True)
        for ply, receipt in enumerate(passes.forward(job, pool, BuildProgress(game, ignore))):
            sizes = np.array([sum(shard.sizes) for shard in receipt.listed])
            for low, high in spans(sizes, BATCH_ROWS):
                groups = shards.load(job.folder, receipt.listed[low:high], np.int8, 0)
                seconds = groups.footprints.repeat(groups.sizes) ^ groups.stones
                for start in range(0, len(seconds), BATCH_ROWS):
                    batch = slice(start, start + BATCH_ROWS)
                    yield (
                        len(seconds[batch]),
                        _rows(table, game, ply, groups.stones[batch], seconds[batch]),
                    )
            passes.delete(job, f"listed-{ply}-*")


def _rows(table: Table, game: Game, ply: int, firsts: Array, seconds: Array) -> bytes:
    grids = np.tile(np.frombuffer(str(Position(game)).encode(), np.uint8), (len(firsts), 1))
    for row, col in np.ndindex(game.rows, game.cols):
        for stones, token in zip((firsts, seconds), game.tokens, strict=True):
            grids[stones & game.bit(row, col) != 0, row * (game.cols + 1) + col] = ord(token)

    # Few rows end differently, so each ending is formatted once.
    values = np.stack(
        [*lookup_bitboards(table, game, firsts, seconds), np.zeros_like(firsts, np.int8)], 1
    )
    distinct, which = np.unique(values.view(np.int32).ravel(), return_inverse=True)
    moves = list(move_targets(game))
    endings = []
    for score, plies, best, _ in distinct.view(np.int8).reshape(-1, 4).tolist():
        to_move, move = (game.tokens[ply & 1], format_move(moves[best])) if plies else ("", "")
        quote = '"' * ("," in move)
        endings.append(f",{to_move},{score},{plies},{quote}{move}{quote},{game.label}\n")
    text = np.hstack([grids, np.array(endings, "S")[which, None].view(np.uint8)])
    return bytes(text[text != 0])
