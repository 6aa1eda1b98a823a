"""Tell the teacher's cells from c3's, and work out the marks that follow from both.

Each row of the sheet names its revision, and the record keeps every revision. A cell that differs
from its revision was edited. Only edits are taken in, so an older copy of the sheet undoes nothing.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from c3.solver.classroom.grading.marks import (
    Marks,
    Points,
    read_hand_mark,
    read_maximum,
    read_number,
    read_total,
)
from c3.solver.classroom.grading.records import Cells, Revision, StudentRecord, TypedCell
from c3.solver.classroom.grading.spreadsheet import Spreadsheet, is_same_cell, plain_form
from c3.solver.system.sheets import heading

BY_HAND = "_by_hand"
REMARK, COPY = "remark_for_student", "copy"
FIRST_COLUMNS = ("score", "out_of", "page", "id")  # After the name and the checks.
LAST_COLUMNS = (REMARK, COPY, "lateness", "other_files", "flags", "revision")
OWN_COLUMNS = ("name", *FIRST_COLUMNS, *LAST_COLUMNS)

UNKNOWN_WORK = "unknown"  # In place of a digest. It matches no work that was read.
BETWEEN_FLAGS = " / "  # LibreOffice would split the cell at a semicolon.
BETWEEN_EDITS = " | "  # Two copies of the sheet differ in a cell, and it keeps both texts.
CONFIRM = "delete this flag to confirm it"

_OUR_FLAG = re.compile(r"waits for .*|.+ (was typed|is typed|is not|has two marks)\b.*")


# From the sheet to the record


def match_rows(sheet: Spreadsheet, students: Sequence[StudentRecord]) -> dict[str, list[str]]:
    """Each student's row, by their folder, wherever it was moved to. The best matches go first."""
    columns = "page", "id", "name", "revision"
    owners: dict[tuple[str, str], set[int]] = defaultdict(set)
    for index, student in enumerate(students):
        for revision in student.revisions:
            for cells in (revision.cells, revision.typed, {"revision": str(revision.number)}):
                for column in cells.keys() & columns:
                    owners[column, plain_form(cells[column])].add(index)
    matches = []
    for at, row in enumerate(sheet.rows):
        keys = [(column, plain_form(sheet.get(row, column))) for column in columns]
        agreeing: dict[int, set[str]] = defaultdict(set)
        for column, cell in keys:
            for index in owners.get((column, cell), ()) if cell else ():
                agreeing[index].add(column)
        for index, same in agreeing.items():
            is_namesake = same == {"name"} and sheet.get(row, "id") and students[index].id
            if not is_namesake:
                matches.append((-len(same), at, index))
    rows: dict[str, list[str]] = {}
    taken = set()
    for _, at, index in sorted(matches):
        if at not in taken and students[index].folder not in rows:
            taken.add(at)
            rows[students[index].folder] = sheet.rows[at]
    return rows


def take_edits(student: StudentRecord, row: Cells, points: Points) -> list[str]:
    """Take in what was typed in the row. Return the columns in which it is out of date."""
    worth = _worth_of_columns(student, points)
    names = {heading(name): name for name in (*student.typed, *worth, *OWN_COLUMNS)}
    row = {names.get(heading(column), column): cell for column, cell in row.items() if column}
    number = plain_form(row.pop("revision", ""))
    base = next((one for one in student.revisions if str(one.number) == number), None)
    is_known = base is not None
    if base is None:  # Without its revision, a row can add to the record but take nothing away.
        base = Revision(0, student.revisions[-1].work, student.revisions[-1].cells)
    if "flags" in row:
        ours = _flags_in(base.cells.get("flags", ""))
        if is_known:
            _confirm(student, [flag for flag in ours if flag not in row["flags"]], base, worth)
        row["flags"] = _without(ours, row["flags"])
    for column in base.typed.keys() - row.keys() - {*worth, *OWN_COLUMNS}:
        row[column] = ""  # The teacher deleted a column of their own. One of c3's comes back.

    had_total = "score" in student.typed
    for column, cell in row.items():
        if _is_edit(cell, column, base):
            may_be_ours = not is_known and _was_ours(cell, column, student)
            if column in worth or not may_be_ours:
                text = "" if column in worth and cell.lower() == "not judged" else cell
                edit = TypedCell(text, base.work, float(worth.get(column, 0)), may_be_ours)
                _merge(student, column, edit, base)
        elif column in student.typed and cell.lower() == student.typed[column].text.lower():
            student.typed[column].text = cell  # A mended capital letter is no new mark.
    if not had_total:
        _forget_a_plain_sum(student, points)
    return [c for c, text in student.typed_cells.items() if not is_same_cell(row.get(c, ""), text)]


def adopt_row(student: StudentRecord, row: Cells, ours: Cells, points: Points) -> None:
    """Take in a row that is in no record: the teacher added it, or its record was lost."""
    cells = {heading(column): cell for column, cell in row.items()}
    if not cells.get("page"):
        student.revisions.append(Revision(0, student.graded.work, ours))
        take_edits(student, row, points)
        return
    no_marks = "name", "out_of", "page", "lateness", "other_files"  # Taken to be as c3 left them.
    ours = ours | {column: cells.get(column, "") for column in no_marks}
    flags = filter(_OUR_FLAG.fullmatch, _flags_in(cells.get("flags", "")))
    student.revisions.append(Revision(0, UNKNOWN_WORK, ours | {"flags": BETWEEN_FLAGS.join(flags)}))
    take_edits(student, row, points)
    for column in student.typed.keys() & {*student.graded.marks.verdicts, "score"}:
        student.typed[column].may_be_ours = True


def _worth_of_columns(student: StudentRecord, points: Points) -> dict[str, float]:
    """What a mark is out of, in each column that takes one."""
    marks = marks_of(student, points)
    worth = {mark.check: mark.out_of for mark in marks.checks + marks.parts}
    worth |= {mark.check + BY_HAND: mark.out_of for mark in marks.checks}
    return worth | {"score": marks.out_of}


def _flags_in(cell: str) -> list[str]:
    """Format 2 put semicolons between them."""
    return [flag.strip() for flag in re.split(f";|{BETWEEN_FLAGS}", cell) if flag.strip()]


def _without(flags: list[str], cell: str) -> str:
    """The teacher's own words, in a cell that may also hold these flags."""
    for flag in flags:
        cell = cell.replace(flag, "", 1)
    return cell.strip("/; ")


def _confirm(
    student: StudentRecord, deleted: list[str], base: Revision, worth: dict[str, float]
) -> None:
    for flag in deleted:
        column = flag.rpartition(" was typed ")[0]
        if column in student.typed and student.typed[column].text == base.typed.get(column):
            student.typed[column] = TypedCell(base.typed[column], base.work, worth.get(column, 0))
        elif flag.startswith("a total of "):
            student.confirmed = flag


def _is_edit(cell: str, column: str, base: Revision) -> bool:
    ours = "" if column == "flags" else base.cells.get(column, "")
    return not is_same_cell(cell, base.typed.get(column, ours))


def _was_ours(cell: str, column: str, student: StudentRecord) -> bool:
    return any(is_same_cell(cell, one.cells.get(column, "")) for one in student.revisions)


def _merge(student: StudentRecord, column: str, edit: TypedCell, base: Revision) -> None:
    """The edit has no text if the teacher emptied the cell."""
    present = student.typed_cells.get(column, "")
    since = [one.typed.get(column, "") for one in student.revisions if one.number > base.number]
    taken = [text for cell in since for text in (cell, *cell.split(BETWEEN_EDITS))]
    if edit.text and any(is_same_cell(edit.text, text) for text in taken):
        return  # An earlier run took this edit in.
    if not present or is_same_cell(present, base.typed.get(column, "")):
        student.typed.pop(column, None)
        if edit.text:
            student.typed[column] = edit
    elif edit.text:
        student.typed[column].text += BETWEEN_EDITS + edit.text


def _forget_a_plain_sum(student: StudentRecord, points: Points) -> None:
    """A teacher who only added the marks up has not overridden the total."""
    if total := student.typed.pop("score", None):
        marks = marks_of(student, points)
        if marks.score is None or read_total(total.text, marks.out_of) != marks.score:
            student.typed["score"] = total


# From the record to the marks


def marks_of(student: StudentRecord, points: Points) -> Marks:
    """c3's marks with these points, and with what the teacher typed."""
    marks, typed = student.graded.marks.weighted(points), student.typed_cells
    marks.id, marks.name = student.id, typed.get("name", marks.name)
    marks.remark = typed.get(REMARK, "")

    def counts(column: str, mark: float | None, needed: str, out_of: float) -> bool:
        """Flag a cell that needs a look. A mark that is only out of date still counts."""
        cell = student.typed[column]
        if BETWEEN_EDITS in cell.text:
            marks.flags.append(f"{column} has two marks from two copies of the sheet: keep one")
        elif mark is None:
            marks.flags.append(f"{column} is not {needed}")
        elif cell.may_be_ours:
            marks.flags.append(f"{column} was typed by you or left by c3: {CONFIRM}")
        elif cell.work != student.graded.work:
            marks.flags.append(f"{column} was typed for earlier work")
        elif cell.out_of not in (0, out_of) and read_number(cell.text):  # Not a share.
            marks.flags.append(f"{column} was typed when it was out of {cell.out_of:g}")
        return mark is not None and not cell.may_be_ours

    for mark in marks.checks + marks.parts:
        if column := next((c for c in (mark.check + BY_HAND, mark.check) if c in typed), None):
            by_hand = read_hand_mark(typed[column], mark.out_of)
            if counts(column, by_hand, f"pass or fail or 0 to {mark.out_of:g}", mark.out_of):
                mark.by_hand = by_hand
            else:
                mark.unread = True
    if "out_of" in typed:
        marks.hand_out_of = read_maximum(typed["out_of"])
        if marks.hand_out_of is None:
            marks.flags.append("out_of is not a plain number above 0")
            marks.held = True
    if "score" in typed:
        total = read_total(typed["score"], marks.out_of)
        if counts("score", total, "a number", marks.out_of):
            marks.flags.append("score is typed by hand")
            marks.hand_score = total
        else:  # Such as "excused". c3's total must not take its place.
            marks.held = True
    if marks.score is not None and not 0 <= marks.score <= marks.out_of:
        flag = f"a total of {marks.score} is not from 0 to {marks.out_of}: {CONFIRM}"
        if flag != student.confirmed:
            marks.flags.append(flag)
            marks.held = True
    if marks.held:
        marks.hand_score = None
    return marks
