"""A run's games, which stay on disk: memory holds only where each one is."""

import json
import os
from array import array
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from c3.solver.arena.records import Record, format_record, parse_record
from c3.solver.errors import C3Error, InputError, Retry

GAMES, PRINTED = "games.jsonl", ".printed.jsonl"
NOTHING_PRINTED = ("", "")

Printed = tuple[str, str]  # By the first player's agent, and by the second's.

_ABSENT = -1


class NumberedLines:
    """A file that only grows, with at most one line that counts for each number."""

    def __init__(self, file: BinaryIO, total: int) -> None:
        self._file = file
        self.offsets = array("q", [_ABSENT]) * total

    def scan(self) -> Iterator[tuple[int, bytes]]:
        """Each line with its offset. A last one that was cut short is dropped from the file."""
        offset = self._file.seek(0)
        for line in self._file:
            if not line.endswith(b"\n"):
                self._file.truncate(offset)
                break
            yield offset, line
            offset += len(line)

    def add(self, number: int, text: str) -> None:
        self.offsets[number] = self._file.seek(0, os.SEEK_END)
        self._file.write(f"{text}\n".encode())
        self._file.flush()

    def get(self, number: int) -> str | None:
        if self.offsets[number] == _ABSENT:
            return None
        self._file.seek(self.offsets[number])
        return self._file.readline().decode(errors="replace")

    def sync(self) -> None:
        os.fsync(self._file.fileno())


class SavedGames:
    def __init__(self, records: NumberedLines, printed: NumberedLines | None) -> None:
        self._records, self._printed = records, printed

    def __len__(self) -> int:
        return len(self._records.offsets) - self._records.offsets.count(_ABSENT)

    def __contains__(self, number: int) -> bool:
        return self._records.offsets[number] != _ABSENT

    def __iter__(self) -> Iterator[tuple[Record, Printed]]:
        """In the order of the schedule."""
        for number in range(len(self._records.offsets)):
            if line := self._records.get(number):
                printed = self._printed and self._printed.get(number)
                first, second = json.loads(printed)["printed"] if printed else NOTHING_PRINTED
                yield parse_record(line), (first, second)

    def add(self, record: Record, printed: Printed) -> None:
        assert record.number is not None
        if self._printed:
            self._printed.add(
                record.number, json.dumps({"number": record.number, "printed": printed})
            )
        self._records.add(record.number, format_record(record))

    def sync(self) -> None:
        """Make sure that the games would outlast a power cut."""
        self._records.sync()


@contextmanager
def saved_games(
    folder: Path, total: int, teams: Collection[str], *, with_output: bool
) -> Iterator[SavedGames]:
    """The games so far, of a schedule of `total` games between `teams`."""
    with ExitStack() as files:
        records = NumberedLines(files.enter_context((folder / GAMES).open("a+b")), total)
        _find_records(records, folder / GAMES, teams)
        printed = None
        if with_output:
            printed = NumberedLines(files.enter_context((folder / PRINTED).open("a+b")), total)
            for offset, line in printed.scan():
                with suppress(ValueError, LookupError):  # Not worth stopping a run for.
                    printed.offsets[json.loads(line)["number"]] = offset
        yield SavedGames(records, printed)


def _find_records(records: NumberedLines, path: Path, teams: Collection[str]) -> None:
    for row, (offset, line) in enumerate(records.scan(), 1):
        try:
            record = parse_record(line.decode(errors="replace"))
            number = -1 if record.number is None else record.number
            if not (0 <= number < len(records.offsets) and all(n in teams for n in record.names)):
                raise InputError("it is not a game of this run")
            if records.offsets[number] != _ABSENT:
                raise InputError(f"game {number} stands twice")
        except InputError as error:
            advice = "; delete that line, or use ", Retry(fresh=True)
            raise C3Error(f"{path}, line {row}: ", error, *advice) from None
        records.offsets[number] = offset
