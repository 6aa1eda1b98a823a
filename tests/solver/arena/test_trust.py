"""What a match claims: its distinct games, its verdict, and whose moves were whose."""

import pytest

from c3.solver import (
    InputError,
    Position,
    Record,
    choose_move,
    new_game,
    parse,
    play_match,
    read_records,
    review,
)
from c3.solver.arena import conditions
from c3.solver.arena.conditions import rounds
from c3.solver.arena.tally import Tally
from c3.solver.games.setup import Setup, choose_setup
from support import FIXTURES

O_TO_MOVE = "X../.../..."


def untimed(result):
    return [record._replace(ms=[]) for record in result.records]


def made_up(moves, winner):
    return Record(Position(new_game()), ("a", "b"), moves, [], None, None, winner)


@pytest.mark.slow
def test_repeats_add_no_evidence():
    notices = []
    once = play_match("solution", "first", "tictactoe", 2)
    often = play_match("solution", "first", "tictactoe", 40, on_notice=notices.append)
    assert (often.wins, often.distinct, often.points, often.stronger) == ([40, 0], 2, 1, None)
    assert often.interval == once.interval
    assert "38 of the 40 were repeats" in often.verdict
    assert "repeat" not in once.verdict
    assert "`openings`" in str(notices[0])


def test_openings_show_the_stronger_agent_from_either_seat():
    ahead = play_match("solution", "first", "tictactoe", 40, seed=1, openings=2)
    behind = play_match("first", "solution", "tictactoe", 40, seed=1, openings=2)
    assert (ahead.stronger, behind.stronger, ahead.distinct) == ("a", "b", 40)
    assert ahead.verdict == behind.verdict
    assert ahead.points == (ahead.wins[0] + ahead.draws / 2) / 40
    assert 0.5 < ahead.interval[0] < ahead.points < ahead.interval[1]


def test_a_pair_cancels_the_advantage_of_a_colour():
    result = play_match("test", "test", "connect", 60, seed=1, rows=5, cols=5, openings=3)
    assert (result.wins, result.distinct, result.stronger) == ([30, 30], 30, None)
    assert result.interval[1] - result.interval[0] < 0.15


def test_winning_in_many_ways_and_losing_in_one_is_not_strength():
    tally = Tally(["a", "b"])
    for pair in range(40):
        for side in (0, 1):
            tally.add(made_up([pair], side) if pair % 2 else made_up([], 1 - side), side)
    summary = tally.summary()
    assert (summary.points, summary.distinct, summary.stronger) == (0.5, 42, None)


@pytest.mark.slow
def test_real_matches_between_equal_agents_rarely_name_a_winner():
    results = [play_match("random", "random", "tictactoe", 30, seed=seed) for seed in range(60)]
    assert sum(result.stronger is not None for result in results) <= 3


@pytest.mark.parametrize("game", ["connect", "tictactoe", "walls"])
def test_both_games_of_a_pair_begin_after_the_same_moves(game):
    setup = choose_setup(game)
    plain = list(rounds(setup, 20, 5))
    for length in range(1, 9):
        opened = list(rounds(setup, 20, 5, length))
        starts = [round_.start for round_ in opened]
        assert [round_[:3] for round_ in opened] == [round_[:3] for round_ in plain]
        assert starts[::2] == starts[1::2]
        assert {(start.ply, start.is_over) for start in starts} == {(length, False)}
        assert all(parse(str(start), game) == start for start in starts)


def test_no_opening_is_repeated_while_there_are_others():
    starts = [round_.start for round_ in rounds(Setup(new_game("tictactoe")), 36, 1, 1)][::2]
    assert len(set(starts[:9])) == len(set(starts[9:])) == 9


def test_a_seed_gives_the_games_of_the_release():
    released = read_records(FIXTURES / "released-seed-7.jsonl")
    result = play_match("random", "test", games=6, seed=7)
    assert untimed(result) == [record._replace(ms=[]) for record in released]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"openings": -1}, "from 0 to 19"),
        ({"openings": 20}, "from 0 to 19"),
        ({"openings": 1.5}, "whole number"),
        ({"jobs": 0}, "1 or more"),
        ({"start": "XXX/OO./..."}, "finished"),
        ({"start": "XOX/XOO/OX.", "openings": 1}, "from 0 to 0"),
        ({"start": "OO./OXX/.XX", "openings": 1}, "keep ending the game"),
        ({"start": parse("00"), "game": "tictactoe"}, "`game`"),
        ({"start": parse("00"), "rows": 4}, "`rows`"),
        ({"start": "XW.../...../...../...../.....", "layout": 5}, "5 random walls"),
    ],
)
def test_bad_conditions_are_refused_before_the_records_are_touched(settings, cause, write):
    kept = write("kept.jsonl", "kept")
    with pytest.raises(InputError, match=cause):
        play_match("first", "first", out=kept, **settings)
    assert kept.read_text() == "kept"


def test_in_mid_game_the_side_to_move_is_asked_first():
    asked = []

    def mine(board, player, time_limit_ms):
        asked.append(str(board.position()))
        return board.moves()[0]

    result = play_match("solution", mine, start=O_TO_MOVE)
    assert (asked[0], result.game, result.wins[1]) == (O_TO_MOVE, "tictactoe", 0)
    record = result.records[0]
    assert (str(record.start), record.names) == (O_TO_MOVE, ("solution", "mine"))
    assert [item.move for item in review(record, agent="mine", decisive=True)] == [(0, 1)]
    assert review(record, agent="solution", decisive=True) == []


@pytest.mark.parametrize("plies", range(4))
def test_times_and_guesses_go_to_the_agent_that_moved(plies):
    start = parse("012"[:plies], rows=4, cols=4)
    record = Record(start, ("a", "b"), [3, 3, 3], [70, 5, 9], 100, 0, None, unproven=(0, 2))
    for side_of_a in (0, 1):
        tally = Tally(["a", "b"])
        tally.add(record, side_of_a)
        order = 1 if start.to_move == start.game.tokens[side_of_a] else -1
        assert tally.counts.slowest_ms == [70, 5][::order]
        assert tally.counts.unproven == [2, 0][::order]


@pytest.mark.slow
def test_any_number_of_jobs_gives_the_same_match(monkeypatch, tmp_path):
    monkeypatch.setattr(conditions, "usable_cores", lambda: 3)
    results = [
        play_match("random", "naive", games=12, seed=3, openings=3, jobs=n, out=tmp_path / str(n))
        for n in (1, 3)
    ]
    assert untimed(results[0]) == untimed(results[1])
    assert read_records(tmp_path / "3") == results[1].records
    serial, parallel = (vars(r) | {"records": None, "slowest_ms": None} for r in results)
    assert serial == parallel


def test_a_function_keeps_its_state_whatever_the_jobs(monkeypatch):
    monkeypatch.setattr(conditions, "usable_cores", lambda: 2)
    calls, notices = [], []

    def counting(board, player, time_limit_ms):
        calls.append(player)
        return board.moves()[0]

    result = play_match(counting, "solution", "tictactoe", jobs=2, on_notice=notices.append)
    assert (result.forfeits, len(set(calls))) == ([0, 0], 2)
    assert "jobs=1" in str(notices[0])


def test_a_decisive_mistake_changes_the_result_and_not_just_the_margin():
    result = play_match("random", "random", "walls", 10, seed=1, rows=4, cols=4, layout=2)
    kinds = set()
    for record in result.records:
        moves = review(record)
        for item in moves:
            before, after = item.before.score, item.after.score
            assert item.decisive == (before * after <= 0 and before != after)
            kinds.add((item.verdict, item.decisive))
        assert review(record, decisive=True) == [item for item in moves if item.decisive]
        losers = [item for item in moves if record.winner == 1 - item.side]
        assert review(record, lost=True) == losers
        assert review(record, agent="absent") == []
    assert kinds == {("perfect", False), ("mistake", False), ("mistake", True)}


def test_a_start_may_be_whatever_parse_reads():
    grid = [[-1, -1, 0], [1, 1, 0], [0, 0, 0]]
    [record, _] = play_match("test", "test", "tictactoe", start=grid, first=-1).records
    assert (str(record.start), record.moves) == ("XX./OO./...", [(0, 2)])
    assert choose_move([0, 1, 0, 1]) == 0
