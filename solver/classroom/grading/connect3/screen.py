"""Read what a student's program prints: its boards, its questions and the result it announces."""

import re
from itertools import groupby

from c3.solver.classroom.grading.connect3.games import DRAW

# Boards. They settle most of what is judged.

_COLOUR = re.compile(r"\x1b(\[[0-9;?]*[A-Za-z]|c)")
_ROW = re.compile(r"\s*\d?\s*\|([O# ._|]+)\|\s*\d?\s*")
_NUMBERS = re.compile(r"\s*[01]( *\d)+\s*")
_RULE = re.compile(r"\s*[-+=]{3,}\s*")


def without_colour(output: str) -> str:
    return _COLOUR.sub("", output)


def grids_in(output: str) -> list[str]:
    """Each board that is drawn, in order, in c3's notation."""
    grids, above = [], ""
    for is_row, run in groupby(output.splitlines(), lambda line: bool(_ROW.fullmatch(line))):
        lines = list(run)
        if is_row:
            rows = [_cells(line, above) for line in lines]
            if len(rows) > 1 and len(set(map(len, rows))) == 1:
                grids.append(re.sub("[ _]", ".", "/".join(rows)))
        above = lines[-1]
    return grids


def _cells(line: str, above: str) -> str:
    """The starter draws `|O #|`. Some put a bar, or a space, between the cells."""
    inside = line[line.index("|") + 1 : line.rindex("|")]
    if "|" in inside:
        return "".join(cell.strip() or " " for cell in inside.split("|"))
    places = [at for at, mark in enumerate(above) if mark.isdigit()]
    if _NUMBERS.fullmatch(above) and " " in above.strip() and len(inside) >= 2 * len(places) - 1:
        return "".join(line[at : at + 1] for at in places)
    return inside


def size_of(grid: str) -> tuple[int, int]:
    rows = grid.split("/")
    return len(rows), len(rows[0])


def first_column_number(output: str) -> int | None:
    """0 or 1, as the columns are numbered over the last board."""
    numbered = [line.strip() for line in output.splitlines() if _NUMBERS.fullmatch(line)]
    return next((int(line[0]) for line in reversed(numbered) if len(line) > 2), None)


def words_in(output: str) -> list[str]:
    """The lines that are no part of a board."""
    lines = (line.strip() for line in output.splitlines())
    parts = _ROW, _NUMBERS, _RULE
    return [line for line in lines if line and not any(part.fullmatch(line) for part in parts)]


# Questions

_PAUSE = re.compile(
    r"(?<!and )(?<!then )(?<!or )\b(press|hit|push|tap)\W+(the\W+)?(enter|return|any|a key)"
    r"(?!.*(for (\d|default)|after))|\b(enter|return)\W* to (continue|start|begin|play|go|see)",
    re.IGNORECASE,
)
_NAME = re.compile(r"\b(nick)?name\b", re.IGNORECASE)
_YES_OR_NO = re.compile(r"\by(es)?\W*(/|or)\W*no?\b", re.IGNORECASE)
_BOTH_TOKENS = re.compile(r"\b[Oo0]\b.{0,30}#|#.{0,30}\b[Oo0]\b")
_SIDE = re.compile(r"\b(rows?|height|high|tall)\b|\b(col(?:umn)?s?|width|wide)\b", re.IGNORECASE)
_SIZE = re.compile(r"\b(rows|col(umn)?s|height|width|size)\b", re.IGNORECASE)
_RANGE = re.compile(r"\b([01])\s*(?:to|-|\u2013|and|\.\.+|, ?\d,? (?:or)?)\s*[2-7]\b")
_LABEL = re.compile(r"\b[012]\b|\b[ABab](?=[.):\]]| for | to |\s*[-=])")
_BARE_TOKEN = re.compile(r"\bO\b|#")
_MENU_OPTION = re.compile(r"\W*[ABQabq]\W*[.):\]-]")
_MENU_KEY = re.compile(
    r"""(?<![\w'-])(?<!connect )(\w)['"]?(?:[.):\]]|\s+[-=:]|\s+(?:for|to)\b)""", re.IGNORECASE
)
_MODES = {  # "One player against the computer" is B, so that is looked for first.
    "B": re.compile(
        r"\b(ai|computer|cpu|bot|machine|single|solo|(one|1)[ -]?player)\b", re.IGNORECASE
    ),
    "A": re.compile(
        r"\b((two|2)[ -]?(p|players?|people)|multi\w*|friend|pvp|human|player v)", re.IGNORECASE
    ),
}
_ASKS_FOR_MOVE = re.compile(r"\b(choose|pick|enter|select|col(umn)?|your)\b", re.IGNORECASE)
_ABOUT_TURN = re.compile(r"\b(turn|to (move|play)|current|next)\b|'s (move|go)\b", re.IGNORECASE)
_ABOUT_LAST_MOVE = re.compile(
    r"\b(\w\w+ed|chose|put|took|last|previous|over|done|(play|drop|place|move|pick|choose)s)\b",
    re.IGNORECASE,
)
# A # before a number is a number sign, and so is the one in "column #".
_PLAYER_TO_MOVE = re.compile(
    r"(?:\b(?i:player|turn)(?: of| is)?:? ?|^)['\"(]?(O\b|#(?![\s:]*[\d#]))"
    r"|(\bO|(?<!column )(?<!col )#)(?:'s| turn| to (?:move|play))"
)


def question_in(output: str) -> str:
    """The last line with words, and any bare prompt after it."""
    lines = words_in(output)
    last = max((at for at, line in enumerate(lines) if re.search(r"\w", line)), default=0)
    return " ".join(lines[last:])


def template_of(line: str) -> str:
    """The same for a line whichever player, number or result it names."""
    return re.sub(r"\b(O|None|DRAW|True|False)\b|#|\d+", "_", line)


def menu_options(output: str) -> set[str]:
    """The lines that offer a choice of the main menu."""
    lines = words_in(output)
    return {line for line in lines if _MENU_OPTION.match(line) or any(_modes_in(line).values())}


def menu_key(output: str, mode: str) -> str | None:
    """What to type for the starter's mode A or B, if the menu shows it."""
    modes = {key: one for line in words_in(output) for key, one in _modes_in(line).items()}
    for key in (mode, mode.lower()):
        if key in modes and modes[key] in (mode, None):
            return key
    return next((key for key in modes if modes[key] == mode), None)


def _modes_in(line: str) -> dict[str, str | None]:
    """Each key that a line offers, with the mode that its words describe."""
    _, *parts = _MENU_KEY.split(line.replace("A.I.", "AI"))
    return {
        key: next((mode for mode, words in _MODES.items() if words.search(label)), None)
        for key, label in zip(parts[::2], parts[1::2], strict=True)
    }


def players_prompted(output: str) -> dict[str, str]:
    """Each token, or else number, whose turn it is said to be, with the line that says so."""
    lines = [line for line in words_in(output) if _ABOUT_TURN.search(line)]
    lines += filter(_ASKS_FOR_MOVE.search, [question_in(output)])
    lines = [line for line in lines if not _ABOUT_LAST_MOVE.search(line)]
    tokens = {"".join(pair): line for line in lines for pair in _PLAYER_TO_MOVE.findall(line)}
    return tokens or {number: line for line in lines for number in _NUMBERED.findall(line)}


def is_pause(question: str) -> bool:
    return bool(_PAUSE.search(question))


def asks_name(question: str) -> bool:
    return bool(_NAME.search(question))


def asks_yes_or_no(question: str) -> bool:
    return bool(_YES_OR_NO.search(question))


def asks_token(question: str) -> bool:
    return bool(_BOTH_TOKENS.search(question))


def replies_for_token(output: str, token: str) -> list[str]:
    """What may choose this token, likeliest first. The boards then show which reply did."""
    labels, tokens = (list(dict.fromkeys(kind.findall(output))) for kind in (_LABEL, _BARE_TOKEN))
    if len(labels) == len(tokens) == 2:
        return [labels[tokens.index(token)], token]
    question = question_in(output)
    if asks_token(question) and not asks_yes_or_no(question) and not re.search("[12]", question):
        return [token]
    return [token, *(("1", "y", "n") if token == "O" else ("2", "n", "y"))]


def asks_size(question: str) -> bool:
    return bool(_SIZE.search(question)) and not _RANGE.search(question)


def sides_named(question: str) -> list[str]:
    """`rows`, `columns` or both, in the question's order."""
    named = ("rows" if rows else "columns" for rows, _ in _SIDE.findall(question))
    return list(dict.fromkeys(named))


def first_column_offered(question: str) -> int | None:
    """0 or 1, from a range such as "0 to 4"."""
    return int(match[1]) if (match := _RANGE.search(question)) else None


# Results

WIN_BY_NOBODY = "a win by nobody"

_WIN = re.compile(
    r"\b(wins?|won|winner|victor\w*|congrat\w*|champion|beats?|beaten|defeat(s|ed))\b",
    re.IGNORECASE,
)
_LOSS = re.compile(r"\b(loses?|lost|loser|(was|is|been) (beaten|defeated))\b", re.IGNORECASE)
_DRAW = re.compile(r"\b(draw|drawn|drew|tie|tied|stalemate)\b", re.IGNORECASE)
_NOBODY = re.compile(
    r"\b(no[ -]?one|nobody|neither|no win\w*|without (a |any )?win\w*|both( \w+)? w[io]n)\b",
    re.IGNORECASE,
)
# What `get_winner` returns, where a player's token was meant.
_NOT_A_PLAYER = re.compile(r"(?<!\b[aA] )\b(DRAW|None)\b|(?i:player draw|draw (wins|has won))")
_RUNS_ON = re.compile(r"(:|\bis\.*)\n(?=\S+$)", re.MULTILINE)  # The result on a line of its own.
_TALLY = re.compile(
    r"\b(wins|draws|ties|won)\s*[:=]\s*\d(?! in a )|(?<!player )\b(?<!#)\d+ (wins?|draws?)\b",
    re.IGNORECASE,
)
# A run of # is a banner, and "#1" a number.
_TOKEN = re.compile(r"\bO\b|(?<=[Pp]layer)O\b|(?<=[Pp]layer )o\b|(?<!#)#(?![#\d])")
_YOU_WIN = re.compile(r"\byou(( have|'ve)? w[io]n|( are|'re) the winner)\b", re.IGNORECASE)
_NUMBERED = re.compile(r"\b(?:player|p) ?#?(1|one|2|two)\b", re.IGNORECASE)
_AI = r"(the )?(ai|computer|cpu|bot|machine)"
_PERSON_WON = re.compile(
    rf"\b((you|human)(( have|'ve| has)? w(ins?|on)|( are|'re| is) the winner"
    rf"|( have)? beat(en)? (me|{_AI}))"
    rf"|({_AI}|i)( has| have)? (loses?|lost)|winner( is|:) (you|human))\b",
    re.IGNORECASE,
)
_AI_WON = re.compile(
    rf"\b(({_AI}|i)(( has| have)? w(ins?|on)| is the winner| beats? you)"
    rf"|(you|human)( have|'ve| has)? (loses?|lost)|winner( is|:) {_AI})\b",
    re.IGNORECASE,
)
_NOT_A_RESULT = re.compile(
    r"\?|n't|\b(not|never|if|can|could|will|would|next|until|try)\b", re.IGNORECASE
)
_OTHER = {"O": "#", "#": "O"}


def announced(lines: list[str], mover: str | None = None) -> dict[str, str]:
    """Each result that is claimed (a token, DRAW or WIN_BY_NOBODY), with a line that claims it.

    Where no player is named, "you win" is said to `mover`, who moved last.
    """
    lines = _RUNS_ON.sub(r"\1 ", "\n".join(lines)).splitlines()
    lines = [line for line in lines if not _TALLY.search(line)]
    plain = {claim: line for line in lines for claim in _claims(line)}
    hinted = {claim: line for line in lines[::-1] for claim in _hints(line)}
    to_you = next(filter(_YOU_WIN.search, lines), None)
    return plain or hinted or ({mover: to_you} if mover and to_you else {})


def wrong_claim_against_ai(lines: list[str], person: str, winner: str) -> str | None:
    """A line that plainly gives the wrong result of a game between a person and the AI."""
    by_role: dict[str, str] = {}
    by_token: dict[str, str] = {}
    for line in lines:
        if _TALLY.search(line):
            continue
        for sentence in re.split(r"(?<=[.!?]) ", line):
            if _NOT_A_RESULT.search(sentence) or _NOBODY.search(sentence):
                continue
            if _PERSON_WON.search(sentence):
                by_role[person] = line
            if _AI_WON.search(sentence):
                by_role[_OTHER[person]] = line
        if not (_NOT_A_RESULT.search(line) or _NUMBERED.search(line)):  # Either may be player 1.
            by_token |= dict.fromkeys(_claims(line), line)
    claims = by_role or ({} if winner in by_token else by_token)
    return next((line for claim, line in claims.items() if claim != winner), None)


def _claims(line: str) -> list[str]:
    sentences = [] if _NOBODY.search(line) else re.split(r"(?<=\w)[.!?]+ (?=[A-Z][a-z])", line)
    if any(_NOT_A_PLAYER.search(part) and _WIN.search(part) for part in sentences):
        return [WIN_BY_NOBODY]
    if _DRAW.search(line) or (_WIN.search(line) and _NOBODY.search(line)):
        return [DRAW]
    players = _players(line)
    clauses = [part for part in re.split("[,.;!]", line) if _WIN.search(part) and _players(part)]
    if len(players) > 1 and clauses and clauses[0] != line:  # "Sorry O, # wins".
        return _claims(clauses[0])
    if len(players) > 1:  # "O wins and # loses", or "O beats #".
        win, loss = _WIN.search(line), _LOSS.search(line)
        if loss and (not win or loss.start() < win.start()):
            return players[1:]
        return players[:1] if win else []
    if _WIN.search(_LOSS.sub("", line)):
        return players
    return [_OTHER[player] for player in players if _LOSS.search(line)]


def _hints(line: str) -> list[str]:
    """Such as "Result: O", which counts where nothing plainer is said."""
    if len(players := _players(line)) == 1 and not re.search(r"turn|move|col|chose", line):
        return players
    return [DRAW] if re.search(r"\bfull\b|no more moves", line, re.IGNORECASE) else []


def _players(line: str) -> list[str]:
    numbered = ("O" if n.lower() in ("1", "one") else "#" for n in _NUMBERED.findall(line))
    return list(dict.fromkeys([token.upper() for token in _TOKEN.findall(line)] or numbered))
