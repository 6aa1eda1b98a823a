"""A sample's values, against answers that share no code with the labeller."""

import csv
import io
import random

import pytest

from c3.solver import Position, new_game, parse
from c3.solver.evaluation.labeller import Labeller, labelled_chunks
from c3.solver.games.notation import format_move
from c3.solver.games.setup import choose_setup
from c3.solver.search.clock import OutOfTime
from c3.solver.search.kernel_tools import NODES, new_meter
from support import GAMES, minimax, plain_children, random_game, truth


def label(positions, jobs=2):
    chunks = labelled_chunks(positions[0].game, positions, len(positions), jobs)
    rows = list(csv.DictReader(io.StringIO(b"".join(chunk for _, chunk in chunks).decode())))
    assert [row["position"] for row in rows] == list(map(str, positions))
    return rows


def unfinished(game, games, most_empties):
    rng = random.Random(1)
    played = (p for _ in range(games) for p in random_game(game, rng, prolong=True))
    return [p for p in played if not p.is_over and p.empties <= most_empties]


def assert_row(row, position, value, values_after):
    after = {format_move(move): value for move, value in values_after.items()}
    assert (row["to_move"], int(row["score"]), int(row["plies"])) == (position.to_move, *value)
    assert row["moves"] == " ".join(f"{move}:{score}" for move, (score, _) in after.items())
    assert row["best"] == next(move for move in after if after[move] == value)


@pytest.mark.parametrize("game", [game for game in GAMES if Position(game).empties < 22], ids=str)
def test_labels_agree_with_plain_minimax(game):
    positions = unfinished(game, 30, 7)
    for position, row in zip(positions, label(positions), strict=True):
        children = plain_children(game, str(position))
        after = {move: minimax(game, child) for move, child in children.items()}
        after = {move: (score, plies + 1) for move, (score, plies) in after.items()}
        assert_row(row, position, minimax(game, str(position)), after)


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_labels_agree_with_the_evaluator(game, searcher):
    positions = unfinished(game, 3, 17 if game.name == "walls" else 49 if game.connect == 3 else 28)
    for position, row in zip(positions, label(positions), strict=True):
        answer = searcher.evaluate(position)
        assert_row(row, position, answer.value, answer.moves)


@pytest.mark.parametrize("name", ["tictactoe", "walls"])
def test_what_is_learned_on_one_layout_does_not_mislead_on_another(name, searcher):
    setup, rng = choose_setup(name, layout="10"), random.Random(1)
    positions = [Position(setup.draw(rng)) for _ in range(30)]
    for position, row in zip(positions, label(positions), strict=True):
        answer = searcher.evaluate(position)
        assert_row(row, position, answer.value, answer.moves)


def test_labels_agree_with_the_yardstick():
    known = [(parse(row["position"], "walls"), row["moves"]) for row in truth("walls_positions")]
    known = [(position, moves) for position, moves in known if 0 < position.empties <= 17]
    rows = label([position for position, _ in known])
    assert [row["moves"] for row in rows] == [moves for _, moves in known]


def test_the_book_spares_the_search_of_an_opening(evaluator):
    start, meter = Position(new_game("walls", 5, 5)), new_meter()
    merits = Labeller(start.game).merits(start, meter)
    assert meter[NODES] == 0
    assert {start.move_into(cell): merit for cell, merit in merits.items()} == {
        move: value.score for move, value in evaluator.evaluate(start).moves.items()
    }


def test_a_stopped_search_gives_no_label():
    start = parse("....W/WW.../.W.../...../..W..")
    with pytest.raises(OutOfTime):
        Labeller(start.game).merits(start, new_meter(10))


def test_rows_come_before_all_positions_are_drawn():
    drawn = []

    def endless():
        while True:
            drawn.append(parse("X../.O./..."))
            yield drawn[-1]

    chunks = labelled_chunks(new_game("tictactoe"), endless(), 10_000_000, jobs=2)
    assert next(chunks)[0] == 0 < next(chunks)[0]
    chunks.close()
    assert len(drawn) < 1000
