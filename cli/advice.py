"""The library's errors in the terms of the command line."""

import sys

from c3.solver.errors import C3Error, Call, Retry, Setting, Term
from c3.solver.games.game import Game
from c3.solver.games.position import Position

# An argument is the flag of the same name, but for these.
_FLAGS = {"time_ms": "--time"}
_COMMANDS = {
    "build_book": "build-book",
    "build_table": "build-db",
    "choose_move": "play",
    "evaluate": "query",
    "prove": "solve",
}


def explain(error: BaseException) -> str:
    """The message, with flags for arguments and commands for functions."""
    return error.worded(spell) if isinstance(error, C3Error) else str(error)


def spell(term: Term) -> str:
    if isinstance(term, Setting):
        return _flag(term.name)
    assert isinstance(term, Retry | Call)
    command = ["c3", _COMMANDS[term.function]] if isinstance(term, Call) else []
    return " ".join(command + [_spell_setting(*setting) for setting in term.settings.items()])


def game_flags(game: Game) -> str:
    """The flags that make a printed grid read back as this game."""
    return f"--game {game.name}" + ("" if game.implies_its_line else f" --connect {game.connect}")


def board_flags(game: Game) -> str:
    """The flags that name this game and its board."""
    if game.walls:
        return f"{game_flags(game)} --layout {Position(game)}"
    return f"{game_flags(game)} --rows {game.rows} --cols {game.cols}"


def shell_word(value: object, platform: str = sys.platform) -> str:
    """The value as one word of a command that the user may paste."""
    import shlex  # Few runs need it, and every query loads this module.

    word = str(value)
    if platform != "win32":
        return shlex.quote(word)
    # The Command Prompt knows only double quotes, and a backslash needs none.
    slashed = word.replace("\\", "/")
    return word if shlex.quote(slashed) == slashed else '"' + word.replace('"', '""') + '"'


def _spell_setting(name: str, value: object) -> str:
    if isinstance(value, Game):
        return board_flags(value)
    return _flag(name) if value is True else f"{_flag(name)} {shell_word(value)}"


def _flag(name: str) -> str:
    return _FLAGS.get(name) or "--" + name.replace("_", "-")
