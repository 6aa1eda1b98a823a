"""Fill in the gradebook that Canvas, Moodle or Blackboard exported."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from c3.solver.classroom.grading import downloads
from c3.solver.classroom.grading.marks import read_maximum, read_number, tidy_number
from c3.solver.classroom.grading.records import Entered
from c3.solver.classroom.grading.spreadsheet import Spreadsheet, plain_form, read_spreadsheet
from c3.solver.errors import InputError, Notice, Retry, Setting, quoted
from c3.solver.system.sheets import heading


class Total(NamedTuple):
    """A row of the marks sheet."""

    name: str
    ids: list[str]  # The teacher may type several, for a group.
    score: float | None  # None while it waits.
    out_of: float
    platform: str = ""  # The one whose download gave the name and the id.


class Platform(NamedTuple):
    """The headings of its export, as `heading` spells them."""

    name: str
    required: tuple[str, ...]
    ids: tuple[str, ...]  # The first is the id that its downloads use.
    names: tuple[str, ...]
    marks: str  # A pattern for the columns that take marks. Its group is the column's own id.
    maximum: str  # Where it says what a column is out of.
    unmarked: tuple[str, ...] = ("",)  # What it writes in a cell that has no mark.


CANVAS = Platform(
    downloads.CANVAS,
    required=("id", "section"),
    ids=("id", "sis_user_id", "sis_login_id"),
    names=("student", "firstname", "lastname"),
    marks=r"(?!.*(?:current|final|override)_(?:score|points|grade)_\(\d+\)).*\((\d+)\)",
    maximum="its cell in the row Points Possible",
)
MOODLE = Platform(
    downloads.MOODLE,
    required=("identifier", "grade"),
    ids=("identifier", "id_number", "email_address"),
    names=("full_name",),
    marks="(grade)",
    maximum="each Maximum Grade",
    unmarked=("", "-"),
)
BLACKBOARD = Platform(
    downloads.BLACKBOARD,
    required=("username",),
    ids=("username", "student_id"),
    names=("first_name", "last_name"),
    marks=r"(?!(?:weighted_)?total_\[).*\|_?(\d+)",
    maximum="the number in [Total Pts: N]",
    unmarked=("", "needs_grading", "needs_marking", "in_progress"),
)
NEW_COLUMN = "Marks from c3"  # Canvas makes an assignment of a column that it does not know.
ROUNDING = 0.0051  # Platforms export a mark with two decimals.

# The other columns that Canvas exports: who the student is, and their totals.
_CANVAS_OWN = re.compile(
    r"|student|(first|last)name|section|root_account|(sis_user_|sis_login_|integration_)?id"
    r"|.*(current|final|override)_(score|points|grade)(_\(.*\))?"
)
# "A2 [Total Pts: 100 Score] |77"
_BLACKBOARD_MAXIMUM = re.compile(r"\[(?P<label>[^]\d]*)(?P<points>[\d.,\s]*)(?P<kind>[^]]*)] *\|")

# Why a cell is left as it is.
ABSENT = "in the gradebook, but not in the marks"
UNKNOWN = "in the marks, but not in the gradebook"
WAITING = "not entered, since a person must finish marking or confirm the total"
CONTESTED = "not entered, since two rows of the marks are theirs"
UNCLEAR = "not entered, since they fit two students or groups; type the right id in the marks"
RENAMED = "not entered, since the gradebook has another name with that id; if it is theirs, type it"
LOCKED = "not entered, since Moodle says that their grade cannot be changed"
MARKED = "left as they are, since c3 did not enter them"
REPLACED = "replaced, though c3 did not enter them"
CORRECTED = "changed since c3 last entered them, which Moodle takes only in a fresh export"


def read_gradebook(path: Path) -> Spreadsheet | None:
    return read_spreadsheet(path, lambda header: _platform_of(header) is not None)


def _platform_of(header: list[str]) -> Platform | None:
    for platform in (CANVAS, MOODLE, BLACKBOARD):
        has_more = any(_column_id(platform, cell) for cell in header)
        if platform is CANVAS:  # It may have no assignment yet.
            has_more = not set(platform.names).isdisjoint(header)
        if has_more and set(platform.required) <= set(header):
            return platform
    return None


def _column_id(platform: Platform, cell: str) -> str | None:
    """None for a column that takes no marks."""
    match = re.fullmatch(platform.marks, _plain_heading(cell))
    return match[1] if match else None


def _plain_heading(cell: str) -> str:
    """With ordinary brackets in place of full-width ones."""
    return heading(unicodedata.normalize("NFKC", cell))


def _title(cell: str) -> str:
    return re.sub(r"_?(\(\d+\)$|\[.*)", "", _plain_heading(cell))


def _as_in_file_name(name: str) -> str:
    """Without the signs that Moodle drops or changes when it names a folder."""
    return re.sub(r"""[\s_&<>"`|':\\/]""", "", plain_form(name))


class Gradebook:
    def __init__(self, path: Path, column: str, out_of: float, entered: Entered) -> None:
        """`column` is a heading, or a part of one. `out_of` helps to choose among empty ones."""
        sheet = read_gradebook(path)
        platform = _platform_of(list(map(heading, sheet.header))) if sheet else None
        if not (sheet and platform):
            raise InputError(
                f"{path} is no gradebook in CSV form. It needs Canvas's columns Student, ID and "
                "Section; Moodle's Identifier and Grade; or Blackboard's Username and a mark's"
            )
        if platform is MOODLE and sheet.find("scale") is not None:
            raise InputError(
                f"{path} is graded on a scale, so Moodle would skip every number; "
                "set the assignment's grade type to Point, and export it again"
            )
        self.sheet, self._platform, self._path = sheet, platform, path
        # Canvas has rows with no id above the students, such as the points possible.
        self._students = [row for row in sheet.rows if self._id(row, platform.ids[0])]
        labelled = (row for row in sheet.rows if "points_possible" in map(heading, row))
        self._points_row = next(labelled, [""] * len(sheet.header))
        self._at = (
            self._named_column(column, out_of) if column else self._own_column(out_of, entered)
        )
        self._maxima = [self._maximum(row) for row in self._students]

    def fill(self, totals: list[Total], entered: Entered, force: bool = False) -> list[Notice]:
        """Enter each total, and note it in `entered`. The notices name everyone who is left."""
        lists: dict[str, list[str]] = defaultdict(list)
        owners = self._owners(totals, lists)
        title, count, scaled = self.sheet.header[self._at], 0, set()
        key = self._key_in(entered, self._at) or _column_id(self._platform, title) or _title(title)
        history = entered.get(key, {})
        for index, (row, maximum) in enumerate(zip(self._students, self._maxima, strict=True)):
            who, user = self._described(row), self._id(row, self._platform.ids[0])
            if len(owners[index]) != 1:
                lists[CONTESTED if owners[index] else ABSENT].append(who)
                continue
            [total] = owners[index]
            if total.score is None:
                lists[WAITING].append(who)
                continue
            score, cell, before = total.score, row[self._at].strip(), history.get(user, [])
            if maximum != total.out_of:
                score = tidy_number(round(score * maximum / total.out_of, 2))
                scaled.add(f", scaled from {total.out_of} points to its {maximum}")
            if heading(self.sheet.get(row, "grade_can_be_changed")) == "no":
                lists[LOCKED].append(who)
                continue
            if not (self._is_empty(cell) or _is_among(cell, before)):
                if _is_among(cell, [score]):
                    continue  # A person's mark, which agrees.
                lists[REPLACED if force else MARKED].append(f"{who} had {quoted(cell)}")
                if not force:
                    continue
            if self._platform is MOODLE and before and before[-1] != score:
                lists[CORRECTED].append(who)
            row[self._at] = self.sheet.number(score)
            history[user] = [*(one for one in before if one != score), score]
            count += 1
        if count:
            entered.pop(key, None)
            entered[key] = history  # The last is the column that was filled most lately.

        summary = f"entered {count} of {len(self._students)} totals in the column {quoted(title)}"
        notices = [Notice(summary, *sorted(scaled))]
        for cause, names in lists.items():
            advice = ["; to replace them, add ", Retry(force=True)] if cause == MARKED else []
            notices.append(Notice(f"{cause}: {'; '.join(names)}", *advice))
        return notices

    def _is_empty(self, cell: str) -> bool:
        return heading(cell) in self._platform.unmarked

    # Whose row is it?

    def _owners(self, totals: list[Total], lists: dict[str, list[str]]) -> list[list[Total]]:
        """For each student, the totals that are theirs. One of their own comes before a group's."""
        own: list[list[Total]] = [[] for _ in self._students]
        shared: list[list[Total]] = [[] for _ in self._students]
        groups: dict[str, list[int]] = defaultdict(list)
        for index, row in enumerate(self._students):
            if self._platform is MOODLE and (group := self.sheet.get(row, "group")):
                groups[_as_in_file_name(group)].append(index)
        id_tables = self._id_tables(totals)
        for total in totals:
            who = f"{total.name} ({' '.join(total.ids) or 'no id'})"
            is_named_by_moodle = total.platform == MOODLE.name and self._platform is MOODLE
            members = groups.get(_as_in_file_name(total.name), [])
            if members and (is_named_by_moodle or not total.ids):
                if len({self.sheet.get(self._students[i], "group") for i in members}) > 1:
                    lists[UNCLEAR].append(who)
                    continue
                for index in members:
                    shared[index].append(total)
                continue
            tables = id_tables[:1] if total.platform == self._platform.name else id_tables
            for id in total.ids or [""]:
                found = {index for table in tables for index in _look_up(table, id)}
                if len(found) != 1:
                    lists[UNCLEAR if found else UNKNOWN].append(f"{total.name} ({id or 'no id'})")
                    continue
                [index] = found
                if is_named_by_moodle and not self._has_name(self._students[index], total.name):
                    lists[RENAMED].append(who)  # A group's id may equal some student's.
                else:
                    (own if len(total.ids) == 1 else shared)[index].append(total)
        return [mine or ours for mine, ours in zip(own, shared, strict=True)]

    def _id_tables(self, totals: list[Total]) -> list[dict[str, list[int]]]:
        """The students by id, for the kind of id that matches most totals, or each that ties."""
        tables = []
        for column in self._platform.ids:
            tables.append(table := defaultdict[str, list[int]](list))
            for index, row in enumerate(self._students):
                if id := self._id(row, column):
                    table[f"={id}"].append(index)
                    table[plain_form(id)].append(index)
        ids = [id for total in totals for id in total.ids]
        counts = [sum(bool(_look_up(table, id)) for id in ids) for table in tables]
        return [table for table, count in zip(tables, counts, strict=True) if count == max(counts)]

    def _has_name(self, row: list[str], name: str) -> bool:
        """Whether Moodle would give this name to the student's folder."""
        full_name, group = self.sheet.get(row, "full_name"), self.sheet.get(row, "group")
        if not full_name or name == "Participant":  # Blind marking hides the names.
            return not group
        forms = full_name, f"{group}-{full_name}"  # Older versions gave each member a folder.
        return _as_in_file_name(name) in map(_as_in_file_name, forms)

    def _id(self, row: list[str], column: str) -> str:
        cell = self.sheet.get(row, column)
        return re.sub(r"^\D+", "", cell) if column == "identifier" else cell  # "Participant 101"

    def _described(self, row: list[str]) -> str:
        names = filter(None, (self.sheet.get(row, column) for column in self._platform.names))
        return f"{' '.join(names)} ({self._id(row, self._platform.ids[0])})".strip()

    # Which column, and out of what?

    def _mark_columns(self) -> list[int]:
        """For Canvas, also the headings that are not recognised, which the teacher may name."""
        return [
            at
            for at, cell in enumerate(self.sheet.header)
            if _column_id(self._platform, cell)
            or (self._platform is CANVAS and not _CANVAS_OWN.fullmatch(_plain_heading(cell)))
        ]

    def _named_column(self, wanted: str, out_of: float) -> int:
        header, columns, words = self.sheet.header, self._mark_columns(), _plain_heading(wanted)
        found = [at for at in columns if _title(header[at]) == words]
        found = found or [at for at in columns if words in _plain_heading(header[at])]
        if len(found) == 1:
            return found[0]
        has_assignments = any(_column_id(self._platform, cell) for cell in header)
        if found or has_assignments or self.sheet.find(wanted) is not None:
            raise self._which_column(f"{quoted(wanted)} does not name one column for marks")
        return self._new_column(wanted, out_of)

    def _own_column(self, out_of: float, entered: Entered) -> int:
        """The one that c3 filled before, or else the only empty one."""
        columns = self._mark_columns()
        if not columns:
            return self._new_column(NEW_COLUMN, out_of)
        if self._platform is MOODLE:  # A worksheet is for one assignment.
            return columns[0]
        filled = {self._key_in(entered, at): at for at in columns}
        for key in reversed(entered):
            if key in filled:
                return filled[key]
        empty = [
            at
            for at in columns
            if _column_id(self._platform, self.sheet.header[at])
            if all(self._is_empty(row[at]) for row in self._students)
        ]
        if len(empty) > 1:
            empty = [at for at in empty if read_maximum(self._stated(at, [])) == out_of]
        if len(empty) != 1:
            raise self._which_column("c3 picks a column only if it is the only empty one")
        return empty[0]

    def _key_in(self, entered: Entered, at: int) -> str | None:
        """A column that c3 added is known by its title, since it got its id on import."""
        cell = self.sheet.header[at]
        return next(
            (k for k in (_column_id(self._platform, cell), _title(cell)) if k in entered), None
        )

    def _new_column(self, title: str, out_of: float) -> int:
        at = self.sheet.place_of(title)
        self._points_row[at:] = [self.sheet.number(out_of)]
        return at

    def _which_column(self, cause: str) -> InputError:
        names = ", ".join(quoted(self.sheet.header[at]) for at in self._mark_columns())
        advice = f"{cause}; say which column of {self._path} to fill with "
        return InputError(advice, Setting("column"), f": {names}")

    def _stated(self, at: int, student: list[str]) -> str:
        """The column's maximum, as the export spells it."""
        if self._platform is CANVAS:
            return self._points_row[at]
        if self._platform is MOODLE:
            return self.sheet.get(student, "maximum_grade")
        match = _BLACKBOARD_MAXIMUM.search(unicodedata.normalize("NFKC", self.sheet.header[at]))
        if not match:
            return ""
        points, is_english = match["points"].strip(), "total_pts" in heading(match["label"])
        if heading(match["kind"]) == "percentage" and read_number(points) != 100:
            return f"{points} Percentage"  # A number there may be taken as points or as a share.
        if is_english and re.fullmatch(r"\d{1,3}(,\d{3})+", points):
            return points.replace(",", "")  # In English, a comma groups the thousands.
        return points

    def _maximum(self, student: list[str]) -> float:
        stated = self._stated(self._at, student)
        if (maximum := read_maximum(stated)) is None:
            raise InputError(
                f"{self._path} gives the maximum of {quoted(self.sheet.header[self._at])} as "
                f"{quoted(stated)}; {self._platform.maximum} must be a plain number of points "
                "above 0, such as 1000"
            )
        return maximum


def _look_up(table: dict[str, list[int]], id: str) -> list[int]:
    """An exact match comes first, since some ids differ only in case."""
    return table.get(f"={id}") or table.get(plain_form(id), [])


def _is_among(cell: str, scores: list[float]) -> bool:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return False
    return any(abs(number - score) < ROUNDING for score in scores)
