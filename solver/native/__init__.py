"""Machine code for the inner loops. Only compiling it needs Numba."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

# With C3_CHECKED=1 in the environment, an index out of range raises IndexError in every kernel.
CHECKED = os.environ.get("C3_CHECKED", "") not in ("", "0")

# With C3_LANES=4 or 8, kernels use vectors of that width on any processor, so tests can try both.
CHOSEN_LANES = {"4": 4, "8": 8}.get(os.environ.get("C3_LANES", ""))
