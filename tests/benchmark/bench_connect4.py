"""Connect 4 on 6x7: search beside the best C, and the book against an outside solver."""

import importlib.util
import random
import resource
import statistics
import time
from collections import deque

from harness import BARE_PYTHON, apart, c3, medians, timed

GAMES = 200
RANDOM_PLIES, RANDOM_SHARE = 12, 0.2
HAS_BITBULLY = all(map(importlib.util.find_spec, ("bitbully", "bitbully_databases")))


def run(bench):
    c3("match solution first --connect 4 --games 2")  # Compiles.
    openings = apart(random_openings, bench.seed)
    seconds = beside_c(bench, "100 random 8-ply positions", openings, [])
    beside_c(bench, "The empty board", [""], ["25"])
    slowest = sorted(openings, key=dict(zip(openings, seconds, strict=True)).get)[-10:]
    for work, some in (("The empty board", [""]), ("The ten slowest of those 100", slowest)):
        rounds = [[apart(search, some, jobs) for jobs in (2, 1)] for _ in range(7)]
        assert all(two[0] == one[0] for two, one in rounds)
        two, one = (
            statistics.median(sum(s) for _, s in runs) for runs in zip(*rounds, strict=True)
        )
        bench.ratio(f"{work}: two threads, against one", two, one, 0.65)

    ours, bare = medians(
        21, lambda: c3("query --connect 4 --one-based", openings[0][:7]), lambda: timed(BARE_PYTHON)
    )
    assert ours.json[0]["exact"] and None not in (move["score"] for move in ours.json[0]["moves"])
    work = "`query` of 7 plies with every move's value, against `python -c pass`"
    bench.ratio(work, ours.seconds, bare.seconds, 12)
    entries, size = apart(book_size)
    measured = f"{size:,} bytes for {entries:,} entries"
    bench.report("The Connect 4 book's file", measured, "at most 1 MB", size <= 10**6)

    if HAS_BITBULLY:
        unproven, forfeits, short, slowest_ms, mib = apart(against_bitbully, bench.seed)
        bench.report(
            f"`solution` on one thread at 2,000 ms, {GAMES} games against `bitbully`",
            f"{unproven} moves unproven, {forfeits} forfeits, {short} results below a position's "
            f"value; slowest move {slowest_ms} ms",
            "none",
            not (unproven or forfeits or short),
        )
        work = "Memory in that match, `bitbully`'s included"
        bench.report(work, f"{mib:.0f} MiB", "under 500 MB", mib < 476)


def check_book(bench):
    if HAS_BITBULLY:
        checked, wrong = apart(wrong_entries)
        measured = f"{wrong} of {checked:,} differ in score, plies or best move"
        bench.report("The Connect 4 book, against `bitbully`'s", measured, "none", not wrong)


def beside_c(bench, work, openings, flags):
    """Report one thread against the yardstick, and return our seconds for each position."""
    listed = bench.write("openings.txt", (played or "-" for played in openings))
    output = timed([bench.yardstick("connect4_search"), *flags], stdin=listed).output
    in_c = [row.split() for row in output.splitlines()]
    answers, seconds = apart(search, openings, 1)
    assert [score for score, _ in answers] == [int(row[1]) for row in in_c]
    command = " ".join(["connect4_search", *flags])
    reported = sum(float(row[3]) for row in in_c)
    bench.ratio(f"{work}, one thread, against `{command}`", sum(seconds), reported, 0.8)
    return seconds


def position_after(played):
    from c3.solver import parse

    return parse(played, connect=4, one_based=True)


def pons_score(position, value):
    """The mover's score, as the yardstick and `bitbully` give it."""
    size = 22 - (position.ply + value.plies + 1) // 2
    return value.score * (-1) ** position.ply * size


def random_openings(seed):
    rng, openings = random.Random(seed), []
    while len(openings) < 100:
        position, played = position_after(""), ""
        while len(played) < 8 and not position.is_over:
            move = rng.choice(position.moves())
            position, played = position.play(move), played + str(move + 1)
        openings += [] if position.is_over else [played]
    return openings


def search(openings, jobs):
    """As `query --brief --no-table` does, with start-up left out."""
    from c3.solver import Evaluator

    evaluator, answers, seconds = Evaluator(tables=False, jobs=jobs), [], []
    evaluator.prepare(position_after("").game)
    for position in map(position_after, openings):
        start = time.perf_counter()
        evaluation = evaluator.evaluate(position, None, moves=False)
        seconds.append(time.perf_counter() - start)
        answers.append((pons_score(position, evaluation.value), evaluation.best))
    return answers, seconds


def book_size():
    from c3.solver.evaluation.book import shipped_book

    book = shipped_book(position_after("").game)
    return book.about["entries"], book.path.stat().st_size


class BitBully:
    """Scores of moves, by its 12-ply book and its own search."""

    def __init__(self):
        from bitbully.bitbully_core import BitBullyCore
        from bitbully_databases import BitBullyDatabases

        self._core = BitBullyCore(BitBullyDatabases.get_database_path("12-ply-dist"))

    def score(self, moves, guess):
        from bitbully.bitbully_core import BoardCore

        board = BoardCore()
        assert not moves or board.setBoard(list(moves))
        if board.canWin():
            return (43 - len(moves)) // 2
        return self._core.mtdf(board, guess) if len(moves) < 42 else 0

    def move_scores(self, position, moves):
        def score(move):
            if position.play(move).score:
                return (43 - len(moves)) // 2
            return -self.score([*moves, move], 0)

        return {move: score(move) for move in position.moves()}


def against_bitbully(seed):
    from c3.solver import Evaluator
    from c3.solver.arena.agents.built_in import SolutionAgent

    rng, bully, evaluator = random.Random(seed), BitBully(), Evaluator(jobs=1)
    unproven = forfeits = short = slowest = 0
    for number in range(GAMES):
        position, moves, side, owed = position_after(""), [], number % 2, -21
        agent = SolutionAgent(evaluator)
        agent.start(position.game, str(number))
        while not position.is_over:
            if position.ply % 2 == side:
                start = time.perf_counter()
                choice = agent.choose(position, 2000)
                ms = round(1000 * (time.perf_counter() - start))
                move, unproven = choice.move, unproven + choice.unproven
                slowest, forfeits = max(slowest, ms), forfeits + (ms > 2000)
            else:
                scores = bully.move_scores(position, moves)
                best = [move for move in scores if scores[move] == max(scores.values())]
                careless = position.ply < RANDOM_PLIES and rng.random() < RANDOM_SHARE
                move = rng.choice(list(scores) if careless else best)
                owed = max(owed, -scores[move])
            position, moves = position.play(move), [*moves, move]
        short += position.score * (-1) ** side * (22 - (position.ply + 1) // 2) < owed
    mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return unproven, forfeits, short, slowest, mib


def wrong_entries():
    """Walk to every entry: any move up to 8 plies, and then the book's move and any reply."""
    from c3.solver.evaluation.book import shipped_book

    start, bully, checked, wrong = position_after(""), BitBully(), 0, 0
    book = shipped_book(start.game)
    waiting, seen = deque([(start, [])]), {start}
    while waiting:
        position, moves = waiting.popleft()
        paths = [[move] for move in position.moves()] if position.ply < 8 else []
        if entry := book.lookup(position):
            score, best = (
                pons_score(position, position.value_of(entry[0])),
                position.move_into(entry[1]),
            )
            checked += 1
            wrong += (bully.score(moves, score), -bully.score([*moves, best], -score)) != (
                score,
                score,
            )
            paths += [[best, reply] for reply in position.play(best).moves()]
        for path in paths:
            after = position
            for move in path:
                after = after.play(move)
            if not after.is_over and after.standard() not in seen:
                seen.add(after.standard())
                waiting.append((after, moves + path))
    assert checked == book.about["entries"], checked
    return checked, wrong
