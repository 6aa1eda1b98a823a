"""An entry of a line game's table answers for its own position, and for no other."""

import random

import numba
import pytest

from c3.solver import new_game
from c3.solver.games.bits import low_word
from c3.solver.native.compiler import share
from c3.solver.search import connect_table, tictactoe_kernel
from c3.solver.search.connect_table import BIAS, bounds_in, entry_for, hash_of, slot_of, tier_of
from c3.solver.search.kernel_tools import zero_word
from c3.solver.search.tictactoe_kernel import ENTRY_WORDS, NEVER, Proof, recall, remember
from support import all_positions, random_game

share(connect_table)


@pytest.mark.parametrize("size", [(7, 7), (7, 8), (5, 9)], ids=str)
def test_only_mirror_images_share_a_hash(size):
    game, rng = new_game("connect", *size, 4), random.Random(1)
    large = [position for _ in range(60) for position in random_game(game, rng, prolong=True)]
    for some in (all_positions(new_game("connect", 3, 3)), large):
        images = {}
        for p in some:
            for seen in (p, p.standard()):
                hashed = low_word(hash_of(p.game, seen.sides[0], seen.filled, p.ply))
                assert images.setdefault(hashed, p.standard()) == p.standard()
        early = [p for p in images.values() if p.ply <= connect_table.MIRRORED_PLIES]
        assert len(early) == len(set(early))


def look_up_with_a_bit_changed(zero):
    def look_up(bit, empties):
        stored = (zero() + 0x1234_5678_9ABC_DEF1) * 0x7654_3210_FEDC_BA97
        asked = stored ^ (zero() + 1) << bit if bit >= 0 else stored
        tier = tier_of(empties, 0, 18)
        same_slot = slot_of(stored, tier) == slot_of(asked, tier)
        return bounds_in(entry_for(stored, -3, 5) if same_slot else zero(), asked)

    return look_up


@pytest.mark.slow
@pytest.mark.parametrize("width", [64, 128])
def test_every_bit_of_a_connect_key_is_in_the_slot_or_the_tag(width):
    look_up = numba.njit(look_up_with_a_bit_changed(zero_word(width > 64)))
    for empties in (5, 18, 30):
        assert look_up(-1, empties) == (-3, 5)
        assert {look_up(bit, empties) for bit in range(width)} == {(-BIAS, BIAS)}


def test_a_tic_tac_toe_entry_is_trusted_only_whole_and_under_its_own_key(monkeypatch):
    def swap(words, index, old, new):
        words[index] = new
        return True

    states, table, proof = [], [0] * ENTRY_WORDS, Proof(4, 1, 3, 7)
    monkeypatch.setattr(tictactoe_kernel, "atomic_load", list.__getitem__)
    monkeypatch.setattr(tictactoe_kernel, "compare_and_swap", swap)
    monkeypatch.setattr(
        tictactoe_kernel,
        "atomic_store",
        lambda words, index, word: states.append(list(words)) or words.__setitem__(index, word),
    )
    remember(table, 0, 5, 6, 2, proof)
    unknown = 0, Proof(NEVER, 0, 0, 0)
    assert recall(table, 0, 5, 6) == (2, proof)
    assert recall(table, 0, 5, 7) == recall(table, 0, 4, 6) == unknown
    assert {recall(half_written, 0, 5, 6) for half_written in states} == {unknown}
