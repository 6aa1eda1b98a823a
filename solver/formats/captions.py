"""The words above and below a drawn board: they are no cells, but may tell of the game."""

import re

from c3.solver.errors import NotationError, quoted
from c3.solver.formats.marks import WORDS
from c3.solver.formats.wrappers import Facts
from c3.solver.games.catalogue import CONNECT, RULE_SETS, TICTACTOE, WALLS

_TITLES = {
    rule_set.title.format(connect=length).lower(): (rule_set.name, length)
    for rule_set in RULE_SETS.values()
    for length in rule_set.variants
} | {"connect four": (CONNECT.name, 4), "tic tac toe": (TICTACTOE.name, 3)}
_MOVER = re.compile(
    r"(\S+?)(?: to (?:move|play)|['\"]s (?:turn|move))\b"
    r"|(?:turn|to move|next|next player|current player): *(?:player )?(\S+)",
    re.IGNORECASE,
)
_PROMPT = re.compile(r">>>|> *$|(In |Out)\[[0-9]+]:|\[[0-9]+ rows x |\S+ won\b")
_OWN_LINE = re.compile(r"\s*[0-9](,[0-9])?: .*(wins|won|draw|proven)|Score: |Line [0-9]+: ")
_RUN_OF_CELLS = re.compile(r"(?:^|\s)(?:[-._XO#RY012🔴🟡⚪](?:,| *)){3,}(?:\s|$)", re.IGNORECASE)


def is_prose(line: str) -> bool:
    """Whether it has a word, as against a row of letters."""
    if _PROMPT.match(line) or line.strip().lower() in _TITLES:
        return True
    if line.count("|") > 1 or re.search(r"[\[(]\s*[\[(]|dtype=|^\s*[\[({]", line):
        return False
    words = set(re.findall("[a-z]{4,}", re.sub(r":\w+:|col(umn)? ?[0-9]", "", line.lower())))
    return any(len(set(word) - set("xow")) > 2 for word in words - WORDS)


def apart(lines: list[str]) -> tuple[list[str], Facts]:
    """The lines of the board, and what the others say."""
    if len(lines) == 1:
        return lines, Facts()
    prose = [at for at, line in enumerate(lines) if is_prose(line)]
    ends = zip([-1, *prose], [*prose, len(lines)], strict=True)
    stretches = [lines[start + 1 : end] for start, end in ends]
    boards = [part for part in stretches if sum(bool(line.strip()) for line in part) > 1]
    boards = boards or [part for part in stretches if re.search(r"[^\s=*-]", "".join(part))]
    if not boards:
        raise NotationError(f"there is no board in {quoted(chr(10).join(lines))}")
    if len(boards) > 1:
        raise NotationError("there are words between the rows, or more than one board")
    for line in (line for line in lines if line not in boards[0]):
        is_row = _RUN_OF_CELLS.search(line) and re.search(r"[^\s=*-]", line)
        if is_row and not _OWN_LINE.match(line):
            raise NotationError(f"{quoted(line)} may be a row of the board; take the words away")
    board = re.sub(r"^[=*-]+\n\n", "", "\n".join(boards[0]))  # A title's underline.
    return board.strip("\n").split("\n"), _facts_in([lines[at].strip() for at in prose])


def _facts_in(captions: list[str]) -> Facts:
    facts = Facts()
    for caption in captions:
        for title, (name, length) in _TITLES.items():
            if re.match(rf"\W*(welcome to )?{title}\b", caption.lower()):
                connect = length if RULE_SETS[name].has_variants else None
                facts = facts._replace(game=name, connect=connect)
        if re.fullmatch(r"Score: \S+ [0-9]+, \S+ [0-9]+", caption) and facts.game is None:
            facts = facts._replace(game=WALLS.name)
        if match := _MOVER.search(caption):
            facts = facts._replace(mover=(match[1] or match[2]).strip("().,!"))
    return facts


def with_style(facts: Facts, lines: list[str]) -> Facts:
    """c3 draws each game in its own way, which tells them apart even when the board is empty."""
    drawing = "\n".join(line.strip() for line in lines)
    if facts.game is not None:
        return facts
    if re.search(r"\|\n-{5,}\n[01] *[12] *[23][0-9 ]*$", drawing) and lines[-3].count("|") == 2:
        return facts._replace(game=CONNECT.name)
    if re.fullmatch(r"0 1 2\n0 \. \. \.\n1 \. \. \.\n2 \. \. \.", drawing):
        return facts._replace(game=TICTACTOE.name)
    return facts
