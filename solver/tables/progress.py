"""How much of a build is done, judged by the work and not by the plies."""

from collections.abc import Callable

from c3.solver.games.game import Game
from c3.solver.tables import estimate

Report = Callable[[str, float], None]  # What is going on, and the share of all the work done.

SCORING_COST = 4  # Scoring and packing an entry, against finding a class.


def ignore(stage: str, share: float) -> None:
    """The report that nobody hears."""


class Progress:
    """Starts from the estimate, and corrects it with each ply's true counts."""

    def __init__(self, game: Game, report: Report) -> None:
        self._report = report
        self._expected = estimate.positions_by_ply(game)
        self._stored_share = estimate.stored_share(game)
        self._classes: list[int] = []
        self._entries: list[int] = []
        self._stage = ""
        self._before = self._this_ply = self._total = 0.0

    def found(self, counts: dict[str, int]) -> None:
        """One more ply is enumerated, and the next begins."""
        self._classes.append(counts["classes"])
        self._entries.append(counts["entries"])
        ply = len(self._classes)
        correction = counts["classes"] / self._expected[ply - 1]
        ahead = [positions * correction for positions in self._expected[ply:]]
        share = min(self._stored_share, counts["entries"] / counts["classes"])
        entries = sum(self._entries) + sum(ahead) * share
        self._total = sum(self._classes) + sum(ahead) + SCORING_COST * entries
        self._begin(f"finding ply {ply}", sum(self._classes), sum(ahead[:1]))

    def scoring(self, ply: int) -> None:
        self._total = sum(self._classes) + SCORING_COST * sum(self._entries)
        before = self._total - SCORING_COST * sum(self._entries[: ply + 1])
        self._begin(f"scoring ply {ply}", before, SCORING_COST * self._entries[ply])

    def within_ply(self, share: float) -> None:
        """Only this reports, so a ply that an earlier run finished is passed over in silence."""
        self._report(self._stage, (self._before + share * self._this_ply) / self._total)

    def _begin(self, stage: str, before: float, this_ply: float) -> None:
        self._stage, self._before, self._this_ply = stage, before, this_ply
