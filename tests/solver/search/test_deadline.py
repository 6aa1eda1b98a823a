import pytest

from c3.solver.search.clock import Deadline, OutOfTime


@pytest.fixture
def now():
    return [100.0]


def test_a_deadline_comes_when_it_says(now):
    deadline = Deadline(2000, now=lambda: now[0])
    now[0] += 1.999
    deadline.check()
    now[0] += 0.002
    with pytest.raises(OutOfTime):
        deadline.check()


def test_loading_is_off_the_clock(now):
    deadline = Deadline(2000, now=lambda: now[0])
    with deadline.paused():
        now[0] += 10
    assert deadline.seconds_left() == 2


def test_a_share_is_of_the_time_left_and_is_abandoned_with_the_whole(now):
    reasons = []
    deadline = Deadline(3000, lambda: bool(reasons), lambda: now[0])
    now[0] += 1
    share = deadline.share(0.25)
    assert share.seconds_left() == 0.5
    reasons.append("gone")
    with pytest.raises(OutOfTime):
        share.check()
