"""What the explorer's page may ask. The page knows no rules.

A route is a plain function. It yields parts, which add up to one JSON object. It imports what only
it needs, since a browser compiles every module that is imported before the first answer.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from typing import Any

from c3.cli.advice import spell
from c3.cli.web.parameters import Request
from c3.cli.web.turns import facts_as_proven, line_as_proven
from c3.solver.arena.frames import frame, options_in, replay
from c3.solver.arena.records import Record, parse_record, record_of
from c3.solver.arena.review import review_game
from c3.solver.errors import C3Error, Call, InputError, Retry, Setting, Term, quoted
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.formats.reader import ADVICE, read
from c3.solver.formats.request import StrayLineError
from c3.solver.games.game import Move
from c3.solver.games.notation import format_move
from c3.solver.games.position import Position, Value

Part = dict[str, Any]
Route = Callable[[Evaluator, Request], Iterator[Part]]

MOVE_MS = 1000
REVIEW_SHARE = 0.2  # Of a review's time left, for one move.
MAX_LADDER_PLIES = 8  # `heuristic:N` ignores the clock, and a deeper one can take many seconds.


def line(_: Evaluator, request: Request) -> Iterator[Part]:
    """How a position was read, and a frame for it and for each of `moves`."""
    reading = request.reading()
    game = reading.position.game
    history = reading.history if request.flag("with_history") else None
    positions = [*(history or ()), *request.played_from(reading.position)]
    frames = [frame(positions[0], None)]
    for before, after in pairwise(positions):
        frames.append(frame(after, before) | {"move": format_move(_move_between(before, after))})
    yield {
        "name": game.name,
        "connect": game.connect,
        "tokens": reading.tokens,
        "frames": frames,
        "description": str(game),
        "one_based": reading.one_based,
    }


def options(_: Evaluator, request: Request) -> Iterator[Part]:
    yield {"options": options_in(request.position())}


def query(evaluator: Evaluator, request: Request) -> Iterator[Part]:
    """What the command of that name prints as JSON."""
    from c3.cli.answers import evaluation_fields

    reading, brief = request.reading(), request.flag("brief")
    answer = evaluator.evaluate_until(reading.position, request.deadline(), moves=not brief)
    yield evaluation_fields(answer, brief, reading.one_based, reading.tokens)


def values(evaluator: Evaluator, request: Request) -> Iterator[Part]:
    """What is proven of each move, and of the position: `own`."""
    position = request.position()
    for facts in facts_as_proven(evaluator, position, request.time_ms(), request.has_left):
        yield {
            "own" if move is None else format_move(move): fact._asdict()
            for move, fact in facts.items()
        }


def best_line(evaluator: Evaluator, request: Request) -> Iterator[Part]:
    position, told = request.position(), None
    for moves, is_whole in line_as_proven(evaluator, position, request.time_ms(), request.has_left):
        yield {} if moves == told else {"moves": [*map(format_move, moves)], "is_whole": is_whole}
        told = moves


def pruning(evaluator: Evaluator, request: Request) -> Iterator[Part]:
    from c3.cli.trees import visit_fields
    from c3.solver.evaluation.tree import Visit, require_small, trace_alpha_beta

    root, depth = request.position(), request.number("depth") or 0
    require_small(root, depth)
    deadline, frame_of = request.deadline(), cache(frame)

    @cache
    def value_of(position: Position) -> Value | None:
        return evaluator.evaluate_until(position, deadline, moves=False).value

    def nested(visit: Visit, before: Position | None) -> Part:
        children = [
            nested(child, visit.position) | {"move": format_move(move)}
            for move, child in visit.children
        ]
        return frame_of(visit.position, before) | visit_fields(visit) | {"children": children}

    yield nested(trace_alpha_beta(root, depth, value_of, request.flag("best_first")), None)


def agent_names() -> list[str]:
    from c3.solver.arena.agents.registry import BUILT_IN, LADDER

    return [*BUILT_IN, *(name for name, plies in LADDER.items() if plies <= MAX_LADDER_PLIES)]


def move(evaluator: Evaluator, request: Request) -> Iterator[Part]:
    from c3.solver.arena.agents.registry import built_in

    position, name = request.position(), request.fields.get("agent", "")
    make_agent = built_in(name) if name in agent_names() else None
    if make_agent is None:
        raise InputError(f"{quoted(name)} is not one of {', '.join(agent_names())}")
    if position.is_over:
        raise InputError("the game is over")
    agent = make_agent(evaluator)
    agent.start(position.game, request.fields.get("seed", ""))
    choice = agent.choose(position, MOVE_MS)
    yield frame_after(position, choice.move) | {"unproven": choice.unproven}


def frame_after(position: Position, move: Move) -> Part:
    return frame(position.play(move), position) | {"move": format_move(move)}


def review(evaluator: Evaluator, request: Request) -> Iterator[Part]:
    """Of the game record in the body, or else of a position and its `moves`."""
    record = parse_record(request.body) if request.body else _record_of(request)
    request.require_playable(record.start.game)
    evaluator.prepare(record.start.game)
    deadline = request.deadline()
    reviewed = review_game(record, evaluator, lambda: deadline.share(REVIEW_SHARE))
    game = replay(record, reviewed, request.tokens())
    yield game | {"rule_set": game["rule_set"] | {"shown_tokens": request.tokens()}}


def _record_of(request: Request) -> Record:
    positions = request.played_from(request.position())
    moves = [_move_between(*pair) for pair in pairwise(positions)]
    names = request.fields.get("first_name", "first"), request.fields.get("second_name", "second")
    return record_of(positions[0], moves, names)


def _move_between(before: Position, after: Position) -> Move:
    return before.move_into(after.filled ^ before.filled)


# These need only the rules, so they never wait for a search.
QUICK_ROUTES: dict[str, Route] = {"line": line, "options": options}
ROUTES: dict[str, Route] = QUICK_ROUTES | {
    "query": query,
    "values": values,
    "best-line": best_line,
    "pruning": pruning,
    "move": move,
    "review": review,
}


def refusal(error: C3Error, request: Request) -> Part:
    """The cause in the page's words. Each other way to read the text is a button."""
    if isinstance(error, StrayLineError) and error.rest is not None:
        button = {"label": f"Leave out “{error.line}”", "settings": {"position": error.rest}}
        return {"error": error.worded(_in_words), "remedies": [button]}
    if ADVICE not in error.parts:
        return {"error": error.worded(_in_words)}
    cause = C3Error(*error.parts[: error.parts.index(ADVICE)])
    remedies = [_button(remedy.settings, request) for remedy in error.remedies]
    return {"error": cause.worded(_in_words), "remedies": remedies}


def _in_words(term: Term) -> str:
    """The page has menus where the command line has flags."""
    if isinstance(term, Setting):
        return term.name.replace("_", " ")
    if isinstance(term, Call):
        return spell(term)
    assert isinstance(term, Retry)
    settings = term.settings.items()
    words = (name if value is True else f"{name} {value}" for name, value in settings)
    return ", ".join(words).replace("_", " ")


def _button(changes: dict[str, Any], request: Request) -> Part:
    reading = read(request.fields["position"], request.settings().changed(changes))
    notes = {
        "first": f"{reading.tokens[0]} first",
        "one_based": "moves from 1",
        "by_columns": "by columns",
    }
    words = [str(reading.position.game), *(notes[name] for name in notes if name in changes)]
    settings = {name: 1 if value is True else value for name, value in changes.items()}
    return {"label": f"Open as {', '.join(words)}", "settings": settings}
