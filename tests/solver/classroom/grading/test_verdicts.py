"""Each rule of the checks, against stand-ins that run in this process and so cost little."""

import random
from pathlib import Path

import msgspec
import pytest

from c3.solver.classroom.grading.connect3 import games, menus
from c3.solver.classroom.grading.connect3.classes import TreeChecks, check_winner
from c3.solver.classroom.grading.connect3.games import EMPTY_3X3, MoveList, minimax
from c3.solver.classroom.grading.connect3.menus import check_ai, check_two_player
from c3.solver.classroom.grading.connect3.runner import Code, Event, Finding
from c3.solver.classroom.grading.files import MODULES
from c3.solver.system.sandbox.policy import TRUSTED

CODE = Code(Path("/a"), {module: Path(f"/a/{module}.py") for module in MODULES}, TRUSTED)


def drawn(game):
    return "".join(f"|{row}|\n" for row in game.grid.split("/")) + "---\n"


def finding_of(check, *arguments):
    try:
        return check(*arguments)
    except Finding as finding:
        return finding


def verdict_of(check, *arguments):
    finding = finding_of(check, *arguments)
    return finding.passed if finding else True


class Program:
    """A correct playgame.py, in the place of a Runner. Each method yields the questions it asks.

    The words in `habits` change what it does.
    """

    code = CODE

    def __init__(self, habits):
        self.habits, self.random = habits.split(), random.Random(1)

    def play(self):
        self.screen, self.run = "", self.menu()
        return self.type(None)

    def type(self, reply):
        try:
            question, place = self.run.send(reply)
        except StopIteration:
            question, place = "", None
        output, self.screen = self.screen + question, ""
        return Event("asks", output, place=(place,)) if place else Event("done", output)

    def does(self, habit):
        return habit in self.habits

    def menu(self):
        while True:
            key = yield "A. Two players\nB. The AI\nQ. Quit\n> ", "menu"
            if key == "Q" and self.does("asks-in-German-to-quit"):
                yield "Sicher? (j/n)", "quit"
            if key == "Q" and not self.does("ignores-Q"):
                return
            if key != "Q":
                yield from self.two_players() if key == "A" else self.against_ai()
                if self.does("plays-once"):
                    return

    def two_players(self):
        self.names = {}
        if self.does("asks-asides"):
            assert (yield "Ready? (y/n)", "ready") == "y"
            assert (yield "Does O or # begin?", "begin") == "O"
            self.names = {"O": (yield "First name:", "one"), "#": (yield "Other name:", "two")}
        sides = [0, 0]
        while not all(3 <= side <= 7 for side in sides):
            if self.does("one-question"):
                sides = list(map(int, [*(yield "Size?", "size").split(), "0"][:2]))
            else:
                sides = [int((yield "Rows?", "rows")), int((yield "Columns?", "columns"))]
            if self.does("takes-8") and min(sides) >= 3:
                break
        yield from self.games(MoveList(*sides), "O#")

    def against_ai(self):
        self.names = {}
        if self.does("asks-asides"):
            assert (yield "How many rows?", "rows") == "3"
        if self.does("asks-who-begins"):
            is_first = (yield "Shall I begin? (y/n)", "token") == "n"
            person = "O" if is_first else "#"
        else:
            person = yield "O or #?", "token"
        yield from self.games(EMPTY_3X3, person)

    def games(self, start, people):
        yield from self.game(start, people)
        while self.does("restarts"):
            yield from self.game(start, people)
        if self.does("asks-from-elsewhere"):
            yield "Column:", "after"
        if self.does("asks-another-thing"):
            yield "Was it fun?", "move"

    def game(self, game, people):
        if not self.does("hides-first-board"):
            self.screen += drawn(game)
        while not game.winner:
            if game.position.to_move in people:
                column = int((yield "Column:", "move"))
                if column not in game.position.moves():
                    if self.does(f"gives-up-as-{people}"):
                        return
                    continue
                game = game.then(column)
            else:
                game = self.ai_move(game)
                if game.winner and self.does("hides-last-board"):
                    break
            self.screen += drawn(game)
            if len(game.moves) == 4 and self.does("stops-early"):
                return
        wins = f"{self.names.get(game.winner, game.winner)} wins\n"
        is_draw = game.winner == "DRAW" and not self.does("lets-DRAW-win")
        self.screen += "A draw\n" if is_draw else wins

    def ai_move(self, game):
        best = [one for one in game.children() if minimax(one.position) == minimax(game.position)]
        if self.does("shows-its-thoughts"):
            self.screen += "".join(map(drawn, game.children()))
        if self.does("draws-an-old-board") and best[0].winner:
            self.screen += drawn(EMPTY_3X3)
        return self.random.choice(best) if self.does("truly-random") else best[0]


@pytest.fixture(autouse=True)
def few_games(monkeypatch):
    monkeypatch.setattr(menus, "_games", lambda: [*menus.IN_ONE_RUN, games.drawn_game(3, 3)])


@pytest.mark.parametrize(
    ("habits", "verdict"),
    [
        ("", True),
        ("asks-asides plays-once", True),
        ("one-question restarts", True),
        ("asks-from-elsewhere", True),
        ("asks-another-thing", True),
        ("one-question takes-8", False),
        ("plays-once ignores-Q", False),
        ("asks-in-German-to-quit", None),
        ("stops-early", False),
    ],
)
def test_menu_a(habits, verdict):
    assert verdict_of(check_two_player, Program(habits)) is verdict


@pytest.mark.parametrize(
    ("habits", "verdict"),
    [
        ("asks-asides asks-who-begins hides-last-board plays-once", True),
        ("asks-who-begins hides-first-board", True),
        ("restarts", True),
        ("shows-its-thoughts", True),
        ("restarts shows-its-thoughts", None),
        pytest.param("truly-random", True, marks=pytest.mark.slow),
        ("gives-up-as-O", False),
        ("gives-up-as-#", False),
        ("stops-early", False),
        ("hides-last-board draws-an-old-board", False),
    ],
)
def test_menu_b(habits, verdict):
    assert verdict_of(check_ai, Program(habits)) is verdict


def test_menu_b_is_not_blamed_for_menu_as_words():
    program = Program("lets-DRAW-win")
    assert verdict_of(check_ai, program) is False
    assert verdict_of(check_ai, program, finding_of(check_two_player, program)) is True


class Tree:
    """A right tree but for `changes` to some nodes, by their moves, in the place of a Runner."""

    code = CODE

    def __init__(self, changes, has_positions=True):
        self.changes, self.has_positions = changes, has_positions

    def node(self, moves):
        game, changes = MoveList(3, 3, moves), self.changes.get(moves, {})
        if any(self.lacks(moves[:at], moves[at]) for at in range(len(moves))) or changes is None:
            return None
        score, children = str(minimax(game.position)), game.position.moves()
        return {"drawing": drawn(game), "score": score, "children": children} | changes

    def lacks(self, parent, column):
        changes = self.changes.get(parent, {})
        return changes is None or int(column) not in changes.get("children", range(3))

    def probe(self, name, paths, shape):
        if name == "nodes":
            return msgspec.convert(list(map(self.node, paths)), list[shape])
        if name == "positions":
            return ["" if self.has_positions else None] * len(paths)
        assert self.has_positions
        return [None] * len(paths)


AFTER_22 = MoveList(3, 3, "22").children()  # O is to move, and only some moves win.
OTHER_BOARD = drawn(MoveList(3, 3, "2"))


@pytest.mark.parametrize(
    ("tree", "verdicts"),
    [
        (Tree({}, has_positions=False), [False, True]),
        (Tree({"": None}), [False, False]),
        (Tree({"0": {"drawing": ""}}), [None, True]),
        (Tree({"": {"children": [0, 1]}}), [False, None]),
        (Tree({"": {"children": [], "score": "1"}}), [False, None]),
        (Tree({"01010": {"drawing": OTHER_BOARD, "score": "0"}}), [False, None]),
        (Tree({"01010": {"score": "0"}}), [True, False]),
        (Tree({"": {"score": "1"}}), [True, False]),
        (
            Tree({"22": {"score": str(min(minimax(game.position) for game in AFTER_22))}}),
            [True, False],
        ),
        (Tree({"": {"score": "-1"}, "0": {"score": "None"}}), [True, False]),
    ],
)
def test_the_tree_and_its_scores_are_blamed_apart(tree, verdicts):
    checks = TreeChecks(tree)
    assert [verdict_of(checks.check_tree), verdict_of(checks.check_scores)] == verdicts


def test_winner_asks_about_every_3x3_position_and_about_unfinished_games(monkeypatch):
    asked = []

    class Board:
        code = CODE

        def probe(self, _, items, __):
            asked.extend((MoveList(*game), first) for *game, first in items)
            return [
                [repr(game.until(ply).winner) for ply in range(first, len(game.moves) + 1)]
                for game, first in asked[-len(items) :]
            ]

    monkeypatch.setattr(games, "SIZES", games.SIZES[:2])
    check_winner(Board())
    assert len({game.position for game, _ in asked if game.cols == 3}) == 694
    assert {first > 0 for game, first in asked if game.cols == 4 and not game.winner} == {0, 1}
