"""Raw memory, and machine operations that Numba does not offer. Only compiled code calls these.

Raw memory is a bare pointer or, in checked mode, one that knows its length. Whatever touches it
gets its address from `address_of`, which is where the check is.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, lower_builtin, models, overload, register_model

from c3.solver.games import bits
from c3.solver.native import CHECKED


class BoundedPointer(types.CPointer):  # type: ignore[misc]
    """Typed as any pointer is, but held as a pair: the address, and the number of items."""

    def __init__(self, dtype: Any) -> None:
        super().__init__(dtype)
        self.name = f"bounded {dtype}*"


Pointer = BoundedPointer if CHECKED else types.CPointer


def new_pointer(builder: Any, start: Any, length: Any) -> Any:
    """Emit a `Pointer` to `length` items."""
    return cgutils.make_anonymous_struct(builder, [start, length]) if CHECKED else start


def address_of(builder: Any, pointer: Any, index: Any, items: int = 1) -> Any:
    """Emit the address of `pointer[index]`, for an access to so many items from there on."""
    if not CHECKED:
        return builder.gep(pointer, [index])
    start, length = cgutils.unpack_tuple(builder, pointer, 2)
    before = builder.icmp_signed("<", index, index.type(0))
    beyond = builder.icmp_signed(">", index, builder.sub(length, length.type(items)))
    with cgutils.if_unlikely(builder, builder.or_(before, beyond)):
        complaint = "index is out of bounds of raw memory"
        cpu_target.target_context.call_conv.return_user_exc(builder, IndexError, (complaint,))
    return builder.gep(start, [index])


@register_model(BoundedPointer)
class _Pair(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, pointer: Any) -> None:
        members = [("start", types.CPointer(pointer.dtype)), ("length", types.intp)]
        super().__init__(manager, pointer, members)


@lower_builtin(operator.getitem, BoundedPointer, types.Integer)  # type: ignore[untyped-decorator]
def _read(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(address_of(builder, *arguments))


@lower_builtin(operator.setitem, BoundedPointer, types.Integer, types.Any)  # type: ignore[untyped-decorator]
def _write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    pointer, index, value = arguments
    builder.store(value, address_of(builder, pointer, index))


WORD = types.int64
WORDS = Pointer(WORD)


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


@operation(WORD, WORD)
def _itself(builder: Any, word: Any) -> Any:
    return word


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
    scalar = types.Integer | types.Array  # `words` has operations of its own.
    overload(plain, strict=False)(lambda kind: compiled if isinstance(kind, scalar) else None)
    return plain


REPLACED = (
    _replace(bits.count, _count),
    _replace(bits.lowest_index, _lowest_index),
    _replace(bits.reverse_bytes, _reverse_bytes),
    _replace(bits.low_word, _itself),
    _replace(bits.top_word, _itself),
    _replace(bits.raw, _address),
    bits.where,
)


@overload(bits.where)
def _where(condition, chosen, otherwise):  # type: ignore[no-untyped-def]
    def where(condition, chosen, otherwise):  # type: ignore[no-untyped-def]
        return chosen if condition else otherwise

    is_plain = all(isinstance(kind, types.Integer | types.Boolean) for kind in (chosen, otherwise))
    return where if is_plain and isinstance(condition, types.Boolean) else None


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def stack_words(context: Any, count: Any) -> Any:
    """A constant number of words, which last until the calling function returns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        start = cgutils.alloca_once(builder, word, size=count.literal_value)
        return new_pointer(builder, start, word(count.literal_value))

    return WORDS(count), generate


@operation(WORDS, WORD, WORD)
def words_at(builder: Any, address: Any, length: Any) -> Any:
    return new_pointer(builder, builder.inttoptr(address, address.type.as_pointer()), length)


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
