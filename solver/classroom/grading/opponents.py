"""Who a graded agent meets, and in which rounds."""

import random
from collections.abc import Iterator

from c3.solver.arena.agents.base import Agent, Choice
from c3.solver.arena.agents.registry import BUILT_IN, Entrant
from c3.solver.arena.conditions import SEED_RANGE, Round, rounds
from c3.solver.classroom.grading.sections import EVERY_OPPONENT, Requirement
from c3.solver.games.position import Position
from c3.solver.games.setup import choose_setup


def schedule(requirement: Requirement, seed: int) -> Iterator[tuple[Entrant, Round]]:
    venue, name, side, games, *_ = requirement
    setup = choose_setup(venue.game, layout=venue.layout)
    if name == EVERY_OPPONENT:
        yield from ((opponent, Round(setup.game, seed, side or 0)) for opponent in every_opponent())
        return
    own_seed = random.Random(f"{seed} {venue.label} {name}").randrange(SEED_RANGE)
    for round_ in rounds(setup, games * (1 if side is None else 2), own_seed):
        if side in (None, round_.side):
            yield Entrant(name, BUILT_IN[name]), round_


def every_opponent() -> Iterator[Entrant]:
    """One opponent for each way to reply. Each must play its game before the next is drawn."""
    scripts: list[list[int]] = [[]]
    while scripts:
        scripted = _Scripted(scripts.pop(), scripts)
        yield Entrant("opponent", lambda _, agent=scripted: agent)  # type: ignore[misc]


class _Scripted(Agent):
    """Follows a script of choices. Past its end it takes the first, and notes the others."""

    def __init__(self, script: list[int], untried: list[list[int]]) -> None:
        self._script, self._untried = script, untried

    def choose(self, position: Position, time_ms: int) -> Choice:
        moves, turn = position.moves(), position.ply // 2
        if turn == len(self._script):
            self._untried.extend([*self._script, other] for other in range(1, len(moves)))
            self._script.append(0)
        return Choice(moves[self._script[turn] % len(moves)])  # A random agent may have strayed.
