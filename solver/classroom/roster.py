"""A class's teams, from a roster or from GitHub Classroom's export."""

import csv
import difflib
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from c3.solver.arena.agents import rust
from c3.solver.arena.agents.registry import command_of
from c3.solver.errors import InputError, Setting, quoted
from c3.solver.system.arguments import paths_as_input

MAX_TEAMS = 500
TOURNAMENT_BRANCH = "tournament"
DEFAULT_BRANCH = "HEAD"  # Git's name for whichever branch a repository has as its default.
SHOWN_FAULTS = 20

_YES = ("yes", "y", "true", "1", "x")
_NO = ("", "no", "n", "false", "0")


class Row(NamedTuple):
    number: int
    cells: list[str]
    open_quote: bool = False  # So it holds the rows below it, up to the next quote or the end.


class Sheet(NamedTuple):
    header: Row  # In lower case, with underscores for spaces.
    rows: list[Row]  # The filled ones below it.
    separator: str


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
    if exported := is_export(header):
        rows = as_roster(rows)
    teams = []
    rows_by_name: dict[str, int] = {}
    for number, row in rows.items():
        try:
            name = _name(row.get("team", ""), exported)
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
        return ("team" in ours and len(ours) > 1) or USER in cells

    sheet = read_sheet(path, is_header)
    if sheet is None:
        raise InputError(
            f"{path} needs a header row with the column team, and agent or repo; "
            f"or GitHub Classroom's, with {USER} and {REPO}"
        )
    if fault := _header_fault(sheet.header.cells):
        raise InputError(f"{path}, row {sheet.header.number}: {fault}")
    return sheet


def _header_fault(header: list[str]) -> str | None:
    """Other columns are ignored, but a misspelt one of ours would change results in silence."""
    if "team" not in header and not is_export(header):
        return (
            f"there is no column {REPO}; in GitHub Classroom, "
            "download the assignment's grades, and not the list of students"
        )
    others = [name for name in header if name not in Team._fields]
    for name in (*Team._fields, REPO):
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
        if re.fullmatch(r"[\w-]+", row.get("team", row.get(USER, ""))):
            if "/" in row.get("repo", row.get(REPO, "")):
                return True
            with suppress(InputError):
                command_of(row.get("agent", ""), Path())
                return True
    return False


def _name(name: str, exported: bool) -> str:
    """GitHub's user names may also hold hyphens, and start with a digit."""
    pattern, start, others = (
        (r"[A-Za-z0-9][\w-]*", "a letter or digit", "digits, hyphens")
        if exported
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


MAX_ROSTER_BYTES = 1 << 20
MAX_NAME_LENGTH = 64
SEPARATORS = ",;\t|"
OPEN_QUOTE = "a quote is never closed, so it takes in the rows below"


def read_sheet(path: Path, is_header: Callable[[list[str]], bool]) -> Sheet | None:
    """The table under the first header, if there is one. Rows above it are a title."""
    lines = io.StringIO(_text_of(path), newline="").readlines()
    readings = []
    for separator in SEPARATORS:
        readings.append(rows := list(_rows(lines, separator)))
        for row in rows:
            header = [cell.lower().replace(" ", "_") for cell in row.cells]
            if not row.open_quote and is_header(header):
                below = (other for other in rows[row.number :] if other.cells != row.cells)
                filled = [other for other in below if any(other.cells) or other.open_quote]
                return Sheet(Row(row.number, header), filled, separator)
    for row in chain(*readings):
        if row.open_quote:
            raise InputError(f"{path}, row {row.number}: {OPEN_QUOTE}")
    return None


def _text_of(path: Path) -> str:
    with paths_as_input(), path.open("rb") as file:
        content = file.read(MAX_ROSTER_BYTES + 1)
    if len(content) > MAX_ROSTER_BYTES:
        raise InputError(f"a roster has at most {MAX_ROSTER_BYTES:,} bytes")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f'{path} is not UTF-8 text; save it as "CSV UTF-8"') from None


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    read = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    lines = [*lines, "\n"]  # So that a quote left open in the last row runs on too.
    reader, number, start = read(lines), 0, 0
    try:
        for number, cells in enumerate(reader, 1):
            own, start = lines[start : reader.line_num], reader.line_num
            row = Row(number, [cell.strip() for cell in cells])
            try:
                if len(own) > 1:
                    next(read(own, strict=True))
            except csv.Error:
                row = row._replace(open_quote=True)
            yield row
    except csv.Error:  # A cell of over 128 KiB.
        yield Row(number + 1, [], open_quote=True)


REPO, USER, GROUP = "student_repository_url", "github_username", "group_name"
NO_REPO = "(no repository)"  # Fails to fetch, so that the student still shows in the results.

Cells = dict[str, str]


def is_export(header: list[str]) -> bool:
    return REPO in header and USER in header


def as_roster(rows: dict[int, Cells]) -> dict[int, Cells]:
    """One row for each repository: a group has a row for each member, of which the first counts."""
    members = Counter(row.get(REPO) for row in rows.values())
    groups = {row.get(REPO): _as_name(row.get(GROUP, "")).lower() for row in rows.values()}
    namesakes = Counter(groups.values())
    teams, seen = {}, set()
    for number, row in rows.items():
        repo = row.get(REPO, "")
        if repo and repo in seen and not row.get("team"):
            continue
        seen.add(repo)
        repo_name = repo.rstrip("/").rpartition("/")[2].removesuffix(".git")
        user = row.get(USER, "") if members[repo] == 1 or not repo else ""
        group = _as_name(row.get(GROUP, ""))
        name = (group if namesakes[group.lower()] == 1 else "") or user or _as_name(repo_name)
        teams[number] = row | {
            "team": row.get("team") or name,
            "repo": row.get("repo") or repo or ("" if row.get("agent") else NO_REPO),
        }
    return teams


def _as_name(text: str) -> str:
    """A group's name is free text, but a team's becomes a file's."""
    unaccented = "".join(
        c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)
    )
    return "_".join(re.findall(r"[A-Za-z0-9][\w-]*", unaccented, re.ASCII))[:MAX_NAME_LENGTH]
