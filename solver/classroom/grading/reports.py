"""A report folder: `marks.csv`, and for each name a page and Gradescope's `results.json`."""

import csv
import io
import json
import re
from pathlib import Path
from typing import Any

from c3.solver.classroom.grading.connect3.files import MARKS_FILE
from c3.solver.classroom.grading.marks import Line, Marks
from c3.solver.classroom.pages import write_page
from c3.solver.games.position import Position
from c3.solver.system.files import whole_file

PAGE, RESULTS = "report.html", "results.json"
MAX_FOLDER_BYTES = 120

_NOT_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f]')
_RESERVED = re.compile(rf"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|{MARKS_FILE}", re.IGNORECASE)


class Report:
    def __init__(self, folder: Path, names: list[str]) -> None:
        """The folder is made at once, so that a bad one costs no grading."""
        folder.mkdir(parents=True, exist_ok=True)
        self.sheet = folder / MARKS_FILE
        self._folder, self._places = folder, _folder_names(names)
        self._marks: dict[int, Marks] = {}

    def add(self, index: int, marks: Marks) -> None:
        """The files of the name at this index."""
        (folder := self._folder / self._places[index]).mkdir(exist_ok=True)
        write_page("marks.html", folder / PAGE, marks=marks, picture=Position.to_svg)
        with whole_file(folder / RESULTS) as file:
            file.write(json.dumps(gradescope_results(marks), indent=2).encode())
        self._marks[index] = marks

    def write_sheet(self) -> None:
        checks = dict.fromkeys(
            line.check for _, m in sorted(self._marks.items()) for line in m.lines
        )
        rows: list[list[object]] = [["name", *checks, "score", "out_of", "page"]]
        for index, marks in sorted(self._marks.items()):
            verdicts = {line.check: line.verdict for line in marks.lines}
            page = f"{self._places[index]}/{PAGE}"
            cells = (verdicts.get(check, "") for check in checks)
            rows.append(
                [_as_text(marks.name), *cells, marks.score, len(marks.lines), _as_text(page)]
            )
        csv.writer(text := io.StringIO(newline="")).writerows(rows)
        with whole_file(self.sheet) as file:
            file.write(text.getvalue().encode("utf-8-sig"))  # Excel needs the mark to read accents.


def gradescope_results(marks: Marks) -> dict[str, Any]:
    """A point a check. The formats are named, since the top's default would take text for HTML."""
    return {
        "score": marks.score,
        "output": "\n".join([marks.name, *marks.notes]),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": list(map(_gradescope_test, marks.lines)),
    }


def _gradescope_test(line: Line) -> dict[str, Any]:
    test = {"name": line.check, "score": int(bool(line.passed)), "max_score": 1}
    if line.passed is None:  # Gradescope has no status for it.
        return test | {"output": f"Not judged, so a person has to mark it. {line.detail}"}
    return test | {"status": "passed" if line.passed else "failed", "output": line.detail}


def _as_text(cell: str) -> str:
    """A spreadsheet would take these for the start of a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _folder_names(names: list[str]) -> list[str]:
    """One for each that any system takes, and that differs from the others by more than case."""
    taken: dict[str, str] = {}
    for name in names:
        short = name.encode(errors="replace")[:MAX_FOLDER_BYTES].decode(errors="ignore")
        stem = _NOT_IN_FILE_NAMES.sub("_", short).strip(". ") or "_"
        place = stem = f"_{stem}" if _RESERVED.fullmatch(stem) else stem
        number = 1
        while place.casefold() in taken:
            number += 1
            place = f"{stem} ({number})"
        taken[place.casefold()] = place
    return list(taken.values())
