"""A report folder, which lasts from run to run: the marks sheet, and a page for each student."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from pathvalidate import sanitize_filename

from c3.solver.classroom.grading import merging
from c3.solver.classroom.grading.downloads import id_in, platform_of
from c3.solver.classroom.grading.feedback import PAGE, RESULTS, page_file, results_file
from c3.solver.classroom.grading.files import REPORT_FILE, SHEET, listed
from c3.solver.classroom.grading.gradebook import Total
from c3.solver.classroom.grading.marks import (
    Graded,
    Marks,
    Points,
    may_be_thousands,
    read_hand_mark,
    read_maximum,
)
from c3.solver.classroom.grading.merging import BETWEEN_FLAGS, BY_HAND, UNKNOWN_WORK
from c3.solver.classroom.grading.migration import has_results, is_format_1, read_stored
from c3.solver.classroom.grading.records import (
    BACKUP_FILE,
    AddedRow,
    Cells,
    Journal,
    Revision,
    StudentRecord,
    encoded,
)
from c3.solver.classroom.grading.spreadsheet import (
    Spreadsheet,
    as_decimal,
    as_text,
    is_same_cell,
    plain_form,
    read_spreadsheet,
)
from c3.solver.errors import InputError, Notice, OnNotice, Retry, Setting, ignore
from c3.solver.system.files import disk_name, has_content, remove_drafts, replace_files
from c3.solver.system.sheets import heading

MAX_FOLDER_BYTES = 120
LIBREOFFICE_SEPARATORS = ",;\t"  # It splits on all three at once, unless a cell is quoted.


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold it from opening a report to saving it."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        remove_drafts(folder)
        yield


def recover(folder: Path, force: bool, tell: OnNotice) -> None:
    """Save the results of any run that was killed."""
    for journal in Journal.all_in(folder):
        if entries := list(journal.entries()):
            report = Report(folder, entries[0].points, force, tell)
            for entry in entries:
                report.update(entry.graded)
            report.save({})
        journal.delete()


class Report:
    """The folder as it is now, with new points if any. Nothing in it changes before `save`."""

    def __init__(
        self,
        folder: Path,
        points: Points | None = None,
        force: bool = False,
        tell: OnNotice = ignore,
    ) -> None:
        self.folder, self._force, self._tell = folder, force, tell
        self._stored, self._sheet = read_stored(folder), _read_sheet(folder / SHEET, force)
        self._rows = merging.match_rows(self._sheet, self._stored.students)  # By their folders.
        self._updated: set[str] = set()
        self._stored.students = [
            student
            for student in self._stored.students
            if student.folder in self._rows or self._folder_of(student).exists()
        ]
        self._take_edits()  # They were made under the old points.
        self.points = self._stored.points = points or self._stored.points
        self.entered = self._stored.entered
        if not (self.points or self._stored.students):
            self._refuse_lost_points()

    def find(self, name: str, id: str, folder: str = "") -> StudentRecord | None:
        """By id; or by name, where one of the two has no id. No two of one run share a record."""
        free = [one for one in self._stored.students if one.folder not in self._updated]
        names = name.casefold(), folder.casefold()  # Format 1 named students by their folders.
        named = [one for one in free if one.graded.marks.name.casefold() in names]
        found = [one for one in free if id and id in (one.id, one.graded.marks.id)]
        if found:
            found = [one for one in found if one in named] or found
        else:
            found = [one for one in named if not (id and one.graded.marks.id)]
            if len(found) > 1:
                found = [o for o in found if (o.graded.marks.name, o.graded.marks.id) == (name, "")]
        return max(found, key=lambda one: bool(one.graded.work), default=None)

    def update(self, graded: Graded) -> StudentRecord:
        """Take a student's new marks, unless those in the report are for later work."""
        marks = graded.marks
        student = self.find(marks.name, marks.id, graded.folder)
        if student is None:
            student = self._add(graded)
        elif student.graded.work and not graded.work:  # Its repository is out of reach.
            self._tell(Notice(f"{marks.name} keeps the earlier marks. {marks.checks[0].summary}"))
        elif _is_earlier(graded, student) and not self._force:
            later = f"{marks.name} keeps the marks for later work, from {student.graded.source}"
            self._tell(Notice(later, "; to go back, add ", Retry(force=True)))
        else:
            before = student.graded
            if not marks.id and before.marks.id:
                marks.id, marks.name = before.marks.id, before.marks.name
            if not before.work:  # Only the verdicts can tell whether the work has changed.
                is_same = before.marks.verdicts == marks.verdicts
                for typed in student.typed.values():
                    typed.work = typed.work or (graded.work if is_same else UNKNOWN_WORK)
            student.graded = graded
        self._updated.add(student.folder)
        return student

    def marks_of(self, student: StudentRecord) -> Marks:
        return merging.marks_of(student, self.points)

    def everyone(self) -> list[Marks]:
        return list(map(self.marks_of, self._stored.students))

    def totals(self) -> list[Total]:
        """For a gradebook: every student's, and those in rows that the teacher added."""
        totals = []
        for student, marks in zip(self._stored.students, self.everyone(), strict=True):
            ids, platform = [marks.id] if marks.id else [], platform_of(student.graded.folder)
            if "id" in student.typed:
                ids, platform = _typed_ids(marks.id), ""
            totals.append(Total(marks.name, ids, marks.score, marks.out_of, platform))
        usual = (one.graded.marks.weighted(self.points).out_of for one in self._stored.students)
        usual_out_of = next(usual, 0)
        for row in self._free_rows():
            name, score, typed = (self._sheet.get(row, c) for c in ("name", "score", "out_of"))
            if score and (id := self._id_in(row)):
                out_of = (read_maximum(typed) if typed else usual_out_of) or 0
                is_teachers = out_of and not self._sheet.get(row, "page")
                total = read_hand_mark(score, out_of) if is_teachers else None
                totals.append(Total(name, _typed_ids(id), total, out_of))
        return totals

    def save(self, more_files: dict[Path, bytes]) -> None:
        everyone, pages = self.everyone(), {}
        self._add_columns(everyone)
        needs_revision = self._note_added_rows()
        for student, marks in zip(self._stored.students, everyone, strict=True):
            self._write_row(student, marks, needs_revision)
            needs_revision = False
            if not self._keeps_old_page(student):
                pages[self._folder_of(student) / PAGE] = page_file(marks)
                pages[self._folder_of(student) / RESULTS] = results_file(marks)
        self._sheet.encoding = "utf-8-sig"
        record = encoded(self._stored)
        # The record goes first, since it must know every revision that the sheet names. The sheet
        # goes before the pages, since it may be locked by a spreadsheet that has it open.
        first = {
            self.folder / REPORT_FILE: record,
            self.folder / BACKUP_FILE: record,
            self.folder / SHEET: self._sheet.to_bytes(LIBREOFFICE_SEPARATORS),
        }
        replace_files(first | pages | more_files)

    # Reading the sheet

    def _take_edits(self) -> None:
        restored = []
        for student in self._stored.students:
            columns = list(student.typed)  # For a row that is gone.
            if row := self._rows.get(student.folder):
                cells = self._sheet.cells_of(row)
                columns = merging.take_edits(student, cells, self._stored.points)
            if columns:
                restored.append(f"{student.graded.marks.name} ({', '.join(sorted(columns))})")
        numbers = (self._sheet.get(row, "revision") for row in self._sheet.rows)
        newest = max((int(one) for one in numbers if one.isdecimal() and len(one) < 9), default=0)
        self._stored.last_revision = max(self._stored.last_revision, newest)
        present = {_content(self._sheet.cells_of(row)) for row in self._free_rows()}
        for added in self._stored.added:
            if added.since > newest and _content(added.cells) not in present:
                self._sheet.put(self._sheet.add_row(), added.cells)
                restored.append(f"your row {next(iter(added.cells.values()))}")
        if restored:
            cause = f"{SHEET} lacked what was typed in another copy of it, which is put back"
            self._tell(Notice(f"{cause}: {'; '.join(restored)}"))

    def _refuse_lost_points(self) -> None:
        """Without points, a total is out of the number of checks."""
        checks = sum(heading(cell).endswith(BY_HAND) for cell in self._sheet.header)
        for row in self._sheet.rows:
            out_of = self._sheet.get(row, "out_of")
            if checks and self._sheet.get(row, "page") and not is_same_cell(out_of, str(checks)):
                cause = f"{self.folder / REPORT_FILE} is lost, and with it the points; give "
                raise InputError(cause, Setting("points"), f" again, which came to {out_of}")

    def _free_rows(self) -> list[list[str]]:
        """Those that are no student's."""
        taken = set(map(id, self._rows.values()))
        return [row for row in self._sheet.rows if id(row) not in taken]

    def _id_in(self, row: list[str]) -> str:
        return self._sheet.get(row, "id") or id_in(self._sheet.get(row, "name"))

    def _add(self, graded: Graded) -> StudentRecord:
        """A new student, who may have a row already."""
        marks = graded.marks
        student = StudentRecord(self._new_folder(marks), graded)
        self._stored.students.append(student)
        for row in self._free_rows():
            if marks.id and (id := self._id_in(row)):
                is_theirs = is_same_cell(id, marks.id)
            else:
                is_theirs = is_same_cell(self._sheet.get(row, "name"), marks.name)
            if is_theirs:
                self._rows[student.folder] = row
                ours = self._own_cells(student, marks.weighted(self.points))
                merging.adopt_row(student, self._sheet.cells_of(row), ours, self.points)
                break
        return student

    # Writing the sheet and the pages

    def _folder_of(self, student: StudentRecord) -> Path:
        return self.folder / disk_name(student.folder)

    def _new_folder(self, marks: Marks) -> str:
        """One that any system takes, that differs by more than case, and holds nothing else."""
        stem = sanitize_filename(marks.name, "_", max_len=MAX_FOLDER_BYTES, fs_encoding="utf-8")
        stem = stem.strip(". ") or "_"
        taken = {one.folder.casefold() for one in self._stored.students} | {SHEET, REPORT_FILE}

        def is_free(name: str) -> bool:
            path = self.folder / disk_name(name)
            return name.casefold() not in taken and (not os.path.lexists(path) or has_results(path))

        name, number = stem, 1
        while not is_free(name):
            number += 1
            name = f"{stem} ({number})"
        return name

    def _keeps_old_page(self, student: StudentRecord) -> bool:
        """Format 1 drew boards that its results do not hold, so its page stays while it is true."""
        has_news = student.graded.work or student.typed or student.folder in self._updated
        return not (has_news or self.points) and is_format_1(self._folder_of(student))

    def _add_columns(self, everyone: list[Marks]) -> None:
        checks = [mark.check for marks in everyone for mark in marks.checks]
        parts = [mark.check for marks in everyone for mark in marks.parts]
        by_hand = [check + BY_HAND for check in checks]
        first, last = merging.FIRST_COLUMNS, merging.LAST_COLUMNS
        for column in dict.fromkeys(["name", *checks, *first, *by_hand, *parts, *last]):
            self._sheet.place_of(column)

    def _note_added_rows(self) -> bool:
        """Whether one is new. Then the sheet needs a new revision, to tell it from older copies."""
        since = {_content(added.cells): added.since for added in self._stored.added}
        upcoming = self._stored.last_revision + 1
        self._stored.added = []
        for row in self._free_rows():
            score, out_of = self._sheet.get(row, "score"), sum(self.points.values())
            self._sheet.put(row, {"score": _steady(score, out_of)})
            if cells := {c: cell for c, cell in self._sheet.cells_of(row).items() if c and cell}:
                self._stored.added.append(AddedRow(cells, since.get(_content(cells), upcoming)))
        return any(added.since == upcoming for added in self._stored.added)

    def _own_cells(self, student: StudentRecord, marks: Marks) -> Cells:
        graded = student.graded
        waiting = [f"waits for {', '.join(marks.waiting)}"] if marks.waiting else []
        return {
            "name": as_text(graded.marks.name),
            **graded.marks.verdicts,
            "score": as_decimal(self._sheet.number(marks.score)),
            "out_of": as_decimal(self._sheet.number(marks.out_of)),
            "page": as_text(f"{student.folder}/{PAGE}"),
            "id": as_text(graded.marks.id),
            "lateness": "late" if graded.late else "",
            "other_files": as_text(listed(graded.other_files)),
            "flags": BETWEEN_FLAGS.join(marks.flags if marks.held else [*marks.flags, *waiting]),
        }

    def _write_row(self, student: StudentRecord, marks: Marks, needs_revision: bool) -> None:
        graded, ours, typed = student.graded, self._own_cells(student, marks), student.typed_cells
        last = student.revisions[-1] if student.revisions else Revision(0, "", {})
        is_same = (last.work, last.cells, last.typed) == (graded.work, ours, typed)
        if needs_revision or not (is_same and last.number):
            self._stored.last_revision += 1
            last = Revision(self._stored.last_revision, graded.work, ours, graded.source, typed)
            student.revisions.append(last)
        if student.folder not in self._rows:
            self._rows[student.folder] = self._sheet.add_row()
        row = self._rows[student.folder]
        # An older copy may still show what has since been deleted.
        shown = {c: "" for one in student.revisions for c in one.typed if self._sheet.get(row, c)}
        shown |= ours
        for column, cell in student.typed.items():
            shown[column] = _steady(cell.text, cell.out_of) if cell.out_of else cell.text
        shown["flags"] = BETWEEN_FLAGS.join(filter(None, [ours["flags"], typed.get("flags")]))
        self._sheet.put(row, shown | {"revision": str(last.number)})


def _typed_ids(cell: str) -> list[str]:
    """Those of a group's members. Where two copies of the sheet differ, neither counts."""
    return [] if merging.BETWEEN_EDITS in cell else re.split(r"[,;]?\s+", cell)


def _steady(mark: str, out_of: float) -> str:
    """A typed mark, spelt so that no spreadsheet changes it. One with two readings is left."""
    return mark if may_be_thousands(mark, out_of) else as_decimal(mark)


def _content(cells: Cells) -> frozenset[tuple[str, str]]:
    return frozenset((heading(c), plain_form(cell)) for c, cell in cells.items() if c and cell)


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


def _read_sheet(path: Path, force: bool) -> Spreadsheet:
    def is_header(cells: list[str]) -> bool:
        return len({"name", "score", "out_of", "page", "revision"}.intersection(cells)) > 2

    if has_content(path):
        if sheet := read_spreadsheet(path, is_header):
            return sheet
        if not force:
            raise InputError(
                f"{path} is no marks sheet in CSV form; to replace it, add ", Retry(force=True)
            )
    return Spreadsheet([], [], [])
