"""A program as a player, over the line protocol."""

import re
import time
from collections.abc import Sequence
from pathlib import Path

from c3.solver.agents.base import Agent, Choice, Forfeit
from c3.solver.agents.process import Program, exit_words
from c3.solver.agents.protocol import ANSWER, READY, format_turn
from c3.solver.errors import NotationError
from c3.solver.games.game import Game
from c3.solver.games.notation import parse_move
from c3.solver.games.position import Position

START_SECONDS = 60
EXIT_SECONDS = 0.25
FLOOD_MIB = 64  # In one turn.
LONGEST_ANSWER = 200


class OutsideAgent(Agent):
    grace_ms = 50

    def __init__(self, command: Sequence[str], folder: Path) -> None:
        self._command, self._folder = command, folder
        self._program: Program | None = None
        self._unread = b""

    def start(self, game: Game, seed: str) -> None:
        try:
            self._program = Program(self._command, self._folder)
        except OSError as error:
            raise Forfeit(
                "crash", f"could not start {self._command[0]}: {error.strerror}"
            ) from None

    def await_ready(self) -> None:
        self._await(READY, START_SECONDS, f"not ready after {START_SECONDS} s")

    def choose(self, position: Position, time_ms: int) -> Choice:
        assert self._program is not None
        # Whatever it said out of turn is no answer.
        self._program.note(self._unread + (self._program.read(0) or b""))
        self._unread = b""
        self._program.send(format_turn(position, time_ms))
        answer = self._await(
            ANSWER, (time_ms + self.grace_ms) / 1000, f"no move after {time_ms} ms"
        )
        try:
            return Choice(parse_move(answer[1].decode(errors="replace"), position.game))
        except NotationError as error:
            raise Forfeit("illegal", str(error)) from None

    def _await(self, line: re.Pattern[bytes], seconds: float, if_late: str) -> re.Match[bytes]:
        """The first line of a kind; all others are logged."""
        program = self._program
        assert program is not None
        end, flood = time.monotonic() + seconds, program.bytes_read + (FLOOD_MIB << 20)
        while (text := program.read(end - time.monotonic())) is not None:
            text = self._unread + text
            if match := line.search(text):
                program.note(text[: match.start()])
                self._unread = text[match.end() :]
                return match
            lines, newline, self._unread = text.rpartition(b"\n")
            program.note(lines + newline)
            if len(self._unread) > LONGEST_ANSWER:
                program.note(self._unread)
                self._unread = b"..."  # So that the rest of this line cannot pass for an answer.
            if program.bytes_read > flood:
                raise Forfeit("crash", f"flooded its output with over {FLOOD_MIB} MiB in one turn")
            if time.monotonic() >= end:
                raise Forfeit("timeout", if_late)
        raise Forfeit("crash", exit_words(program.status))

    def dismiss(self) -> None:
        if self._program:
            self._program.end_input()

    def close(self) -> str:
        if not self._program:
            return ""
        try:
            self._program.note(self._unread)
            self._program.finish(EXIT_SECONDS)
        finally:
            self._program.kill()
        return self._program.log
