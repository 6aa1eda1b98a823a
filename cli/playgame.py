"""The Connect 3 assignment's program: its menu, two-player mode and AI mode."""

import math
from contextlib import suppress

from c3.cli.answers import MENU_MAX_SIDE, draw
from c3.cli.human import MANUAL, Human, Quit, ask_among
from c3.cli.terminal import tell
from c3.solver import Evaluator
from c3.solver.arena.agents.base import Agent
from c3.solver.arena.agents.built_in import SolutionAgent
from c3.solver.arena.records import Record
from c3.solver.arena.referee import DEFAULT_CLOCK_MS, Turn, play_game
from c3.solver.games.catalogue import MIN_SIDE
from c3.solver.games.game import Game, new_game
from c3.solver.games.position import Position

AI = "solution"
GUESSED = "out of time to prove a best move, so this one is a guess"


def run_menu(
    game: Game | None, evaluator: Evaluator, time_ms: int, one_based: bool = False
) -> Record | None:
    print(f"Welcome to {(game or new_game()).title} by c3")
    print("A. Two-player mode\nB. Play against AI\nQ. Quit")
    with suppress(Quit):
        if ask_among(">>> ", "ABQ") == 0:
            return run_two_player_mode(game, evaluator, one_based)
        return run_ai_mode(game, evaluator, time_ms, one_based)
    return None


def run_two_player_mode(
    game: Game | None = None, evaluator: Evaluator | None = None, one_based: bool = False
) -> Record | None:
    """Two people play, on a board that they choose unless one is given. None if they quit."""
    evaluator = evaluator or Evaluator(on_notice=tell)
    with suppress(Quit):
        game = game or new_game("connect", _ask_side("rows"), _ask_side("columns"))
        one, two = (Human(evaluator, undo_plies=1, one_based=one_based) for _ in range(2))
        return _play(game, (MANUAL, MANUAL), (one, two), DEFAULT_CLOCK_MS, one_based)
    return None


def run_ai_mode(
    game: Game | None = None,
    evaluator: Evaluator | None = None,
    time_ms: int = DEFAULT_CLOCK_MS,
    one_based: bool = False,
) -> Record | None:
    """A person plays the perfect opponent, on 3x3 unless a game is given. None if they quit."""
    game, evaluator = game or new_game(), evaluator or Evaluator(on_notice=tell)
    person, ai = Human(evaluator, you=True, one_based=one_based), SolutionAgent(evaluator)
    ai.grace_ms = math.inf  # Nobody wants to beat it by a hiccup of the machine.
    with suppress(Quit):
        if ask_among("Will you play as {} or {}? ".format(*game.tokens), game.tokens) == 0:
            return _play(game, (MANUAL, AI), (person, ai), time_ms, one_based)
        return _play(game, (AI, MANUAL), (ai, person), time_ms, one_based)
    return None


def _ask_side(what: str) -> int:
    sizes = [str(size) for size in range(MIN_SIDE, MENU_MAX_SIDE + 1)]
    return MIN_SIDE + ask_among(f"How many {what}? ({sizes[0]} to {sizes[-1]}) ", sizes)


def _play(
    game: Game, names: tuple[str, str], agents: tuple[Agent, Agent], time_ms: int, one_based: bool
) -> Record:
    def show(position: Position, turn: Turn | None) -> None:
        if turn and names[turn.before.ply & 1] == AI:
            print(f"AI's turn ({GUESSED})" if turn.unproven else "AI's turn")
        last = position.filled ^ turn.before.filled if turn else 0
        print(draw(position, one_based, last=last, compact=True))

    show(Position(game), None)
    record = play_game(game, names, agents, time_ms, 0, show)
    print("It's a draw!" if record.winner is None else f"Player {game.tokens[record.winner]} wins!")
    return record


def main() -> None:
    run_menu(None, Evaluator(on_notice=tell), DEFAULT_CLOCK_MS)


if __name__ == "__main__":
    main()
