"""Where a board has one meaning in c3, and probably another to whoever wrote it."""

import re

from c3.solver.errors import Retry
from c3.solver.formats.request import Reading
from c3.solver.games import notation
from c3.solver.games.catalogue import CONNECT, TICTACTOE
from c3.solver.games.game import usual_game

CONNECT_4 = usual_game(CONNECT.name, 4)

_NINE_CELLS_OR_PAIRS = re.compile(r"([012][,;\s]*){9}|\d, ?\d([;\s]+\d, ?\d)+|\d \d([,;] ?\d \d)+")


def likelier(board: object, reading: Reading) -> list[tuple[str, Retry]]:
    """What the user may well have meant instead, the likeliest first."""
    game, settings = reading.position.game, reading.settings
    if not game.rule_set.moves_are_columns:
        return []
    if reading.from_moves:
        if settings.names_no_game and isinstance(board, str) and not reading.is_foreign:
            claim = "this was read as Connect columns, but may be the cells of tic-tac-toe"
            if _NINE_CELLS_OR_PAIRS.fullmatch(notation.bare(board)):
                return [(claim, Retry(game=TICTACTOE.name))]
        return []

    doubts: list[tuple[str, Retry]] = []
    if reading.is_foreign:
        has_room = min(game.rows, game.cols) >= 4
        may_be_four = has_room and settings.game is None and reading.tokens != game.tokens
    else:
        may_be_four = game[:2] == CONNECT_4[:2]
    if may_be_four and game.connect == 3 and settings.connect is None:
        doubts.append(("this was read as Connect 3, but may be Connect 4", Retry(connect=4)))
    if reading.tokens == ("O", "X") and settings.first is None:
        doubts.append(("this was read with O moving first, but X may have", Retry(first="X")))
    if len(doubts) == 2:
        claim = "this was read as Connect 3 with O moving first, but may be Connect 4 with X first"
        doubts.insert(0, (claim, Retry(connect=4, first="X")))
    return doubts
