"""The explorer's server. It takes only positions and built-in agents' names, never a path."""

import json
import logging
import mimetypes
import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import flask
import waitress.server
from flask import request
from werkzeug.exceptions import HTTPException

from c3.cli.advice import explain
from c3.cli.web.page import SHARED, every_board, render_page
from c3.cli.web.parameters import Request
from c3.cli.web.routes import ROUTES, Part, refusal
from c3.solver.errors import C3Error, InputError
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.notation import MAX_ITEM_LENGTH

HOST = "127.0.0.1"
THREADS = 16  # A browser opens at most 6 connections.
MAX_HEADER_BYTES = 1 << 15
LISTEN_SECONDS = 0.02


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
    app.register_blueprint(flask.Blueprint("shared", __name__, SHARED, "/shared"))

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
        return {"error": explain(error)}, _status(error)

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[dict[str, str | None], int]:
        return {"error": error.description}, error.code or 500

    @app.get("/")
    def page() -> str:
        return render_page(every_board())

    @app.get("/api/query")
    def query() -> Part:
        """The one public route. Its errors name flags, as the command's do."""
        asked = _request()
        return next(_on_own_thread(ROUTES["query"](evaluator, asked), asked.has_left), {})

    @app.route("/api/<name>", methods=["GET", "POST"])
    def answer(name: str) -> flask.Response | tuple[Part, int]:
        """A line of JSON for each part."""
        if name not in ROUTES:
            flask.abort(404)
        asked = _request()
        parts = _on_own_thread(ROUTES[name](evaluator, asked), asked.has_left)
        try:
            first = next(parts, {})
        except C3Error as error:
            return refusal(error, asked), _status(error)
        lines = (json.dumps(part) + "\n" for part in chain([first], parts) if part)
        return flask.Response(lines, mimetype="application/x-ndjson")

    return app


def _request() -> Request:
    body = request.get_data().decode("utf-8-sig", errors="replace")
    has_left = request.environ.get("waitress.client_disconnected", lambda: False)
    return Request(request.args.to_dict(), body, has_left)


def _status(error: C3Error) -> int:
    return 400 if isinstance(error, InputError) else 422


def _on_own_thread(parts: Iterator[Part], has_left: Callable[[], bool]) -> Iterator[Part]:
    """Work that waits for a kernel to compile cannot be stopped, but this can stop waiting for it.

    Otherwise a few requests that the page has dropped would hold all of the server's threads.
    """
    news: queue.SimpleQueue[Part | Exception | None] = queue.SimpleQueue()

    def work() -> None:
        try:
            for part in parts:
                news.put(part)
        except Exception as error:
            news.put(error)
        news.put(None)

    threading.Thread(target=work, daemon=True).start()
    while not has_left():
        with suppress(queue.Empty):
            item = news.get(timeout=LISTEN_SECONDS)
            if item is None:
                return
            if isinstance(item, Exception):
                raise item
            yield item
