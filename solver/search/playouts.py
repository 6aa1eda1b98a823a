"""Guesses that steer a proof, from quick games played out. They change only its cost."""

from c3.solver.games.bits import Bitboard, lowest_index
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.rules import Merit
from c3.solver.search.calls import Kernel, Words, new_meter, new_request, task

ROUNDS = 2_000
ROUNDS_FOR_THE_WINNER = 50_000
TREE_WORDS = 1 << 20

# In the meter, whose limit is the number of rounds: for each bit, the visits to that move.
VISITS_AT = 128


class Playouts:
    """For one thread. Its guesses depend on the position alone, so a proof resumes on its path."""

    def __init__(self, game: Game) -> None:
        self._kernel = Kernel("connect_playouts", game, TREE_WORDS)

    def best_first(
        self, position: Position, beta: Merit, cells: tuple[Bitboard, ...]
    ) -> tuple[Bitboard, ...]:
        """Some moves, with the likeliest to reach `beta` first."""
        _, meter = self._play(position, beta, ROUNDS)
        return tuple(sorted(cells, key=lambda cell: -meter[VISITS_AT + lowest_index(cell)]))

    def likelier_winner(self, position: Position) -> int:
        """1 for the mover, or -1 for the opponent."""
        wins, holds = (self._play(position, beta, ROUNDS_FOR_THE_WINNER)[0] for beta in (1, 0))
        return 1 if wins > -holds else -1

    def _play(self, position: Position, beta: Merit, rounds: int) -> tuple[int, Words]:
        """The mover's mean gain, which is above 0 if it mostly reaches `beta`, and the meter."""
        game, meter = position.game, new_meter(rounds)
        request = new_request(game, task(game, *position.sides, beta - 1, beta))
        return self._kernel.run(request, meter), meter
