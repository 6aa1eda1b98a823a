"""A tournament's teams, from a CSV file as a spreadsheet saves it."""

import csv
import difflib
import io
import re
from pathlib import Path
from typing import NamedTuple

from c3.solver.agents import rust
from c3.solver.agents.registry import command_of
from c3.solver.errors import InputError, quoted
from c3.solver.system.arguments import paths_as_input

MAX_TEAMS = 500
MAX_ROSTER_BYTES = 1 << 20
MAX_NAME_LENGTH = 64
DEFAULT_BRANCH = "tournament"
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


def read_roster(path: Path) -> list[Team]:
    """The teams, or one InputError with every bad row."""
    header, rows = _table(path)
    teams: list[Team] = []
    faults = []
    rows_by_name: dict[str, int] = {}
    for number, cells in rows:
        try:
            if any(cells[len(header) :]):
                raise InputError(
                    "more cells than the header; quote a cell that holds the separator"
                )
            team = _team(dict(zip(header, cells, strict=False)))
            # Names become file names, which may ignore case.
            if (earlier := rows_by_name.setdefault(team.team.lower(), number)) != number:
                raise InputError(f"the team name {team.team} is already in row {earlier}")
            teams.append(team)
        except InputError as error:
            faults.append(f"{path}, row {number}: {error}")
    if faults:
        raise InputError("\n".join(faults[:SHOWN_FAULTS]))
    if not 2 <= len(teams) <= MAX_TEAMS:
        raise InputError(f"a roster has 2 to {MAX_TEAMS} teams, but {path} has {len(teams)}")
    return teams


def _table(path: Path) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The header, and the filled rows below it with their numbers. Rows above it are a title."""
    with paths_as_input(), path.open("rb") as file:
        content = file.read(MAX_ROSTER_BYTES + 1)
    if len(content) > MAX_ROSTER_BYTES:
        raise InputError(f"a roster has at most {MAX_ROSTER_BYTES:,} bytes")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f'{path} is not UTF-8 text; save it as "CSV UTF-8"') from None
    for separator in ",;\t|":
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True
        )
        try:
            rows = [
                (number, [cell.strip() for cell in row]) for number, row in enumerate(reader, 1)
            ]
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}") from None
        for number, cells in rows:
            header = [cell.lower() for cell in cells]
            if "team" in header and "agent" in header:
                if fault := _header_fault(header):
                    raise InputError(f"{path}, row {number}: {fault}")
                return header, [row for row in rows[number:] if any(row[1]) and row[1] != cells]
    raise InputError(f"{path} needs a header row with the columns team and agent")


def _header_fault(header: list[str]) -> str | None:
    """Other columns are ignored, but a misspelt one of ours would change results in silence."""
    others = [name for name in header if name not in Team._fields]
    for name in Team._fields:
        if header.count(name) > 1:
            return f"the column {name} stands twice"
        if name not in header and (near := difflib.get_close_matches(name, others, cutoff=0.85)):
            return f"the column {quoted(near[0])} looks like {name}; rename it, either way"
    return None


def _team(row: dict[str, str]) -> Team:
    cells = {name: row.get(name, "") for name in Team._fields}
    name, adapter = cells["team"], _flag(cells, "adapter")
    if not re.fullmatch(f"[A-Za-z][A-Za-z0-9_]{{0,{MAX_NAME_LENGTH - 1}}}", name):
        raise InputError(
            f"the team name {quoted(name)} must start with a letter, and hold only English "
            f"letters, digits and underscores, {MAX_NAME_LENGTH} at most"
        )
    if any("\0" in cell for cell in cells.values()):
        raise InputError("a cell holds a NUL character")
    agent = cells["agent"] or (rust.AGENT_SPEC if adapter else "")
    if not agent:
        raise InputError(f"{name} has no agent")
    command_of(agent, Path())
    return Team(
        name,
        agent,
        cells["repo"],
        cells["branch"] or DEFAULT_BRANCH,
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
