"""Which result a program announces, in whatever words."""

import re

from c3.solver.classroom.grading.connect3.games import DRAW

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
