"""The page on learning, from its first command to its last, at a small size."""

import re
import runpy
import sys

import pytest

from c3.solver.classroom.grading.sections import SECTIONS
from support import ROOT

PAGE = (ROOT / "docs/learning.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_page_leads_from_labels_to_a_grade(c3, write, tmp_path, monkeypatch, capsys):
    for name, code in re.findall(r"<!-- file: (\S+) -->\n```python\n(.*?)```", PAGE, re.DOTALL):
        write(name, code)
    export, train, match, grade = "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.S)).splitlines()

    assert c3(export.removeprefix("c3"), "--sample", 500).status == 0

    monkeypatch.syspath_prepend(tmp_path)
    runpy.run_path(train.removeprefix("python "))
    del sys.modules["features"]
    assert int(re.search(r"(\d+)%", capsys.readouterr().out)[1]) >= 80

    [result] = c3(match.removeprefix("c3"), "--games", 6, "--json").json
    assert result["wins"][0] >= 5 and result["forfeits"] == [0, 0]

    against_naive = next(line for line in SECTIONS["walls"] if line.opponent == "naive")
    monkeypatch.setitem(SECTIONS, "walls", [against_naive._replace(games=2)])
    assert c3(grade.removeprefix("c3"), "--seed", 1, "--json").json[0]["passed"]
