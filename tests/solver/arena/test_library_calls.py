import random
import threading

import numpy as np
import pytest

from c3.solver import (
    Board,
    C3Error,
    IllegalMoveError,
    InputError,
    Position,
    choose_move,
    new_game,
    parse,
    play_match,
    read_records,
    review,
)
from c3.solver.arena.agents.registry import BUILT_IN
from support import FIXTURES, minimax, random_game

SOLVE = "def solve(board, player, time_limit_ms):\n"


def test_a_match_is_the_commands_match(c3, tmp_path):
    [fields] = c3("match random test --games 4 --seed 5 --out command.jsonl --json").json
    steps = []
    result = play_match(
        "random", "test", "Walls", 4, seed=5, out="a/b.jsonl", progress=steps.append
    )
    assert {name: getattr(result, name) for name in fields} == fields | {
        "slowest_ms": result.slowest_ms
    }
    assert read_records("a/b.jsonl") == result.records
    assert [(r.start, r.moves) for r in read_records(tmp_path / "command.jsonl")] == [
        (r.start, r.moves) for r in result.records
    ]
    assert steps == [("playing", n, 4, record) for n, record in enumerate(result.records, 1)]


@pytest.mark.parametrize(
    ("board", "played"),
    [
        ({}, "Walls, 5x5 with 5 walls"),
        ({"game": "connect", "connect": np.int64(4)}, "Connect 4, 6x7"),
        ({"game": "walls", "layout": 0}, "Walls, 5x5"),
        ({"game": new_game("walls", 5, 5)}, "Walls, 5x5"),
        (
            {"game": new_game("tictactoe", 3, 4), "layout": 2},
            "Tic-tac-toe (3 in a row), 3x4 with 2 walls",
        ),
        ({"game": parse("W../.../...").game}, "Walls, 3x3 with 1 wall"),
    ],
)
def test_the_ways_to_name_a_board(board, played):
    assert str(play_match("first", "first", **board).records[0].start.game) == played


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"a": None}, "`a` must be an agent"),
        ({"b": "nobody"}, "unknown agent"),
        ({"game": "chess"}, "unknown game"),
        ({"game": 3}, "`game` must be"),
        ({"game": new_game(), "rows": 4}, "`rows` is already settled"),
        ({"game": parse("W../.../...").game, "layout": 1}, "`layout` is already settled"),
        ({"rows": "4"}, "`rows` must be a whole number"),
        ({"layout": 11}, "0 to 10 random walls"),
        *(({"games": games}, "`games` must be") for games in (3, 0, "2", 2.5)),
        *(({"time_ms": ms}, "`time_ms` must be") for ms in (0, "9", True, float("nan"))),
        ({"seed": "x"}, "`seed` must be"),
        ({"out": 1}, "`out` must be a path"),
        ({"out": FIXTURES}, "Is a directory"),
        ({"db": 1}, "`db` must be a path"),
        ({"progress": True}, "`progress` must be a function"),
    ],
)
def test_a_bad_argument_is_named(change, cause):
    with pytest.raises(InputError, match=cause):
        play_match(**{"a": "first", "b": "first"} | change)


@pytest.mark.parametrize(
    ("body", "ending"),
    [
        ("return board.moves()[-1]", "played"),
        ("return 0.5, *board.moves()[0]", "played"),
        ("move = list(board.moves()[0]); board.apply_move(move, player); return move", "played"),
        ("return board.moves()[time_limit_ms % 2 * (player.other == 'X') * -1]", "played"),
        ("return 0, 0", "illegal"),
        ("return None", "illegal"),
        ("return 1.0, 1.0", "illegal"),
        ("raise KeyError('oops')", "crash"),
        ("raise SystemExit(3)", "crash"),
    ],
)
def test_a_function_plays_and_forfeits_as_its_file_does(body, ending, write):
    source, names = f"{SOLVE}    {body}", {}
    exec(source, names)
    function, file = (
        play_match(agent, "first", "tictactoe", time_ms=10_001).records
        for agent in (names["solve"], write("agent.py", source))
    )
    assert [(r.moves, r.winner, r.ending) for r in function] == [
        (r.moves, r.winner, r.ending) for r in file
    ], [r.detail for r in (*function, *file)]
    assert function[0].ending == ending


def test_a_closure_keeps_its_state_and_may_use_the_solver(evaluator):
    players = []

    def solve(board, player, _):
        players.append(player)
        return evaluator.evaluate(board.position()).best

    result = play_match(solve, lambda board, *_: board.moves()[0], "connect", time_ms=60_000)
    assert (result.agents, result.forfeits, result.wins[1]) == (["solve", "<lambda>"], [0, 0], 0)
    assert set(players) == {"O", "#"}


def test_a_crash_shows_the_functions_own_frames():
    detail = play_match(lambda *_: 1 / 0, "first").records[0].detail
    assert (detail.count("File "), __file__ in detail) == (1, True)
    assert detail.endswith("ZeroDivisionError: division by zero")


def test_an_endless_function_forfeits_and_is_stopped():
    threads = []

    def solve(*_):
        threads.append(threading.current_thread())
        while True:
            pass

    result = play_match(solve, "first", time_ms=20)
    assert [record.ending for record in result.records] == ["timeout"] * 2
    assert not any(thread.is_alive() for thread in threads)


def test_a_blocked_function_is_not_waited_for():
    release = threading.Event()
    result = play_match(lambda *_: release.wait(), "first", time_ms=1)
    release.set()
    assert result.forfeits == [2, 0]


@pytest.mark.parametrize("game", [new_game(), new_game("tictactoe")], ids=str)
def test_the_chosen_move_keeps_the_value(game):
    for position in random_game(game, random.Random(2))[:-1]:
        after = position.play(choose_move(position, 60_000))
        assert minimax(game, str(after))[0] == minimax(game, str(position))[0]


@pytest.mark.parametrize("agent", BUILT_IN)
def test_a_built_in_agent_has_a_move_however_short_the_clock(agent):
    position = Position(new_game("connect", 6, 7, 4))
    assert choose_move(position, 1, agent) in position.moves()


def test_choose_move_takes_a_board_or_text_and_refuses_the_rest():
    assert choose_move(Board(parse("0101"))) == choose_move("0101", 500.5) == 0
    with pytest.raises(IllegalMoveError, match="over"):
        choose_move(parse("01010"))
    with pytest.raises(InputError, match="`position` must be"):
        choose_move(None)
    with pytest.raises(C3Error, match=r"forfeits \(illegal\): there is no column 9"):
        choose_move("0", agent=lambda *_: 9)


def test_review_is_the_commands_review(c3):
    path = FIXTURES / "format-1/tournament/games.jsonl"
    records = read_records(path)
    games = c3("review --json", path).json[: len(records)]
    assert [[item.cost for item in review(record)] for record in records] == [
        [move["cost"] for move in game["moves"]] for game in games
    ]
    with pytest.raises(InputError, match="one game"):
        review(records)


def test_records_are_read_as_people_save_them(write):
    path = FIXTURES / "format-1/games.jsonl"
    saved = "\ufeff" + path.read_text().replace("\n", "\r\n,,\r\n")
    assert read_records(write("saved.jsonl", saved)) == read_records(path)
    with pytest.raises(InputError, match=r"bad\.jsonl, line 2: not a JSON"):
        read_records(write("bad.jsonl", "\nnonsense"))
    with pytest.raises(InputError, match="No such file"):
        read_records("missing.jsonl")
