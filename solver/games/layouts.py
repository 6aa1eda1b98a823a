"""Wall layouts: their symmetries, random ones, and all of them."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from c3.solver.games.game import Game, move_targets, new_game
from c3.solver.games.symmetry import TRANSPOSE, Symmetries, Symmetry, transform

if TYPE_CHECKING:
    from random import Random

MAX_RANDOM_WALLS = 10


class Setup(NamedTuple):
    """What to play on: a game, and how many walls to scatter over it each time."""

    game: Game
    random_walls: int = 0

    def draw(self, rng: "Random") -> Game:
        if not self.random_walls:
            return self.game
        cells = list(move_targets(self.game).values())
        return self.game.with_walls(sum(rng.sample(cells, self.random_walls)))

    def __str__(self) -> str:
        walls = self.random_walls
        return f"{self.game}" + (f" with {walls} random wall{'s' * (walls > 1)}" if walls else "")


def _images(game: Game) -> dict[Symmetry, tuple[int, int, int]]:
    """The rows, columns and walls of the board under each symmetry that the rules allow."""
    return {
        symmetry: (
            *((game.cols, game.rows) if symmetry & TRANSPOSE else (game.rows, game.cols)),
            transform(game, game.walls, symmetry),
        )
        for symmetry in range(2 if game.gravity else 8)
    }


@lru_cache(maxsize=256)
def standard_form(game: Game) -> tuple[Game, Symmetries]:
    """The game that stands for all turned and reflected copies of this one, and the ways to it."""
    images = _images(game)
    rows, cols, walls = smallest = min(images.values())
    ways = sum(1 << symmetry for symmetry, image in images.items() if image == smallest)
    return new_game(game.name, rows, cols, game.connect, walls), ways


def distinct_layouts(game: Game, walls: int) -> Iterator[Game]:
    """One layout with that many walls from each family of symmetric ones."""
    for cells in combinations(move_targets(game).values(), walls):
        layout = game.with_walls(sum(cells))
        if standard_form(layout)[0] == layout:
            yield layout
