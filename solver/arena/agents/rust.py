"""Add the adapter binary to a crate written against the tic-tac-toe course's stencil."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from c3.solver.errors import InputError
from c3.solver.system.files import starts_with, whole_file
from c3.solver.system.sandbox.scratch import leads_out

BINARY = "c3_agent"
BUILD_COMMAND = f"cargo build --bin {BINARY}"
AGENT_SPEC = f"cmd:cargo run --quiet --bin {BINARY}"
MANIFEST = "Cargo.toml"
MAX_MANIFEST_BYTES = 1 << 20
_SOURCE = Path(__file__).with_name("adapter.rs")
_PACKAGE_HEADER = re.compile(r"(?m)^[ \t]*\[[ \t]*package[ \t]*\].*?(\r?\n)")


class Manifest(NamedTuple):
    text: str
    settings: dict[str, Any]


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


def add_adapter(crate: Path, within: Path | None = None, *, force: bool = False) -> Path:
    """Write the adapter, and return its path. A plain `cargo run` does what it did before.

    No link is followed out of `within`, which by default is the crate.
    """
    adapter = crate / "src" / "bin" / f"{BINARY}.rs"
    for path in (crate / MANIFEST, adapter):
        if leads_out(path, within or crate):
            raise InputError(f"a symbolic link leads {path} out of the crate")
    manifest = read_manifest(crate)
    if "package" not in manifest.settings:
        raise InputError(f"{crate} is a workspace; name a crate in it, such as tic_tac_toe_5x5")
    if fault := _shape_fault(manifest.settings):
        raise InputError(f"{crate / MANIFEST}: {fault}")
    adapted = _with_adapter(crate, manifest)

    template = _SOURCE.read_text("utf-8")
    is_adapter = starts_with(template[:20].encode())
    if adapter.exists() and not (adapter.is_file() and (force or is_adapter(adapter))):
        raise InputError(f"{adapter} exists and is not the adapter; move it first")
    library = manifest.settings.get("lib", {}).get("name", manifest.settings["package"]["name"])
    adapter.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(adapter) as file:
        file.write(template.replace("TEAM_CRATE", library.replace("-", "_")).encode())
    if adapted != manifest.text:
        with whole_file(crate / MANIFEST) as file:
            file.write(adapted.encode())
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
    """The binaries that cargo finds by itself: the source of each, and its name."""
    return {
        **dict.fromkeys(crate.glob("src/main.rs"), package),
        **{path: path.stem for path in crate.glob("src/bin/[!.]*.rs")},
        **{path: path.parent.name for path in crate.glob("src/bin/[!.]*/main.rs")},
    }
