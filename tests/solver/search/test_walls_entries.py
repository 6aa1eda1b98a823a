"""The walls table's own code, interpreted, so that a test decides every collision and race."""

from itertools import combinations_with_replacement, product

import pytest

from c3.solver.search import walls_kernel
from c3.solver.search.walls_kernel import DATA_BITS, ENTRY_WORDS, NO_CELL, recall, remember
from c3.solver.search.walls_lines import LINES, POINT, THROUGH

OLD_KEY, OLD_DATA = (0b0011, 0b0101, 0b1001), 111
NEW_KEY, NEW_DATA = (0b0110, 0b1010, 0b1100), 222


class Entry(list):
    """A table of one entry, which keeps each state that it passes through."""

    def __init__(self, words=(0,) * ENTRY_WORDS):
        super().__init__(words)
        self.states = [tuple(self)]

    def store(self, index, word):
        self[index] = word
        self.states.append(tuple(self))

    def swap(self, index, old, new):
        if matches := self[index] == old:
            self.store(index, new)
        return matches


class Changing:
    """An entry that is in the next of some states at each read."""

    def __init__(self, states):
        self.states = iter(states)

    def __getitem__(self, index):
        return next(self.states)[index]


@pytest.fixture
def entry(monkeypatch):
    monkeypatch.setattr(walls_kernel, "entry_of", lambda *key: 0)
    monkeypatch.setattr(walls_kernel, "atomic_load", lambda words, index: words[index])
    monkeypatch.setattr(walls_kernel, "atomic_store", Entry.store)
    monkeypatch.setattr(walls_kernel, "compare_and_swap", Entry.swap)
    remember(written := Entry(), *OLD_KEY, OLD_DATA)
    return Entry(written)


def data_of(table, key):
    return recall(table, *key) % (1 << DATA_BITS)


@pytest.mark.parametrize(
    ("part", "width"),
    [(0, len(LINES)), (1, len(LINES)), (2, len(THROUGH))],
    ids=["mine or ripe", "theirs", "cells"],
)
def test_every_bit_of_the_key_must_match(part, width, entry):
    assert data_of(entry, OLD_KEY) == OLD_DATA
    for bit in range(width):
        key = list(OLD_KEY)
        key[part] ^= 1 << bit
        assert recall(entry, *key) == 0


def test_a_read_during_a_write_finds_a_whole_entry_or_none(entry):
    remember(entry, *NEW_KEY, NEW_DATA)
    found = {
        (key, data)
        for key in product(*zip(OLD_KEY, NEW_KEY, strict=True))
        for states in combinations_with_replacement(entry.states, ENTRY_WORDS + 1)
        if (data := data_of(Changing(states), key))
    }
    assert found == {(OLD_KEY, OLD_DATA), (NEW_KEY, NEW_DATA)}


def test_a_second_writer_leaves_a_half_written_entry_alone(entry):
    remember(entry, *NEW_KEY, NEW_DATA)
    _, *half_written, _ = entry.states
    assert half_written
    for state in half_written:
        remember(contested := Entry(state), *OLD_KEY, OLD_DATA)
        assert contested.states == [state]


def test_the_fields_hold_their_extremes():
    values = -POINT * len(LINES), 0, POINT * len(LINES)
    for fields in product(values, values, (0, len(THROUGH) - 1, NO_CELL)):
        data = walls_kernel.pack(*fields)
        assert data >> DATA_BITS == 0
        assert walls_kernel.unpack(1 << DATA_BITS | data) == fields
