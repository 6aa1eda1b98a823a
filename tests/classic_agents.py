"""Agents in four common styles, by a model: 16 with a classic bug, and 12 with none.

They share no code with the catalogue of bugs, and were written after it.
"""

from student_agents import changed

# The course's way: c3's board, X's scores, and one function that returns a score and a move.
COURSE = """
MAX_DEPTH = 9

def heuristic(board):
    return board.score()

def helper(board, player, depth, alpha, beta):
    if board.game_over():
        return board.score() * 100, 0, 0
    if depth == MAX_DEPTH:
        return heuristic(board), 0, 0
    best = None
    for row, col in board.moves():
        board.apply_move((row, col), player)
        score, _, _ = helper(board, player.other, depth + 1, alpha, beta)
        board.undo_move((row, col), player)
        if player == "X":
            if best is None or score > best[0]:
                best = score, row, col
            alpha = max(alpha, score)
        else:
            if best is None or score < best[0]:
                best = score, row, col
            beta = min(beta, score)
        if beta <= alpha:
            break
    return best

def solve(board, player, time_limit_ms):
    return helper(board, player, 0, -9999, 9999)
"""
WALLS = changed(
    COURSE,
    "MAX_DEPTH = 9",
    "MAX_DEPTH = 3",
    "    return board.score()\n",
    """    rows = str(board).split("/")
    middle = "".join(row[1:4] for row in rows[1:4])
    return 100 * board.score() + 7 * (middle.count("X") - middle.count("O"))
""",
)

# A tutorial's way: a flat list, a flag for the maximiser, and a loop of its own at the root.
TUTORIAL = """
import math
from functools import lru_cache

WINS = [(0,1,2), (3,4,5), (6,7,8), (0,3,6), (1,4,7), (2,5,8), (0,4,8), (2,4,6)]

def winner(squares):
    for a, b, c in WINS:
        if squares[a] != " " and squares[a] == squares[b] == squares[c]:
            return squares[a]

@lru_cache(None)
def minimax(squares, depth, is_maximizing, bot, human):
    if winner(squares) == bot:
        return 10 - depth
    if winner(squares) == human:
        return depth - 10
    if " " not in squares:
        return 0
    best_score = -math.inf if is_maximizing else math.inf
    for key in range(9):
        if squares[key] == " ":
            after = squares[:key] + (bot if is_maximizing else human) + squares[key + 1:]
            score = minimax(after, depth + 1, not is_maximizing, bot, human)
            if score > best_score if is_maximizing else score < best_score:
                best_score, best_key = score, key
    return best_score

def computer_move(squares, bot, human):
    best_score, best_move = -800, 0
    for key in range(9):
        if squares[key] == " ":
            score = minimax(squares[:key] + bot + squares[key + 1:], 0, False, bot, human)
            if score > best_score:
                best_score, best_move = score, key
    return best_score, best_move

def solve(board, player, time_limit_ms):
    squares = str(board).replace("/", "").replace(".", " ")
    score, key = computer_move(squares, str(player), str(player.other))
    return score, (key // 3, key % 3)
"""

# The way of Harvard's CS50: sets of actions, two functions that call each other, and no score.
HARVARD = """
X, O, EMPTY = "X", "O", None
seen = {}

def player(board):
    cells = [cell for row in board for cell in row]
    return O if cells.count(X) > cells.count(O) else X

def actions(board):
    moves = set()
    for i in range(3):
        for j in range(3):
            if board[i][j] == EMPTY:
                moves.add((i, j))
    return moves

def result(board, action):
    copy = [list(row) for row in board]
    copy[action[0]][action[1]] = player(board)
    return copy

def winner(board):
    for i in range(3):
        if board[i][0] == board[i][1] == board[i][2] != EMPTY:
            return board[i][0]
        if board[0][i] == board[1][i] == board[2][i] != EMPTY:
            return board[0][i]
    if board[0][0] == board[1][1] == board[2][2] != EMPTY:
        return board[1][1]
    if board[0][2] == board[1][1] == board[2][0] != EMPTY:
        return board[1][1]
    return None

def terminal(board):
    return winner(board) is not None or not actions(board)

def utility(board):
    return {X: 1, O: -1, None: 0}[winner(board)]

def remembered(function):
    def ask(board):
        if (key := (function, str(board))) not in seen:
            seen[key] = function(board)
        return seen[key]
    return ask

@remembered
def max_value(board):
    if terminal(board):
        return utility(board), None
    v, move = -2, None
    for action in actions(board):
        worth, reply = min_value(result(board, action))
        if worth > v:
            v, move = worth, action
    return v, move

@remembered
def min_value(board):
    if terminal(board):
        return utility(board), None
    v, move = 2, None
    for action in actions(board):
        worth, reply = max_value(result(board, action))
        if worth < v:
            v, move = worth, action
    return v, move

def minimax(board):
    return (max_value if player(board) == X else min_value)(board)[1]
"""

# Kaggle's way, for Connect 4: windows of four, a depth limit, and no score.
KAGGLE = """
N_STEPS = 3
WINDOWS = []
for r in range(6):
    for c in range(7):
        for dr, dc in ((0, 1), (1, 0), (1, 1), (-1, 1)):
            if 0 <= r + 3 * dr < 6 and c + 3 * dc < 7:
                WINDOWS.append([7 * (r + i * dr) + c + i * dc for i in range(4)])

def drop(grid, col, mark):
    row = max(r for r in range(6) if grid[7 * r + col] == 0)
    return grid[:7 * row + col] + [mark] + grid[7 * row + col + 1:]

def has_four(grid, mark):
    return any(grid[a] == mark == grid[b] == grid[c] == grid[d] for a, b, c, d in WINDOWS)

def get_heuristic(grid, mark):
    windows = [[grid[at] for at in window] for window in WINDOWS]
    threes = [max(window) for window in windows if window.count(0) == 1 and len(set(window)) == 2]
    return 5 * threes.count(mark) - 8 * threes.count(3 - mark) + grid[3::7].count(mark)

def search(grid, depth, maximizing, mark):
    valid = [c for c in range(7) if grid[c] == 0]
    if has_four(grid, mark):
        return 1e6
    if has_four(grid, 3 - mark):
        return -1e4
    if depth == 0 or not valid:
        return get_heuristic(grid, mark)
    if maximizing:
        return max(search(drop(grid, c, mark), depth - 1, False, mark) for c in valid)
    return min(search(drop(grid, c, 3 - mark), depth - 1, True, mark) for c in valid)

def my_agent(obs, config):
    valid = [c for c in range(7) if obs.board[c] == 0]
    scores = {c: search(drop(obs.board, c, obs.mark), N_STEPS - 1, False, obs.mark) for c in valid}
    return max(scores, key=scores.get)
"""
KAGGLE_WITH_A_SCORE = changed(
    KAGGLE,
    "def my_agent(obs, config):\n",
    """def solve(board, player, time_limit_ms):
    class obs:
        mark = 1 if player == "O" else 2
    obs.board = [".O#".index(cell) for cell in str(board).replace("/", "")]
""",
    "    return max(scores, key=scores.get)",
    "    return max(scores.values()), max(scores, key=scores.get)",
)

# Each with its game, and its cause.
BUGGY = {
    "course: always maximises": (
        changed(COURSE, 'if player == "X":', "if True:"),
        "tictactoe",
        "no_minimising",
    ),
    "course: returns what the call returned": (
        changed(
            COURSE.replace("best = score, row, col", "best = score, *(below or (row, col))"),
            "score, _, _ = helper",
            "score, *below = helper",
            "* 100, 0, 0",
            "* 100,",
        ),
        "tictactoe",
        "deeper_move",
    ),
    "course: replaces an equal move": (
        changed(COURSE, "score > best[0]", "score >= best[0]", "< best[0]", "<= best[0]"),
        "tictactoe",
        "ties_with_bound",
    ),
    "course: a negated heuristic": (
        changed(WALLS, "return heuristic(board)", "return -heuristic(board)"),
        "walls",
        "backward_estimates",
    ),
    "tutorial: the best score starts at 0": (
        changed(TUTORIAL, "-math.inf if is_maximizing else math.inf", "0"),
        "tictactoe",
        "starts_at_zero",
    ),
    "tutorial: a full board is tested first": (
        changed(
            TUTORIAL,
            "    if winner(squares) == bot",
            '    if " " not in squares:\n        return 0\n    if winner(squares) == bot',
        ),
        "tictactoe",
        "draw_before_win",
    ),
    "tutorial: the root passes True": (
        changed(TUTORIAL, "0, False, bot", "0, True, bot"),
        "tictactoe",
        "turn_not_passed",
    ),
    "tutorial: returns the key": (
        changed(TUTORIAL, "    return best_score\n", "    return best_key\n"),
        "tictactoe",
        "move_as_score",
    ),
    "tutorial: bot and human are swapped": (
        changed(TUTORIAL, "str(player), str(player.other)", "str(player.other), str(player)"),
        "tictactoe",
        "other_side",
    ),
    "harvard: only a full board is terminal": (
        changed(HARVARD, "winner(board) is not None or not actions", "not actions"),
        "tictactoe",
        "no_stop_at_win",
    ),
    "harvard: returns (j, i)": (
        changed(HARVARD, "min_value)(board)[1]", "min_value)(board)[1][::-1]"),
        "tictactoe",
        "row_column_swapped",
    ),
    "harvard: utility has the wrong signs": (
        changed(HARVARD, "X: 1, O: -1", "X: -1, O: 1"),
        "tictactoe",
        "wrong_sign",
    ),
    "harvard: a tie is not terminal": (
        changed(HARVARD, " or not actions(board)", ""),
        "tictactoe",
        "no_draw_test",
    ),
    "kaggle: one diagonal is left out": (
        changed(KAGGLE, ", (-1, 1))", ")"),
        "connect4",
        "missed_line",
    ),
    "kaggle: the opponent drops the agent's mark": (
        changed(KAGGLE, "c, 3 - mark), depth", "c, mark), depth"),
        "connect4",
        "turn_not_passed",
    ),
    "kaggle: its mark is always 1": (
        KAGGLE.replace("obs.mark", "1"),
        "connect4",
        "one_side_only",
    ),
}

_DEPTH_TWO = "    if depth == 1:\n        return {}\n    best_score = -math"
CORRECT = {
    "course": (COURSE, "tictactoe"),
    "course: two moves deep": (changed(COURSE, "MAX_DEPTH = 9", "MAX_DEPTH = 2"), "tictactoe"),
    "course: walls": (WALLS, "walls"),
    "course: walls, by the score so far": (
        changed(COURSE, "MAX_DEPTH = 9", "MAX_DEPTH = 3", "score() * 100", "score()"),
        "walls",
    ),
    "tutorial": (TUTORIAL, "tictactoe"),
    "tutorial: from 0 to 1": (
        changed(TUTORIAL, "return score, (key", "return (score + 10) / 20, (key"),
        "tictactoe",
    ),
    "tutorial: two moves deep, and likes corners": (
        changed(
            TUTORIAL,
            "    best_score = -math",
            _DEPTH_TWO.format("squares[::2].count(bot) - squares[::2].count(human)"),
        ),
        "tictactoe",
    ),
    "harvard": (HARVARD, "tictactoe"),
    "harvard: any of the best moves": (
        changed(HARVARD, "worth > v", "worth >= v", "worth < v", "worth <= v"),
        "tictactoe",
    ),
    "kaggle": (KAGGLE, "connect4"),
    "kaggle: two moves deep": (changed(KAGGLE, "N_STEPS = 3", "N_STEPS = 2"), "connect4"),
    "kaggle: with its score": (KAGGLE_WITH_A_SCORE, "connect4"),
}
