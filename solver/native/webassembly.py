"""The search kernels as WebAssembly, made from the same source as the machine's own code.

Each is an object file that needs no linker. It exports the entry point, and imports its memory and
a stack pointer. Its other imports report Python exceptions, and no kernel raises one.
"""

import os
import pickle
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryFile

import llvmlite.binding as llvm
from llvmlite import ir

from c3.solver.errors import C3Error
from c3.solver.native.code_cache import code_path, read_code, save_code, source_of
from c3.solver.native.loader import ENTRY_NAME

Recipe = tuple[str, tuple[int, ...]]  # A kernel's module, and the constants for its `entry`.

TRIPLE = "wasm32-unknown-unknown"
FEATURES = "+simd128,+bulk-memory"
# These keep this machine's processor out of the code. Numba reads them once, as it loads, so
# another process does the compiling. On x86, Numba cannot handle wide words without cx16.
_PORTABLE = {
    "NUMBA_CPU_NAME": "generic",
    "NUMBA_CPU_FEATURES": "+cx16",
    "NUMBA_OPT": "0",
    "C3_CHECKED": "0",
    "C3_LANES": "4",
}
_WORD, _WIDE = ir.IntType(64), ir.IntType(128)


def webassembly(recipes: Sequence[Recipe]) -> Iterator[tuple[Recipe, bytes]]:
    """The code for each recipe: first what is cached, then the rest as it is compiled."""
    missing = []
    for recipe in recipes:
        if (code := read_code(_cache_path(recipe))) is None:
            missing.append(recipe)
        else:
            yield recipe, code
    if missing:
        for recipe, code in zip(missing, _compile_apart(missing), strict=True):
            save_code(_cache_path(recipe), code)
            yield recipe, code


def _cache_path(recipe: Recipe) -> Path:
    module, constants = recipe
    sources = [*source_of(module), Path(__file__)]
    return code_path(module, sources, constants, TRIPLE, llvm.llvm_version_info)


def _compile_apart(recipes: list[Recipe]) -> Iterator[bytes]:
    command = [sys.executable, "-P", "-m", __name__, pickle.dumps(recipes).hex()]
    with (
        TemporaryFile() as log,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=log, env=os.environ | _PORTABLE
        ) as compiler,
    ):
        assert compiler.stdout
        try:
            for _ in recipes:
                yield pickle.load(compiler.stdout)
        except (EOFError, pickle.UnpicklingError):
            log.seek(0)
            last_line = log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise C3Error(f"cannot compile for WebAssembly: {last_line}") from None
        finally:
            compiler.kill()


def _compile(module_name: str, constants: tuple[int, ...]) -> bytes:
    from c3.solver.native.compiler import entry_module, optimised  # Loads Numba.

    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(TRIPLE).create_target_machine("generic", FEATURES, opt=3)
    module = entry_module(import_module(module_name).entry(constants), ENTRY_NAME)
    module.triple, module.data_layout = TRIPLE, str(machine.target_data)
    text = str(optimised(module, machine))
    # llvmlite has no call that sets this attribute.
    export = f'"wasm-export-name"="{ENTRY_NAME}"'
    module = llvm.parse_assembly(
        re.sub(rf"(define .*@{ENTRY_NAME}\(.*) {{", rf"\1 {export} {{", text)
    )
    arithmetic = llvm.parse_assembly(str(_wide_arithmetic()))
    arithmetic.triple, arithmetic.data_layout = module.triple, module.data_layout
    module.link_in(arithmetic)
    return bytes(machine.emit_object(module))


def _wide_arithmetic() -> ir.Module:
    """WebAssembly has no product or shift of 128 bits, so LLVM calls functions of these names."""
    module = ir.Module()
    _define_product(module, "__multi3")
    _define_shift(module, "__ashlti3", "shl")
    _define_shift(module, "__lshrti3", "lshr")
    return module


def _define_product(module: ir.Module, name: str) -> None:
    """Long multiplication in digits of 32 bits, whose products fit a word."""
    function = ir.Function(module, ir.FunctionType(_WIDE, [_WIDE, _WIDE]), name)
    build = ir.IRBuilder(function.append_basic_block())

    def digit(number: ir.Value, place: int) -> ir.Value:
        word = build.trunc(build.lshr(number, _WIDE(32 * place)), _WORD)
        return build.and_(word, _WORD(0xFFFF_FFFF))

    total, (left, right) = _WIDE(0), function.args
    for one in range(4):
        for other in range(4 - one):
            product = build.zext(build.mul(digit(left, one), digit(right, other)), _WIDE)
            total = build.add(total, build.shl(product, _WIDE(32 * (one + other))))
    build.ret(total)


def _define_shift(module: ir.Module, name: str, operation: str) -> None:
    """A shift by a constant needs no call. This makes one for each set bit of the distance."""
    function = ir.Function(module, ir.FunctionType(_WIDE, [_WIDE, ir.IntType(32)]), name)
    build = ir.IRBuilder(function.append_basic_block())
    word, distance = function.args
    for step in (1, 2, 4, 8, 16, 32, 64):
        is_set = build.icmp_unsigned(
            "!=", build.and_(distance, distance.type(step)), distance.type(0)
        )
        word = build.select(is_set, getattr(build, operation)(word, _WIDE(step)), word)
    build.ret(word)


if __name__ == "__main__":
    for _recipe in pickle.loads(bytes.fromhex(sys.argv[1])):
        pickle.dump(_compile(*_recipe), sys.stdout.buffer)
        sys.stdout.buffer.flush()
