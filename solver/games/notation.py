"""c3's own notation for positions and moves. What users bring goes to `formats.reader`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from c3.solver.errors import IllegalMoveError, NotationError, Setting, quoted
from c3.solver.games.catalogue import RULE_SETS, rules_named
from c3.solver.games.game import Game, Move, move_targets, usual_game
from c3.solver.games.legality import require_reachable
from c3.solver.games.position import Position, coordinates, landing_cell

MAX_POSITION_LENGTH = 1000
MAX_ITEM_LENGTH = 1 << 16  # One position or game record in a file.

_SEPARATORS = ",; \t"
_MARKS = set(".WXO#")
_NUMBER = "(-?[0-9]{1,9})"


class MoveList(NamedTuple):
    """A game that was given as its moves, and how they were written."""

    start: Position
    moves: list[Move]
    tokens: tuple[str, str]
    one_based: bool = False
    is_lettered: bool = False  # As in d1.
    numbers_cells: bool = False  # As in 4, for the middle of 3x3.

    def written(self, position: Position, move: Move) -> str:
        """Any legal move of a position, as the user would write it."""
        game = position.game
        row, col = coordinates(game, landing_cell(game, position.filled, move))
        if self.is_lettered:
            return f"{chr(ord('a') + col)}{game.rows - row}"
        number = row * game.cols + col
        return format_move(number if self.numbers_cells else move, self.one_based)


def parse(text: str, game: str, *, connect: int | None = None) -> Position:
    """A position as c3 stores and sends it, beside the name or the label of its game."""
    if len(text) > MAX_POSITION_LENGTH:
        raise NotationError(f"a position has at most {MAX_POSITION_LENGTH} characters")
    if is_move_list(text):
        return play_columns(text, usual_game(game, connect), one_based=False)[-1]
    position = read_grid(text, game, connect)
    require_reachable(position)
    return position


def split_label(text: str) -> tuple[str | None, str]:
    """The label that a position begins with, as in `connect4:3344`, and the rest."""
    head, colon, rest = text.partition(":")
    label = head.lstrip(" \"'").lower()
    if not (colon and len(label) < 20 and label.rstrip("0123456789") in RULE_SETS):
        return None, text
    return label, bare(rest) if head[0] in "\"'" else rest


def bare(text: str) -> str:
    """Without the padding, quotes and empty cells that a spreadsheet puts around a value."""
    return text.strip().strip(_SEPARATORS + "\"'")


def own_grid(text: str) -> list[list[str]] | None:
    """The rows, if the text is a grid in c3's marks. Where # plays, X is another name for it."""
    text = bare(text).upper()
    rows = [list(row.strip()) for row in text.replace("X", "#" if "#" in text else "X").split("/")]
    return rows if all(map(_MARKS.issuperset, rows)) else None


def read_grid(text: str, name: str, connect: int | None = None) -> Position:
    """The position that a grid spells, reachable or not."""
    rows = own_grid(text)
    if rows is None or len(rows) == 1:
        raise NotationError(f"{quoted(text)} is not a grid of . W X O # and /, such as .../.#./.O.")
    if len(set(map(len, rows))) > 1:
        lengths = ", ".join(str(len(row)) for row in rows[:12])
        raise NotationError(f"the rows of a grid must be equally long, but these have {lengths}")
    rule_set, connect = rules_named(name, connect)
    game = usual_game(rule_set.name, connect, len(rows), len(rows[0]))
    cells = dict.fromkeys(_MARKS, 0)
    for row, tokens in enumerate(rows):
        for col, token in enumerate(tokens):
            cells[token] |= game.bit(row, col)
    if cells["W"]:
        game = game.with_walls(cells["W"])
    if cells["#"] and "#" not in rule_set.tokens:
        raise NotationError(f"# is a Connect token; {rule_set.name} has X and O")
    first, second = rule_set.spellings
    return Position(game, cells[first], sum(map(cells.__getitem__, second)))


def require_size(size: tuple[int, int], rows: int | None, cols: int | None) -> None:
    if rows not in (None, size[0]) or cols not in (None, size[1]):
        which = f"the grid is {size[0]}x{size[1]}, which "
        raise NotationError(which, Setting("rows"), " or ", Setting("cols"), " contradicts")


def is_move_list(text: str) -> bool:
    return not bare(text).strip("0123456789" + _SEPARATORS)


def play_columns(text: str, game: Game, one_based: bool) -> list[Position]:
    """Each position of a game that is given as `0021` or `0,0,2,1`, from the empty board on."""
    labels = re.findall("[0-9]+", text)
    if labels and not game.rule_set.moves_are_columns:
        raise NotationError(f"a list of columns is Connect; for {game.name}, give a grid")
    if len(labels) == 1:
        labels = _columns_in_run(labels[0], "," in text, game.cols - 1 + one_based, one_based)
    if too_long := next((label for label in labels if len(label) > 2), None):
        raise IllegalMoveError(f"there is no column {quoted(too_long)}; write 0021, or 0,0,2,1")
    return play_moves(Position(game), [int(label) - one_based for label in labels], one_based)


def _columns_in_run(digits: str, has_comma: bool, last: int, one_based: bool) -> list[str]:
    """A digit to a move, unless two of them may be one column."""
    long_labels = [label for label in map(str, range(10, last + 1)) if label in digits]
    if digits in long_labels and (has_comma or (one_based and digits == "10")):
        return [digits]
    if long_labels:
        label = long_labels[0]
        raise NotationError(
            f"{label} may be one column or two; put a comma after each move, "
            f"as in {label}, or {label[0]},{label[1]},"
        )
    return list(digits)


def play_moves(start: Position, moves: Sequence[Move], one_based: bool = False) -> list[Position]:
    """Each position from the start on. `one_based` is only for the wording of a refusal."""
    positions = [start]
    for number, move in enumerate(moves, 1):
        try:
            positions.append(positions[-1].play(move))
        except IllegalMoveError:
            place = "column" if isinstance(move, int) else "cell"
            cause = why_illegal(positions[-1], move, one_based)
            name = format_move(move, one_based)
            raise IllegalMoveError(f"move {number}, {place} {name}: {cause}") from None
    return positions


def play_lettered(start: Position, names: Sequence[str]) -> list[Position]:
    """Each position of a game such as d1 d2: a column's letter, and its row from the bottom."""
    game, positions = start.game, [start]
    if not game.rule_set.moves_are_columns:
        raise NotationError(f"{quoted(names[0])} is a move in Connect; write a cell as row,col")
    for number, name in enumerate(names, 1):
        position, col = positions[-1], ord(name[0]) - ord("a")
        row = sum(bool(position.filled & game.bit(row, col)) for row in range(game.rows)) + 1
        if col >= game.cols:
            cause = f"{game} has columns a to {chr(ord('a') + game.cols - 1)}"
        elif col not in position.moves():
            cause = why_illegal(position, col)
        elif name[1:] not in ("", str(row)):
            cause = f"a token in column {name[0]} lands on {name[0]}{row}"
        else:
            positions.append(position.play(col))
            continue
        raise IllegalMoveError(f"move {number}, {name}: {cause}")
    return positions


def why_illegal(position: Position, move: Move, one_based: bool = False) -> str:
    game = position.game
    if position.is_over:
        return f"the game of {game.title} was already over"
    moves = list(move_targets(game))
    if move not in moves:
        places = "columns" if game.rule_set.moves_are_columns else "cells"
        first, last = format_move(moves[0], one_based), format_move(moves[-1], one_based)
        return f"{game.title} on {game.rows}x{game.cols} has {places} {first} to {last}"
    if isinstance(move, int):
        return f"the column is full on {game.rows}x{game.cols}"
    state = "a wall" if game.bit(*move) & game.walls else "taken"
    return f"cell {format_move(move, one_based)} is {state}"


def parse_move(text: str, game: Game, one_based: bool = False) -> Move:
    """Read a column, or a row and a column."""
    if game.rule_set.moves_are_columns:
        if match := re.fullmatch(_NUMBER, text.strip()):
            return int(match[1]) - one_based
        raise NotationError(f"{quoted(text)} is not a column number")
    if match := re.fullmatch(rf"\(?\s*+{_NUMBER}[\s,]++{_NUMBER}\s*+\)?", text.strip()):
        return int(match[1]) - one_based, int(match[2]) - one_based
    raise NotationError(f"{quoted(text)} is not a row and a column, such as 1,2")


def format_move(move: Move, one_based: bool = False) -> str:
    if isinstance(move, tuple | list):
        return f"{move[0] + one_based},{move[1] + one_based}"
    return str(move + one_based)
