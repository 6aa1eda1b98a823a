"""The import path that the assignment names; the class is in `teaching`."""

from c3.solver.teaching.connect3board import Connect3Board

__all__ = ["Connect3Board"]
