"""Build each of a student's trees once. Menu B is run many times, and would mostly do that.

A later `GameTree(board)` for an equal board gets a deep copy of the first, so that nothing which a
game does to its tree reaches the next. A tree that cannot be copied is built each time.
"""

import gc
import io
import pickle
from contextlib import suppress
from typing import Any


def remember_trees(tree_class: Any) -> None:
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
    gc.enable()
    for attributes in state if isinstance(state, tuple) else [state]:  # `__dict__`, `__slots__`.
        for name, value in (attributes or {}).items():
            setattr(given[0], name, value)
