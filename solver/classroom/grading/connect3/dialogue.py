"""One run of a student's menu program, as a person at the keyboard sees it."""

from collections.abc import Callable

from c3.solver.classroom.grading.connect3 import prompts
from c3.solver.classroom.grading.connect3.drawings import (
    first_column_number,
    grids_in,
    without_colour,
    words_in,
)
from c3.solver.classroom.grading.connect3.games import Played
from c3.solver.classroom.grading.connect3.runner import Event, Runner
from c3.solver.classroom.grading.connect3.verdicts import Failed, Stopped, Unjudged, Verdict
from c3.solver.classroom.grading.marks import Example

MAX_ASIDES = 12  # Pauses and side questions in a row.

Aside = Callable[[str], str | None]  # The reply to a question that is beside the point.


class Dialogue:
    """Starts the program, and chooses from its menu."""

    def __init__(self, runner: Runner, choice: str, aside: Aside) -> None:
        self.game: Played | None = None  # As it should stand.
        self.output = ""  # Since the last reply that mattered.
        self.grids: list[str] = []  # The boards in `output`.
        self.has_drawn = False
        self.earlier_lines: set[str] = set()  # All the words before `output`.
        self.move_questions: set[str] = set()  # Templates.
        self._runner, self._aside = runner, aside
        self._typed: list[str] = []
        self._screen = ""
        self._names = ["O", "#"]  # So that a winner's name is its token.
        self._menu: Event | None = None
        self._first_column = 0

        self._exchange(None)
        if not self.asks:
            raise self.failure("The program ends without showing its menu.", "the menu", "the end")
        self._menu = self._event
        self.type(choice)

    @property
    def asks(self) -> bool:
        return self._event.asks

    @property
    def question(self) -> str:
        return prompts.question_in(self._event.output)

    @property
    def has_left(self) -> bool:
        """Whether the program has ended, or is back at its menu."""
        if not self.asks or self._menu is None:
            return not self.asks
        is_same_call = bool(self._event.place) and self._event.place == self._menu.place
        if options := prompts.menu_options(self._menu.output):
            return is_same_call or options <= set(words_in(self._event.output))
        return is_same_call

    @property
    def wants_a_move(self) -> bool:
        """Whether it asks what it asked before earlier moves."""
        is_worded = any(map(str.isalpha, self.question))
        known = prompts.template_of(self.question) in self.move_questions
        return is_worded and known and not self.has_left

    @property
    def state(self) -> str:
        """What the program does, to follow "it"."""
        if self.has_left:
            return "goes back to the menu" if self.asks else "ends"
        return f'asks "{self.question[-100:]}"'

    def type(self, reply: str) -> None:
        self.earlier_lines.update(words_in(self.output))
        self._exchange(reply)

    def drop(self, column: int) -> None:
        """Type a move, counting the columns as the program does."""
        if not self.move_questions:
            offered = prompts.first_column_offered(self.question)
            drawn = first_column_number(self._screen) or 0
            self._first_column = drawn if offered is None else offered
        self.move_questions.add(prompts.template_of(self.question))
        self.type(str(column + self._first_column))

    def failure(self, summary: str, expected: str, got: str) -> Failed:
        return Failed(summary, self._example(expected, got), (), self._screen)

    def no_board(self, summary: str, expected: str) -> Verdict:
        """A failure, unless the program may be playing on a board that we cannot read."""
        got = f"no board; it {self.state}"
        if self.has_drawn or self.has_left:
            return self.failure(summary, expected, got)
        summary = "The program draws no board like the starter's, so its game cannot be followed."
        return Unjudged(summary, self._example(expected, got), (), self._screen)

    def _exchange(self, reply: str | None) -> None:
        self.output = ""
        for _ in range(MAX_ASIDES):
            self._event = self._send(reply)
            self.output += self._event.output + "\n"
            self.grids = grids_in(self.output)
            self.has_drawn = self.has_drawn or bool(self.grids)
            if self.has_left or (reply := self._reply_aside(self.question)) is None:
                return

    def _reply_aside(self, question: str) -> str | None:
        if prompts.is_pause(question):
            return ""
        if self.move_questions or prompts.menu_options(self._event.output):
            return None
        if prompts.asks_name(question):
            self._names.reverse()
            return self._names[-1]
        return self._aside(question) if self._menu and not self.grids else None

    def _send(self, reply: str | None) -> Event:
        if reply is not None:
            self._typed.append(reply)
            self._screen += f"{reply}\n"
        try:
            event = self._runner.play() if reply is None else self._runner.type(reply)
        except Stopped as stop:
            stop.example = self._example("the next question", stop.got)
            stop.output = self._screen + without_colour(stop.output)
            raise
        event = event._replace(output=without_colour(event.output))
        self._screen = self._screen[-4000:] + event.output
        return event

    def _example(self, expected: str, got: str) -> Example:
        replay = f"python {self._runner.code.files['playgame'].name}"
        if self._typed:
            replay += "\nand type, one to a line: " + " ".join(t or "(Enter)" for t in self._typed)
        if self.game is None:
            return Example(None, "", expected, got, replay)
        return Example(self.game.position, self.game.moves, expected, got, replay)
