"""The explorer as static files, for any host. `browser.py` is what then runs.

Whatever is fetched is named by its digest, so a cache never mixes two versions of a site.
"""

import gzip
import hashlib
import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from c3.cli.web import browser
from c3.cli.web.page import HERE, SHARED, every_board, render_page
from c3.cli.web.pyodide import licence_notices, pyodide_files
from c3.solver.errors import InputError, Setting
from c3.solver.evaluation.book import Book, board_of, book_path, shipped_book
from c3.solver.evaluation.stores import Stores
from c3.solver.games.game import Game, usual_game
from c3.solver.native.code_cache import source_of, with_imports
from c3.solver.native.webassembly import Recipe, webassembly
from c3.solver.search.calls import Shape, shape_of
from c3.solver.search.engines import engine_for
from c3.solver.system.files import whole_file
from c3.solver.tables.table import Folder, Table
from c3.store.lmdb_file import LmdbFile

CONTENTS = "c3-site.json"  # Lists what c3 wrote, so that it replaces nothing else.
PURE_PACKAGES = ["msgpack", "lazy_loader"]
LONGEST_TUNED_LINE = 4  # A game with longer lines shares one kernel, which is a little slower.

Files = dict[str, bytes]  # By their paths in the site.


class Site(NamedTuple):
    files: int
    size: int  # In bytes.
    has_own_book: bool


def write_site(
    out: Path,
    extra: Game | None = None,
    pyodide: Path | None = None,
    db: Folder = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Site:
    """All games up to 7x7, and an `extra` board with the user's book. `progress` is of kernels."""
    boards = [board for board in every_board() if board.is_small or board == extra]
    has_own_book = bool(extra and book_path(extra, db).exists())
    files = _page_files()
    _require_replaceable(out, [*files, "index.html", CONTENTS])

    def add(content: bytes) -> dict[str, Any]:
        url = f"files/{hashlib.sha256(content).hexdigest()[:20]}.bin"
        files[url] = content
        return {"url": url, "size": len(content)}

    def add_records(table: Table) -> dict[str, Any]:
        table.check()
        return {key.hex(): add(record) for key, record in LmdbFile(table.path).records()}

    first = {role: add(content) for role, content in pyodide_files(pyodide).items()}
    stores = {name: add_records(table) for name, table in _usual_stores()}
    if extra and has_own_book:
        own = Book(book_path(extra, db), board_of(extra))
        stores[browser.store_name("own book", extra)] = add_records(own)
    kernels, recipes = {}, _recipes(boards)
    for (module, shape), code in webassembly(recipes):
        kernels[browser.kernel_name(module, shape)] = add(code)
        progress(len(kernels), len(recipes))

    larger = [[board.label, board.rows, board.cols] for board in boards if not board.is_small]
    index = {"stores": stores, "kernels": kernels, "larger_boards": larger}
    python = _python_files() | {browser.INDEX: json.dumps(index, sort_keys=True)}
    first["c3"] = add(gzip.compress(json.dumps(python, sort_keys=True).encode(), mtime=0))
    files["index.html"] = render_page(boards, {"first": first}).encode()
    _write(out, files)
    return Site(len(files), sum(map(len, files.values())), has_own_book)


def _page_files() -> Files:
    files = {f"static/{path.name}": path.read_bytes() for path in (HERE / "static").iterdir()}
    for name in ("board.js", "replay.js", "style.css", "replay.css"):
        files[f"shared/{name}"] = (SHARED / name).read_bytes()
    files["licences.txt"] = licence_notices([*PURE_PACKAGES, "numba"]).encode()
    return files | {".nojekyll": b""}  # GitHub Pages then serves the files as they are.


def _usual_stores() -> Iterator[tuple[str, Table]]:
    """What c3 has on any machine: its books, and the tiny tables that it builds on need."""
    with tempfile.TemporaryDirectory() as folder:
        fresh = Stores(folder)
        for board in every_board():
            if table := fresh.table(board):
                yield browser.store_name("table", board), table
            if book := shipped_book(board):
                yield browser.store_name("book", board), book


def _recipes(boards: list[Game]) -> list[Recipe]:
    """Few kernels, each for many boards, since each takes seconds to compile."""
    recipes: list[tuple[str, Shape]] = []
    for board in boards:
        engine = engine_for(board)
        is_favoured = board == usual_game(board.label) or not board.is_small
        shape = shape_of(board, engine.one_board and is_favoured)
        any_line = Shape(shape.stride, 0, shape.wide)
        is_tuned = board.connect <= LONGEST_TUNED_LINE or not board.is_small
        recipes += [(engine.module, shape if is_tuned else any_line)]
        recipes += [("lookahead_kernel", any_line)]
    return [(f"c3.solver.search.{module}", shape) for module, shape in dict.fromkeys(recipes)]


def _python_files() -> dict[str, str]:
    """What the explorer imports, and what a pasted agent may. By their paths in site-packages."""
    [library] = source_of("c3.solver")
    root, public_names = library.parents[1], library.with_suffix(".pyi")
    sources = with_imports(Path(browser.__file__), public_names)
    folders = {folder for path in sources for folder in path.parents if root in folder.parents}
    sources |= {folder / "__init__.py" for folder in folders}
    paths = {f"c3/{path.relative_to(root).as_posix()}": path for path in sources}
    for package in PURE_PACKAGES:
        spec = find_spec(package)
        assert spec and spec.origin
        paths |= {f"{package}/{path.name}": path for path in Path(spec.origin).parent.glob("*.py")}
    return {name: path.read_text(encoding="utf-8") for name, path in paths.items()}


def _written_before(out: Path) -> set[str]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return set(json.loads((out / CONTENTS).read_bytes())["files"]) | {CONTENTS}
    return set()


def _require_replaceable(out: Path, names: list[str]) -> None:
    if out.exists() and not out.is_dir():
        raise InputError(Setting("out"), f" must be a folder, and {out} is a file")
    for name in sorted(set(names) - _written_before(out) - {".nojekyll"}):
        if (out / name).exists():
            raise InputError(Setting("out"), f" would replace {out / name}, which c3 did not write")


def _write(out: Path, files: Files) -> None:
    """The page comes last, so that the old site works until the new one does."""

    def put(name: str, content: bytes) -> None:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        with whole_file(out / name) as file:
            file.write(content)

    def list_contents(names: set[str]) -> None:
        put(CONTENTS, json.dumps({"files": sorted(names)}, indent=1).encode())

    old = _written_before(out) - {CONTENTS}
    list_contents(old | set(files))  # So that a run which is cut short can be repeated.
    for name, content in files.items():
        put(name, content)
    for path in (
        path for folder in ("files", "shared", "static") for path in (out / folder).iterdir()
    ):
        if path.relative_to(out).as_posix() in old - set(files):
            path.unlink()
    list_contents(set(files))
