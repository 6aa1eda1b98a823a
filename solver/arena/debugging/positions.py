"""Which positions an agent is asked about: all of a small board, or a sample of a large one."""

import random

from c3.solver.games import bits, rules
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.setup import Setup

MOST_CELLS, MOST_POSITIONS = 12, 20_000  # Of a board that is checked whole.
USUAL_SAMPLE = 300
LAYOUTS = 4  # Of random walls. The agent starts again for each.
MOST_MOVES_BACK = 16  # From the end of a game.
CARELESS_SHARE = 0.5  # Of the positions, those after a move that may leave a win to take.
EASY_SHARE = 0.25  # The most that are wins in one.
TRIES = 20  # For each position wanted, since games may repeat.


def every_position(setup: Setup) -> list[Position] | None:
    """The unfinished ones, from the start of the game; None if there are too many."""
    start = Position(setup.game)
    if setup.random_walls or start.empties > MOST_CELLS:
        return None
    found, level = [], [start]
    while level:
        found += level
        if len(found) > MOST_POSITIONS:
            return None
        children = {child for position in level for child in _children(position)}
        level = sorted(child for child in children if not child.is_over)
    return found


def sample(setup: Setup, count: int, seed: int) -> list[Position]:
    """Distinct unfinished positions, late ones first. A board may have fewer than `count`."""
    rng = random.Random(f"check {seed}")
    games = [setup.draw(rng) for _ in range(LAYOUTS)]
    found = every_position(setup) or _late_positions(games, count, rng)
    found = rng.sample(found, min(count, len(found)))
    return sorted(found, key=lambda position: (games.index(position.game), position.empties))


def _late_positions(games: list[Game], count: int, rng: random.Random) -> list[Position]:
    found: dict[Position, None] = {}
    easy = 0
    for attempt in range(TRIES * count):
        position = _late_position(games[attempt % LAYOUTS], rng)
        is_easy = bool(rules.immediate_wins(position.game, *position.sides))
        if position not in found and not (is_easy and easy >= EASY_SHARE * count):
            found[position], easy = None, easy + is_easy
        if len(found) == count:
            break
    return list(found)


def _late_position(game: Game, rng: random.Random) -> Position:
    history = [Position(game)]
    while child := _after_a_careful_move(history[-1], rng):
        history.append(child)
    position = history[-1 - int(rng.triangular(0, min(MOST_MOVES_BACK, len(history)), 0))]
    going_on = [child for child in _children(position) if not child.is_over]
    return rng.choice(going_on) if going_on and rng.random() < CARELESS_SHARE else position


def _after_a_careful_move(position: Position, rng: random.Random) -> Position | None:
    """One that leaves no win in one, as random play does nearly everywhere. It may not exist."""
    children = _children(position)
    rng.shuffle(children)
    for child in children:
        if not (child.is_over or rules.immediate_wins(child.game, *child.sides)):
            return child
    return None


def _children(position: Position) -> list[Position]:
    cells = rules.playable(position.game, position.filled)
    return [position.with_token(cell) for cell in bits.each(cells)]
