"""The messages that pass between the referee and an outside agent.

The referee's patterns are left uncompiled, since an agent's process loads this for every game.
"""

import re

from c3.solver.errors import NotationError, quoted
from c3.solver.games.notation import parse
from c3.solver.games.position import Position

# The host of a Python file adds a remark to each message, after a character that nobody prints:
# to "ready" the kind of agent, and to a move the value that it was read from.
ASIDE = "\x1f"
_END = rb"[ \t\r]*(?:\x1f(?P<aside>.{0,100}))?\n"

# Until it is ready, that host also says which line of the file is running, if that takes long.
READY = rb"(?im)^[ \t]*(?:ready|\x1floading (?P<line>\d{1,9}))" + _END
# "move" and one word, or two numbers. A sentence such as "move ordering took 3 ms" is only talk.
_MOVE = rb"move[ \t]+(?P<move>\S{1,100}|\(?-?\d{1,9}[ \t,]+-?\d{1,9}\)?)"
# The score has a line of its own, since "move 2 score 1" is what agents print while they think.
_SCORE = rb"info[ \t]+score[ \t]+(?P<score>[-+]?(?:\d+(?:\.\d*)?(?:e[-+]?\d+)?|inf(?:inity)?|nan))"
ANSWER = rb"(?im)^[ \t]*(?:%b|%b)" % (_MOVE, _SCORE) + _END
_TURN = re.compile(r"([a-z]+[3-7]?) (\S+) ([XO#]) ([0-9]{1,12})")


def format_turn(position: Position, time_ms: int) -> str:
    return f"{position.game.label} {position} {position.to_move} {time_ms}"


def parse_turn(message: str) -> tuple[Position, int]:
    if not (match := _TURN.fullmatch(message.strip())):
        raise NotationError(f"{quoted(message)} is not GAME GRID TOKEN TIME_MS")
    label, grid, token, time_ms = match.groups()
    position = parse(grid, label)
    if position.game.label != label:
        raise NotationError(f"{quoted(message)} is not GAME GRID TOKEN TIME_MS")
    if position.to_move != token:
        raise NotationError(f"{token} is not to move in {position}")
    return position, int(time_ms)
