"""The flags that fill a roster's empty cells, and say how its teams are built."""

from typing import Annotated

from typer import Option

Agent = Annotated[str, Option("--agent", metavar="AGENT", help="For rows that name no agent.")]
Branch = Annotated[
    str,
    Option("--branch", metavar="NAME", help="For rows that name none; HEAD is the default branch."),
]
Dir = Annotated[
    str, Option("--dir", metavar="DIR", help="The folder in a repository, for rows that name none.")
]
Build = Annotated[str, Option("--build", metavar="COMMAND", help="For rows that have no build.")]
Adapter = Annotated[bool, Option("--adapter", help="Add the Rust adapter to each team's crate.")]
Profile = Annotated[
    str,
    Option("--profile", metavar="NAME", help="For all Rust teams: dev, or release to optimise."),
]
