"""What an agent's failures have in common. These are facts, and name no cause."""

from collections.abc import Iterator, Sequence

from c3.solver.arena.debugging.replies import Reply
from c3.solver.games import bits, rules
from c3.solver.games.wording import counted

# In the order of `rules.directions`.
COLUMN, FALLING, ROW, RISING = range(4)
DIRECTIONS = {
    "a column": {COLUMN},
    "a row": {ROW},
    "a diagonal that falls to the right (\\)": {FALLING},
    "a diagonal that rises to the right (/)": {RISING},
    "a diagonal": {FALLING, RISING},
}
LEAST_FOR_A_PATTERN = 6  # Fewer failures have something in common by chance.
NEARLY_ALL = 0.9


def patterns(replies: Sequence[Reply]) -> list[str]:
    """A sentence for each thing that the failures have in common."""
    failures = [reply for reply in replies if reply.faults]
    found = [*_side(failures, replies)]
    if not any(reply.forfeit for reply in failures):  # The rest speak of moves and scores.
        found += [*_direction(failures), *_depth(failures, replies), *_score_and_move(failures)]
    return found


def _side(failures: list[Reply], replies: Sequence[Reply]) -> Iterator[str]:
    movers = {reply.position.to_move for reply in failures}
    if len(movers) == 1 and len(failures) >= LEAST_FOR_A_PATTERN:
        others = sum(reply.position.to_move not in movers for reply in replies)
        if others >= len(replies) / 4:
            yield f"It fails only as {movers.pop()}."


def _direction(failures: list[Reply]) -> Iterator[str]:
    """Only near failures tell: a line that is not seen spoils far values along every other line."""
    near = [found for reply in failures if (found := _lines_at_stake(reply))]
    if len(near) < LEAST_FOR_A_PATTERN:
        return
    for name, directions in DIRECTIONS.items():
        count = sum(bool(found & directions) for found in near)
        if count >= NEARLY_ALL * len(near):
            share = "only" if count == len(near) else "nearly only"
            yield (
                f"Where a line is one move from complete, it fails {share} along {name}: {count:,} "
                f"times of {len(near):,}."
            )
            return


def _lines_at_stake(reply: Reply) -> set[int]:
    """The directions of the lines that the agent could make at once, or let its opponent make."""
    assert reply.choice is not None
    if reply.depth > 2:
        return set()
    found = set()
    for position in (reply.position, reply.position.play(reply.choice.move)):
        game, (mover, other) = position.game, position.sides
        for cell in bits.each(0 if position.is_over else rules.winning_cells(game, mover, other)):
            for direction, step in enumerate(rules.directions(game)):
                if cell & rules.line_cells(game, rules.line_starts(game, mover | cell, step), step):
                    found.add(direction)
    return found


def _depth(failures: list[Reply], replies: Sequence[Reply]) -> Iterator[str]:
    reach = min((reply.depth for reply in failures), default=1) - 1
    if reach and sum(reply.value.plies <= reach for reply in replies) >= LEAST_FOR_A_PATTERN:
        advice = (
            " Return its score too, so that c3 can test which." if failures[0].score is None else ""
        )
        yield (
            f"It fails only beyond a depth of {reach}: it is right wherever it need look no more "
            f"than {counted(reach, 'move')} ahead. That may be a depth limit, or a bug that shows "
            f"only further on.{advice}"
        )


def _score_and_move(failures: list[Reply]) -> Iterator[str]:
    if failures and all(reply.right_score for reply in failures):
        yield "Each mistake comes with the right score: it finds that, but returns another move."
    elif failures and not any(reply.is_mistake for reply in failures):
        yield "Every move is right, and only scores are wrong."
