"""A student's or an agent's marks, and the points that they add up to."""

import difflib
import math
import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from c3.solver.errors import InputError, Setting, quoted
from c3.solver.system.arguments import refusal
from c3.solver.system.sheets import heading

Points = dict[str, float]  # What each check, or part that is marked by hand, is worth.


class Example(msgspec.Struct):
    """The smallest case that was found of a fault."""

    position: str | None  # A grid. None if the fault shows before there is a board.
    moves: str
    expected: str
    got: str
    replay: str = ""  # What to run, or to type, to see it.
    game: str = "connect"


class Mark(msgspec.Struct, tag_field="kind", tag="check"):
    """The result of one check."""

    check: str
    passed: bool | None  # None if it could not be judged.
    summary: str = ""
    example: Example | None = None
    place: tuple[str, ...] = ()  # The student's files and lines, innermost first.
    output: str = ""  # The last that the program printed.
    out_of: float = 1
    by_hand: float | None = None  # The teacher's points, which override c3's.
    unread: bool = False  # The teacher typed something that is no mark, so the total waits.

    @property
    def verdict(self) -> str:
        return {True: "pass", False: "fail", None: "not judged"}[self.passed]

    @property
    def score(self) -> float | None:
        """None until someone has marked it."""
        if self.by_hand is not None:
            return self.by_hand
        if self.passed is None or self.unread:
            return None
        return self.out_of if self.passed else 0

    @property
    def detail(self) -> str:
        """All that is known, as text."""
        parts = [self.summary, *(f"  {place}" for place in self.place)]
        if example := self.example:
            if example.position is not None:
                parts += [f"Moves: {example.moves or 'none'}", _drawn(example.position)]
            parts += [f"Expected: {example.expected}", f"Got: {example.got}"]
        if self.output:
            parts += ["Its last output:", textwrap.indent(self.output, "  ")]
        if example and example.replay:
            parts += ["To replay it:", textwrap.indent(example.replay, "  ")]
        return "\n".join(parts)

    def as_fields(self) -> dict[str, Any]:
        fields = msgspec.to_builtins(self) | {"score": self.score}
        fields |= {} if self.passed else {"detail": self.detail}
        return _without_empty(fields, "example", "failing_game", "first_forfeit", "mistake")


class CardMark(Mark, tag="games", kw_only=True):
    """A line of an agent's report card: its games against one opponent."""

    board: str
    time_ms: int
    opponent: str
    token: str = msgspec.field(name="as")
    needs: str
    wins: int
    draws: int
    losses: int
    forfeits: int
    first_forfeit: str = ""
    failing_game: dict[str, Any] | None = None  # As in a file of game records.
    first_mistake: int | None = None  # Its move number in that game.
    mistake: str = ""  # The same in words.


class Marks(msgspec.Struct):
    """One student's, team's or agent's. Its attributes are the fields of its JSON."""

    name: str
    checks: list[Mark | CardMark]
    notes: list[str] = []  # How the work was read.
    id: str = ""  # The learning platform's.
    agent: str = ""
    section: str = ""
    seed: int | None = None
    error: str = ""  # Why an agent played no game.
    parts: list[Mark] = []  # Those that only a person can mark.
    flags: list[str] = []  # What the teacher should look at.
    hand_score: float | None = None  # A total that the teacher typed, and what it is out of.
    hand_out_of: float | None = None
    held: bool = False  # The total is in doubt, until the teacher mends or confirms it.
    remark: str = ""  # From the teacher to the student.

    @property
    def lines(self) -> list[Mark | CardMark]:
        """The checks that were run."""
        return [] if self.error else self.checks

    @property
    def passed(self) -> bool:
        return all(mark.passed for mark in self.checks)

    @property
    def verdicts(self) -> dict[str, str]:
        return {mark.check: mark.verdict for mark in self.checks}

    @property
    def waiting(self) -> list[str]:
        """What a person must mark before there is a total."""
        if self.held:
            return ["the total"]
        marks = [] if self.hand_score is not None else self.checks + self.parts
        return [mark.check for mark in marks if mark.score is None and mark.out_of]

    @property
    def score_so_far(self) -> float:
        if self.hand_score is not None:
            return self.hand_score
        return tidy_number(sum(mark.score or 0 for mark in self.checks + self.parts))

    @property
    def score(self) -> float | None:
        return None if self.waiting else self.score_so_far

    @property
    def out_of(self) -> float:
        return self.hand_out_of or tidy_number(sum(m.out_of for m in self.checks + self.parts))

    def as_fields(self) -> dict[str, Any]:
        names = "name", "id", "passed", "score", "out_of", "agent", "section", "seed", "error"
        fields = {name: getattr(self, name) for name in (*names, "notes", "flags", "remark")}
        fields["lines"] = [mark.as_fields() for mark in self.lines]
        fields["parts"] = [mark.as_fields() for mark in self.parts]
        return _without_empty(
            fields, "agent", "section", "seed", "error", "notes", "flags", "remark", "parts"
        )

    def weighted(self, points: Points) -> "Marks":
        """A copy with these points. If they name a check, the checks left out are worth none."""
        names = [mark.check for mark in self.checks]
        usual = 1 if points.keys().isdisjoint(names) else 0
        replace = msgspec.structs.replace
        checks = [replace(mark, out_of=points.get(mark.check, usual)) for mark in self.checks]
        parts = [
            Mark(name, None, "A person marks this part.", out_of=worth)
            for name, worth in points.items()
            if name not in names
        ]
        return replace(self, checks=checks, parts=parts, flags=list(self.flags))


class Graded(msgspec.Struct):
    """c3's own marks for a student, and what they are for."""

    marks: Marks
    work: str = ""  # A digest of the content. It is empty if the files could not be read.
    key: str = ""  # The same key gives the same marks. Without one, grade again.
    attempt: int = 0
    source: str = ""  # The name of the download.
    folder: str = ""  # Its name in the download.
    late: bool = False
    other_files: list[str] = []  # What was handed in beside the code, such as a Word file.


def _without_empty(fields: dict[str, Any], *optional: str) -> dict[str, Any]:
    return {
        n: value for n, value in fields.items() if n not in optional or value not in (None, "", [])
    }


def _drawn(grid: str) -> str:
    rows = grid.replace(".", " ").split("/")
    numbers = "".join(map(str, range(len(rows[0]))))
    return "\n".join([*(f"  |{row}|" for row in rows), f"   {numbers}"])


def tidy_number(number: float) -> float:
    """Whole where it can be, and without the last digits that adding fractions leaves."""
    return int(rounded) if (rounded := round(float(number), 6)).is_integer() else rounded


def read_number(text: str) -> float | None:
    """One of 0 or more, with a decimal point or a decimal comma."""
    is_number = re.fullmatch(r"\d{1,15}([.,]\d*)?|[.,]\d+", text := text.strip())
    return tidy_number(float(text.replace(",", "."))) if is_number else None


def may_be_thousands(text: str, most: float = math.inf) -> bool:
    """1,250 and 1.250 each mean 1.25 in one country, and 1250 in another."""
    match = re.fullmatch(r"([1-9]\d{0,2})[.,](\d{3})", text.strip())
    return match is not None and int(match[1] + match[2]) <= most


def read_maximum(text: str) -> float | None:
    """None unless it is a number above 0 that has only one reading."""
    text = text.strip()
    if grouped := re.fullmatch(r"\d{1,3}(?:([.,\s])\d{3})+(?!\1)[.,]\d+", text):  # 1,000.00
        text = text.replace(grouped[1], "")
    elif may_be_thousands(text):
        return None
    return read_number(text) or None


def read_total(text: str, out_of: float) -> float | None:
    """Points such as 12.5 or -2, or a share such as 75% or 3/4. They may be out of range."""
    text = text.strip()
    sign = -1 if text.startswith("-") else 1
    top, slash, bottom = re.sub("%$", "/100", text.removeprefix("-")).partition("/")
    points, whole = read_number(top), read_maximum(bottom)
    if points is None or may_be_thousands(top, whole or out_of):
        return None
    if slash:
        return tidy_number(sign * points * out_of / whole) if whole else None
    return sign * points


def read_hand_mark(text: str, out_of: float) -> float | None:
    """The points that a teacher means, or None if the text is no mark from 0 to `out_of`."""
    words = {"pass": "100%", "passed": "100%", "fail": "0", "failed": "0"}
    mark = read_total(words.get(text.strip().lower(), text), out_of)
    return mark if mark is not None and 0 <= mark <= out_of else None


def chosen_points(points: object, checks: Sequence[str], reserved: Sequence[str]) -> Points:
    """From a mapping, or from text such as "winner=20,analysis=10"."""
    if isinstance(points, str):
        pairs = [part.partition("=")[::2] for part in re.split("[,;]", points) if part.strip()]
    elif isinstance(points, Mapping):
        pairs = [(str(name), str(worth)) for name, worth in points.items()]
    else:
        raise refusal("points", "names with their points", points)
    known = {check.lower(): check for check in checks}
    chosen: Points = {}
    for name, text in pairs:
        name = known.get(re.sub("[ -]", "_", name.strip().lower())) or name.strip()
        name, worth = known.get(name.lower(), name), read_number(text)
        near = [] if name in checks else difflib.get_close_matches(name.lower(), known, 1, 0.8)
        if worth is None or not math.isfinite(worth) or not name[:1].isalnum():
            fault = f"needs a name and a number for {quoted(name)}, as in winner=20"
        elif heading(name) in map(heading, chosen):
            fault = f"names {quoted(name)} twice"
        elif near:
            fault = f"names {quoted(name)}, which looks like a slip for the check {known[near[0]]}"
        elif heading(name) in reserved:
            fault = f"names {quoted(name)}, which is another column of the marks sheet"
        else:
            chosen[name] = worth
            continue
        raise InputError(Setting("points"), f" {fault}")
    if not any(chosen.values()):
        raise InputError(Setting("points"), " must give some points, as in winner=20")
    return chosen
