"""What the first release stored must open in every later one. Never regenerate these fixtures."""

import itertools
import json
import shutil
import struct
import zlib

import lmdb
import msgpack
import zstandard

from c3.solver import Evaluator, new_game, parse, verify_table
from c3.solver.arena.records import format_record, parse_record
from support import FIXTURES, all_positions, minimax

SAMPLES = FIXTURES / "format-1"


def test_tables(tmp_path):
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)
    for game, positions in ((new_game("connect", 3, 4), 7157), (parse("W../.../...").game, 2123)):
        assert verify_table(game, tmp_path).total("positions") == positions
    assert Evaluator(tmp_path).evaluate(parse("W../.X./...")).source == "table"


def test_game_records():
    lines = (SAMPLES / "games.jsonl").read_text().splitlines()
    for line in lines:  # A record now says how long a line of tic-tac-toe is.
        assert json.loads(line).items() <= json.loads(format_record(parse_record(line))).items()
    assert {parse_record(line).ending for line in lines} == {"played", "illegal"}


def test_an_unfinished_tournament_resumes_to_the_stored_standings(c3, tmp_path):
    shutil.copytree(SAMPLES / "tournament", tmp_path / "run")
    assert c3("tournament run/roster.csv --layout 9 --out run --no-review").status == 0
    rows = (tmp_path / "run/standings.csv").read_text().splitlines()
    old_columns = [",".join(row.split(",")[:11]) for row in rows]
    assert old_columns == (SAMPLES / "standings.csv").read_text().splitlines()
    assert not (tmp_path / "run/archive").exists()


def test_a_reader_written_from_the_format_page_alone():
    with (
        lmdb.open(
            str(SAMPLES / "connect3-3x4.lmdb"), subdir=False, readonly=True, lock=False
        ) as db,
        db.begin() as txn,
    ):
        records = dict(txn.cursor())

    def unseal(key, context):
        assert struct.unpack(">I", records[key][:4])[0] == zlib.crc32(context + records[key][4:])
        return msgpack.unpackb(records[key][4:])

    meta, merits = unseal(b"meta", b"meta"), {}
    for key in meta["records"]:
        for _, _, frame in unseal(key, meta["name"].encode() + key):
            groups, sizes, gap_planes, (merit_plane, _) = msgpack.unpackb(
                zstandard.decompress(frame)
            )
            index = itertools.count()
            for group, size in zip(groups, sizes, strict=True):
                member = 0
                for at in itertools.islice(index, size):
                    member += sum(plane[at] << 8 * byte for byte, plane in enumerate(gap_planes))
                    merits[group, member] = struct.unpack_from("b", merit_plane, at)[0]

    def key_of(rows):
        cells = [row[col] for col in range(4) for row in rows[::-1]]
        tokens = [cell for cell in cells if cell != "."]
        footprint = sum((cell != ".") << bit for bit, cell in enumerate(cells))
        return len(tokens) << 56 | footprint, sum((t == "O") << bit for bit, t in enumerate(tokens))

    game, expected = new_game("connect", 3, 4), {}
    for position in all_positions(game):
        rows, (score, plies) = str(position).split("/"), minimax(game, str(position))
        if plies > 1 or (plies == 1 and score == 0):
            key = min(key_of(rows), key_of([row[::-1] for row in rows]))
            expected[key] = score * (-1) ** position.ply * (1 + position.empties - plies)
    assert merits == expected
