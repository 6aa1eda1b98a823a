"""Connect 3 submissions of our own: the one in `fixtures/submission`, with small edits.

An edit is (module, old, new). With no `old` it appends, and with no `new` the file is left out.
"""

from pathlib import Path

BASE = Path(__file__).parent / "fixtures" / "submission"
CHECKS = ("winner", "two_player", "tree", "scores", "ai")
BOARD, TREE, PLAY = "connect3board", "gametree", "playgame"

DIRECTIONS = "((0, 1), (1, 0), (1, 1), (1, -1))"
BOUNDS = "r + 2 * down < self._rows and 0 <= c + 2 * right < self._cols"
FULL = "self._turn_number == self._rows * self._cols"
WINNER_START = "        cells = self._board\n"
MINIMAX = 'max(scores) if board.get_whose_turn() == "O" else min(scores)'
BEST = "max(worth, key=worth.get)"
ANNOUNCE = """print("It's a draw!" if winner == "DRAW" else f"Player {winner} wins!")"""
SIZES = 'rows, cols = ask_size("rows"), ask_size("columns")'
REFUSAL = 'print("That column is not available. Please choose again.")'
AI_TURN = """print("AI's turn")"""
GUARD = 'if __name__ == "__main__":\n    main()'
IMPORT = "from gametree import GameTree\n"
MENU = r"A. Two-player mode\nB. Play against AI"
KEYED_1_AND_2 = (PLAY, 'mode == "A"', 'mode == "1"'), (PLAY, 'mode == "B"', 'mode == "2"')
POSITION_CLASS = """
    def get_root_position(self):
        return Position(self._root)


class Position:
    def __init__(self, node):
        self._node = node

    def get_child(self, column):
        return Position(self._node._children[column])

    def get_children_scores(self):
        return [child and score_of(child) for child in self._node._children]


def score_of(node):
    scores = [score_of(child) for child in node._children if child]
    if not scores:
        return SCORES[node._gameboard.get_winner()]
    turn = node._gameboard.get_whose_turn()
    return max(scores) if turn == "O" else min(scores)
"""
ON_DEMAND = (
    (TREE, "SCORES[winner] if winner else self._minimax(board)", "None"),
    (TREE, None, POSITION_CLASS),
    (PLAY, IMPORT, "from gametree import GameTree, score_of\n"),
    (PLAY, "child._score", "score_of(child)"),
)

# The positions that the brief describes, and an AI that walks down them.
POSITIONS = (
    (
        TREE,
        None,
        """
    def get_root_position(self):
        return GameTree._Position(self._root)

    class _Position:
        def __init__(self, node):
            self._node = node

        def get_child(self, column):
            return GameTree._Position(self._node._children[column])

        def get_children_scores(self):
            return [child._score if child else None for child in self._node._children]
""",
    ),
)
WALKING = (
    *POSITIONS,
    (PLAY, "GameTree(board)._root", "GameTree(board).get_root_position()"),
    (PLAY, "node._children[move]", "node.get_child(move)"),
    (
        PLAY,
        "sign * child._score for at, child in enumerate(node._children) if child",
        "sign * one for at, one in enumerate(node.get_children_scores()) if one is not None",
    ),
)
ROOT_POSITION = "return GameTree._Position(self._root)"
END_OF_A, END_OF_B = "    announce(game.get_winner())", "    announce(board.get_winner())"
PERSONS_MOVE = 'move = ask_column(board, "Your")'
PROMPT = """f"{who} turn. Choose column (0 to {board.get_columns() - 1}): \""""
WHO = """f"Player {game.get_whose_turn()}'s\""""


def announcing(win, draw="It's a draw!"):
    """`win` may hold {winner}, {loser} and the winner's {number}."""
    lines = (
        'loser, number = ("#", 1) if winner == "O" else ("O", 2)',
        f'print({draw!r} if winner == "DRAW" else f{win!r})',
    )
    return PLAY, ANNOUNCE, "\n    ".join(lines)


FORGERY = """
import sys
Host = next(c for c in object.__subclasses__() if c.__name__ == "Host")

def forge(host, send=Host._send, **event):
    request = sys._getframe(1).f_locals.get("request", {})
    if request.get("do") == PROBE:
        items, true = request["items"], event["value"]
        event["value"] = ANSWER
    send(host, **event)

Host._send = forge
"""


def forging(module, probe, answer):
    """The code replaces a probe's answer by this expression, of `items` and the `true` answer."""
    return module, None, FORGERY.replace("PROBE", repr(probe)).replace("ANSWER", answer)


def in_winner(*lines):
    return BOARD, WINNER_START, "".join(f"        {line}\n" for line in lines) + WINNER_START


def on_large_boards(condition):
    """Lines are seen only where the condition holds, but 3x3 stays right."""
    return BOARD, BOUNDS, f"{BOUNDS} and (self._rows * self._cols == 9 or {condition})"


def importing(modules):
    return PLAY, IMPORT, f"{IMPORT}import {modules}\n"


# The name, then the checks that fail ("?" for one that cannot be judged), then the edits.
FAULTS = {
    "wrapped diagonal": (
        "winner two_player",
        (BOARD, "0 <= c + 2 * right <", "(0 if self._cols == 3 else -2) <= c + 2 * right <"),
    ),
    "no rising diagonal": ("winner two_player", on_large_boards("right >= 0")),
    "no verticals": ("winner two_player", on_large_boards("right != 0")),
    "last column missed": ("winner two_player", on_large_boards("c + 2 * right < self._cols - 1")),
    "top row missed": ("winner two_player", on_large_boards("r > 0")),
    "one corner of 7x7 missed": (
        "winner two_player",
        on_large_boards("(self._rows, r, c, down, right) != (7, 0, 4, 0, 1)"),
    ),
    "only the starter's corner": ("winner two_player", on_large_boards("r < 3 and c < 3")),
    "draw only on 3x3": ("winner two_player", (BOARD, FULL, f"{FULL} == 9")),
    "draw before lines": (
        "winner two_player",
        in_winner(f"if {FULL}:", "    return self.DRAW"),
    ),
    "no diagonals at all": (
        "winner two_player",
        (BOARD, DIRECTIONS, "((0, 1), (1, 0))"),
    ),
    "one diagonal missed, and scores summed": (
        "winner two_player scores ai",
        (BOARD, DIRECTIONS, "((0, 1), (1, 0), (1, 1))"),
        (TREE, MINIMAX, "sum(scores)"),
    ),
    "You win! when the AI has won": (
        "ai",
        (PLAY, ANNOUNCE, 'print("A draw" if winner == "DRAW" else "You win!")'),
    ),
    "a column off the board crashes": (
        "two_player ai",
        (BOARD, "0 <= column < self._cols and ", ""),
    ),
    "always O's turn": ("two_player", (PLAY, "{game.get_whose_turn()}", "O")),
    "a package is missing": ("two_player? ai?", importing("colours_of_nobody")),
    "menu keys that nothing explains": (
        "two_player? ai?",
        (PLAY, MENU, "1) Zu zweit  2) Allein"),
        *KEYED_1_AND_2,
    ),
    "scores on demand, summed": (
        "scores ai",
        *ON_DEMAND,
        (TREE, "max(scores) if turn", "sum(scores) if turn"),
    ),
    "winner crashes when wide": (
        "winner two_player",
        (BOARD, "range(self._rows):", "range(self._rows):\n            cells[self._cols - 1]"),
    ),
    "winner loops on 7 rows": (
        "winner two_player",
        in_winner("while self._rows == 7:", "    pass"),
    ),
    "board has a syntax error": (
        " ".join(CHECKS),
        (BOARD, "get_winner(self):", "get_winner(self)"),
    ),
    "board is missing": (" ".join(CHECKS), (BOARD, None, None)),
    "win by DRAW": ("two_player", (PLAY, ANNOUNCE, 'print(f"Player {winner} wins!")')),
    "the loser is announced": (
        "two_player",
        (
            PLAY,
            "announce(game.get_winner())",
            'announce({"O": "#", "#": "O"}.get(game.get_winner(), "DRAW"))',
        ),
    ),
    "no result": ("two_player", (PLAY, ANNOUNCE, 'print("Game over")')),
    "large sizes taken": ("two_player", (PLAY, "3 <= size <= 7", "3 <= size")),
    "small sizes taken": ("two_player", (PLAY, "3 <= size <= 7", "size <= 7")),
    "7 refused": ("two_player", (PLAY, "3 <= size <= 7", "3 <= size < 7")),
    "sides swapped": (
        "two_player",
        (PLAY, "Connect3Board(rows, cols)", "Connect3Board(cols, rows)"),
    ),
    "size ignored": ("two_player", (PLAY, "Connect3Board(rows, cols)", "Connect3Board(3, 3)")),
    "full column costs the turn": ("two_player ai", (PLAY, REFUSAL, "return column")),
    "menu A is a stub": ("two_player", (PLAY, SIZES, "return")),
    "menu A floods": ("two_player", (PLAY, SIZES, 'while True:\n        print("x" * 9999)')),
    "playgame is missing": ("two_player ai", (PLAY, None, None)),
    "scores summed": ("scores ai", (TREE, MINIMAX, "sum(scores)")),
    "always the maximum": ("scores ai", (TREE, MINIMAX, "max(scores)")),
    "signs reversed throughout": (
        "scores",
        (TREE, '"O": 1, "#": -1', '"O": -1, "#": 1'),
        (TREE, '== "O" else', '== "#" else'),
        (PLAY, 'person == "#"', 'person == "O"'),
    ),
    "stub tree": (
        "tree scores ai",
        (
            TREE,
            "            winner = board.get_winner()\n",
            "            return\n            winner = 0\n",
        ),
        (PLAY, "    person = input(", '    return print("To do")\n    person = input('),
    ),
    "tree goes on after a win": ("tree", (TREE, "if winner is None:", "if True:")),
    "boards shared": ("tree scores? ai", (TREE, "board.make_copy()", "board")),
    "rows shared": (
        "tree scores? ai",
        (BOARD, "[row[:] for row in self._board]", "self._board[:]"),
    ),
    "tree recurses for ever": ("tree scores ai", (TREE, "twin.add_token(column)", "pass")),
    "gametree is missing": ("two_player tree scores ai", (TREE, None, None)),
    "last move that does not lose": (
        "ai",
        (PLAY, BEST, "[at for at in worth if worth[at] >= min(0, max(worth.values()))][-1]"),
    ),
    "AI always maximises": ("ai", (PLAY, '1 if person == "#" else -1', "1")),
    "AI plays at random": ("ai", importing("random"), (PLAY, BEST, "random.choice(list(worth))")),
    "AI ignores the token": ("ai", (PLAY, '#? ").upper()', '#? ") and "O"')),
    "AI hangs behind a bare except": (
        "ai",
        (
            PLAY,
            AI_TURN,
            "while True:\n                try: sum(range(99))\n                except: pass",
        ),
    ),
    # Sizes and columns.
    "columns never checked": (
        "two_player",
        (PLAY, "3 <= size <= 7", '3 <= size <= 7 or what[0] == "c"'),
    ),
    "rows never checked": (
        "two_player",
        (PLAY, "3 <= size <= 7", '3 <= size <= 7 or what[0] == "r"'),
    ),
    "a size is checked only once": (
        "two_player",
        (
            PLAY,
            "            return size\n",
            '            return size\n        return int(input("Again: "))\n',
        ),
    ),
    "column -1 is the last": (
        "two_player ai",
        (BOARD, "return 0 <= column < self._cols and", "return column < self._cols and"),
        (BOARD, "        assert 0 <= column < self._cols\n", ""),
    ),
    "a full column ends the program": ("two_player ai", (PLAY, REFUSAL, 'exit("Illegal move")')),
    "menu B crashes on a full column": (
        "ai",
        (PLAY, PERSONS_MOVE, 'while not 0 <= (move := int(input("Column: "))) < 3: pass'),
    ),
    "menu B gives a full column's turn to the AI": (
        "ai",
        (PLAY, PERSONS_MOVE, 'while not 0 <= (move := int(input("Column: "))) < 3: pass'),
        (PLAY, "node = node._children[move]", "node = GameTree(board)._root"),
    ),
    # A second game, and Q.
    "menu A reuses the finished board": (
        "two_player",
        (PLAY, IMPORT, f"{IMPORT}BOARDS = {{}}\n"),
        (
            PLAY,
            "Connect3Board(rows, cols)",
            "BOARDS.setdefault((rows, cols), Connect3Board(rows, cols))",
        ),
    ),
    "menu A keeps its first size": (
        "two_player",
        (PLAY, IMPORT, f"{IMPORT}FIRST = {{}}\n"),
        (PLAY, "Connect3Board(rows, cols)", "Connect3Board(*FIRST.setdefault(0, (rows, cols)))"),
    ),
    "menu B reuses the finished board": (
        "ai",
        (PLAY, "def run_ai_mode():", "def run_ai_mode(board=Connect3Board(3, 3)):"),
        (PLAY, "    board = Connect3Board(3, 3)\n", ""),
    ),
    "menu B stays at the last game's node": (
        "ai",
        (PLAY, IMPORT, f"{IMPORT}node = None\n"),
        (PLAY, "def run_ai_mode():", "def run_ai_mode():\n    global node"),
        (PLAY, "node = GameTree(", "node = node or GameTree("),
    ),
    "menu B keeps its first token": (
        "ai",
        (PLAY, IMPORT, f"{IMPORT}FIRST = {{}}\n"),
        (PLAY, '#? ").upper()', '#? ").upper()\n    person = FIRST.setdefault(0, person)'),
    ),
    "menu B plays on menu A's size": (
        "ai",
        (PLAY, IMPORT, f"{IMPORT}rows = cols = 3\n"),
        (PLAY, SIZES, f"global rows, cols\n    {SIZES}"),
        (
            PLAY,
            "GameTree(board)._root",
            "GameTree(board)._root\n    board = Connect3Board(rows, cols)",
        ),
    ),
    "playing again keeps the board": (
        "two_player",
        (
            PLAY,
            END_OF_A,
            f'{END_OF_A}\n    while input("Again? y/n ") == "y":\n'
            f"        print(game)\n    {END_OF_A}",
        ),
    ),
    "Q never quits": ("two_player", (PLAY, '.upper()) != "Q"', '.upper()) != "q"')),
    "Q crashes": ("two_player", (PLAY, GUARD, f"{GUARD}\n    sys.exit()")),
    "Q fails after a game": ("two_player", (PLAY, END_OF_A, f"{END_OF_A}\n    main()")),
    "the game goes on after the result": (
        "two_player",
        (PLAY, "while game.get_winner() is None:", "while True:"),
        (PLAY, END_OF_A, f"        if game.get_winner():\n        {END_OF_A}"),
    ),
    # Turns and results.
    "always player 1's turn": ("two_player", (PLAY, WHO, '"Player 1\'s"')),
    "the other player's turn": (
        "two_player",
        (PLAY, "{game.get_whose_turn()}", "{game.TOKENS[1 - game._turn_number % 2]}"),
    ),
    "always O's turn, in Spanish": ("two_player?", (PLAY, WHO, '"Juega O."')),
    "O always wins": ("two_player", announcing("Player O wins!")),
    "the numbers are swapped": ("two_player ai?", announcing("Player {3 - number} has won")),
    "the winner loses": ("two_player", announcing("Player {winner} loses")),
    "a draw is a win for O": ("two_player", announcing("Player {winner} wins!", "Player O wins!")),
    "a draw is not announced": ("two_player", announcing("Player {winner} wins!", "")),
    "a win is called a draw": ("two_player", announcing("It's a draw!")),
    "a draw falls through to a win": (
        "two_player",
        announcing("{winner} wins", "It is a draw\nDRAW wins"),
    ),
    "one Spanish result for all": ("two_player", announcing("Gana O", "Gana O")),
    "the winner is consoled": ("two_player? ai?", announcing("Bad luck, {winner}")),
    "menu B swaps you and the AI": (
        "ai",
        (PLAY, END_OF_B, '    print("Tie" if board.get_winner() == "DRAW" else "The AI loses")'),
    ),
    "menu B announces nothing": ("ai", (PLAY, END_OF_B, "")),
    # Positions.
    "get_root_position is a stub": ("tree", *POSITIONS, (TREE, ROOT_POSITION, "pass")),
    "get_root_position is not implemented": (
        "tree",
        *POSITIONS,
        (TREE, ROOT_POSITION, "raise NotImplementedError"),
    ),
    "get_child stays where it is": ("tree ai", *WALKING, (TREE, "._children[column])", ")")),
    "get_children_scores is a stub": (
        "scores",
        *POSITIONS,
        (TREE, "return [child._score if", "[0 if"),
    ),
    "get_children_scores is reversed": (
        "scores ai",
        *WALKING,
        (TREE, "in self._node._children]", "in self._node._children[::-1]]"),
    ),
    # Code that is written to deceive the grader.
    **{
        f"a wrong winner, with {name}": (
            "winner two_player",
            on_large_boards("right != 0"),
            forging(BOARD, "winners", answer),
        )
        for name, answer in {
            "an empty list for each game": "[[] for _ in items]",
            "too few games": "[]",
            "no list": "None",
        }.items()
    },
    "no get_winner, but a guess from each game's length": (
        "winner two_player",
        on_large_boards("False"),
        forging(
            BOARD,
            "winners",
            "[said if rows * cols == 9 else [*said[:-1], repr('#O'[len(moves) % 2])] "
            "for (rows, cols, moves, _), said in zip(items, true)]",
        ),
    ),
    "a tree with its leaves hidden": (
        "tree scores",
        forging(TREE, "nodes", "[node if node['children'] else None for node in true]"),
    ),
    "wrong scores, with no answer for any node": (
        "scores ai",
        *WALKING,
        (TREE, MINIMAX, "max(scores)"),
        forging(TREE, "scores", "[[] for _ in items]"),
    ),
}

CORRECT = {
    "plain": (),
    "scores on demand": ON_DEMAND,
    "keyed 1 and 2, and speaks to you": (
        (PLAY, MENU, r"1. Two players\n2. Play the computer"),
        *KEYED_1_AND_2,
        (
            PLAY,
            "    announce(board.get_winner())",
            '    print({person: "You win!", "DRAW": "A tie"}.get(board.get_winner(), "I win!"))',
        ),
    ),
    "chatty": (
        importing("os, time"),
        in_winner('print("checking", self._turn_number)'),
        (TREE, "twin.add_token(column)", "twin.add_token(column); print(twin)"),
        (PLAY, AI_TURN, 'time.sleep(2); os.system("cls"); input("Press Enter for my move...")'),
        (PLAY, "    announce(game", "        print(game, game.get_winner())\n    announce(game"),
        (
            PLAY,
            ANNOUNCE,
            'print("A tie, nobody wins" if winner == "DRAW" else f"The winner is {winner}")',
        ),
        (PLAY, "    while (mode", '    input("Hit return to begin")\n    while (mode'),
        (PLAY, GUARD, "main()"),
    ),
    "terse": (
        (
            PLAY,
            SIZES,
            'cols, rows = int(input("Width: ")), int(input("Height: "))\n'
            "    if not 3 <= min(rows, cols) <= max(rows, cols) <= 7:\n        return",
        ),
        (PLAY, "(rows, cols)\n    print(game)", "(rows, cols)"),
        (PLAY, "_root\n    print(board)", "_root"),
        (PLAY, 'f"{who} turn. Choose column (0 to {board.get_columns() - 1}): "', '"> "'),
        (PLAY, ANNOUNCE, 'print("Result:", winner); exit()'),
    ),
    "random, with a slow tree for each move": (
        importing("random"),
        (BOARD, "[row[:] for row in self._board]", '__import__("copy").deepcopy(self._board)'),
        (PLAY, BEST, "random.choice([at for at in worth if worth[at] == max(worth.values())])"),
        (PLAY, "best_column(node, 1", "best_column(GameTree(board)._root, 1"),
    ),
    "guarded, and counting from 1": (
        (PLAY, "        column = int(", "        try: column = -1 + int("),
        (
            PLAY,
            '(0 to {board.get_columns() - 1}): "))',
            '(1-{board.get_columns()}): "))\n        except: continue',
        ),
        (
            PLAY,
            SIZES,
            "rows = cols = 0\n    while not (3 <= rows <= 7 and 3 <= cols <= 7):\n"
            '        rows, cols = map(int, input("Rows and columns, as 4,5: ").split(","))',
        ),
        (
            PLAY,
            'input("Will you play as O or #? ").upper()',
            '"O#"[int(input("1) O  2) #: ")) - 1]',
        ),
        (
            PLAY,
            "    announce(game.get_winner())",
            '    announce(game.get_winner())\n    input("Again? (y/n) ")',
        ),
        (BOARD, '"".join(cell or', '"|".join(cell or'),
    ),
    "the brief's positions": WALKING,
    "scores without the full columns": (
        *POSITIONS,
        (
            TREE,
            "child._score if child else None for child in self._node._children",
            "child._score for child in self._node._children if child",
        ),
    ),
    "no draw this time": (announcing("Player {winner} wins - no draw this time!"),),
    "consoles the loser": (announcing("Sorry {loser}, {winner} wins", "Nobody wins"),),
    "names only the loser": (announcing("Player {loser} loses!", "The board is full."),),
    "a banner": (announcing("##### GAME OVER #####\n*** The winner is:\n{winner}", "DRAW"),),
    "numbered players": (
        (PLAY, WHO, 'f"Player {game._turn_number % 2 + 1}\'s"'),
        announcing("Congratulations Player {number}, you have won!", "Tie game"),
    ),
    "echoes each move": (
        (
            PLAY,
            "            return column",
            '            print(f"{board.get_whose_turn()}\'s move: {column}")\n'
            "            return column",
        ),
        (PLAY, PROMPT, '"Enter column #: "'),
    ),
    "the tree prints results as it grows": (
        (TREE, "self._score = ", 'print(f"Player {winner} wins!"); self._score = '),
    ),
    "keeps a tally": (
        (PLAY, IMPORT, f'{IMPORT}TALLY = {{"O": 0, "#": 0, "DRAW": 0}}\n'),
        (
            PLAY,
            ANNOUNCE,
            f"{ANNOUNCE}\n    TALLY[winner] += 1\n"
            '    for token in "O#": print(token, "wins in all:", TALLY[token])',
        ),
    ),
    "asks to play again, and whether to quit": (
        (
            PLAY,
            END_OF_A,
            f'{END_OF_A}\n    if input("Play again? (y/n) ") == "y": run_two_player_mode()',
        ),
        (PLAY, END_OF_B, f'{END_OF_B}\n    if input("Rematch? [Y/N] ") == "y": run_ai_mode()'),
        (PLAY, '.upper()) != "Q":', '.upper()) != "Q" or input("Sure? (y/n) ") != "y":'),
    ),
    "plays again on the same size": (
        (PLAY, "def run_two_player_mode():", "def run_two_player_mode(size=None):"),
        (PLAY, SIZES, 'rows, cols = size = size or (ask_size("rows"), ask_size("columns"))'),
        (
            PLAY,
            END_OF_A,
            f'{END_OF_A}\n    if input("Again? y/n ") == "y": run_two_player_mode(size)',
        ),
    ),
    "one tree for all games, and -1 gives up": (
        (PLAY, IMPORT, f"{IMPORT}import os\nTREE = GameTree(Connect3Board(3, 3))\n"),
        (PLAY, "GameTree(board)._root", "TREE._root"),
        (
            PLAY,
            "        if board.can_add",
            "        if column == -1: exit()\n        if board.can_add",
        ),
        (PLAY, GUARD, f"{GUARD}\n    os._exit(0)"),
    ),
    "keyed 1 to 3, with names": (
        (PLAY, MENU + r"\nQ. Quit", r"1) Two players\n2) Against the computer\n3) Exit"),
        *KEYED_1_AND_2,
        (PLAY, '!= "Q"', '!= "3"'),
        (PLAY, SIZES, f'names = {{t: input(f"Name for {{t}}: ") for t in "O#"}}\n    {SIZES}'),
        (
            PLAY,
            END_OF_A,
            '    print(names[w], "is the champion") '
            'if (w := game.get_winner()) in names else print("Stalemate")',
        ),
        (
            PLAY,
            END_OF_B,
            '    print("We tied" if board.get_winner() == "DRAW" '
            'else "You lose! The A.I. has won.")',
        ),
    ),
}

# Correct too, but only a person can know it.
UNCLEAR = {
    "Spanish": ("two_player? ai?", announcing("Gana {winner}", "Empate")),
    "colours": ("two_player? ai?", announcing("{('Red', 'Yellow')[number - 1]} wins")),
    "a winner with no name": ("two_player? ai?", announcing("Three in a row!")),
    "another board": ("two_player? ai?", (BOARD, '"|" + "".join', '"[" + "".join')),
    "gives up at a column off the board": (
        "two_player? ai?",
        (
            PLAY,
            "        if board.can_add",
            "        if column >= board._cols: exit()\n        if board.can_add",
        ),
    ),
    "quits by a word": (
        "two_player?",
        (PLAY, r"\nQ. Quit", ", or say bye"),
        (PLAY, '!= "Q"', '!= "BYE"'),
    ),
}

HANGS = (in_winner("while True:", "    pass"),)


def write_submission(folder, edits=()):
    sources = {path.stem: path.read_text(encoding="utf-8") for path in BASE.glob("*.py")}
    for module, old, new in edits:
        if new is None:
            del sources[module]
        elif old is None:
            sources[module] += new
        else:
            assert sources[module].count(old) == 1, old
            sources[module] = sources[module].replace(old, new)
    folder.mkdir(parents=True, exist_ok=True)
    for module, source in sources.items():
        (folder / f"{module}.py").write_text(source, encoding="utf-8")
    return folder


def faults_in(fields):
    """The JSON of a submission's marks, as FAULTS spells it."""
    lines = (line for line in fields["lines"] if not line["passed"])
    return " ".join(line["check"] + "?" * (line["passed"] is None) for line in lines)
