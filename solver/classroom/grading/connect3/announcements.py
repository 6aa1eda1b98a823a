"""Judge whose turn a program says it is, and the result that it announces.

Endings are compared: one that reads like another result's is wrong, in any language. Which ending
is which needs words, so a few are understood. A phrase with any other word says nothing.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from c3.solver.classroom.grading.connect3.games import DRAW

WINNING = {"win", "wins", "won", "winner", "victory", "victorious", "champion", "result"}
LOSING = {"lose", "loses", "lost", "loser"}
PRAISE = {"congratulations", "congrats"}
HARMLESS = {
    *("player", "token", "game", "round", "match", "final", "you"),
    *("a", "the", "this", "and", "by", "for"),
    *("am", "are", "is", "was", "has", "have", "m", "re", "s", "ve"),
}
PERSON, AI = ("you", "human", "user"), ("ai", "computer", "cpu", "bot", "i")

# A run of # is a banner. In "#1" and "column #" it is a number sign.
_TOKEN = re.compile(r"\bo\b|(?<!#)(?<!col )(?<!column )#(?!#|[\s:]*\d)")
_WORD = re.compile(rf"{_TOKEN.pattern}|[^\W_]+|\?")
_NUMBERED = re.compile(r"\b(?:player|p) ?#?(\d|one|two)\b")
_PHRASE_END = re.compile(r"[.,;!]| - |\b(?:in|with|after|against)\b")
_HARMLESS_PAIR = re.compile(r"game over|goes to|(?<=congratulations) to\b")
_NO_PLAYER = re.compile(r"\b(draw|tie|none)\b")  # What `get_winner` gives for no token.
_SAYS_DRAW = re.compile(r"\b(draw|drawn|drew|tie|tied|stalemate|nobody|neither|no)\b")
_SAYS_TURN = re.compile(r"\b(player|turn)\W+[o#]|[o#]('s| to move| to play)|^[o#][,:]")
_OTHER = {"O": "#", "#": "O"}

Lines = tuple[str, ...]
Verdict = bool | None  # None if only a person can tell.


class Ending(NamedTuple):
    result: str  # The winner's token, or DRAW.
    lines: Lines  # Those that the program had not printed before the last move.


class Players:
    """What a program may call the two players, besides their tokens."""

    def __init__(self, numbers: Mapping[str, str], roles: Mapping[str, str]) -> None:
        self._numbers, self._roles = numbers, {"o": "O", "#": "#", **roles}

    @classmethod
    def two_people(cls, first_prompt: Sequence[str] = ()) -> "Players":
        """O is player 1, or player 0 if the program begins with one."""
        if "0" in _NUMBERED.findall("\n".join(first_prompt).lower()):
            return cls({"0": "O", "1": "#"}, {})
        return cls({"1": "O", "one": "O", "2": "#", "two": "#"}, {})

    @classmethod
    def against_ai(cls, person: str) -> "Players":
        """An AI that begins may be player 1, or player 2 after the person."""
        ai = _OTHER[person]
        numbers = ["2", "two", "1", "one"] if ai == "O" else ["2", "two"]
        roles = dict.fromkeys(PERSON, person) | dict.fromkeys(AI, ai)
        return cls(dict.fromkeys(numbers, ai), roles)

    def plain(self, line: str) -> str:
        """In lower case, with a token for each player's number, and 0 for any other number."""
        line = re.sub(r"\bplayer(?=o\b)", "player ", line.lower().replace("a.i.", "ai"))
        if _TOKEN.search(line):
            line = _NUMBERED.sub("player", line)
        line = _NUMBERED.sub(lambda found: f"player {self._numbers.get(found[1], '0')}", line)
        return re.sub(r"\d+", "0", line.lower())

    def judge_turn(self, lines: Sequence[str], mover: str) -> Verdict:
        """`lines` are printed at every turn. They need name no one, but not only the other."""
        text = [self.plain(line) for line in lines]
        named = [line for line in text if _TOKEN.search(line)]
        if not named or any(mover.lower() in _TOKEN.findall(line) for line in named):
            return True
        return False if any(map(_SAYS_TURN.search, named)) else None

    def telling(self, endings: Sequence[Ending]) -> list[Ending]:
        """Each without the lines that all of them have."""
        common = set.intersection(*({*map(self.plain, lines)} for _, lines in endings))
        return [
            Ending(result, tuple(line for line in lines if self.plain(line) not in common))
            for result, lines in endings
        ]

    def judge_endings(self, endings: Sequence[Ending]) -> list[Verdict]:
        """Of one program. Among them are a draw and a win."""
        plain = [Ending(one, tuple(map(self.plain, lines))) for one, lines in self.telling(endings)]
        draws = {lines for result, lines in plain if result == DRAW}
        wins = {ending for ending in plain if ending.result != DRAW}
        return [
            self._judge_draw(one.lines, draws, wins)
            if one.result == DRAW
            else self._judge_win(one, draws, wins)
            for one in plain
        ]

    def _judge_win(self, win: Ending, draws: set[Lines], wins: set[Ending]) -> Verdict:
        winner, lines = win
        claimed = self._winners_in(lines)
        if claimed == {winner}:
            says_draw_too = any(
                draw and set(draw) < set(lines) and not self._winners_in(draw) for draw in draws
            )
            return None if says_draw_too else True
        if claimed:
            return None if winner in claimed else False
        players, words = self._read(" ".join(lines))
        if not lines or lines in draws or (players and Ending(_OTHER[winner], lines) in wins):
            return False
        is_named_alone = players == {winner} and words <= PRAISE
        is_told_to_the_mover = not players and any(map(self._says_you_win, _phrases(lines)))
        return True if is_named_alone or is_told_to_the_mover else None

    def _judge_draw(self, lines: Lines, draws: set[Lines], wins: set[Ending]) -> Verdict:
        if not lines or self._winners_in(lines):
            return False
        # These are a win's own sentence, with DRAW in a token's place.
        borrowed = [
            line
            for line in filter(_NO_PLAYER.search, lines)
            if any(_NO_PLAYER.sub(token, line) in win.lines for token in "o#" for win in wins)
        ]
        _, words = self._read(" ".join(borrowed))
        if words & {"wins", "won"}:
            return False
        if any(_SAYS_DRAW.search(line) for line in lines if line not in borrowed):
            return True
        if borrowed:
            return True if words <= {"result", "draw", "tie"} else None
        if any(lines == win.lines for win in wins):
            return False
        # Any words will do, if every draw has them and no win does.
        own = set(lines).intersection(*draws).difference(*(win.lines for win in wins))
        players, words = self._read(" ".join(lines))
        return True if own and not players and not words & (WINNING | LOSING) else None

    def _winners_in(self, lines: Sequence[str]) -> set[str]:
        """Going by each phrase that has one player, and only words for winning or for losing."""
        if any(map(_TOKEN.search, lines)):  # Then "you" may be that player, even the AI.
            lines = [re.sub(r"\byou\b", "", line) for line in lines]
        winners = set()
        for phrase in _phrases(lines):
            players, words = self._read(phrase)
            if len(players) == 1 and (words := words - PRAISE):
                [player] = players
                if words <= WINNING:
                    winners.add(player)
                elif words <= LOSING:
                    winners.add(_OTHER[player])
        return winners

    def _says_you_win(self, phrase: str) -> bool:
        words = self._read(phrase)[1] - PRAISE
        return "you" in _WORD.findall(phrase) and bool(words) and words <= WINNING

    def _read(self, phrase: str) -> tuple[set[str], set[str]]:
        """The tokens of the players that it names, and its other words that may matter."""
        words = set(_WORD.findall(_HARMLESS_PAIR.sub("", phrase)))
        players = {token for word, token in self._roles.items() if word in words}
        return players, words - self._roles.keys() - HARMLESS


def _phrases(lines: Sequence[str]) -> list[str]:
    """All the lines as one, each line, and each part of a line."""
    return [" ".join(lines), *lines, *(part for line in lines for part in _PHRASE_END.split(line))]
