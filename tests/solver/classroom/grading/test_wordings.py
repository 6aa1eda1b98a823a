"""Results, turns, menus and choices of token, as students word them."""

import pytest

from c3.solver.classroom.grading.connect3 import screen
from c3.solver.classroom.grading.connect3.announcements import Ending, Players
from c3.solver.classroom.grading.connect3.screen import grids_in, is_pause, replies_for_token

UNDERSTOOD = [
    "Player {w} wins!",
    "Player {w} wins - no draw this time!",
    "Player {n} has won the game.",
    "P{n} wins",
    "Player{w} wins",
    "Player {lower} wins",
    "Player {n} ({w}) is the winner",
    "##### {w} wins #####",
    "### GAME OVER ###\nResult: {w}",
    "And the winner is:\n{w}",
    "Victory goes to {w}",
    "Sorry {l}, {w} wins",
    "Bad luck {l}! The winner is {w}",
    "{w} wins against {l}",
    "{w} wins in 5 moves",
    "Player {l} loses",
    "{l}, you lose",
    "{w} wins! Well played, both of you.",
    "Congratulations, {w}! You win!",
    "Player {n} wins\nScore: O 2 wins, # 0 wins, 1 draw",
]
NAMED_ALONE = ["{w}", "Congratulations to {w}!", "Game over: {w}"]
UNKNOWN = [
    "Gana {w}",
    "Pierde {l}",
    "{w} beats {l}",
    "{w} was beaten by {l}",
    "{l} did not win",
    "{l} won't win",
    "You lost to {w}",
    "You win over {l}",
    "Has {l} won?",
    "{l} wins: 0",
    "Bad luck, {w}",
    "Well done {w}, you win",
    "{w} wins\n{l} wins",
    "{w} wins or loses",
    "Three in a row!",
    "A winner!",
    "You lose",
    "Congratulations to you",
]
DRAWS = ["It's a draw!", "DRAW", "Nobody wins", "Neither O nor # wins", "Board full", "Empate"]


def in_menu_a(win, draw="It's a draw!", swapped=False):
    """The verdicts on a win by O, a win by #, and a draw."""
    names = [("O", "#", 1), ("#", "O", 2)]
    texts = [win.format(w=w, l=other, n=n, lower=w.lower()) for w, other, n in names]
    if swapped:
        texts.reverse()
    return judged(Players.two_people(), zip(("O", "#", "DRAW"), [*texts, draw], strict=True))


def judged(players, texts):
    endings = [Ending(result, (*text.splitlines(), "Thanks!")) for result, text in texts]
    return players.judge_endings(endings)


@pytest.mark.parametrize("wording", UNDERSTOOD)
def test_a_result_is_right_for_the_winner_and_wrong_for_the_loser(wording):
    assert in_menu_a(wording) == [True, True, True]
    assert in_menu_a(wording, swapped=True) == [False, False, True]


@pytest.mark.parametrize("wording", NAMED_ALONE)
def test_a_name_alone_may_be_the_winners_and_is_no_proof_of_a_fault(wording):
    assert in_menu_a(wording) == [True, True, True]
    assert in_menu_a(wording, swapped=True) == [None, None, True]


@pytest.mark.parametrize("wording", UNKNOWN)
@pytest.mark.parametrize("swapped", [False, True])
def test_other_words_neither_pass_nor_fail(wording, swapped):
    assert in_menu_a(wording, swapped=swapped) == [None, None, True]


@pytest.mark.parametrize(
    ("win", "draw", "verdicts"),
    [
        *(("{w} wins", draw, [True, True, True]) for draw in DRAWS),
        ("You win!", "A draw", [True, True, True]),
        ("Result: {w}", "Result: DRAW", [True, True, True]),
        ("012 {w}\n{w} wins", "012 DRAW\nA tie", [True, True, True]),
        ("Player {w} wins", "Player DRAW wins", [True, True, False]),
        ("Won by {w}", "Won by None", [True, True, False]),
        ("{w} wins", "A draw\nDRAW wins", [True, True, False]),
        ("{w} wins", "# wins", [True, True, False]),
        ("{w} wins", "A draw\nO wins", [True, True, False]),
        ("{w} wins", "", [True, True, False]),
        ("", "A draw", [False, False, True]),
        ("A draw", "A draw", [False, False, False]),
        ("Fin {n}", "Fin 9", [False, False, False]),
        ("Gana {w}", "Gana #", [None, False, False]),
        ("Gana O", "Empate", [False, False, True]),
        ("The winner is {w}", "The winner is DRAW", [True, True, None]),
        ("{l} loses", "DRAW loses", [True, True, None]),
        ("Result: {w}", "Result: None", [True, True, None]),
        ("Gana {w}", "Gana DRAW", [None, None, None]),
        ("{w} wins", "Both win", [True, True, None]),
        ("{w} wins", "Over to O", [True, True, None]),
    ],
)
def test_the_three_endings_are_compared(win, draw, verdicts):
    assert in_menu_a(win, draw) == verdicts


def test_a_win_in_the_last_cell_is_not_also_a_draw():
    usual = [("O", "O wins"), ("DRAW", "A draw")]
    assert judged(Players.two_people(), [*usual, ("O", "A draw")]) == [True, True, False]
    assert judged(Players.two_people(), [*usual, ("O", "O wins\nA draw")]) == [True, True, None]


def test_a_draw_in_other_words_needs_a_line_that_every_draw_has_and_no_win():
    wins = [("O", "O wins\nFull"), ("#", "# wins")]
    for draws, verdict in ((["Fin\nx", "Fin"], True), (["x", "y"], None), (["Full"], None)):
        endings = [*(("DRAW", text) for text in draws), *wins]
        assert judged(Players.two_people(), endings)[0] is verdict


def test_a_token_outweighs_a_number():
    assert in_menu_a("Player 2 ({w}) wins") == [True, True, True]


def test_a_draw_called_a_win_is_the_draws_fault():
    assert in_menu_a("Well played\n{w} wins", "O wins") == [True, True, False]


def test_players_may_be_numbered_from_0():
    texts = [("O", "Player 0 wins"), ("#", "Player 1 wins"), ("DRAW", "A draw")]
    assert judged(Players.two_people(["Player 0's turn"]), texts) == [True] * 3
    assert judged(Players.two_people(["Player 1's turn"]), texts) == [None, False, True]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        *((text, False) for text in ("You win!", "The AI loses", "Player O wins", "A draw", "")),
        *((text, True) for text in ("You lose!", "The A.I. has won", "I win. You can't beat me")),
        *((text, True) for text in ("Player # wins", "Player 2 wins", "Computer (#) wins")),
        ("Congratulations Player 2, you have won!", True),
        *((text, None) for text in ("Player 1 wins", "Can you win next time?", "You beat the AI")),
    ],
)
def test_a_win_of_the_ai_is_read_from_either_side(text, verdict):
    assert judged(Players.against_ai("O"), [("#", text), ("DRAW", "A draw")])[0] is verdict


@pytest.mark.parametrize("text", ["Player 1 wins", "Player 2 wins", "O wins", "You lost"])
def test_an_ai_that_begins_may_have_either_number(text):
    assert judged(Players.against_ai("#"), [("O", text), ("DRAW", "A draw")]) == [True, True]


@pytest.mark.parametrize(
    ("text", "for_o", "for_the_other"),
    [
        ("Player #'s turn. Choose column (0 to 2):", False, True),
        ("Current player: O\n>", True, False),
        ("# to move:", False, True),
        ("O, pick a column", True, False),
        ("Player 2, pick a column:", False, True),
        ("Turn #3\nEnter column #:", True, True),
        ("Player: O\nNext player: #", True, True),
        ("Juega O", True, None),
    ],
)
def test_whose_turn_it_is_said_to_be(text, for_o, for_the_other):
    verdicts = [Players.two_people().judge_turn(text.splitlines(), mover) for mover in "O#"]
    assert verdicts == [for_o, for_the_other]


@pytest.mark.parametrize(
    ("question", "as_first", "as_second"),
    [
        ("Will you play as O or #?", "O", "#"),
        ("Type 0 for O or 1 for #:", "0", "1"),
        ("# (1) or O (2)?", "2", "1"),
        ("A. Play as O\nB. Play as #\n>>>", "A", "B"),
    ],
)
def test_a_token_is_chosen_by_its_label(question, as_first, as_second):
    assert [replies_for_token(question, token)[0] for token in "O#"] == [as_first, as_second]


def test_no_other_reply_hides_swapped_tokens():
    assert replies_for_token("Will you play as O or #?", "O") == ["O"]
    assert "2" not in replies_for_token("1 for O, 2 for #:", "O")


def test_either_answer_is_tried_to_a_question_on_who_begins():
    assert {"y", "n"} <= set(replies_for_token("Should the AI go first? (y/n)", "#"))


@pytest.mark.parametrize(
    ("menu", "keys"),
    [
        ("Connect 3: menu\nA. Two-player mode\nB. Play against A.I.\nQ. Quit", "ABQ"),
        ("1) 2 player game\n2) 1 player game\n3) Quit", "123"),
        ("Enter 1 for two players, 2 for the computer or 0 to exit:", "120"),
        ("[c] Computer  [f] Play a friend  [x] Exit", "fcx"),
        ("a - Zu zweit\nb - Allein\nq - Ende", "abq"),
    ],
)
def test_a_menu_is_played_by_its_own_keys(menu, keys):
    assert [screen.menu_key(menu, mode) for mode in "ABQ"] == list(keys)


def test_a_pause_is_told_from_a_question():
    assert all(map(is_pause, ["Press ENTER", "I chose column 2. Hit <enter>", "[Enter] to start"]))
    assert not any(map(is_pause, ["Type a column and press enter", "Rows (press enter for 3)"]))


@pytest.mark.parametrize(
    "drawing",
    [
        " 012\n|   |\n|O #|\n-----\n 012",
        "| | | |\n|O| |#|",
        "  0 1 2\n| . . . |\n| O . # |",
    ],
)
def test_boards_are_read_in_several_styles(drawing):
    assert grids_in(f"Your move\n{drawing}\n\n{drawing}") == [".../O.#"] * 2
