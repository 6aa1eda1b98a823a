"""One run of a student's program, as a person at its keyboard sees it."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from c3.solver.classroom.grading.connect3 import screen
from c3.solver.classroom.grading.connect3.games import MoveList
from c3.solver.classroom.grading.connect3.runner import (
    Event,
    Failed,
    Finding,
    NotJudged,
    Runner,
    Stopped,
)
from c3.solver.classroom.grading.connect3.screen import template_of, text_lines, without_colour
from c3.solver.classroom.grading.marks import Example

MAX_ASIDES = 12  # Pauses and side questions in a row.
KEPT_SCREEN = 4000  # Characters.

Aside = Callable[[str], str | None]  # The reply to a question that is beside the point.


class Dialogue:
    """It begins at the program's menu. With a `mode`, A or B, it chooses that."""

    def __init__(self, runner: Runner, mode: str = "", aside: Aside = lambda _: None) -> None:
        self.game: MoveList | None = None  # As it should stand.
        self.output = ""  # Since the last reply that mattered.
        self.grids: list[str] = []  # The boards in `output`.
        self.has_drawn = False
        self.move_questions: set[str] = set()  # Templates.
        self._runner, self._mode, self._aside = runner, mode, aside
        self._move_places: set[tuple[str, ...]] = set()  # The calls that asked them.
        self._earlier_lines: set[str] = set()  # Since the game's first move, without numbers.
        self._typed: list[str] = []
        self._screen = ""
        self._names = ["O", "#"]  # So that a winner's name is its token.
        self._menu: Event | None = None
        self._first_column = 0
        self._is_playing = self._is_later_game = False

        self.type(None)
        if not self.asks:
            raise self.failure("The program ends without showing its menu.", "the menu", "the end")
        self._menu, self._menu_text = self._event, self.output
        if mode:
            self._choose_mode()
        self._first_question = template_of(self.question)

    @property
    def asks(self) -> bool:
        return self._event.asks

    @property
    def question(self) -> str:
        return screen.question_in(self._event.output)

    @property
    def has_left(self) -> bool:
        """Whether the program has ended, or is back at its menu."""
        if not self.asks or self._menu is None:
            return not self.asks
        is_same_call = bool(self._event.place) and self._event.place == self._menu.place
        if options := screen.menu_options(self._menu.output):
            return is_same_call or options <= set(text_lines(self._event.output))
        return is_same_call

    @property
    def is_at_menu(self) -> bool:
        return self.asks and self.has_left

    @property
    def wants_a_move(self) -> bool:
        """Whether it asks as it did for earlier moves, and from the same line of its code."""
        is_known = template_of(self.question) in self.move_questions
        return is_known and self._event.place in self._move_places and not self.has_left

    @property
    def state(self) -> str:
        """What the program does, to follow "it"."""
        if self.has_left:
            return "goes back to the menu" if self.asks else "ends"
        return f'asks "{self.question[-100:]}"'

    def type(self, reply: str | None) -> None:
        """And answer any pauses and side questions that follow. None starts the program."""
        self.output = ""
        for _ in range(MAX_ASIDES):
            self._event = self._send(reply)
            self.output += self._event.output + "\n"
            self.grids = screen.grids_in(self.output)
            self.has_drawn = self.has_drawn or bool(self.grids)
            if self.has_left or (reply := self._reply_aside(self.question)) is None:
                return

    def drop(self, column: int) -> None:
        """Type a move, counting the columns as the program does."""
        if not self.move_questions:
            offered = screen.first_column_offered(self.question)
            drawn = screen.first_column_number(self._screen) or 0
            self._first_column = drawn if offered is None else offered
        if self._is_playing:
            self._earlier_lines.update(map(_without_numbers, text_lines(self.output)))
        self._is_playing = True
        self.move_questions.add(template_of(self.question))
        self._move_places.add(self._event.place)
        self.type(str(column + self._first_column))

    def refuse(self, columns: list[int], what: str) -> bool:
        """Type columns that must change nothing. Returns whether the game goes on."""
        assert self.game
        for column in columns:
            self.drop(column)
            if self.has_left and column < 0:  # That may be its way to give up.
                return False
            if self.has_left and column >= self.game.cols:  # The brief does not show this case.
                summary = f"Menu {self._mode} gives up the game at {what}."
                raise self.doubt(summary, "the column is asked for again", f"it {self.state}")
            if self.has_left or self.grids[-1:] not in ([], [self.game.grid]):
                got = f"it {self.state}" if self.has_left else f"the board {self.grids[-1]}"
                raise self.not_refused(what, got)
        return True

    def closing_lines(self) -> tuple[str, ...]:
        """What the program says only now that the game is over. It must not play on."""
        is_new_board = bool(self.grids) and len(re.findall("[O#]", self.grids[-1])) <= 1
        if self.wants_a_move and not is_new_board:
            summary = f"Menu {self._mode} goes on after the game is over."
            raise self.failure(summary, "the end of the game", f"it {self.state}")
        usual = self._earlier_lines | set(map(_without_numbers, text_lines(self._menu_text)))
        lines = dict.fromkeys(text_lines(self.output))
        return tuple(line for line in lines if _without_numbers(line) not in usual)

    def play_again(self) -> bool:
        """After a game, go to the start of another. False if the program offers none."""
        assert self.game
        finished, offer = self.game.grid, self.question
        self._forget_game()
        if not (self.has_left or self.wants_a_move) and screen.asks_yes_or_no(offer):
            self.type("y")
            if self.grids[-1:] == [finished] and self.question == offer:
                raise self.failure("The board is not cleared.", "an empty board", finished)
        if self.is_at_menu:
            self._choose_mode()
            return True
        is_at_start = self.asks and template_of(self.question) == self._first_question
        return is_at_start or self.wants_a_move

    def change_mode(self, mode: str, aside: Aside) -> None:
        """At the menu, after a game."""
        self._forget_game()
        self._mode, self._aside, self.move_questions = mode, aside, set()
        self._choose_mode()

    def quit(self) -> None:
        """At the menu, Q must end the program."""
        key = screen.menu_key(self._menu_text, "Q")
        self.game, self._is_later_game = None, False
        self._try_key(key, "Q")
        if self.asks and screen.asks_yes_or_no(self.question):
            self.type("y")
        if not self.asks:
            return
        if key and self.has_left:
            raise self.failure("Q does not quit.", "the end", f"it {self.state}")
        raise self.doubt("c3 cannot tell how to quit the program.", "the end", f"it {self.state}")

    def failure(self, summary: str, expected: str, got: str) -> Failed:
        summary += " This is not the run's first game." if self._is_later_game else ""
        return Failed(summary, self._example(expected, got), (), self._screen)

    def doubt(self, summary: str, expected: str, got: str) -> NotJudged:
        return NotJudged(summary, self._example(expected, got), (), self._screen)

    def not_refused(self, what: str, got: str) -> Failed:
        assert self.game
        expected = f"{self.game.position.to_move} chooses again, on the same board"
        return self.failure(f"Menu {self._mode} does not refuse {what}.", expected, got)

    def no_board(self, summary: str, expected: str) -> Finding:
        """A failure, unless the program may be playing on a board that we cannot read."""
        got = f"no board; it {self.state}"
        if self.has_drawn or self.has_left:
            return self.failure(summary, expected, got)
        summary = "The program draws no board like the starter's, so its game cannot be followed."
        return self.doubt(summary, expected, got)

    def _forget_game(self) -> None:
        self.game, self._is_playing, self._is_later_game = None, False, True
        self._earlier_lines.clear()

    def _choose_mode(self) -> None:
        key = screen.menu_key(self._menu_text, self._mode)
        self._try_key(key, self._mode)
        if self.has_left and not key:
            summary = f"The menu does not take {self._mode}, and c3 cannot tell which key it wants."
            raise self.doubt(summary, "a game", "no game")

    def _try_key(self, offered: str | None, usual: str) -> None:
        """The starter's key may be tried though the menu shows no such one, but not blamed."""
        try:
            self.type(offered or usual)
        except Stopped as stop:
            if offered or not stop.is_crash or "ValueError" not in stop.summary:  # From int("A").
                raise

    def _reply_aside(self, question: str) -> str | None:
        if screen.is_pause(question):
            return ""
        if self._is_playing or screen.menu_options(self._event.output):
            return None
        if screen.asks_name(question):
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
        event = replace(event, output=without_colour(event.output))
        self._screen = self._screen[-KEPT_SCREEN:] + event.output
        return event

    def _example(self, expected: str, got: str) -> Example:
        replay = self._runner.code.command()
        if self._typed:
            replies = (
                f'"{reply}"' if " " in reply else reply or "(Enter)" for reply in self._typed
            )
            replay += "\nand type, one to a line: " + " ".join(replies)
        if self.game is None:
            return Example(None, "", expected, got, replay)
        return Example(self.game.grid, self.game.moves, expected, got, replay)


def _without_numbers(line: str) -> str:
    return re.sub(r"\d+", "0", line)
