"""Grade many: the submissions in a folder or a zip file, or the teams of a roster."""

import tempfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from c3.solver.arena.agents.registry import Entrant
from c3.solver.arena.referee import DEFAULT_CLOCK_MS
from c3.solver.classroom.checkout import READY, Workshop
from c3.solver.classroom.grading.card_marks import card_marks, unplayed
from c3.solver.classroom.grading.connect3.checks import grade_submission, not_judged
from c3.solver.classroom.grading.connect3.files import Submission, class_in, holds_code, name_of
from c3.solver.classroom.grading.connect3.runner import STEP_SECONDS
from c3.solver.classroom.grading.connect3.unpacking import Room, unzip
from c3.solver.classroom.grading.marks import Marks
from c3.solver.classroom.grading.report_card import grade_agent
from c3.solver.classroom.grading.sections import chosen_section
from c3.solver.classroom.roster import Defaults, Team, read_roster
from c3.solver.errors import C3Error, InputError, ignore
from c3.solver.evaluation.evaluator import shared_evaluator
from c3.solver.system.machine import usable_cores
from c3.solver.system.workers import map_in_workers

MAX_SUBMISSIONS = 2000
NO_CODE = "holds no connect3board.py, gametree.py or playgame.py"


class Terms(NamedTuple):
    """What is the same for everyone in a class."""

    section: str | None
    time_ms: int
    seed: int
    db: Path

    @property
    def step_seconds(self) -> float:
        return STEP_SECONDS * self.time_ms / DEFAULT_CLOCK_MS


class Entry(NamedTuple):
    """A team of a roster."""

    team: Team
    shop: Workshop


Work = Submission | Entry


@contextmanager
def submissions_in(target: Path) -> Iterator[list[Submission]]:
    """One, or a class's. Those in a zip file last until the end of the `with`."""
    with _scratch_folder() as scratch:
        folder = target
        if not target.is_dir():
            try:
                unzip(target, folder := scratch, Room())
            except InputError as error:
                raise InputError(f"{target}: {error}") from None
        if not holds_code(folder):
            raise InputError(f"{target} {NO_CODE}, at any depth")
        found = class_in(folder) or [Submission(name_of(target), folder)]
        if len(found) > MAX_SUBMISSIONS:
            raise InputError(f"a class has at most {MAX_SUBMISSIONS:,} submissions")
        yield found


@contextmanager
def teams_in(roster: Path, defaults: Defaults, profile: str) -> Iterator[list[Entry]]:
    """Their clones last until the end of the `with`."""
    teams = read_roster(roster, defaults, playing=False)
    with _scratch_folder() as scratch:
        shop = Workshop(roster.absolute().parent, scratch / "clones", profile)
        yield [Entry(team, shop) for team in teams]


def grade_all(
    works: Sequence[Work], terms: Terms, jobs: int
) -> Generator[tuple[int, Marks], None, None]:
    """Each one's index and marks, as they come. One a core at most, since agents have clocks."""
    tasks = [(index, work, terms) for index, work in enumerate(works)]
    return map_in_workers(_grade, tasks, min(jobs, len(tasks), usable_cores()))


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="c3-", ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


def _grade(task: tuple[int, Work, Terms]) -> tuple[int, Marks]:
    index, work, terms = task
    if isinstance(work, Submission):
        return index, grade_submission(work, terms.step_seconds)
    team, shop = work
    status, commit, detail = shop.prepare(team)
    if status != READY:  # A repository that is out of reach may be no fault of the team's.
        marks = _ungraded(team, terms, f"{status.capitalize()}: {detail}", status == "build failed")
    elif team.agent:
        marks = _grade_agent(team, shop, terms)
    elif not (team.repo or team.dir):
        marks = not_judged(team.team, "Its row names no agent, repo or dir.")
    elif not holds_code(shop.folder(team)):
        marks = not_judged(team.team, f"Its row names no agent, and its folder {NO_CODE}.")
    else:
        marks = grade_submission(Submission(team.team, shop.folder(team)), terms.step_seconds)
    return index, marks._replace(notes=(f"Commit {commit}.",) * bool(commit) + marks.notes)


def _grade_agent(team: Team, shop: Workshop, terms: Terms) -> Marks:
    censor, (section, time_ms, seed, db) = shop.censor(team), terms
    try:
        entrant = Entrant(team.team, shop.maker(team))
        card = grade_agent(
            entrant, section, shared_evaluator(db, 1, ignore), time_ms=time_ms, seed=seed
        )
    except C3Error as error:
        return _ungraded(team, terms, censor(str(error)), False)
    return card_marks(team.team, censor(team.agent), seed, card.censored(censor))


def _ungraded(team: Team, terms: Terms, reason: str, is_at_fault: bool) -> Marks:
    if not team.agent:
        return not_judged(team.team, reason)
    passed = False if is_at_fault else None
    return unplayed(team.team, chosen_section(terms.section), passed, reason)
