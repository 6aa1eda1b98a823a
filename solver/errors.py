"""Failures whose message is written for the user, and needs no traceback.

A message is made of parts. Where it speaks of an argument or a function, that part is a `Term`,
which prints as Python here, and which a front end spells in its own way.
"""

from collections.abc import Callable, Iterator

QUOTED_CHARACTERS = 60


class Term:
    """Something that a caller can type."""

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(str(self))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"


class Setting(Term):
    """An argument, only named: `rows`."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __str__(self) -> str:
        return f"`{self.name}`"


class Remedy(Term):
    """Advice that can be followed to the letter."""

    settings: dict[str, object]


class Retry(Remedy):
    """The same request with these arguments added or changed: `connect=4`."""

    def __init__(self, **settings: object) -> None:
        self.settings = settings

    def __str__(self) -> str:
        return _as_arguments(self.settings)


class Call(Remedy):
    """Another function to call: `build_table(game=<Connect 3 on 3x3>, force=True)`."""

    def __init__(self, function: str, /, **settings: object) -> None:
        self.function, self.settings = function, settings

    def __str__(self) -> str:
        return f"{self.function}({_as_arguments(self.settings)})"


def _as_arguments(settings: dict[str, object]) -> str:
    return ", ".join(
        f"{name}={value!r}" if isinstance(value, str | int | float) else f"{name}=<{value}>"
        for name, value in settings.items()
    )


class C3Error(Exception):
    """A job could not be done. Another error may be a part, and keeps its terms."""

    def __init__(self, *parts: object) -> None:
        self.parts = tuple(_flatten(parts))
        super().__init__(self.worded(str))

    def worded(self, spell: Callable[[Term], str]) -> str:
        return "".join(part if isinstance(part, str) else spell(part) for part in self.parts)

    @property
    def remedies(self) -> list[Remedy]:
        return [part for part in self.parts if isinstance(part, Remedy)]


def _flatten(parts: tuple[object, ...]) -> Iterator[str | Term]:
    for part in parts:
        if isinstance(part, C3Error):
            yield from part.parts
        else:
            yield part if isinstance(part, Term) else str(part)


class InputError(C3Error, ValueError):
    """The request was at fault."""


class NotationError(InputError):
    """Text that does not spell a position or a move."""


class IllegalPositionError(InputError):
    """A well-formed position that no game reaches."""


class IllegalMoveError(InputError):
    """A well-formed move that the rules forbid."""


class TableError(C3Error):
    """A table that is missing, damaged or of a newer format."""


class MissingExtraError(C3Error):
    """A feature whose optional packages are not installed."""

    def __init__(self, feature: str | Term, extra: str) -> None:
        super().__init__(feature, f' needs an extra: run pip install ".[{extra}]" in the c3 folder')


class Notice(C3Error):
    """Worth telling, though the job goes on. It is passed to a callback, and never raised."""


OnNotice = Callable[[Notice], object]


def ignore(*_: object) -> None:
    """The callback for a caller who does not want to be told."""


def quoted(value: object) -> str:
    """Someone's input as it may appear in a message: short, with control characters escaped."""
    text = repr(value)
    return text if len(text) <= QUOTED_CHARACTERS else text[:QUOTED_CHARACTERS] + "..."
