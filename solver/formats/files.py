"""Finding the boards in a file: one to a line, a column of a table, JSON, or drawings.

A file streams, so its kind is judged by its head: as much as could be read without waiting.
"""

import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby, islice
from typing import TextIO

from c3.solver.errors import InputError, NotationError, Retry, Setting
from c3.solver.formats import facts
from c3.solver.formats.cells import MAX_BOARD_LENGTH, content_of
from c3.solver.formats.drawings import MAX_LINES
from c3.solver.formats.grids import CONNECT_4_SIZE, is_board, size_of
from c3.solver.formats.marks import WORDS, as_mark, is_number
from c3.solver.formats.meaning import Options
from c3.solver.formats.reader import ADVICE, try_reading
from c3.solver.formats.request import Content, Facts, Settings
from c3.solver.games import notation
from c3.solver.games.catalogue import CONNECT, MAX_SIDE, MIN_SIDE, TICTACTOE
from c3.solver.system.items import numbered_lines

Lines = Iterator[tuple[int, str]]  # Numbered, with their line breaks.
Boards = Iterator[tuple[int, object]]  # In place of a board there may be an InputError.

MOST_TITLE_LINES = 20
MAX_JSON_LENGTH = 1 << 26  # Indented JSON is read whole.

_BOARD_COLUMNS = ("position", "board")
_EXPORT_COLUMNS = {"position", "to_move", "score", "plies", "best"}
_NOT_JSON = re.compile(r"^(?:```|//).*", re.MULTILINE)  # A fence or a comment around it.
_SCORED = re.compile(r"([0-9]*) +(-?[0-9]{1,2})")  # Columns, and another solver's score.


def boards_in(head: str, file: TextIO, settings: Settings) -> Boards:
    """Each board, with the number of its first line."""
    top = re.split(r"\r\n?|\n", head)
    filled = [line for line in top if not _is_blank(line)]
    if _is_json_document([line for line in filled if not _NOT_JSON.fullmatch(line)], settings):
        if len(text := file.read(MAX_JSON_LENGTH + 1)) > MAX_JSON_LENGTH:
            raise NotationError(
                f"JSON has at most {MAX_JSON_LENGTH:,} characters; give each board a line"
            )
        if boards := _in_json(_NOT_JSON.sub("", text), settings):
            return iter(boards)
        file = io.StringIO(text)
    lines = numbered_lines(file, notation.MAX_ITEM_LENGTH)
    if filled and (grid := notation.own_grid(filled[0])) and is_board(grid):
        return _one_to_a_line(lines, filled, settings)
    for at, line in enumerate(top[:MOST_TITLE_LINES]):
        if delimiter := _delimiter_of_header(line):
            return _table(islice(lines, at, None), delimiter, settings, top[:at], top[at + 1 :])
        if not _is_blank(line) and try_reading(line.strip(), settings):
            break
    paragraphs = [
        str(text) for _, text in islice(_paragraphs(enumerate(f"{line}\n" for line in top)), 2)
    ]
    if len(top) <= MAX_LINES and _is_drawing(top, settings):
        repeats = len(paragraphs) > 1 and _is_drawing(paragraphs[0].split("\n"), settings)
        return _paragraphs(lines) if repeats else _whole(lines)
    if any(_is_drawing(paragraph.split("\n"), settings) for paragraph in paragraphs):
        return _paragraphs(lines)
    if any(line.strip() in ("[", "{", "[{") for line in filled):  # Its lines would pass for moves.
        raise NotationError("brackets that span many lines must be JSON, with no words around it")
    return _one_to_a_line(lines, filled, settings)


def _is_blank(line: str) -> bool:
    """A spreadsheet's empty row is blank too, and so is Markdown's fence."""
    return re.fullmatch(r"""[\s,;"]*+|```\w*+[\s,;]*+""", line) is not None


# Lines


def _one_to_a_line(lines: Lines, head: list[str], settings: Settings) -> Boards:
    has_scores = settings.connect is not None and any(_is_surely_scored(line) for line in head)
    for number, line in lines:
        if _is_blank(line):
            continue
        text = line.rstrip("\n")
        scored = None
        if settings.connect and len(text) <= notation.MAX_POSITION_LENGTH:
            has_scores = has_scores or _is_surely_scored(text)
            scored = _SCORED.fullmatch(text.rstrip()) or _SCORED.fullmatch(text.strip())
        is_flat = re.fullmatch(r"(?:[^\W\d_]|\s)++", text)  # Its first or last cell may be blank.
        is_too_long = len(text) > notation.MAX_ITEM_LENGTH
        if has_scores and scored:
            yield number, scored[1]
        else:
            yield number, text if is_flat or is_too_long else text.strip()


def _is_surely_scored(line: str) -> bool:
    """`5 1` may be two columns, but `555 1` and `5 -1` are columns and a score."""
    match = _SCORED.fullmatch(line.rstrip()[: notation.MAX_POSITION_LENGTH])
    numbers = match.groups() if match else ()
    return any(not 0 <= int(number or 0) <= MAX_SIDE or len(number) > 2 for number in numbers)


# JSON


def _is_json_document(filled: list[str], settings: Settings) -> bool:
    """As against a value on each line, which can be answered as it comes."""
    first = filled[0].strip() if filled else ""
    if not first.startswith(("[", "{")):
        return False
    is_open = sum(map(first.count, "[{")) > sum(map(first.count, "]}"))
    holds_lists = re.match(r"""\[\s*+[\[{"]|\{\s*+"\w*+"\s*+:\s*+\[\s*+[\[{"]""", first)
    return is_open or bool(len(filled) == 1 and holds_lists and not try_reading(first, settings))


def _in_json(text: str, settings: Settings) -> list[tuple[int, object]]:
    """The boards in a series of JSON values. There are none if the text is not JSON."""
    decode, gap = json.JSONDecoder().raw_decode, re.compile(r"[\s,]*+")
    found: list[tuple[int, object]] = []  # With the offset of each.

    def skip(at: int) -> int:
        return gap.match(text, at).end()  # type: ignore[union-attr]

    at = skip(0)
    try:
        while at < len(text):
            value, end = decode(text, at)
            if isinstance(value, dict) and list(value) in (["boards"], ["positions"]):
                [value] = value.values()
            if _is_list_of_boards(value, settings):
                at = text.index("[", at) + 1
                for item in value:
                    found.append((at := skip(at), item))
                    at = decode(text, at)[1]
            else:
                found.append((at, value))
            at = skip(end)
    except (ValueError, RecursionError) as error:
        if len(found) <= 1 and not re.match(r'\s*+\[\s*+\{\s*+"', text):
            return []
        line, cause = getattr(error, "lineno", 1), getattr(error, "msg", "too deep or too long")
        raise NotationError(f"line {line} is not JSON: {cause}") from None

    numbered, line, counted = [], 1, 0
    for offset, board in found:
        line, counted = line + text.count("\n", counted, offset), offset
        numbered.append((line, board))
    return numbered


def _is_list_of_boards(value: object, settings: Settings) -> bool:
    """As against the rows, the cells or the moves of one board."""
    if not isinstance(value, list) or try_reading(value, settings):
        return False
    if any(isinstance(item, dict) for item in value):
        return True
    with suppress(InputError):
        holds_texts = any(isinstance(item, str) for item in value)
        if not holds_texts and Options(content_of(value), Settings()).legal:
            return False
    return any(map(_could_be_board, value))


def _could_be_board(item: object) -> bool:
    if isinstance(item, list):
        holds_rows = any(isinstance(one, list | str) and len(one) >= MIN_SIDE for one in item)
        return holds_rows or len(item) >= MIN_SIDE**2
    return isinstance(item, str) and len(item) > 1 and as_mark(item) not in WORDS


# Tables


def _delimiter_of_header(line: str) -> str | None:
    for delimiter in ",;\t|":
        with suppress(csv.Error):
            if set(_BOARD_COLUMNS).intersection(_names(line, delimiter)):
                return delimiter
    return None


def _names(header: str, delimiter: str) -> list[str]:
    return list(map(_name, next(csv.reader([header], delimiter=delimiter))))


def _name(field: str) -> str:
    return field.strip().strip("\"'").lower()


def _table(
    lines: Lines, delimiter: str, settings: Settings, titles: list[str], head: list[str]
) -> Boards:
    """The other columns of a row, and a title above the header, may tell of the game."""
    start, header = next(lines)
    names = _names(header, delimiter)
    column = next(name for name in _BOARD_COLUMNS if name in names)
    if names.count(column) > 1:
        raise NotationError(f"two columns are named {column}")
    said = Facts()
    for title in titles:
        if facts.is_caption(title):
            said = said.merged(facts.in_caption(title.strip(delimiter + '" ')))
    is_bare_export = (
        _EXPORT_COLUMNS.issubset(names) and "game" not in names and not (said.game or said.title)
    )
    shows_a_win = any(re.search(r"[,;\t]-?1[,;\t][0-9]+[,;\t]", line) for line in head)

    def content_in(fields: list[str]) -> Content:
        if len(names) == 1:
            return content_of(delimiter.join(fields)).with_facts(said)
        if "".join(fields[len(names) :]).strip():
            raise NotationError("the row has more fields than the header; quote its commas")
        row = {name: field for name, field in zip(names, fields, strict=False) if field.strip()}
        if column not in row:
            raise NotationError(f"the row has no {column}")
        board, stated = facts.in_object(row, is_table_row=True)
        if is_bare_export:
            stated = stated.merged(_game_of_export(row, settings, shows_a_win))
        return content_of(board).with_facts(stated.merged(said))

    rows = csv.reader((line for _, line in lines), delimiter=delimiter, skipinitialspace=True)
    while True:
        number = start + rows.line_num + 1
        board: Content | InputError
        try:
            fields = next(rows, None)
            if fields is None:
                return
            if _is_blank("".join(fields).strip(" |:-")) or list(map(_name, fields)) == names:
                continue
            board = content_in(fields)
        except csv.Error as error:
            board = NotationError(f"this is no row of a table: {error}")
        except InputError as error:
            board = error
        yield number, board


def _game_of_export(row: dict[str, str], settings: Settings, shows_a_win: bool) -> Facts:
    """An export without the column `game` is of the game that the settings would export."""
    if settings.game not in (None, CONNECT.name):
        return Facts()
    grid, rest = row["position"].strip().split("/"), row.get("to_move", "") + row.get("best", "")
    is_connect = not re.search("[XW,]", row["position"] + rest)
    has_size = (len(grid), len(grid[0])) == (settings.rows or MIN_SIDE, settings.cols or MIN_SIDE)
    has_line = settings.rows or settings.cols or shows_a_win  # On 3x3, only lines of 3 can win.
    if is_connect and (settings.connect or (has_size and has_line)):
        return Facts(CONNECT.name, connect=settings.connect or CONNECT.usual_connect)
    cause = "this export has no column `game`, so give its "
    raise NotationError(cause, Setting("game"), " and ", Setting("connect"))


# Drawings


def _is_drawing(lines: list[str], settings: Settings) -> bool:
    """Whether some lines are one board, rather than one each."""
    filled = [line.strip() for line in lines if not _is_blank(line)]
    text = "\n".join(lines)
    if len(filled) < MIN_SIDE or len(text) > MAX_BOARD_LENGTH:
        return False
    if filled[0] == "{" or (filled[0].startswith("{") and filled[0][-1] in ",["):
        return filled[-1].endswith("}")
    try:
        content = content_of(text)
    except InputError as error:  # A board with a caption that is not understood is still one.
        return "caption" in str(error) and not any(try_reading(line, settings) for line in filled)
    alone = [try_reading(line, settings) is not None for line in filled]
    grid = content.layouts[0].rows if content.layouts else []
    if not is_board(grid):
        return not any(alone) and try_reading(text, settings) is not None
    if not (any(alone) and all(map(is_number, chain(*grid)))):
        return not all(alone)

    # Rows of numbers, some of which are lists of columns too.
    size = size_of(grid)
    is_square_board = size[0] == size[1] and try_reading(
        text, settings._replace(game=TICTACTOE.name)
    )
    if not all(alone):
        return bool(is_square_board) or size == CONNECT_4_SIZE
    if is_square_board and settings.names_no_game:
        cause = "each line may be a list of columns, or the lines one board"
        raise NotationError(
            cause, ADVICE, Retry(game=CONNECT.name), " or ", Retry(game=TICTACTOE.name)
        )
    return False


def _whole(lines: Lines) -> Boards:
    yield 1, "".join(line for _, line in islice(lines, MAX_LINES))
    yield from _paragraphs(lines)


def _paragraphs(lines: Lines) -> Boards:
    """Words that stand alone are the caption of the boards below, up to the next such words."""
    caption, boards_under_it = "", 0
    for is_gap, group in groupby(lines, lambda line: not line[1].strip("\r\n")):
        number, first = next(group)
        paragraph = [first, *(line for _, line in islice(group, MAX_LINES))]
        filled = [line for line in paragraph if not _is_blank(line)]
        if is_gap or not filled:
            continue
        if not all(map(facts.is_caption, filled)):
            yield number, caption + "".join(paragraph)
            boards_under_it += 1
        elif boards_under_it and any(map(facts.names_a_player, filled)):
            yield number, NotationError("these words may be of either board; join them to theirs")
        else:
            kept = "" if boards_under_it else caption[-MAX_BOARD_LENGTH:]
            caption, boards_under_it = kept + "".join(filled), 0
