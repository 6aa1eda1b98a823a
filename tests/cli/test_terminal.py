import re
import unicodedata

from c3.cli.main import COMMANDS
from c3.cli.terminal import plain

TURNS_TEXT = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def test_no_character_that_steers_a_terminal_gets_through():
    for character in map(chr, range(0x3000)):
        control = unicodedata.category(character) == "Cc" and character != "\n"
        steers = control or unicodedata.bidirectional(character) in TURNS_TEXT
        assert (plain(character) != character) == steers, ascii(character)
        assert not steers or plain(character).isascii()


def test_the_help_groups_the_commands_and_cuts_no_summary(c3):
    listed = c3("--help").out.partition("Play and explore:")[2]
    assert re.findall(r"^  ([a-z-]+)  ", listed, re.MULTILINE) == COMMANDS
    assert "Teach a class:" in listed
    assert "..." not in listed


def test_the_shell_completes_commands_and_flags(c3, monkeypatch):
    monkeypatch.setenv("_C3_COMPLETE", "complete_bash")
    for words, completed in (("c3 tou", "tournament"), ("c3 play --diff", "--difficulty")):
        monkeypatch.setenv("COMP_WORDS", words)
        monkeypatch.setenv("COMP_CWORD", str(words.count(" ")))
        assert c3("").out.split() == [completed]
