"""Plain Python to learn from. The tests hold every fast path to it."""
