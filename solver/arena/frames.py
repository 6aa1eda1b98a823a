"""Games as the pages show them. The pages know no rules: every board comes from here."""

from itertools import pairwise
from typing import Any, TypedDict

from c3.solver.arena.records import Record, describe_players, describe_result
from c3.solver.arena.review import Reviewed, describe_mistake
from c3.solver.games import bits, rules
from c3.solver.games.catalogue import RuleSet
from c3.solver.games.notation import MoveList, format_move
from c3.solver.games.position import Position, coordinates
from c3.solver.games.wording import counted, describe_value, sentence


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
        "completed": completed_lines(position),
    }
    if game.rule_set.has_margin:
        fields["lines"] = [rules.count_lines(game, stones) for stones in position[1:]]
    if before:
        fields["last"] = _last_cell(position, before)
    return fields


def options_in(position: Position) -> list[dict[str, Any]]:
    """Each legal move, and the frame that it leads to."""
    return [
        {"move": format_move(move), **frame(position.play(move), position)}
        for move in position.moves()
    ]


def replay(
    record: Record, reviewed: list[Reviewed], tokens: tuple[str, str] | None = None
) -> dict[str, Any]:
    """A frame for the start and for each move. `reviewed` is empty if there was no review."""
    game = record.start.game
    notation = MoveList(record.start, record.moves, tokens or game.tokens)
    frames = [frame(record.start, None) | {"note": _start_note(record.start)}]
    for index, (before, after) in enumerate(pairwise(record.positions())):
        move, side = format_move(record.moves[index]), record.side_of(index)
        note = f"{notation.tokens[side]} played {move}."
        fields = {"move": move, "side": side, "note": note}
        if reviewed:
            fields |= _judgement(reviewed[index], note, notation)
        frames.append(frame(after, before) | fields)
    return {
        "game": game.name,
        "connect": game.connect,
        "rule_set": rule_set_fields(game.rule_set),
        "title": describe_players(record, tokens),
        "result": describe_result(record, tokens),
        "review": _review_note(record, reviewed),
        "frames": frames,
        "forfeit": None if record.ending == "played" else _forfeit(record),
    }


def _start_note(start: Position) -> str:
    if not start.ply:
        return "The start."
    return f"The start, with {counted(start.ply, 'move')} already on the board."


def _judgement(item: Reviewed, played: str, notation: MoveList) -> dict[str, Any]:
    before = item.position
    if item.verdict == "unsettled":
        return {"verdict": item.verdict, "note": f"{played} The review ran out of time here."}
    if item.verdict == "perfect":
        value = sentence(describe_value(before.game, item.after, notation.tokens))
        return {"verdict": item.verdict, "note": f"{played} {value}"}
    changed = " That changed who wins." if item.decisive else ""
    return {
        "verdict": item.verdict,
        "decisive": item.decisive,
        "note": f"A mistake. {describe_mistake(item, notation)}{changed}",
        "best": [_last_cell(before.play(best), before) for best in item.best],
    }


def _review_note(record: Record, reviewed: list[Reviewed]) -> str:
    """Why a move that is not marked may still be a mistake."""
    if record.moves and not reviewed:
        return "This game was not reviewed, so no mistake is marked."
    if unsettled := sum(item.verdict == "unsettled" for item in reviewed):
        return (
            f"The review ran out of time on {counted(unsettled, 'move')}, marked …, "
            "so it may have missed mistakes."
        )
    return ""


def _forfeit(record: Record) -> dict[str, Any]:
    """The last step of a game that was not played out. `side` is None if both forfeit."""
    notes = [
        f"{name} ({token}) forfeits ({fault[0]}): {fault[1]}".removesuffix(": ")
        for side, (name, token) in enumerate(
            zip(record.names, record.start.game.tokens, strict=True)
        )
        if (fault := record.fault_of(side))
    ]
    return {"side": None if record.winner is None else 1 - record.winner, "note": ". ".join(notes)}


def _last_cell(position: Position, before: Position) -> str:
    return format_move(coordinates(position.game, position.filled ^ before.filled))


class CompletedLine(TypedDict):
    side: int  # 0 for the first player.
    ends: list[tuple[int, int]]  # The row and column of each.


def completed_lines(position: Position) -> list[CompletedLine]:
    """Overlaps count, so four in a row is two lines of 3."""
    game = position.game
    reach = game.connect - 1
    return [
        {"side": side, "ends": [coordinates(game, start), coordinates(game, start << reach * step)]}
        for side, stones in enumerate((position.first, position.second))
        for step in rules.directions(game)
        for start in bits.each(rules.line_starts(game, stones, step))
    ]
