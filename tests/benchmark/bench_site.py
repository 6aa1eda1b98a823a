"""The site of a large tournament: the memory to write it, and the time to open a team's page."""

import resource
import shutil
import statistics
import time
from itertools import combinations, cycle

from harness import apart

GAMES, TEAMS, SAMPLES, BROWSERS = 100_000, 30, 20, 5


def run(bench):
    roster = bench.write("site.csv", ["team,agent", *(f"team{n},first" for n in range(TEAMS))])
    out = bench.folder / "large-site"
    peak = apart(write_site, roster, out, bench.seed, GAMES)
    disk = sum(path.stat().st_size for path in out.glob("site/**/*.js")) / GAMES
    bench.report(
        f"Writing the site of {GAMES:,} reviewed 5-wall games among {TEAMS} teams",
        f"{peak:.0f} MB; {disk / 1000:.1f} kB a game on disk",
        "under 300 MB",
        peak < 300,
    )
    if chromium := shutil.which("chromium") or shutil.which("chromium-browser"):
        turns = [seconds_to_replay(chromium, out / "site/team0.html") for _ in range(BROWSERS)]
        seconds = statistics.median(turns)
        bench.report(
            f"Opening a team's page of it, and a game, in each of {BROWSERS} new browsers",
            f"{seconds:.2f} s (slowest {max(turns):.2f})",
            "under 1 s",
            seconds < 1,
        )


def write_site(roster, out, seed, games):
    """The peak in MB. A few real games are dealt out again and again, to spare their reviews."""
    from c3.solver import play_match, review, run_tournament
    from c3.solver.classroom.tournaments.folder import RunFolder
    from c3.solver.classroom.tournaments.site import draft_site

    standings = run_tournament(roster, out, games=2, seed=seed, review=False)
    records = play_match("test", "random", "walls", SAMPLES, seed=seed).records
    samples = cycle([(record, review(record)) for record in records])
    pairings = cycle(combinations([row.team for row in standings], 2))
    with draft_site(RunFolder(out), RunFolder(out).pinned()) as site:
        for number, names, (record, reviewed) in zip(range(games), pairings, samples, strict=False):
            site.add_game(record._replace(names=names, number=number), reviewed)
        site.publish(standings)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def seconds_to_replay(chromium, path):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        begun = time.perf_counter()
        page.goto(path.as_uri())
        page.click("summary")
        page.wait_for_selector(".replay")
        return time.perf_counter() - begun
