"""The routes that run a pasted agent. Only a browser's worker has them, and never the server."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from c3.cli.web.parameters import Request
from c3.cli.web.routes import MOVE_MS, Part, Route, frame_after
from c3.solver.arena.agents.base import Choice, Forfeit
from c3.solver.arena.agents.direct import SourceAgent
from c3.solver.arena.agents.registry import Entrant
from c3.solver.arena.debugging.check import check_agent
from c3.solver.arena.debugging.interview import Asked
from c3.solver.arena.referee import require_legal
from c3.solver.errors import InputError
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games.game import Game
from c3.solver.games.position import Position

LIMIT_SECONDS = 60  # For one move. Minimax with no pruning needs much of it on an empty 3x3 board.
PROGRESS_SECONDS = 0.2
MAX_SOURCE_LENGTH = 1_000_000
NAME = "agent.py"

Post = Callable[[Part], object]  # Sends a message to engine.js.


class LimitedAgent(SourceAgent):
    """It tells the page of each call. The page ends the whole worker if one takes too long."""

    def __init__(self, source: str, post: Post) -> None:
        if len(source) > MAX_SOURCE_LENGTH:
            raise InputError(f"an agent has at most {MAX_SOURCE_LENGTH:,} characters here")
        super().__init__(source, NAME)
        self._post = post

    def start(self, game: Game, seed: str) -> None:
        with self._limit({"error": f"the agent was still loading after {LIMIT_SECONDS} s"}):
            super().start(game, seed)

    def choose(self, position: Position, time_ms: int) -> Choice:
        error = f"the agent made no move in {LIMIT_SECONDS} s"
        with self._limit({"error": error, "position": _example(position)}):
            return super().choose(position, time_ms)

    @contextmanager
    def _limit(self, refusal: Part) -> Iterator[None]:
        outcome = {"status": "refused", **refusal}
        self._post({"limit": {"ms": 1000 * LIMIT_SECONDS, "outcome": outcome}})
        try:
            yield
        finally:
            self._post({"limit": None})


class PastedRoutes:
    """The body of each request is the agent's code."""

    def __init__(self, post: Post) -> None:
        self._post = post
        self._agent: LimitedAgent | None = None
        self._next_turn: tuple[str, Game, int] | None = None  # Its code, game and ply.
        self.routes: dict[str, Route] = {"move": self.move, "check": self.check}

    def move(self, _: Evaluator, request: Request) -> Iterator[Part]:
        """The agent keeps what it has learnt for as long as one game goes on."""
        position = request.position()
        try:
            if not self._agent or self._next_turn != (request.body, position.game, position.ply):
                self._next_turn, self._agent = None, LimitedAgent(request.body, self._post)
                self._agent.start(position.game, request.fields.get("seed", ""))
            choice = self._agent.choose(position, MOVE_MS)
            require_legal(position, choice.move, choice.returned)
        except Forfeit as forfeit:
            raise InputError(f"the agent cannot play ({forfeit.ending}): {forfeit}") from None
        self._next_turn = request.body, position.game, position.ply + 2
        yield frame_after(position, choice.move)

    def check(self, evaluator: Evaluator, request: Request) -> Iterator[Part]:
        last_told = 0.0

        def progress(asked: Asked) -> None:
            nonlocal last_told
            if time.monotonic() > last_told + PROGRESS_SECONDS or asked.done == asked.total:
                last_told = time.monotonic()
                request.tell(asked._asdict())

        entrant = Entrant(NAME, lambda _: LimitedAgent(request.body, self._post))
        game = request.position().game
        report = check_agent(entrant, game, evaluator=evaluator, progress=progress)
        sections = [
            section._asdict() | {"position": section.position and _example(section.position)}
            for section in report.sections
        ]
        words = {"title": report.title, "verdict": report.verdict}
        yield words | {"passed": report.passed, "sections": sections}


def _example(position: Position) -> Part:
    return {"position": str(position), "labelled": position.labelled}
