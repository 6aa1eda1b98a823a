"""Tests for checked mode alone, which `test_checked.py` runs in a process of their own."""

import random

import numpy as np
import pytest

from c3.solver import build_table, lookup_many, new_game
from c3.solver.games.bits import raw
from c3.solver.native.compiler import helper, kernel
from c3.solver.native.intrinsics import (
    atomic_load,
    atomic_store,
    compare_and_swap,
    prefetch,
    stack_words,
)
from c3.solver.search import lookahead
from c3.solver.search.calls import STOPPED, Kernel, new_meter, new_request, task
from c3.solver.search.clock import Deadline
from c3.solver.search.exact import Search
from c3.solver.tables import bulk
from support import GAMES, minimax, random_game

STACK_WORDS = 32
ACCESSES = (
    "array", "array in a helper", "raw read", "raw write", "stack read", "stack write",
    "load", "store", "swap", "prefetch",
)  # fmt: skip


@helper
def item(array, index):
    return array[index]


@kernel
def touch(array, access, index):
    words, stack = raw(array), stack_words(STACK_WORDS)
    if access == 0:
        return array[index]
    if access == 1:
        return item(array, index)
    if access == 2:
        return words[index]
    if access == 3:
        words[index] = 0
    elif access == 4:
        return stack[index]
    elif access == 5:
        stack[index] = 0
    elif access == 6:
        return atomic_load(words, index)
    elif access == 7:
        atomic_store(words, index, 0)
    elif access == 8:
        compare_and_swap(words, index, 0, 0)
    else:
        prefetch(words, index)
    return 0


@pytest.mark.parametrize("access", range(len(ACCESSES)), ids=ACCESSES)
def test_an_index_just_outside_is_caught(access):
    array = np.zeros(100, np.int64)[10:20]  # With room around it, should the check be missing.
    length = STACK_WORDS if "stack" in ACCESSES[access] else len(array)
    first = -length if "array" in ACCESSES[access] else 0
    for inside, outside in ((first, first - 1), (length - 1, length)):
        touch(array, access, inside)
        with pytest.raises(IndexError):
            touch(array, access, outside)


@pytest.mark.parametrize("game", [new_game("walls", 5, 5), new_game("connect", 6, 10, 4)], ids=str)
def test_a_search_with_too_small_a_table_is_caught(game):
    request = new_request(game, task(game, 0, 0, 0, 1))
    with pytest.raises(IndexError):
        Kernel(f"{game.name}_kernel", game, 1000).run(request, new_meter(10_000))


@pytest.mark.parametrize("game", [g for g in GAMES if g.connect < 5 and g.cols != 9], ids=str)
def test_searches_stay_in_bounds(game, searcher):
    rng, search = random.Random(11), Search(game, jobs=2)
    for _ in range(3):
        for position in random_game(game, rng, prolong=True)[:-1]:
            if position.empties <= 7:
                value = searcher.evaluate(position, moves=False).value
                assert value == minimax(game, str(position))
            elif position.empties <= 26:
                merit, cell = search.solve(position, Deadline())
                assert not search.reaches(position, cell, merit + 1, Deadline())
            assert lookahead.outlook(position, 2, lookahead.INFINITY, new_meter()) != STOPPED


@pytest.mark.parametrize(
    "game",
    [new_game("connect", 4, 4), new_game("tictactoe", 3, 4), new_game("walls", 4, 3)],
    ids=str,
)
def test_builds_and_bulk_lookups_stay_in_bounds(game, tmp_path, monkeypatch):
    monkeypatch.setattr(bulk, "COMPILE_FROM", 0)
    build_table(game, tmp_path)
    rng = random.Random(11)
    positions = [position for _ in range(20) for position in random_game(game, rng)]
    found = lookup_many(game, [str(position) for position in positions], tmp_path)
    for position, score, plies in zip(positions, found.score, found.plies, strict=True):
        if position.empties <= 8:
            assert (score, plies) == minimax(game, str(position))
