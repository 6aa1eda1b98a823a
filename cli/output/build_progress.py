"""The progress bar of a build or a verification."""

from collections.abc import Iterator
from contextlib import contextmanager

from c3.cli.output.terminal import progress_bar
from c3.solver.tables.progress import Report

LEAST_SHARE_FOR_ESTIMATE = 0.02
WARM_UP_SHARE = 0.002


@contextmanager
def build_progress() -> Iterator[Report]:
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
