"""Get a kernel's machine code. Importing this does not load Numba."""

from c3.solver.native import Function


def when_worthwhile(function: Function, compiled: bool) -> Function:
    """A kernel as machine code or, for work that is done sooner than Numba loads, as it is."""
    if not compiled:
        return function
    from c3.solver.native.compiler import shared_kernel

    return shared_kernel(function)
