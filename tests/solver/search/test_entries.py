"""An entry of a line game's table answers for its own position, and for no other."""

import random

import pytest

from c3.solver import new_game, parse
from c3.solver.games import rules
from c3.solver.native.compiler import kernel, share
from c3.solver.search import connect_table, line_kernel
from c3.solver.search.connect_table import BIAS, bounds_in, entry_for, hash_of, slot_of, tier_of
from c3.solver.search.kernel_tools import NODES, new_meter, new_table
from support import all_positions, random_game

WORD = (1 << 64) - 1

share(connect_table)


def test_only_mirror_images_share_a_hash():
    game = new_game("connect", 7, 7, 4)
    positions = [*all_positions(new_game("connect", 3, 3))]
    rng = random.Random(1)
    tall = [position for _ in range(60) for position in random_game(game, rng, prolong=True)]
    for some in (positions, tall):
        pairs = {(hash_of(p.game, p.sides[0], p.filled) & WORD, p.standard()) for p in some}
        assert len(pairs) == len({hashed for hashed, _ in pairs}) == len({p for _, p in pairs})


@kernel
def look_up(stored, asked, empties):
    tier = tier_of(empties, 0, 18)
    same_slot = slot_of(stored, tier) == slot_of(asked, tier)
    return bounds_in(entry_for(stored, -3, 5) if same_slot else 0, asked)


@pytest.mark.parametrize("empties", [5, 18, 30])
def test_every_bit_of_a_connect_key_is_in_the_slot_or_the_tag(empties):
    stored = random.Random(empties).getrandbits(55) << 8
    assert look_up(stored, stored, empties) == (-3, 5)
    for bit in range(64 - connect_table.KEY_BITS, 64):
        asked = stored ^ (1 << bit if bit < 63 else -1 << 63)
        assert look_up(stored, asked, empties) == (-BIAS, BIAS)


def test_every_bit_of_a_tic_tac_toe_entry_s_tag_is_compared():
    position = parse("X.../..../..../...O", "tictactoe")
    game, table = position.game, new_table(1 << line_kernel.TABLE_BITS)
    assert rules.settled_merit(game, *position.sides) == rules.UNSETTLED
    hashed = line_kernel.hash_of(game, position.sides[0], position.filled)
    slot = line_kernel.slot_of(hashed)

    def nodes():
        line_kernel.probe(game, *position.sides, 1, table, meter := new_meter())
        return meter[NODES]

    nodes()
    assert nodes() == 1
    entry = int(table[slot])
    for bit in range(line_kernel.DATA_BITS, 64):
        table[slot] = entry ^ (1 << bit if bit < 63 else -1 << 63)
        nodes()
        assert table[slot] >> line_kernel.DATA_BITS == entry >> line_kernel.DATA_BITS
