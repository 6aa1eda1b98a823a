"""Lists of moves: the ways that players write them, and the games that they are."""

import re
from collections.abc import Sequence
from itertools import chain, product

from c3.solver.errors import IllegalMoveError, NotationError
from c3.solver.formats.grids import is_board
from c3.solver.formats.marks import as_mark
from c3.solver.formats.request import Cells, Content, Settings
from c3.solver.games import notation
from c3.solver.games.game import Game, Move
from c3.solver.games.position import Position

# These stay text until they are needed: a query in c3's own notation loads this module.
_PAIRS = r"\d, ?\d([;\s]++\d, ?\d|, \d,\d)*+|\d \d([,;] ?\d \d)*+"
_LETTERED = r"(?:[a-l][0-9]{1,2}+[!?]{0,2}[\s,;-]*+)++"
_MOVE_NUMBER = r"(?<![^\s,;])(?:move |\()?([0-9]{1,3})[.):]"
_TURN = r"(?:(?:[a-l][0-9]{0,2}|[0-9]{1,2})\b[!?]{0,2}[\s,;]*+){1,2}|(?:\(?\d, ?\d\)?[\s,;]*+){1,2}"


def in_digits(text: str) -> Content:
    """Columns, which may also be pairs, or a digit for each cell."""
    bare = notation.bare(text)
    runs, digits = re.findall("[0-9]+", bare), re.findall("[0-9]", bare)
    for rows in (list(map(list, runs)), [re.findall("[0-9]", row) for row in bare.split(";")]):
        if is_board(rows):
            return Content([Cells(rows)])
    marks = digits if len(runs) == 1 else list(map(as_mark, runs))
    return Content([Cells([marks])] if marks else [], columns=text, pairs=_pairs(bare))


def _pairs(text: str) -> list[tuple[int, int]] | None:
    if not re.fullmatch(_PAIRS, text):
        return None
    return [(int(row), int(col)) for row, col in re.findall(r"(\d)\D+(\d)", text)]


def in_score_sheet(text: str) -> Content | None:
    """Moves that are numbered, as `1. 4 4 2. 5 3` and `1.4 2.4`, or lettered, as `d1 d2`."""
    text = re.sub(r"\s([0-9]{1,3}\. ?)?resigns?$", "", notation.bare(text).lower())
    if re.fullmatch(_LETTERED, text):
        return Content(lettered=re.findall("[a-l][0-9]+", text))
    before, *parts = re.split(_MOVE_NUMBER, text)
    numbers, turns = list(map(int, parts[::2])), [turn.strip(" \t\n,;") for turn in parts[1::2]]
    if before or not turns or re.fullmatch(r"(?:-?[0-9]+\.0*+[\s,;]*+)++", text):
        if numbers[1:] and numbers == list(range(1, len(turns) + 1)) and set(turns) == {"0"}:
            raise NotationError("1.0 may be the number 1, or move 1 in column 0; write 1 or 1. 0")
        return None  # It has no numbering, or whole numbers are printed as floats.
    if bad := [at for at, turn in enumerate(turns) if not re.fullmatch(_TURN, turn)]:
        if "\n" in text or not any(turns):  # The numbers may label the rows of a board.
            return None
        raise NotationError(f"the move number {numbers[bad[0]]} needs a move or two after it")
    moves = [re.findall("[a-l][0-9]*|[0-9]+", turn) for turn in turns]
    _require_sequence(numbers, list(map(len, moves)))
    flat = list(chain(*moves))
    if not any(map(str.isdigit, flat)):
        return Content(lettered=flat)
    if not all(map(str.isdigit, flat)):
        raise NotationError("the moves mix lettered columns with numbered ones")
    pairs = _pairs(" ".join(re.sub("[()]", "", turn) for turn in turns)) if "," in text else None
    return Content(numbers=list(map(int, flat)), pairs=pairs)


def _require_sequence(numbers: list[int], counts: list[int]) -> None:
    """A gap in the numbers, or a turn that is too short, means that a move is missing."""
    step = counts[0] if numbers[:2] == [1, 1 + counts[0]] else 1  # Plies may be counted, or turns.
    start = min(numbers[0], 1)
    for at, (number, count) in enumerate(zip(numbers, counts, strict=True)):
        if number != start + at * step:
            raise NotationError(f"the move number {number} stands where {start + at * step} is due")
        if count > counts[0] or (count < counts[0] and at < len(numbers) - 1):
            raise NotationError(f"the number {number} has more or fewer moves than the first has")


def play(game: Game, content: Content, settings: Settings) -> list[Position]:
    """Each position from the empty board on."""
    start, one_based = Position(game), settings.one_based
    if content.lettered:
        return notation.play_lettered(start, content.lettered)
    if content.pairs and game.rule_set.moves_are_columns:
        raise NotationError("pairs are cells, but a move in Connect is a column")
    if content.columns:
        return notation.play_columns(content.columns, game, one_based)
    moves: Sequence[Move] = [number - one_based for number in content.numbers or ()]
    if content.pairs:
        moves = [(row - one_based, col - one_based) for row, col in content.pairs]
    elif not game.rule_set.moves_are_columns:
        moves = _cells_by_number(game, content.numbers or (), one_based)
    return notation.play_moves(start, moves, one_based)


def _cells_by_number(game: Game, given: Sequence[int], one_based: bool) -> list[tuple[int, int]]:
    cells = dict(enumerate(product(range(game.rows), range(game.cols)), one_based))
    if not cells.keys() >= set(given):
        raise IllegalMoveError(f"{game} has the cells {one_based:d} to {max(cells)}")
    moves, pair = [cells[number] for number in given], [number - one_based for number in given]
    if tuple(pair) not in cells.values():
        return moves
    if pair[0] != pair[1]:
        two = " ".join(notation.format_move(move, one_based) for move in moves)
        raise NotationError(f"this may be one cell or two moves; write row,col for each, as {two}")
    return [(pair[0], pair[1])]
