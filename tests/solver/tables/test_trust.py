import csv
import io
import random
import shutil

import numpy as np
import pytest

from c3.cli.advice import explain
from c3.solver import (
    Evaluator,
    InputError,
    Position,
    TableError,
    build_table,
    lookup_many,
    new_game,
    parse,
    verify_table,
)
from c3.solver.games.game import move_targets
from c3.solver.games.notation import parse_move
from c3.solver.tables.export import csv_chunks
from c3.solver.tables.table import Table, table_path
from c3.store import arrays, writer
from c3.store.reader import Reader
from support import all_positions, minimax, random_game, slow_cases

GAME = new_game("connect", 4, 5)


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    build_table(GAME, folder := tmp_path_factory.mktemp("trusted"))
    return folder


def damages(whole, other, rng):
    yield from (b"", other, whole[4096:], whole[::-1], whole[:8192] + other[8192:])
    for _ in range(100):
        yield whole[
            : rng.choice((rng.randrange(len(whole)), 4096 * rng.randrange(len(whole) // 4096)))
        ]
    for _ in range(500):
        page = 4096 * rng.choice((0, 1, 2, rng.randrange(len(whole) // 4096)))
        at = page + rng.choice((rng.randrange(160), rng.randrange(4096), 4095 - rng.randrange(80)))
        yield whole[:at] + bytes([whole[at] ^ 1 << rng.randrange(8)]) + whole[at + 1 :]
    for _ in range(50):
        pages = [whole[at : at + 4096] for at in range(0, len(whole), 4096)]
        a, b = rng.sample(range(len(pages)), 2)
        pages[a], pages[b] = pages[b], rng.choice((pages[a], bytes(4096)))
        yield b"".join(pages)


@pytest.mark.slow
def test_a_damaged_table_gives_the_right_answer_or_the_clear_error(db, tmp_path):
    rng, path = random.Random(6), table_path(GAME, tmp_path)
    positions = [position for _ in range(4) for position in random_game(GAME, rng)]
    right = [Evaluator(db).evaluate(position) for position in positions]
    other = build_table(new_game("connect", 5, 4), tmp_path).path.read_bytes()
    refusals = 0
    for damaged in damages(table_path(GAME, db).read_bytes(), other, rng):
        path.write_bytes(damaged)
        evaluator = Evaluator(tmp_path)
        try:
            assert [evaluator.evaluate(position) for position in positions] == right
        except TableError as error:
            assert str(path) in str(error)
            assert "c3 build-db --game connect --rows 4 --cols 5 --force" in explain(error)
            refusals += 1
    assert refusals > 200


def test_a_table_cut_while_it_is_open(db, tmp_path):
    table = Table(shutil.copyfile(table_path(GAME, db), tmp_path / "open.lmdb"), GAME)
    table.path.write_bytes(table.path.read_bytes()[:12288])
    with pytest.raises(TableError, match="damaged"):
        table.lookup(Position(GAME))


def test_a_newer_format_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "FORMAT_WITHOUT_PAGES", 3)
    with pytest.raises(TableError, match="format 3, newer"):
        build_table(new_game(), tmp_path)


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        ("value", "wrong value"),
        ("move", "wrong best move"),
        ("gap", "lacks"),
        ("extra", "entries, where the game has"),
        ("counts", "wrong counts"),
    ],
)
def test_verify_finds_what_no_checksum_can(fault, complaint, db, tmp_path):
    assert verify_table(GAME, db).total("positions") == 613_459
    reader = Reader(table_path(GAME, db))
    decoded = zip(*map(arrays.decode, reader.blocks()), strict=True)
    groups, members, values = (np.concatenate(parts, axis=-1) for parts in decoded)
    if fault in ("value", "move"):
        values[int(fault == "move"), 5000] ^= 1
    elif fault == "counts":
        reader.about["by_ply"][7]["draw"] += 1
    else:
        keep = np.arange(len(groups))
        keep = np.delete(keep, 5000) if fault == "gap" else np.append(keep, -1)
        groups, members, values = groups[keep], members[keep], values[:, keep]
        members[-1] += fault == "extra"
    blocks = arrays.encode(groups, members, values)
    writer.write(table_path(GAME, tmp_path), tmp_path / "draft", reader.name, reader.about, blocks)
    with pytest.raises(TableError, match=complaint):
        verify_table(GAME, tmp_path)


@pytest.mark.parametrize(
    ("grid", "name"),
    [
        (".../.../...", "connect"),
        pytest.param(".../.../...", "tictactoe", marks=pytest.mark.slow),
        ("..W/W../.W./..W", "walls"),
    ],
)
def test_the_export_holds_every_position_once(grid, name, tmp_path):
    game = parse(grid, name).game
    table = Table(build_table(game, tmp_path).path, game)
    text = b"".join(chunk for _, chunk in csv_chunks(table, game)).decode()
    rows = list(csv.DictReader(io.StringIO(text)))
    assert sorted(row["position"] for row in rows) == sorted(map(str, all_positions(game)))
    for row in rows:
        position, score, plies = parse(row["position"], name), int(row["score"]), int(row["plies"])
        assert (score, plies) == minimax(game, row["position"])
        assert row["to_move"] == (position.to_move or "")
        if plies:
            after = position.play(parse_move(row["best"], game))
            assert minimax(game, str(after)) == (score, plies - 1)


@pytest.mark.parametrize("game", [GAME, parse(".W../...W/W.../....").game], ids=str)
@pytest.mark.parametrize("games", [3, *slow_cases(1200)], ids=["interpreted", "compiled"])
def test_many_lookups_agree_with_single_ones(game, games, db):
    build_table(game, db)
    rng, evaluator = random.Random(7), Evaluator(db)
    positions = [position for _ in range(games) for position in random_game(game, rng, True)]
    values = lookup_many(game, [str(position).lower() for position in positions], db)
    signs = {game.tokens[0]: 1, game.tokens[1]: -1}
    cells = [[[signs.get(c, 0) for c in row] for row in str(p).split("/")] for p in positions]
    assert np.array_equal(values, lookup_many(game, np.array(cells), db))
    moves = [*move_targets(game), None]
    for position, score, plies, best in zip(positions, *values, strict=True):
        single = evaluator.evaluate(position, moves=False)
        assert ((score, plies), moves[best]) == (single.value, single.best)


@pytest.mark.parametrize("copies", [1, *slow_cases(20_000)], ids=["interpreted", "compiled"])
@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        ("...../...../O..../#....", "no order of moves"),
        ("...../...../O..../.....", "floats"),
        ("...../...../...../OO...", "moves first"),
        ("...../...../...../?....", "not a grid"),
        (".../.../...", "not a grid"),
    ],
)
def test_many_lookups_name_a_bad_position(grid, cause, copies, db):
    with pytest.raises(InputError, match=f"position {copies}.*{cause}"):
        lookup_many(GAME, [str(Position(GAME))] * copies + [grid], db)


def test_no_positions(db):
    assert lookup_many(GAME, [], db).score.tolist() == []
