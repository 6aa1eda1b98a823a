"""Finding the boards in a file: one to a line, the rows of a table, JSON, or drawings.

A file streams, so its kind is judged by its head: as much as could be read without waiting.
"""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby, islice
from typing import TextIO

from c3.solver.errors import InputError, NotationError, Retry, quoted
from c3.solver.formats import captions, tables
from c3.solver.formats.cells import MAX_BOARD_LENGTH, content_of
from c3.solver.formats.drawings import MAX_LINES
from c3.solver.formats.grids import CONNECT_4_SIZE, is_board, size_of
from c3.solver.formats.marks import as_mark, is_cell, is_number
from c3.solver.formats.meaning import Options
from c3.solver.formats.reader import ADVICE, try_reading
from c3.solver.formats.request import Facts, Settings, StrayLineError
from c3.solver.games import notation
from c3.solver.games.catalogue import MAX_SIDE, MIN_SIDE, TICTACTOE
from c3.solver.system.items import numbered_lines

Lines = Iterator[tuple[int, str]]  # Numbered, with their line breaks.
Boards = Iterator[tuple[int, object]]  # In place of a board there may be an InputError.

MOST_TITLE_LINES = 20
MOST_LINES_TRIED = 50  # To see how a file counts its columns.
MAX_JSON_LENGTH = 1 << 26  # Indented JSON is read whole.

_NOT_JSON = re.compile(r"^(?:```|//).*", re.MULTILINE)  # A fence or a comment around it.
_NO_GAP = re.compile(r"[^\s,]")
_SCORED = re.compile(r" {0,9}([0-9]*+) ++(-?[0-9]{1,2})\s*+")  # Columns, and a solver's score.


def boards_in(head: str, file: TextIO, settings: Settings) -> Boards:
    """Each board, with the number of its first line."""
    top = re.split(r"\r\n?|\n", head)
    filled = [line for line in top if not _is_blank(line)]
    if _is_json_document([line for line in filled if not _NOT_JSON.fullmatch(line)], settings):
        if len(text := file.read(MAX_JSON_LENGTH + 1)) > MAX_JSON_LENGTH:
            raise NotationError(f"JSON has at most {MAX_JSON_LENGTH:,} characters; use JSON lines")
        if boards := _in_json(_NOT_JSON.sub("", text), settings):
            return iter(boards)
        file = io.StringIO(text)
    lines = numbered_lines(file, notation.MAX_ITEM_LENGTH)
    for at, line in enumerate(top[:MOST_TITLE_LINES]):
        if separator := tables.separator_of_header(line, settings):
            return tables.boards_in_table((line for _, line in lines), separator, at + 1, settings)
        if not _is_blank(line) and try_reading(line.strip(), settings):
            break
    if settings.column is not None and filled and "{" not in head:
        raise NotationError(f"the file has no column {quoted(settings.column)}")
    are_grids = [is_board(notation.own_grid(line) or []) for line in filled[:2]]
    if are_grids == [True, True] or any(map(_is_surely_scored, filled)):
        return _one_to_a_line(lines, filled, settings)
    first_two = islice(_paragraphs(enumerate(f"{line}\n" for line in top)), 2)
    are_drawings = [_is_drawing(str(text).split("\n"), settings) for _, text in first_two]
    if not (len(are_drawings) == 2 and are_drawings[0]) and _is_drawing(top, settings):
        whole = "".join(line for _, line in islice(lines, 2 * MAX_LINES))
        return chain([(1, whole)], _paragraphs(lines))
    if any(are_drawings):
        return _paragraphs(lines)
    if any(line.strip() in ("[", "{", "[{") for line in filled):  # Its lines would pass for moves.
        raise NotationError("brackets that span many lines must be JSON, with no words around it")
    return _one_to_a_line(lines, filled, settings)


def _is_blank(line: str) -> bool:
    """A spreadsheet's empty row is blank too, and so is Markdown's fence."""
    return re.fullmatch(r"""[\s,;"]*+|```\w*+[\s,;]*+""", line) is not None


# Lines


def _one_to_a_line(lines: Lines, head: list[str], settings: Settings) -> Boards:
    has_scores, caption, is_at_top = any(map(_is_surely_scored, head)), "", True
    if settings.connect and has_scores and not settings.one_based:
        _check_counts_from_0(head[:MOST_LINES_TRIED], settings)
    for number, line in lines:
        if _is_blank(text := line.rstrip("\n")):
            continue
        if is_at_top and (said := captions.in_caption(text)) is not None:
            caption += line if said != Facts() else ""  # It speaks for every board.
            continue
        is_at_top = False
        has_scores = has_scores or _is_surely_scored(text)
        if settings.connect and has_scores and (scored := _SCORED.fullmatch(text)):
            text = scored[1]
        is_flat = re.fullmatch(r"(?:[^\W\d_]|\s)++", text)  # A cell at an end may be blank.
        is_whole = is_flat or len(text) > notation.MAX_ITEM_LENGTH
        yield number, caption + (text if is_whole else text.strip())


def _check_counts_from_0(head: list[str], settings: Settings) -> None:
    """A solver's file counts one way, so its lines that read both ways are misread too."""
    games = [scored[1] for scored in map(_SCORED.fullmatch, head) if scored]
    from_1 = settings._replace(one_based=True)
    if all(try_reading(game, from_1) for game in games) and not all(
        try_reading(game, settings) for game in games
    ):
        raise NotationError("this file counts its columns from 1", ADVICE, Retry(one_based=True))


def _is_surely_scored(line: str) -> bool:
    """`5 1` may be two columns, but `555 1` and `5 -1` are columns and a score."""
    numbers = match.groups() if (match := _SCORED.fullmatch(line)) else ()
    return any(len(number) > 2 or not 0 <= int(number or 0) <= MAX_SIDE for number in numbers)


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
    decode, found = json.JSONDecoder().raw_decode, []
    line, counted = 1, 0

    def skip(at: int) -> int:
        """The start of the next value. It keeps count of the lines up to there."""
        nonlocal line, counted
        start = next_value.start() if (next_value := _NO_GAP.search(text, at)) else len(text)
        line, counted = line + text.count("\n", counted, start), start
        return start

    at = 0
    try:
        while (at := skip(at)) < len(text):
            value, end = decode(text, at)
            if isinstance(value, dict) and list(value) in (["boards"], ["positions"]):
                [value] = value.values()
            is_list = _is_list_of_boards(value, settings)
            at = text.index("[", at) + 1 if is_list else at
            for item in value if is_list else [value]:
                at = decode(text, skip(at))[1]
                found.append((line, item))
            at = end
    except (ValueError, RecursionError) as error:
        if len(found) <= 1 and not re.match(r'\s*+\[\s*+\{\s*+"', text):
            return []
        line, cause = getattr(error, "lineno", 1), getattr(error, "msg", "too deep or too long")
        raise NotationError(f"line {line} is not JSON: {cause}") from None
    return found


def _is_list_of_boards(value: object, settings: Settings) -> bool:
    """As against the rows, the cells or the moves of one board."""
    if not isinstance(value, list) or try_reading(value, settings):
        return False
    with suppress(InputError):
        holds_texts = any(isinstance(item, str) for item in value)
        if not holds_texts and Options(content_of(value), Settings()).legal:
            return False
    return any(map(_could_be_board, value))


def _could_be_board(item: object) -> bool:
    if isinstance(item, list):
        holds_rows = any(isinstance(one, list | str) and len(one) >= MIN_SIDE for one in item)
        return holds_rows or len(item) >= MIN_SIDE**2
    return isinstance(item, dict) or (isinstance(item, str) and not is_cell(as_mark(item)))


# Drawings


def _is_drawing(lines: list[str], settings: Settings) -> bool:
    """Whether some lines are one board or one game, rather than one each."""
    filled = [line.strip() for line in lines if not _is_blank(line)]
    text = "\n".join(lines)
    if not 2 <= len(filled) <= MAX_LINES or len(text) > MAX_BOARD_LENGTH:
        return False
    if filled[0] == "{" or (filled[0].startswith("{") and filled[0][-1] in ",["):
        return filled[-1].endswith("}")
    bare = [line for line in filled if not _is_caption(line)]
    if bare[1:] and all(re.match(r"[0-9]+[.):]\s*\w\w?\b", line) for line in bare):
        return not bare[1].startswith("1.")  # A turn to a line, unless each starts a game.
    try:
        content = content_of(text)
    except StrayLineError as error:  # A board with a caption that is not understood is still one.
        return error.rest is not None and _is_drawing(error.rest.split("\n"), settings)
    except InputError:
        return False
    alone = [try_reading(line, settings) is not None for line in bare]
    grid = content.layouts[0].rows if content.layouts else []
    if len(bare) <= 1 or not is_board(grid):  # A line with a caption, a trimmed board, or moves.
        is_trimmed = any(cells.size_by == "trimmed" for cells in content.layouts)
        return len(bare) <= 1 or (not any(alone) and (is_trimmed or content.has_moves))
    if not (any(alone) and all(map(is_number, chain(*grid)))):
        return not all(alone)

    # Rows of numbers, some of which are lists of columns too.
    size, as_placed = size_of(grid), settings._replace(game=TICTACTOE.name)
    is_square_board = size[0] == size[1] and try_reading(text, as_placed) is not None
    if not all(alone):
        return is_square_board or size == CONNECT_4_SIZE
    if is_square_board and settings.names_no_game:
        cause = "each line may be a list of columns, or the lines one board"
        raise NotationError(cause, ADVICE, Retry(game="connect"), " or ", Retry(game="tictactoe"))
    return False


def _is_caption(line: str) -> bool:
    return captions.has_words(line) or captions.in_caption(line) is not None


def _paragraphs(lines: Lines) -> Boards:
    """Words that stand alone are the caption of the boards below, up to the next such words."""
    caption, above, start, has_boards, is_used = "", "", 0, False, True

    def is_between_boards(line: tuple[int, str]) -> bool:
        """A count, as in a log, or a blank line. Among blank cells, a line of spaces is a row."""
        nonlocal above
        above = line[1].strip() or above
        is_count = re.fullmatch(r"(?i)(board|game|move|turn) #?[0-9]+:?\s*", line[1])
        return bool(is_count) or not line[1].strip(None if re.search("[-|._0]", above) else "\r\n")

    for is_gap, group in groupby(lines, is_between_boards):
        number, first = next(group)
        paragraph = [first, *(line for _, line in islice(group, MAX_LINES))]
        filled = [line.strip() for line in paragraph if not _is_blank(line)]
        if is_gap or not filled:
            continue
        said = [captions.in_caption(line) or Facts() for line in filled]
        if not all(map(_is_caption, filled)):
            yield number, caption + "".join(paragraph)
            has_boards = is_used = True
        elif has_boards and any(one.mover or one.last_mover or one.first for one in said):
            yield number, NotationError("these words may be of either board; join them to theirs")
        else:
            caption = ("" if is_used else caption[-MAX_BOARD_LENGTH:]) + "".join(paragraph)
            start, is_used = number, False
    if not is_used and any(captions.in_caption(line) != Facts() for line in caption.splitlines()):
        yield start, NotationError("no board follows these words; join them to theirs")
