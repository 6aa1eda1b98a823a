"""The schedule, the ranks, and which of them are settled. No agent plays here."""

import math
import random
from collections import Counter, defaultdict
from datetime import datetime
from functools import cache

import pytest

from c3.solver import Position, Record, new_game, parse
from c3.solver.arena.records import leader
from c3.solver.arena.review import Reviewed
from c3.solver.classroom.tournaments import schedule
from c3.solver.classroom.tournaments.folder import GameArguments, PinnedTeam, Run
from c3.solver.classroom.tournaments.standings import (
    Scoreboard,
    as_cells,
    margin_for,
    write_standings,
)
from c3.solver.games.position import Value
from c3.solver.games.setup import Setup
from support import GAMES, random_game

WALLS = Setup(new_game("walls", 5, 5), 5)
BY_ONE, BY_THREE = parse("XXX../OO.../...../...../....."), parse("XXXXX/OO.OO/...../...../.....")
EMPTY = Position(WALLS.game)


def run_of(names, games=2, seed=0, references="", absent=""):
    teams = [PinnedTeam(name, reference=name in references) for name in names]
    teams += [
        PinnedTeam(name, "", "", name in references, False, "fetch failed") for name in absent
    ]
    return Run(
        name="2026-03-02",
        started=datetime(2026, 3, 2),
        rules=GameArguments.of(WALLS.game),
        random_walls=5,
        games=games,
        layouts_a_cycle=schedule.matchdays(len(names)),
        time_ms=2000,
        seed=seed,
        teams=teams,
    )


def win(winner, loser, end=BY_ONE):
    return Record(end, (winner, loser), [], [], None, None, 0)


def standings_of(records, run=None):
    scoreboard = Scoreboard(run or run_of("abcd", references="b"))
    for record in records:
        scoreboard.add(record)
    return {row.team: row for row in scoreboard.standings()}


def played(run, winner_of):
    """The standings of a whole run, in which `winner_of` gives each game's winning side."""
    records = (
        Record(
            game.round.start, game.teams, [], [], None, None, winner_of(game), number=game.number
        )
        for game in schedule.round_robin(run)
    )
    return standings_of(records, run)


@pytest.mark.parametrize("teams", [2, 3, 6, 7, 30])
def test_every_team_meets_the_same_many_layouts_with_both_colours(teams):
    games = list(schedule.round_robin(run_of([f"t{n}" for n in range(teams)], games=4)))
    assert [game.number for game in games] == list(range(2 * teams * (teams - 1)))
    assert set(Counter(game.teams for game in games).values()) == {2}
    meetings = {(game.teams, game.round.game) for game in games}
    assert all((pair[::-1], layout) in meetings for pair, layout in meetings)
    layouts = defaultdict(set)
    for (first, _), layout in meetings:
        layouts[first].add(layout)
    assert {len(own) for own in layouts.values()} == {2 * (teams - 1)}
    assert len(set().union(*layouts.values())) == 2 * (teams - 1 + teams % 2)
    cycles = {(frozenset(game.teams), schedule.cycle_of(game.number, teams)) for game in games}
    assert len(cycles) == len(games) // 2


def test_a_small_class_plays_as_many_games_as_fit_in_a_night():
    usual = {teams: schedule.usual_games(WALLS, 0, 2000, teams) for teams in (2, 6, 12, 20, 500)}
    assert usual == {2: 48, 6: 48, 12: 10, 20: 2, 500: 2}
    assert schedule.usual_games(WALLS, 0, 200, 30) == 16
    fixed = Setup(new_game("connect", 6, 7, 4))
    assert [schedule.usual_games(fixed, openings, 2000, 6) for openings in (0, 2)] == [2, 24]


def test_ranks_go_by_wins_then_head_to_head_then_margin():
    def ranks(*records):
        return [(row.rank, row.team, row.above) for row in standings_of(records).values()]

    assert ranks(win("c", "b"), win("b", "d", BY_THREE))[:2] == [(1, "c", ["b"]), (2, "b", [])]
    assert ranks(win("a", "d"), win("b", "d", BY_THREE))[:2] == [(1, "b", []), (2, "a", [])]
    assert ranks(win("a", "d"), win("b", "c"))[:3] == [(1, "a", []), (1, "b", []), (3, "c", [])]
    games = win("a", "b"), win("a", "b"), win("b", "a", BY_THREE), win("b", "c", BY_THREE)
    assert ranks(*games)[:2] == [(1, "a", ["b"]), (2, "b", [])]
    # Only games among the teams that are level count: not those with more wins, or with fewer.
    games = win("a", "b"), win("a", "d"), win("b", "d", BY_THREE), win("c", "d")
    assert ranks(*games)[:3] == [(1, "a", ["b"]), (2, "b", []), (3, "c", [])]
    games = win("a", "b"), win("a", "d"), win("b", "a", BY_THREE), win("c", "d")
    assert ranks(*games, win("a", "b"), win("a", "c"))[1:3] == [(2, "b", []), (3, "c", [])]
    games = win("a", "d"), win("b", "c", BY_THREE), win("c", "d"), win("c", "d")
    assert ranks(*games)[1:3] == [(2, "b", []), (3, "a", [])]


def test_a_row_counts_its_games_and_its_place_leaves_out_references(tmp_path):
    scoreboard = Scoreboard(run_of("abcD", references="bz", absent="zy"))
    draw = win("a", "c", EMPTY)._replace(winner=None)
    forfeit = win("D", "c", EMPTY)._replace(winner=1, ending="crash")
    for record in (win("a", "D"), win("b", "D"), win("b", "D", BY_THREE), win("b", "a"), forfeit):
        scoreboard.add(record)
    kept, lost = (Reviewed(EMPTY, 0, Value(0, 1), Value(score, 1), []) for score in (0, -1))
    scoreboard.add(draw, [kept, kept, lost])
    write_standings(tmp_path / "standings.csv", scoreboard.standings())
    assert (tmp_path / "standings.csv").read_bytes().decode().split("\r\n") == [
        "rank,team,wins,draws,losses,forfeits,margin,reference,above,status,commit,perfect,"
        "place,rank_settled,best_rank,worst_rank,unsettled_references",
        "1,b,3,0,0,0,5,yes,,ok,,,,,1,4,",
        "2,c,1,1,0,0,48,,,ok,,,1,,1,4,b",
        "3,a,1,1,1,0,0,,,ok,,0.6667,2,,1,4,b",
        "4,D,0,0,4,1,-53,,,ok,,,3,,1,4,b",
        ",y,0,0,0,0,0,,,fetch failed,,,,,,,",
        ",z,0,0,0,0,0,yes,,fetch failed,,,,,,,",
        "",
    ]


def test_teams_that_are_level_with_a_reference_share_a_place():
    rows = standings_of([win("a", "d"), win("b", "d"), win("c", "d")])
    assert [(row.rank, row.place) for row in rows.values()] == [(1, 1), (1, None), (1, 1), (4, 3)]
    assert {(row.best_rank, row.worst_rank) for row in rows.values()} == {(1, 4)}


def test_a_team_that_could_not_play_comes_last_and_keeps_its_commit():
    run = run_of("bcd", references="cd")
    run.teams.append(PinnedTeam("a", status="build failed", commit="f" * 40))
    rows = standings_of([win("b", "c"), win("b", "d"), win("c", "d")], run)
    assert (list(rows), rows["a"].commit) == (["b", "c", "d", "a"], "f" * 40)
    assert as_cells(rows["b"])["above"] == "c d"


@pytest.mark.parametrize("game", GAMES, ids=str)
@pytest.mark.slow
def test_a_forfeit_is_never_better_than_playing_on(game):
    rng = random.Random(1)
    for _ in range(20):
        *earlier, end = random_game(game, rng)
        played = Record(end, ("a", "b"), [], [], None, None, leader(end))
        for position in earlier:
            loser = position.ply & 1
            forfeit = played._replace(start=position, winner=1 - loser, ending="timeout")
            assert margin_for(forfeit, loser) <= min(-1, margin_for(played, loser))
            assert margin_for(forfeit, 1 - loser) == -margin_for(forfeit, loser)


@pytest.mark.parametrize(
    ("end", "winner", "margins"),
    [
        ("XXXXX/OOWOW/WWWWW/WWWWO/WWWW.", 1, [-1, 1]),
        ("XXXX./OOWOW/WWWWW/WWWWO/WWWW.", 0, [3, -3]),
        ("XXXX./OOWOW/WWWWW/WWWWO/WWWW.", None, [-1, -3]),
        ("X../.../...", 0, [1, -1]),
    ],
)
def test_a_forfeit_loses_by_the_worst_margin_that_was_left(end, winner, margins):
    position = parse(end, "walls" if "W" in end else "tictactoe")
    record = Record(position, ("a", "b"), [], [], None, None, winner, "crash")
    assert [margin_for(record, side) for side in (0, 1)] == margins


def by_name(game):
    """The team that is earlier in the alphabet wins."""
    return int(game.teams[0] > game.teams[1])


def test_a_lead_is_settled_from_seven_pairs_of_games_on():
    for games, is_settled in ((12, False), (14, True)):
        a, b = played(run_of("ab", games, references="b"), by_name).values()
        assert (a.rank_settled, b.rank_settled, a.above) == (is_settled, is_settled, ["b"])
        assert a.unsettled_references == ["b"] * (not is_settled)
        assert (a.best_rank, a.worst_rank) == (1, 2 - is_settled)
        assert (b.best_rank, b.worst_rank) == (1 + is_settled, 2)


def test_games_against_third_teams_count_and_a_range_spans_the_close_teams():
    rows = played(run_of("abcd", games=6, references="ad"), by_name)
    assert [(row.best_rank, row.worst_rank) for row in rows.values()] == [
        (1, 3),
        (1, 4),
        (1, 4),
        (2, 4),
    ]
    assert [row.unsettled_references for row in rows.values()] == [[], ["a", "d"], ["a", "d"], []]


def test_split_pairs_weigh_nothing_for_or_against_a_lead():
    def winner_of(game):
        return by_name(game) if game.number < 14 else 0

    assert played(run_of("ab", games=100), winner_of)["a"].rank_settled


def test_two_wins_in_a_pair_weigh_more_than_one():
    def winner_of(game):
        return by_name(game) if game.number < 18 else {18: None, 19: 0}[game.number]

    a = played(run_of("ab", games=20), winner_of)["a"]
    assert (a.wins, a.draws, a.losses, a.rank_settled) == (18, 1, 1, True)


def test_repeats_of_a_game_settle_nothing():
    def rows(winner_of):
        records = (
            Record(start, game.teams, [], [], None, None, winner, number=game.number)
            for game in schedule.round_robin(run)
            for start, winner in [winner_of(game)]
        )
        return standings_of(records, run)

    run = run_of("ab", games=100)
    assert not rows(lambda game: (EMPTY, by_name(game)))["a"].rank_settled
    few_repeats = rows(lambda game: (game.round.start if game.number > 9 else EMPTY, by_name(game)))
    assert few_repeats["a"].rank_settled
    # a wins in 10 ways. b wins in one way, which comes up more often.
    b = rows(
        lambda game: (
            (game.round.start, by_name(game)) if game.number < 20 else (EMPTY, 1 - by_name(game))
        )
    )["b"]
    assert (b.rank, b.rank_settled) == (1, False)


@cache
def usual_games(seed):
    run = run_of("abcdef", schedule.usual_games(WALLS, 0, 2000, 6), seed, references="b")
    return run, list(schedule.round_robin(run))


@pytest.mark.parametrize(
    ("others", "draws", "luck_of"),
    [
        ([0.5, 0, -1], 0, lambda game: game.number),  # Close rivals, and luck in every game.
        ([5, -5, -5], 0.4, lambda game: game.number),  # Nobody else tells them apart.
        ([1, 0, -2], 0.2, lambda game: (frozenset(game.teams), game.round.game)),  # By layout.
    ],
    ids=["close", "draws", "layouts"],
)
@pytest.mark.slow
def test_the_usual_games_tell_a_better_agent_and_not_an_equal_one(others, draws, luck_of):
    """a takes 70% of the points against the reference b, and c is as good as b."""
    above = settled = 0
    odds = (0.7 - draws / 2) / (0.3 - draws / 2)
    strengths = dict(zip("abcdef", [math.log(odds), 0, 0, *others], strict=True))
    for seed in range(20):
        (run, games), rng = usual_games(seed), random.Random(f"{seed} {others}")
        luck, records = defaultdict(rng.random), []
        for game in games:
            early, late = sorted(game.teams)
            chance = (1 - draws) / (1 + math.exp(strengths[late] - strengths[early]))
            roll = luck[luck_of(game)]
            winner = (
                game.teams.index(early if roll < chance else late) if roll < 1 - draws else None
            )
            start = game.round.start
            records.append(
                Record(start, game.teams, [], [], None, None, winner, number=game.number)
            )
        rows = standings_of(records, run)
        above += "b" in rows["a"].above
        settled += "b" not in rows["c"].unsettled_references
    assert above >= 19
    assert settled <= 2
