"""`c3-report.json`: what c3 remembers of a report from run to run, and the journal of a run."""

import json
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from c3.solver.classroom.grading.marks import Graded, Points

REPORT_FORMAT = 3
BACKUP_FILE = ".c3-backup.json"  # A second copy, which stands in for a lost or damaged first.

Cells = dict[str, str]  # By column.
Entered = dict[str, dict[str, list[float]]]  # By a gradebook's column, then by student.


class Revision(msgspec.Struct):
    """A row of the sheet, as c3 once saved it."""

    number: int  # No other in the report has it.
    work: str
    cells: Cells  # What c3 had to say.
    source: str = ""
    typed: Cells = {}  # What the teacher had typed, which the row showed in its place.


class TypedCell(msgspec.Struct):
    text: str
    work: str  # The work that the teacher marked, and what the mark was out of.
    out_of: float
    may_be_ours: bool = False  # c3 cannot tell who wrote it, so it counts only once confirmed.


class StudentRecord(msgspec.Struct):
    folder: str
    graded: Graded
    revisions: list[Revision] = []
    typed: dict[str, TypedCell] = {}  # By column.
    confirmed: str = ""  # The flag that the teacher deleted, to allow a total out of range.

    @property
    def typed_cells(self) -> Cells:
        return {column: typed.text for column, typed in self.typed.items()}

    @property
    def id(self) -> str:
        return self.typed_cells.get("id", self.graded.marks.id)


class AddedRow(msgspec.Struct):
    """A row of the teacher's own."""

    cells: Cells
    since: int  # A copy of the sheet whose revisions are all lower is older than the row.


class StoredReport(msgspec.Struct):
    format: int = REPORT_FORMAT
    points: Points = {}
    students: list[StudentRecord] = []
    added: list[AddedRow] = []
    entered: Entered = {}  # Every total that c3 has put in a gradebook.
    last_revision: int = 0


class JournalEntry(msgspec.Struct):
    graded: Graded
    points: Points | None


class Journal:
    """Each result of a run as it comes, so that a run that is killed loses none."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @classmethod
    def new_in(cls, folder: Path) -> "Journal":
        return cls(folder / f".{uuid.uuid4().hex}.journal")

    @classmethod
    def all_in(cls, folder: Path) -> list["Journal"]:
        """The oldest first."""
        return list(map(cls, sorted(folder.glob(".*.journal"), key=lambda p: p.stat().st_mtime)))

    def add(self, entry: JournalEntry) -> None:
        with suppress(OSError), self._path.open("ab") as file:  # A full disk shows at the save.
            file.write(encoded(entry) + b"\n")

    def entries(self) -> Iterator[JournalEntry]:
        for line in self._path.read_bytes().splitlines():
            with suppress(msgspec.DecodeError):  # The last may be cut short.
                yield msgspec.json.decode(line, type=JournalEntry)

    def delete(self) -> None:
        self._path.unlink(missing_ok=True)


def encoded(record: msgspec.Struct) -> bytes:
    """A student's output may hold half of a character, which msgspec would refuse to encode."""
    return json.dumps(msgspec.to_builtins(record), ensure_ascii=False).encode(errors="replace")
