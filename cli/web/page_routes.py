"""The explorer's page, and the routes that are private to it. The page knows no rules."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import pairwise, product
from typing import Any

import flask
from flask import request

from c3.cli.trees import visit_fields
from c3.cli.web import parameters
from c3.solver.arena.agents.registry import BUILT_IN, LADDER, built_in
from c3.solver.arena.frames import frame, options_in, replay, rule_set_fields
from c3.solver.arena.records import parse_record
from c3.solver.arena.review import review_game
from c3.solver.errors import InputError, quoted
from c3.solver.evaluation.evaluator import Evaluator, values_as_proven
from c3.solver.evaluation.tree import Visit, require_small, trace_alpha_beta
from c3.solver.formats.reader import ADVICE, read
from c3.solver.games.catalogue import MAX_SIDE, MIN_SIDE, RULE_SETS
from c3.solver.games.game import Move, usual_game
from c3.solver.games.notation import format_move, parse_move, play_moves
from c3.solver.games.position import Bounds, Position, Value
from c3.solver.games.setup import MAX_RANDOM_WALLS
from c3.solver.search.clock import Deadline

SIDES = range(MIN_SIDE, MAX_SIDE + 1)
MOVE_MS = 1000
ROUND_SHARES = (0.03, 0.47)  # Of the time for values. Each round spends its share twice.
REVIEW_SHARE = 0.2  # Of a review's time left, for one move.
MAX_LADDER_PLIES = 8  # `heuristic:N` ignores the clock, and a deeper one can take many seconds.
AGENTS = [*BUILT_IN, *(name for name, plies in LADDER.items() if plies <= MAX_LADDER_PLIES)]


def page_routes(evaluator: Evaluator) -> flask.Blueprint:
    routes = flask.Blueprint("page", __name__)

    @routes.get("/")
    def page() -> str:
        games = [usual_game(r.name, length) for r in RULE_SETS.values() for length in r.variants]
        catalogue = {
            "rule_sets": {name: rule_set_fields(rule_set) for name, rule_set in RULE_SETS.items()},
            "games": [
                {key: getattr(game, key) for key in ("label", "title", "name", "connect")}
                | {"size": [game.rows, game.cols]}
                for game in games
            ],
            "most_cols": {name: _most_cols(name) for name in RULE_SETS},
            "agents": AGENTS,
            "most_random_walls": MAX_RANDOM_WALLS,
        }
        return flask.render_template("explorer.html", catalogue=catalogue, sides=SIDES)

    @routes.get("/api/line")
    def line() -> tuple[dict[str, Any], int]:
        """How a position was read, and a frame for it and for each of `moves`."""
        try:
            reading = parameters.reading()
        except InputError as error:
            return _refusal(error), 400
        game = reading.position.game
        moves = [parse_move(text, game) for text in request.args.get("moves", "").split()]
        history = reading.history if parameters.flag("with_history") else None
        positions = [*(history or ()), *play_moves(reading.position, moves)]
        frames = [frame(positions[0], None)]
        for before, after in pairwise(positions):
            move = before.move_into(after.filled ^ before.filled)
            frames.append(frame(after, before) | {"move": format_move(move)})
        return {
            "name": game.name,
            "connect": game.connect,
            "tokens": reading.tokens,
            "frames": frames,
            "description": str(game),
            "one_based": reading.one_based,
        }, 200

    @routes.get("/api/best-line")
    def best_line() -> dict[str, Any]:
        moves = evaluator.best_line(parameters.reading().position, parameters.deadline())
        return {"moves": list(map(format_move, moves))}

    @routes.get("/api/options")
    def options() -> dict[str, Any]:
        return {"options": options_in(parameters.reading().position)}

    @routes.get("/api/values")
    def values() -> flask.Response:
        """A line of JSON for each thing that is proven of a move, or of the position: `own`."""
        position = parameters.reading().position
        proven = _as_proven(evaluator, position, parameters.time_ms(), parameters.client_left())
        lines = (
            json.dumps({"own" if move is None else format_move(move): fact._asdict()}) + "\n"
            for move, fact in proven
        )
        return flask.Response(lines, mimetype="application/x-ndjson")

    @routes.get("/api/pruning")
    def pruning() -> dict[str, Any]:
        root, depth = parameters.reading().position, parameters.number("depth") or 0
        require_small(root, depth)
        deadline = parameters.deadline()

        @cache
        def value_of(position: Position) -> Value | None:
            return evaluator.evaluate_until(position, deadline, moves=False).value

        trace = trace_alpha_beta(root, depth, value_of, parameters.flag("best_first"))
        frame_of = cache(frame)

        def nested(visit: Visit, before: Position | None) -> dict[str, Any]:
            children = [
                nested(child, visit.position) | {"move": format_move(move)}
                for move, child in visit.children
            ]
            return frame_of(visit.position, before) | visit_fields(visit) | {"children": children}

        return nested(trace, None)

    @routes.get("/api/move")
    def move() -> dict[str, Any]:
        position, name = parameters.reading().position, request.args.get("agent", "")
        make_agent = built_in(name) if name in AGENTS else None
        if make_agent is None:
            raise InputError(f"{quoted(name)} is not one of {', '.join(AGENTS)}")
        if position.is_over:
            raise InputError("the game is over")
        agent = make_agent(evaluator)
        agent.start(position.game, request.args.get("seed", ""))
        choice = agent.choose(position, MOVE_MS)
        after = frame(position.play(choice.move), position)
        return after | {"move": format_move(choice.move), "unproven": choice.unproven}

    @routes.post("/api/review")
    def review() -> dict[str, Any]:
        record = parse_record(request.get_data().decode("utf-8-sig", errors="replace"))
        evaluator.prepare(record.start.game)
        deadline = parameters.deadline()
        return replay(record, review_game(record, evaluator, lambda: deadline.share(REVIEW_SHARE)))

    return routes


def _as_proven(
    evaluator: Evaluator, position: Position, time_ms: float, has_left: Callable[[], bool]
) -> Iterator[tuple[Move | None, Value | Bounds]]:
    """Exact values and, in between, who wins where the exact value takes longer."""
    waiting: set[Move | None] = {None, *position.moves()}
    for share in ROUND_SHARES:
        for move, value in values_as_proven(evaluator, position, share * time_ms, has_left):
            if move in waiting:
                waiting.remove(move)
                yield move, value
        if not waiting or has_left():
            return
        deadline = Deadline(share * time_ms, has_left)
        found = evaluator.evaluate_until(position, deadline, moves=True, plies=False)
        for move in waiting:
            winner = found.value if move is None else found.moves[move]
            bounds = found.bounds if move is None else found.move_bounds.get(move)
            if winner:
                bounds = Bounds(*[(winner.score > 0) - (winner.score < 0)] * 2)
            if bounds and not bounds.low < 0 < bounds.high:
                yield move, bounds


def _most_cols(name: str) -> dict[int, int]:
    """For each number of rows that a game can have."""
    most = {}
    for rows, cols in product(SIDES, SIDES):
        with suppress(InputError):
            most[rows] = usual_game(name, None, rows, cols).cols
    return most


def _refusal(error: InputError) -> dict[str, Any]:
    """The cause, with each remedy as a button's label and the settings that it adds."""
    cause = error.parts[: error.parts.index(ADVICE)] if ADVICE in error.parts else error.parts
    words = InputError(*cause).worded(lambda term: str(term).replace("`", "").replace("_", " "))
    remedies = []
    for remedy in error.remedies:
        changes = remedy.settings
        reading = read(request.args["position"], parameters.settings().changed(changes))
        label = str(reading.position.game)
        label += f", {reading.tokens[0]} first" * ("first" in changes)
        label += ", moves from 1" * ("one_based" in changes)
        label += ", by columns" * ("by_columns" in changes)
        settings = {name: 1 if value is True else value for name, value in changes.items()}
        remedies.append({"label": label, "settings": settings})
    return {"error": words} | ({"remedies": remedies} if remedies else {})
