"""Values and results in words, which always say whose win it is."""

from typing import TYPE_CHECKING

from c3.solver.games.notation import format_move
from c3.solver.games.verdicts import counted as counted
from c3.solver.games.verdicts import describe_score as describe_score
from c3.solver.games.verdicts import describe_value as describe_value

if TYPE_CHECKING:
    from c3.solver.matches.records import Record
    from c3.solver.matches.review import Reviewed


def describe_mistake(item: "Reviewed") -> str:
    assert item.before and item.after
    game = item.position.game
    return (
        f"{item.position.to_move} played {format_move(item.move)}; "
        f"best was {' or '.join(map(format_move, item.best))}. Cost {item.cost}: "
        f'"{describe_score(game, item.before.score)}" became '
        f'"{describe_score(game, item.after.score)}".'
    )


def describe_players(record: "Record") -> str:
    first, second = zip(record.names, record.start.game.tokens, strict=True)
    return "{} ({}) against {} ({})".format(*first, *second)


def describe_result(record: "Record", tokens: tuple[str, str] | None = None) -> str:
    end = record.end
    if record.winner is None and record.ending != "played":
        return f"both forfeit ({record.ending}): {record.detail}"
    if record.winner is None:
        return "a draw" if end.is_over else "unfinished"
    winner, loser = (
        f"{record.names[side]} ({(tokens or end.game.tokens)[side]})"
        for side in (record.winner, 1 - record.winner)
    )
    if record.ending != "played":
        return f"{winner} wins, since {loser} forfeits ({record.ending}): {record.detail}"
    return f"{winner} wins" + f" by {abs(end.score)}" * end.game.rule_set.has_margin


def sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."
