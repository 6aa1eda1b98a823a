"""Bring a tournament's folder of format 1 or 2 to the present format.

Those formats kept private things among the public ones: the clones, the roster's rows, tokens, and
the last output of an agent that forfeited. Each step here can be stopped and done again, and a
run's RUN file, which says that the run is upgraded, is written last.
"""

import filecmp
import html
import json
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

import msgspec
from jinja2.utils import htmlsafe_json_dumps
from msgspec import Struct

from c3.solver.arena.records import LAST_WORDS
from c3.solver.classroom.censor import HIDDEN, Censor, without_secrets
from c3.solver.classroom.checkout import Builder, roster_secrets
from c3.solver.classroom.roster import Team
from c3.solver.classroom.tournaments.folder import (
    FORMAT,
    GAMES,
    RUN,
    DamagedRunError,
    PinnedTeam,
    Run,
    RunFolder,
    read_json,
    stored_format,
    write_durably,
    write_run,
)
from c3.solver.classroom.tournaments.publishing import ARCHIVE, INDEX, SITE, STANDINGS
from c3.solver.errors import C3Error, Notice, OnNotice
from c3.solver.system.sandbox.scratch import remove_folder

# Where the old files hold free text: in some JSON strings, and in the log on a team's page.
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_JSON_TEXT = re.compile(rf'"(?:detail|result|note)": ?{_STRING}|"printed":\[{_STRING},{_STRING}\]')
_LOG = re.compile(r"(<pre[^>]*>)([^<]*)")
_OLD_LINK, _NEW_LINK = f'href="{GAMES}"', f'href="{SITE}/{GAMES}"'


class OldTeam(Struct):
    team: str
    agent: str
    repo: str
    branch: str
    dir: str
    build: str
    reference: bool
    adapter: bool


class OldCheckout(Struct):
    status: str
    commit: str
    detail: str


class OldRun(Struct):
    """What has changed in RUN since. Its other fields carry over."""

    format: Literal[1, 2]
    started: datetime
    teams: list[OldTeam]
    checkouts: list[OldCheckout]
    finished: bool = False
    show_output: bool = False
    paired_by_name: bool = True  # Never in format 1.

    def __post_init__(self) -> None:
        if len(self.teams) != len(self.checkouts):
            raise ValueError("each team needs one checkout")

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """None if it is damaged."""
        with suppress(DamagedRunError):
            run: Self = read_json(path, cls)
            return run
        return None

    def rows(self) -> list[tuple[Team, OldCheckout]]:
        """In the order in which they were paired."""
        teams = [Team(*msgspec.structs.astuple(team)) for team in self.teams]
        rows = list(zip(teams, self.checkouts, strict=True))
        if self.format == 2 and self.paired_by_name:
            rows.sort(key=lambda row: row[0].team.lower())
        return rows


def migrate(folder: RunFolder, builder: Builder, on_notice: OnNotice) -> None:
    """The folder must be locked. One of the present format is left as it is."""
    with suppress(DamagedRunError, FileNotFoundError):
        stored_format(folder.path / RUN)  # Refuses a newer one, before anything is changed.
    _move_private_files(folder)
    places = [*sorted(folder.path.glob(f"{ARCHIVE}/*/")), folder.path]
    old_runs = {place: OldRun.read(place / RUN) for place in places if _is_old(place / RUN)}
    teams = [team for old in old_runs.values() if old for team, _ in old.rows()]
    secrets = builder.secrets | roster_secrets(teams)
    censor = Censor([], [builder.home, folder.path], [], secrets)

    for place, old in old_runs.items():
        is_live = place == folder.path
        name = _name_of_live_run(folder, old) if is_live else place.name
        _keep_originals(place, folder.logs(name), secrets)
        if _clean_published_files(place, censor, keep_output=bool(old and old.show_output)):
            on_notice(Notice(f"the run of {name} showed a token; renew that token"))
        if is_live and old:
            _give_the_site_its_games(folder, old)
            _note_commits(old, builder)
        if old and (run := _upgraded(place / RUN, old, name, censor)):
            write_run(place / RUN, run)
        elif not is_live:
            (place / RUN).unlink()  # It is damaged, and its original is kept.


def _is_old(path: Path) -> bool:
    """A damaged file may be of any format."""
    try:
        return stored_format(path) < FORMAT
    except DamagedRunError:
        return True
    except (C3Error, FileNotFoundError):
        return False


def _move_private_files(folder: RunFolder) -> None:
    if (clones := folder.path / ".clones").is_dir():
        for built in clones.glob(".*/"):  # Cargo's builds, which are tied to their old path.
            remove_folder(built)
        remove_folder(folder.clones)  # What a stopped move has left.
        shutil.move(clones, folder.clones)
    if (printed := folder.path / ".printed.jsonl").exists():
        shutil.move(printed, folder.printed)


def _name_of_live_run(folder: RunFolder, old: OldRun | None) -> str:
    """The name that its links have, if it has a site."""
    if old is None:
        return "damaged"
    for place in folder.archived():  # It may have been stopped just after it was archived.
        with suppress(DamagedRunError, FileNotFoundError):
            same_start = read_json(place / RUN, Run).started == old.started
            if same_start and filecmp.cmp(place / GAMES, folder.path / GAMES, shallow=False):
                return place.name
    name = folder.site_name()
    if old.finished and name and not (folder.path / ARCHIVE / name / RUN).exists():
        return name
    return folder.new_name(old.started.date())


def _keep_originals(place: Path, logs: Path, secrets: frozenset[str]) -> None:
    """In the private folder, whole but for their tokens."""
    logs.mkdir(parents=True, exist_ok=True)
    for name in (RUN, GAMES):
        if (place / name).is_file() and not (copy := logs / f"original-{name}").exists():
            write_durably(copy, _encoded(without_secrets(_text_of(place / name), secrets)))


def _clean_published_files(place: Path, censor: Censor, keep_output: bool) -> bool:
    """Take out tokens, paths and agents' output. The result says whether there was a token."""
    had_token = False

    def clean(text: str) -> str:
        nonlocal had_token
        censored = censor(text)
        had_token |= censored.count(HIDDEN) > text.count(HIDDEN)
        return censored if keep_output else censored.partition(LAST_WORDS)[0]

    def clean_string(string: re.Match[str]) -> str:
        with suppress(ValueError):
            if (cleaned := clean(text := json.loads(string[0]))) != text:
                return str(htmlsafe_json_dumps(cleaned))
        return string[0]

    def clean_log(log: re.Match[str]) -> str:
        cleaned = clean(text := html.unescape(log[2]))
        return log[0] if cleaned == text else log[1] + html.escape(cleaned)

    def clean_file(text: str) -> str:
        return _JSON_TEXT.sub(lambda field: re.sub(_STRING, clean_string, field[0]), text)

    for path in (place / GAMES, *place.glob(f"{SITE}/*/*.js")):
        _edit(path, clean_file)
    for path in place.glob(f"{SITE}/*.html"):
        _edit(path, lambda text: _LOG.sub(clean_log, clean_file(text)))
    return had_token


def _give_the_site_its_games(folder: RunFolder, old: OldRun) -> None:
    """The site that is up linked to the folder's GAMES, which the next run replaces."""
    if not ((folder.path / SITE).is_dir() and (standings := folder.path / STANDINGS).exists()):
        return
    for place in [folder.path] if old.finished else folder.archived():
        with suppress(FileNotFoundError):
            if filecmp.cmp(place / STANDINGS, standings, shallow=False):
                write_durably(folder.path / SITE / GAMES, (place / GAMES).read_bytes())
                _edit(folder.path / INDEX, lambda text: text.replace(_OLD_LINK, _NEW_LINK))
                return


def _note_commits(old: OldRun, builder: Builder) -> None:
    """So that a team which cannot be reached tonight can play the commit that it has here."""
    for team, checkout in old.rows():
        if checkout.commit and team.team in {path.name for path in builder.clones.glob("*")}:
            builder.note_fetched(team, checkout.commit)


def _upgraded(path: Path, old: OldRun, name: str, censor: Censor) -> Run | None:
    """None if it is damaged. All its pairings play the same layouts, as they did before."""
    with suppress(msgspec.ValidationError, C3Error):
        teams = [
            msgspec.structs.asdict(PinnedTeam.of(team))
            | {"status": checkout.status, "commit": checkout.commit}
            | {"detail": censor(checkout.detail)}
            for team, checkout in old.rows()
        ]
        changes = {"format": FORMAT, "name": name, "layouts_a_cycle": 1, "teams": teams}
        return msgspec.convert(read_json(path, dict) | changes, Run)
    return None


def _edit(path: Path, change: Callable[[str], str]) -> None:
    if path.is_file() and (changed := change(text := _text_of(path))) != text:
        write_durably(path, _encoded(changed))


def _text_of(path: Path) -> str:
    return path.read_bytes().decode(errors="surrogateescape")


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
