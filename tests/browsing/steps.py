"""What the explorer's tests do to a page, and expect of it."""

import re

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def go_to(page, address):
    """In Firefox, `page.goto` sometimes never returns if only the hash changes."""
    if page.evaluate("location.href").partition("#")[0] == address.partition("#")[0]:
        page.evaluate("(address) => location.assign(address)", address)
    else:
        page.goto(address)


def cell(page, place):
    return page.locator(f"#board [data-cell='{place}']")


def shows(page, grid):
    expect(page.locator("#position")).to_have_text(re.compile(f":{re.escape(grid)}$"))
    expect(page.locator("#board")).to_be_visible()


def says(page, where, text):
    expect(page.locator(where)).to_contain_text(text)


def settles(page):
    expect(page.locator("body")).to_have_attribute("data-busy", "false")


def set_network(page, weather):
    page.evaluate("(weather) => setNetwork(weather)", weather)


def paste(page, text):
    page.fill("#pasted", text)
    page.press("#pasted", "Enter")


def reload(page):
    """A site only reads its address afresh, as it does on loading, and so keeps its worker."""
    if page.locator("#try-again").count():
        page.evaluate("history.replaceState(null, ''); dispatchEvent(new Event('popstate'))")
    else:
        page.reload()
