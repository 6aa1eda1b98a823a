"""What differs between the games' searches, and the order in which all of them ask questions."""

from collections.abc import Callable
from typing import NamedTuple

from c3.solver.games.bits import Bitboard, count
from c3.solver.games.catalogue import WALLS, Goal
from c3.solver.games.game import Game
from c3.solver.games.prospects import prospects, prospects_after
from c3.solver.games.rules import Merit
from c3.solver.search import connect_order, connect_table
from c3.solver.search.calls import WORD_BYTES

HARD_CELLS = 35
WALLS_TABLE_WORDS = 1 << 22
LAST_QUICK_PLY = 19
LAST_QUICK_PLY_OF_LONG_LINES = 11  # In tic-tac-toe, lines of 5 or more mostly end in a draw.


class Engine(NamedTuple):
    module: str  # Of its kernel.
    table_words: int  # The usual size of its transposition table.
    least_table_words: int | None = None  # If the kernel can do with any size from this up.
    weigh: Callable[[Game, Bitboard, Bitboard, Bitboard], int] = prospects_after  # Heaviest first.
    teamwork: bool = False  # Threads can search one move together. Otherwise each takes its own.
    one_board: bool = False  # Its kernel is compiled for this very board.
    any_board: bool = False  # What it learns on one board holds on all those with the same line.
    playouts: bool = False  # A proof can order its moves by `connect_playouts`.
    piece_nodes: int = 30_000  # The budget of a piece of a proof: about a twentieth of a second.
    most_table_bytes: int = 1 << 30  # More would not help a proof.


def engine_for(game: Game) -> Engine:
    """The engine that the game's definition names, which refuses rules that it is not made for."""
    return ENGINES[game.rule_set.engine](game)


def _connect(game: Game) -> Engine:
    _require(game, "the Connect engine", Goal.LINE_WINS, gravity=True)
    # Only where a game can be long and hard is it worth a large table, and code of its own.
    is_hard = game.connect > 3 and count(game.cells) >= HARD_CELLS
    least_bits = connect_table.LEAST_OPENING_BITS
    bits = least_bits if not is_hard else 22 if game.is_small else 24
    words, least = (connect_table.table_words(game, n) for n in (bits, least_bits))
    return Engine(
        "connect_kernel",
        words,
        least,
        connect_order.weigh_first_move,
        teamwork=True,
        one_board=is_hard,
        playouts=is_hard,
        piece_nodes=100_000 if game.is_wide else 300_000,
        most_table_bytes=WORD_BYTES * connect_table.table_words(game, _most_bits(game, is_hard)),
    )


def _most_bits(game: Game, is_hard: bool) -> int:
    """A proof's nodes about double with each cell of the board."""
    return min(count(game.cells) - 15, 40) if is_hard else connect_table.LEAST_OPENING_BITS


def _tictactoe(game: Game) -> Engine:
    _require(game, "the tic-tac-toe engine", Goal.LINE_WINS, gravity=False)
    game.rule_set.require(game.is_small, "the tic-tac-toe engine", "no side is over 7")
    return Engine(
        "tictactoe_kernel", 1 << (18 if game.connect == 3 else 23), 1 << 18, any_board=True
    )


def _walls(game: Game) -> Engine:
    rule_set, part = game.rule_set, "the walls engine"
    _require(game, part, Goal.MOST_LINES, gravity=False)
    rule_set.require(game.connect == 3, part, "a line is 3 long")
    rule_set.require(rule_set.max_side <= WALLS.max_side, part, f"no side is over {WALLS.max_side}")
    return Engine("walls_kernel", WALLS_TABLE_WORDS, any_board=True)


def _plain(game: Game) -> Engine:
    """For a new game to start with. It suits any rules, but only a dozen or so empty cells."""
    return Engine("plain_kernel", 0)


def _require(game: Game, part: str, goal: Goal, gravity: bool) -> None:
    rule_set, moves = game.rule_set, "tokens fall" if gravity else "any empty cell can be played"
    rule_set.require(rule_set.goal is goal, part, goal.value)
    rule_set.require(rule_set.gravity == gravity, part, moves)


ENGINES = {"connect": _connect, "tictactoe": _tictactoe, "walls": _walls, "plain": _plain}


def next_question(game: Game, mover: Bitboard, other: Bitboard, low: Merit, high: Merit) -> Merit:
    """The merit to ask about next, when it is known to be from `low` to `high`.

    A quick end is cheap to prove or rule out, so those come first. Then comes a guess, and from
    there the questions move towards the true merit. This runs interpreted or compiled.
    """
    empties, guess = count(game.cells ^ (mover | other)), 1
    if game.counts_lines:  # The margin that coin tosses would give, and 1 for having the move.
        first, last, step = 0, -1, 1
        guess += prospects(game, mover, other) >> game.connect
    elif game.connect == 3:
        first, last, step = 3, empties - 1, 2
    elif game.gravity:
        first, last, step = 7, min(empties - 17, LAST_QUICK_PLY), 4
    else:
        last = LAST_QUICK_PLY if game.connect == 4 else LAST_QUICK_PLY_OF_LONG_LINES
        first, last, step = 3, min(empties - 13, last), 2
    for plies in range(first, last + 1, step):
        for merit in (empties + 1 - plies, plies + 1 - empties):
            if low < merit <= high:
                return merit
    return min(max(guess, low + 1), high)
