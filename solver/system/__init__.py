"""Files, sizes and processes. Nothing here knows a game."""
