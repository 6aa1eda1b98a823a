"""Machine code, kept between runs under a digest of all that it was made from.

Numba's own cache will not do: it overlooks a change to a helper in another file, and fails on a
file that was cut short.
"""

import hashlib
import os
import pickle
import re
import sys
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching, compiler, serialize

from c3.solver.system.files import whole_file

_PACKAGE = Path(__file__).parents[2]
# Parsing whole modules to find these would slow every start.
_IMPORT = re.compile(r"^ *(?:from (c3[\w.]*) import (\([^)]*\)|.*)|import (c3[\w.]*))", re.M)


class CodeCache(caching.NullCache):  # type: ignore[misc]
    """One kernel's code, a file to each signature. What cannot be read or kept is compiled."""

    def __init__(self, name: str, sources: set[Path], options: dict[str, Any]) -> None:
        self._name = name
        self._folder = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("c3"))
        tools = sys.version, numba.__version__, numba.config.OPT, numba.config.BOUNDSCHECK
        self._origin = _digest([tools, options, *map(_fingerprint, sorted(sources))])

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:  # The compressed form ends in a checksum, so damage anywhere shows here.
            pickled = zlib.decompress(self._path(signature, context).read_bytes())
        except (OSError, zlib.error):
            return None
        return compiler.CompileResult._rebuild(context, *pickle.loads(pickled))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # Addresses that hold in this process alone.
            return
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            with whole_file(self._path(signature, result.target_context)) as file:
                file.write(zlib.compress(serialize.dumps(result._reduce())))

    def _path(self, signature: Any, context: Any) -> Path:
        processor = context.codegen().magic_tuple()
        return self._folder / f"{self._name}-{_digest([self._origin, signature, processor])}"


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
    return [path for module in modules for path in _source_of(module)]


@cache
def _source_of(module: str) -> list[Path]:
    """Empty for a name that is no module."""
    stem = _PACKAGE.joinpath(*module.split(".")[1:])
    return [path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()]


@cache
def _fingerprint(source: Path) -> bytes:
    return hashlib.sha256(source.read_bytes()).digest()


def _digest(facts: list[Any]) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
