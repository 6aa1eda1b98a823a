"""The games. To add one, define it here: everything else reads its definition."""

from collections.abc import Callable

from c3.solver.errors import InputError, quoted
from c3.solver.games.rule_set import TOKEN_PAIRS, BookPlan, Cost, Goal, RuleSet, Variant

RULE_SETS: dict[str, RuleSet] = {}
BY_RULES: dict[tuple[int, bool, bool, bool], RuleSet] = {}  # Under their `rule_numbers`.

# Each goal as kernels get it: `counts_lines` and `line_loses`.
_FLAGS = {
    Goal.LINE_WINS: (False, False),
    Goal.LINE_LOSES: (False, True),
    Goal.MOST_LINES: (True, False),
}


def rule_numbers(rule_set: RuleSet, connect: int) -> tuple[int, bool, bool, bool]:
    """The fields of `Game` that hold its rules."""
    return connect, rule_set.gravity, *_FLAGS[rule_set.goal]


def define(rule_set: RuleSet) -> RuleSet:
    """Add a game. A `Game` finds its definition by its rules, so no two may share them."""
    assert rule_set.goal in _FLAGS, f"`rules` does not know that {rule_set.goal.value}"
    assert rule_set.variants.keys() <= {3, 4}, "`rules` finds lines of 3 or 4 only"
    assert rule_set.tokens in TOKEN_PAIRS, f"the tokens must be one of {TOKEN_PAIRS}"
    assert rule_set.name.isalpha() and rule_set.name.islower(), "a name has small letters only"
    rules = [rule_numbers(rule_set, connect) for connect in rule_set.variants]
    assert rule_set.name not in RULE_SETS, f"{rule_set.name} is defined twice"
    assert not BY_RULES.keys() & rules, f"{rule_set.name} has the rules of another game"
    RULE_SETS[rule_set.name] = rule_set
    BY_RULES.update(dict.fromkeys(rules, rule_set))
    return rule_set


def rule_set_named(name: str) -> RuleSet:
    if name not in RULE_SETS:
        raise InputError(f"unknown game {quoted(name)}; choose from {', '.join(RULE_SETS)}")
    return RULE_SETS[name]


def most(measure: Callable[[RuleSet], int]) -> int:
    """The most that any game needs. Whatever packs a board into bits asserts that it has room."""
    return max(map(measure, RULE_SETS.values()))


_ENDS_AT_THREE = Cost(decay=0.0628, stored_share=0.1, disk_per_position=0.24, skew=2)
_ENDS_AT_FOUR = Cost(decay=0.0201, stored_share=0.5, disk_per_position=0.57, skew=0.2)
_FILLS_THE_BOARD = Cost(decay=0, stored_share=1, disk_per_position=2, skew=0.5)

# On a laptop, search settles 400,000 nodes in a fortieth of the usual clock.
_CONNECT_4_BOOK = BookPlan("connect4-book", least_empties=22, whole_plies=8, least_nodes=400_000)
_WALLS_BOOK = BookPlan("walls-book", least_empties=21)

CONNECT = define(
    RuleSet(
        name="connect",
        title="Connect {connect}",
        tokens=("O", "#"),
        goal=Goal.LINE_WINS,
        gravity=True,
        max_side=7,
        variants={
            3: Variant((3, 3), _ENDS_AT_THREE),
            4: Variant((6, 7), _ENDS_AT_FOUR, _CONNECT_4_BOOK),
        },
        engine="connect_engine",
    )
)
TICTACTOE = define(
    RuleSet(
        name="tictactoe",
        title="Tic-tac-toe",
        tokens=("X", "O"),
        goal=Goal.LINE_WINS,
        gravity=False,
        max_side=5,
        variants={3: Variant((3, 3), _ENDS_AT_THREE)},
        engine="line_engine",
        max_table_cells=16,
    )
)
WALLS = define(
    RuleSet(
        name="walls",
        title="Walls",
        tokens=("X", "O"),
        goal=Goal.MOST_LINES,
        gravity=False,
        max_side=5,
        variants={3: Variant((5, 5), _FILLS_THE_BOARD, _WALLS_BOOK)},
        engine="walls_engine",
        one_search=True,
        usual_walls=5,
        max_table_cells=16,
    )
)

MAX_SIDE = most(lambda rule_set: rule_set.max_side)
MAX_CELLS = MAX_SIDE**2
MAX_MOVES = most(lambda rule_set: rule_set.max_moves)
