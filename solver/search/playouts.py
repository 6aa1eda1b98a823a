"""Guesses that steer a proof, from quick games played out. They change only its cost."""

import ctypes

from c3.solver.games.bits import MAX_BITS, Bitboard, lowest_index
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.rules import Merit
from c3.solver.search.calls import LIMIT, METER_WORDS, SEAT, Kernel, new_request, task
from c3.solver.search.exact import Search

ROUNDS = 3_000
# The search's own choice is half searched already, and resembles its other choices, whose
# positions the table holds. So another move must get this many times its visits to go first.
LEAD_TO_OVERRULE = 5

# The meter's limit is the number of rounds. After its usual words come the visits to each move,
# by the index of its bit, and then the tree.
VISITS_AT = METER_WORDS
TREE_AT, TREE_END = VISITS_AT + MAX_BITS, 1 << 20


class Playouts:
    """For one thread. A playout ends at any position that the search's table has settled."""

    def __init__(self, game: Game, search: Search, seat: int = 0) -> None:
        self._kernel = Kernel("connect_playouts", game)
        self._kernel.read_table_of(search.kernel)
        self._meter = (ctypes.c_int64 * TREE_END)()
        self._meter[SEAT] = seat

    def best_first(
        self, position: Position, beta: Merit, cells: tuple[Bitboard, ...], begun: Bitboard
    ) -> tuple[Bitboard, ...]:
        """Some moves, with the likeliest to reach `beta` first. The search had `begun` on one."""

        def promise(cell: Bitboard) -> int:
            visits: int = 1 + self._meter[VISITS_AT + lowest_index(cell)]
            return LEAD_TO_OVERRULE * visits if cell == begun else visits

        game = position.game
        self._meter[LIMIT], self._meter[VISITS_AT:TREE_AT] = ROUNDS, [0] * MAX_BITS
        request = new_request(game, task(game, *position.sides, beta - 1, beta))
        self._kernel.run(request, self._meter)
        return tuple(sorted(cells, key=promise, reverse=True))
