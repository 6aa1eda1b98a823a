"""What turns plain Python functions into machine code. Only its submodules load Numba."""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def when_worthwhile(function: Function, compiled: bool) -> Function:
    """A kernel as machine code or, for work that is done sooner than Numba loads, as it is."""
    if not compiled:
        return function
    from c3.solver.native.compiler import shared_kernel

    return shared_kernel(function)
