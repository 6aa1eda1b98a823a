"""The searches that an evaluator keeps, one to a game. Each is loaded when it is first needed."""

from functools import lru_cache
from typing import TYPE_CHECKING

from c3.solver.games.game import Game, usual_game
from c3.solver.search.clock import Deadline
from c3.solver.system.arguments import refusal, whole_number
from c3.solver.system.machine import format_bytes, usable_memory
from c3.store.locks import fork_safe_lock

if TYPE_CHECKING:
    from c3.solver.search.exact import Search

KEPT_SEARCHES = 4

_loading = fork_safe_lock()


class Searches:
    def __init__(self, jobs: int, memory: int | None) -> None:
        self._jobs, self._memory = jobs, checked_memory(memory)
        self._search_of = lru_cache(KEPT_SEARCHES)(self._new_search)

    def of(self, game: Game, deadline: Deadline) -> "Search":
        """Loading it, or compiling it, is off the clock."""
        with deadline.paused(), _loading:
            from c3.solver.search.engines import engine_for  # Imported late: a lookup needs none.

            shared = engine_for(game).any_board
            return self._search_of(usual_game(game.name, game.connect) if shared else game)

    def _new_search(self, game: Game) -> "Search":
        from c3.solver.search.exact import Search  # Imported late: a lookup needs no search.

        return Search(game, self._jobs, self._memory)


def checked_memory(memory: int | None) -> int | None:
    if memory is not None and whole_number("memory", memory, least=1) > (most := usable_memory()):
        raise refusal("memory", f"within this machine's {format_bytes(most)}", format_bytes(memory))
    return None if memory is None else int(memory)
