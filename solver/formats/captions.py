"""The lines of words around a board.

A line is left out only if c3 knows every word of it: a phrase that it understands, or a plain
title or prompt. Any other words are refused by name, since they may change the rules.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import reduce
from string import ascii_lowercase

from c3.solver.errors import NotationError
from c3.solver.formats.marks import WORDS
from c3.solver.formats.request import Facts, StrayLineError, facts_of
from c3.solver.games.catalogue import MIN_SIDE

MAX_CAPTIONS, MAX_CAPTION_LENGTH = 80, 300
MAX_ITEM_LINES = 800  # A list may have a line for each cell.
NUMBER_WORDS = {"three": 3, "four": 4, "five": 5, "six": 6, "seven": 7}

_NUMBER = r"(\d\d?|three|four|five|six|seven)\b"
_SIGN = r"""[^-\s:=,.!?()\[\]"'/>]"""  # One character that is not punctuation, such as X or #.
_PLAYER = rf"(?<![^\s(\[:=*])(-1|red|yellow|blue|green|black|white|{_SIGN})(?![\w-])"  # As a word.
_ANYONE = rf"({_PLAYER}|\b(you|computer|ai))"
_NAME = rf"\b(?!{_PLAYER})\w+"
_COUNT = r"\d{1,3}\b(?![ ,]*-?\d)"  # With more numbers after it, it may be a move or a cell.
_NOUNS = "boards?|games?|positions?|puzzle|problem|example|exercise|test|round|turn|move|step|ply"

# What c3 understands: the game, and what a sentence says of the one player that it names.
_GAMES = {
    "walls": r"^walls\b",
    "connect": rf"\bconnect[ _-]?{_NUMBER}",
    "tictactoe": r"\btic[ _-]?tac[ _-]?toe([3-7]\b)?|\bn[ao]ughts (?:and|&) crosses",
    "line": rf"\b{_NUMBER}(?:[ -]in[ -]a[ -](?:row|line)(?: wins)?| to win)|\blines of {_NUMBER}",
    "sides": r"\b(\d\d?) ?(?:rows )?(?:[x\u00d7]|by) ?(\d\d?)\b(?: columns)?",
}
_MOVES = "(to )?(move|play|go|turn)(s|es|d|ed)?"
_ROLES = {
    "first": rf"({_MOVES} )?first( move)?|to start|start(s|ed|er|ing player)|beg[ia]ns?",
    "last_mover": rf"{_MOVES} last$|(last|previous|final|after|just)( +{_MOVES})?( by)?",
    "mover": r"(move|play|go|turn)s?|next|(current|active) ?player|^player(?=:)|waiting|enter",
}
# The phrases that say nothing of the position, each under an example of it.
HARMLESS = {
    # In c3's own answers.
    "Best move: 3": r"(with best play|the game is over|best move|line of best play): \S.*",
    "(It also reads with other flags)": r"\(it also reads with.*",
    "3: O wins in 5": r"^\d\d?(,\d)?: .*(win|won|draw|proven).*",
    "Line 2: X../.O./...": r"^line \d+: \S*/.*",
    "X to move. More time can settle it": r"(?<=move\. ).* settle it",
    "Searched 9 nodes. It has 3 positions.": r"^searched [\d,]+ nodes?\..* positions?\.$",
    "columns from 0": r"(columns|cells as row,col) from [01]",
    "with 2 walls": r"with \d+ walls?",
    "Score: X 1, O 0": r"^score: \S+ \d+, \S+ \d+$",
    # In a Python session.
    ">>> print(board)": r"^(>>>|(in |out)\[\d+]:) ?[\w.]*(\(.*\))?$|^>$",
    "[3 rows x 3 columns]": r"^\[\d+ rows x \d+ columns]",
    # Of the players.
    "X wins in 3 moves": rf"({_ANYONE}|\bwho|\band) (wins?|won|has won)\b( in \d+( moves?)?)?",
    "O played at 3": rf"{_ANYONE} (played|placed|chose|plays)( at| in| column)* \(?\d[\d, ]*",
    "Computer is O": rf"\b(winner|you|player [12]|computer|human|ai)( ?[:=]| is) ?{_PLAYER}",
    "You are X": rf"\byou (are|play) ?{_PLAYER}",
    "Ann's turn": rf"{_NAME}'s (turn|move)",
    "Ann to move": rf"{_NAME}(?<!side)(?<!player) to move$",
    "Ann vs Bob": r"\b\w+ vs\.? \w+",
    "Player: Ann": rf"(player|turn): {_NAME}$",
    # With numbers, which would otherwise be taken for players. `Turn: 2` may be one.
    "Legal moves: [2, 5]": r"\b(legal|valid|available|possible) \w+:[][(), \d]*$",
    "2024-05-01 12:30": r"\d{4}-\d\d-\d\d([ T][\d:]{5,8})?",
    "at (1, 2)": r"(\bat|column|row|\)):? \(?\d\d?(, ?\d)?\)?$",
    "after 4 moves": r"after \d+ moves?",
    "1-9": r"\b[01] ?(-|to|and) ?\d\d?\b",
    "Move 12": rf"(?<!next )(?<!to )\b(?!turn: [12]$)({_NOUNS}|score|id)(: | #?){_COUNT}",
    # Single letters that are English here, and no player.
    "a column": rf"(?<!in )\ba (?={_NOUNS}|number|row|col|cell|spot|piece|draw|tie)",
    "I think it's": r"\bi (?=[a-z]{4})|'s\b",
}
# A title may have these words too. One of the verbs makes it a prompt, which may have more.
_TITLE_WORDS = (
    f"{_NOUNS}|state|grid|number|score|result|output|player|side|computer|ai|human|draw|tie|play|"
    "an|two|the|this|my|our|your|whose|here|is|has|it|its|of|for|to|on|at|after|and|now|so far|up|"
    "welcome|current|new|next|initial|start|starting|final|last|updated|empty|sample|standard|"
    "classic|thinking|over|looks like"
)
_VERBS = "enter|choose|pick|select|type|input|press|make|place|find|please|what|where|which"
_PROMPT_WORDS = (
    f"{_TITLE_WORDS}|{_VERBS}|row|col|column|cell|spot|piece|token|disc|mark|from|between|or|in|do|"
    "you|want|would|like|should|best|winning|drop|continue|q to quit"
)
# A table's title may be any words, so there c3 can only look out for the other games that it knows.
OTHER_RULES = re.compile(
    r"mis[eè]re|pop ?(?:out|ten)|gomoku|gravity|no diagonal|(?:line|row) loses|upside"
    r"|revers|invert|flip|transpos|bottom.?up|wrap|torus|cylind",
    re.IGNORECASE,
)
_NO_CELLS = " \t=*~-+|,;"  # A line of these may underline a title.
_OPENS = r"[\w.!]{0,40}[\[({]"  # As in `[`, `np.array(` and `vec![`.
_NAME_OF_A_LIST = re.compile(rf"(?:[][\w .]{{1,60}}=|([\w .'\"]{{1,60}}):) {{0,9}}(?={_OPENS})")
_DECORATED = r"^[-=*~_#|+]+ ?([^-=*~_#|+].*?) ?[-=*~_#|+]+$"  # As in `== Puzzle 1 ==`.
_HEADING = r"^#+ (?!to |goes|wins|is |turn)"  # Markdown's, as against the player #.
_CELLS = r"(?<!\S)\.(?!\S*/)|-[ ,]?-(?![a-z])|: \d{3}"  # A lone dot, two dashes, or columns.


def without_captions(lines: list[str]) -> tuple[list[str], Facts]:
    """The lines of the board, and what the others say."""
    shapes = Counter(map(_shape, lines))
    block = {shape for shape, count in shapes.items() if shape and count >= MIN_SIDE}
    facts, kept, open_brackets, is_below = Facts(), list[str](), 0, False
    for at, line in enumerate(lines):
        if len(kept) > MAX_ITEM_LINES or at - len(kept) > MAX_CAPTIONS:
            raise NotationError(
                f"a board has at most {MAX_ITEM_LINES} lines and {MAX_CAPTIONS} captions"
            )
        is_row = open_brackets or _shape(line) in block
        if not is_row and (said := in_caption(line)) is not None:
            facts, is_below = facts.merged(said), bool("".join(kept).strip(_NO_CELLS))
            continue
        if not is_row and (name := _NAME_OF_A_LIST.match(line)):  # As in `board = [`.
            if (said := in_caption(name[1] or "board")) is None:
                raise StrayLineError.of(name[1])
            facts, line = facts.merged(said), line[name.end() :]
        elif not is_row and lines[1:] and has_words(line, lines if block else ()):
            raise StrayLineError.of(line)
        if is_below and line.strip(_NO_CELLS):
            raise NotationError("there are words between the rows, or more than one board")
        kept.append(line)
        open_brackets += sum(map(line.count, "[({")) - sum(map(line.count, "])}"))
    return kept, facts


def _shape(line: str) -> tuple[int, ...]:
    """The lengths of a line's words, if it could be a row of letters, with or without a label."""
    lengths = tuple(1 if word.isdigit() and len(word) < 3 else len(word) for word in line.split())
    return lengths if len(lengths) <= 2 or max(lengths) == 1 else ()


def has_words(line: str, beside: Sequence[str] = ()) -> bool:
    """Whether a line has more kinds of letter than a board, or some that no row beside it has."""
    if re.match(rf"{_OPENS}|dtype=|device=", line.lstrip()):  # It is part of a list.
        return False
    words = set(re.findall(r"[^\W\d_]{2,}", line.lower())) - WORDS - {"row", "col", "column"}
    letters = set("".join(word for word in words if not ascii_lowercase.startswith(word))) - {"w"}
    others = (other.lower() for other in beside if other != line)
    is_alien = beside and line.lstrip()[:2].isalpha() and len(letters.difference("xo", *others)) > 1
    return len(letters) > 3 or bool(is_alien)


def in_caption(line: str) -> Facts | None:
    """What a line says, if it is a caption and every word of it is known."""
    if len(line) > MAX_CAPTION_LENGTH or not re.search(r"[^\W\d_]{2}|\d ?[x\u00d7]|^>", line):
        return None
    text = re.sub(_DECORATED, r"\1", line.strip(" ,;"))
    facts, rest = phrases_in(re.sub(_HEADING, "", text))
    known = _PROMPT_WORDS if re.search(rf"(?i)\b({_VERBS})\b", text) else _TITLE_WORDS
    rest = re.sub(rf"(?i)\b({known})\b", "", rest)
    is_punctuation = re.fullmatch(r"[-\s.,:;!?'\"()\[\]/>]*", rest)
    return facts if is_punctuation and not re.search(_CELLS, text) else None


def in_title(title: str) -> Facts:
    """What the title of a table says. Its other words are its owner's."""
    if OTHER_RULES.search(title):
        raise StrayLineError.of(title)
    of_game = phrases_in(title[:MAX_CAPTION_LENGTH])[0]
    return in_caption(title) or of_game._replace(first=None, mover=None, last_mover=None)


def phrases_in(text: str) -> tuple[Facts, str]:
    """The facts in some words, and the words that are left."""
    facts, text = Facts(), " ".join(text.replace('"s ', "'s ").split())
    text = re.sub(r"\b\w+(?: [12])? ?\(([^\s\d])\)", r"\1", text)  # Ann (X) is X.
    text = re.sub(r"(?i)player_?(\w)\b(?<!s)", r"player \1", text)  # As in PLAYER_X.
    for phrase in HARMLESS.values():
        text = re.sub(phrase, " ", text, flags=re.IGNORECASE)
    for name, phrase in _GAMES.items():
        for match in re.finditer(phrase, text, re.IGNORECASE):
            numbers = [NUMBER_WORDS.get(n.lower()) or int(n) for n in match.groups() if n]
            facts = facts.merged(_of_game(name, numbers))
        text = re.sub(phrase, " ", text, flags=re.IGNORECASE)
    said, rest = zip(*map(_of_player, re.split(r"(?<=\w)[.!?;] ", text)), strict=True)
    return reduce(Facts.merged, said, facts), " ".join(rest)


def _of_game(name: str, numbers: list[int]) -> Facts:
    if name == "sides":
        return Facts(sides=(numbers[0], numbers[1]))
    line = numbers[0] if numbers else None
    if name == "tictactoe":  # Only a title: people use it for lines of any length.
        return Facts(title=name, connect=line)
    return Facts(game=None if name == "line" else name, connect=line)


def _of_player(sentence: str) -> tuple[Facts, str]:
    """A sentence is understood if it gives one player one role."""
    players = re.findall(_PLAYER, sentence, re.IGNORECASE)
    rest, roles = re.sub(_PLAYER, "", sentence, flags=re.IGNORECASE), []
    for role, words in _ROLES.items():
        rest, count = re.subn(rf"\b({words})\b", "", rest, flags=re.IGNORECASE)
        if count:
            roles.append(role)
    if len(players) == len(roles) == 1:
        return facts_of({roles[0]: players[0]}), rest
    return Facts(), sentence
