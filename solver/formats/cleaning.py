"""Text without the styling that terminals, chats and editors add."""

import re
import unicodedata

_DIGITS = "zero one two three four five six seven eight nine"
_SHORTCODES = {
    "x": "❌",
    "o": "⭕",
    "o2": "🅾",
    "heavy_multiplication_x": "✖",
    "bricks": "🧱",
    "red_circle": "🔴",
    "yellow_circle": "🟡",
    "blue_circle": "🔵",
    "large_blue_circle": "🔵",
    "green_circle": "🟢",
    "orange_circle": "🟠",
    "purple_circle": "🟣",
    "white_circle": "⚪",
    "black_circle": "⚫",
    "white_square_button": "🔳",
    "white_large_square": "⬜",
    "black_large_square": "⬛",
    "black_square_button": "🔲",
    "red_square": "🟥",
    "yellow_square": "🟨",
    "blue_square": "🟦",
    **{word: str(number) for number, word in enumerate(_DIGITS.split())},
}
_LOOKALIKES = str.maketrans(
    dict.fromkeys(map(chr, range(0x2500, 0x2580)), "+")
    | dict.fromkeys("│┃║┆┊╎¦", "|")
    | dict.fromkeys("─━═┄┈╌", "=")
    | dict.fromkeys("\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u2018\u2019\u201c\u201d", '"')
    | {"\u2573": "X", "⏎": "\n"}
)
# Colour codes, Markdown's fences and bold, and what only styles an emoji.
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|```(\w*\n)?|`|[\ufeff\ufe0e\ufe0f\u20e3\u200b]")


def cleaned(text: str) -> str:
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).translate(_LOOKALIKES)
    text = re.sub(r"\r\n?|(\\r)?\\n", "\n", text)
    text = re.sub(r"\*\*(\w)\*\*", r"\1", text)
    return re.sub(r":(\w+):", lambda match: _SHORTCODES.get(match[1], match[0]), text)
