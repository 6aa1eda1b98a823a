"""What a child process may read, write and inherit, on any system."""

import os
import re
import shutil
import site
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from importlib.util import cache_from_source, find_spec
from pathlib import Path

from c3.solver.errors import Setting
from c3.solver.system import hosting

Command = str | Sequence[str]  # A line for the system's shell, or a program and its arguments.


class Isolation(Enum):
    NONE = auto()  # It has our rights and our environment.
    ENVIRONMENT = auto()  # It has our rights, but a clean environment and a scratch home.
    SANDBOX = auto()  # The kernel also holds it to `read`, `write`, `hidden` and `network`.


class Access(Enum):
    NONE = auto()
    LIST = auto()  # Only the names in a folder, which Python's `import` needs.
    READ = auto()
    WRITE = auto()


# By real path. A rule covers all that is under its path, except where a deeper rule takes over.
AccessRules = dict[str, Access]


@dataclass(frozen=True)
class Policy:
    """Paths are absolute. Links in them are followed, so the child must not control any."""

    isolation: Isolation
    read: tuple[Path, ...] = ()  # Besides the system's programs and Python's packages.
    write: tuple[Path, ...] = ()  # Besides its scratch home.
    hidden: tuple[Path, ...] = ()  # Out of reach, even inside a place that it may read.
    network: bool = False
    build_network: bool = False  # Whether its build gets `network`.
    is_build: bool = False
    memory: int | None = None  # Bytes, for all of its processes together.
    disk: int | None = None  # Bytes, for all the files in `write` and in its home.
    variables: Mapping[str, str | None] = field(default_factory=dict)  # None removes one.
    scratch: Path | None = None  # Where its home is made; by default, the temporary folder.
    originals: Path | None = None  # What its working folder is a copy of.
    allow_setting: str = str(Setting("allow"))  # How messages name the way to add to `read`.
    network_setting: str = str(Setting("build_network"))

    def environment(self, home: Path | None, rules: AccessRules) -> dict[str, str]:
        inherited = _clean_environment(home, rules, self.network) if home else os.environ
        merged = {**inherited, **self.variables}
        return {name: value for name, value in merged.items() if value is not None}

    def rules(self, command: Command, home: Path) -> AccessRules:
        words = shell_words(command) if isinstance(command, str) else command
        rules = dict(_common_rules())
        for program in filter(None, map(_on_path, words)):
            rules = _installation(program) | rules
        if self.network:
            certificates = filter(None, map(os.environ.get, _CERTIFICATE_VARIABLES))
            rules |= _granting(Access.READ, [*_NETWORK_FILES, *certificates])
        rules |= _granting(Access.READ, self.read) | _granting(Access.NONE, self.hidden)
        return rules | _granting(Access.WRITE, [*self.write, home])

    def may_read(self, path: Path) -> bool:
        """Whether it is installed or in `read`. Only those paths need to be `hidden`."""
        rules = _common_rules() | _granting(Access.READ, self.read)
        return access_to(os.path.realpath(path), rules) is Access.READ


TRUSTED = Policy(Isolation.NONE)

# Not all of /etc, where root can read secrets, nor of /proc, which shows others' command lines.
_SYSTEM_FILES = """
    /bin /sbin /lib /lib32 /lib64 /usr /nix/store /gnu/store
    /etc/ld.so.cache /etc/localtime /etc/passwd /etc/group /etc/nsswitch.conf /etc/os-release
    /etc/mime.types /etc/fonts /etc/java* /etc/python3* /etc/ssl/openssl.cnf /etc/crypto-policies
    /dev/zero /dev/random /dev/urandom /proc/cpuinfo /proc/meminfo /proc/stat
    /sys/devices/system/cpu /sys/kernel/mm/transparent_hugepage
    /System/Library /System/Volumes/Preboot/Cryptexes /private/var/db/dyld /private/var/select
    /Library/Developer/CommandLineTools /Applications/Xcode.app /opt/homebrew/Cellar
    /Library/Preferences/com.apple.dt.Xcode.plist
"""
_NOT_SYSTEM_FILES = ("/usr/src", "/usr/local/src", "/usr/local/etc", "/usr/local/var", "/usr/home")
_NETWORK_FILES = [
    *("/etc/hosts", "/etc/resolv.conf", "/etc/host.conf", "/etc/gai.conf", "/etc/services"),
    *("/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ca-certificates", "/etc/pki/ca-trust"),
    "/etc/pki/tls/certs",
]
_INSTALLED_PARTS = ("bin", "lib", "lib64", "libexec", "include", "conf", "pyvenv.cfg")
_FRAMEWORK_PARTS = ("Python", "Resources")  # Of python.org's Python for macOS.

_PLAIN_VARIABLES = [
    *("LANG", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH", "JAVA_HOME", "RUSTUP_TOOLCHAIN"),
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "PYTHONHASHSEED"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROGRAMFILES"),  # Windows.
    *("PROGRAMFILES(X86)", "PROGRAMDATA", "WINEDLLOVERRIDES"),
]
_CERTIFICATE_VARIABLES = [
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "CARGO_HTTP_CAINFO", "GIT_SSL_CAINFO"),
    *("PIP_CERT", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"),
]
_PROXY_VARIABLES = [
    *("http_proxy", "https_proxy", "all_proxy", "no_proxy"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
]


def shell_words(line: str) -> list[str]:
    """Roughly, the programs and arguments in a line for the shell."""
    return ["".join(word) for word in re.findall(r"""'([^']*)'|"([^"]*)"|([^\s;&|()<>]+)""", line)]


def access_to(path: str, rules: AccessRules) -> Access:
    """By the deepest rule that covers this real path."""
    while path not in rules and (parent := os.path.split(path)[0]) != path:
        path = parent
    return rules.get(path, Access.NONE)


@cache
def c3_packages() -> list[Path]:
    """The folders of this copy of c3, which lie apart in an editable install."""
    specs = (find_spec(f"c3.{name}") for name in ("solver", "store", "data", "cli"))
    return [Path(spec.origin).resolve().parent for spec in specs if spec and spec.origin]


def _clean_environment(home: Path, rules: AccessRules, network: bool) -> dict[str, str]:
    names = _PLAIN_VARIABLES + (_CERTIFICATE_VARIABLES + _PROXY_VARIABLES if network else [])
    variables = {name: os.environ[name] for name in names if name in os.environ}
    variables |= dict.fromkeys(("HOME", "TMPDIR", "USERPROFILE", "TEMP", "TMP"), str(home))
    variables["PATH"] = os.pathsep.join(_search_path(rules))
    if extra := [*filter(_holds_packages, os.environ.get("PYTHONPATH", "").split(os.pathsep))]:
        variables["PYTHONPATH"] = os.pathsep.join(map(os.path.realpath, extra))
    if site.ENABLE_USER_SITE:
        variables["PYTHONUSERBASE"] = site.getuserbase()
    if _rustup_home().is_dir():
        variables["RUSTUP_HOME"] = str(_rustup_home())
    return variables | {hosting.CONFINED_VARIABLE: "1"}


def _search_path(rules: AccessRules) -> list[str]:
    """Ours. Folders that it may not read go last, or a shell would stop at a program in one."""

    def is_closed(folder: str | Path) -> bool:
        return bool(rules) and access_to(os.path.realpath(folder), rules) is Access.NONE

    folders = sorted(filter(os.path.isabs, os.get_exec_path()), key=is_closed)
    if (python := _on_path("python3")) and is_closed(python):  # As pyenv's stand-in is.
        folders.insert(0, str(Path(sys.executable).parent))
    return folders


@cache
def _common_rules() -> AccessRules:
    """The system, Python with its packages, Rust, and the part of c3 that holds no answers."""
    system = [path for name in _SYSTEM_FILES.split() for path in Path("/").glob(name[1:])]
    rules = _granting(Access.READ, system) | _granting(Access.NONE, _NOT_SYSTEM_FILES)
    rules |= _granting(Access.WRITE, [os.devnull])
    rules |= _granting(
        Access.READ, [_rustup_home() / "toolchains", _rustup_home() / "settings.toml"]
    )
    if cargo := _on_path("cargo"):
        rules |= _installation(cargo)
    for prefix in {sys.prefix, sys.base_prefix, "/usr", "/usr/local"}:
        rules |= _prefix_rules(Path(prefix))
    for folder in map(Path, filter(_holds_packages, sys.path)):
        rules |= _granting(Access.READ, [folder]) | _granting(Access.NONE, [folder / "c3"])
    rules |= _granting(Access.NONE, c3_packages())
    solver = Path(hosting.__file__).resolve().parents[1]
    rules |= _granting(
        Access.LIST, [solver, solver.parent] if solver.parent.name == "c3" else [solver]
    )
    return rules | _granting(Access.READ, _open_files(solver))


def _open_files(solver: Path) -> Iterator[Path]:
    yield solver / "__init__.pyi"  # It lists the public names.
    for module in hosting.OPEN_MODULES:
        path = solver.joinpath(*module.split("."))
        yield path
        packages = (folder for folder in path.parents if folder.is_relative_to(solver))
        for source in (path.with_suffix(".py"), *(folder / "__init__.py" for folder in packages)):
            yield from (source, Path(cache_from_source(str(source))))


def _holds_packages(folder: str) -> bool:
    """Whether pip installed into it. Any other folder on Python's path is somebody's own work."""
    return bool(folder) and any(Path(folder).glob("*.dist-info"))


def _on_path(word: str) -> str | None:
    folders = os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))
    return shutil.which(word, path=folders) if re.fullmatch(r"\w[\w.+-]*", word) else None


@cache
def _installation(program: str) -> AccessRules:
    """A program in some `bin` folder, with the libraries beside that folder."""
    rules: AccessRules = {}
    for file in (Path(program), Path(program).resolve()):
        if file.parent.name == "bin":
            rules |= _granting(Access.READ, [file])
            if file.parents[1] not in (Path.home(), Path.home() / ".local"):
                rules |= _prefix_rules(file.parents[1])
    return rules


def _prefix_rules(prefix: Path) -> AccessRules:
    copies_of_c3 = prefix.glob("lib*/python*/*-packages/c3")
    parts = (prefix / part for part in _INSTALLED_PARTS + _FRAMEWORK_PARTS)
    return _granting(Access.READ, parts) | _granting(Access.NONE, copies_of_c3)


def _rustup_home() -> Path:
    return Path(os.environ.get("RUSTUP_HOME") or Path.home() / ".rustup")


def _granting(access: Access, paths: Iterable[str | Path]) -> AccessRules:
    return {os.path.realpath(path): access for path in paths if os.path.exists(path)}  # noqa: PTH110
