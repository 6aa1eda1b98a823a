"""An episode of Kaggle's ConnectX, as its site and `kaggle_environments` save one."""

from typing import Any

from c3.solver.arena.agents.base import Ending
from c3.solver.arena.records import SIDES, Record, record_of
from c3.solver.errors import IllegalMoveError, InputError, quoted
from c3.solver.games.game import Move, usual_game
from c3.solver.games.position import Position

_FORFEITS: dict[str, Ending] = {"INVALID": "illegal", "TIMEOUT": "timeout", "ERROR": "crash"}


def is_episode(value: object) -> bool:
    return isinstance(value, dict) and "steps" in value


def record_of_episode(episode: dict[str, Any]) -> Record:
    if (name := episode.get("name", "connectx")) != "connectx":
        raise InputError(f"this is an episode of {quoted(name)}, and not of ConnectX")
    setup, steps = episode.get("configuration"), episode["steps"]
    if not isinstance(setup, dict):
        raise InputError('a Kaggle episode needs its "configuration"')
    if not (isinstance(steps, list) and steps and all(map(_is_step, steps))):
        raise InputError('each of the "steps" of an episode must have an object for each side')
    size = setup.get("inarow", 4), setup.get("rows", 6), setup.get("columns", 7)
    position = start = Position(usual_game("connect", *size))
    moves: list[Move] = []
    names = _names(episode.get("info"))
    _require_board(position, steps[0], 0)
    for number, step in enumerate(steps[1:], 1):  # Nobody has acted in the first step.
        side = position.ply & 1
        action, status = step[side].get("action"), str(step[side].get("status"))
        if ending := _FORFEITS.get(status):
            detail = f"Kaggle gave it the status {status}"
            return record_of(start, moves, names)._replace(
                winner=1 - side, ending=ending, detail=detail
            )
        try:
            position = position.play(action)
        except IllegalMoveError as error:
            raise InputError(f"step {number} of the episode: ", error) from None
        moves.append(int(action))
        _require_board(position, step, number)
    return record_of(start, moves, names)


def _is_step(step: object) -> bool:
    return isinstance(step, list) and [type(side) for side in step] == [dict, dict]


def _require_board(position: Position, step: list[dict[str, Any]], number: int) -> None:
    """If the step shows a board, it must be the one that the actions have led to."""
    observation = step[0].get("observation")
    shown = observation.get("board") if isinstance(observation, dict) else None
    cells = [".12".index(mark) for row in position.cells("12") for mark in row]
    if shown and shown != cells:
        raise InputError(f"step {number} of the episode shows another board than its actions give")


def _names(info: object) -> tuple[str, str]:
    names = info.get("TeamNames") if isinstance(info, dict) else None
    return (str(names[0]), str(names[1])) if isinstance(names, list) and len(names) == 2 else SIDES
