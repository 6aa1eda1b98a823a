"""Fill in the gradebook that Canvas, Moodle or Blackboard exported."""

import re
from pathlib import Path
from typing import NamedTuple

from c3.solver.classroom.grading.marks import Marks, read_number, tidy_number
from c3.solver.classroom.grading.spreadsheet import (
    Spreadsheet,
    heading,
    plain_form,
    read_spreadsheet,
)
from c3.solver.errors import InputError, Notice, Setting, quoted


class Platform(NamedTuple):
    """The headings of its export, as `heading` spells them."""

    required: tuple[str, ...]
    ids: tuple[str, ...]  # The first is the id that its downloads use.
    names: tuple[str, ...]
    marks: str  # A pattern for the columns that take marks.


CANVAS = Platform(
    ("student", "id", "section"), ("id", "sis_user_id", "sis_login_id"), ("student",), r".*\(\d+\)"
)
MOODLE = Platform(
    ("identifier", "grade"), ("identifier", "id_number", "email_address"), ("full_name",), "grade"
)
BLACKBOARD = Platform(
    ("username",),
    ("username", "student_id"),
    ("first_name", "last_name"),
    r"(?!(weighted_)?total_\[).*\|_?\d+",
)
NEW_COLUMN = "Marks from c3"  # Canvas makes an assignment of a column that it does not know.

_OUR_ASSIGNMENTS = re.compile(r"connect.?(3|three)|tic.?tac.?toe", re.IGNORECASE)
_BLACKBOARD_MAXIMUM = re.compile(r"\[[^\]\d]*([\d.,]+)[^\]]*\] *\|")  # "A2 [Total Pts: 100] |77"


def _platform_of(header: list[str]) -> Platform | None:
    for platform in (CANVAS, MOODLE, BLACKBOARD):
        has_marks = platform is CANVAS or any(re.fullmatch(platform.marks, one) for one in header)
        if has_marks and set(platform.required) <= set(header):
            return platform
    return None


def read_gradebook(path: Path) -> Spreadsheet | None:
    return read_spreadsheet(path, lambda header: _platform_of(header) is not None)


class Gradebook:
    def __init__(self, path: Path, column: str, out_of: float) -> None:
        """`column` is a heading, or a part of one. `out_of` helps to choose where it is empty."""
        sheet = read_gradebook(path)
        platform = sheet and _platform_of(list(map(heading, sheet.header)))
        if not (sheet and platform):
            raise InputError(
                f"{path} is no gradebook in CSV form. It needs Canvas's columns Student, ID and "
                "Section; Moodle's Identifier and Grade; or Blackboard's Username and a mark's"
            )
        self.sheet, self._platform, self._path = sheet, platform, path
        self._at = self._chosen_column(column, out_of)

    def fill(self, everyone: list[Marks]) -> list[Notice]:
        """Enter each total. The notices name everyone whose cell was left as it is."""
        by_id = {plain_form(marks.id): marks for marks in everyone if marks.id}
        by_exact_id = {marks.id: marks for marks in everyone}  # Some differ only in case.
        rows = self._students()
        id_column = max(
            self._platform.ids,
            key=lambda column: sum(plain_form(self._id(row, column)) in by_id for row in rows),
        )
        absent, waiting, entered, scaled, matched = [], [], 0, set(), set()
        for row in rows:
            user = self._id(row, id_column)
            name = " ".join(self.sheet.get(row, column) for column in self._platform.names).strip()
            marks = (by_exact_id.get(user) or by_id.get(plain_form(user))) if user else None
            if marks is None:
                absent.append(f"{name} ({user})")
                continue
            matched.add(marks.id)
            if marks.score is None:
                waiting.append(f"{name} ({user})")
                continue
            score, maximum = marks.score, self._maximum(self._at, row)
            if maximum and marks.out_of and maximum != marks.out_of:
                score = round(score * maximum / marks.out_of, 2)
                scaled.add(f", scaled from {marks.out_of} points to its {maximum}")
            row[self._at] = self.sheet.number(tidy_number(score))
            entered += 1
        unknown = [f"{m.name} ({m.id or 'no id'})" for m in everyone if m.id not in matched]
        column = quoted(self.sheet.header[self._at])
        lists = {
            "in the gradebook, but not in the marks": absent,
            "in the marks, but not in the gradebook": unknown,
            "not entered, since a person must finish marking": waiting,
        }
        return [
            Notice(f"entered {entered} of {len(rows)} totals in the column {column}", *scaled),
            *(Notice(f"{words}: {'; '.join(names)}") for words, names in lists.items() if names),
        ]

    def _students(self) -> list[list[str]]:
        """Canvas has rows with no id above them, such as the points possible."""
        return [row for row in self.sheet.rows if self.sheet.get(row, self._platform.ids[0])]

    def _id(self, row: list[str], column: str) -> str:
        cell = self.sheet.get(row, column)
        return re.sub(r"^\D+", "", cell) if column == "identifier" else cell  # "Participant 101"

    def _maximum(self, at: int, student: list[str]) -> float | None:
        if self._platform is MOODLE:
            return read_number(self.sheet.get(student, "maximum_grade"))
        if self._platform is BLACKBOARD:
            match = _BLACKBOARD_MAXIMUM.search(self.sheet.header[at])
            return read_number(match[1]) if match else None
        rows = (
            r for r in self.sheet.rows if heading(self.sheet.get(r, "student")) == "points_possible"
        )
        return next((read_number(row[at]) for row in rows), None)

    def _chosen_column(self, wanted: str, out_of: float) -> int:
        header, students = self.sheet.header, self._students()
        columns = [
            at
            for at, cell in enumerate(header)
            if re.fullmatch(self._platform.marks, heading(cell))
        ]
        if not columns:
            return self.sheet.place_of(wanted or NEW_COLUMN)
        if wanted:
            titles = {at: heading(re.sub(r"\(\d+\)\s*$|\[.*", "", header[at])) for at in columns}
            choices = [
                [at for at in columns if titles[at] == heading(wanted)],
                [at for at in columns if heading(wanted) in heading(header[at])],
            ]
        else:
            empty = [at for at in columns if all(read_number(row[at]) is None for row in students)]
            choices = [
                columns,
                [at for at in columns if _OUR_ASSIGNMENTS.search(header[at])],
                [at for at in empty if self._maximum(at, header) == out_of],
            ]
        for choice in choices:
            if len(choice) == 1:
                return choice[0]
        names = ", ".join(quoted(header[at]) for at in columns)
        raise InputError(
            f"say which column of {self._path} to fill with ", Setting("column"), f": {names}"
        )
