"""The public library of c3: `__init__.pyi` lists it, and `docs/library.md` describes it."""

import lazy_loader

# A name is imported on first use: an agent that wants `Player` must not wait for NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
