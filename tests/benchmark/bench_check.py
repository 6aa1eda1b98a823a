"""`c3 check` and `c3 review`: on our own buggy and correct agents, and on a clock."""

import random
import sys
import time
from functools import partial

from harness import C3, HERE, apart, c3, medians, timed

sys.path.append(str(HERE.parent))

BLUNDERS, BATCH, GAMES = 20, 100_000, 5


def run(bench):
    causes, blamed, alpha_beta = apart(_try_agents)
    right, wrong = causes.count("right"), causes.count("wrong")
    work = f"`check` of {len(causes)} agents with classic bugs, in four styles"
    measured, target = f"{right} right causes, {wrong} wrong", "at least 12, and none"
    bench.report(work, measured, target, right >= 12 and not wrong)
    work = f"`check` of {len(blamed)} correct agents, some with a depth limit or an odd scale"
    bench.report(work, f"{sum(blamed)} blamed for a bug", "none", not any(blamed))
    found = apart(_plant_blunders, bench.seed)
    work = "`check` of a perfect Connect 4 agent, with one blunder in its first 4 plies"
    bench.report(work, f"{found} of {BLUNDERS} found", "all", found == BLUNDERS)

    work = "`check` of an alpha-beta agent in Python, on all of tic-tac-toe"
    file = bench.write("alpha_beta.py", [alpha_beta])
    if bench.before:
        baseline = bench.before.with_name("c3")
        runs = medians(3, lambda: c3("check", file), lambda: timed([baseline, "check", file]))
        bench.ratio(f"{work}, against c3 2.0", *(one.seconds for one in runs), 1.3)
    else:
        seconds = c3("check", file).seconds
        bench.report(work, f"{seconds:.1f} s", "under 10 s", seconds < 10)

    boards = apart(_late_boards, bench.seed)
    work = f"`check_agent`, batched, on {BATCH:,} Connect 4 positions, against `evaluate_many`"
    bench.ratio(work, apart(_time_batch, boards, True), apart(_time_batch, boards, False), 1.5)

    reviews = queries = 0
    for moves in apart(_whole_games, bench.seed):
        lines = ("review --connect 4", moves), ("query --connect 4", moves[:14])
        runs = medians(3, *(partial(_in_words, *line) for line in lines))
        reviews, queries = reviews + runs[0].seconds, queries + runs[1].seconds
    work = "`review` of a whole 6x7 game, against a `query` that searches its 14th ply"
    bench.ratio(work, reviews / GAMES, queries / GAMES, 3)


def _in_words(line, moves):
    """Not as JSON, since only the text of a review has the lines that punish."""
    return timed([C3, *line.split(), moves])


def _try_agents():
    from classic_agents import BUGGY, CORRECT
    from student_agents import ALPHA_BETA, changed, checked

    def outcome(source, game, cause):
        return {cause: "right", None: "none"}.get(checked(source, game).cause, "wrong")

    def is_blamed(source, game):
        report = checked(source, game)
        return bool(report.cause not in (None, "depth_limit") or report.wrong_scores)

    return (
        [outcome(*agent) for agent in BUGGY.values()],
        [is_blamed(*agent) for agent in CORRECT.values()],
        changed(ALPHA_BETA, "player, -1, 1)", 'player, -float("inf"), float("inf"))'),
    )


def _plant_blunders(seed):
    from c3.solver import check_agent, evaluate, parse

    def solve(planted, blunder, board, player, time_limit_ms):
        position = board.position()
        return blunder if position == planted else evaluate(position, moves=False).best

    rng, found = random.Random(seed), []
    while len(found) < BLUNDERS:
        truth = evaluate(parse(rng.choices(range(7), k=len(found) % 5), "connect4"))
        if bad := [move for move, value in truth.moves.items() if value.score != truth.value.score]:
            agent = partial(solve, truth.position, rng.choice(bad))
            found.append(check_agent(agent, "connect4").beaten_by is not None)
    return sum(found)


def _late_boards(seed):
    from c3.solver import new_game
    from c3.solver.arena.debugging import network
    from c3.solver.games.setup import Setup

    game = new_game("connect4")
    return network.as_array(network.plan_for(Setup(game), BATCH, "first", seed)[1])


def _time_batch(boards, checks):
    import numpy as np

    from c3.solver import check_agent, evaluate_many

    def centre_first(boards):
        return np.tile([0, 2, 4, 6, 5, 3, 1], (len(boards), 1))

    evaluate_many("connect4", boards[:5000], view="mover", plies=False)  # It loads the kernels.
    started = time.perf_counter()
    if checks:
        check_agent(centre_first, "connect4", batched=True, positions=boards, view="mover")
    else:
        evaluate_many("connect4", boards, view="mover", plies=False)
    return time.perf_counter() - started


def _whole_games(seed):
    from c3.solver import play_match

    player = "heuristic:4+random:0.05"
    records = play_match(player, player, "connect4", games=40, openings=2, seed=seed).records
    whole = [record for record in records if len(record.moves) >= 28][:GAMES]
    return [_opening(record.start) + "".join(map(str, record.moves)) for record in whole]


def _opening(start):
    """The two columns that lead to it."""
    empty = type(start)(start.game)
    return next(f"{a}{b}" for a in range(7) for b in range(7) if empty.play(a).play(b) == start)
