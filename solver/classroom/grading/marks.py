"""What grading says of one submission or team, whatever was graded."""

from typing import Any, NamedTuple

from c3.solver.games.position import Position


class Example(NamedTuple):
    """The smallest case that was found of a fault."""

    position: Position | None  # None if the fault shows before there is a board.
    moves: str
    expected: str
    got: str
    replay: str = ""  # What to run, or to type, to see it.


class Line(NamedTuple):
    check: str
    passed: bool | None  # None if it could not be judged.
    summary: str = ""
    example: Example | None = None
    place: tuple[str, ...] = ()  # The student's files and lines, innermost first.
    output: str = ""  # The last that the program printed.

    @property
    def verdict(self) -> str:
        return {True: "pass", False: "fail", None: "not judged"}[self.passed]

    @property
    def detail(self) -> str:
        """All that is known, as text."""
        parts = [self.summary, *(f"  {place}" for place in self.place)]
        if example := self.example:
            if example.position is not None:
                parts += [f"Moves: {example.moves or 'none'}", _drawn(example.position)]
            parts += [f"Expected: {example.expected}", f"Got: {example.got}"]
        if self.output:
            parts += ["Its last output:", _indented(self.output)]
        if example and example.replay:
            parts += ["To replay it:", _indented(example.replay)]
        return "\n".join(parts)

    def as_fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"check": self.check, "passed": self.passed}
        if not self.passed:
            fields["detail"] = self.detail
        if example := self.example:
            position = None if example.position is None else str(example.position)
            fields["example"] = example._asdict() | {"position": position}
        return fields


class Marks(NamedTuple):
    name: str
    lines: list[Line]
    notes: tuple[str, ...] = ()  # How the work was read.
    card: dict[str, Any] | None = None  # An agent's report card, as plain data.

    @property
    def passed(self) -> bool:
        return all(line.passed for line in self.lines)

    @property
    def score(self) -> int:
        return sum(line.passed is True for line in self.lines)

    def as_fields(self) -> dict[str, Any]:
        lines = [line.as_fields() for line in self.lines]
        fields = {"name": self.name, "passed": self.passed, "lines": lines}
        return fields | (self.card or {}) | ({"notes": self.notes} if self.notes else {})


def _drawn(position: Position) -> str:
    rows = [f"|{row.replace('.', ' ')}|" for row in str(position).split("/")]
    numbers = " " + "".join(map(str, range(position.game.cols)))
    return _indented("\n".join([*rows, numbers]))


def _indented(text: str) -> str:
    return "\n".join(f"  {line}" for line in text.splitlines())
