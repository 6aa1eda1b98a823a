"""The classic bugs of minimax: each with its words, its cure, and the searches that have it."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

from c3.solver.arena.agents.base import Choice
from c3.solver.arena.debugging import faulty_alpha_beta as ordered
from c3.solver.arena.debugging import faulty_minimax as plain
from c3.solver.arena.debugging.faulty_alpha_beta import usual_habits
from c3.solver.arena.debugging.faulty_minimax import Minimax
from c3.solver.games import bits, rules
from c3.solver.games.bits import Bitboard
from c3.solver.games.game import Game
from c3.solver.games.notation import format_move
from c3.solver.games.position import coordinates

MOST_SINGLE_LINES = 12  # On a board with more, nobody lists the lines by hand.
SIDES = "ABXO"  # See `faulty_minimax.IN_TURN`.

# In the order of `rules.directions`.
DIRECTIONS = (
    "a column",
    "a diagonal that falls to the right (\\)",
    "a row",
    "a diagonal that rises to the right (/)",
)

MakeSearch = Callable[[int], Minimax]  # From its depth.


class Bug(NamedTuple):
    name: str  # Fixed, for scripts.
    words: str  # They end "It answers as a minimax would that ...".
    cure: str
    searches: list[MakeSearch]  # The ways in which it is usually written.
    # For a bug in how the answer is returned: the answer that was meant, if there is one.
    meant: Callable[[Game, Choice], Choice | None] | None = None


def catalogue(game: Game) -> Iterator[Bug]:
    yield from _bugs_of_turns()
    yield from _bugs_of_endings(game)
    yield from _missed_lines(game)
    yield from _bugs_of_the_loop(game)
    yield from _bugs_of_pruning(game)
    yield from _bugs_of_the_answer(game)


def _each(search: Callable[..., Minimax], **options: object) -> list[MakeSearch]:
    """That search with each combination of these values for its arguments."""
    combinations = product(*options.values())  # type: ignore[call-overload]
    return [partial(search, **dict(zip(options, one, strict=True))) for one in combinations]


def _turns(*pairs: str) -> list[MakeSearch]:
    """Each pair is the `tokens` and the `choosers` of a `WrongTurns`."""
    return [partial(plain.WrongTurns, tokens=pair[:4], choosers=pair[-4:]) for pair in pairs]


def _bugs_of_turns() -> Iterator[Bug]:
    yield Bug(
        "other_side",
        "searches for the other side",
        "Start the search with the player who is to move, not with its opponent.",
        _turns("BABA BABA", "BABA ABAB"),
    )
    for first, second, owner in (("X", "O", "first"), ("O", "X", "second")):
        theirs, below = f"{first}{second}" * 2, f"A{second}{first}{second}"
        yield Bug(
            "one_side_only",
            f"takes itself for the {owner} player, whichever side it has",
            "Let the player who is to move decide the token to place, and whether to take the "
            "highest score or the lowest.",
            _turns(
                f"{theirs} {theirs}",
                f"ABAB {theirs}",
                f"ABAB {first}BAB",
                f"ABAB {below}",
                f"{below} {theirs}",
                f"{below} {below}",
            ),
        )
    yield Bug(
        "wrong_sign",
        "chooses for the wrong side, with max for min or with its scores reversed",
        "Decide for whom a high score is good, take the max at that player's turns and the min at "
        "the other's, and score a finished game from that view.",
        _turns("ABAB BABA", "ABAB BBAB", "ABAB AABA"),
    )
    yield Bug(
        "wrong_sign",
        "scores every win for one player, whoever made the line",
        "Give a loss the opposite sign of a win. In a negamax, score a finished game for the side "
        "to move.",
        _each(plain.WrongSign, owner=SIDES),
    )
    yield Bug(
        "no_minimising",
        "chooses in the same way at both players' turns",
        "Take the max at one player's turns and the min at the other's; in a negamax, negate the "
        "score that each call returns.",
        _each(plain.WrongTurns, choosers=["AAAA", "XXXX", "OOOO", "AXXX", "AOOO", "ABBB", "BBBB"])
        + _each(plain.WrongSign, owner="AB", choosers=["AAAA", "ABBB"]),
    )
    yield Bug(
        "turn_not_passed",
        "lets one side move twice in a row",
        "After each move, call the search for the other player, and place that player's token.",
        _turns("AABA AABA", "AABA ABAB", "AAAA AAAA", "AAAA ABAB", "ABBB ABAB", "ABBB ABBB"),
    )


def _bugs_of_endings(game: Game) -> Iterator[Bug]:
    yield Bug(
        "one_sided_wins",
        "counts the lines of one player only",
        "Test a position for a line of either player.",
        _each(plain.BlindToASide, owner=SIDES, stops=[False, True]),
    )
    if game.rule_set.has_margin:
        yield Bug(
            "backward_estimates",
            "estimates by the score so far, but with the wrong sign",
            BACKWARD_CURE,
            _each(Minimax, guess=[-1]),
        )
        return
    yield Bug(
        "draw_before_win",
        "tests for a draw before a win",
        "First test for a line of the player who has just moved: the move that fills the board "
        "can also win.",
        [plain.DrawBeforeWin],
    )
    yield Bug(
        "no_stop_at_win",
        "plays on after a line is made",
        "Return the score as soon as either side has a line, and not only when the moves run out.",
        _each(plain.NoStopAtAWin, winner=[*SIDES, "nobody", "first", "last"]),
    )
    yield Bug(
        "no_draw_test",
        "has no test for a full board",
        "Return 0 when there is no move and no line, or the loop returns its starting score.",
        [plain.NoTestForADraw],
    )
    yield Bug(
        "depth_outweighs_win",
        "subtracts the depth from a win that is worth too little",
        "Make a win worth more than the greatest depth, as in 100 - depth.",
        _each(
            ordered.DepthOutweighsAWin,
            habits=[habits for habits in usual_habits(game, "never") if habits.is_hasty],
        ),
    )


BACKWARD_CURE = (
    "Give the estimate the same sign as the score of a finished game: in a negamax, both are for "
    "the side to move."
)


def _missed_lines(game: Game) -> Iterator[Bug]:
    game, steps = game.with_walls(0), rules.directions(game)
    starts = [rules.line_starts(game, game.cells, step) for step in steps]

    def bug(words: str, missed: list[Bitboard]) -> Bug:
        cure = "Make the test for a win cover every line, up to the last row and column."
        search = partial(plain.MissesLines, missed=tuple(missed))
        return Bug("missed_line", f"does not see {words}", cure, [search])

    def only(direction: int, missed: Bitboard) -> list[Bitboard]:
        return [missed if at == direction else 0 for at in range(len(steps))]

    def touching(edge: Bitboard, direction: int) -> Bitboard:
        lines = bits.each(starts[direction])
        return sum(one for one in lines if rules.line_cells(game, one, steps[direction]) & edge)

    yield bug("a line along either diagonal", [0, starts[1], 0, starts[3]])
    for direction, name in enumerate(DIRECTIONS):
        yield bug(f"a line along {name}", only(direction, starts[direction]))
    if sum(map(bits.count, starts)) <= MOST_SINGLE_LINES:
        for direction in (0, 2):
            for start in bits.each(starts[direction]):
                cells = rules.line_cells(game, start, steps[direction])
                places = sorted(coordinates(game, cell) for cell in bits.each(cells))
                yield bug(f"the line {' '.join(map(format_move, places))}", only(direction, start))
        return
    left = (1 << game.rows) - 1
    edges = {
        "top row": game.bottom << game.rows - 1,
        "bottom row": game.bottom,
        "first column": left,
        "last column": left << game.stride * (game.cols - 1),
    }
    for place, edge in edges.items():
        near = [touching(edge, direction) for direction in range(len(steps))]
        yield bug(f"a line that reaches the {place}", near)
        yield bug(f"a diagonal that reaches the {place}", [0, near[1], 0, near[3]])
        along = 2 if "row" in place else 0
        across = [0 if direction == along else lines for direction, lines in enumerate(near)]
        yield bug(f"a line that ends in the {place}, unless it runs along it", across)
        for direction, name in enumerate(DIRECTIONS):
            yield bug(
                f"a line along {name}, if it reaches the {place}", only(direction, near[direction])
            )


def _bugs_of_the_loop(game: Game) -> Iterator[Bug]:
    habits = usual_habits(game, "never")
    yield Bug(
        "starts_at_zero",
        "starts its best score at 0",
        "Start it below any loss, at minus infinity; when minimising, start at infinity.",
        _each(plain.StartsAtZero, owners=["AB", *SIDES], root=["nothing", "right", "anything"]),
    )
    yield Bug(
        "no_move_when_lost",
        "has no move when every move loses",
        "Start the best score below any loss, or begin with a legal move as the best.",
        [plain.StartsAtALoss],
    )
    yield Bug(
        "first_move_only",
        "follows only the first move of a position",
        "Look for a return or a break that is always reached in the loop, or a move that is not "
        "undone.",
        _each(ordered.OneMoveOnly, habits=habits, index=[0], start=[0, 1]),
    )
    yield Bug(
        "last_move_only",
        "returns the score of its last move, not of its best",
        "Start the best score once, before the loop, and return it after the loop.",
        _each(ordered.OneMoveOnly, habits=habits, index=[-1], start=[0, 1]),
    )
    yield Bug(
        "deeper_move",
        "returns a move from deeper in the tree",
        "Keep only the score of each recursive call, and pair it with the move that this call "
        "tried, in a local variable.",
        _each(plain.HandsUpAMove, last=[1, plain.NO_LIMIT])
        + _each(ordered.GlobalBestMove, habits=usual_habits(game, "never", "below", "everywhere")),
    )
    yield Bug(
        "move_as_score",
        "returns a move where a score is expected",
        _MOVE_AS_SCORE_CURE,
        _each(
            ordered.MoveAsScore,
            habits=[one for one in habits if one.order != "set"],
            view=["mover", "A", "X", "O"],
            win=[1, 10, 11, ordered.WIN],
            base=[0, 1],
        ),
    )


_MOVE_AS_SCORE_CURE = (
    "Return the best score from the recursion, and keep the move apart, as in (score, move)."
)


def _bugs_of_pruning(game: Game) -> Iterator[Bug]:
    habits = usual_habits(game, "below", "everywhere")
    yield Bug(
        "ties_with_bound",
        "prunes, and lets a later move replace an equal one",
        "Use > and not >=: after a cut-off a score is only a bound, so the move may be far worse.",
        _each(
            ordered.TiesWithABound,
            habits=usual_habits(game, "everywhere"),
            is_narrow=[False, True],
            fails_hard=[False, True],
        ),
    )
    yield Bug(
        "window_not_turned",
        "passes alpha and beta on unchanged in a negamax",
        "Pass -beta and -alpha, in that order.",
        _each(ordered.WindowNotTurned, habits=habits),
    )
    yield Bug(
        "bound_in_table",
        "prunes, and stores each score in a table as if it were exact",
        "Store a score as exact only if it lies within the window that the call began with.",
        _each(ordered.BoundInTable, habits=habits),
    )


def _bugs_of_the_answer(game: Game) -> Iterator[Bug]:
    yield Bug(
        "counts_from_one",
        "counts its move from 1",
        "Count rows and columns from 0.",
        [Minimax],
        _counted_from_zero,
    )
    yield Bug(
        "score_last",
        "returns its score after its move",
        "Put the score first, or leave it out.",
        [Minimax],
        _with_score_first,
    )
    yield Bug(
        "move_as_score",
        "returns the number of its move as the score",
        _MOVE_AS_SCORE_CURE,
        [Minimax],
        _without_the_number,
    )
    if not game.rule_set.moves_are_columns:
        yield Bug(
            "row_column_swapped",
            "swaps the row and the column of its move",
            "Return (row, col): for cell number n of a flat list, that is divmod(n, cols).",
            [Minimax],
            _swapped_back,
        )


def _counted_from_zero(game: Game, choice: Choice) -> Choice:
    move = choice.move
    return choice._replace(move=move - 1 if isinstance(move, int) else (move[0] - 1, move[1] - 1))


def _with_score_first(game: Game, choice: Choice) -> Choice | None:
    if choice.score is None or not choice.score.is_integer():
        return None
    if isinstance(choice.move, int):
        return Choice(int(choice.score), score=choice.move)
    return Choice((int(choice.score), choice.move[0]), score=choice.move[1])


def _without_the_number(game: Game, choice: Choice) -> Choice | None:
    move = choice.move
    number = move if isinstance(move, int) else move[0] * game.cols + move[1]
    return Choice(move) if choice.score == number else None


def _swapped_back(game: Game, choice: Choice) -> Choice:
    assert isinstance(choice.move, tuple)
    return choice._replace(move=choice.move[::-1])
