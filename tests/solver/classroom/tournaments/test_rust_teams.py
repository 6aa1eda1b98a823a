import json
import shutil
import subprocess

import pytest
from repositories import commit

from c3.solver import InputError, read_records, run_tournament
from c3.solver.arena.agents.rust import add_adapter
from support import FIXTURES

needs_cargo = pytest.mark.skipif(not shutil.which("cargo"), reason="needs cargo")
PACKAGE = '[package]\nname = "team"\nversion = "0.1.0"\nedition = "2021"\n'
OTHER = '[[bin]]\nname = "other"\npath = "src/other.rs"\n'
OPTIMISED = """
[profile.dev]
opt-level = 3
debug-assertions = false
[profile.dev.package.tic_tac_toe_5x5]
opt-level = 3
debug-assertions = false
"""
# An optimiser turns this recursion into a loop, which uses no stack.
TELLTALE = """
fn deepest(n: u32) -> usize {
    if n > 0 { return deepest(n - 1); }
    fn here() -> usize { let mark = 0u8; std::hint::black_box(&mark) as *const u8 as usize }
    std::hint::black_box(here as fn() -> usize)()
}
fn tell() {
    let stack = deepest(0).abs_diff(deepest(std::hint::black_box(1000)));
    panic!("NAME: optimised {}, checked {}", stack < 4000, cfg!(debug_assertions));
}
""".strip()


def add_team(folder, name, manifest=""):
    """Its agent forfeits, saying whose it is and how it was compiled."""
    repo = shutil.copytree(FIXTURES / "rust", folder / name)
    source = repo / "tic_tac_toe_5x5/src/lib.rs"
    text = source.read_text().replace('print!("thinking... ");', "crate::tell();")
    source.write_text(text + TELLTALE.replace("NAME", name))
    with (repo / "Cargo.toml").open("a") as file:
        file.write(manifest)
    commit(repo)


@needs_cargo
@pytest.mark.slow
@pytest.mark.parametrize(
    ("profile", "told"),
    [
        ("dev", "optimised false, checked true"),
        ("release", "optimised true, checked false"),
    ],
)
def test_each_team_plays_its_own_code_under_one_profile(
    profile, told, write, tmp_path, monkeypatch
):
    monkeypatch.setenv("CARGO_TARGET_DIR", str(tmp_path / "shared"))
    write(".cargo/config.toml", '[build]\ntarget-dir = "shared"\nbuild-dir = "shared"\n')
    add_team(tmp_path, "plain")
    add_team(tmp_path, "eager", OPTIMISED)
    own_build = "cargo build --offline --bin c3_agent" * (profile == "dev")
    roster = write("roster.csv", f"team,repo,build\nplain,plain\neager,eager,{own_build}\n")
    cells = {"dir": "tic_tac_toe_5x5", "adapter": True}
    run_tournament(roster, tmp_path / "run", games=2, profile=profile, review=False, **cells)
    for name in ("plain", "eager"):
        [log] = tmp_path.glob(f"run.private/logs/*/{name}.txt")
        assert log.read_text().count(f"\n{name}: {told}") == 2
    for record in read_records(tmp_path / "run/games.jsonl"):
        assert record.detail.count("panic in tic_tac_toe_5x5/src/lib.rs, line") == 2
    assert not (tmp_path / "shared").exists()


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        (PACKAGE + '[bin]\nname = "main"', "with double brackets"),
        ('bin = ["main"]\n' + PACKAGE, "with double brackets"),
        (PACKAGE + '[[lib]]\nname = "team"', "with single brackets"),
        (PACKAGE.replace("[package]", "[[package]]"), "with single brackets"),
        (PACKAGE + '[[bin]]\npath = "src/main.rs"', "has no name"),
        (PACKAGE + "[[bin]]\nname = [1]", "must be text"),
        (PACKAGE + '[[bin]]\nname = "a"\npath = 1', "must be text"),
        (PACKAGE + "[lib]\nname = 1", "must be text"),
        ("bin = []\n" + PACKAGE + "autobins = false", "cannot add the binary"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("#" * 2**21, "has over"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_manifest_fails_that_team_alone(manifest, cause, write, tmp_path):
    crate = write("crate/Cargo.toml", manifest).parent
    with pytest.raises(InputError, match=cause):
        add_adapter(crate)
    roster = write("roster.csv", "team,agent,dir,adapter\nbad,,crate,yes\ngood,first\n")
    bad, good = run_tournament(roster, tmp_path / "run", "tictactoe", check=True)
    assert (bad.status, cause in bad.detail, good.status) == ("build failed", True, "ok")


@needs_cargo
@pytest.mark.parametrize(
    ("manifest", "sources"),
    [
        (PACKAGE, "main"),
        (PACKAGE + OTHER, "main other"),
        (PACKAGE + OTHER, "other"),
        (PACKAGE, "main bin/tool"),
        (PACKAGE, "bin/tool/main"),
        (PACKAGE + OTHER.replace("other.rs", "main.rs"), "main"),
        (PACKAGE + "autobins = false\n" + OTHER, "main other"),
        (PACKAGE.replace("2021", "2015") + OTHER, "main other"),
        (PACKAGE.replace("[package]", "[ package ] # Ours."), "main"),
    ],
)
@pytest.mark.slow
def test_the_default_binary_is_the_one_that_cargo_ran_before(manifest, sources, write):
    def cargos_view():
        command = ["cargo", "metadata", "--no-deps", "--format-version=1"]
        [package] = json.loads(subprocess.check_output(command, cwd=crate))["packages"]
        names = {target["name"] for target in package["targets"] if target["kind"] == ["bin"]}
        return names, package["default_run"]

    crate = write("crate/Cargo.toml", manifest).parent
    for source in sources.split():
        write(f"crate/src/{source}.rs", "fn main() {}")
    before, _ = cargos_view()
    for _ in range(2):
        add_adapter(crate)
        assert cargos_view() == (before | {"c3_agent"}, min(before) if len(before) == 1 else None)
