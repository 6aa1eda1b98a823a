"""A class's teams, from a roster or from GitHub Classroom's export."""

import difflib
import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from c3.solver.agents import rust
from c3.solver.agents.registry import command_of
from c3.solver.errors import InputError, Setting, quoted
from c3.solver.tournaments import classroom
from c3.solver.tournaments.roster_file import MAX_NAME_LENGTH, OPEN_QUOTE, Row, Sheet, read_sheet

MAX_TEAMS = 500
TOURNAMENT_BRANCH = "tournament"
DEFAULT_BRANCH = "HEAD"  # Git's name for whichever branch a repository has as its default.
SHOWN_FAULTS = 20

_YES = ("yes", "y", "true", "1", "x")
_NO = ("", "no", "n", "false", "0")


class Team(NamedTuple):
    """A row of the roster; the fields are its columns."""

    team: str
    agent: str
    repo: str
    branch: str
    dir: str
    build: str
    reference: bool
    adapter: bool


class Defaults(NamedTuple):
    """What fills a roster's empty cells and missing columns."""

    agent: str = ""
    branch: str = ""
    dir: str = ""
    build: str = ""
    adapter: bool = False


NO_DEFAULTS = Defaults()


def read_roster(
    path: Path, defaults: Defaults = NO_DEFAULTS, *, playing: bool = True
) -> list[Team]:
    """The teams, or one InputError with every bad row.

    Unless they are `playing` each other, one team is enough, and it needs no agent.
    """
    sheet = _sheet(path)
    header = sheet.header.cells
    if playing and not ({"agent", "adapter"} & {*header} or defaults.agent or defaults.adapter):
        raise InputError(
            f"{path} has no column agent; add one, or give ",
            Setting("agent"),
            " or ",
            Setting("adapter"),
        )
    faults = {row.number: fault for row in sheet.rows if (fault := _row_fault(row, sheet))}
    rows = {
        number: dict(zip(header, cells, strict=False))
        for number, cells, _ in sheet.rows
        if number not in faults
    }
    if is_export := classroom.is_export(header):
        rows = classroom.as_roster(rows)
    teams = []
    rows_by_name: dict[str, int] = {}
    for number, row in rows.items():
        try:
            name = _name(row.get("team", ""), is_export)
            # Names become file names, which may ignore case.
            if (earlier := rows_by_name.setdefault(name.lower(), number)) != number:
                raise InputError(f"the team name {name} is already in row {earlier}")
            teams.append(_team(row, defaults, playing))
        except InputError as error:
            faults[number] = str(error)
    if faults:
        shown = sorted(faults)[:SHOWN_FAULTS]
        raise InputError("\n".join(f"{path}, row {number}: {faults[number]}" for number in shown))
    if not (least := 2 if playing else 1) <= len(teams) <= MAX_TEAMS:
        raise InputError(f"a roster has {least} to {MAX_TEAMS} teams, but {path} has {len(teams)}")
    return teams


def _sheet(path: Path) -> Sheet:
    def is_header(cells: list[str]) -> bool:
        ours = {*cells} & {*Team._fields}
        return ("team" in ours and len(ours) > 1) or classroom.USER in cells

    sheet = read_sheet(path, is_header)
    if sheet is None:
        raise InputError(
            f"{path} needs a header row with the column team, and agent or repo; "
            f"or GitHub Classroom's, with {classroom.USER} and {classroom.REPO}"
        )
    if fault := _header_fault(sheet.header.cells):
        raise InputError(f"{path}, row {sheet.header.number}: {fault}")
    return sheet


def _header_fault(header: list[str]) -> str | None:
    """Other columns are ignored, but a misspelt one of ours would change results in silence."""
    if "team" not in header and not classroom.is_export(header):
        return (
            f"there is no column {classroom.REPO}; in GitHub Classroom, "
            "download the assignment's grades, and not the list of students"
        )
    others = [name for name in header if name not in Team._fields]
    for name in (*Team._fields, classroom.REPO):
        if header.count(name) > 1:
            return f"the column {name} stands twice"
    for name in Team._fields:
        if name not in header and (near := difflib.get_close_matches(name, others, cutoff=0.85)):
            return f"the column {quoted(near[0])} looks like {name}; rename it, either way"
    return None


def _row_fault(row: Row, sheet: Sheet) -> str | None:
    header = sheet.header.cells
    if row.open_quote or any(map(partial(_holds_a_row, sheet), header, row.cells)):
        return OPEN_QUOTE
    if any(row.cells[len(header) :]):
        return "more cells than the header; quote a cell that holds the separator"
    return None


def _holds_a_row(sheet: Sheet, column: str, cell: str) -> bool:
    """Two stray quotes make valid CSV. But a note or a build may well have several lines."""
    later_lines = re.split("[\r\n]+", cell)[1:]
    if column in Team._fields and column != "build":
        return bool(later_lines)
    for line in later_lines:
        row = dict(
            zip(sheet.header.cells, map(str.strip, line.split(sheet.separator)), strict=False)
        )
        if re.fullmatch(r"[\w-]+", row.get("team", row.get(classroom.USER, ""))):
            if "/" in row.get("repo", row.get(classroom.REPO, "")):
                return True
            with suppress(InputError):
                command_of(row.get("agent", ""), Path())
                return True
    return False


def _name(name: str, is_export: bool) -> str:
    """GitHub's user names may also hold hyphens, and start with a digit."""
    pattern, start, others = (
        (r"[A-Za-z0-9][\w-]*", "a letter or digit", "digits, hyphens")
        if is_export
        else (r"[A-Za-z]\w*", "a letter", "digits")
    )
    if not re.fullmatch(pattern, name, re.ASCII) or len(name) > MAX_NAME_LENGTH:
        raise InputError(
            f"the team name {quoted(name)} must start with {start}, and hold only English "
            f"letters, {others} and underscores, {MAX_NAME_LENGTH} at most"
        )
    return name


def _team(row: dict[str, str], defaults: Defaults, playing: bool) -> Team:
    cells = {name: row.get(name, "") for name in Team._fields}
    if cells["repo"] or not cells["agent"]:  # The rest are the teacher's own entries.
        given = defaults._asdict() | {"adapter": "yes" * defaults.adapter}
        cells |= {name: value for name, value in given.items() if not cells[name]}
    if any("\0" in cell for cell in cells.values()):
        raise InputError("a cell holds a NUL character")
    adapter = _flag(cells, "adapter")
    agent = cells["agent"] or (rust.AGENT_SPEC if adapter else "")
    if agent:
        command_of(agent, Path())
    elif playing or not (cells["repo"] or cells["dir"]):
        raise InputError(f"{cells['team']} has no agent")
    return Team(
        cells["team"],
        agent,
        cells["repo"],
        cells["branch"] or (TOURNAMENT_BRANCH if agent else DEFAULT_BRANCH),
        cells["dir"],
        cells["build"] or (rust.BUILD_COMMAND if adapter else ""),
        _flag(cells, "reference"),
        adapter,
    )


def _flag(cells: dict[str, str], column: str) -> bool:
    value = cells[column].lower()
    if value not in (*_YES, *_NO, column):
        raise InputError(f"{column} must be yes, no or empty, not {quoted(cells[column])}")
    return value not in _NO
