"""The child process in which a submission's code runs. It judges nothing, and imports little.

The student's code can change anything here, so the right answers stay in the grader.
The host obeys the grader's requests, which are lines of JSON, and answers each with one event.

| Request's `do`               | Event                                                          |
|------------------------------|----------------------------------------------------------------|
| `play`, `type`               | `asks` when the program reads its input, `done` when it ends   |
| the name of a probe          | `done`, with a `value` that has one answer for each of `items` |
| any                          | `crashed`, `stopped`, `unreadable` or `needs` (a package),     |
|                              | with a `cause`. The host then ends                             |
"""

import gc
import io
import json
import os
import pickle
import random
import runpy
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from numbers import Real
from types import FrameType, ModuleType
from typing import Any, NoReturn

from c3.solver.system.hosting import explain_closed_imports, take_standard_streams

WALL_FACTOR = 4  # A step's limit is processor time; this many times as long ends one that idles.
SHOWN_FRAMES = 3


class Host:
    def __init__(
        self, root: str, files: dict[str, str], step_seconds: float, right_winner: bool
    ) -> None:
        self._requests, self._events = take_standard_streams()
        self._root, self._step_seconds = root + os.sep, step_seconds
        self._modules = StudentModules(root, files, right_winner)
        self._console = Console(self._ask, self._stop_here)
        self._typed: list[str] = []
        self._doing: object = None
        self._began: tuple[float, float] | None = None
        self._sending = threading.RLock()

    def serve(self, request: dict[str, Any] | None = None) -> NoReturn:
        while True:
            self._obey(request or self._receive())
            request = None

    def watch(self) -> None:
        """In a thread of its own, so that no `except` of the student's can ignore it."""
        while not threading.Event().wait(0.05):
            if not (began := self._began):
                continue
            if time.process_time() - began[0] > self._step_seconds:
                self._stop_here(f"was still running after {self._step_seconds:g} s")
            if time.monotonic() - began[1] > (seconds := WALL_FACTOR * self._step_seconds):
                self._stop_here(f"had not answered after {seconds:g} s")

    def _obey(self, request: dict[str, Any]) -> None:
        self._console.install()
        self._begin_step(None)
        try:
            if request["do"] == "play":
                self._play()
                value = None
            else:
                value = PROBES[request["do"]](request["items"], self._begin_step)
        except BaseException as error:
            self._stop_for(error)
        self._send(event="done", value=value)

    def _play(self) -> None:
        self._modules.forget_program()
        self._typed.clear()
        random.seed(0)
        try:
            runpy.run_path(self._modules.path("playgame"), run_name="__main__")
        except SystemExit as stop:
            if isinstance(stop.code, str):
                sys.stdout.write(stop.code)

    def _ask(self) -> str:
        self._send(event="asks", **self._place(self._stack()))
        request = self._receive()
        if request["do"] != "type":
            # The student's code may catch any exception, so this run cannot be ended.
            # It stays on the stack, and the next one runs on top of it.
            gc.freeze()
            sys.setrecursionlimit(sum(1 for _ in traceback.walk_stack(None)) + 1000)
            self.serve(request)
        self._typed.append(request["text"])
        random.seed(repr(self._typed))  # The same replies repeat a game, and others vary it.
        self._begin_step(None)
        return self._typed[-1]

    def _begin_step(self, doing: object) -> None:
        self._doing, self._began = doing, (time.process_time(), time.monotonic())
        self._console.allow_more()

    def _receive(self) -> dict[str, Any]:
        if not (line := self._requests.readline()):
            os._exit(0)
        return dict(json.loads(line))

    def _send(self, **event: object) -> None:
        with self._sending:
            self._began = None
            event |= {"output": self._console.take(), "doing": self._doing}
            text = json.dumps(event, ensure_ascii=False)
            self._events.write(text.encode(errors="replace") + b"\n")
            self._events.flush()

    def _stop_for(self, error: BaseException) -> NoReturn:
        if isinstance(error, Unreadable):
            self._stop(str(error), event="unreadable")
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        if missing and _plain(missing) not in (*CLASS_MODULES, "playgame"):
            frames = traceback.extract_tb(error.__traceback__)
            self._stop(missing[:100], event="needs", **self._place(reversed(frames)))
        words = f"{type(error).__name__}: {error}".removesuffix(": ")
        frames = traceback.extract_tb(error.__traceback__)
        if isinstance(error, SyntaxError) and error.filename:
            words = f"{type(error).__name__}: {error.msg}"
            frames.append(traceback.FrameSummary(error.filename, error.lineno, "<module>"))
        self._stop(f"stopped with {words[:300]}", event="crashed", **self._place(reversed(frames)))

    def _stop_here(self, cause: str) -> NoReturn:
        self._stop(cause, **self._place(self._stack()))

    def _stop(self, cause: str, **more: object) -> NoReturn:
        with self._sending:
            self._send(**{"event": "stopped", "cause": cause, **more})
            os._exit(0)

    def _stack(self) -> Iterable[traceback.FrameSummary]:
        """The main thread's frames in this run, innermost first."""
        frame: FrameType | None = sys._current_frames()[threading.main_thread().ident or 0]
        while frame and frame.f_code is not Host._obey.__code__:
            code = frame.f_code
            yield traceback.FrameSummary(code.co_filename, frame.f_lineno, "", lookup_line=False)
            frame = frame.f_back

    def _place(self, frames: Iterable[traceback.FrameSummary]) -> dict[str, list[str]]:
        places = (
            f"{frame.filename.removeprefix(self._root).replace(os.sep, '/')}, "
            f"line {frame.lineno}: {(frame.line or '')[:120]}"
            for frame in frames
            if frame.filename.startswith(self._root)
        )
        return {"place": list(dict.fromkeys(places))[:SHOWN_FRAMES]}


# The program's screen and keyboard, which tell the host when it waits for a reply.

MAX_STEP_BYTES = 16 << 20
KEPT_BYTES = 1 << 16


class Console:
    def __init__(self, ask: Callable[[], str], stop: Callable[[str], object]) -> None:
        self._ask, self._stop = ask, stop
        self._kept = bytearray()
        self._step_bytes = 0

    def install(self) -> None:
        """New streams, since the last run may have closed or replaced its own."""
        screen = io.TextIOWrapper(_Screen(self._show), "utf-8", "replace", "\n", write_through=True)
        sys.stdout = sys.stderr = screen
        sys.stdin = _Keyboard(self._ask)  # `input` reads from it too.

    def allow_more(self) -> None:
        self._step_bytes = 0

    def take(self) -> str:
        """The end of what was written since the last call."""
        if threading.current_thread() is threading.main_thread():
            with suppress(Exception):  # The student may have put anything there.
                sys.stdout.flush()
        kept, self._kept = self._kept, bytearray()
        return kept[-KEPT_BYTES:].decode(errors="replace")

    def _show(self, text: bytes) -> None:
        self._kept += text
        self._step_bytes += len(text)
        if len(self._kept) > 2 * KEPT_BYTES:
            del self._kept[:-KEPT_BYTES]
        if self._step_bytes > MAX_STEP_BYTES:
            self._step_bytes = 0
            self._stop(f"printed over {MAX_STEP_BYTES >> 20} MiB without a pause")


class _Screen(io.BytesIO):
    def __init__(self, show: Callable[[bytes], None]) -> None:
        self._show = show

    def write(self, text: Any, /) -> int:
        self._show(text)
        return len(text)

    def close(self) -> None:
        """A wrapper that the student drops must not close it for the others."""


class _Keyboard(io.StringIO):
    def __init__(self, ask: Callable[[], str]) -> None:
        super().__init__()
        self._ask = ask

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        return self._ask() + "\n"


def skip_waits() -> None:
    """Sleeping and clearing the screen are for a person, and would cost minutes in all."""
    sleep, system = time.sleep, os.system

    def only_in_background(seconds: Any) -> None:
        if threading.current_thread() is not threading.main_thread():
            sleep(seconds)

    def unless_for_show(command: Any) -> int:
        first_word = str(command).lower().split()[:1]
        return 0 if first_word in ([], ["cls"], ["clear"], ["pause"]) else system(command)

    time.sleep = only_in_background
    os.system = unless_for_show


# The submission's three files, however their names are spelt.

CLASS_MODULES = ("connect3board", "gametree")


class StudentModules:
    """A finder for `sys.meta_path`. `files` has the path of each module that was handed in."""

    def __init__(self, root: str, files: dict[str, str], right_winner: bool) -> None:
        self._root, self._files, self._right_winner = root, files, right_winner
        for path in files.values():  # With the folders above, which an IDE may count as roots.
            while (path := os.path.dirname(path)).startswith(root):  # noqa: PTH120
                if path not in sys.path:
                    sys.path.append(path)
        sys.path.sort(key=lambda folder: not folder.startswith(root))
        sys.meta_path.insert(0, self)

    def path(self, module: str) -> str:
        return self._files[module]

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if path := self._files.get(_plain(name)):
            return spec_from_file_location(
                name, path, loader=_Loader(name, path, self._right_winner)
            )
        return None

    def forget_program(self) -> None:
        """A new run imports the student's other modules anew, since they may hold a game."""
        for name, module in list(sys.modules.items()):
            path = getattr(module, "__dict__", {}).get("__file__") or ""
            if (
                path.startswith(self._root)
                and _plain(name) not in CLASS_MODULES
                and name != "__main__"
            ):
                del sys.modules[name]


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, right_winner: bool) -> None:
        super().__init__(name, path)
        self._right_winner = right_winner

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        if _plain(self.name) == "gametree" and isinstance(vars(module).get("GameTree"), type):
            remember_trees(module.GameTree)
        if self._right_winner and isinstance(vars(module).get("Connect3Board"), type):
            module.Connect3Board.get_winner = _right_winner


def _plain(name: str) -> str:
    return name.lower().replace("_", "")


# Menu B is run many times, and would spend most of that time building the same tree.


def remember_trees(tree_class: Any) -> None:
    """A later `GameTree(board)` for an equal board gets a deep copy of the first.

    So nothing that a game does to its tree reaches the next. A tree that cannot be copied is built
    each time.
    """
    build = tree_class.__init__
    copies: dict[bytes, bytes] = {}

    def build_once(tree: object, *arguments: object, **named: object) -> None:
        given = [tree, *arguments, *named.values()]
        key = _key(arguments, named)
        if key in copies:
            _restore(copies[key], given)
            return
        build(tree, *arguments, **named)
        if key and key == _key(arguments, named):  # Or building changed the caller's board.
            with suppress(Exception):
                copies[key] = _save(given)

    tree_class.__init__ = build_once


def _key(*arguments: object) -> bytes | None:
    with suppress(Exception):
        return pickle.dumps(arguments)
    return None


def _save(given: list[object]) -> bytes:
    """The tree's attributes. Where they hold the tree or its arguments, only which of those."""
    places = {id(item): str(place) for place, item in enumerate(given) if _is_instance(item)}

    class Saver(pickle.Pickler):
        def persistent_id(self, item: object) -> str | None:
            return places.get(id(item))

    Saver(file := io.BytesIO()).dump(object.__getstate__(given[0]))
    return file.getvalue()


def _is_instance(item: object) -> bool:
    return type(item).__module__ != "builtins"


def _restore(saved: bytes, given: list[object]) -> None:
    class Restorer(pickle.Unpickler):
        def persistent_load(self, place: str) -> object:
            return given[int(place)]

    gc.disable()  # It would take most of the time, and find nothing.
    state = Restorer(io.BytesIO(saved)).load()
    gc.freeze()  # Nor need it look through the copy later.
    gc.enable()
    for attributes in state if isinstance(state, tuple) else [state]:  # `__dict__`, `__slots__`.
        for name, value in (attributes or {}).items():
            setattr(given[0], name, value)


# Probes call the student's classes, and return what they hold as plain data.

BeginStep = Callable[[object], None]  # Restarts the limits, and notes what a crash was about.

_MISSING: Any = object()
_LINES_OF_3X3 = [
    (0, 1, 2),
    (3, 4, 5),
    (6, 7, 8),
    (0, 3, 6),
    (1, 4, 7),
    (2, 5, 8),
    (0, 4, 8),
    (2, 4, 6),
]


class Unreadable(Exception):
    """The classes are too unlike the starter's to be looked into."""


def winners(games: list[Any], begin_step: BeginStep) -> list[list[str]]:
    """For each game, `get_winner` as Python spells it, after `first_ply` moves and every later."""
    board_class = import_module("connect3board").Connect3Board
    draw = getattr(board_class, "DRAW", "DRAW")
    answers = []
    for rows, cols, moves, first_ply in games:
        begin_step([rows, cols, ""])
        board, said = board_class(rows, cols), []
        for ply in range(len(moves) + 1):
            if ply:
                begin_step([rows, cols, moves[:ply]])
                board.add_token(int(moves[ply - 1]))
            if ply >= first_ply:
                winner = board.get_winner()
                said.append(repr("DRAW" if winner and winner == draw else winner)[:60])
        answers.append(said)
    return answers


def nodes(paths: list[str], begin_step: BeginStep) -> list[dict[str, Any] | None]:
    """The node at each path of columns, if there is one. A path comes after its parent's."""
    found, described = {"": _root_of(_new_tree())}, {}
    for path in paths:
        begin_step(None)
        if (node := found.get(path)) is not None:
            children = _children_of(node)
            found.update({path + str(column): child for column, child in children.items()})
            described[path] = {
                "drawing": _drawing_in(node),
                "score": _spelt(_part(node, "score", "value")),
                "children": list(children),
            }
    return [described.get(path) for path in paths]


def positions(paths: list[str], begin_step: BeginStep) -> list[str | None]:
    """The board of the position at each path: "" if it shows none, None if there is no position."""
    if not hasattr(tree := _new_tree(), "get_root_position"):
        return [""] * len(paths)
    drawings = []
    for position in _walk(tree, paths, begin_step):
        node = _part(position, "node")
        drawings.append(None if position is None or node is None else _drawing_in(node))
    return drawings


def scores(paths: list[str], begin_step: BeginStep) -> list[list[str] | None]:
    """What `get_children_scores` gives at each path. None if the tree has no positions."""
    if not hasattr(tree := _new_tree(), "get_root_position"):
        return [None] * len(paths)
    answers: list[list[str] | None] = []
    for position in _walk(tree, paths, begin_step):
        given = position.get_children_scores()
        if isinstance(given, dict):
            given = [given.get(column) for column in range(3)]
        answers.append([_spelt(score) for score in given] if isinstance(given, Iterable) else [])
    return answers


PROBES: dict[str, Callable[[Any, BeginStep], object]] = {
    "winners": winners,
    "nodes": nodes,
    "positions": positions,
    "scores": scores,
}


def _new_tree() -> Any:
    board = import_module("connect3board").Connect3Board(3, 3)
    return import_module("gametree").GameTree(board)


def _walk(tree: Any, paths: list[str], begin_step: BeginStep) -> Iterator[Any]:
    """The position at each path, as the brief's AI reaches it."""
    found = {"": tree.get_root_position()}
    for path in paths:
        begin_step(None)
        if path:
            parent = found[path[:-1]]
            found[path] = None if parent is None else parent.get_child(int(path[-1]))
        yield found[path]


def _right_winner(board: Any) -> object:
    """Takes the place of a wrong `get_winner`, so that the code that calls it can be judged."""
    lines = (line.strip() for line in _drawing_of(board).splitlines())
    rows = [line[1:-1].replace("|", "") for line in lines if line[:1] == line[-1:] == "|"]
    if len(rows) != 3 or any(len(row) != 3 for row in rows):
        raise Unreadable("get_winner is wrong, and a right one cannot read this Connect3Board")
    cells = "".join(rows)
    for a, b, c in _LINES_OF_3X3:
        if cells[a] == cells[b] == cells[c] and cells[a] in "O#":
            return cells[a]
    return getattr(board, "DRAW", "DRAW") if set(cells) <= {"O", "#"} else None


def _part(owner: object, *names: str) -> Any:
    """An attribute under the starter's name, or one much like it."""
    for spelling in (spelling for name in names for spelling in (f"_{name}", name)):
        if (value := getattr(owner, spelling, _MISSING)) is not _MISSING:
            return value
    return _MISSING


def _root_of(tree: Any) -> object:
    root = _part(tree, "root", "root_node")
    if root is _MISSING and hasattr(tree, "get_root_position"):
        root = _part(tree.get_root_position(), "node")
    if root is _MISSING and not object.__getstate__(tree):
        return None  # A stub, which holds nothing at all.
    if root is _MISSING:
        raise Unreadable("a GameTree has no _root")
    return root


def _children_of(node: object) -> dict[int, object]:
    children = _part(node, "children")
    if children is _MISSING or children is None:
        return {}
    if not isinstance(children, list | tuple | dict):
        raise Unreadable("a node's _children is not a list")
    pairs = children.items() if isinstance(children, dict) else enumerate(children)
    return {int(column): child for column, child in pairs if child is not None}


def _drawing_in(node: object) -> str:
    board = _part(node, "gameboard", "game_board", "board")
    return "" if board is _MISSING else _drawing_of(board)


def _drawing_of(board: object) -> str:
    """From the cells if they are the starter's, so that a fault of `__str__` costs nothing here."""
    cells = _part(board, "board")
    if isinstance(cells, list) and all(
        isinstance(row, list) and all(cell in (None, "O", "#") for cell in row) for row in cells
    ):
        board = "\n".join("|" + "".join(cell or " " for cell in row) + "|" for row in cells)
    return str(board)[:1000]


def _spelt(score: Any) -> str:
    score = score() if callable(score) else score
    if isinstance(score, Real) and score in (-1, 0, 1):
        return str(round(score))
    return "no score" if score is _MISSING else repr(score)[:60]


def _limit_memory(size: int | None) -> None:
    """The policy has the same cap, but a MemoryError shows the student the line."""
    if size and sys.platform == "linux":  # The others have no such limit, or do not keep it.
        import resource

        if not 0 <= resource.getrlimit(resource.RLIMIT_DATA)[0] <= size:
            resource.setrlimit(resource.RLIMIT_DATA, (size, size))


if __name__ == "__main__":
    settings = json.loads(sys.argv.pop())
    _limit_memory(settings.pop("memory"))
    host = Host(**settings)
    explain_closed_imports()
    skip_waits()
    threading.Thread(target=host.watch, daemon=True).start()
    host.serve()
