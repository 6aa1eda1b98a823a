"""Who handed in what: a learning platform's download, a folder of students, or one submission."""

import re
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

import msgspec

from c3.solver.classroom.grading import files
from c3.solver.classroom.grading.files import Upload, is_archive, is_zip, module_of, tidy
from c3.solver.errors import InputError
from c3.solver.system.sandbox.scratch import scratch_folder

MAX_SUBMISSIONS = 2000
DOWNLOAD_QUOTAS = 20  # A whole download may be as large as this many submissions.
MAX_WRAPPERS = 6  # Folders and zip files around a download.
GRADESCOPE_FILE = "submission_metadata.yml"

CANVAS, MOODLE, BLACKBOARD = "Canvas", "Moodle", "Blackboard"

# For group work, the name and the id are the group's. The default group has no id.
_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<kind>[a-z]+)(_(?P<file>.*))?"
)
_BLACKBOARD = re.compile(r"(?P<head>.+?)_attempt_(?P<time>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)")
_RECEIPT = re.compile(r"[^:\n]*: *(?P<name>.*) \((?P<id>[^()\n]+)\)")  # "Name: Ann Lee (alee)"
_CANVAS = re.compile(
    r"(?:(?P<hidden_late>LATE_)?anon_(?P<anon>[A-Za-z0-9]+)"
    r"|(?P<name>.+?)(?<!_20\d\d)_(?P<late>LATE_)?"  # A date is no id.
    r"(?!20\d\d_\d\d?_\d\d?(?!\d))(?P<id>[1-9]\d*))"
    r"_(?:(?P<number>\d{1,18})_(?P<file>.+)|(?:text|link)\.html)"
)
_REPEAT = re.compile(r"-([1-7]|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")  # Canvas's.
_NUMBERED = re.compile(r"(?P<name>.*\d{3})[ _-]+(?P<file>(connect|game|play).*)", re.IGNORECASE)
_PART = re.compile(
    r"src|source|code|final|new|lib|docs?|documents?|documentation|reports?|planning|analysis"
    r"|images?|screenshots?|tests?|(part|task|v|version|attempt)[ _-]?\d",
    re.IGNORECASE,
)
_SPARE = re.compile(
    r"(?<![a-z])(backups?|bak|old|copy|draft|starter|template|original|skeleton|provided)(?![a-z])",
    re.IGNORECASE,
)
_VERSION_WORD = re.compile(
    r"[ _.-]+(final|latest|new|fixed|updated|done|submi\w+|resubmi\w+|copy|old|backup"
    r"|(v|version|attempt)[ _-]?\d+|\(\d+\))(?![a-z])",
    re.IGNORECASE,
)


class Submission(NamedTuple):
    """What is graded of one student."""

    name: str
    uploads: list[Upload]
    id: str = ""
    attempt: int = 0  # A later one is higher. It is 0 where the platform does not say.
    notes: tuple[str, ...] = ()
    doubt: str = ""  # Why, if there is no code, that needs a person's look.
    folder: str = ""  # Its name in the download.
    late: bool = False


class Download(NamedTuple):
    submissions: list[Submission]
    left_over: list[str]  # The files that are nobody's.
    is_from_platform: bool = False


class _Item(NamedTuple):
    """An entry of a download, as its name describes it."""

    student: str  # The same for all of one student's.
    name: str
    id: str
    upload: Upload
    is_file: bool = True  # Otherwise it is online text, a link or a receipt.
    attempt: int = 0  # Where each attempt stands alone, the latest is the highest.
    late: bool = False
    is_certain: bool = True  # Otherwise a student might give a file such a name by chance.


@contextmanager
def read_download(target: Path, *, only_one: bool = False) -> Iterator[Download]:
    """What was in a zip file lasts until the end of the `with`."""
    with scratch_folder() as scratch:
        reader = _DownloadReader(scratch)
        try:
            folder = reader.opened(target)
        except InputError as error:
            raise InputError(f"{target}: {error}") from None
        download = reader.read(folder, only_one) or Download([_alone(target, folder)], [])
        if len(download.submissions) > MAX_SUBMISSIONS:
            raise InputError(f"a class has at most {MAX_SUBMISSIONS:,} submissions")
        yield download


def id_in(name: str) -> str:
    """The platform's id in the start of a file's name, such as "leeann_41"."""
    items = _by_name([Path(name + ending) for ending in ("_x", "_0_x")], {})
    return next((item.id for item in items), "")


def platform_of(entry: str) -> str:
    """The platform that gave an entry of a download its name, if one did."""
    patterns = {MOODLE: _MOODLE, BLACKBOARD: _BLACKBOARD, CANVAS: _CANVAS}
    return next((name for name, pattern in patterns.items() if pattern.fullmatch(entry)), "")


def _alone(target: Path, folder: Path) -> Submission:
    """The target may be one file or folder out of a download."""
    target = target.resolve() if target.name in ("", "..") else target
    if items := _by_name([target], {}):
        return _submission(items)._replace(uploads=[Upload(folder)])
    return Submission(_name_of(target), [Upload(folder)])


def _name_of(path: Path) -> str:
    return tidy(path.name if path.is_dir() else path.stem)


class _DownloadReader:
    def __init__(self, scratch: Path) -> None:
        self._scratch, self._quota = scratch, files.Quota(DOWNLOAD_QUOTAS)

    def opened(self, entry: Path) -> Path:
        if entry.is_dir():
            return entry
        files.unzip(entry, folder := self._scratch / uuid.uuid4().hex, self._quota)
        return folder

    def read(self, folder: Path, only_one: bool) -> Download | None:
        """None if the folder is one student's, and does not say whose."""
        entries = _entries(folder)
        for _ in range(MAX_WRAPPERS):
            items, others = self._sort(entries)
            if items:
                return _platform_download(items, others)
            wrappers = list(filter(_is_container, entries))
            if (
                len(wrappers) != 1
                or any(map(_is_code, entries))
                or is_archive(wrappers[0]) != is_zip(wrappers[0])
            ):
                break
            try:
                inside = _entries(self.opened(wrappers[0]))
            except InputError:
                break
            entries = inside + [entry for entry in entries if entry not in wrappers]
        return None if only_one else _plain_class(entries)

    def _sort(self, entries: list[Path]) -> tuple[list[_Item], list[Path]]:
        """Those that a platform named, and the others. One of those may be a download too."""
        items = _named_by_platform(entries)
        named = {item.upload.path for item in items}
        others = []
        for entry in entries:
            if entry in named or (items and entry.name == GRADESCOPE_FILE):
                continue
            try:
                inside = self._download_inside(entry)
                more = _named_by_platform(inside)
            except (InputError, PermissionError):  # One student's fault, which their row will show.
                inside, more = [], []
            if len({item.student for item in more}) > 1:
                items += more
                taken = {item.upload.path for item in more}
                others += [p for p in inside if p not in taken and p.name != GRADESCOPE_FILE]
            else:
                others.append(entry)
        return items, others

    def _download_inside(self, entry: Path) -> list[Path]:
        if entry.is_symlink() or not (entry.is_dir() or is_zip(entry)):
            return []
        if is_zip(entry):
            with files.zip_errors_as_input(), files.open_zip(entry) as archive:
                tops = {Path(name.split("/")[0]) for name in archive.namelist()}
            if len(_by_name(sorted(tops), {})) < 2:
                return []
        return _entries(self.opened(entry))


def _entries(folder: Path) -> list[Path]:
    entries = (entry for entry in sorted(folder.iterdir()) if not files.is_clutter(entry.name))
    return [entry for entry in entries if entry.is_symlink() or not files.is_report(entry)]


def _is_container(entry: Path) -> bool:
    return not entry.is_symlink() and (entry.is_dir() or is_archive(entry))


def _is_code(path: Path) -> bool:
    return bool(module_of(path)) or (path.is_file() and files.is_agent(path))


def _modules_in(entry: Path) -> set[str]:
    """An archive or an agent counts as all three."""
    paths = list(files.files_under(entry)) if _is_container(entry) and entry.is_dir() else [entry]
    modules = set(filter(None, map(module_of, paths)))
    is_whole = any(map(is_archive, paths)) or (not modules and any(map(_is_code, paths)))
    return set(files.MODULES) if is_whole else modules


# The platforms' names


def _named_by_platform(entries: list[Path]) -> list[_Item]:
    entries = [entry for entry in entries if not entry.is_symlink()]
    if metadata := next((entry for entry in entries if entry.name == GRADESCOPE_FILE), None):
        return _from_gradescope(metadata, entries)
    items = _by_name(entries, _blackboard_students(entries))
    if any(item.is_certain for item in items):
        return items
    # Canvas's names need a second sign, since "notes_1_2_final.txt" has their form.
    owners: dict[int, set[str]] = defaultdict(set)
    for item in items:
        owners[item.upload.number].add(item.name)
    if any(number and len(names) > 1 for number, names in owners.items()):
        return []  # No two students share a file id.
    named = {item.upload.path for item in items}
    has_code = any(
        _modules_in(item.upload.path) or module_of(Path(item.upload.name)) for item in items
    )
    has_other_code = any(_modules_in(entry) for entry in entries if entry not in named)
    if len({item.student for item in items}) > 1:
        return items if has_code or not has_other_code else []
    return [] if has_other_code else items


def _by_name(entries: list[Path], blackboard: dict[str, tuple[str, str]]) -> list[_Item]:
    """`blackboard` has the name and the id that go with the start of each of its files."""
    items = []
    for path in entries:
        text = tidy(path.name)
        if match := _MOODLE.fullmatch(text):
            upload, is_file = Upload(path, _own_name(match["file"])), match["kind"] == "file"
            name, user = match["name"], match["id"] or ""
            items.append(_Item(user or name, name, user, upload, is_file))
        elif match := _BLACKBOARD.fullmatch(text):
            name, user = blackboard.get(match["head"]) or [match["head"].rpartition("_")[2]] * 2
            upload, time = (
                Upload(path, _own_name(match["file"])),
                int(match["time"].replace("-", "")),
            )
            items.append(_Item(user, name, user, upload, bool(match["file"]), time))
        elif match := _CANVAS.fullmatch(text):
            user, name = match["id"] or match["anon"], match["name"] or f"anon_{match['anon']}"
            own_name = _own_name(_REPEAT.sub("", match["file"] or ""))
            upload = Upload(path, own_name, int(match["number"] or 0))
            late = bool(match["late"] or match["hidden_late"])
            items.append(_Item(user, name, user, upload, bool(own_name), 0, late, False))
        elif (match := _NUMBERED.fullmatch(text)) and module_of(path):
            upload = Upload(path, match["file"])
            items.append(_Item(match["name"], match["name"], "", upload, is_certain=False))
    return items


def _own_name(name: str | None) -> str:
    return "" if name is None or not name.strip(".") else name


def _blackboard_students(entries: list[Path]) -> dict[str, tuple[str, str]]:
    """A name starts with "TITLE_username", and both parts may hold underscores.

    An attempt's receipt tells them apart. Without one, the title is what all names start with.
    """
    matches = {path: match for path in entries if (match := _BLACKBOARD.fullmatch(tidy(path.name)))}
    students = {}
    for path, match in matches.items():
        if not match["file"] and path.is_file():
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                receipt = _RECEIPT.match(file.readline(1000))
            if receipt and match["head"].endswith(f"_{receipt['id']}"):
                students[match["head"]] = (tidy(receipt["name"]) or receipt["id"], receipt["id"])
    heads = [match["head"] for match in matches.values()]
    titles = [head.removesuffix(user) for head, (_, user) in students.items()]
    title = "".join(commonprefix(titles or heads).rpartition("_")[:2])  # noqa: RUF071 (not paths)
    users = {head: head.removeprefix(title) for head in heads if title and head.startswith(title)}
    return {head: (user, user) for head, user in users.items()} | students


class _Submitter(msgspec.Struct, rename=lambda name: f":{name}"):
    name: str = ""
    sid: str = ""
    email: str = ""


class _Metadata(msgspec.Struct, rename=lambda name: f":{name}"):
    submitters: list[_Submitter] = []


def _from_gradescope(metadata: Path, entries: list[Path]) -> list[_Item]:
    """Each member of a group gets the group's files."""
    import yaml  # Only this platform needs it.

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # It reads every value as text.
    try:
        listing = msgspec.convert(yaml.load(metadata.read_bytes(), loader), dict[str, _Metadata])
    except (yaml.YAMLError, msgspec.ValidationError) as error:
        raise InputError(f"{GRADESCOPE_FILE} is not as Gradescope writes it: {error}") from None
    folders, items = {entry.name: entry for entry in entries}, []
    for folder, submission in listing.items():
        number = int(re.sub("[^0-9]", "", folder)[:18] or 0)
        upload = Upload(folders.get(folder) or metadata.with_name(f"submission_{number}"))
        for one in submission.submitters or [_Submitter()]:
            name, user = tidy(one.name or one.email or folder), one.sid or one.email
            student = one.email or one.sid or name
            items.append(_Item(student, name, user, upload, folder in folders, number))
    return items


def _platform_download(items: list[_Item], others: list[Path]) -> Download:
    by_student = defaultdict(list)
    for item in items:
        by_student[item.student].append(item)
    added = [
        entry
        for entry in others
        if _is_container(entry) and not _SPARE.search(entry.name) and _modules_in(entry)
    ]
    submissions = [*map(_submission, by_student.values()), *_named_after(added)]
    submissions.sort(key=lambda submission: (submission.name.casefold(), submission.id))
    return Download(submissions, [tidy(path.name) for path in others if path not in added], True)


def _submission(items: list[_Item]) -> Submission:
    """One student's latest attempt."""
    newest = max(items, key=lambda item: (item.attempt, item.upload.number))
    latest = [item for item in items if item.attempt == newest.attempt]
    earlier = [item.upload.path.name for item in items if item not in latest and item.is_file]
    notes, doubt = ["Handed in late."] if newest.late else [], ""
    if earlier:
        notes.append(f"Earlier attempts, not graded: {files.listed(earlier)}.")
        doubt = "Its latest attempt holds no code, but there is an earlier one."
    elif any(not item.is_file and not item.attempt for item in items):
        doubt = "It holds no code, but text or a link was handed in."
    uploads = [item.upload for item in latest if item.is_file]
    attempt, folder = newest.attempt or newest.upload.number, newest.upload.path.name
    return Submission(
        newest.name, uploads, newest.id, attempt, tuple(notes), doubt, tidy(folder), newest.late
    )


# A folder or a zip file for each student


def _plain_class(entries: list[Path]) -> Download | None:
    students = list(filter(_is_container, entries))
    agents = [entry for entry in entries if entry.suffix.lower() == ".py" and _is_code(entry)]
    if not any(map(module_of, entries)) and len(set(map(_without_version, agents))) > 1:
        students += agents
    elif not _is_class(students, beside_code=any(map(_is_code, entries))):
        return None
    elif any(entry.name == "Cargo.toml" for entry in entries):
        return None  # The folders are one student's crates.
    others = [tidy(entry.name) for entry in entries if entry not in students]
    return Download(_named_after(students), others)


def _is_class(entries: list[Path], beside_code: bool) -> bool:
    """Whether these are different people's, and not the parts or versions of one person's work."""
    people: dict[str, set[str]] = defaultdict(set)
    for entry in entries:
        if not (_SPARE.search(entry.name) or _PART.fullmatch(_without_version(entry))):
            people[_without_version(entry)] |= _modules_in(entry)
    with_code = [modules for modules in people.values() if modules]
    if beside_code:
        return len(with_code) > 1  # Beside the teacher's starter files.
    uses = Counter(module for modules in with_code for module in modules)
    is_scattered = len(with_code) > 1 and max(uses.values()) == 1
    return len(people) > 1 and bool(with_code) and not is_scattered


def _without_version(entry: Path) -> str:
    return _VERSION_WORD.sub("", _name_of(entry)).casefold()


def _named_after(entries: list[Path]) -> list[Submission]:
    """A zip file and the folder that it was unpacked to are one student's. The folder counts."""
    uploads = defaultdict(list)
    for entry in entries:
        uploads[_name_of(entry)].append(Upload(entry, number=entry.is_dir()))
    return [Submission(name, own) for name, own in uploads.items()]
