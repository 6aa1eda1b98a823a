"""The explorer's page, and the routes that are private to it. The page knows no rules."""

import json
from functools import cache
from typing import Any

import flask
from flask import request

from c3.cli.advice import explain
from c3.cli.answers import value_fields
from c3.cli.trees import visit_fields
from c3.cli.web import parameters
from c3.solver.arena.agents.registry import BUILT_IN, LADDER, built_in
from c3.solver.arena.frames import frame, options_in, replay, rule_set_fields
from c3.solver.arena.records import parse_record
from c3.solver.arena.review import review_game
from c3.solver.errors import InputError, quoted
from c3.solver.evaluation.evaluator import Evaluator, values_as_proven
from c3.solver.evaluation.tree import Visit, require_small, trace_alpha_beta
from c3.solver.games.catalogue import MAX_SIDE, MIN_SIDE, RULE_SETS
from c3.solver.games.game import usual_game
from c3.solver.games.notation import format_move, parse_move
from c3.solver.games.position import Position, Value
from c3.solver.games.setup import MAX_RANDOM_WALLS

MOVE_MS = 1000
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
            "agents": AGENTS,
            "most_random_walls": MAX_RANDOM_WALLS,
        }
        sides = range(MIN_SIDE, MAX_SIDE + 1)
        return flask.render_template("explorer.html", catalogue=catalogue, sides=sides)

    @routes.get("/api/line")
    def line() -> dict[str, Any]:
        """How a position was read, and a frame for it and for each of `moves`."""
        reading = parameters.reading()
        position, game = reading.position, reading.position.game
        frames = [frame(position, None)]
        for text in request.args.get("moves", "").split():
            move = parse_move(text, game)
            before, position = position, position.play(move)
            frames.append(frame(position, before) | {"move": format_move(move)})
        return {
            "name": game.name,
            "connect": game.connect,
            "tokens": reading.tokens,
            "frames": frames,
            "description": str(game),
            "one_based": reading.one_based,
            "warnings": [explain(warning) for warning in reading.warnings],
        }

    @routes.get("/api/options")
    def options() -> dict[str, Any]:
        return {"options": options_in(parameters.reading().position)}

    @routes.get("/api/values")
    def values() -> flask.Response:
        """A line of JSON for each value as it is proven: a move's, or the position's `own`."""
        position = parameters.reading().position
        proven = values_as_proven(
            evaluator, position, parameters.time_ms(), parameters.client_left()
        )
        lines = (
            json.dumps({"own" if move is None else format_move(move): value_fields(value)}) + "\n"
            for move, value in proven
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
