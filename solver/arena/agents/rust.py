"""Add the adapter binary to a crate written against the tic-tac-toe course's stencil."""

import json
import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from c3.solver.errors import InputError
from c3.solver.system.arguments import refusal

BINARY = "c3_agent"
BUILD_COMMAND = f"cargo build --bin {BINARY}"
AGENT_SPEC = f"cmd:cargo run --quiet --bin {BINARY}"
_SOURCE = Path(__file__).with_name("adapter.rs")
_PACKAGE_HEADER = re.compile(r"(?m)^[ \t]*\[[ \t]*package[ \t]*\].*?(\r?\n)")


class Manifest(NamedTuple):
    text: str
    settings: dict[str, Any]


def add_adapter(crate: Path) -> Path:
    """Write the adapter, and return its path. A plain `cargo run` does what it did before."""
    manifest = read_manifest(crate)
    if "package" not in manifest.settings:
        raise InputError(f"{crate} is a workspace; name a crate in it, such as tic_tac_toe_5x5")
    if fault := _shape_fault(manifest.settings):
        raise InputError(f"{crate / MANIFEST}: {fault}")
    adapted = _with_adapter(crate, manifest)

    template = _SOURCE.read_text("utf-8")
    adapter = crate / "src" / "bin" / f"{BINARY}.rs"
    if adapter.exists() and not _starts_with(adapter, template[:20].encode()):
        raise InputError(f"{adapter} exists and is not the adapter; move it first")
    library = manifest.settings.get("lib", {}).get("name", manifest.settings["package"]["name"])
    adapter.parent.mkdir(parents=True, exist_ok=True)
    adapter.write_text(template.replace("TEAM_CRATE", library.replace("-", "_")), "utf-8")
    if adapted != manifest.text:
        (crate / MANIFEST).write_bytes(adapted.encode())
    return adapter


def _shape_fault(settings: dict[str, Any]) -> str | None:
    """What is wrong with the parts that we read. The rest is for cargo to judge."""
    binaries = settings.get("bin", [])
    if not isinstance(binaries, list) or not all(isinstance(one, dict) for one in binaries):
        return "each binary needs the heading [[bin]], with double brackets"
    tables = [("package", settings["package"]), ("lib", settings.get("lib", {"name": ""}))]
    for heading, table in [*tables, *(("[bin]", binary) for binary in binaries)]:
        if not isinstance(table, dict):
            return f"{heading} needs the heading [{heading}], with single brackets"
        if heading != "lib" and "name" not in table:
            return f"[{heading}] has no name"
        for key in ("name", "path"):
            if not isinstance(table.get(key, ""), str):
                return f"the {key} under [{heading}] must be text in quotes"
    return None


def _with_adapter(crate: Path, manifest: Manifest) -> str:
    text, settings = manifest
    package, declared = settings["package"], settings.get("bin", [])
    # In the first edition, which is the default, declaring one binary hides the others.
    finds_binaries = package.get(
        "autobins", package.get("edition", "2015") != "2015" or not declared
    )
    names = {binary["name"] for binary in declared}
    if finds_binaries:
        paths = {crate / binary["path"] for binary in declared if "path" in binary}
        found = _found_binaries(crate, package["name"])
        names |= {name for path, name in found.items() if path not in paths}
    if len(own := names - {BINARY}) == 1 and "default-run" not in package:
        setting = f"default-run = {json.dumps(own.pop(), ensure_ascii=False)}"
        text = _PACKAGE_HEADER.sub(lambda header: header[0] + setting + header[1], text, count=1)
    if not finds_binaries and BINARY not in names:
        text += f'\n[[bin]]\nname = "{BINARY}"\npath = "src/bin/{BINARY}.rs"\n'
    try:
        tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"cannot add the binary {BINARY} to {crate / MANIFEST}: {error}") from None
    return text


def _found_binaries(crate: Path, package: str) -> dict[Path, str]:
    """The sources that cargo takes for binaries unasked, with the names that it gives them."""
    return {
        **dict.fromkeys(crate.glob("src/main.rs"), package),
        **{path: path.stem for path in crate.glob("src/bin/[!.]*.rs")},
        **{path: path.parent.name for path in crate.glob("src/bin/[!.]*/main.rs")},
    }


def _starts_with(path: Path, start: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(start)) == start


# Cargo's own defaults, which the environment holds against a manifest's changes.
PROFILES = {
    "dev": {"opt-level": "0", "debug-assertions": "true", "overflow-checks": "true"},
    "release": {"opt-level": "3", "debug-assertions": "false", "overflow-checks": "false"},
}
DEFAULT_PROFILE = "dev"
MANIFEST = "Cargo.toml"
MAX_MANIFEST_BYTES = 1 << 20

_SHARED_FOLDERS = ("CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR")
_SAME_IN_BOTH = {"lto": "false", "panic": "unwind"}


def chosen_profile(profile: object) -> str:
    if not isinstance(profile, str) or profile.lower() not in PROFILES:
        raise refusal("profile", " or ".join(PROFILES), profile)
    return profile.lower()


def profile_asked(commands: str) -> str | None:
    """Which of PROFILES a command line has cargo use, if that can be told from it."""
    options = re.findall(r"\s--?(\w+)", commands)
    if not re.search(r"\bcargo (build|run)\b", commands) or "profile" in options:
        return None
    return "release" if "release" in options or "r" in options else "dev"


def environment(target: Path | None, profile: str | None) -> dict[str, str]:
    """Ours, but building in `target`, and with any `profile` whatever the command asks for.

    Cargo takes crates of one name that share a target folder for one crate.
    """
    variables = {name: value for name, value in os.environ.items() if name not in _SHARED_FOLDERS}
    if target:
        variables |= dict.fromkeys(_SHARED_FOLDERS, str(target))
    for name in PROFILES:
        for setting, value in (PROFILES[profile or name] | _SAME_IN_BOTH).items():
            variables[f"CARGO_PROFILE_{name}_{setting}".upper().replace("-", "_")] = value
    if profile:
        # These come last for rustc, so they also outrank a profile for one package, and they
        # replace the flags of a team's .cargo/config.toml.
        flags = [f"-C{setting}={value}" for setting, value in PROFILES[profile].items()]
        variables["RUSTFLAGS"] = " ".join([*variables.get("RUSTFLAGS", "").split(), *flags])
    return variables


def usual_target(folder: Path) -> Path | None:
    """Where a cargo with no configuration builds the crate that `folder` is in, if it is in one."""
    crates = []
    for place in (folder, *folder.parents):
        with suppress(InputError, OSError):
            if "workspace" in read_manifest(place).settings:
                return place / "target"
            crates.append(place)
    return crates[0] / "target" if crates else None


def read_manifest(crate: Path) -> Manifest:
    path = crate / MANIFEST
    if not path.is_file():
        raise InputError(f"{crate} is not a crate: it has no {MANIFEST}")
    if path.stat().st_size > MAX_MANIFEST_BYTES:
        raise InputError(f"{path} has over {MAX_MANIFEST_BYTES:,} bytes")
    try:
        text = path.read_bytes().decode("utf-8-sig")
        return Manifest(text, tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
