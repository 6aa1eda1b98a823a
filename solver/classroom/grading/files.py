"""One student's files: copy them to a scratch folder, and find the code among them.

No symbolic link is followed out of them.
"""

import errno
import hashlib
import lzma
import os
import re
import shutil
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from c3.solver.errors import InputError

MODULES = ("connect3board", "gametree", "playgame")
SHEET = "marks.csv"
REPORT_FILE = "c3-report.json"
MAX_BYTES = 200 << 20
MAX_FILES = 10_000
MAX_ZIP_DEPTH = 3
MAX_OTHER_BYTES = 1 << 20  # A larger file is a report or a video, which no code needs.
OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz")
SHOWN_FILES = 9

SPARE = re.compile(
    r"(?<![a-z])(backups?|bak|old|copy|draft|starter|template|original|skeleton|provided)(?![a-z])",
    re.IGNORECASE,
)
_FINAL = re.compile(r"(?<![a-z])(final|latest|fixed|updated|resubmi\w+)(?![a-z])", re.IGNORECASE)
_VERSION = re.compile(r"(?<![a-z])(?:v|version|attempt)[ _-]?(\d{1,9})", re.IGNORECASE)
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
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def listed(names: Iterable[str]) -> str:
    names = list(map(tidy, names))
    more = f" and {len(names) - SHOWN_FILES} more" * (len(names) > SHOWN_FILES)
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
        yield
    except InputError:
        raise
    except (FileExistsError, NotADirectoryError, IsADirectoryError):
        raise InputError("the zip file has a file and a folder of one name") from None
    except (*_BAD_ZIP, OSError) as error:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            raise  # No fault of the student's.
        cause = "needs a password" if "password" in str(error) else f"is damaged ({error})"
        raise InputError(f"the zip file {cause}") from None


def unzip(archive: Path, folder: Path, quota: Quota) -> None:
    """`extract` keeps every name inside the folder, makes no link, and stops at the stated size."""
    with zip_errors_as_input(), open_zip(archive) as opened:
        for member in opened.infolist():
            member.filename = member.filename.replace("\\", "/")  # As some Windows tools write.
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
    def identity(self) -> str:
        """Everything about the files that can change a mark."""
        return repr((sorted(self._digests.items()), list(self._numbers.values()), self.unopened))

    def modules(self) -> dict[str, Path]:
        """The file to grade for each Connect 3 module that there is."""
        found = {path: module for path in self._numbers if (module := module_of(path))}
        files: dict[str, Path] = {}
        for path in self.ranked(found):
            files.setdefault(found[path], path)
        return files

    def ranked(self, paths: Iterable[Path], usual_stems: Sequence[str] = ()) -> list[Path]:
        """Copies, the one to grade first. The first line of `rank` that tells two apart decides."""
        paths, by_folder = list(paths), defaultdict(list)
        for path in paths:
            by_folder[path.parent].append(path)
        sizes = {folder: sum(p.stat().st_size for p in own) for folder, own in by_folder.items()}
        counts = {folder: len(set(map(module_of, own))) for folder, own in by_folder.items()}

        def rank(path: Path) -> tuple[object, ...]:
            folder = str(path.parent.relative_to(self.root))
            return (
                -self._numbers[path],
                bool(SPARE.search(folder)),
                -counts[path.parent],
                not _FINAL.search(folder),
                -max(map(int, _VERSION.findall(folder)), default=0),
                len(path.parts),
                -sizes[path.parent],
                path.parent,
                bool(SPARE.search(path.name)),
                not _FINAL.search(path.name),
                path.stem.lower() not in usual_stems,
                len(path.name),
            )

        return sorted(paths, key=rank)

    def describe(self, graded: Iterable[Path], copies: Iterable[Path]) -> list[str]:
        graded = sorted(graded)
        others = [path for path in copies if path not in graded]
        return [
            f"{words} {listed(path.relative_to(self.root).as_posix() for path in paths)}."
            for words, paths in (("Graded", graded), ("Other copies, not graded:", others))
            if paths
        ]

    def may_hide_newer_code(self, graded: Iterable[Path]) -> bool:
        """Whether an archive that was not opened may hold the files that should be graded."""
        newest = max((self._numbers[path] for path in graded), default=-1)
        return any(number > newest for number in self.unopened.values())

    def _add(self, upload: Upload) -> None:
        source, name, number = upload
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
