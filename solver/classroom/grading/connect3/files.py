"""Which files are a submission's, and which folders are a class's submissions."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from c3.solver.classroom.grading.connect3.unpacking import (
    OTHER_ARCHIVES,
    files_under,
    is_clutter,
    is_zip,
)

MODULES = ("connect3board", "gametree", "playgame")
MARKS_FILE = "marks.csv"

# A browser or a learning platform may add "(1)" or "-1", or put a name and numbers in front.
_FILE = re.compile(rf"(?:.*\d)?({'|'.join(MODULES)})(?:\(\d+\)|\d)?\.py")
# "ann_41_907_playgame.py", where the last number differs from file to file.
_OWNER = re.compile(r"(.*?\d)(?:_\d+)?_(?:connect|game|play)", re.IGNORECASE)
_UPLOAD = re.compile(r"(.+?_\d+)_\d+_.")  # Any file so named, such as "ann_41_908_plan.docx".
_SPARE = re.compile(
    r"(?<![a-z])(backups?|bak|old|copy|draft|starter|template|original|skeleton|provided)(?![a-z])",
    re.IGNORECASE,
)
_PART = re.compile(
    r"(src|source|code|final|new|lib|docs?|documents?|documentation|reports?|planning|analysis"
    r"|images?|screenshots?|tests?|(part|task|v|version|attempt)[ _-]?\d)",
    re.IGNORECASE,
)


class Submission(NamedTuple):
    name: str
    path: Path  # A folder or a zip file.
    prefix: str = ""  # Of its files, where a whole class's lie in one folder.


def module_of(path: Path) -> str | None:
    match = _FILE.fullmatch(re.sub("[ _-]", "", path.name.lower()))
    return match[1] if match else None


def find_code(root: Path) -> tuple[dict[str, Path], list[str]]:
    """The file of each module, and notes on the choice.

    Among copies, the first rule that tells them apart decides: not in a folder named as a spare,
    beside more of the three, less deep, in the folder with more code, under the starter's name.
    """
    found = {path: module for path in files_under(root) if (module := module_of(path))}

    def rank(path: Path) -> tuple[object, ...]:
        beside = [other for other in found if other.parent == path.parent]
        return (
            bool(_SPARE.search(str(path.parent.relative_to(root)))),
            -len({found[other] for other in beside}),
            len(path.parts),
            -sum(other.stat().st_size for other in beside),
            path.parent,
            len(path.name),
        )

    files: dict[str, Path] = {}
    for path in sorted(found, key=rank):
        files.setdefault(found[path], path)

    def listed(paths: list[Path]) -> str:
        return ", ".join(tidy(path.relative_to(root).as_posix()) for path in paths[:9])

    notes = [f"Graded {listed(sorted(files.values()))}."] if files else []
    if others := [path for path in found if path not in files.values()]:
        notes.append(f"Other copies, not graded: {listed(others)}.")
    return files, notes


def class_in(folder: Path) -> list[Submission]:
    """The submissions in a class's folder; none if it is one submission."""
    entries = [entry for entry in sorted(folder.iterdir()) if _may_be_submission(entry)]
    loose = _loose_submissions(folder)
    if len(loose) > 1 or (loose and entries and _is_class(folder, entries)):
        return _with_codeless(folder, sorted(loose + _named(entries)))
    if len(entries) == 1 and entries[0].is_dir() and not any(map(module_of, folder.iterdir())):
        return class_in(entries[0])
    return _with_codeless(folder, _named(entries)) if _is_class(folder, entries) else []


def _with_codeless(folder: Path, found: list[Submission]) -> list[Submission]:
    """A student who handed in only a document still gets a row."""

    def owners(names: Iterable[str]) -> set[str]:
        return {match[1] for match in map(_UPLOAD.match, names) if match}

    names = [path.name for path in folder.iterdir() if not is_clutter(path.name)]
    prefixes = tuple(one.prefix or one.path.name for one in found)
    codeless = owners(names) - owners(name for name in names if name.startswith(prefixes))
    return found + [Submission(tidy(owner), folder, f"{owner}_") for owner in sorted(codeless)]


def _is_class(folder: Path, entries: list[Path]) -> bool:
    people = [e for e in entries if not (_SPARE.search(e.name) or _PART.fullmatch(e.name))]
    unpacked = {entry.name for entry in people if entry.is_dir()}
    people = [entry for entry in people if entry.is_dir() or entry.stem not in unpacked]
    held = [_modules_in(entry) for entry in people]
    with_code = [modules for modules in held if modules]
    if any(map(module_of, folder.iterdir())):
        return len(with_code) > 1  # Beside the teacher's starter files.
    is_scattered = len(with_code) > 1 and sum(map(len, with_code)) == len(set().union(*held))
    return len(people) > 1 and bool(with_code) and not is_scattered


def _loose_submissions(folder: Path) -> list[Submission]:
    matches = (_OWNER.match(path.name) for path in folder.iterdir() if module_of(path))
    prefixes = sorted({match[1] for match in matches if match})
    return [Submission(tidy(prefix), folder, f"{prefix}_") for prefix in prefixes]


def _named(entries: list[Path]) -> list[Submission]:
    uses = Counter(name_of(entry) for entry in entries)
    return [Submission(name_of(e) if uses[name_of(e)] == 1 else tidy(e.name), e) for e in entries]


def holds_code(folder: Path) -> bool:
    return bool(_modules_in(folder))


def name_of(path: Path) -> str:
    path = path.resolve() if path.name in ("", "..") else path
    return tidy(path.name if path.is_dir() else path.stem)


def tidy(name: str) -> str:
    """Without bytes that are no text, and with accents as one character, unlike a Mac's."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def _may_be_submission(entry: Path) -> bool:
    if is_clutter(entry.name):
        return False
    if entry.is_dir():
        return not os.path.exists(entry / MARKS_FILE) or holds_code(entry)  # noqa: PTH110 (never raises)
    return is_zip(entry) or entry.suffix.lower() in OTHER_ARCHIVES


def _modules_in(entry: Path) -> set[str]:
    """An archive is taken to hold all three."""
    paths = list(files_under(entry)) if entry.is_dir() else [entry]
    if any(is_zip(path) or path.suffix.lower() in OTHER_ARCHIVES for path in paths):
        return set(MODULES)
    return set(filter(None, map(module_of, paths)))
