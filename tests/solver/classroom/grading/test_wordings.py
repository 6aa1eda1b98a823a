"""Results and choices of token, as students word them."""

import pytest

from c3.solver.classroom.grading.connect3 import screen
from c3.solver.classroom.grading.connect3.screen import announced, replies_for_token

WINS = [
    "Player {n} wins!",
    "P{n} wins",
    "Player{w} wins",
    "Player {lower} wins",
    "##### {w} wins #####",
    "### GAME OVER ###\nResult: {w}",
    "Sorry {l}, {w} wins",
    "Bad luck {l}! The winner is {w}",
    "{l} was beaten by {w}",
    "{w} defeated {l}",
    "{w} wins against {l}",
    "{l} lost to {w}",
    "{w} wins! Well played, both of you.",
    "{w} won: 3 in a row",
    "Player {n} wins\nScore: O 2 wins, # 0 wins, 1 draw",
]


@pytest.mark.parametrize("wording", WINS)
@pytest.mark.parametrize(("winner", "loser", "number"), [("O", "#", 1), ("#", "O", 2)])
def test_the_winner_is_read(wording, winner, loser, number):
    text = wording.format(w=winner, l=loser, n=number, lower=winner.lower())
    assert list(announced(text.splitlines())) == [winner]


@pytest.mark.parametrize("text", ["Both players win", "O and # draw", "Neither O nor # wins"])
def test_a_draw_may_name_the_players(text):
    assert list(announced([text])) == ["DRAW"]


@pytest.mark.parametrize(
    ("text", "claims"),
    [("You win!", ["#"]), ("You have won", ["#"]), ("O, you win", ["O"]), ("A winner!", [])],
)
def test_you_are_the_player_who_moved_last(text, claims):
    assert list(announced([text], mover="#")) == claims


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
        ("Connect 3: menu\nA. Two-player mode\nB. Play against A.I.\nQ. Quit", "AB"),
        ("1) 2 player game\n2) 1 player game\n3) Quit", "12"),
        ("Enter 1 for two players or 2 for the computer:", "12"),
        ("[c] Computer  [f] Play a friend", "fc"),
        ("a - Zu zweit\nb - Allein", "ab"),
    ],
)
def test_a_menu_is_played_by_its_own_keys(menu, keys):
    assert [screen.menu_key(menu, mode) for mode in "AB"] == list(keys)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Player #'s turn. Choose column (0 to 2):", ["#"]),
        ("Current player: O\n>", ["O"]),
        ("O played column 1\n# to move:", ["#"]),
        ("Player 2, pick a column:", ["2"]),
        ("Turn #3\nEnter column #:", []),
        ("Player O chose column 2\n>", []),
    ],
)
def test_whose_turn_it_is_said_to_be(text, named):
    assert list(screen.players_prompted(text)) == named


@pytest.mark.parametrize(
    ("text", "is_wrong"),
    [
        *((text, True) for text in ("You win!", "You beat the AI", "Player O wins", "A draw")),
        *((text, False) for text in ("You lose!", "The AI has won", "I win. You can't beat me")),
        *((text, False) for text in ("Player # wins", "Player 1 wins", "Can you win next time?")),
    ],
)
def test_a_win_of_the_ai_is_read_from_either_side(text, is_wrong):
    assert bool(screen.wrong_claim_against_ai([text], person="O", winner="#")) == is_wrong
