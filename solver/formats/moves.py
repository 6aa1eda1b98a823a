"""A position from the moves that led to it."""

from c3.solver.errors import IllegalMoveError, NotationError, Setting
from c3.solver.formats import own
from c3.solver.formats.request import Reading, Settings
from c3.solver.games.catalogue import TICTACTOE
from c3.solver.games.game import Game, usual_game
from c3.solver.games.position import Position


def read_numbers(numbers: list[int], settings: Settings) -> Reading:
    """Columns or, where moves are cells, their numbers in reading order."""
    if not settings.takes_cells:
        if min(numbers, default=0) < 0:
            raise NotationError(f"{len(numbers)} cells make no board, and a column is not negative")
        columns = "".join(f"{number}," for number in numbers)
        if len(numbers) == 1 and numbers[0] > 9:
            raise IllegalMoveError(f"there is no column {numbers[0]}")
        return own.read_columns(columns, settings)._replace(is_foreign=True)
    game = _board(settings)
    if len(numbers) == 2 and numbers[0] < game.rows and numbers[1] < game.cols:
        one, two = numbers
        if one != two:
            places = " ".join("{},{}".format(*divmod(number, game.cols)) for number in numbers)
            raise NotationError(f"this may be one cell or two moves; write {one},{two} or {places}")
        return read_places([(one, two)], settings)
    return read_places([divmod(number, game.cols) for number in numbers], settings)


def read_places(places: list[tuple[int, int]], settings: Settings) -> Reading:
    if not (settings.takes_cells or settings.names_no_game):
        raise NotationError("pairs are cells, but a move in Connect is a column")
    if settings.one_based:
        raise NotationError("cells count from 0; leave out ", Setting("one_based"))
    position = Position(_board(settings))
    for number, place in enumerate(places, 1):
        try:
            position = position.play(place)
        except IllegalMoveError as error:
            raise IllegalMoveError(f"move {number} of {position.game}: ", error) from None
    tokens = own.tokens_for_moves(position, settings)
    return Reading(position, tokens, settings, is_foreign=True, from_moves=True)


def _board(settings: Settings) -> Game:
    name = settings.game or TICTACTOE.name
    return settings.layout or usual_game(name, settings.connect, settings.rows, settings.cols)
