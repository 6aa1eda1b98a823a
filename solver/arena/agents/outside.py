"""A program as a player, over the text protocol."""

import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeGuard

from c3.solver.arena.agents import python_host
from c3.solver.arena.agents.answers import Answer, as_choice
from c3.solver.arena.agents.base import (
    CS50,
    KAGGLE,
    NOT_READY,
    OVERTIME_MS,
    Agent,
    Choice,
    Forfeit,
    Kind,
    NotReady,
    require_its_game,
    too_late,
)
from c3.solver.arena.agents.protocol import ANSWER, ASIDE, READY, format_turn
from c3.solver.errors import NotationError
from c3.solver.games.game import Game
from c3.solver.games.notation import parse_move
from c3.solver.games.position import Position
from c3.solver.system.children import Child
from c3.solver.system.faults import MachineError
from c3.solver.system.sandbox.policy import Policy
from c3.solver.system.stopwatch import Stopwatch

START_SECONDS = 60
EXIT_SECONDS = 0.25
FLOOD_MIB = 64  # In one turn.
LONGEST_ANSWER = 200
_KINDS: dict[bytes, Kind] = {KAGGLE.encode(): KAGGLE, CS50.encode(): CS50}


class OutsideAgent(Agent):
    """In a sandbox, it is paused whenever it is not its turn."""

    def __init__(self, command: Sequence[str], folder: Path, policy: Policy) -> None:
        self._command, self._folder, self._policy = command, folder, policy
        self._crashed = False
        self._program: Child | None = None
        self._unread = b""
        self._read_before_turn = 0

    def start(self, game: Game, seed: str) -> None:
        self._game = game
        try:
            self._program = Child(self._command, self._folder, self._policy)
        except OSError as error:
            cause = f"could not start {self._command[0]}: {error.strerror}"
            raise NotReady("crash", f"{NOT_READY}: {cause}") from None

    def await_ready(self) -> None:
        watch, advice = Stopwatch(), ""
        try:
            while (ready := self._await(READY, watch, 1000 * START_SECONDS)) and ready["line"]:
                advice = f"; {python_host.loop_advice(int(ready['line']), 'was still running')}"
        except Forfeit as forfeit:
            if self._crashed:
                advice = ""  # A traceback says more.
            raise NotReady(forfeit.ending, f"{NOT_READY}: {forfeit}{advice}") from None
        if not ready:
            raise NotReady("timeout", f"{NOT_READY} after {START_SECONDS} s{advice}")
        assert self._program is not None
        self._program.pause()
        self.kind = _KINDS.get(ready["aside"], "")
        require_its_game(self.kind, self._game)

    def choose(self, position: Position, time_ms: int) -> Choice:
        assert self._program is not None
        try:
            choice = self._ask(self._program, position, time_ms)
        finally:
            self._program.pause()
        if broken_limit := self._program.check_disk():
            raise Forfeit("crash", broken_limit)
        return choice

    def _ask(self, program: Child, position: Position, time_ms: int) -> Choice:
        program.note(self._unread + program.read_waiting())  # Not an answer: it came too early.
        self._unread, self._read_before_turn = b"", program.bytes_read
        limit_ms = time_ms + self.overage_ms
        watch, allowed_ms = Stopwatch(), limit_ms + self.grace_ms
        overage = f"{ASIDE}{self.overage_ms:.0f}" if self.kind else ""
        program.send(format_turn(position, time_ms) + overage)
        program.resume()
        garbled = score = None
        try:
            while answer := self._await(
                ANSWER, watch, allowed_ms if garbled else limit_ms + OVERTIME_MS
            ):
                if (ms := 1000 * watch.seconds) > allowed_ms:
                    raise too_late(limit_ms, ms)
                if answer["score"]:
                    score = float(answer["score"])
                    continue
                move, returned = (
                    (answer[part] or b"").decode(errors="replace") for part in ("move", "aside")
                )
                if answer["aside"] is not None:
                    return as_choice(Answer(move, returned, score), position.game)
                try:
                    return Choice(parse_move(move, position.game), score=score)
                except NotationError as error:  # Harmless, if a real answer follows.
                    garbled = Forfeit("illegal", str(error))
        except Forfeit as forfeit:
            if forfeit.ending == "crash" and (ms := 1000 * watch.seconds) > allowed_ms:
                forfeit = Forfeit("timeout", f"{too_late(limit_ms, ms)}; then it {forfeit}")
            raise garbled or forfeit from None
        raise garbled or too_late(limit_ms, None)

    def _await(self, kind: bytes, watch: Stopwatch, until_ms: float) -> re.Match[bytes] | None:
        """The next message of one kind, if it comes in time; all other output is logged."""
        program = self._program
        assert program is not None
        while not (match := re.search(kind, self._unread)):
            talk, newline, self._unread = self._unread.rpartition(b"\n")
            program.note(talk + newline)
            if len(self._unread) > LONGEST_ANSWER:
                program.note(self._unread)
                self._unread = b"..."  # So that the rest of this row cannot pass for an answer.
            if program.bytes_read - self._read_before_turn > FLOOD_MIB << 20:
                raise Forfeit("crash", f"flooded its output with over {FLOOD_MIB} MiB in one turn")
            if (left := until_ms / 1000 - watch.seconds) <= 0:
                return None
            if (text := program.read(left)) is None:
                self._crashed = True
                raise Forfeit("crash", program.ending)
            self._unread += text
        program.note(self._unread[: match.start()])
        self._unread = self._unread[match.end() :]
        return match

    def dismiss(self) -> None:
        if self._program:
            self._program.end_input()
            self._program.resume()

    def close(self) -> None:
        if self._program and not self._program.is_killed:
            with self._program, suppress(MachineError):  # The game is over, and it stands.
                self._program.note(self._unread)
                self._program.finish(EXIT_SECONDS)

    def take_output(self) -> str:
        if not self._program:
            return ""
        log = self._program.take_log()
        return f"{log}\n{self._program.advice(log)}".strip() if self._crashed else log


class RestartingAgent(OutsideAgent):
    """A Python file that plays game after game, and is loaded anew for each. `shut_down` ends it.

    Its host forks for each game, which is much quicker than starting Python.
    """

    def __init__(self, like: OutsideAgent) -> None:
        super().__init__([*like._command, python_host.RESTART], like._folder, like._policy)
        self._is_sound = False  # Whether it has answered all that it was asked.

    @staticmethod
    def can_replace(agent: Agent) -> TypeGuard[OutsideAgent]:
        is_hosted = isinstance(agent, OutsideAgent) and python_host.__name__ in agent._command
        return is_hosted and sys.platform == "linux"

    def start(self, game: Game, seed: str) -> None:
        if self._program and self._is_sound:
            self._game = game
            self._program.forget_log()
            self._program.send(python_host.RESTART)
            self._program.resume()
            with suppress(Forfeit):
                super().await_ready()
                return
        self.shut_down()
        self._unread, self._read_before_turn, self._crashed = b"", 0, False
        super().start(game, seed)
        super().await_ready()
        self._is_sound = True

    def await_ready(self) -> None:
        """`start` has waited."""

    def choose(self, position: Position, time_ms: int) -> Choice:
        self._is_sound = False
        choice = super().choose(position, time_ms)
        self._is_sound = True
        return choice

    def dismiss(self) -> None:
        """It stays for the next game."""

    def close(self) -> None:
        if not self._is_sound:
            self.shut_down()

    def shut_down(self) -> None:
        self._is_sound = False
        super().dismiss()
        super().close()
