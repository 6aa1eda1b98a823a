"""A sample: distinct unfinished positions, one from each of many games, and their labels."""

import csv
import io
import random
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import combinations, islice
from typing import Any

from c3.solver.arena.agents.base import Agent, Choice, Forfeit
from c3.solver.arena.agents.registry import resolve
from c3.solver.arena.referee import ready_alone, require_legal
from c3.solver.errors import C3Error, InputError, Setting, quoted
from c3.solver.evaluation.evaluation import Evaluation
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games import bits, rules
from c3.solver.games.game import Game, Move, move_targets
from c3.solver.games.notation import format_move
from c3.solver.games.position import Position
from c3.solver.games.setup import Setup
from c3.solver.search.clock import Deadline

# With lines of 4, each pair of empty cells beyond these makes a search several times slower.
MOST_EMPTIES_UNASKED = 34

_PLIES = Setting("plies")
_RANGE = re.compile(r"\s*([0-9]{1,9})(?:\s*(?:[-\N{EN DASH}]|\.\.)\s*([0-9]{1,9}))?\s*")


def chosen_plies(setup: Setup, text: str | None) -> range:
    """The plies that `4-14` or `8` names, as far as a game on this board can be unfinished."""
    cells = bits.count(setup.game.cells) - setup.random_walls
    if text is None:
        return range(max(cells - MOST_EMPTIES_UNASKED, 0) if setup.game.connect > 3 else 0, cells)
    match = _RANGE.fullmatch(text)
    if not match:
        raise InputError(_PLIES, f" is a number or a range such as 4-14, not {quoted(text)}")
    first, last = int(match[1]), int(match[2] or match[1])
    if first > last:
        raise InputError(_PLIES, f" takes the smaller number first: {last}-{first}")
    if first >= cells:
        raise InputError(_PLIES, f" must start below {cells}, when the board is full ({setup})")
    return range(first, min(last + 1, cells))


# The positions that follow one, up to a ply or the end of the game. The text is a seed.
SelfPlay = Callable[[Position, int, str], list[Position]]


class AnyBestMove(Agent):
    """`solution`, whose own choice among equals would depend on the clock and on the tables."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator

    def start(self, game: Game, seed: str) -> None:
        self._rng = random.Random(seed)

    def choose(self, position: Position, time_ms: int) -> Choice:
        return Choice(self._rng.choice(self._evaluator.best_moves(position, Deadline())))


def self_play(agent: str, time_ms: int, evaluator: Evaluator) -> SelfPlay | None:
    """None for `random`, whose moves a draw makes far more cheaply by itself."""
    if agent.lower() == "random":
        return None
    make = partial(AnyBestMove if agent.lower() == "solution" else resolve(agent), evaluator)

    def play_on(position: Position, last_ply: int, seed: str) -> list[Position]:
        try:
            return list(_positions_after(position, last_ply, (make(), make()), time_ms, seed))
        except Forfeit as forfeit:
            raise C3Error(f"{agent} forfeits ({forfeit.ending}): {forfeit}") from None

    return play_on


def _positions_after(
    position: Position, last_ply: int, sides: tuple[Agent, Agent], time_ms: int, seed: str
) -> Iterator[Position]:
    with ExitStack() as running:
        for side, agent in enumerate(sides):
            running.enter_context(ready_alone(agent, position.game, f"{seed} {side}"))
        while position.ply < last_ply and not position.is_over:
            move = sides[position.ply & 1].choose(position, time_ms).move
            require_legal(position, move)
            position = position.play(move)
            yield position


PATIENCE = 300  # So many games in a row with nothing new show that play has found what it can.

# The walk through all games gives up after so many positions, and some more for each one taken.
WALK_LIMIT, WALK_LIMIT_PER_TAKEN = 500_000, 4


class Draw:
    """Yields positions until there are no more. Their order depends on the arguments alone."""

    def __init__(self, setup: Setup, plies: range, seed: int, agent: SelfPlay | None) -> None:
        self.setup, self.plies, self.seed, self._agent = setup, plies, seed, agent
        self._rng = random.Random(f"sample {seed}")
        self._taken: set[int] = set()
        self.exhausted = False  # It is certain that no other position exists.
        self._moves = self._random_moves = 0  # Those that led to the positions taken.

    @property
    def random_share(self) -> float:
        """The share of the moves so far that were made at random in an agent's place."""
        return self._random_moves / self._moves if self._agent and self._moves else 0

    def __iter__(self) -> Iterator[Position]:
        yield from self._from_games()
        yield from self._leftovers()

    def _from_games(self) -> Iterator[Position]:
        """An agent may play one game over and over, so each miss adds a random opening move."""
        misses = opening = 0
        while misses < PATIENCE:
            position = self._from_one_game(opening)
            if position is not None and self._take(position, opening):
                misses, opening = 0, max(opening - 1, 0)
                yield position
            else:
                misses, opening = misses + 1, min(opening + 1, self.plies[-1])

    def _from_one_game(self, opening: int) -> Position | None:
        """The position at a random ply or, if the game ends before that, at an earlier one."""
        rng, last_ply = self._rng, self._rng.choice(self.plies)
        random_plies = min(opening, last_ply) if self._agent else last_ply
        history = [Position(self.setup.draw(rng))]
        while len(history) <= random_plies and not history[-1].is_over:
            history.append(self._random_child(history[-1]))
        if self._agent and len(history) <= last_ply and not history[-1].is_over:
            history += self._agent(history[-1], last_ply, str(rng.getrandbits(32)))
        if not history[-1].is_over:
            return history[-1]
        earlier = history[self.plies.start : -1]
        return rng.choice(earlier) if earlier else None

    def _random_child(self, position: Position) -> Position:
        """Few random games are long, so until the first ply wanted, nobody ends one by choice."""
        game, (mover, other) = position.game, position.sides
        cells = rules.playable(game, mover | other)
        if position.ply < self.plies.start and not game.rule_set.has_margin:
            cells = cells & ~rules.winning_cells(game, mover, other) or cells
        return position.with_token(bits.nth_lowest(cells, self._rng.randrange(bits.count(cells))))

    def _leftovers(self) -> Iterator[Position]:
        """What play has missed, which also tells whether anything is left."""
        walk = self._every_position()
        for position in islice(walk, WALK_LIMIT + WALK_LIMIT_PER_TAKEN * len(self._taken)):
            if position.ply in self.plies and self._take(position, position.ply):
                yield position
        self.exhausted = next(walk, None) is None

    def _every_position(self) -> Iterator[Position]:
        """The unfinished ones up to the last ply, depth first, on each layout in turn."""
        board, random_walls = self.setup
        for walls in combinations(move_targets(board).values(), random_walls):
            waiting = [Position(board.with_walls(board.walls | sum(walls)))]
            seen = set()
            while waiting:
                yield (position := waiting.pop())
                if position.ply < self.plies[-1]:
                    cells = bits.each(rules.playable(position.game, position.filled))
                    for child in map(position.with_token, cells):
                        if (key := _key(child)) not in seen and not child.is_over:
                            seen.add(key)
                            waiting.append(child)

    def _take(self, position: Position, opening: int) -> bool:
        """Count a position, unless it is taken already."""
        if (key := _key(position)) in self._taken:
            return False
        self._taken.add(key)
        self._moves += position.ply
        self._random_moves += min(opening, position.ply)
        return True


def _key(position: Position) -> int:
    """One number takes far less memory than a position does."""
    size = position.game.stride * position.game.cols
    return (position.game.walls << size | position.first) << size | position.second


CSV_HEADER = b"position,to_move,score,plies,best,moves,game\n"
BATCH_ROWS = 1024


def labelled(
    positions: Iterable[Position], count: int, evaluator: Evaluator, *, hard: bool
) -> Generator[list[Evaluation], None, None]:
    """The first `count` positions, or `hard` ones, a batch at a time and with every move's value.

    Close the generator to stop the work.
    """
    from c3.solver.evaluation.batch import evaluate_all  # Loads NumPy.

    waiting = filter(_has_no_obvious_move, positions) if hard else iter(positions)
    while count and (batch := list(islice(waiting, min(count, BATCH_ROWS)))):
        answers = evaluate_all(evaluator, batch, None, moves=True)
        kept = list(filter(_move_matters, answers) if hard else answers)
        count -= len(kept)
        yield kept


def _has_no_obvious_move(position: Position) -> bool:
    """Neither side could make a line with one more token, and there is a choice."""
    game, (mover, other) = position.game, position.sides
    urgent = rules.winning_cells(game, mover, other) | rules.winning_cells(game, other, mover)
    return (game.rule_set.has_margin or not urgent) and len(position.moves()) > 1


def _move_matters(answer: Evaluation) -> bool:
    """Some move gives up the best score, and not by losing at once."""
    position, best = answer.position, answer.value
    worse = (
        value for value in answer.moves.values() if value and best and value.score != best.score
    )
    return any(
        value.plies > 2 or position.game.rule_set.has_margin or not value.score for value in worse
    )


def _best_in_reading_order(answer: Evaluation) -> Move:
    """Unlike `best`, it does not depend on which tables there are."""
    return next(move for move, value in answer.moves.items() if value == answer.value)


def csv_rows(answers: list[Evaluation]) -> bytes:
    text = io.StringIO()
    for answer in answers:
        position, best = answer.position, format_move(_best_in_reading_order(answer))
        scores = (
            f"{format_move(move)}:{value and value.score}" for move, value in answer.moves.items()
        )
        row = (
            position,
            position.to_move,
            *(answer.value or ()),
            best,
            " ".join(scores),
            position.game.label,
        )
        csv.writer(text, lineterminator="\n").writerow(row)
    return text.getvalue().encode()


def as_arrays(game: Game, answers: list[Evaluation]) -> dict[str, Any]:
    """The boards and their walls, and their labels as `evaluate_many` gives them."""
    import numpy as np

    names, shape = list(move_targets(game)), (-1, game.rows, game.cols)
    cells = np.array([answer.position.cells() for answer in answers], "U1").reshape(shape)
    values = np.array([answer.value for answer in answers], np.int8).reshape(-1, 2)
    rows = [[answer.moves.get(name, (0, -1)) for name in names] for answer in answers]
    moves = np.array(rows, np.int8).reshape(-1, len(names), 2)
    return {
        "boards": (cells == game.tokens[0]).astype(np.int8) - (cells == game.tokens[1]),
        **({"walls": cells == "W"} if game.rule_set.allows_walls else {}),
        "score": values[:, 0],
        "plies": values[:, 1],
        "best": np.array([names.index(_best_in_reading_order(a)) for a in answers], np.int8),
        "legal": moves[..., 1] >= 0,
        "move_scores": moves[..., 0],
        "move_plies": moves[..., 1],
    }
