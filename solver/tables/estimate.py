"""What a build will need, known before it starts.

The positions of a ply are all the ways to place its tokens, less those in which a line would have
ended the game sooner. That loss is a curve fitted to 16 counted Connect boards of 40,000 to 1.4
billion positions, whose totals it meets within a factor of 1.7. On larger ones it errs high.
"""

import math
import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from c3.solver.errors import InputError
from c3.solver.games import bits, rules
from c3.solver.games.game import Game
from c3.solver.system.units import format_bytes

DEFAULT_MEMORY = 2 << 30
RUNTIME_BYTES = 220 << 20  # Python, NumPy and Numba, while compiling.
BYTES_PER_WEIGHT = 60
MAX_OPEN_CELLS = 16  # Without gravity. Beyond it, search is as quick as a table.
MOST_CELLS_UNCOMPILED = 9
LINES_POWER, FULLNESS_POWER = 1.1, 2.75


class Profile(NamedTuple):
    """Measured traits of a kind of game."""

    decay: float  # How fast lines thin out the positions.
    stored_share: float  # Of the classes.
    disk_per_position: float  # Bytes, at the peak of a build.
    skew: float  # The heaviest group, against the mean one of the worst ply.


_LINES_OF = {3: Profile(0.12, 0.1, 0.35, 5), 4: Profile(0.05, 0.5, 0.8, 0.25)}
_WALLS = Profile(0, 1, 4, 0.5)


def _profile(game: Game) -> Profile:
    return _WALLS if game.counts_lines else _LINES_OF[game.connect]


def worth_compiling(game: Game) -> bool:
    return bits.count(game.cells) > MOST_CELLS_UNCOMPILED


def stored_share(game: Game) -> float:
    return _profile(game).stored_share


def positions_by_ply(game: Game) -> list[float]:
    return [count * size for count, size in zip(_footprints(game), _group_sizes(game), strict=True)]


def disk_bytes(game: Game) -> float:
    return sum(positions_by_ply(game)) * _profile(game).disk_per_position


def memory_bytes(game: Game) -> int:
    return memory_for(int(max(_group_sizes(game)) * game.cols * _profile(game).skew))


def memory_for(weight: int) -> int:
    """The cap under which a step of this weight can run, with room to be rounded in print."""
    return math.ceil(1.01 * (RUNTIME_BYTES + BYTES_PER_WEIGHT * weight))


def require_room(game: Game, folder: Path, memory: int | None) -> int:
    """Refuse a board that cannot fit, and return the memory cap to work under."""
    installed = psutil.virtual_memory().total
    memory = min(DEFAULT_MEMORY, installed // 2) if memory is None else memory
    free = shutil.disk_usage(next(p for p in (folder, *folder.parents) if p.exists())).free
    free += sum(
        file.stat().st_size for file in folder.glob("*") if file.exists()
    )  # Work to resume.
    disk, least_memory = disk_bytes(game), memory_bytes(game)
    if not game.gravity and bits.count(game.cells) > MAX_OPEN_CELLS:
        obstacle = f"{bits.count(game.cells)} open cells, over the limit of {MAX_OPEN_CELLS}"
    elif disk > free:
        obstacle = f"needs about {format_bytes(disk)} of disk, with {format_bytes(free)} free"
    elif least_memory > memory:
        obstacle = f"needs --memory {format_bytes(least_memory)} or so, not {format_bytes(memory)}"
    else:
        return memory
    raise InputError(
        f"no table for {game}: it has an estimated {sum(positions_by_ply(game)):.1e} positions and "
        f"{obstacle}. c3 play and c3 query work without a table"
    )


def _footprints(game: Game) -> list[float]:
    cells = bits.count(game.cells)
    if not game.gravity:
        return [math.comb(cells, ply) for ply in range(cells + 1)]
    return list((np.polynomial.Polynomial([1] * (game.rows + 1)) ** game.cols).coef)


def _group_sizes(game: Game) -> list[float]:
    cells = bits.count(game.cells)
    decay = _profile(game).decay * rules.count_lines(game, game.cells) ** LINES_POWER
    return [
        math.comb(ply, ply // 2) * math.exp(-decay * (ply / max(cells, 1)) ** FULLNESS_POWER)
        for ply in range(cells + 1)
    ]
