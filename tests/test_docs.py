"""Run the manual. A `console` block is run and compared, with "[...]" standing for any text.

A block after `<!-- file: NAME -->` is saved first, and a `pycon` block is a doctest.
"""

import doctest
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from c3.cli.main import COMMANDS
from c3.solver import parse
from support import FIXTURES, ROOT, slow_if, truth

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert not [target for target in targets if not (page.parent / target).exists()]


@pytest.mark.parametrize(
    "page", [slow_if(page.name != "README.md", page) for page in PAGES], ids=lambda page: page.name
)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("C3_DB", str(tmp_path / "db"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    text, names, left_out = page.read_text(encoding="utf-8"), {}, None
    for file, kind, body in BLOCK.findall(text):
        if file:
            Path(file).write_text(body, encoding="utf-8")
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(body, names, page.name, None, 0)
            assert doctest.DocTestRunner().run(test, clear_globs=False).failed == 0
            names = test.globs
        elif kind == "console":
            for command, expected in re.findall(
                r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", body, re.MULTILINE
            ):
                if "--plot" in command and not importlib.util.find_spec("matplotlib"):
                    left_out = command
                else:
                    check_example(command, expected)
    if left_out:
        pytest.skip(f"all passed but `{left_out}`, which needs matplotlib")


def check_example(command, expected):
    result = subprocess.run(command, shell=True, capture_output=True, text=True, input="")
    assert result.returncode == (1 if "FAIL" in expected else 0), f"{command}\n{result.stderr}"
    pattern = ".*".join(map(re.escape, (expected.strip() or "[...]").split("[...]")))
    assert re.fullmatch(pattern, result.stdout.strip(), re.DOTALL), f"{command}\n{result.stdout}"


def help_examples(command, c3):
    return re.findall(rf"^ +c3 ({command}\b.*)", c3(f"{command} --help").out, re.MULTILINE)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_is_documented_and_has_examples(command, c3):
    assert f"`c3 {command}" in (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert help_examples(command, c3)


@pytest.mark.slow
# `serve` never ends and `site` needs npm. Both have tests of their own.
@pytest.mark.parametrize("command", [name for name in COMMANDS if name not in ("serve", "site")])
def test_the_examples_of_the_help_run(command, c3, write, tmp_path):
    write("roster.csv", "team,agent\na,first\nb,test\n")
    shutil.copy(FIXTURES / "format-1/tournament/games.jsonl", tmp_path)
    shutil.copytree(FIXTURES / "rust", tmp_path / "project_4_tic_tac_toe")
    own_db = [] if command == "adapt" else ["--db", "db"]
    for example in help_examples(command, c3):
        assert c3(example, *own_db).status == 0


def test_the_analysis_agrees_with_the_known_counts_and_with_search(searcher):
    text = (ROOT / "docs/analysis.md").read_text(encoding="utf-8")
    for row in truth("connect_counts"):
        counts = f"{int(row['tree_nodes']):,} \\| {int(row['positions']):,}"
        assert re.search(
            rf"\| {row['connect']} \| {row['rows']}x{row['cols']} \| \S+ \| {counts} ", text
        )
    for rows in range(3, 8):
        starts = (parse("", rows=rows, cols=cols) for cols in range(3, 8))
        values = (searcher.evaluate(start, moves=False).value for start in starts)
        cells = " | ".join(str(plies) if score == 1 else "draw" for score, plies in values)
        assert f"| {rows} | {cells} |" in text
