"""Games as the pages show them. The pages know no rules: every board comes from here."""

from typing import Any

from c3.solver.display.wording import (
    describe_mistake,
    describe_players,
    describe_result,
    describe_value,
    sentence,
)
from c3.solver.games import rules
from c3.solver.games.notation import format_move
from c3.solver.games.position import Position, coordinates
from c3.solver.games.rule_set import RuleSet
from c3.solver.matches.records import Record
from c3.solver.matches.review import Reviewed


def rule_set_fields(rule_set: RuleSet) -> dict[str, Any]:
    """What the pages need of a game's definition."""
    return {
        "name": rule_set.name,
        "tokens": rule_set.tokens,
        "moves_are_columns": rule_set.moves_are_columns,
        "has_margin": rule_set.has_margin,
        "allows_walls": rule_set.allows_walls,
        "usual_walls": rule_set.usual_walls,
        "max_side": rule_set.max_side,
    }


def frame(position: Position, before: Position | None) -> dict[str, Any]:
    game = position.game
    fields: dict[str, Any] = {
        "position": str(position),
        "to_move": position.to_move,
        "score": position.score,
    }
    if game.rule_set.has_margin:
        fields["lines"] = [rules.count_lines(game, stones) for stones in position[1:]]
    if before:
        fields["last"] = format_move(coordinates(game, position.filled ^ before.filled))
    return fields


def options_in(position: Position) -> list[dict[str, Any]]:
    """Each legal move, and the frame that it leads to."""
    return [
        {"move": format_move(move), **frame(position.play(move), position)}
        for move in position.moves()
    ]


def replay(record: Record, reviewed: list[Reviewed]) -> dict[str, Any]:
    game, positions = record.start.game, list(record.positions())
    frames = [frame(record.start, None) | {"note": "The start."}]
    for index, move in enumerate(record.moves):
        before = positions[index]
        fields = frame(positions[index + 1], before) | {"move": format_move(move)}
        fields["note"] = f"{before.to_move} played {format_move(move)}."
        if reviewed:
            item = reviewed[index]
            fields["verdict"] = item.verdict
            if item.verdict == "mistake":
                fields["note"] = f"A mistake. {describe_mistake(item)}"
                fields["best"] = [frame(before.play(best), before)["last"] for best in item.best]
            else:
                fields["note"] += f" {sentence(describe_value(game, item.after))}"
        frames.append(fields)
    return {
        "game": game.name,
        "connect": game.connect,
        "rule_set": rule_set_fields(game.rule_set),
        "title": describe_players(record),
        "result": describe_result(record),
        "frames": frames,
    }
