"""The checks that play a student's program through its menu: `two_player` and `ai`."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import islice

from c3.solver.classroom.grading.connect3 import games, screen
from c3.solver.classroom.grading.connect3.announcements import Ending, Players
from c3.solver.classroom.grading.connect3.dialogue import Dialogue
from c3.solver.classroom.grading.connect3.games import (
    DRAW,
    EMPTY_3X3,
    SIDES,
    MoveList,
    minimax,
    smallness,
)
from c3.solver.classroom.grading.connect3.runner import Failed, Finding, NotJudged, Runner, Stopped
from c3.solver.classroom.grading.connect3.screen import size_of, template_of, text_lines

TOKENS = ("O", "#")
OFF_THE_BOARD = "a column that is not on the board"
SHOWN_CHARACTERS = 200


class WrongResult(Failed):
    said: set[str]  # The templates of its announcement's lines.

    def is_repeated_in(self, ending: Ending, telling: Ending) -> bool:
        return self.said <= set(map(template_of, ending.lines)) if self.said else not telling.lines


class Results:
    """What one menu printed at the end of each game. They are judged together."""

    def __init__(self, mode: str) -> None:
        self._summary = f"Menu {mode} does not announce the right result."
        self._cases: dict[Ending, Failed] = {}  # What to show if the ending proves wrong.

    def add(self, dialogue: Dialogue, game: MoveList) -> None:
        assert game.winner
        if (ending := Ending(game.winner, dialogue.closing_lines())) not in self._cases:
            self._cases[ending] = dialogue.failure(self._summary, _in_words(game.winner), "")

    def judge(self, players: Players, known_fault: WrongResult | None = None) -> None:
        endings, unread = list(self._cases), []
        tellings, verdicts = players.telling(endings), players.judge_endings(endings)
        for ending, telling, verdict in zip(endings, tellings, verdicts, strict=True):
            case = self._cases[ending]
            assert case.example
            case.example.got = _shown(telling)
            if verdict is None:
                unread.append(case)
            elif not (verdict or (known_fault and known_fault.is_repeated_in(ending, telling))):
                wrong = WrongResult(case.summary, case.example, (), case.output)
                wrong.said = set(map(template_of, telling.lines))
                raise wrong
        if unread:
            said = {one.result: f'for {_in_words(one.result)}, "{_shown(one)}"' for one in tellings}
            summary = f"A person must read its results: {'; '.join(said.values())}."
            raise NotJudged(summary, unread[0].example, (), unread[0].output)


def _shown(ending: Ending) -> str:
    return " / ".join(ending.lines)[:SHOWN_CHARACTERS] or "nothing that tells the result"


def _try_all(*steps: Callable[[], object]) -> None:
    """A failure in any step outweighs a doubt in another."""
    doubts = []
    for step in steps:
        try:
            step()
        except NotJudged as doubt:
            doubts.append(doubt)
    if doubts:
        raise doubts[0]


def _in_words(result: str) -> str:
    return "a draw" if result == DRAW else f"a win by {result}"


# Menu A: its sizes, prompts, moves, refusals and results.

TRIAL = MoveList(4, 5)  # Not square, so that it shows which number is which.
BAD_SIDES = (2, 8)
# Played one after another: a win by O, one by # on the same size, and one on another size.
IN_ONE_RUN = (MoveList(3, 3, "01010"), MoveList(3, 3, "010121"), MoveList(4, 5, "44332"))
SEPARATORS = (" ", ",", "x")  # Where one question asks for both sides.


def check_two_player(runner: Runner, suspects: Iterable[MoveList] = ()) -> None:
    """`suspects` are games in which `get_winner` is known to be wrong."""
    runner.code.require("playgame")
    mode = TwoPlayerMode(runner)
    mode.learn_to_give_a_size()
    for game in sorted({*_games(), *suspects}, key=smallness):
        mode.play(mode.start(game.until(0)), game)
    _try_all(
        mode.offer_bad_columns,
        mode.offer_bad_sizes,
        mode.play_in_one_run,
        lambda: Dialogue(runner).quit(),
        mode.judge_words,
    )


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
        self._turn_lines: set[str] = set()  # Templates of what it says before every move.
        self._players = Players.two_people()
        self._results = Results("A")
        self._unclear_turn: NotJudged | None = None

    def learn_to_give_a_size(self) -> None:
        """Go by the question's words. Where they do not name a side, either order is right."""
        named = screen.sides_named(Dialogue(self._runner, "A", _aside_in_a).question)
        orders = [named == ["columns"]] if len(named) == 1 else [False, True]
        separators = (None, *SEPARATORS) if len(named) != 1 else (None,)
        findings = []
        for self._separator in separators:
            for self._columns_first in orders:
                try:
                    self._learn_prompts(self.start(TRIAL))
                    if self._separator and named:  # One question for both says which is first.
                        self._columns_first = named[0] == "columns"
                    return
                except Finding as finding:
                    if isinstance(finding, Stopped) and not finding.is_crash:
                        raise  # An endless loop is too slow to meet again.
                    findings.append(finding)
        raise findings[0]

    def play(self, dialogue: Dialogue, game: MoveList) -> None:
        for ply, move in enumerate(game.moves):
            self._judge_prompt(dialogue, game.until(ply))
            self._move(dialogue, game.until(ply), int(move))
        if game.winner:
            self._results.add(dialogue, game)

    def play_in_one_run(self) -> None:
        """As many games as the program offers, and then Q."""
        self.play(dialogue := self.start(EMPTY_3X3), IN_ONE_RUN[0])
        for game in IN_ONE_RUN[1:]:
            if not dialogue.play_again():
                return
            if dialogue.wants_a_move:  # It keeps the size.
                self.play(dialogue, IN_ONE_RUN[1])
            else:
                self._give_size(dialogue, game.until(0))
                self.play(dialogue, game)
        if dialogue.is_at_menu:
            dialogue.quit()

    def judge_words(self) -> None:
        self._results.judge(self._players)
        if self._unclear_turn:
            raise self._unclear_turn

    def offer_bad_columns(self) -> None:
        for rows, cols, column, times in ((3, 3, 0, 1), (4, 5, 4, 1), (5, 3, 1, 2)):
            self._overfill(MoveList(rows, cols), column, times)
        for game, column in ((TRIAL, -1), (EMPTY_3X3, 5), (TRIAL, 5)):
            self._refuse(self.start(game), game, [column], OFF_THE_BOARD)

    def offer_bad_sizes(self) -> None:
        for bad in BAD_SIDES:
            for sides in ((bad, 4), (4, bad), (bad, bad), (4, bad, bad)):
                self._offer_bad_size(sides)

    def _overfill(self, game: MoveList, column: int, times: int) -> None:
        dialogue = self.start(game)
        for _ in range(game.rows):
            game = self._move(dialogue, game, column)
        self._refuse(dialogue, game, [column] * times, "a full column")

    def _refuse(self, dialogue: Dialogue, game: MoveList, columns: list[int], what: str) -> None:
        """None of the columns may change the board or cost the turn."""
        if dialogue.refuse(columns, what):
            after = game.children()[0]
            dialogue.drop(int(after.moves[-1]))
            if after.grid not in dialogue.grids:
                got = dialogue.grids[-1] if dialogue.grids else f"no board; it {dialogue.state}"
                raise dialogue.not_refused(what, f"after the next move, {got}")

    def _offer_bad_size(self, sides: tuple[int, ...]) -> None:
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

    def start(self, game: MoveList) -> Dialogue:
        dialogue = Dialogue(self._runner, "A", _aside_in_a)
        self._give_size(dialogue, game)
        return dialogue

    def _give_size(self, dialogue: Dialogue, game: MoveList) -> None:
        sides = [str(game.rows), str(game.cols)]
        if self._columns_first:
            sides.reverse()
        dialogue.has_drawn = bool(self._move_questions)
        asked = set()
        for reply in [self._separator.join(sides)] if self._separator else sides:
            if not dialogue.has_left:
                asked.add(template_of(dialogue.question))
                dialogue.type(reply)
        dialogue.game = game
        asks_again = template_of(dialogue.question) in asked - self._move_questions
        if dialogue.has_left or (asks_again and dialogue.has_drawn and not dialogue.grids):
            raise dialogue.no_board(f"Menu A starts no game on {game.size}.", "an empty board")
        self._judge_size(dialogue, game)

    def _learn_prompts(self, dialogue: Dialogue) -> None:
        """A line that comes before the first move too cannot be about the last move."""
        first = text_lines(dialogue.output)
        self._move(dialogue, TRIAL, 1)
        self._move_questions = dialogue.move_questions
        self._turn_lines = {*map(template_of, first)}
        self._turn_lines &= {*map(template_of, text_lines(dialogue.output))}
        self._players = Players.two_people(first)

    def _judge_prompt(self, dialogue: Dialogue, game: MoveList) -> None:
        lines = [one for one in text_lines(dialogue.output) if template_of(one) in self._turn_lines]
        mover = TOKENS[len(game.moves) % 2]
        verdict = self._players.judge_turn(lines, mover)
        case = f"{mover}'s turn", " / ".join(lines)[-SHOWN_CHARACTERS:]
        if verdict is False:
            raise dialogue.failure("Menu A asks the wrong player to move.", *case)
        if verdict is None and not self._unclear_turn:
            self._unclear_turn = dialogue.doubt("A person must read whose turn it names.", *case)

    def _judge_size(self, dialogue: Dialogue, game: MoveList) -> None:
        if dialogue.grids and (size := size_of(dialogue.grids[-1])) != game[:2]:
            swapped = ": rows and columns are swapped" if size == (game.cols, game.rows) else ""
            summary = f"Menu A does not play on the chosen size{swapped}."
            raise dialogue.failure(summary, game.size, MoveList(*size).size)

    def _move(self, dialogue: Dialogue, before: MoveList, column: int) -> MoveList:
        dialogue.game = game = before.then(column)
        dialogue.drop(column)
        if not game.winner and dialogue.has_left and (dialogue.grids or before.moves):
            got = f"it {dialogue.state}"
            raise dialogue.failure("Menu A ends a game that is not over.", "the next turn", got)
        if game.grid in dialogue.grids or (game.winner and not dialogue.grids):
            return game
        if not dialogue.grids:
            summary = f"Menu A does not show the move on {game.size}."
            raise dialogue.no_board(summary, f"the board {game.grid}")
        self._judge_size(dialogue, game)
        raise dialogue.failure("Menu A draws the wrong board.", game.grid, dialogue.grids[-1])


# Menu B: as either token, against every sequence of replies.

MAX_IDLE_GAMES = 30  # An AI that is truly random may never return to an untried reply.


class Mistake(Failed):
    def __init__(self, failure: Failed, ply: int) -> None:
        super().__init__(failure.summary, failure.example, (), failure.output)
        self.ply = ply


def check_ai(runner: Runner, menu_a: Finding | None = None) -> None:
    """`menu_a` is what the check of that menu found. Its wrong words are not counted again."""
    runner.code.require("playgame")
    first, second = Opponent(runner, 0), Opponent(runner, 1)
    if mistakes := [mistake for one in (first, second) if (mistake := one.first_mistake())]:
        raise min(mistakes, key=lambda mistake: mistake.ply)
    known_fault = menu_a if isinstance(menu_a, WrongResult) else None
    _try_all(
        first.offer_bad_columns,
        second.offer_bad_columns,
        partial(first.play_in_one_run, [first, second, second, first]),
        *([] if menu_a else [first.play_after_menu_a]),
        partial(first.judge_results, known_fault),
        partial(second.judge_results, known_fault),
    )


def _aside_in_b(question: str) -> str | None:
    return "3" if screen.asks_size(question) and not screen.asks_token(question) else None


class Opponent:
    """Plays one side against the AI until it has tried each reply in every game that comes up."""

    def __init__(self, runner: Runner, side: int) -> None:
        self._results = Results("B")
        self._runner, self._side = runner, side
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
                self._explore()
            except Mistake as mistake:
                earliest = mistake if not earliest or mistake.ply < earliest.ply else earliest
                if not self._met:
                    break
            if earliest:
                self._untried = {g for g in self._untried if len(g.moves) + 1 < earliest.ply}
            idle = idle + 1 if before == (len(self._met), len(self._untried)) else 0
        return earliest

    def offer_bad_columns(self) -> None:
        """Each column when it is full, and some off the board. The game is then played out."""
        for column in range(3):
            full = [game for game in self._met if column not in game.position.moves()]
            if target := min(full, key=smallness, default=None):
                dialogue, game = self._start()
                while game != target and target.moves.startswith(game.moves):
                    game = self._reply(dialogue, target.until(len(game.moves) + 1))
                if game == target:  # An AI that is truly random may have strayed.
                    dialogue.refuse([column, column], "a full column")
                    self._finish(dialogue, game)
        for columns in ([-1], [5, 3]):
            dialogue, game = self._start()
            if dialogue.refuse(columns, OFF_THE_BOARD):
                self._finish(dialogue, game)

    def play_in_one_run(self, later: list["Opponent"]) -> None:
        """A game of this opponent's, and then one of each of the others, while any is offered."""
        dialogue, game = self._start()
        self._finish(dialogue, game)
        opponent = self
        for following in later:
            if not dialogue.play_again():
                return
            if not dialogue.wants_a_move:  # Otherwise it keeps the sides.
                opponent = following
                opponent._choose_side(dialogue)
            opponent._finish(dialogue, opponent._opening(dialogue))

    def play_after_menu_a(self) -> None:
        mode, game = TwoPlayerMode(self._runner), IN_ONE_RUN[-1]
        try:
            mode.learn_to_give_a_size()
            mode.play(dialogue := mode.start(game.until(0)), game)
        except Finding:
            return  # Menu A has its own check.
        if dialogue.is_at_menu:
            dialogue.change_mode("B", _aside_in_b)
            self._choose_side(dialogue)
            self._finish(dialogue, self._opening(dialogue))

    def judge_results(self, known_fault: WrongResult | None) -> None:
        self._results.judge(Players.against_ai(TOKENS[self._side]), known_fault)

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
        self._choose_side(dialogue := Dialogue(self._runner, "B", _aside_in_b))
        return dialogue, self._opening(dialogue)

    def _choose_side(self, dialogue: Dialogue) -> None:
        if not dialogue.has_left:
            dialogue.type(self._choice)
        if dialogue.has_left:
            raise dialogue.failure("Menu B plays no game.", "a game on 3x3", f"it {dialogue.state}")

    def _opening(self, dialogue: Dialogue) -> MoveList:
        """The game at our first turn."""
        dialogue.game = EMPTY_3X3
        if self._side == 1:
            return self._watch_ai(dialogue, EMPTY_3X3)
        grids = dialogue.grids or [EMPTY_3X3.grid]
        first, last = grids[0], grids[-1]
        openings = {child.grid for child in EMPTY_3X3.children()}.intersection(dialogue.grids)
        ai_began = openings == {last}  # Several are debugging output.
        if ai_began or EMPTY_3X3.grid not in (first, last):
            summary = "Menu B does not let a person who chose O begin on an empty 3x3 board."
            raise dialogue.failure(summary, EMPTY_3X3.grid, dialogue.grids[-1])
        return EMPTY_3X3

    def _explore(self) -> None:
        dialogue, game = self._start()
        while not game.winner:
            if game not in self._met:
                self._met.add(game)
                self._untried.update(game.children())
            ours = max(game.children(), key=self._leads_to_untried)
            self._untried.discard(ours)
            game = self._reply(dialogue, ours)
        self._results.add(dialogue, game)

    def _finish(self, dialogue: Dialogue, game: MoveList) -> None:
        while not game.winner:
            game = self._reply(dialogue, game.children()[-1])
        self._results.add(dialogue, game)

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
