"""c3 in a browser's worker, where there is one thread and every file must be fetched.

Work that a new question interrupts, or that needs a file, unwinds as it would for Ctrl-C. It
starts again later, and loses little, since the transposition table keeps what a search has proven.
"""

import json
import signal
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from traceback import walk_stack
from types import FrameType
from typing import Any, Protocol
from urllib.parse import parse_qsl

from c3.cli.web.parameters import Request
from c3.cli.web.routes import QUICK_ROUTES, ROUTES, Part, Route, refusal
from c3.solver.errors import C3Error, InputError
from c3.solver.evaluation.book import Book, board_of
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.evaluation.stores import Stores
from c3.solver.games.game import Game
from c3.solver.search.calls import Kernel, Shape
from c3.solver.tables.table import Table, table_name

INDEX = "c3/site.json"  # What `site.py` put in the site, and where.
RULES = "c3.solver.games"  # All long work calls these, and they never call the browser.


class Host(Protocol):
    """What worker.js lends."""

    def file(self, url: str, size: int) -> Any:
        """The bytes; None if they are not here yet; or the reason, if they cannot be had."""

    def kernel(self, code: Any, table_words: int) -> Any:
        """A `Kernel` of worker-kernel.js."""

    def post(self, message: str) -> None:
        """Send JSON to the page."""


class NotFetched(BaseException):
    """Like Ctrl-C, it passes every `except Exception` on its way up."""


def store_name(kind: str, game: Game) -> str:
    return f"{kind} {table_name(game if kind == 'table' else board_of(game))}"


def kernel_name(module: str, shape: tuple[int, ...]) -> str:
    return " ".join([module, *(str(int(number)) for number in shape)])


def fitting_kernels(module: str, shape: Shape) -> list[str]:
    """The quickest first: for this very board, for any size, and for any line too."""
    any_size = shape._replace(rows=0, cols=0)
    return [kernel_name(module, one) for one in (shape, any_size, any_size._replace(connect=0))]


class Site:
    """The files that `c3 site` wrote."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self.index = json.loads((Path(__file__).parents[3] / INDEX).read_bytes())

    def fetch(self, file: dict[str, Any]) -> Any:
        content = self._host.file(file["url"], file["size"])
        if content is None or isinstance(content, str):
            raise NotFetched(file, content)
        return content

    def load_kernel(self, module: str, shape: Shape, table_words: int) -> Any:
        kernels = self.index["kernels"]
        file = next(kernels[name] for name in fitting_kernels(module, shape) if name in kernels)
        return self._host.kernel(self.fetch(file), table_words)

    def require_playable(self, game: Game) -> None:
        larger = self.index["larger_boards"]
        if not (game.is_small or [game.label, game.rows, game.cols] in larger):
            also = "".join(f", and {label} on {rows}x{cols}" for label, rows, cols in larger)
            raise InputError(f"this site cannot play {game}; it has boards up to 7x7{also}")


class FetchedRecords:
    def __init__(self, site: Site, files: dict[str, Any]) -> None:
        self._site, self._files = site, files

    def read(self, key: bytes) -> bytes:
        return bytes(self._site.fetch(self._files[key.hex()]).to_bytes())


class FetchedStores(Stores):
    """The site's tables and books. Only the records that are looked at are fetched."""

    def __init__(self, site: Site) -> None:
        super().__init__()
        self._site = site
        self._open = cache(self._open_store)

    def table(self, game: Game) -> Table | None:
        return self._open("table", game)

    def own_book(self, game: Game) -> Any:
        return self._open("own book", game)

    def books(self, game: Game, empties: int) -> list[Any]:
        is_early = game.book and empties >= game.book.least_empties
        books = [self._open("book", game) if is_early else None, self.own_book(game)]
        return [book for book in books if book]

    def check(self, game: Game) -> None:
        """That would fetch a whole book. Each record's checksum is tested when it comes."""

    def _open_store(self, kind: str, game: Game) -> Table | None:
        name = store_name(kind, game)
        if name not in self._site.index["stores"]:
            return None
        records = FetchedRecords(self._site, self._site.index["stores"][name])
        return (Table if kind == "table" else Book)(Path(name), game, records)


@dataclass
class Question:
    route: Route
    request: Request
    parts: Iterator[Part] | None = None  # Of the attempt that is under way.
    needs_file: bool = False


class Questions:
    """The open questions. Quick ones come first, and the others take turns, the newest first."""

    def __init__(self, host: Host, for_agent: bool) -> None:
        self._host, self._site = host, Site(host)
        self._evaluator = Evaluator(jobs=1)
        self._evaluator.stores = FetchedStores(self._site)
        Kernel.load = self._site.load_kernel
        self._open: dict[int, Question] = {}
        self._is_interruptible = False
        self._routes = ROUTES
        if for_agent:
            from c3.cli.web.pasted import PastedRoutes

            self._routes = PastedRoutes(self._post).routes
        else:
            signal.signal(signal.SIGINT, self._interrupt)

    def ask(self, number: int, url: str, body: str) -> None:
        name, _, query = url.removeprefix("api/").partition("?")
        fields = dict(parse_qsl(query, keep_blank_values=True))
        request = Request(
            fields,
            body,
            require_playable=self._site.require_playable,
            tell=lambda part: self._post({"id": number, "news": _waiting(part)}),
        )
        self._open = {number: Question(self._routes[name], request)} | self._open

    def drop(self, number: int) -> None:
        self._open.pop(number, None)

    def resume(self, number: int) -> None:
        """Its file has come."""
        if number in self._open:
            self._open[number].needs_file = False

    def step(self) -> str:
        """Work on a question until its next part. The JSON says what to fetch, or `isIdle`."""
        ready = [number for number, one in self._open.items() if not one.needs_file]
        quick = [number for number in ready if self._open[number].route in QUICK_ROUTES.values()]
        if not ready:
            return json.dumps({"isIdle": True})
        number = (quick or ready)[0]
        question = self._open[number]
        try:
            news = self._next_news(question, is_interruptible=not quick)
        except KeyboardInterrupt:
            question.parts, news = None, _waiting({})
        except NotFetched as missing:
            file, failure = missing.args
            if not failure:
                question.parts, question.needs_file = None, True
                return json.dumps({"id": number, "needs": file})
            news = {"status": "unreachable", "error": failure}
        except C3Error as error:
            news = {"status": "refused", **refusal(error, question.request)}
        if news == _waiting({}):
            self._open[number] = self._open.pop(number)  # With nothing to tell, it gives way.
        else:
            self._post({"id": number, "news": news})
        if news["status"] != "waiting":
            self.drop(number)
        return "{}"

    def _next_news(self, question: Question, is_interruptible: bool) -> Part:
        question.parts = question.parts or question.route(self._evaluator, question.request)
        self._is_interruptible = is_interruptible
        try:
            part = next(question.parts, None)
        finally:
            self._is_interruptible = False
            sys.settrace(None)
        return {"status": "done"} if part is None else _waiting(part)

    def _post(self, message: Part) -> None:
        self._host.post(json.dumps(message))

    def _interrupt(self, *_: object) -> None:
        """The worker signals for as long as a message waits.

        Raising here could leave a lock held, or become another error inside Pyodide.
        """
        if self._is_interruptible:
            sys.settrace(_stop_at_the_rules)


def _stop_at_the_rules(frame: FrameType, *_: object) -> None:
    """Python calls it as each function starts. An import is left to finish."""
    if frame.f_globals.get("__package__") == RULES:
        files = (caller.f_code.co_filename for caller, _ in walk_stack(frame))
        if "<frozen importlib._bootstrap>" not in files:
            raise KeyboardInterrupt


def _waiting(part: Part) -> Part:
    return {"status": "waiting", "data": part}
