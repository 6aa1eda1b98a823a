"""How cargo builds a team's crate: with which profile, where, and from which sources."""

import json
import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from c3.solver.arena.agents.rust import MANIFEST, read_manifest
from c3.solver.classroom.censor import without_credentials
from c3.solver.errors import InputError
from c3.solver.system.arguments import refusal

# Cargo's own defaults. They are set in the environment, which outranks a team's manifest.
PROFILES = {
    "dev": {"opt-level": "0", "debug-assertions": "true", "overflow-checks": "true"},
    "release": {"opt-level": "3", "debug-assertions": "false", "overflow-checks": "false"},
}
DEFAULT_PROFILE = "dev"

_SAME_IN_BOTH = {"lto": "false", "panic": "unwind"}
_TARGET_VARIABLES = ("CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR")
_SOURCE_VARIABLE = re.compile(r"CARGO_(NET_\w+|HTTP_\w+|REGISTRIES_\w+_(INDEX|PROTOCOL))")
_SOURCE_TABLES = ("source", "registries", "net", "http")
_PATH_KEYS = ("directory", "local-registry", "cainfo")
_PRIVATE_KEYS = ("token", "secret-key", "credential-provider")


def chosen_profile(profile: object) -> str:
    if not isinstance(profile, str) or profile.lower() not in PROFILES:
        raise refusal("profile", " or ".join(PROFILES), profile)
    return profile.lower()


def profile_asked(commands: str) -> str | None:
    """Which of PROFILES a command line asks cargo for, if that can be told."""
    options = re.findall(r"\s--?(\w+)", commands)
    if not re.search(r"\bcargo (build|run)\b", commands) or "profile" in options:
        return None
    return "release" if "release" in options or "r" in options else "dev"


def profile_variables(profile: str | None) -> dict[str, str]:
    """They force a profile on every build. With None, each profile keeps cargo's defaults."""
    variables = {}
    for name in PROFILES:
        for setting, value in (PROFILES[profile or name] | _SAME_IN_BOTH).items():
            variables[f"CARGO_PROFILE_{name}_{setting}".upper().replace("-", "_")] = value
    # These flags come last for rustc, so they also outrank a profile for one package, and they
    # replace the flags of a team's .cargo/config.toml.
    flags = [f"-C{setting}={value}" for setting, value in PROFILES.get(profile or "", {}).items()]
    if flags := [*os.environ.get("RUSTFLAGS", "").split(), *flags]:
        variables["RUSTFLAGS"] = " ".join(flags)
    return variables


def target_variables(target: Path | None) -> dict[str, str | None]:
    """Teams must not share a target folder: cargo would take crates of one name for one crate."""
    return dict.fromkeys(_TARGET_VARIABLES, str(target) if target else None)


def build_for(command: Sequence[str]) -> list[str] | None:
    """For `cargo run`, the command that builds what it runs."""
    if list(command[:2]) != ["cargo", "run"]:
        return None
    return ["cargo", "build", *command[2 : command.index("--") if "--" in command else None]]


def workspace_of(folder: Path) -> Path | None:
    """The workspace, or else the crate, that a folder is in."""
    crates = []
    for place in (folder, *folder.parents):
        with suppress(InputError, OSError):
            if "workspace" in read_manifest(place).settings:
                return place
            crates.append(place)
    return crates[0] if crates else None


def crates_beside(crate: Path) -> list[Path]:
    """The crates in the same folder as this one that it names as `../NAME`."""
    with suppress(InputError, OSError):
        names = re.findall(r"""path\s*=\s*["']\.\./(\w[\w.-]*)""", read_manifest(crate).text)
        found = (crate.parent / name for name in names)
        return [other for other in found if not other.is_symlink() and (other / MANIFEST).is_file()]
    return []


def is_target(folder: Path) -> bool:
    return folder.name == "target" and (folder.parent / MANIFEST).is_file()


def source_variables() -> dict[str, str]:
    """The teacher's variables that say where crates come from."""
    names = filter(_SOURCE_VARIABLE.fullmatch, os.environ)
    return {name: without_credentials(os.environ[name]) for name in names}


def share_sources(home: Path, folder: Path) -> list[Path]:
    """Configure the crates under `folder` to download as the teacher's cargo does in `home`.

    Returns what cargo must be able to read for that.
    """
    cargo_home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    settings: dict[tuple[str, ...], Any] = {}
    for place in (cargo_home, *(above / ".cargo" for above in (*reversed(home.parents), home))):
        with suppress(OSError, ValueError):
            tables = tomllib.loads((place / "config.toml").read_text("utf-8-sig"))
            for keys, value in _flattened({name: tables.get(name, {}) for name in _SOURCE_TABLES}):
                is_path = keys[-1] in _PATH_KEYS
                settings[keys] = str(place.absolute().parent / str(value)) if is_path else value
    lines = [
        f"{'.'.join(map(json.dumps, keys))} = {json.dumps(value, ensure_ascii=False)}\n"
        for keys, value in settings.items()
        if keys[-1] not in _PRIVATE_KEYS
    ]
    (config := folder / ".cargo" / "config.toml").parent.mkdir()
    config.write_text(without_credentials("".join(lines)), "utf-8")
    return [config, *(Path(value) for keys, value in settings.items() if keys[-1] in _PATH_KEYS)]


def _flattened(table: dict[str, Any], *above: str) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, *above, key)
        else:
            yield (*above, key), value
