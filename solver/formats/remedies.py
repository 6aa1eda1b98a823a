"""Which settings lift a refusal. They are found by trying, so the advice always works."""

from collections.abc import Callable
from contextlib import suppress
from itertools import combinations, product
from typing import Any

from c3.solver.errors import InputError, Retry, Setting
from c3.solver.formats import own
from c3.solver.formats.general import tokens_in
from c3.solver.formats.request import Reading, Settings
from c3.solver.games.catalogue import CONNECT, MAX_SIDE, MIN_SIDE, RULE_SETS

MOST_CHANGES = 3
MOST_REMEDIES = 4

Attempt = Callable[[object, Settings], Reading]


def with_remedies(
    error: InputError, board: object, settings: Settings, attempt: Attempt
) -> InputError:
    """The error, followed by the smallest changes under which the board reads."""
    choices = _choices(error, board, settings)
    for count in range(1, MOST_CHANGES + 1):
        remedies: dict[object, Retry] = {}
        for names in combinations(choices, count):
            for values in product(*map(choices.__getitem__, names)):
                changes = dict(zip(names, values, strict=True))
                with suppress(InputError):
                    reading = attempt(board, settings._replace(**changes))
                    # Advice that leads to a warning is half the advice.
                    for warning in reading.warnings:
                        changes |= warning.remedies[0].settings
                    reading = attempt(board, settings._replace(**changes))
                    game = reading.position.game
                    if game.connect <= max(game.rows, game.cols):
                        ordered = {n: changes[n] for n in Settings._fields if n in changes}
                        remedies.setdefault((reading.position, reading.tokens), Retry(**ordered))
        if remedies:
            listed = [part for remedy in remedies.values() for part in (" or ", remedy)]
            return type(error)(error, "; it reads with ", *listed[1 : 2 * MOST_REMEDIES])
    return error


def _choices(error: InputError, board: object, settings: Settings) -> dict[str, list[Any]]:
    """The values worth trying. Of what the user has said, only `first` is doubted."""
    is_own_grid = isinstance(board, str) and own.is_grid(board)
    choices: dict[str, list[Any]] = {}
    if settings.names_no_game:
        choices["game"] = list(RULE_SETS)
    if settings.connect is None and not settings.takes_cells:
        choices["connect"] = list(CONNECT.variants)
    if not (settings.one_based or is_own_grid):
        choices["one_based"] = [True]
    if is_own_grid:
        tokens = [token for token in "XO#" if token in str(board).upper()]
    else:
        tokens = tokens_in(board, settings)
    choices["first"] = [token for token in tokens if token != settings.first]
    for side in ("rows", "cols"):
        if Setting(side) in error.parts and getattr(settings, side) is None:
            choices[side] = list(range(MIN_SIDE, MAX_SIDE + 1))
    return choices
