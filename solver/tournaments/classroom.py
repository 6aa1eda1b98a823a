"""GitHub Classroom's export of an assignment's grades, as the rows of a roster."""

import re
import unicodedata
from collections import Counter

from c3.solver.tournaments.roster_file import MAX_NAME_LENGTH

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
