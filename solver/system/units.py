"""Sizes of memory and disk, as people write them."""

import math
import re

from c3.solver.errors import InputError, quoted

_PREFIXES = "KMGTPE"


def parse_bytes(text: str) -> int:
    """Read 2GiB, 512M or 1.5 GB. Only a prefix followed by a bare B is a power of 1,000."""
    match = re.fullmatch(
        rf"([0-9]{{1,9}}(?:\.[0-9]+)?) ?([{_PREFIXES}])(IB|B|I|)", text.strip().upper()
    )
    if not match:
        raise InputError(f"{quoted(text)} is not a size; write it as 2GiB or 512MiB")
    base = 1000 if match[3] == "B" else 1024
    return int(float(match[1]) * base ** (_PREFIXES.index(match[2]) + 1))


def as_setting(size: float) -> str:
    """A size to be typed back, so never rounded down."""
    return f"{math.ceil(size / 2**20)}MiB"


def format_bytes(size: float) -> str:
    for power, unit in enumerate(["B", *(prefix + "iB" for prefix in _PREFIXES)]):
        if size < 999.5 * 1024**power:
            return f"{size / 1024**power:.3g}{unit}"
    return f"{size:.1e}B"
