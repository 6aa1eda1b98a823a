"""The evaluator behind play and review, where a bad table should cost only speed."""

from functools import lru_cache
from pathlib import Path

from c3.solver.errors import Notice, TableError
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.matches.progress import OnNotice
from c3.solver.system.arguments import as_path
from c3.solver.tables.table import Folder, table_folder


def chosen_tables(db: Folder) -> Path:
    return table_folder(as_path("db", db) if db else None)


def forgiving_evaluator(db: Folder, on_notice: OnNotice, jobs: int | None = None) -> Evaluator:
    def fall_back(error: TableError) -> None:
        on_notice(Notice("searching instead, since ", error))

    return Evaluator(chosen_tables(db), jobs=jobs, on_bad_table=fall_back)


def lasting_evaluator(db: Folder) -> Evaluator:
    """For calls that come one after another, and gain from each other's searches."""
    return _evaluator_of(chosen_tables(db))


@lru_cache(1)
def _evaluator_of(tables: Path) -> Evaluator:
    return forgiving_evaluator(tables, lambda _: None)
