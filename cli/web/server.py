"""The explorer's server. It takes only positions and built-in agents' names, never a path."""

import logging
import mimetypes
from typing import Any

import flask
import waitress.server
from flask import request
from werkzeug.exceptions import HTTPException

from c3.cli.advice import explain
from c3.cli.answers import evaluation_fields
from c3.cli.web import parameters
from c3.cli.web.page_routes import page_routes
from c3.solver.errors import C3Error, InputError
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.notation import MAX_ITEM_LENGTH

HOST = "127.0.0.1"
THREADS = 8
MAX_HEADER_BYTES = 1 << 15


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
    mimetypes.add_type("text/javascript", ".js")  # The registry of Windows may say text/plain.
    app = flask.Flask(__name__)
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=MAX_ITEM_LENGTH)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.register_blueprint(  # What the explorer has in common with a tournament's site.
        flask.Blueprint("shared", "c3.solver.classroom", "static", "/shared", "templates")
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

    @app.errorhandler(C3Error)
    def failed(error: C3Error) -> tuple[dict[str, str], int]:
        return {"error": explain(error)}, 400 if isinstance(error, InputError) else 422

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[dict[str, str | None], int]:
        return {"error": error.description}, error.code or 500

    @app.get("/api/query")
    def query() -> dict[str, Any]:
        reading, brief = parameters.reading(), parameters.flag("brief")
        answer = evaluator.evaluate_until(reading.position, parameters.deadline(), moves=not brief)
        return evaluation_fields(answer, brief, reading.one_based, reading.tokens)

    app.register_blueprint(page_routes(evaluator))
    return app
