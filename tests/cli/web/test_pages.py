import re

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def cell(page, place):
    return page.locator(f"#board [data-cell='{place}']")


def test_play_undo_redo_and_bookmark(page, server):
    page.goto(server[0])
    expect(page.locator("#status")).to_contain_text("With best play: a draw")
    cell(page, "0,0").click()
    expect(cell(page, "2,2")).to_have_text("#")
    expect(cell(page, "1,0")).to_have_attribute("aria-label", re.compile("empty, .*(wins in|draw)"))
    page.click("#undo")
    expect(page.locator("#board .first")).to_have_count(0)
    page.click("#redo")
    expect(cell(page, "2,2")).to_have_text("#")
    page.reload()
    expect(cell(page, "2,0")).to_have_text("O")
    page.uncheck("#values")
    expect(page.locator(".mark, .best-line")).to_have_count(0)


def test_two_people_by_keyboard_at_phone_width(page, server):
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(server[0] + "#game=tictactoe&second=person")
    cell(page, "0,0").focus()
    for count, arrows in enumerate(("", "Down", "Up Right", "Down", "Up Right"), 1):
        for arrow in arrows.split():
            page.keyboard.press(f"Arrow{arrow}")
        page.keyboard.press("Enter")
        expect(page.locator("#board .first, #board .second")).to_have_count(count)
    expect(page.locator("#status")).to_contain_text("Game over: X won")
    page.select_option("#game", "connect4")
    expect(page.locator("#board .cell")).to_have_count(42)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_walls_are_rolled_and_placed(page, server):
    page.goto(server[0])
    page.select_option("#game", "walls")
    expect(page.locator("#board .wall")).to_have_count(5)
    page.select_option("#wall-count", "0")
    page.click("#roll-walls")
    expect(page.locator("#board .wall")).to_have_count(0)
    page.click("#place-walls")
    expect(page.locator("#status")).to_contain_text("add or remove walls")
    cell(page, "0,3").click()
    expect(page.locator("#board .wall")).to_have_count(1)
    page.click("#place-walls")
    expect(page.locator("#status")).to_contain_text("X wins by 2")


def test_the_tree_opens_along_the_best_line(page, server):
    page.goto(server[0] + "#position=.../O../O.%23&second=person")
    expect(page.locator(".node.best-line")).to_have_count(2)
    page.click("#follow")
    expect(page.locator(".node.best-line")).to_have_count(6)
    expect(page.locator(".level-name")).to_have_text(["Min (#)", "Max (O)"] * 3)
    expect(page.locator(".node.best-line").last).to_contain_text("# won")
    page.locator(".node[aria-expanded=true]").first.click()
    expect(page.locator(".level")).to_have_count(2)


def test_a_slow_position_thinks_without_freezing_and_a_bad_address_says_why(page, server):
    page.goto(server[0] + "#connect=4&second=person&position=" + "/".join(["......."] * 6))
    expect(page.locator("#thinking")).to_be_visible()
    cell(page, "0,3").click()
    expect(cell(page, "5,3")).to_have_text("O")
    page.goto(server[0] + "#position=.../.O./...")
    expect(page.locator("#error")).to_contain_text("floats")


def test_a_record_is_stepped_through_with_its_mistakes(page, server, c3, tmp_path):
    c3("match solution first --game tictactoe --games 2 --out g.jsonl")
    page.goto(server[0])
    page.set_input_files("#record-file", tmp_path / "g.jsonl")
    page.click("text=Next mistake")
    expect(page.locator(".note")).to_contain_text("A mistake. O played")
    page.click("#explore")
    expect(page.locator("#status")).to_contain_text("X wins in")


def test_the_tournament_site_needs_no_server_and_keeps_text_as_text(page, c3, write, tmp_path):
    write("rude.py", "def solve(*_): raise SystemExit('\\'\"><img src=x></script>')")
    write("roster.csv", "team,agent\ntop,solution\nlow,first\nrude,rude.py\n")
    c3("tournament roster.csv --game tictactoe --out run")
    page.goto((tmp_path / "run/index.html").as_uri())
    expect(page.locator(".cross tr").nth(1)).to_contain_text("2\u20130\u20130")
    page.click("text=low")
    page.click("summary")
    page.click("text=Next mistake")
    expect(page.locator(".replay .star")).not_to_have_count(0)
    page.goto((tmp_path / "run/site/rude.html").as_uri())
    page.click("summary")
    expect(page.locator(".result")).to_contain_text("'\"><img src=x></script>")
