"""Connect 4 on 6x7: search beside the best C, and the book against an outside solver."""

import importlib.util
import random
import resource
import statistics
import time

from bench_boards import beside_connect_wide, random_position
from harness import BARE_PYTHON, apart, c3, medians, timed

GAMES, BUFFER, BOOK_SAMPLE = 200, 2000, 2000
RANDOM_PLIES, RANDOM_SHARE = 12, 0.2
HAS_BITBULLY = all(map(importlib.util.find_spec, ("bitbully", "bitbully_databases")))


def run(bench):
    c3("match solution first --connect 4 --games 2")  # Compiles.
    openings = apart(random_openings, bench.seed)
    seconds = beside_c(bench, "100 random 8-ply positions", openings, [])
    from_0 = ["".join(str(int(column) - 1) for column in played) for played in openings]
    beside_connect_wide(bench, "100 random 8-ply positions", (6, 7), from_0, 0.75)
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
    bench.ratio(work, ours.seconds, bare.seconds, 9)
    c3("query 33 --rows 7 --cols 7")  # Compiles.
    ours, bare = medians(21, lambda: c3("query 33 --rows 7 --cols 7"), lambda: timed(BARE_PYTHON))
    work = "`query` that searches 7x7 Connect 3, against `python -c pass`"
    bench.ratio(work, ours.seconds, bare.seconds, 18)
    entries, size = apart(book_size)
    measured = f"{size:,} bytes for {entries:,} entries"
    bench.report("The Connect 4 book's file", measured, "at most 12 MB", size <= 12 * 10**6)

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


def check_book(bench, sample=BOOK_SAMPLE):
    if HAS_BITBULLY:
        checked, wrong = apart(wrong_entries, sample, bench.seed)
        what = "score, plies or best move" if sample else "score or plies"
        measured = f"{wrong} of {checked:,} differ in {what}"
        bench.report("The Connect 4 book, against `bitbully`'s", measured, "none", not wrong)


def check_whole_book(bench):
    check_book(bench, sample=None)


def label_arrays(bench):
    lines = apart(buffer_of, BUFFER, bench.seed)
    full, scores, _ = apart(label, lines, 1, True)
    work = f"Every move's value of {BUFFER:,} random positions of 4 to 27 plies"
    if HAS_BITBULLY:
        theirs, expected = apart(label_by_bitbully, lines)
        assert scores == expected
        bench.ratio(f"{work}, one thread, against `bitbully` with its book", full, theirs, 0.5)
    bench.ratio(
        "The same with `plies=False`, against that", apart(label, lines, 1, False)[0], full, 0.5
    )
    bench.ratio("The same on two threads, against one", apart(label, lines, 2, True)[0], full, 0.6)


def label_a_large_buffer(bench):
    seconds, _, mib = apart(label, apart(buffer_of, 100_000, bench.seed), 2, True, False)
    measured = f"{seconds:.0f} s, {mib:.0f} MiB"
    bench.report("100,000 such positions, two threads", measured, "under 500 MB", mib < 476)


def buffer_of(count, seed):
    game, rng = position_after("").game, random.Random(seed)
    return [bytes(random_position(game, rng.randint(4, 27), rng)[1]) for _ in range(count)]


def label(lines, jobs, plies, with_scores=True):
    """The seconds, each legal move's score as `bitbully` gives it, and the peak memory."""
    import numpy as np

    from c3.solver import evaluate_many

    boards = np.zeros((len(lines), 6, 7), np.int8)
    for board, moves in zip(boards, lines, strict=True):
        for ply, column in enumerate(moves):
            board[5 - moves[:ply].count(column), column] = (-1) ** ply
    late = boards[[len(moves) > 24 for moves in lines]][:20]
    evaluate_many("connect4", late.repeat(1000, axis=0), jobs=jobs)  # Loads the machine code.
    start = time.perf_counter()
    labels = evaluate_many("connect4", boards, jobs=jobs, plies=plies)
    seconds, scores = time.perf_counter() - start, None
    assert labels.exact.all()
    if plies and with_scores:
        ply = np.array(list(map(len, lines)))[:, None]
        scores = labels.move_scores * (-1) ** ply * (22 - (ply + labels.move_plies + 1) // 2)
        scores = scores[labels.legal].tolist()
    return seconds, scores, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def label_by_bitbully(lines):
    bully = BitBully()
    boards = [bully.board(moves) for moves in lines]
    start = time.perf_counter()
    rows = list(map(bully.core.scoreMoves, boards))
    seconds = time.perf_counter() - start
    pairs = zip(lines, rows, strict=True)
    return seconds, [row[col] for moves, row in pairs for col in range(7) if moves.count(col) < 6]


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

        self.core = BitBullyCore(BitBullyDatabases.get_database_path("12-ply-dist"))

    def board(self, start):
        """From moves, or from columns of 0, 1 and 2 that start at the bottom."""
        from bitbully.bitbully_core import BoardCore

        board = BoardCore()
        assert not start or board.setBoard(list(start))
        return board

    def score(self, start, guess):
        board = self.board(start)
        if board.canWin():
            return (43 - board.countTokens()) // 2
        return self.core.mtdf(board, guess) if board.countTokens() < 42 else 0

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


def wrong_entries(sample, seed):
    """Read the book as its format says. A best move needs a search: only a sample tries it."""
    from c3.solver.evaluation.book import shipped_book
    from c3.store.arrays import decode

    book, bully, rng = shipped_book(position_after("").game), BitBully(), random.Random(seed)
    share, checked, wrong = sample / book.about["entries"] if sample else 1, 0, 0
    with book.reading() as reader:
        for groups, members, values in map(decode, reader.blocks()):
            for group, member, merit, rank in zip(
                groups.tolist(), members.tolist(), *values.tolist(), strict=True
            ):
                if rng.random() >= share:
                    continue
                filled = [cell for cell in range(42) if group >> cell & 1]
                columns = [[0] * 6 for _ in range(7)]
                for place, cell in enumerate(filled):
                    columns[cell // 6][cell % 6] = 2 - (member >> place & 1)
                score = (abs(merit) + 1) // 2 * (1 if merit > 0 else -1)
                scores = [bully.score(columns, score)]
                if sample:
                    column = [column for column in columns if 0 in column][rank]
                    column[column.index(0)] = 1 + len(filled) % 2
                    scores.append(-bully.score(columns, -score))
                checked, wrong = checked + 1, wrong + (set(scores) != {score})
    return checked, wrong
