"""A report folder as a teacher uses it, with made-up results in place of checks."""

import csv
import io

from c3.solver.classroom.grading.marks import Graded, Mark, Marks
from c3.solver.classroom.grading.report import Report, locked

CHECKS = ("winner", "two_player", "tree", "scores", "ai")
POINTS = dict.fromkeys(CHECKS, 20)


def graded(name, verdicts="+++++", id="", work="first", **more):
    passed = ({"+": True, "-": False, "?": None}[sign] for sign in verdicts)
    return Graded(Marks(name, list(map(Mark, CHECKS, passed)), id=id), work, **more)


class Folder:
    def __init__(self, path):
        self.path, self.sheet, self.notices = path, path / "marks.csv", []

    def run(self, *students, points=None, force=False):
        self.notices = []
        with locked(self.path):
            report = Report(self.path, points, force, lambda one: self.notices.append(str(one)))
            for student in students:
                report.update(student)
            report.save({})
        return self.rows()

    def rows(self):
        text = self.sheet.read_text(encoding="utf-8-sig")
        separator = ";" if "name;" in text else ","
        return {row["name"]: row for row in csv.DictReader(io.StringIO(text), delimiter=separator)}

    def totals(self):
        """Those that a gradebook would get."""
        return {total.name: total.score for total in Report(self.path).totals()}

    def type(self, student, separator=",", encoding="utf-8", **cells):
        rows = self.rows()
        rows[student] = rows.get(student, {"name": student}) | cells
        self.save(rows, separator, encoding)

    def save(self, rows, separator=",", encoding="utf-8"):
        """As a spreadsheet saves it, with the rows in another order."""
        columns = dict.fromkeys(column for row in rows.values() for column in row)
        with self.sheet.open("w", encoding=encoding, errors="replace", newline="") as file:
            writer = csv.DictWriter(file, list(columns), delimiter=separator)
            writer.writeheader()
            writer.writerows(reversed(rows.values()))

    def files(self):
        return {path: path.is_file() and path.read_bytes() for path in self.path.rglob("*")}
