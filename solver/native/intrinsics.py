"""Machine operations that Numba does not offer. They can be called only from compiled code."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from c3.solver.games import bits
from c3.solver.games.catalogue import RULE_SETS
from c3.solver.native.memory import Pointer, address_of, new_pointer

WORD = types.int64
WORDS = Pointer(WORD)

STACK_WORDS = 32
assert all(
    (rule_set.max_side if rule_set.gravity else rule_set.max_cells) <= STACK_WORDS
    for rule_set in RULE_SETS.values()
), "a stack array must have a word for each move of a position"


def operation(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make an intrinsic of a function that emits LLVM instructions for its arguments."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = cgutils.unpack_tuple(builder, arguments[0], len(parameters))
            value = emit(builder, *values)
            return context.get_dummy_value() if result is types.void else value

        def resolve(context: Any, *given: Any) -> Any:
            return result(types.StarArgTuple(parameters)), generate

        return intrinsic(resolve)

    return define


@operation(WORD, WORD)
def _count(builder: Any, word: Any) -> Any:
    return builder.ctpop(word)


@operation(WORD, WORD)
def _lowest_index(builder: Any, word: Any) -> Any:
    return builder.cttz(word, cgutils.true_bit)


@operation(WORD, WORD)
def _reverse_bytes(builder: Any, word: Any) -> Any:
    return builder.bswap(word)


@intrinsic  # type: ignore[untyped-decorator]
def _address(context: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        fields = context.make_array(array)(context, builder, arguments[0])
        return new_pointer(builder, fields.data, fields.nitems)

    return Pointer(array.dtype)(array), generate


def _replace(plain: Callable[..., Any], machine: Any) -> Callable[..., Any]:
    """Have compiled code use a machine operation where it calls a plain function."""

    def compiled(argument: Any) -> Any:
        return machine(argument)

    compiled.__qualname__ = plain.__name__  # Code from different runs is linked by name.
    scalar = types.Integer | types.Array  # `lanes` has operations of its own.
    overload(plain, strict=False)(lambda kind: compiled if isinstance(kind, scalar) else None)
    return plain


REPLACED = (
    _replace(bits.count, _count),
    _replace(bits.lowest_index, _lowest_index),
    _replace(bits.reverse_bytes, _reverse_bytes),
    _replace(bits.raw, _address),
    bits.where,
)


@overload(bits.where)
def _where(condition, chosen, otherwise):  # type: ignore[no-untyped-def]
    def where(condition, chosen, otherwise):  # type: ignore[no-untyped-def]
        return chosen if condition else otherwise

    return where if isinstance(condition, types.Boolean) else None


@operation(WORDS)
def stack_words(builder: Any) -> Any:
    """STACK_WORDS words that last until the calling function returns."""
    word = ir.IntType(64)
    start = cgutils.alloca_once(builder, word, size=STACK_WORDS)
    return new_pointer(builder, start, word(STACK_WORDS))


@operation(WORD, WORDS, WORD)
def atomic_load(builder: Any, words: Any, index: Any) -> Any:
    return builder.load_atomic(address_of(builder, words, index), "acquire", 8)


@operation(types.void, WORDS, WORD, WORD)
def atomic_store(builder: Any, words: Any, index: Any, value: Any) -> None:
    builder.store_atomic(value, address_of(builder, words, index), "release", 8)


@operation(types.boolean, WORDS, WORD, WORD, WORD)
def compare_and_swap(builder: Any, words: Any, index: Any, old: Any, new: Any) -> Any:
    outcome = builder.cmpxchg(address_of(builder, words, index), old, new, "acq_rel", "acquire")
    return builder.extract_value(outcome, 1)


@operation(types.void, WORDS, WORD)
def prefetch(builder: Any, words: Any, index: Any) -> None:
    """Start fetching a word that will soon be read."""
    address = builder.bitcast(address_of(builder, words, index), cgutils.voidptr_t)
    for_reading, keep_close, is_data = (cgutils.int32_t(flag) for flag in (0, 3, 1))
    signature = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
    function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    builder.call(function, [address, for_reading, keep_close, is_data])
