"""How a check ends, other than by passing."""

from typing import Any

from c3.solver.classroom.grading.marks import Example, Line

SHOWN_LINES = 16
SHOWN_COLUMNS = 160


class Verdict(Exception):
    passed: bool | None

    def __init__(
        self,
        summary: str,
        example: Example | None = None,
        place: tuple[str, ...] = (),
        output: str = "",
    ) -> None:
        super().__init__(summary)
        self.summary, self.example, self.place, self.output = summary, example, place, output

    def as_line(self, check: str) -> Line:
        last = self.output.strip("\n").splitlines()[-SHOWN_LINES:]
        output = "\n".join(line[:SHOWN_COLUMNS].rstrip() for line in last)
        return Line(check, self.passed, self.summary, self.example, self.place, output)


class Failed(Verdict):
    """The submission is at fault."""

    passed = False


class Unjudged(Verdict):
    """It may be right or wrong, and a person has to look."""

    passed = None


class Stopped(Failed):
    """A crash, an endless loop or a flood. `doing` is what the host had been asked last."""

    doing: Any = None
    is_crash = False

    @property
    def got(self) -> str:
        return "a crash" if self.is_crash else "no answer"
