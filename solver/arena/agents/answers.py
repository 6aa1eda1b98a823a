"""What a Python agent returns: how it is read as a move, and how that is explained."""

import operator
from contextlib import suppress
from typing import Any, NamedTuple

from c3.solver.arena.agents.base import Choice, Forfeit
from c3.solver.errors import NotationError
from c3.solver.games.game import Game, Move
from c3.solver.games.notation import format_move, parse_move

SHOWN_CHARACTERS = 80
NO_MOVE = "?"
CELL_FORMS = "(row, col) or (score, row, col)"


class Answer(NamedTuple):
    """As text, so that it can leave the agent's process."""

    move: str
    returned: str


def as_answer(value: Any) -> Answer:
    """A column, (row, col) or (score, row, col). NumPy's integers and arrays count too."""
    move = NO_MOVE
    with suppress(TypeError):
        is_row = isinstance(value, tuple | list) or getattr(value, "ndim", 0) == 1
        if is_row and len(value) in (2, 3):
            move = format_move((operator.index(value[-2]), operator.index(value[-1])))
        else:
            move = format_move(operator.index(value))
    returned = " ".join(ascii(value).split())
    if len(returned) > SHOWN_CHARACTERS:
        returned = returned[:SHOWN_CHARACTERS] + "..."
    return Answer(move[:SHOWN_CHARACTERS], returned)


def as_choice(answer: Answer, game: Game) -> Choice:
    try:
        return Choice(parse_move(answer.move, game), returned=answer.returned)
    except NotationError:
        if game.rule_set.moves_are_columns:
            fault = f"a column number: expected one integer from 0 to {game.cols - 1}"
        else:
            fault = f"a row and a column: expected {CELL_FORMS}, with integers for row and col"
        raise Forfeit("illegal", f"it returned {answer.returned}, which is not {fault}") from None


def describe_reading(returned: str, move: Move) -> str:
    if isinstance(move, int):
        return f"it returned {returned}, which was read as column {move}, counting from 0"
    return (
        f"it returned {returned}, which was read as row {move[0]}, column {move[1]}; "
        f"the order is {CELL_FORMS}, counting from 0"
    )
