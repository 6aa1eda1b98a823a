"""Failures whose message is written for the user, and needs no traceback."""

QUOTED_CHARACTERS = 60


class C3Error(Exception):
    """A job could not be done."""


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

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(f'{feature} needs an extra: run pip install ".[{extra}]" in the c3 folder')


def quoted(value: object) -> str:
    """Someone's input as it may appear in a message: short, with control characters escaped."""
    text = repr(value)
    return text if len(text) <= QUOTED_CHARACTERS else text[:QUOTED_CHARACTERS] + "..."
