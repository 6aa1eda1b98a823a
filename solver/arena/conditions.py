"""What games are played under, from a caller's arguments: the board, the openings, the seed."""

import random
from collections.abc import Iterator
from typing import Any, NamedTuple

from c3.solver.errors import InputError, Notice, OnNotice, Retry, Setting
from c3.solver.formats.reader import PositionSpec, as_position
from c3.solver.games.catalogue import rules_named
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.setup import Setup, choose_setup
from c3.solver.system.arguments import refusal, whole_number
from c3.solver.system.machine import usable_cores

SEED_RANGE = 1_000_000_000
MAX_GAMES = 1_000_000

GameSpec = Game | Setup | str | None


class Round(NamedTuple):
    """One game of a pairing."""

    game: Game
    seed: int
    side: int  # Of the pairing's first-named agent.
    start: Position | None = None  # None is the empty board.


def rounds(
    setup: Setup, games: int, seed: int, openings: int = 0, start: Position | None = None
) -> Iterator[Round]:
    """Both games of a pair begin alike: `openings` random moves after `start`, if there is one."""
    rng, supply = random.Random(seed), Openings(openings, seed)
    for _ in range(games // 2):
        game = setup.draw(rng)
        opening = supply.after(start or Position(game))
        for side in (0, 1):
            yield Round(game, rng.randrange(SEED_RANGE), side, opening)


def fresh_seed() -> int:
    return random.randrange(SEED_RANGE)


def chosen_seed(seed: int | None) -> int:
    return fresh_seed() if seed is None else whole_number("seed", seed)


def game_count(games: int) -> int:
    games = whole_number("games", games)
    if games % 2 or not 2 <= games <= MAX_GAMES:
        raise InputError(
            Setting("games"),
            f" must be even, from 2 to {MAX_GAMES:,}: games come in colour-swapped pairs",
        )
    return games


def fair_jobs(jobs: int, on_notice: OnNotice) -> int:
    if (jobs := whole_number("jobs", jobs, least=1)) > (cores := usable_cores()):
        reason = ": a game needs a core, or its clock is unfair"
        on_notice(Notice("using ", Retry(jobs=cores), reason))
    return min(jobs, cores)


def opening_length(openings: int, setup: Setup, start: Position | None = None) -> int:
    most = (start or Position(setup.game)).empties - setup.random_walls - 1
    if not 0 <= (openings := whole_number("openings", openings)) <= most:
        raise refusal("openings", f"from 0 to {most} here, to leave a move to play", openings)
    return openings


def chosen_setup(
    game: GameSpec,
    rows: int | None,
    cols: int | None,
    connect: int | None,
    layout: int | str | None,
) -> Setup:
    """A name takes its board from the other arguments. A `Game` has one, but may take walls."""
    sizes = {"rows": rows, "cols": cols, "connect": connect}
    if isinstance(game, Game | Setup):
        setup = game if isinstance(game, Setup) else Setup(game)
        has_walls = setup.game.walls or setup.random_walls
        for name, value in (sizes | ({"layout": layout} if has_walls else {})).items():
            if value is not None:
                raise InputError(Setting(name), f" is already settled by the game: {setup}")
        if layout is None:
            return setup
        game, sizes = setup.game.name, {name: getattr(setup.game, name) for name in sizes}
    if not isinstance(game, str | None):
        raise refusal("game", "a Game or its name", game)
    if not isinstance(layout, str | None):
        layout = str(whole_number("layout", layout))
    rows, cols, connect = (
        None if value is None else whole_number(name, value) for name, value in sizes.items()
    )
    return choose_setup(game and game.lower(), rows, cols, connect, layout, default="walls")


MOST_WALKS = 2000  # In search of one opening that leaves a game to play.
MOST_REDRAWS = 50  # In search of one that is new.
MOST_REMEMBERED = 10_000


class Openings:
    """A seeded supply of openings of one length, which avoids repeats while it can."""

    def __init__(self, length: int, seed: int) -> None:
        self._length = length
        self._rng = random.Random(f"{seed} openings")  # Apart, so that layouts stay as they are.
        self._used: set[Position] = set()

    def after(self, start: Position) -> Position:
        """An unfinished position, that many random moves on."""
        if not self._length:
            return start
        for _ in range(MOST_REDRAWS):
            if (opening := self._draw(start)) not in self._used:
                break
        if opening in self._used or len(self._used) == MOST_REMEMBERED:
            self._used.clear()
        self._used.add(opening)
        return opening

    def _draw(self, start: Position) -> Position:
        for _ in range(MOST_WALKS):
            if opening := self._walk(start):
                return opening
        raise InputError(
            Setting("openings"), f" is too many: {self._length} random moves keep ending the game"
        )

    def _walk(self, position: Position) -> Position | None:
        """None if it comes to where every move ends the game."""
        for _ in range(self._length):
            moves = position.moves()
            self._rng.shuffle(moves)
            going_on = next((p for p in map(position.play, moves) if not p.is_over), None)
            if going_on is None:
                return None
            position = going_on
        return position


def chosen_start(
    start: PositionSpec,
    game: GameSpec,
    rows: int | None,
    cols: int | None,
    connect: int | None,
    layout: int | str | None,
    **notation: Any,
) -> Position:
    """The other arguments say how to read it, and it must not contradict them."""
    setup, sizes = None, {"rows": rows, "cols": cols, "connect": connect}
    if layout is not None or not isinstance(game, str | None):
        setup = chosen_setup(game, rows, cols, connect, layout)
        game, sizes = setup.game.name, {name: getattr(setup.game, name) for name in sizes}
    elif game:
        named, sizes["connect"] = rules_named(game, connect)
        game = named.name
    position = as_position(start, game and game.lower(), **sizes, **notation)
    found = {"game": position.game.name} | {name: getattr(position.game, name) for name in sizes}
    for name, value in ({"game": game and game.lower()} | sizes).items():
        if value not in (None, found[name]):
            raise InputError(Setting("start"), f" is {position.game}, against ", Setting(name))
    return playable_start(position, setup)


def refuse_notation(first: object, one_based: bool) -> None:
    """For when there is no start to read."""
    if first is not None or one_based:
        name = Setting("one_based" if one_based else "first")
        raise InputError(name, " says how to read ", Setting("start"), ", which is not given")


def playable_start(position: Position, setup: Setup | None) -> Position:
    """Refuse a finished game, or one that the setup could not have led to."""
    if position.is_over:
        raise InputError(Setting("start"), " is a finished game, with no move left to play")
    if setup and not _could_draw(setup, position.game):
        raise InputError(Setting("start"), f" is {position.game}, but the board is {setup}")
    return position


def _could_draw(setup: Setup, game: Game) -> bool:
    if not setup.random_walls:
        return game == setup.game
    return game.walls.bit_count() == setup.random_walls and game == setup.game.with_walls(
        game.walls
    )
