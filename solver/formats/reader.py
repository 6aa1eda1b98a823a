"""The one reader of positions. It answers if the input has one likely meaning, and else refuses.

`cells` finds what the input holds, and `meaning` which positions that may be. A refusal names the
settings that select each of them, and every such remedy has been tried.
"""

from collections.abc import Iterator
from itertools import chain, pairwise, product
from typing import Any, SupportsIndex

from c3.solver.errors import InputError, NotationError, Retry, Setting
from c3.solver.formats.grids import CONNECT_4_SIZE, is_board
from c3.solver.formats.marks import legends, unnumbered
from c3.solver.formats.meaning import UNCLEAR_EMPTY, UNCLEAR_GAME, Option, Options, plain_array
from c3.solver.formats.request import Cells, Content, Reading, Settings
from c3.solver.games import notation
from c3.solver.games.board import Board
from c3.solver.games.catalogue import CONNECT, MAX_SIDE, MIN_SIDE, TICTACTOE, WALLS, rules_named
from c3.solver.games.game import Game
from c3.solver.games.position import Position
from c3.solver.system.arguments import refusal, whole_number

PositionSpec = Position | Board | str | Any  # Or whatever else `parse` reads, such as an array.
Changes = dict[str, Any]  # To the settings.

ADVICE = "; it reads with "  # In a refusal, it parts the cause from the remedies.
MOST_REMEDIES = 4


def parse(
    board: object,
    game: str | Game | None = None,
    *,
    rows: SupportsIndex | None = None,
    cols: SupportsIndex | None = None,
    connect: SupportsIndex | None = None,
    one_based: bool = False,
    first: str | SupportsIndex | None = None,
    by_columns: bool = False,
) -> Position:
    """The position that text, a list of moves, nested lists or an array spells."""
    if not (game is None or isinstance(game, str | Game)):
        raise refusal("game", "a Game or its name", game)
    if not (first is None or isinstance(first, str) or hasattr(first, "__index__")):
        raise refusal("first", "a token", first)
    name, layout = (game.name, game) if isinstance(game, Game) else (game, None)
    given = {"rows": rows, "cols": cols, "connect": connect}
    sizes = {key: whole_number(key, value) for key, value in given.items() if value is not None}
    for key, switch in (("one_based", one_based), ("by_columns", by_columns)):
        if getattr(switch, "ndim", 0) or switch not in (None, False, True):
            raise refusal(key, "True or False", switch)
    settings = Settings(name, one_based=bool(one_based), layout=layout, by_columns=bool(by_columns))
    first = None if first is None else str(first)
    return read(board, settings.changed({**sizes, "first": first})).position


def as_position(position: PositionSpec, game: str | None = None, **settings: Any) -> Position:
    """A public call's argument."""
    if isinstance(position, Position):
        return position
    if isinstance(position, Board):
        return position.position()
    if position is None:
        raise refusal("position", "a Position, a Board, or what `parse` reads", position)
    return parse(position, game, **settings)


def read(board: object, settings: Settings) -> Reading:
    """The position that a board spells, which a game can reach, and how it was understood."""
    settings = _tidied(settings)
    if reading := plain_array(board, settings):
        return reading
    content, settings = _understood(board, settings)
    options = Options(content, settings)
    if reading := _of_chosen_game(content, settings, options) or _only(options):
        return reading
    if options.legal:
        readings = [option.reading for option in options.legal]
        error: InputError = NotationError(_doubt(options.legal))
    else:
        readings, error = _near_misses(content, settings), options.errors[0]
    remedies = list(dict.fromkeys(_remedies(content, settings, readings[: 2 * MOST_REMEDIES])))
    listed = [part for remedy in remedies[:MOST_REMEDIES] for part in (" or ", remedy)]
    raise type(error)(error, ADVICE, *listed[1:]) if remedies else error


def read_moves(board: object, settings: Settings) -> notation.MoveList:
    """The game that a list of moves spells, in any form that `read` takes."""
    reading = read(board, settings)
    if reading.history is None:
        raise NotationError("this is a board, which does not show the order of its moves")
    content, positions = _understood(board, settings)[0], [*reading.history, reading.position]
    moves = [one.move_into(one.filled ^ two.filled) for one, two in pairwise(positions)]
    has_cells = not reading.position.game.rule_set.moves_are_columns
    numbers_cells = has_cells and len(content.numbers or ()) == len(moves)
    style = reading.tokens, reading.one_based, bool(content.lettered), numbers_cells
    return notation.MoveList(positions[0], moves, *style)


def try_reading(board: object, settings: Settings) -> Reading | None:
    try:
        return _only(Options(*_understood(board, _tidied(settings))))
    except InputError:
        return None


def _tidied(settings: Settings) -> Settings:
    if settings.game is not None:
        rule_set, connect = rules_named(settings.game, settings.connect)
        settings = settings._replace(game=rule_set.name, connect=connect)
    if layout := settings.layout:
        fixed = layout.name, layout.rows, layout.cols, layout.connect
        given = (mine or its for mine, its in zip(settings[:4], fixed, strict=True))
        settings = Settings._make((*given, *settings[4:]))
    return settings


def _understood(board: object, settings: Settings) -> tuple[Content, Settings]:
    if isinstance(board, str) and settings.column is None:
        label, board = notation.split_label(board)
        if label:
            rule_set, line = rules_named(label, settings.connect)
            if settings.game not in (None, rule_set.name):
                raise NotationError(
                    f"the position is {label}, which ", Setting("game"), " contradicts"
                )
            settings = settings._replace(game=rule_set.name, connect=line)
        if content := _own_content(board):
            return content, settings
    from c3.solver.formats import cells  # Imported late: c3's own notation needs none of it.

    return cells.content_of(board, column=settings.column), settings


def _own_content(text: str) -> Content | None:
    """c3's own notation, where it can be nothing else. `cells` finds it in all other cases."""
    if len(text) > notation.MAX_POSITION_LENGTH:
        return None
    if (grid := notation.own_grid(text)) and is_board(grid):
        return Content([Cells(grid, "own")])
    may_be_cells = len(text) == 9 or (len(text) > 9 and max(text) <= "2")
    is_columns = text.isascii() and text.isdigit() and not may_be_cells
    return Content(columns=text) if is_columns else None


def _only(options: Options) -> Reading | None:
    """The reading, if there is no doubt of it."""
    is_one = len({option.reading[:2] for option in options.legal}) == 1
    return options.legal[0].reading if is_one and not any(o.doubt for o in options.legal) else None


def _of_chosen_game(content: Content, settings: Settings, options: Options) -> Reading | None:
    """The explorer's game, for moves on its board and for cells that may be of its kind."""
    chosen, said = settings.chosen, content.facts.added_to(settings)
    if chosen is None or said.names_a_board or content.facts.title or content.facts.sides:
        return None
    if content.pairs and chosen.rule_set.moves_are_columns:
        return None
    told = settings._replace(game=chosen.name, connect=chosen.connect)
    layout = chosen if content.has_moves or not content.layouts else None
    on_its_board = told._replace(rows=chosen.rows, cols=chosen.cols, layout=layout)
    usual = [option.reading.position for option in options.legal]
    is_alike = any(one.game.rule_set is chosen.rule_set or not one.ply for one in usual)
    if (is_alike or not _only(options)) and (reading := _only(Options(content, on_its_board))):
        return reading
    is_likely = any(position.game.label == chosen.label for position in usual)
    return _only(Options(content, told)) if is_likely and not _only(options) else None


def _doubt(options: list[Option]) -> str:
    """Why none of some legal readings can be chosen."""
    readings = [option.reading for option in options]
    games = [reading.position.game for reading in readings]
    if len({reading.history is None for reading in readings}) > 1:
        return "these numbers may be cells or columns; a list of rows is cells, and 0021 is columns"
    if doubts := [option.doubt for option in options if option.doubt]:
        return doubts[0]
    if len(sizes := dict.fromkeys(f"{game.rows}x{game.cols}" for game in games)) > 1:
        return f"the board may be {' or '.join(sizes)}"
    pairs = {frozenset(reading.tokens) for reading in readings if reading.position.ply > 1}
    if len(pairs) > 1 or len({bool(game.walls) for game in games}) > 1:
        return UNCLEAR_EMPTY
    if len({game.name for game in games}) > 1:
        return UNCLEAR_GAME
    if len({reading.position.filled for reading in readings}) > 1:
        return "it is unclear which cell is where; give rows, with a dot in each empty cell"
    if len(lengths := sorted({str(game.connect) for game in games})) > 1:
        return f"the board does not show whether a line is {' or '.join(lengths)} long"
    one, two = readings[0].tokens
    return f"{one} and {two} have as many tokens each, so either may have begun"


def _near_misses(content: Content, settings: Settings) -> list[Reading]:
    """What the input means after the fewest changes that correct a likely slip."""
    said = content.facts.added_to(settings)
    games: list[Changes] = []
    farthest = max(chain(*content.pairs)) if content.pairs else MAX_SIDE
    if said.connect is None and farthest >= MIN_SIDE:
        games.append({"connect": 4})
    if said.game is None:
        others = (TICTACTOE, CONNECT, WALLS) if content.pairs else (TICTACTOE,)
        games += ({"game": one.name} for one in others if one is not WALLS or farthest > MIN_SIDE)
    ways: list[Changes] = [{"one_based": True}] if content.has_moves else []
    for cells in content.layouts[:1]:
        for legend in legends(unnumbered(list(chain(*cells.rows))))[:1]:
            ways += ({"first": token} for token in legend.tokens)
    by_columns = [{"by_columns": True}] if content.layouts and not content.has_moves else []
    doubles = [one | two for one, two in product([*games, *by_columns], ways)]
    for slips in ([*games, *ways, *by_columns], doubles):
        options = chain(*(Options(content, settings.changed(slip)).legal for slip in slips))
        if readings := [option.reading for option in options if _is_likely(option.reading)]:
            return readings
    return []


def _is_likely(reading: Reading) -> bool:
    """Advice must not lead to some third game, merely because the cells happen to fit it."""
    game = reading.position.game
    if game[:2] == CONNECT_4_SIZE:
        return game.rule_set is CONNECT
    return game.connect <= min(game.rows, game.cols) and not reading.settings.by_columns


def _remedies(content: Content, settings: Settings, readings: list[Reading]) -> Iterator[Retry]:
    """For each reading, the fewest settings that select it. What sets it apart is always named."""
    said, games = content.facts.added_to(settings), [one.position.game for one in readings]

    def selects(changes: Changes, wanted: Reading) -> bool:
        found = _only(Options(content, settings.changed(changes))) if changes else None
        return found is not None and found[:2] == wanted[:2]

    for reading, game in zip(readings, games, strict=True):
        full = reading.settings._replace(game=game.name, rows=game.rows, cols=game.cols)
        full = full._replace(connect=game.connect, first=reading.tokens[0])
        changes = {
            key: value for key, value in full._asdict().items() if value != getattr(said, key)
        }
        if not selects(changes, reading):
            continue
        alike = [one.position.game for one in readings if one.one_based == reading.one_based]
        lines = {other.connect for other in alike if other.name == game.name}
        # Of the two settings that can each name a game, the one that is tried last stays.
        is_by_line = all(other.name == game.name for other in games) and lines != {3}
        last = ("game", "connect") if is_by_line else ("connect", "game")
        for name in ("first", "cols", "rows", *(last if len(lines) == 1 else ["game"])):
            fewer = {key: value for key, value in changes.items() if key != name}
            if name in changes and selects(fewer, reading):
                changes = fewer
        yield Retry(**changes)
