"""An opening book: a table of some early positions. Reading one needs neither NumPy nor Numba."""

from collections.abc import Callable
from pathlib import Path

import c3.data
from c3.solver.errors import Call, InputError
from c3.solver.games.catalogue import BookPlan
from c3.solver.games.game import Game
from c3.solver.tables.table import SUFFIX, Table


class Book(Table):
    """The book of a game, checked on opening. A position that it lacks is no sign of damage."""

    @staticmethod
    def stored_name(game: Game) -> str:
        return plan_of(game).name

    def remedy(self, game: Game) -> Call:
        rule_set = game.rule_set
        return Call("build_book", **({"connect": game.connect} if rule_set.has_variants else {}))


Books = Callable[[Game], Book | None]  # Opens the book of a game whose definition plans one.


def plan_of(game: Game) -> BookPlan:
    if game.book is None:
        raise InputError(f"{game} has no opening book")
    return game.book


def shipped_path(game: Game) -> Path:
    return Path(c3.data.__file__).with_name(plan_of(game).name + SUFFIX)


def shipped_book(game: Game) -> Book | None:
    path = shipped_path(game)
    return Book(path, game) if path.exists() else None
