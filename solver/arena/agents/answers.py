"""What a Python agent returns: how it is read as a move, and how that is explained."""

import operator
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from c3.solver.arena.agents.base import Choice, Forfeit
from c3.solver.errors import NotationError
from c3.solver.games.game import Game, Move
from c3.solver.games.notation import parse_move

SHOWN_CHARACTERS = 80
NO_MOVE = "?"
CELL_FORMS = "(row, col) or (score, row, col)"

# Shown to an author whose file c3 cannot call.
GLUE = """\
def solve(board, player, time_limit_ms):
    marks = {".": 0, player: 1, player.other: 2}  # What your code uses for empty, me, them.
    rows = [[marks[cell] for cell in row] for row in board.get_cells()]  # The top row first.
    return best_move(rows)  # Your function. It gives (row, col), or in Connect a column."""


class Answer(NamedTuple):
    """As text, so that it can leave the agent's process."""

    move: str
    returned: str
    score: float | None = None


def as_answer(value: Any, game: Game) -> Answer:
    """A column or (row, col), with or without a score before it. NumPy's numbers count too."""
    move, score, size = NO_MOVE, None, 1 if game.rule_set.moves_are_columns else 2
    items = list(value) if _is_row(value) else [value]
    if size == len(items) == 2 and any(map(_is_row, items)):
        # A cell in brackets of its own is plain to see, before the score or after it.
        claim, cell = sorted(items, key=_is_row)
        items = [claim, *cell] if len(cell) == size and not _is_row(claim) else []
    if len(items) in (size, size + 1):
        with suppress(TypeError):
            move = ",".join(str(int(operator.index(item))) for item in items[-size:])
        if len(items) > size and hasattr(items[0], "__float__"):
            with suppress(TypeError, OverflowError):
                score = float(items[0])
    returned = " ".join(ascii(value).split())
    if returned.isdigit() and not isinstance(value, int):  # NumPy 1 prints its integers bare.
        returned = f"{type(value).__name__}({returned})"
    if len(returned) > SHOWN_CHARACTERS:
        returned = returned[:SHOWN_CHARACTERS] + "..."
    return Answer(move[:SHOWN_CHARACTERS], returned, score)


def _is_row(value: object) -> bool:
    return isinstance(value, tuple | list) or getattr(value, "ndim", 0) == 1


def as_choice(answer: Answer, game: Game) -> Choice:
    try:
        return Choice(parse_move(answer.move, game), returned=answer.returned, score=answer.score)
    except NotationError:
        if game.rule_set.moves_are_columns:
            fault = f"a column number: expected one integer from 0 to {game.cols - 1}"
            fault += ", or (score, column)"
        else:
            fault = f"a row and a column: expected {CELL_FORMS}, with integers for row and col"
        raise Forfeit("illegal", f"it returned {answer.returned}, which is not {fault}") from None


def describe_reading(returned: str, move: Move) -> str:
    if isinstance(move, int):
        order = "; the order is (score, column)" if "," in returned else ""
        return f"it returned {returned}, which was read as column {move}, counting from 0{order}"
    return (
        f"it returned {returned}, which was read as row {move[0]}, column {move[1]}; "
        f"the order is {CELL_FORMS}, counting from 0"
    )


def kaggle_remark(returned: Iterable[str]) -> str:
    """For a Kaggle agent, from the values of its legal moves. Kaggle checks them as JSON."""
    if refused := next((value for value in returned if value and not value.isdigit()), None):
        return f"It returned {refused}, which Kaggle would refuse: return int(column)."
    return ""
