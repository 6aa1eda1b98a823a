from pathlib import Path
from typing import Annotated

from typer import Option

from c3.cli import options
from c3.cli.advice import shell_word
from c3.cli.options import BoardFlags
from c3.cli.terminal import plain, progress_bar
from c3.solver.system.machine import format_bytes


def run(
    *,
    out: Annotated[Path, Option("--out", metavar="DIR", help="The folder to write.")],
    flags: BoardFlags,
    pyodide: Annotated[
        Path | None, Option(metavar="DIR", help="Pyodide's files; else npm fetches them.")
    ] = None,
    db: options.Db = None,
) -> None:
    """Write the explorer as static files, which need no server.

    It has every game on boards up to 7x7. Board flags add one larger board, and your own book of
    the board that they name.

    \b
    Examples:
      c3 site --out site
      c3 site --out site --connect 4 --rows 7 --cols 8
    """
    from c3.cli.web.site import write_site  # Imported late: `c3 --help` needs no compiler.

    extra = flags.setup().game.with_walls(0) if flags != BoardFlags() else None
    out, pyodide = out.expanduser(), pyodide and pyodide.expanduser()
    with progress_bar("kernels") as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        site = write_site(out, extra, pyodide, db, show)
    print(plain(f"Wrote the explorer to {out}: {site.files} files, {format_bytes(site.size)}."))
    if extra:
        book = "with your book" if site.has_own_book else "of which you have no book"
        print(f"It plays {extra}, {book}.")
    print(plain(f"To try it: python3 -m http.server -d {shell_word(out)}"))
