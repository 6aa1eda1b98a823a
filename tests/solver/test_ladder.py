import random
import re

import pytest

from c3.solver import Position, build_table, lookup_many, new_game
from c3.solver.teaching import ladder
from support import GAMES, ROOT, all_positions, minimax, random_game, slow_if

RUNGS = [ladder.minimax, ladder.alpha_beta, ladder.with_move_order, ladder.with_table]


@pytest.mark.parametrize(
    ("name", "least_ply"), [("connect", 0), pytest.param("tictactoe", 2, marks=pytest.mark.slow)]
)
def test_each_rung_agrees_with_the_table(name, least_ply, evaluator):
    for position in {position.standard() for position in all_positions(new_game(name))}:
        score = evaluator.evaluate(position, moves=False).value.score
        for search in RUNGS[position.ply < least_ply :]:  # Minimax is slow near the root.
            assert search(position).score == score


@pytest.mark.parametrize("game", [slow_if(game.rows > 4, game) for game in GAMES], ids=str)
def test_each_rung_agrees_with_independent_minimax_in_endgames(game):
    rng = random.Random(1)
    for _ in range(5):
        history = random_game(game, rng, prolong=True)
        for position in [position for position in history if position.empties <= 6] or history[-1:]:
            score, _ = minimax(game, str(position))
            assert [search(position).score for search in RUNGS] == [score] * 4


def test_a_table_keeps_only_true_bounds_under_any_window():
    game, rng, table = new_game("walls", 3, 4), random.Random(2), {}
    for _ in range(60):
        alpha = rng.randint(-3, 2)
        ladder.with_table(random_game(game, rng)[5], alpha, alpha + rng.randint(1, 2), table)
    assert any(least < most for least, most in table.values())
    for position, (least, most) in table.items():
        assert least <= minimax(game, str(position))[0] <= most


@pytest.mark.slow
def test_the_manuals_node_counts(tmp_path):
    page = (ROOT / "docs/algorithms.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)` \| (\d)x(\d) \| (.*) \|$", page, re.MULTILINE)
    assert len(rows) == 4
    for name, height, width, cells in rows:
        start = Position(new_game(name, int(height), int(width)))
        whole_tree = build_table(start.game, tmp_path).total("tree_nodes")
        results = [search(start) for search in RUNGS[1:]]
        assert cells == " | ".join(f"{n:,}" for n in [whole_tree, *(r.nodes for r in results)])
        assert {r.score for r in results} == {
            *lookup_many(start.game, [str(start)], tmp_path).score
        }
