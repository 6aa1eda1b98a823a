import unicodedata

from c3.cli.terminal import plain

TURNS_TEXT = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def test_no_character_that_steers_a_terminal_gets_through():
    for character in map(chr, range(0x3000)):
        control = unicodedata.category(character) == "Cc" and character != "\n"
        steers = control or unicodedata.bidirectional(character) in TURNS_TEXT
        assert (plain(character) != character) == steers, ascii(character)
        assert not steers or plain(character).isascii()
