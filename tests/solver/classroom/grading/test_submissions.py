"""The five checks. `tests/benchmark` runs every planted fault; these stand for their kinds."""

import shutil
import subprocess
import sys

import planted
import pytest

from c3.solver import grade
from c3.solver.classroom.grading.connect3 import games, menus
from c3.solver.classroom.grading.connect3.announcements import Ending, Players
from c3.solver.classroom.grading.connect3.checks import run_checks
from c3.solver.classroom.grading.connect3.classes import TreeChecks, check_winner
from c3.solver.classroom.grading.connect3.menus import Opponent, check_ai, check_two_player
from c3.solver.classroom.grading.connect3.runner import Code, Failed, Finding, NotJudged, Runner
from c3.solver.classroom.grading.files import module_of
from c3.solver.classroom.grading.marks import Example
from c3.solver.system.sandbox.policy import TRUSTED
from support import ROOT, lines_of, minimax, plain_score


@pytest.fixture
def runner_for(tmp_path):
    runners = []

    def make(edits, step_seconds=30):
        folder = planted.write_submission(tmp_path.resolve(), edits)
        runners.append(Runner(Code(folder, modules_in(folder), TRUSTED, step_seconds)))
        return runners[-1]

    yield make
    for runner in runners:
        runner.__exit__()


@pytest.fixture
def few_games(monkeypatch):
    """Two sizes for `winner`. Each menu plays only enough games to show every kind of ending."""
    explore = Opponent._explore

    def explore_a_little(opponent):
        explore(opponent)
        if len({ending.result for ending in opponent._results._cases}) > 1:
            opponent._untried.clear()

    monkeypatch.setattr(games, "SIZES", games.SIZES[:2])
    chosen = [*menus.IN_ONE_RUN, games.drawn_game(3, 3), games.MoveList(4, 7)]
    monkeypatch.setattr(menus, "_games", lambda: chosen)
    monkeypatch.setattr(Opponent, "_explore", explore_a_little)


def graded(folder):
    return grade(folder, time_ms=12_000)[0]


def modules_in(folder):
    return {module_of(path): path for path in folder.rglob("*.py")}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    "name",
    [
        "asks to play again, and whether to quit",
        slow("chatty"),
        slow("guarded, and counting from 1"),
        slow("keyed 1 to 3, with names"),
        slow("plays again on the same size"),
        slow("numbered players"),
        slow("one tree for all games, and -1 gives up"),
    ],
)
def test_correct_menus_pass_however_they_are_worded(name, runner_for, few_games):
    runner = runner_for(planted.CORRECT[name])
    assert (check_two_player(runner), check_ai(runner)) == (None, None)


@pytest.mark.slow
def test_our_own_teaching_classes_pass(tmp_path):
    for source in (
        "solver/connect3board.py",
        "solver/gametree.py",
        "cli/playgame.py",
    ):
        shutil.copy(ROOT / source, tmp_path)
    [marks] = grade(tmp_path, time_ms=12_000, unconfined=True)  # They import each other from c3.
    assert [line.passed for line in marks.lines] == [True] * 5


@pytest.mark.parametrize(
    "name",
    [
        "board has a syntax error",
        slow("menu keys that nothing explains"),
        slow("boards shared"),
        slow("the other player's turn"),
        slow("win by DRAW"),
    ],
)
def test_a_fault_fails_its_checks_and_no_others(name, tmp_path):
    expected, *edits = planted.FAULTS[name]
    marks = graded(planted.write_submission(tmp_path, edits))
    assert planted.faults_in(marks.as_fields()) == expected
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".py"] * 3


def check_tree(runner):
    TreeChecks(runner).check_tree()


def check_scores(runner):
    TreeChecks(runner).check_scores()


@pytest.mark.parametrize(
    ("name", "check", "words"),
    [
        slow("winner crashes when wide", check_winner, "connect3board.py, line 30: cells["),
        ("a wrong winner, with an empty list for each game", check_winner, "wrong shape"),
        ("a wrong winner, with too few games", check_winner, "wrong shape"),
        ("a wrong winner, with no list", check_winner, "wrong shape"),
        ("no get_winner, but a guess from each game's length", check_winner, "Expected: None"),
        ("win by DRAW", check_two_player, "Got: Player DRAW wins!"),
        ("sides swapped", check_two_player, "rows and columns are swapped"),
        ("7 refused", check_two_player, "starts no game on 4 rows and 7 columns"),
        ("columns never checked", check_two_player, "Got: a board of 4 rows and 2 columns"),
        ("rows never checked", check_two_player, "Got: a board of 2 rows and 4 columns"),
        slow("large sizes taken", check_two_player, "Got: a board of 8 rows"),
        ("full column costs the turn", check_two_player, "does not refuse a full column"),
        ("a full column ends the program", check_two_player, "Got: it ends"),
        ("column -1 is the last", check_two_player, "a column that is not on the board"),
        ("menu A floods", check_two_player, "printed over 16 MiB"),
        ("always O's turn", check_two_player, "Expected: #'s turn"),
        ("menu A keeps its first size", check_two_player, "not the run's first game"),
        ("playing again keeps the board", check_two_player, "is not cleared"),
        ("the game goes on after the result", check_two_player, "goes on after the game"),
        slow("Q never quits", check_two_player, "Q does not quit"),
        ("Q fails after a game", check_two_player, "Q does not quit"),
        slow("a column off the board crashes", check_two_player, "AssertionError."),
        slow("a column off the board crashes", check_ai, "stopped with AssertionError."),
        slow("You win! when the AI has won", check_ai, "Got: You win!"),
        slow(
            "menu B gives a full column's turn to the AI", check_ai, "does not refuse a full column"
        ),
        ("menu B keeps its first token", check_ai, "not the run's first game"),
        slow("menu B plays on menu A's size", check_ai, "not the run's first game"),
        slow("menu B reuses the finished board", check_ai, "not the run's first game"),
        ("AI always maximises", check_ai, "The AI, as #, can be beaten"),
        slow("tree goes on after a win", check_tree, "no children, since the game is over"),
        ("get_root_position is a stub", check_tree, "Got: no position"),
        slow("get_child stays where it is", check_tree, "get_child does not lead"),
        ("a tree with its leaves hidden", check_tree, "wrong shape"),
        ("get_children_scores is a stub", check_scores, "get_children_scores()"),
        slow("scores on demand, summed", check_scores, "get_children_scores()"),
        ("stub tree", check_scores, "Got: no score"),
        slow("scores summed", check_scores, "wrong at 772 of 3,278 nodes"),
    ],
)
def test_a_failure_shows_its_cause(name, check, words, runner_for, few_games):
    with pytest.raises(Failed) as failure:
        check(runner_for(planted.FAULTS[name][1:]))
    assert words in failure.value.as_mark("").detail


@pytest.mark.parametrize(
    ("in_menu_a", "in_menu_b", "is_counted"),
    [
        ("O wins|# wins|O wins", "O wins|O wins", False),
        ("Fin|Fin|Fin", "Fin|Fin", False),
        ("O wins|# wins|O wins", "Fin|Fin", True),
        ("Fin|Fin|Fin", "You win|A draw", True),
    ],
)
def test_the_same_wrong_words_cost_one_check(in_menu_a, in_menu_b, is_counted):
    def fault(results, texts, players, known_fault):
        judged = menus.Results("A")
        for result, text in zip(results, texts.split("|"), strict=True):
            judged._cases[Ending(result, (text,))] = Failed("", Example(None, "", "", ""))
        try:
            return judged.judge(players, known_fault)
        except Failed as failure:
            return failure

    assert (known := fault(["O", "#", "DRAW"], in_menu_a, Players.two_people(), None))
    assert bool(fault(["O", "DRAW"], in_menu_b, Players.against_ai("#"), known)) == is_counted


@pytest.mark.slow
def test_every_size_is_asked_about(runner_for):
    with pytest.raises(Failed, match="Here the board has 7 rows and 7 columns"):
        check_winner(runner_for(planted.FAULTS["one corner of 7x7 missed"][1:]))


@pytest.mark.slow
def test_the_earliest_mistake_of_the_ai_is_shown(runner_for):
    with pytest.raises(Failed) as failure:
        check_ai(runner_for(planted.FAULTS["last move that does not lose"][1:]))
    assert "as O, lets a win go.\nMoves: 22\n" in failure.value.as_mark("").detail


@pytest.mark.parametrize(
    "event",
    [
        "[]",
        '{"event": "passed"}',
        '{"event": "asks", "place": 3}',
        '{"event": "stopped", "doing": [3, 3, "x"]}',
        '{"event": "stopped", "doing": [99, 0, ""]}',
        r'{"event": "crashed", "cause": "\ud800"}',
    ],
)
def test_a_forged_event_is_a_failure(event, runner_for):
    forgery = (
        "\nfrom __main__ import host\n"
        f"host._events.write({event.encode()!r} + b'\\n'); host._events.flush(); host._receive()"
    )
    with pytest.raises(Failed) as failure:
        check_winner(runner_for([(planted.BOARD, None, forgery)]))
    assert not failure.value.example and not failure.value.place


def test_one_question_for_both_sides_says_which_is_first(runner_for):
    swapped = 'cols, rows = map(int, input("Rows and columns: ").split())'
    with pytest.raises(Failed, match="rows and columns are swapped"):
        check_two_player(runner_for([(planted.PLAY, planted.SIZES, swapped)]))


@pytest.mark.slow
def test_an_endless_loop_is_stopped_at_its_line(runner_for):
    with pytest.raises(Failed) as failure:
        check_ai(runner_for(planted.FAULTS["AI hangs behind a bare except"][1:], step_seconds=1))
    assert failure.value.place[0].startswith("playgame.py, line ")
    assert failure.value.example.got == "no answer"


@pytest.mark.slow
def test_the_example_of_a_wrong_winner_replays(runner_for, tmp_path):
    with pytest.raises(Failed) as failure:
        check_winner(runner_for(planted.FAULTS["wrapped diagonal"][1:]))
    example = failure.value.example
    said = subprocess.check_output([sys.executable, "-c", example.replay], cwd=tmp_path, text=True)
    assert (repr(said.strip()), example.expected, len(example.moves)) == (example.got, "None", 6)


@pytest.mark.parametrize("folder", [slow("."), slow("my work/src")])
def test_replays_run_whatever_the_files_are_called(folder, tmp_path):
    edits = planted.FAULTS["scores summed"][1:]
    code = planted.write_submission(tmp_path.resolve() / folder, edits)
    (code / "gametree.py").rename(code / "gametree (1).py")
    (code / "connect3board.py").rename(code / "$x1_Connect3Board.py")
    with Runner(Code(tmp_path.resolve(), modules_in(code), TRUSTED, 30)) as runner:
        with pytest.raises(Failed) as failure:
            check_scores(runner)
        command = runner.code.command().replace("python", f'"{sys.executable}"', 1)
    example = failure.value.example
    for place in {tmp_path, code}:
        said = subprocess.check_output([sys.executable, "-c", example.replay], cwd=place, text=True)
        assert said.strip() == example.got
        menu = subprocess.check_output(command, shell=True, cwd=place, input=b"Q\n")
        assert b"Two-player mode" in menu


@pytest.mark.slow
def test_a_wrong_winner_does_not_cost_the_tree_the_scores_or_the_ai(tmp_path):
    edit = planted.BOARD, planted.DIRECTIONS, "((0, 1), (1, 0), (1, 1))"
    lines = graded(planted.write_submission(tmp_path, [edit])).lines
    assert [line.passed for line in lines] == [False, False, True, True, True]
    assert ["right get_winner" in line.summary for line in lines] == [False] * 2 + [True] * 3


@pytest.mark.parametrize("name", [slow("scores on demand"), "scores without the full columns"])
def test_scores_may_come_from_the_positions(name, runner_for):
    checks = TreeChecks(runner_for(planted.CORRECT[name]))
    assert (checks.check_tree(), checks.check_scores()) == (None, None)


@pytest.mark.parametrize(
    ("edit", "passed", "words"),
    [
        ((planted.TREE, None, None), False, "There is no gametree.py"),
        ((planted.TREE, None, "input()"), None, "asks for input outside the menu"),
        ((planted.TREE, None, "GameTree = lambda _: type('T', (), {})()"), False, "has no root"),
        ((planted.TREE, None, "class GameTree:\n def __init__(s, b): s.b = b"), None, "no _root"),
    ],
)
def test_a_tree_that_cannot_be_looked_into(edit, passed, words, runner_for):
    with pytest.raises(Finding, match=words) as finding:
        check_tree(runner_for([edit]))
    assert finding.value.passed is passed


def test_a_check_that_runs_out_of_time_is_tried_again(tmp_path):
    folder = planted.write_submission(tmp_path)
    marks, is_lasting = run_checks(Code(folder, modules_in(folder), TRUSTED), -1, {})
    assert ({mark.passed for mark in marks}, is_lasting) == ({None}, False)


def test_a_missing_package_is_named_and_not_judged(runner_for):
    with pytest.raises(NotJudged, match="imports colours_of_nobody"):
        check_ai(runner_for(planted.FAULTS["a package is missing"][1:]))


@pytest.mark.parametrize(
    ("name", "check", "words"),
    [
        ("another board", check_two_player, "draws no board like the starter's"),
        ("quits by a word", check_two_player, "cannot tell how to quit"),
        ("Spanish", check_two_player, 'for a win by #, "Gana #"; for a draw, "Empate"'),
        ("gives up at a column off the board", check_two_player, "gives up the game"),
        slow("Spanish", check_ai, "A person must read"),
    ],
)
def test_what_cannot_be_read_is_not_judged(name, check, words, runner_for, few_games):
    with pytest.raises(NotJudged, match=words):
        check(runner_for(planted.UNCLEAR[name][1:]))


@pytest.mark.slow
@pytest.mark.parametrize("side", [0, 1])
def test_the_ai_meets_every_sequence_of_replies(side, runner_for, monkeypatch):
    def finished(game):
        """Against the fixture's AI, which takes the first best move."""
        if game.winner:
            return {game}
        children, sign = game.children(), -1 if len(game.moves) % 2 else 1
        if len(game.moves) % 2 != side:
            children = [max(children, key=lambda c: sign * minimax(c.position.game, c.grid)[0])]
        return set().union(*map(finished, children))

    reached, reply = set(), Opponent._reply

    def note(*arguments):
        reached.add(game := reply(*arguments))
        return game

    monkeypatch.setattr(Opponent, "_reply", note)
    assert Opponent(runner_for(()), side).first_mistake() is None
    assert {game for game in reached if game.winner} == finished(games.EMPTY_3X3)


@pytest.mark.parametrize("size", [*games.SIZES[:3], *map(slow, games.SIZES[3:])])
def test_each_line_of_each_size_wins_a_game_alone_and_one_is_drawn(size):
    won = set()
    for game in games.line_games(*size):
        grid = game.grid
        [line] = [line for line in lines_of(*size, 3) if {grid[at] for at in line} == {game.winner}]
        won.add(tuple(line))
    top_row = {(0, 1, 2)} if size == (4, 3) else set()  # None of its 6,000 positions has it.
    assert won == set(map(tuple, lines_of(*size, 3))) - top_row
    drawn = games.drawn_game(*size)
    assert ("." in drawn.grid, plain_score(drawn.position.game, drawn.grid)) == (False, 0)
