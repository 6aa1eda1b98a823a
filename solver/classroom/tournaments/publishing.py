"""Put a new site in the place of the old one, whole, and copy a site to the archive."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

STANDINGS, INDEX, SITE, ARCHIVE = "standings.csv", "index.html", "site", "archive"
DRAFT, COMPLETE = ".site-draft", ".site-ready"

# How the pages change when they move two folders down. A team's text never holds a bare "<".
_ARCHIVE_EDITS = {
    b'<a data-outside href="': b'<a data-outside href="../../',
    b'<p class="archived" hidden>': b'<p class="archived">',
}


@contextmanager
def whole_site(folder: Path) -> Iterator[Path]:
    """Where to write STANDINGS, INDEX and SITE. They replace the folder's only on success."""
    finish_publishing(folder)
    draft = folder / DRAFT
    shutil.rmtree(draft, ignore_errors=True)  # From a run that was killed.
    (draft / SITE).mkdir(parents=True)
    try:
        yield draft
        draft.rename(folder / COMPLETE)
        finish_publishing(folder)
    except KeyboardInterrupt:
        finish_publishing(folder)
        raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def finish_publishing(folder: Path) -> None:
    """Move in a site that is complete, if there is one. This can stop anywhere, and run again."""
    ready = folder / COMPLETE
    if not ready.exists():
        return
    # The standings go first: Windows refuses to replace them while a spreadsheet has them open.
    if (ready / STANDINGS).exists():
        (ready / STANDINGS).replace(folder / STANDINGS)
    if (ready / SITE).exists():
        if (folder / SITE).exists():
            (folder / SITE).rename(ready / "replaced")
        (ready / SITE).rename(folder / SITE)
    if (ready / INDEX).exists():
        (ready / INDEX).replace(folder / INDEX)
    shutil.rmtree(ready)


def copy_to_archive(folder: Path, place: Path) -> None:
    """Copy the site and the standings to `place`, which is a folder of ARCHIVE."""
    place.mkdir(parents=True, exist_ok=True)
    if (folder / SITE).is_dir():
        shutil.copytree(folder / SITE, place / SITE, copy_function=_copy, dirs_exist_ok=True)
    for name in (STANDINGS, INDEX):
        if (folder / name).exists():
            _copy(folder / name, place / name)


def _copy(source: str | Path, target: str | Path) -> None:
    content = Path(source).read_bytes()
    if Path(source).suffix == ".html":
        for live, archived in _ARCHIVE_EDITS.items():
            content = content.replace(live, archived)
    Path(target).write_bytes(content)
