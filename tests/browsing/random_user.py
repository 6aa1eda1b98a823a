"""Someone who does anything to the explorer, and what must hold whatever they do."""

from pathlib import Path
from urllib.parse import parse_qsl

from browsing.steps import reload

from c3.solver import parse
from support import lines_of, minimax, plain_children

SNAPSHOT = (Path(__file__).parent / "snapshot.js").read_text(encoding="utf-8")
MOST_EMPTIES_CHECKED = 7  # By plain minimax.

BUTTONS = "#undo, #redo, #new-game, #pause, #step-agent, #values, #roll-walls, #place-walls"
PANELS = "#panels button, #follow, button.node, #pruning-panel button, .glyph"
KEYS = ["Enter", "Space", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"]
PLAYERS = ["person", "person", "person", "first", "random", "heuristic:2", "solution"]
MENUS = {
    "game": ["connect3", "tictactoe", "walls"],
    "rows": ["3", "4"],
    "cols": ["3", "4"],
    "first": PLAYERS,
    "second": PLAYERS,
    "wall-count": ["2", "6", "8"],
    "depth": ["1", "2"],
}
POSITIONS = ["0102", "XO./.X./...", "XXXXW/WWOX./OWOO./.OXO./X.W.O", "XXX/OO./...", "nonsense", ""]
WEATHER = ["fine", "fine", "fine", "down", "broken", "cut", "late", "late values", "down line"]

AIM = """([selector, choice]) => {
    const nodes = [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility());
    const node = nodes[Math.floor(choice * nodes.length)];
    node?.scrollIntoView({ block: "center", inline: "center" });
    const box = node?.getBoundingClientRect();
    return box && [box.x + box.width / 2, box.y + box.height / 2];
}"""
CHOOSE = """([id, value]) => {
    const menu = document.getElementById(id);
    if (!menu.checkVisibility() || menu.value === value) return;
    menu.value = value;
    menu.dispatchEvent(new Event("change", { bubbles: true }));
}"""
TRAVEL = """async (way) => {
    if (navigation[way === "back" ? "canGoBack" : "canGoForward"]) {
        await navigation[way]().finished.catch(() => {});  // An agent's move may overtake it.
    }
}"""
PASTE = """(text) => {
    document.getElementById("pasted").value = text;
    document.getElementById("open").click();
}"""


class RandomUser:
    """No act waits for the page, so most of them meet requests that are still open."""

    def __init__(self, page, rng):
        self.page, self.rng = page, rng

    def act(self):
        """Do one thing, and say what."""
        page, rng = self.page, self.rng
        menu = rng.choice(list(MENUS))
        acts = [
            (30, self.click, "#board .empty"),
            (3, self.double_click, "#board .cell"),
            (16, self.click, BUTTONS),
            (10, self.click, PANELS),
            (10, self.press, rng.choice(KEYS)),
            (10, self.run(CHOOSE), [menu, rng.choice(MENUS[menu])]),
            (8, self.run(TRAVEL), rng.choice(["back", "back", "forward"])),
            (3, self.run(PASTE), rng.choice(POSITIONS)),
            (8, self.run("(weather) => setNetwork(weather)"), rng.choice(WEATHER)),
            (2, lambda _: reload(page), "reload"),
        ]
        [(_, act, argument)] = rng.choices(acts, [weight for weight, *_ in acts])
        act(argument)
        return argument

    def run(self, script):
        return lambda argument: self.page.evaluate(script, argument)

    def click(self, selector, times=1):
        if point := self.page.evaluate(AIM, [selector, self.rng.random()]):
            self.page.mouse.click(*point, click_count=times)

    def double_click(self, selector):
        self.click(selector, 2)

    def press(self, key):
        self.page.evaluate("document.querySelector('#board [tabindex=\"0\"]')?.focus()")
        self.page.keyboard.press(key)

    def play_on(self):
        """With c3 back, one click must lead to a further move."""
        page = self.page
        page.evaluate("setNetwork('fine')")
        page.wait_for_selector("#board[aria-busy=false]")
        if "place-walls" in page.evaluate(SNAPSHOT)["pressed"]:
            page.click("#place-walls")
        if page.evaluate(SNAPSHOT)["headline"].startswith("Game over"):
            page.click("#new-game")
        screen = page.evaluate(SNAPSHOT)
        if "." not in screen["grid"] or screen["headline"].startswith("Game over"):
            return
        moved = f"#position:not(:text-is('{screen['position']}'))"
        if "(" in screen["headline"]:  # A failure that was still on its way pauses the agent.
            page.wait_for_selector(f"{moved}, #status:has-text('is paused')")
            if page.evaluate(SNAPSHOT)["position"] == screen["position"]:
                page.click("#step-agent")
        else:
            self.click("#board .empty")
        page.wait_for_selector(moved)


def check(screen):
    """The board, the controls and the tree all say what the address does."""
    if not screen["grid"]:
        assert screen["headline"] == "Opening…"
        assert "new-game" in screen["enabled"]
        return
    address = dict(parse_qsl(screen["address"], keep_blank_values=True))
    game = parse(address["position"], address["game"], connect=int(address["connect"])).game
    grid, moves, at = address["position"], address["moves"].split(), int(address["at"])
    for move in moves[:at]:
        grid = children_of(game, grid)[move]
    assert (screen["grid"], screen["position"]) == (grid, f"{game.label}:{grid}")
    assert screen["strokes"] == sum(
        {grid[index] for index in line} in ({token} for token in game.tokens)
        for line in lines_of(game.rows, game.cols, game.connect)
    )
    check_controls(screen, address, game, grid)
    assert ("undo" in screen["enabled"], "redo" in screen["enabled"]) == (at > 0, at < len(moves))
    check_a_way_on(screen, address, game, grid)
    check_values(screen, game, grid)


def children_of(game, grid):
    children = plain_children(game, grid).items()
    return {str(move).strip("()").replace(" ", ""): child for move, child in children}


def check_controls(screen, address, game, grid):
    expected = {"game": game.label, "rows": str(game.rows), "cols": str(game.cols)}
    expected |= {side: address[side] for side in ("first", "second")}
    if game.name != "connect":
        expected["wall-count"] = str(grid.count("W"))
    if address.get("panel") == "pruning":
        expected["depth"] = address["depth"]
    assert screen["menus"] == expected
    assert screen["showsValues"] == (address["values"] == "1")
    assert ("show-tree" in screen["pressed"]) == ("panel" not in address)


def check_a_way_on(screen, address, game, grid):
    side = grid.count(game.tokens[0]) - grid.count(game.tokens[1])
    token, player = game.tokens[side], address[("first", "second")[side]]
    assert "new-game" in screen["enabled"]
    if "place-walls" in screen["pressed"]:
        assert "walls" in screen["headline"]
    elif not plain_children(game, grid):
        assert screen["headline"].startswith("Game over")
    elif player == "person":
        assert screen["headline"] == f"{token} to move"
    else:
        doing = ["to move", "is paused"][: 1 + ("paused" in address)]
        assert screen["headline"] in [f"{token} ({player}) {words}" for words in doing]
        assert {"pause", "step-agent"} <= set(screen["enabled"])


def check_values(screen, game, grid):
    """A value that is shown is this position's, and reads the same in the tree."""
    children = children_of(game, grid)
    nodes = dict(node.split(": ") for node in screen["nodes"])
    assert list(nodes) in ([], list(children))
    assert screen["showsValues"] or not screen["marks"]
    for cell, words in screen["marks"].items():
        move = cell.split(",")[1] if game.name == "connect" else cell
        if plain_children(game, children[move]):  # The tree words a finished game as one.
            assert nodes.get(move, words) == words
        if grid.count(".") <= MOST_EMPTIES_CHECKED and not words.startswith("not proven"):
            score, plies = minimax(game, children[move])
            how = f"by {abs(score)}" if game.name == "walls" else f"in {plies + 1} move"
            assert words.startswith(f"{game.tokens[score < 0]} wins {how}" if score else "a draw")
            if words.endswith("a best move"):
                assert (score, plies + 1) == minimax(game, grid)
