"""Add the adapter binary to a crate written against the tic-tac-toe course's stencil."""

import re
import tomllib
from pathlib import Path
from typing import Any

from c3.solver.errors import InputError

BINARY = "c3_agent"
BUILD_COMMAND = f"cargo build --bin {BINARY}"
AGENT_SPEC = f"cmd:cargo run --quiet --bin {BINARY}"
_SOURCE = Path(__file__).with_name("adapter.rs")


def add_adapter(crate: Path) -> Path:
    """Write the adapter, and return its path. A plain `cargo run` still runs the team's binary."""
    manifest = crate / "Cargo.toml"
    try:
        text = manifest.read_bytes().decode("utf-8-sig")
        settings = tomllib.loads(text)
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{crate} is not a crate: it has no Cargo.toml") from None
    except ValueError as error:
        raise InputError(f"{manifest} is not valid TOML: {error}") from None
    package = settings.get("package")
    if not isinstance(package, dict) or "name" not in package:
        raise InputError(f"{crate} is a workspace; name a crate in it, such as tic_tac_toe_5x5")

    library = str(settings.get("lib", {}).get("name", package["name"])).replace("-", "_")
    template = _SOURCE.read_text()
    adapter = crate / "src" / "bin" / f"{BINARY}.rs"
    if adapter.exists() and not adapter.read_bytes().startswith(template[:20].encode()):
        raise InputError(f"{adapter} exists and is not the adapter; move it first")
    adapter.parent.mkdir(parents=True, exist_ok=True)
    adapter.write_text(template.replace("TEAM_CRATE", library))

    own = _own_binaries(crate, settings)
    changed = text
    if len(own) == 1 and "default-run" not in package:
        setting = f'default-run = "{own[0]}"'
        changed = re.sub(
            r"(?m)^\s*\[package\].*?(\r?\n)", lambda m: m[0] + setting + m[1], text, count=1
        )
    if package.get("autobins") is False and f'"{BINARY}"' not in text:
        changed += f'\n[[bin]]\nname = "{BINARY}"\npath = "src/bin/{BINARY}.rs"\n'
    if changed != text:
        manifest.write_bytes(changed.encode())
    return adapter


def _own_binaries(crate: Path, settings: dict[str, Any]) -> list[str]:
    names = [binary.get("name") for binary in settings.get("bin", [])]
    if not names and (crate / "src" / "main.rs").exists():
        names = [settings["package"]["name"]]
    names = names or [path.stem for path in crate.glob("src/bin/*.rs")]
    return [name for name in names if name != BINARY]
