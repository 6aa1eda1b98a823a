"""Take the teacher's tokens and paths out of text that may be published."""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from c3.solver.system.sandbox.advice import ADVICE

HIDDEN = "***"
SHORTEST_SECRET = 8  # A shorter name, such as git, is hidden in a URL but not as a word.

_CREDENTIALS = re.compile(
    r"(?<=://)(?:[^/\s]+|[^/\s:]+:(?!\d+/)[^\s@]+)(?=@)"  # A password may hold a slash.
    r"|(?<=token=)[\w.%~-]+"
)
_FOLDERS = re.compile(  # Of an absolute path, up to its last name.
    r"(?:(?<=file://)|(?<![^\s'\"`(\[<=,:]))(?:/|[A-Za-z]:[/\\]+)(?:[\w.@+~%-]+[/\\]+)+(?=[\w.])"
)


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub(HIDDEN, text)


def secrets_in(cells: Iterable[str]) -> set[str]:
    """The tokens and passwords of the URLs in these cells of a roster."""
    return {
        spelling
        for cell in cells
        for credentials in _CREDENTIALS.findall(cell)
        for part in credentials.split(":")
        for spelling in (part, unquote(part))
        if len(spelling) >= SHORTEST_SECRET
    }


def without_secrets(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, HIDDEN)
    return without_credentials(text)


class Censor:
    """Paths in a team's `own` folders become relative, and others keep only their end.

    `private` folders must be named: a pattern cannot tell where a path with spaces ends.
    The `secrets`, and those in the URLs of `cells`, are hidden wherever they stand.
    """

    def __init__(
        self,
        own: Iterable[Path],
        private: Iterable[Path],
        cells: Iterable[str],
        secrets: Iterable[str] = (),
    ) -> None:
        ours = [Path(os.path.expanduser("~")), Path(sys.prefix), Path(__file__).parents[2]]  # noqa: PTH111 (never raises)
        self._places = {
            spelling: stand_in
            for folders, stand_in in (([*private, *ours], "..."), (own, "."))
            for folder in folders
            for spelling in _spellings(folder)
        }
        places = "|".join(map(_as_pattern, sorted(self._places, key=len, reverse=True)))
        self._place = re.compile(rf"({places})(?![\w-])([/\\]?)")
        self._secrets = {*secrets, *secrets_in(cells)}

    def __call__(self, text: str) -> str:
        text = self._place.sub(self._stand_in, without_secrets(text, self._secrets))
        return _FOLDERS.sub(".../", text)

    def for_team(self, text: str) -> str:
        """Not for publishing: c3's advice keeps its path, which the teacher may have to allow."""
        output, mark, advice = text.rpartition(f"\n{ADVICE}")
        if not mark or "\n" in advice:
            return self(text)
        return self(output) + mark + without_secrets(advice, self._secrets)

    def _stand_in(self, match: re.Match[str]) -> str:
        short = self._places[match[1]]
        return "" if short == "." and match[2] else short + match[2]


def _as_pattern(place: str) -> str:
    """One such as /tmp may be part of a relative path. A longer one may follow a flag, as -I."""
    return (r"(?<![\w.])" if place.count("/") == 1 else "") + re.escape(place)


def _spellings(folder: Path) -> set[str]:
    """As programs print it: with or without its links followed, and with either kind of slash."""
    forms = {Path(os.path.abspath(folder)), Path(os.path.realpath(folder))}  # noqa: PTH100 (keeps links)
    return {text for form in forms if form.name for text in (str(form), form.as_posix())}
