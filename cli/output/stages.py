"""A job's progress as one bar for each of its stages."""

from typing import TYPE_CHECKING, Any

from c3.cli.output.advice import explain
from c3.cli.output.terminal import progress_bar, warn
from c3.solver.errors import Notice
from c3.solver.matches.progress import Progress

if TYPE_CHECKING:
    from tqdm import tqdm


class StageBars:
    def __init__(self) -> None:
        self._stage = ""
        self._bar: tqdm[Any] | None = None

    def show(self, progress: Progress) -> None:
        stage, done, total, _ = progress
        if self._bar is not None and stage == self._stage:
            self._bar.update(done - self._bar.n)
            return
        self.close()
        unit = "teams" if stage == "building" else "games"
        label = None if stage == "playing" else stage
        self._stage, self._bar = stage, progress_bar(unit, total, desc=label, initial=done)

    def tell(self, notice: Notice) -> None:
        if self._bar is not None and self._bar.format_dict["elapsed"] >= self._bar.delay:
            self._bar.clear()  # Before its delay it is not drawn, and a log is spared a stray \r.
        warn(explain(notice))

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
