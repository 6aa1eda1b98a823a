"""How a site's worker gives way to a new question. Here Python plays the worker's part."""

import json
import signal
import sys
from importlib import import_module

import pytest

from c3.cli.web import browser
from c3.solver import new_game
from c3.solver.arena.agents import built_in
from c3.solver.search import clock
from c3.solver.search.calls import Kernel

SEARCH = "api/query?game=connect4&rows=7&cols=7&position=33&brief=1"
NAIVE_MOVE = "api/move?agent=naive&position=XX./OO./..."
OPTIONS = "api/options?position=X../.../..."


class Host:
    """It is its own kernel too, which gets nowhere and is interrupted each time."""

    def __init__(self):
        self.news, self.kernel_runs = [], 0

    def post(self, message):
        self.news.append(json.loads(message))

    def run(self, request, meter):
        self.kernel_runs += 1
        try:
            signal.raise_signal(signal.SIGINT)
        except BaseException as error:  # As Pyodide does, while it converts the arguments.
            raise RuntimeError("conversion failed") from error
        return 0

    def forget(self):
        pass


@pytest.fixture
def host():
    return Host()


@pytest.fixture
def questions(host, write, monkeypatch):
    monkeypatch.setattr(browser, "INDEX", write("site.json", '{"stores": {}, "larger_boards": []}'))
    monkeypatch.setattr(browser.Site, "load_kernel", lambda *_: host)
    monkeypatch.setattr(Kernel, "load", Kernel.load)
    monkeypatch.setattr(clock, "HAS_THREADS", False)
    usual = signal.getsignal(signal.SIGINT)
    yield browser.Questions(host, for_agent=False)
    signal.signal(signal.SIGINT, usual)


def test_a_search_that_is_interrupted_in_the_browsers_own_code_gives_way(questions, host):
    questions.ask(1, SEARCH, "")
    questions.step()
    assert (host.kernel_runs, host.news) == (1, [])

    questions.ask(2, OPTIONS, "")
    questions.step()
    assert len(host.news[0]["news"]["data"]["options"]) == 8

    questions.drop(2)
    questions.step()
    assert host.kernel_runs == 2


def test_work_with_no_kernel_gives_way_too_and_is_answered_later(questions, host, monkeypatch):
    negamax = built_in._negamax

    def interrupted_once(*arguments):
        monkeypatch.setattr(built_in, "_negamax", negamax)
        signal.raise_signal(signal.SIGINT)
        return negamax(*arguments)

    monkeypatch.setattr(built_in, "_negamax", interrupted_once)
    questions.ask(1, NAIVE_MOVE, "")
    questions.step()
    assert host.news == []
    questions.step()
    assert host.news[0]["news"]["data"]["move"] == "0,2"


def test_an_import_is_left_to_finish(questions, host, write, monkeypatch):
    source = """
import signal
from c3.solver import new_game

signal.raise_signal(signal.SIGINT)
new_game("connect4")
"""

    def route(*_):
        import_module("interrupted")
        new_game("connect4")
        yield {"went": "on"}

    monkeypatch.syspath_prepend(write("interrupted.py", source).parent)
    monkeypatch.setitem(browser.ROUTES, "importing", route)
    questions.ask(1, "api/importing", "")
    questions.step()
    assert sys.modules.pop("interrupted", None)
    assert host.news == []
