"""Wall layouts: their symmetries, and all of them."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

from c3.solver.games.game import Game, move_targets, new_game
from c3.solver.games.symmetry import TRANSPOSE, Symmetries, Symmetry, allowed_symmetries, transform


def _images(game: Game) -> dict[Symmetry, tuple[int, int, int]]:
    """The rows, columns and walls of the board under each symmetry that the rules allow."""
    return {
        symmetry: (
            *((game.cols, game.rows) if symmetry & TRANSPOSE else (game.rows, game.cols)),
            transform(game, game.walls, symmetry),
        )
        for symmetry in allowed_symmetries(game)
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
