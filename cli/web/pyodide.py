"""Pyodide, the Python that runs in a browser: its files, and the notices that go with it."""

import base64
import hashlib
import io
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from c3.solver.errors import C3Error, InputError, Setting

VERSION = "314.0.7"
# Of npm's archive, in base 64: `npm view pyodide@VERSION dist.integrity` prints it.
SHA_512 = "0YvXxEhfEdpLfb/XkM2BFAeMROq0iMUX2bzzH9pOttyMcWkwq+HbE5uyuGD82LN7y2q+SNvi/6V5JEsOlD2R1A=="
FILES = {
    "loader": "pyodide.mjs",
    "module": "pyodide.asm.mjs",
    "wasm": "pyodide.asm.wasm",
    "library": "python_stdlib.zip",
    "lock": "pyodide-lock.json",
}
NPM_SECONDS = 600

_BY_HAND = (f"unpack Pyodide {VERSION} yourself, and name its folder with ", Setting("pyodide"))


def pyodide_files(folder: Path | None) -> dict[str, bytes]:
    """By the names that worker.js gives them. With no folder, they come through npm."""
    if folder is not None:
        return _from_folder(folder)
    with tarfile.open(fileobj=io.BytesIO(_archive())) as archive:
        members = {role: archive.extractfile(f"package/{name}") for role, name in FILES.items()}
        return {role: member.read() for role, member in members.items() if member}


def _from_folder(folder: Path) -> dict[str, bytes]:
    if missing := [name for name in FILES.values() if not (folder / name).is_file()]:
        raise InputError(f"{folder} is no folder of Pyodide {VERSION}: it has no {missing[0]}")
    files = {role: (folder / name).read_bytes() for role, name in FILES.items()}
    series = VERSION.partition(".")[0]
    if f'"{series}.'.encode() not in files["loader"]:
        raise InputError(f"{folder} holds another version of Pyodide; c3 needs {VERSION}")
    return files


def _archive() -> bytes:
    """npm keeps it in a cache of its own, so only the first time needs the network."""
    archive = _from_npm()
    if _digest(archive) != SHA_512:
        raise C3Error(f"what npm gave as Pyodide {VERSION} has the wrong digest, so it is not used")
    return archive


def _from_npm() -> bytes:
    if not (npm := shutil.which("npm")):
        raise C3Error("a site needs Pyodide. Install Node.js, whose npm fetches it; or ", *_BY_HAND)
    with tempfile.TemporaryDirectory() as folder:
        command = [
            npm,
            "pack",
            f"pyodide@{VERSION}",
            "--ignore-scripts",
            "--prefer-offline",
            "--loglevel=error",
        ]
        try:
            ran = subprocess.run(command, cwd=folder, capture_output=True, timeout=NPM_SECONDS)
            cause = ran.stderr.decode(errors="replace").strip().partition("\n")[0]
        except subprocess.TimeoutExpired:
            cause = f"no answer in {NPM_SECONDS} s"
        if archive := next(Path(folder).glob("*.tgz"), None):
            return archive.read_bytes()
    raise C3Error(f"npm could not fetch Pyodide ({cause}). Try again, or ", *_BY_HAND)


def _digest(archive: bytes) -> str:
    return base64.b64encode(hashlib.sha512(archive).digest()).decode()


def licence_notices(packages: list[str]) -> str:
    """Of Pyodide, of Python, and of some installed packages."""
    templates = Path(__file__).with_name("templates")
    notices = [(templates / "licences.txt").read_text(encoding="utf-8")]
    for folder in (sysconfig.get_path("stdlib"), sys.base_prefix):
        with suppress(OSError):
            notices.append("Python\n\n" + Path(folder, "LICENSE.txt").read_text(encoding="utf-8"))
            break
    for package in packages:
        for file in metadata.files(package) or ():
            is_licence = file.name.upper().startswith(("LICENSE", "COPYING"))
            if is_licence and file.parts[0].endswith(".dist-info"):
                notices.append(f"{package}\n\n{file.read_text(encoding='utf-8')}")
    return f"\n\n{'=' * 79}\n\n".join(notices)
