"""Which positions an agent is asked about: all of a small board, or a sample of a large one."""

import random
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from c3.solver.errors import InputError
from c3.solver.formats.reader import PositionSpec, as_position, parse
from c3.solver.games import bits, rules
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.setup import Setup
from c3.solver.games.wording import counted
from c3.solver.system.arguments import refusal, whole_number

MOST_CELLS, MOST_POSITIONS = 12, 20_000  # Of a board that is checked whole.
MAX_POSITIONS = 100_000
USUAL_SAMPLE = 300
USUAL_WALK = 1500  # In Connect 4, enough for seven moves and for every opening of four.
LAYOUTS = 4  # Of random walls. The agent starts again for each.
MOST_MOVES_BACK = 16  # From the end of a game.
CARELESS_SHARE = 0.5  # Of the positions, those after a move that may leave a win to take.
EASY_SHARE = 0.25  # The most that are wins in one.
TRIES = 20  # For each position wanted, since games may repeat.


class Plan(NamedTuple):
    title: str
    positions: list[Position]
    is_whole: bool = False
    start: Position | None = None  # The empty board, if its games are to be walked.
    walk: int = 0  # The most positions that each part of the walk may ask about.


def plan_for(setup: Setup, count: int | None, seed: int) -> Plan:
    """`count` asks for a sample of that size, and limits each part of the walk to as many."""
    count = None if count is None else sample_size(count)
    whole = every_position(setup)
    if whole and len(whole) <= (count or MOST_POSITIONS):
        title = f"{setup}: all {counted(len(whole), 'unfinished position')}"
        return Plan(title, whole, True, whole[0], len(whole))
    found = sample(setup, count or USUAL_SAMPLE, seed)
    title = f"{setup}: a sample of {counted(len(found), 'position')}, seed {seed}"
    start = None if whole else Position(found[0].game)
    return Plan(title, found, False, start, count or USUAL_WALK)


def sample_size(count: object) -> int:
    if not 1 <= (size := whole_number("positions", count)) <= MAX_POSITIONS:
        raise refusal("positions", f"from 1 to {MAX_POSITIONS:,}", count)
    return size


def plan_of(boards: Iterable[PositionSpec], game: Game | None = None, source: str = "") -> Plan:
    """The unfinished ones among the caller's own boards."""
    found = [
        parse(board, game) if game and not isinstance(board, Position) else as_position(board)
        for board in islice(boards, MAX_POSITIONS + 1)
    ]
    if len(found) > MAX_POSITIONS:
        raise InputError(f"a check takes at most {MAX_POSITIONS:,} positions")
    if not (unfinished := [position for position in dict.fromkeys(found) if not position.is_over]):
        raise InputError("there is no unfinished position to ask about")
    title = counted(len(unfinished), "position") + (f" from {source}" if source else "")
    return Plan(title, unfinished)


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
    if history[-1].empties == 2 and not game.rule_set.has_margin:
        # The last cell wins. That is rare, and only it shows a draw that is tested before a win.
        endings = [child for child in _children(history[-1]) if not child.is_over]
        if endings:
            return endings[0]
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
