import pytest

from c3.solver.errors import InputError
from c3.solver.system.sheets import SEPARATORS, read_sheet, rows_in, separator_of

NAMES = ["José", "Zoë", "Ñ", "Åsa Öberg", "François", "O\N{RIGHT SINGLE QUOTATION MARK}Neil", "Ann"]


def has_a_name(headings):
    return "full_name" in headings


@pytest.mark.parametrize("separator", SEPARATORS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_every_way_to_save_a_sheet_gives_the_same_cells(separator, encoding, tmp_path):
    for name in NAMES:
        text = f"My class\r\n,\r\nId, Full  Name\r\n\r\n1, {name}\r\nId, Full  Name\r\n"
        (path := tmp_path / "a.csv").write_bytes(text.replace(",", separator).encode(encoding))
        sheet = read_sheet(path, has_a_name)
        assert (sheet.headings, sheet.separator) == (["id", "full_name"], separator)
        assert [(row.number, row.cells) for row in sheet.rows] == [(5, ["1", name])]


@pytest.mark.parametrize(
    "name", ["李雷", "Иван", "Nguyễn Thị", "محمد", "🙂", "é", "ÉÉÉ ÀÀ", "Łż ß§"]
)
def test_utf_8_is_never_taken_for_another_encoding(name, tmp_path):
    (path := tmp_path / "a.csv").write_bytes(f"full name,id,x\r\n{name},417,pass\r\n".encode())
    assert read_sheet(path, has_a_name).rows[0].cells[0] == name


def test_rows_come_as_their_lines_do():
    lines = iter(['a,"b\n', 'c"\n', "d\n", '"e\n'])
    rows = rows_in(lines, ",")
    assert next(rows) == (1, 1, ["a", "b\nc"], False)
    assert next(rows) == (2, 3, ["d"], False)
    assert next(lines) == '"e\n'


def test_a_quote_that_is_never_closed_is_reported(tmp_path):
    assert [row.open_quote for row in rows_in(["a\n", '"b'], ",")] == [False, True]
    (path := tmp_path / "a.csv").write_text('"Title\nfull name\nAnn\n')
    with pytest.raises(InputError, match="row 1: a quote is never closed"):
        read_sheet(path, has_a_name)


def test_the_header_settles_the_separator():
    assert separator_of('"a,b";Full name\n', has_a_name) == ";"
    assert separator_of("a,b\n", has_a_name) is None


def test_other_files_hold_no_sheet_and_large_ones_are_refused(tmp_path):
    for content in (b"", b"a,b\n", bytes(range(256))):
        (path := tmp_path / "a.csv").write_bytes(content)
        assert read_sheet(path, has_a_name) is None
    with pytest.raises(InputError, match="100 bytes at most"):
        read_sheet(path, has_a_name, max_bytes=100)
