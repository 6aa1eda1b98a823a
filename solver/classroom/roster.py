"""A class's teams, from a CSV file.

A roster has a row for each team. A list of user names, such as an export of GitHub Classroom, has a
row for each student, and is first turned into one with a row for each repository.
"""

import difflib
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from c3.solver.arena.agents import rust
from c3.solver.arena.agents.registry import command_of
from c3.solver.errors import InputError, Setting, quoted
from c3.solver.system.sheets import OPEN_QUOTE, Row, Sheet, heading, read_sheet

MAX_ROSTER_BYTES = 1 << 20
MAX_TEAMS = 500
MAX_NAME_LENGTH = 64
SHOWN_FAULTS = 20

TOURNAMENT_BRANCH = "tournament"
DEFAULT_BRANCH = "HEAD"  # Git's name for whichever branch a repository has as its default.
NO_REPO = "(no repository)"  # Fails to fetch, so that the student still shows in the results.

# The columns of a list of user names.
USER, REPO, GROUP = "username", "student_repository_url", "group_name"
_OTHER_NAMES_OF_USER = ("github_username", "gitlab_username", "user_name")

_YES = ("yes", "y", "true", "1", "x")
_NO = ("", "no", "n", "false", "0")
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")

Cells = dict[str, str]  # A row, by column.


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
    repo: str = ""  # A pattern, in which {username} stands for a row's cell in that column.


NO_DEFAULTS = Defaults()


def read_roster(
    path: Path, defaults: Defaults = NO_DEFAULTS, *, playing: bool = True
) -> list[Team]:
    """The teams, or one InputError with every bad row.

    Unless they are `playing` each other, one team is enough, and it needs no agent.
    """
    sheet = _roster_sheet(path, defaults, playing)
    header = sheet.header.cells
    rows, faults = {}, {}
    for row in sheet.rows:
        try:
            rows[row.number] = _with_repo(_cells_of(row, sheet), defaults.repo)
        except InputError as error:
            faults[row.number] = str(error)
    if lists_users := "team" not in header or REPO in header:
        rows = _by_repository(rows)

    teams: dict[str, tuple[int, Team]] = {}
    for number, cells in rows.items():
        try:
            _check_name(cells.get("team", ""), lists_users or bool(defaults.repo))
            team = _team(cells, defaults, playing)
            # Names become file names, which may ignore case.
            first_number, first = teams.setdefault(team.team.lower(), (number, team))
            is_team_mate = USER in header and team.repo and team == first
            if first_number != number and not is_team_mate:
                raise InputError(f"the team name {team.team} is already in row {first_number}")
        except InputError as error:
            faults[number] = str(error)
    if faults:
        shown = sorted(faults)[:SHOWN_FAULTS]
        raise InputError("\n".join(f"{path}, row {number}: {faults[number]}" for number in shown))
    if not (least := 2 if playing else 1) <= len(teams) <= MAX_TEAMS:
        raise InputError(f"a roster has {least} to {MAX_TEAMS} teams, but {path} has {len(teams)}")
    return [team for _, team in teams.values()]


# The header


def _roster_sheet(path: Path, defaults: Defaults, playing: bool) -> Sheet:
    """Its header holds the names of the columns as this module spells them."""

    def is_header(cells: list[str]) -> bool:
        has_more = len({*cells} & {*Team._fields}) > 1 or bool(defaults.repo)
        return ("team" in cells and has_more) or USER in _with_user_column(cells)

    sheet = read_sheet(path, is_header, max_bytes=MAX_ROSTER_BYTES)
    if sheet is None:
        raise InputError(
            f"{path} needs a header row with the column team, and agent or repo; "
            f"or with the column {USER}"
        )
    header = _with_user_column(sheet.headings)
    if fault := _header_fault(header):
        raise InputError(f"{path}, row {sheet.header.number}: {fault}")
    if defaults.repo:
        _check_pattern(defaults.repo, header, path)
    elif not {"agent", "dir", "repo", REPO} & {*header} and USER in header:
        example = ", a pattern such as git@example.com:class/work-{username}.git"
        raise InputError(f"{path} names no repositories; give ", Setting("repo"), example)
    if playing and not ({"agent", "adapter"} & {*header} or defaults.agent or defaults.adapter):
        advice = "; add one, or give ", Setting("agent"), " or ", Setting("adapter")
        raise InputError(f"{path} has no column agent", *advice)
    return sheet._replace(header=sheet.header._replace(cells=header))


def _with_user_column(header: list[str]) -> list[str]:
    """The header, with the column of user names called USER."""
    found = next((name for name in (USER, *_OTHER_NAMES_OF_USER) if name in header), None)
    return [USER if name == found else name for name in header]


def _header_fault(header: list[str]) -> str | None:
    """Other columns are ignored, but a misspelt one of ours would change results in silence."""
    others = [name for name in header if name not in Team._fields]
    for name in (*Team._fields, REPO):
        if header.count(name) > 1:
            return f"the column {name} stands twice"
    for name in Team._fields:
        if name not in header and (near := difflib.get_close_matches(name, others, cutoff=0.85)):
            return f"the column {quoted(near[0])} looks like {name}; rename it, either way"
    return None


def _check_pattern(pattern: str, header: list[str], path: Path) -> None:
    names = _PLACEHOLDER.findall(pattern)
    if not names or any(_column_named(name, header) not in header for name in names):
        example = USER if USER in header else "team"
        raise InputError(
            Setting("repo"), f" must name a column of {path} in braces, such as {{{example}}}"
        )


def _column_named(placeholder: str, header: list[str]) -> str:
    """The column that a pattern means. Empty braces mean the user name, or else the team's."""
    name = heading(placeholder)
    if name not in header and name in ("", "user", "team", USER, *_OTHER_NAMES_OF_USER):
        return USER if USER in header else "team"
    return name


# The rows


def _cells_of(row: Row, sheet: Sheet) -> Cells:
    header = sheet.header.cells
    if row.open_quote or any(map(partial(_holds_a_row, sheet), header, row.cells)):
        raise InputError(OPEN_QUOTE)
    if any(row.cells[len(header) :]):
        raise InputError("more cells than the header; quote a cell that holds the separator")
    cells = dict.fromkeys(header, "") | dict(zip(header, row.cells, strict=False))
    if USER in cells:
        cells[USER] = cells[USER].removeprefix("@")
    return cells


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


def _with_repo(cells: Cells, pattern: str) -> Cells:
    """Fill in the repository, unless the row has one or is the teacher's own entry."""
    agent = cells.get("agent")
    is_teachers = agent and (_is_built_in(agent) or _flag(cells, "reference"))
    if not pattern or is_teachers or cells.get("repo") or cells.get(REPO):
        return cells

    def cell_for(placeholder: re.Match[str]) -> str:
        cell = cells[column := _column_named(placeholder[1], [*cells])]
        if not re.fullmatch(r"\w[\w.-]*", cell):
            raise InputError(f"the {column} {quoted(cell)} cannot be part of a repository's name")
        return cell

    return cells | {"repo": _PLACEHOLDER.sub(cell_for, pattern)}


def _by_repository(rows: dict[int, Cells]) -> dict[int, Cells]:
    """One row for each repository: a group has a row for each member, of which the first counts."""
    repos = {number: row.get("repo") or row.get(REPO, "") for number, row in rows.items()}
    members = Counter(repos.values())
    groups = {repos[number]: _as_name(row.get(GROUP, "")).lower() for number, row in rows.items()}
    namesakes = Counter(groups.values())
    teams, seen = {}, set()
    for number, row in rows.items():
        repo = repos[number]
        if repo and repo in seen and not row.get("team"):
            continue
        seen.add(repo)
        repo_name = repo.rstrip("/").rpartition("/")[2].removesuffix(".git")
        user = row.get(USER, "") if members[repo] == 1 or not repo else ""
        group = _as_name(row.get(GROUP, ""))
        name = (group if namesakes[group.lower()] == 1 else "") or user or _as_name(repo_name)
        is_local = row.get("agent") or (row.get("dir") and REPO not in row)
        teams[number] = row | {
            "team": row.get("team") or name,
            "repo": repo or ("" if is_local else NO_REPO),
        }
    return teams


def _as_name(text: str) -> str:
    """A group's name is free text, but a team's becomes a file's."""
    unaccented = "".join(
        c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)
    )
    return "_".join(re.findall(r"[A-Za-z0-9][\w-]*", unaccented, re.ASCII))[:MAX_NAME_LENGTH]


def _check_name(name: str, may_be_a_user: bool) -> None:
    """A user name may also start with a digit, and hold hyphens and dots."""
    pattern, start, others = (
        (r"[A-Za-z0-9][\w.-]*", "a letter or digit", "digits, hyphens, dots")
        if may_be_a_user
        else (r"[A-Za-z]\w*", "a letter", "digits")
    )
    if not re.fullmatch(pattern, name, re.ASCII) or len(name) > MAX_NAME_LENGTH:
        raise InputError(
            f"the team name {quoted(name)} must start with {start}, and hold only English "
            f"letters, {others} and underscores, {MAX_NAME_LENGTH} at most"
        )


def _team(row: Cells, defaults: Defaults, playing: bool) -> Team:
    cells = {name: row.get(name, "") for name in Team._fields}
    if cells["repo"] or not cells["agent"]:  # The rest are the teacher's own entries.
        given = defaults._asdict() | {"adapter": "yes" if defaults.adapter else "", "repo": ""}
        cells |= {name: value for name, value in given.items() if not cells[name]}
    if any("\0" in cell for cell in cells.values()):
        raise InputError("a cell holds a NUL character")
    adapter = _flag(cells, "adapter")
    agent = cells["agent"] or (rust.AGENT_SPEC if adapter else "")
    if not agent and (playing or not (cells["repo"] or cells["dir"])):
        raise InputError(f"{cells['team']} has no agent")
    if agent and _is_built_in(agent) and cells["repo"]:
        raise InputError(
            f"the agent {agent} is c3's own, so none of the repository's code would play; "
            f"name the team's file, such as {agent}.py, or leave repo empty"
        )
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


def _is_built_in(agent: str) -> bool:
    """InputError if it is no agent at all."""
    return command_of(agent, Path()) is None


def _flag(cells: Cells, column: str) -> bool:
    value = cells.get(column, "").lower()
    if value not in (*_YES, *_NO, column):
        raise InputError(f"{column} must be yes, no or empty, not {quoted(cells[column])}")
    return value not in _NO
