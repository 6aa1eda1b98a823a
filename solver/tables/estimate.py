"""What a build will need, known before it starts.

The positions of a ply are all the ways to place its tokens, less those in which a line would have
ended the game sooner. That loss is a curve fitted to the counted Connect boards. From ten million
positions up, it meets their totals, and the disk that their builds took, within 1.5 times.
"""

import logging
import math
import shutil
from pathlib import Path

import numpy as np

from c3.solver.errors import Call, InputError, Setting
from c3.solver.games import bits, rules
from c3.solver.games.game import Game, move_targets
from c3.solver.system.machine import usable_memory
from c3.solver.system.units import as_setting, format_bytes

DEFAULT_MEMORY = 2 << 30
RUNTIME_BYTES = 220 << 20  # Python, NumPy and Numba, while compiling.
BYTES_PER_WEIGHT = 60
BYTES_PER_ENTRY = 0.03  # For the handles of shards, which are kept until they are scored.
MOST_CELLS_UNCOMPILED = 9
DISK_ERROR = 1.5  # The factor within which the estimate meets the boards that were built.
LINES_POWER, FULLNESS_POWER = 1.4, 4
DISK_POWER = 0.95  # Larger groups compress better.
TYPICAL_POSITIONS = 1e8


def worth_compiling(game: Game) -> bool:
    return bits.count(game.cells) > MOST_CELLS_UNCOMPILED


def stored_share(game: Game) -> float:
    return game.variant.cost.stored_share


def positions_by_ply(game: Game) -> list[float]:
    return [count * size for count, size in zip(_footprints(game), _group_sizes(game), strict=True)]


def disk_bytes(game: Game) -> float:
    size = sum(positions_by_ply(game)) / TYPICAL_POSITIONS
    return game.variant.cost.disk_per_position * TYPICAL_POSITIONS * math.pow(size, DISK_POWER)


def standing_bytes(game: Game) -> int:
    """The memory that a build holds besides its steps."""
    return RUNTIME_BYTES + int(BYTES_PER_ENTRY * stored_share(game) * sum(positions_by_ply(game)))


def memory_bytes(game: Game) -> int:
    heaviest = max(_group_sizes(game)) * game.cols * game.variant.cost.skew
    return memory_for(int(heaviest), standing_bytes(game))


def memory_for(weight: int, standing: int) -> int:
    """The cap under which a step of this weight can run, with room to be rounded in print."""
    return math.ceil(1.01 * (standing + BYTES_PER_WEIGHT * weight))


def usual_memory() -> int:
    return min(DEFAULT_MEMORY, usable_memory() // 2)


def require_room(game: Game, folder: Path, memory: int | None) -> int:
    """Refuse a board that cannot fit, and return the memory cap to work under."""
    memory = usual_memory() if memory is None else int(memory)
    free = shutil.disk_usage(next(p for p in (folder, *folder.parents) if p.exists())).free
    free += sum(
        file.stat().st_size for file in folder.glob("*") if file.exists()
    )  # Work to resume.
    disk, least_memory = disk_bytes(game), memory_bytes(game)
    cells, most_cells = bits.count(game.cells), game.rule_set.max_table_cells
    obstacle: tuple[object, ...]
    if most_cells and cells > most_cells:
        obstacle = (f"{cells} open cells, over the limit of {most_cells}",)
    elif disk > free * DISK_ERROR:
        obstacle = (f"needs about {format_bytes(disk)} of disk, with {format_bytes(free)} free",)
    elif least_memory > memory:
        obstacle = (
            *("needs ", Setting("memory"), f" {as_setting(least_memory)} or more, "),
            f"not {format_bytes(memory)}; that is an estimate, and c3 may ask once more when it "
            "has counted them",
        )
    else:
        if disk * DISK_ERROR > free:
            logging.getLogger("c3").warning(
                "this may fill the disk: it needs about %s, with %s free; going on",
                *map(format_bytes, (disk, free)),
            )
        return memory
    raise InputError(
        f"no table for {game}: ",
        f"it has an estimated {sum(positions_by_ply(game)):.1e} positions and ",
        *obstacle,
        *(". ", Call("choose_move"), " and ", Call("evaluate"), " work without a table"),
    )


def _footprints(game: Game) -> list[float]:
    """By ply, the ways to share its tokens among the moves, none of which takes more than fits."""
    ways = np.ones(1)
    for target in move_targets(game).values():
        ways = np.convolve(ways, np.ones(bits.count(target & game.cells) + 1))
    return list(ways)


def _group_sizes(game: Game) -> list[float]:
    cells = bits.count(game.cells)
    decay = game.variant.cost.decay * rules.count_lines(game, game.cells) ** LINES_POWER
    return [
        math.comb(ply, ply // 2) * math.exp(-decay * (ply / max(cells, 1)) ** FULLNESS_POWER)
        for ply in range(cells + 1)
    ]
