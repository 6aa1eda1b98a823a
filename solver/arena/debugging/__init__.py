"""Find the bug in an agent, by asking it about positions whose values are known."""
