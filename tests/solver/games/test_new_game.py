"""A game that c3 does not ship, added through one definition: misère tic-tac-toe."""

import random
from unittest.mock import patch

import pytest

from c3.solver import (
    Board,
    C3Error,
    Evaluator,
    IllegalPositionError,
    Position,
    TableError,
    build_table,
    lookup_many,
    new_game,
    parse,
    verify_table,
)
from c3.solver.games import catalogue, rules
from c3.solver.games.catalogue import Cost, Goal, RuleSet, Variant
from c3.solver.tables import build, forward_kernels
from support import all_positions, assert_matches_minimax, minimax, random_game

MISERE = RuleSet(
    name="misere",
    title="Misère tic-tac-toe",
    tokens=("X", "O"),
    goal=Goal.LINE_LOSES,
    gravity=False,
    max_side=4,
    variants={3: Variant((3, 3), Cost(decay=0.12, stored_share=1, disk_per_position=2, skew=5))},
)


@pytest.fixture
def define():
    with patch.dict(catalogue.RULE_SETS), patch.dict(catalogue.BY_NUMBER):
        yield catalogue.define


@pytest.fixture
def game(define):
    return new_game(define(MISERE).name)


@pytest.mark.slow
def test_it_is_built_and_verified_and_equals_plain_minimax(game, tmp_path):
    stats = build_table(game, tmp_path)
    assert (stats.total("positions"), stats.total("terminal")) == (5478, 958)
    assert (stats.total("games"), stats.value) == (255_168, (0, 9))
    assert verify_table(game, tmp_path) == stats
    positions, evaluator = list(all_positions(game)), Evaluator(tmp_path)
    assert len(positions) == 5478
    values = lookup_many(game, list(map(str, positions)), tmp_path)
    for position, score, plies in zip(positions, values.score, values.plies, strict=True):
        assert_matches_minimax(evaluator.evaluate(position))
        assert (score, plies) == minimax(game, str(position))
    # The known result: only the centre does not lose.
    openings = evaluator.evaluate(Position(game)).moves
    assert [move for move, value in openings.items() if value.score == 0] == [(1, 1)]


@pytest.mark.slow
def test_it_is_searched_and_built_on_a_larger_board(game, tmp_path):
    wide, rng = new_game("misere", 3, 4), random.Random(2)
    assert verify_table(wide, build_table(wide, tmp_path).path.parent).total("positions") == 111_973
    for evaluator in Evaluator(tables=False), Evaluator(tmp_path):
        for _ in range(5):
            for position in random_game(wide, rng, prolong=True)[4:]:
                assert_matches_minimax(evaluator.evaluate(position))


def test_it_is_played_and_worded(game, c3, tmp_path):
    played = c3("play --game misere --x solution --o first --json --db", tmp_path)
    assert (played.json[0]["game"], played.json[0]["winner"]) == ("misere", "first")
    assert "O has won" in c3("query XXX/OO./... --game misere --db", tmp_path).out
    assert Board(parse("XXX/OO./...", "misere")).score() == -1
    with pytest.raises(IllegalPositionError, match="X had already lost"):
        parse("XXX/OO./..O", "misere")


def test_the_explorer_lists_it(game):
    make_app = pytest.importorskip("c3.cli.web.server").make_app
    assert ">Misère tic-tac-toe</option>" in make_app(Evaluator()).test_client().get("/").text


def test_verify_catches_a_builder_that_takes_every_line_for_a_win(game, tmp_path, monkeypatch):
    monkeypatch.setattr(forward_kernels, "ended_merit", lambda game, empties: -1 - empties)
    assert build_table(game, tmp_path).total("positions") == 6046
    with pytest.raises(TableError, match="0 finished games at ply 5, where the game has 120"):
        verify_table(game, tmp_path)


def test_verify_catches_rules_that_contradict_the_definition(game, tmp_path, monkeypatch):
    for module in rules, forward_kernels:
        monkeypatch.setattr(module, "ended_merit", lambda game, empties: -1 - empties)
    assert build_table(game, tmp_path).total("positions") == 5478
    with pytest.raises(TableError, match="misjudges the finished game"):
        verify_table(game, tmp_path)


@pytest.mark.parametrize("engine", ["tictactoe", "walls"])
def test_an_engine_refuses_rules_that_it_was_not_made_for(engine, define):
    define(MISERE._replace(engine=engine))
    with pytest.raises(C3Error, match="cannot serve misere: it assumes that"):
        Evaluator(tables=False).evaluate(Position(new_game("misere")))


def test_the_builder_refuses_a_goal_that_it_was_not_made_for(game, tmp_path, monkeypatch):
    monkeypatch.setattr(build, "BUILDABLE_GOALS", (Goal.LINE_WINS,))
    with pytest.raises(C3Error, match="the builder cannot serve misere"):
        build_table(game, tmp_path)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"name": "walls"}, "defined twice"),
        ({"name": "misere3"}, "small letters"),
        ({"tokens": ("A", "B")}, "tokens must be"),
        ({"variants": {8: MISERE.variants[3]}}, "3 to 7 only"),
    ],
)
def test_a_definition_that_cannot_work_is_refused(change, complaint, define):
    with pytest.raises(AssertionError, match=complaint):
        define(MISERE._replace(**change))
