"""The check `two_player`: menu A's sizes, moves, full columns and results."""

from collections.abc import Iterable
from functools import cache
from itertools import islice

from c3.solver.classroom.grading.connect3 import games, prompts
from c3.solver.classroom.grading.connect3.announcements import announced
from c3.solver.classroom.grading.connect3.dialogue import Dialogue
from c3.solver.classroom.grading.connect3.drawings import size_of, words_in
from c3.solver.classroom.grading.connect3.games import DRAW, SIDES, Played, smallness
from c3.solver.classroom.grading.connect3.runner import Runner
from c3.solver.classroom.grading.connect3.verdicts import Failed, Stopped, Unjudged, Verdict

TRIAL = Played(4, 5)  # Not square, so that it shows which number is which.
BAD_SIDES = (2, 8)
SEPARATORS = (" ", ",", "x")  # Where one question asks for both sides.


def check_two_player(runner: Runner, suspects: Iterable[Played] = ()) -> None:
    """`suspects` are games in which `get_winner` is known to be wrong."""
    runner.code.require("playgame")
    mode = TwoPlayerMode(runner)
    mode.learn_to_give_a_size()
    for game in sorted({*_games(), *suspects}, key=smallness):
        mode.play(game)
    for rows, cols, column, times in ((3, 3, 0, 1), (4, 5, 4, 1), (5, 3, 1, 2)):
        mode.overfill(Played(rows, cols), column, times)
    for bad in BAD_SIDES:
        for sides in ((bad, 4), (4, bad), (bad, bad), (4, bad, bad)):
            mode.offer_bad_size(sides)
    mode.judge_unread_endings()


@cache
def _games() -> list[Played]:
    chosen = [game for size in games.SIZES for game in games.random_games(*size, 2)]
    for size in ((3, 3), (3, 4), (4, 3), (5, 5)):
        chosen += [games.drawn_game(*size), *games.won_on_the_last_cell(*size)]
    return [*chosen, *islice(games.line_games(3, 4), 12)]


def _aside(question: str) -> str | None:
    if prompts.asks_yes_or_no(question):
        return "n" if "default" in question.lower() else "y"
    return "O" if prompts.asks_token(question) and not prompts.sides_named(question) else None


class TwoPlayerMode:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._columns_first = False
        self._separator: str | None = None
        self._move_questions: set[str] = set()  # Templates, known once a game has been started.
        self._endings: dict[str | None, set[str]] = {}  # The words that first came with a result.
        self._unread: list[tuple[Dialogue, Played, set[str]]] = []

    def learn_to_give_a_size(self) -> None:
        """Go by the question's words. Where they do not name a side, either order is right."""
        named = prompts.sides_named(Dialogue(self._runner, "A", _aside).question)
        orders = [named == ["columns"]] if len(named) == 1 else [False, True]
        separators = (None, *SEPARATORS) if len(named) != 1 else (None,)
        verdicts = []
        for self._separator in separators:
            for self._columns_first in orders:
                try:
                    self._move(talk := self._start(TRIAL), TRIAL, 1)
                    self._move_questions = talk.move_questions
                    if self._separator and named:  # One question for both says which is first.
                        self._columns_first = named[0] == "columns"
                    return
                except Verdict as verdict:
                    if isinstance(verdict, Stopped) and not verdict.is_crash:
                        raise  # An endless loop is too slow to meet again.
                    verdicts.append(verdict)
        raise verdicts[0]

    def play(self, game: Played) -> None:
        talk = self._start(game.until(0))
        for ply, move in enumerate(game.moves):
            self._move(talk, game.until(ply), int(move))
        if game.winner:
            self._judge_ending(talk, game)

    def overfill(self, game: Played, column: int, times: int) -> None:
        talk = self._start(game)
        for _ in range(game.rows):
            game = self._move(talk, game, column)
        summary = "Menu A does not refuse a full column."
        expected = f"column {column} is refused, and {game.position.to_move} chooses again"
        for _ in range(times):
            talk.drop(column)
            if talk.has_left and not announced(self._closing_words(talk)):
                return
            if talk.has_left or talk.grids[-1:] not in ([], [game.grid]):
                got = f"it {talk.state}" if talk.has_left else f"the board {talk.grids[-1]}"
                raise talk.failure(summary, expected, got)
        after = game.then((column + 1) % game.cols)
        talk.drop((column + 1) % game.cols)
        if after.grid not in talk.grids:
            got = f"the board {talk.grids[-1]}" if talk.grids else f"no board; it {talk.state}"
            raise talk.failure(summary, f"{expected}, which gives {after.grid}", got)

    def offer_bad_size(self, sides: tuple[int, ...]) -> None:
        """It may ask again for one side or for both, or give up; it must not start that game."""
        talk = Dialogue(self._runner, "A", _aside)
        replies = [*map(str, sides), "4", "4"]
        if self._separator:
            pairs = (replies[:2], replies[2:4], replies[-2:])
            replies = list(map(self._separator.join, pairs))
        for reply in (*replies, "1"):  # A move, for a program that draws only after one.
            if talk.has_left or talk.grids:
                break
            talk.type(reply)
        for rows, cols in map(size_of, talk.grids):
            if rows not in SIDES or cols not in SIDES:
                summary = "Menu A takes a size outside 3 to 7."
                got = f"a board of {Played(rows, cols).size}"
                raise talk.failure(summary, "the size is refused", got)

    def judge_unread_endings(self) -> None:
        """Words that we do not know are wrong if another result gets them too."""
        for talk, game, words in self._unread:
            if any(words <= said for won, said in self._endings.items() if won != game.winner):
                raise self._wrong_result(talk, game, f"nothing that tells it; it {talk.state}")
        for talk, game, _ in self._unread:
            failure = self._wrong_result(talk, game, "words that c3 does not know")
            summary = "Menu A plays rightly, but its announcement needs a person to read it."
            raise Unjudged(summary, failure.example, (), failure.output)

    def _start(self, game: Played) -> Dialogue:
        talk = Dialogue(self._runner, "A", _aside)
        sides = [str(game.rows), str(game.cols)][:: -1 if self._columns_first else 1]
        talk.has_drawn = bool(self._move_questions)
        asked = set()
        for reply in [self._separator.join(sides)] if self._separator else sides:
            if not talk.has_left:
                asked.add(prompts.template_of(talk.question))
                talk.type(reply)
        talk.game = game
        asks_again = prompts.template_of(talk.question) in asked - self._move_questions
        if talk.has_left or (asks_again and talk.has_drawn and not talk.grids):
            raise talk.no_board(f"Menu A starts no game on {game.size}.", "an empty board")
        self._judge_size(talk, game)
        return talk

    def _judge_size(self, talk: Dialogue, game: Played) -> None:
        if talk.grids and (size := size_of(talk.grids[-1])) != game[:2]:
            swapped = ": rows and columns are swapped" * (size == (game.cols, game.rows))
            summary = f"Menu A does not play on the chosen size{swapped}."
            raise talk.failure(summary, game.size, Played(*size).size)

    def _move(self, talk: Dialogue, before: Played, column: int) -> Played:
        talk.game = game = before.then(column)
        talk.drop(column)
        if not game.winner and talk.has_left and (talk.grids or before.moves):
            got = " ".join(announced(self._closing_words(talk)).values()) or f"it {talk.state}"
            raise talk.failure("Menu A ends a game that is not over.", "the next turn", got)
        if game.grid in talk.grids or (game.winner and not talk.grids):
            return game
        if not talk.grids:
            summary = f"Menu A does not show the move on {game.size}."
            raise talk.no_board(summary, f"the board {game.grid}")
        self._judge_size(talk, game)
        raise talk.failure("Menu A draws the wrong board.", game.grid, talk.grids[-1])

    def _judge_ending(self, talk: Dialogue, game: Played) -> None:
        words = self._closing_words(talk)
        claims = announced(words, mover=game.until(-1).position.to_move)
        if not claims and talk.wants_a_move:
            raise self._wrong_result(talk, game, f"the game goes on: it {talk.state}")
        # It may print its result at every turn, as "Winner: None".
        claims = claims or announced(sorted(set(words_in(talk.output)) - talk.earlier_lines))
        for claim, line in claims.items():
            if claim != game.winner:
                raise self._wrong_result(talk, game, line)
        self._endings.setdefault(game.winner, set(words))
        if not claims:
            self._unread.append((talk, game, set(words)))

    def _closing_words(self, talk: Dialogue) -> list[str]:
        """Without what is said at every turn, such as debugging output."""
        usual = set(map(prompts.template_of, talk.earlier_lines))
        return [line for line in words_in(talk.output) if prompts.template_of(line) not in usual]

    def _wrong_result(self, talk: Dialogue, game: Played, got: str) -> Failed:
        expected = "a draw" if game.winner == DRAW else f"{game.winner} wins"
        return talk.failure("Menu A does not announce the right result.", expected, got)
