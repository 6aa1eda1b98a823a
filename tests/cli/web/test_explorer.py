"""The explorer, as its users meet it. One module, so that each browser starts once."""

import random
import re
from urllib.parse import urlsplit

import pytest
from browsing.random_user import SNAPSHOT, RandomUser, check

from support import TESTS

expect = pytest.importorskip("playwright.sync_api").expect

RANDOM_ACTS = 200  # In each browser, with a seed of its own.
FOUR_BY_FOUR = "XO../.XO./O..X/X..O"  # With lines of 3, or of 4.
FORCED = "game=connect&connect=4&rows=7&cols=7&position=06060"  # All moves but 0 lose at once.
STORIES = """() => Array.from({ length: +document.getElementById("step").max }, () => {
    document.getElementById("next-step").click();
    return document.getElementById("narration").textContent;
})"""


@pytest.fixture
def visit(page, server):
    """Open an address, between two people unless it says otherwise."""
    page.add_init_script(path=TESTS / "browsing/network.js")

    def go(fields="", at=server[0]):
        page.goto(f"{at}#{fields}" + "&second=person" * ("second=" not in fields))

    return go


def cell(page, place):
    return page.locator(f"#board [data-cell='{place}']")


def shows(page, grid):
    expect(page.locator("#position")).to_have_text(grid)
    expect(page.locator("#board")).to_be_visible()


def says(page, where, text):
    expect(page.locator(where)).to_contain_text(text)


def set_network(page, weather):
    page.evaluate("(weather) => setNetwork(weather)", weather)


def paste(page, text):
    page.fill("#pasted", text)
    page.press("#pasted", "Enter")


def test_whatever_is_done_the_page_agrees_with_itself_and_the_game_goes_on(page, visit, browser):
    visit("second=solution")
    user = RandomUser(page, random.Random(browser.browser_type.name))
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
    page.reload()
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
    assert (page.locator("img").count(), page.inner_text("#position")) == (0, "XO./.X./...")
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
    page.reload()
    expect(cell(page, "0,0")).to_have_text("R")
    page.click("#new-game")
    says(page, "#status", "R to move")


def test_the_chosen_game_settles_a_doubt_and_each_remedy_is_a_button(page, visit):
    visit("values=0")
    paste(page, FOUR_BY_FOUR)
    expect(page.locator("#notices")).not_to_contain_text("--")
    page.click("#notices button:has-text('4 in a row')")
    shows(page, FOUR_BY_FOUR)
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


def test_each_click_is_one_move(page, visit, browser):
    visit()
    if browser.browser_type.name == "chromium":
        cell(page, "0,0").dblclick()
    else:  # Under BiDi, Firefox does not count clicks as it does a real mouse's.
        cell(page, "0,0").click()
        cell(page, "0,0").dispatch_event("click", {"detail": 2})
    expect(page.locator("body")).to_have_attribute("data-busy", "false")
    shows(page, ".../.../O..")

    set_network(page, "late values")
    cell(page, "0,1").click()
    says(page, "#board", "…")
    cell(page, "2,2").hover()
    page.mouse.down()
    set_network(page, "fine")  # The values arrive under the pressed button.
    expect(page.locator("body")).to_have_attribute("data-busy", "false")
    set_network(page, "late")
    page.mouse.up()
    cell(page, "0,0").click()  # Before the page knows the legal moves.
    set_network(page, "fine")
    shows(page, ".../#../O#O")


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
    expect(page.locator("body")).to_have_attribute("data-busy", "false")
    screen = page.evaluate(SNAPSHOT)
    assert screen["marks"]["0,0"] == "# wins in 5 moves, a best move"
    assert screen["nodes"][0] == "0: # wins in 5 moves, a best move"
    assert sum("api/values" in url for url in page.evaluate("asked")) == 1
    expect(page.locator("#best-line span")).to_have_count(5)
    page.click("#follow")
    expect(page.locator(".level-name")).to_have_text(["Min (#)", "Max (O)"] * 3)
    expect(page.locator(".node.best-line").last).to_contain_text("# wins in 1")
    expect(page.locator(".node.best-line").last).to_contain_text("game over")
    page.locator(".node[aria-expanded=true]").first.click()
    expect(page.locator(".level")).to_have_count(2)


def test_a_phone_shows_what_is_proven_and_what_is_a_guess(page, visit, stalled_server):
    page.set_viewport_size({"width": 360, "height": 640})
    visit(FORCED, at=stalled_server[0])
    expect(page.locator("#board .for-first")).to_have_count(6)
    expect(page.locator("#board .unknown")).to_have_count(1)
    size = page.locator(".mark").first.evaluate("(mark) => getComputedStyle(mark).fontSize")
    assert float(size.removesuffix("px")) >= 12
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.select_option("#second", "solution")
    says(page, "#guess", "#'s move 0 was a guess")
    assert "unproven=1" in page.evaluate("location.hash")


def test_all_that_is_proven_of_a_hard_position_is_shown(page, visit):
    bounds = '{"own": {"low": 1, "high": 1}, "0": {"low": -1, "high": 0}}\n'
    page.route("**/api/values*", lambda route: route.fulfill(body=bounds))
    visit()
    says(page, "#status", "O wins, but how soon is not proven")
    words = "O cannot win, but whether # can is not proven"
    expect(cell(page, "2,0")).to_have_attribute("title", words)
    expect(page.locator("#board .starred, #best-line span")).to_have_count(0)


def test_twelve_columns_fit_a_phone(page, visit, stalled_server):
    page.set_viewport_size({"width": 360, "height": 640})
    visit("game=connect4&rows=9&cols=12&position=11,0,11,0,11", at=stalled_server[0])
    expect(page.locator("#board .for-first")).to_have_count(11)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    overflows = "(mark) => mark.offsetWidth > mark.parentNode.offsetWidth"
    assert not any(mark.evaluate(overflows) for mark in page.locator("#board .mark").all())
    page.select_option("#rows", "12")
    expect(page.locator("#cols option").last).to_have_text("9")
    expect(page.locator("#cols")).to_have_value("9")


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
