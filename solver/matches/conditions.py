"""What games are played under, from a caller's arguments: the board, their number, the seed."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from c3.solver.errors import InputError, Notice, Retry, Setting
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.games.setup import Setup, choose_setup
from c3.solver.matches.openings import Openings
from c3.solver.matches.progress import OnNotice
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
