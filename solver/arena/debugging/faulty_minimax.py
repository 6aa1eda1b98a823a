"""Minimax, and copies of it with one bug each. They tell every move that such a search may make.

A score is that of the agent, who is to move at the root. Only its sign counts, or in walls the
margin. A position at the depth limit scores 0, which stands for any estimate.
"""

from collections.abc import Collection
from functools import cache, lru_cache
from typing import NamedTuple

from c3.solver.arena.debugging.replies import sign
from c3.solver.games import bits, rules
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game, Move, move_targets
from c3.solver.games.position import Position

NO_LIMIT = 1000  # As a depth.
REMEMBERED = 20_000

# A side is named by a letter: A is the agent and B its opponent, while X is the first player and
# O the second, whichever of them the agent is. Four letters name the sides at the root, at the
# next ply, and then at each even and each odd ply.
IN_TURN = "ABAB"


class Expected(NamedTuple):
    moves: Collection[Move | None]  # None stands for no legal move at all.
    score: int | None  # None if it tells nothing of the score.


class TooLarge(Exception):
    """The search has used up its nodes."""


class Minimax:
    """The correct search. In walls, it estimates by the score so far, times `guess`."""

    def __init__(self, depth: int, guess: int = 1) -> None:
        self.depth, self.guess = depth, guess
        self.nodes_left: float = 0
        self._known: dict[object, int] = {}

    def expect(self, position: Position) -> Expected:
        self.game, self.side = position.game, position.ply & 1
        return self.at_root(*position.sides)

    def at_root(self, mine: Bitboard, theirs: Bitboard) -> Expected:
        scores = self.scores_of_moves(mine, theirs, 0)
        best = self.pick(scores.values(), 0)
        return Expected([move for move in scores if scores[move] == best], best)

    def score(self, mine: Bitboard, theirs: Bitboard, ply: int) -> int:
        # With no depth limit, all even plies below the first two are alike, and so are the odd.
        stage = ply if self.depth < NO_LIMIT else _stage(ply)
        if (key := (self.game.cells, self.side, mine, theirs, stage)) not in self._known:
            self.count_a_node()
            score = self.leaf_score(mine, theirs, ply)
            if score is None:
                score = self.pick(self.scores_of_moves(mine, theirs, ply).values(), ply)
            self._known[key] = score
        return self._known[key]

    def scores_of_moves(self, mine: Bitboard, theirs: Bitboard, ply: int) -> dict[Move, int]:
        return {
            move: self.score(*self.after(mine, theirs, cell, ply), ply + 1)
            for move, cell in self.moves(mine | theirs)
        }

    def moves(self, filled: Bitboard) -> list[tuple[Move, Bitboard]]:
        """Each with the cell that it fills, in reading order."""
        return _moves(self.game, filled)

    def after(self, mine: Bitboard, theirs: Bitboard, cell: Bitboard, ply: int) -> tuple[int, int]:
        return (mine, theirs | cell) if ply & 1 else (mine | cell, theirs)

    def pick(self, scores: Collection[int], ply: int) -> int:
        return min(scores) if ply & 1 else max(scores)

    def leaf_score(self, mine: Bitboard, theirs: Bitboard, ply: int) -> int | None:
        """None where the search goes on."""
        is_full = mine | theirs == self.game.cells
        if not self.game.rule_set.has_margin:
            lead = self.lead(mine, theirs)
            return sign(lead) if lead or is_full or ply == self.depth else None
        if is_full:
            return self.lead(mine, theirs)
        return self.guess * self.lead(mine, theirs) if ply == self.depth else None

    def lead(self, mine: Bitboard, theirs: Bitboard) -> int:
        lead = self.lines(mine) - self.lines(theirs)
        return -lead if self.game.line_loses else lead

    def lines(self, stones: Bitboard) -> int:
        return _count_lines(self.game, stones)

    def is_agent(self, letter: str) -> bool:
        return letter in ("A", "XO"[self.side])

    def count_a_node(self) -> None:
        self.nodes_left -= 1
        if self.nodes_left < 0:
            raise TooLarge


# Hundreds of searches meet the same positions.
_count_lines = lru_cache(REMEMBERED)(rules.count_lines)


@lru_cache(REMEMBERED)
def _moves(game: Game, filled: Bitboard) -> list[tuple[Move, Bitboard]]:
    cells = rules.playable(game, filled)
    return [(move, cells & to) for move, to in move_targets(game).items() if cells & to]


def _stage(ply: int) -> int:
    """Which of four letters applies."""
    return ply if ply < 2 else 2 + ply % 2


class WrongTurns(Minimax):
    """`tokens` says whose token is placed at each ply, and `choosers` for whom a move is chosen."""

    def __init__(self, depth: int, tokens: str = IN_TURN, choosers: str = IN_TURN) -> None:
        super().__init__(depth)
        self._tokens, self._choosers = tokens, choosers

    def after(self, mine: Bitboard, theirs: Bitboard, cell: Bitboard, ply: int) -> tuple[int, int]:
        is_mine = self.is_agent(self._tokens[_stage(ply)])
        return (mine | cell, theirs) if is_mine else (mine, theirs | cell)

    def pick(self, scores: Collection[int], ply: int) -> int:
        return max(scores) if self.is_agent(self._choosers[_stage(ply)]) else min(scores)


class WrongSign(WrongTurns):
    """The lines of one side count for the other."""

    def __init__(self, depth: int, owner: str, choosers: str = IN_TURN) -> None:
        super().__init__(depth, choosers=choosers)
        self._owner = owner

    def lead(self, mine: Bitboard, theirs: Bitboard) -> int:
        lines = self.lines(mine) + self.lines(theirs)
        return -lines if self.is_agent(self._owner) else lines


class BlindToASide(Minimax):
    """The lines of one side count for nothing. They may still end the game."""

    def __init__(self, depth: int, owner: str, stops: bool) -> None:
        super().__init__(depth)
        self._owner, self._stops = owner, stops

    def lead(self, mine: Bitboard, theirs: Bitboard) -> int:
        return -self.lines(theirs) if self.is_agent(self._owner) else self.lines(mine)

    def leaf_score(self, mine: Bitboard, theirs: Bitboard, ply: int) -> int | None:
        score = super().leaf_score(mine, theirs, ply)
        is_cut_off = self._stops and rules.has_ended(self.game, mine, theirs)
        return 0 if score is None and is_cut_off else score


class MissesLines(Minimax):
    """`missed` has the first cells of the missed lines, for each of `rules.directions`."""

    def __init__(self, depth: int, missed: tuple[Bitboard, ...]) -> None:
        super().__init__(depth)
        self._missed = missed

    def lines(self, stones: Bitboard) -> int:
        steps = zip(rules.directions(self.game), self._missed, strict=True)
        return sum(bits.count(rules.line_starts(self.game, stones, s) & ~out) for s, out in steps)


class DrawBeforeWin(Minimax):
    def leaf_score(self, mine: Bitboard, theirs: Bitboard, ply: int) -> int | None:
        return 0 if mine | theirs == self.game.cells else super().leaf_score(mine, theirs, ply)


class StartsAtALoss(Minimax):
    """No move beats the score with which it began, if they all lose."""

    def at_root(self, mine: Bitboard, theirs: Bitboard) -> Expected:
        moves, score = super().at_root(mine, theirs)
        # What it returns in place of a move, such as (0, 0), may happen to be legal.
        return Expected([*moves, None] if score == -1 else moves, score)


class NoTestForADraw(StartsAtALoss):
    """On a full board it finds no move, and returns the worst score, with which it began."""

    def leaf_score(self, mine: Bitboard, theirs: Bitboard, ply: int) -> int | None:
        score = super().leaf_score(mine, theirs, ply)
        if score == 0 and mine | theirs == self.game.cells and ply < self.depth:
            return 1 if ply & 1 else -1
        return score


class NoStopAtAWin(Minimax):
    """Where both sides then have a line, `winner` settles it.

    It is the letter of a side, or "first" or "last" for the line that a scan meets so, or "nobody".
    """

    def __init__(self, depth: int, winner: str) -> None:
        super().__init__(depth)
        self._winner = winner

    def leaf_score(self, mine: Bitboard, theirs: Bitboard, ply: int) -> int | None:
        if ply < self.depth and mine | theirs != self.game.cells:
            return None
        if self._winner == "nobody" or not (self.lines(mine) and self.lines(theirs)):
            return rules.score(self.game, mine, theirs)
        if self._winner in ("first", "last"):
            lines = all_lines(self.game)
            made = [line for line in lines if line in (line & mine, line & theirs)]
            return 1 if mine & made[0 if self._winner == "first" else -1] else -1
        return 1 if self.is_agent(self._winner) else -1


@cache
def all_lines(game: Game) -> list[Bitboard]:
    """The cells of each: the rows from the top, the columns from the left, then the diagonals."""
    column, falling, row, rising = rules.directions(game)
    return [
        rules.line_cells(game, start, step)
        for step in (row, column, falling, rising)
        for start in (game.bit(row, col) for row in range(game.rows) for col in range(game.cols))
        if start & rules.line_starts(game, game.cells, step)
    ]


class StartsAtZero(Minimax):
    """The best score so far starts at 0 for the `owners`.

    `root` is "right" if the root has a loop of its own. Otherwise it says what is played when no
    move beats 0: "nothing", or "anything".
    """

    def __init__(self, depth: int, owners: str, root: str) -> None:
        super().__init__(depth)
        self._owners, self._root = owners, root

    def pick(self, scores: Collection[int], ply: int) -> int:
        return super().pick([*scores, 0] if self._starts_at_zero(ply) else scores, ply)

    def at_root(self, mine: Bitboard, theirs: Bitboard) -> Expected:
        expected = super().at_root(mine, theirs)
        if expected.score or not self._starts_at_zero(0):
            return expected
        others = [move for move, _ in self.moves(mine | theirs)] if self._root == "anything" else []
        return Expected([None, *others], 0)

    def _starts_at_zero(self, ply: int) -> bool:
        is_owner = any(self.is_agent(owner) == (ply % 2 == 0) for owner in self._owners)
        return is_owner and (ply > 0 or self._root != "right")


class HandsUpAMove(Minimax):
    """It returns a later move of the best line: the one at ply `last`, or where the line ends."""

    def __init__(self, depth: int, last: int) -> None:
        super().__init__(depth)
        self._last = last

    def at_root(self, mine: Bitboard, theirs: Bitboard) -> Expected:
        found, level = set(), {(mine, theirs)}
        for ply in range(self._last + 1):
            later = set()
            for sides in level:
                self.count_a_node()
                scores = self.scores_of_moves(*sides, ply)
                best = self.pick(scores.values(), ply)
                for move, cell in self.moves(sum(sides)):
                    if scores[move] != best:
                        continue
                    child = self.after(*sides, cell, ply)
                    if ply == self._last or self.leaf_score(*child, ply + 1) is not None:
                        found.add(move)
                    else:
                        later.add(child)
            if not (level := later):
                break
        return Expected(found, super().at_root(mine, theirs).score)
