"""The explorer as its users meet it, from `c3 serve` and as a site."""

import random
import re
import sys
from urllib.parse import urlsplit

import pytest
from browsing.random_user import SNAPSHOT, RandomUser, check
from browsing.steps import cell, expect, go_to, paste, reload, says, set_network, settles, shows

from support import TESTS

RANDOM_ACTS = 100  # In each browser and each way, with a seed of its own.
FOUR_BY_FOUR = "XO../.XO./O..X/X..O"  # With lines of 3, or of 4.
FORCED = "game=connect&connect=4&rows=7&cols=7&position=06060"  # All moves but 0 lose at once.
STORIES = """() => Array.from({ length: +document.getElementById("step").max }, () => {
    document.getElementById("next-step").click();
    return document.getElementById("narration").textContent;
})"""


RESET = """() => {
    setNetwork("fine");
    document.getElementById("paste").reset();
    document.getElementById("reading").open = false;
    asked.length = 0;
}"""

pytestmark = pytest.mark.slow
only_serve = pytest.mark.parametrize("way", ["serve"], indirect=True)


@pytest.fixture(scope="module", params=["serve", "site"])
def way(request):
    return request.param


@pytest.fixture
def page(lasting_page):
    lasting_page.set_viewport_size({"width": 1280, "height": 720})
    yield lasting_page
    lasting_page.unroute_all()
    lasting_page.evaluate(RESET)
    lasting_page.evaluate("location.hash = 'values=0&second=person'")


@pytest.fixture
def visit(page, way, request):
    """Open an address, between two people unless it says otherwise."""

    def address(stalled):
        if way == "serve":
            return request.getfixturevalue("stalled_server" if stalled else "server")[0]
        host = request.getfixturevalue("static_host")
        return host.stalled_address if stalled else host.address

    def go(fields="", at=None, stalled=False):
        players = "" if "second=" in fields else "&second=person"
        go_to(page, f"{at or address(stalled)}#{fields}{players}")
        # If it never opens, the report should show the page's reason.
        expect(page.locator("#status, #failure")).not_to_contain_text(["Opening"])

    return go


def test_whatever_is_done_the_page_agrees_with_itself_and_the_game_goes_on(
    page, visit, browser, way
):
    visit("second=solution")
    user = RandomUser(page, random.Random(browser.browser_type.name + way))
    for count in range(1, RANDOM_ACTS + 1):
        print(count, user.act())  # Shown if the test fails.
        check(page.evaluate(SNAPSHOT))
        if count % 25 == 0:
            user.play_on()


def test_back_and_forward_go_through_the_positions_seen(page, visit):
    visit("second=solution")
    cell(page, "0,0").click()
    shows(page, ".../.../O.#")
    page.click("#new-game")
    shows(page, ".../.../...")
    for way, grid in [("back", "O.#"), ("back", "O.."), ("back", "..."), ("forward", "O..")]:
        page.evaluate(f"history.{way}()")
        shows(page, f".../.../{grid}")
    says(page, "#status", "# (solution) is paused")
    reload(page)
    says(page, "#status", "# (solution) is paused")
    page.click("#pause")
    shows(page, ".../.../O.#")
    page.click("#undo")
    shows(page, ".../.../...")
    page.click("#redo")
    shows(page, ".../.../O.#")


def test_addresses_are_read_as_query_would_and_released_ones_still_open(page, visit):
    visit("position=X../.O./...")
    expect(page.locator("#game")).to_have_value("tictactoe")
    visit("position=0102")
    shows(page, ".../O../O##")
    page.click("#new-game")
    shows(page, ".../.../...")
    visit("game=connect&connect=3&position=..../..../....&moves=1+2+1&at=2&first=test&values=0")
    shows(page, "..../..../.O#.")
    says(page, "#status", "O (test) is paused")
    visit("position=.../.O./...&game=connect")
    says(page, "#notices", "floats")
    page.click("#new-game")
    shows(page, ".../.../...")


def test_a_position_is_pasted_and_copied(page, visit):
    visit()
    paste(page, "xo./.x./...")
    shows(page, "XO./.X./...")
    says(page, "#notices", "Read as Tic-tac-toe, 3x3")
    paste(page, "<img src=x>")
    says(page, "#notices", "Error: ")
    assert (page.locator("img").count(), page.inner_text("#position")) == (
        0,
        "tictactoe:XO./.X./...",
    )
    page.evaluate("() => { navigator.clipboard.writeText = async (text) => (copied = text); }")
    page.click("#copy-position")
    assert page.evaluate("copied") == "tictactoe:XO./.X./..."
    page.click("#copy-link")
    assert page.evaluate("copied") == page.evaluate("location.href")
    paste(
        page, "http://localhost:8033/#game=tictactoe&position=.../.../...&moves=1,1&second=person"
    )
    shows(page, ".../.X./...")
    for text, notice in [(" ", "Paste a board"), ("localhost/#position=0&moves=7", "column 7")]:
        paste(page, text)
        says(page, "#notices", notice)
        shows(page, ".../.X./...")
    paste(page, "127.0.0.1:1/#game=tictactoe&position=.../.../...&moves=0,0&second=person")
    shows(page, "X../.../...")


def test_a_pasted_board_keeps_its_tokens_and_folded_settings_are_gone(page, visit):
    visit()
    page.click("#paste summary")
    page.fill("[name=first]", "O")
    paste(page, "O . .\n. X .\n. . O")
    says(page, "#status", "X to move")
    page.click("#paste summary")
    paste(page, "X . .\n. . .\n. . .")
    says(page, "#notices", "X moved first")
    paste(page, "R . .\nY . .\nR . .")
    says(page, "#notices", "R moved first")
    reload(page)
    expect(cell(page, "0,0")).to_have_text("R")
    page.click("#new-game")
    says(page, "#status", "R to move")


@pytest.mark.parametrize(
    "fields",
    [
        "game=tictactoe&moves=0,0+1,1&tokens=O+X",
        "game=walls&position=.../.../...&moves=0,0",
        "game=connect4&position=..../..../..../....&moves=0+1&tokens=yellow+red",
    ],
)
def test_a_copied_position_pastes_back_as_the_same_game_in_the_same_tokens(page, visit, fields):
    visit(f"{fields}&values=0")
    page.evaluate("() => { navigator.clipboard.writeText = async (text) => (copied = text); }")
    page.click("#copy-position")
    before = page.evaluate(SNAPSHOT)
    assert page.evaluate("copied") == before["position"]
    visit("values=0")
    paste(page, before["position"])
    says(page, "#notices", "Read as")
    after = page.evaluate(SNAPSHOT)
    for part in ("grid", "headline", "menus"):
        assert after[part] == before[part]


def test_the_chosen_game_settles_a_doubt_and_each_remedy_is_a_button(page, visit):
    visit("values=0")
    paste(page, FOUR_BY_FOUR)
    expect(page.locator("#notices")).not_to_contain_text("--")
    page.press("#notices button:has-text('4 in a row')", "Enter")
    shows(page, FOUR_BY_FOUR)
    expect(page.locator("#open")).to_be_focused()
    paste(page, "X.../..../..../....")
    says(page, "#notices", "Read as Tic-tac-toe (4 in a row)")
    page.select_option("#game", "connect4")
    paste(page, "001")
    shows(page, "......./" * 4 + "#....../OO.....")
    page.click("#undo")
    shows(page, "......./" * 4 + "#....../O......")


def test_an_agent_that_the_keys_pass_over_does_not_move(page, visit):
    visit("game=tictactoe")
    shows(page, ".../.../...")
    page.focus("#first")
    page.keyboard.press("ArrowDown")
    says(page, "#status", "is paused")
    cell(page, "0,0").click()
    says(page, "#notices", "which is paused")
    shows(page, ".../.../...")


def test_agents_pause_and_step_and_undo_leaves_a_way_on(page, visit):
    visit("game=tictactoe&first=first")
    shows(page, "X../.../...")
    page.click("#undo")
    says(page, "#status", "X (first) is paused")
    page.click("#step-agent")
    says(page, "#status", "O to move")
    page.select_option("#second", "heuristic:2")
    says(page, "#status", "O (heuristic:2) is paused")
    page.click("#step-agent")
    says(page, "#status", "X (first) is paused")
    page.select_option("#second", "first")
    page.click("#pause")
    says(page, "#status", "Game over")


@only_serve
def test_the_page_outlives_its_server(page, visit, start_server):
    address, process = start_server()
    visit("game=tictactoe", at=address)
    says(page, "#status", "a draw")
    expect(page.locator("#board .mark")).to_have_count(9)
    process.kill()
    process.wait()
    cell(page, "1,1").click()
    expect(page.locator("#unreachable")).to_be_visible()
    check(page.evaluate(SNAPSHOT))
    start_server(urlsplit(address).port)
    expect(page.locator("#unreachable")).to_be_hidden()
    cell(page, "0,1").click()
    says(page, "#status", "X wins in 5 moves")


@only_serve
def test_moves_go_on_while_a_kernel_compiles(page, visit, start_server):
    program = [sys.executable, "-P", TESTS / "browsing/stalled_c3.py", "--compiling"]
    visit("game=connect7&rows=7&cols=7&position=", at=start_server(program=program)[0])
    for ply in range(24):  # Each leaves a request for values behind.
        cell(page, f"0,{ply // 4}").click()
        expect(page.locator("#board .first, #board .second")).to_have_count(ply + 1)


@only_serve
def test_a_line_that_the_clock_cut_short_says_so(page, visit):
    line = '{"moves": ["0", "2"], "is_whole": false}\n'
    page.route("**/api/best-line*", lambda route: route.fulfill(body=line))
    visit("position=..../..../....")
    says(page, "#best-line", "O 0 # 2 … It is cut short")


def test_each_click_is_one_move(page, visit, browser):
    visit("game=connect&position=....../....../......")  # No other test leaves its values here.
    if browser.browser_type.name == "chromium":
        cell(page, "0,0").dblclick()
    else:  # Under BiDi, Firefox does not count clicks as it does a real mouse's.
        cell(page, "0,0").click()
        cell(page, "0,0").dispatch_event("click", {"detail": 2})
    settles(page)
    shows(page, "....../....../O.....")

    set_network(page, "late values")
    cell(page, "0,1").click()
    says(page, "#board", "…")
    cell(page, "2,2").hover()
    page.mouse.down()
    set_network(page, "fine")  # The values arrive under the pressed button.
    settles(page)
    set_network(page, "late")
    page.mouse.up()
    cell(page, "0,0").click()  # Before the page knows the legal moves.
    expect(page.locator("#board .waiting")).to_have_count(1)
    cell(page, "0,1").click()  # It belongs to the same board, so it is not the other side's reply.
    set_network(page, "fine")
    settles(page)
    shows(page, "....../#...../O#O...")


def test_walls_are_counted_placed_and_scored(page, visit):
    visit("game=walls&position=..../..../...W&moves=0,0+1,0+0,1+1,1+0,2+1,2+0,3")
    expect(page.locator("#board line")).to_have_count(3)
    page.click("#place-walls")
    cell(page, "2,0").click()
    shows(page, "XXXX/OOO./W..W")
    expect(page.locator("#wall-count")).to_have_value("2")
    page.click("#new-game")
    cell(page, "1,1").click()
    shows(page, "..../.X../W..W")
    page.select_option("#wall-count", "7")
    expect(page.locator("#board .wall")).to_have_count(7)


def test_the_board_and_the_tree_share_one_answer_and_one_wording(page, visit):
    visit("position=.../O../O.%23")
    settles(page)
    screen = page.evaluate(SNAPSHOT)
    assert screen["marks"]["0,0"] == "# wins in 5 moves, a best move"
    assert screen["nodes"][0] == "0: # wins in 5 moves, a best move"
    assert sum("api/values" in url for url in page.evaluate("asked")) <= 1  # It may be kept.
    expect(page.locator("#best-line span")).to_have_count(5)
    page.click("#follow")
    expect(page.locator(".level-name")).to_have_text(["Min (#)", "Max (O)"] * 3)
    expect(page.locator(".node.best-line").last).to_contain_text("# has wongame over")
    listed = [text.split()[1] for text in page.locator("#best-line span").all_inner_texts()]
    in_tree = [node.get_attribute("data-move") for node in page.locator(".node.best-line").all()]
    assert in_tree == ["now", *listed]
    page.locator(".node[aria-expanded=true]").first.click()
    expect(page.locator(".level")).to_have_count(2)


@only_serve
def test_all_that_is_proven_of_a_hard_position_is_shown(page, visit):
    bounds = '{"own": {"low": 1, "high": 1}, "0": {"low": -1, "high": 0}}\n'
    visit()
    page.route("**/api/values*", lambda route: route.fulfill(body=bounds))
    page.reload()  # It forgets the true values.
    says(page, "#status", "O wins, but how soon is not proven")
    words = "O cannot win, but whether # can is not proven"
    expect(cell(page, "2,0")).to_have_attribute("title", words)
    expect(page.locator("#board .starred, #best-line span")).to_have_count(0)


def test_alpha_beta_is_stepped_through_as_the_command_runs_it(page, visit, c3):
    nodes = c3("tree .../O../O.# --alpha-beta --json").json
    visit("position=.../O../O.%23&panel=pruning&depth=2")
    says(page, "#reading-order", "8 of 12 nodes")
    seen = []
    for _ in range(int(page.get_attribute("#step", "max")) + 1):
        seen.append(page.inner_text("#story"))
        page.keyboard.press("ArrowRight")
    assert "from 8 of 12 nodes" in seen[-1]
    entries = [story for story in seen if re.search("tries move|starts at", story)]
    windows = [re.findall(r"= (\S+?)[,\s]", story.replace("\u2212", "-")) for story in entries]
    assert [[None if "∞" in end else int(end) for end in window] for window in windows] == [
        [node["alpha"], node["beta"]] for node in nodes if not node["pruned"]
    ]
    expect(page.locator(".glyph.cut")).to_have_count(4)
    page.click("#previous-step")
    assert page.inner_text("#story") == seen[-2]
    page.click("#first-step")
    page.click("#next-cut")
    says(page, "#narration", "Min is already sure of \u22121 higher up")

    visit("position=0&panel=pruning&depth=3")
    for order, flags in [("best", ["--best-first"]), ("reading", [])]:
        root = c3("tree 0 --depth 3 --alpha-beta --json", *flags).json[0]
        page.click(f"#{order}-order")
        page.click("#last-step")
        says(page, "#narration", f"from {root['visited']} of {root['nodes']} nodes")
    page.click("#first-step")
    assert any("but this was the node's last move" in one for one in page.evaluate(STORIES))

    visit("game=tictactoe&rows=7&cols=7&position=&values=0&panel=pruning&depth=9")
    says(page, "#search-status", "use depth 3 or less")


def test_a_record_is_reviewed_and_its_file_can_be_chosen_again(page, visit, c3, tmp_path):
    visit()
    for rival in ("first", "random"):
        (tmp_path / "g.jsonl").unlink(missing_ok=True)
        c3(f"match solution {rival} --game tictactoe --games 2 --seed 1 --out g.jsonl")
        page.set_input_files("#record-file", tmp_path / "g.jsonl")
        says(page, "#record h3", f"against {rival}")
        assert page.input_value("#record-file") == ""  # Or the browser reports no change.
    page.click("#record >> text=Next mistake")
    says(page, "#record .note", "A mistake. O played")
    page.click("#explore")
    says(page, "#status", "X wins in")


def test_a_tournaments_game_has_the_number_that_its_site_shows(page, visit, c3, write, tmp_path):
    write("roster.csv", "team,agent\na,first\nb,random\n")
    c3("tournament roster.csv --out run --game tictactoe --no-review")
    lines = (tmp_path / "run/games.jsonl").read_text().splitlines(keepends=True)
    visit()
    page.set_input_files("#record-file", write("shuffled.jsonl", "".join(lines[::-1])))
    says(page, "#record h3", "b (X) against a")
    assert page.input_value("#record-number") == "1"
    page.press("#record-number", "ArrowDown")
    says(page, "#record h3", "a (X) against b")


def test_the_game_on_the_board_is_reviewed_in_its_own_tokens(page, visit):
    visit("game=tictactoe&moves=0,0+0,1+1,1&tokens=O+X")
    page.click("#review")
    page.click("#record >> text=Next mistake")
    says(page, "#record .note", "A mistake. X played 0,1; best was 1,1.")
    expect(page.locator("#record .cell.first")).to_have_text("O")
    page.click("#explore")
    says(page, "#status", "O wins in 5")


def test_a_line_that_the_reader_refuses_can_be_left_out(page, visit):
    visit()
    paste(page, "No diagonals\nX..\n.O.\n...")
    page.click("#notices button:has-text('Leave out “No diagonals”')")
    shows(page, "X../.O./...")


def test_the_best_line_waits_for_no_other_move_and_is_the_trees_too(page, visit):
    visit("game=connect4&rows=7&cols=7&position=060606", stalled=True)
    expect(page.locator("#best-line")).to_have_text("Line of best play: O 0")
    assert page.locator("#board .unknown[title='not proven yet']").count() > 0
    expect(page.locator(".level + .level .best-line .move")).to_have_text("★ 0")


def test_a_phone_shows_what_is_proven_and_what_is_a_guess(page, visit):
    page.set_viewport_size({"width": 360, "height": 640})
    visit(FORCED, stalled=True)
    expect(page.locator("#board .for-first")).to_have_count(6)
    expect(page.locator("#board .unknown")).to_have_count(1)
    size = page.locator(".mark").first.evaluate("(mark) => getComputedStyle(mark).fontSize")
    assert float(size.removesuffix("px")) >= 12
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.select_option("#second", "solution")
    says(page, "#guess", "#'s move 0 was a guess")
    assert "unproven=1" in page.evaluate("location.hash")


def test_twelve_columns_fit_a_phone(page, visit, way):
    page.set_viewport_size({"width": 360, "height": 640})
    visit("game=connect4&rows=9&cols=12&position=11,0,11,0,11", stalled=True)
    expect(page.locator("#board .for-first")).to_have_count(11)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    overflows = "(mark) => mark.offsetWidth > mark.parentNode.offsetWidth"
    assert not any(mark.evaluate(overflows) for mark in page.locator("#board .mark").all())
    page.select_option("#rows", "7")
    widest = {"serve": "12", "site": "7"}[way]
    expect(page.locator("#cols option").last).to_have_text(widest)
    expect(page.locator("#cols")).to_have_value(widest)
