"""The public library of c3: `__init__.pyi` lists it, and `docs/library.md` describes it.

A name is imported on first use: an agent that wants `Player` must not wait for NumPy. Even the
list is read only then, since every game of a tournament starts a Python that never needs it.
"""

from functools import cache
from typing import Any


@cache
def _exports() -> Any:
    import lazy_loader

    return lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    load, _, names = _exports()
    return names if name == "__all__" else load(name)


def __dir__() -> list[str]:
    return list(_exports()[2])
