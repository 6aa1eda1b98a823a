"""What a build will need, known before it starts, and how much of that is done.

The positions of a ply are all the ways to place its tokens, less those in which a line would have
ended the game sooner. That loss is a curve fitted to the counted Connect boards. From ten million
positions up, it meets their totals, and the disk that their builds took, within 1.5 times.
"""

import logging
import math
import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np

from c3.solver.errors import Call, InputError, Setting
from c3.solver.games import bits, rules
from c3.solver.games.game import Game, move_targets
from c3.solver.system.arguments import whole_number
from c3.solver.system.machine import as_setting, format_bytes, usual_memory
from c3.solver.tables.keys import table_obstacle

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


def require_room(game: Game, folder: Path, memory: int | None, *, quiet: bool = False) -> int:
    """Refuse a board that cannot fit, and return the memory cap to work under."""
    instead = ". ", Call("choose_move"), " and ", Call("evaluate"), " work without a table"
    if reason := table_obstacle(game):
        raise InputError(f"there can be no table for {game}: {reason}", *instead)
    memory = usual_memory() if memory is None else whole_number("memory", memory, least=1)
    free = shutil.disk_usage(next(p for p in (folder, *folder.parents) if p.exists())).free
    free += sum(
        file.stat().st_size for file in folder.glob("*") if file.exists()
    )  # Work to resume.
    disk, least_memory = disk_bytes(game), memory_bytes(game)
    obstacle: tuple[object, ...]
    if disk > free * DISK_ERROR:
        obstacle = (f"needs about {format_bytes(disk)} of disk, with {format_bytes(free)} free",)
    elif least_memory > memory:
        obstacle = (
            *("needs ", Setting("memory"), f" {as_setting(least_memory)} or more, "),
            f"not {format_bytes(memory)}; that is an estimate, and c3 may ask once more when it "
            "has counted them",
        )
    else:
        if disk * DISK_ERROR > free and not quiet:
            logging.getLogger("c3").warning(
                "this may fill the disk: it needs about %s, with %s free; going on",
                *map(format_bytes, (disk, free)),
            )
        return memory
    raise InputError(
        f"there is no room for a table for {game}: ",
        f"it has an estimated {sum(positions_by_ply(game)):.1e} positions and ",
        *obstacle,
        *instead,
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


OnBuildProgress = Callable[
    [str, float], None
]  # What is going on, and the share of all the work done.

SCORING_COST = 4  # Scoring and packing an entry, against finding a class.


class BuildProgress:
    """Starts from the estimate, and corrects it with each ply's true counts."""

    def __init__(self, game: Game, report: OnBuildProgress) -> None:
        self._report = report
        self._expected = positions_by_ply(game)
        self._stored_share = stored_share(game)
        self._classes: list[int] = []
        self._entries: list[int] = []
        self._stage = ""
        self._before = self._this_ply = self._total = 0.0

    def found(self, counts: dict[str, int]) -> None:
        """One more ply is enumerated, and the next begins."""
        self._classes.append(counts["classes"])
        self._entries.append(counts["entries"])
        ply = len(self._classes)
        correction = counts["classes"] / self._expected[ply - 1]
        ahead = [positions * correction for positions in self._expected[ply:]]
        share = min(self._stored_share, counts["entries"] / counts["classes"])
        entries = sum(self._entries) + sum(ahead) * share
        self._total = sum(self._classes) + sum(ahead) + SCORING_COST * entries
        self._begin(f"finding ply {ply}", sum(self._classes), sum(ahead[:1]))

    def scoring(self, ply: int) -> None:
        self._total = sum(self._classes) + SCORING_COST * sum(self._entries)
        before = self._total - SCORING_COST * sum(self._entries[: ply + 1])
        self._begin(f"scoring ply {ply}", before, SCORING_COST * self._entries[ply])

    def within_ply(self, share: float) -> None:
        """Only this reports, so a ply that an earlier run finished is passed over in silence."""
        self._report(self._stage, (self._before + share * self._this_ply) / self._total)

    def _begin(self, stage: str, before: float, this_ply: float) -> None:
        self._stage, self._before, self._this_ply = stage, before, this_ply
