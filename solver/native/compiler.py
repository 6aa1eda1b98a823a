"""Compile plain functions with Numba, and keep the machine code between runs."""

import inspect
import logging
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, cast

import llvmlite.binding as llvm
import numba
from numba.core import caching, compiler, event, serialize
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_jitable

from c3.solver.games import bits, legality, rules, symmetry
from c3.solver.games.game import with_constants
from c3.solver.native import CHECKED, Function, intrinsics
from c3.solver.native.code_cache import code_path, read_code, save_code, sole_compiler
from c3.solver.native.intrinsics import WORD, words_at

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
    compiled._cache = _KernelCache(function)
    # Numba calls `compile` for each new signature, and that looks in the cache first.
    compiled.compile = compiling(f"{function.__module__}.{function.__name__}")(compiled.compile)
    return cast(Function, compiled)


@contextmanager
def compiling(name: str) -> Iterator[None]:
    """Numba's own lock comes first, or two threads could each hold the one that the other needs."""
    with global_compiler_lock, sole_compiler(name):
        yield


class _KernelCache(caching.NullCache):  # type: ignore[misc]
    """One kernel's code, a file to each signature.

    Numba's own cache will not do: it overlooks a change to a helper in another file, and fails on
    a file that was cut short. Numba has no public way to replace it.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__name__}"
        self._sources = Path(inspect.getfile(function)), Path(__file__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        code = read_code(self._path(signature, context))
        return code and compiler.CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # Addresses that hold in this process alone.
            code = serialize.dumps(result._reduce())
            save_code(self._path(signature, result.target_context), code)

    def _path(self, signature: Any, context: Any) -> Path:
        tools = sys.version, numba.__version__, numba.config.OPT, numba.config.BOUNDSCHECK
        processor = context.codegen().magic_tuple()
        return code_path(self._name, self._sources, tools, _OPTIONS, signature, processor)


def object_code(function: Callable[..., int], machine: Any, name: str) -> bytes:
    """An entry point as an object file, which needs nothing of Numba or Python to run."""
    _announce()
    return bytes(machine.emit_object(optimised(entry_module(function, name), machine)))


def entry_module(function: Callable[..., int], name: str) -> Any:
    """An entry point and all that it calls, in LLVM's own language."""
    compiled = numba.cfunc(WORD(*[WORD] * 6), error_model="numpy")(_from_addresses(function))
    module = llvm.parse_assembly(compiled.inspect_llvm())
    # Once all else is private, LLVM carries the entry point's constants into the recursion.
    for part in (*module.functions, *module.global_variables):
        if part.name == compiled.native_name:
            part.name = name
        elif not part.is_declaration:
            part.linkage = "internal"
    return module


def optimised(module: Any, machine: Any) -> Any:
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    builder.getModulePassManager().run(module, builder)
    return module


def checked_entry(function: Callable[..., int]) -> Callable[..., int]:
    return cast(Callable[..., int], numba.njit(**_OPTIONS)(_from_addresses(function)))


def _from_addresses(function: Callable[..., int]) -> Callable[..., int]:
    compiled = numba.njit(**_OPTIONS)(function)

    def call(a: int, a_words: int, b: int, b_words: int, c: int, c_words: int) -> Any:
        return compiled(words_at(a, a_words), words_at(b, b_words), words_at(c, c_words), b_words)

    return call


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
for _module in (bits, legality, rules, symmetry):
    share(_module)


helper(with_constants)
