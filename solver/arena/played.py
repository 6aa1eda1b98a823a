"""Games that users bring to a review: records, lists of moves, Kaggle episodes, and their files."""

import json
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from c3.solver.arena.episodes import is_episode, record_of_episode
from c3.solver.arena.records import Record, parse_record, record_of
from c3.solver.errors import InputError, Setting
from c3.solver.formats.reader import read_moves
from c3.solver.formats.request import Reading, Settings
from c3.solver.games.catalogue import rules_named
from c3.solver.games.game import Game
from c3.solver.games.notation import MAX_ITEM_LENGTH, MoveList, parse_move, play_moves
from c3.solver.system.arguments import as_path, paths_as_input, refusal, whole_number
from c3.solver.system.items import checked_item, numbered_lines, opened

MAX_EPISODES_LENGTH = 1 << 26  # A file of them is read whole.

_FILE_NAME = re.compile(r"[^:?=]*\.[A-Za-z]{3,5}")
_BETWEEN_EPISODES = re.compile(r"[\s,\[\]]*")  # They may be a list, or one to a line.


class Played(NamedTuple):
    record: Record
    notation: MoveList  # The user's tokens and numbering.
    is_record: bool = False  # It came as one of c3's own.


def names_a_file(text: str) -> bool:
    """As against a list of moves, which never ends as the name of a file does."""
    return os.path.exists(text) or bool(_FILE_NAME.fullmatch(text))  # noqa: PTH110 (never raises)


def settings_of(
    game: str | Game | None,
    rows: int | None,
    cols: int | None,
    connect: int | None,
    one_based: bool,
) -> Settings:
    """A public call's arguments."""
    if not isinstance(game, str | Game | None):
        raise refusal("game", "a Game or its name", game)
    sizes = {"rows": rows, "cols": cols, "connect": connect}
    rows, cols, connect = (None if n is None else whole_number(key, n) for key, n in sizes.items())
    name, layout = (game.name, game) if isinstance(game, Game) else (game, None)
    return Settings(name, rows, cols, connect, bool(one_based), layout=layout)


def one_game(given: object, settings: Settings) -> Played:
    """What `as_played` takes, or a file that holds one game."""
    if given is None or (isinstance(given, list) and given and isinstance(given[0], Record)):
        raise refusal("record", "one game", given)
    if not (isinstance(given, os.PathLike) or (isinstance(given, str) and names_a_file(given))):
        return as_played(given, settings)
    with paths_as_input():
        games = [game for _, game in islice(games_in(as_path("record", given), settings), 2)]
    if games and isinstance(games[0], InputError):
        raise games[0]
    if len(games) != 1:
        raise InputError(f"{given} must hold one game, but holds {'more' if games else 'none'}")
    assert isinstance(games[0], Played)
    return games[0]


def as_played(game: object, settings: Settings) -> Played:
    """A `Record`, an episode as a dictionary, or a list of moves in any form."""
    if isinstance(game, Record):
        return _on_its_own_board(game, settings)._replace(is_record=True)
    if is_episode(game) and isinstance(game, dict):
        return _on_its_own_board(record_of_episode(game), settings)
    moves = read_moves(game, settings)
    return Played(record_of(moves.start, moves.moves), moves)


def played_from(start: Reading, text: str) -> Played:
    """Moves that follow a position, with a space between each two."""
    moves = [parse_move(word, start.position.game, start.one_based) for word in text.split()]
    play_moves(start.position, moves, start.one_based)
    notation = MoveList(start.position, moves, start.tokens, start.one_based)
    return Played(record_of(start.position, moves), notation)


def _on_its_own_board(record: Record, settings: Settings) -> Played:
    game = record.start.game
    given = settings._asdict()
    if settings.game:
        rule_set, given["connect"] = rules_named(settings.game, settings.connect)
        given["game"] = rule_set.name
    own = {"game": game.name, "rows": game.rows, "cols": game.cols, "connect": game.connect}
    for name, value in own.items():
        if given[name] not in (None, value):
            raise InputError(f"the game is {game}, which ", Setting(name), " contradicts")
    return Played(record, MoveList(record.start, record.moves, game.tokens, settings.one_based))


def games_in(source: Path | int, settings: Settings) -> Iterator[tuple[int, Played | InputError]]:
    """Each game of a file or descriptor, or what is wrong with it, by its first line."""
    with opened(source) as (head, file):
        holds_records = '"format"' in head or '"start"' in head
        holds_episodes = '"steps"' in head or '"configuration"' in head
        items: Iterator[tuple[int, object]]
        if holds_episodes and not holds_records:
            items = _episodes_in(file)
        elif holds_records:
            lines = numbered_lines(file, MAX_ITEM_LENGTH)
            items = ((number, line) for number, line in lines if line.strip().strip(',;"'))
        else:
            from c3.solver.formats.files import boards_in  # Slow to load.

            items = boards_in(head, file, settings)
        for number, item in items:
            try:
                if isinstance(item, InputError):
                    raise item
                if isinstance(item, str):
                    text = checked_item(item, MAX_ITEM_LENGTH)
                    item = parse_record(text) if holds_records else text
                game: Played | InputError = as_played(item, settings)
            except InputError as error:
                game = error
            yield number, game


def _episodes_in(file: TextIO) -> Iterator[tuple[int, object]]:
    if len(text := file.read(MAX_EPISODES_LENGTH + 1)) > MAX_EPISODES_LENGTH:
        raise InputError(f"a file of episodes has at most {MAX_EPISODES_LENGTH:,} characters")
    decoder, line, last, end = json.JSONDecoder(), 1, 0, 0
    while (gap := _BETWEEN_EPISODES.match(text, end)) and (start := gap.end()) < len(text):
        line, last = line + text.count("\n", last, start), start
        try:
            episode, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not a whole Kaggle episode in JSON ({error})") from None
        yield line, episode if is_episode(episode) else InputError('an episode needs its "steps"')
