"""How cargo builds a team's crate: with which profile, where, and from which sources.

A build has no network. Before it, c3 runs `cargo fetch`, which has the network but runs none of the
team's code, and reads none of its settings.
"""

import json
import os
import re
import shutil
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from c3.solver.arena.agents.rust import MANIFEST, read_manifest
from c3.solver.classroom.censor import without_credentials
from c3.solver.classroom.steps import SERVERS_FAULT, StepError, run_build
from c3.solver.errors import InputError
from c3.solver.system.arguments import refusal
from c3.solver.system.faults import MachineError
from c3.solver.system.sandbox.advice import NO_NETWORK, network_advice
from c3.solver.system.sandbox.policy import Command, Policy, shell_words
from c3.solver.system.sandbox.scratch import leads_out, scratch_folder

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
_OWN_ADDRESS_KEYS = {"git", "registry-index"}  # With these, a dependency says where to fetch it.
_WITHHELD = "manifest {} is withheld"
_UNREACHABLE = re.compile(r"spurious network error|failed to download|download of \S+ failed")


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
        paths = (str(one.get("path")) for one in _dependencies(read_manifest(crate).settings))
        found = (
            crate.parent / path[3:] for path in paths if re.fullmatch(r"\.\./\w[\w.-]*/?", path)
        )
        return [other for other in found if not other.is_symlink() and (other / MANIFEST).is_file()]
    return []


def _dependencies(table: dict[str, Any], is_listing: bool = False) -> Iterator[dict[str, Any]]:
    """Each table in a manifest that describes a dependency, of any kind and for any platform."""
    for key, value in table.items():
        if isinstance(value, dict):
            if is_listing:
                yield value
            lists_some = key.endswith("dependencies") or key in ("patch", "replace")
            yield from _dependencies(value, is_listing or lists_some)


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
    shared = {keys: value for keys, value in settings.items() if keys[-1] not in _PRIVATE_KEYS}
    (config := folder / ".cargo" / "config.toml").parent.mkdir()
    config.write_text(without_credentials(_as_toml(shared)), "utf-8")
    return [config, *(Path(value) for keys, value in settings.items() if keys[-1] in _PATH_KEYS)]


def manifest_for(build: Command, folder: Path, top: Path) -> Path | None:
    """The manifest of the crate that this build is for, if it is for one and cargo is here."""
    words = shell_words(build) if isinstance(build, str) else build
    # A build may start with `cd crate`, or name `--manifest-path=crate/Cargo.toml`.
    named = [folder / word.rpartition("=")[2].removesuffix(MANIFEST) for word in words]
    for place in [*(place for place in named if place != folder), folder, *folder.parents]:
        manifest = place / MANIFEST
        if os.path.isfile(manifest) and not leads_out(manifest, top):  # noqa: PTH113 (never raises)
            return manifest if shutil.which("cargo") else None
    return None


def offline_policy(policy: Policy, crates: Path) -> Policy:
    """To build from `crates`, read-only: a settings file left there would steer the next fetch."""
    crates.mkdir(parents=True, exist_ok=True)
    variables = {**policy.variables, "CARGO_HOME": str(crates), "CARGO_NET_OFFLINE": "true"}
    return replace(policy, read=(*policy.read, crates), variables=variables)


def download_crates(manifest: Path, top: Path, crates: Path, policy: Policy) -> None:
    """Fetch what a crate in the copy `top` depends on, from the teacher's sources alone."""
    files = [path for path in top.rglob("*") if not leads_out(path, top) and path.is_file()]
    for path in files:
        if path.parent.name == ".cargo" and path.name in ("config", "config.toml"):
            _drop_sources(path)
    manifests = (path for path in files if path.name.lower() == MANIFEST.lower())
    refusals = {path: reason for path in manifests if (reason := _refusal_of(path, policy))}

    # Cargo and rustup take their settings from the working folder and above, which are ours.
    outside = top.parent
    variables = {**policy.variables, **target_variables(None)}
    variables["CARGO_NET_OFFLINE"] = os.environ.get("CARGO_NET_OFFLINE")
    fetching = replace(policy, network=True, write=(top, crates), variables=variables)
    try:
        version = run_build("cargo", ["cargo", "--version", "--verbose"], outside, fetching)
        host = [f"--target={name}" for name in re.findall(r"(?m)^host: (\S+)", version)]
        with _withheld(refusals):
            command = ["cargo", "fetch", f"--manifest-path={manifest}", *host]
            run_build("the download of its crates", command, outside, fetching)
    except StepError as error:
        for number, reason in enumerate(refusals.values()):
            if _WITHHELD.format(number) in error.output:
                raise StepError(reason) from None
        if _UNREACHABLE.search(error.output):
            cause = f"its crates could not be downloaded; {SERVERS_FAULT}"
            raise StepError(f"{cause}\n{error.output}") from None
        raise


def _drop_sources(config: Path) -> None:
    """Make a team's settings use the teacher's sources, unless its crates are among its files."""
    with suppress(OSError, ValueError):
        settings = dict(_flattened(tomllib.loads(config.read_text("utf-8-sig"))))
        if not any(keys[0] == "source" and keys[-1] in _PATH_KEYS for keys in settings):
            kept = {keys: value for keys, value in settings.items() if keys[0] != "source"}
            config.write_text(_as_toml(kept), "utf-8")


def _refusal_of(manifest: Path, policy: Policy) -> str:
    """Why cargo must not read it while it has the network, or ""."""
    try:
        dependencies = list(_dependencies(read_manifest(manifest.parent).settings))
    except InputError as error:  # Cargo might read what we cannot.
        return str(error)
    if any(isinstance(one.get(key), str) for one in dependencies for key in _OWN_ADDRESS_KEYS):
        cause = f"{manifest} takes a crate from an address of its own, and {NO_NETWORK}"
        return f"{cause}\n{network_advice(policy)}"
    return ""


@contextmanager
def _withheld(manifests: Iterable[Path]) -> Iterator[None]:
    """Meanwhile each holds a numbered line that is not TOML, which cargo quotes if it needs one."""
    originals = {path: path.read_bytes() for path in manifests}
    try:
        for number, path in enumerate(originals):
            path.write_text(_WITHHELD.format(number), "ascii")
        yield
    finally:
        for path, content in originals.items():
            path.write_bytes(content)


def require_toolchain(policy: Policy) -> None:
    """MachineError if this computer cannot build even an empty crate, as without a linker."""
    with scratch_folder(policy.scratch) as crate:
        (crate / MANIFEST).write_text('[package]\nname = "empty"\nversion = "0.1.0"\n[workspace]')
        (crate / "src").mkdir()
        (crate / "src" / "main.rs").write_text("fn main() {}")
        variables = {"CARGO_HOME": str(crate / "home"), **target_variables(crate / "target")}
        trial = replace(policy, write=(crate,), disk=None, variables=variables)
        try:
            run_build("cargo", ["cargo", "build", "--quiet", "--offline"], crate, trial)
        except StepError as error:
            cause = error.output.partition("\n")[0] or error
            raise MachineError(f"this computer cannot build a Rust program ({cause})") from None


def lacking_toolchain(output: str) -> str | None:
    """Words for the Rust that a crate asks for, if cargo or rustup says that it is not here."""
    lacks = re.search(
        r"toolchain '\S+' is not installed|requires (the Cargo feature|rustc)", output
    )
    return "another version of Rust" if lacks else None


def _as_toml(settings: dict[tuple[str, ...], Any]) -> str:
    spell = json.JSONEncoder(ensure_ascii=False, default=str).encode  # TOML reads it the same.
    lines = (f"{'.'.join(map(spell, keys))} = {spell(value)}\n" for keys, value in settings.items())
    return "".join(lines)


def _flattened(table: dict[str, Any], *above: str) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, *above, key)
        else:
            yield (*above, key), value
