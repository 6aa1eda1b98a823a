"""The files that a run of `grade` writes: the report, a filled gradebook, Gradescope's results."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from c3.solver.arena.agents.registry import COMMAND_PREFIX, AgentSpec
from c3.solver.arena.records import holds_records
from c3.solver.classroom.grading import files
from c3.solver.classroom.grading.feedback import results_file
from c3.solver.classroom.grading.gradebook import Gradebook, read_gradebook
from c3.solver.classroom.grading.marks import Graded, Marks, Points
from c3.solver.classroom.grading.records import Journal, JournalEntry
from c3.solver.classroom.grading.report import Report, locked, recover
from c3.solver.errors import C3Error, InputError, Notice, OnNotice, Setting
from c3.solver.system.files import replace_files, require_replaceable


@dataclass
class Outputs:
    report: Path | None
    gradebook: Path | None
    results: Path | None
    out: Path | None
    column: str
    force: bool
    tell: OnNotice
    points: Points | None = None
    _gradebook: Gradebook | None = None
    _journal: Journal | None = None

    @property
    def filled_gradebook(self) -> Path | None:
        if self.report is None or self.gradebook is None:
            return None
        return self.report / f"{self.gradebook.stem}-filled{self.gradebook.suffix}"

    def check(self, target: AgentSpec) -> None:
        """Refuse to replace an input, or without `force` a file of another kind."""
        if self.gradebook and not self.report:
            raise InputError(
                Setting("gradebook"), " is filled in a copy, which needs ", Setting("report")
            )
        if self.column and not self.gradebook:
            raise InputError(Setting("column"), " needs ", Setting("gradebook"))
        words = os.fspath(target) if isinstance(target, str | os.PathLike) else ""
        inputs = [words, *words.removeprefix(COMMAND_PREFIX).split(), self.gradebook or ""]
        sheet = self.report and self.report / files.SHEET
        written: list[tuple[str, Path | None, Callable[[Path], object]]] = [
            ("results", self.results, lambda path: _is_json_with(path, "tests")),
            ("out", self.out, holds_records),
            ("report", self.filled_gradebook, read_gradebook),
            ("report", self.report, lambda _: True),
            ("report", sheet, lambda _: True),  # The report judges its own sheet.
        ]
        for setting, path, is_of_its_kind in written:
            if path is None:
                continue
            others = [other for _, other, _ in written if other and other is not path]
            if any(os.path.realpath(other) == os.path.realpath(path) for other in others):
                raise InputError(f"{path} is named for two outputs")
            require_replaceable(path, is_of_its_kind, inputs, force=self.force, setting=setting)

    def prepare(self, checks: int) -> Report | None:
        """Open all that will be needed, so that a bad file costs no grading."""
        if self.results and not self.results.exists():
            self._write_no_results("Grading was stopped before its end.")
        if self.report is None:
            return None
        with locked(self.report):
            recover(self.report, self.force, self.tell)
            report = Report(self.report, self.points, self.force)
        if self.gradebook:
            out_of = sum(report.points.values()) or checks
            self._gradebook = Gradebook(self.gradebook, self.column, out_of, report.entered)
        self._journal = Journal.new_in(self.report)
        return report

    def keep(self, graded: Graded) -> None:
        """Until `save`, in case the run is killed."""
        if self._journal:
            self._journal.add(JournalEntry(graded, self.points))

    @contextmanager
    def results_on_failure(self) -> Iterator[None]:
        """Gradescope shows a student nothing but the results, so they must give the cause."""
        try:
            yield
        except C3Error as error:
            if self.results and not _is_json_with(self.results, "tests", filled=True):
                self._write_no_results(f"It could not be graded: {error}.")
            raise

    def save(self, done: list[Graded], is_finished: bool = True) -> list[Marks]:
        if self.report is None:
            everyone = [one.marks.weighted(self.points or {}) for one in done]
            self._write_results(everyone[0])
            return everyone
        notices: list[Notice] = []  # Told only once they are true.
        with locked(self.report):
            # It is read again, since the teacher may have typed meanwhile.
            report = Report(self.report, self.points, self.force, notices.append)
            students, more = list(map(report.update, done)), {}
            if self._gradebook and self.filled_gradebook and is_finished:
                notices += self._gradebook.fill(report.totals(), report.entered, self.force)
                notices.append(Notice(f"the gradebook to import is {self.filled_gradebook}"))
                more[self.filled_gradebook] = self._gradebook.sheet.to_bytes()
            report.save(more)
            if self._journal:
                self._journal.delete()
        everyone = list(map(report.marks_of, students))
        self._write_results(everyone[0])
        flagged = (marks for marks in report.everyone() if marks.flags)
        notices += (Notice(f"{marks.name}: {'; '.join(marks.flags)}") for marks in flagged)
        for notice in (*notices, Notice(f"the marks are in {self.report / files.SHEET}")):
            self.tell(notice)
        return everyone

    def _write_results(self, marks: Marks) -> None:
        if self.results:
            replace_files({self.results: results_file(marks)})

    def _write_no_results(self, reason: str) -> None:
        self._write_results(Marks(f"{reason} A person has to mark it.", []))


def _is_json_with(path: Path, field: str, *, filled: bool = False) -> bool:
    """Whether the file is a JSON object with this field."""
    with suppress(OSError, ValueError), path.open("rb") as file:
        fields = json.loads(file.read(files.MAX_BYTES))
        return isinstance(fields, dict) and (bool(fields.get(field)) if filled else field in fields)
    return False
