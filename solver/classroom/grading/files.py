"""One student's files: copy them to a scratch folder, and find the code among them.

No symbolic link is followed out of them.
"""

import hashlib
import lzma
import os
import re
import shutil
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from c3.solver.classroom.grading.sources import functions_in, helpers_of, lines_of
from c3.solver.errors import InputError
from c3.solver.system.faults import shortages_as_faults
from c3.solver.system.files import disk_name

MODULES = ("connect3board", "gametree", "playgame")
MODES = ("run_two_player_mode", "run_ai_mode")  # The starter's playgame.py leaves them empty.
SHEET = "marks.csv"
REPORT_FILE = "c3-report.json"
MAX_BYTES = 200 << 20
MAX_FILES = 10_000
MAX_ZIP_DEPTH = 3
MAX_NAME_BYTES = 250
MAX_OTHER_BYTES = 1 << 20  # A larger file is a report or a video, which no code needs.
OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz")
CODE_SUFFIXES = (".py", ".rs", ".toml", ".lock")
SHOWN_FILES = 9

# A browser may add "(1)", and a student their number.
_MODULE = re.compile(rf"(?:.*\d)?({'|'.join(MODULES)})(?:\(\d+\)|\d)?\.py")
_AGENT = re.compile(rb"^(def solve\b|solve *=|def \w+\(\s*obs\w*\s*[,:)])", re.MULTILINE)
_CLUTTER = {"__macosx", "__pycache__", "venv", "site-packages", "node_modules", "thumbs.db"}
# What zipfile and its codecs raise for a damaged, encrypted or unusual archive.
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError, EOFError, ValueError)


class Upload(NamedTuple):
    """A file or folder that a student handed in."""

    path: Path
    name: str = ""  # The student's own name for it. With none, its content is what they gave.
    number: int = 0  # A higher one is newer.


def is_clutter(name: str) -> bool:
    return (name.startswith(".") and name not in (".", "..")) or name.lower() in _CLUTTER


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def is_archive(path: Path) -> bool:
    return path.suffix.lower() in (".zip", *OTHER_ARCHIVES) and not path.is_dir()


def is_report(folder: Path) -> bool:
    """Whether c3 wrote marks there."""
    return os.path.exists(folder / REPORT_FILE) or (  # noqa: PTH110 (never raises)
        os.path.exists(folder / SHEET) and any(folder.glob("*/results.json"))  # noqa: PTH110
    )


def module_of(path: Path) -> str | None:
    match = _MODULE.fullmatch(re.sub("[ _-]", "", path.name.lower()))
    return match[1] if match else None


def is_agent(path: Path) -> bool:
    """A Python file with `solve` or a Kaggle agent, or a Rust crate's manifest."""
    if path.suffix.lower() != ".py" or path.is_symlink() or not os.access(path, os.R_OK):
        return path.name == "Cargo.toml"
    with path.open("rb") as file:
        return bool(_AGENT.search(file.read(MAX_OTHER_BYTES).removeprefix(b"\xef\xbb\xbf")))


def tidy(name: str) -> str:
    """Without bytes that are no text, and with accents as one character, unlike a Mac's."""
    with suppress(UnicodeEncodeError):  # Under an ASCII locale, an accent comes as escaped bytes.
        name = name.encode(errors="surrogateescape").decode(errors="replace")
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def _storable(name: str) -> str:
    """With / for the \\ of some Windows tools. A part too long for a disk loses its middle."""
    parts = []
    for part in name.replace("\\", "/").split("/"):
        if len(whole := part.encode(errors="replace")) > MAX_NAME_BYTES:
            half = MAX_NAME_BYTES // 2
            part = (whole[:half] + whole[-half:]).decode(errors="ignore")
        parts.append(part)
    return disk_name("/".join(parts))


def listed(names: Iterable[str]) -> str:
    names = list(map(tidy, names))
    more = f" and {len(names) - SHOWN_FILES} more" if len(names) > SHOWN_FILES else ""
    return ", ".join(names[:SHOWN_FILES]) + more


def files_under(folder: Path) -> Iterator[Path]:
    """Its files and links, in a fixed order, without clutter or a report of c3's."""
    for parent, folders, names in os.walk(folder):
        names += [name for name in folders if Path(parent, name).is_symlink()]
        is_crate = "Cargo.toml" in names
        folders[:] = sorted(
            name
            for name in folders
            if not (is_clutter(name) or is_report(Path(parent, name)))
            if not (is_crate and name == "target")
        )
        paths = (Path(parent, name) for name in sorted(names) if not is_clutter(name))
        yield from (path for path in paths if path.is_symlink() or path.is_file())


def own_folder(path: Path, root: Path) -> str:
    """The folder of a scratch file, as the student has it: a zip file's name is no part of it."""
    inside = re.split(r"(?i)\.zip(?:/|$)", path.parent.relative_to(root).as_posix())[-1]
    return inside or "."


class Quota:
    """How much more may be unpacked: one submission's share, or `times` as much."""

    def __init__(self, times: int = 1) -> None:
        self._most_bytes, self._most_files = times * MAX_BYTES, times * MAX_FILES
        self._bytes = self._files = 0

    def take(self, sizes: list[int]) -> None:
        size, files = self._bytes + sum(sizes), self._files + len(sizes)
        if size > self._most_bytes or files > self._most_files:
            limit = f"{self._most_bytes >> 20:,} MiB or {self._most_files:,} files"
            raise InputError(f"it holds more than the limit of {limit}")
        self._bytes, self._files = size, files


def open_zip(archive: Path) -> zipfile.ZipFile:
    try:  # Many programs write UTF-8 names without the flag that says so.
        return zipfile.ZipFile(archive, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(archive)


@contextmanager
def zip_errors_as_input() -> Iterator[None]:
    try:
        with shortages_as_faults():
            yield
    except InputError:
        raise
    except (FileExistsError, NotADirectoryError, IsADirectoryError):
        raise InputError("the zip file has a file and a folder of one name") from None
    except (*_BAD_ZIP, OSError) as error:
        cause = "needs a password" if "password" in str(error) else f"is damaged ({error})"
        raise InputError(f"the zip file {cause}") from None


def unzip(archive: Path, folder: Path, quota: Quota) -> None:
    """`extract` keeps every name inside the folder, makes no link, and stops at the stated size."""
    with zip_errors_as_input(), open_zip(archive) as opened:
        for member in opened.infolist():
            member.filename = _storable(member.filename)
        members = [m for m in opened.infolist() if not any(map(is_clutter, m.filename.split("/")))]
        quota.take([member.file_size for member in members])
        folder.mkdir(parents=True, exist_ok=True)
        opened.extractall(folder, members)


class ScratchCopy:
    """A student's uploads under their own names, with the zip files among them unpacked."""

    def __init__(self, uploads: Sequence[Upload], root: Path) -> None:
        self.root = root
        self.notes: list[str] = []
        self.unopened: dict[str, int] = {}  # Why an archive was not opened, and its number.
        self._numbers: dict[Path, int] = {}  # Each file's upload.
        self._digests: dict[str, bytes] = {}  # Also of the files that are too large to copy.
        self._quota = Quota()
        with shortages_as_faults():
            for upload in sorted(uploads, key=lambda upload: -upload.number):
                self._add(upload)

    @property
    def work(self) -> str:
        """The same for the same content, however it is named and packed."""
        return hashlib.sha256(b"".join(sorted(self._digests.values()))).hexdigest()[:16]

    @property
    def paths(self) -> list[Path]:
        return list(self._numbers)

    @property
    def other_files(self) -> list[str]:
        """The names of what is not code, such as a Word file."""
        names = (tidy(Path(path).name) for path in self._digests)
        return sorted({name for name in names if not name.lower().endswith(CODE_SUFFIXES)})

    @property
    def identity(self) -> str:
        """Everything about the files that can change a mark."""
        return repr((sorted(self._digests.items()), list(self._numbers.values()), self.unopened))

    def modules(self) -> dict[str, Path]:
        """The file to grade for each Connect 3 module whose copies agree."""
        return {module: paths[0] for module, paths in self.versions().items() if len(paths) == 1}

    def versions(self, picks: str = "") -> dict[str, list[Path]]:
        """For each Connect 3 module that there is, the different copies that may be meant."""
        versions = {}
        for module in MODULES:
            if copies := [path for path in self._numbers if module_of(path) == module]:
                copies = _without_starters(self.picked(copies, picks))
                newest = max(self._numbers[path] for path in copies)
                versions[module] = distinct(p for p in copies if self._numbers[p] == newest)
        return versions

    def picked(self, copies: list[Path], picks: str) -> list[Path]:
        """The least deep of those in a folder or file that `picks` names, if any are. Else all."""
        names = [picks, *re.split(r"[;,]| \+ ", picks)]  # A name may hold a comma itself.
        named = [path for path in copies if any(self._is_named(path, name) for name in names)]
        depth = min((len(path.parts) for path in named), default=0)
        return [path for path in named if len(path.parts) == depth] or copies

    def _is_named(self, path: Path, name: str) -> bool:
        wanted = tidy(name).replace("\\", "/").strip(" /").casefold()
        return f"/{wanted}/" in f"/./{self.name_of(path).casefold()}/"

    def name_of(self, path: Path) -> str:
        return tidy(path.relative_to(self.root).as_posix())

    def describe(self, graded: Iterable[Path], copies: Iterable[Path]) -> list[str]:
        graded = sorted(graded)
        others = [path for path in copies if path not in graded]
        return [
            f"{words} {listed(map(self.name_of, paths))}."
            for words, paths in (("Graded", graded), ("Other copies, not graded:", others))
            if paths
        ]

    def may_hide_newer_code(self, graded: Iterable[Path]) -> bool:
        """Whether an archive that was not opened may hold the files that should be graded."""
        newest = max((self._numbers[path] for path in graded), default=-1)
        return any(number > newest for number in self.unopened.values())

    def _add(self, upload: Upload) -> None:
        source, name, number = upload.path, disk_name(upload.name), upload.number
        if not source.is_dir():
            self._add_file(source, self.root / (name or source.name), number)
            return
        for path in files_under(source):
            copy = self.root / name / path.relative_to(source)
            real = Path(os.path.realpath(path))
            if real.is_relative_to(os.path.realpath(source)) and real.is_file():
                self._add_file(real, copy, number)
            else:
                self.notes.append(f"{tidy(path.name)} is a link, which was not followed.")

    def _add_file(self, source: Path, copy: Path, number: int) -> None:
        if copy.exists() or any(map(Path.is_file, copy.parents)):  # A newer upload has the name.
            self.notes.append(f"An earlier {tidy(copy.name)} was not graded.")
        elif is_zip(copy):
            self._unzip(source, copy, number, 1)
        elif (size := source.stat().st_size) < MAX_OTHER_BYTES or copy.suffix.lower() == ".py":
            self._quota.take([size])
            copy.parent.mkdir(parents=True, exist_ok=True)
            self._keep(shutil.copyfile(source, copy), number)
        else:
            self._note(source, copy, number)

    def _unzip(self, archive: Path, folder: Path, number: int, depth: int) -> None:
        try:
            unzip(archive, folder, self._quota)
        except InputError as error:
            shutil.rmtree(folder, ignore_errors=True)
            self._note(archive, folder, number, f"cannot be opened: {error}")
            return
        for path in list(files_under(folder)):
            if is_zip(path) and depth < MAX_ZIP_DEPTH:
                self._unzip(path.replace(path.with_name(f".{path.name}")), path, number, depth + 1)
            else:
                self._keep(path, number)

    def _keep(self, copy: Path, number: int) -> None:
        self._numbers[copy] = number
        self._note(copy, copy, number)

    def _note(self, source: Path, copy: Path, number: int, fault: str = "") -> None:
        with source.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").digest()
        self._digests[copy.relative_to(self.root).as_posix()] = digest
        if is_archive(copy):
            fault = fault or "was not opened; unpack it first"
            self.unopened[f"{tidy(copy.name)} {fault}."] = number


def distinct(copies: Iterable[Path]) -> list[Path]:
    """One of each content. Of equal copies, it is the one among most of the other modules."""
    versions: dict[object, Path] = {}
    for path in sorted(copies, key=lambda path: (-len(_modules_beside(path)), len(path.parts))):
        versions.setdefault(_content_of(path), path)
    return sorted(versions.values())


def _content_of(path: Path) -> object:
    """With the student's helpers that it imports. A manifest stands for its crate."""
    if path.suffix == ".toml":
        others = [file for file in files_under(path.parent) if file.suffix == ".rs"]
    else:
        others = [file for file in helpers_of(path) if not module_of(file)]
    return tuple(map(lines_of, [path, *others]))


def _modules_beside(path: Path) -> list[Path]:
    return [other for other in path.parent.iterdir() if module_of(other) and other.is_file()]


def _without_starters(copies: list[Path]) -> list[Path]:
    """A starter gives way to a copy that was worked on, unless that has more gaps left to fill."""

    def gaps(path: Path) -> int:
        return list(functions_in(path).values()).count(False)

    worked_on = [path for path in copies if not all(map(_is_starter, _programs_for(path)))]
    return [
        path
        for path in copies
        if path in worked_on
        or not _programs_for(path)  # Nothing tells what it is.
        or all(gaps(other) > gaps(path) for other in worked_on)
    ]


def _programs_for(path: Path) -> list[Path]:
    """The file itself if it is a playgame.py, or else those beside it."""
    programs = [other for other in _modules_beside(path) if module_of(other) == "playgame"]
    return [path] if path in programs else programs


def _is_starter(program: Path) -> bool:
    is_written = functions_in(program)
    return MODES[0] in is_written and not any(map(is_written.get, MODES))
