"""Python's side of a call to a search kernel: the request, the table and the meter."""

import ctypes
import mmap
import struct
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game

Words = Any  # A ctypes array of 64-bit integers.

# A request is the rules, and then its tasks. A bitboard takes two words, from an even place.
ROWS, COLS, GRAVITY, COUNTS_LINES, LINE_LOSES, TASK_COUNT, WITH_BEST, LINE, HEADER_WORDS = range(9)
CELLS, _, MOVER, _, OTHER, _, LOW, HIGH, BEST, _, TASK_WORDS = range(11)
_HEADER, _TASK = struct.Struct("<8q"), struct.Struct("<16s16s16s2q16x")

# A meter counts the nodes that a kernel visits. Another thread stops it by lowering the limit.
# Threads that search one position together each have a SEAT, from 0, in a TEAM of that size.
# A Connect search that stops leaves the index of the move that it was in, at STOPPED_IN.
NODES, LIMIT, SEAT, STOPPED_IN, TEAM = range(5)
METER_WORDS = 512  # The rest is the kernel's own.
NO_LIMIT = 1 << 62
STOPPED = 1 << 30  # Returned all the way up in place of a result, with nothing stored.

GOLDEN_RATIO = 0x9E37_79B9_7F4A_7C15 - (1 << 64)  # Odd, so multiplying by it loses no bit.
WORD_BYTES = 8
HUGE_PAGE_BYTES = 2 << 20

_Meter = ctypes.c_int64 * METER_WORDS


class Shape(NamedTuple):
    """What a kernel is compiled for. Whatever is left open is read from each request."""

    stride: int
    connect: int  # 0 leaves it open.
    wide: bool
    rows: int = 0  # With these, the code is for one board without walls, and a little quicker.
    cols: int = 0


def shape_of(game: Game, one_board: bool) -> Shape:
    return Shape(game.stride, game.connect, game.is_wide, *(game[:2] if one_board else ()))


class MachineCode:
    """A module's code for this machine, and its transposition table."""

    def __init__(self, module: str, shape: Shape, table_words: int) -> None:
        from c3.solver.native.loader import entry_point  # Imported late: a browser has no LLVM.

        self._run = entry_point(module, shape)
        self.table = new_table(table_words)

    def forget(self) -> None:
        ctypes.memset(self.table, 0, ctypes.sizeof(self.table))

    def run(self, request: Words, meter: Words) -> int:
        arrays = request, self.table, meter
        return self._run(*(n for each in arrays for n in (ctypes.addressof(each), len(each))))


class Kernel:
    """A module's code, compiled for a game."""

    load: Callable[[str, Shape, int], Any] = MachineCode  # A browser loads WebAssembly instead.

    def __init__(
        self, module: str, game: Game, table_words: int = 0, one_board: bool = False
    ) -> None:
        self._code = Kernel.load(f"{__package__}.{module}", shape_of(game, one_board), table_words)
        self.run: Callable[[Words, Words], int] = self._code.run
        self.forget: Callable[[], None] = self._code.forget

    def read_table_of(self, other: "Kernel") -> None:
        self._code.table = other._code.table


def new_request(game: Game, tasks: bytes, with_best: bool = False) -> Words:
    count, flags = len(tasks) // _TASK.size, (game.gravity, game.counts_lines, game.line_loses)
    header = _HEADER.pack(game.rows, game.cols, *flags, count, with_best, game.connect)
    return (ctypes.c_int64 * (HEADER_WORDS + count * TASK_WORDS)).from_buffer_copy(header + tasks)


def task(game: Game, mover: Bitboard, other: Bitboard, low: int, high: int) -> bytes:
    return _TASK.pack(_packed(game.cells), _packed(mover), _packed(other), low, high)


def _packed(board: Bitboard) -> bytes:
    return board.to_bytes(2 * WORD_BYTES, "little")


def new_meter(limit: int = NO_LIMIT, seat: int = 0, team: int = 1) -> Words:
    return _Meter(0, limit, seat, 0, team)


def new_table(words: int) -> Words:
    """Zeroed memory, paged in now so that no clock pays for it. Huge pages are much quicker."""
    memory = mmap.mmap(-1, WORD_BYTES * words + 2 * HUGE_PAGE_BYTES, access=mmap.ACCESS_COPY)
    if hasattr(mmap, "MADV_HUGEPAGE"):
        with suppress(OSError):  # A kernel may be built without them.
            memory.madvise(mmap.MADV_HUGEPAGE)
    skip = -ctypes.addressof(ctypes.c_char.from_buffer(memory)) % HUGE_PAGE_BYTES
    table = (ctypes.c_int64 * words).from_buffer(memory, skip)
    ctypes.memset(table, 0, ctypes.sizeof(table))
    return table
