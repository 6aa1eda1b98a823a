"""A game's moves against perfect play."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from c3.solver.arena.played import Played, one_game, settings_of
from c3.solver.arena.records import Record, describe_players, describe_result
from c3.solver.errors import ignore
from c3.solver.evaluation.evaluator import DEFAULT_TIME_MS, Evaluator, shared_evaluator
from c3.solver.games.game import Game, Move
from c3.solver.games.notation import MoveList
from c3.solver.games.position import Position, Value, coordinates, landing_cell
from c3.solver.games.wording import counted, describe_score, sentence
from c3.solver.search.clock import Deadline, OutOfTime
from c3.solver.system.arguments import milliseconds, refusal
from c3.solver.tables.table import Folder

Verdict = Literal["perfect", "mistake", "unsettled"]


class Reviewed(NamedTuple):
    """One move. A mistake changes the score; a slower win is not one."""

    position: Position
    move: Move
    before: Value | None
    after: Value | None
    best: list[Move]  # Given for a mistake.
    line: Sequence[Move] = ()  # Best play after a mistake; see `with_punishment`.

    @property
    def side(self) -> int:
        """Who made it, as an index into the record's `names`."""
        return self.position.ply & 1

    @property
    def cost(self) -> int | None:
        if self.before is None or self.after is None:
            return None
        return abs(self.before.score - self.after.score)

    @property
    def verdict(self) -> Verdict:
        return "unsettled" if self.cost is None else "mistake" if self.cost else "perfect"

    @property
    def decisive(self) -> bool:
        """Whether it changed who wins, a draw being a result too, and not just the margin."""
        if self.before is None or self.after is None:
            return False
        return _sign(self.before.score) != _sign(self.after.score)


def _sign(score: int) -> int:
    return (score > 0) - (score < 0)


def cut_short(reviewed: list[Reviewed]) -> bool:
    """Whether time ran out on some move, which may hide a mistake."""
    return any(item.verdict == "unsettled" for item in reviewed)


class Review(list[Reviewed]):
    """The moves that passed the filters. In a notebook it draws the mistakes among them."""

    def __init__(
        self, items: list[Reviewed], played: Played, punished: Callable[[Reviewed], Reviewed]
    ) -> None:
        super().__init__(items)
        self._played, self._punished = played, punished

    def __reduce__(self) -> tuple[type, tuple[list[Reviewed]]]:
        """A copy, as for another process, is a plain list: the evaluator stays here."""
        return list, (list(self),)

    def _repr_html_(self) -> str:
        from html import escape  # Only a notebook needs it.

        record, notation, _ = self._played
        players = describe_players(record, notation.tokens)
        title = f"{record.start.game}: {players}; {describe_result(record, notation.tokens)}"
        parts = [f"<p><b>{escape(title)}</b></p>"]
        for item in (self._punished(item) for item in self if item.cost):
            number = item.position.ply - record.start.ply + 1
            lines = describe_mistake(item, notation), describe_punishment(item, notation)
            parts.append(
                '<div style="display: flex; gap: 1em; align-items: flex-start; margin: 1em 0">'
                f"<div>{_picture(item, notation)}</div>"
                f"<div><b>Move {number}.</b> {'<br>'.join(map(escape, lines))}</div></div>"
            )
        if unsettled := sum(item.cost is None for item in self):
            parts.append(f"<p>Time ran out on {counted(unsettled, 'move')}.</p>")
        elif len(parts) == 1:
            parts.append("<p>No move lost value.</p>")
        return "".join(parts)


def _picture(item: Reviewed, notation: MoveList) -> str:
    """The board before a mistake, with the better moves marked."""
    from c3.solver.svg import draw_grid  # Only a notebook needs it.

    game, filled = item.position.game, item.position.filled
    return draw_grid(
        item.position.cells(notation.tokens),
        [coordinates(game, landing_cell(game, filled, move)) for move in item.best],
        notation.tokens,
        number_rows=not game.rule_set.moves_are_columns,
        columns=column_labels(notation),
        first_row=int(notation.one_based),
    )


def review(
    record: object,
    time_ms: int | None = DEFAULT_TIME_MS,
    *,
    game: str | Game | None = None,
    rows: int | None = None,
    cols: int | None = None,
    connect: int | None = None,
    one_based: bool = False,
    agent: str | None = None,
    lost: bool = False,
    decisive: bool = False,
    db: Folder = None,
) -> Review:
    """Each move against perfect play. `time_ms` is for one move, and None is no limit.

    `record` is a `Record`, a list of moves, a Kaggle episode, or a file that holds one of those.
    The filters keep one `agent`'s moves, those of a side that `lost`, and `decisive` mistakes.
    """
    limit = None if time_ms is None else milliseconds(time_ms)
    if not isinstance(agent, str | None):
        raise refusal("agent", "a name, as in the record's `names`", agent)
    played = one_game(record, settings_of(game, rows, cols, connect, one_based))
    evaluator, own = shared_evaluator(db, on_notice=ignore), []
    if sides := chosen_sides(played.record, agent, lost):
        reviewed = review_game(played.record, evaluator, lambda: Deadline(limit))
        own = [item for item in reviewed if item.side in sides]
    if decisive and cut_short(own):
        warnings.warn("some moves were not settled in `time_ms`, and may be decisive", stacklevel=2)
    kept = [item for item in own if item.decisive or not decisive]
    return Review(kept, played, lambda item: with_punishment(item, evaluator, Deadline(limit)))


def chosen_sides(record: Record, agent: str | None, lost: bool) -> list[int]:
    """The sides that pass the filters."""
    return [
        side
        for side, name in enumerate(record.names)
        if agent is None or same_agent(name, agent)
        if not lost or record.result_for(side) < 0
    ]


def same_agent(name: str, asked: str) -> bool:
    return name.casefold() == asked.strip().casefold()


def review_game(
    record: Record, evaluator: Evaluator, clock: Callable[[], Deadline]
) -> list[Reviewed]:
    """Review each move under a deadline of its own."""

    def value_of(position: Position, deadline: Deadline) -> Value | None:
        with suppress(OutOfTime):
            return position.value_of(evaluator.merit(position, deadline))
        return None

    positions, reviewed = list(record.positions()), []
    after = value_of(positions[-1], clock())
    # From the end, so that each search finds the next position's work done.
    for position, move in reversed(list(zip(positions, record.moves, strict=False))):
        deadline = clock()
        item = Reviewed(position, move, value_of(position, deadline), after, [])
        if item.cost:
            try:
                item.best.append(position.move_into(evaluator.solve(position, deadline).cell))
                item.best[:] = evaluator.best_moves(position, deadline)
            except OutOfTime:
                if not item.best:  # A mistake is named only with a better move.
                    item = item._replace(before=None)
        reviewed.append(item)
        after = item.before
    return reviewed[::-1]


class Accuracy(NamedTuple):
    """An agent's moves, by verdict."""

    agent: str
    moves: int
    perfect: int
    mistakes: int
    unsettled: int
    share: float | None  # Of the settled moves, those that were perfect.


class AccuracyTally:
    def __init__(self) -> None:
        self._verdicts: dict[str, Counter[Verdict]] = {}

    def add(self, record: Record, reviewed: list[Reviewed], sides: Sequence[int] = (0, 1)) -> None:
        for side in sides:
            own = (item.verdict for item in reviewed if item.side == side)
            self._verdicts.setdefault(record.names[side], Counter()).update(own)

    def of(self, name: str) -> Accuracy:
        counts = self._verdicts.get(name, Counter())
        perfect, mistakes = counts["perfect"], counts["mistake"]
        share = perfect / (perfect + mistakes) if perfect + mistakes else None
        return Accuracy(name, counts.total(), perfect, mistakes, counts["unsettled"], share)

    def __iter__(self) -> Iterator[Accuracy]:
        return map(self.of, self._verdicts)


def with_punishment(item: Reviewed, evaluator: Evaluator, deadline: Deadline) -> Reviewed:
    """A mistake with its `line`, as far as that is proven in time. Any other move as it is."""
    if not item.cost:
        return item
    return item._replace(line=evaluator.best_line(item.position.play(item.move), deadline))


def describe_mistake(item: Reviewed, notation: MoveList | None = None) -> str:
    """`notation` is the user's own list of moves, whose tokens and numbering are then used."""
    assert item.before and item.after
    position, game = item.position, item.position.game
    own = notation or MoveList(position, [], game.tokens)
    best = " or ".join(own.written(position, move) for move in item.best)
    return (
        f"{own.tokens[item.side]} played {own.written(position, item.move)}; best was {best}. "
        f'Cost {item.cost}: "{describe_score(game, item.before.score, own.tokens)}" became '
        f'"{describe_score(game, item.after.score, own.tokens)}".'
    )


def describe_punishment(item: Reviewed, notation: MoveList | None = None) -> str:
    """Nothing if the mistake has no `line`."""
    if not item.line:
        return ""
    position, turns = item.position.play(item.move), []
    own = notation or MoveList(position, [], position.game.tokens)
    for move in item.line:
        turns.append(own.written(position, move))
        position = position.play(move)
    end = describe_score(position.game, position.score, own.tokens)
    ending = sentence(end) if position.is_over else "The rest was not proven in time."
    return f"Best play from there, {own.tokens[1 - item.side]} first: {' '.join(turns)}. {ending}"


def column_labels(notation: MoveList) -> list[str]:
    columns = range(notation.start.game.cols)
    if notation.is_lettered:
        return [chr(ord("a") + col) for col in columns]
    return [str(col + notation.one_based) for col in columns]
