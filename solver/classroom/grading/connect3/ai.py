"""The check `ai`: menu B, as either token, against every sequence of replies."""

from c3.solver.classroom.grading.connect3 import prompts
from c3.solver.classroom.grading.connect3.dialogue import Dialogue
from c3.solver.classroom.grading.connect3.games import EMPTY_3X3, Played, minimax
from c3.solver.classroom.grading.connect3.runner import Runner
from c3.solver.classroom.grading.connect3.verdicts import Failed, Stopped, Unjudged, Verdict

TOKENS = ("O", "#")
MAX_IDLE_GAMES = 30  # An AI that is truly random may never return to an untried reply.


class Mistake(Failed):
    def __init__(self, failure: Failed, ply: int) -> None:
        super().__init__(failure.summary, failure.example, (), failure.output)
        self.ply = ply


def check_ai(runner: Runner) -> None:
    runner.code.require("playgame")
    mistakes = [mistake for side in (0, 1) if (mistake := Opponent(runner, side).first_mistake())]
    if mistakes:
        raise min(mistakes, key=lambda mistake: mistake.ply)


def _aside(question: str) -> str | None:
    return "3" if prompts.asks_size(question) and not prompts.asks_token(question) else None


class Opponent:
    """Plays one side against the AI until it has tried each reply in every game that comes up."""

    def __init__(self, runner: Runner, side: int) -> None:
        self._runner, self._side = runner, side
        self._choice = TOKENS[side]
        self._met: set[Played] = set()  # Where it was our turn.
        self._untried: set[Played] = set()  # Each ends with a move of ours.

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

    def _learn_to_choose_a_side(self) -> None:
        output = Dialogue(self._runner, "B", _aside).output
        replies = prompts.replies_for_token(output, self._choice)
        verdicts = []
        for self._choice in replies:
            try:
                talk, game = self._start()
                self._reply(talk, game.then(1))
                return
            except Mistake:
                return
            except Verdict as verdict:
                if isinstance(verdict, Stopped) and not verdict.is_crash:
                    raise  # An endless loop is too slow to meet again.
                verdicts.append(verdict)
        raise verdicts[0]

    def _start(self) -> tuple[Dialogue, Played]:
        talk = Dialogue(self._runner, "B", _aside)
        if not talk.has_left:
            talk.type(self._choice)
        if talk.has_left:
            raise talk.failure("Menu B plays no game.", "a game on 3x3", f"it {talk.state}")
        talk.game = EMPTY_3X3
        if self._side == 1:
            return talk, self._watch_ai(talk, EMPTY_3X3)
        first, last = (talk.grids[0], talk.grids[-1]) if talk.grids else [EMPTY_3X3.grid] * 2
        openings = {child.grid for child in EMPTY_3X3.children()}.intersection(talk.grids)
        ai_began = openings == {last}  # Several are debugging output.
        if ai_began or EMPTY_3X3.grid not in (first, last):
            summary = "Menu B does not let a person who chose O begin on an empty 3x3 board."
            raise talk.failure(summary, EMPTY_3X3.grid, talk.grids[-1])
        return talk, EMPTY_3X3

    def _play(self) -> None:
        talk, game = self._start()
        while not game.winner:
            if game not in self._met:
                self._met.add(game)
                self._untried.update(game.children())
            ours = max(game.children(), key=self._leads_to_untried)
            self._untried.discard(ours)
            game = self._reply(talk, ours)
        if talk.wants_a_move:
            summary = "Menu B goes on after the game is over."
            raise talk.failure(summary, "the end of the game", f"it {talk.state}")

    def _leads_to_untried(self, game: Played) -> bool:
        return any(other.moves.startswith(game.moves) for other in self._untried)

    def _reply(self, talk: Dialogue, game: Played) -> Played:
        """Make the last move of `game`, and return the game after the AI's answer."""
        talk.game = game
        talk.drop(int(game.moves[-1]))
        return game if game.winner else self._watch_ai(talk, game)

    def _watch_ai(self, talk: Dialogue, before: Played) -> Played:
        after = self._move_shown(talk, before)
        if minimax(after.position) != minimax(before.position):
            raise Mistake(self._mistake(talk, before, after), len(after.moves))
        talk.game = after
        if not after.winner and talk.has_left:
            summary = "Menu B ends a game that is not over."
            raise talk.failure(summary, "the next turn", f"it {talk.state}")
        return after

    def _move_shown(self, talk: Dialogue, before: Played) -> Played:
        """Debugging output may draw other boards, but the game's own comes last."""
        possible = {child.grid: child for child in before.children()}
        if shown := [possible[grid] for grid in talk.grids if grid in possible]:
            if len(set(shown)) > 1 and talk.grids[-1] not in possible:
                raise Unjudged("Several boards are drawn, so the AI's move cannot be told.")
            return shown[-1]
        endings = [child for child in before.children() if child.winner]
        if endings and not talk.wants_a_move and set(talk.grids) <= {before.grid}:
            return endings[0]  # The last board need not be drawn.
        summary = "Menu B does not show a move of the AI's."
        expected = f"this board with one more {before.position.to_move}"
        if not talk.grids:
            raise talk.no_board(summary, expected)
        raise talk.failure(summary, expected, f"{talk.grids[-1]}; it {talk.state}")

    def _mistake(self, talk: Dialogue, before: Played, after: Played) -> Failed:
        value = minimax(before.position)
        best = [c.moves[-1] for c in before.children() if minimax(c.position) == value]
        token, winning = TOKENS[1 - self._side], 1 if self._side else -1
        outlook = {winning: "wins", 0: "draws", -winning: "loses"}
        fault = "lets a win go" if value == winning else "can be beaten"
        return talk.failure(
            f"The AI, as {token}, {fault}.",
            f"column {' or '.join(best)}, which {outlook[value]}",
            f"column {after.moves[-1]}, which {outlook[minimax(after.position)]} against best play",
        )
