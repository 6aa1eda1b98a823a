"""c3's own notation, whose meaning is fixed whatever else the text resembles."""

import re

from c3.solver.formats.request import Reading, Settings, Tokens
from c3.solver.games import notation
from c3.solver.games.catalogue import MIN_SIDE
from c3.solver.games.legality import require_reachable
from c3.solver.games.position import Position


def is_grid(text: str) -> bool:
    rows = [row.strip() for row in notation.bare(text).upper().split("/")]
    is_rectangle = len(set(map(len, rows))) == 1 and min(len(rows), len(rows[0])) >= MIN_SIDE
    return is_rectangle and not re.search("[^.WXO#]", "".join(rows))


def read_grid(text: str, settings: Settings) -> Reading:
    game, rows, cols, connect = settings[:4]
    position = notation.sized_grid(text, game, rows, cols, connect)
    tokens = usual = grid_tokens(text, position)
    if settings.first is not None:
        if not position.ply:
            return Reading(position, tokens_for_moves(position, settings), settings)
        from c3.solver.formats.marks import named_first

        # Either spelling names the second side of Connect.
        is_second = settings.first.upper() in list(position.game.rule_set.spellings[1])
        tokens = named_first(usual[1] if is_second else settings.first, usual)
    if tokens != usual:
        position = Position(position.game, position.second, position.first)
    require_reachable(position, tokens)
    return Reading(position, tokens, settings)


def grid_tokens(text: str, position: Position) -> Tokens:
    first, second = position.game.tokens
    return first, "X" if second == "#" and "#" not in text and "X" in text.upper() else second


def read_columns(text: str, settings: Settings) -> Reading:
    game, rows, cols, connect, one_based = settings[:5]
    position = notation.parse(
        text, game, rows=rows, cols=cols, connect=connect, one_based=one_based
    )
    return Reading(position, tokens_for_moves(position, settings), settings, from_moves=True)


def tokens_for_moves(position: Position, settings: Settings) -> Tokens:
    """Moves show no token, so `first` only names the sides."""
    if settings.first is None or settings.first.upper() == position.game.tokens[0]:
        return position.game.tokens
    from c3.solver.formats.marks import named_first

    return named_first(settings.first)
