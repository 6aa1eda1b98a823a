"""The explorer's routes. They take only positions and built-in agents' names, never a path."""

import logging
from typing import Any

import flask
import waitress.server
from flask import request
from werkzeug.exceptions import HTTPException

from c3.cli.output.advice import explain
from c3.cli.output.answers import evaluation_fields
from c3.solver.agents.registry import BUILT_IN
from c3.solver.display.frames import frame, options_in, replay, rule_set_fields
from c3.solver.errors import InputError, quoted
from c3.solver.evaluation.evaluator import DEFAULT_TIME_MS, Evaluator
from c3.solver.games.catalogue import MAX_SIDE, RULE_SETS, WALLS
from c3.solver.games.game import usual_game
from c3.solver.games.notation import MAX_ITEM_LENGTH, format_move, parse, parse_move
from c3.solver.games.position import Position
from c3.solver.games.rule_set import MIN_SIDE
from c3.solver.games.setup import MAX_RANDOM_WALLS
from c3.solver.matches.records import parse_record
from c3.solver.matches.review import review_game
from c3.solver.search.clock import Deadline

HOST = "127.0.0.1"
THREADS = 8
MAX_HEADER_BYTES = 1 << 15
MAX_THINKING_MS = DEFAULT_TIME_MS
MOVE_MS = 1000
REVIEW_SHARE = 0.2  # Of a review's time left, for one move.


def make_server(evaluator: Evaluator, port: int) -> Any:
    logging.getLogger("waitress").setLevel(logging.ERROR)
    return waitress.server.create_server(
        make_app(evaluator),
        host=HOST,
        port=port,
        threads=THREADS,
        max_request_header_size=MAX_HEADER_BYTES,
        max_request_body_size=MAX_ITEM_LENGTH,
        channel_request_lookahead=1,  # Keeps reading, and so notices when a client leaves.
    )


def make_app(evaluator: Evaluator) -> flask.Flask:
    app = flask.Flask(__name__)
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=MAX_ITEM_LENGTH)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.register_blueprint(  # What the explorer has in common with a tournament's site.
        flask.Blueprint("shared", "c3.solver.display", "static", "/shared", "templates")
    )

    @app.before_request
    def refuse_other_sites() -> None:
        from_elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if from_elsewhere and request.path.startswith("/api/"):
            flask.abort(403, "another site may not use the solver")

    @app.after_request
    def forbid_outside_content(response: flask.Response) -> flask.Response:
        response.headers["Content-Security-Policy"] = "default-src 'self'; img-src 'self' data:"
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    @app.errorhandler(InputError)
    def bad_input(error: InputError) -> tuple[dict[str, str], int]:
        return {"error": explain(error)}, 400

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[dict[str, str | None], int]:
        return {"error": error.description}, error.code or 500

    @app.get("/")
    def page() -> str:
        return flask.render_template(
            "explorer.html",
            agents=list(BUILT_IN),
            rule_sets={name: rule_set_fields(rule_set) for name, rule_set in RULE_SETS.items()},
            games=[usual_game(r.name, length) for r in RULE_SETS.values() for length in r.variants],
            sides=range(MIN_SIDE, MAX_SIDE + 1),
            wall_counts=range(MAX_RANDOM_WALLS + 1),
            usual_walls=WALLS.usual_walls,
        )

    @app.get("/api/query")
    def query() -> dict[str, Any]:
        brief = _flag("brief")
        evaluation = evaluator.evaluate_until(_position(), _deadline(), moves=not brief)
        return evaluation_fields(evaluation, brief, _flag("one_based"))

    @app.get("/api/line")
    def frames_along() -> dict[str, Any]:
        position = _position()
        frames = [frame(position, None) | {"options": options_in(position)}]
        for text in request.args.get("moves", "").split():
            before, position = position, position.play(parse_move(text, position.game))
            frames.append(frame(position, before) | {"options": options_in(position)})
        return {"game": position.game.name, "frames": frames}

    @app.get("/api/move")
    def move() -> dict[str, Any]:
        position, name = _position(), request.args.get("agent", "")
        if name not in BUILT_IN:
            raise InputError(f"{quoted(name)} is not one of {', '.join(BUILT_IN)}")
        if position.is_over:
            raise InputError("the game is over")
        agent = BUILT_IN[name](evaluator)
        agent.start(position.game, request.args.get("seed", ""))
        choice = agent.choose(position, MOVE_MS)
        return {"move": format_move(choice.move), "unproven": choice.unproven}

    @app.post("/api/review")
    def review() -> dict[str, Any]:
        record = parse_record(request.get_data().decode("utf-8-sig", errors="replace"))
        evaluator.prepare(record.start.game)
        deadline = _deadline()
        return replay(record, review_game(record, evaluator, lambda: deadline.share(REVIEW_SHARE)))

    return app


def _position() -> Position:
    if "position" not in request.args:
        raise InputError("give a position")
    return parse(
        request.args["position"],
        request.args.get("game"),
        rows=_number("rows"),
        cols=_number("cols"),
        connect=_number("connect"),
        one_based=_flag("one_based"),
    )


def _deadline() -> Deadline:
    asked = _number("time")
    time_ms = MAX_THINKING_MS if asked is None else min(asked, MAX_THINKING_MS)
    return Deadline(time_ms, request.environ.get("waitress.client_disconnected", lambda: False))


def _number(name: str) -> int | None:
    text = request.args.get(name)
    if text is not None and not (text.isdecimal() and len(text) < 20):
        raise InputError(f"{name} must be a whole number, not {quoted(text)}")
    return None if text is None else int(text)


def _flag(name: str) -> bool:
    return request.args.get(name, "0") not in ("0", "false")
