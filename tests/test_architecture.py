import ast
import re

import typer

import c3.solver
from c3.cli.main import make_app
from support import ROOT

# A part may import itself and lower ranks only.
RANKS = {
    "data": 0,
    "store": 0,
    **dict.fromkeys(["solver.errors", "solver.teaching"], 1),
    **dict.fromkeys(["solver.connect3board", "solver.gametree"], 2),
    **dict.fromkeys(["solver.games", "solver.system"], 2),
    "solver.native": 3,
    **dict.fromkeys(["solver.tables", "solver.search"], 4),
    "solver.evaluation": 5,
    "solver.agents": 6,
    "solver.matches": 7,
    **dict.fromkeys(["solver.display", "solver.samples"], 8),
    "solver.tournaments": 9,
    "solver.grading": 10,
    "solver.__init__": 11,
    "cli": 12,
}


def part_of(words):
    return ".".join(words[:2]) if words[0] == "solver" else words[0]


def test_imports_run_one_way():
    sources = [
        path for top in ("cli", "data", "solver", "store") for path in ROOT.glob(f"{top}/**/*.py")
    ]
    assert len(sources) > 50
    for path in sources:
        home = part_of(path.relative_to(ROOT).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                for package, *words in ((prefix + alias.name).split(".") for alias in node.names):
                    if package == "c3" and (used := part_of(words)) != home:
                        assert RANKS[used] < RANKS[home], f"{path} imports {used}"
            elif isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("print", "input"):
                assert home == "cli" or path.name == "python_host.py", f"{path} prints or prompts"


def test_the_public_names_exist_and_are_the_documented_ones():
    page = (ROOT / "docs/library.md").read_text()
    table = page.split("## Public names")[1].split("\n## ")[0]
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", table, re.MULTILINE))
    assert sorted(re.findall(r"`(\w+)", first_cells)) == sorted(c3.solver.__all__)
    assert all(getattr(c3.solver, name).__name__ == name for name in c3.solver.__all__)


def test_the_library_names_no_flag_and_no_command():
    commands = typer.main.get_command(make_app([])).commands
    flags = {flag for one in commands.values() for option in one.params for flag in option.opts}
    words = [flag for flag in flags if flag.startswith("--")] + [f"c3 {name}" for name in commands]
    assert {"--one-based", "c3 build-db"} <= set(words)
    named = re.compile(f"({'|'.join(words)})(?![\\w-])")
    for path in (*ROOT.glob("solver/**/*.py"), *ROOT.glob("store/**/*.py")):
        for text in strings_in(ast.parse(path.read_text())):
            assert not named.search(text), f"{path}: {text}"


def strings_in(node):
    """All but the arguments of git, which has flags of the same names."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not (isinstance(node, ast.Call) and getattr(node.func, "id", "") == "git"):
        for child in ast.iter_child_nodes(node):
            yield from strings_in(child)
