"""Confinement of other people's code. `policy` says what is allowed, and the rest enforces it."""
