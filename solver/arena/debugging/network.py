"""Check a function that answers for a batch of boards at once, as a neural network does.

Boards stay in arrays while their faults are counted. Only a few become `Reply` objects, for the
examples and the cause.
"""

import random
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any, cast

import numpy as np

from c3.solver.arena.agents.base import Agent, Choice
from c3.solver.arena.agents.registry import Entrant
from c3.solver.arena.debugging import positions as plans
from c3.solver.arena.debugging.interview import Asked, Interview
from c3.solver.arena.debugging.positions import Plan
from c3.solver.arena.debugging.replies import Reply
from c3.solver.errors import InputError
from c3.solver.evaluation.batch import solve_many
from c3.solver.evaluation.boards import Boards, read_boards
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.games import rules
from c3.solver.games.game import Game, Move
from c3.solver.games.position import Position
from c3.solver.games.setup import Setup
from c3.solver.games.wording import counted
from c3.solver.system.arguments import refusal
from c3.store.arrays import Array

BATCH = 4096
STUDIED, STUDIED_FAULTS = 200, 5  # How many boards become replies: of all, and of each fault.
BOARDS_A_GAME = 4  # In a large sample.

Network = Callable[[Array], Any]


class NetworkInterview(Interview):
    """`boards` are asked about in place of the plan's positions, unless they are None."""

    def __init__(self, network: object, boards: Boards | None, evaluator: Evaluator, seed: int):
        if not callable(network):
            raise refusal("agent", "a function of an array of boards", network)
        self._player, self._boards = NetworkAgent(network), boards
        self._counts: Counter[str] = Counter()
        name = getattr(network, "__name__", type(network).__name__)
        super().__init__(Entrant(name, lambda _: self._player), evaluator, None, seed)

    def ask_all(
        self, plan: Plan, progress: Callable[[Asked], object]
    ) -> Generator[Reply, None, None]:
        if (boards := self._boards) is None:
            self._player.answer_ahead(plan.positions)
            yield from super().ask_all(plan, progress)
            return
        parts = []
        for start in range(0, boards.size, BATCH):
            parts.append(self._judge(boards.take(slice(start, start + BATCH))))
            progress(Asked(min(start + BATCH, boards.size), boards.size))
        moves, *found = map(np.concatenate, zip(*parts, strict=True))
        kinds = dict(zip(("forfeit", "mistake", "skipped", "wins"), found, strict=True))
        self._counts.update({kind: int(rows.sum()) for kind, rows in kinds.items()})
        self._counts["positions"] = boards.size

        late_first = np.argsort(-boards.plies, kind="stable")
        studied = [late_first[:: boards.size // STUDIED + 1]]
        studied += (late_first[rows[late_first]][:STUDIED_FAULTS] for rows in found)
        known = {boards.position(at): int(moves[at]) for at in np.concatenate(studied).tolist()}
        self._player.numbers |= known
        yield from self.ask(list(known), in_bulk=True)

    def _judge(self, boards: Boards) -> tuple[Array, ...]:
        """Each board's move, and whether it is illegal, is a mistake, skips a win, or had one."""
        moves, playable = self._player.move_numbers(boards), boards.playable()
        has_margin = boards.game.rule_set.has_margin
        merits = solve_many(self.evaluator, boards, True, has_margin).move_merits
        merits = merits if has_margin else np.sign(merits)
        rows, numbers = np.arange(boards.size), moves.clip(0, playable.shape[1] - 1)
        cells = np.where(moves == numbers, playable[rows, numbers], 0)
        is_legal = cells != 0
        is_mistake = is_legal & (merits[rows, numbers] < merits.max(axis=1))
        wins = _wins_in_one(boards)
        return moves, ~is_legal, is_mistake, is_legal & (wins != 0) & (wins & cells == 0), wins != 0

    def ask_while_easy(self, positions: list[Position]) -> Iterator[Reply]:
        self._player.answer_ahead(positions)
        return super().ask_while_easy(positions)

    def counts(self, replies: list[Reply]) -> Counter[str]:
        return self._counts.copy() or super().counts(replies)

    def code_for(self, asked: Sequence[Position]) -> str:
        rows = as_array(Boards.of(asked[-1].game, asked[-1:])).tolist()
        return f"print({self.entrant.name}(numpy.array({rows}, numpy.int8)))"


class NetworkAgent(Agent):
    def __init__(self, network: Network) -> None:
        self._network = network
        self.numbers: dict[Position, int] = {}  # Its answers, as places among the game's moves.

    def answer_ahead(self, positions: Sequence[Position]) -> None:
        for start in range(0, len(positions), BATCH):
            batch = positions[start : start + BATCH]
            numbers = self.move_numbers(Boards.of(batch[0].game.with_walls(0), batch))
            self.numbers.update(zip(batch, numbers.tolist(), strict=True))

    def choose(self, position: Position, time_ms: int) -> Choice:
        game, number = position.game, self.numbers[position]
        move: Move = number if game.rule_set.moves_are_columns else divmod(number, game.cols)
        return Choice(move)

    def move_numbers(self, boards: Boards) -> Array:
        """A column, or row * cols + col, for each board. It may be illegal."""
        game, size, legal = boards.game, boards.size, boards.playable() != 0
        returned = self._network(as_array(boards))
        if hasattr(returned, "detach"):  # A PyTorch tensor, which may be part of a graph.
            returned = returned.detach().cpu()
        try:
            answers = np.asarray(returned, float)
        except (TypeError, ValueError):
            answers = np.zeros(())
        has_cells = not game.rule_set.moves_are_columns
        if answers.shape == legal.shape or (has_cells and answers.shape == (size, *game[:2])):
            worths = answers.reshape(legal.shape)
            if np.isnan(worths[legal]).any():
                raise InputError("the agent returned nan for a legal move")
            # An illegal move must lose even to a legal one that is worth minus infinity.
            return np.asarray(np.where(legal, np.nan_to_num(worths), -np.inf).argmax(axis=1))
        if np.isfinite(answers).all() and (answers == answers.round()).all():
            if answers.shape in ((size,), (size, 1)):
                return answers.ravel().astype(np.int64)
            if has_cells and answers.shape == (size, 2):
                rows, cols = answers.astype(np.int64).T
                return np.where((cols >= 0) & (cols < game.cols), rows * game.cols + cols, -1)
        raise InputError(
            f"for {counted(size, 'board')}, the agent must return whole numbers of the shape "
            f"({size},) as its moves, or a number for each move as {legal.shape}; it returned a "
            f"{type(returned).__name__} of the shape {answers.shape}"
        )


def as_array(boards: Boards) -> Array:
    """1 for the mover's tokens, -1 for the other side's, and 0 for the rest."""
    game = boards.game
    places = [[game.bit(row, col) for col in range(game.cols)] for row in range(game.rows)]
    cells = np.array(places, boards.cells.dtype)
    mover, other = ((stones[:, None, None] & cells != 0).view(np.int8) for stones in boards.sides)
    return np.asarray(mover - other)


def _wins_in_one(boards: Boards) -> Array:
    # The rules are written for integers, and serve arrays of them as they are.
    game = boards.game._replace(cells=cast(Any, boards.cells))
    return np.asarray(rules.immediate_wins(game, *cast(Any, boards.sides)) & boards.cells)


def plan_for(setup: Setup, positions: Any, view: str, seed: int) -> tuple[Plan, Boards | None]:
    """The boards too, if they are the caller's or too many to ask about one by one."""
    if setup.random_walls:  # The network is not shown the walls, so it must know them.
        raise InputError("a batch has no place for walls: give a Game that has one layout")
    game, start = setup.game, None
    if hasattr(positions, "__len__") and not isinstance(positions, str):
        boards = read_boards(game, positions, view)
        boards = boards.take(boards.playable().any(axis=1))
        if not boards.size:
            raise InputError("there is no unfinished position to ask about")
        title = counted(boards.size, "position")
    elif (
        positions is None or plans.sample_size(positions) <= STUDIED or plans.every_position(setup)
    ):
        return plans.plan_for(setup, positions, seed), None
    else:
        boards, start = _sample(game, positions, seed), Position(game)
        title = f"a sample of {counted(boards.size, 'position')}, seed {seed}"
    return Plan(f"{setup}: {title}", [], False, start, plans.USUAL_WALK), boards


def _sample(game: Game, count: int, seed: int) -> Boards:
    """As `positions.sample`, for all the games at once. A small board may have fewer."""
    rng = np.random.default_rng(random.Random(f"check {seed}").getrandbits(64))
    found = Boards.of(game, [])
    for _ in range(plans.TRIES):
        late = _late_boards(game, (count - found.size) // BOARDS_A_GAME + STUDIED, rng)
        every = Boards(game, *map(np.concatenate, zip(found[1:], late[1:], strict=True)))
        found = every.take(np.sort(np.unique(every.distinct()[1], return_index=True)[1]))
        if found.size >= count:
            break
    return found.take(slice(count))


def _late_boards(game: Game, games: int, rng: np.random.Generator) -> Boards:
    boards = Boards(game, *(np.repeat(one, games) for one in Boards.of(game, [Position(game)])[1:]))
    history: list[tuple[Array, Array]] = []
    lengths, alive = np.zeros(games, int), np.arange(games)
    while alive.size:
        firsts, seconds = np.zeros((2, games), boards.cells.dtype)
        firsts[alive], seconds[alive], lengths[alive] = boards.firsts, boards.seconds, len(history)
        history.append((firsts, seconds))
        boards, moved = _after_a_move(boards, rng, is_careful=True)
        boards, alive = boards.take(moved), alive[moved]
    which = np.tile(np.arange(games), BOARDS_A_GAME)
    back = rng.triangular(0, 0, plans.MOST_MOVES_BACK, which.size).astype(int)
    firsts, seconds = np.array(history)[(lengths[which] - back).clip(0), :, which].T
    boards = Boards(game, np.full(which.size, game.cells, firsts.dtype), firsts, seconds)
    careless = _after_a_move(boards, rng, is_careful=False)[0]
    is_careless = rng.random(which.size) < plans.EASY_SHARE
    pairs = zip(careless[1:], boards[1:], strict=True)
    return Boards(game, *(np.where(is_careless, one, other) for one, other in pairs))


def _after_a_move(
    boards: Boards, rng: np.random.Generator, is_careful: bool
) -> tuple[Boards, Array]:
    """A random move that does not end the game, and whether there was one; or else no move.

    A careful one leaves no win in one either.
    """
    playable, game = boards.playable(), boards.game
    mover, other = cast(Any, [stones[:, None] for stones in boards.sides])
    filled = mover | other | playable
    allowed = (playable != 0) & (playable & _wins_in_one(boards)[:, None] == 0)
    allowed &= filled != game.cells
    if is_careful and not game.rule_set.has_margin:
        allowed &= rules.threats(game, other) & rules.playable(game, filled) == 0
    chosen = (allowed * (1 + rng.random(allowed.shape))).argmax(axis=1)
    moved = allowed.any(axis=1)
    cells = np.where(moved, playable[np.arange(boards.size), chosen], 0)
    to_first = np.where(boards.plies & 1 == 0, cells, 0)
    return Boards(
        game, boards.cells, boards.firsts | to_first, boards.seconds | cells ^ to_first
    ), moved
