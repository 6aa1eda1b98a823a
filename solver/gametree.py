"""The import path that the assignment names; the class is in `teaching`."""

from c3.solver.teaching.gametree import GameTree

__all__ = ["GameTree"]
