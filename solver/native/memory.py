"""Raw memory in compiled code: a bare pointer or, in checked mode, one that knows its length.

With C3_CHECKED=1 in the environment, an index out of range raises IndexError in every kernel.
Whatever touches raw memory gets its address from `address_of`, which is where the check is.
"""

import operator
import os
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, models, register_model

CHECKED = os.environ.get("C3_CHECKED", "") not in ("", "0")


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
