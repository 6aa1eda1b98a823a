"""Machine code for the inner loops. Only compiling it needs Numba."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

# With C3_CHECKED=1 in the environment, an index out of range raises IndexError in every kernel.
CHECKED = os.environ.get("C3_CHECKED", "") not in ("", "0")
