"""Progress bars: one for each stage of a job of games, and one for a build."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from c3.cli.advice import explain
from c3.cli.terminal import progress_bar, warn
from c3.solver.arena.match import Progress
from c3.solver.errors import Notice
from c3.solver.tables.estimate import OnBuildProgress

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
        unit = {"building": "teams", "grading": "students"}.get(stage, "games")
        label = None if stage == "playing" else stage
        self._stage, self._bar = stage, progress_bar(unit, total, desc=label, initial=done)

    def tell(self, notice: Notice) -> None:
        if self._bar is not None and self._bar.format_dict["elapsed"] >= self._bar.delay:
            self._bar.clear()  # Before its delay it is not drawn, and a log is spared a stray \r.
        warn(explain(notice))

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


@contextmanager
def counting_progress(unit: str) -> Iterator[Callable[[int, int], None]]:
    """A bar that is told how many are done, of how many. The total may grow."""
    with progress_bar(unit) as bar:

        def show(done: int, total: int) -> None:
            if bar.total is None:  # What an earlier run did says nothing of the pace.
                bar.initial = bar.n = bar.last_print_n = done
            bar.total = total
            bar.update(done - bar.n)

        yield show


LEAST_SHARE_FOR_ESTIMATE = 0.02
WARM_UP_SHARE = 0.002


@contextmanager
def build_progress() -> Iterator[OnBuildProgress]:
    """The time left goes by this run's own pace: neither compiling nor resumed work counts."""
    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
    with progress_bar("", 1, bar_format=layout, miniters=0) as bar:
        origin_share = origin_time = 0.0

        def report(stage: str, share: float) -> None:
            nonlocal origin_share, origin_time
            now = bar.format_dict["elapsed"]
            if share < WARM_UP_SHARE or not origin_time:
                origin_share, origin_time = share, now
            left = ""
            if share - origin_share > LEAST_SHARE_FOR_ESTIMATE:
                seconds = (now - origin_time) * (1 - share) / (share - origin_share)
                left = f"about {bar.format_interval(seconds)} left"
            bar.set_description_str(stage, refresh=False)
            bar.set_postfix_str(left, refresh=False)
            bar.update(share - bar.n)

        yield report
