"""Machine code, kept between runs under a digest of all that it was made from."""

import hashlib
import os
import re
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from c3.solver.native import CHOSEN_LANES
from c3.solver.system.files import whole_file

if TYPE_CHECKING:
    from filelock import BaseFileLock

LONGEST_COMPILE_SECONDS = 120
UNUSED_SECONDS = 30 * 24 * 3600  # Then a file is deleted. Another version of c3 may still want it.

_PACKAGE = Path(__file__).parents[2]
_FILE_NAME = re.compile(r"c3\.[\w.<>]+-[0-9a-f]{16}")
# Parsing whole modules to find these would slow every start.
_IMPORT = re.compile(r"^ *(?:from (c3[\w.]*) import (\([^)]*\)|.*)|import (c3[\w.]*))", re.M)


def code_path(name: str, sources: Iterable[Path], *settings: object) -> Path:
    """The name changes with the settings, the sources, and any c3 module that they import."""
    facts = [settings, CHOSEN_LANES, *sorted(map(_fingerprint, with_imports(*sources)))]
    return _folder() / f"{name}-{hashlib.sha256(repr(facts).encode()).hexdigest()[:16]}"


def _folder() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("c3"))


@contextmanager
def sole_compiler(name: str) -> Iterator[None]:
    """Wait for any other process that compiles this, so that its code is there to be loaded."""
    with ExitStack() as held:
        with suppress(OSError):  # A time-out too. Without the lock, work is only done twice.
            held.enter_context(_lock_on(_folder() / "locks" / name))
        yield


@cache
def _lock_on(path: Path) -> "BaseFileLock":
    from filelock import FileLock  # Imported late: code that is cached needs no lock.

    return FileLock(path, timeout=LONGEST_COMPILE_SECONDS)


def read_code(path: Path) -> bytes | None:
    """None if it is missing or damaged. The compressed form ends in a checksum."""
    try:
        code = zlib.decompress(path.read_bytes())
    except (OSError, zlib.error):
        return None
    with suppress(OSError):
        os.utime(path)  # Marks it as in use.
    return code


def save_code(path: Path, code: bytes) -> None:
    """Code that cannot be saved is compiled again next time."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(path) as file:
            file.write(zlib.compress(code))
        for old in path.parent.iterdir():
            if (
                _FILE_NAME.fullmatch(old.name)
                and old.stat().st_mtime < time.time() - UNUSED_SECONDS
            ):
                old.unlink()


def with_imports(*sources: Path) -> set[Path]:
    """These source files, and those of every c3 module that they import, however indirectly."""
    found: set[Path] = set()
    waiting = set(sources)
    while waiting:
        found |= waiting
        waiting = {imported for source in waiting for imported in _imports(source)} - found
    return found


@cache
def _imports(source: Path) -> list[Path]:
    modules = []
    for package, names, module in _IMPORT.findall(source.read_text(encoding="utf-8")):
        modules += [package or module, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
    return [path for module in modules for path in source_of(module)]


@cache
def source_of(module: str) -> list[Path]:
    """Empty for a name that is no module."""
    stem = _PACKAGE.joinpath(*module.split(".")[1:])
    return [path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()]


@cache
def _fingerprint(source: Path) -> bytes:
    return hashlib.sha256(source.read_bytes()).digest()
