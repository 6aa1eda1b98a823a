"""From one ply's merits to those of the ply before: minimax, a group at a time."""

from c3.solver.games.bits import BYTE, Bitboard, Memory, count, raw, several
from c3.solver.games.game import Game, with_constants
from c3.solver.games.rules import MAX_MERIT, UNSETTLED, Merit, settled_merit
from c3.solver.games.symmetry import IDENTITY_ONLY, Symmetries, smallest_image
from c3.solver.tables.forward_kernels import DRAWN, LOST, WON
from c3.solver.tables.groups import Groups, Links
from c3.solver.tables.keys import group_of, member_of
from c3.store.arrays import Array


def score(
    game: Game,
    symmetries: Symmetries,
    listed: Groups,
    links: Links,
    sources: Array,
    children: Groups,
    keys: Array,
    tally: Array,
) -> None:
    """Fill in the merit, best move and key of each listed position, and tally the outcomes.

    `links` has each group's moves, and `sources` the group of `children` that each leads to. A move
    is tried on a whole group at once, so that its children are read in the order they lie in.
    """
    game = with_constants(game, BYTE, game.connect)
    firsts, merits, best_ranks = raw(listed.stones), raw(listed.data[0]), raw(listed.data[1])
    child_firsts, child_merits = raw(children.stones), raw(children.data[0])
    groups, members = raw(keys[0]), raw(keys[1])
    for group in range(len(listed.footprints)):
        filled, start = int(listed.footprints[group]), int(listed.starts[group])
        end = start + int(listed.sizes[group])

        # 1. Start below every merit.
        for index in range(start, end):
            merits[index] = -MAX_MERIT

        # 2. Raise it to the best child's, negated. Among equals, the first move stays.
        for rank in range(sources.shape[1]):
            cell, ways = int(links.cells[group, rank]), int(links.ways[group, rank])
            if not cell:
                break
            source = int(sources[group, rank])
            low = high = 0  # With no such group, the rules settle every child.
            if source >= 0:
                low = int(children.starts[source])
                high = low + int(children.sizes[source])
            # The first player's move adds to its stones, and `^ to_mover` then gives the second's.
            token, to_mover = (0, 0) if count(filled) & 1 else (cell, filled | cell)
            at = low
            for index in range(start, end):
                first = firsts[index] | token
                mover = first ^ to_mover
                merit = quick_merit(game, mover, mover ^ (filled | cell))
                if merit == UNSETTLED:
                    if ways == IDENTITY_ONLY:  # In order, so it lies just past the last one.
                        at = gallop(child_firsts, at, high, first)
                    else:
                        at = bisect(child_firsts, low, high, smallest_image(game, first, ways)[0])
                    merit = child_merits[at]
                better = -merit > merits[index]
                best_ranks[index] = rank if better else best_ranks[index]
                merits[index] = max(merits[index], -merit)

        # 3. Spell the keys, and count each representative once for each of its distinct images:
        # all the symmetries, divided by those that leave it as it is.
        own = smallest_image(game, filled, symmetries)[1]
        outcomes, group_key = raw(tally[group]), group_of(game, filled)
        for index in range(start, end):
            groups[index], members[index] = group_key, member_of(filled, firsts[index])
            fixing = smallest_image(game, firsts[index], own)[1] if several(own) else own
            merit = merits[index]
            images = count(symmetries) // count(fixing)
            outcomes[WON if merit > 0 else LOST if merit < 0 else DRAWN] += images


def quick_merit(game: Game, mover: Bitboard, other: Bitboard) -> Merit:
    """`settled_merit`, in code that is compiled for the usual lines."""
    if game.connect == 3:
        return settled_merit(with_constants(game, BYTE, 3), mover, other)
    if game.connect == 4:
        return settled_merit(with_constants(game, BYTE, 4), mover, other)
    return settled_merit(game, mover, other)


def gallop(items: Memory, low: int, high: int, item: int) -> int:
    """The index of an item that is present, quickly if it is near `low`."""
    reach = 4
    while low + reach < high and items[low + reach] <= item:
        low += reach
        reach *= 2
    return bisect(items, low, min(low + reach, high), item)


def bisect(items: Memory, low: int, high: int, item: int) -> int:
    """The index of an item that is present."""
    size = high - low
    while size > 1:
        half = size >> 1
        low += half * (items[low + half] <= item)
        size -= half
    return low
