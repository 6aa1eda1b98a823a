from pathlib import Path
from typing import Annotated

from typer import Argument

from c3.cli import options
from c3.cli.advice import shell_word
from c3.cli.terminal import plain
from c3.solver.arena.agents.rust import AGENT_SPEC, BUILD_COMMAND, add_adapter


def run(
    crate: Annotated[
        Path, Argument(metavar="CRATE", help="The folder with the crate's Cargo.toml.")
    ],
    force: options.Force = False,
) -> None:
    """Let a Rust agent of the tic-tac-toe course play, by adding an adapter to its crate.

    \b
    Example:
      c3 adapt project_4_tic_tac_toe/tic_tac_toe_5x5
    """
    adapter = add_adapter(crate, force=force)
    print(plain(f"Wrote {adapter}. Build it, then use it as an agent:"))
    print(plain(f"  cd {shell_word(crate)}"))
    print(f"  {BUILD_COMMAND}")
    print(f"  c3 grade {shell_word(AGENT_SPEC)}")
