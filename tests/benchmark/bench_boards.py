"""Longer lines and larger boards, beside `connect_wide` and `mnk_search`. Start-up is left out."""

import random
import time

from harness import apart, timed

DIGITS = "0123456789ab"


def run(bench):
    slowest = max(apart(every_move, bench.seed))
    work = "Every move's value, for 200 random positions of up to 6 plies on 5x5 with lines of 4"
    bench.report(work, f"slowest {1000 * slowest:.0f} ms", "each under 0.5 s", slowest < 0.5)

    lines = apart(random_lines, ("connect", 7, 8, 4), 16, 40, bench.seed)
    beside_connect_wide(bench, "40 random 16-ply 7x8 positions", (7, 8), lines, 1.0)
    if bench.steininger:
        lines = [line.split()[0] for line in bench.steininger.read_text().splitlines()]
        beside_connect_wide(bench, f"Steininger's `{bench.steininger.stem}`", (5, 9), lines, 1.0)

    board = "tictactoe", 7, 7, 5
    grids = apart(random_lines, board, 12, 40, bench.seed)
    expected, theirs = in_c(bench, [bench.yardstick("mnk_search"), 5], grids)
    values, seconds = apart(solve, board, grids, 1)
    assert values == expected
    work = "40 random 12-ply 7x7 positions with lines of 5, against `mnk_search`"
    bench.ratio(work, seconds, theirs, 0.5)


def empty_boards(bench):
    ours = theirs = 0
    for size in ((rows, cols) for rows in range(3, 11) for cols in range(3, 14 - rows)):
        expected, seconds = in_c(bench, [connect_wide(bench, size)], [""])
        values, own_seconds = apart(solve, ("connect", *size, 4), [""], 2)
        assert values == expected
        note_value(size, values[0], own_seconds)
        ours, theirs = ours + own_seconds, theirs + seconds
    work = "Every empty Connect 4 board with rows + columns up to 13, two threads"
    bench.ratio(f"{work}, against `connect_wide`", ours, theirs, 0.65)

    draw, theirs = in_c(bench, [bench.yardstick("mnk_search"), 5], ["/".join(["." * 7] * 7)])
    for size, expected in (((6, 7, 4), [(1, 11)]), ((7, 7, 4), None), ((7, 7, 5), draw)):
        values, seconds = apart(solve, ("tictactoe", *size), [""], 2)
        assert expected in (values, None)
        work = "Empty {}x{} tic-tac-toe with lines of {}, two threads".format(*size)
        bench.ratio(f"{work}, against `mnk_search` on the last", seconds, theirs, 0.1)


def note_value(size, value, seconds):
    print("|  {}x{} | score {} in {} plies; {:.2g} s | | |".format(*size, *value, seconds))


def connect_wide(bench, size):
    return bench.yardstick("connect_wide", *map("-D{}={}".format, ("ROWS", "COLS"), size))


def beside_connect_wide(bench, work, size, lines, limit):
    expected, theirs = in_c(bench, [connect_wide(bench, size)], lines)
    values, seconds = apart(solve, ("connect", *size, 4), lines, 1)
    assert values == expected
    bench.ratio(f"{work}, one thread, against `connect_wide`", seconds, theirs, limit)


def in_c(bench, command, lines):
    """The yardstick's values, and the seconds that it reports."""
    listed = bench.write("positions.txt", (line or "-" for line in lines))
    rows = [row.split() for row in timed(command, stdin=listed).output.splitlines()]
    return [(int(row[1]), int(row[2])) for row in rows], sum(float(row[4]) for row in rows)


def random_position(game, plies, rng):
    """One that is not over, and the moves to it."""
    from c3.solver import Position

    while True:
        position, moves = Position(game), []
        while len(moves) < plies and not position.is_over:
            moves.append(rng.choice(position.moves()))
            position = position.play(moves[-1])
        if not position.is_over:
            return position, moves


def random_lines(board, plies, count, seed):
    """As the yardsticks read them: columns in Connect, and otherwise grids."""
    from c3.solver import new_game

    game, rng = new_game(*board), random.Random(seed)
    drawn = (random_position(game, plies, rng) for _ in range(count))
    return ["".join(DIGITS[m] for m in moves) if game.gravity else str(p) for p, moves in drawn]


def solve(board, lines, jobs, memory=None):
    from functools import reduce

    from c3.solver import Evaluator, Position, new_game, parse

    game, evaluator = new_game(*board), Evaluator(tables=False, jobs=jobs, memory=memory)
    positions = [
        parse(line, game)
        if "/" in line
        else reduce(Position.play, map(DIGITS.index, line), Position(game))
        for line in lines
    ]
    evaluator.prepare(game)
    start = time.perf_counter()
    values = [tuple(evaluator.evaluate(p, None, moves=False).value) for p in positions]
    return values, time.perf_counter() - start


def every_move(seed):
    from c3.solver import Evaluator, new_game

    game, rng, seconds = new_game("tictactoe", 5, 5, 4), random.Random(seed), []
    for _ in range(200):
        position, _ = random_position(game, rng.randrange(7), rng)
        evaluator = Evaluator(tables=False, jobs=1)
        evaluator.prepare(game)
        start = time.perf_counter()
        assert None not in evaluator.evaluate(position).moves.values()
        seconds.append(time.perf_counter() - start)
    return seconds
