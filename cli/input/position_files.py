"""A file of positions."""

from collections.abc import Iterator
from pathlib import Path

from c3.cli.input.item_files import ItemFile
from c3.cli.output.advice import explain
from c3.cli.output.terminal import warn
from c3.solver.errors import InputError, Notice, Setting
from c3.solver.games.notation import MAX_ITEM_LENGTH
from c3.solver.games.position import Value
from c3.solver.games.reading.files import boards_in
from c3.solver.games.reading.reader import read
from c3.solver.games.reading.request import Reading, Settings
from c3.solver.system.items import checked_item, numbered_lines, opened


class PositionFile(ItemFile[tuple[object, Reading]]):
    """Yields each board with its reading, and gives each warning once."""

    def __init__(self, path: Path, settings: Settings, as_json: bool) -> None:
        super().__init__(path, self._read, as_json)
        self._settings = settings
        self._advised: set[str] = set()

    def __iter__(self) -> Iterator[tuple[int, tuple[object, Reading]]]:
        with opened(self.source) as (head, file):
            lines = numbered_lines(file, MAX_ITEM_LENGTH)
            for number, board in boards_in(head, lines, self._settings, self._warn_once):
                with self.reporting(number):
                    yield number, self._read(board)

    def compare(self, number: int, board: object, value: Value | None) -> None:
        """An export does not name its game, so another value hints that the guess was wrong."""
        is_guessed = self._settings.connect is None and not self._settings.takes_cells
        if is_guessed and value and isinstance(board, dict) and {"score", "plies"} <= set(board):
            stated = [str(board[key]).strip().removesuffix(".0") for key in Value._fields]
            if stated != list(map(str, value)):
                doubt = f"line {number} has another value; if the file is of another game, give "
                self._warn_once(Notice(doubt, Setting("game"), " or ", Setting("connect")))

    def _read(self, board: object) -> tuple[object, Reading]:
        if isinstance(board, InputError):
            raise board
        if isinstance(board, str):
            checked_item(board, MAX_ITEM_LENGTH)
        reading = read(board, self._settings)
        for warning in reading.warnings:
            self._warn_once(warning)
        return board, reading

    def _warn_once(self, warning: Notice) -> None:
        named = {name for remedy in warning.remedies for name in remedy.settings}
        advice = named or {"no setting"}
        if not advice <= self._advised:
            self._advised |= advice
            warn(explain(warning))
