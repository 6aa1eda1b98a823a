"""An evaluation as the contract's JSON, and as a list for people."""

from typing import Any

from c3.solver.display.wording import describe_value
from c3.solver.evaluation.evaluator import Evaluation
from c3.solver.games.game import Game
from c3.solver.games.notation import format_move
from c3.solver.games.position import Value
from c3.solver.games.reading.request import Tokens


def game_fields(game: Game) -> dict[str, Any]:
    connect = {"connect": game.connect} if game.rule_set.has_variants else {}
    return {"game": game.name, **connect, "rows": game.rows, "cols": game.cols}


def value_fields(value: Value | None) -> dict[str, int | None]:
    return value._asdict() if value else dict.fromkeys(Value._fields)


def evaluation_fields(
    evaluation: Evaluation, brief: bool, one_based: bool, tokens: Tokens | None = None
) -> dict[str, Any]:
    position, value, best, source, moves = evaluation
    fields = {
        **game_fields(position.game),
        "position": str(position),
        "to_move": position.to_move,
        **value_fields(value),
        "best": None if best is None else format_move(best, one_based),
        "exact": value is not None,
        "source": source,
        "tokens": list(tokens or position.game.tokens),
    }
    if not brief:
        fields["moves"] = [
            {"move": format_move(move, one_based), **value_fields(value)}
            for move, value in moves.items()
        ]
    return fields


def print_moves(
    evaluation: Evaluation, one_based: bool = False, tokens: Tokens | None = None
) -> None:
    for move, value in evaluation.moves.items():
        mark = "  (best)" if value and value == evaluation.value else ""
        words = describe_value(evaluation.position.game, value, tokens)
        print(f"  {format_move(move, one_based)}: {words}{mark}")
