"""The reader: generated boards, its slowest known inputs, and arrays."""

import random
import sys
import time
from contextlib import suppress

from harness import HERE, apart

BOARDS, CHANGES, ARRAYS = 100_000, 20_000, 2000
LONGEST = 9990  # Just inside the limit on a board's text.
RUNS = [" ", "?&", "#", "[", "(", "[]", "[ ]", "0,", "a ", "a=", "|", "-", "_", ":a", "\n", "X\n"]
RUNS += [" \n", "1. ", "a1", "X to move\n", "abcd\n", "---\n", "X\t\n", "0 1 2\n", "XO \n"]
AROUND = [("", ""), ("{", "}"), ("[", "x"), ("", "\nx"), ('{"board": [', "]}"), ("words\n", "")]
# No order of moves gives these, and finding that out is a search.
UNREACHABLE = [
    "OOOOOOO/XXXOXXX/OOOXOOO/XXXOXXX/OOXOOXO/XXOXXOX",
    "/".join(["XXOOXXOOXX", "OOXXOOXXOO"] * 4 + ["XXXOXXXOXX", "OOOXOOOXOO"]),
]


def generated(seed):
    sys.path.append(str(HERE.parent))
    from printed_boards import trial

    outcomes, misread = trial(BOARDS, seed)
    read = outcomes["visible", "read"]
    return read / (read + outcomes["visible", "refused"]), len(misread)


def changed(seed):
    sys.path.append(str(HERE.parent))
    from changed_lines import trial

    return len(trial(CHANGES, seed)[1])


def slowest_input():
    from c3.solver import InputError, parse

    def seconds(text):
        start = time.perf_counter()
        with suppress(InputError):
            parse(text)
        return time.perf_counter() - start

    seconds("[0]")  # Loads the reader.
    texts = [
        before + run * ((length - len(before + after)) // len(run)) + after
        for run in RUNS
        for before, after in AROUND
        for length in (190, 990, LONGEST)
    ]
    return max(map(seconds, texts + UNREACHABLE))


def seconds_for_an_array(seed):
    from c3.solver import Position, new_game, parse

    rng, arrays = random.Random(seed), []
    for _ in range(ARRAYS):
        position = Position(new_game("connect4"))
        for _ in range(rng.randrange(42)):
            if moves := position.moves():
                position = position.play(rng.choice(moves))
        arrays.append(position.to_array())
    start = time.perf_counter()
    for array in arrays:
        parse(array)
    return (time.perf_counter() - start) / ARRAYS


def run(bench):
    share, misread = apart(generated, bench.seed)
    work = f"{BOARDS:,} generated boards"
    bench.report(f"{work} read as another position or game", misread, "none", not misread)
    work = "Those with a visible empty mark that are read, given only their game"
    bench.report(work, f"{share:.1%}", "at least 95%", share >= 0.95)
    wrong = apart(changed, bench.seed)
    work = f"{CHANGES:,} drawings with one line changed that get another board's answer"
    bench.report(work, wrong, "none", not wrong)
    seconds = apart(slowest_input)
    work = "The slowest of the hostile inputs to read or refuse"
    bench.report(work, f"{1000 * seconds:.0f} ms", "under 100 ms", seconds < 0.1)
    seconds = apart(seconds_for_an_array, bench.seed)
    bench.report(
        "`parse` of a 6x7 array", f"{1000 * seconds:.3f} ms", "under 0.05 ms", seconds < 5e-5
    )
