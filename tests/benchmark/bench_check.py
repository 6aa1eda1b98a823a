"""`c3 check` on our own buggy and correct agents, and on a clock."""

import math
import sys

from harness import HERE, apart, c3

sys.path.append(str(HERE.parent))


def run(bench):
    caught, faulted, alpha_beta = apart(_try_agents)
    work = f"`check` of {len(caught)} buggy agents, in tic-tac-toe and Connect 3"
    bench.report(work, f"{sum(caught)} caught", "each, in a smallest position", all(caught))
    work = f"`check` of {len(faulted)} correct agents that differ in sign, scale and tie-breaks"
    bench.report(work, f"{sum(faulted)} faulted", "none", not any(faulted))
    seconds = c3("check", bench.write("alpha_beta.py", [alpha_beta])).seconds
    work = "`check` of an alpha-beta agent in Python, on all of tic-tac-toe"
    bench.report(work, f"{seconds:.1f} s", "under 10 s", seconds < 10)


def _try_agents():
    from student_agents import ALPHA_BETA, BUGGY, CORRECT, changed, checked, smallest_mistake

    from c3.solver import Evaluator
    from c3.solver.arena.debugging.positions import every_position
    from c3.solver.games.setup import choose_setup

    evaluator = Evaluator()
    boards = [every_position(choose_setup(name)) for name in ("tictactoe", "connect")]

    def is_caught_on(source, board):
        """Plain minimax must find no mistake in a smaller position than the first example."""
        if not (examples := checked(source, evaluator, board).examples):
            return False
        smaller = [one for one in board if one.empties < examples[0].reply.position.empties]
        return smallest_mistake(source, smaller) == math.inf

    def is_caught(source):
        return all(is_caught_on(source, board) for board in boards)

    def is_faulted(source):
        return any(not checked(source, evaluator, board).passed for board in boards)

    return (
        [is_caught(source) for source, _ in BUGGY.values()],
        list(map(is_faulted, CORRECT.values())),
        changed(ALPHA_BETA, "player, -1, 1)", 'player, -float("inf"), float("inf"))'),
    )
