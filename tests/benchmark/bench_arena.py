"""What it costs to run other people's agents."""

import statistics
import threading
import time
from pathlib import Path

import psutil
from harness import BARE_PYTHON, apart, c3, medians, timed

INSTANT = ["def solve(board, player, time_limit_ms):", "    return board.moves()[0]"]
TOURNAMENT = "tournament --games 4 --no-review"


def run(bench):
    agent = bench.write("instant.py", INSTANT)
    start, move = apart(start_and_move_seconds, str(agent))
    [bare] = medians(41, lambda: timed(BARE_PYTHON))
    bench.report(
        "A move of an instant Python agent, there and back",
        f"{1000 * move:.2f} ms",
        "under 1 ms",
        move < 0.001,
    )
    bench.ratio("Its start, against `python -c pass`", start, bare.seconds, 5)
    _, move = apart(start_and_move_seconds, str(agent), True)
    bench.report(
        "A move of a confined one, there and back",
        f"{1000 * move:.2f} ms",
        "under 1 ms",
        move < 0.001,
    )

    roster = bench.write("roster.csv", ["team,agent", *(f"team{n},instant.py" for n in range(30))])
    peaks, done = [0], threading.Event()
    threading.Thread(target=watch_children, args=(peaks, done)).start()
    try:
        tournament = c3(TOURNAMENT, roster, "--out", bench.folder / "run")
    finally:
        done.set()
    assert not any(row["forfeits"] for row in tournament.json)
    peak = max(*peaks, tournament.peak_mib)
    bench.report(
        "A tournament of 30 confined agents, 1,740 games, one at a time",
        f"{tournament.seconds:.0f} s, {peak:.0f} MiB",
        "under 1 GB",
        peak < 953,
    )
    if bench.before:
        command = [bench.before.with_name("c3"), *TOURNAMENT.split(), roster]
        before = timed([*command, "--out", bench.folder / "run before"])
        bench.ratio("The same, against c3 2.0", tournament.seconds, before.seconds, 1.2)

    records = bench.folder / "to-review.jsonl"
    c3(f"match naive random --games 20 --seed {bench.seed} --out", records)
    c3("query --no-table W../.../...")  # Compiles.
    each = c3("review", records).seconds / 20
    bench.report(
        "`review` of twenty 5-wall games, whole process",
        f"{each:.2f} s each",
        "under 1 s",
        each < 1,
    )


def watch_children(peaks, done):
    while not done.wait(0.5):
        try:
            family = psutil.Process().children(recursive=True)
            peaks.append(sum(process.memory_info().rss for process in family) / 2**20)
        except psutil.Error:  # An agent ended in mid-count.
            continue


def start_and_move_seconds(path, confined=False):
    from c3.solver import parse
    from c3.solver.arena.agents.outside import OutsideAgent
    from c3.solver.arena.agents.registry import command_of
    from c3.solver.system.sandbox.policy import TRUSTED, Isolation, Policy

    folder = Path(path).parent
    (own := folder / "own").mkdir(exist_ok=True)
    limits = {"memory": 2 << 30, "disk": 1 << 30}
    sandbox = Policy(Isolation.SANDBOX, read=(folder,), write=(own,), **limits)
    policy = sandbox if confined else TRUSTED

    starts, moves = [], []
    for _ in range(41):
        agent = OutsideAgent(command_of(path, folder), folder, policy)
        position = parse("...../...../...../...../.....")
        begun = time.perf_counter()
        agent.start(position.game, "")
        agent.await_ready()
        starts.append(time.perf_counter() - begun)
        while not position.is_over:
            begun = time.perf_counter()
            position = position.play(agent.choose(position, 2000).move)
            moves.append(time.perf_counter() - begun)
        agent.dismiss()
        agent.close()
    return statistics.median(starts), statistics.mean(moves)
