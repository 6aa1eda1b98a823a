"""What the request in hand asks for."""

from collections.abc import Callable

from flask import request

from c3.solver.errors import InputError, quoted
from c3.solver.evaluation.evaluator import DEFAULT_TIME_MS
from c3.solver.formats.reader import read
from c3.solver.formats.request import Reading, Settings
from c3.solver.search.clock import Deadline

MAX_THINKING_MS = DEFAULT_TIME_MS


def reading() -> Reading:
    if "position" not in request.args:
        raise InputError("give a position")
    return read(request.args["position"], settings())


def settings() -> Settings:
    chosen = request.args.get("chosen")
    return Settings(
        game=request.args.get("game"),
        rows=number("rows"),
        cols=number("cols"),
        connect=number("connect"),
        one_based=flag("one_based"),
        first=request.args.get("first"),
        by_columns=flag("by_columns"),
        chosen=read(chosen, Settings()).position.game if chosen else None,
    )


def time_ms() -> int:
    asked = number("time")
    return MAX_THINKING_MS if asked is None else min(asked, MAX_THINKING_MS)


def client_left() -> Callable[[], bool]:
    """A test of whether the client has gone, which outlives the request's context."""
    test: Callable[[], bool] = request.environ.get("waitress.client_disconnected", lambda: False)
    return test


def deadline() -> Deadline:
    return Deadline(time_ms(), client_left())


def number(name: str) -> int | None:
    text = request.args.get(name)
    if text is not None and not (text.isdecimal() and len(text) < 20):
        raise InputError(f"{name} must be a whole number, not {quoted(text)}")
    return None if text is None else int(text)


def flag(name: str) -> bool:
    return request.args.get(name, "0") not in ("0", "false")
