"""What only a site does: its downloads, its kernels, and the pasted agent."""

import random
from urllib.parse import urlencode

import pytest
from browsing.static_host import hosting
from browsing.steps import cell, expect, go_to, paste, says, settles, shows

from c3.cli.web.page import every_board
from c3.solver import parse
from c3.solver.games.notation import format_move
from support import TESTS, minimax, random_game, truth

ASK = (TESTS / "browsing/ask.js").read_text(encoding="utf-8")
CHECKED_EMPTIES = 6  # By plain minimax.
# It takes a win that it sees, and otherwise the first free cell.
GREEDY = """
from c3.solver import Board

def solve(board, player, time_limit_ms):
    for move in board.moves():
        after = board.copy()
        after.apply_move(move, player)
        if after.score():
            return move
    return board.moves()[0]
"""
ENDLESS = """
def solve(board, player, time_limit_ms):
    while True:
        try:
            pass
        except BaseException:
            pass
"""
HASTEN = """() => {
    const usual = setTimeout;
    window.setTimeout = (act, ms) => (ms === 60000 ? void (window.timeUp = act) : usual(act, ms));
    window.clearTimeout = () => (window.timeUp = null);
}"""

pytestmark = pytest.mark.slow
only_chromium = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


@pytest.fixture
def page(lasting_page, static_host):
    go_to(lasting_page, f"{static_host.address}#game=tictactoe&second=person")
    shows(lasting_page, ".../.../...")
    return lasting_page


def values_of(page, positions):
    questions = [f"api/values?{urlencode({'position': one.labelled})}" for one in positions]
    return page.evaluate(ASK, questions)


@only_chromium
def test_every_kernel_agrees_with_plain_minimax_and_the_known_answers(page):
    rng, positions = random.Random(1), []
    for game in every_board():
        if game[:2] in [(4, 5), (5, 5), (6, 7), (7, 7)]:
            line = random_game(game, rng, prolong=True)
            positions += [p for p in line if p.empties == CHECKED_EMPTIES and not p.is_over]
    assert {one.game.name for one in positions} == {"connect", "tictactoe", "walls"}
    for position, values in zip(positions, values_of(page, positions), strict=True):
        for move in position.moves():
            score, plies = minimax(position.game, str(position.play(move)))
            assert values[format_move(move)] == {"score": score, "plies": plies + 1}

    rows = truth("connect3_positions")[::12] + truth("walls_positions")[::20]
    known = [parse(row["position"], "connect3" if "plies" in row else "walls") for row in rows]
    for row, values in zip(rows, values_of(page, known), strict=True):
        assert values["own"]["score"] == int(row["score"])


@only_chromium
def test_wide_words_find_the_wins_that_the_rules_do(page):
    """Two in the open bottom row win in three moves, wherever they are in the 128 bits."""
    moves = [f"{col},{col},{col + 1},{col + 1}," for col in range(2, 9)]
    positions = [parse(text, connect=4, rows=9, cols=12) for text in moves]
    questions = [f"api/best-line?{urlencode({'position': one.labelled})}" for one in positions]
    for position, line in zip(positions, page.evaluate(ASK, questions), strict=True):
        for move in line["moves"]:
            position = position.play(int(move))
        assert (len(line["moves"]), position.score) == (3, 1)


def test_the_menus_and_the_reader_keep_to_the_sites_boards(page):
    page.select_option("#game", "connect5")
    expect(page.locator("#rows option")).to_have_text(list("34567"))
    page.select_option("#game", "connect4")
    expect(page.locator("#rows option")).to_have_text(list("345679"))
    paste(page, "connect4:" + "/".join(["........"] * 8))
    says(page, "#notices", "cannot play Connect 4, 8x8")


def test_a_pasted_agent_is_checked_and_played_but_never_by_a_link(page):
    page.fill("#code", GREEDY)
    page.evaluate("location.hash = 'game=tictactoe&second=pasted'")
    says(page, "#notices", 'no player "pasted"')

    page.click("#check-agent")
    says(page, "#check-status", "FAIL")
    says(page, "#report", "Example 1: a mistake")
    example = page.locator("#report button").first
    example.click()
    expect(page.locator("#position")).to_have_text(example.get_attribute("value"))

    page.click("#play-second")
    shows(page, "X../.../...")
    cell(page, "1,1").click()
    shows(page, "XX./.O./...")
    assert "pasted" not in page.evaluate("location.hash")


@only_chromium
def test_a_button_or_the_time_limit_ends_an_agent_and_its_errors_stay_text(page):
    page.fill("#code", "raise ValueError('<img src=x>')")
    page.click("#play-second")
    says(page, "#notices", "ValueError: <img src=x>")
    assert page.locator("img").count() == 0

    page.evaluate(HASTEN)
    page.fill("#code", ENDLESS)
    page.click("#play-second")
    page.wait_for_function("Boolean(window.timeUp)")
    running = page.evaluate("workers.size")
    page.click("#stop-agent")
    says(page, "#status", "is paused")
    assert page.evaluate("workers.size") == running - 1

    page.click("#check-agent")
    page.wait_for_function("window.timeUp && (timeUp(), true)")
    says(page, "#check-status", "60 s")
    settles(page)


def test_a_failed_download_is_tried_again_and_a_book_comes_in_pieces(
    lasting_page, static_host, monkeypatch
):
    page = lasting_page
    page.goto("about:blank")
    monkeypatch.setattr(static_host, "refuses", lambda path: path.startswith("files/"))
    page.goto(f"{static_host.address}#game=connect4&position=&values=0&second=person")
    says(page, "#unreachable", "A download failed")
    static_host.served.clear()
    monkeypatch.setattr(static_host, "refuses", lambda path: False)
    page.click("#try-again")
    expect(page.locator("#loading")).to_be_visible()
    says(page, "#status", "O to move")

    monkeypatch.setattr(static_host, "refuses", lambda path: True)
    page.check("#values")
    says(page, "#unreachable", "status 503")
    monkeypatch.setattr(static_host, "refuses", lambda path: False)
    page.click("#try-again")
    says(page, "#status", "O wins in 41 moves")
    settles(page)
    assert len(static_host.served) < len(list((static_host.folder / "files").iterdir())) / 4


@only_chromium
def test_a_site_has_the_users_own_book(lasting_page, build_site, c3, tmp_path):
    """Its kernels get nowhere, so only the book can know that this board is a draw."""
    flags = ["--db", tmp_path, "--connect=4", "--rows=5", "--cols=6"]
    assert c3("solve", *flags).status == 0
    assert "with your book" in build_site(tmp_path / "site", *flags)
    with hosting(tmp_path / "site") as host:
        lasting_page.goto(f"{host.stalled_address}#game=connect4&rows=5&cols=6&position=")
        says(lasting_page, "#status", "With best play: a draw")
        lasting_page.goto("about:blank")
