"""A game played straight from its definition, to check tables by.

It shares nothing with `rules` or the kernels, so that they cannot vouch for their own mistake: no
bitboards, no symmetry, no shortcuts. A position is the text of its grid.
"""

from itertools import product

from c3.solver.games.catalogue import Goal
from c3.solver.games.game import Game, Move

KNOWN_GOALS = (Goal.LINE_WINS, Goal.LINE_LOSES, Goal.MOST_LINES)


class PlainRules:
    def __init__(self, game: Game) -> None:
        self._rule_set = rule_set = game.rule_set
        goals = " or that ".join(goal.value for goal in KNOWN_GOALS)
        rule_set.require(rule_set.goal in KNOWN_GOALS, "the verifier", goals)
        self._width = game.cols + 1  # With the slash.
        self._whole_lines = [token * game.connect for token in rule_set.tokens]
        self._lines = []  # Each as a slice of the text.
        steps = ((0, 1), (1, 0), (1, 1), (1, -1))
        for row, col, (down, right) in product(range(game.rows), range(game.cols), steps):
            last_row, last_col = row + down * (game.connect - 1), col + right * (game.connect - 1)
            if last_row < game.rows and 0 <= last_col < game.cols:
                start, last = row * self._width + col, last_row * self._width + last_col
                self._lines.append(slice(start, last + 1, down * self._width + right))

    def turn(self, grid: str) -> int:
        """0 when the first player is to move, 1 when the second is."""
        first, second = self._rule_set.tokens
        return grid.count(first) - grid.count(second)

    def final_score(self, grid: str) -> int | None:
        """The first player's score, or None while the game goes on."""
        full, goal = "." not in grid, self._rule_set.goal
        if goal is Goal.MOST_LINES and not full:
            return None
        lines = [grid[line] for line in self._lines]
        lead = lines.count(self._whole_lines[0]) - lines.count(self._whole_lines[1])
        if goal is Goal.MOST_LINES:
            return lead
        if lead:
            return 1 if (lead > 0) == (goal is Goal.LINE_WINS) else -1
        return 0 if full else None

    def children(self, grid: str) -> dict[Move, str]:
        """Each move of an unfinished game, and the grid that it makes."""
        token = self._rule_set.tokens[self.turn(grid)]
        cells: dict[Move, int] = {}
        for at in (at for at, cell in enumerate(grid) if cell == "."):
            row, col = divmod(at, self._width)
            # The text runs downwards, so a column ends up with its lowest empty cell.
            cells[col if self._rule_set.moves_are_columns else (row, col)] = at
        return {move: grid[:at] + token + grid[at + 1 :] for move, at in cells.items()}
