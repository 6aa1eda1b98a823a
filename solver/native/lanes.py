"""Lanes: eight words that compiled code works on at once, as one vector.

Lanes take the operators of an integer, and an integer beside them stands in every lane. So a
function written for one bitboard serves eight unchanged. A comparison gives flags, for `where`.
LLVM turns all this into the widest instructions that the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, models, register_model

from c3.solver.games import bits
from c3.solver.native.intrinsics import WORD, WORDS, operation
from c3.solver.native.memory import address_of

Lanes = Any  # Only compiled code holds one.

WIDTH = 8
_VECTOR = ir.VectorType(ir.IntType(64), WIDTH)


class _LanesType(types.Type):  # type: ignore[misc]
    def unify(self, context: Any, other: Any) -> Any:
        return self if isinstance(other, types.Integer) else None

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Integer) else None


class _FlagsType(types.Type):  # type: ignore[misc]
    pass


_LANES, _FLAGS = _LanesType("lanes"), _FlagsType("flags")


@register_model(_LanesType)
@register_model(_FlagsType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        item = ir.IntType(64 if kind == _LANES else 1)
        super().__init__(manager, kind, ir.VectorType(item, WIDTH))


@lower_cast(types.Integer, _LanesType)  # type: ignore[untyped-decorator]
@lower_cast(types.IntegerLiteral, _LanesType)  # type: ignore[untyped-decorator]
def _in_every_lane(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    word = context.cast(builder, value, source, WORD)
    first = builder.insert_element(_VECTOR(ir.Undefined), word, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, WIDTH)(None))


def _extend(function: Any, result: Any, parameters: list[Any], emit: Callable[..., Any]) -> None:
    """Give a function a meaning in compiled code, for calls that involve lanes or flags."""

    class Typing(AbstractTemplate):  # type: ignore[misc]
        def generic(self, given: Any, keywords: Any) -> Any:
            widened = [_LANES if isinstance(kind, types.Integer) else kind for kind in given]
            applies = widened == parameters and {_LANES, _FLAGS} & set(given)
            return result(*parameters) if applies else None

    infer_global(function)(Typing)
    lower_builtin(function, *parameters)(
        lambda context, builder, signature, arguments: emit(builder, *arguments)
    )


def _llvm(name: str, result: Any = _VECTOR) -> Callable[..., Any]:
    def emit(builder: Any, *vectors: Any) -> Any:
        signature = ir.FunctionType(result, [_VECTOR] * len(vectors))
        full_name = f"llvm.{name}.v{WIDTH}i64"
        function = cgutils.get_or_insert_function(builder.module, signature, full_name)
        return builder.call(function, vectors)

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
    "rshift": ir.IRBuilder.lshr,  # Unlike an integer's, it shifts zeros in.
}
for _name, _emit in _BINARY.items():
    for _operator in (getattr(operator, f"__{_name}__"), getattr(operator, f"i{_name}")):
        _extend(_operator, _LANES, [_LANES, _LANES], _emit)
for _name, _sign in {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _extend(getattr(operator, _name), _FLAGS, [_LANES, _LANES], _comparison(_sign))
_extend(operator.and_, _FLAGS, [_FLAGS, _FLAGS], ir.IRBuilder.and_)
_extend(operator.or_, _FLAGS, [_FLAGS, _FLAGS], ir.IRBuilder.or_)
_extend(operator.invert, _LANES, [_LANES], ir.IRBuilder.not_)
_extend(operator.neg, _LANES, [_LANES], lambda builder, lanes: builder.sub(_VECTOR(None), lanes))
_extend(bits.count, _LANES, [_LANES], _llvm("ctpop"))
_extend(bits.reverse_bytes, _LANES, [_LANES], _llvm("bswap"))
_extend(bits.where, _LANES, [_FLAGS, _LANES, _LANES], ir.IRBuilder.select)

largest = operation(WORD, _LANES)(_llvm("vector.reduce.smax", ir.IntType(64)))


@operation(_LANES)
def lane_numbers(builder: Any) -> Any:
    return _VECTOR(list(range(WIDTH)))


@operation(WORD, _LANES, WORD)
def in_lane(builder: Any, lanes: Any, number: Any) -> Any:
    return builder.extract_element(lanes, builder.and_(number, number.type(WIDTH - 1)))


@operation(WORD, _FLAGS)
def flagged(builder: Any, flags: Any) -> Any:
    """A bit for each lane whose flag is set."""
    return builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), ir.IntType(64))


@operation(_LANES, WORDS, _LANES)
def gather(builder: Any, words: Any, indices: Any) -> Any:
    """The word at each index, each read in one piece."""
    lanes = _VECTOR(None)
    for number in map(cgutils.int32_t, range(WIDTH)):
        address = address_of(builder, words, builder.extract_element(indices, number))
        lanes = builder.insert_element(lanes, builder.load_atomic(address, "monotonic", 8), number)
    return lanes
