"""Agents as students write them, some correct and some with one bug, and a quick check of one."""

import math

from c3.solver import check_agent
from c3.solver.arena.agents.base import Forfeit
from c3.solver.arena.agents.direct import SourceAgent
from c3.solver.arena.agents.registry import Entrant
from support import minimax

ALPHA_BETA = """
def search(board, player, alpha, beta):
    if board.game_over():
        return board.score(), None
    maximising = player == board.first_player
    best, choice = (-2 if maximising else 2), None
    for move in board.moves():
        board.apply_move(move, player)
        value, _ = search(board, player.other, alpha, beta)
        board.undo_move(move, player)
        if value > best if maximising else value < best:
            best, choice = value, move
        if maximising:
            alpha = max(alpha, best)
        else:
            beta = min(beta, best)
        if alpha >= beta:
            break
    return best, choice

def solve(board, player, time_limit_ms):
    score, move = search(board, player, -1, 1)
    return (score, *move) if isinstance(move, tuple) else (score, move)
"""

# Negamax on a string of its own, for either 3x3 game.
NEGAMAX = """
from functools import cache
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
WIN, DEPTH = 1, 9

def children(cells, me, drops):
    for at in range(9):
        if cells[at] == "." and not (drops and at < 6 and cells[at + 3] == "."):
            yield at, cells[:at] + me + cells[at + 1:]

def has_won(cells, who):
    return any(cells[a] == cells[b] == cells[c] == who for a, b, c in LINES)

@cache
def negamax(cells, me, you, drops, depth):
    if has_won(cells, you):
        return -WIN
    if "." not in cells:
        return 0
    if depth == DEPTH:
        return 0.3 * (cells[4] == me) - 0.3 * (cells[4] == you) + 0.1 * (cells[8] == me)
    return max(-negamax(c, you, me, drops, depth + 1) for _, c in children(cells, me, drops))

def solve(board, player, time_limit_ms):
    cells, me, you = str(board).replace("/", ""), str(player), str(player.other)
    drops = board.first_player == "O"
    options = [(-negamax(c, you, me, drops, 1), at) for at, c in children(cells, me, drops)]
    score, at = max(options)
    return (score, at % 3) if drops else (score, *divmod(at, 3))
"""

CS50 = """
X, O, EMPTY = "X", "O", None
known = {}

def player(board):
    return X if sum(row.count(EMPTY) for row in board) % 2 else O

def actions(board):
    return {(i, j) for i in range(3) for j in range(3) if board[i][j] is EMPTY}

def result(board, action):
    after = [row[:] for row in board]
    after[action[0]][action[1]] = player(board)
    return after

def utility(board):
    diagonals = [[board[i][i] for i in range(3)], [board[i][2 - i] for i in range(3)]]
    lines = [*board, *map(list, zip(*board)), *diagonals]
    return 1 if [X] * 3 in lines else -1 if [O] * 3 in lines else 0

def minimax(board):
    pick = max if player(board) == X else min
    return pick(actions(board), key=lambda action: value(result(board, action)))

def value(board):
    if (key := str(board)) not in known:
        over = utility(board) or not actions(board)
        known[key] = utility(board) if over else value(result(board, minimax(board)))
    return known[key]
"""


def changed(source, *pairs):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source


def claiming(expression, source=NEGAMAX):
    return changed(source, "max(options)\n", f"max(options)\n    score = {expression}\n")


def with_a_table(clearing):
    """It stores a bound as if it were the value."""
    return changed(
        ALPHA_BETA,
        "def search(",
        "table = {}\n\ndef search(",
        "    maximising =",
        "    if str(board) in table:\n        return table[str(board)]\n    maximising =",
        "    return best, choice",
        "    table[str(board)] = best, choice\n    return best, choice",
        "player, -1, 1)",
        "player, -9, 9)",
        "    score, move =",
        f"    {clearing}\n    score, move =",
    )


CORRECT = {
    "alpha-beta, with the first player's scores": ALPHA_BETA,
    "negamax, with the mover's scores and the last of equal moves": NEGAMAX,
    "ten less the depth": changed(NEGAMAX, "return -WIN", "return depth - 10"),
    "one more than the cells left": changed(NEGAMAX, "return -WIN", "return -1 - cells.count('.')"),
    "infinite wins": changed(NEGAMAX, "WIN, DEPTH = 1", "WIN, DEPTH = float('inf')"),
    "the second player's, in hundreds": claiming(
        "score * (-100 if player == board.first_player else 100)"
    ),
    "a chance of winning": claiming("(score + 1) / 2"),
    "a placeholder for a score": claiming("0"),
    "remembers its side, which in a game never changes": changed(
        NEGAMAX,
        "time_limit_ms):\n",
        "time_limit_ms, sides=[]):\n    sides.append(player)\n    flip = player != sides[0]\n",
        "max(options)",
        "(min if flip else max)(options)",
    ),
    "a hundred for a win, and one to break ties between draws": claiming(
        "100 * score or (1 if at % 2 else -1)"
    ),
    "a count of nodes for a score": claiming("len(options) ** 2"),
    "random among equals": changed(
        NEGAMAX,
        "max(options)",
        "__import__('random').choice([o for o in options if o[0] == max(options)[0]])",
    ),
}

# Each with its cause, or else with some words of the pattern that it should show.
BUGGY = {
    "maximises for both sides": (
        changed(ALPHA_BETA, "maximising = player == board.first_player", "maximising = True"),
        "no_minimising",
    ),
    "a wrong sign for the second player": (
        changed(
            NEGAMAX,
            "(-negamax(c, you, me, drops, 1), at)",
            "((-1 if player == board.first_player else 1) * negamax(c, you, me, drops, 1), at)",
        ),
        "one_side_only",
    ),
    "forgets to negate": (changed(NEGAMAX, "max(-negamax", "max(negamax"), "no_minimising"),
    "takes a move that ties with a bound": (
        changed(
            ALPHA_BETA,
            "value > best if maximising else value < best",
            "value >= best if maximising else value <= best",
        ),
        "ties_with_bound",
    ),
    "returns a bound as its score": (
        changed(
            ALPHA_BETA,
            "    return best, choice",
            "    return (beta if maximising else alpha), choice",
        ),
        "or a bug that shows only further on",
    ),
    "a table that ignores bounds": (with_a_table("table.clear()"), "bound_in_table"),
    "the same table, kept between calls": (with_a_table("pass"), "stale_state"),
    "misses one diagonal": (changed(NEGAMAX, ", (2, 4, 6)", ""), "a diagonal that rises"),
    "misses both diagonals": (changed(NEGAMAX, ", (0, 4, 8), (2, 4, 6)", ""), "either diagonal"),
    "misses a column": (changed(NEGAMAX, ", (2, 5, 8)", ""), "the line 0,2 1,2 2,2"),
    "a win on the last move is a draw": (
        changed(NEGAMAX, "if has_won(cells, you):", "if has_won(cells, you) and '.' in cells:"),
        "draw_before_win",
    ),
    "looks two moves ahead": (changed(NEGAMAX, "= 1, 9", "= 1, 2"), "looks only 2 moves ahead"),
    "hides its losses": (claiming("max(score, 0)"), "only scores are wrong"),
    "has no move when all lose": (
        changed(ALPHA_BETA, "(-2 if maximising else 2)", "(-1 if maximising else 1)"),
        "no_move_when_lost",
    ),
    "swaps rows and columns": (
        changed(NEGAMAX, "at % 3) if", "at // 3) if", "divmod(at, 3)", "divmod(at, 3)[::-1]"),
        "row_column_swapped",
    ),
}


# For any game: it looks four moves ahead, and then judges the board by a rule of thumb.
SHALLOW = """
def negamax(board, player, depth, alpha, beta):
    sign = 1 if player == board.first_player else -1
    counts_lines = board.position().game.name == "walls"
    if board.game_over() or depth == 0:
        if counts_lines or board.game_over():
            return sign * board.score() * 1000, None
        middle = [row[len(row) // 2] for row in str(board).split("/")]
        return 3 * (middle.count(player) - middle.count(player.other)), None
    best, choice = -float("inf"), None
    for move in board.moves():
        board.apply_move(move, player)
        value = -negamax(board, player.other, depth - 1, -beta, -max(alpha, best))[0]
        board.undo_move(move, player)
        if value > best:
            best, choice = value, move
        if best >= beta:
            break
    return best, choice

def solve(board, player, time_limit_ms):
    score, move = negamax(board, player, 4, -float("inf"), float("inf"))
    return (score, *move) if isinstance(move, tuple) else (score, move)
"""


def checked(source, game="connect", **options):
    """Much quicker than a file. Under a clock of a minute, no move is hurried."""
    entrant = Entrant("agent", lambda _: SourceAgent(source))
    return check_agent(entrant, game, time_ms=60_000, **options)


def smallest_mistake(source, positions):
    """The fewest empty cells where a fresh agent's move is illegal or loses value."""
    for position in reversed(positions):
        agent = SourceAgent(source)
        agent.start(position.game, "")
        try:
            after = position.play(agent.choose(position, 1).move)
        except (Forfeit, ValueError):
            return position.empties
        if minimax(position.game, str(after))[0] != minimax(position.game, str(position))[0]:
            return position.empties
    return math.inf
