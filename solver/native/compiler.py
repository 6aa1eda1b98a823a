"""Compile plain functions with Numba, and keep the machine code between runs."""

import inspect
import logging
import sys
import threading
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from c3.solver.games import bits, rules, symmetry
from c3.solver.games.game import new_game
from c3.solver.native import Function, intrinsics
from c3.solver.native.code_cache import CodeCache, with_imports
from c3.solver.native.memory import CHECKED

GAME = numba.typeof(new_game())

_OPTIONS = {"nogil": True, "error_model": "numpy", "boundscheck": CHECKED}

_lock = threading.RLock()
_helpers: set[Any] = set(intrinsics.REPLACED)
_kernels: dict[Any, Any] = {}


def helper(function: Function) -> Function:
    """Let kernels call a function, at no cost. Python can still call it as before."""
    if function not in _helpers:
        _helpers.add(function)
        register_jitable(forceinline=True, boundscheck=CHECKED)(function)
    return function


def share(module: ModuleType) -> None:
    """Make helpers of the c3 functions that a module defines or imports by name."""
    for _, function in inspect.getmembers(module, inspect.isfunction):
        if function.__module__.startswith("c3."):
            helper(function)


def shared_kernel(function: Function) -> Function:
    """The one kernel made of a plain function, with the rest of its module as helpers."""
    with _lock:
        if function not in _kernels:
            share(sys.modules[function.__module__])
            _kernels[function] = kernel(function)
        return cast(Function, _kernels[function])


def kernel(function: Function) -> Function:
    """A function that compiles on its first call, and runs without Python's global lock."""
    compiled = numba.njit(**_OPTIONS)(function)
    sources = with_imports(Path(inspect.getfile(function)), Path(__file__))
    compiled._cache = CodeCache(f"{function.__module__}.{function.__name__}", sources, _OPTIONS)
    return cast(Function, compiled)


def fix_types(compiled: Any, *parameters: Any) -> None:
    """Compile a kernel that returns an integer now. One that calls itself needs this to cache."""
    compiled.compile(numba.int64(*parameters))
    compiled.disable_compile()


class _Notice(event.Listener):  # type: ignore[misc]
    """Explains the pause of a first run."""

    def on_start(self, compiling: Any) -> None:
        if compiling.data["dispatcher"].py_func.__module__.startswith("c3."):
            _announce()

    def on_end(self, compiling: Any) -> None:
        pass


@cache
def _announce() -> None:
    logging.getLogger("c3").info("compiling for this machine, which takes some seconds, once")


event.register("numba:compile", _Notice())
for _module in (bits, rules, symmetry):
    share(_module)
