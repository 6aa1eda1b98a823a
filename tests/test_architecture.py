import ast
import graphlib
import re

import typer

import c3.solver
from c3.cli.main import make_app
from support import ROOT

# A part may import itself and the parts in later rows.
LAYERS = [
    ["cli"],
    ["solver"],
    ["solver.classroom"],
    ["solver.arena"],
    ["solver.evaluation"],
    ["solver.formats", "solver.tables", "solver.search"],
    ["solver.native"],
    ["solver.games", "solver.gametree"],
    ["solver.system", "solver.teaching", "solver.connect3board", "solver.svg"],
    ["solver.errors", "store", "data"],
]
DEPTHS = {part: depth for depth, row in enumerate(LAYERS) for part in row}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text(encoding="utf-8")
    )
    for top in ("cli", "data", "solver", "store")
    for path in ROOT.glob(f"{top}/**/*.py")
}


def part_of(module):
    words = module.split(".")
    return ".".join(words[:2]) if words[0] == "solver" else words[0]


def imports_of(module):
    """The c3 modules that it names anywhere, inside functions too."""
    for node in ast.walk(MODULES[module]):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{module} has a relative import"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for package, _, name in ((prefix + each.name).partition(".") for each in node.names):
                if package == "c3":
                    yield name if name in MODULES else name.rpartition(".")[0]


def test_imports_run_one_way():
    assert len(MODULES) > 50
    for module in MODULES:
        for used in set(map(part_of, imports_of(module))) - {part_of(module)}:
            assert DEPTHS[used] > DEPTHS[part_of(module)], f"{module} imports {used}"


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: set(imports_of(module)) for module in MODULES}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(MODULES)


def test_only_the_command_line_prints_or_prompts():
    for module, tree in MODULES.items():
        calls = {
            getattr(node.func, "id", "") for node in ast.walk(tree) if isinstance(node, ast.Call)
        }
        if calls & {"print", "input"}:
            assert part_of(module) == "cli" or module.endswith("python_host"), module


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
