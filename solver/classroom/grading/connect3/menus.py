"""The checks that play a student's program through its menu: `two_player` and `ai`."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice

from c3.solver.classroom.grading.connect3 import games, screen
from c3.solver.classroom.grading.connect3.games import (
    DRAW,
    EMPTY_3X3,
    SIDES,
    MoveList,
    minimax,
    smallness,
)
from c3.solver.classroom.grading.connect3.runner import (
    Event,
    Failed,
    Finding,
    NotJudged,
    Runner,
    Stopped,
)
from c3.solver.classroom.grading.connect3.screen import (
    announced,
    first_column_number,
    grids_in,
    size_of,
    without_colour,
    words_in,
)
from c3.solver.classroom.grading.marks import Example

TOKENS = ("O", "#")
MAX_ASIDES = 12  # Pauses and side questions in a row.

Aside = Callable[[str], str | None]  # The reply to a question that is beside the point.


class Dialogue:
    """One run of the program, as a person sees it. It begins by choosing mode A or B."""

    def __init__(self, runner: Runner, mode: str, aside: Aside) -> None:
        self.game: MoveList | None = None  # As it should stand.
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
        if key := screen.menu_key(self.output, mode):
            self.type(key)
            return
        try:
            self.type(mode)
        except Stopped as stop:
            if not stop.is_crash or "ValueError" not in stop.summary:  # As from int("A").
                raise
        if self.has_left:
            summary = f"The menu does not take {mode}, and c3 cannot tell which key it wants."
            raise NotJudged(summary, self._example("a game", "no game"), (), self._screen)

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
            return is_same_call or options <= set(words_in(self._event.output))
        return is_same_call

    @property
    def wants_a_move(self) -> bool:
        """Whether it asks what it asked before earlier moves."""
        is_worded = any(map(str.isalpha, self.question))
        known = screen.template_of(self.question) in self.move_questions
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
            offered = screen.first_column_offered(self.question)
            drawn = first_column_number(self._screen) or 0
            self._first_column = drawn if offered is None else offered
        self.move_questions.add(screen.template_of(self.question))
        self.type(str(column + self._first_column))

    def closing_words(self) -> list[str]:
        """The latest lines, without those said at every turn, such as debugging output."""
        usual = set(map(screen.template_of, self.earlier_lines))
        return [line for line in words_in(self.output) if screen.template_of(line) not in usual]

    def is_playing_after(self, column: int, game: MoveList, summary: str) -> bool:
        """Type a column that must be refused. Going back to the menu counts as refusing it."""
        self.drop(column)
        if self.has_left and not announced(self.closing_words()):
            return False
        if self.has_left or self.grids[-1:] not in ([], [game.grid]):
            got = f"it {self.state}" if self.has_left else f"the board {self.grids[-1]}"
            raise self.failure(summary, _refusal(column, game), got)
        return True

    def failure(self, summary: str, expected: str, got: str) -> Failed:
        return Failed(summary, self._example(expected, got), (), self._screen)

    def no_board(self, summary: str, expected: str) -> Finding:
        """A failure, unless the program may be playing on a board that we cannot read."""
        got = f"no board; it {self.state}"
        if self.has_drawn or self.has_left:
            return self.failure(summary, expected, got)
        summary = "The program draws no board like the starter's, so its game cannot be followed."
        return NotJudged(summary, self._example(expected, got), (), self._screen)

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
        if screen.is_pause(question):
            return ""
        if self.move_questions or screen.menu_options(self._event.output):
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
        event = event._replace(output=without_colour(event.output))
        self._screen = self._screen[-4000:] + event.output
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


def _refusal(column: int, game: MoveList) -> str:
    return f"column {column} is refused, and {game.position.to_move} chooses again"


# Menu A: its sizes, prompts, moves, refusals and results.

TRIAL = MoveList(4, 5)  # Not square, so that it shows which number is which.
BAD_SIDES = (2, 8)
SEPARATORS = (" ", ",", "x")  # Where one question asks for both sides.


def check_two_player(runner: Runner, suspects: Iterable[MoveList] = ()) -> None:
    """`suspects` are games in which `get_winner` is known to be wrong."""
    runner.code.require("playgame")
    mode = TwoPlayerMode(runner)
    mode.learn_to_give_a_size()
    for game in sorted({*_games(), *suspects}, key=smallness):
        mode.play(game)
    for rows, cols, column, times in ((3, 3, 0, 1), (4, 5, 4, 1), (5, 3, 1, 2)):
        mode.overfill(MoveList(rows, cols), column, times)
    for game, column in ((EMPTY_3X3, 5), (TRIAL, 5)):
        mode.refuse(mode.start(game), game, [column], "a column that is not on the board")
    for bad in BAD_SIDES:
        for sides in ((bad, 4), (4, bad), (bad, bad), (4, bad, bad)):
            mode.offer_bad_size(sides)
    mode.judge_unread_endings()


@cache
def _games() -> list[MoveList]:
    chosen = [game for size in games.SIZES for game in games.random_games(*size, 2)]
    for size in ((3, 3), (3, 4), (4, 3), (5, 5)):
        chosen += [games.drawn_game(*size), *games.won_on_the_last_cell(*size)]
    return [*chosen, *islice(games.line_games(3, 4), 12)]


def _aside_in_a(question: str) -> str | None:
    if screen.asks_yes_or_no(question):
        return "n" if "default" in question.lower() else "y"
    return "O" if screen.asks_token(question) and not screen.sides_named(question) else None


class TwoPlayerMode:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._columns_first = False
        self._separator: str | None = None
        self._move_questions: set[str] = set()  # Templates, known once a game has been started.
        self._endings: dict[str | None, set[str]] = {}  # The words that first came with a result.
        self._unread: list[tuple[Dialogue, MoveList, set[str]]] = []

    def learn_to_give_a_size(self) -> None:
        """Go by the question's words. Where they do not name a side, either order is right."""
        named = screen.sides_named(Dialogue(self._runner, "A", _aside_in_a).question)
        orders = [named == ["columns"]] if len(named) == 1 else [False, True]
        separators = (None, *SEPARATORS) if len(named) != 1 else (None,)
        findings = []
        for self._separator in separators:
            for self._columns_first in orders:
                try:
                    self._move(dialogue := self.start(TRIAL), TRIAL, 1)
                    self._move_questions = dialogue.move_questions
                    if self._separator and named:  # One question for both says which is first.
                        self._columns_first = named[0] == "columns"
                    return
                except Finding as finding:
                    if isinstance(finding, Stopped) and not finding.is_crash:
                        raise  # An endless loop is too slow to meet again.
                    findings.append(finding)
        raise findings[0]

    def play(self, game: MoveList) -> None:
        dialogue = self.start(game.until(0))
        earlier: set[str] = set()
        for ply, move in enumerate(game.moves):
            earlier = self._judge_prompt(dialogue, game.until(ply), earlier)
            self._move(dialogue, game.until(ply), int(move))
        if game.winner:
            self._judge_ending(dialogue, game)

    def overfill(self, game: MoveList, column: int, times: int) -> None:
        dialogue = self.start(game)
        for _ in range(game.rows):
            game = self._move(dialogue, game, column)
        self.refuse(dialogue, game, [column] * times, "a full column")

    def refuse(self, dialogue: Dialogue, game: MoveList, columns: list[int], what: str) -> None:
        """None of the columns may change the board or cost the turn."""
        summary = f"Menu A does not refuse {what}."
        if not all(dialogue.is_playing_after(column, game, summary) for column in columns):
            return
        after = game.children()[0]
        dialogue.drop(int(after.moves[-1]))
        if after.grid not in dialogue.grids:
            got = (
                f"the board {dialogue.grids[-1]}"
                if dialogue.grids
                else f"no board; it {dialogue.state}"
            )
            expected = f"{_refusal(columns[0], game)}, which gives {after.grid}"
            raise dialogue.failure(summary, expected, got)

    def offer_bad_size(self, sides: tuple[int, ...]) -> None:
        """It may ask again for one side or for both, or give up; it must not start that game."""
        dialogue = Dialogue(self._runner, "A", _aside_in_a)
        replies = [*map(str, sides), "4", "4"]
        if self._separator:
            pairs = (replies[:2], replies[2:4], replies[-2:])
            replies = list(map(self._separator.join, pairs))
        for reply in (*replies, "1"):  # A move, for a program that draws only after one.
            if dialogue.has_left or dialogue.grids:
                break
            dialogue.type(reply)
        for rows, cols in map(size_of, dialogue.grids):
            if rows not in SIDES or cols not in SIDES:
                summary = "Menu A takes a size outside 3 to 7."
                got = f"a board of {MoveList(rows, cols).size}"
                raise dialogue.failure(summary, "the size is refused", got)

    def judge_unread_endings(self) -> None:
        """Words that we do not know are wrong if another result gets them too."""
        for dialogue, game, words in self._unread:
            if any(words <= said for won, said in self._endings.items() if won != game.winner):
                raise self._wrong_result(
                    dialogue, game, f"nothing that tells it; it {dialogue.state}"
                )
        for dialogue, game, _ in self._unread:
            failure = self._wrong_result(dialogue, game, "words that c3 does not know")
            summary = "Menu A plays rightly, but its announcement needs a person to read it."
            raise NotJudged(summary, failure.example, (), failure.output)

    def start(self, game: MoveList) -> Dialogue:
        dialogue = Dialogue(self._runner, "A", _aside_in_a)
        sides = [str(game.rows), str(game.cols)][:: -1 if self._columns_first else 1]
        dialogue.has_drawn = bool(self._move_questions)
        asked = set()
        for reply in [self._separator.join(sides)] if self._separator else sides:
            if not dialogue.has_left:
                asked.add(screen.template_of(dialogue.question))
                dialogue.type(reply)
        dialogue.game = game
        asks_again = screen.template_of(dialogue.question) in asked - self._move_questions
        if dialogue.has_left or (asks_again and dialogue.has_drawn and not dialogue.grids):
            raise dialogue.no_board(f"Menu A starts no game on {game.size}.", "an empty board")
        self._judge_size(dialogue, game)
        return dialogue

    def _judge_prompt(self, dialogue: Dialogue, game: MoveList, earlier: set[str]) -> set[str]:
        """A token must be the mover's. Numbers may start anywhere, but must change each turn."""
        named, mover = screen.players_prompted(dialogue.output), game.position.to_move
        is_wrong_token = mover not in named and not named.keys().isdisjoint(TOKENS)
        if is_wrong_token or (len(named) == 1 and named.keys() == earlier):
            [line] = named.values()
            raise dialogue.failure("Menu A asks the wrong player to move.", f"{mover}'s turn", line)
        return set(named)

    def _judge_size(self, dialogue: Dialogue, game: MoveList) -> None:
        if dialogue.grids and (size := size_of(dialogue.grids[-1])) != game[:2]:
            swapped = ": rows and columns are swapped" * (size == (game.cols, game.rows))
            summary = f"Menu A does not play on the chosen size{swapped}."
            raise dialogue.failure(summary, game.size, MoveList(*size).size)

    def _move(self, dialogue: Dialogue, before: MoveList, column: int) -> MoveList:
        dialogue.game = game = before.then(column)
        dialogue.drop(column)
        if not game.winner and dialogue.has_left and (dialogue.grids or before.moves):
            got = " ".join(announced(dialogue.closing_words()).values()) or f"it {dialogue.state}"
            raise dialogue.failure("Menu A ends a game that is not over.", "the next turn", got)
        if game.grid in dialogue.grids or (game.winner and not dialogue.grids):
            return game
        if not dialogue.grids:
            summary = f"Menu A does not show the move on {game.size}."
            raise dialogue.no_board(summary, f"the board {game.grid}")
        self._judge_size(dialogue, game)
        raise dialogue.failure("Menu A draws the wrong board.", game.grid, dialogue.grids[-1])

    def _judge_ending(self, dialogue: Dialogue, game: MoveList) -> None:
        words = dialogue.closing_words()
        claims = announced(words, mover=game.until(-1).position.to_move)
        if not claims and dialogue.wants_a_move:
            raise self._wrong_result(dialogue, game, f"the game goes on: it {dialogue.state}")
        # It may print its result at every turn, as "Winner: None".
        claims = claims or announced(
            sorted(set(words_in(dialogue.output)) - dialogue.earlier_lines)
        )
        for claim, line in claims.items():
            if claim != game.winner:
                raise self._wrong_result(dialogue, game, line)
        self._endings.setdefault(game.winner, set(words))
        if not claims:
            self._unread.append((dialogue, game, set(words)))

    def _wrong_result(self, dialogue: Dialogue, game: MoveList, got: str) -> Failed:
        return dialogue.failure("Menu A does not announce the right result.", _result_of(game), got)


def _result_of(game: MoveList) -> str:
    return "a draw" if game.winner == DRAW else f"{game.winner} wins"


# Menu B: as either token, against every sequence of replies.

MAX_IDLE_GAMES = 30  # An AI that is truly random may never return to an untried reply.


class Mistake(Failed):
    def __init__(self, failure: Failed, ply: int) -> None:
        super().__init__(failure.summary, failure.example, (), failure.output)
        self.ply = ply


def check_ai(runner: Runner, known_fault: str = "") -> None:
    """`known_fault` is what menu A wrongly printed. The same line does not cost this check too."""
    runner.code.require("playgame")
    opponents = [Opponent(runner, side, known_fault) for side in (0, 1)]
    if mistakes := [mistake for one in opponents if (mistake := one.first_mistake())]:
        raise min(mistakes, key=lambda mistake: mistake.ply)
    for opponent in opponents:
        opponent.offer_bad_column()


def _aside_in_b(question: str) -> str | None:
    return "3" if screen.asks_size(question) and not screen.asks_token(question) else None


class Opponent:
    """Plays one side against the AI until it has tried each reply in every game that comes up."""

    def __init__(self, runner: Runner, side: int, known_fault: str = "") -> None:
        self._runner, self._side = runner, side
        self._known_fault = screen.template_of(known_fault)
        self._choice = TOKENS[side]
        self._met: set[MoveList] = set()  # Where it was our turn.
        self._untried: set[MoveList] = set()  # Each ends with a move of ours.

    def first_mistake(self) -> Mistake | None:
        """The AI's earliest. Any other fault is raised."""
        self._learn_to_choose_a_side()
        earliest, idle = None, 0
        while (self._untried or not self._met) and idle < MAX_IDLE_GAMES:
            before = len(self._met), len(self._untried)
            try:
                self._play()
            except Mistake as mistake:
                earliest = mistake if not earliest or mistake.ply < earliest.ply else earliest
                if not self._met:
                    break
            if earliest:
                self._untried = {g for g in self._untried if len(g.moves) + 1 < earliest.ply}
            idle = idle + 1 if before == (len(self._met), len(self._untried)) else 0
        return earliest

    def offer_bad_column(self) -> None:
        dialogue, game = self._start()
        summary = "Menu B does not refuse a column that is not on the board."
        if all(dialogue.is_playing_after(column, game, summary) for column in (5, 3)):
            self._reply(dialogue, game.then(1))

    def _learn_to_choose_a_side(self) -> None:
        output = Dialogue(self._runner, "B", _aside_in_b).output
        replies = screen.replies_for_token(output, self._choice)
        findings = []
        for self._choice in replies:
            try:
                dialogue, game = self._start()
                self._reply(dialogue, game.then(1))
                return
            except Mistake:
                return
            except Finding as finding:
                if isinstance(finding, Stopped) and not finding.is_crash:
                    raise  # An endless loop is too slow to meet again.
                findings.append(finding)
        raise findings[0]

    def _start(self) -> tuple[Dialogue, MoveList]:
        dialogue = Dialogue(self._runner, "B", _aside_in_b)
        if not dialogue.has_left:
            dialogue.type(self._choice)
        if dialogue.has_left:
            raise dialogue.failure("Menu B plays no game.", "a game on 3x3", f"it {dialogue.state}")
        dialogue.game = EMPTY_3X3
        if self._side == 1:
            return dialogue, self._watch_ai(dialogue, EMPTY_3X3)
        first, last = (
            (dialogue.grids[0], dialogue.grids[-1]) if dialogue.grids else [EMPTY_3X3.grid] * 2
        )
        openings = {child.grid for child in EMPTY_3X3.children()}.intersection(dialogue.grids)
        ai_began = openings == {last}  # Several are debugging output.
        if ai_began or EMPTY_3X3.grid not in (first, last):
            summary = "Menu B does not let a person who chose O begin on an empty 3x3 board."
            raise dialogue.failure(summary, EMPTY_3X3.grid, dialogue.grids[-1])
        return dialogue, EMPTY_3X3

    def _play(self) -> None:
        dialogue, game = self._start()
        while not game.winner:
            if game not in self._met:
                self._met.add(game)
                self._untried.update(game.children())
            ours = max(game.children(), key=self._leads_to_untried)
            self._untried.discard(ours)
            game = self._reply(dialogue, ours)
        if dialogue.wants_a_move:
            summary = "Menu B goes on after the game is over."
            raise dialogue.failure(summary, "the end of the game", f"it {dialogue.state}")
        words = dialogue.closing_words()
        line = screen.wrong_claim_against_ai(words, TOKENS[self._side], game.winner)
        if line and screen.template_of(line) != self._known_fault:
            expected = _result_of(game) + f", and the person played {TOKENS[self._side]}"
            raise dialogue.failure("Menu B does not announce the right result.", expected, line)

    def _leads_to_untried(self, game: MoveList) -> bool:
        return any(other.moves.startswith(game.moves) for other in self._untried)

    def _reply(self, dialogue: Dialogue, game: MoveList) -> MoveList:
        """Make the last move of `game`, and return the game after the AI's answer."""
        dialogue.game = game
        dialogue.drop(int(game.moves[-1]))
        return game if game.winner else self._watch_ai(dialogue, game)

    def _watch_ai(self, dialogue: Dialogue, before: MoveList) -> MoveList:
        after = self._move_shown(dialogue, before)
        if minimax(after.position) != minimax(before.position):
            raise Mistake(self._mistake(dialogue, before, after), len(after.moves))
        dialogue.game = after
        if not after.winner and dialogue.has_left:
            summary = "Menu B ends a game that is not over."
            raise dialogue.failure(summary, "the next turn", f"it {dialogue.state}")
        return after

    def _move_shown(self, dialogue: Dialogue, before: MoveList) -> MoveList:
        """Debugging output may draw other boards, but the game's own comes last."""
        possible = {child.grid: child for child in before.children()}
        if shown := [possible[grid] for grid in dialogue.grids if grid in possible]:
            if len(set(shown)) > 1 and dialogue.grids[-1] not in possible:
                raise NotJudged("Several boards are drawn, so the AI's move cannot be told.")
            return shown[-1]
        endings = [child for child in before.children() if child.winner]
        if endings and not dialogue.wants_a_move and set(dialogue.grids) <= {before.grid}:
            return endings[0]  # The last board need not be drawn.
        summary = "Menu B does not show a move of the AI's."
        expected = f"this board with one more {before.position.to_move}"
        if not dialogue.grids:
            raise dialogue.no_board(summary, expected)
        raise dialogue.failure(summary, expected, f"{dialogue.grids[-1]}; it {dialogue.state}")

    def _mistake(self, dialogue: Dialogue, before: MoveList, after: MoveList) -> Failed:
        value = minimax(before.position)
        best = [c.moves[-1] for c in before.children() if minimax(c.position) == value]
        token, winning = TOKENS[1 - self._side], 1 if self._side else -1
        outlook = {winning: "wins", 0: "draws", -winning: "loses"}
        fault = "lets a win go" if value == winning else "can be beaten"
        return dialogue.failure(
            f"The AI, as {token}, {fault}.",
            f"column {' or '.join(best)}, which {outlook[value]}",
            f"column {after.moves[-1]}, which {outlook[minimax(after.position)]} against best play",
        )
