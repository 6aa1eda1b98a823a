"""The games that the checks play, and their right results."""

import random
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple, cast

from c3.solver.errors import IllegalMoveError
from c3.solver.games import rules
from c3.solver.games.game import new_game
from c3.solver.games.position import Position

SIDES = range(3, 8)
SIZES = sorted(product(SIDES, SIDES), key=lambda size: size[0] * size[1])
DIRECTIONS = ((0, 1), (1, 0), (1, 1), (-1, 1))  # (up, right)
DRAW = "DRAW"
WINDOW = 4  # The columns in which a line's game is played, and then moved into place.
SEARCHES, SEARCH_NODES = 40, 60  # For one line. Many short searches find more than a long one.


class MoveList(NamedTuple):
    """A game so far: the size of its board, and the columns played."""

    rows: int
    cols: int
    moves: str = ""

    @property
    def position(self) -> Position:
        return _position(self)

    @property
    def is_legal(self) -> bool:
        try:
            return bool(self.position)
        except IllegalMoveError:
            return False

    @property
    def winner(self) -> str | None:
        """What `get_winner` should return."""
        position = self.position
        return {1: "O", -1: "#", 0: DRAW}[position.score] if position.is_over else None

    @property
    def size(self) -> str:
        return f"{self.rows} rows and {self.cols} columns"

    @property
    def grid(self) -> str:
        return str(self.position)

    def then(self, column: int) -> "MoveList":
        return MoveList(self.rows, self.cols, f"{self.moves}{column}")

    def until(self, ply: int) -> "MoveList":
        return MoveList(self.rows, self.cols, self.moves[:ply])

    def children(self) -> list["MoveList"]:
        return [self.then(cast(int, column)) for column in self.position.moves()]


EMPTY_3X3 = MoveList(3, 3)


@lru_cache(1 << 16)
def _position(game: MoveList) -> Position:
    if not game.moves:
        return Position(new_game("connect", game.rows, game.cols))
    return _position(game.until(-1)).play(int(game.moves[-1]))


def smallness(game: MoveList) -> tuple[int, int, MoveList]:
    return len(game.moves), game.rows * game.cols, game


@cache
def minimax(position: Position) -> int:
    """O's score under best play. Plain, since it is only asked about 3x3."""
    scores = [minimax(position.play(move)) for move in position.moves()]
    return (min if position.ply & 1 else max)(scores, default=position.score)


def every_game(start: MoveList = EMPTY_3X3) -> Iterator[MoveList]:
    """Every node of the game tree, level by level."""
    level = [start]
    while level:
        yield from level
        level = [child for game in level for child in game.children()]


def every_position(rows: int, cols: int) -> Iterator[MoveList]:
    """One game to each, shortest first."""
    level = [MoveList(rows, cols)]
    while level:
        yield from level
        level = list(
            {child.position: child for game in level for child in game.children()}.values()
        )


def random_games(rows: int, cols: int, count: int) -> Iterator[MoveList]:
    """Finished games. Every other one is put off for as long as a move does not end it."""
    rng = random.Random(f"{rows}x{cols}")
    for number in range(count):
        game = MoveList(rows, cols)
        while children := game.children():
            going_on = [child for child in children if number % 2 and not child.winner]
            game = rng.choice(going_on or children)
        yield game


@cache
def drawn_game(rows: int, cols: int) -> MoveList:
    """Colours that change with every row and every second column make no line."""

    def fill(game: MoveList, shift: int, tried: set[Position]) -> MoveList | None:
        if len(game.moves) == rows * cols:
            return game
        tried.add(game.position)
        for column in range(cols):
            height = game.moves.count(str(column))
            fits = height < rows and (height + (column + shift) // 2) % 2 == len(game.moves) % 2
            child = game.then(column)
            if fits and child.position not in tried and (full := fill(child, shift, tried)):
                return full
        return None

    balanced = (s for s in range(4) if cols - 2 * _second_players(cols, s) in (0, 1))
    return next(filter(None, (fill(MoveList(rows, cols), shift, set()) for shift in balanced)))


def _second_players(cols: int, shift: int) -> int:
    return sum((column + shift) // 2 % 2 for column in range(cols))


@cache
def won_on_the_last_cell(rows: int, cols: int) -> list[MoveList]:
    """One such game, if there is one that begins as the drawn game does."""
    drawn = drawn_game(rows, cols)
    endings = (game for back in range(2, 9) for game in every_game(drawn.until(-back)))
    for game in endings:
        if len(game.moves) == rows * cols and game.winner != DRAW:
            return [game]
    return []


def line_games(rows: int, cols: int) -> Iterator[MoveList]:
    """For each line and each player, a game won by that line alone, if there is one."""
    width = min(cols, WINDOW)
    for height, column, (up, right) in product(range(rows), range(cols), DIRECTIONS):
        if 0 <= height + 2 * up < rows and column + 2 * right < cols:
            left = min(column, cols - width)
            line = tuple((height + i * up, column - left + i * right) for i in range(3))
            enough = max(3, 1 + height, 1 + height + 2 * up)
            for side in (0, 1):
                # The lowest board first, whose game then serves every taller one.
                found = (
                    _moves_that_make(line, side, r, width) for r in range(enough, rows + 1)[:2]
                )
                if moves := next(filter(None, found), None):
                    yield MoveList(rows, cols, "".join(str(left + move) for move in moves))


@cache
def _moves_that_make(
    line: tuple[tuple[int, int], ...], side: int, rows: int, cols: int
) -> list[int] | None:
    """The line's cells are (height, column)."""
    game = new_game("connect", rows, cols)
    wanted = sum(game.bit(rows - 1 - height, column) for height, column in line)
    needed = {column: height + 1 for height, column in line}
    tried: set[Position] = set()

    def search(position: Position, moves: list[int], rng: random.Random) -> list[int] | None:
        tried.add(position)
        heights = [moves.count(column) for column in range(cols)]
        columns = [column for column in range(cols) if heights[column] < rows]
        columns.sort(key=lambda column: (heights[column] >= needed.get(column, 0)) + rng.random())
        is_winners_turn = len(moves) % 2 == side
        for column in columns:
            cell = game.bit(rows - 1 - heights[column], column)
            child = position.with_token(cell)
            stones = child.sides[1]
            if child in tried or len(tried) > SEARCH_NODES:
                continue
            if not is_winners_turn and (cell & wanted or child.is_over):
                continue
            if is_winners_turn and rules.count_lines(game, stones | wanted) > 1:
                continue
            if stones & wanted == wanted:
                return [*moves, column]
            if found := search(child, [*moves, column], rng):
                return found
        return None

    for seed in range(SEARCHES):
        tried.clear()
        if found := search(Position(game), [], random.Random(seed)):
            return found
    return None
