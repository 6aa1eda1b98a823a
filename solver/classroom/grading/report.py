"""A report folder, which lasts from run to run: the marks sheet, and a page for each student.

The teacher types into the sheet. So `c3-report.json` keeps what c3 wrote in each revision of each
row, and a cell that differs from that is the teacher's. A row names its revision, so this also
holds when a spreadsheet that was left open saves an older copy over the sheet.
"""

import json
import os
import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from pathvalidate import sanitize_filename

from c3.solver.classroom.grading.downloads import id_in
from c3.solver.classroom.grading.files import REPORT_FILE, SHEET
from c3.solver.classroom.grading.marks import (
    Example,
    Graded,
    Mark,
    Marks,
    Points,
    gradescope_results,
    read_hand_mark,
    read_number,
)
from c3.solver.classroom.grading.spreadsheet import (
    Spreadsheet,
    as_text,
    is_same_cell,
    plain_form,
    read_spreadsheet,
)
from c3.solver.classroom.pages import write_page
from c3.solver.errors import InputError, Notice, Retry
from c3.solver.games.notation import parse
from c3.solver.system.sandbox.scratch import scratch_folder

REPORT_FORMAT = 2  # Format 1 had no c3-report.json.
PAGE, RESULTS = "report.html", "results.json"
OWN_COLUMNS = ("name", "score", "out_of", "page", "id", "flags", "revision")
BY_HAND = "_by_hand"
MAX_FOLDER_BYTES = 120
UNKNOWN_WORK = "unknown"  # Known only to be other than the present work.


class Revision(msgspec.Struct):
    """What c3 had to say in a row, at one time."""

    number: int  # No other in the report has it.
    work: str
    cells: dict[str, str]
    source: str = ""


class TypedCell(msgspec.Struct):
    text: str
    work: str  # The work that the teacher marked, and what the mark was out of.
    out_of: float


class StudentRecord(msgspec.Struct):
    folder: str
    graded: Graded
    revisions: list[Revision] = []
    typed: dict[str, TypedCell] = {}  # By column.
    remarks: list[str] = []  # The teacher's own words among the flags.

    @property
    def id(self) -> str:
        return self.typed["id"].text if "id" in self.typed else self.graded.marks.id


class StoredReport(msgspec.Struct):
    format: int = REPORT_FORMAT
    points: Points = {}
    students: list[StudentRecord] = []


class _Format(msgspec.Struct):
    format: int


class _GradescopeTest(msgspec.Struct):
    name: str
    output: str
    status: str = ""


class _GradescopeResults(msgspec.Struct):
    """As much of a results.json as tells that c3 wrote it."""

    output: str
    test_name_format: str
    tests: list[_GradescopeTest]
    extra_data: dict[str, int] = {}


class Report:
    """The folder as it is now. Nothing in it changes before `save`."""

    def __init__(self, folder: Path, force: bool = False) -> None:
        self.folder, self._force = folder, force
        self._stored, self._sheet = _read_stored(folder), _read_sheet(folder / SHEET, force)
        self._rows = _match_rows(self._sheet, self._stored.students)  # By the student's folder.
        self._updated: set[str] = set()
        self._stored.students = [
            student
            for student in self._stored.students
            if student.folder in self._rows or (folder / student.folder).exists()
        ]
        for student in self._stored.students:
            self._read_typed_cells(student)

    @property
    def points(self) -> Points:
        return self._stored.points

    @points.setter
    def points(self, points: Points) -> None:
        self._stored.points = points

    def find(self, name: str, id: str, folder: str = "") -> StudentRecord | None:
        """By id; or by name, where one of the two has no id. No two of one run share a record."""
        free = [one for one in self._stored.students if one.folder not in self._updated]
        by_id = [one for one in free if id and id in (one.id, one.graded.marks.id)]
        by_name = [
            one
            for one in free
            if one.graded.marks.name.casefold() in (name.casefold(), folder.casefold())
            if one in by_id or not (id and one.graded.marks.id)
        ]
        both = [one for one in by_id if one in by_name]
        found = both or by_id or (by_name if len(by_name) == 1 else [])
        exact = [
            one for one in by_name if one.graded.marks.name == name and not one.graded.marks.id
        ]
        return max(found or exact, key=lambda one: bool(one.graded.work), default=None)

    def update(self, graded: Graded) -> tuple[StudentRecord, Notice | None]:
        """Take a student's new marks, unless those in the report are for later work."""
        marks, notice = graded.marks, None
        student = self.find(marks.name, marks.id, graded.folder)
        if student is None:
            student = self._add(graded)
        elif not graded.work and student.graded.work:
            notice = Notice(f"{marks.name} keeps the earlier marks. {marks.checks[0].summary}")
        elif _is_earlier(graded, student) and not self._force:
            later = f"{marks.name} keeps the marks for later work, from {student.graded.source}"
            notice = Notice(later, "; to go back, add ", Retry(force=True))
        else:
            before = student.graded
            if not marks.id and before.marks.id:
                marks.id, marks.name = before.marks.id, before.marks.name
            if not before.work:  # Only the verdicts can tell whether the work has changed.
                is_same = _verdicts(before.marks) == _verdicts(marks)
                for typed in student.typed.values():
                    typed.work = typed.work or (graded.work if is_same else UNKNOWN_WORK)
            student.graded = graded
        self._updated.add(student.folder)
        return student, notice

    def marks_of(self, student: StudentRecord) -> Marks:
        """With the report's points, and with what the teacher typed."""
        marks, typed = student.graded.marks.weighted(self.points), student.typed
        marks.id = student.id
        marks.name = typed["name"].text if "name" in typed else marks.name

        def flag_if_stale(column: str, out_of: float) -> None:
            if typed[column].work != student.graded.work:
                marks.flags.append(f"{column} was typed for earlier work")
            elif typed[column].out_of != out_of and read_number(typed[column].text):
                marks.flags.append(
                    f"{column} was typed when it was out of {typed[column].out_of:g}"
                )

        for mark in marks.checks + marks.parts:
            if column := next((c for c in (mark.check + BY_HAND, mark.check) if c in typed), None):
                mark.by_hand = read_hand_mark(typed[column].text, mark.out_of)
                mark.unread = mark.by_hand is None
                if mark.unread:
                    marks.flags.append(f"{column} is not pass, fail or 0 to {mark.out_of:g}")
                flag_if_stale(column, mark.out_of)
        if "out_of" in typed:
            marks.hand_out_of = read_number(typed["out_of"].text)
        if "score" in typed:
            marks.hand_score = read_number(typed["score"].text)
            is_number = marks.hand_score is not None
            marks.flags.append("score is typed by hand" if is_number else "score is not a number")
            flag_if_stale("score", marks.out_of)
            if not is_number:  # Such as "excused". c3's total must not take its place.
                marks.parts.append(Mark("score", None, "A person gives the total.", unread=True))
        return marks

    def everyone(self) -> list[Marks]:
        """Also the rows that the teacher added with a total. Those graded here come last."""
        added = []
        for row in self._free_rows():
            name, id, score, out_of = (
                self._sheet.get(row, c) for c in ("name", "id", "score", "out_of")
            )
            if (total := read_number(score)) is not None and (id := id or id_in(name)):
                added.append(
                    Marks(name, [], id=id, hand_score=total, hand_out_of=read_number(out_of))
                )
        students = sorted(self._stored.students, key=lambda one: bool(one.graded.work))
        return added + list(map(self.marks_of, students))

    def save(self, more_files: dict[Path, bytes]) -> None:
        files: dict[Path, bytes] = {}
        everyone = list(map(self.marks_of, self._stored.students))
        self._add_columns(everyone)
        for student, marks in zip(self._stored.students, everyone, strict=True):
            self._write_row(student, marks)
            folder = self.folder / student.folder
            is_untouched = not (student.graded.work or student.typed or self.points)
            if not (is_untouched and student.folder not in self._updated and _is_format_1(folder)):
                files[folder / PAGE] = _page(marks)
                files[folder / RESULTS] = results_file(marks)
        self._sheet.encoding = "utf-8-sig"
        # A student's output may hold half of a character, which msgspec would refuse to encode.
        record = json.dumps(msgspec.to_builtins(self._stored), ensure_ascii=False)
        # The record goes first, since it must know every revision that the sheet names. The sheet
        # goes before the pages, since it may be locked by a spreadsheet that has it open.
        first = {
            self.folder / REPORT_FILE: record.encode(errors="replace"),
            self.folder / SHEET: self._sheet.to_bytes(),
        }
        replace_files(first | files | more_files)

    def _free_rows(self) -> list[list[str]]:
        taken = set(map(id, self._rows.values()))
        return [row for row in self._sheet.rows if id(row) not in taken]

    def _add(self, graded: Graded) -> StudentRecord:
        """A new student. The sheet may have their row already, with nothing known of its past."""
        marks, sheet = graded.marks, self._sheet
        student = StudentRecord(self._new_folder(marks), graded)
        self._stored.students.append(student)
        for row in self._free_rows():
            name = sheet.get(row, "name")
            user = sheet.get(row, "id") or id_in(name)
            if (
                is_same_cell(user, marks.id)
                if user and marks.id
                else is_same_cell(name, marks.name)
            ):
                self._rows[student.folder] = row
                cells = self._cells(student, marks.weighted(self.points))
                if sheet.get(row, "page"):  # c3 wrote this row, in a report that was not kept.
                    cells |= {
                        column: sheet.get(row, column) for column in ("name", "out_of", "page")
                    }
                    cells["score"] = str([cell.strip().lower() for cell in row].count("pass"))
                student.revisions.append(
                    Revision(0, UNKNOWN_WORK if sheet.get(row, "page") else graded.work, cells)
                )
                self._read_typed_cells(student)
                break
        return student

    def _new_folder(self, marks: Marks) -> str:
        """One that any system takes, that differs by more than case, and holds nothing else."""
        stem = sanitize_filename(marks.name, "_", max_len=MAX_FOLDER_BYTES).strip(". ") or "_"
        taken = {one.folder.casefold() for one in self._stored.students} | {SHEET, REPORT_FILE}
        name, number = stem, 1
        while name.casefold() in taken or (
            os.path.lexists(self.folder / name) and not _read_results(self.folder / name)
        ):
            number += 1
            name = f"{stem} ({number})"
        return name

    def _read_typed_cells(self, student: StudentRecord) -> None:
        if (row := self._rows.get(student.folder)) is None:
            return  # It comes back, with what was last typed in it.
        number = read_number(self._sheet.get(row, "revision"))
        base = next((r for r in student.revisions if r.number == number), student.revisions[-1])
        marks = student.graded.marks.weighted(self.points)
        worth = {mark.check: mark.out_of for mark in marks.checks + marks.parts}
        worth |= {mark.check + BY_HAND: mark.out_of for mark in marks.checks}
        flags = [flag.strip() for flag in self._sheet.get(row, "flags").split(";") if flag.strip()]
        ours = base.cells.get("flags", "").split("; ")
        student.remarks = [flag for flag in flags if flag not in ours]
        deleted = [flag for flag in ours if flag not in flags and self._sheet.find("flags")]

        before, student.typed = student.typed, {}
        for column in dict.fromkeys([*self._sheet.header, *worth, *OWN_COLUMNS]):
            cell, earlier = self._sheet.get(row, column), before.get(column)
            if column in ("flags", "revision") or cell.lower() in ("", "not judged"):
                continue
            out_of = worth.get(column, marks.out_of if column == "score" else 0)
            is_confirmed = any(flag.startswith(f"{column} was typed") for flag in deleted)
            if earlier and is_same_cell(cell, earlier.text):
                student.typed[column] = (
                    TypedCell(cell, base.work, out_of) if is_confirmed else earlier
                )
            elif (column in worth or column in OWN_COLUMNS) and not is_same_cell(
                cell, base.cells.get(column, "")
            ):
                student.typed[column] = TypedCell(cell, base.work, out_of)
        # A teacher who only added the marks up has not overridden the total.
        total = student.typed.pop("score", None)
        number = read_number(total.text) if total else None
        if total and (
            "score" in before or number is None or number != self.marks_of(student).score
        ):
            student.typed["score"] = total

    def _add_columns(self, everyone: list[Marks]) -> None:
        checks = [mark.check for marks in everyone for mark in marks.checks]
        parts = [mark.check for marks in everyone for mark in marks.parts]
        by_hand = [check + BY_HAND for check in checks]
        first, last = ["name", *checks, "score", "out_of", "page", "id"], ["flags", "revision"]
        for column in dict.fromkeys([*first, *by_hand, *parts, *last]):
            self._sheet.place_of(column)

    def _cells(self, student: StudentRecord, marks: Marks) -> dict[str, str]:
        own = student.graded.marks
        waiting = [f"waits for {', '.join(marks.waiting)}"] * bool(marks.waiting)
        return {
            "name": as_text(own.name),
            **_verdicts(own),
            "score": self._sheet.number(marks.score),
            "out_of": self._sheet.number(marks.out_of),
            "page": as_text(f"{student.folder}/{PAGE}"),
            "id": as_text(own.id),
            "flags": "; ".join([*marks.flags, *waiting]),
        }

    def _write_row(self, student: StudentRecord, marks: Marks) -> None:
        if student.folder not in self._rows:
            self._sheet.rows.append([""] * len(self._sheet.header))
        row = self._rows.setdefault(student.folder, self._sheet.rows[-1])
        cells, graded, revisions = self._cells(student, marks), student.graded, student.revisions
        if (
            not revisions
            or not revisions[-1].number
            or (revisions[-1].work, revisions[-1].cells) != (graded.work, cells)
        ):
            numbers = (one.revisions[-1].number for one in self._stored.students if one.revisions)
            revisions.append(
                Revision(max(numbers, default=0) + 1, graded.work, cells, graded.source)
            )
        shown = cells | {column: typed.text for column, typed in student.typed.items()}
        shown["flags"] = "; ".join(filter(None, [cells["flags"], *student.remarks]))
        shown["revision"] = str(revisions[-1].number)
        for column, text in shown.items():
            row[self._sheet.place_of(column)] = text


def _verdicts(marks: Marks) -> dict[str, str]:
    return {mark.check: mark.verdict for mark in marks.checks}


def _is_earlier(graded: Graded, student: StudentRecord) -> bool:
    """Where the platform does not say, work is earlier if another download's has replaced it."""
    present = student.graded
    if graded.work == present.work:
        return False
    if graded.attempt and present.attempt:
        return graded.attempt < present.attempt
    was_graded = any(
        (one.source, one.work) == (graded.source, graded.work) for one in student.revisions
    )
    return was_graded and graded.source != present.source


def _match_rows(sheet: Spreadsheet, students: Sequence[StudentRecord]) -> dict[str, list[str]]:
    """Each student's row, wherever it was moved to. The best matches are made first."""
    columns = "page", "id", "name"
    owners: dict[tuple[str, str], list[int]] = {}
    for index, student in enumerate(students):
        keys = {(c, plain_form(one.cells.get(c, ""))) for one in student.revisions for c in columns}
        for key in keys | {("revision", str(one.number)) for one in student.revisions}:
            owners.setdefault(key, []).append(index)
    matches = []
    for at, row in enumerate(sheet.rows):
        cells = {column: sheet.get(row, column) for column in (*columns, "revision")}
        keys = {(column, plain_form(cell)) for column, cell in cells.items() if cell}
        for index in {index for key in keys for index in owners.get(key, [])}:
            known = students[index].revisions
            same = [
                c
                for c in columns
                if cells[c] and any(is_same_cell(cells[c], r.cells.get(c, "")) for r in known)
            ]
            if same and (same != ["name"] or not cells["id"] or not students[index].id):
                has_revision = cells["revision"] in (str(one.number) for one in known)
                matches.append((-len(same) - has_revision, at, index))
    rows: dict[str, list[str]] = {}
    taken = set()
    for _, at, index in sorted(matches):
        if at not in taken and students[index].folder not in rows:
            taken.add(at)
            rows[students[index].folder] = sheet.rows[at]
    return rows


def _read_sheet(path: Path, force: bool) -> Spreadsheet:
    def is_header(cells: list[str]) -> bool:
        return len({"name", "score", "out_of", "page", "revision"}.intersection(cells)) > 2

    if path.exists() and path.stat().st_size:
        if sheet := read_spreadsheet(path, is_header):
            return sheet
        if not force:
            raise InputError(
                f"{path} is no marks sheet in CSV form; to replace it, add ", Retry(force=True)
            )
    return Spreadsheet([], [], [])


def _read_stored(folder: Path) -> StoredReport:
    if not (path := folder / REPORT_FILE).exists():
        return StoredReport(students=list(_format_1_students(folder)))
    try:
        if (version := msgspec.json.decode(path.read_bytes(), type=_Format).format) > REPORT_FORMAT:
            raise InputError(
                f"{path} has format {version}, but this c3 reads up to {REPORT_FORMAT}"
            )
        return msgspec.json.decode(path.read_bytes(), type=StoredReport)
    except msgspec.DecodeError as error:
        raise InputError(
            f"{path} is damaged ({error}); delete it, and the sheet's marks are kept"
        ) from None


def _read_results(folder: Path) -> _GradescopeResults | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((folder / RESULTS).read_bytes(), type=_GradescopeResults)
    return None


def _is_format_1(folder: Path) -> bool:
    return bool((results := _read_results(folder)) and not results.extra_data)


def _format_1_students(folder: Path) -> Iterable[StudentRecord]:
    """Format 1 kept c3's verdicts only in each student's results.json."""
    for own in sorted(path.parent for path in folder.glob(f"*/{RESULTS}")):
        if not (results := _read_results(own)) or results.extra_data:
            continue
        name, *notes = results.output.split("\n")
        marks = Marks(name, [], notes, id_in(name))
        for test in results.tests:
            detail = test.output.removeprefix("Not judged, so a person has to mark it. ")
            summary, *rest = detail.split("\n")
            passed = {"passed": True, "failed": False}.get(test.status)
            marks.checks.append(Mark(test.name, passed, summary, place=tuple(rest)))
        cells = _verdicts(marks) | {"name": name, "page": f"{own.name}/{PAGE}"}
        cells |= {"score": str(marks.score_so_far), "out_of": str(marks.out_of)}
        yield StudentRecord(own.name, Graded(marks), [Revision(0, "", cells)])


def _page(marks: Marks) -> bytes:
    with scratch_folder() as scratch:
        write_page("marks.html", scratch / PAGE, marks=marks, picture=_picture)
        return (scratch / PAGE).read_bytes()


def _picture(example: Example) -> str:
    return parse(example.position or "", example.game).to_svg()


def results_file(marks: Marks) -> bytes:
    return json.dumps(gradescope_results(marks), indent=2).encode()


def replace_files(files: dict[Path, bytes]) -> None:
    """All are written under other names first, so that a full disk or Ctrl-C changes none."""
    drafts: dict[Path, Path] = {}
    made: list[Path] = []

    def rename_all() -> None:
        for path, draft in drafts.items():
            if draft.exists():
                try:
                    draft.replace(path)
                except OSError as error:
                    raise OSError(error.errno, error.strerror, str(path)) from None

    try:
        for name, content in files.items():
            path = Path(os.path.realpath(name))  # The teacher's link to the sheet stays a link.
            if path.is_file() and path.read_bytes() == content:
                continue
            drafts[path] = path.with_name(f".{uuid.uuid4().hex}.draft")
            try:
                made += [] if path.parent.exists() else [path.parent]
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts[path].write_bytes(content)
            except OSError as error:
                raise OSError(error.errno, error.strerror, str(name)) from None
        try:
            rename_all()
        except (KeyboardInterrupt, SystemExit):
            rename_all()
            raise
    finally:
        for leftover, remove in [
            *((d, Path.unlink) for d in drafts.values()),
            *((f, Path.rmdir) for f in made),
        ]:
            with suppress(OSError):  # It was renamed, or it is in use.
                remove(leftover)
