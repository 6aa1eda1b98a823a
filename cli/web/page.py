"""The explorer's page, with menus for the boards that it can play."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

import jinja2

import c3.solver.classroom
from c3.cli.web.routes import agent_names
from c3.solver.arena.frames import rule_set_fields
from c3.solver.errors import InputError
from c3.solver.games.catalogue import MAX_SIDE, MIN_SIDE, RULE_SETS
from c3.solver.games.game import Game, usual_game
from c3.solver.games.setup import MAX_RANDOM_WALLS

HERE = Path(__file__).parent
SHARED = Path(c3.solver.classroom.__file__).with_name("static")  # With a tournament's site.


def every_board() -> list[Game]:
    """Each game on each size that it allows, without walls."""
    boards, sides = [], range(MIN_SIDE, MAX_SIDE + 1)
    for game, rows, cols in product(_usual_games(), sides, sides):
        with suppress(InputError):
            boards.append(usual_game(game.name, game.connect, rows, cols))
    return boards


def _usual_games() -> list[Game]:
    return [usual_game(one.name, line) for one in RULE_SETS.values() for line in one.variants]


def render_page(boards: Sequence[Game], downloads: dict[str, Any] | None = None) -> str:
    """With `downloads`, the page starts c3 in the browser from them, and asks no server."""
    catalogue = {
        "rule_sets": {name: rule_set_fields(rule_set) for name, rule_set in RULE_SETS.items()},
        "games": [
            {
                "label": game.label,
                "title": game.title,
                "name": game.name,
                "connect": game.connect,
                "size": [game.rows, game.cols],
                "sizes": [[one.rows, one.cols] for one in boards if one.label == game.label],
            }
            for game in _usual_games()
        ],
        "agents": agent_names(),
        "most_random_walls": MAX_RANDOM_WALLS,
        "downloads": downloads,
    }
    sides = sorted({side for board in boards for side in (board.rows, board.cols)})
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE / "templates"), autoescape=True
    )
    return templates.get_template("explorer.html").render(catalogue=catalogue, sides=sides)
