"""The explorer as a static site, in Chromium. It needs playwright, Chromium and npm."""

import gzip
import random
import shutil
import statistics
import sys
import time
from urllib.parse import urlencode

from harness import C3, HERE, c3, medians, timed

from c3.solver import Position, new_game
from c3.solver.games.setup import choose_setup

sys.path.append(str(HERE.parent))
from browsing.static_host import hosting

ASK = (HERE.parent / "browsing/ask.js").read_text(encoding="utf-8")
FLAGS = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
COMPARED, MOST_EMPTIES = 2000, 14
MOST_MB, MOST_TAP_MS = 8, 100
FIRST_VALUES = "document.querySelector('#board .starred') && performance.now()"
BARE_WORKER = """
import { loadPyodide } from "./pyodide.js";
import createPyodideModule from "./pyodide.asm.js";
await loadPyodide({ indexURL: new URL(".", location).href, createPyodideModule });
postMessage("ready");
"""
BARE_PAGE = """<script>
new Worker("worker.js", { type: "module" }).onmessage = () => (window.ready = performance.now());
</script>"""
TAP = """async (col) => {
    const tokens = () => document.querySelectorAll("#board .first, #board .second").length;
    const [before, start] = [tokens(), performance.now()];
    document.querySelector(`#board [data-cell='0,${col}']`).click();
    do await new Promise(requestAnimationFrame);
    while (tokens() === before && performance.now() < start + 10000);
    return performance.now() - start;
}"""


def run(bench):
    _in_chromium(bench, _first_values, _bytes, _searches, _agreement, _taps)


def untimed(bench):
    """The rows that a busy machine cannot change."""
    _in_chromium(bench, _bytes, _agreement)


def _in_chromium(bench, *measures):
    from playwright.sync_api import sync_playwright

    timed([C3, "site", "--out", bench.folder / "explorer"])
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    with hosting(bench.folder / "explorer") as host, sync_playwright() as playwright:
        for measure in measures:
            with playwright.chromium.launch(executable_path=program, args=FLAGS) as browser:
                measure(bench, host, browser)


def _open(browser, address):
    """In a context of its own, so with nothing cached."""
    page = browser.new_page()
    page.set_default_timeout(300_000)
    page.goto(address)
    return page


def _first_values(bench, host, browser):
    from c3.cli.web.pyodide import FILES, pyodide_files

    (bare := host.folder / "bare").mkdir()
    for role, content in pyodide_files(None).items():
        (bare / FILES[role].replace(".mjs", ".js")).write_bytes(content)
    (bare / "worker.js").write_text(BARE_WORKER)
    (bare / "index.html").write_text(BARE_PAGE)

    def seconds(path, moment):
        with _open(browser, host.address + path) as page:
            return page.wait_for_function(moment).json_value() / 1000

    ours, theirs = medians(
        5, lambda: seconds("", FIRST_VALUES), lambda: seconds("bare/index.html", "window.ready")
    )
    bench.ratio("Site: first values on 3x3, against loading bare Pyodide", ours, theirs, 1.5)


def _bytes(bench, host, browser):
    """The line of best play starts as the last values come, so a little of it may be counted."""
    host.served.clear()
    page = _open(browser, f"{host.address}#game=connect4&position=")
    page.wait_for_function(
        "document.querySelectorAll('#board .cell[title]:not(.unknown)').length == 7"
    )
    files = [host.folder / (path or "index.html") for path in list(host.served)]
    size = sum(len(gzip.compress(file.read_bytes(), 6)) for file in files) / 1e6
    work = "Site: bytes before the values of the empty 6x7 board, with gzip"
    bench.report(work, f"{size:.2f} MB", f"at most {MOST_MB} MB", size <= MOST_MB)


def _questions(positions, **fields):
    return [f"api/query?{urlencode({'position': one.labelled, **fields})}" for one in positions]


def _after_random_moves(game, plies, rng):
    """An unfinished position, if a few random games reach one."""
    for _ in range(20):
        position = Position(game)
        while position.ply < plies:
            later = [one for one in map(position.play, position.moves()) if not one.is_over]
            if not later:
                break
            position = rng.choice(later)
        else:
            return position
    return None


def _searches(bench, host, browser):
    """Each side loads its code before the clock starts."""
    from c3.solver import Evaluator

    rng, game = random.Random(bench.seed), new_game("connect4")
    first, *positions = (_after_random_moves(game, 13, rng) for _ in range(201))
    late = _after_random_moves(game, 22, rng)

    def in_browser():
        with _open(browser, f"{host.address}#values=0") as page:
            page.wait_for_selector("body[data-busy=false]")
            page.evaluate(ASK, _questions([first, late], brief=1))
            start = time.perf_counter()
            page.evaluate(ASK, _questions(positions, brief=1))
            return time.perf_counter() - start

    def on_one_thread():
        evaluator = Evaluator(jobs=1)
        evaluator.prepare(game)
        start = time.perf_counter()
        for position in positions:
            evaluator.evaluate(position.labelled, moves=False)
        return time.perf_counter() - start

    work = "Site: 200 Connect 4 positions of 13 plies, against c3 on one thread"
    bench.ratio(work, *medians(3, in_browser, on_one_thread), 2.5)


def _agreement(bench, host, browser):
    """Every game, late enough to prove; and openings that a book or table holds."""
    from c3.cli.web.page import every_board

    rng, positions = random.Random(bench.seed), []
    small = [board for board in every_board() if board.is_small]
    # The command compiles a kernel for each large board, so two of those must do.
    boards = [one for one in small if one.rows * one.cols < 35 or one[:2] in [(6, 7), (7, 7)]]
    walled = choose_setup("walls", None, None, None, None)
    while len(positions) < COMPARED:
        game = rng.choice([rng.choice(boards)] * 6 + [walled.draw(rng), new_game("connect4")])
        cells = Position(game).empties
        is_easy = game.connect == 3 and not game.counts_lines
        plies = rng.randrange(0 if is_easy or game.book else max(0, cells - MOST_EMPTIES), cells)
        if position := _after_random_moves(game, plies, rng):
            positions.append(position)
    positions.sort(key=lambda position: (position.game.label, position.game[:2]))
    file = bench.write("positions.txt", [position.labelled for position in positions])
    expected = c3("query --file", file).json
    page = _open(browser, f"{host.address}#values=0")
    answers = page.evaluate(ASK, _questions(positions))
    differing = sum(not _agree(*pair) for pair in zip(answers, expected, strict=True))
    work = f"Site: {COMPARED:,} positions over all games, against `c3 query`"
    bench.report(work, f"{differing} differ", "none differs", differing == 0)


def _agree(ours, theirs):
    """In every field. Of equal moves, a file's answer may name another than a single query."""
    value = {"score": theirs["score"], "plies": theirs["plies"]}
    is_best = {"move": ours.get("best"), **value} in theirs["moves"]
    return is_best and theirs["exact"] and ours == theirs | {"best": ours["best"]}


def _taps(bench, host, browser):
    """Half a second apart: on 7x7 during a search, and on 6x7 while the book's records crawl in."""
    times = []
    for fields in ("game=connect4&rows=7&cols=7", "game=connect4"):
        page = _open(browser, f"{host.address}#{fields}&position=&second=person&values=0")
        page.wait_for_selector("body[data-busy=false]")
        if "rows" not in fields:
            host.refuses = lambda path: time.sleep(30)
        page.check("#values")
        for col in (3, 3, 3, 3, 0, 6, 6, 0, 3, 3):  # Nobody wins by these.
            page.wait_for_timeout(500)
            times.append(page.evaluate(TAP, col))
        page.close()
    host.refuses = lambda path: False
    measured = f"{max(times):.0f} ms at most, {statistics.median(times):.0f} ms in the middle"
    work = "Site: a tap, while a search or a download runs"
    bench.report(work, measured, f"within {MOST_TAP_MS} ms", max(times) <= MOST_TAP_MS)
