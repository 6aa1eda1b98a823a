"""Cargo's manifests, and the environment in which it builds every team on the same terms."""

import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from c3.solver.errors import InputError
from c3.solver.system.arguments import refusal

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


class Manifest(NamedTuple):
    text: str
    settings: dict[str, Any]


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
