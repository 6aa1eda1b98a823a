import pytest

from c3.solver import InputError
from c3.solver.classroom.roster import read_roster

CLEAN = "team,agent,reference\nAda,first,\nBo_2,cmd:./run --fast,yes\n"
NOTED = "team,agent,notes\nAda,first,\nBo,first,\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "Class of 2026,,\n,,\n" + CLEAN.replace("\n", "\n,,\n\n"),
        ' TEAM , Notes, "Agent",Reference\nAda ,late,first\n"Bo_2",,cmd:./run --fast,TRUE,,',
    ],
)
def test_a_roster_as_spreadsheets_save_it(text, write):
    assert read_roster(write("saved.csv", text)) == read_roster(write("clean.csv", CLEAN))


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_roster_as_windows_encodes_it(encoding, tmp_path):
    (path := tmp_path / "saved.csv").write_text("team,agent\nAda,Zoë.py\nBo,first\n", encoding)
    assert [team.agent for team in read_roster(path)] == ["Zoë.py", "first"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "\n2fast,first", "row 5: the team name '2fast'"),
        (CLEAN + "Zoë,first\n=cmd,first", "row 4.*\n.*row 5"),
        (CLEAN + "ADA,first", "row 4: .* already in row 2"),
        (CLEAN + "Cy,", "row 4: Cy has no agent"),
        (CLEAN + "Cy,frist", "row 4: unknown agent"),
        (CLEAN + "Cy,first,maybe", "row 4: reference must be"),
        (CLEAN + "Cy,cmd:a,b,c", "row 4: more cells"),
        (CLEAN.replace("reference", "refrence"), "row 1: .*looks like reference"),
        (CLEAN + 'Cy,"cmd:a\nDi,first\n', "row 4: a quote is never closed"),
        (CLEAN + 'Cy,"first', "row 4: a quote is never closed"),
        (NOTED + 'Cy,first,"late\nDi,first,\nEd,first,"a, b"\n', "row 4: a quote is never"),
        (NOTED + 'Cy,first,"late\nDi,first,late"\nEd,first\n', "row 4: a quote is never"),
        (NOTED + 'Cy,first,"' + "late\n" * 50_000, "row 4: a quote is never"),
        ('"Class of 2026\n' + CLEAN, "row 1: a quote is never closed"),
        ("name,agent\nAda,first", "needs a header"),
        ("team,agent\nAda,first", "2 to 500 teams"),
        (CLEAN + "," * (1 << 20), "1,048,576 bytes at most"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_roster_names_the_row(text, cause, write):
    with pytest.raises(InputError, match=cause):
        read_roster(write("roster.csv", text))


def test_cells_keep_their_backslashes_quotes_and_lines(write):
    text = r"""team,agent,dir,build,notes
        Ada,agents\new.py,C:\teams\,"make ""a b"" x\y
        make c,d","late,
        twice, so far"
        Bo,cmd:"my agent" --fast,,,5" disk
        """
    ada, bo = read_roster(write("roster.csv", text.replace("        ", "")))
    assert (ada.agent, ada.dir) == (r"agents\new.py", "C:\\teams\\")
    assert (ada.build, bo.agent) == ('make "a b" x\\y\nmake c,d', 'cmd:"my agent" --fast')
