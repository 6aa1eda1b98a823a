import math
import operator
import random
import shutil
import subprocess

import pytest

from support import GAMES, minimax, plain_children, random_game, slow_if


def textbook(game, grid, depth, path=(), alpha=-math.inf, beta=math.inf):
    """The score, and each listed node's window (None if pruned). It shares no code with c3."""
    listed = {path: tuple(None if math.isinf(end) else end for end in (alpha, beta))}
    children = plain_children(game, grid) if depth else {}
    if not children:
        return minimax(game, grid)[0], listed
    is_max = grid.count(game.tokens[0]) == grid.count(game.tokens[1])
    value = -math.inf if is_max else math.inf
    for move, child in children.items():
        below = (*path, str(move).strip("()").replace(" ", ""))
        if alpha >= beta:
            listed[below] = None
            continue
        score, more = textbook(game, child, depth - 1, below, alpha, beta)
        listed |= more
        value = max(value, score) if is_max else min(value, score)
        alpha, beta = (max(alpha, value), beta) if is_max else (alpha, min(beta, value))
    return value, listed


@pytest.mark.parametrize("game", [slow_if(g.rows > 3, g) for g in GAMES if g.rows < 6], ids=str)
def test_alpha_beta_is_the_textbook_search_over_the_tree_shown(c3, game):
    rng = random.Random(3)
    for depth in (0, 1, 2, 3, 4):
        history = random_game(game, rng, prolong=True)
        grid = str(next((p for p in history if p.empties <= 6), history[-1]))
        command = f"tree {grid} --game {game.name} --connect {game.connect} --depth {depth} --json"
        whole, pruned = c3(command).json, c3(command, "--alpha-beta").json
        score, listed = textbook(game, grid, depth)
        assert list(listed.items()) == [
            (tuple(node["path"]), None if node["pruned"] else (node["alpha"], node["beta"]))
            for node in pruned
        ]
        visited = sum(window is not None for window in listed.values())
        root = pruned[0]
        assert (root["returned"], root["visited"], root["nodes"]) == (score, visited, len(whole))
        plain = {tuple(node["path"]): node for node in whole}
        assert all(plain[tuple(node["path"])].items() <= node.items() for node in pruned)

        best_first = c3(command, "--alpha-beta", "--best-first").json
        assert (best_first[0]["returned"], best_first[0]["nodes"]) == (score, len(whole))
        agrees = {"exact": operator.eq, "lower": operator.ge, "upper": operator.le}
        for node in pruned + best_first:
            if not node["pruned"]:
                assert agrees[node["bound"]](node["score"], node["returned"])


@pytest.mark.slow
def test_the_whole_tic_tac_toe_tree(c3):
    out = c3("tree .../.../... --game tictactoe --depth 9 --alpha-beta").out
    assert out.endswith("Alpha-beta visited 18,297 of 549,946 nodes.\n")


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_draws_pruned_nodes_dashed_and_gives_the_count(c3):
    source = c3("tree .../O../O.# --alpha-beta --dot").out
    drawn = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, text=True)
    assert (drawn.returncode, drawn.stderr) == (0, "")
    assert "visited 8 of 12 nodes" in drawn.stdout
    assert (drawn.stdout.count("PRUNED"), drawn.stdout.count("stroke-dasharray")) == (4, 8)


@pytest.mark.slow
def test_alpha_beta_refuses_to_search_over_an_unproven_leaf(c3):
    status, out, err = c3("tree 3 --connect 4 --rows 7 --cols 7 --time 1 --alpha-beta")
    assert (status, out) == (1, "")
    assert "not proven in time; give it more --time" in err


def test_an_order_needs_a_search(c3):
    assert c3("tree 1 --best-first").status == 2


def test_a_drawn_board_is_answered_in_its_own_tokens(c3):
    board = "O . .\n. X .\n. . O"
    out = c3("tree --first O --depth 1", board).out
    assert "Max is O, Min is X" in out
    assert "├─ 0,1 OX./.X./..O  Max 0" in out
    [root] = c3("tree --first O --depth 0 --json", board).json
    assert (root["position"], root["to_move"], root["tokens"]) == ("X../.O./..X", "O", ["O", "X"])
