"""A match's games in several processes. Threads would spend each other's clocks."""

from collections.abc import Generator, Iterable
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import NamedTuple

from c3.solver.errors import Notice
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.matches.conditions import Round
from c3.solver.matches.entrants import as_entrant, play_round
from c3.solver.matches.oracle import forgiving_evaluator
from c3.solver.matches.progress import OnNotice
from c3.solver.matches.records import Record
from c3.solver.system.workers import map_unordered


class Task(NamedTuple):
    number: int
    agents: list[str]
    round: Round
    time_ms: int
    tables: Path


def play_in_workers(
    tasks: Iterable[Task], jobs: int, on_notice: OnNotice
) -> Generator[tuple[Round, Record], None, None]:
    """The games in the order of their numbers, from 0, whichever ends first."""
    early: dict[int, tuple[Round, Record]] = {}
    told: set[str] = set()
    due = 0
    with closing(map_unordered(_play, tasks, jobs)) as results:
        for task, record, notices in results:
            for notice in notices:
                if str(notice) not in told:
                    told.add(str(notice))
                    on_notice(notice)
            early[task.number] = task.round, record
            while due in early:
                yield early.pop(due)
                due += 1


def _play(task: Task) -> tuple[Task, Record, list[Notice]]:
    evaluator, notices = _workers_evaluator(task.tables)
    a, b = map(as_entrant, "ab", task.agents)
    return task, play_round(a, b, task.round, task.time_ms, evaluator), notices


@cache
def _workers_evaluator(tables: Path) -> tuple[Evaluator, list[Notice]]:
    """With all that it has had to tell so far."""
    notices: list[Notice] = []
    return forgiving_evaluator(tables, notices.append, jobs=1), notices
