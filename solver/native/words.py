"""Two more kinds of word for compiled code, each with the operators of an integer.

*Lanes* are several 64-bit words that the processor works on at once, as one vector. An integer
beside them stands in every lane, and a comparison gives flags, for `where`. A *wide* word has 128
bits, for the largest boards. So a function written for one bitboard serves both unchanged.

Wide words are worked on one at a time: the functions for lanes take one as a single lane.
Unlike an integer's, `>>` on either kind shifts zeros in.
"""

import operator
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model

from c3.solver.games import bits
from c3.solver.native import CHOSEN_LANES
from c3.solver.native.intrinsics import WORD, WORDS, address_of, operation

Lanes = Any  # Only compiled code holds them.

_FEATURES = numba.config.CPU_FEATURES
_FEATURES = llvm.get_host_cpu_features().flatten() if _FEATURES is None else _FEATURES
WIDTH = CHOSEN_LANES or (8 if "+avx512vpopcntdq" in _FEATURES else 4)  # One vector register.

_I64, _I128 = ir.IntType(64), ir.IntType(128)
_VECTOR = ir.VectorType(_I64, WIDTH)


class _Type(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, held_as: Any) -> None:
        super().__init__(name)
        self.held_as = held_as


class _WordType(_Type):
    """An integer becomes one wherever it is needed."""

    def unify(self, context: Any, other: Any) -> Any:
        return self if isinstance(other, types.Integer) else None

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Integer) else None


LANES, WIDE = _WordType("lanes", _VECTOR), _WordType("wide", _I128)
_FLAGS = _Type("flags", ir.VectorType(ir.IntType(1), WIDTH))


@register_model(_Type)
@register_model(_WordType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Type) -> None:
        super().__init__(manager, kind, kind.held_as)


@lower_cast(types.Integer, _WordType)  # type: ignore[untyped-decorator]
@lower_cast(types.IntegerLiteral, _WordType)  # type: ignore[untyped-decorator]
def _widen(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    word = context.cast(builder, value, source, WORD)
    if target == WIDE:
        return builder.sext(word, _I128)
    first = builder.insert_element(_VECTOR(ir.Undefined), word, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, WIDTH)(None))


@lower_cast(_WordType, types.Boolean)  # type: ignore[untyped-decorator]
def _is_set(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return builder.icmp_signed("!=", value, _I128(0))


# The operators


def _extend(function: Any, result: Any, parameters: list[Any], emit: Callable[..., Any]) -> None:
    """Give a function a meaning in compiled code, for calls that involve these types."""

    def fits(kind: Any, parameter: Any) -> bool:
        widens = isinstance(kind, types.Integer) and isinstance(parameter, _WordType)
        return widens or types.unliteral(kind) == parameter

    class Typing(AbstractTemplate):  # type: ignore[misc]
        def generic(self, given: Any, keywords: Any) -> Any:
            if len(given) == len(parameters) and any(isinstance(kind, _Type) for kind in given):
                return result(*parameters) if all(map(fits, given, parameters)) else None
            return None

    infer_global(function)(Typing)
    _EMITTERS[function, *parameters] = emit
    if (classes := (function, *map(type, parameters))) not in _LOWERED:
        _LOWERED.add(classes)
        lower_builtin(*classes)(
            lambda context, builder, signature, values: _EMITTERS[function, *signature.args](
                builder, *values
            )
        )


_EMITTERS: dict[tuple[Any, ...], Callable[..., Any]] = {}
_LOWERED: set[tuple[Any, ...]] = set()


def _on_vector(name: str, result: Any = _VECTOR) -> Callable[..., Any]:
    def emit(builder: Any, vector: Any) -> Any:
        signature, full_name = ir.FunctionType(result, [_VECTOR]), f"llvm.{name}.v{WIDTH}i64"
        function = cgutils.get_or_insert_function(builder.module, signature, full_name)
        return builder.call(function, [vector])

    return emit


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.icmp_signed(sign, left, right)


_BINARY = {
    "and": ir.IRBuilder.and_,
    "or": ir.IRBuilder.or_,
    "xor": ir.IRBuilder.xor,
    "add": ir.IRBuilder.add,
    "sub": ir.IRBuilder.sub,
    "mul": ir.IRBuilder.mul,
    "lshift": ir.IRBuilder.shl,
    "rshift": ir.IRBuilder.lshr,
}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
for _kind, _truth in ((LANES, _FLAGS), (WIDE, types.boolean)):
    for _name, _emit in _BINARY.items():
        for _operator in (getattr(operator, f"__{_name}__"), getattr(operator, f"i{_name}")):
            _extend(_operator, _kind, [_kind, _kind], _emit)
    for _name, _sign in _COMPARISONS.items():
        _extend(getattr(operator, _name), _truth, [_kind, _kind], _comparison(_sign))
    _extend(operator.invert, _kind, [_kind], ir.IRBuilder.not_)
    _extend(operator.neg, _kind, [_kind], lambda builder, word: builder.sub(word.type(None), word))
    _extend(bits.where, _kind, [_truth, _kind, _kind], ir.IRBuilder.select)

_extend(operator.and_, _FLAGS, [_FLAGS, _FLAGS], ir.IRBuilder.and_)
_extend(operator.or_, _FLAGS, [_FLAGS, _FLAGS], ir.IRBuilder.or_)
_extend(bits.count, LANES, [LANES], _on_vector("ctpop"))
_extend(bits.reverse_bytes, LANES, [LANES], _on_vector("bswap"))
_extend(bits.low_word, LANES, [LANES], lambda builder, lanes: lanes)
_extend(bits.top_word, LANES, [LANES], lambda builder, lanes: lanes)

_extend(bool, types.boolean, [WIDE], lambda b, wide: b.icmp_signed("!=", wide, _I128(0)))
_extend(operator.not_, types.boolean, [WIDE], lambda b, wide: b.icmp_signed("==", wide, _I128(0)))
_extend(bits.count, WORD, [WIDE], lambda b, wide: b.trunc(b.ctpop(wide), _I64))
_extend(bits.lowest_index, WORD, [WIDE], lambda b, w: b.trunc(b.cttz(w, cgutils.true_bit), _I64))
_extend(bits.reverse_bytes, WIDE, [WIDE], lambda b, w: b.zext(b.bswap(b.trunc(w, _I64)), _I128))
_extend(bits.low_word, WORD, [WIDE], lambda b, wide: b.trunc(wide, _I64))
_extend(bits.top_word, WORD, [WIDE], lambda b, wide: b.trunc(b.lshr(wide, _I128(64)), _I64))


@operation(WIDE)
def wide_zero(builder: Any) -> Any:
    return _I128(0)


# Functions for any kind of word


def _for_any_word(typing: Callable[..., tuple[Any, ...]]) -> Callable[[Callable[..., Any]], Any]:
    """Like `operation`, but `typing` gives the result and the parameters from the arguments."""

    def define(emit: Callable[..., Any]) -> Any:
        def resolve(context: Any, *given: Any) -> Any:
            result, *parameters = typing(*map(types.unliteral, given))

            def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
                value = emit(builder, *cgutils.unpack_tuple(builder, arguments[0], len(parameters)))
                return context.get_dummy_value() if result is types.void else value

            return result(types.StarArgTuple(parameters)), generate

        return intrinsic(resolve)

    return define


def _is_vector(value: Any) -> bool:
    return isinstance(value.type, ir.VectorType)


@_for_any_word(lambda word: (WORD, word))
def words_in(builder: Any, word: Any) -> Any:
    """The 64-bit words in one lane."""
    return _I64(2 if word.type == _I128 else 1)


@_for_any_word(lambda word: (WORD, word))
def lanes_for(builder: Any, word: Any) -> Any:
    """How many such words are worked on at once."""
    return _I64(1 if word.type == _I128 else WIDTH)


@_for_any_word(lambda word: (types.Tuple([WIDE if word == WIDE else LANES, word]), word))
def deal(builder: Any, word: Any) -> Any:
    """The lowest bits, one to a lane, and the bits that are left. A spare lane gets 0."""
    lanes = _VECTOR(None)
    for lane in range(1 if word.type == _I128 else WIDTH):
        rest = builder.and_(word, builder.sub(word, word.type(1)))
        bit, word = builder.xor(word, rest), rest
        if word.type == _I128:
            return builder.insert_value(
                builder.insert_value(ir.ArrayType(_I128, 2)(None), bit, 0), rest, 1
            )
        lanes = builder.insert_element(lanes, bit, cgutils.int32_t(lane))
    return cgutils.make_anonymous_struct(builder, [lanes, word])


@_for_any_word(lambda lanes: (WORD, lanes))
def largest(builder: Any, lanes: Any) -> Any:
    return _on_vector("vector.reduce.smax", _I64)(builder, lanes) if _is_vector(lanes) else lanes


@_for_any_word(lambda flags: (WORD, flags))
def flagged(builder: Any, flags: Any) -> Any:
    """A bit for each lane whose flag is set."""
    packed = builder.bitcast(flags, ir.IntType(WIDTH)) if _is_vector(flags) else flags
    return builder.zext(packed, _I64)


def _item(builder: Any, memory: Any, index: Any, kind: Any) -> Any:
    """The address of an item, where a wide word is one item and lanes are several in a row."""
    size = 2 if kind == _I128 else 1
    words = WIDTH if kind == _VECTOR else size
    address = address_of(builder, memory, builder.mul(index, _I64(size)), words)
    return builder.bitcast(address, kind.as_pointer())


@_for_any_word(lambda memory, index, like: (like, WORDS, WORD, like))
def get(builder: Any, memory: Any, index: Any, like: Any) -> Any:
    """An item of the same kind as `like`."""
    return builder.load(_item(builder, memory, index, like.type), align=8)


@_for_any_word(lambda memory, index, value: (types.void, WORDS, WORD, value))
def put(builder: Any, memory: Any, index: Any, value: Any) -> None:
    builder.store(value, _item(builder, memory, index, value.type), align=8)


@_for_any_word(lambda memory, index, like: (like, WORDS, index, like))
def get_whole(builder: Any, memory: Any, index: Any, like: Any) -> Any:
    """`get`, in one piece even while another thread writes. Lanes each have their own index."""

    def load(at: Any, kind: Any) -> Any:
        return builder.load_atomic(_item(builder, memory, at, kind), "monotonic", kind.width // 8)

    if not _is_vector(index):
        return load(index, like.type)
    lanes = _VECTOR(None)
    for lane in map(cgutils.int32_t, range(WIDTH)):
        lanes = builder.insert_element(
            lanes, load(builder.extract_element(index, lane), _I64), lane
        )
    return lanes


@_for_any_word(lambda memory, index, value: (types.void, WORDS, WORD, value))
def put_whole(builder: Any, memory: Any, index: Any, value: Any) -> None:
    address = _item(builder, memory, index, value.type)
    builder.store_atomic(value, address, "monotonic", value.type.width // 8)
