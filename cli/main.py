"""Pick the command, and turn every expected failure into one line and an exit status."""

import errno
import gc
import io
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from c3.cli.advice import explain
from c3.cli.interrupts import INTERRUPTED, ignore_ctrl_c, unwind_on_signals
from c3.cli.options import spread_flags
from c3.cli.terminal import warn
from c3.solver.errors import C3Error, InputError
from c3.solver.system.arguments import paths_as_input

JOBS = {
    "Play and explore": ("play", "query", "tree", "serve", "site"),
    "Write an agent": ("check", "match", "review", "adapt"),
    "Teach a class": ("grade", "tournament"),
    "Solve and store": ("solve", "build-book", "build-db", "verify", "stats", "export", "survey"),
}
COMMANDS = [name for names in JOBS.values() for name in names]
FAILED, BAD_INPUT = 1, 2


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version  # Slow to load.

        print("c3", version("c3"))
        raise typer.Exit


def overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Perfect play for Connect 3 to 7, tic-tac-toe, and 5x5 tic-tac-toe with walls.

    \b
    Example:
      c3 query .../.#./.O.
    """


class GroupedByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Each summary is wrapped, and never cut."""
        width = max(map(len, COMMANDS))
        for job, names in JOBS.items():
            with formatter.section(job):
                formatter.write_dl(
                    [
                        (name.ljust(width), self.commands[name].get_short_help_str(sys.maxsize))
                        for name in names
                    ]
                )


def make_app(arguments: list[str]) -> typer.Typer:
    """Loads only the command that is asked for, since start-up is most of a query's time."""
    asked = [name for name in COMMANDS if [name] == arguments[:1]]
    app = typer.Typer(
        cls=GroupedByJob,
        add_completion=not asked,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
    )
    app.callback()(overview)
    for name in asked or COMMANDS:
        module = import_module(f"c3.cli.commands.{name.replace('-', '_')}")
        app.command(name)(spread_flags(module.run))
    return app


def run(arguments: list[str]) -> int:
    """Run a command line, and return its exit status."""
    try:
        try:
            with paths_as_input():
                make_app(arguments)(arguments, prog_name="c3")
        finally:
            sys.stdout.flush()  # Here, where a closed pipe or a full disk can still be handled.
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return FAILED
    except C3Error as error:
        warn(explain(error))
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    except OSError as error:
        if os.name == "nt" and error.errno == errno.EINVAL and not error.filename:
            return FAILED  # Its word for a closed pipe.
        warn(
            f"{error.filename}: {error.strerror}"
            if error.filename
            else str(error.strerror or error)
        )
        return FAILED
    except MemoryError:
        warn("out of memory")
        return FAILED
    return 0


def main() -> None:
    for name in ("stdin", "stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # Closed by the caller.
            setattr(sys, name, Path(os.devnull).open("r+"))  # noqa: SIM115
        elif name != "stderr" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    unwind_on_signals()
    if sys.stderr.isatty():
        import logging  # Slow to load, for a script that makes many queries.

        logging.basicConfig(format="\r\x1b[Kc3: %(message)s")  # Over any progress bar.
        logging.getLogger("c3").setLevel(logging.INFO)
    status = run(sys.argv[1:])
    ignore_ctrl_c()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Python would try a failed flush again, loudly.
    gc.freeze()  # Sweeping Numba's objects would add a tenth of a second to the exit.
    sys.exit(status)
