"""A program as a player, over the text protocol."""

import re
import time
from collections.abc import Iterator, Sequence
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
        next(self._messages(READY, START_SECONDS, f"not ready after {START_SECONDS} s"))

    def choose(self, position: Position, time_ms: int) -> Choice:
        assert self._program is not None
        # Whatever it said out of turn is no answer.
        self._program.note(self._unread + (self._program.read(0) or b""))
        self._unread = b""
        self._program.send(format_turn(position, time_ms))
        seconds, garbled = (time_ms + self.grace_ms) / 1000, None
        answers = self._messages(ANSWER, seconds, f"no move after {time_ms} ms")
        while True:
            try:
                return Choice(parse_move(next(answers)[1].decode(errors="replace"), position.game))
            except NotationError as error:  # Only talk, provided that a real answer follows.
                garbled = error
            except Forfeit as forfeit:
                raise Forfeit("illegal", str(garbled)) if garbled else forfeit from None

    def _messages(
        self, kind: re.Pattern[bytes], seconds: float, if_late: str
    ) -> Iterator[re.Match[bytes]]:
        """The messages of one kind, until a Forfeit; all other output is logged."""
        program = self._program
        assert program is not None
        end, flood = time.monotonic() + seconds, program.bytes_read + (FLOOD_MIB << 20)
        while (text := program.read(end - time.monotonic())) is not None:
            self._unread += text
            while match := kind.search(self._unread):
                program.note(self._unread[: match.start()])
                self._unread = self._unread[match.end() :]
                yield match
            talk, newline, self._unread = self._unread.rpartition(b"\n")
            program.note(talk + newline)
            if len(self._unread) > LONGEST_ANSWER:
                program.note(self._unread)
                self._unread = b"..."  # So that the rest of this row cannot pass for an answer.
            if program.bytes_read > flood:
                raise Forfeit("crash", f"flooded its output with over {FLOOD_MIB} MiB in one turn")
            if time.monotonic() >= end:
                raise Forfeit("timeout", if_late)
        raise Forfeit("crash", exit_words(program.status))

    def dismiss(self) -> None:
        if self._program:
            self._program.end_input()

    def close(self) -> None:
        if self._program:
            try:
                self._program.note(self._unread)
                self._program.finish(EXIT_SECONDS)
            finally:
                self._program.kill()

    def take_output(self) -> str:
        return self._program.take_log() if self._program else ""
