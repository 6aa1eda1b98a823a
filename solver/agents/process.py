"""The names under which a tournament's checkout starts programs."""

from c3.solver.system.children import Child as Program
from c3.solver.system.processes import exit_words

__all__ = ["Program", "exit_words"]
