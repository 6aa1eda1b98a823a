"""The tournament site as a student opens it: on a phone, from a folder and from a server."""

import csv
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from c3.solver import Record, parse, read_records, review, run_tournament
from c3.solver.classroom.tournaments.folder import RunFolder
from c3.solver.classroom.tournaments.site import draft_site, earlier_nights
from support import FIXTURES

expect = pytest.importorskip("playwright.sync_api").expect

PHONE = {"width": 360, "height": 640}
MARKUP = "'\"><img src=x></script><!--"
LONG_NAME = "A_name_as_long_as_a_roster_allows_" + "x" * 30
CROWD = [LONG_NAME, *(f"team_{number}" for number in range(25))]
IN_VIEW = """(node) => {
  const { x, y, width, height } = node.getClientRects()[0];
  return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("class")


@pytest.fixture(scope="module")
def nights(home):
    """A run of the release, one of three teams, and one of thirty."""
    out = shutil.copytree(FIXTURES / "format-1-site", home / "nights")
    run_tournament(out / "roster.csv", out, "tictactoe", seed=1)
    (out / "fail.txt").write_text(f"error: {MARKUP}")
    rows = ["team,agent,build", "plain,first,", "deep,solution,", "greedy,random,"]
    rows += ["broken,first,cat fail.txt && exit 1", *(f"{name},random," for name in CROWD)]
    (out / "roster.csv").write_text("\n".join(rows))
    run_tournament(out / "roster.csv", out, "tictactoe", seed=2, show_output=True)
    return out


@pytest.fixture(scope="module")
def staged(home):
    """Games of `a` against `b` that real agents would not play on demand."""
    (roster := home / "pair.csv").write_text("team,agent\na,first\nb,first\n")
    standings = run_tournament(roster, out := home / "staged", "tictactoe")

    def game(start, moves, winner, *ending):
        return Record(start, ("a", "b"), moves, [], 100, 0, winner, *ending)

    empty = parse(".../.../...", "tictactoe")
    # O is to move, and errs. X gives the win back, and then the draw.
    midgame = game(empty.play((1, 1)), [(0, 1), (2, 1), (0, 0), (1, 0), (0, 2)], 1)
    late = game(empty, [(1, 1), (0, 0)], 1, "timeout", f"40 ms late; its output ended:\n{MARKUP}")
    drawn = [(1, 1), (0, 0), (0, 1), (2, 1), (1, 0), (1, 2), (0, 2), (2, 0), (2, 2)]
    draw = game(empty, drawn, None)
    first, *rest = review(draw)
    with draft_site(RunFolder(out), RunFolder(out).pinned()) as site:
        site.add_game(midgame._replace(number=0), review(midgame))
        site.add_game(late._replace(number=1), review(late), (f"a said {MARKUP}", "b said so"))
        site.add_game(draw._replace(number=2), [first._replace(before=None), *rest])
        for number in range(3, 450):
            site.add_game(draw._replace(number=number), [first, *rest])
        site.publish(standings)
    return out


@pytest.fixture(scope="module")
def renamed(home):
    """Two runs of a team that crashes, and that has changed its name in between."""
    (home / "crash.py").write_text("def solve(*_):\n    raise KeyError")
    for name in ("Old", "New"):
        (roster := home / "crash.csv").write_text(f"team,agent\n{name},crash.py\nb,first\n")
        run_tournament(roster, home / "renamed", "tictactoe", review=False)
    return home / "renamed"


@pytest.fixture(scope="module")
def served(home):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=home)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(params=["folder", "server"])
def root(request, home, served):
    return home.as_uri() if request.param == "folder" else served


@pytest.fixture
def phone(page):
    page.set_viewport_size(PHONE)
    return page


def press(page, name):
    page.locator(f"button:text-is('{name}')").click()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


@pytest.mark.slow
def test_names_and_headers_stay_in_view_among_thirty_teams(phone, nights, root):
    with (nights / "standings.csv").open() as file:
        rows = list(csv.DictReader(file))
    last_ranked = rows[-2]
    phone.goto(f"{root}/nights/index.html")
    expect(phone.locator(".standings tbody tr")).to_have_count(30)
    expect(phone.locator(".standings tbody tr").nth(28)).to_contain_text(
        f"{float(last_ranked['perfect']):.1%}"
    )
    for table, last_header in ((".standings", "Commit"), (".cross", last_ranked["team"])):
        phone.locator(table).evaluate("(frame) => frame.scrollIntoView()")
        header = phone.locator(f"{table} thead th").last
        expect(header).to_be_visible()
        expect(header).to_have_text(last_header)
        phone.locator(table).evaluate("(frame) => frame.scrollTo(1e5, 1e5)")
        row = phone.locator(f"{table} tbody tr").nth(28)
        for part in (header, row.locator("th a"), row.locator("td").last):
            assert part.evaluate(IN_VIEW), part
    assert fits(phone)

    phone.locator(f".cross a[href^='site/plain.html#'][href$='={LONG_NAME}']").click()
    expect(phone.locator(".game summary")).to_contain_text([LONG_NAME] * 2)
    expect(phone.locator(".game")).to_have_count(2)
    assert fits(phone)


@pytest.mark.slow
def test_a_games_address_opens_the_record_of_that_number(phone, nights, root):
    record = [one for one in read_records(nights / "games.jsonl") if "plain" in one.names][-1]
    phone.goto(f"{root}/nights/site/plain.html")
    phone.locator("summary", has_text=f"Game {record.number},").click()
    press(phone, "End")
    address = phone.evaluate("location.href")
    phone.goto("about:blank")
    phone.goto(address)
    cells = [cell.strip(".") for cell in str(record.end).replace("/", "")]
    expect(phone.locator(".replay .token")).to_have_text(cells)
    expect(phone.locator(".replay .board")).to_be_in_viewport()
    assert fits(phone)


@pytest.mark.slow
def test_earlier_runs_are_linked_and_their_addresses_outlive_them(phone, nights, root):
    ours, released = sorted(
        earlier_nights(RunFolder(nights)), key=lambda night: night.name == "2026-12-25"
    )
    phone.goto(f"{root}/nights/site/plain.html#run={ours.name}&game=1&step=1")
    expect(phone.locator(".archived")).to_be_visible()
    expect(phone.locator("#game-1 .note")).to_contain_text("X played")
    phone.click("text=the latest")
    expect(phone.locator("#runs tbody tr")).to_have_count(3)
    expect(phone.locator(".archived")).to_be_hidden()
    phone.click(".standings >> text=plain")
    expect(phone.locator("#history tbody tr").first).to_contain_text("of 29")
    link = f"a[data-run='{released.name}']"
    expect(phone.locator(f"#history tr:has({link})")).to_contain_text("3 of 3")
    phone.click(link)
    expect(phone.locator("header")).to_contain_text("Rank 3 · 0 won, 1 drawn, 3 lost")


@pytest.mark.slow
def test_next_mistake_goes_forward_through_the_teams_own(phone, staged):
    phone.goto(f"{staged.as_uri()}/site/a.html#game=0")
    expect(phone.locator(".note")).to_contain_text("1 move already on the board")
    expect(phone.locator(".steps .mistake")).to_have_text(["O 0,1 ??", "X 2,1 ??", "X 1,0 ??"])
    for move in ("2,1", "1,0", "2,1"):
        press(phone, "Next mistake")
        expect(phone.locator(".note")).to_contain_text(f"A mistake. X played {move}")
    for button, move in (("Start", "2,1"), ("Next", "1,0"), ("Back", "1,0")):
        press(phone, button)
        press(phone, "Next mistake")
        expect(phone.locator(".note")).to_contain_text(f"A mistake. X played {move}")
    phone.goto(f"{staged.as_uri()}/site/b.html#game=0")
    expect(phone.locator("#game-0 > summary")).to_contain_text("1 mistake")
    press(phone, "Next mistake")
    expect(phone.locator(".note")).to_contain_text("A mistake. O played 0,1")


@pytest.mark.slow
def test_forfeits_output_and_logs_are_shown_as_text(page, nights, staged):
    page.goto(f"{staged.as_uri()}/site/a.html#game=1&step=2")
    expect(page.locator(".replay")).to_be_visible()
    page.keyboard.press("ArrowRight")  # With nothing clicked first.
    expect(page.locator(".note")).to_have_text("a (X) forfeits (timeout): 40 ms late")
    expect(page.locator(".result")).to_contain_text(MARKUP)
    expect(page.locator(".printed pre")).to_have_text(f"a said {MARKUP}")
    page.goto(f"{staged.as_uri()}/site/b.html#game=1")
    expect(page.locator(".printed pre")).to_have_text("b said so")
    page.goto(f"{nights.as_uri()}/site/broken.html")
    expect(page.locator(".log")).to_contain_text(f"error: {MARKUP}")


@pytest.mark.slow
def test_a_long_list_is_paged_and_tells_a_short_review_from_a_clean_one(page, staged, served):
    page.goto(f"{served}/staged/site/a.html")
    expect(page.locator("#game-2 .tag")).to_have_text(["review ran out of time"])
    expect(page.locator("#game-3 .tag")).to_have_text(["no mistakes"])
    expect(page.locator(".game")).to_have_count(2 + 200)
    page.evaluate("location.hash = 'game=449'")
    expect(page.locator("#game-449 .result")).to_contain_text("a draw")
    expect(page.locator(".pager")).to_contain_text("401 to 448 of 448")
    press(page, "Earlier")
    expect(page.locator(".pager")).to_contain_text("201 to 400 of 448")
    assert page.locator("script[src*='games-']").count() == 1
    for address, reason in [
        ("game=450", "did not play a game 450"),
        ("run=2020-01-01&game=0", "run of 2020-01-01, which is not here"),
        ("against=<i>", "did not play <i>"),
    ]:
        page.evaluate(f"location.hash = '{address}'")
        expect(page.locator("#notice")).to_contain_text(reason)
        expect(page.locator(".replay")).to_have_count(0)


def test_a_crash_is_in_view_and_an_address_outlives_a_renaming(phone, renamed, root):
    [earlier] = earlier_nights(RunFolder(renamed))
    phone.goto(f"{root}/renamed/site/Old.html")
    expect(phone.locator("h1")).to_have_text("New")
    cause = "KeyError in crash.py, line 2"
    expect(phone.locator("#forfeits", has_text=cause)).to_be_in_viewport(ratio=1)
    phone.click("#forfeits a")
    expect(phone.locator("#game-0 .note")).to_contain_text(cause)
    expect(phone.locator("#game-0 .cause", has_text=cause)).to_be_in_viewport(ratio=1)

    phone.goto(f"{root}/renamed/site/Old.html#run={earlier.name}&game=1")
    expect(phone.locator(".archived")).to_be_visible()
    expect(phone.locator("#game-1 .replay h3")).to_have_text("Old (X) against b (O)")


def test_last_nights_cross_table_link_outlives_a_renaming(phone, renamed):
    [earlier] = earlier_nights(RunFolder(renamed))
    phone.goto(f"{renamed.as_uri()}/archive/{earlier.name}/index.html")
    link = phone.locator(".cross td a[href^='site/b.html']").get_attribute("href")
    phone.goto(f"{renamed.as_uri()}/{link}")
    expect(phone.locator(".game summary")).to_contain_text(["against Old"] * 2)


@pytest.mark.parametrize("width", [320, 390])
def test_a_narrow_phone_shows_whole_words_and_the_range_of_a_rank(width, page, home):
    (roster := home / "words.csv").write_text("team,agent\nMinimax_MasterMinds,first\nb,first")
    run_tournament(roster, home / "words", "tictactoe", review=False)
    page.set_viewport_size({"width": width, "height": 640})
    page.goto(f"{home.as_uri()}/words/index.html")
    row = page.locator(".standings tr", has_text="Minimax")
    expect(row.get_by_text("rank 1 to 2")).to_be_in_viewport(ratio=1)
    lines_of_each_word = """(link) => [...link.childNodes].filter((n) => n.data).map((node) => {
      const range = new Range();
      range.selectNode(node);
      return range.getClientRects().length;
    })"""
    assert row.locator("a").evaluate(lines_of_each_word) == [1, 1, 1]
    assert row.locator(".who").evaluate("(who) => who.scrollWidth <= who.clientWidth")


@pytest.mark.parametrize("over_plain_http", [False, True])
@pytest.mark.slow
def test_the_link_button_copies_the_address_of_the_step(over_plain_http, page, staged):
    page.goto(f"{staged.as_uri()}/site/a.html#game=0")
    if over_plain_http:
        page.evaluate("Object.defineProperty(navigator, 'clipboard', { value: undefined }), 0")
    for _ in range(1 + over_plain_http):
        press(page, "Next")
    press(page, "Copy link to this game")
    expect(page.locator("[role=status]")).to_have_text("Copied.")
    page.evaluate("document.body.append(document.createElement('input'))")
    page.locator("input").press("Control+v")
    expect(page.locator("input")).to_have_value(page.evaluate("location.href"))
    assert page.input_value("input").endswith(f"game=0&step={1 + over_plain_http}")
