"""Pages that open from a folder, with no server."""

import re
import shutil
from functools import cache
from pathlib import Path

import jinja2

HERE = Path(__file__).parent
_BETWEEN_WORDS = re.compile(
    r"(?<=[_.])|(?<=[a-z]{2})(?=[A-Z][a-z])"
)  # Of Corner_Crew or CornerCrew.


def write_page(template: str, path: Path, **context: object) -> None:
    page = _templates().get_template(template).stream(**context)
    page.dump(str(path), encoding="utf-8", errors="replace")


def page_bytes(template: str, **context: object) -> bytes:
    return _templates().get_template(template).render(**context).encode(errors="replace")


def copy_assets(folder: Path) -> None:
    """The style sheets and the scripts."""
    for asset in (HERE / "static").iterdir():
        shutil.copyfile(asset, folder / asset.name)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["words"] = _BETWEEN_WORDS.split
    return templates
