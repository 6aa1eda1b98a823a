import random

import pytest

from c3.solver import Record, parse, review
from c3.solver.arena.frames import replay


def random_record(rng, start, opening):
    position = parse(start)
    for _ in range(opening):
        position = position.play(rng.choice(position.moves()))
    start, moves = position, []
    while not position.is_over:
        moves.append(rng.choice(position.moves()))
        position = position.play(moves[-1])
    winner = None if position.score == 0 else int(position.score < 0)
    return Record(start, ("a", "b"), moves, [], None, None, winner)


@pytest.mark.parametrize("opening", range(4))
@pytest.mark.parametrize("start", [".../.../...", "W.../..../..W."])
def test_each_move_is_credited_to_the_side_whose_token_appears(start, opening):
    rng = random.Random(opening)
    for _ in range(5):
        record = random_record(rng, start, opening)
        reviewed = review(record)
        shown = replay(record, reviewed)
        first, *frames = shown["frames"]
        assert first["position"] == str(record.start)
        assert ("already on the board" in first["note"]) == (opening > 0)
        for frame, item in zip(frames, reviewed, strict=True):
            row, col = map(int, frame["last"].split(","))
            token = frame["position"].split("/")[row][col]
            assert shown["rule_set"]["tokens"][frame["side"]] == token
            assert f"{token} played" in frame["note"]
            assert ("changed who wins" in frame["note"]) == item.decisive
        assert (shown["review"], shown["forfeit"]) == ("", None)


def test_a_review_that_is_missing_or_cut_short_says_so():
    record = random_record(random.Random(1), ".../.../...", 0)
    assert "not reviewed" in replay(record, [])["review"]
    reviewed = review(record)
    reviewed[0] = reviewed[0]._replace(before=None)
    shown = replay(record, reviewed)
    assert "ran out of time on 1 move," in shown["review"]
    assert "ran out of time" in shown["frames"][1]["note"]


@pytest.mark.parametrize(
    ("winner", "detail", "side", "note"),
    [
        (1, "died; its output ended:\nboom", 0, "a (X) forfeits (crash): died"),
        (0, "", 1, "b (O) forfeits (crash)"),
        (None, "a: 1\nb: 2", None, "a (X) forfeits (crash): 1. b (O) forfeits (crash): 2"),
    ],
)
def test_a_forfeit_names_who_and_why(winner, detail, side, note):
    start = parse(".../.../...", "tictactoe")
    record = Record(start, ("a", "b"), [], [], None, None, winner, "crash", detail)
    assert replay(record, [])["forfeit"] == {"side": side, "note": note}
