"""A person at the keyboard as an agent."""

import math
import sys
from collections.abc import Sequence
from contextlib import suppress

from c3.cli.advice import explain
from c3.cli.answers import draw, print_moves
from c3.cli.terminal import plain
from c3.solver.arena.agents.base import Agent, Choice, TakeBack
from c3.solver.errors import InputError
from c3.solver.evaluation.evaluator import Evaluator
from c3.solver.formats.request import Tokens
from c3.solver.games.notation import parse_move, why_illegal
from c3.solver.games.position import Position

MANUAL = "manual"
HINT_MS = 5000
HELP = "On your turn, hint shows each move's value, undo takes a turn back, and q quits."


class Quit(Exception):
    """The person left."""


def ask(prompt: str) -> str:
    """A reply in lower case. Raises Quit on `q` or at the end of input."""
    if sys.stdin.isatty():
        with suppress(ImportError):  # Windows has none, and its console edits lines itself.
            import readline  # noqa: F401 (with it, the arrow keys work in `input`)
    try:
        reply = input(prompt).strip().lower()
    except EOFError:
        print()
        raise Quit from None
    except KeyboardInterrupt:
        print()
        raise
    if reply in ("q", "quit"):
        raise Quit
    return reply


def ask_among(prompt: str, choices: Sequence[str]) -> int:
    """The index of the choice that is typed, after as many tries as it takes."""
    lowered = [choice.lower() for choice in choices]
    while (reply := ask(prompt)) not in lowered:
        print(f"Please type {', '.join(choices[:-1])} or {choices[-1]}.")
    return lowered.index(reply)


class Human(Agent):
    grace_ms = math.inf

    def __init__(
        self,
        evaluator: Evaluator,
        *,
        undo_plies: int = 2,
        you: bool = False,
        draws: bool = False,
        start_ply: int = 0,
        tokens: Tokens | None = None,
        one_based: bool = False,
    ) -> None:
        self._evaluator = evaluator
        self._undo_plies = undo_plies  # Back to a person's turn.
        self._you = you  # Addressed so, and not by token.
        self._draws = draws  # Nobody else shows the board.
        self._start_ply = start_ply  # No move before it can be taken back.
        self._tokens = tokens  # The person's own, in place of the game's.
        self._one_based = one_based
        self._filled = 0  # After the person's last move.

    def choose(self, position: Position, time_ms: int) -> Choice:
        game, one_based = position.game, self._one_based
        token = (self._tokens or game.tokens)[position.ply & 1]
        who = "Your turn" if self._you else plain(f"Player {token}'s turn")
        by_column = game.rule_set.moves_are_columns
        columns = f"column ({one_based:d} to {game.cols - 1 + one_based})"
        what = columns if by_column else "row col (or hint, undo, q)"
        if self._draws:
            last = position.filled & ~self._filled
            print(
                draw(position, one_based, self._tokens, last=last if last.bit_count() == 1 else 0)
            )
        while True:
            reply = ask(f"{who}. Choose {what}: ")
            if reply == "hint":
                print_moves(self._evaluator.evaluate(position, HINT_MS), one_based, self._tokens)
            elif reply in ("help", "?"):
                print(HELP)
            elif reply == "undo" and position.ply - self._undo_plies < self._start_ply:
                print("There is no turn to take back.")
            elif reply == "undo":
                raise TakeBack(self._undo_plies)
            else:
                try:
                    move = parse_move(reply, game, one_based)
                    if move not in position.moves():
                        raise InputError(why_illegal(position, move, one_based))
                    self._filled = position.play(move).filled
                    return Choice(move)
                except InputError as error:
                    cause = (
                        "column is not available" if by_column else f"will not do: {explain(error)}"
                    )
                    print(f"That {cause}. Please choose again.")
