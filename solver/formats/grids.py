"""A position from rows of marks."""

from c3.solver.errors import IllegalPositionError, NotationError, Setting
from c3.solver.formats import players, shapes
from c3.solver.formats.marks import COLOURS, Grid, kind_of
from c3.solver.formats.request import Reading, Settings
from c3.solver.games.catalogue import CONNECT, TICTACTOE, WALLS, RuleSet, rule_set_named
from c3.solver.games.game import new_game
from c3.solver.games.legality import require_reachable
from c3.solver.games.notation import require_size
from c3.solver.games.position import Position


def read_grid(grid: Grid, settings: Settings, by_counts: bool = False) -> Reading:
    """With `by_counts`, even the usual tokens say nothing of who began."""
    shapes.require_board(grid)
    size = shapes.size_of(grid)
    require_size(size, settings.rows, settings.cols)
    was_numbered, grid = shapes.is_numbered(grid), shapes.unnumbered(grid)
    marks = [mark for row in grid for mark in row]
    tokens, walls = players.tokens_among(marks), players.walls_among(marks)
    empty = set(marks) - {*tokens, *walls}

    if settings.names_no_game:
        kinds = set(map(kind_of, tokens)) | ({"X"} if was_numbered else set())
        rule_set = WALLS if walls else _guess_rules(size, kinds, shapes.rests(grid, empty))
    else:
        rule_set = rule_set_named(settings.game or CONNECT.name)
    connect = _usual_connect(rule_set, size) if settings.connect is None else settings.connect
    game = new_game(rule_set.name, *size, connect)
    if rule_set.moves_are_columns:
        _require_upright(grid, empty, settings)

    def cells_of(*wanted: str) -> int:
        places = ((row, col) for row in range(game.rows) for col in range(game.cols))
        return sum(game.bit(row, col) for row, col in places if grid[row][col] in wanted)

    pair = players.in_order(tokens, marks, settings.first, game.tokens, by_counts)
    first, second = (cells_of(token) if token in tokens else 0 for token in pair)
    wall_cells = cells_of(*walls) or (settings.layout.walls if settings.layout else 0)
    position = Position(game.with_walls(wall_cells), first, second)
    require_reachable(position, pair)
    return Reading(position, pair, settings, is_foreign=True)


def _guess_rules(size: shapes.Size, kinds: set[str], rests: bool) -> RuleSet:
    if max(size) > WALLS.max_side or kinds & {"#", *COLOURS}:
        return CONNECT
    if ("X" in kinds and size == (3, 3)) or (kinds & {"X", "O"} and not rests):
        return WALLS if size == (5, 5) else TICTACTOE
    raise NotationError(
        "the board does not show what is played on it, so it needs ", Setting("game")
    )


def _usual_connect(rule_set: RuleSet, size: shapes.Size) -> int:
    lengths = (length for length, one in rule_set.variants.items() if one.usual_size == size)
    return next(lengths, rule_set.usual_connect)


def _require_upright(grid: Grid, empty: set[str], settings: Settings) -> None:
    """Many programs keep a Connect board upside down, or as a list of columns."""
    on_its_side = [list(column) for column in zip(*grid, strict=True)]
    lies = any(shapes.rests(way, empty) for way in (on_its_side, on_its_side[::-1]))
    is_seven_columns = lies and shapes.size_of(grid) == (7, 6)
    if shapes.rests(grid, empty):
        if is_seven_columns and settings.rows is None and settings.cols is None:
            doubt = "these may be the 7 columns of a 6x7 board; give its rows, or else "
            raise NotationError(doubt, Setting("rows"))
    elif is_seven_columns:
        raise IllegalPositionError("tokens float: if these are columns, give the rows instead")
    elif shapes.rests(grid[::-1], empty):
        raise IllegalPositionError("tokens float: if this is upside down, give the top row first")
