"""The result of a check, as data and in words. The terminal and the explorer both show these."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from c3.solver.arena.debugging.replies import Fault, Reply
from c3.solver.arena.debugging.walk import Walk
from c3.solver.games.game import Move
from c3.solver.games.notation import format_move
from c3.solver.games.position import Position, Value
from c3.solver.games.wording import counted, describe_score, describe_value, sentence

SHOWN_CALLS = 8  # In the code that repeats a failure.


class Example(NamedTuple):
    position: Position
    faults: list[Fault]
    move: Move | None  # None after a forfeit.
    claimed: float | None
    returned: str
    forfeit: str | None
    score: int
    plies: int
    best: list[Move]
    moves: dict[Move, Value]
    line: list[Move]  # The agent's mistake and then best play; with no mistake, best play.
    earlier: Sequence[Position]  # What the agent must be asked first, for it to fail here.
    repeats: bool  # Whether it failed in this way again.
    python: str


class Section(NamedTuple):
    """A part of a report, to be shown in this order. Any field may be empty."""

    heading: str = ""
    position: Position | None = None
    lines: Sequence[str] = ()
    code: str = ""


class Report(NamedTuple):
    agent: str
    passed: bool
    positions: int
    mistakes: int
    wrong_scores: int
    forfeits: int
    cause: str | None
    skipped_wins: int
    beaten_by: list[Move] | None
    start: Position | None  # The empty board from which the walk began, if there was one.
    walked: int  # Positions that the walk asked about, beside `positions`.
    walk_depth: int | None
    examples: list[Example]  # Smallest first: those with the fewest empty cells.
    patterns: list[str]  # The words of the cause, or else what the failures have in common.
    notes: list[str]
    seed: int
    title: str
    sections: list[Section]
    verdict: str

    def __repr__(self) -> str:
        return "\n".join([self.title, *self.notes, *self.patterns, self.verdict])


def example_of(
    reply: Reply, line: list[Move], earlier: Sequence[Position] | None, python: str
) -> Example:
    """`earlier` is None if the failure did not come again."""
    choice, forfeit = None if reply.forfeit else reply.choice, reply.forfeit
    return Example(
        reply.position,
        reply.faults,
        choice.move if choice else None,
        choice.score if choice else None,
        choice.returned if choice else "",
        f"{forfeit.ending}: {forfeit}" if forfeit else None,
        *reply.value,
        reply.truth.best,
        reply.truth.moves,
        line,
        earlier or [],
        earlier is not None,
        python,
    )


def example_section(number: int, example: Example) -> Section:
    position = example.position
    faults = " and ".join(f"a {fault.replace('_', ' ')}" for fault in example.faults)
    size = counted(position.empties, "empty cell")
    heading = f"Example {number}: {faults}, with {position.to_move} to move and {size}"
    lines = list(_example_lines(example))
    if example.python:
        lines.append("To repeat it in Python:")
    return Section(heading, position, lines, example.python)


def _example_lines(example: Example) -> Iterator[str]:
    game, value = example.position.game, Value(example.score, example.plies)
    if example.move is not None:
        claim = "" if example.claimed is None else f", with a score of {example.claimed:g}"
        returned = f"returned {example.returned}, so it " if example.returned else ""
        yield f"It {returned}played {format_move(example.move)}{claim}."
    elif example.forfeit:
        yield "It forfeits ({}): {}".format(*example.forfeit.split(": ", 1))
    yield f"The true value: {describe_value(game, value)}. After each move:"
    for move, after in example.moves.items():
        mark = "  (best)" if after == value else ""
        yield f"  {format_move(move)}: {describe_value(game, after)}{mark}"
    title, end = "Best play", value
    if example.move is not None and "mistake" in example.faults:
        title, end = "How its move is punished", example.moves[example.move]
    line = ", then ".join(_turns(example.position, example.line))
    yield f"{title}: {line}. {sentence(describe_score(game, end.score))}"
    if example.earlier:
        yield f"It fails here only after {counted(len(example.earlier), 'earlier call')}."
    if len(example.earlier) > SHOWN_CALLS:
        yield "They are too many for the code below; the report's `earlier` lists them."
    if not example.repeats:
        yield "It does not fail here every time: its answer depends on chance or on the clock."


def _turns(start: Position, moves: Sequence[Move]) -> list[str]:
    tokens = start.game.tokens
    return [f"{tokens[ply & 1]} {format_move(move)}" for ply, move in enumerate(moves, start.ply)]


def skipped_wins_section(skipped: int, wins: int, example: Reply) -> Section:
    assert example.choice is not None
    quickest = next(move for move, value in example.truth.moves.items() if value.plies == 1)
    return Section(
        f"It passes over {skipped:,} of {wins:,} wins in one. That is no fault: it still wins",
        example.position,
        [
            f"Here it played {format_move(example.choice.move)}, though {format_move(quickest)} "
            "wins at once. To prefer quick wins, let a win score less the deeper it is found, as "
            "in 100 - depth."
        ],
    )


def walk_section(walk: Walk) -> Section:
    """The game that beats it, or how far there is none."""
    if walk.failure is None or walk.moves is None:
        return Section(lines=[_describe_a_clean_walk(walk)])
    failure, game = walk.failure, walk.start.game
    opening = "" if walk.is_own_game else ", from an opening that it would not choose"
    heading = f"A game that beats it as {failure.position.to_move}{opening}"
    game_so_far = ", ".join(_turns(walk.start, walk.moves)) or "none"
    if (after := failure.value_of_move) is None:
        assert failure.forfeit is not None
        ending = f"Then it forfeits ({failure.forfeit.ending}): {failure.forfeit}"
    else:
        was, best = describe_score(game, failure.value.score), map(format_move, failure.truth.best)
        ending = (
            f'Its last move, on this board, turns "{was}" into '
            f'"{describe_score(game, after.score)}". Best was {" or ".join(best)}.'
        )
    return Section(heading, failure.position, [f"The moves: {game_so_far}.", ending])


def _describe_a_clean_walk(walk: Walk) -> str:
    if not walk.depth:
        return "Its opening was not checked: the empty board is too hard for c3 to prove."
    is_whole = walk.depth >= walk.start.empties
    reach = "any game" if is_whole else f"the first {counted(walk.depth, 'move')} of any game"
    return f"From the empty board, as either side, it gives nothing away in {reach}."


def verdict_of(mistakes: int, wrong_scores: int, forfeits: int, positions: int, walked: int) -> str:
    word = "FAIL" if mistakes or wrong_scores or forfeits else "PASS"
    more = f", and {walked:,} more from the empty board" if walked else ""
    return (
        f"{word}: {counted(mistakes, 'mistake')}, {counted(wrong_scores, 'wrong score')} and "
        f"{counted(forfeits, 'forfeit')} in {counted(positions, 'position')}{more}."
    )
