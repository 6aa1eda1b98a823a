"""Get a kernel's machine code. Code that was compiled before loads without Numba or NumPy."""

import ctypes
import os
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from c3.solver.native import CHECKED, Function
from c3.solver.native.code_cache import code_path, read_code, save_code, source_of
from c3.store.locks import fork_safe_lock

# An entry point takes three arrays of words, each as its address and its length.
EntryPoint = Callable[[int, int, int, int, int, int], int]
ENTRY_NAME = "c3_entry"
_PROTOTYPE = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 7)  # A call releases Python's global lock.

_loading = fork_safe_lock()
_in_use: list[Any] = []  # Dropping one of LLVM's engines would unmap its code.


def when_worthwhile(function: Function, compiled: bool) -> Function:
    """A kernel as machine code or, for work that is done sooner than Numba loads, as it is."""
    if not compiled:
        return function
    from c3.solver.native.compiler import shared_kernel

    return shared_kernel(function)


def entry_point(module: str, constants: tuple[int, ...]) -> EntryPoint:
    """The machine code of the function that `entry(constants)` in a module returns."""
    with _loading:
        return _entry_point(module, constants)


@cache
def _entry_point(module: str, constants: tuple[int, ...]) -> EntryPoint:
    if CHECKED:  # An IndexError can only come back through Numba.
        from c3.solver.native.compiler import checked_entry

        return checked_entry(import_module(module).entry(constants))
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    processor = os.environ.get("NUMBA_CPU_NAME") or llvm.get_host_cpu_name()
    features = os.environ.get("NUMBA_CPU_FEATURES", llvm.get_host_cpu_features().flatten())
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        processor, features, opt=3, reloc="default", codemodel="jitdefault", jit=True
    )
    settings = constants, machine.triple, processor, features, llvm.llvm_version_info
    path = code_path(module, source_of(module), *settings)
    if (code := read_code(path)) is None:
        from c3.solver.native.compiler import compiling, object_code

        with compiling(f"{module}{tuple(constants)}"):
            if (code := read_code(path)) is None:
                code = object_code(import_module(module).entry(constants), machine, ENTRY_NAME)
                save_code(path, code)
    _in_use.append(engine := llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine))
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return _PROTOTYPE(engine.get_function_address(ENTRY_NAME))
