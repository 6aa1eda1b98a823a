"""How well the agents play."""

import itertools
import json
import random
from fractions import Fraction
from functools import cache

from harness import apart, c3


def run(bench):
    c3("match solution heuristic --games 2 --layout 10 --time 50")  # Compiles.
    games, slowest, faults = apart(every_wall_count, bench.seed)
    bench.report(
        f"`solution` in {games} games on 0 to 10 walls, 2,000 ms",
        f"{faults} moves unproven or games forfeited; slowest move {slowest} ms",
        "none",
        faults == 0,
    )

    records = bench.folder / "naive.jsonl"
    match = c3(f"match solution naive --games 200 --seed {bench.seed} --out", records)
    games = [json.loads(line) for line in records.read_text().splitlines()]
    values = c3(
        "query --brief --file", bench.write("starts.txt", (game["start"] for game in games))
    )
    short = sum(
        (game["score"] - value["score"]) * (1 if game["first"] == "solution" else -1) < 0
        for game, value in zip(games, values.json, strict=True)
    )
    won = match.json[0]["wins"][0]
    measured = f"{won / 200:.1%} won; {short} below the layout's value"
    bench.report(
        "`solution` against `naive`, 5 walls, 200 games",
        measured,
        "95%; none",
        won >= 190 and not short,
    )
    bench.report(
        "Memory in that match", f"{match.peak_mib:.0f} MiB", "under 500 MB", match.peak_mib < 476
    )

    [match] = c3(f"match heuristic naive --games 100 --time 200 --seed {bench.seed}").json
    won = match["wins"][0]
    bench.report(
        "`heuristic` against `naive`, 5 walls, 100 games, 200 ms",
        f"{won}% won",
        "at least 85%",
        won >= 85,
    )
    [match] = c3(
        f"match solution heuristic --games 60 --layout 2 --time 50 --seed {bench.seed}"
    ).json
    measured = f"{sum(match['forfeits'])} forfeits; slowest move {max(match['slowest_ms'])} ms"
    bench.report(
        "`solution` against `heuristic`, 2 walls, 60 games, 50 ms",
        measured,
        "none",
        not any(match["forfeits"]),
    )

    won, lost = apart(odds_as_o)
    measured = f"{float(won):.1%} won, {float(lost):.0%} lost"
    bench.report(
        "`solution` as O against `random` on 3x3, exactly",
        measured,
        "90%, none",
        won >= 0.9 and not lost,
    )


def every_wall_count(seed):
    """Ten layouts for each number of walls, half of them with every wall on the edge."""
    from c3.solver import Evaluator, new_game
    from c3.solver.arena.agents.registry import BUILT_IN
    from c3.solver.arena.referee import play_game

    rng, evaluator, empty = random.Random(seed), Evaluator(), new_game("walls", 5, 5)
    cells = list(itertools.product(range(5), repeat=2))
    edge = [cell for cell in cells if {0, 4} & set(cell)]
    opponents = ("random", "naive", "solution", "test", "first")
    games = slowest = faults = 0
    for walls, opponent, places in itertools.product(range(11), opponents, (cells, edge)):
        game = empty.with_walls(sum(empty.bit(*cell) for cell in rng.sample(places, walls)))
        for side, names in enumerate((("solution", opponent), (opponent, "solution"))):
            agents = tuple(BUILT_IN[name](evaluator) for name in names)
            record = play_game(game, names, agents, 2000, rng.randrange(10**6))
            games += 1
            slowest = max(slowest, *record.ms[side::2])
            faults += len(record.unproven) + record.forfeited_by(side)
    return games, slowest, faults


def odds_as_o():
    from c3.solver import Evaluator, parse
    from c3.solver.arena.agents.built_in import SolutionAgent

    agent, start = SolutionAgent(Evaluator()), parse(".../.../...", "tictactoe")
    agent.start(start.game, "")

    @cache
    def chance(position, score):
        if position.is_over:
            return Fraction(position.score == score)
        moves = position.moves() if position.to_move == "X" else [agent.choose(position, 1000).move]
        return sum(chance(position.play(move), score) for move in moves) / len(moves)

    return chance(start, -1), chance(start, 1)
