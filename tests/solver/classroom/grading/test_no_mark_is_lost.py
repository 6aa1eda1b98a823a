"""Whatever a teacher does with the sheet, and whatever a spreadsheet does to it."""

import contextlib
import random
import shutil
import subprocess

import pytest
from mark_sheets import POINTS, Folder, graded

from c3.solver.system.files import Draft

NAMES = ("ann", "bo", "cy")
COLUMNS = ("ai", "tree_by_hand", "analysis", "score", "comment")


class Term:
    """Random teachers at work. Each mark that they type is unlike any other, and unlike c3's."""

    def __init__(self, path, seed, monkeypatch):
        self.folder, self.random, self.monkeypatch = Folder(path), random.Random(seed), monkeypatch
        self.marks = (f"{hundredths / 100}1" for hundredths in range(1, 999) if hundredths % 10)
        self.folder.run(graded("ann", id="ann"), points=POINTS | {"analysis": 20})
        self.copies = [self.folder.sheet.read_bytes()]
        self.seen = set()  # The marks that a run has read, as (name, column, text).
        self.typed, self.typed_over = set(), set()

    def on_the_sheet(self):
        rows = self.folder.rows().items()
        cells = ((name, c, row.get(c, "")) for name, row in rows for c in COLUMNS)
        return {(name, c, one.rstrip("0")) for name, c, cell in cells for one in cell.split(" | ")}

    def type(self):
        name, column = self.random.choice(sorted(self.folder.rows())), self.random.choice(COLUMNS)
        self.typed_over |= {cell for cell in self.on_the_sheet() if cell[:2] == (name, column)}
        text = "" if self.random.random() < 0.2 else next(self.marks)
        self.folder.type(name, **{column: text})
        self.typed.add((name, column, text))

    def keep_a_copy(self):
        self.copies.append(self.folder.sheet.read_bytes())

    def save_an_old_copy(self):
        self.folder.sheet.write_bytes(self.random.choice(self.copies))

    def lose_the_record(self):
        self.grade()
        (self.folder.path / "c3-report.json").unlink()

    def grade(self):
        names = self.random.sample(NAMES, self.random.randrange(3))
        signs = ["".join(self.random.choices("+-?", k=5)) for _ in names]
        read = {cell for cell in self.on_the_sheet() & self.typed if cell[2]}
        self.folder.run(*map(graded, names, signs, names, signs))
        self.seen |= read
        assert self.seen - self.typed_over <= self.on_the_sheet()
        for name, row in self.folder.rows().items():  # Nor is a cell of c3's ever taken for a mark.
            is_typed = (name, "score", row["score"].rstrip("0")) in self.typed
            assert is_typed or "score is typed" not in row["flags"]

    def interrupt(self):
        renames, finish = iter(range(self.random.randrange(4), -9, -1)), Draft.finish

        def finish_or_stop(draft):
            if not next(renames):
                raise KeyboardInterrupt
            finish(draft)

        with self.monkeypatch.context() as patch, contextlib.suppress(KeyboardInterrupt):
            patch.setattr(Draft, "finish", finish_or_stop)
            self.grade()


@pytest.mark.parametrize(
    "seeds", [range(4), pytest.param(range(4, 80), marks=pytest.mark.slow)], ids=["few", "many"]
)
def test_no_typed_mark_is_lost(seeds, tmp_path, monkeypatch):
    kept = 0
    for seed in seeds:
        term = Term(tmp_path / str(seed), seed, monkeypatch)
        weights = {term.type: 6, term.grade: 3, term.keep_a_copy: 2, term.save_an_old_copy: 2}
        weights |= {term.interrupt: 2, term.lose_the_record: 0.5}
        for step in (*term.random.choices([*weights], weights.values(), k=40), term.grade):
            step()
        kept += len(term.seen - term.typed_over)
    assert kept > 3 * len(seeds)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize(("language", "locale"), [(1033, "en-US"), (1031, "de-DE")])
@pytest.mark.parametrize("separator", [",", ";"])
def test_the_sheet_survives_libreoffice(separator, language, locale, tmp_path):
    folder = Folder(tmp_path / "marks")
    ids = {"Zoë; Ann": "007", "=李明": "12345678901234567", "bo": "12e3", "cy": "44", "di": "45"}
    folder.run(*(graded(n, id=id) for n, id in ids.items()), points=POINTS | {"analysis": 10})
    folder.type("Zoë; Ann", ai="17.125", analysis="0", remark_for_student="good; but, see me")
    folder.type("'=李明", ai_by_hand="75%", analysis="7,125")
    folder.type("bo", ai="1.5", analysis="2,5")
    folder.type("cy", score="950")
    folder.type("Ed", id="46", score="97.125")
    folder.type("di", separator, score="excused")
    rows = folder.run(
        graded("bo", id="12e3", work="second"), graded("=李明", id=ids["=李明"], work="2")
    )
    totals = folder.totals()
    assert (totals["Zoë; Ann"], totals["cy"], totals["Ed"]) == (97.125, None, 97.125)

    # It opens the file as its dialog proposes: split at commas, semicolons and tabs.
    profile = tmp_path / "profile/user/registrymodifications.xcu"
    profile.parent.mkdir(parents=True)
    profile.write_text(
        '<oor:items xmlns:oor="http://openoffice.org/2001/registry">'
        '<item oor:path="/org.openoffice.Setup/L10N"><prop oor:name="ooSetupSystemLocale">'
        f"<value>{locale}</value></prop></item></oor:items>"
    )
    command = [
        *("soffice", f"-env:UserInstallation={profile.parents[1].as_uri()}", "--headless"),
        f"--infilter=CSV:44/59/9,34,76,1,,{language}",
        *("--convert-to", f"csv:Text - txt - csv (StarCalc):{ord(separator)},34,76,1,,0,false"),
        *("--outdir", tmp_path, folder.sheet),
    ]
    subprocess.run(command, check=True, capture_output=True)
    (tmp_path / "marks.csv").replace(folder.sheet)
    assert folder.rows()["Zoë; Ann"]["id"] == "7"  # So it did take cells for numbers.
    after = folder.run()
    assert (after, folder.totals(), folder.notices) == (rows, totals, [])
